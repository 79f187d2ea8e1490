"""Read a text as a statement: its words in order, each with the part that it plays.

Search drops "not", "before" and ">=". They decide whether two facts agree, so here they are kept
beside the tokeniser's terms, and synonyms are reduced to one term.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, groupby
from typing import NamedTuple

from mdmem.search.words import Token, chunk_tokens
from mdmem.similarity import vocabulary
from mdmem.text.scripts import HAN, is_cjk, simplified

LONGEST_READ = 10_000  # characters; the opening of a long note is enough to say what it is about
_MEANINGFUL = ("word", "number", "light")


class Unit(NamedTuple):
    """One word, Chinese character or mark."""

    term: str
    spelling: str
    kind: str  # word, number, light, link (a function word), not, or break (punctuation)


Units = tuple[Unit, ...]


class Statement(NamedTuple):
    units: Units
    terms: frozenset[str]  # of the meaningful units, and the jobs of any tools among them


class Reading(NamedTuple):
    whole: Statement
    claim: Statement  # the first sentence without its reason; `whole` itself if there is no more


class Headed(NamedTuple):
    """A text whose heading, such as "Backend › Tests:", may only say where it was filed."""

    heading: str  # empty if it has none
    body: str
    whole: str

    @property
    def is_path(self) -> bool:
        return _PATH_SEPARATOR in self.heading

    @property
    def is_mere_label(self) -> bool:
        """False for "Staging:" or "If it fails:", which change what the text says."""
        said = read(self.heading).whole
        if not self.is_path and (len(said.terms) > _MOST_TERMS or said.terms & vocabulary.CASES):
            return False
        return not any(u.kind == "not" or u.term in vocabulary.CONDITIONS for u in said.units)


_PIECES = (
    r"(?<![\w-])--?[A-Za-z][\w-]*|(?<![\w.-])-\d[\d.]*|[<>=!]=|[<>=≤≥%]|\d{1,3}(?:,\d{3})+(?!\d)"
    r"|\d+(?::\d\d)+|\w+(?:(?:[./@'’-]+|::)\w+)*(?:\+\+|#)?|[,;:()，；：（）、—]|^-$|[.!?]$|[。！？]"
)
_HAN_RUN = f"([{HAN}]+)"
_HAN_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_HAN_NUMBER = "[一二两三四五六七八九十]{1,3}(?=[个天次秒分小周年位条张人台份点倍层级名])"
_HAN_COMPOUNDS = [word for word in vocabulary.CHINESE_WORDS if len(word) > 1]
_HAN_WORDS = "|".join([_HAN_NUMBER, *sorted(_HAN_COMPOUNDS, key=len, reverse=True), "."])
_PHRASE_ENDS = frozenset(word.split("_")[-1] for word in vocabulary.MEANINGS if "_" in word)
_SHORT_UNITS = {"s": "second", "min": "minute", "h": "hour", "d": "day"}
_IGNORED = frozenset(("a", "an", "the", "的", "了", "个"))
_CLAIM_ENDS = (".", ";", "becaus")
_TURNS = ("but", "becaus", "so")  # a negation ends at these

_HEADED = r"([^\n`]{1,300}?)(?::\s|：)\s*+(?=\S)"
_PATH_SEPARATOR = " › "
_HEADED_BY_PATH = (
    rf"([^\n]{{1,600}}{_PATH_SEPARATOR}(?:[^\n`]|`[^`\n]*`){{1,300}}?)(?::\s|：)\s*+(?=\S)"
)
_BAN = (
    r"\W*(?:(?:things|what|patterns) (?:to )?)?"
    r"(?:never|do not|don['’]?ts?|avoid|not to do|forbidden|rejected|deprecated|bad|wrong"
    r"|anti-?patterns?|禁止|严禁|不要|避免|禁用|已?废弃|已?否决|反例)"
    r"(?: do(?: this)?|事项|做)?\W*"
)
_MOST_TERMS = 4  # in a heading that is not a path such as "A › B"; more is a clause


def read(text: str) -> Reading:
    return _read(simplified(text[:LONGEST_READ]))


@lru_cache(maxsize=256)
def _read(text: str) -> Reading:
    units = tuple(chain.from_iterable(map(_chunk_units, _chunks(text))))
    whole = _statement(units)
    end = next((at for at, unit in enumerate(units) if at > 1 and unit.term in _CLAIM_ENDS), None)
    is_all = end is None or end == len(units) - 1
    return Reading(whole, whole if is_all else _statement(units[:end]))


def _statement(units: Units) -> Statement:
    terms = frozenset([unit.term for unit in units if unit.kind in _MEANINGFUL])
    jobs = [vocabulary.JOBS[term] for term in terms if term in vocabulary.JOBS]
    return Statement(units, terms.union(jobs))


def _chunks(text: str) -> list[str]:
    """Split at spaces, except within a phrase such as "at most"."""
    chunks: list[str] = []
    for chunk in text.split():
        chunks.append(chunk)
        if chunk.rstrip(".,;") in _PHRASE_ENDS:
            for length in (3, 2):
                phrase = "_".join(chunks[-length:])
                if phrase.lower().rstrip(".,;") in vocabulary.MEANINGS:
                    chunks[-length:] = [phrase]
                    break
    return chunks


@lru_cache(maxsize=1 << 16)
def _chunk_units(chunk: str) -> Units:
    units: list[Unit] = []
    for position, run in enumerate([chunk] if chunk.isascii() else re.split(_HAN_RUN, chunk)):
        for piece in re.findall(_HAN_WORDS if position % 2 else _PIECES, run):
            units += _piece_units(piece)
    return tuple(units)


@lru_cache(maxsize=1 << 15)
def _piece_units(piece: str) -> Units:
    return tuple(unit for unit in _read_piece(piece) if unit.term not in _IGNORED)


def _read_piece(piece: str) -> Iterator[Unit]:
    lowered = piece.lower().replace("’", "'")
    if lowered in vocabulary.MEANINGS:
        yield _unit(lowered, piece.replace("_", " "))
    elif lowered.endswith("n't") or piece == "!=":
        yield Unit("not", piece, "not")
    elif piece in ".!?。！？;；,，、:：()（）—-":
        yield Unit(_mark(piece), piece, "break")
    elif is_cjk(piece) and re.fullmatch("[一二两三四五六七八九十]+", piece):
        yield Unit(str(_han_number(piece)), piece, "number")
    elif amount := re.fullmatch(r"v?(-?\d[\d.,:]*)([a-z]*)", lowered):
        yield Unit(amount[1].replace(",", "").removesuffix(".0"), piece, "number")
        if amount[2]:
            yield from _read_piece(_SHORT_UNITS.get(amount[2], amount[2]))
    elif piece.startswith("-"):
        yield Unit(piece, piece, "word")  # a flag, whose case matters
    elif re.fullmatch(r"(?:[A-Za-z][a-z]+|\d+)(?:-[a-z]+)+", piece):
        yield from chain.from_iterable(map(_read_piece, piece.split("-")))
    elif piece in vocabulary.CHINESE_WORDS:
        yield _unit(piece, piece)
    else:
        # An identifier counts whole: useCart and useWishlist have nothing in common.
        tokens = chunk_tokens(piece)
        yield from (
            _token_unit(token, piece) for token in (tokens if is_cjk(piece) else tokens[:1])
        )


def _token_unit(token: Token, spelling: str) -> Unit:
    if token.kind == "stop" and token.term not in vocabulary.MEANINGS and spelling != "US":
        return Unit(token.word, spelling, "link")
    return _unit(token.term, spelling)


def _unit(term: str, spelling: str) -> Unit:
    term = vocabulary.MEANINGS.get(term, term)
    if term == "not":
        return Unit(term, spelling, "not")
    if term in vocabulary.LINKS or term in vocabulary.FILLERS:
        return Unit(term, spelling, "link")
    if term.isdigit() or term in vocabulary.MEASURES:
        return Unit(term, spelling, "number")
    is_light = term in vocabulary.LIGHT and spelling not in ("GET", "PUT", "SET")
    return Unit(term, spelling, "light" if is_light else "word")


def _mark(piece: str) -> str:
    for marks in (".!?。！？", ";；", ":："):
        if piece in marks:
            return marks[0]
    return ","


def _han_number(digits: str) -> int:
    tens, has_ten, ones = digits.partition("十")
    if not has_ten:
        return _HAN_DIGITS[digits[0]]
    return _HAN_DIGITS.get(tens, 1) * 10 + _HAN_DIGITS.get(ones, 0)


def weight(units: Sequence[Unit]) -> float:
    """A length in words. A Chinese word is about two characters."""
    return sum(0.5 if len(unit.term) == 1 and is_cjk(unit.term) else 1 for unit in units)


def is_a_name(unit: Unit) -> bool:
    return unit.spelling.isascii() and not (unit.spelling.isalpha() and unit.spelling.islower())


def spelled(units: Sequence[Unit]) -> str:
    """Its first few words, for a message."""
    spellings = dict.fromkeys(unit.spelling[:40] for unit in units[:4])
    return ("" if is_cjk(units[-1].spelling) else " ").join(spellings)


def denied_terms(units: Units) -> set[str]:
    """The words and numbers that occur only under a negation."""
    denied: set[str] = set()
    affirmed: set[str] = set()
    for is_boundary, clause in groupby(units, lambda u: u.kind == "break" or u.term in _TURNS):
        if not is_boundary:
            clause_affirmed, clause_denied = _polarity(clause)
            affirmed |= clause_affirmed
            denied |= clause_denied
    return denied - affirmed


def _polarity(clause: Iterable[Unit]) -> tuple[set[str], set[str]]:
    """The terms that one clause affirms, and those that it denies."""
    affirmed: set[str] = set()
    denied: set[str] = set()
    negated = False
    turns_at: tuple[str, ...] = ()  # "prefer A over B" denies B; "moved from A to B" affirms it
    for unit in clause:
        if unit.kind == "not" or unit.term in turns_at:
            negated = not negated
            turns_at = ("to",) if unit.spelling.endswith(" from") else ()
        elif unit.term in ("prefer", "choos") and not negated:
            turns_at = ("over", "to")
        elif unit.kind in ("word", "number"):
            (denied if negated else affirmed).add(unit.term)
    # A negation with nothing after it denies what came before: "force pushes are not allowed".
    return (denied, affirmed) if negated and not denied else (affirmed, denied)


def split_heading(text: str) -> Headed:
    """An item under "Don't" says the opposite of its own words, so the ban moves into its body."""
    pattern = _HEADED_BY_PATH if _PATH_SEPARATOR in text[:600].partition("\n")[0] else _HEADED
    match = re.match(pattern, text) if ":" in text or "：" in text else None
    if not match:
        return Headed("", text, text)
    heading, body = match[1], text[match.end() :]
    above, _, last = heading.rpartition(_PATH_SEPARATOR)
    if not re.fullmatch(_BAN, simplified(last), re.IGNORECASE):
        return Headed(heading, body, text)
    if not any(unit.kind == "not" for unit in read(body).claim.units):
        body = f"Never {body}"
    return Headed(above, body, f"{above}: {body}" if above else body)


def without_heading(text: str) -> str:
    headed = split_heading(text)
    return headed.body if headed.is_mere_label else headed.whole
