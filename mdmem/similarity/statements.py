"""Read a text as a statement: its words in order, each with the part that it plays.

Search drops "not", "before" and ">=". They decide whether two facts agree, so here they are kept
beside the tokeniser's terms, and synonyms are reduced to one term.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from mdmem.search.words import Token, chunk_tokens
from mdmem.similarity import vocabulary
from mdmem.text.scripts import HAN, is_cjk

LONGEST_READ = 10_000  # characters; the opening of a long note is enough to say what it is about
_MEANINGFUL = ("word", "number", "light")


class Unit(NamedTuple):
    """One word, Chinese character or mark."""

    term: str
    spelling: str
    kind: str  # word, number, light, link (a function word), not, or break (punctuation)


class Statement(NamedTuple):
    units: tuple[Unit, ...]
    terms: frozenset[str]  # of the meaningful units, and the jobs of any tools among them


class Reading(NamedTuple):
    whole: Statement
    claim: Statement  # the first sentence without its reason; `whole` itself if there is no more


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


def read(text: str) -> Reading:
    return _read(text[:LONGEST_READ])


@lru_cache(maxsize=256)
def _read(text: str) -> Reading:
    units = tuple(chain.from_iterable(map(_chunk_units, _chunks(text))))
    whole = _statement(units)
    end = next((at for at, unit in enumerate(units) if at > 1 and unit.term in _CLAIM_ENDS), None)
    is_all = end is None or end == len(units) - 1
    return Reading(whole, whole if is_all else _statement(units[:end]))


def _statement(units: tuple[Unit, ...]) -> Statement:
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
def _chunk_units(chunk: str) -> tuple[Unit, ...]:
    units: list[Unit] = []
    for position, run in enumerate([chunk] if chunk.isascii() else re.split(_HAN_RUN, chunk)):
        for piece in re.findall(_HAN_WORDS if position % 2 else _PIECES, run):
            units += _piece_units(piece)
    return tuple(units)


@lru_cache(maxsize=1 << 15)
def _piece_units(piece: str) -> tuple[Unit, ...]:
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
