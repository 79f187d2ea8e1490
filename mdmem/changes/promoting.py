"""Moving a private memory to the team."""

from collections.abc import Container
from typing import Any, NamedTuple

from mdmem.changes import changing, key_edits, moving, privacy, superseding, trash, validation
from mdmem.changes.superseding import Merged
from mdmem.changes.transaction import transaction
from mdmem.files.errors import FileChangedError, InvalidInputError, MdmemError
from mdmem.files.memory import Memory
from mdmem.files.parsing import reparsed
from mdmem.files.shell import command
from mdmem.similarity import neighbours
from mdmem.state import links, succession
from mdmem.state.store_state import StoreState


class _Plan(NamedTuple):
    memory: Memory  # as the team will have it
    old: bytes | None  # the team's file, if it has one that says the same
    new: bytes
    notes: list[str]


def promote(
    state: StoreState,
    memory: Memory,
    *,
    allow_credentials: bool = False,
    together: Container[str] = (),
    dry_run: bool = False,
) -> Merged:
    """`together` holds the ids that are promoted with it, which it may go on naming."""
    if memory.scope == "team":
        raise InvalidInputError(f"{memory.id} is a team memory already.")
    data = changing.editable_bytes(memory, memory.revision)
    if not allow_credentials:
        validation.refuse_credentials(data.decode())
    indexes = state.indexes
    for successor in succession.successors(memory, indexes):
        if successor.scope != "team" and successor.id not in together:
            raise InvalidInputError(
                f"{memory.id} is superseded, and the team would take it for true. "
                f"Share its successor instead: {command('promote', successor.address)}"
            )
    plan = _plan(state, memory, data, together)
    if dry_run:
        return Merged(plan.memory, plan.notes)

    replaced = succession.predecessors(memory, indexes)
    with transaction(state, ["team", "local", memory.scope]) as changes:
        state.refresh_scope("team")  # another process may just have added the same fact
        plan = _plan(state, memory, data, together)
        pointers = moving.to_promoted(state, memory, plan.memory)
        if plan.old is None:
            changes.create(plan.memory, plan.new)
            changes.remove(memory, data)
        else:
            changes.replace(plan.memory, plan.old, plan.new)
            changes.move(memory, trash.place_for(state, memory, trash.new_version()))
        for pointer in pointers:
            changes.replace(*pointer)
    promoted, notes = plan.memory, plan.notes
    if promoted.id != memory.id:
        moving.move_usage(state, memory, promoted)
    for old in replaced:
        current = indexes.get(old.scope, old.id)
        if current and current.address != promoted.address:
            try:
                promoted = superseding.mark(state, current, promoted)
            except MdmemError as error:
                notes.append(f"It no longer supersedes {old.id}. {error}")
    return Merged(promoted, notes)


def _plan(state: StoreState, memory: Memory, data: bytes, together: Container[str]) -> _Plan:
    keys = _for_the_team(state, memory, together)
    keys |= validation.credential_waiver("team", data.decode())
    new = changing.edited(data, memory, keys) if keys else data
    shared = reparsed(new, memory._replace(scope="team", folder=str(state.locations.team)))
    notes = ["Your other projects no longer have it."] if memory.scope == "user" else []

    existing = neighbours.same_fact(state, memory.text, "team")
    if existing is None:
        if state.indexes.get("team", memory.id):
            rename = command("mv", memory.address, "NEW")
            raise FileChangedError(f"{shared.path} already exists. Rename yours first: {rename}")
        privacy.refuse_private_ids(state, shared, together=together)
        if links.DISTINCT_FROM in keys:
            notes.append(f"Left out of {links.DISTINCT_FROM}: the ids that the team does not have.")
        return _Plan(shared, None, new, notes)

    old = changing.editable_bytes(existing)
    existing = reparsed(old, existing)
    inherited = superseding.inheritance(shared, existing)
    edits = key_edits.checked(inherited.carried, state.locations.project, "team")
    values = key_edits.applied(edits, existing)
    values |= validation.credential_waiver("team", changing.keys_as_text(values))
    new = changing.edited(old, existing, values)
    privacy.refuse_private_ids(state, reparsed(new, existing), existing, together=together)
    merged = f"The team had this already, so {memory.id} is in the trash."
    notes = [merged, *inherited.notes(memory, existing), *notes]
    return _Plan(reparsed(new, existing), old, new, notes)


def _for_the_team(state: StoreState, memory: Memory, together: Container[str]) -> dict[str, Any]:
    """Private ids, conversation ids and this machine's paths mean nothing to teammates."""
    project = state.locations.project
    keys: dict[str, Any] = {
        "paths": [validation.portable_path(path, project, "team") for path in memory.paths],
        "session": None,
        "branch": memory.branch if memory.type == "summary" else None,  # a summary is about it
    }
    keys = changing.differing(memory, keys)
    for key in links.ID_KEYS:
        references = links.items_under(key, memory)
        named = (links.referenced(each, memory, state.indexes) for each in references)
        ids = [
            other.id
            for other in named
            if other and other.id != memory.id and (other.scope == "team" or other.id in together)
        ]
        if ids != references:
            keys[key] = ids
    return {key: value or None for key, value in keys.items()}
