"""A memory's own history: its commits through renames, and when its text was last written."""

import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from rapidfuzz import fuzz

from mdmem.code import cache, mentions
from mdmem.code.git import FileChange, Git, GitError
from mdmem.code.history import UNKNOWN, History, Written
from mdmem.code.source import Removal
from mdmem.files.locations import Locations
from mdmem.files.memory import Memory
from mdmem.files.parsing import reparsed
from mdmem.files.reading import LARGEST_FILE
from mdmem.search.scope_index import ProgressCallback
from mdmem.state.provenance import Receipt, is_as_imported, origin_of
from mdmem.text.scripts import composed

_SAME_MEMORY_REWORDED = 80  # of 100


class Commit(NamedTuple):
    commit: str
    date: str
    author: str
    subject: str
    path: str  # the file's name in that commit


def log(
    locations: Locations, memory: Memory, progress: ProgressCallback | None = None
) -> list[Commit]:
    """The latest first. Empty for a memory that is private or was never committed."""
    if memory.scope in ("local", "user"):
        return []
    facts = cache.load_facts(locations)
    history = History(Git.of(locations), facts, progress)
    versions = Versions(history, locations, [memory], facts).of(memory)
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
    """The committed versions of these memories, which git is asked for all at once."""

    def __init__(
        self,
        history: History,
        locations: Locations,
        memories: Sequence[Memory],
        facts: dict[str, Any],
    ) -> None:
        self._history, self._locations, self._memories = history, locations, memories
        self._facts = facts
        self._blames: dict[tuple[str, ...], list[tuple[str, str]]] = {}
        self._parsed: dict[str, Memory] = {}
        self._written: dict[str, Written] = {}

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
        """Those from before a rename are added when they are needed."""
        paths = map(self._path, self._memories)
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

    def _path(self, memory: Memory) -> str:
        """Empty for a private memory, and for a source, whose file may hold others."""
        root = self._locations.root
        if memory.is_source or memory.scope == "local" or not memory.path.is_relative_to(root):
            return ""
        return composed(memory.path.relative_to(root).as_posix())

    @cached_property
    def _deleted_paths(self) -> list[str]:
        return [path for path in self._committed if not (self._locations.root / path).exists()]

    def _committed_path(self, memory: Memory) -> str:
        """Its path at HEAD, also after a move that is not yet committed. Empty if it has none."""
        path = self._path(memory)
        if not path or path in self._committed:
            return path
        old = ((each, self._version(self._committed[each], memory)) for each in self._deleted_paths)
        return next((each for each, version in old if version.text == memory.text), "")

    def of(self, memory: Memory) -> list[tuple[str, FileChange]]:
        """The commits that changed the file, the latest first, back to the one that made it."""
        found: dict[int, tuple[str, FileChange]] = {}
        pending = [(self._committed_path(memory), -1)]
        while pending:
            path, after = pending.pop()
            for position, commit, change in self._by_path.get(path, ()):
                if position <= after or position in found:
                    continue
                found[position] = commit, change
                if change.verb == "moved" and self._is_same_memory(change, memory):
                    pending.append((composed(change.path), position))
                if change.verb != "changed" and not self._history.is_merge(commit):
                    break
        return [found[position] for position in sorted(found)]

    def _is_same_memory(self, move: FileChange, memory: Memory) -> bool:
        is_same_name = os.path.basename(move.path) == os.path.basename(move.new_path or "")
        versions = (self._version(id, memory) for id in (move.old_object, move.new_object))
        return is_same_name or move.old_object == move.new_object or is_reworded(*versions)

    def is_after_writing(self, memory: Memory, name: str, removal: Removal) -> bool:
        written = self.written(memory, name)
        if removal.commit:
            return self._history.is_after(removal.commit, written)
        path = self._locations.root / removal.path
        nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
        return bool(written.commit) or written.time <= nearest.lstat().st_mtime

    def written(self, memory: Memory, name: str) -> Written:
        """A source, and what was imported from one, dates from the lines that hold the name."""
        if memory.is_source:
            return self._line_written(memory, name, memory.origin)
        if memory.address not in self._written:
            self._written[memory.address] = self._text_written(memory)
        written = self._written[memory.address]
        if memory.confirmed or not is_as_imported(memory):
            return written
        before = f"{written.commit}^" if written.commit else "HEAD"
        origin = (receipt := Receipt.of(memory)) and not receipt.folder and origin_of(memory)
        return self._line_written(memory, name, origin, before) if origin else UNKNOWN

    def _text_written(self, memory: Memory) -> Written:
        def is_same(object: str) -> bool:
            return _says_the_same(self._version(object, memory), memory)

        path = self._committed_path(memory)
        if not (path and is_same(self._committed[path])):
            return Written(None, first_seen(memory, self._facts, is_new=not path))
        changes = self.of(memory)
        ids = [id for id, c in changes if is_same(c.new_object) and not is_same(c.old_object)]
        return self._history.written_in(min(ids, key=self._history.is_merge, default=None))

    def _line_written(self, memory: Memory, name: str, file: str, *commit: str) -> Written:
        """By git's blame of the project's file, as it is on disk or in the commit."""
        if (key := (file, *commit)) not in self._blames:
            git, output = self._history.git, ""
            path = git.relative(self._locations.project) + file
            with suppress(GitError, ValueError):
                options = ("--line-porcelain", "--no-textconv", "-w", *commit)
                output = git.run("blame", *options, "--", path).decode(errors="replace")
            rows = re.findall(r"^([0-9a-f]{40,}) .*\n(?:[^\t].*\n)*\t(.*)", output, re.MULTILINE)
            self._blames[key] = [(id, _words(line)) for id, line in rows]
        text = " ".join(memory.text.split())
        own = {id for id, line in self._blames[key] if name in line and line in text}
        if any(not id.strip("0") for id in own):
            return Written(None, _saved_at(memory))
        return self._history.written_in(next(filter(own.__contains__, self._history.commits), None))


def _words(line: str) -> str:
    """Without the marks of a list or heading."""
    return " ".join(line.split()).lstrip("\ufeff-*+#>0123456789.) ")


def first_seen(memory: Memory, facts: dict[str, Any], *, is_new: bool = False) -> float:
    """Git has no versions of an uncommitted text, so the cache notes when each appeared.

    Earlier texts are kept too, since an undo brings one back.
    """
    times = facts["texts"].setdefault(memory.address, {})
    saved, day = _saved_at(memory), max(memory.created or "", memory.confirmed or "")[:10]
    # A save on a later day may only have changed a tag.
    if is_new and not times and day and datetime.fromtimestamp(saved).date().isoformat() > day:
        saved = min(saved, memory.timestamp + 86400)
    return float(times.setdefault(text_fingerprint(memory), saved))


def _saved_at(memory: Memory) -> float:
    """Only for uncommitted text, since a checkout resets a file's time."""
    with suppress(OSError):
        return memory.path.stat().st_mtime
    return 0
