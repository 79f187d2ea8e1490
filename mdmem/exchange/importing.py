"""Taking in notes from elsewhere. Unless asked to sync or move, an import only adds files."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from mdmem.changes import add, trash
from mdmem.changes.commit import commit
from mdmem.changes.plan import Plan, differing
from mdmem.exchange import json_lines, moving, readers, syncing
from mdmem.exchange.drafts import Draft, drafted, fresh_name
from mdmem.exchange.moving import Moved, Passages
from mdmem.exchange.notes import Note, Outcome, Skipped, Source
from mdmem.exchange.outline import MOVED_MARKER
from mdmem.exchange.sources import read_sources, written_days
from mdmem.exchange.syncing import Change, Known
from mdmem.files.errors import FileChangedError, InvalidInputError
from mdmem.files.keys import KEYS
from mdmem.files.memory import Memory
from mdmem.search.filters import checked_scope
from mdmem.state import provenance
from mdmem.state.provenance import Receipt
from mdmem.state.store_state import StoreState
from mdmem.text.markdown import wiki_links

MOST_NOTES = 100_000
_WORTH_A_BAR = 200

T = TypeVar("T")


class Imported(NamedTuple):
    outcomes: list[Outcome]
    skipped: list[Skipped]
    drifted: Sequence[Memory] = ()  # those that no longer match their source, for want of `sync`
    moved: Sequence[Moved] = ()

    @property
    def created(self) -> list[Memory]:
        return [memory for action, memory in self.outcomes if action == "created"]

    @property
    def counts(self) -> Counter[str]:
        return Counter(action for action, _ in self.outcomes)

    def to_json(self) -> list[dict[str, Any]]:
        return [memory.to_json() | {"action": action} for action, memory in self.outcomes]


def import_notes(
    state: StoreState,
    path: Path,
    *,
    scope: str | None = None,
    dry_run: bool = False,
    allow_credentials: bool = False,
    sync: bool = False,
    move: bool = False,
) -> Imported:
    """One change: the new memories and what `move` cuts from their sources, or nothing."""
    scope = scope and checked_scope(scope)
    if sync and str(path) == "-":
        raise InvalidInputError("--sync follows a file, and cannot follow standard input. Name it.")
    found = read_sources(path, state.locations)
    sources = [each for each in found if isinstance(each, Source)]
    if move:
        moving.refuse_unsafe(state.locations, sources, scope)
    notes = [
        (
            source,
            note,
            drafted(state, source, note, scope, allow_credentials)
            if isinstance(note, Note)
            else note,
        )
        for source, note in _counting(state, "Checking", _notes(state, path, sources))
    ]
    top = Path(os.path.realpath(os.path.expanduser(path)))

    def take_in(plan: Plan) -> tuple[_Import, list[Moved]]:
        run, drafts = _Import(plan, sync=sync, move=move), []
        for source, note, draft in notes:
            edit = isinstance(note, Note) and json_lines.apply_edits(plan, source, note, scope)
            if isinstance(result := edit or draft, Draft):
                drafts.append(result)
            else:
                run.report(source, result)
        run.take_all(top, sources, drafts, scope)
        return run, moving.move(plan, run.passages(sources)) if move else []

    scopes = {draft.memory.scope for *_, draft in notes if isinstance(draft, Draft)}
    run, moved = commit(
        state, take_in, dry_run=dry_run, allow_credentials=allow_credentials, scopes=scopes
    ).result
    skipped = [*run.skipped, *(each for each in found if isinstance(each, Skipped))]
    skipped += moving.left_dangling(state.locations, moved)
    return Imported(run.outcomes, skipped, run.drifted, moved)


def _notes(
    state: StoreState, path: Path, sources: list[Source]
) -> list[tuple[Source, Note | Skipped]]:
    texts = (source.text for source in sources if not source.is_records)
    linked = {link[1].removesuffix(".md") for text in texts for link in wiki_links(text)}
    notes: list[tuple[Source, Note | Skipped]] = []
    for source in sources:
        for note in readers.read(source, linked):
            notes.append((source, note))
            if len(notes) > MOST_NOTES:
                raise InvalidInputError(f"{path} holds over {MOST_NOTES:,} notes. Split it.")
    undated = {
        at: (source.path, note)
        for at, (source, note) in enumerate(notes)
        if source.path and isinstance(note, Note) and note.name and "created" not in note.keys
    }
    days = written_days(state.locations, [file for file, _ in undated.values()])
    for at, (file, note) in undated.items():
        day = min(days.get(file, state.today), state.today)
        notes[at] = notes[at][0], note._replace(keys={**note.keys, "created": day})
    return notes


def _counting(state: StoreState, label: str, items: list[T]) -> Iterator[T]:
    for done, item in enumerate(items, 1):
        yield item
        if state.progress and len(items) > _WORTH_A_BAR:
            state.progress(label, done, len(items))


class _Import:
    """Decides what becomes of each note."""

    def __init__(self, plan: Plan, *, sync: bool, move: bool) -> None:
        self._plan, self._state, self._sync, self._move = plan, plan.state, sync, move
        self.outcomes: list[Outcome] = []
        self.skipped: list[Skipped] = []
        self.drifted: list[Memory] = []
        self.doubled: list[Memory] = []  # copies of rules that stay in their files
        self._unsound: set[Path | None] = set()  # files with a part that could not be read
        self._leaving: defaultdict[Path | None, list[Note]] = defaultdict(list)
        self._staying: defaultdict[Path | None, list[Note]] = defaultdict(list)
        self._uncuttable: dict[Path | None, set[int]] = {}
        self._trimmed: set[Path | None] = set()  # the files that an earlier move left rules in
        self._left_by_move: Counter[str] = Counter()  # their rules, by file

    def report(self, source: Source, result: Outcome | Skipped) -> None:
        if isinstance(result, Outcome):
            self.outcomes.append(result)
            return
        self.skipped.append(result)
        if result.is_fault:
            self._unsound.add(source.path)

    def passages(self, sources: list[Source]) -> list[Passages]:
        paths = ((each, each.path) for each in sources if self._is_moving(each))
        return [Passages(each, self._leaving[path], self._staying[path]) for each, path in paths]

    def take_all(
        self, top: Path, sources: list[Source], drafts: list[Draft], scope: str | None
    ) -> None:
        state, known = self._state, Known(self._state)
        sound = [each for each in sources if not (each.is_records or each.path in self._unsound)]
        matching = syncing.match(state, top, sound, drafts, known, scope)
        self._uncuttable = {
            each.path: moving.uncuttable_lines(each.text) for each in filter(self._is_moving, sound)
        }
        self._trimmed = {each.path for each in sound if MOVED_MARKER in each.text}
        self._plan.team_ids |= {
            d.memory.id for d in drafts if d.memory.scope == "team" and not d.refusal
        }
        # Private notes are taken first, so that a team note which names one is refused.
        # Then notes about all files, which make the same words about some files needless.
        ranks = [(draft.memory.scope == "team", bool(draft.memory.paths)) for draft in drafts]
        order = sorted(range(len(drafts)), key=ranks.__getitem__)
        taken = {
            at: self._take(drafts[at], matching.memories.get(at), matching.fragments.get(at), known)
            for at in _counting(state, "Importing", order)
        }
        results = [taken[at] for at in sorted(taken)]
        # A piece that has left another file may rely on the same memory.
        needed = {each.memory.address for each in results if isinstance(each, Outcome)}
        self.doubled = [memory for memory in self.doubled if memory.address not in needed]
        self.skipped += [each for each in results if isinstance(each, Skipped)]
        self.outcomes += [each for each in results if isinstance(each, Outcome)]
        version = trash.new_version()
        self.outcomes += [
            Outcome("retired", trash.put(self._plan, each, version)) for each in self.doubled
        ]
        moved = (at for at in matching.fragments if self._is_moving(drafts[at].source))
        replaced = {memory.address for at in moved for memory in matching.fragments[at]}
        for memory in matching.leftovers:
            self._retire(memory, is_due=self._sync or memory.address in replaced)
        for place, count in self._left_by_move.items():
            reason = f"rules that always apply stay in this file since its move: {count:,}."
            self.skipped.append(Skipped(place, None, reason, is_fault=False))
        for source in sources if self._move else ():
            if source.role != "linked" and not self._is_moving(source):
                reason = "this is imported, but --move leaves it as it is. Trim it yourself."
            elif self._staying[source.path] and not self._leaving[source.path]:
                reason = "all of this stays, as rules that always apply or another tool's text do."
            else:
                continue
            self.skipped.append(Skipped(source.place, None, reason, is_fault=False))

    def _is_moving(self, source: Source) -> bool:
        return self._move and moving.can_move(source) and source.path not in self._unsound

    def _take(
        self, draft: Draft, earlier: Memory | None, fragments: list[Memory] | None, known: Known
    ) -> Outcome | Skipped | None:
        path = draft.source.path
        if fragments and not (self._sync or self._is_moving(draft.source)):
            self.drifted += [earlier] if earlier else []
            return Outcome("known", fragments[0])
        if self._stays_in_its_file(draft, earlier):
            self._staying[path].append(draft.note)
            if not self._is_moving(draft.source):
                self._left_by_move[draft.source.place] += 1
            elif earlier and provenance.is_as_imported(earlier):
                self.doubled.append(earlier)
            return None
        try:
            result = self._follow(draft, earlier, known) if earlier else self._add(draft, known)
            is_held = isinstance(result, Outcome) and result.action not in ("forgotten", "edited")
            if isinstance(result, Outcome) and is_held and self._is_moving(draft.source):
                result = self._marked_as_moved(result)
        except InvalidInputError as error:
            result, is_held = draft.skipped(str(error)), False
        except FileChangedError:
            id = earlier.id if earlier else draft.memory.id
            result = draft.skipped(f"a file is in the way of {id}. Give it another id.")
            is_held = False
        (self._leaving if is_held else self._staying)[path].append(draft.note)
        return result

    def _stays_in_its_file(self, draft: Draft, earlier: Memory | None) -> bool:
        """A pinned memory opens every conversation, as the file did."""
        note, path = draft.note, draft.source.path
        if not (self._is_moving(draft.source) or (path in self._trimmed and earlier is None)):
            return False
        is_pinned = (earlier or draft.memory).pinned
        is_stuck = not self._uncuttable.get(path, set()).isdisjoint(note.lines or ())
        return note.needs_its_file or is_stuck or (note.always_applies and not is_pinned)

    def _follow(self, draft: Draft, earlier: Memory, known: Known) -> Outcome | Skipped:
        change = syncing.change_for(earlier, draft)
        if change and not change.keys:
            return Outcome("known", earlier)
        if not (self._sync or self._is_moving(draft.source)):
            self.drifted.append(earlier)
            # A second file of the same topic would only have a worse name.
            return Outcome("known", earlier) if draft.note.name else self._add(draft, known)
        if change is None:
            return Outcome("edited", earlier)
        if draft.refusal:
            return draft.refusal
        updated = self._changed(earlier, change)
        known.add(Outcome("known", updated))
        return Outcome("updated", updated)

    def _retire(self, memory: Memory, *, is_due: bool) -> None:
        change = syncing.retirement(self._state, memory)
        if not is_due:
            self.drifted += [memory] if change else []
        elif change is None:
            self.outcomes.append(Outcome("edited", memory))
        else:
            try:
                self.outcomes.append(Outcome("retired", self._changed(memory, change)))
            except (InvalidInputError, FileChangedError) as error:
                self.skipped.append(Skipped(memory.id, None, str(error)))

    def _marked_as_moved(self, outcome: Outcome) -> Outcome:
        """Or the next sync would retire it, for being in its source no more."""
        memory = self._state.indexes.get(outcome.memory.scope, outcome.memory.id)
        receipt = memory and Receipt.of(memory)
        if not (memory and receipt) or receipt.is_moved:
            return outcome
        keys = {provenance.KEY: str(receipt._replace(is_moved=True))}
        return outcome._replace(memory=self._changed(memory, Change(None, keys)))

    def _changed(self, memory: Memory, change: Change) -> Memory:
        return self._plan.edit(memory, change.keys, change.text)

    def _add(self, draft: Draft, known: Known) -> Outcome | Skipped:
        if recognised := _recognised(draft, known):
            if isinstance(recognised, Outcome) and recognised.action == "known":
                held = recognised.memory
                if draft.note.scope == draft.memory.scope != held.scope:
                    reason = f"{held.id} stays in the {held.scope} scope. An import moves nothing."
                    self.skipped.append(draft.skipped(reason, is_fault=False))
            return recognised
        if draft.refusal:
            return draft.refusal
        memory = draft.memory
        if draft.note.id is None:
            memory = memory._replace(id=_free_id(draft, known))
        if draft.note.data is not None:
            self._plan.save(memory, None, draft.data)
        else:
            receipt = draft.receipt._replace(is_moved=self._is_moving(draft.source))
            values = draft.values | ({} if draft.note.id else {provenance.KEY: str(receipt)})
            memory = add.create(self._plan, memory.scope, memory.text, values, memory.id)
        known.add(Outcome("known", memory))
        return Outcome("created", memory)


def _free_id(draft: Draft, known: Known) -> str:
    """A taken name is kept in a subfolder, where links by name can still find it."""
    memory, path = draft.memory, draft.source.path
    ids = [memory.id]
    if draft.note.name and path:
        folders = (part.lstrip(".") for part in reversed(path.parent.parts[1:]))
        ids += [f"{folder}/{memory.id}" for folder in folders if folder.isalnum()][:1]
    free = (id for id in ids if not known.is_taken(memory.scope, id))
    return next(free, None) or fresh_name(draft.note)


def _recognised(draft: Draft, known: Known) -> Outcome | Skipped | None:
    if draft.note.id is None:
        return known.saying(draft)
    found = known.named(draft.memory)
    if found is None and (same := known.exported_as(draft.note)) and same.id != draft.note.id:
        reason = f"this is in the store as {same.id}. To change an id, use `mdmem mv`."
        return draft.skipped(reason, is_fault=False)
    if found is None or (found.action == "forgotten" and found.memory.text != draft.memory.text):
        return None
    given = [key for key in KEYS if draft.note.data is not None or key in draft.note.keys]
    others = differing(found.memory, {k: getattr(draft.memory, k) for k in given})
    others.pop("source", None)
    if found.memory.text != draft.memory.text:
        what, remedy = "text", "To have both, give this one another id"
    elif others and found.action == "known" and found.memory.address == draft.memory.address:
        what, remedy = ", ".join(others), "To change it, edit a fresh export"
    else:
        return found
    reason = f"{found.memory.id} is in the store with other {what}, which stays. {remedy}."
    return draft.skipped(reason, is_fault=False)
