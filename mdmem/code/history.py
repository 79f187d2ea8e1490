"""The commits that lead to HEAD, and the files and identifiers that each of them removed."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

from mdmem.code import source
from mdmem.code.comparison import is_memory, removals_in
from mdmem.code.git import FileChange, Git, GitError, parse_changes
from mdmem.code.source import Removal
from mdmem.search.scope_index import ProgressCallback

MOST_COMMITS = 20_000
MOST_SEARCHED = 3_000  # for identifiers, which takes each commit's changed lines

_BATCH = 200
# Git tries each of these on every file of every commit, so only the bulky kinds are listed.
_BULKY = (".md", ".lock", "-lock.*", ".po", ".svg", ".png", ".map", ".min.js", ".csv", ".jsonl")
_NOT_CODE = (
    *(f":(exclude)*{ending}" for ending in _BULKY),
    *(f":(exclude,glob)**/{folder}/**" for folder in source.NOT_CODE_FOLDERS),
)
_PATCH_START = re.compile(rb"\n(?=diff --|[0-9a-f]{40,64}\n)")
_PATCH_HEADER = re.compile(rb'\nindex (\w+)[\w,]*\.\.(\w+).*\n(?:.*mode.*\n)?--- "?a/(.*?)["\t]*\n')
_REMOVED_LINE = re.compile(rb"\n-.*")

T = TypeVar("T")


class Node(NamedTuple):
    parents: list[str]
    authored: int
    committed: int


class _Candidate(NamedTuple):
    """A file that lost lines with some of the names in a commit."""

    commit: str
    path: str
    old: str  # object ids
    new: str
    names: set[str]


class History:
    """`known` holds what earlier runs read of each commit, and gains the new ones."""

    def __init__(
        self, git: Git, known: dict[str, Any], progress: ProgressCallback | None = None
    ) -> None:
        self.git = git.offline()
        self.notes: dict[str, None] = {}  # what could not be looked at
        self._known, self._progress = known, progress
        self._ancestors: dict[str, set[str]] = {}
        self.commits = self._graph()  # children before their parents
        self.head = next(iter(self.commits), None)

    def _graph(self) -> dict[str, Node]:
        if self.git.commit("HEAD") is None:
            return {}
        options = ("--date-order", f"--max-count={MOST_COMMITS}", "--format=%H %at %ct %P")
        lines = self.git.line("rev-list", *options, "HEAD", "--").split("\n")[1::2]
        if self.git.is_shallow:
            self.note(
                "This clone is shallow, so what was removed before its first commit is unknown. "
                "Run `git fetch --unshallow`; in GitHub Actions, check out with `fetch-depth: 0`."
            )
        elif len(lines) == MOST_COMMITS:
            self.note(f"Only the latest {MOST_COMMITS:,} commits were read.")
        rows = (line.split(" ") for line in lines)
        return {
            id: Node(list(filter(None, parents)), int(authored or 0), int(committed or 0))
            for id, authored, committed, *parents in rows
        }

    def note(self, text: str) -> None:
        self.notes[text] = None

    def _note_missing_objects(self) -> None:
        self.note(
            "This clone lacks old versions of files, so removed identifiers, and renames of files "
            "that also changed, may be missed. Clone without --filter to check them."
        )

    def ancestors(self, commit: str) -> set[str]:
        """Including the commit itself."""
        if commit not in self._ancestors:
            if len(self._ancestors) > 200:
                self._ancestors.clear()
            found = self._ancestors[commit] = {commit}
            for id, node in self.commits.items():
                if id in found:
                    found.update(node.parents)
        return self._ancestors[commit]

    def is_merge(self, commit: str) -> bool:
        return len(self.commits[commit].parents) > 1

    @cached_property
    def changes(self) -> list[tuple[str, FileChange]]:
        """Removals, moves, and every change to a Markdown file, the latest first.

        A merge is compared with its first parent, so it repeats what its branch did.
        """
        pairs = {id: " ".join([id, *node.parents[:1]]) for id, node in self.commits.items()}
        unread = [pair for pair in pairs.values() if pair not in self._known]
        for found in self._in_batches(self._read_changes, unread):
            self._known.update(found)
        return [(id, FileChange(*row)) for id, pair in pairs.items() for row in self._known[pair]]

    def _read_changes(self, pairs: Sequence[str]) -> dict[str, list[FileChange]]:
        command = ("diff-tree", "--stdin", "-z", "-r", "--root", "--raw")
        asked = "".join(f"{pair}\n" for pair in pairs).encode()
        try:
            output = self.git.run(*command, "--find-renames", input=asked)
        except GitError:
            self._note_missing_objects()
            output = self.git.run(*command, "--find-renames=100%", input=asked)
        found: dict[str, list[FileChange]] = {}
        for commit, change in parse_changes(output):
            if change.is_removal or change.path.endswith(".md"):
                found.setdefault(commit, []).append(change)
        return {pair: found.get(pair.partition(" ")[0], []) for pair in pairs}

    def _in_batches(
        self, read: Callable[[Sequence[str]], T], commits: Sequence[str]
    ) -> Iterator[T]:
        """Git compares files on one core, so several run at once."""
        batches = [commits[start : start + _BATCH] for start in range(0, len(commits), _BATCH)]
        if len(batches) <= 1:
            yield from map(read, batches)
            return
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
            for done, result in enumerate(pool.map(read, batches), 1):
                yield result
                if self._progress:
                    self._progress("Reading history", done, len(batches))

    def removed_files(self) -> list[Removal]:
        """The latest first. A merge counts only for a file that no other commit removed."""
        by_commit = groupby(self.changes, key=lambda pair: pair[0])
        found = [r for id, pairs in by_commit for r in removals_in(id, [c for _, c in pairs])]
        plain = {each.path for each in found if not self.is_merge(each.commit or "")}
        return [r for r in found if not (self.is_merge(r.commit or "") and r.path in plain)]

    def removed_identifiers(
        self, names: set[str], commits: Iterable[str], store: str
    ) -> list[tuple[str, Removal]] | None:
        """Each time that one of the commits took one of the names out of a file's code.

        None if the clone lacks the old files. `git log -S` would read history once for each name.
        """
        wanted, sought = set(commits), source.Names(names)
        ordered = [id for id in self.commits if id in wanted]
        found: list[tuple[str, Removal]] = []
        defined_until: dict[str, str] = {}  # commits before a definition's removal are skipped
        try:
            for batch in self._in_batches(lambda ids: [*self._candidates(sought, ids)], ordered):
                candidates = [each for each in batch if not is_memory(each.path, store)]
                objects = [object for each in candidates for object in (each.old, each.new)]
                blobs = self.git.contents(objects, source.LARGEST_SOURCE)
                for commit, path, old, new, held in candidates:
                    if held := {name for name in held if defined_until.get(name, commit) == commit}:
                        versions = blobs.get(old, b""), blobs.get(new, b"")
                        removed = source.removed_names(path, *versions, source.Names(held), commit)
                        for name, removal in removed.items():
                            found.append((name, removal))
                            if removal.evidence == source.DEFINED:
                                defined_until[name] = commit
        except GitError:
            self._note_missing_objects()
            return None
        return found

    def _candidates(self, names: source.Names, commits: Sequence[str]) -> Iterator[_Candidate]:
        options = ("-r", "-c", "--unified=0", "--full-index", "--find-renames", "--no-textconv")
        output = self.git.run(
            *("-c", "core.quotePath=false", "-c", "core.bigFileThreshold=512k", "diff-tree"),
            *("--stdin", *options, "--no-ext-diff", "--diff-filter=a", "--", *_NOT_CODE),
            input="".join(f"{id}\n" for id in commits).encode(),
            globs=True,
        )
        commit = ""
        for patch in _PATCH_START.split(output):
            if not patch.startswith(b"diff --"):
                commit = patch.strip().decode()
            elif header := _PATCH_HEADER.search(patch):
                old, new, path = map(os.fsdecode, header.groups())
                lines = b"".join(_REMOVED_LINE.findall(patch, header.end())).replace(b"\n-", b" ")
                if source.is_code(path) and (held := names.ending_in(source.names_in_bytes(lines))):
                    yield _Candidate(commit, path, old, new, held)
