"""Counts and use: the whole store at a glance, and all that is known of one memory."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from mdmem.files.errors import InvalidInputError
from mdmem.files.memory import SCOPES, Memory
from mdmem.search.describing import distinctive_words
from mdmem.search.filters import source_of
from mdmem.search.indexes import Indexes
from mdmem.state import chains
from mdmem.state.links import Link, backlinks, links_of
from mdmem.state.store_state import StoreState

# Each retired memory counts under one. "archived" is by status. A conflicted copy is in none.
RETIRED_FIGURES = ("expired", "superseded", "archived")
_MOST_LISTED = 10


class Details(NamedTuple):
    memory: Memory
    uses: int
    last_used: str | None
    distinctive_words: list[str]
    expired: bool
    superseded: bool
    predecessors: list[Memory]
    successors: list[Memory]
    links: Sequence[Link] = ()
    backlinks: Sequence[Memory] = ()

    def to_json(self) -> dict[str, Any]:
        own = {key: getattr(self, key) for key in self._fields[1:]}
        for key in ("predecessors", "successors", "backlinks"):
            own[key] = [each.id for each in own[key]]
        own["links"] = [link.to_json() for link in self.links]
        return self.memory.to_json() | own | {"retirement": self.memory.retirement or None}


def details(state: StoreState, memory: Memory) -> Details:
    indexes = state.indexes
    uses, last_used, _ = state.usage(memory)
    return Details(
        memory,
        uses,
        _iso(last_used),
        distinctive_words(memory, indexes),
        memory.has_expired(state.now),
        _is_superseded(state, memory),
        _past_overrides(chains.predecessors, memory, indexes),
        _past_overrides(chains.successors, memory, indexes),
        links_of(memory, indexes),
        [each for each in backlinks(memory, indexes) if not chains.is_override(each)],
    )


def _past_overrides(
    linked: Callable[[Memory, Indexes], list[Memory]], memory: Memory, indexes: Indexes
) -> list[Memory]:
    """An override only holds the marks between two other memories."""
    return [
        beyond
        for each in linked(memory, indexes)
        for beyond in (chains.is_override(each) and linked(each, indexes)) or [each]
    ]


def counted_as(state: StoreState, figure: str, memories: Iterable[Memory]) -> list[Memory]:
    """Those that count toward one of the figures of `overview`."""
    tests: dict[str, Callable[[Memory], object]] = {
        "expired": lambda each: each.has_expired(state.now),
        "superseded": lambda each: _is_superseded(state, each) and not each.has_expired(state.now),
        "archived": lambda each: (
            each.retirement and not (_is_superseded(state, each) or each.has_expired(state.now))
        ),
        "never_used": lambda each: state.is_live(each) and not state.usage(each).uses,
        "with_problems": lambda each: each.problems,
    }
    if figure not in tests:
        raise InvalidInputError(f"There is no figure {figure[:40]!r}. Use {', '.join(tests)}.")
    return list(filter(tests[figure], memories))


def _is_superseded(state: StoreState, memory: Memory) -> bool:
    return memory.retirement == "superseded" or chains.is_superseded(memory, state.indexes)


def overview(state: StoreState) -> dict[str, Any]:
    """The `by_` counts and the figures on use cover live memories only."""
    everything = list(state.indexes.memories())
    live: list[Memory] = []
    retired: list[Memory] = []
    for memory in everything:
        (live if state.is_live(memory) else retired).append(memory)
    uses = [(state.usage(memory).uses, memory) for memory in live]
    used = sorted((pair for pair in uses if pair[0]), key=lambda pair: -pair[0])
    unused = sorted((memory for count, memory in uses if not count), key=lambda m: m.timestamp)
    months = Counter(memory.created[:7] for memory in live if memory.created)
    return {
        "total": len(everything),
        "live": len(live),
        **{figure: len(counted_as(state, figure, retired)) for figure in RETIRED_FIGURES},
        "pinned": sum(memory.pinned for memory in live),
        "with_problems": sum(bool(memory.problems) for memory in everything),
        "by_scope": dict.fromkeys(SCOPES, 0) | _counted(memory.scope for memory in live),
        "by_type": _counted(memory.type for memory in live),
        "by_layer": _counted(memory.layer for memory in live),
        "by_source": _counted(map(source_of, live)),
        "by_tag": _counted(tag for memory in live for tag in _tags(memory)),
        "by_month": dict(sorted(months.items())),
        "uses": sum(count for count, _ in used),
        "never_used": len(unused),
        "most_used": [_brief(memory, count) for count, memory in used[:_MOST_LISTED]],
        "oldest_unused": [_brief(memory, 0) for memory in unused[:_MOST_LISTED]],
        "folders": {scope: str(state.locations.folder(scope)) for scope in SCOPES},
    }


def _counted(values: Iterable[str]) -> dict[str, int]:
    """Case is ignored, as it is by the filters. Each count goes under the commonest spelling."""
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for value, count in Counter(values).most_common():
        counts[spellings.setdefault(value.casefold(), value)] += count
    return dict(counts.most_common())


def _tags(memory: Memory) -> Iterable[str]:
    return {tag.casefold(): tag for tag in memory.tags}.values()


def _brief(memory: Memory, uses: int) -> dict[str, Any]:
    return {
        "id": memory.id,
        "scope": memory.scope,
        "title": memory.title,
        "text": memory.text[:200],
        "uses": uses,
    }


def _iso(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(max(seconds, 0), UTC).isoformat(timespec="seconds")
