"""The start of a large store's review queue, which is shown while the whole is being built."""

import heapq
from functools import cached_property
from itertools import accumulate

from mdmem.checks.clashes import open_clashes
from mdmem.checks.subject import ReviewItem, Subject
from mdmem.checks.table import CHECKS
from mdmem.files.memory import Memory
from mdmem.similarity.pairs import Pair
from mdmem.state.store_state import StoreState

# The checks that read or compare texts get this much, which takes them about a second.
FIRST_MEMORIES = 500
_FIRST_CHARACTERS = 250_000
_READING_KINDS = ("broken", "conflict", "duplicate")
# Two wait for git, and a memory is offered to the team only if it clashes with no other.
_LATER_KINDS = ("outdated", "stale-path", "promote")


class _Newest(Subject):
    @cached_property
    def pairs(self) -> list[Pair]:
        return open_clashes(self.live)


def newest(memories: list[Memory]) -> list[Memory]:
    """As many as can be checked at once."""
    latest = heapq.nlargest(FIRST_MEMORIES, memories, lambda memory: memory.timestamp)
    totals = accumulate(len(memory.text) for memory in latest)
    return latest[: sum(total <= _FIRST_CHARACTERS for total in totals)]


def first_items(state: StoreState, memories: list[Memory]) -> list[ReviewItem]:
    """What the quick checks find in all of them, and the slower ones in the newest."""
    whole, part = Subject(state, memories), _Newest(state, newest(memories))
    return [
        item
        for kind, check in CHECKS.items()
        if kind not in _LATER_KINDS
        for item in check.find(part if kind in _READING_KINDS else whole)
        if item.remedy
    ]
