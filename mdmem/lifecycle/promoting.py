"""Moving a private memory to the team."""

from typing import Any

from mdmem.files.editing import with_keys
from mdmem.files.errors import InvalidInputError
from mdmem.files.memory import Memory
from mdmem.files.parsing import parse_memory
from mdmem.files.writing import writing
from mdmem.lifecycle import adding, changing, neighbours, succession, trash, validation
from mdmem.lifecycle.collection import Collection


def promote(collection: Collection, memory: Memory, *, allow_credentials: bool = False) -> Memory:
    if memory.scope == "team":
        raise InvalidInputError(f"{memory.id} is a team memory already.")
    old = changing.editable_bytes(memory, memory.revision)
    content = old.decode("utf-8-sig")
    if not allow_credentials:
        validation.refuse_credentials(content)
    replaced = succession.predecessors(memory, collection.catalog)
    changes = _for_the_team(collection, memory)
    data = validation.encoded(with_keys(content, changes)) if changes else old

    # The team's copy comes first: a crash in between leaves two copies, never none.
    with writing(collection.locations, "team") as writer:
        collection.refresh_scope("team")
        existing = neighbours.same_fact(collection, memory.text, "team")
        if existing is None:
            writer.create(memory.id, data)
            collection.reread("team", memory.id)
    if existing:
        trash.forget(collection, memory)
    else:
        with writing(collection.locations, memory.scope) as writer:
            writer.remove(memory.id, old)
        collection.reread(memory.scope, memory.id)
    folder = str(collection.locations.team)
    promoted = existing or parse_memory(data, id=memory.id, scope="team", folder=folder)
    for each in replaced:
        if each.address != promoted.address:
            promoted = adding.supersede(collection, each, promoted)
    return promoted


def _for_the_team(collection: Collection, memory: Memory) -> dict[str, Any]:
    """Private ids, conversation ids and this machine's paths mean nothing to teammates."""
    project = collection.locations.project
    keys: dict[str, Any] = {
        "paths": [validation.portable_path(path, project, "team") for path in memory.paths],
        "session": None,
        "branch": memory.branch if memory.type == "summary" else None,  # a summary is about it
    }
    for key in ("supersedes", "superseded_by"):
        keys[key] = [id for id in getattr(memory, key) if collection.catalog.get("team", id)]
    return {key: value or None for key, value in changing.differing(memory, keys).items()}
