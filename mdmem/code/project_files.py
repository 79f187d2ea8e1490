"""The project's files, and which of them a memory's `paths` match."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from mdmem.code.git import SUBMODULE, Git, GitError
from mdmem.files import globs
from mdmem.files.locations import Locations
from mdmem.files.memory import Memory
from mdmem.text.scripts import composed

_MOST_WALKED = 200_000
_MOST_TRIED = 5000
_NOT_WALKED = (".git", ".venv", "node_modules", "__pycache__")
_WILD = re.compile(r"\*+|\?|\[.*\]|\{.*\}")
_LONGEST_GLOB = 1000


class PathIndex:
    """Paths filed under each of their parts, so that a glob is tried on few of them."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = sorted(paths)
        self._by_part: defaultdict[str, list[str]] = defaultdict(list)
        for path in self._paths:
            for part in set(composed(path).split("/")):
                self._by_part[part].append(path)

    def matching(self, patterns: Sequence[str]) -> Iterator[str]:
        """A path may come once for each pattern that matches it."""
        for pattern in patterns:
            if not pattern.startswith("!") and (candidates := self._candidates(pattern)):
                yield from filter(globs.matcher(patterns), candidates)

    def _candidates(self, pattern: str) -> list[str]:
        if len(pattern) > _LONGEST_GLOB:
            return []
        parts = _WILD.sub("*", composed(pattern).replace("\\", "/")).split("/")
        names = [part for part in parts if "*" not in part and part not in ("", ".")]
        fewest = min((self._by_part.get(name, []) for name in names), key=len, default=self._paths)
        pieces = (piece for part in parts if "*" in part for piece in part.split("*"))
        longest = max(pieces, key=len, default="")
        return [path for path in fewest if longest in composed(path)] if longest else fewest


class ProjectFiles:
    """What is on disk, or what is staged. Nothing is listed until a memory has `paths`."""

    def __init__(self, locations: Locations, *, staged: bool = False) -> None:
        self._locations = locations
        self._is_staged = staged
        self._unlisted: tuple[str, ...] = ()  # folders whose files are not listed
        self._unstaged = PathIndex(())
        self._verdicts: dict[str, bool] = {}

    def stale(self, memory: Memory) -> list[str]:
        """Those of its `paths` that match nothing."""
        for glob in memory.paths:
            if glob not in self._verdicts:
                self._verdicts[glob] = not glob.startswith("!") and not self._matches(glob)
        stale = [glob for glob in memory.paths if self._verdicts[glob]]
        if memory.scope == "team":
            return stale
        return [glob for glob in stale if not self.is_outside(glob)]

    def is_outside(self, glob: str) -> bool:
        return globs.is_absolute(glob) and not globs.is_anchored(glob, self._locations.project)

    def _matches(self, glob: str) -> bool:
        index = self._index
        if next(index.matching([glob]), None):
            return True
        path = glob.replace("\\", "/").removeprefix("./").lstrip("/")
        return path in ("", ".") or f"{path}/".startswith(self._unlisted) or self._is_on_disk(path)

    def _is_on_disk(self, path: str) -> bool:
        """Build output and local settings are real, although git ignores them."""
        if ".." in path.split("/") or next(self._unstaged.matching([f"/{path}"]), None):
            return False
        return os.path.lexists(self._locations.project / path)

    @cached_property
    def _index(self) -> PathIndex:
        with suppress(GitError):
            return PathIndex(self._known_to(Git.of(self._locations)))
        return PathIndex(self._walked(self._locations.project))

    def _known_to(self, git: Git) -> list[str]:
        folder = git.relative(self._locations.project)
        entries = git.staged(folder)
        paths = {f"{path}/" if entry.mode == SUBMODULE else path for path, entry in entries.items()}
        untracked = git.untracked(folder)
        if self._is_staged:
            self._unstaged = PathIndex(path.removeprefix(folder) for path in untracked)
        else:
            paths -= set(git.records("ls-files", "--deleted", "--", folder or "."))
            paths.update(untracked)
        listed = [path.removeprefix(folder) for path in paths]
        self._unlisted = tuple(path for path in listed if path.endswith("/"))
        return listed

    def _walked(self, project: Path) -> list[str]:
        found = list(islice(walk(project), _MOST_WALKED))
        if len(found) == _MOST_WALKED:
            self._unlisted = ("",)
        return found


class FilesOnDisk(ProjectFiles):
    """For an editor, which cannot wait for git. A glob with too many files to try is sound."""

    def _matches(self, glob: str) -> bool:
        path = glob.replace("\\", "/").removeprefix("./").lstrip("/")
        if self._is_on_disk(path):
            return True
        fixed = _WILD.split(path.rstrip("/"))[0]
        if ".." in fixed.split("/") or len(glob) > _LONGEST_GLOB:
            return False
        walked = walk(self._locations.project, fixed[: fixed.rfind("/") + 1])
        matches = globs.matcher([glob])
        return any(tried == _MOST_TRIED or matches(each) for tried, each in enumerate(walked))


def walk(project: Path, start: str = "") -> Iterator[str]:
    """The files, for when git cannot list them. `start` is a folder, with its final slash."""
    pending = [start]  # os.walk recurses in Python 3.11, and fails on deeply nested folders
    while pending:
        folder = pending.pop()
        with suppress(OSError), os.scandir(project / folder) as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    yield folder + entry.name
                elif entry.name not in _NOT_WALKED:
                    pending.append(f"{folder}{entry.name}/")
