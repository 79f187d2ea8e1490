"""The changes that were made on the page, kept so that each can be undone."""

import secrets

from mdmem.changes.plan import Change
from mdmem.files.errors import InvalidInputError

MOST_KEPT = 100


class Journal:
    """Used only inside a session of the store, which guards it."""

    def __init__(self) -> None:
        self._changes: dict[str, list[Change]] = {}

    def keep(self, changes: list[Change]) -> str:
        """Returns a ticket. It is random, so that a tab from an earlier run undoes nothing else."""
        ticket = secrets.token_hex(8)
        self._changes[ticket] = changes
        if len(self._changes) > MOST_KEPT:
            self.drop(next(iter(self._changes)))
        return ticket

    def changes(self, ticket: str) -> list[Change]:
        if ticket not in self._changes:
            raise InvalidInputError("That change can no longer be undone. Edit the memory.")
        return self._changes[ticket]

    def drop(self, ticket: str) -> None:
        del self._changes[ticket]
