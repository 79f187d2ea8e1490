"""What opens a conversation: pins, the contents, the last summary, todos and a few guesses."""

from collections.abc import Iterable

from mdmem.files.memory import Memory
from mdmem.recall import block, packing
from mdmem.recall.contents import contents
from mdmem.recall.packing import Candidate, Contents
from mdmem.search.document import GUESS, OPEN_TODO, PINNED, SUMMARY
from mdmem.state.conversation import Conversation
from mdmem.state.store_state import StoreState
from mdmem.state.summaries import is_from_here

_FIRST_TODOS = 3  # these come before the guesses
_MOST_GUESSES = 2
_LEFT_OVER_TOKENS = 300  # kept for the summary and the guesses, whether or not there are any
_AWAITS = "awaits the user's confirmation"


def opening(state: StoreState, conversation: Conversation | None) -> list[Candidate]:
    """A sub-agent gets only the pins."""
    pins = [Candidate(memory, reason="pinned") for memory in pinned(state)]
    if conversation and conversation.agent:
        return pins
    summaries = [each for each in _own(state, SUMMARY) if is_from_here(each, state.locations)]
    summaries.sort(key=lambda memory: (bool(memory.branch), memory.timestamp))
    # Every opening shows these two kinds, so counting that as use would keep them from expiring.
    last_summary = [
        Candidate(m, label="from the last conversation", reason="last summary", counts_as_use=False)
        for m in summaries[-1:]
    ]
    guesses = [
        Candidate(m, label=_AWAITS, reason="unconfirmed", counts_as_use=False)
        for m in _own(state, GUESS)[:_MOST_GUESSES]
    ]
    todos = [Candidate(memory, reason="open todo") for memory in _own(state, OPEN_TODO)]
    left_over = [*last_summary, *todos[:_FIRST_TODOS], *guesses, *todos[_FIRST_TODOS:]]
    return [*pins, *(each._replace(is_left_over=True) for each in left_over)]


def contents_beside(
    state: StoreState,
    candidates: Iterable[Candidate],
    budget: int,
    room: int,
    *,
    is_sub_agent: bool,
) -> Contents:
    """The contents, in what the rest leaves of the `room`. A sub-agent gets the rules.

    The summary and the guesses change with every conversation, so they have no say in that.
    """
    if not state.settings.context_contents:
        return Contents()
    lasting = (each for each in candidates if each.counts_as_use)
    beside = packing.pack(state, lasting, block.MOST_MEMORIES, budget, warns=False)
    taken = min(block.tokens_in(beside.text) + _LEFT_OVER_TOKENS, budget)
    room = min(state.settings.context_contents, room - taken)
    pins = [memory for memory in beside.memories if memory.pinned]
    return contents(state, room, given=pins, only_rules=is_sub_agent)


def _own(state: StoreState, facet: str) -> list[Memory]:
    """Another store's todos and guesses cannot be settled from here."""
    return by_weight([memory for memory in state.live(facet) if not memory.origin])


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


def pin_warning(state: StoreState) -> str | None:
    if cut := overflowing(state):
        names = ", ".join(memory.id for memory in cut[:3]) + (", …" if len(cut) > 3 else "")
        return (
            f"The pinned memories no longer fit in a conversation's opening. Left out: {names}. "
            "Shorten some, or unpin with `mdmem set ID pinned=false`."
        )
    return None
