"""What a conversation has been given, and which installed hook answered: append-only files.

The process that prints a block writes its line. The watcher cannot know that its answer arrived.
"""

import json
import os
import time

_NO_LINKS = getattr(os, "O_NOFOLLOW", 0)
_SAME_EVENT_SECONDS = 15


def blocks(path: str) -> list[list[str]]:
    """A line of keys for each block. Where the file is denied, a memory may be given twice."""
    try:
        with open(path, "rb", opener=_opener) as file:
            return [_keys(line) for line in file]
    except OSError:
        return []


def keys(path: str) -> set[str]:
    return {key for block in blocks(path) for key in block}


def claim(path: str, keys: list[str]) -> set[str]:
    """Records the keys, and returns those that another hook, of a parallel call, got in first."""
    line = [os.urandom(4).hex(), *keys]
    _append(path, line)
    lines = blocks(path)
    earlier = lines[: lines.index(line)] if line in lines else []
    return {key for block in earlier for key in block}.intersection(keys)


def claim_event(path: str, event: str, entry: str) -> bool:
    """Whether this entry came first, where a host runs several of mdmem's for one event.

    Calls that follow each other closely are one series, so all entries agree on who began it.
    """
    first, began = entry, round(time.time())
    _append(path, [event, entry, str(began)])
    for line in reversed(tail(path, 8192).splitlines()):
        match _keys(line):
            case [other, earlier, when] if other == event and when.isdigit():
                if abs(began - int(when)) < _SAME_EVENT_SECONDS:
                    first, began = earlier, int(when)
    return first == entry


def tail(path: str, size: int) -> bytes:
    """The last bytes of a regular file, or none."""
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                file.seek(max(os.path.getsize(path) - size, 0))
                return file.read(size)
    except OSError:
        pass
    return b""


def _append(path: str, line: list[str]) -> None:
    try:
        with open(path, "ab", buffering=0, opener=_opener) as file:
            file.write(json.dumps(line).encode() + b"\n")
    except OSError:
        return


def _keys(line: bytes) -> list[str]:
    try:
        return [str(key) for key in json.loads(line)]
    except (ValueError, TypeError):
        return []


def _opener(path: str, flags: int) -> int:
    return os.open(path, flags | _NO_LINKS, 0o600)
