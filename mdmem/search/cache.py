"""The index on disk: one file of byte sections, replaced whole and used without unpacking.

A cache that is damaged or outdated is treated as missing.
"""

import json
import os
import struct
import time
import zlib
from array import array
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import accumulate
from pathlib import Path

import Stemmer

from mdmem.files.writing import write_atomically

_HEADER = struct.Struct("=IIQ")  # fingerprint of the code, checksum, the file's own inode


class Packed:
    """Byte strings laid end to end. Each is sliced out only when it is needed."""

    def __init__(self, data: bytes | memoryview) -> None:
        view = memoryview(data)
        count = view[:8].cast("Q")[0]
        self._ends = view[8 : 8 * (count + 2)].cast("Q")
        self._data = view[8 * (count + 2) :]

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, position: int) -> memoryview:
        return self._data[self._ends[position] : self._ends[position + 1]]


def pack(items: Sequence[bytes | memoryview]) -> bytes:
    table = array("Q", [len(items), 0, *accumulate(map(len, items))])
    return b"".join([table.tobytes(), *items])


def load(path: Path, fingerprint: int) -> memoryview | None:
    """The payload, if this code wrote this very file. A committed copy has another inode."""
    try:
        if path.is_symlink() or not path.is_file():
            return None
        with path.open("rb", buffering=0) as file:
            saved_by, checksum, inode = _HEADER.unpack(file.read(_HEADER.size))
            if (saved_by, inode) != (fingerprint, _inode(file.fileno())):
                return None
            payload = file.readall()
    except (OSError, struct.error):
        return None
    return memoryview(payload) if zlib.crc32(payload) == checksum else None


def save(path: Path, fingerprint: int, payload: bytes) -> None:
    """Not flushed: after a crash the checksum fails and the cache is rebuilt."""

    def content(descriptor: int) -> bytes:
        return _HEADER.pack(fingerprint, zlib.crc32(payload), _inode(descriptor)) + payload

    draft = path.with_name(f"{path.name}.{os.urandom(4).hex()}.draft")
    write_atomically(path, content, draft=draft, flush=False)
    _remove_abandoned(path.parent.glob("*.draft"))


def _remove_abandoned(drafts: Iterable[Path]) -> None:
    for draft in drafts:
        with suppress(OSError):
            if time.time() - draft.lstat().st_mtime > 600:
                draft.unlink()


def _inode(descriptor: int) -> int:
    return os.fstat(descriptor).st_ino % 2**64


@cache
def code_fingerprint() -> int:
    """A checksum of the code that reads and tokenises files. A change to it outdates the cache."""
    package = os.path.dirname(os.path.dirname(__file__))
    fingerprint = zlib.crc32(Stemmer.version().encode())
    for part in ("text", "files", "search"):
        for name in sorted(os.listdir(f"{package}/{part}")):
            if name.endswith(".py"):
                with open(f"{package}/{part}/{name}", "rb", buffering=0) as source:
                    fingerprint = zlib.crc32(source.readall(), fingerprint)
    return fingerprint


def to_json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors="surrogatepass")


def from_json(data: memoryview) -> list[str]:
    loaded: list[str] = json.loads(str(data, "utf-8", "surrogatepass"))
    return loaded
