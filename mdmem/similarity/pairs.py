"""Find the duplicates and conflicts in a store without comparing everything with everything.

Two texts that nearly match share one of their rarest terms. So memories are grouped by those,
and each is compared with only the closest few in its groups, which bounds the work per memory.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, combinations
from typing import NamedTuple

from mdmem.files.memory import Memory
from mdmem.similarity.likeness import (
    WORTH_JUDGING,
    Likeness,
    duplicate_or_conflict,
    overlap,
    sample,
)
from mdmem.similarity.statements import Reading, read, without_heading

MOST_PAIRS_PER_MEMORY = 3
_RARE_TERMS = 3
_NEIGHBOURS = 4  # on each side, under each key
_JUDGED_PER_MEMORY = 4


class Pair(NamedTuple):
    first: Memory
    second: Memory
    likeness: Likeness


def likely_pairs(
    memories: Sequence[Memory], *, involving: Collection[str] | None = None
) -> list[Pair]:
    """Duplicates and conflicts, in order of address, whatever order the memories come in.

    With `involving`, only the pairs that have one of those addresses on a side.
    """
    ordered = sorted(memories, key=lambda memory: memory.address)
    addresses = None if involving is None else set(involving)
    wanted = {at for at, m in enumerate(ordered) if addresses is None or m.address in addresses}
    if not wanted:
        return []
    readings = [read(sample(memory.text)) for memory in ordered]
    texts = {at: without_heading(memory.text) for at, memory in enumerate(ordered)}
    bodies = {at: read(sample(text)) for at, text in texts.items() if text != ordered[at].text}
    reported: Counter[int] = Counter()
    pairs: dict[tuple[int, int], Pair] = {}
    for a, b in _closest(_neighbours(readings, wanted), readings, bodies):
        if any(at in wanted and reported[at] >= MOST_PAIRS_PER_MEMORY for at in (a, b)):
            continue
        first, second = ordered[a], ordered[b]
        if likeness := duplicate_or_conflict(first.text, second.text, readings[a], readings[b]):
            pairs[a, b] = Pair(first, second, likeness)
            reported.update((a, b))
    return [pairs[places] for places in sorted(pairs)]


def _neighbours(readings: list[Reading], wanted: set[int]) -> set[tuple[int, int]]:
    counts = Counter(chain.from_iterable(reading.whole.terms for reading in readings))
    shared = sorted((count, term) for term, count in counts.items() if count > 1)
    rarity = {term: rank for rank, (_, term) in enumerate(shared)}
    ranks = [_ranks(reading.whole.terms, rarity) for reading in readings]
    filed: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
    # Filing in order of terms puts the most alike side by side, however crowded a key is.
    for at in sorted(range(len(readings)), key=ranks.__getitem__):
        for key in _keys(ranks[at]) | _keys(_ranks(readings[at].claim.terms, rarity)):
            filed[key].append(at)
    return {
        (a, b) if a < b else (b, a)
        for places in filed.values()
        if len(places) > 1
        for position, a in enumerate(places, 1)
        for b in places[position : position + _NEIGHBOURS]
        if a in wanted or b in wanted
    }


def _ranks(terms: Iterable[str], rarity: dict[str, int]) -> list[int]:
    return sorted([rarity[term] for term in terms if term in rarity])


def _keys(ranks: list[int]) -> set[tuple[int, ...]]:
    """The rarest terms alone, and in twos, which stay selective where no term is rare."""
    rarest = ranks[:_RARE_TERMS]
    return {*combinations(rarest, 1), *combinations(rarest, 2)}


def _closest(
    candidates: set[tuple[int, int]], readings: list[Reading], bodies: dict[int, Reading]
) -> list[tuple[int, int]]:
    """The candidates worth judging, closest first. `bodies` are of those that have a heading."""

    def closeness(a: int, b: int) -> float:
        whole = overlap(readings[a], readings[b])
        if (a in bodies) == (b in bodies):
            return whole
        return max(whole, overlap(bodies.get(a, readings[a]), bodies.get(b, readings[b])))

    scored = ((closeness(a, b), a, b) for a, b in candidates)
    close = sorted((-score, a, b) for score, a, b in scored if score >= WORTH_JUDGING)
    judged = [0] * len(readings)
    chosen = []
    for _, a, b in close:
        if min(judged[a], judged[b]) < _JUDGED_PER_MEMORY:
            chosen.append((a, b))
            judged[a] += 1
            judged[b] += 1
    return chosen
