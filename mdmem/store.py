"""The one object that every interface calls. It wires the parts and holds no rules of its own.

Parts are imported where they are used, so that a search pays only for searching.
"""

from __future__ import annotations

import builtins
import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from mdmem.files.dates import clock
from mdmem.files.discovery import find_store, store_in
from mdmem.files.locations import Locations, locate
from mdmem.lifecycle import finding
from mdmem.lifecycle.collection import Collection

if TYPE_CHECKING:
    from mdmem.agents.capture.facts import Captured
    from mdmem.agents.exchange.exporting import BlockUpdate
    from mdmem.agents.exchange.importing import Imported
    from mdmem.agents.packing import Context
    from mdmem.files.keys import Keys
    from mdmem.files.memory import Memory
    from mdmem.files.settings import Settings
    from mdmem.lifecycle.adding import Added
    from mdmem.lifecycle.cleanup import Lapsed
    from mdmem.lifecycle.neighbours import Neighbour
    from mdmem.lifecycle.stats import Details
    from mdmem.review.check import Finding
    from mdmem.review.diff import Diff
    from mdmem.review.queue import ReviewItem
    from mdmem.search.embeddings import Embeddings
    from mdmem.search.evaluation import Evaluation
    from mdmem.search.filters import Filters
    from mdmem.search.ranking import Hit
    from mdmem.search.shelf import ProgressCallback
    from mdmem.watch.observer import FolderWatch

PathLike = str | os.PathLike[str]


class Store:
    """A project's team, local and user memories. Each call sees every save made before it.

    Without `watch`, a call compares the files' stats; with it, file events say what changed.
    One Store may be shared between threads.
    """

    def __init__(
        self,
        path: PathLike | None = None,
        *,
        watch: bool = False,
        progress: ProgressCallback | None = None,
    ) -> None:
        self.locations: Locations = locate(find_store() if path is None else store_in(path))
        self.fixed_time: str | None = None  # an ISO time that takes the place of $MDMEM_NOW
        self._progress = progress
        self._guard = threading.RLock()
        self._collection: Collection | None = None
        self._is_in_session = False
        self._embeddings: Embeddings | None = None
        self.watch: FolderWatch | None = None
        if watch:
            from mdmem.watch.observer import FolderWatch

            self.watch = FolderWatch(self.locations)

    @classmethod
    def init(cls, path: PathLike = ".memory") -> Self:
        """Creates the store, or adopts a folder that is already there."""
        from mdmem.files.creating import create_store

        create_store(store_in(path))
        return cls(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stops watching and saves the index cache."""
        with self._guard:
            if self.watch:
                self.watch.close()
            if self._collection:
                self._collection.catalog.save()

    @contextmanager
    def session(self) -> Iterator[Collection]:
        """The files are looked at once, for all the calls that are made inside the block."""
        with self._guard:
            if self._is_in_session and self._collection:
                yield self._collection
                return
            collection = self._refreshed()
            self._is_in_session = True
            try:
                yield collection
            finally:
                self._is_in_session = False

    def _refreshed(self) -> Collection:
        now = clock(self.fixed_time)
        # `git init` changes where private memories are kept.
        locations = locate(self.locations.team)
        if self._collection is None or locations != self.locations:
            changes = self.watch.changes if self.watch else None
            self._collection = Collection(locations, now, changes, self._progress)
            self.locations = locations
        self._collection.now = now
        self._collection.refresh()
        return self._collection

    # Reading

    def refresh(self) -> int:
        """Takes in what changed on disk. The number grows whenever something did."""
        with self.session() as collection:
            return collection.catalog.changes

    @property
    def settings(self) -> Settings:
        with self.session() as collection:
            return collection.settings

    def warnings(self) -> builtins.list[str]:
        """Bad settings, the first few broken files, and a model that would not load."""
        with self.session() as collection:
            notices = self._embeddings.take_notices() if self._embeddings else []
            return [*finding.warnings(collection), *notices]

    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        rewordings: Sequence[str] = (),
        semantic: bool | None = None,
        unfinished: bool = False,
        **filters: Unpack[Filters],
    ) -> builtins.list[Hit]:
        """The best matches first. `semantic` overrides the user's setting.

        For searching as someone types, `unfinished` completes the last word from its first letter.
        """
        with self.session() as collection:
            planned = finding.planned(
                collection, [query, *_listed(rewordings)], unfinished=unfinished
            )
            settings, meaning = collection.settings, None
            if settings.semantic_enabled if semantic is None else semantic:
                from mdmem.search.embeddings import Embeddings

                if not self._embeddings or self._embeddings.name != settings.semantic_model:
                    self._embeddings = Embeddings(settings.semantic_model, self._progress)
                meaning = self._embeddings.meaning(planned.text, settings.semantic_weight)
            return finding.search(collection, planned, limit, filters, meaning)

    def list(self, *, all: bool = False, **filters: Unpack[Filters]) -> builtins.list[Memory]:
        """Pinned memories first, then the newest. `all` adds expired and superseded ones."""
        with self.session() as collection:
            return finding.listing(collection, filters, everything=all)

    def get(self, id: str) -> Memory:
        """By id, file name, unambiguous prefix or `scope:id`."""
        with self.session() as collection:
            return collection.catalog.find(id)

    def details(self, id: str) -> Details:
        """A memory with its use, its distinctive words and what it replaced."""
        from mdmem.lifecycle import stats

        with self.session() as collection:
            return stats.details(collection, self.get(id))

    def similar(self, text: str) -> builtins.list[Neighbour]:
        """What `add` would report for this text, without saving it."""
        from mdmem.lifecycle import neighbours

        with self.session() as collection:
            return neighbours.of_draft(collection, text)

    def stats(self) -> dict[str, Any]:
        from mdmem.lifecycle import stats

        with self.session() as collection:
            return stats.overview(collection)

    def evaluate(
        self, file: PathLike, *, limit: int = 5, semantic: bool | None = None
    ) -> Evaluation:
        """Replays a file of queries against the ids that each should find."""
        from mdmem.search import evaluation

        with self.session() as collection:
            cases = evaluation.read_cases(Path(file), collection.catalog)
            return evaluation.evaluate(
                cases, lambda query: self.search(query, limit, semantic=semantic), limit
            )

    # Writing

    def add(
        self,
        text: str,
        *,
        scope: str | None = None,
        ttl: str | None = None,
        replace: str | None = None,
        supersedes: Sequence[str] | None = None,
        allow_credentials: bool = False,
        **keys: Unpack[Keys],
    ) -> Added:
        """Saves a fact, or reinforces the memory that already says exactly that."""
        from mdmem.lifecycle import adding

        with self.session() as collection:
            return adding.add(
                collection,
                text,
                keys,
                scope=scope,
                ttl=ttl,
                replace=replace,
                supersedes=_listed(supersedes or ()),
                allow_credentials=allow_credentials,
            )

    def set(self, id: str, /, **keys: Any) -> Memory:
        """Changes these keys and no other byte. None removes a key."""
        return self.update(id, keys=keys)

    def update(
        self,
        id: str,
        *,
        text: str | None = None,
        keys: Mapping[str, Any] | None = None,
        revision: str | None = None,
        allow_credentials: bool = False,
    ) -> Memory:
        """Raises FileChangedError if `revision` is given and the file has changed since."""
        from mdmem.lifecycle import changing

        with self.session() as collection:
            return changing.update(
                collection,
                self.get(id),
                text=text,
                keys=keys,
                revision=revision,
                allow_credentials=allow_credentials,
            )

    def overwrite(self, id: str, old: bytes, new: bytes) -> Memory:
        """Replaces a whole file, unless it no longer holds `old`."""
        from mdmem.lifecycle import changing

        with self.session() as collection:
            return changing.overwrite(collection, self.get(id), old, new)

    def supersede(self, old: str, new: str) -> Memory:
        """Retires one existing memory in favour of another, and returns the other."""
        from mdmem.lifecycle import adding

        with self.session() as collection:
            return adding.supersede(collection, self.get(old), self.get(new))

    def confirm(self, id: str) -> Memory:
        from mdmem.lifecycle import changing

        with self.session() as collection:
            return changing.confirm(collection, self.get(id))

    def promote(self, id: str, *, allow_credentials: bool = False) -> Memory:
        from mdmem.lifecycle import promoting

        with self.session() as collection:
            return promoting.promote(collection, self.get(id), allow_credentials=allow_credentials)

    def forget(self, id: str) -> Memory:
        from mdmem.lifecycle import trash

        with self.session() as collection:
            return trash.forget(collection, self.get(id))

    def restore(self, id: str) -> Memory:
        from mdmem.lifecycle import trash

        with self.session() as collection:
            return trash.restore(collection, id)

    def forgotten(self) -> builtins.list[Memory]:
        from mdmem.lifecycle import trash

        with self.session() as collection:
            return trash.forgotten(collection)

    def record_use(self, id: str) -> None:
        """Notes in this machine's ledger that an agent opened the memory."""
        with self.session() as collection:
            collection.record_use([self.get(id)])

    def gc(self, *, apply: bool = False) -> builtins.list[Lapsed]:
        from mdmem.lifecycle import cleanup

        with self.session() as collection:
            return cleanup.collect(collection, apply=apply)

    # Reviewing

    def review(self) -> builtins.list[ReviewItem]:
        from mdmem.review import queue

        with self.session() as collection:
            return queue.review_queue(collection)

    def review_states(self, memories: Iterable[Memory]) -> dict[str, str]:
        """By address, for team memories in git: merged, branch or uncommitted."""
        from mdmem.review import state

        return state.review_states(self.locations, memories)

    def check(self, *, staged: bool = False, pairs: bool = True) -> builtins.list[Finding]:
        """Lints the team scope. Without `pairs`, conflicts and duplicates are not looked for."""
        from mdmem.agents import pins
        from mdmem.review import check
        from mdmem.review.snapshot import Snapshot

        with self.session() as collection:
            team = Snapshot.of(collection, staged=staged)
            return check.check(team, pins.overflowing(team), pairs=pairs)

    def diff(self, base: str | None = None, *, staged: bool = False) -> Diff:
        from mdmem.review import diff

        with self.session() as collection:
            return diff.diff(collection, base, staged=staged)

    # Agents

    def context(
        self,
        prompt: str | None = None,
        *,
        path: Sequence[str] | None = None,
        limit: int | None = None,
        budget: int | None = None,
        seen: Iterable[str] = (),
        preview: bool = False,
    ) -> Context:
        """The block for a prompt or for files; with neither, a conversation's opening.

        `seen` holds `Context.marks` of earlier blocks. A `preview` does not count as use.
        """
        from mdmem.agents import context

        with self.session() as collection:
            paths = _listed(path or ())
            return context.build(collection, prompt, paths, limit, budget, frozenset(seen), preview)

    def pin_warning(self) -> str | None:
        """Set when the pinned memories no longer all fit in a conversation's opening."""
        from mdmem.agents import pins

        with self.session() as collection:
            return pins.warning(collection)

    def capture(self, transcript: PathLike, *, dry_run: bool = False) -> builtins.list[Captured]:
        from mdmem.agents.capture import saving

        with self.session() as collection:
            return saving.capture_file(collection, Path(transcript), dry_run=dry_run)

    def import_notes(
        self,
        path: PathLike,
        *,
        scope: str | None = None,
        dry_run: bool = False,
        allow_credentials: bool = False,
    ) -> Imported:
        from mdmem.agents.exchange import importing

        with self.session() as collection:
            return importing.import_notes(
                collection,
                Path(path),
                scope=scope,
                dry_run=dry_run,
                allow_credentials=allow_credentials,
            )

    def export(self, scopes: Sequence[str] = ("team",)) -> builtins.list[dict[str, Any]]:
        """Records that `import_notes` takes back whole, as JSON lines."""
        from mdmem.agents.exchange import exporting

        with self.session() as collection:
            return exporting.records(collection, _listed(scopes))

    def export_block(self, file: PathLike, *, dry_run: bool = False) -> BlockUpdate:
        """Keeps a marked block of the team's pinned memories in an instruction file."""
        from mdmem.agents.exchange import exporting

        with self.session() as collection:
            return exporting.update_block(collection, Path(file), dry_run=dry_run)


def _listed(value: Sequence[str]) -> list[str]:
    return [value] if isinstance(value, str) else list(value)
