"""A scope's or the sources' files with their index, and the one routine that keeps it current."""

import os
import threading
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from mdmem.files import sources
from mdmem.files.agent_files import is_instruction_file, is_markdown
from mdmem.files.locations import (
    STATE,
    Locations,
    SharedStore,
    is_behind_link,
    may_fill_state,
    private_folder,
    state_folder,
)
from mdmem.files.memory import SCOPES, SHARED, Memory
from mdmem.files.scanning import (
    UNSETTLED,
    WHOLE_FOLDER,
    ids_at,
    ignore_rules,
    read_memory,
    scan,
    signature_at,
    signatures_at,
    unignored,
)
from mdmem.search import cache
from mdmem.search.index import Index

# Given what is being done, how many are done, and of how many.
ProgressCallback = Callable[[str, int, int], None]


class ScopeIndex:
    def __init__(
        self,
        locations: Locations,
        scope: str,
        progress: ProgressCallback | None,
        shared: SharedStore | None = None,
    ) -> None:
        self._locations = locations
        self._progress = progress
        folder = shared.folder if shared else locations.folder(scope)
        self.origin = shared.origin if shared else ""
        self.is_unreadable = False
        self._is_usable = not is_behind_link(folder, locations)
        self._scope, self._folder = scope, folder
        self.index = Index(scope, str(folder), self.load_cache("index", cache.code_fingerprint()))
        self.is_in_step = False  # until a whole refresh ends, events alone cannot be trusted
        self._ignore_rules = b""  # as of the last whole refresh
        self.changes = 0
        self._saved_changes = 0
        self.arrivals: list[str] | None = None  # ids that are new since last taken; None: all
        self.departures: list[Memory] = []  # those whose files went since last taken

    def holds(self, memory: Memory) -> bool:
        return memory.origin == self.origin

    def qualified(self, id: str) -> str:
        """A shared memory's id, as its address has it."""
        return f"{self.origin}/{id}"

    def refresh(self, changed_paths: Iterable[str] | None = None) -> None:
        """Rereads each file whose stats have changed: of the given paths, or else of all."""
        was_in_step, self.is_in_step = self.is_in_step, False
        known = self.index.signatures
        gone, found = self._stat_all() if changed_paths is None else self._stat(changed_paths)
        stale = [id for id, signature in found.items() if known.get(id) != signature]
        if self._scope in SCOPES:
            self.departures += map(self.index.memory, sorted(gone))
        for id in gone:
            self.index.drop(id)
        self.changes += len(gone)
        self._reread(stale)
        self.is_in_step = was_in_step or changed_paths is None
        # Saving takes time in proportion to the store, so single edits wait for `save`.
        if changed_paths is None and self.changes - self._saved_changes > len(self.index) // 20:
            self.save()

    def stage(self, id: str, memory: Memory | None) -> None:
        """Shows a change that is only planned, until its file is read again."""
        if memory:
            self.index.put(memory, UNSETTLED)
        else:
            self.index.drop(id)
        self.changes += 1
        self._saved_changes += 1

    def unstage(self, ids: Iterable[str], *, is_written: bool) -> None:
        """A plan that was not written leaves nothing new to save in the cache."""
        changes, departures = self.changes, len(self.departures)
        self.refresh([f"{id}.md" for id in ids])
        del self.departures[departures:]  # those files were only planned
        if not is_written:
            self._saved_changes += self.changes - changes

    def _stat_all(self) -> tuple[set[str], dict[str, int]]:
        """The ids that are gone, and the signatures of those that are there."""
        self._ignore_rules = ignore_rules(self.index.folder)
        found = (
            scan(self.index.folder, follow_links=self._scope == "user") if self._is_usable else {}
        )
        self.is_unreadable = WHOLE_FOLDER in found or not self._is_usable
        if self.index.scope != "team":
            found.pop(WHOLE_FOLDER, None)  # sandboxes deny private folders, so searches go on
        return self.index.signatures.keys() - found.keys(), found

    def _stat(self, paths: Iterable[str]) -> tuple[set[str], dict[str, int]]:
        if ignore_rules(self.index.folder) != self._ignore_rules:
            return self._stat_all()
        found: dict[str, int] = {}
        touched: set[str] = set()
        for path in paths:
            found |= signatures_at(self.index.folder, path, follow_links=self._scope == "user")
            touched.update(ids_at(path))
        found = unignored(found, self._ignore_rules)
        return {id for id in touched if id in self.index.slots and id not in found}, found

    def save(self) -> None:
        if self.changes != self._saved_changes:
            self._saved_changes = self.changes
            self.save_cache("index", cache.code_fingerprint(), self.index.to_bytes)

    def load_cache(self, name: str, fingerprint: int) -> memoryview | None:
        parts = self._private_parts()
        path = (self._locations.private.joinpath(*parts) if parts else self._folder / STATE) / name
        return None if is_behind_link(path, self._locations) else cache.load(path, fingerprint)

    def save_cache(self, name: str, fingerprint: int, payload: Callable[[], bytes]) -> None:
        """Where the cache is denied, the next command just does the work again."""
        locations, parts = self._locations, self._private_parts()
        with suppress(OSError):
            folder = (
                private_folder(locations, *parts) if parts else state_folder(locations, self._scope)
            )
            cache.save(folder / name, fingerprint, payload())

    def _private_parts(self) -> list[str]:
        """Where in the private folder the cache goes, if reading must leave the store untouched."""
        if self.origin or (self._scope == "team" and not may_fill_state(self._locations)):
            return ["caches", f"{zlib.crc32(os.fsencode(f'{self._folder} {self.origin}')):08x}"]
        return []

    def _read(self, id: str) -> tuple[Memory, int] | None:
        read = read_memory(self.index.folder, self.index.scope, id)
        return (read[0]._replace(origin=self.origin), read[1]) if read and self.origin else read

    def _reread(self, ids: list[str]) -> None:
        index = self.index
        for done, id in enumerate(ids, 1):
            read, is_known = self._read(id), id in index.slots
            if read:
                index.put(*read)
            else:
                index.drop(id)
            self.changes += bool(read or is_known)
            if read and not is_known and self.arrivals is not None:
                self.arrivals.append(id)
            if self._progress and (done % 500 == 0 or done == len(ids) > 500):
                self._progress("Indexing", done, len(ids))


class SourceIndex(ScopeIndex):
    """Of a project's instruction files, or of all its other sources.

    Git is asked which files there are only after its index or the patterns have changed.
    """

    def __init__(
        self, locations: Locations, progress: ProgressCallback | None, *, of_instructions: bool
    ) -> None:
        name = "/instructions" if of_instructions else "/notes"  # no store's origin opens with /
        super().__init__(locations, SHARED, progress, SharedStore(locations.project, name))
        self.patterns: Sequence[str] = ()
        self.waits_for_git = True
        self._of_instructions = of_instructions
        self._listed: tuple[int, list[str]] | None = None  # a fingerprint, and its files
        self._listing = threading.Thread()
        self._parsed: dict[str, tuple[Memory, int]] = {}
        # The signatures and names of files that give no memory, such as a template. The index
        # does not know them, so every hook would load the parser to read them again.
        saved = self.load_cache("empty", cache.code_fingerprint())
        self._empty = set(cache.from_json(saved) if saved else ())

    def holds(self, memory: Memory) -> bool:
        return memory.is_source and memory.is_instruction == self._of_instructions

    def qualified(self, id: str) -> str:
        return id

    def _stat_all(self) -> tuple[set[str], dict[str, int]]:
        """Each section has the signature of its file. Only reading tells a changed file's ids."""
        known, ids_by_file = self.index.signatures, dict[str, list[str]]()
        for id in known:
            ids_by_file.setdefault(self._file_of(id), []).append(id)
        found: dict[str, int] = {}
        empty: list[str] = []
        for file in self._files():
            signature, ids = signature_at(f"{self.index.folder}/{file}"), ids_by_file.get(file)
            if not signature:
                continue
            if not ids and (mark := f"{signature} {file}") in self._empty:
                empty.append(mark)
                continue
            if not ids or any(known[id] != signature for id in ids):
                memories, settled = sources.read_source(self.index.folder, file)
                self._parsed |= {memory.id: (memory, settled) for memory in memories}
                ids = [memory.id for memory in memories]
                empty += [f"{settled} {file}"] if not ids and settled == signature else []
            found |= dict.fromkeys(ids, signature)
        if set(empty) != self._empty:
            self._empty = set(empty)
            self.save_cache("empty", cache.code_fingerprint(), lambda: cache.to_json(empty))
        return known.keys() - found.keys(), found

    def _read(self, id: str) -> tuple[Memory, int] | None:
        return self._parsed.pop(id, None)

    def _file_of(self, id: str) -> str:
        if self._of_instructions:
            return id.rpartition("#")[0]
        return id if is_markdown(id) else f"{id}.md"

    def _files(self) -> list[str]:
        """While git has not answered, or if it fails, those that were known before."""
        checkout = self._locations.checkout
        state = checkout and signature_at(f"{checkout.git_dir}/index"), self.patterns
        fingerprint = zlib.crc32(ascii(state).encode(), cache.code_fingerprint())
        if self._listed and self._listed[0] == fingerprint:
            return self._listed[1]
        if saved := self.load_cache("files", fingerprint):
            self._listed = fingerprint, cache.from_json(saved)
        elif self.waits_for_git:
            self._ask_git(fingerprint, self.patterns)
        elif not self._listing.is_alive():
            question = fingerprint, self.patterns
            self._listing = threading.Thread(target=self._ask_git, args=question, daemon=True)
            self._listing.start()
        if self._listed:
            return self._listed[1]
        return [] if self.waits_for_git else sorted(set(map(self._file_of, self.index.slots)))

    def _ask_git(self, fingerprint: int, patterns: Sequence[str]) -> None:
        if (listed := sources.source_files(self._locations, patterns)) is not None:
            files = [f for f in listed if is_instruction_file(f) == self._of_instructions]
            self._listed = fingerprint, files
            self.save_cache("files", fingerprint, lambda: cache.to_json(files))
