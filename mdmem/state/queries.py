"""Searching and listing what is live: superseded memories hand over, the rest drop out."""

from collections.abc import Sequence

from mdmem.files.errors import InvalidInputError
from mdmem.files.memory import Memory
from mdmem.search.document import HAS_PROBLEMS, NAMED_LIKE_COPY
from mdmem.search.embeddings import Meaning
from mdmem.search.filters import Filters, accepting
from mdmem.search.query import Query, plan, vocabulary
from mdmem.search.ranking import Hit, rank
from mdmem.state import chains
from mdmem.state.store_state import StoreState

LONGEST_QUERY = 100_000


def planned(state: StoreState, wordings: Sequence[str], *, unfinished: bool = False) -> Query:
    if sum(map(len, wordings)) > LONGEST_QUERY:
        raise InvalidInputError(f"The query is over {LONGEST_QUERY:,} characters. Shorten it.")
    settings = state.settings
    synonyms = vocabulary(settings.search_synonyms, settings.search_builtin_synonyms)
    return plan(wordings, state.indexes, synonyms, unfinished=unfinished)


def search(
    state: StoreState,
    query: Query,
    limit: int,
    filters: Filters,
    meaning: Meaning | None = None,
    *,
    everything: bool = False,
) -> list[Hit]:
    """`everything` also finds retired memories, as themselves."""
    accepts = accepting(filters, state.now, state.locations.project)

    def current_version(memory: Memory) -> Memory | None:
        if everything:
            return memory if accepts(memory) else None
        shown = chains.current(state.original_of(memory) or memory, state.indexes)
        shown = shown and (state.original_of(shown) or shown)
        is_shown = shown and not state.why_retired(shown, by_marks=False) and accepts(shown)
        return shown if is_shown else None

    return rank(
        query,
        state.indexes,
        limit=checked_limit(limit),
        current_version=current_version,
        factors=state.factors,
        meaning=meaning,
    )


def listing(state: StoreState, filters: Filters, *, everything: bool) -> list[Memory]:
    """Pinned memories first, then the newest."""
    accepts = accepting(filters, state.now, state.locations.project)
    memories = filter(accepts, state.indexes.memories(filters.get("scope")))
    kept = [memory for memory in memories if everything or state.is_live(memory)]
    return sorted(kept, key=lambda memory: (memory.pinned, memory.timestamp), reverse=True)


def warnings(state: StoreState) -> list[str]:
    broken = [memory for memory in state.indexes.having(HAS_PROBLEMS) if not memory.origin]
    problems = [f"{m.path}:{m.problems[0].line}: {m.problems[0].message}." for m in broken[:3]]
    if len(broken) > len(problems):
        problems.append(
            f"{len(broken) - len(problems)} more files have problems. Run `mdmem doctor`."
        )
    copies = [
        f"{memory.path} is a conflicted copy of {original.id}, and is not used. Run `mdmem review`."
        for memory in state.indexes.having(NAMED_LIKE_COPY)
        if not memory.origin and (original := state.original_of(memory))
    ]
    faults = filter(None, [state.locations.git_fault, *state.settings.problems])
    return [*map(str, faults), *problems, *copies[:3]]


def checked_limit(limit: int) -> int:
    if limit < 1:
        raise InvalidInputError(f"The limit is {limit}, but must be 1 or more.")
    return limit
