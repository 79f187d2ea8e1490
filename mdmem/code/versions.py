"""A memory's own history: its commits through renames, and when its text was last written."""

import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import fuzz

from mdmem.code import cache, mentions
from mdmem.code.git import FileChange, Git, GitError
from mdmem.code.history import History
from mdmem.files.locations import Locations
from mdmem.files.memory import Memory
from mdmem.files.parsing import reparsed
from mdmem.files.reading import LARGEST_FILE
from mdmem.search.scope_index import ProgressCallback
from mdmem.state.provenance import Receipt, origin_of
from mdmem.text.scripts import composed

_SAME_MEMORY_REWORDED = 80  # of 100


class Commit(NamedTuple):
    commit: str
    date: str
    author: str
    subject: str
    path: str  # the file's name in that commit


class Written(NamedTuple):
    """When a text was last changed or confirmed."""

    commit: str | None  # None if that is not committed, or is unknown
    time: float  # 0 if it is unknown


UNKNOWN = Written(None, 0)


def log(
    locations: Locations, memory: Memory, progress: ProgressCallback | None = None
) -> list[Commit]:
    """The latest first. Empty for a memory that is private or was never committed."""
    if memory.scope in ("local", "user"):
        return []
    facts = cache.load_facts(locations)
    history = History(Git.of(locations), facts["commits"], progress)
    versions = Versions(history, locations, [memory], {}).of(memory)
    cache.save_json(locations, "facts", facts)
    # A merge that only brings in a branch's version of the file adds nothing to its history.
    plain = {change.new_object for id, change in versions if not history.is_merge(id)}
    paths = {
        id: change.new_path or change.path
        for id, change in versions
        if not history.is_merge(id) or change.new_object not in plain
    }
    if not paths:
        return []
    options = ("--stdin", "--no-walk=unsorted", "--format=%H%x00%aI%x00%aN%x00%s")
    output = history.git.run("rev-list", *options, input="\n".join(paths).encode())
    rows = (line.split("\0", 3) for line in output.decode(errors="replace").split("\n")[1::2])
    return [Commit(id, date, author, subject, paths[id]) for id, date, author, subject in rows]


def is_reworded(old: Memory, new: Memory) -> bool:
    """Whether git is right to see a rename. Small files look alike to it, by their headers."""
    likeness = fuzz.ratio(old.text[:4000], new.text[:4000])
    return old.created == new.created and likeness >= _SAME_MEMORY_REWORDED


def text_fingerprint(memory: Memory) -> str:
    """Changes when the text is reworded or confirmed.

    New names and line breaks do not change it, since they do not show that anyone checked it.
    """
    text = mentions.without_names(memory.readable_text)
    return str(zlib.crc32(f"{memory.confirmed} {text}".encode(errors="replace")))


def _says_the_same(a: Memory, b: Memory) -> bool:
    """Compares the texts first, since a fingerprint is slow to make."""
    if a.confirmed != b.confirmed or bool(a.readable_text) != bool(b.readable_text):
        return False
    return a.readable_text == b.readable_text or text_fingerprint(a) == text_fingerprint(b)


class Versions:
    """`known` holds the commit that each file's text was traced to by earlier runs."""

    def __init__(
        self,
        history: History,
        locations: Locations,
        memories: Sequence[Memory],
        known: dict[str, list[str]],
    ) -> None:
        self._known = known
        self._history, self._locations, self._memories = history, locations, memories
        self._blames: dict[tuple[str, str], list[tuple[str, str]]] = {}
        self._folders: dict[str, str | None] = {}
        self._parsed: dict[str, Memory] = {}

    @cached_property
    def _by_path(self) -> dict[str, list[tuple[int, str, FileChange]]]:
        found = defaultdict(list)
        for position, (commit, change) in enumerate(self._history.changes):
            if change.new_path and change.new_path.endswith(".md"):
                found[composed(change.new_path)].append((position, commit, change))
        return found

    @cached_property
    def _committed(self) -> dict[str, str]:
        """Object ids at HEAD, by path."""
        git, head = self._history.git, self._history.head
        folders = {m.folder for m in self._memories if self._path(m)} if head else set()
        trees = (git.committed(head or "", git.relative(self._locations.root / f)) for f in folders)
        return {composed(path): entry.object for tree in trees for path, entry in tree.items()}

    @cached_property
    def _blobs(self) -> dict[str, bytes]:
        """Read in one call of git. Those from before a rename are added when they are needed."""
        paths = filter(None, map(self._path, self._memories))
        changes = [change for path in paths for *_, change in self._by_path.get(path, ())]
        return self._read(id for each in changes for id in (each.old_object, each.new_object))

    def _read(self, objects: Iterable[str]) -> dict[str, bytes]:
        wanted = dict.fromkeys(objects, b"")
        with suppress(GitError):
            return wanted | self._history.git.contents(wanted, LARGEST_FILE)
        return wanted

    def _version(self, object: str, memory: Memory) -> Memory:
        if object not in self._parsed:
            if object not in self._blobs:
                self._blobs.update(self._read([object]))
            self._parsed[object] = reparsed(self._blobs[object], memory)
        return self._parsed[object]

    def _path(self, memory: Memory) -> str | None:
        if memory.is_source:
            return None  # its file may hold others, so `written_in_place` goes by lines
        if memory.folder not in self._folders:
            folder = Path(memory.folder)
            is_tracked = memory.scope != "local" and folder.is_relative_to(self._locations.root)
            self._folders[memory.folder] = (
                self._history.git.relative(folder) if is_tracked else None
            )
        prefix = self._folders[memory.folder]
        return None if prefix is None else composed(f"{prefix}{memory.id}.md")

    @cached_property
    def _deleted_paths(self) -> list[str]:
        return [path for path in self._committed if not (self._locations.root / path).exists()]

    def _committed_path(self, memory: Memory) -> str | None:
        """Its path at HEAD, also after a move that is not yet committed."""
        path = self._path(memory)
        if path is None or path in self._committed:
            return path
        old = ((each, self._version(self._committed[each], memory)) for each in self._deleted_paths)
        return next((each for each, version in old if version.text == memory.text), None)

    def of(self, memory: Memory) -> list[tuple[str, FileChange]]:
        """The commits that changed the file, the latest first, back to the one that made it."""
        found: dict[int, tuple[str, FileChange]] = {}
        path = self._committed_path(memory)
        pending = [(path, -1)] if path else []
        while pending:
            path, after = pending.pop()
            for position, commit, change in self._by_path.get(path, ()):
                if position <= after or position in found:
                    continue
                found[position] = commit, change
                is_move = change.verb == "moved" and self._is_same_memory(change, memory)
                if is_move:
                    pending.append((composed(change.path), position))
                if change.verb != "changed" and not self._history.is_merge(commit):
                    break
        return [found[position] for position in sorted(found)]

    def _is_same_memory(self, move: FileChange, memory: Memory) -> bool:
        if move.old_object == move.new_object:
            return True
        if os.path.basename(move.path) == os.path.basename(move.new_path or ""):
            return True
        return is_reworded(
            *(self._version(id, memory) for id in (move.old_object, move.new_object))
        )

    def written(self, memory: Memory) -> Written | None:
        """None if HEAD does not have the memory."""
        if not (path := self._committed_path(memory)):
            return None
        state, commit = self._known.get(path, ("", ""))
        if (
            state == f"{memory.revision} {self._committed[path]}"
            and commit in self._history.commits
        ):
            return Written(commit, self._history.commits[commit].authored)
        if not _says_the_same(self._version(self._committed[path], memory), memory):
            return Written(None, saved_at(memory))
        commits = [
            commit
            for commit, change in self.of(memory)
            if _says_the_same(self._version(change.new_object, memory), memory)
            and not _says_the_same(self._version(change.old_object, memory), memory)
        ]
        if not commits:
            return UNKNOWN
        commit = min(commits, key=self._history.is_merge)
        if not self._history.git.is_shallow:  # there, a deeper fetch may show an earlier commit
            self._known[path] = [f"{memory.revision} {self._committed[path]}", commit]
        return Written(commit, self._history.commits[commit].authored)

    def written_in_source(self, memory: Memory, imported: Written, name: str) -> Written:
        """When the line that holds the name was last changed in the file that was imported."""
        commits = self._history.commits
        before = commits[imported.commit].parents if imported.commit else [self._history.head]
        receipt = Receipt.of(memory)
        origin = origin_of(memory) if receipt and not receipt.folder else None
        if not (before and before[0] and origin):
            return UNKNOWN
        lines = self._blame(before[0], origin)
        text = " ".join(memory.text.split())
        own = {commit for commit, line in lines if name in line and line in text}
        commit = next((each for each in commits if each in own), None)
        return Written(commit, commits[commit].authored) if commit else UNKNOWN

    def written_in_place(self, source: Memory, name: str) -> Written:
        """When a source's lines that hold the name were last changed."""
        commits, head = self._history.commits, self._history.head
        blamed = {line: id for id, line in self._blame(head, source.origin)} if head else {}
        own = {blamed.get(_words(line)) for line in source.text.split("\n") if name in line}
        if None in own:
            return Written(None, saved_at(source))
        commit = next((each for each in commits if each in own), None)
        return Written(commit, commits[commit].authored) if commit else UNKNOWN

    def _blame(self, commit: str, source: str) -> list[tuple[str, str]]:
        """Each line's commit and its words."""
        if (commit, source) not in self._blames:
            git, output = self._history.git, ""
            path = git.relative(self._locations.project) + source
            with suppress(GitError, ValueError):
                options = ("--line-porcelain", "--no-textconv", "-w")
                output = git.run("blame", *options, commit, "--", path).decode(errors="replace")
            rows = re.findall(r"^([0-9a-f]{40,}) .*\n(?:[^\t].*\n)*\t(.*)", output, re.MULTILINE)
            self._blames[commit, source] = [(id, _words(line)) for id, line in rows]
        return self._blames[commit, source]


def _words(line: str) -> str:
    """Without the marks of a list or heading."""
    return " ".join(line.split()).lstrip("\ufeff-*+#>0123456789.) ")


def saved_at(memory: Memory) -> float:
    """Only for uncommitted text, since a checkout resets a file's time."""
    with suppress(OSError):
        return memory.path.stat().st_mtime
    return 0


def first_written(memory: Memory) -> float:
    """For a file that git does not have. A later save may only have changed a tag."""
    saved, day = saved_at(memory), max(memory.created or "", memory.confirmed or "")[:10]
    is_same_day = datetime.fromtimestamp(saved).date().isoformat() <= day
    return saved if is_same_day or not day else min(saved, memory.timestamp + 86400)
