"""Pinned memories open every conversation, as long as they fit."""

from mdmem.files.memory import Memory
from mdmem.recall import block, packing
from mdmem.recall.packing import Candidate
from mdmem.search.document import PINNED
from mdmem.state.store_state import StoreState


def by_weight(memories: list[Memory]) -> list[Memory]:
    """The most important first, then this store's own, then the newest."""
    return sorted(memories, key=lambda m: (-m.importance, bool(m.origin), -m.timestamp))


def pinned(state: StoreState, scope: str | None = None) -> list[Memory]:
    return by_weight([m for m in state.live(PINNED) if scope in (None, m.scope)])


def pinned_context(state: StoreState) -> packing.Context:
    candidates = map(Candidate, pinned(state))
    return packing.pack(state, candidates, block.MOST_MEMORIES, block.LARGEST_BUDGET)


def overflowing(state: StoreState) -> list[Memory]:
    """The pins that an opening cannot give in full."""
    candidates = map(Candidate, pinned(state))
    budget = state.settings.context_budget
    context = packing.pack(state, candidates, block.MOST_MEMORIES, budget, warns=False)
    cut = {id for id, why in context.omitted if why in (packing.OVER_LIMIT, packing.OVER_BUDGET)}
    return [m for m in pinned(state) if m.id in cut or m in context.pointers]


def warning(state: StoreState) -> str | None:
    if cut := overflowing(state):
        names = ", ".join(memory.id for memory in cut[:3]) + (", …" if len(cut) > 3 else "")
        return (
            f"The pinned memories no longer fit in a conversation's opening. Left out: {names}. "
            "Shorten some, or unpin with `mdmem set ID pinned=false`."
        )
    return None
