"""Likely conflicts and duplicates that no person has looked at yet.

A false alarm is ended by naming the other memory under `distinct_from`. Dates cannot say that:
each side may have been confirmed, or restated, by someone who never saw the other.
"""

from collections.abc import Collection, Iterable

from mdmem.changes.privacy import may_name
from mdmem.files.memory import Memory
from mdmem.search.document import link_name
from mdmem.similarity.pairs import Pair, likely_pairs
from mdmem.state.links import DISTINCT_FROM, items_under, names_of
from mdmem.state.remedies import Step


def open_clashes(live: Iterable[Memory], involving: Collection[str] | None = None) -> list[Pair]:
    """In each pair, the first is the one more likely to be out of date."""
    claims = [memory for memory in live if memory.is_claim and not memory.has_conflict_markers]
    return [
        Pair(*_weaker_first(first, second), likeness)
        for first, second, likeness in likely_pairs(claims, involving=involving)
        if not (_is_told_apart(first, second) or _is_told_apart(second, first))
    ]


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


def _is_told_apart(memory: Memory, other: Memory) -> bool:
    return any(link_name(id) in names_of(other) for id in items_under(DISTINCT_FROM, memory))
