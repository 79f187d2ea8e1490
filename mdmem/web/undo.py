"""The changes that were made on the page, kept so that each can be undone."""

import secrets
from collections import deque

from mdmem.changes import trash
from mdmem.changes.plan import Change, Committed, Plan, commit
from mdmem.files.errors import InvalidInputError
from mdmem.files.memory import Memory
from mdmem.state.chains import is_override
from mdmem.store import Store

MOST_KEPT = 100
_LATEST = 10  # changes that the page may not have drawn yet


class Journal:
    """Used only inside a session of the store, which guards it."""

    def __init__(self) -> None:
        self._changes: dict[str, list[Change]] = {}
        self._latest: deque[list[Change]] = deque(maxlen=_LATEST)

    def keep(self, changes: list[Change]) -> str:
        """Returns a ticket. It is random, so that a tab from an earlier run undoes nothing else."""
        ticket = secrets.token_hex(8)
        self._changes[ticket] = changes
        self._latest.append(changes)
        if len(self._changes) > MOST_KEPT:
            del self._changes[next(iter(self._changes))]
        return ticket

    def undo(self, store: Store, ticket: str) -> Committed[None]:
        with store.session() as state:
            if ticket not in self._changes:
                raise InvalidInputError("That change can no longer be undone. Edit the memory.")
            undone = commit(state, lambda plan: _undo(plan, self._changes[ticket]))
            del self._changes[ticket]
            self._latest.append(undone.changes)
        return undone

    def explains(self, shown: str, memory: Memory) -> bool:
        """Whether the page's own changes led from the revision that it showed to this one."""
        reached = {shown}
        for changes in self._latest:
            for _, old, new in changes:
                if old and new and old.address == memory.address and old.revision in reached:
                    reached.add(new.revision)
        return memory.revision in reached


def _undo(plan: Plan, changes: list[Change]) -> None:
    """A memory that they added goes to the trash, since its text is nowhere else."""
    for change in reversed(changes):
        added = change.after if change.edit.old is None else None
        if added and not is_override(added):
            trash.put(plan, added, trash.new_version(), added.revision)
            plan.notes.append("Its text is in the trash.")
        else:
            plan.undo([change])
