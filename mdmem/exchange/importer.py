"""Taking in notes from elsewhere. Unless asked to move them, an import only adds files."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from mdmem.changes import privacy, trash, validation
from mdmem.changes.plan import Plan, commit, differing
from mdmem.exchange import inputs, json_lines, markdown
from mdmem.exchange.markdown import Cut as Cut
from mdmem.exchange.move import Copy, Move, Moved
from mdmem.exchange.notes import Input, Note, Outcome, Skipped
from mdmem.files.agent_files import is_markdown, notes_folder, subject_folder
from mdmem.files.editing import compose, with_keys
from mdmem.files.errors import FileChangedError, InvalidInputError, WriteError
from mdmem.files.globs import is_absolute
from mdmem.files.keys import KEYS
from mdmem.files.locations import Locations
from mdmem.files.memory import SCOPES, Memory
from mdmem.files.names import is_portable
from mdmem.files.outline import BULLET
from mdmem.files.parsing import parse_memory, reparsed
from mdmem.search.filters import checked_scope
from mdmem.state import links, provenance
from mdmem.state.provenance import Receipt, file_key_of, words_digest
from mdmem.state.store_state import StoreState
from mdmem.text.credentials import find_credentials
from mdmem.text.markdown import with_targets

MOST_NOTES = 100_000
_WORTH_A_BAR = 200
_LONGEST_OPENING = 2000  # characters of a text that are read for a name
_CREDENTIAL_ADVICE = (
    "Say where the secret is kept instead. If it is no secret, pass --allow-credentials."
)

# A private copy does not keep a fact from the team, nor one project's from all projects.
_COUNTED_FOR = {"team": ["team"], "local": ["local", "team", "user"], "user": ["user", "team"]}
_AFTER_CONTEXT = re.compile(r" › |[:：]")
_LINK_TARGET = r"\]\([^()\s:]*\)"  # an import rewrites it
_LONGEST_CONTEXT = 1000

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
    files = _named_by_package(files)
    markdown.refuse_unknown_headings(files, cut)
    mover = Move(state.locations, files, scope, bool(cut.sections)) if move else None
    notes, skipped = [], [each for each in found if isinstance(each, Skipped)]
    for note in _notes(path, files, cut, state.locations):
        if isinstance(note, Skipped):
            skipped.append(note)
        elif mover and (reason := mover.why_left(note)):
            skipped.append(note.file.skipped(reason, note.line if note.file.is_named else None))
        else:
            notes.append(note)
    _add_dates(state, notes)

    def take_in(plan: Plan) -> Imported:
        plan.allow_untracked = True  # git was asked once, for all the files
        run = _Import(plan, notes, scope, cut)
        moved, left = mover.carry_out(plan, run.copies, run.relinked) if mover else ([], [])
        outcomes = [_as_planned(state, each) for each in run.outcomes] if moved else run.outcomes
        reports = list(dict.fromkeys([*run.skipped, *left, *skipped]))
        return Imported(outcomes, reports, run.drifted, moved)

    scopes = {scope or _default_scope(note) for note in notes}
    return commit(
        state, take_in, dry_run=dry_run, allow_credentials=allow_credentials, scopes=scopes
    ).result


def _named_by_package(files: list[Input]) -> list[Input]:
    """Where several packages keep notes, each has an overview, and it holds for that one only."""
    packages = {
        file.path: subject_folder(folder.rstrip("/"))
        for file in files
        if file.role == "note" and file.is_in_project and (folder := notes_folder(file.origin))
    }
    if len(set(packages.values())) < 2:
        return files
    return [f._replace(name=posixpath.join(packages.get(f.path, ""), f.name)) for f in files]


def _as_planned(state: StoreState, outcome: Outcome) -> Outcome:
    """A move gives a note the words that its index had for it."""
    action, memory = outcome
    now = state.indexes.get(memory.scope, memory.id)
    if action == "forgotten" or now is None or now.revision == memory.revision:
        return outcome
    return Outcome("updated" if action == "known" else action, now)


def _notes(path: Path, files: list[Input], cut: Cut, locations: Locations) -> list[Note | Skipped]:
    notes: list[Note | Skipped] = []
    for file in files:
        is_records = json_lines.recognises(file)
        read = json_lines.read(file) if is_records else markdown.read(file, cut, locations)
        notes += islice(read, MOST_NOTES + 1)
        if len(notes) > MOST_NOTES:
            raise InvalidInputError(f"{path} holds over {MOST_NOTES:,} notes. Split it.")
    return notes


def _add_dates(state: StoreState, notes: list[Note]) -> None:
    """A note that gives no date is as old as its file."""
    undated = {
        at: note.file.path
        for at, note in enumerate(notes)
        if note.file.path and note.name and "created" not in note.keys
    }
    days = inputs.written_days(state.locations, set(undated.values()))
    for at, path in undated.items():
        day = min(days.get(path, state.today), state.today)
        notes[at] = notes[at]._replace(keys={**notes[at].keys, "created": day})


def _default_scope(note: Note) -> str:
    file = note.file
    # An export is seldom committed, but its records say who had them.
    if (file.is_shared and note.scope is None) or (
        note.scope == "team" and (file.is_shared or file.is_visible)
    ):
        return "team"
    # A cloned repository must not plant memories in the user's other projects.
    return "user" if note.scope == "user" and not file.is_in_repository else "local"


class _Import:
    """Decides what becomes of each note, and fills the plan."""

    def __init__(self, plan: Plan, notes: list[Note], scope: str | None, cut: Cut) -> None:
        self._plan, self._state = plan, plan.state
        self._chosen_scope, self._cut = scope, cut
        self._known = _Known(plan.state)
        self.skipped: list[Skipped] = []
        self.copies: list[Copy] = []
        self.drifted: list[Memory] = []
        scopes = [scope or _default_scope(note) for note in notes]
        shared = [note for note, its in zip(notes, scopes, strict=True) if its == "team"]
        # A link to a note that is kept from the team must go on leading to its file.
        whole = (n for n in shared if plan.allow_credentials or not privacy.why_private(n.text))
        self._names = {note.file.path: note.name for note in whole if note.name == note.file.name}
        plan.team_ids |= {note.id or note.name for note in shared}
        # Private notes are taken first, so that a team note which names one is refused.
        # Then notes about all files, which make the same words about some files needless.
        ranks = [(scopes[at] == "team", "paths" in note.keys) for at, note in enumerate(notes)]
        taken: dict[int, Outcome | Skipped] = {}
        for done, at in enumerate(sorted(range(len(notes)), key=ranks.__getitem__), 1):
            edited = json_lines.apply_edits(plan, notes[at], scope)
            taken[at], holders = (edited, []) if edited else self._take(notes[at], scopes[at])
            self.copies.append(Copy(notes[at], holders))
            if self._state.progress and len(notes) > _WORTH_A_BAR:
                self._state.progress("Importing", done, len(notes))
        results = [taken[at] for at in sorted(taken)]
        self.skipped += (each for each in results if isinstance(each, Skipped))
        self.outcomes = [each for each in results if isinstance(each, Outcome)]

    def _take(self, note: Note, scope: str) -> _Taken:
        take = self._take_memory if note.id or note.data else self._take_note
        try:
            return take(note, scope)
        except InvalidInputError as error:
            return note.skipped(str(error), is_fault=True), []

    def _take_note(self, note: Note, scope: str) -> _Taken:
        id, values = self._free_id(note, scope), self._checked(note.keys, scope)
        text, paths = validation.checked_text(note.text), values.get("paths") or []
        text = self.relinked(note.file, text, id) if scope == "team" else text
        if earlier := self._earlier(note, scope, text, paths):
            return earlier
        for name in values.get("supersedes") or () if note.file.role == "note" else ():
            if (old := links.in_scopes(name, SCOPES, self._state.indexes)) and old.pinned:
                raise InvalidInputError(f"{old.id} is pinned. Unpin it, or drop `supersedes`.")
        line = "" if note.lines is None else str(note.line)
        receipt = Receipt(provenance.words_digest(text, paths), note.file.folder_digest, line)
        data = self._composed(text, values | {provenance.KEY: str(receipt)})
        return self._save(note, *self._parsed(note, scope, id, data))

    def _take_memory(self, note: Note, scope: str) -> _Taken:
        """For what was a memory before: a record with an id, or a file of another store."""
        data = note.data or self._composed(
            validation.checked_text(note.text), self._checked(note.keys, scope)
        )
        memory, data = self._parsed(note, scope, note.id or validation.name_for(note.text), data)
        known = self._known
        if note.id:  # unless it was exported as one, a private copy would override its namesake
            found = known.named(memory, in_any_scope=note.scope is None)
        else:
            found = known.saying(scope, [memory.text], memory.paths)
        if found is None and note.id and (same := known.exported_as(note)) and same.id != note.id:
            reason = f"this is in the store as {same.id}. To change an id, use `mdmem mv`."
            return note.skipped(reason), []
        if found is None or (found.action == "forgotten" and found.memory.text != memory.text):
            return self._save(note, memory, data)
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
                self.skipped.append(note.skipped(reason))
            return found, [held] if found.action == "known" and held.text == memory.text else []
        reason = f"{held.id} is in the store with other {what}, which stays. {remedy}."
        return note.skipped(reason), []

    def _save(self, note: Note, memory: Memory, data: bytes) -> _Taken:
        try:
            memory = self._plan.save(memory, None, data)
        except (InvalidInputError, WriteError) as error:
            return self._after_refusal(note, memory, data.decode(errors="replace"), error)
        except FileChangedError:
            reason = f"a file is in the way of {memory.id}. Give it another id."
            return note.skipped(reason, is_fault=True), []
        self._known.add(Outcome("known", memory))
        return Outcome("created", memory), [memory]

    def _after_refusal(self, note: Note, memory: Memory, content: str, error: Exception) -> _Taken:
        """What the team may not have is kept private, unless the user chose the scope."""
        if not self._plan.allow_credentials and (found := find_credentials(content)):
            in_body = find_credentials(note.body)
            reason = f"this holds {(in_body or found)[0].kind}. {_CREDENTIAL_ADVICE}"
            line = note.line + (in_body[0].line - 1 if in_body else 0)
            return note.file.skipped(reason, line), []
        why = "it is marked private" if privacy.is_marked(memory) else privacy.why_private(content)
        if memory.scope != "team" or self._chosen_scope or not why:
            return note.skipped(str(error), is_fault=not why), []
        self.skipped.append(note.skipped(f"this is kept from the team: {why}."))
        return self._take(note, "local")

    def _parsed(self, note: Note, scope: str, id: str, data: bytes) -> tuple[Memory, bytes]:
        """The new memory and its file, made fit for its scope."""
        folder = str(self._state.locations.folder(scope))
        memory = parse_memory(data, id=id, scope=scope, folder=folder)
        content, changes = data.decode("utf-8-sig", "replace"), {}
        # A private memory may name this machine's paths. A team file may not.
        if scope == "team" != note.scope and any(map(is_absolute, memory.paths)):
            changes = self._checked({"paths": memory.paths}, scope)
        if self._plan.allow_credentials and not memory.problems:
            changes |= validation.credential_waiver(scope, content)
        if not changes:
            return memory, data
        data = validation.encoded(with_keys(content, changes))
        return reparsed(data, memory), data

    def _checked(self, keys: Mapping[str, Any], scope: str) -> dict[str, Any]:
        return validation.checked_keys(keys, self._state.locations.project, scope)

    def _composed(self, text: str, values: dict[str, Any]) -> bytes:
        created = values.get("created") or self._state.today
        return validation.encoded(compose(text, values | {"created": created}))

    def _earlier(self, note: Note, scope: str, text: str, paths: list[str]) -> _Taken | None:
        """What an earlier import made of it."""
        file = note.file
        earlier = self._known.from_file(scope, file.key) if note.record is None else []
        lines = self._known.holding(scope, file.key, note) if earlier else []
        held = [each for each in lines if each]
        same = self._known.saying(scope, [text, note.text], paths)
        if same or (held and all(lines)):
            holders = [same] if same and same.memory.text == text else held if all(lines) else []
            is_here = all(each.action == "known" for each in holders)
            return same or held[0], [each.memory for each in holders if is_here]
        if not (earlier and file.path) or self._cut.sections:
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
        return held[0] if held else note.skipped(reason), []

    def _free_id(self, note: Note, scope: str) -> str:
        """A taken name is kept in a subfolder, where links by name can still find it."""
        folder, above = posixpath.dirname(note.name), note.file.path and note.file.path.parent.name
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


class _Known:
    """The memories and the trash. A memory counts for what it says, and what it said at first."""

    def __init__(self, state: StoreState) -> None:
        self._by_id: dict[tuple[str, str], Outcome] = {}
        self._by_name: defaultdict[tuple[str, str], list[Outcome]] = defaultdict(list)
        self._by_file: defaultdict[tuple[str, str], list[Outcome]] = defaultdict(list)
        self._by_words: dict[tuple[str, str], Outcome] = {}
        self._by_line: dict[tuple[str, str], dict[str, Outcome]] = {}
        self._taken: set[tuple[str, str]] = set()
        self._by_revision = {memory.revision: memory for memory in state.indexes.memories()}
        outcomes = [Outcome("forgotten", memory) for memory in trash.forgotten(state)]
        for outcome in outcomes + [Outcome("known", each) for each in state.indexes.memories()]:
            memory = outcome.memory
            self._by_name[memory.scope, memory.name].append(outcome)
            self._by_file[memory.scope, file_key_of(memory)].append(outcome)
            self.add(outcome)

    def add(self, outcome: Outcome) -> None:
        memory = outcome.memory
        self._by_id[memory.scope, memory.id] = outcome
        if outcome.action != "forgotten":
            self._taken.add((memory.scope, memory.id.casefold()))
        receipt = Receipt.of(memory)
        for words in (words_digest(memory.text, memory.paths), *(receipt or ())[:1]):
            self._by_words[memory.scope, words] = outcome

    def is_taken(self, scope: str, id: str) -> bool:
        """Also by a name that differs only in case, which some disks cannot keep beside it."""
        return (scope, id.casefold()) in self._taken

    def saying(self, scope: str, texts: Sequence[str], paths: Sequence[str]) -> Outcome | None:
        """A memory with the same words, about the same files or about all."""
        pairs = dict.fromkeys((text, each) for text in texts for each in (tuple(paths), ()))
        digests = [words_digest(*pair) for pair in pairs]
        keys = [(counted, digest) for counted in _COUNTED_FOR[scope] for digest in digests]
        found = (self._by_words[key] for key in keys if key in self._by_words)
        return min(found, key=lambda outcome: outcome.action == "forgotten", default=None)

    def from_file(self, scope: str, file_key: str) -> list[Outcome]:
        """What earlier imports made of the file, the trash last."""
        found = (o for each in _COUNTED_FOR[scope] for o in self._by_file.get((each, file_key), ()))
        return sorted(found, key=lambda outcome: outcome.action == "forgotten")

    def holding(self, scope: str, file_key: str, note: Note) -> list[Outcome | None]:
        """For each line but headings, the memory of the file that has it, however that was cut."""
        if (scope, file_key) not in self._by_line:
            earlier = reversed(self.from_file(scope, file_key))
            lines = {line: each for each in earlier for line in _readings(each.memory.text)}
            self._by_line[scope, file_key] = lines
        own = (_letters(line) for line in note.body.split("\n") if not re.match("#{1,6} ", line))
        found = [self._by_line[scope, file_key].get(line) for line in own if line]
        # The same lines say something else under another heading.
        said = " ".join({each.memory.text for each in found if each})
        return found if _words(note.text) <= _words(said) else [*found, None]

    def exported_as(self, note: Note) -> Memory | None:
        """The memory whose very file a record was made from, whatever id it now gives."""
        return self._by_revision.get(str(note.record.get("revision"))) if note.record else None

    def named(self, draft: Memory, *, in_any_scope: bool) -> Outcome | None:
        """What has its id; or, moved or promoted before this import, its name and words."""
        for scope in _COUNTED_FOR[draft.scope] if in_any_scope else [draft.scope]:
            if found := self._by_id.get((scope, draft.id)):
                return found
        keys = [(scope, draft.name) for scope in _COUNTED_FOR[draft.scope]]
        namesakes = (outcome for key in keys for outcome in self._by_name.get(key, []))
        return next((each for each in namesakes if each.memory.text == draft.text), None)


def _readings(text: str) -> Iterator[str]:
    """An item's first line runs headings, the introduction of its list and its words together."""
    first, *others = text.split("\n")
    cuts = [0, *(cut.end() for cut in _AFTER_CONTEXT.finditer(first[:_LONGEST_CONTEXT]))]
    return map(_letters, [*_AFTER_CONTEXT.split(first), *(first[cut:] for cut in cuts), *others])


def _letters(line: str) -> str:
    bullet = BULLET.match(line)
    return re.sub(rf"{_LINK_TARGET}|[\W_]", "", line[bullet.end() if bullet else 0 :])


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", re.sub(_LINK_TARGET, " ", text)))
