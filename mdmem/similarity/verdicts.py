"""Decide whether two statements that share most of their words agree or contradict each other."""

from collections.abc import Sequence
from typing import NamedTuple

from mdmem.similarity.differences import Differences, Side, differences, weight
from mdmem.similarity.grammar import (
    CONDITIONS,
    denied_terms,
    is_label,
    is_swapped,
    is_value,
)
from mdmem.similarity.statements import Statement, Unit
from mdmem.similarity.vocabulary import CASES
from mdmem.text.scripts import is_cjk

_SECONDS = {"millisecond": 0.001, "second": 1, "minut": 60, "hour": 3600, "day": 86400}
_SECONDS["week"] = 7 * _SECONDS["day"]
_LONGEST_VALUE = 4  # units
_MOST_CHANGED = 3  # words, typos included


class Verdict(NamedTuple):
    relation: str
    reason: str


class _Comparison(NamedTuple):
    found: Differences
    denied: tuple[set[str], set[str]]  # by the first statement, and by the second
    negated: bool  # one denies what the other affirms
    shared: float  # words in both
    fewer: float  # words of its own, on the side that has fewer of them
    more: float

    @property
    def is_opposed(self) -> bool:
        return bool(self.negated or self.found.antonyms or self.found.rivals)


def judge(a: Statement, b: Statement) -> Verdict | None:
    """A duplicate, a conflict, or None when both can be true and neither repeats the other.

    One change makes a conflict. Two, such as another service and another port, make another fact.
    """
    if min(_unshared_weight(a, b), _unshared_weight(b, a)) > _MOST_CHANGED:
        return None
    comparison = _compare(a, b)
    found = comparison.found
    if _speak_of_different_cases(found) or comparison.more > _room_for_detail(comparison):
        return None
    if _numbers_differ(found):
        return None if comparison.fewer or comparison.is_opposed else _changed_number(found)
    if comparison.fewer:
        return None if comparison.is_opposed else _changed_value(comparison)
    if comparison.is_opposed:
        return _opposed(comparison)
    if not comparison.shared and not found.typos:
        return None
    if is_swapped(a.units, b.units):
        return Verdict("conflict", "the order is swapped")
    return _restated(comparison)


def _compare(a: Statement, b: Statement) -> _Comparison:
    found = differences(a, b)
    denied = denied_terms(a.units), denied_terms(b.units)
    negated = _is_negated(a, b, *denied)
    # The tail of "use pnpm, not npm" adds nothing to "use pnpm".
    fewer, more = sorted(
        weight([unit for unit in side.unshared("word") if negated or unit.term not in its_denied])
        for side, its_denied in zip(found.sides, denied, strict=True)
    )
    shared = weight([unit for unit in a.units if unit.kind == "word" and unit.term in b.terms])
    return _Comparison(found, denied, negated, shared, fewer, more)


def _room_for_detail(comparison: _Comparison) -> float:
    """How many words of its own a statement may have, and still be about the same thing."""
    if comparison.fewer and comparison.shared:
        return _LONGEST_VALUE
    return comparison.shared + len(comparison.found.rivals)


def _unshared_weight(this: Statement, other: Statement) -> float:
    return weight([u for u in this.units if u.kind == "word" and u.term not in other.terms])


def _speak_of_different_cases(found: Differences) -> bool:
    """Staging against production, or a rule against its exception."""
    if all(any(unit.term in CASES for unit in side.unshared("word")) for side in found.sides):
        return True
    first, second = (any(unit.term in CONDITIONS for unit in side.units) for side in found.sides)
    return first != second and bool((found.first if first else found.second).own)


def _is_negated(a: Statement, b: Statement, denied_a: set[str], denied_b: set[str]) -> bool:
    by_a, by_b = (denied_a - denied_b) & b.terms, (denied_b - denied_a) & a.terms
    if (by_a and by_b) or not (denied_a and denied_b):
        return bool(by_a or by_b)
    # "Never edit it" and "it must not be edited" negate different words, and still agree.
    negations_a, negations_b = (sum(unit.kind == "not" for unit in s.units) for s in (a, b))
    return negations_a != negations_b and bool(by_a if negations_a > negations_b else by_b)


def _numbers_differ(found: Differences) -> bool:
    first, second = found.first.unshared("number"), found.second.unshared("number")
    if not first or not second:
        return False
    seconds = _duration(found.first)
    return seconds is None or seconds != _duration(found.second)


def _duration(side: Side) -> float | None:
    """The seconds that the unshared numbers stand for, so that an hour is 60 minutes."""
    terms = [unit.term for unit in side.unshared("number")]
    if len(terms) == 2 and terms[0].isdecimal() and len(terms[0]) < 10 and terms[1] in _SECONDS:
        return int(terms[0]) * _SECONDS[terms[1]]
    return None


def _changed_number(found: Differences) -> Verdict | None:
    if any(unit.term in CASES for side in found.sides for unit in side.unshared("word")):
        return None
    if any(side.own[0] == 0 and side.units[0].kind == "word" for side in found.sides):
        return None  # "admin sessions" are not all sessions
    if all(side.unshared("word") for side in found.sides):
        return None
    if all(is_label(side.units, side.own[0]) for side in found.sides):
        return None
    return _against(found.first.unshared("number"), found.second.unshared("number"))


def _changed_value(comparison: _Comparison) -> Verdict | None:
    found = comparison.found
    for side, denied in zip(found.sides, comparison.denied, strict=True):
        # Two things can both be forbidden, so only what is affirmed can be a rival value.
        places = [at for at in side.own if side.units[at].term not in denied]
        if places[-1] - places[0] >= _LONGEST_VALUE:
            return None
        if not is_value(side.units, places[0], places[-1]):
            return None
    return _against(found.first.unshared("word"), found.second.unshared("word"))


def _opposed(comparison: _Comparison) -> Verdict | None:
    found = comparison.found
    if not found.rivals and not found.antonyms:
        has_two_subjects = found.first.own and found.second.own
        return None if has_two_subjects else Verdict("conflict", "one is negated")
    if len(found.antonyms) > 1:
        return None
    first, second = (found.rivals or found.antonyms)[0]
    denials = (first.term in comparison.denied[0]) + (second.term in comparison.denied[1])
    if found.rivals:
        return None if denials else _against([first], [second])
    # Two reversals cancel: "not enabled" is "disabled", and "A before B" is "B after A".
    mirrored = tuple(first if unit is second else unit for unit in found.second.units)
    if denials == 1 or is_swapped(found.first.units, mirrored):
        return None if comparison.more else Verdict("duplicate", "reworded")
    return None if comparison.negated else _against([first], [second])


def _restated(comparison: _Comparison) -> Verdict | None:
    found = comparison.found
    first, second = found.first.unshared("word"), found.second.unshared("word")
    if comparison.more > comparison.shared / 3 or (first and second):
        return None
    if any(unit.term in CASES for unit in first + second):
        return None
    return Verdict("duplicate", "the same but for spelling" if found.typos else "reworded")


def _against(first: list[Unit], second: list[Unit]) -> Verdict:
    return Verdict("conflict", f"{spelled(first)} against {spelled(second)}")


def spelled(units: Sequence[Unit]) -> str:
    spellings = dict.fromkeys(unit.spelling[:40] for unit in units[:_LONGEST_VALUE])
    return ("" if is_cjk(units[-1].spelling) else " ").join(spellings)
