"""What hooks gave lately, so that people can see it. The log is private and bounded.

One JSON object a line, for each block. Of a prompt it holds only the words that matched, and of a
memory its address, revision and title.
"""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from mdmem.files import journal
from mdmem.files.dates import moment
from mdmem.files.errors import MdmemError, UnknownIdError
from mdmem.files.locations import hand_over, is_behind_link, private_folder
from mdmem.files.memory import SHARED, Memory, name_of
from mdmem.files.writing import explained, write_atomically
from mdmem.state import queries
from mdmem.state.store_state import StoreState
from mdmem.text.lines import one_line

_FILE = "recent.jsonl"
_LARGEST_LOG = 100_000  # bytes; past this, the older half goes
_LONGEST = 200  # characters of a reason or a title


class Given(NamedTuple):
    memory: Memory
    time: str  # ISO
    reason: str  # the words, file or command that brought it
    is_pointer: bool
    host: str
    is_held: bool  # it held a call

    def to_json(self) -> dict[str, Any]:
        return {**self.memory.to_json(), **dict(zip(self._fields[1:], self[1:], strict=True))}


class Entry(NamedTuple):
    """A memory as it was given."""

    address: str
    reason: str
    is_pointer: bool
    revision: str = ""
    title: str = ""


class Block(NamedTuple):
    time: str
    host: str
    is_held: bool
    is_opening: bool
    entries: list[Entry]


def record(
    state: StoreState,
    host: str,
    given: Sequence[tuple[Memory, str, bool]],
    *,
    is_held: bool,
    is_opening: bool,
) -> None:
    """Takes each memory with its reason and whether it was a pointer. Silent where denied."""
    entries = [
        [m.address, one_line(why, _LONGEST), pointer, m.revision, one_line(m.title, _LONGEST)]
        for m, why, pointer in given
    ]
    time = state.now.isoformat(timespec="seconds")
    event = {"time": time, "host": host, "given": entries, "held": is_held, "opens": is_opening}
    with suppress(OSError, MdmemError):
        path = private_folder(state.locations) / _FILE
        if is_behind_link(path, state.locations):
            return
        journal.append(str(path), event)
        hand_over(path)
        if path.stat().st_size > _LARGEST_LOG:
            newer = path.read_bytes()[-_LARGEST_LOG // 2 :].partition(b"\n")[2]
            write_atomically(path, newer, flush=False)


def recent(state: StoreState, limit: int = 20) -> list[Given]:
    """The latest first. A memory that has since been forgotten is left out."""
    finder = Finder(state)
    given = (
        Given(memory, block.time, entry.reason, entry.is_pointer, block.host, block.is_held)
        for block in blocks(state)
        for entry in block.entries
        if (memory := finder.memory_of(entry))
    )
    return list(islice(given, queries.checked_limit(limit)))


def blocks(state: StoreState) -> Iterator[Block]:
    """The latest first."""
    path = state.locations.private / _FILE
    if is_behind_link(path, state.locations) or not os.path.lexists(path):
        return
    with explained("read the log of what hooks gave"):
        lines = path.read_bytes().splitlines()
    seen: set[tuple[str, str, str, str]] = set()  # parallel hooks each record what only one prints
    for line in reversed(lines):
        with suppress(ValueError, TypeError, LookupError):
            event = json.loads(line)
            time, host = moment(event["time"]).isoformat(), str(event["host"])
            entries = (
                Entry(str(address), str(reason), bool(is_pointer), *map(str, rest))
                for address, reason, is_pointer, *rest in event["given"]
            )
            keyed = {(time, host, each.address, each.reason): each for each in entries}
            if new := [entry for key, entry in keyed.items() if key not in seen]:
                seen.update(keyed)
                yield Block(time, host, bool(event.get("held")), bool(event.get("opens")), new)


class Finder:
    """Finds what has become of the memories that were given."""

    def __init__(self, state: StoreState) -> None:
        self._state = state

    @cached_property
    def _by_revision(self) -> dict[str, Memory]:
        return {memory.revision: memory for memory in self._state.indexes.memories()}

    def memory_of(self, entry: Entry) -> Memory | None:
        """It may have been renamed, moved and edited, or be in the store of one package."""
        state, (scope, _, id) = self._state, entry.address.partition(":")
        if scope == SHARED:
            state.include_stores_above([str(state.locations.root / id)])
            with suppress(UnknownIdError):
                return state.indexes.find(entry.address, shared=True)
            return None
        if (memory := state.indexes.get(scope, id)) or state.is_forgotten(entry.address):
            return memory
        indexes = (each.index for each in state.indexes.scopes.values())
        namesakes = (index.memory(at) for index in indexes for at in index.ids_named(name_of(id)))
        moved = (each for each in namesakes if one_line(each.title, _LONGEST) == entry.title)
        return self._by_revision.get(entry.revision) or next(moved, None)
