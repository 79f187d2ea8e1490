"""Several files change together, or are put back as they were."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from mdmem.files.errors import MdmemError, WriteError
from mdmem.files.memory import SCOPES, Memory
from mdmem.files.writing import Writer, explained, writing
from mdmem.state.store_state import StoreState


class Transaction:
    """Get one from `transaction`, which holds the locks."""

    def __init__(self, state: StoreState, writers: dict[str, Writer]) -> None:
        self._state = state
        self._writers = writers
        self._done: list[tuple[Memory, Callable[[], object]]] = []

    def create(self, memory: Memory, data: bytes) -> None:
        writer = self._writers[memory.scope]
        undo = partial(writer.remove, memory.id, data)
        self._do(memory, partial(writer.create, memory.id, data), undo)

    def replace(self, memory: Memory, old: bytes, new: bytes) -> None:
        if new != old:
            replace = partial(self._writers[memory.scope].replace, memory.id)
            self._do(memory, partial(replace, old, new), partial(replace, new, old))

    def remove(self, memory: Memory, old: bytes) -> None:
        writer = self._writers[memory.scope]
        undo = partial(writer.create, memory.id, old)
        self._do(memory, partial(writer.remove, memory.id, old), undo)

    def move(self, memory: Memory, destination: Path) -> None:
        move = self._writers[memory.scope].move
        undo = partial(move, destination, memory.path)
        self._do(memory, partial(move, memory.path, destination), undo)

    def rename(self, memory: Memory, moved: Memory) -> None:
        """Makes any new folder. On a case-blind disk, the new name may be this very file."""
        if not moved.path.exists():
            self._writers[memory.scope].vacant_path(moved.id)
        self.move(memory, moved.path)

    def _do(self, memory: Memory, change: Callable[[], object], undo: Callable[[], object]) -> None:
        with explained(f"change {memory.address}"):
            change()
        self._done.append((memory, undo))
        self._state.reread(memory.scope, memory.id)

    def undo(self) -> list[str]:
        """Returns the files that could not be put back."""
        changed = []
        for memory, undo in reversed(self._done):
            try:
                undo()
            except (OSError, MdmemError):
                changed.append(str(memory.path))
            self._state.reread(memory.scope, memory.id)
        return changed


@contextmanager
def transaction(state: StoreState, scopes: Iterable[str]) -> Iterator[Transaction]:
    """A crash is not undone, so order the changes such that one leaves two copies, never none."""
    with ExitStack() as locks:
        writers = {
            scope: locks.enter_context(writing(state.locations, scope))
            for scope in sorted(set(scopes), key=SCOPES.index)  # one order, so no deadlock
        }
        changes = Transaction(state, writers)
        try:
            yield changes
        except BaseException as error:
            if changed := changes.undo():
                raise WriteError(f"{error} These stay changed: {', '.join(changed)}") from error
            raise
