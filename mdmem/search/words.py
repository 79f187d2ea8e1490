"""The one tokeniser: text in, index terms out.

Words are stemmed by their script, and Latin ones as English. Identifiers, paths and versions count
whole and in parts. Chinese, Japanese and Korean have no spaces to split at, so they count as
characters and adjacent pairs; alphabets without spaces, such as Thai, as runs of three letters.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain, filterfalse
from operator import add
from threading import Lock
from typing import NamedTuple

import Stemmer

from mdmem.text.scripts import HAN, INDIC, KANA, UNSPACED_RUN, is_cjk, simplified, unaccented
from mdmem.text.stop_words import ACRONYMS, CHINESE_STOP_WORDS, STOP_WORDS

LONGEST_TERM = 100

# Splitting at everything else first keeps wide character ranges, which are slow to compile, out
# of the patterns that every search needs.
_TOKEN = re.compile(r"[^\W_]+(?:(?:[_./@'-]+|::)[^\W_]+)*(?:\+\+|#(?!\w))?")
_PIECE = re.compile(r"[^./@:]+")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z][A-Z\d]*(?![^\W\d_A-Z])|[A-Z]?[^\W_A-Z]+")
_NUMBER_AND_UNIT = re.compile(r"v(\d[\d.]*)|(\d[\d.]*)[a-z]+|([a-z]{3,})\d+")
_CODE_NUMBER = r"[a-z]+(\d{3,})"  # the 2345 of TS2345
_IN_OTHER_BASE = r"(?<!\d)0x([\da-f]+)|^0o([0-7]+)$|^0b([01]+)$"
_DOT_NAME = r"(?<![\w.)\]])\.[A-Za-z][A-Za-z\d]+"  # .env, but not the end of process.env
# English endings, and the elided words of French and Italian: l'index, qu'il, dell'app.
_CLITIC = r"(?i)(?:n't|'s|'re|'ve|'ll|'d|'m)$|^(?:[cdjlmnst]|[a-z]*qu|[a-z]{1,2}ll)'(?=\w)"

# The first and last letter of each script that has one main language with a stemmer.
_STEMMED_SCRIPTS = {
    "greek": "\u0370\u03ff",
    "russian": "\u0400\u04ff",
    "armenian": "\u0530\u058f",
    "arabic": "\u0600\u06ff",
    "hindi": "\u0900\u097f",
    "tamil": "\u0b80\u0bff",
}
_stemmer_lock = Lock()


class Token(NamedTuple):
    """One index term, and the folded spelling that it came from."""

    term: str
    word: str
    kind: str  # word, whole (an identifier), character, pair (of characters) or stop


def tokens(text: str) -> list[Token]:
    """Every token in order, stop words included."""
    return list(chain.from_iterable(map(chunk_tokens, text.split())))


def terms(text: str) -> list[str]:
    """The terms that carry meaning, in order."""
    return [token.term for token in tokens(text) if token.kind != "stop"]


def terms_and_spellings(text: str) -> tuple[list[str], set[str]]:
    """What the index keeps: the terms in order, and the distinct words made of letters."""
    meaningful: list[str] = []
    spellings: list[str] = []
    for chunk_terms, words in map(_indexed, text.split()):
        meaningful += chunk_terms
        spellings += words
    # A text of nothing but stop words must still be findable.
    return meaningful or [token.term for token in tokens(text)], set(spellings)


def stem(word: str, language: str = "english") -> str:
    """`language` is that of a word in Latin letters. Other scripts say their own."""
    if not word.isascii():
        scripts = _STEMMED_SCRIPTS.items()
        language = next((name for name, ends in scripts if ends[0] <= word[0] <= ends[1]), language)
    with _stemmer_lock:
        return str(_stemmer(language).stemWord(word)) or word


def stem_all(words: list[str]) -> list[str]:
    """As English, whatever their script."""
    with _stemmer_lock:
        return list(_stemmer("english").stemWords(words))


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)


class _IndexedChunks(dict[str, tuple[list[str], list[str]]]):
    """A cache of each short chunk's terms and spellings, since indexing meets them often."""

    def __missing__(self, chunk: str) -> tuple[list[str], list[str]]:
        chunk_terms: list[str] = []
        words: list[str] = []
        for run, is_unspaced in _runs(chunk):
            if is_unspaced:  # a Token for each character and pair would double the cost
                chunk_terms += filterfalse(CHINESE_STOP_WORDS.__contains__, _unspaced_units(run))
                continue
            for term, word, kind in _run_tokens(run):
                if kind != "stop":
                    chunk_terms.append(term)
                    if len(word) > 2 and word.isalpha():
                        words.append(word)
        indexed = chunk_terms, words
        if len(chunk) <= 24:
            if len(self) >= 1 << 16:
                self.clear()
            self[chunk] = indexed
        return indexed


_indexed = _IndexedChunks().__getitem__


def chunk_tokens(chunk: str) -> Sequence[Token]:
    """The tokens of a run of text that holds no space."""
    found: list[Token] = []
    for run, is_unspaced in _runs(chunk):
        found += map(_unspaced_token, _unspaced_units(run)) if is_unspaced else _run_tokens(run)
    return found


def _runs(chunk: str) -> list[tuple[str, bool]]:
    """Each stretch of one kind of script, normalised, and whether it is written without spaces."""
    if chunk.isascii():
        return [(chunk, False)]
    if HAN[0] <= min(chunk) and max(chunk) <= HAN[-1]:
        return [(simplified(chunk), True)]
    chunk = unicodedata.normalize("NFKC", chunk)
    # The pattern is slow to compile, so accents and dashes alone do without it.
    is_spaced = all(letter < "\u0e00" or "\u1800" <= letter < KANA[0] for letter in chunk)
    runs = enumerate([chunk] if is_spaced else re.split(UNSPACED_RUN, chunk))
    return [
        (simplified(run), True) if at % 2 else (unaccented(run.replace("’", "'")), False)
        for at, run in runs
        if run
    ]


def _run_tokens(run: str) -> Iterable[Token]:
    if run.isalpha():
        return _spaced_tokens(run)
    if not run.isascii() and any(INDIC[0] <= letter <= INDIC[-1] for letter in run):
        return map(_word, re.findall(rf"[\w{INDIC}]+", run.casefold()))
    found = chain.from_iterable(map(_spaced_tokens, _TOKEN.findall(run)))
    if "." not in run[:-1]:
        return found
    names = [name.lower()[:LONGEST_TERM] for name in re.findall(_DOT_NAME, run)]
    return [*found, *(Token(name, name, "whole") for name in names)]


def _unspaced_units(run: str) -> list[str]:
    if not is_cjk(run):
        return [run[start : start + 3] for start in range(max(len(run) - 2, 1))]
    return [*run, *map(add, run, run[1:])]


@lru_cache(maxsize=1 << 14)
def _unspaced_token(unit: str) -> Token:
    if unit in CHINESE_STOP_WORDS:
        return Token(unit, unit, "stop")
    return Token(unit, unit, "character" if len(unit) == 1 else "pair")


@lru_cache(maxsize=1 << 15)
def _spaced_tokens(spelling: str) -> tuple[Token, ...]:
    folded = spelling.casefold()
    if spelling in ACRONYMS:
        return (Token(folded, folded, "word"),)
    if folded in STOP_WORDS or (spelling.isalpha() and spelling[1:] == folded[1:]):
        return (_word(folded),)
    if spelling.endswith(("++", "#")):
        return (Token(folded[-LONGEST_TERM:], folded, "word"),)
    if "'" in spelling:
        spelling = re.sub(_CLITIC, "", spelling) or spelling
    folded = spelling.casefold()
    found: list[Token] = []
    pieces = [spelling] if re.fullmatch(r"v?[\d.]+", folded) else _PIECE.findall(spelling)
    if len(pieces) > 1 and len(folded) <= LONGEST_TERM:
        found.append(Token(folded, folded, "whole"))
    for piece in pieces:
        found += _identifier_tokens(piece)
    return tuple(found)


def _identifier_tokens(piece: str) -> list[Token]:
    """load_user, loadUser and load-user all give loaduser, load and user."""
    parts = [piece] if "." in piece else _PART.findall(piece)
    found = [_word(part.casefold()) for part in parts]
    joined = "".join(parts).casefold()
    if len(parts) > 1:
        found.insert(0, _word(joined)._replace(kind="whole"))
    if bare := _NUMBER_AND_UNIT.fullmatch(joined):
        found.append(_word(bare[1] or bare[2] or bare[3]))
    if joined[-3:].isdigit() and len(parts) == 1 and (code := re.fullmatch(_CODE_NUMBER, joined)):
        found.append(_word(code[1]))
    if "." in piece:
        found += map(_word, _version_series(piece))
    if "0x" in joined or joined.startswith(("0o", "0b")):
        found += map(_word, _unprefixed_numbers(piece.casefold().replace("_", "")))
    return found


def _unprefixed_numbers(piece: str) -> list[str]:
    """0x0000007b is also 0000007b and 7b. One digit alone would match too much."""
    numbers = map("".join, re.findall(_IN_OTHER_BASE, piece))
    forms = (form for number in numbers for form in (number, number.lstrip("0")))
    return [form for form in dict.fromkeys(forms) if len(form) > 1]


def _version_series(version: str) -> list[str]:
    """3.12.1 is also 3.12 and 3. An address of four numbers is no version."""
    numbers = version.lstrip("vV").split(".")
    series = [".".join(numbers[:end]) for end in (2, 1) if end < len(numbers) < 4]
    return [each for each in series if each != "0"]


def _word(word: str) -> Token:
    word = word[:LONGEST_TERM]
    return Token(stem(word), word, "stop" if word in STOP_WORDS else "word")
