"""Moving a private memory to the team."""

from collections.abc import Container
from typing import Any

from mdmem.changes import move, privacy, supersede, trash, validation
from mdmem.changes.plan import Change, Plan, differing, edited
from mdmem.files.errors import FileChangedError, InvalidInputError, MdmemError
from mdmem.files.memory import OVERRULED, RENAMED, Memory
from mdmem.files.names import has_outdated_name
from mdmem.files.parsing import reparsed
from mdmem.files.shell import command
from mdmem.files.writing import Edit
from mdmem.similarity import neighbours
from mdmem.state import chains, links
from mdmem.state.store_state import StoreState


def promote(plan: Plan, memory: Memory) -> Memory:
    """Returns it as the team has it. If the team has the same fact, the two are merged."""
    if memory.scope == "team":
        raise InvalidInputError(f"{memory.id} is a team memory already.")
    memory = with_current_name(plan, memory)
    state, data = plan.state, plan.read(memory, memory.revision)
    if reason := privacy.why_kept_private(state, memory):
        raise InvalidInputError(
            f"{memory.id} stays private, since {reason}. "
            f"If the team should have it after all, first run: {_unmarking(memory)}"
        )
    for successor in chains.successors(memory, state.indexes):
        if successor.scope != "team" and successor.id not in plan.team_ids:
            raise InvalidInputError(
                f"{memory.id} is superseded, and the team would take it for true. "
                f"Share its successor instead: {command('promote', successor.address)}"
            )
    keys = _for_the_team(state, memory, plan.team_ids)
    text = privacy.without_own_home(memory.text, state.locations.project)
    new_text = None if text == memory.text else text
    new = edited(data, memory, keys, new_text) if keys or new_text else data
    shared = reparsed(new, memory._replace(scope="team", folder=str(state.locations.team)))
    existing = neighbours.same_fact(state, memory.text, "team")
    replaced = chains.predecessors(memory, state.indexes)
    pointers = move.to_promoted(state, memory, existing or shared)

    if existing:
        plan.notes.append(f"The team had this already, so {memory.id} is in the trash.")
        promoted = supersede.take_over(plan, shared, existing)
        trash.put(plan, memory, trash.new_version())
    elif state.indexes.get("team", memory.id):
        rename = command("mv", memory.address, "NEW")
        raise FileChangedError(f"{shared.path} already exists. Rename yours first: {rename}")
    else:
        promoted = plan.create(shared, new)
        plan.include(Change(Edit(memory.path, data, None), memory))
        if links.DISTINCT_FROM in keys:
            plan.notes.append(
                f"Left out of {links.DISTINCT_FROM}: the ids that the team does not have."
            )
    if memory.scope == "user":
        plan.notes.append("Your other projects no longer have it.")
    for pointer in pointers:
        plan.edit(*pointer, allow=True)
    if promoted.id != memory.id:
        move.move_usage(plan, memory, promoted)
    for old in replaced:
        current = state.indexes.get(old.scope, old.id)
        if current and current.address != promoted.address:
            try:
                promoted = supersede.mark(plan, current, promoted)
            except MdmemError as error:
                plan.notes.append(f"It no longer supersedes {old.id}. {error}")
    return promoted


def with_current_name(plan: Plan, memory: Memory) -> Memory:
    """Words that were edited out of a private memory must not reach the team in its name."""
    state = plan.state
    if memory.scope == "team" or memory.path.is_symlink() or not has_outdated_name(memory):
        return memory
    if privacy.why_kept_private(state, memory) or chains.successors(memory, state.indexes):
        return memory  # it is refused, under the name that the user knows
    plan.read(memory, memory.revision)
    name = validation.name_for(memory.readable_text)
    plan.notes.append("It gets a new name, since the old one has words that were edited out.")
    return move.move(plan, memory, f"{memory.id.removesuffix(memory.name)}{name}.md").memory


def _unmarking(memory: Memory) -> str:
    if tags := privacy.private_tags(memory):
        return command("set", memory.address, f"tags-={','.join(tags)}")
    if not privacy.is_marked(memory):
        return command("set", memory.address, "source=user")
    if privacy.is_marked(memory._replace(extra={})):
        return f"{command('edit', memory.address)}, and take the tag out of its text"
    if "private" in memory.extra:
        return command("set", memory.address, "private=")
    return f"{command('edit', memory.address)}, and take the key `private` out of its header"


def _for_the_team(state: StoreState, memory: Memory, together: Container[str]) -> dict[str, Any]:
    """Private ids, conversation ids and this machine's paths mean nothing to teammates."""
    project = state.locations.project
    keys: dict[str, Any] = {
        "paths": [validation.portable_path(path, project, "team") for path in memory.paths],
        "session": None,
        "branch": memory.branch if memory.type == "summary" else None,  # a summary is about it
    }
    keys = differing(memory, keys) | dict.fromkeys(memory.extra.keys() & {RENAMED, OVERRULED})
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
