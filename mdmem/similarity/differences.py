"""Line two statements up, and list what each says that the other does not."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from mdmem.similarity.opposites import are_antonyms, are_rivals
from mdmem.similarity.statements import Statement, Unit
from mdmem.text.scripts import is_cjk

_MOST_PAIRED = 8  # past this many unshared words, two texts are not rewordings of each other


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


def differences(a: Statement, b: Statement) -> Differences:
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


def common_ends(a: tuple[Unit, ...], b: tuple[Unit, ...]) -> tuple[int, int]:
    """How many units at the start, and how many of the rest at the end, are the same in both."""
    shortest = min(len(a), len(b))
    start = next((at for at in range(shortest) if a[at].term != b[at].term), shortest)
    rest = shortest - start
    return start, next((at for at in range(rest) if a[~at].term != b[~at].term), rest)


def weight(units: Sequence[Unit]) -> float:
    """A length in words. A Chinese word is about two characters."""
    return sum(0.5 if len(unit.term) == 1 and is_cjk(unit.term) else 1 for unit in units)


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
