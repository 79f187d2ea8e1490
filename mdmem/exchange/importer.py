"""Taking in notes from elsewhere. Unless asked to move them, an import only adds files."""

import os
import posixpath
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mdmem.changes import privacy, validation
from mdmem.changes.plan import Plan, commit, differing
from mdmem.exchange import inputs, json_lines, markdown
from mdmem.exchange.earlier import Known
from mdmem.exchange.markdown import Cut as Cut
from mdmem.exchange.move import Copy, Move, Moved
from mdmem.exchange.notes import Input, Note, Outcome, Skipped
from mdmem.files.agent_files import is_markdown
from mdmem.files.editing import compose, with_keys
from mdmem.files.errors import FileChangedError, InvalidInputError, WriteError
from mdmem.files.globs import is_absolute
from mdmem.files.keys import KEYS
from mdmem.files.memory import Memory
from mdmem.files.names import is_portable
from mdmem.files.parsing import parse_memory, reparsed
from mdmem.search.filters import checked_scope
from mdmem.state import provenance
from mdmem.state.provenance import Receipt
from mdmem.state.store_state import StoreState
from mdmem.text.credentials import find_credentials
from mdmem.text.markdown import with_targets

MOST_NOTES = 100_000
_WORTH_A_BAR = 200
_LONGEST_OPENING = 2000  # characters of a text that are read for a name
_CREDENTIAL_ADVICE = (
    "Say where the secret is kept instead. If it is no secret, pass --allow-credentials."
)

_Taken = tuple[Outcome | Skipped, list[Memory]]  # with the memories that hold all of the note


class Imported(NamedTuple):
    outcomes: list[Outcome]
    skipped: list[Skipped]
    drifted: Sequence[Memory] = ()  # earlier imports of text that has changed in its file since
    moved: Sequence[Moved] = ()

    @property
    def created(self) -> list[Memory]:
        return [memory for action, memory in self.outcomes if action == "created"]

    @property
    def counts(self) -> Counter[str]:
        return Counter(action for action, _ in self.outcomes)

    def to_json(self) -> list[dict[str, Any]]:
        return [memory.to_json() | {"action": action} for action, memory in self.outcomes]


class _Draft(NamedTuple):
    file: Input
    note: Note
    scope: str

    def skipped(self, reason: str, *, is_fault: bool = False) -> Skipped:
        return self.file.skipped(reason, self.note.line, is_fault=is_fault)


class _New(NamedTuple):
    memory: Memory
    data: bytes


class _Options(NamedTuple):
    scope: str | None
    has_sections: bool


def import_notes(
    state: StoreState,
    path: Path,
    cut: Cut,
    *,
    scope: str | None = None,
    dry_run: bool = False,
    allow_credentials: bool = False,
    move: bool = False,
) -> Imported:
    """One change: the new memories and what `move` cuts from their files, or nothing."""
    scope = scope and checked_scope(scope)
    found = inputs.read_inputs(path, state.locations, with_home=scope in (None, "local"))
    # Hosts go on loading an included file, so moving its holder does not copy it.
    is_wanted = not (move or cut.sections)
    files = [f for f in found if isinstance(f, Input) and (f.role != "included" or is_wanted)]
    markdown.refuse_unknown_headings(files, cut)
    options = _Options(scope, bool(cut.sections))
    mover = Move(state.locations, files, scope, options.has_sections) if move else None
    drafts, skipped = [], [each for each in found if isinstance(each, Skipped)]
    for file, note in _notes(state, path, files, cut):
        if isinstance(note, Skipped):
            skipped.append(note)
        elif mover and (reason := mover.why_left(file, note)):
            skipped.append(file.skipped(reason, note.line if file.is_named else None))
        else:
            drafts.append(_Draft(file, note, scope or _default_scope(file, note)))

    def take_in(plan: Plan) -> Imported:
        plan.allow_untracked = True  # git was asked once, for all the files
        run = _Import(plan, drafts, options)
        moved, left = mover.carry_out(plan, run.copies, run.relinked) if mover else ([], [])
        outcomes = [_as_planned(state, each) for each in run.outcomes] if moved else run.outcomes
        reports = list(dict.fromkeys([*run.skipped, *left, *skipped]))
        return Imported(outcomes, reports, run.drifted, moved)

    scopes = {draft.scope for draft in drafts}
    return commit(
        state, take_in, dry_run=dry_run, allow_credentials=allow_credentials, scopes=scopes
    ).result


def _as_planned(state: StoreState, outcome: Outcome) -> Outcome:
    """A move gives a note the words that its index had for it."""
    action, memory = outcome
    now = state.indexes.get(memory.scope, memory.id)
    if action == "forgotten" or now is None or now.revision == memory.revision:
        return outcome
    return Outcome("updated" if action == "known" else action, now)


def _notes(
    state: StoreState, path: Path, files: list[Input], cut: Cut
) -> list[tuple[Input, Note | Skipped]]:
    notes: list[tuple[Input, Note | Skipped]] = []
    for file in files:
        is_records = json_lines.recognises(file)
        for note in (
            json_lines.read(file) if is_records else markdown.read(file, cut, state.locations)
        ):
            notes.append((file, note))
            if len(notes) > MOST_NOTES:
                raise InvalidInputError(f"{path} holds over {MOST_NOTES:,} notes. Split it.")
    undated = {
        at: (file.path, note)
        for at, (file, note) in enumerate(notes)
        if file.path and isinstance(note, Note) and note.name and "created" not in note.keys
    }
    days = inputs.written_days(state.locations, {file for file, _ in undated.values()})
    for at, (real, note) in undated.items():
        day = min(days.get(real, state.today), state.today)
        notes[at] = notes[at][0], note._replace(keys={**note.keys, "created": day})
    return notes


def _default_scope(file: Input, note: Note) -> str:
    # An export is seldom committed, but its records say who had them.
    if (file.is_shared and note.scope is None) or (
        note.scope == "team" and (file.is_shared or file.is_visible)
    ):
        return "team"
    # A cloned repository must not plant memories in the user's other projects.
    return "user" if note.scope == "user" and not file.is_in_repository else "local"


class _Import:
    """Decides what becomes of each note, and fills the plan."""

    def __init__(self, plan: Plan, drafts: list[_Draft], options: _Options) -> None:
        self._plan, self._state, self._options = plan, plan.state, options
        self._known = Known(plan.state)
        self.skipped: list[Skipped] = []
        self.copies: list[Copy] = []
        self.drifted: list[Memory] = []
        shared = [draft for draft in drafts if draft.scope == "team"]
        self._names = {file.path: file.name for file, note, _ in shared if note.name == file.name}
        plan.team_ids |= {note.id or note.name for _, note, _ in shared}
        # Private notes are taken first, so that a team note which names one is refused.
        # Then notes about all files, which make the same words about some files needless.
        ranks = [(draft.scope == "team", "paths" in draft.note.keys) for draft in drafts]
        taken: dict[int, Outcome | Skipped] = {}
        for done, at in enumerate(sorted(range(len(drafts)), key=ranks.__getitem__), 1):
            file, note, _ = draft = drafts[at]
            edited = json_lines.apply_edits(plan, file, note, options.scope)
            taken[at], holders = (edited, []) if edited else self._take(draft)
            self.copies.append(Copy(file, note, holders))
            if self._state.progress and len(drafts) > _WORTH_A_BAR:
                self._state.progress("Importing", done, len(drafts))
        results = [taken[at] for at in sorted(taken)]
        self.skipped += (each for each in results if isinstance(each, Skipped))
        self.outcomes = [each for each in results if isinstance(each, Outcome)]

    def _take(self, draft: _Draft) -> _Taken:
        note = draft.note
        try:
            found = self._new_memory(draft) if note.id or note.data else self._new_note(draft)
        except InvalidInputError as error:
            return draft.skipped(str(error), is_fault=True), []
        if not isinstance(found, _New):
            return found
        try:
            memory = self._plan.save(found.memory, None, found.data)
        except (InvalidInputError, WriteError) as error:
            return self._after_refusal(draft, found, error)
        except FileChangedError:
            reason = f"a file is in the way of {found.memory.id}. Give it another id."
            return draft.skipped(reason, is_fault=True), []
        self._known.add(Outcome("known", memory))
        return Outcome("created", memory), [memory]

    def _after_refusal(self, draft: _Draft, new: _New, error: Exception) -> _Taken:
        """What the team may not have is kept private, unless the user chose the scope."""
        file, note, scope = draft
        content = new.data.decode(errors="replace")
        if not self._plan.allow_credentials and (found := find_credentials(content)):
            in_body = find_credentials(note.body)
            reason = f"this holds {(in_body or found)[0].kind}. {_CREDENTIAL_ADVICE}"
            return file.skipped(reason, note.line + (in_body[0].line - 1 if in_body else 0)), []
        leaks, is_marked = privacy.leaks(content), privacy.is_marked(new.memory)
        if scope != "team" or self._options.scope or not (leaks or is_marked):
            return draft.skipped(str(error), is_fault=not (leaks or is_marked)), []
        why = "it is marked private" if is_marked else privacy.why_private(content)
        self.skipped.append(draft.skipped(f"this is kept from the team: {why}."))
        return self._take(draft._replace(scope="local"))

    def _new(self, draft: _Draft, id: str, data: bytes) -> _New:
        folder = str(self._state.locations.folder(draft.scope))
        memory = parse_memory(data, id=id, scope=draft.scope, folder=folder)
        content, changes = data.decode("utf-8-sig", "replace"), {}
        # A private memory may name this machine's paths. A team file may not.
        if draft.scope == "team" != draft.note.scope and any(map(is_absolute, memory.paths)):
            changes = self._checked(draft, {"paths": memory.paths})
        if self._plan.allow_credentials and not memory.problems:
            changes |= validation.credential_waiver(draft.scope, content)
        if changes:
            data = validation.encoded(with_keys(content, changes))
        return _New(reparsed(data, memory) if changes else memory, data)

    def _checked(self, draft: _Draft, keys: Mapping[str, Any]) -> dict[str, Any]:
        return validation.checked_keys(keys, self._state.locations.project, draft.scope)

    def _composed(self, text: str, values: dict[str, Any]) -> bytes:
        created = values.get("created") or self._state.today
        return validation.encoded(compose(text, values | {"created": created}))

    def _new_note(self, draft: _Draft) -> _New | _Taken:
        file, note, scope = draft
        id, values = self._free_id(draft), self._checked(draft, note.keys)
        text, paths = validation.checked_text(note.text), values.get("paths") or []
        text = self.relinked(file, text, id) if scope == "team" else text
        if earlier := self._earlier(draft, text, paths):
            return earlier
        line = "" if note.lines is None else str(note.line)
        receipt = Receipt(provenance.words_digest(text, paths), file.folder_digest, line)
        return self._new(draft, id, self._composed(text, values | {provenance.KEY: str(receipt)}))

    def _earlier(self, draft: _Draft, text: str, paths: list[str]) -> _Taken | None:
        """What an earlier import made of it."""
        file, note, scope = draft
        earlier = self._known.from_file(scope, file.key) if note.record is None else []
        lines = self._known.holding(scope, file.key, note) if earlier else []
        held = [each for each in lines if each]
        same = self._known.saying(scope, [text, note.text], paths)
        if same or (held and all(lines)):
            holders = [same] if same and same.memory.text == text else held if all(lines) else []
            is_here = all(each.action == "known" for each in holders)
            return same or held[0], [each.memory for each in holders if is_here]
        if not (earlier and file.path) or self._options.has_sections:
            return None
        own = [each for each in earlier if each.memory.id == note.name or note.lines is None]
        if own:
            self.drifted += [own[0].memory] if own[0].action == "known" else []
            return own[0], []
        receipts = (Receipt.of(each.memory) for each in earlier)
        if any(each and each.line for each in receipts):
            return None
        # An older import left lines out, so what it lacks cannot be told from what is new.
        reason = "this file was imported before, without this part. To add it, use --section."
        return held[0] if held else draft.skipped(reason), []

    def _free_id(self, draft: _Draft) -> str:
        """A taken name is kept in a subfolder, where links by name can still find it."""
        file, note, scope = draft
        folder, above = posixpath.dirname(note.name), file.path and file.path.parent.name
        for id in (note.name, f"{above.lstrip('.')}/{note.name}" if above and not folder else ""):
            if is_portable(id) and not self._known.is_taken(scope, id):
                return id
        # The fact makes a better name than the heading, which its neighbours share.
        name = validation.name_for((note.body or note.text)[:_LONGEST_OPENING])
        return f"{folder}/{name}" if is_portable(f"{folder}/{name}") else name

    def relinked(self, file: Input, text: str, id: str) -> str:
        """Relative links start from the file that holds them, which is now in another folder."""
        locations = self._state.locations
        if file.path is None or not file.is_in_project or file.is_records:
            return text
        old_folder, new_folder = file.path.parent, locations.team / posixpath.dirname(id)

        def new_target(target: str) -> str | None:
            path = Path(os.path.normpath(old_folder / target))
            if path in self._names:
                path = locations.team / f"{self._names[path]}.md"
            elif target.startswith("/") or not path.is_relative_to(locations.root):
                return None
            elif file.role == "note" and is_markdown(target) and not os.path.exists(path):
                return None  # perhaps a note that was moved before
            relative = os.path.relpath(path, new_folder).replace(os.sep, "/")
            return None if relative == posixpath.normpath(target) else relative

        return with_targets(text, new_target)

    def _new_memory(self, draft: _Draft) -> _New | _Taken:
        """For what was a memory before: a record with an id, or a file of another store."""
        note, scope = draft.note, draft.scope
        data = note.data or self._composed(
            validation.checked_text(note.text), self._checked(draft, note.keys)
        )
        new = self._new(draft, note.id or validation.name_for(note.text), data)
        memory, known = new.memory, self._known
        if note.id:  # unless it was exported as one, a private copy would override its namesake
            found = known.named(memory, in_any_scope=note.scope is None)
        else:
            found = known.saying(scope, [memory.text], memory.paths)
        if found is None and note.id and (same := known.exported_as(note)) and same.id != note.id:
            reason = f"this is in the store as {same.id}. To change an id, use `mdmem mv`."
            return draft.skipped(reason), []
        if found is None or (found.action == "forgotten" and found.memory.text != memory.text):
            return new
        held = found.memory
        given = (key for key in KEYS if key != "source" and (note.data or key in note.keys))
        others = differing(held, {key: getattr(memory, key) for key in given})
        if note.id and held.text != memory.text:
            what, remedy = "text", "To have both, give this one another id"
        elif others and found.action == "known" and held.address == memory.address:
            what, remedy = ", ".join(others), "To change it, edit a fresh export"
        else:
            if found.action == "known" and note.scope == scope != held.scope:
                reason = f"{held.id} stays in the {held.scope} scope. An import moves nothing."
                self.skipped.append(draft.skipped(reason))
            return found, [held] if found.action == "known" and held.text == memory.text else []
        reason = f"{held.id} is in the store with other {what}, which stays. {remedy}."
        return draft.skipped(reason), []
