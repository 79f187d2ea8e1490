"""Finding the store for each call: it may be made, moved or removed while the server runs."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from mdmem.files.discovery import find_store, upwards
from mdmem.files.errors import NoStoreError
from mdmem.hosts import project_variables
from mdmem.store import Store


class Opener:
    """Keeps one watching Store, for as long as the same folder is found."""

    def __init__(self, given: str | None) -> None:
        self._given = given
        named = [os.environ.get(name, "") for name in project_variables()]
        self._starts = [*filter(os.path.isdir, named), os.getcwd()]
        self._store: Store | None = None
        self._guard = threading.RLock()

    @contextmanager
    def opened(self, roots: Sequence[str] = ()) -> Iterator[Store]:
        with self._guard:
            folder = self.find(roots)
            if self._store is None or str(self._store.locations.team) != folder:
                self.close()
                self._store = Store(folder, watch=True)
            yield self._store

    def close(self) -> None:
        with self._guard:
            if self._store:
                self._store.close()
            self._store = None

    def find(self, roots: Sequence[str] = ()) -> str:
        """The client's `roots` follow it into a worktree. Of several, the usual store's wins."""
        found = self._stores(roots)
        usual = self._stores(self._starts)[:1]
        if usual and (usual[0] in found or not found):
            return usual[0]
        return found[0] if found else find_store(self._given, self._starts[0])

    def _stores(self, starts: Sequence[str]) -> list[str]:
        stores = []
        for start in starts:
            given = self._given and os.path.expanduser(self._given)
            if given:  # shared settings name it from the project's root, and a host may start below
                places = [os.path.join(folder, given) for folder in upwards(start)]
                given = next(filter(os.path.isdir, places), places[0])
            with suppress(NoStoreError):
                stores.append(find_store(given, start))
        return stores
