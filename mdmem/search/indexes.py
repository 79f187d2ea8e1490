"""The indexes of the three scopes and of any shared stores, seen as one."""

import math
from collections.abc import Callable, Iterator, Sequence

from mdmem.files.errors import InvalidInputError, UnknownIdError
from mdmem.files.locations import Locations
from mdmem.files.memory import SCOPES, SHARED, Memory, name_of
from mdmem.files.shell import command
from mdmem.search.scope_index import ProgressCallback, ScopeIndex
from mdmem.search.scoring import rarity
from mdmem.text.lines import some_of
from mdmem.text.scripts import composed

Ids = Sequence[tuple[str, str]]  # (scope, id)


class Indexes:
    """Searches and facets include shared stores. Listing and changing memories do not."""

    shared: Sequence[ScopeIndex] = ()  # other stores, the nearest first, and then the sources

    def __init__(self, locations: Locations, progress: ProgressCallback | None = None) -> None:
        self.scopes = {scope: ScopeIndex(locations, scope, progress) for scope in locations.scopes}
        self.all = [each.index for each in self.scopes.values()]

    def __len__(self) -> int:
        return sum(map(len, self.all))

    @property
    def searched(self) -> list[ScopeIndex]:
        return [*self.scopes.values(), *self.shared]

    @property
    def changes(self) -> int:
        return sum(each.changes for each in self.searched)

    def share(self, shared: Sequence[ScopeIndex]) -> None:
        self.shared = shared
        self.all = [each.index for each in self.searched]

    def store_of(self, memory: Memory) -> ScopeIndex:
        distance = self.distance(memory)
        return self.shared[distance - 1] if distance else self.scopes[memory.scope]

    def distance(self, memory: Memory) -> int:
        """0 for this store's own, and more for each further store. The nearer wins a tie."""
        holders = (at for at, each in enumerate(self.shared, 1) if each.holds(memory))
        return next(holders) if memory.origin else 0

    def frequency(self, term: str) -> int:
        return sum(len(index.postings.get(term)) for index in self.all if index.slots) // 2

    def rarity(self, term: str) -> float:
        return rarity(self.frequency(term), len(self))

    def distinctness(self, term: str) -> float:
        """1 for a term that one memory has, less for a common one, and 0 for one that none has."""
        frequency = self.frequency(term)
        return 1 - math.log(frequency) / math.log(len(self) + 30) if frequency else 0

    def memories(self, scope: str | None = None) -> Iterator[Memory]:
        """Of one scope, which may be `shared`, or else of the store's own three."""
        for index in self.all:
            if index.scope in ([scope] if scope else SCOPES):
                yield from map(index.memory, sorted(index.slots))

    def having(self, term: str) -> list[Memory]:
        found = [memory for index in self.all for memory in index.having(term)]
        return sorted(found, key=lambda memory: (self.distance(memory), memory.address))

    def get(self, scope: str, id: str) -> Memory | None:
        return self.scopes[scope].index.get(id) if scope in self.scopes else None

    def find(self, typed: str, *, shared: bool = False, forgotten: Ids = ()) -> Memory:
        """Without `shared`, the memory is one that may be changed here."""
        scope, _, id = typed.partition(":")
        if exact := self.get(scope, id):
            return exact
        own = [(scope, id) for scope, each in self.scopes.items() for id in each.index.slots]
        others = {
            (SHARED, each.qualified(id)): (each, id)
            for each in self.shared
            for id in each.index.slots
        }
        scope, id = pick_id(typed, [*own, *others], "Run `mdmem list` to see the ids.", forgotten)
        if scope != SHARED:
            return self.scopes[scope].index.memory(id)
        store, id = others[scope, id]
        memory = store.index.memory(id)
        if not shared:
            raise read_only(memory)
        return memory

    def save(self) -> None:
        for scope_index in self.searched:
            scope_index.save()


def read_only(memory: Memory) -> InvalidInputError:
    if memory.is_source:
        remedy = f"is read in place. To change it, edit {memory.origin}:{memory.line}"
    else:
        remedy = "belongs to another store, and is read-only here. "
        remedy += f"To change it, pass --dir {memory.folder}"
    return InvalidInputError(f"{memory.id} {remedy}")


def pick_id(typed: str, known: Ids, advice: str, forgotten: Ids = ()) -> tuple[str, str]:
    """The (scope, id) meant by an id, a file name, a prefix of either, or `scope:id`.

    The whole id of a `forgotten` memory is never taken as a prefix of another id.
    Ids are only ever looked up, never joined to a folder, so none can lead out of the store.
    """
    wanted = composed(typed).strip().strip("[]").replace("\\", "/")
    scope, _, rest = wanted.partition(":")
    is_file_name = any(id == wanted for _, id in known) and (scope, rest) not in known
    if scope in (*SCOPES, SHARED) and rest and not is_file_name:
        wanted, known = rest, [pair for pair in known if pair[0] == scope]
        forgotten = [pair for pair in forgotten if pair[0] == scope]
    bare = wanted.removesuffix(".md").rpartition(".memory/")[2]
    near = [pair for pair in known if bare in composed(pair[1])] if bare else []
    fits: list[Callable[[str], bool]] = [
        lambda id: id == wanted,
        lambda id: id == bare,
        lambda id: id.endswith(f"/{bare}"),
        lambda id: id.startswith(bare) or name_of(id).startswith(bare),
    ]
    for fit in fits:
        matches = [pair for pair in near if fit(composed(pair[1]))]
        matches = sorted(pair for pair in matches if pair[0] != SHARED) or matches
        if any(fit(composed(id)) for _, id in forgotten) and fit is not fits[-1] and not matches:
            raise UnknownIdError(
                f"{typed} is in the trash. `{command('restore', typed)}` brings it back."
            )
        if len(matches) == 1:
            return matches[0]
        if matches:
            choices = some_of((f"{scope}:{id}" for scope, id in matches), 5)
            raise UnknownIdError(f"{typed!r} could be {choices}. Give more of the id.")
    raise UnknownIdError(f"No memory has the id {typed[:200]!r}. {advice}")
