"""Undoing a change made on the page, byte for byte, unless its files have changed since."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from mdmem.files.errors import FileChangedError, InvalidInputError, MdmemError, UnknownIdError
from mdmem.files.memory import Memory
from mdmem.state.remedies import Step
from mdmem.store import Store

MOST_KEPT = 100


class Edit(NamedTuple):
    before: Memory
    after: Memory
    old_bytes: bytes
    new_bytes: bytes


@dataclass
class Change:
    # Random, so that a tab left from an earlier run cannot undo another change.
    ticket: str = field(default_factory=lambda: secrets.token_hex(8))
    edited: list[Edit] = field(default_factory=list)
    added: list[Memory] = field(default_factory=list)
    removed: list[Memory] = field(default_factory=list)

    def to_json(self) -> dict[str, object]:
        return {
            "undo": self.ticket if self.edited or self.added or self.removed else None,
            "revised": [[old.address, old.revision, new.revision] for old, new, *_ in self.edited],
            "removed": [memory.address for memory in self.removed],
        }


class Journal:
    """Every method works inside a session of the store, which also guards the journal."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._changes: dict[str, Change] = {}

    @contextmanager
    def recording(self, may_change: Iterable[Memory] = ()) -> Iterator[Change]:
        """Notes how these memories are edited or forgotten. The block lists those that it adds."""
        store = self._store
        with store.session():
            change = Change()
            before = {memory.address: (memory, self._bytes(memory)) for memory in may_change}
            yield change
            after = self._current(old for old, _ in before.values())
            for old, old_bytes in before.values():
                if (new := after.get(old.address)) is None:
                    change.removed.append(old)
                elif old_bytes is not None and new.revision != old.revision:
                    change.edited.append(Edit(old, new, old_bytes, store.read_file(new.address)))
            self._changes[change.ticket] = change
            if len(self._changes) > MOST_KEPT:
                del self._changes[next(iter(self._changes))]

    def undo(self, ticket: str) -> Change:
        """Returns what the undo itself changed."""
        store = self._store
        with store.session():
            change = self._changes.get(ticket)
            if change is None:
                raise InvalidInputError("That change can no longer be undone. Edit the memory.")
            self._refuse_if_changed([*change.added, *(edit.after for edit in change.edited)])
            versions = self._trash_versions(change.removed)
            undone = Change()
            store.apply([Step("forget", memory) for memory in change.added])
            undone.removed, change.added = change.added, []
            store.apply([Step("restore", m, version=versions[m.address]) for m in change.removed])
            change.removed.clear()
            while change.edited:
                before, after, old_bytes, new_bytes = change.edited[-1]
                store.overwrite(after.address, new_bytes, old_bytes)
                undone.edited.append(Edit(after, before, new_bytes, old_bytes))
                change.edited.pop()
            del self._changes[ticket]
            return undone

    def _refuse_if_changed(self, memories: list[Memory]) -> None:
        revisions = {address: each.revision for address, each in self._current(memories).items()}
        for memory in memories:
            if revisions.get(memory.address) != memory.revision:
                raise FileChangedError(
                    f"{memory.id} has changed since, so nothing was undone. Edit it instead."
                )

    def _trash_versions(self, memories: list[Memory]) -> dict[str, str]:
        """By address, the version in the trash that holds the very bytes that were forgotten."""
        trash = reversed(self._store.trash() if memories else [])
        held = {(each.memory.address, each.memory.revision): each.version for each in trash}
        taken = self._current(memories)
        for memory in memories:
            if (memory.address, memory.revision) not in held:
                raise UnknownIdError(f"{memory.id} has left the trash, so nothing was undone.")
            if memory.address in taken:
                raise FileChangedError(
                    f"Another memory is now named {memory.id}, so nothing was undone. "
                    "Restore it from the trash, which gives it a free name."
                )
        return {memory.address: held[memory.address, memory.revision] for memory in memories}

    def _current(self, memories: Iterable[Memory]) -> dict[str, Memory]:
        """By address, those that still exist, as they are now."""
        addresses = frozenset(memory.address for memory in memories)
        found = self._store.list(all=True, addresses=addresses) if addresses else []
        return {memory.address: memory for memory in found}

    def _bytes(self, memory: Memory) -> bytes | None:
        # The store will not edit a file that it cannot read, so there is no edit to undo.
        with suppress(MdmemError):
            return self._store.read_file(memory.address)
        return None
