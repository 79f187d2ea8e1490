"""Compares a commit with the working tree or the index. `diff` and `verify` both start here."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import TypeVar

from mdmem.code import source
from mdmem.code.git import LINK, SUBMODULE, Git, GitFile
from mdmem.code.source import Removal
from mdmem.files.discovery import STORE_NAME
from mdmem.search.scope_index import ProgressCallback

_BATCH = 500
_FEW_FILES = 3

T = TypeVar("T")


def is_memory(path: str, store: str) -> bool:
    """In this store, or in another of the same repository."""
    return path.startswith(store) or f"/{STORE_NAME}/" in f"/{path}"


class Tree:
    """The files outside the store: on disk, or with `staged` in the index."""

    def __init__(
        self,
        root: Path,
        paths: Iterable[str],
        progress: ProgressCallback | None,
        staged: tuple[Git, Mapping[str, GitFile]] | None = None,
    ) -> None:
        self.root, self.paths = root, set(paths)
        self._progress, self._staged = progress, staged
        self._real_folders: dict[str, bool] = {}

    def code_files(self) -> list[str]:
        """Tests come last, so that an identifier is reported in the code that owns it."""
        return sorted(filter(source.is_code, self.paths), key=lambda p: (source.is_test(p), p))

    def lacking(self, names: set[str]) -> set[str]:
        """Those of the identifiers that no code holds."""
        names = names - self.file_words()
        files = self.contents(self.code_files())
        return names - source.find_holders(names, files).keys()

    def rare(self, wanted: set[T], held_by: Callable[[set[T], str, bytes], set[T]]) -> set[T]:
        """Those that few files hold, tests aside."""
        counts, left = Counter[T](), set(wanted)
        files = [path for path in self.code_files() if not source.is_test(path)]
        for path, data in self.contents(files) if left else ():
            if held := held_by(left, path, data):
                counts.update(held)
                left -= {each for each in held if counts[each] > _FEW_FILES}
        return left

    def file_words(self) -> set[str]:
        """The names of modules and scripts. A memory may name one as if it were an identifier."""
        names = (path.rpartition("/")[2] for path in self.code_files())
        return {name.partition(".")[0] for name in names}

    def contents(self, paths: list[str]) -> Iterator[tuple[str, bytes]]:
        try:
            for start in range(0, len(paths), _BATCH):
                if self._progress and len(paths) > _BATCH:
                    self._progress("Reading the code", start, len(paths))
                batch = paths[start : start + _BATCH]
                yield from zip(batch, self._read(batch), strict=True)
        finally:
            if self._progress and len(paths) > _BATCH:
                self._progress("Reading the code", len(paths), len(paths))

    def _read(self, paths: list[str]) -> Iterable[bytes]:
        if not self._staged:
            return (source.read_file(self.root / p) if self._is_in_place(p) else b"" for p in paths)
        git, entries = self._staged
        blobs = git.contents((entries[path].object for path in paths), source.LARGEST_SOURCE)
        return (blobs.get(entries[path].object, b"") for path in paths)

    def _is_in_place(self, path: str) -> bool:
        """False behind a folder that was replaced by a link."""
        folder = os.path.dirname(f"{self.root}/{path}")
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder) == folder
        return self._real_folders[folder]


class CodeChange:
    """From a commit to the working tree with its untracked files, or to what is staged."""

    def __init__(
        self,
        git: Git,
        base: str,
        store: str,
        *,
        staged: bool = False,
        progress: ProgressCallback | None = None,
    ) -> None:
        self.git, self._progress = git, progress
        with nullcontext(git) if staged else git.tracking_everything() as tracking:
            changes = tracking.changes_since(base, staged=staged)
            entries = tracking.staged()
        self.moves = {each.path: each.new_path for each in changes if each.verb == "moved"}
        self.paths = [c.new_path or c.path for c in changes if not is_memory(c.path, store)]
        self.files = [c for c in changes if c.verb != "added" and not is_memory(c.path, store)]
        paths = entries.keys() - {each.path for each in changes if each.is_removal}
        # A file that was added to the index and then deleted differs from no commit.
        paths -= set() if staged else set(git.records("ls-files", "--deleted"))
        outside = (path for path in paths if not is_memory(path, store))
        self.tree = Tree(git.checkout.root, outside, progress, (git, entries) if staged else None)

    def removed_files(self) -> list[Removal]:
        return [Removal(None, c.path, c.new_path) for c in self.files if c.is_removal]

    def edits(self) -> Iterator[tuple[str, bytes, bytes]]:
        """The path of each changed file of code, with its old and new content."""
        edited = [
            each
            for each in self.files
            if source.is_code(each.path)
            and each.old_object != each.new_object
            and each.old_mode not in (LINK, SUBMODULE)
        ]
        for start in range(0, len(edited), _BATCH):
            batch = edited[start : start + _BATCH]
            old = self.git.contents((each.old_object for each in batch), source.LARGEST_SOURCE)
            new = dict(
                self.tree.contents([c.new_path for c in batch if c.new_path in self.tree.paths])
            )
            for done, each in enumerate(batch, start + 1):
                yield each.path, old.get(each.old_object, b""), new.get(each.new_path or "", b"")
                if self._progress and len(edited) > 100:
                    self._progress("Reading the change", done, len(edited))


def last_removal(removals: list[Removal]) -> Removal:
    """Given an identifier's removals, the latest first, the one to report: its definition's."""
    last = [each for each in removals if each.commit == removals[0].commit]
    # Callers may be switched to another function; only the definition shows a rename.
    defining = [each for each in last if each.evidence == source.DEFINED]
    new_names = {each.moved_to for each in defining or last}
    return max(last, key=lambda each: each.evidence)._replace(
        moved_to=new_names.pop() if len(new_names) == 1 else None,
        evidence=max(each.evidence for each in removals),
    )
