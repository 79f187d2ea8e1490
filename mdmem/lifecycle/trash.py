"""Forgetting and restoring. The trash keeps each forgotten file as <time>/<id>.md."""

import os
import time
from pathlib import Path

from mdmem.files.errors import InvalidInputError, WriteError
from mdmem.files.folders import is_behind_link, private_folder
from mdmem.files.memory import SCOPES, Memory
from mdmem.files.scanning import read_memory, scan
from mdmem.files.writing import changed_meanwhile, writing
from mdmem.lifecycle.collection import Collection
from mdmem.search.catalog import pick_id


def forget(collection: Collection, memory: Memory) -> Memory:
    if memory.path.is_symlink() or memory.id.endswith("/"):
        raise InvalidInputError(f"{memory.path} is no memory file. Remove it by hand.")
    locations = collection.locations
    with writing(locations, memory.scope) as writer:
        if not memory.path.exists():
            raise changed_meanwhile(memory.path)
        trash = locations.trash(memory.scope)
        if memory.scope != "user":
            private_folder(locations, "trash", memory.scope)
        # Real time, not the replayable clock: only the order of forgetting matters.
        destination = trash / str(time.time_ns()) / f"{memory.id}.md"
        destination.parent.mkdir(mode=0o700, parents=True)
        writer.move(memory.path, destination)
    collection.reread(memory.scope, memory.id)
    return memory


def restore(collection: Collection, typed: str) -> Memory:
    """Brings back the version that was forgotten last."""
    entries = _entries(collection)
    scope, id = pick_id(typed, list(entries), "Run `mdmem restore` to see what is in the trash.")
    source = entries[scope, id]
    with writing(collection.locations, scope) as writer:
        writer.move(source, writer.vacant_path(id))
        _remove_empty_folders(source.parent, collection.locations.trash(scope))
    collection.reread(scope, id)
    if restored := collection.catalog.get(scope, id):
        return restored
    raise WriteError(f"{id} was restored, but something else removed it again at once.")


def forgotten(collection: Collection) -> list[Memory]:
    """What is in the trash, the latest first."""
    memories = []
    for (scope, id), path in reversed(_entries(collection).items()):
        if read := read_memory(str(path)[: -len(f"/{id}.md")], scope, id):
            memories.append(read[0])
    return memories


def _entries(collection: Collection) -> dict[tuple[str, str], Path]:
    found = []
    for scope in SCOPES:
        trash = collection.locations.trash(scope)
        if not is_behind_link(trash, collection.locations):
            for entry in scan(str(trash)):
                stamp, _, id = entry.partition("/")
                if id and not id.endswith("/"):
                    found.append((stamp.zfill(20), scope, id, trash / f"{entry}.md"))
    return {(scope, id): path for _, scope, id, path in sorted(found) if not path.is_symlink()}


def _remove_empty_folders(folder: Path, trash: Path) -> None:
    while folder != trash and not os.listdir(folder):
        folder.rmdir()
        folder = folder.parent
