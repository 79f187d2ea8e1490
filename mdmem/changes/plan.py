"""The one way to change a store: an operation fills a `Plan`, and `commit` carries it out."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from mdmem.changes import privacy, validation
from mdmem.files.discovery import is_inside
from mdmem.files.editing import with_keys, with_text
from mdmem.files.errors import (
    CredentialError,
    FileChangedError,
    InvalidInputError,
    UnknownIdError,
    WriteError,
)
from mdmem.files.keys import KEYS, with_defaults
from mdmem.files.locations import Locations, private_folder
from mdmem.files.memory import SCOPES, Memory
from mdmem.files.parsing import reparsed, revision_of
from mdmem.files.reading import read_bytes
from mdmem.files.scanning import IGNORE_FILE, is_left_out
from mdmem.files.writing import (
    Edit,
    already_exists,
    changed_meanwhile,
    explained,
    write_all,
    writing,
)
from mdmem.state.store_state import StoreState
from mdmem.text.lines import bom_of

_NOT_EDITABLE = ("encoding", "too-large", "symlink", "unreadable")


class Change(NamedTuple):
    """An edit, with the memory before and after it. One in the trash counts as none."""

    edit: Edit
    before: Memory | None = None
    after: Memory | None = None

    @property
    def scope(self) -> str:
        """Empty for a file of the project, such as AGENTS.md."""
        memory = self.before or self.after
        return memory.scope if memory else ""

    @property
    def is_to_trash(self) -> bool:
        return self.edit.moved_to is not None and self.after is None


class Plan:
    """Until it is closed, the store's indexes show its changes, so each step sees those before."""

    def __init__(self, state: StoreState, allow_credentials: bool = False) -> None:
        self.state = state
        self.allow_credentials = allow_credentials
        self.allow_untracked = False  # an import has asked git already, for all of its files
        self.changes: list[Change] = []
        self.notes: list[str] = []  # what else the user should know, such as keys that were dropped
        self.records: list[Callable[[], object]] = []  # for the usage ledger, once all is written
        self.team_ids: set[str] = set()  # those that it gives the team, which may name each other
        self.is_written = False
        self.read_scopes: set[str] = set()
        self._files: dict[Path, bytes | None] = {}  # what it leaves at each path that it touches
        self._last_write: dict[Path, int] = {}  # by path, a position in `changes`

    @property
    def scopes(self) -> set[str]:
        return {change.scope for change in self.changes} - {""}

    @property
    def memories(self) -> list[Memory]:
        """Those that it changes, as they are before and after."""
        return [each for change in self.changes for each in (change.before, change.after) if each]

    def close(self) -> None:
        """Brings the indexes back in step with the disk, whether or not the plan was written."""
        for scope in self.scopes:
            ids = {each.id for each in self.memories if each.scope == scope}
            self.state.indexes.scopes[scope].unstage(ids, is_written=self.is_written)

    # Reading, as if the changes so far were made

    def touches(self, path: Path) -> bool:
        return path in self._files

    def exists(self, path: Path) -> bool:
        return self._files[path] is not None if self.touches(path) else os.path.lexists(path)

    def peek(self, path: Path) -> bytes | None:
        """None if it is missing or cannot be read."""
        with suppress(OSError):
            return self._files[path] if self.touches(path) else read_bytes(path)
        return None

    def read(self, memory: Memory, revision: str | None = None) -> bytes:
        """The bytes of a memory that can be edited. With a revision, only if it is still that."""
        privacy.refuse_shared(memory)
        _refuse_unreadable(memory)
        self.read_scopes.add(memory.scope)
        if not self.exists(memory.path):
            raise changed_meanwhile(memory.path)
        with explained(f"read {memory.id}"):
            data = self._files.get(memory.real_path) or read_bytes(memory.real_path)
        if revision not in (None, revision_of(data)):
            raise changed_meanwhile(memory.path)
        return data

    def current(self, memory: Memory, revision: str | None = None) -> Memory:
        """The memory as its file is now, so that a change based on it loses no other."""
        return reparsed(self.read(memory, revision), memory)

    # Changing

    def edit(
        self,
        memory: Memory,
        keys: Mapping[str, Any],
        text: str | None = None,
        *,
        allow: bool = False,
    ) -> Memory:
        """Sets keys and text in this very revision. `allow` is as for `save`."""
        old = self.read(memory, memory.revision)
        new = edited(old, memory, keys, text)
        # One that was there before is not what the caller allowed, and goes on failing `check`.
        if (allow or self.allow_credentials) and not privacy.leaks(old.decode()):
            new = _with_waiver(new, memory)
        return self.save(memory, old, new, allow=allow)

    def create(self, memory: Memory, data: bytes) -> Memory:
        """A new file, at the place of `memory`."""
        return self.save(
            memory, None, _with_waiver(data, memory) if self.allow_credentials else data
        )

    def save(self, memory: Memory, old: bytes | None, new: bytes, *, allow: bool = False) -> Memory:
        """Gives a memory's file new content, which all passes the checks here. None creates it.

        `allow` lets credentials through, for words that reach no new reader.
        """
        privacy.refuse_shared(memory)
        before, after = None if old is None else reparsed(old, memory), reparsed(new, memory)
        if new == old:
            return after
        if not (allow or self.allow_credentials) and (
            found := validation.new_credentials(old or b"", new)
        ):
            raise CredentialError(found[0].kind)
        self._refuse_place(after, new, is_new=old is None)
        path = memory.real_path if old is not None else memory.path
        self.include(Change(Edit(path, old, new), before, after), allow=allow)
        return after

    def move(
        self, source: Path, destination: Path, before: Memory | None, after: Memory | None
    ) -> None:
        """Renames a file in its scope, or takes it to or from the trash."""
        data = self.peek(source)
        if after:
            self._refuse_place(after, data or b"", is_new=before is None)
        self.include(Change(Edit(source, data, data, moved_to=destination), before, after))

    def undo(self, changes: Sequence[Change]) -> None:
        """Takes back the changes of an earlier plan, if its files are as it left them."""
        for made, after, before in reversed(changes):
            edit, memory = made.inverse, before or after
            name = memory.id if memory else edit.path
            if self.peek(edit.path) != edit.old or (edit.moved_to and not self.exists(edit.path)):
                if edit.moved_to and not before:
                    raise UnknownIdError(f"{name} has left the trash, so nothing was undone.")
                raise FileChangedError(
                    f"{name} has changed since, so nothing was undone. Edit it instead."
                )
            if edit.moved_to and not before and self.exists(edit.moved_to):
                raise FileChangedError(
                    f"Another memory is now named {name}, so nothing was undone. "
                    "Restore it from the trash, which gives it a free name."
                )
            was_allowed = bool(after and validation.allows_credentials(after))
            self.include(Change(edit, before, after), allow=was_allowed)

    def include(self, change: Change, *, allow: bool = False) -> None:
        """Every change passes here. A file that is written twice gets one edit."""
        edit, before, after = change
        self.refuse_private(change, allow=allow)
        if change.scope and not (after and after.scope == "team"):
            edit = edit._replace(mode=0o600)
        at = self._last_write.pop(edit.path, None)
        if edit.moved_to:
            self._files |= {edit.path: None, edit.moved_to: edit.new or b""}
            self._last_write.pop(edit.moved_to, None)
            self.changes.append(Change(edit, before, after))
        elif at is None:
            self._files[edit.path], self._last_write[edit.path] = edit.new, len(self.changes)
            self.changes.append(Change(edit, before, after))
        else:
            self._files[edit.path], self._last_write[edit.path] = edit.new, at
            first = self.changes[at]
            self.changes[at] = Change(first.edit._replace(new=edit.new), first.before, after)
        scopes = self.state.indexes.scopes
        if before and not (after and after.id == before.id):
            scopes[before.scope].stage(before.id, None)
        if after:
            scopes[after.scope].stage(after.id, after)

    def refuse_private(self, change: Change, *, allow: bool = False) -> None:
        """The one check on all that is written to the team, whichever operation asks."""
        edit, before, after = change
        if after is None:
            return
        if after.scope == "team":
            old, new = ((data or b"").decode(errors="replace") for data in (edit.old, edit.new))
            is_waived = before is None and validation.allows_credentials(after)
            is_allowed = allow or self.allow_credentials or is_waived
            privacy.refuse_leaks(after, before, old if before else "", new, is_allowed=is_allowed)
            is_judged = before is None and not self.allow_untracked
            if origin := is_judged and privacy.untracked_origin(self.state, after):
                raise InvalidInputError(
                    f"Not saved: it came from {origin}, which git does not track."
                )
        privacy.refuse_private_ids(self.state, after, before, together=self.team_ids)

    def _refuse_place(self, memory: Memory, data: bytes, *, is_new: bool) -> None:
        if is_left_out(memory.folder, memory.id, data):
            raise InvalidInputError(
                f"{memory.path} would be no memory: it is a template, or {IGNORE_FILE} names it. "
                "Choose another name or folder."
            )
        if memory.scope != "user" and not is_inside(memory.path, memory.folder):
            raise WriteError(f"{memory.path} leads out of the store, so it is not written to.")
        if is_new:
            folders = (Path(memory.folder, each) for each in Path(memory.id).parents[:-1])
            files = (each for each in folders if os.path.lexists(each) and not each.is_dir())
            if taken := memory.path if self.exists(memory.path) else next(files, None):
                raise already_exists(taken)


def edited(old: bytes, before: Memory, keys: Mapping[str, Any], text: str | None = None) -> bytes:
    """The file with these keys and this text, and every other byte as it was."""
    _refuse_unreadable(before)
    new = _with_changes(old, before, keys, text)
    after = reparsed(new, before)
    if before.has_conflict_markers:
        refuse_unmerged(after)
    _verify(before, after, keys, text)
    return new


def _with_changes(
    data: bytes, memory: Memory, keys: Mapping[str, Any], text: str | None = None
) -> bytes:
    content = data.decode()
    bom = bom_of(content)
    try:
        content = with_keys(content.removeprefix(bom), keys)
        return validation.encoded(bom + (content if text is None else with_text(content, text)))
    except ValueError as error:
        raise InvalidInputError(f"{memory.path} was not changed: {error}.") from None


def _with_waiver(data: bytes, memory: Memory) -> bytes:
    waiver = validation.credential_waiver(memory.scope, data.decode())
    return _with_changes(data, memory, waiver) if waiver else data


def refuse_unmerged(memory: Memory) -> None:
    """A change would vouch for both sides of the conflict, or drop one side's keys."""
    if memory.has_conflict_markers:
        raise InvalidInputError(
            f"{memory.path} was not changed, since it holds git conflict markers. "
            "Keep the side that is true and delete the markers, then try again."
        )


def differing(memory: Memory, keys: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if getattr(memory, key, None) != value}


def _refuse_unreadable(memory: Memory) -> None:
    for problem in memory.problems:
        if problem.code in _NOT_EDITABLE:
            raise InvalidInputError(f"{memory.path} was not changed: {problem.message}.")


def _verify(before: Memory, after: Memory, keys: Mapping[str, Any], text: str | None) -> None:
    """In a header odd enough to defeat the edit, nothing is written."""
    follow_source = ("confidence", "layer") if "source" in keys else ()
    wanted = {key: getattr(before, key) for key in KEYS if key not in (*keys, *follow_source)}
    wanted |= {key: value for key, value in keys.items() if key in KEYS and value is not None}
    # A key that is also under `metadata:` would outlast its removal.
    absent = with_defaults({"source": after.source})
    wanted |= {key: absent[key] for key, value in keys.items() if key in KEYS and value is None}
    if text is None:
        wanted["text"] = before.text
    if wrong := differing(after, wanted):
        cause = after.problems[0].message if after.problems else "its header is too unusual"
        raise InvalidInputError(
            f"{before.path} was not changed, since {next(iter(wrong))} would come out wrong: "
            f"{cause}. Use `mdmem edit`."
        )


# Carrying out a plan


_WORTH_A_BAR = 100

T = TypeVar("T")


class Committed(NamedTuple, Generic[T]):
    result: T  # what the operation returned
    changes: list[Change]
    notes: list[str]


def commit(
    state: StoreState,
    operation: Callable[[Plan], T],
    *,
    dry_run: bool = False,
    allow_credentials: bool = False,
    scopes: Iterable[str] = (),
) -> Committed[T]:
    """Makes all of the plan's changes or none. A dry run returns them, and writes nothing.

    A plan that touches a scope whose lock is not held is made again under that lock, so the
    operation must change nothing but the plan. Naming its `scopes` spares it that second run.
    """
    locked = set() if dry_run else set(scopes)
    while True:
        with ExitStack() as stack:
            drafts = {}
            for scope in sorted(locked, key=SCOPES.index):  # one order, so no deadlock
                lock = writing(state.locations, scope, state.lock_seconds)
                drafts[scope] = stack.enter_context(lock)
                state.refresh_scope(scope)
            plan = stack.enter_context(closing(Plan(state, allow_credentials)))
            try:
                result = operation(plan)
            except FileChangedError:
                if dry_run or plan.read_scopes <= locked:
                    raise
                locked |= plan.read_scopes  # another process may have written between two reads
                continue
            if not dry_run:
                if not plan.scopes <= locked:
                    locked |= plan.scopes
                    continue
                _write(state, plan.changes, drafts)
                plan.is_written = True
        if plan.is_written:
            for record in plan.records:
                record()
            state.record_files(plan.memories)
        return Committed(result, plan.changes, list(dict.fromkeys(plan.notes)))


def _write(state: StoreState, changes: Sequence[Change], drafts: dict[str, Path]) -> None:
    def counted() -> Iterator[Change]:
        for done, change in enumerate(changes, 1):
            yield change
            if state.progress and len(changes) > _WORTH_A_BAR:
                state.progress("Writing", done, len(changes))

    for scope in {change.scope for change in changes if change.is_to_trash} - {"user"}:
        with explained("open the trash"):
            private_folder(state.locations, "trash", scope)
    # A file behind a link may be on another disk, so its draft goes beside it.
    in_place = (each for each in changes if not each.after or each.edit.path == each.after.path)
    draft_of = {change.edit.path: drafts.get(change.scope) for change in in_place}
    write_all((change.edit for change in counted()), lambda edit: draft_of.get(edit.path))
    for change in changes:
        if change.scope and not change.is_to_trash and (change.edit.moved_to or not change.after):
            _remove_empty_folders(change, state.locations)


def _remove_empty_folders(change: Change, locations: Locations) -> None:
    top = locations.folder(change.scope) if change.before else locations.trash(change.scope)
    with suppress(OSError):
        for folder in change.edit.path.relative_to(top).parents[:-1]:
            (top / folder).rmdir()
