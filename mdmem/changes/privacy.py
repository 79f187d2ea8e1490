"""Which file may name which memory, and where a successor goes."""

import posixpath
import re
from collections.abc import Container, Iterable, Iterator
from itertools import product
from urllib.parse import unquote

from mdmem.files.errors import InvalidInputError
from mdmem.files.memory import LONGEST_SLUG, SCOPES, SHARED, Memory, name_of, new_name
from mdmem.files.shell import command
from mdmem.state import links
from mdmem.state.store_state import StoreState
from mdmem.text.markdown import wiki_links

_SUFFIX = r"-([0-9a-z]{4})(?![0-9A-Za-z])"


def may_name(scope: str, other_scope: str) -> bool:
    """Only if all who read the one file have the other.

    A private id in a team file would leak its words. A project's id in a user file would lead
    nowhere in the user's other projects.
    """
    return scope in (other_scope, "local")


def scope_of_successor(replaced: Iterable[Memory]) -> str:
    """No wider than any memory that it replaces."""
    scopes = {memory.scope for memory in replaced} or {"team"}
    return scopes.pop() if len(scopes) == 1 else "local"


def refuse_shared(memory: Memory) -> None:
    if memory.scope == SHARED:
        raise InvalidInputError(
            f"{memory.id} belongs to another store, and is read-only here. "
            f"To change it, pass --dir {memory.folder}"
        )


def refuse_private_ids(
    state: StoreState,
    memory: Memory,
    before: Memory | None = None,
    *,
    together: Container[str] = (),
) -> None:
    """Judges a file that is about to be written, by the references that it did not have `before`.

    `together` holds the ids that the same change puts in the team scope.
    """
    if memory.scope == "local":
        return
    known = {(key, each.address) for key, each in _foreign(state, before)} if before else ()
    for key, other in _foreign(state, memory):
        if (key, other.address) in known or other.id == memory.id or other.id in together:
            continue
        if memory.scope == "team":
            raise InvalidInputError(
                f"Not saved: a team file would name the private memory {other.id} in its {key}. "
                f"Leave that out, or share it too: {command('promote', other.address)}"
            )
        if key in links.MARKS:
            here = command("set", memory.address, f"{key}+={other.address}")
            raise InvalidInputError(
                f"Not saved: all your projects read {memory.id}, and only this one has {other.id}. "
                f"Leave out the mark. To have it here alone: {here}"
            )


def _foreign(state: StoreState, memory: Memory) -> Iterator[tuple[str, Memory]]:
    """The memories of other scopes that it names, each with the key."""
    indexes = state.indexes
    mentions = (("text", id) for id in _mentioned_private_ids(state, memory))
    for key, reference in [*links.references_in(memory), *mentions]:
        if not links.in_scopes(reference, [memory.scope], indexes) and (
            other := links.in_scopes(reference, SCOPES, indexes)
        ):
            yield key, other


def _mentioned_private_ids(state: StoreState, memory: Memory) -> Iterator[str]:
    """In a link, or anywhere if mdmem made the name: `cart` is also a word."""
    private = [each.index for scope, each in state.indexes.scopes.items() if scope != "team"]
    for target in links.markdown_targets(memory.text):
        file = posixpath.join(posixpath.dirname(memory.id), unquote(target[1] or target[2]))
        id = posixpath.normpath(file).removesuffix(".md")
        yield from (id for index in private if file.endswith(".md") and id in index.slots)
    words = "\n".join(
        [memory.text, memory.described, memory.source, *memory.tags, *memory.keywords]
    )
    yield from (link[1] for link in wiki_links(memory.described))
    for suffix in re.finditer(_SUFFIX, words) if any(private) else ():
        starts = range(max(suffix.start() - LONGEST_SLUG, 0), suffix.start())
        for index, start in product(private, starts):
            for id in index.ids_named(words[start : suffix.end()]):
                # By its words, or after an edit by a suffix that is neither a word nor a number.
                is_mixed = not (suffix[1].isalpha() or suffix[1].isdigit())
                if is_mixed or new_name(index.memory(id).text)[:-4] == name_of(id)[:-4]:
                    yield id
