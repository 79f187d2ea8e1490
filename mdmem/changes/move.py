"""Renaming or moving a memory inside its scope, with what points to it and its use."""

import os
from collections.abc import Callable, Container, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from mdmem.changes import privacy
from mdmem.changes.plan import Plan, refuse_unmerged
from mdmem.files.errors import FileChangedError, InvalidInputError
from mdmem.files.memory import RENAMED, SCOPES, Memory
from mdmem.files.names import checked_id
from mdmem.files.paths import relative_path
from mdmem.files.shell import command
from mdmem.search.document import link_name
from mdmem.state import links
from mdmem.state.store_state import StoreState
from mdmem.text import markdown
from mdmem.text.scripts import composed

Respelling = Callable[[str, str], str]  # from a key (or "text") and a reference, its new spelling


class Rewritten(NamedTuple):
    memory: Memory
    keys: dict[str, object]
    text: str | None


class Moved(NamedTuple):
    memory: Memory
    old_id: str
    updated: list[Memory]  # the other files that pointed to it


def move(plan: Plan, memory: Memory, typed: str) -> Moved:
    """`typed` is the new id, or a folder in which it keeps its name."""
    privacy.refuse_shared(memory)
    if memory.path.is_symlink() or memory.id.endswith("/"):
        raise InvalidInputError(f"{memory.path} is no memory file. Move it by hand.")
    refuse_unmerged(memory)
    moved = memory._replace(id=_new_id(memory, typed))
    _refuse_taken(plan.state, memory, moved)
    plan.team_ids.add(moved.id)
    pointers = _to_moved(plan.state, memory, moved)
    results = {each.memory.address: plan.edit(*each, allow=True) for each in pointers}
    own = results.pop(memory.address, memory)
    moved = own._replace(id=moved.id)
    plan.move(own.path, moved.path, own, moved)
    move_usage(plan, memory, moved)
    return Moved(moved, memory.id, list(results.values()))


def _new_id(memory: Memory, typed: str) -> str:
    scope, colon, rest = typed.partition(":")
    if colon and scope in SCOPES:
        if scope != memory.scope:
            raise InvalidInputError(
                f"mv keeps {memory.id} in the {memory.scope} scope. "
                "`mdmem promote` moves a private memory to the team."
            )
        typed = rest
    typed = typed.replace("\\", "/")
    if typed in (".", ".memory") or typed.endswith("/"):
        return checked_id(f"{typed.rstrip('/')}/{memory.name}")
    id = checked_id(typed)
    is_folder = not typed.endswith(".md") and os.path.isdir(os.path.join(memory.folder, id))
    return f"{id}/{memory.name}" if is_folder else id


def _refuse_taken(state: StoreState, memory: Memory, moved: Memory) -> None:
    if moved.id == memory.id:
        raise InvalidInputError(f"{memory.id} has that id already. Give another name or folder.")
    if moved.path.parent.resolve() != (Path(memory.folder).resolve() / moved.id).parent:
        raise InvalidInputError(f"{moved.id} leads through a link. Give the folder's own name.")
    # Names that differ only in case are one file on a teammate's macOS or Windows.
    wanted = composed(moved.id).casefold()
    ids = state.indexes.scopes[memory.scope].index.slots
    taken = [id for id in ids if id != memory.id and composed(id).casefold() == wanted]
    if taken or (os.path.lexists(moved.path) and not moved.path.samefile(memory.path)):
        other = f"{memory.scope}:{taken[0] if taken else moved.id}"
        raise FileChangedError(
            f"{other} already exists. Give another name, or see it first: {command('show', other)}"
        )


def _to_moved(state: StoreState, memory: Memory, moved: Memory) -> list[Rewritten]:
    """The files to change, the memory's own included, so that each reference keeps its meaning."""
    indexes, names = state.indexes, {*links.names_of(memory), link_name(moved.id)}
    namesakes = indexes.scopes[memory.scope].index.ids_named(moved.name)
    is_name_enough = set(namesakes) <= {memory.id}

    def respelled(holder: Memory, key: str, reference: str) -> str:
        meant = link_name(reference) in names and links.referenced(reference, holder, indexes)
        if not meant:
            return reference
        if meant.address != memory.address:  # the new name must not capture it
            return meant.id if meant.scope == holder.scope else meant.address
        # From another scope, a file of the holder's own could have the new name.
        rival = holder.scope != memory.scope and links.referenced(moved.id, holder, indexes)
        if (rival and rival != memory) or reference.startswith(f"{memory.scope}:"):
            return moved.address
        return moved.name if key == "text" and "/" not in reference and is_name_enough else moved.id

    # A private file is on every branch, and the others still have the team's file by its old name.
    is_per_branch = (
        memory.scope == "team" and state.locations.checkout and moved.name != memory.name
    )
    marking = (each for key in links.MARKS for each in links.naming(memory, key, indexes))
    on_every_branch = {each.address for each in marking if is_per_branch and each.scope == "local"}
    found = []
    for holder in indexes.memories():
        is_itself = holder.address == memory.address
        has_name = is_itself and memory.extra.get("name") == memory.name
        meaning_it = {
            unquote(name)
            for name, each in links.markdown_links(holder, indexes)
            if each and each.path == memory.path
        }
        place = moved if is_itself else holder
        retargeted = partial(_with_targets, holder, place, meaning_it, moved)
        keys: dict[str, object] = {"name": moved.name} if has_name else {}
        if holder.address in on_every_branch:
            keys[RENAMED] = holder.former_ids | {moved.id: memory.id}
        found += _rewritten(holder, partial(respelled, holder), retargeted, keys)
    return found


def to_promoted(state: StoreState, memory: Memory, promoted: Memory) -> list[Rewritten]:
    """The private files that name it in a way that would no longer lead to the team's copy."""
    found = []
    for holder in state.indexes.memories("local"):

        def respelled(_: str, reference: str, holder: Memory = holder) -> str:
            if not links.names([reference], holder, memory, state.indexes):
                return reference
            is_right = promoted.id == memory.id and ":" not in reference
            return reference if is_right else promoted.address

        if holder.address != memory.address:
            found += _rewritten(holder, respelled, str, {})
    return found


def move_usage(plan: Plan, memory: Memory, moved: Memory) -> None:
    state, now = plan.state, plan.state.now.timestamp()
    plan.records.append(lambda: state.ledger.record_move(memory, moved.address, state.exists, now))


def _rewritten(
    holder: Memory,
    respelled: Respelling,
    text_for: Callable[[str], str],
    keys: Mapping[str, object],
) -> list[Rewritten]:
    changed = dict(keys)
    for key in links.ID_KEYS:
        old = links.items_under(key, holder)
        if (new := list(dict.fromkeys(respelled(key, each) for each in old))) != old:
            changed[key] = new
    text = text_for(markdown.with_wiki_names(holder.text, partial(respelled, "text")))
    if text == holder.text:
        return [Rewritten(holder, changed, None)] if changed else []
    return [Rewritten(holder, changed, text)]


def _with_targets(
    holder: Memory, place: Memory, meaning_it: Container[str], moved: Memory, text: str
) -> str:
    """Markdown links are relative to their file, which for the moved memory itself is `place`."""
    before, after = holder.path.parent, place.path.parent

    def new_target(typed: str) -> str | None:
        target = os.path.normpath(before / typed)
        if typed in meaning_it:
            target = str(moved.path)
        elif before == after or typed.startswith("/") or not os.path.exists(target):
            return None
        return relative_path(target, after)

    return markdown.with_targets(text, new_target)
