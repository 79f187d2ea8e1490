"""The usage ledger: when this machine first saw each memory, and when it was used.

One JSON object a line: {"at": seconds, "seen": [file names]},
{"at": seconds, "used": [scope:id], "times": n} or
{"at": seconds, "moved": [scope:id], "to": scope:id}.
A line that cannot be read is skipped, and where the ledger is denied nothing is recorded.
"""

import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from mdmem.files.errors import MdmemError
from mdmem.files.locations import Locations, hand_over, is_behind_link, private_folder
from mdmem.files.memory import Memory, name_of
from mdmem.files.writing import locked, write_atomically

_LOCK_SECONDS = 0.3  # reading must never wait long for a record of use
_SPARE_LINES = 1000


class Usage(NamedTuple):
    uses: int = 0
    last_used: float | None = None
    first_seen: float | None = None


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
        """Use under an address that is gone belongs to the file of that name: it was moved."""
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

    def has_seen(self, name: str) -> bool:
        return name in self._seen

    def _start_over(self, inode: int) -> None:
        self._inode, self._offset, self._lines = inode, 0, 0
        self._seen: dict[str, float] = {}
        self._used: dict[str, dict[str, tuple[int, float]]] = {}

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

    def _count(self, address: str, times: int, at: float) -> None:
        records = self._used.setdefault(_name_in(address), {})
        earlier, last = records.get(address, (0, at))
        records[address] = (earlier + times, max(last, at))

    def _append(self, event: dict[str, Any]) -> None:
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
                    file.write(torn_end + _line(event))
                self.refresh()
                if self._lines > _SPARE_LINES + len(self._used) + len(self._seen):
                    self._compact()

    def _compact(self) -> None:
        sightings: dict[float, list[str]] = {}
        for name, at in self._seen.items():
            sightings.setdefault(at, []).append(name)
        events: list[dict[str, Any]] = [{"at": at, "seen": seen} for at, seen in sightings.items()]
        for records in self._used.values():
            events += [{"at": at, "used": [key], "times": n} for key, (n, at) in records.items()]
        draft = self._path.with_suffix(".draft")
        write_atomically(self._path, b"".join(map(_line, events)), draft=draft)
        hand_over(self._path)
        self.refresh()


def _name_in(address: str) -> str:
    return name_of(address.partition(":")[2])


def _line(event: dict[str, Any]) -> bytes:
    return json.dumps(event, separators=(",", ":")).encode() + b"\n"
