"""The memory that a typed id means."""

from mdmem.files.discovery import STORE_NAME
from mdmem.files.errors import UnknownIdError
from mdmem.files.memory import SHARED, Memory, name_of
from mdmem.state.store_state import StoreState


def find(state: StoreState, typed: str, *, shared: bool = False) -> Memory:
    """The id of a memory that is gone still means that memory, and is no prefix of another.

    Without `shared`, the memory is one that may be changed here.
    """
    indexes = state.indexes
    scope, _, id = typed.partition(":")
    if exact := indexes.get(scope, id):
        return exact
    # The address of a memory that an opened file brought names its store.
    if scope == SHARED and (package := id.rpartition(f"/{STORE_NAME}/")[0]):
        state.include_stores_above([str(state.locations.root / package)])
    from mdmem.changes import trash  # not before, since reading by address should stay quick

    forgotten = [(entry.scope, entry.id) for entry in trash.entries(state)]
    with state.with_instructions():
        memory = indexes.find(typed, shared=shared, forgotten=forgotten)
    # The ledger also knows the files that were renamed, or that git or an editor removed.
    name = name_of(typed.removeprefix(f"{memory.scope}:").removesuffix(".md"))
    if name != memory.name and memory.name.startswith(name) and state.ledger.has_seen(name):
        raise UnknownIdError(
            f"{name} was renamed or deleted. If you mean {memory.id}, give more of its id."
        )
    return memory
