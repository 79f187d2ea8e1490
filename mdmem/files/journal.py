"""Private files of JSON lines, which parallel processes append to.

The hook's process imports this, so it imports next to nothing. A denied file reads as empty.
"""

from __future__ import annotations

import os
import sys
import time

from mdmem.text import fast_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

_NO_LINKS = getattr(os, "O_NOFOLLOW", 0)
_LOCK_SECONDS = 0.5  # then the line is written anyway, as its hook has a deadline


def append(path: str, entry: Mapping[str, object]) -> None:
    """One write, which starts with a line end in case the last line was torn."""
    try:
        with open(path, "ab", buffering=0, opener=_owner_only) as file:
            if sys.platform == "win32":
                _lock_until_closed(file.fileno())
            file.write(f"\n{fast_json.dumps(entry)}".encode())
    except OSError:
        return


def is_writable(path: str) -> bool:
    try:
        with open(path, "ab", buffering=0, opener=_owner_only):
            return True
    except OSError:
        return False


def entries(path: str, last_bytes: int | None = None) -> list[dict[str, Any]]:
    """The oldest first, without damaged lines."""
    try:
        with open(path, "rb", opener=_owner_only) as file:
            if last_bytes:
                file.seek(max(os.path.getsize(path) - last_bytes, 0))
            return [entry for entry in map(_parsed, file) if isinstance(entry, dict)]
    except OSError:
        return []


def append_after(path: str, entry: Mapping[str, object]) -> list[dict[str, Any]] | None:
    """Appends the entry and returns those before it, so that parallel writers agree on an order.

    None if it could not be written.
    """
    own = {**entry, "id": os.urandom(4).hex()}
    append(path, own)
    found = entries(path)
    return found[: found.index(own)] if own in found else None


def _parsed(line: bytes) -> object:
    try:
        return fast_json.loads(line.decode())
    except ValueError:
        return None


def _owner_only(path: str, flags: int) -> int:
    return os.open(path, flags | _NO_LINKS, 0o600)


if sys.platform == "win32":

    def _lock_until_closed(descriptor: int) -> None:
        """Windows's C library appends with a seek and then a write, so writers must take turns."""
        import msvcrt

        # A locked byte cannot be read, so it is one far past the end.
        os.lseek(descriptor, 1 << 30, os.SEEK_SET)
        deadline = time.monotonic() + _LOCK_SECONDS
        while time.monotonic() < deadline:
            try:
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)  # LK_LOCK sleeps a second
                return
            except OSError:
                time.sleep(0.001)
