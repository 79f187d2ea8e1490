"""Counts and use: the whole store at a glance, and all that is known of one memory."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from mdmem.files.memory import SCOPES, Memory
from mdmem.lifecycle import succession
from mdmem.lifecycle.collection import Collection
from mdmem.search.describing import distinctive_words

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

    def to_json(self) -> dict[str, Any]:
        own = {key: getattr(self, key) for key in self._fields[1:]}
        links = {key: [each.id for each in own[key]] for key in ("predecessors", "successors")}
        return self.memory.to_json() | own | links


def details(collection: Collection, memory: Memory) -> Details:
    catalog = collection.catalog
    uses, last_used, _ = collection.usage(memory)
    return Details(
        memory,
        uses,
        _iso(last_used),
        distinctive_words(memory, catalog),
        memory.has_expired(collection.now),
        succession.is_superseded(memory, catalog),
        succession.predecessors(memory, catalog),
        succession.successors(memory, catalog),
    )


def overview(collection: Collection) -> dict[str, Any]:
    """The `by_` counts and the figures on use cover live memories only."""
    everything = list(collection.catalog.memories())
    live = [memory for memory in everything if collection.is_live(memory)]
    expired = sum(memory.has_expired(collection.now) for memory in everything)
    uses = [(collection.usage(memory).uses, memory) for memory in live]
    used = sorted((pair for pair in uses if pair[0]), key=lambda pair: -pair[0])
    unused = sorted((memory for count, memory in uses if not count), key=lambda m: m.timestamp)
    months = Counter(memory.created[:7] for memory in live if memory.created)
    return {
        "total": len(everything),
        "live": len(live),
        "expired": expired,
        "superseded": len(everything) - len(live) - expired,
        "pinned": sum(memory.pinned for memory in live),
        "with_problems": sum(bool(memory.problems) for memory in everything),
        "by_scope": dict.fromkeys(SCOPES, 0) | _counted(memory.scope for memory in live),
        "by_type": _counted(memory.type for memory in live),
        "by_layer": _counted(memory.layer for memory in live),
        "by_source": _counted(memory.source for memory in live),
        "by_tag": _counted(tag for memory in live for tag in memory.tags),
        "by_month": dict(sorted(months.items())),
        "uses": sum(count for count, _ in used),
        "never_used": len(unused),
        "most_used": [_brief(memory, count) for count, memory in used[:_MOST_LISTED]],
        "oldest_unused": [_brief(memory, 0) for memory in unused[:_MOST_LISTED]],
        "folders": {scope: str(collection.locations.folder(scope)) for scope in SCOPES},
    }


def _counted(values: Iterable[str]) -> dict[str, int]:
    return dict(Counter(values).most_common())


def _brief(memory: Memory, uses: int) -> dict[str, Any]:
    return {"id": memory.id, "scope": memory.scope, "text": memory.text[:200], "uses": uses}


def _iso(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(max(seconds, 0), UTC).isoformat(timespec="seconds")
