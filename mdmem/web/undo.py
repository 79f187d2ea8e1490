"""The changes that were made on the page, kept so that each can be undone."""

import secrets
from collections import deque

from mdmem.changes.plan import Change
from mdmem.files.errors import InvalidInputError
from mdmem.files.memory import Memory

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

    def changes(self, ticket: str) -> list[Change]:
        if ticket not in self._changes:
            raise InvalidInputError("That change can no longer be undone. Edit the memory.")
        return self._changes[ticket]

    def note_undone(self, ticket: str, inverse: list[Change]) -> None:
        del self._changes[ticket]
        self._latest.append(inverse)

    def explains(self, shown: str, memory: Memory) -> bool:
        """Whether the page's own changes led from the revision that it showed to this one."""
        reached = {shown}
        for changes in self._latest:
            for _, old, new in changes:
                if old and new and old.address == memory.address and old.revision in reached:
                    reached.add(new.revision)
        return memory.revision in reached
