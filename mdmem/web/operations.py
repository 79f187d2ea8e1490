"""The plans that only the page makes."""

from collections.abc import Mapping, Sequence
from typing import Any

from mdmem.changes import add, edit, supersede, trash, validation
from mdmem.changes.plan import Change, Plan
from mdmem.changes.privacy import scope_of_successor
from mdmem.files.errors import UnknownIdError
from mdmem.files.keys import KEYS
from mdmem.files.memory import Memory
from mdmem.search.filters import checked_scope
from mdmem.state.chains import is_override


def replace(
    plan: Plan,
    original: Memory,
    text: str,
    keys: Mapping[str, Any],
    scope: str | None,
    outdated: Sequence[Memory],
) -> Memory:
    """Saves what a form showed that began as a copy of `original`.

    Unlike `add`, it takes back no key that was cleared, and saves a text that is the same.
    """
    scope = checked_scope(scope or scope_of_successor([original, *outdated]))
    values = validation.checked_keys(keys, plan.state.locations.project, scope)
    new = add.create(plan, scope, edit.checked_text(plan, text, scope), values)
    carried = supersede.inheritance(original, new).carried
    in_form = {*KEYS, *keys}
    if unseen := {key: value for key, value in carried.items() if key.rstrip("+") not in in_form}:
        new = edit.update(plan, new, keys=unseen)
    for old in outdated:
        plan.notes += supersede.left_behind(old, new) if old.address != original.address else []
        new = supersede.mark(plan, old, new)
    return new


def restore(plan: Plan, wanted: Sequence[tuple[str, str | None]]) -> Memory:
    """Takes addresses with versions, and returns the first. With no version, the latest."""
    versions: dict[tuple[str, str | None], trash.Trashed] = {}
    for entry in reversed(trash.contents(plan.state)):
        versions[entry.memory.address, entry.version] = versions[entry.memory.address, None] = entry
    restored = []
    for address, version in wanted:
        if not (found := versions.get((address, version))):
            raise UnknownIdError(f"{address[:200]!r} is not in the trash. It may be back.")
        restored.append(trash.restore(plan, found.memory, found.version, free_name=True))
    return restored[0]


def undo(plan: Plan, changes: Sequence[Change]) -> None:
    """A memory that they added goes to the trash, since its text is nowhere else."""
    for change in reversed(changes):
        added = change.after if change.edit.old is None else None
        if added and not is_override(added):
            trash.put(plan, added, trash.new_version(), added.revision)
            plan.notes.append("Its text is in the trash.")
        else:
            plan.undo([change])
