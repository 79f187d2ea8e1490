"""Which memory supersedes which. Either file's mark is enough."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

from mdmem.files.errors import InvalidInputError
from mdmem.files.memory import Memory
from mdmem.search.document import link_facet
from mdmem.search.indexes import Indexes
from mdmem.state import links
from mdmem.state.links import referenced
from mdmem.state.remedies import Step

# The type of a local memory that holds the marks between a user memory and a team one.
OVERRIDE = "override"

# For each store, until it changes: by address, where each chain that was walked ends.
_ends: WeakKeyDictionary[Indexes, tuple[int, dict[str, Memory]]] = WeakKeyDictionary()


def successors(memory: Memory, indexes: Indexes) -> list[Memory]:
    """Those that directly replace it."""
    return _linked(memory, indexes, "superseded_by", "supersedes")


def predecessors(memory: Memory, indexes: Indexes) -> list[Memory]:
    return _linked(memory, indexes, "supersedes", "superseded_by")


def _linked(memory: Memory, indexes: Indexes, own_key: str, their_key: str) -> list[Memory]:
    own = (referenced(reference, memory, indexes) for reference in getattr(memory, own_key))
    linked = [*filter(None, own), *links.naming(memory, their_key, indexes)]
    return list({each.address: each for each in linked if each.address != memory.address}.values())


def rivals(memory: Memory, indexes: Indexes) -> list[tuple[Memory, Memory]]:
    """(old, rival) for each other chain's end that replaces what this memory replaces too.

    Two branches that supersede one memory leave such a fork. `distinct_from` says that it is meant.
    """
    older = _reached(memory, predecessors, indexes)
    found = {
        end.address: (old, end)
        for old in reversed(older)
        if len(successors(old, indexes)) > 1
        for end in _reached(old, successors, indexes)
        if end.address != memory.address and not is_superseded(end, indexes)
    }
    return [(old, end) for old, end in found.values() if not links.are_told_apart(memory, end)]


def _reached(
    memory: Memory, step: Callable[[Memory, Indexes], list[Memory]], indexes: Indexes
) -> list[Memory]:
    """All that lie in one direction, the nearest first."""
    found, seen = [memory], {memory.address}
    for each in found:
        new = [other for other in step(each, indexes) if other.address not in seen]
        seen.update(other.address for other in new)
        found += new
    return found[1:]


def is_superseded(memory: Memory, indexes: Indexes) -> bool:
    return bool(_is_marked(memory, indexes) or successors(memory, indexes))


def _is_marked(memory: Memory, indexes: Indexes) -> bool:
    """Its own mark counts even where the successor is gone, unless it names only itself."""
    marks = memory.superseded_by
    return bool(marks) and links.names(marks, memory, memory, indexes) != marks


def is_override(memory: Memory) -> bool:
    return memory.type == OVERRIDE and memory.scope == "local" and bool(memory.superseded_by)


def successor_ids(memory: Memory, indexes: Indexes) -> list[str]:
    """What its own link says stands in where no successor is left."""
    return [each.id for each in successors(memory, indexes)] or memory.superseded_by


def refuse_cycle(old: Memory, new: Memory, indexes: Indexes) -> None:
    if old.address == new.address:
        raise InvalidInputError(f"{old.id} cannot supersede itself. Name the other memory.")
    if old.address in (each.address for each in _reached(new, successors, indexes)):
        raise InvalidInputError(f"{old.id} already supersedes {new.id}. Remove that mark first.")


def superseding_step(old: Memory, new: Memory) -> Step:
    """The one mark that lets `new` take the place of a live `old`."""
    if old.scope == "team" != new.scope or new.scope == "local" != old.scope:
        return Step("set", new, {"supersedes+": [_typed(old, new)]})
    return Step("set", old, {"superseded_by+": [_typed(new, old)]})


def _typed(memory: Memory, holder: Memory) -> str:
    return memory.id if memory.scope == holder.scope else memory.address


def chain(memory: Memory, indexes: Indexes) -> list[Memory]:
    """The memory, its successor, and so on. A cycle ends with a memory that is already in it."""
    return _walk(memory, indexes, {})


def _walk(memory: Memory, indexes: Indexes, walked: dict[str, Memory]) -> list[Memory]:
    """The chain, as far as the first memory that was walked before."""
    path, seen = [memory], {memory.address}
    while path[-1].address not in walked and (following := _next(path[-1], indexes)):
        path.append(following)
        if following.address in seen:
            break
        seen.add(following.address)
    return path


def _next(memory: Memory, indexes: Indexes) -> Memory | None:
    following = successors(memory, indexes)
    return max(following, key=lambda each: (each.created or "", each.address), default=None)


def _end(memory: Memory, indexes: Indexes) -> Memory:
    """The last of its chain, or where the chain enters a cycle. Each link is followed only once."""
    changes, ends = _ends.get(indexes, (-1, {}))
    if changes != indexes.changes:
        ends = {}
        _ends[indexes] = indexes.changes, ends
    *earlier, last = _walk(memory, indexes, ends)
    end, is_in_cycle = ends.get(last.address, last), False
    for each in earlier:
        is_in_cycle = is_in_cycle or each.address == last.address
        ends[each.address] = each if is_in_cycle else end
    return ends.get(memory.address, end)


def current(memory: Memory, indexes: Indexes) -> Memory | None:
    """The end of its chain; None if that file is gone. A cycle has no end, so each stays itself."""
    if not is_superseded(memory, indexes):
        return memory
    end = _end(memory, indexes)
    return None if _is_marked(end, indexes) and not successors(end, indexes) else end


def broken_links(memory: Memory, indexes: Indexes) -> list[tuple[str, str, str]]:
    """(key, code, message) for each id that leads nowhere or to itself, and for a cycle."""
    problems = []
    for key in links.MARKS:
        for reference in getattr(memory, key):
            found = referenced(reference, memory, indexes)
            if found is None or found.address == memory.address:
                fault = "which is this memory itself" if found else "which is not there"
                message = f"{key} names {reference}, {fault}. Fix or remove the id"
                problems.append((key, "cycle" if found else "dangling-id", message))
    has_marks = memory.supersedes or memory.superseded_by
    if has_marks and successors(memory, indexes) and _is_in_cycle(memory, indexes):
        cycle = [memory]
        while len(cycle) < 6 and memory.address not in (each.address for each in cycle[1:]):
            cycle.append(_next(cycle[-1], indexes) or memory)
        key = "supersedes" if memory.supersedes else "superseded_by"
        shown = " → ".join(each.id for each in cycle)
        problems.append((key, "cycle", f"superseding runs in a cycle ({shown}). Remove one mark"))
    return problems


def _is_in_cycle(memory: Memory, indexes: Indexes) -> bool:
    if indexes.get(memory.scope, memory.id) == memory:
        return _end(memory, indexes) == memory
    # An unsaved text: the index does not have its marks, and `_ends` must not keep them.
    return any(
        each.address == memory.address or links.names(memory.supersedes, memory, each, indexes)
        for each in chain(memory, indexes)[1:]
    )


def mended(memory: Memory, key: str, indexes: Indexes) -> list[str]:
    """The ids under this key, with each that leads nowhere dropped, or bridged if it was mid-chain.

    Dropping B from A → B → C would bring A back, though C still supersedes it.
    """
    their_key = "supersedes" if key == "superseded_by" else "superseded_by"
    ids = []
    for reference in getattr(memory, key):
        if found := referenced(reference, memory, indexes):
            ids += [reference] if found.address != memory.address else []
            continue
        beyond = indexes.having(link_facet(their_key, reference))
        ids += sorted(
            other.id for other in beyond if referenced(other.id, memory, indexes) == other != memory
        )
    return list(dict.fromkeys(ids))
