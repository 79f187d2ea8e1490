"""Adding a fact: update, don't append. Only an exact restatement is merged, never a near one."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mdmem.changes import edit, privacy, supersede, trust, validation
from mdmem.changes.plan import Plan, differing
from mdmem.files import dates
from mdmem.files.editing import compose
from mdmem.files.errors import InvalidInputError
from mdmem.files.keys import LIST_KEYS, is_machine, with_defaults
from mdmem.files.memory import GUESS_BELOW, Memory
from mdmem.files.parsing import parse_memory
from mdmem.search.describing import fitting_tags
from mdmem.search.filters import checked_scope
from mdmem.similarity import neighbours
from mdmem.similarity.likeness import compare
from mdmem.similarity.neighbours import Neighbour
from mdmem.similarity.several_facts import holds_several_facts
from mdmem.state.store_state import StoreState
from mdmem.text.sentences import is_order

_RESTATED_KEYS = ("importance", "pinned", "expires")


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
    plan: Plan,
    text: str,
    keys: Mapping[str, Any],
    *,
    scope: str | None = None,
    ttl: str | None = None,
    replace: str | None = None,
    supersedes: Sequence[str] = (),
    new_id: str | None = None,
) -> tuple[str, Memory]:
    """Returns the action too. With no scope, a successor is no wider than what it replaces.

    A caller that may try again after being cut short gives `new_id`, so that it saves only once.
    """
    state = plan.state
    text = validation.checked_text(text)
    target = state.find(replace) if replace else None
    outdated = [state.find(id) for id in supersedes]
    scope = checked_scope(scope or privacy.scope_of_successor([target] if target else outdated))
    if target and target.scope != scope:
        raise InvalidInputError(f"{target.id} is in the {target.scope} scope. Leave out --scope.")
    text = edit.checked_text(plan, text, scope)
    given = {key: value for key, value in keys.items() if value is not None}
    if ttl:
        given["expires"] = dates.expiry(ttl, state.now)
    values = validation.checked_keys(given, state.locations.project, scope)
    for id in values.get("superseded_by") or ():
        state.find(id)  # an unknown one would retire the memory at once
    if is_machine(values.get("source") or ""):
        for old in filter(None, [target, *outdated]):
            trust.check_may_change_pin(trust.VERIFIED, old)

    if target:
        action, memory = "replaced", plan.edit(plan.current(target), values, text)
    elif new_id and (saved := state.indexes.get(scope, new_id)):
        action, memory = "created", saved
    elif same := _restated(state, text, scope, values):
        action, memory = "reinforced", _reinforce(plan, same, values)
    else:
        if replaced := [old.id for old in outdated if old.scope == scope]:
            values["supersedes"] = replaced
        if not outdated and is_order(text):  # as a plain fact, it would come after the call
            values.setdefault("type", "convention")
        action, memory = "created", create(plan, scope, text, values, new_id)
    plan.notes += _about_ttl(ttl, memory)
    for old in outdated:
        if old.address != memory.address:
            memory = supersede.supersede(plan, old, memory)
    return action, memory


def _about_ttl(ttl: str | None, memory: Memory) -> list[str]:
    """To many tools, 30m is half an hour."""
    if not (ttl and ttl.strip().lower().endswith("m") and memory.expires):
        return []
    return [f"In a ttl, m means months: this expires on {memory.expires[:10]}. For hours, use h."]


def create(
    plan: Plan, scope: str, text: str, values: Mapping[str, Any], id: str | None = None
) -> Memory:
    """From checked text and values. It gets a free name, and by default the date of today."""
    state = plan.state
    defaults = {"created": state.today}
    branch = state.locations.branch
    if scope == "local" and branch not in (None, "main", "master"):
        defaults["branch"] = str(branch)  # it shows on every branch, but may hold only on this one
    data = validation.encoded(compose(text, {**defaults, **values}))
    memory = _with_free_name(plan, scope, data, text, id)
    if problems := [problem for problem in memory.problems if problem.code != "conflict-markers"]:
        raise InvalidInputError(f"Not saved: {problems[0].message}.")
    return plan.create(memory, data)


def recreate(plan: Plan, scope: str, data: bytes, text: str) -> Memory:
    """Puts back a file that was deleted, under a new name that is made from `text`."""
    memory = _with_free_name(plan, scope, data, validation.checked_text(text))
    return plan.save(memory, None, data)


def _with_free_name(
    plan: Plan, scope: str, data: bytes, text: str, id: str | None = None
) -> Memory:
    folder = plan.state.locations.folder(scope)
    while id is None or plan.exists(folder / f"{id}.md"):
        id = validation.name_for(text)
    return parse_memory(data, id=id, scope=scope, folder=str(folder))


def _restated(state: StoreState, text: str, scope: str, values: Mapping[str, Any]) -> Memory | None:
    """Each conversation has a summary of its own, even where two read the same."""
    same = neighbours.same_fact(state, text, scope)
    is_another_summary = (
        same
        and values.get("type") == "summary"
        and values.get("session") not in (None, same.session)
    )
    return None if is_another_summary else same


def _reinforce(plan: Plan, memory: Memory, values: Mapping[str, Any]) -> Memory:
    """It counts as use. Only a person's restatement changes the file, and never weakens it."""
    plan.records.append(lambda: plan.state.record_use([memory]))
    restated = with_defaults({key: value for key, value in values.items() if value is not None})
    if is_machine(restated["source"]) or restated["confidence"] < GUESS_BELOW:
        return memory
    keys = {key: values[key] for key in _RESTATED_KEYS if values.get(key)}
    if plan.allow_credentials:
        keys |= validation.credential_waiver(memory.scope, memory.text)
    for key in sorted(LIST_KEYS & values.keys()):
        keys[key] = list(dict.fromkeys([*getattr(memory, key), *restated[key]]))
    if memory.is_guess or (memory.layer, restated["layer"]) == ("short", "long"):
        keys |= edit.confirmation(plan.state, memory)
    keys = differing(memory, keys)
    return plan.edit(memory, keys) if keys else memory


def with_advice(state: StoreState, action: str, memory: Memory, notes: Sequence[str]) -> Added:
    """What to tell of a memory that was added, after the plan's own notes."""
    hits = neighbours.nearby(state, memory)
    hints = list(notes)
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
