"""What a watch on a folder misses on Linux: saves through a hard link, and on another machine."""

import ctypes
import os
import re
import struct
from collections.abc import Iterable
from pathlib import Path

# Every change to these passes through this kernel. Network shares, WSL's drives and the shared
# folders of virtual machines also change from the other side, with no event.
_LOCAL_FILE_SYSTEMS = "ext2 ext3 ext4 xfs btrfs zfs f2fs bcachefs tmpfs overlay"
_MOUNTS = Path("/proc/self/mounts")
_WATCH_LIMIT = Path("/proc/sys/fs/inotify/max_user_watches")

_IN_MODIFY, _IN_ATTRIB = 0x2, 0x4
_IN_CLOSE_WRITE = 0x8  # the only sign of a save through mmap
_IN_Q_OVERFLOW, _IN_IGNORED, _IN_DONT_FOLLOW = 0x4000, 0x8000, 0x2000000
_EVENT = struct.Struct("iI8x")  # watch and mask; an event about a watched file has no name


def is_on_local_disk(folder: str) -> bool:
    """Whether the folder, and whatever is mounted inside it, is. False if that is unknown."""
    try:
        rows = [line.split(b" ") for line in _MOUNTS.read_bytes().splitlines()]
    except OSError:
        return False
    kinds = {_mount_point(row[1]): row[2].decode() for row in rows}
    folder = os.path.join(folder, "")
    holder = max(filter(folder.startswith, kinds), key=len, default="")
    inside = [point for point in kinds if point.startswith(folder)]
    return all(kinds.get(point) in _LOCAL_FILE_SYSTEMS.split() for point in (holder, *inside))


def _mount_point(escaped: bytes) -> str:
    point = re.sub(rb"\\([0-7]{3})", lambda octal: bytes([int(octal[1], 8)]), escaped)
    return os.path.join(os.fsdecode(point), "")


class FileWatches:
    """An inotify watch on each file, which reports a save under any of the file's names.

    watchdog would need a thread for each. Paths are relative to the folder.
    """

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._libc = ctypes.CDLL(None)
        self._most = int(_WATCH_LIMIT.read_bytes()) // 2  # other programs need watches too
        flags = getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_CLOEXEC", 0)
        descriptor = self._libc.inotify_init1(flags)
        if descriptor < 0:
            raise OSError("no inotify instance is left")
        self._queue = open(descriptor, "rb", buffering=0)  # noqa: SIM115
        self._paths: dict[int, tuple[str, ...]] = {}  # by watch
        self._unwatched: set[str] = set()

    def add(self, paths: Iterable[str]) -> None:
        mask = _IN_MODIFY | _IN_ATTRIB | _IN_CLOSE_WRITE | _IN_DONT_FOLLOW
        for path in paths:
            file = os.fsencode(os.path.join(self._folder, path))
            has_room = len(self._paths) < self._most
            watch = (
                self._libc.inotify_add_watch(self._queue.fileno(), file, mask) if has_room else -1
            )
            if watch >= 0:
                self._paths[watch] = tuple({*self._paths.get(watch, ()), path})
            if watch < 0 and os.path.lexists(file):
                self._unwatched.add(path)
            else:
                self._unwatched.discard(path)

    def changes(self) -> set[str] | None:
        """The files saved since the last call and all that have no watch. None if unknown."""
        changed = set(self._unwatched)
        while events := self._queue.read(4096 * _EVENT.size):
            for watch, mask in _EVENT.iter_unpack(events):
                if mask & _IN_Q_OVERFLOW:
                    return None
                changed.update(self._paths.get(watch, ()))
                if mask & _IN_IGNORED:
                    self._paths.pop(watch, None)
        return changed

    def close(self) -> None:
        self._queue.close()
