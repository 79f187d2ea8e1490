"""Adding a fact: update, don't append. Only an exact restatement is merged, never a near one."""

from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mdmem.changes import changing, lookup, privacy, superseding, validation
from mdmem.changes.superseding import Merged, left_behind
from mdmem.files import dates
from mdmem.files.editing import compose
from mdmem.files.errors import InvalidInputError, MdmemError
from mdmem.files.keys import LIST_KEYS, is_machine, with_defaults
from mdmem.files.memory import GUESS_BELOW, Memory
from mdmem.files.parsing import parse_memory
from mdmem.files.writing import Writer, writing
from mdmem.search.describing import fitting_tags
from mdmem.search.filters import checked_scope
from mdmem.similarity import neighbours
from mdmem.similarity.likeness import compare
from mdmem.similarity.neighbours import Neighbour
from mdmem.similarity.several_facts import holds_several_facts
from mdmem.state.store_state import StoreState

_RESTATED_KEYS = ("importance", "pinned", "expires", validation.ALLOW_CREDENTIALS)


class Added(NamedTuple):
    action: str  # created, reinforced or replaced
    memory: Memory
    neighbours: list[Neighbour]
    suggested_tags: list[str]
    hints: list[str]

    @property
    def id(self) -> str:
        return self.memory.id

    @property
    def path(self) -> Path:
        return self.memory.path

    @property
    def similar(self) -> list[Memory]:
        return [neighbour.memory for neighbour in self.neighbours]

    def to_json(self) -> dict[str, Any]:
        return {
            "action": self.action,
            "memory": self.memory.to_json(),
            "similar": [neighbour.to_json() for neighbour in self.neighbours],
            "suggested_tags": self.suggested_tags,
            "hints": self.hints,
        }


def add(
    state: StoreState,
    text: str,
    keys: Mapping[str, Any],
    *,
    scope: str | None = None,
    ttl: str | None = None,
    replace: str | None = None,
    supersedes: Sequence[str] = (),
    allow_credentials: bool = False,
    new_id: str | None = None,
    dry_run: bool = False,
) -> Added:
    """With no scope, a successor is no more widely shared than what it replaces.

    A caller that may try again after being cut short gives `new_id`, so that it saves only once.
    A `dry_run` tells whether the text would be created or reinforced.
    """
    text = validation.checked_text(text)
    target = lookup.find(state, replace) if replace else None
    outdated = [lookup.find(state, id) for id in supersedes]
    scope = checked_scope(scope or privacy.scope_of_successor([target] if target else outdated))
    if target and target.scope != scope:
        raise InvalidInputError(f"{target.id} is in the {target.scope} scope. Leave out --scope.")
    given = {key: value for key, value in keys.items() if value is not None}
    if ttl:
        given["expires"] = dates.expiry(ttl, state.now)
    values = validation.checked_keys(given, state.locations.project, scope)
    for id in values.get("superseded_by") or ():
        lookup.find(state, id)  # an unknown one would retire the memory at once
    written = f"{text}\n{changing.keys_as_text(values)}"
    if allow_credentials:
        values |= validation.credential_waiver(scope, written)
    else:
        validation.refuse_credentials(written)

    if dry_run:
        if same := _restated(state, text, scope, values):
            return _with_advice(state, "reinforced", same)
        return _with_advice(state, "created", _new_file(state, scope, text, values)[0])
    with writing(state.locations, scope, state.lock_seconds) as writer:
        # Again under the lock: another process may just have added the same fact.
        state.refresh_scope(scope)
        if target:
            action = "replaced"
            memory = changing.rewrite(state, writer, target, lambda _: values, text=text)
        elif new_id and (saved := state.indexes.get(scope, new_id)):
            action, memory = "created", saved
        elif same := _restated(state, text, scope, values):
            action, memory = "reinforced", _reinforce(state, writer, same, values)
        else:
            if replaced := [old.id for old in outdated if old.scope == scope]:
                values["supersedes"] = replaced
            action, memory = "created", create(state, writer, scope, text, values, new_id)
    hints = _about_ttl(ttl, memory)
    for old in outdated:
        if old.address != memory.address:
            memory, notes = _retire(state, old, memory)
            hints += notes
    state.record_arrivals()
    added = _with_advice(state, action, memory)
    return added._replace(hints=[*hints, *added.hints])


def _retire(state: StoreState, old: Memory, saved: Memory) -> Merged:
    try:
        if superseding.repeats(old, saved):
            return superseding.merge(state, old, saved)
        return Merged(superseding.mark(state, old, saved), left_behind(old, saved))
    except MdmemError as error:
        raise type(error)(f"{saved.id} was saved, but {old.id} is not retired. {error}") from None


def _about_ttl(ttl: str | None, memory: Memory) -> list[str]:
    """To many tools, 30m is half an hour."""
    if not (ttl and ttl.strip().lower().endswith("m") and memory.expires):
        return []
    return [f"In a ttl, m means months: this expires on {memory.expires[:10]}. For hours, use h."]


def create(
    state: StoreState,
    writer: Writer,
    scope: str,
    text: str,
    values: Mapping[str, Any],
    id: str | None = None,
    *,
    together: Container[str] = (),
) -> Memory:
    """Writes a new file from checked text and values. `together` is for `refuse_private_ids`."""
    memory, data = _new_file(state, scope, text, values, id)
    privacy.refuse_private_ids(state, memory, together=together)
    writer.create(memory.id, data)
    state.reread(scope, memory.id)
    return memory


def _new_file(
    state: StoreState, scope: str, text: str, values: Mapping[str, Any], id: str | None = None
) -> tuple[Memory, bytes]:
    """Under a free name, and dated today unless the values say otherwise."""
    folder = state.locations.folder(scope)
    defaults = {"created": state.today}
    branch = state.locations.branch
    if scope == "local" and branch not in (None, "main", "master"):
        defaults["branch"] = str(branch)  # it shows on every branch, but may hold only on this one
    data = validation.encoded(compose(text, {**defaults, **values}))
    while id is None or (folder / f"{id}.md").exists():
        id = validation.name_for(text)
    memory = parse_memory(data, id=id, scope=scope, folder=str(folder))
    if problems := [problem for problem in memory.problems if problem.code != "conflict-markers"]:
        raise InvalidInputError(f"Not saved: {problems[0].message}.")
    return memory, data


def _restated(state: StoreState, text: str, scope: str, values: Mapping[str, Any]) -> Memory | None:
    """Each conversation has a summary of its own, even where two read the same."""
    same = neighbours.same_fact(state, text, scope)
    is_another_summary = (
        same
        and values.get("type") == "summary"
        and values.get("session") not in (None, same.session)
    )
    return None if is_another_summary else same


def _reinforce(
    state: StoreState, writer: Writer, memory: Memory, values: Mapping[str, Any]
) -> Memory:
    """It counts as use. Only a person's restatement changes the file, and never weakens it."""
    state.record_use([memory])
    restated = with_defaults({key: value for key, value in values.items() if value is not None})
    if is_machine(restated["source"]) or restated["confidence"] < GUESS_BELOW:
        return memory

    def changes(fresh: Memory) -> dict[str, Any]:
        keys = {key: values[key] for key in _RESTATED_KEYS if values.get(key)}
        for key in sorted(LIST_KEYS & values.keys()):
            keys[key] = list(dict.fromkeys([*getattr(fresh, key), *restated[key]]))
        is_raised = (fresh.layer, restated["layer"]) == ("short", "long")
        if fresh.is_guess or is_raised:
            keys |= changing.confirmation(state, fresh)
        return changing.differing(fresh, keys)

    return changing.rewrite(state, writer, memory, changes) if changes(memory) else memory


def _with_advice(state: StoreState, action: str, memory: Memory) -> Added:
    hits = neighbours.nearby(state, memory)
    hints = []
    if action != "reinforced" and memory.type != "summary" and holds_several_facts(memory.text):
        hints.append("This holds several facts. One fact a memory is easier to find and to retire.")
    hints += _about_shared_stores(memory, [hit.memory for hit in hits])
    tags = fitting_tags(memory, hits, state.indexes)
    return Added(action, memory, neighbours.similar(memory, hits), tags, hints)


def _about_shared_stores(memory: Memory, nearby: list[Memory]) -> list[str]:
    """Agents are given both, and the other cannot be retired from here."""
    compared = ((other, compare(memory, other)) for other in nearby if other.origin)
    return [
        f"This may {likeness.verb} {other.address} ({likeness.reason}), which is read-only here."
        for other, likeness in compared
        if likeness and likeness.relation != "similar"
    ][: neighbours.MOST_NEIGHBOURS]
