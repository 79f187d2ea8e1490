"""What a name in a memory's text or header refers to, and what refers to a memory."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from mdmem.files.keys import KEYS
from mdmem.files.locations import Locations
from mdmem.files.memory import SCOPES, Memory, name_of
from mdmem.search.document import OVERRULES, link_facet, link_name
from mdmem.search.indexes import Indexes
from mdmem.search.scope_index import ScopeIndex
from mdmem.text.lines import replaced
from mdmem.text.markdown import NOTE_LINK, linked_notes, wiki_links, without_code
from mdmem.text.scripts import composed

MARKS = ("supersedes", "superseded_by")
DISTINCT_FROM = "distinct_from"
ID_KEYS = (*MARKS, DISTINCT_FROM)

_names: WeakKeyDictionary[ScopeIndex, tuple[int, dict[str, list[str]]]] = WeakKeyDictionary()


class Link(NamedTuple):
    name: str  # as it stands between the brackets, or a Markdown link's target
    memory: Memory | None  # None for a dead link

    def to_json(self) -> dict[str, Any]:
        memory = self.memory
        return {"name": self.name, "id": memory and memory.id, "address": memory and memory.address}


class DeadLink(NamedTuple):
    span: tuple[int, int]
    name: str  # without .md
    words: str  # its label, or else its name
    is_wiki: bool  # `[[name]]`, not `[label](name.md)`


def links_of(memory: Memory, indexes: Indexes) -> list[Link]:
    """A Markdown link that leads to no memory is left out: it may be to any file."""
    named = [Link(name, linked(name, memory, indexes)) for name in memory.links]
    return named + [link for link in markdown_links(memory, indexes) if link.memory]


def markdown_links(memory: Memory, indexes: Indexes) -> Iterator[Link]:
    store = indexes.store_of(memory)
    for target, path in linked_notes(memory.text).items():
        id = posixpath.normpath(posixpath.join(posixpath.dirname(memory.id), path))
        found = _in_store(id, store)
        # Obsidian writes only the name, or the path from the top, for a note in any folder.
        is_meant = found and ("/" not in path or composed(found.id) in map(composed, (id, path)))
        yield Link(target, found if is_meant else None)


def dead_links(text: str, holder: Memory, indexes: Indexes, locations: Locations) -> list[DeadLink]:
    """In the text of the holder, or of its file."""
    found = []
    for link in wiki_links(text):
        if not linked(name := link[1].removesuffix(".md"), holder, indexes):
            found.append(DeadLink(link.span(), name, link[2].partition("|")[2] or link[1], True))
    unlinked = {target for target, memory in markdown_links(holder, indexes) if not memory}
    for link in re.finditer(NOTE_LINK, without_code(text)) if unlinked else ():
        if link["target"] in unlinked and _is_missing_note(link["target"], holder, locations):
            label = text[slice(*link.span("label"))]
            found.append(DeadLink(link.span(), link["target"].removesuffix(".md"), label, False))
    return sorted(found)


def _is_missing_note(target: str, holder: Memory, locations: Locations) -> bool:
    """Whether it leads into a folder of the store, and to no file from there or from above."""
    from urllib.parse import unquote

    path = unquote(target)
    file = Path(os.path.normpath(holder.path.parent / path))
    if not (file.is_relative_to(holder.folder) and os.path.isdir(file.parent)):
        return False
    above = (each for each in locations.team.parents if each.is_relative_to(locations.root))
    return not any(map(os.path.lexists, [file, *(folder / path for folder in above)]))


def without_dead_links(memory: Memory, indexes: Indexes, locations: Locations) -> str:
    """Its text, with each dead link as plain words."""
    dead = dead_links(memory.text, memory, indexes, locations)
    return replaced(memory.text, ((*link.span, link.words) for link in dead))


def backlinks(memory: Memory, indexes: Indexes) -> list[Memory]:
    holders = _holders(memory, "links", [*names_of(memory), *memory.aliases], indexes)
    return [
        each
        for each in holders
        if any(found and found.address == memory.address for _, found in links_of(each, indexes))
    ]


def naming(memory: Memory, key: str, indexes: Indexes) -> list[Memory]:
    """The other memories that refer to it under this key."""
    holders = _holders(memory, key, names_of(memory), indexes)
    return [each for each in holders if names(getattr(each, key), each, memory, indexes)]


def _holders(memory: Memory, key: str, spellings: list[str], indexes: Indexes) -> list[Memory]:
    """Those that have one of these names under the key, whichever memory they mean by it."""
    facets = [link_facet(key, name) for name in spellings]
    facets += [OVERRULES + memory.checksum] if key == "supersedes" else []
    holders = {
        other.address: other
        for facet in filter(indexes.frequency, facets)
        for other in indexes.having(facet)
    }
    holders.pop(memory.address, None)
    return list(holders.values())


def names_of(memory: Memory) -> list[str]:
    """Its file's, and the one that notes from other tools have in their header."""
    stated = memory.extra.get("name")
    return [link_name(each) for each in (memory.id, stated) if isinstance(each, str)]


def items_under(key: str, memory: Memory) -> list[str]:
    """The list under a known key, or under `distinct_from`."""
    if key != DISTINCT_FROM:
        return list(getattr(memory, key))
    try:
        return list(KEYS["supersedes"].read(memory.extra.get(key, [])))
    except ValueError:
        return []


def are_told_apart(first: Memory, second: Memory) -> bool:
    """Whether either names the other under `distinct_from`."""
    return any(
        link_name(id) in names_of(other)
        for holder, other in ((first, second), (second, first))
        for id in items_under(DISTINCT_FROM, holder)
    )


def references_in(memory: Memory) -> Iterator[tuple[str, str]]:
    """(key, reference) for each memory that it names. The key of a `[[link]]` is "text"."""
    yield from ((key, reference) for key in ID_KEYS for reference in items_under(key, memory))
    yield from (("text", name) for name in memory.links)


def referenced(reference: str, holder: Memory, indexes: Indexes) -> Memory | None:
    """Looks in the holder's own scope first. A team file can refer only to the team's files."""
    if holder.origin:
        return _in_store(reference, indexes.store_of(holder))
    scopes = ["team"] if holder.scope == "team" else [holder.scope, *SCOPES]
    found, former = in_scopes(reference, scopes, indexes), holder.former_ids
    checksum = holder.scope == "local" and holder.overruled.get(reference.removeprefix("team:"))
    while not found and (reference := former.pop(reference.removeprefix("team:"), "")):
        found = in_scopes(reference, ["team"], indexes)  # on a branch that lacks the rename
    if checksum and not found:  # a teammate may have renamed it
        return next((each for each in indexes.memories("team") if each.checksum == checksum), None)
    return found


def linked(name: str, holder: Memory, indexes: Indexes) -> Memory | None:
    """A `[[link]]` may also lead to a shared store. One in a shared store leads only upwards."""
    if found := referenced(name, holder, indexes):
        return found
    stores = [
        store
        for store in (indexes.scopes["team"], *indexes.shared)
        if not holder.origin or Path(store.index.folder).parent in Path(holder.folder).parents
    ]
    by_name = (_in_store(name, store) for store in stores)
    by_alias = (_with_alias(name, store) for store in (indexes.store_of(holder), *stores))
    return next(filter(None, chain(by_name, by_alias)), None)


def _with_alias(name: str, store: ScopeIndex) -> Memory | None:
    found = list(store.index.having(link_facet("alias", name)))
    return found[0] if len(found) == 1 else None


def names(references: list[str], holder: Memory, memory: Memory, indexes: Indexes) -> list[str]:
    """Those of the holder's references that lead to this memory."""
    own = names_of(memory)
    follows_renames = holder.former_ids or memory.checksum in holder.overruled.values()
    likely = [each for each in references if link_name(each) in own or follows_renames]
    found = ((each, referenced(each, holder, indexes)) for each in likely)
    return [reference for reference, each in found if each and each.address == memory.address]


def in_scopes(reference: str, scopes: Sequence[str], indexes: Indexes) -> Memory | None:
    """By id or by address."""
    stated, _, id = reference.partition(":")
    if stated in SCOPES and not any(indexes.get(scope, reference) for scope in scopes):
        reference, scopes = id, [stated] if stated in scopes else []
    stores = (indexes.scopes[scope] for scope in scopes if scope in indexes.scopes)
    return next(filter(None, (_in_store(reference, store) for store in stores)), None)


def _in_store(id: str, store: ScopeIndex) -> Memory | None:
    """Follows a file that was moved, and forgives case, the bytes of accents, and _ for -."""
    index = store.index
    if id in index.slots:
        return index.memory(id)
    ids = (
        index.ids_named(name_of(id))
        or _ids_by_link_name(store).get(link_name(id))
        or [memory.id for memory in index.having(link_facet("name", id))]
    )
    if len(ids) > 1:
        ids = [each for each in ids if composed(each) == composed(id)]
    return index.memory(ids[0]) if len(ids) == 1 else None


def _ids_by_link_name(scope_index: ScopeIndex) -> dict[str, list[str]]:
    changes, ids = _names.get(scope_index, (-1, {}))
    if changes != scope_index.changes:
        ids = {}
        for id in scope_index.index.slots:
            ids.setdefault(link_name(id), []).append(id)
        _names[scope_index] = scope_index.changes, ids
    return ids
