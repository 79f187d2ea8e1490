"""The start of a large store's review queue, which is shown while the whole is being built."""

import heapq
from functools import cached_property

from mdmem.checks.clashes import open_clashes
from mdmem.checks.subject import ReviewItem, Subject
from mdmem.checks.table import CHECKS
from mdmem.similarity.pairs import Pair
from mdmem.state.store_state import StoreState

FIRST_MEMORIES = 500

# These read each file, compare texts or ask git. The others cost little, however large the store.
_SLOW_KINDS = ("broken", "conflict", "duplicate", "outdated", "stale-path")


class _Newest(Subject):
    @cached_property
    def pairs(self) -> list[Pair]:
        return open_clashes(self.live)


def first_items(state: StoreState) -> list[ReviewItem]:
    """The slow checks see only the newest memories."""
    whole = Subject(state, list(state.indexes.memories()))
    newest = _Newest(state, heapq.nlargest(FIRST_MEMORIES, whole.memories, lambda m: m.timestamp))
    return [
        item
        for kind, check in CHECKS.items()
        if kind != "promote"  # a memory is offered only if it clashes with no other
        for item in check.find(newest if kind in _SLOW_KINDS else whole)
        if item.remedy
    ]
