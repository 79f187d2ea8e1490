"""What hooks gave lately, so that people can see it. The log is private and bounded.

One JSON object a line, for each block. Of a prompt it holds only the words that matched.
"""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from mdmem.files import journal
from mdmem.files.dates import moment
from mdmem.files.errors import MdmemError, UnknownIdError
from mdmem.files.folders import hand_over, is_behind_link, private_folder
from mdmem.files.memory import SHARED, Memory, name_of
from mdmem.files.writing import explained, write_atomically
from mdmem.state import queries
from mdmem.state.store_state import StoreState
from mdmem.text.lines import one_line

_FILE = "recent.jsonl"
_LARGEST_LOG = 100_000  # bytes; past this, the older half goes
_LONGEST_REASON = 200


class Given(NamedTuple):
    memory: Memory
    time: str  # ISO
    reason: str  # the words, file or command that brought it
    is_pointer: bool
    host: str
    is_held: bool  # it held a call

    def to_json(self) -> dict[str, Any]:
        return {**self.memory.to_json(), **dict(zip(self._fields[1:], self[1:], strict=True))}


def record(
    state: StoreState, host: str, given: Sequence[tuple[Memory, str, bool]], is_held: bool = False
) -> None:
    """Takes each memory with its reason and whether it was a pointer. Silent where denied."""
    entries = [[m.address, one_line(why, _LONGEST_REASON), pointer] for m, why, pointer in given]
    time = state.now.isoformat(timespec="seconds")
    event = {"time": time, "host": host, "given": entries, "held": is_held}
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
    queries.checked_limit(limit)
    found: dict[tuple[str, str], Given] = {}  # parallel hooks each record what only one prints
    for time, host, is_held, address, reason, is_pointer in _entries(state):
        if len(found) == limit:
            break
        if memory := _memory_at(state, address):
            given = Given(memory, time, reason, is_pointer, host, is_held)
            found.setdefault((time, f"{address} {reason}"), given)
    return list(found.values())


def _entries(state: StoreState) -> Iterator[tuple[str, str, bool, str, str, bool]]:
    path = state.locations.private / _FILE
    if is_behind_link(path, state.locations) or not os.path.lexists(path):
        return
    with explained("read the log of what hooks gave"):
        lines = path.read_bytes().splitlines()
    for line in reversed(lines):
        with suppress(ValueError, TypeError, LookupError):
            event = json.loads(line)
            time = moment(event["time"]).isoformat()
            host, is_held = str(event["host"]), bool(event.get("held"))
            for address, reason, is_pointer in event["given"]:
                yield time, host, is_held, str(address), str(reason), bool(is_pointer)


def _memory_at(state: StoreState, address: str) -> Memory | None:
    """It may have been moved to another subfolder, or be in the store of one package."""
    scope, _, id = address.partition(":")
    indexes = state.indexes
    if scope == SHARED:
        state.include_stores_above([str(state.locations.root / id)])
        with suppress(UnknownIdError):
            return indexes.find(address, shared=True)
    if scope not in indexes.scopes:
        return None
    index = indexes.scopes[scope].index
    return index.get(id) or next(map(index.memory, index.ids_named(name_of(id))), None)
