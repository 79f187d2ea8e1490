"""The results of `check_references`, kept in the private folder for each worktree.

Facts spare the next run from reading history and code again. Records hold each memory's
references, laid out so that a hook decodes only those of the memories that it gives.
A background process renews them when a hook or `show` cannot wait.
"""

import json
import os
import time
import zlib
from contextlib import AbstractContextManager, suppress
from functools import cache as remembered
from pathlib import Path
from typing import Any, NamedTuple

from mdmem.code.references import Reference
from mdmem.files.locations import Locations, is_behind_link, private_folder
from mdmem.files.memory import Memory
from mdmem.files.scanning import signature_at
from mdmem.files.writing import locked
from mdmem.search import cache
from mdmem.watch.client import is_owner_only, runtime_file, runtime_folder

_FOLDER = "references"
_PAUSE = 30  # seconds between background runs, for each 1,000 memories
_FACTS = ("commits", "signatures", "holders", "searched", "removals", "texts")


class Record(NamedTuple):
    revision: str  # of the memory
    head: int  # from `head_signature`
    work: int | None  # a checksum of the uncommitted work; None if the check was incomplete
    references: list[Reference]
    signatures: dict[str, int]  # of the references' paths


class Records:
    """One line for each memory: its key, a tab and JSON."""

    def __init__(self, locations: Locations) -> None:
        self._locations = locations
        self._lines = _load(locations, "records")

    def get(self, memory: Memory) -> Record | None:
        key = b"\n%s\t" % _key(memory)
        if (start := self._lines.find(key)) < 0:
            return None
        end = self._lines.find(b"\n", start + 1)
        revision, head, work, rows, signatures = json.loads(self._lines[start + len(key) : end])
        paths = list(signatures)
        references = [Reference(name, kind, paths[at], *rest) for name, kind, at, *rest in rows]
        return Record(revision, head, work, references, signatures)

    def save(self, records: list[tuple[Memory, Record]], *, only: bool) -> None:
        """With `only`, the records of other memories are dropped."""
        lines = {} if only else dict(line.split(b"\t") for line in self._lines.split(b"\n") if line)
        lines |= {_key(memory): _encoded(record) for memory, record in records}
        payload = b"".join(b"\n%s\t%s" % pair for pair in lines.items()) + b"\n"
        if payload != self._lines:
            _save(self._locations, "records", payload)


def _encoded(record: Record) -> bytes:
    """A hook reads the whole file, so paths are not repeated and defaults are left out."""
    places = {path: at for at, path in enumerate(record.signatures)}
    rows = [[*r[:2], places[r.path], *(r[3:] if r.is_gone else ())] for r in record.references]
    fields = record.revision, record.head, record.work, rows, record.signatures
    return json.dumps(fields, separators=(",", ":")).encode()


def _key(memory: Memory) -> bytes:
    return json.dumps(f"{memory.folder}/{memory.id}").encode()


def load_json(locations: Locations, name: str) -> dict[str, Any]:
    return dict(json.loads(_load(locations, name) or "{}"))


def save_json(locations: Locations, name: str, value: dict[str, Any]) -> None:
    _save(locations, name, json.dumps(value).encode())


def load_facts(locations: Locations) -> dict[str, Any]:
    return {name: {} for name in _FACTS} | load_json(locations, "facts")


def head_signature(locations: Locations) -> int:
    """Changes with each commit, checkout, merge and reset, and takes no call of git."""
    if not (checkout := locations.checkout):
        return 0
    own = (checkout.git_dir / name for name in ("HEAD", "logs/HEAD", "reftable/tables.list"))
    common = (checkout.common_dir / name for name in ("shallow", f"refs/heads/{checkout.branch}"))
    return hash(tuple(map(signature_at, (*own, *common))))


def file_of(locations: Locations, name: str) -> Path:
    worktree = zlib.crc32(os.fsencode(locations.root))
    return locations.private / _FOLDER / f"{worktree:08x}.{name}"


def make_folder(locations: Locations) -> None:
    private_folder(locations, _FOLDER)


def _load(locations: Locations, name: str) -> bytes:
    path = file_of(locations, name)
    return b"" if is_behind_link(path, locations) else bytes(cache.load(path, _version()) or b"")


def _save(locations: Locations, name: str, payload: bytes) -> None:
    """Where the cache is denied, the next command just does the work again."""
    with suppress(OSError):
        make_folder(locations)
        cache.save(file_of(locations, name), _version(), payload)


@remembered
def _version() -> int:
    """Any change to this package outdates the cache by itself."""
    version = 0
    for path in sorted(Path(__file__).parent.glob("*.py")):
        version = zlib.crc32(path.read_bytes(), version)
    return version


def was_started_lately(locations: Locations, memories: int) -> bool:
    with suppress(OSError):
        started = os.lstat(_launch_file(locations)).st_mtime
        return abs(time.time() - started) < _PAUSE * max(memories / 1000, 1)
    return False


def renew_in_background(locations: Locations, memories: int) -> None:
    """Starts nothing if the cache cannot be written, since the work would be lost."""
    if was_started_lately(locations, memories):
        return
    from mdmem.watch import background

    command = ["mdmem", "verify", "--background", "--dir", str(locations.team)]
    with suppress(OSError):
        make_folder(locations)
        os.makedirs(runtime_folder(), 0o700, exist_ok=True)
        if is_owner_only(runtime_folder()):
            with open(_launch_file(locations), "w", encoding="ascii") as launch:
                launch.write(str(background.start(*command).pid))


def background_lock(locations: Locations) -> AbstractContextManager[None]:
    """Refuses a second process, which may start while the first still reads a long history."""
    if hasattr(os, "nice"):
        os.nice(10)
    make_folder(locations)
    return locked(file_of(locations, "lock"), 0)


def _launch_file(locations: Locations) -> str:
    return runtime_file(str(locations.team), ".references.launch")
