"""The index of a project's sources: of its instruction files, or of all the others."""

import threading
import zlib
from collections.abc import Sequence

from mdmem.files import sources
from mdmem.files.agent_files import is_instruction_file, is_markdown
from mdmem.files.locations import Locations, SharedStore
from mdmem.files.memory import SHARED, Memory
from mdmem.files.scanning import signature_at
from mdmem.search import cache
from mdmem.search.scope_index import ProgressCallback, ScopeIndex


class SourceIndex(ScopeIndex):
    """Git is asked which files there are only after its index or the patterns have changed."""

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
