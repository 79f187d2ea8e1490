"""Likely conflicts and duplicates that no person has looked at yet.

A false alarm is ended by naming the other memory under `distinct_from`. Dates cannot say that:
each side may have been confirmed, or restated, by someone who never saw the other.
"""

from collections.abc import Collection, Iterable

from mdmem.changes.privacy import may_name
from mdmem.files.memory import Memory
from mdmem.similarity.likeness import Likeness
from mdmem.similarity.pairs import Pair, likely_pairs
from mdmem.state import chains
from mdmem.state.links import DISTINCT_FROM, are_told_apart
from mdmem.state.remedies import Step
from mdmem.state.store_state import StoreState


def open_clashes(live: Iterable[Memory], involving: Collection[str] | None = None) -> list[Pair]:
    """In each pair, the first is the one more likely to be out of date."""
    claims = [memory for memory in live if memory.is_claim and not memory.has_conflict_markers]
    return [
        Pair(*_weaker_first(first, second), likeness)
        for first, second, likeness in likely_pairs(claims, involving=involving)
        if not are_told_apart(first, second)
    ]


def with_forks(pairs: Iterable[Pair], state: StoreState, live: Iterable[Memory]) -> list[Pair]:
    """Two successors of one memory conflict, whatever their words."""
    found = {frozenset((each.first.address, each.second.address)): each for each in pairs}
    for memory in live:
        for old, rival in chains.rivals(memory, state.indexes):
            if state.is_live(rival):
                likeness = Likeness("conflict", 0, f"both supersede {old.id}")
                pair = Pair(*_weaker_first(memory, rival), likeness)
                found[frozenset((memory.address, rival.address))] = pair
    return list(found.values())


def standing(memory: Memory) -> tuple[bool, float]:
    """A guess never outranks a fact. Otherwise the later word does."""
    return not memory.is_guess, memory.timestamp


def telling_apart(first: Memory, second: Memory) -> Step:
    """Records that both are true. A team file never names a private one."""
    is_first = may_name(first.scope, second.scope) or (first.scope, second.scope) == (
        "user",
        "team",
    )
    holder, other = (first, second) if is_first else (second, first)
    return Step("set", holder, {f"{DISTINCT_FROM}+": [other.id]})


def _weaker_first(first: Memory, second: Memory) -> tuple[Memory, Memory]:
    return (second, first) if standing(second) < standing(first) else (first, second)
