"""Compares a commit with the working tree or the index. `diff` and `verify` both start here."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import TypeVar

from mdmem.code import source
from mdmem.code.git import LINK, SUBMODULE, FileChange, Git, GitFile
from mdmem.code.source import Removal
from mdmem.files.discovery import STORE_NAME
from mdmem.search.scope_index import ProgressCallback

_BATCH = 200
_NEARLY_SAME = 90  # of 100
# Git pairs any two of these that are alike, although they say nothing about their folders.
_MARKERS = ("__init__.py", "py.typed", ".gitkeep", ".keep", ".gitignore")
_NAMED_BY_FOLDER = ("index.", "mod.rs", "conftest.py")
_EMPTY_FILE = ("e69de29bb2d1d643", "473a0f4c3be8a936")  # the start of its id, in SHA-1 and SHA-256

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

    def file_words(self) -> set[str]:
        """The names of modules, scripts and folders, which a memory may write as identifiers."""
        return {part.partition(".")[0] for path in self.code_files() for part in path.split("/")}

    def contents(self, paths: list[str]) -> Iterator[tuple[str, bytes]]:
        for batch in _in_batches(paths, "Reading the code", self._progress):
            yield from zip(batch, self._read(batch), strict=True)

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
            self._real_folders[folder] = Path(os.path.realpath(folder)) == Path(folder)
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
        return removals_in(None, self.files)

    def edits(self, only: set[str] | None = None) -> Iterator[tuple[str, bytes, bytes]]:
        """The path of each changed file of code, with its old and new content."""
        edited = [
            each
            for each in self.files
            if (source.is_code(each.path) if only is None else each.path in only)
            and each.old_object != each.new_object
            and each.old_mode not in (LINK, SUBMODULE)
        ]
        for batch in _in_batches(edited, "Reading the change", self._progress):
            old = self.git.contents((each.old_object for each in batch), source.LARGEST_SOURCE)
            kept = [each.new_path for each in batch if each.new_path in self.tree.paths]
            new = dict(self.tree.contents(kept))
            for each in batch:
                yield each.path, old.get(each.old_object, b""), new.get(each.new_path or "", b"")


def _in_batches(items: list[T], label: str, progress: ProgressCallback | None) -> Iterator[list[T]]:
    report = progress if progress and len(items) > _BATCH else lambda *_: None
    try:
        for start in range(0, len(items), _BATCH):
            report(label, start, len(items))
            yield items[start : start + _BATCH]
    finally:
        report(label, len(items), len(items))


def removals_in(commit: str | None, changes: list[FileChange]) -> list[Removal]:
    """The files that one change removes. A move that git may only have guessed is a deletion."""
    removed = [each for each in changes if each.is_removal]
    copies = Counter(each.old_object for each in removed)
    sure = {each for each in removed if _is_sure_move(each, copies[each.old_object] > 1)}
    # A file that says little by itself went with the others of its folder.
    routes = {(os.path.dirname(c.path), os.path.dirname(c.new_path or "")) for c in sure}
    return [
        Removal(commit, c.path, c.new_path if c in sure or _follows(c, routes) else None)
        for c in removed
    ]


def _is_sure_move(change: FileChange, has_twin: bool) -> bool:
    old, new = change.path.split("/"), (change.new_path or "").split("/")
    if not change.new_path or old[-2:] == new[-2:]:
        return bool(change.new_path)
    if has_twin or old[-1] in _MARKERS or change.old_object.startswith(_EMPTY_FILE):
        return False
    if old[-1] == new[-1] and old[-1].startswith(_NAMED_BY_FOLDER):
        return source.is_alike("".join(old[-2:-1]), "".join(new[-2:-1]))
    stems = (name.partition(".")[0] for name in (old[-1], new[-1]))
    return change.likeness >= _NEARLY_SAME or old[-1] == new[-1] or source.is_alike(*stems)


def _follows(change: FileChange, routes: set[tuple[str, str]]) -> bool:
    (old, old_name), (new, new_name) = map(os.path.split, (change.path, change.new_path or ""))
    return old_name == new_name and (old, new) in routes


def last_removal(removals: list[Removal]) -> Removal:
    """Given an identifier's removals, the latest first, the one to report: its definition's."""
    last = [each for each in removals if each.commit == removals[0].commit]
    new_names = {each.moved_to for each in last if each.evidence == source.DEFINED}
    return max(last, key=lambda each: each.evidence)._replace(
        moved_to=new_names.pop() if len(new_names) == 1 else None,
        evidence=max(each.evidence for each in removals),
    )
