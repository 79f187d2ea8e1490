"""Forgetting and restoring. The trash keeps every forgotten file, as <version>/<id>.md."""

import os
import re
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from mdmem.changes import privacy, validation
from mdmem.changes.plan import Change, Plan
from mdmem.files.errors import FileChangedError, InvalidInputError, UnknownIdError
from mdmem.files.folders import is_behind_link
from mdmem.files.memory import SCOPES, Memory
from mdmem.files.parsing import revision_of
from mdmem.files.scanning import read_memory, scan
from mdmem.files.shell import command
from mdmem.files.writing import Edit, changed_meanwhile
from mdmem.search.filters import Filters, accepting
from mdmem.search.indexes import pick_id
from mdmem.state.store_state import StoreState

_SEE_THE_TRASH = "Run `mdmem restore` to see what is in the trash."


class Entry(NamedTuple):
    scope: str
    id: str
    version: str


class Trashed(NamedTuple):
    memory: Memory
    version: str  # the same for all that one command forgot
    forgotten_at: str | None  # an ISO time; None for a folder that mdmem did not make

    def to_json(self) -> dict[str, Any]:
        return self.memory.to_json() | {"version": self.version, "forgotten_at": self.forgotten_at}


def new_version() -> str:
    # Real time, not the replayable clock, since it orders the versions.
    return str(time.time_ns())


def put(plan: Plan, memory: Memory, version: str, revision: str | None = None) -> Memory:
    """With a revision, fails if the file has changed since that revision was read."""
    privacy.refuse_shared(memory)
    if memory.path.is_symlink() or memory.id.endswith("/"):
        raise InvalidInputError(f"{memory.path} is no memory file. Remove it by hand.")
    found = revision_of(plan.peek(memory.path) or b"")
    if not plan.exists(memory.path) or revision not in (None, found):
        raise changed_meanwhile(memory.path)
    plan.move(memory.path, _path(plan.state, Entry(memory.scope, memory.id, version)), memory, None)
    return memory


def find(
    state: StoreState,
    ids: Sequence[str],
    version: str | None = None,
    filters: Filters | None = None,
) -> list[Trashed]:
    """One version of each of these ids, by default the last. With no ids, of all that pass."""
    latest = {
        (each.memory.scope, each.memory.id): each
        for each in reversed(contents(state))
        if version in (None, each.version)
    }
    if version and not latest:
        raise UnknownIdError(f"The trash has no version {version[:40]!r}. {_SEE_THE_TRASH}")
    accepts = accepting(filters or {}, state.now, state.locations.project)
    if ids:
        meant = dict.fromkeys(_meant(state, typed, list(latest)) for typed in ids)
        return [latest[key] for key in meant]
    # An earlier version of a memory that is there is history, and comes back only by name.
    gone = [each for key, each in latest.items() if version or not state.indexes.get(*key)]
    return [each for each in gone if accepts(each.memory)]


def _meant(state: StoreState, typed: str, known: list[tuple[str, str]]) -> tuple[str, str]:
    """The id of a memory that is back already is no prefix of another in the trash."""
    scope, _, id = typed.partition(":")
    if (scope, id) in known:
        return scope, id
    scope, id = pick_id(typed, known, _SEE_THE_TRASH)
    wanted = typed.removeprefix(f"{scope}:").removesuffix(".md")
    if wanted != id and any(state.indexes.get(each, wanted) for each in SCOPES):
        raise UnknownIdError(
            f"{wanted} is not in the trash. If you mean {id}, give more of its id."
        )
    return scope, id


def restore(
    plan: Plan, memory: Memory, version: str, new_id: str | None = None, *, free_name: bool = False
) -> Memory:
    """With `free_name`, a taken id gets a number. What the team may not have comes back local."""
    source = _path(plan.state, Entry(memory.scope, memory.id, version))
    if not (re.fullmatch(r"[^./\\][^/\\]*", version) and plan.exists(source)):
        raise UnknownIdError(f"That version of {memory.id} is not in the trash. {_SEE_THE_TRASH}")
    id = validation.checked_id(new_id) if new_id else memory.id
    scope, data = memory.scope, plan.peek(source)
    try:
        plan.refuse_private(Change(Edit(source, None, data), None, memory._replace(id=id)))
    except InvalidInputError as error:
        scope = "local"
        reason = str(error).removeprefix("Not saved: ")
        plan.notes.append(f"It is back as a private memory, since {reason}")
    folder = plan.state.locations.folder(scope)
    if plan.exists(folder / f"{id}.md"):
        free = next(f"{id}-{n}" for n in count(2) if not plan.exists(folder / f"{id}-{n}.md"))
        if not free_name:
            both = command("restore", memory.address, "--version", version, "--as", free)
            raise FileChangedError(f"{folder / id}.md already exists. To have both: {both}")
        id = free
        plan.notes.append(f"Its name was taken, so it is now {id}.")
    restored = memory._replace(id=id, scope=scope, folder=str(folder))
    plan.move(source, restored.path, None, restored)
    return restored


def contents(state: StoreState) -> list[Trashed]:
    """Every version in the trash, the latest first."""
    trashed = []
    for scope, id, version in entries(state):
        if read := read_memory(str(state.locations.trash(scope) / version), scope, id):
            trashed.append(Trashed(read[0], version, _time_of(version)))
    return trashed


def forgotten(state: StoreState) -> list[Memory]:
    return [each.memory for each in contents(state)]


def entries(state: StoreState) -> list[Entry]:
    """The latest first. No file is read."""
    found = []
    for scope in state.indexes.scopes.keys() & SCOPES:
        trash = state.locations.trash(scope)
        if not is_behind_link(trash, state.locations):
            for name in scan(str(trash)):
                version, _, id = name.partition("/")
                if id and not id.endswith("/") and not os.path.islink(f"{trash}/{name}.md"):
                    found.append(Entry(scope, id, version))
    return sorted(sorted(found), key=lambda entry: entry.version.zfill(20), reverse=True)


def _path(state: StoreState, entry: Entry) -> Path:
    return state.locations.trash(entry.scope) / entry.version / f"{entry.id}.md"


def _time_of(version: str) -> str | None:
    if not (version.isdecimal() and len(version) < 20):
        return None
    return datetime.fromtimestamp(int(version) / 1e9, UTC).isoformat(timespec="seconds")
