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
from mdmem.files.errors import FileChangedError, InvalidInputError, UnknownIdError, WriteError
from mdmem.files.folders import is_behind_link, make_folder, private_folder
from mdmem.files.memory import SCOPES, Memory
from mdmem.files.scanning import read_memory, scan
from mdmem.files.shell import command
from mdmem.files.writing import changed_meanwhile, writing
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


def forget(
    state: StoreState,
    memory: Memory,
    *,
    revision: str | None = None,
    version: str | None = None,
    dry_run: bool = False,
) -> Memory:
    """With a revision, fails if the file has changed since that revision was read."""
    privacy.refuse_shared(memory)
    if memory.path.is_symlink() or memory.id.endswith("/"):
        raise InvalidInputError(f"{memory.path} is no memory file. Remove it by hand.")
    version = version or new_version()
    if not dry_run:
        with writing(state.locations, memory.scope) as writer:
            read = read_memory(memory.folder, memory.scope, memory.id)
            if read is None or revision not in (None, read[0].revision):
                raise changed_meanwhile(memory.path)
            writer.move(memory.path, place_for(state, memory, version))
        state.reread(memory.scope, memory.id)
    return memory


def place_for(state: StoreState, memory: Memory, version: str) -> Path:
    """Creates the folder in which this version of the memory is kept."""
    if memory.scope != "user":
        private_folder(state.locations, "trash", memory.scope)
    place = _path(state, Entry(memory.scope, memory.id, version))
    for folder in reversed(place.parents[: memory.id.count("/") + 2]):
        make_folder(folder)
    return place


def restore(
    state: StoreState,
    typed: str,
    *,
    version: str | None = None,
    new_id: str | None = None,
    free_name: bool = False,
) -> Memory:
    """Brings back one version, by default the last. With `free_name`, a taken id gets a number."""
    (trashed,) = find(state, [typed], version)
    return bring_back(state, trashed.memory, trashed.version, new_id, free_name=free_name)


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


def bring_back(
    state: StoreState,
    memory: Memory,
    version: str,
    new_id: str | None = None,
    *,
    free_name: bool = False,
    dry_run: bool = False,
) -> Memory:
    scope, folder = memory.scope, state.locations.folder(memory.scope)
    source = _path(state, Entry(scope, memory.id, version))
    if not (re.fullmatch(r"[^./\\][^/\\]*", version) and source.is_file()):
        raise UnknownIdError(f"That version of {memory.id} is not in the trash. {_SEE_THE_TRASH}")
    id = validation.checked_id(new_id) if new_id else memory.id
    if os.path.lexists(folder / f"{id}.md"):
        free = next(f"{id}-{n}" for n in count(2) if not os.path.lexists(folder / f"{id}-{n}.md"))
        if not free_name:
            both = command("restore", memory.address, "--version", version, "--as", free)
            raise FileChangedError(f"{folder / id}.md already exists. To have both: {both}")
        id = free
    if dry_run:
        return memory._replace(id=id, folder=str(folder))
    with writing(state.locations, scope) as writer:
        writer.move(source, writer.vacant_path(id))
        remove_empty_folders(source.parent, state.locations.trash(scope))
    state.reread(scope, id)
    if restored := state.indexes.get(scope, id):
        return restored
    raise WriteError(f"{id} was restored, but something else removed it again at once.")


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


def remove_empty_folders(folder: Path, top: Path) -> None:
    while folder != top and not os.listdir(folder):
        folder.rmdir()
        folder = folder.parent


def _path(state: StoreState, entry: Entry) -> Path:
    return state.locations.trash(entry.scope) / entry.version / f"{entry.id}.md"


def _time_of(version: str) -> str | None:
    if not (version.isdecimal() and len(version) < 20):
        return None
    return datetime.fromtimestamp(int(version) / 1e9, UTC).isoformat(timespec="seconds")
