"""The usage ledger: when this machine first saw each memory, and when it was used.

One JSON object a line, each with "at", its time in seconds, and one of:

"seen": [file names]
"used": [scope:id], "times": n
"moved": [scope:id], "to": scope:id
"gone": scope:id, "words": [numbers], "usage": [the fields of a Usage]

A line that cannot be read is skipped, and where the ledger is denied nothing is recorded.
"""

import json
import os
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from mdmem.files.errors import MdmemError
from mdmem.files.locations import Locations, hand_over, is_behind_link, private_folder
from mdmem.files.memory import Memory, name_of
from mdmem.files.writing import locked, write_atomically
from mdmem.search.words import terms

_LOCK_SECONDS = 0.3  # reading must never wait long for a record of use
_SPARE_LINES = 1000
_MOST_GONE = 500  # more at once are a checkout of another branch, and are left as they are


class Usage(NamedTuple):
    uses: int = 0
    last_used: float | None = None
    first_seen: float | None = None


class _Gone(NamedTuple):
    """A removed file. Git or the trash may bring it back, but a namesake must not get its usage."""

    words: list[int]
    usage: Usage


class Ledger:
    def __init__(self, locations: Locations) -> None:
        self._locations = locations
        self._path = locations.private / "usage.jsonl"
        self._start_over(0)

    def refresh(self) -> None:
        """Reads the lines that were added since the last call."""
        try:
            status = self._path.stat()
            if (status.st_ino, status.st_size) == (self._inode, self._offset):
                return
            if is_behind_link(self._path, self._locations):
                return
            with self._path.open("rb") as file:
                status = os.fstat(file.fileno())
                if status.st_ino != self._inode or status.st_size < self._offset:
                    self._start_over(status.st_ino)
                file.seek(self._offset)
                data = file.read()
        except OSError:
            self._start_over(0)
            return
        complete = data[: data.rfind(b"\n") + 1]
        self._offset += len(complete)
        for line in complete.splitlines():
            self._lines += 1
            with suppress(ValueError, TypeError, LookupError, AttributeError, ArithmeticError):
                self._apply(json.loads(line))

    def usage(self, memory: Memory, exists: Callable[[str], bool]) -> Usage:
        """Use under an address that vanished unnoticed goes to the file of that name."""
        name = memory.name
        records = self._used.get(name)
        if records is None:
            return Usage(0, None, self._seen.get(name))
        own = [use for at, use in records.items() if at == memory.address or not exists(at)]
        last_used = max((when for _, when in own), default=None)
        return Usage(sum(times for times, _ in own), last_used, self._seen.get(name))

    def record_seen(self, ids: Iterable[str], now: float) -> None:
        unseen = {name_of(id) for id in ids if id not in self._seen}
        if unseen := unseen - self._seen.keys():
            self._append({"at": now, "seen": sorted(unseen)})

    def record_use(self, memories: Iterable[Memory], now: float) -> None:
        if addresses := [memory.address for memory in memories]:
            self._append({"at": now, "used": addresses})

    def record_move(
        self, memory: Memory, address: str, exists: Callable[[str], bool], now: float
    ) -> None:
        """Hands what `usage` counts for the memory to its new address."""
        earlier = (at for at in self._used.get(memory.name, ()) if not exists(at))
        self._append({"at": now, "moved": sorted({memory.address, *earlier}), "to": address})

    def record_gone(self, memories: Sequence[Memory], now: float) -> None:
        events = []
        for memory in memories if len(memories) <= _MOST_GONE else ():
            name, address = memory.name, memory.address
            gone = _Gone(_words(memory), self.usage(memory, lambda _: True))
            earlier = self._gone.get(address)
            # Each process notices the removal, and only the first still knows the usage.
            if self.has_seen(name) and not (earlier and earlier.words == gone.words):
                events.append({"at": now, "gone": address, **gone._asdict()})
        self._append(*events)

    def record_returns(self, named: Callable[[str], Iterable[Memory]], now: float) -> None:
        """Gives each removed file's usage to one of that name that has most of its words."""
        events = []
        for address, gone in self._gone.items():
            alike = [m for m in named(_name_in(address)) if _are_alike(gone.words, _words(m))]
            if alike:
                heir = max(alike, key=lambda memory: memory.address == address)
                events.append({"at": now, "moved": [address], "to": heir.address})
        self._append(*events)

    def has_seen(self, name: str) -> bool:
        return name in self._seen or name in map(_name_in, self._gone)

    def _start_over(self, inode: int) -> None:
        self._inode, self._offset, self._lines = inode, 0, 0
        self._seen: dict[str, float] = {}
        self._used: dict[str, dict[str, tuple[int, float]]] = {}  # by name, then by address
        self._gone: dict[str, _Gone] = {}  # by address, the latest last

    def _apply(self, event: dict[str, Any]) -> None:
        at = float(event["at"])
        if not -1e11 < at < 1e11:
            return
        for name in event.get("seen", ()):
            self._seen.setdefault(name, at)
        for address in event.get("used", ()):
            self._count(address, max(int(event.get("times", 1)), 0), at)
        for address in event.get("moved", ()):
            old, new = _name_in(address), _name_in(event["to"])
            self._seen[new] = self._seen.get(old, at)
            if record := self._used.get(old, {}).pop(address, None):
                self._count(event["to"], *record)
            if gone := self._gone.pop(address, None):
                self._seen[new] = gone.usage.first_seen or self._seen[new]
                if gone.usage.last_used is not None:
                    self._count(event["to"], gone.usage.uses, gone.usage.last_used)
        if address := event.get("gone"):
            uses, *times = event["usage"]
            usage = Usage(int(uses), *(None if each is None else float(each) for each in times))
            self._seen.pop(_name_in(address), None)
            self._used.get(_name_in(address), {}).pop(address, None)
            self._gone.pop(address, None)
            self._gone[address] = _Gone(list(map(int, event["words"])), usage)

    def _count(self, address: str, times: int, at: float) -> None:
        records = self._used.setdefault(_name_in(address), {})
        earlier, last = records.get(address, (0, at))
        records[address] = (earlier + times, max(last, at))

    def _append(self, *events: dict[str, Any]) -> None:
        if not events:
            return
        with suppress(OSError, MdmemError):
            folder = private_folder(self._locations)
            if is_behind_link(self._path, self._locations):
                return
            # Opened first: where that is denied, the slow import of the lock is spared.
            os.close(os.open(self._path, os.O_WRONLY | os.O_CREAT, 0o600))
            hand_over(self._path)
            with locked(folder / "lock", _LOCK_SECONDS):
                self.refresh()
                with self._path.open("ab") as file:
                    torn_end = b"\n" if file.tell() != self._offset else b""
                    file.write(torn_end + b"".join(map(_line, events)))
                self.refresh()
                if self._lines > _SPARE_LINES + len(self._used) + len(self._seen):
                    self._compact()

    def _compact(self) -> None:
        sightings: dict[float, list[str]] = {}
        for name, at in self._seen.items():
            sightings.setdefault(at, []).append(name)
        latest = list(self._gone.items())[-_MOST_GONE:]
        events = [{"at": 0, "gone": address, **gone._asdict()} for address, gone in latest]
        events += [{"at": at, "seen": seen} for at, seen in sightings.items()]
        for records in self._used.values():
            events += [{"at": at, "used": [key], "times": n} for key, (n, at) in records.items()]
        draft = self._path.with_suffix(".draft")
        write_atomically(self._path, b"".join(map(_line, events)), draft=draft)
        self.refresh()


def _words(memory: Memory) -> list[int]:
    """A sample of its words that a small edit hardly changes: those with the lowest hashes."""
    words = terms(memory.readable_text[:2000])
    return sorted({zlib.crc32(word.encode(errors="replace")) >> 12 for word in words})[:8]


def _are_alike(first: list[int], second: list[int]) -> bool:
    return first == second or 2 * len({*first} & {*second}) > min(len(first), len(second))


def _name_in(address: str) -> str:
    return name_of(address.partition(":")[2])


def _line(event: dict[str, Any]) -> bytes:
    return json.dumps(event, separators=(",", ":")).encode() + b"\n"
