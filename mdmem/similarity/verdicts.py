"""Decide whether two statements that share most of their words agree or contradict each other."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from mdmem.similarity.grammar import (
    CONDITIONS,
    common_ends,
    denied_terms,
    is_label,
    is_swapped,
    is_value,
)
from mdmem.similarity.statements import Statement, Unit, weight
from mdmem.similarity.vocabulary import CASES, are_antonyms, are_rivals
from mdmem.text.scripts import is_cjk

_SECONDS = {"millisecond": 0.001, "second": 1, "minut": 60, "hour": 3600, "day": 86400}
_SECONDS["week"] = 7 * _SECONDS["day"]
_LONGEST_VALUE = 4  # units
_MOST_PAIRED = 8  # past this many unshared words, two texts are not rewordings of each other
_MOST_CHANGED = 3  # words, typos included


class Verdict(NamedTuple):
    relation: str
    reason: str


class Side(NamedTuple):
    """One statement, and the places in it of the words and numbers that the other lacks."""

    units: tuple[Unit, ...]
    own: list[int]

    def unshared(self, *kinds: str) -> list[Unit]:
        return [self.units[at] for at in self.own if self.units[at].kind in kinds]


class Differences(NamedTuple):
    first: Side
    second: Side
    antonyms: list[tuple[Unit, Unit]]
    rivals: list[tuple[Unit, Unit]]
    typos: list[tuple[Unit, Unit]]

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.first, self.second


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
    found = _differences(a, b)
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


def _differences(a: Statement, b: Statement) -> Differences:
    """Lines two statements up, and lists what each says that the other does not."""
    start, end = common_ends(a.units, b.units)
    first, second = _side(a, b, start, end), _side(b, a, start, end)
    antonyms = _take_pairs(first, second, _are_opposed)
    rivals = _take_pairs(first, second, lambda x, y: are_rivals(x.term, y.term))
    typos = _take_pairs(first, second, _is_typo)
    for side, other in ((first, b), (second, a)):
        side.own[:] = [at for at in side.own if _is_new(side.units[at], other)]
    if _letters(first) == _letters(second):  # "web hook" and "webhook"
        first.own.clear()
        second.own.clear()
    return Differences(first, second, antonyms, rivals, typos)


def _side(this: Statement, other: Statement, start: int, end: int) -> Side:
    spare = Counter(unit.term for unit in other.units[start : len(other.units) - end])
    own = []
    for at in range(start, len(this.units) - end):
        if spare.get(this.units[at].term):
            spare[this.units[at].term] -= 1
        else:
            own.append(at)
    return Side(this.units, own)


def _is_new(unit: Unit, other: Statement) -> bool:
    return unit.kind == "number" or (unit.kind == "word" and unit.term not in other.terms)


def _take_pairs(
    first: Side, second: Side, belong_together: Callable[[Unit, Unit], bool]
) -> list[tuple[Unit, Unit]]:
    """Remove from both sides the units that explain each other, and return them."""
    if min(len(first.own), len(second.own)) > _MOST_PAIRED:
        return []
    pairs = []
    for here in list(first.own):
        for there in second.own:
            if belong_together(first.units[here], second.units[there]):
                pairs.append((first.units[here], second.units[there]))
                first.own.remove(here)
                second.own.remove(there)
                break
    return pairs


def _are_opposed(a: Unit, b: Unit) -> bool:
    """The stemmer may cut "stable" and "unstable" differently, so spellings are tried too."""
    return are_antonyms(a.term, b.term) or are_antonyms(a.spelling.lower(), b.spelling.lower())


def _is_typo(a: Unit, b: Unit) -> bool:
    x, y = a.spelling.lower(), b.spelling.lower()
    if x[0] != y[0] or abs(len(x) - len(y)) > 1 or not (x + y).isalpha() or not x.isascii():
        return False
    if x == y or "not" in (a.kind, b.kind):
        return False
    if max(len(x), len(y)) < 5:
        return sorted(x) == sorted(y)
    from rapidfuzz.distance import OSA  # slow to import, and most prompts never get here

    return OSA.distance(x, y, score_cutoff=1) <= 1


def _letters(side: Side) -> str:
    spellings = (unit.spelling for unit in side.unshared("word"))
    numbers = (f"<{unit.term}>" for unit in side.unshared("number"))
    letters = "".join([*spellings, *numbers])
    return letters if letters.startswith("-") else letters.lower().replace("-", "")
