"""A store at one moment: its memories, settings, usage and clock. The rules all work on this."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from mdmem.files import names
from mdmem.files.dates import DAY
from mdmem.files.discovery import STORE_NAME
from mdmem.files.errors import UnknownIdError
from mdmem.files.locations import Locations, SharedStore, shared_stores
from mdmem.files.memory import SCOPES, SHARED, Memory, name_of
from mdmem.files.scanning import signature_at, trash_files
from mdmem.files.settings import CONFIG, Settings, load_settings
from mdmem.files.sources import may_name_notes
from mdmem.files.writing import LOCK_SECONDS
from mdmem.search import scoring
from mdmem.search.indexes import Indexes
from mdmem.search.scope_index import ProgressCallback, ScopeIndex, SourceIndex
from mdmem.state import chains
from mdmem.state.links import are_told_apart
from mdmem.state.usage import Ledger, Usage

IDLE_IMPORTANCE = 0.2

_WORTH_WATCHING = 200  # memories in a shared store; comparing fewer files' stats is as quick

# Given a store's folder. None means that anything in it may have changed.
ChangedPaths = Callable[[Path], Iterable[str] | None]


class StoreState:
    def __init__(
        self,
        locations: Locations,
        now: datetime,
        changed_paths: ChangedPaths | None = None,
        progress: ProgressCallback | None = None,
    ) -> None:
        self.locations = locations
        self.now = now
        self.progress = progress
        self.indexes = Indexes(locations, progress)
        self.ledger = Ledger(locations)
        self.settings = Settings()
        self.lock_seconds = LOCK_SECONDS  # how long a write waits; a hook cannot wait long
        self.waits_for_git = True  # to list the sources; a keystroke cannot
        self._changed_paths = changed_paths
        self._shared: dict[SharedStore, ScopeIndex] = {}
        self._sources: dict[bool, SourceIndex] = {}  # by whether it is that of the instructions
        self._fresh_sources: set[bool] = set()
        self._config_stats: object = None

    @property
    def today(self) -> str:
        return self.now.date().isoformat()

    def refresh(self) -> None:
        for scope in self.indexes.scopes:
            self.refresh_scope(scope)
        self.ledger.refresh()
        self.record_files()
        folders = self.locations.user, self.locations.team
        stats = [signature_at(os.path.realpath(folder / CONFIG)) for folder in folders]
        if stats != self._config_stats:
            self.settings, self._config_stats = load_settings(*folders), stats
        self._fresh_sources.clear()
        has_notes = may_name_notes(self.settings.stores_sources)
        self.indexes.share([self._source_index(of_instructions=False)] if has_notes else [])
        self.include_stores_above(())

    def include_stores_above(self, files: Sequence[str]) -> None:
        """Besides the usual shared stores, and until the next refresh."""
        stores = shared_stores(self.locations, self.settings, files)
        for store in stores:
            if store not in self._shared:
                self._shared[store] = ScopeIndex(self.locations, SHARED, self.progress, store)
            if self._shared[store] not in self.indexes.shared or not files:
                self._refresh(
                    self._shared[store], len(self._shared[store].index) >= _WORTH_WATCHING
                )
        sources = [each for each in self.indexes.shared if isinstance(each, SourceIndex)]
        self.indexes.share([*(self._shared[store] for store in stores), *sources])

    @contextmanager
    def with_instructions(self) -> Iterator[None]:
        """The indexes have the sections of instruction files only in here.

        Hosts load those files, so recall never sees them, and a hook never pays for them.
        """
        if not self.settings.stores_sources or self._sources.get(True) in self.indexes.shared:
            yield
            return
        instructions = self._source_index(of_instructions=True)
        instructions.save()
        self.indexes.share([*self.indexes.shared, instructions])
        try:
            yield
        finally:
            self.indexes.share([each for each in self.indexes.shared if each is not instructions])

    def sources(self) -> list[Memory]:
        """The live ones, with the sections of instruction files, in order of file and line."""
        with self.with_instructions():
            found = [m for m in self.indexes.memories(SHARED) if m.is_source and self.is_live(m)]
        return sorted(found, key=lambda memory: (memory.origin, memory.line))

    def _source_index(self, *, of_instructions: bool) -> SourceIndex:
        if of_instructions not in self._sources:
            self._sources[of_instructions] = SourceIndex(
                self.locations, self.progress, of_instructions=of_instructions
            )
        source_index = self._sources[of_instructions]
        if of_instructions not in self._fresh_sources:
            source_index.patterns = self.settings.stores_sources
            source_index.waits_for_git = self.waits_for_git
            source_index.refresh()
            self._fresh_sources.add(of_instructions)
        return source_index

    def unreadable_scopes(self) -> list[str]:
        """Those that may hold more than they seem to, as when a sandbox denies them."""
        lost = ["local"] if self.locations.git_fault else []
        return [
            name for name, each in self.indexes.scopes.items() if each.is_unreadable or name in lost
        ]

    def refresh_scope(self, scope: str) -> None:
        self._refresh(self.indexes.scopes[scope], is_watched=scope == "team")

    def _refresh(self, scope_index: ScopeIndex, is_watched: bool) -> None:
        folder = Path(scope_index.index.folder)
        changed = self._changed_paths(folder) if self._changed_paths and is_watched else None
        scope_index.refresh(changed if scope_index.is_in_step else None)

    def record_files(self, changed: Sequence[Memory] = ()) -> None:
        """Tells the ledger which files came and left, by a refresh or among the `changed` ones."""
        came = [memory.id for memory in changed if self.exists(memory.address)]
        left = [memory for memory in changed if not self.exists(memory.address)]
        for each in self.indexes.scopes.values():
            ids = each.index.slots
            came += ids if each.arrivals is None else ids.keys() & each.arrivals
            left += each.departures
            each.arrivals, each.departures = [], []
        now = self.now.timestamp()
        self.ledger.record_gone(left, now)
        self.ledger.record_returns(self._named, now)
        self.ledger.record_seen(came, now)

    def _named(self, name: str) -> list[Memory]:
        indexes = (each.index for each in self.indexes.scopes.values())
        return [index.memory(id) for index in indexes for id in index.ids_named(name)]

    def record_use(self, memories: Iterable[Memory]) -> None:
        self.ledger.record_use(memories, self.now.timestamp())

    def usage(self, memory: Memory) -> Usage:
        return self.ledger.usage(memory, self.exists)

    def find(self, typed: str, *, shared: bool = False) -> Memory:
        """The id of a memory that is gone still means that memory, and is no prefix of another.

        Without `shared`, the memory is one that may be changed here.
        """
        indexes = self.indexes
        scope, _, id = typed.partition(":")
        if exact := indexes.get(scope, id):
            return exact
        # The address of a memory that an opened file brought names its store.
        if scope == SHARED and (package := id.rpartition(f"/{STORE_NAME}/")[0]):
            self.include_stores_above([str(self.locations.root / package)])
        forgotten = [(each.scope, each.id) for each in trash_files(self.locations)]
        with self.with_instructions():
            memory = indexes.find(typed, shared=shared, forgotten=forgotten)
        # The ledger also knows the files that were renamed, or that git or an editor removed.
        name = name_of(typed.removeprefix(f"{memory.scope}:").removesuffix(".md"))
        if name != memory.name and memory.name.startswith(name) and self.ledger.has_seen(name):
            raise UnknownIdError(
                f"{name} was renamed or deleted. If you mean {memory.id}, give more of its id."
            )
        return memory

    def is_live(self, memory: Memory) -> bool:
        return not self.why_retired(memory)

    def why_retired(self, memory: Memory, *, by_marks: bool = True) -> str:
        """The one test of whether a memory holds. Empty if it does.

        A caller that has followed the marks to the end of their chain turns `by_marks` off.
        """
        if memory.has_expired(self.now):
            return "expired"
        if status := memory.retirement:
            return status
        if original := self.original_of(memory):
            return f"a conflicted copy of {original.id}"
        return "superseded" if by_marks and chains.is_superseded(memory, self.indexes) else ""

    def original_of(self, memory: Memory) -> Memory | None:
        """The memory of which it is a conflicted copy."""
        id = names.original_id(memory.id)
        original = self.indexes.store_of(memory).index.get(id) if id else None
        is_copy = original and names.is_copy(memory, original)
        return original if original and is_copy and not are_told_apart(memory, original) else None

    def live(self, facet: str | None = None) -> list[Memory]:
        """Those with the facet in any store, or else all of this store's own."""
        memories = self.indexes.having(facet) if facet else self.indexes.memories()
        return list(filter(self.is_live, memories))

    def idle_days(self, memory: Memory) -> float:
        """Use is per machine, so a file cannot have been idle before this machine saw it."""
        usage, now = self.usage(memory), self.now.timestamp()
        if usage.first_seen is None or memory.pinned or memory.is_open_todo:
            return 0
        since = max(usage.first_seen, usage.last_used or 0, memory.timestamp)
        return max(now - since, 0) / DAY

    def is_idle(self, memory: Memory) -> bool:
        settings = self.settings
        days = settings.cleanup_long_days if memory.layer == "long" else settings.cleanup_short_days
        return self.idle_days(memory) >= days

    def factors(self, memory: Memory) -> dict[str, float]:
        usage, now = self.usage(memory), self.now.timestamp()
        importance, use = memory.importance, 0.0
        if memory.layer == "long" and self.is_idle(memory):
            importance = min(importance, IDLE_IMPORTANCE)
        if usage.last_used is not None:
            fresh = scoring.fading(now - usage.last_used, self.settings.ranking_half_life_days)
            use = fresh * usage.uses / (usage.uses + 1)
        # With no date, a memory is as old as this machine's first sight of it.
        written = memory.timestamp or usage.first_seen or now
        age = now - max(written, usage.last_used or written)
        return scoring.priors(memory, self.settings, importance=importance, age=age, use=use)

    def exists(self, address: str) -> bool:
        scope, _, id = address.partition(":")
        return scope == SHARED or (
            scope in self.indexes.scopes and id in self.indexes.scopes[scope].index.slots
        )

    def is_forgotten(self, address: str) -> bool:
        """Whether the trash has it. A memory of that name in another folder is then not it."""
        scope, _, id = address.partition(":")
        with suppress(OSError):
            versions = self.locations.trash(scope).iterdir() if scope in SCOPES else ()
            return any(os.path.lexists(version / f"{id}.md") for version in versions)
        return False
