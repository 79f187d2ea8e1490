"""Finding this project's past conversations, and reading what was typed and run in one."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mdmem.capture.transcripts import read_entries
from mdmem.files.dates import moment
from mdmem.files.errors import InvalidInputError
from mdmem.files.locations import Locations
from mdmem.hosts import all_hosts
from mdmem.hosts.base.host import Host
from mdmem.hosts.base.records import Entry, Past

_LONGEST = 6 * 2**20  # bytes of a record; parsing one can take fifteen times as much
_UUID_LENGTH = 32  # a shorter id may be unique only within its conversation


def _checkouts(locations: Locations) -> list[Path]:
    """Git still lists a deleted worktree after another repository has taken its place."""
    if not locations.checkout:
        return [locations.root]
    own = locations.checkout.common_dir
    return [
        each
        for each in locations.checkout.worktrees()
        if each == locations.root or not (each / ".git").is_dir() or own.samefile(each / ".git")
    ]


class Conversations:
    def __init__(self, locations: Locations) -> None:
        self._checkouts = {Path(os.path.realpath(each)) for each in _checkouts(locations)}
        below = locations.project.relative_to(locations.root)
        self._roots = sorted(each / below for each in self._checkouts)
        self._is_ours: dict[str, bool] = {}
        self._first_seen: dict[str, Past] = {}

    def listed(self) -> list[tuple[Host, Past]]:
        """Those that may be this project's. Nothing that was said in them is read."""
        roots = list(map(str, self._roots))
        found = ((host, past) for host in all_hosts() for past in host.past_conversations(roots))
        return [(host, past) for host, past in found if not past.cwd or self.is_ours(past.cwd)]

    def count(self) -> int:
        """Of those that are known to be this project's without reading them."""
        return sum(bool(past.cwd) for _, past in self.listed())

    def is_ours(self, folder: str) -> bool:
        """A repository inside this one is another project."""
        if folder not in self._is_ours:
            is_path = os.path.isabs(folder) and "\0" not in folder
            path = Path(os.path.realpath(folder) if is_path else "")
            above = (path, *path.parents)
            nearest = next(
                (
                    each
                    for each in above
                    if each in self._checkouts or os.path.exists(each / ".git")
                ),
                None,
            )
            self._is_ours[folder] = nearest in self._checkouts and any(
                map(path.is_relative_to, self._roots)
            )
        return self._is_ours[folder]

    def read(self, host: Host, past: Past) -> Iterator[tuple[Entry, float, bool]]:
        """Each entry, its time, and whether it counts as evidence. Raises InvalidInputError."""
        if not past.id:
            raise InvalidInputError(f"{past.path} does not say which project it belongs to.")
        time, is_ours, has_begun = 0.0, bool(past.cwd), False
        with suppress(OSError):
            time = os.path.getmtime(past.path)
        for entry in host.stored_entries(past) or read_entries(Path(past.path), None, _LONGEST):
            if cwd := entry.about.get("cwd"):
                is_ours = self.is_ours(cwd)
                if not (is_ours or has_begun):
                    return
                has_begun = True
            with suppress(ValueError):
                time = moment(entry.time).timestamp()
            yield entry, time, is_ours and not self._is_copy(entry, past)

    def _is_copy(self, entry: Entry, past: Past) -> bool:
        """A resumed or forked conversation opens with a copy of the old one."""
        is_typed = entry.role == "user" and bool(entry.texts or entry.aside)
        is_evidence = is_typed or any(failed for _, failed, _ in entry.results)
        if not is_evidence or len(entry.id) < _UUID_LENGTH:
            return False
        return self._first_seen.setdefault(entry.id + entry.time, past) is not past
