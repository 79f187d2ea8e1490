"""The one object that every interface calls. It wires the parts and holds no rules of its own.

Parts are imported where they are used, so that a search pays only for searching.
"""

from __future__ import annotations

import builtins
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar, Unpack

import mdmem
from mdmem.files.dates import clock
from mdmem.files.discovery import find_store, store_in
from mdmem.files.locations import Locations, locate
from mdmem.search.embeddings import Embedder
from mdmem.state import queries
from mdmem.state.store_state import StoreState

if TYPE_CHECKING:
    from mdmem.changes.plan import Committed, Plan
    from mdmem.files.memory import Memory
    from mdmem.recall.request import Request
    from mdmem.search.filters import Filters
    from mdmem.search.scope_index import ProgressCallback
    from mdmem.state.remedies import Step
    from mdmem.watch.observer import FolderWatch

PathLike = str | os.PathLike[str]
T = TypeVar("T")


class Store:
    """A project's team, local and user memories. Each call sees every save made before it.

    Its public members are those in docs/python-api.md. One Store may be shared between threads.
    Any call may also raise what `session` does.
    """

    def __init__(
        self,
        path: PathLike | None = None,
        *,
        watch: bool = False,
        progress: ProgressCallback | None = None,
    ) -> None:
        """Opens the store at `path`, or else the one that the command would find.

        `watch` uses file events, which are quicker in a large store than comparing stats.
        Raises NoStoreError if there is none, or it is a link out of the project.
        """
        self.locations: Locations = locate(find_store() if path is None else store_in(path))
        self.fixed_time: str | None = None  # an ISO time that takes the place of $MDMEM_NOW
        self._progress = progress
        self._guard = threading.RLock()
        self._state: StoreState | None = None
        self._is_in_session = False
        self._embedder = Embedder(progress)
        self._watches: dict[Path, FolderWatch] = {}
        if watch:
            from mdmem.watch.observer import FolderWatch

            self._watches[self.locations.team] = FolderWatch(self.locations)

    @classmethod
    def init(cls, path: PathLike = ".memory") -> Self:
        """Creates the store, or adopts a folder that is already there, and opens it.

        Raises InvalidInputError if a file is in the way, or WriteError.
        """
        from mdmem.files.creating import create_store

        create_store(store_in(path))
        return cls(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stops watching and saves the index cache. Raises nothing."""
        with self._guard:
            for watch in self._watches.values():
                watch.close()
            if self._state:
                self._state.indexes.save()

    @contextmanager
    def session(self, *, waits_for_git: bool = True) -> Iterator[StoreState]:
        """The files are looked at once, for all the calls that are made inside the block.

        What it yields is internal. Without `waits_for_git`, a new source may show only later.
        Raises InvalidInputError for a bad $MDMEM_NOW, or NoStoreError if the store became a link.
        """
        with self._guard:
            if self._is_in_session and self._state:
                yield self._state
                return
            state = self._refreshed(waits_for_git)
            self._is_in_session = True
            try:
                yield state
            finally:
                self._is_in_session = False

    def _refreshed(self, waits_for_git: bool) -> StoreState:
        now = clock(self.fixed_time)
        # `git init` changes where private memories are kept.
        locations = locate(self.locations.team)
        if self._state is None or locations != self.locations:
            changes = self._changed_paths if self._watches else None
            self._state = StoreState(locations, now, changes, self._progress)
            self.locations = locations
        self._state.now, self._state.waits_for_git = now, waits_for_git
        self._state.refresh()
        return self._state

    def _changed_paths(self, folder: Path) -> Iterable[str] | None:
        from mdmem.watch.observer import FolderWatch

        if folder not in self._watches:
            self._watches[folder] = FolderWatch(self.locations._replace(team=folder))
        return self._watches[folder].changes()

    # Reading

    def refresh(self) -> int:
        """Takes in what changed on disk. The number grows whenever something did.

        Raises nothing.
        """
        with self.session() as state:
            return state.indexes.changes

    @property
    def settings(self) -> mdmem.Settings:
        """The user's settings with the team's on top. Bad ones are in its `problems`.

        Raises nothing.
        """
        with self.session() as state:
            return state.settings

    def unreadable_scopes(self) -> builtins.list[str]:
        """The scopes that look empty only because they cannot be read. Raises nothing."""
        with self.session() as state:
            return state.unreadable_scopes()

    def warnings(self) -> builtins.list[str]:
        """Bad settings, the first few broken files, and a model that would not load.

        Raises nothing.
        """
        with self.session() as state:
            return [*queries.warnings(state), *self._embedder.take_notices()]

    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        rewordings: Sequence[str] = (),
        semantic: bool | None = None,
        unfinished: bool = False,
        all: bool = False,
        **filters: Unpack[Filters],
    ) -> builtins.list[mdmem.Hit]:
        """The best matches first. `semantic` overrides the user's setting.

        `all` finds retired memories too.
        For searching as someone types, `unfinished` completes the last word from its first letter.
        Raises InvalidInputError for a bad filter or limit, or a query past the size limit.
        """
        with self.session() as state, state.with_instructions():
            if path := filters.get("path"):
                state.include_stores_above([path])
            planned = queries.planned(state, [query, *_listed(rewordings)], unfinished=unfinished)
            meaning = self._embedder.meaning(planned.text, state.settings, state.indexes, semantic)
            return queries.search(state, planned, limit, filters, meaning, everything=all)

    def prepare_embeddings(self) -> bool:
        """If they are turned on, loads the model and embeds new memories in the background.

        True while that runs. Raises nothing.
        """
        with self.session() as state:
            self._embedder.prepare(state.settings, state.indexes)
            return self._embedder.is_preparing

    def list(
        self, *, all: bool = False, figure: str | None = None, **filters: Unpack[Filters]
    ) -> builtins.list[Memory]:
        """Pinned memories first, then the newest. `all` adds retired ones.

        `figure` keeps those that `stats` counts as expired, superseded, archived, never_used or
        with_problems. Raises InvalidInputError for a bad filter or figure.
        """
        with self.session() as state:
            memories = queries.listing(state, filters, everything=all or bool(figure))
            if not figure:
                return memories
            from mdmem.state import stats

            return stats.counted_as(state, figure, memories)

    def get(self, id: str, *, to_change: bool = False) -> Memory:
        """By id, file name, unambiguous prefix or `scope:id`.

        Raises UnknownIdError if no memory fits, or several do. With `to_change`, raises
        InvalidInputError for a memory of a shared store.
        """
        with self.session() as state:
            return state.find(id, shared=not to_change)

    def sources(self) -> builtins.list[Memory]:
        """What `stores.sources` names, in order of file and line. Raises nothing."""
        with self.session() as state:
            return state.sources()

    def read_file(self, id: str) -> bytes:
        """The whole file, for `overwrite`.

        Raises UnknownIdError, or InvalidInputError if it cannot be read.
        """
        from mdmem.changes import edit

        return edit.file_bytes(self.get(id))

    def is_live(self, memory: Memory) -> bool:
        """Whether it is not expired, superseded or retired by its status. Raises nothing."""
        with self.session() as state:
            return state.is_live(memory)

    def details(self, id: str) -> mdmem.Details:
        """A memory with its use, its distinctive words and what it replaced.

        Raises UnknownIdError.
        """
        from mdmem.state import stats

        with self.session() as state, state.with_instructions():
            return stats.details(state, self.get(id))

    def similar(self, text: str) -> builtins.list[mdmem.Neighbour]:
        """What `add` would report for this text, without saving it. Raises nothing."""
        from mdmem.similarity import neighbours

        with self.session() as state:
            return neighbours.of_draft(state, text)

    def same_fact(self, text: str, scope: str = "team") -> Memory | None:
        """The live memory that says exactly this. Raises InvalidInputError for a bad scope."""
        from mdmem.similarity import neighbours

        with self.session() as state:
            return neighbours.same_fact(state, text, scope) if text.strip() else None

    def why_kept_private(self, memory: Memory) -> str:
        """Why `promote` would refuse it whatever its words, or nothing. Raises nothing."""
        from mdmem.changes import privacy

        with self.session() as state:
            return privacy.why_kept_private(state, memory)

    def stats(self) -> dict[str, Any]:
        """Counts and use, as `mdmem stats --json` prints them. Raises nothing."""
        from mdmem.state import stats

        with self.session() as state:
            return stats.overview(state)

    def evaluate(
        self, file: PathLike, *, limit: int = 5, semantic: bool | None = None
    ) -> mdmem.Evaluation:
        """Replays a file of queries against the ids that each should find.

        Raises InvalidInputError if the file cannot be read, or a line is no query.
        """
        from mdmem.search import evaluation

        with self.session() as state, state.with_instructions():
            cases = evaluation.read_cases(Path(file), state.indexes)
            return evaluation.evaluate(
                cases, lambda query: self.search(query, limit, semantic=semantic), limit
            )

    # Writing

    def _own(self, id: str) -> Memory:
        return self.get(id, to_change=True)

    def _commit(
        self,
        operation: Callable[[Plan], T],
        *,
        dry_run: bool = False,
        allow_credentials: bool = False,
    ) -> Committed[T]:
        from mdmem.changes.plan import commit

        with self.session() as state:
            return commit(state, operation, dry_run=dry_run, allow_credentials=allow_credentials)

    def add(
        self,
        text: str,
        *,
        scope: str | None = None,
        ttl: str | None = None,
        replace: str | None = None,
        supersedes: Sequence[str] | None = None,
        allow_credentials: bool = False,
        **keys: Any,
    ) -> mdmem.Added:
        """Saves a fact, or reinforces the memory that already says exactly that.

        Raises InvalidInputError (CredentialError is one), UnknownIdError for `replace` or
        `supersedes`, FileChangedError or WriteError.
        """
        from mdmem.changes import add

        outdated = _listed(supersedes or ())
        with self.session() as state:
            (action, memory), _, notes = self._commit(
                lambda plan: add.add(
                    plan, text, keys, scope=scope, ttl=ttl, replace=replace, supersedes=outdated
                ),
                allow_credentials=allow_credentials,
            )
            return add.with_advice(state, action, memory, notes)

    def set(self, id: str, /, **keys: Any) -> Memory:
        """Changes these keys and no other byte. None removes a key. Raises as `update` does."""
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
        """Changes the text, keys or both in place. `tags+` adds items, and `tags-` removes some.

        Raises UnknownIdError, InvalidInputError (CredentialError is one), WriteError, or
        FileChangedError if `revision` is given and the file has changed since.
        """
        from mdmem.changes import edit

        def update(plan: Plan) -> Memory:
            return edit.update(plan, self._own(id), text=text, keys=keys, revision=revision)

        return self._commit(update, allow_credentials=allow_credentials).result

    def overwrite(self, id: str, old: bytes, new: bytes) -> builtins.list[str]:
        """Replaces a whole file, and returns notes on it. Its faults become its `problems`.

        Raises UnknownIdError, WriteError, or FileChangedError if it no longer holds `old`.
        """
        from mdmem.changes import edit

        return self._commit(lambda plan: edit.overwrite(plan, self._own(id), old, new)).notes

    def supersede(self, old: str, new: str) -> Memory:
        """Retires one existing memory in favour of another, and returns the other.

        Raises UnknownIdError, InvalidInputError, FileChangedError or WriteError.
        """
        from mdmem.changes import supersede

        return self._commit(
            lambda plan: supersede.supersede(plan, self._own(old), self._own(new))
        ).result

    def merge(self, loser: str, keeper: str) -> mdmem.Merged:
        """Retires a duplicate. The keeper takes over its pin, tags and paths, as `notes` tell.

        Raises as `supersede` does.
        """
        from mdmem.changes import supersede

        merged = self._commit(
            lambda plan: supersede.merge(plan, self._own(loser), self._own(keeper))
        )
        return supersede.Merged(merged.result, merged.notes)

    def confirm(self, id: str, *, revision: str | None = None) -> Memory:
        """Vouches for a memory: it becomes long, confident and dated today.

        Raises as `update` does.
        """
        from mdmem.changes import edit

        return self._commit(
            lambda plan: edit.confirm(plan, self._own(id), revision=revision)
        ).result

    def promote(self, id: str, *, allow_credentials: bool = False) -> Memory:
        """Moves a private memory to the team. Through `apply`, it also tells what was merged.

        Raises UnknownIdError, InvalidInputError, FileChangedError or WriteError.
        """
        from mdmem.state.remedies import Step

        with self.session():
            step = Step("promote", self._own(id))
            return self.apply([step], allow_credentials=allow_credentials)[0].memory

    def move(self, id: str, new: str, *, dry_run: bool = False) -> mdmem.Moved:
        """Renames or moves a memory in its scope, with what points to it and its use.

        Raises UnknownIdError, InvalidInputError, WriteError, or FileChangedError if `new` is taken.
        """
        from mdmem.changes import move

        return self._commit(
            lambda plan: move.move(plan, self._own(id), new), dry_run=dry_run
        ).result

    def apply(
        self, steps: Sequence[Step], *, dry_run: bool = False, allow_credentials: bool = False
    ) -> builtins.list[mdmem.Applied]:
        """Carries out a remedy, or one action on many memories. All of it happens, or none.

        Raises as the steps' own methods do, and FileChangedError if a step's memory has changed.
        """
        from mdmem.changes.steps import apply

        with self.session() as state:
            return apply(state, steps, dry_run=dry_run, allow_credentials=allow_credentials).result

    def forget(self, id: str, *, revision: str | None = None) -> Memory:
        """Moves a memory to the private trash.

        Raises UnknownIdError, InvalidInputError, FileChangedError or WriteError.
        """
        from mdmem.changes import trash

        version = trash.new_version()
        return self._commit(lambda plan: trash.put(plan, self._own(id), version, revision)).result

    def restore(
        self,
        id: str,
        *,
        version: str | None = None,
        new_id: str | None = None,
        free_name: bool = False,
    ) -> Memory:
        """Brings one version back from the trash, by default the last.

        Raises UnknownIdError, InvalidInputError for a bad `new_id`, WriteError, or
        FileChangedError if its name is taken and `free_name` is not set.
        """
        from mdmem.changes import trash

        def restore(plan: Plan) -> Memory:
            ((memory, found, _),) = trash.find(plan.state, [id], version)
            return trash.restore(plan, memory, found, new_id, free_name=free_name)

        return self._commit(restore).result

    def trash(
        self, ids: Sequence[str] = (), *, version: str | None = None, **filters: Unpack[Filters]
    ) -> builtins.list[mdmem.Trashed]:
        """Every version in the trash, the latest first.

        With arguments, one version of each memory that `mdmem restore` would choose by them.
        Raises UnknownIdError, or InvalidInputError for a bad filter.
        """
        from mdmem.changes import trash

        with self.session() as state:
            if ids or version or any(value is not None for value in filters.values()):
                return trash.find(state, _listed(ids), version, filters)
            return trash.contents(state)

    def forgotten(self) -> builtins.list[Memory]:
        """What is in the trash, the latest first. Raises nothing."""
        return [each.memory for each in self.trash()]

    def record_use(self, id: str) -> None:
        """Notes in this machine's ledger that an agent opened the memory. Raises UnknownIdError."""
        with self.session() as state:
            state.record_use([self.get(id)])

    def gc(self, *, apply: bool = False) -> builtins.list[mdmem.Lapsed]:
        """What has lapsed. `apply` moves it to the trash.

        Raises with `apply`: InvalidInputError while a setting is bad, or as `forget` does.
        """
        from mdmem.changes import trash

        with self.session() as state:
            return trash.collect_lapsed(state, apply=apply)

    # Reviewing

    def review(
        self, kinds: Sequence[str] | None = None, **filters: Unpack[Filters]
    ) -> builtins.list[mdmem.ReviewItem]:
        """What needs a person, the most harmful first, each with its remedy.

        Raises InvalidInputError for a bad kind or filter.
        """
        from mdmem.checks import queue

        with self.session() as state:
            return queue.review_queue(state, kinds and _listed(kinds), filters)

    def review_states(self, memories: Iterable[Memory]) -> dict[str, str]:
        """By address, for team memories in git: merged, branch or uncommitted. Raises nothing."""
        from mdmem.checks.state import review_states

        return review_states(self.locations, memories)

    def check(self, *, staged: bool = False, pairs: bool = True) -> builtins.list[mdmem.Finding]:
        """Lints the team scope. Without `pairs`, conflicts and duplicates are not looked for.

        Raises GitError if `staged` is asked for and git cannot answer.
        """
        from mdmem.checks import check
        from mdmem.checks.snapshot import Snapshot
        from mdmem.recall import opening

        with self.session() as state:
            return check.check(Snapshot.of(state, staged=staged), opening.overflowing, pairs=pairs)

    def check_text(self, path: PathLike, text: str) -> builtins.list[mdmem.TextFinding]:
        """All findings for one memory as if its file held this text, for an editor. Runs no git.

        The path is absolute, or from the project. References are those that `verify` last found.
        Raises InvalidInputError if no memory can have that path.
        """
        from mdmem.checks import check
        from mdmem.recall import opening

        with self.session() as state:
            return check.check_text(state, path, text, opening.overflowing)

    def diff(self, base: str | None = None, *, staged: bool = False) -> mdmem.Diff:
        """What this branch does to the team's memory, since its merge base with `base`.

        Raises GitError without a repository, or for an unknown base.
        """
        from mdmem.checks import diff

        with self.session() as state:
            return diff.diff(state, base, staged=staged)

    def verify(self, ids: Sequence[str] = ()) -> mdmem.Verification:
        """The memories whose references are gone, and `notes` on what could not be checked.

        Raises UnknownIdError.
        """
        from mdmem.checks import verify

        with self.session() as state:
            return verify.verify(state, _listed(ids))

    def verify_and_fix(self, ids: Sequence[str] = ()) -> mdmem.Fixed:
        """As `mdmem verify --fix`: what was `rewritten`, and what is still `stale`.

        Raises as `update` does.
        """
        from mdmem.checks import verify

        with self.session() as state:
            return verify.fix(state, _listed(ids))[0]

    def references(self, id: str) -> builtins.list[mdmem.Reference]:
        """The repository's files and identifiers that it names. Raises UnknownIdError."""
        from mdmem.code.lookup import references_to_show

        with self.session() as state:
            return references_to_show(state.locations, state.indexes, self.get(id), state.progress)

    def log(self, id: str) -> builtins.list[mdmem.Commit]:
        """Its history through renames, the latest first. Raises UnknownIdError or GitError."""
        from mdmem.code import versions

        return versions.log(self.locations, self.get(id), self._progress)

    # Agents

    def context(
        self,
        prompt: str | None = None,
        *,
        path: Sequence[str] | None = None,
        command: str | None = None,
        error: str | None = None,
        limit: int | None = None,
        budget: int | None = None,
        seen: Iterable[str] = (),
        preview: bool = False,
        semantic: bool | None = None,
        cwd: str | None = None,
    ) -> mdmem.Context:
        """The block for a prompt, files, a command or an error; with none, the opening.

        `seen` holds `Context.marks` of earlier blocks. A `preview` does not count as use.
        `cwd` is where paths in the prompt and the command start; by default, the project.
        Raises InvalidInputError for a limit below 1.
        """
        from mdmem.recall.request import Request

        request = Request(
            prompt=prompt or "",
            paths=_listed(path or ()),
            command=command or "",
            error=error or "",
            cwd=cwd or "",
            opens=(prompt, command, error) == (None, None, None) and not path,
            limit=limit,
            budget=budget,
            semantic=semantic,
            preview=preview,
            seen=frozenset(seen),
        )
        with self.session() as state:
            context = self._recall(request)
            if not prompt:
                return context
            from mdmem.capture.hints import save_hint

            if not (hint := save_hint(prompt, state.settings.capture_mode)):
                return context
            from mdmem.recall.repeats import naming_the_repeated

            return context._replace(save_hint=naming_the_repeated(state, prompt, hint))

    def _recall(self, request: Request) -> mdmem.Context:
        """What `context` and the hook both call."""
        from mdmem.recall.building import build

        with self.session() as state:
            if request.holds and request.conversation:
                from mdmem.recall.hold import hold

                return hold(state, request, request.conversation)
            return build(state, request, self._embedder)

    def contents(self) -> str:
        """A block that lists the live memories. Raises nothing."""
        from mdmem.recall import block, contents

        with self.session() as state:
            return block.block(contents.contents(state, block.LARGEST_BUDGET).lines)

    def pinned_context(self) -> mdmem.Context:
        """The block of pinned memories alone. It does not count as use. Raises nothing."""
        from mdmem.recall import opening

        with self.session() as state:
            return opening.pinned_context(state)

    def recent(self, limit: int = 20) -> builtins.list[mdmem.Given]:
        """What hooks gave lately, the latest first. Raises InvalidInputError for a bad limit."""
        from mdmem.recall import recent

        with self.session() as state:
            return recent.recent(state, limit)

    def warnings_for(self, memories: Sequence[Memory]) -> dict[str, builtins.list[str]]:
        """By address: that a reference is gone, or a branch is not merged. Raises nothing."""
        from mdmem.recall.packing import warnings_for

        with self.session() as state:
            return warnings_for(state, memories)

    def _warnings_to_show(
        self, memory: Memory, references: Sequence[mdmem.Reference]
    ) -> builtins.list[str]:
        from mdmem.recall.packing import warnings_to_show

        with self.session() as state:
            return warnings_to_show(state, memory, references)

    def withheld_reason(self, memory: Memory) -> str | None:
        """Why no agent is given this memory, if there is a reason. Raises nothing."""
        from mdmem.recall import packing

        with self.session() as state:
            return packing.withheld_reason(state, memory)

    def pin_warning(self) -> str | None:
        """Set when the pinned memories no longer all fit in a conversation's opening.

        Raises nothing.
        """
        from mdmem.recall import opening

        with self.session() as state:
            return opening.pin_warning(state)

    def capture(
        self, transcript: PathLike, *, dry_run: bool = False
    ) -> builtins.list[mdmem.Captured]:
        """Saves what the conversation in a transcript established.

        Raises InvalidInputError if the file is no transcript, or WriteError.
        """
        from mdmem.capture import saving

        with self.session() as state:
            return saving.capture_file(state, Path(transcript), dry_run=dry_run)

    def learn(self, limit: int = 20, *, all: bool = False) -> mdmem.Learned:
        """What past conversations and reverts suggest remembering, the likeliest first.

        It saves nothing. `all` includes what is known or was dismissed.
        Raises InvalidInputError for a limit under 1.
        """
        from mdmem.learn import lessons

        with self.session() as state, state.with_instructions():
            return lessons.learn(state, limit, everything=all)

    def dismiss(self, ids: Sequence[str]) -> None:
        """Keeps these items out of `learn`, until they come up in a later conversation.

        Raises InvalidInputError for a malformed id, or WriteError.
        """
        from mdmem.learn import lessons

        with self.session() as state:
            lessons.dismiss(state, ids)

    # Import and export

    def import_notes(
        self,
        path: PathLike,
        *,
        scope: str | None = None,
        dry_run: bool = False,
        allow_credentials: bool = False,
        move: bool = False,
        items: bool = False,
        sections: Sequence[str] = (),
    ) -> mdmem.Imported:
        """Takes in a file or folder of notes. What cannot be used is listed in `skipped`.

        `move` takes the notes out of their files. `items` gives a memory for each list item, and
        `sections` names the only headings to take.
        Raises InvalidInputError for a bad path or heading, input past a limit or an unsafe move;
        GitError for a move without git; or WriteError.
        """
        from mdmem.exchange import importer

        with self.session() as state:
            return importer.import_notes(
                state,
                Path(path),
                importer.Cut(items, tuple(_listed(sections))),
                scope=scope,
                dry_run=dry_run,
                allow_credentials=allow_credentials,
                move=move,
            )

    def export(
        self,
        scopes: Sequence[str] = ("team",),
        *,
        file: PathLike | None = None,
        dry_run: bool = False,
    ) -> mdmem.Records:
        """Records that `import_notes` takes back whole. `gap` says what they lack.

        With `file`, they are also written there as JSON lines.
        Raises WriteError, or InvalidInputError for an unknown scope, a file that is no earlier
        export, or one that an empty or partial export would replace.
        """
        from mdmem.exchange import export

        with self.session() as state:
            records = export.records(state, _listed(scopes))
        if file is not None:
            export.write_file(Path(file), records, self.locations, dry_run=dry_run)
        return records

    def export_block(self, file: PathLike, *, dry_run: bool = False) -> mdmem.BlockUpdate:
        """Keeps a marked block of the team's pinned memories in an instruction file.

        Raises InvalidInputError if the file cannot be edited, FileChangedError or WriteError.
        """
        from mdmem.exchange import export

        return self._commit(
            lambda plan: export.update_block(plan, Path(file)), dry_run=dry_run
        ).result


def _listed(value: Sequence[str]) -> list[str]:
    return [value] if isinstance(value, str) else list(value)
