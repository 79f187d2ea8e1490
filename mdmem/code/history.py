"""The commits that lead to HEAD, and the files and identifiers that each of them removed."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice
from typing import Any, NamedTuple, TypeVar

from mdmem.code import source
from mdmem.code.comparison import is_memory, removals_in
from mdmem.code.git import FileChange, Git, GitError, parse_changes
from mdmem.code.source import Removal
from mdmem.search.scope_index import ProgressCallback

_MOST_COMMITS = 20_000
_MOST_SEARCHED = 3_000  # for identifiers, which takes each commit's changed lines

_BATCH = 200
# Git tries each of these on every file of every commit, so only the bulky kinds are listed.
_BULKY = (".md", ".lock", "-lock.*", ".po", ".svg", ".png", ".map", ".min.js", ".csv", ".jsonl")
_NOT_CODE = (
    *(f":(exclude)*{ending}" for ending in _BULKY),
    *(f":(exclude,glob)**/{folder}/**" for folder in source.NOT_CODE_FOLDERS),
)
_PATCH_START = re.compile(rb"\n(?=diff --|[0-9a-f]{40,64}\n)")
_PATCH_HEADER = re.compile(rb'\nindex (\w+)[\w,]*\.\.(\w+).*\n(?:.*mode.*\n)?--- "?a/(.*?)["\t]*\n')
_REMOVED_LINE = re.compile(rb"\n-(.*)")
_LACKS_OLD_FILES = (
    "This clone lacks old versions of files, so removed identifiers, and renames of files "
    "that also changed, may be missed. Clone without --filter to check them."
)

T = TypeVar("T")


class Node(NamedTuple):
    parents: list[str]
    authored: int
    committed: int


class Written(NamedTuple):
    """When a text was last changed or confirmed."""

    commit: str | None  # None if that is not committed, or is unknown
    time: float


UNKNOWN = Written(None, 0)


class History:
    """`facts` holds what earlier runs read, and gains what this one reads."""

    def __init__(
        self, git: Git, facts: dict[str, Any], progress: ProgressCallback | None = None
    ) -> None:
        self.git = git.offline()
        self.notes: set[str] = set()  # what could not be looked at
        self._facts, self._progress = facts, progress
        self._ancestors: dict[str, set[str]] = {}
        self.commits = self._graph()  # children before their parents
        self.head = next(iter(self.commits), None)

    def _graph(self) -> dict[str, Node]:
        if self.git.commit("HEAD") is None:
            return {}
        options = ("--date-order", f"--max-count={_MOST_COMMITS}", "--format=%H %at %ct %P")
        lines = self.git.line("rev-list", *options, "HEAD", "--").split("\n")[1::2]
        if self.git.is_shallow:
            self.notes.add(
                "This clone is shallow, so what was removed before its first commit is unknown. "
                "Run `git fetch --unshallow`; in GitHub Actions, check out with `fetch-depth: 0`."
            )
        elif len(lines) == _MOST_COMMITS:
            self.notes.add(f"Only the latest {_MOST_COMMITS:,} commits were read.")
        rows = (line.split(" ") for line in lines)
        return {
            id: Node(list(filter(None, parents)), int(authored or 0), int(committed or 0))
            for id, authored, committed, *parents in rows
        }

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

    def written_in(self, commit: str | None) -> Written:
        return Written(commit, self.commits[commit].authored) if commit else UNKNOWN

    def is_after(self, commit: str, written: Written) -> bool:
        node = self.commits[commit]
        if written.commit:
            # After a rebase, a removal may be an ancestor of a text that was written before it.
            return commit not in self.ancestors(written.commit) or node.authored > written.time
        if int(written.time) == node.committed:
            return written.time < self.git.stored_at(commit)
        return written.time < node.committed

    @cached_property
    def changes(self) -> list[tuple[str, FileChange]]:
        """Removals, moves, and every change to a Markdown file, the latest first.

        A merge is compared with its first parent, so it repeats what its branch did.
        """
        pairs = {id: " ".join([id, *node.parents[:1]]) for id, node in self.commits.items()}
        known = self._facts["commits"]
        unread = [pair for pair in pairs.values() if pair not in known]
        for found in self._in_batches(self._read_changes, unread):
            known.update(found)
        return [(id, FileChange(*row)) for id, pair in pairs.items() for row in known[pair]]

    def _read_changes(self, pairs: Sequence[str]) -> dict[str, list[FileChange]]:
        command = ("diff-tree", "--stdin", "-z", "-r", "--root", "--raw")
        asked = "".join(f"{pair}\n" for pair in pairs).encode()
        try:
            output = self.git.run(*command, "--find-renames", input=asked)
        except GitError:
            self.notes.add(_LACKS_OLD_FILES)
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
        if len(batches) <= 1:  # as in a hook, which does not pay for importing threads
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
        self, wanted: set[tuple[str, Written]], store: str, *, only: bool
    ) -> dict[str, list[Removal]]:
        """Each name's removals from a file since it was written, the latest first.

        No commit is searched twice for a name. With `only`, the cache forgets other searches.
        """
        searched, known = self._facts["searched"], self._facts["removals"]
        depth = len(self.commits) if self.git.is_shallow else 0
        keys = {f"{name} {at.commit or at.time} {depth}": (name, at) for name, at in wanted}
        behind = [(*keys[key], searched.get(key)) for key in keys if searched.get(key) != self.head]
        commits = self._unsearched({(written, tip) for _, written, tip in behind})
        try:
            for name, removal in self._search({name for name, *_ in behind}, commits, store):
                rows = known.setdefault(name, [])
                row = list(removal._replace(line=""))  # the cache holds no code
                rows += [row] if row not in rows else []
            self._facts["searched"] = ({} if only else searched) | dict.fromkeys(keys, self.head)
        except GitError:
            self.notes.add(_LACKS_OLD_FILES)
        rank = {commit: at for at, commit in enumerate(self.commits)}
        rows = {name: [row for row in known.get(name, ()) if row[0] in rank] for name, _ in wanted}
        return {
            name: [Removal(*row) for row in sorted(rows[name], key=lambda row: rank[row[0]])]
            for name in rows
        }

    def _unsearched(self, spans: set[tuple[Written, str | None]]) -> list[str]:
        """The commits after a text, less those up to the one where its last search began."""
        recent, found = list(islice(self.commits, _MOST_SEARCHED + 1)), set[str]()
        for written, tip in spans:
            left = set(recent).difference(found, self.ancestors(tip) if tip else ())
            found.update(commit for commit in left if self.is_after(commit, written))
        if found.intersection(recent[_MOST_SEARCHED:]):
            self.notes.add(
                f"Identifiers were traced through the latest {_MOST_SEARCHED:,} commits."
            )
        return [commit for commit in recent[:_MOST_SEARCHED] if commit in found]

    def _search(
        self, names: set[str], commits: list[str], store: str
    ) -> Iterator[tuple[str, Removal]]:
        """In one pass for all names. `git log -S` would read history once for each."""
        sought = source.Names(names)
        defined_until: dict[str, str] = {}  # commits before a definition's removal are skipped
        for batch in self._in_batches(lambda ids: [*self._candidates(sought, ids)], commits):
            objects = [object for _, _, versions, _ in batch for object in versions]
            blobs = self.git.contents(objects, source.LARGEST_SOURCE)
            for commit, path, versions, held in batch:
                held = {name for name in held if defined_until.get(name, commit) == commit}
                if held and not is_memory(path, store):
                    old, new = (blobs.get(object, b"") for object in versions)
                    removed = source.removed_names(path, old, new, source.Names(held), commit)
                    yield from removed.items()
                    defined = (name for name in removed if removed[name].evidence == source.DEFINED)
                    defined_until |= dict.fromkeys(defined, commit)

    def _candidates(
        self, names: source.Names, commits: Sequence[str]
    ) -> Iterator[tuple[str, str, list[str], set[str]]]:
        """Each file that lost lines with some of the names: commit, path, object ids and names."""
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
                *versions, path = map(os.fsdecode, header.groups())
                lines = b" ".join(_REMOVED_LINE.findall(patch, header.end()))
                words = source.names_in(source.decoded(lines)) if source.is_code(path) else set()
                if held := names.ending_in(words):
                    yield commit, path, versions, held
