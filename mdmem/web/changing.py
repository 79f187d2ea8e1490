"""The calls that change files. Each answers with the memory, and a ticket that undoes it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from flask import Blueprint

from mdmem.changes.trash import Trashed
from mdmem.files.errors import FileChangedError, InvalidInputError, MdmemError, UnknownIdError
from mdmem.files.keys import Keys
from mdmem.files.memory import Memory
from mdmem.files.parsing import parse_memory
from mdmem.state.remedies import Step
from mdmem.text.credentials import find_credentials
from mdmem.web import file_text, presenting, request
from mdmem.web.presenting import Json
from mdmem.web.undo import Change

calls = Blueprint("changing", __name__)

_BATCH_ACTIONS = ("set", "confirm", "promote", "forget", "unlink")


@calls.post("/add")
def add() -> Json:
    store = request.store()
    text = request.required("text", str)
    keys: Any = _keys()
    if unknown := keys.keys() - {*Keys.__annotations__, "title"}:
        raise InvalidInputError(f"A new memory cannot be given the key {min(unknown)!r}.")
    with store.session():
        outdated = list(map(request.memory_at, request.texts("supersedes")))
        # Restating a fact reinforces the memory that holds it, which is among the neighbours.
        neighbours = [each.memory for each in store.similar(text) if not each.memory.origin]
        with _recording([*outdated, *neighbours]) as change:
            added = store.add(
                text,
                scope=request.optional("scope", str),
                supersedes=[memory.address for memory in outdated],
                allow_credentials=_allows_credentials(),
                **keys,
            )
            if added.action == "created":
                change.added.append(added.memory)
    notes = [*added.hints, *_pin_notes(keys)]
    return _answer(change, added.memory, notes) | {"action": added.action}


@calls.post("/recreate")
def recreate() -> Json:
    """Saves an edit whose file is gone: the file as it was read, with the edit applied."""
    store, allowed = request.store(), _allows_credentials()
    data = file_text.as_bytes(request.required("content", str))
    original = parse_memory(data, id="", scope="", folder="")
    text, scope = request.optional("text", str), request.required("scope", str)
    whole_text = text or original.readable_text
    with store.session():
        # If the file was only moved and the text is the same, the edit goes to that file.
        moved = store.same_fact(whole_text, scope)
        if moved and not (text or _keys()) and store.read_file(moved.address) != data:
            raise InvalidInputError(
                f"{moved.id} now holds this text, so nothing was saved. Make the change there."
            )
        with _recording([moved] if moved else []) as change:
            memory = moved or store.add(whole_text, scope=scope, allow_credentials=allowed).memory
            try:
                if not moved:
                    store.overwrite(memory.address, store.read_file(memory.address), data)
                memory = store.update(
                    memory.address, text=text, keys=_keys(), allow_credentials=allowed
                )
            except MdmemError:
                if not moved:
                    store.forget(memory.address)
                raise
            if not moved:
                change.added.append(memory)
    return _answer(change, memory)


@calls.post("/update")
def update() -> Json:
    memory, keys = request.memory(), _keys()
    with _recording([memory]) as change:
        saved = request.store().update(
            memory.address,
            text=request.optional("text", str),
            keys=keys,
            revision=request.optional("revision", str),
            allow_credentials=_allows_credentials(),
        )
    return _answer(change, saved, _pin_notes(keys))


@calls.post("/overwrite")
def overwrite() -> Json:
    """Saves a whole file. The answer lists the problems that it still has."""
    store = request.store()
    request.required("revision", str)
    with store.session():
        memory = request.memory()
        old = store.read_file(memory.address)
        new = file_text.as_bytes(request.required("content", str), old)
        with request.journal().recording([memory]) as change:
            saved = store.overwrite(memory.address, old, new)
    notes = [
        f"Line {found.line} holds {found.kind}. Remove it before you commit."
        for found in find_credentials(new.decode())
    ]
    return _answer(change, saved, notes)


@calls.post("/batch")
def batch() -> Json:
    """The action `name` for each of one or more memories, as one change.

    With `recheck`, a kind of review item, only if the queue still proposes these edits: a path's
    file can come back while the memory stays as it was.
    """
    name, each = request.required("name", str), request.required("each", list)
    if not each:
        raise InvalidInputError("The request names no memory.")
    if name == "restore":
        return _restore(each)
    if name not in _BATCH_ACTIONS:
        raise InvalidInputError(f"There is no action {name[:50]!r}.")
    if kind := request.optional("recheck", str):
        proposed = request.reviewer().review(kinds=[kind])
        if each not in (presenting.edits(item.remedy) for item in proposed):
            raise FileChangedError("The project's files have changed, so nothing was done.")
    with request.store().session():
        return _apply([Step(name, request.memory(fields=one), _keys(one)) for one in each])


@calls.post("/supersede")
def supersede() -> Json:
    """With `merge`, the two say the same, and the new one takes on the old one's keys."""
    store, old, new = request.store(), request.memory("old"), request.memory("new")
    with _recording([old, new]) as change:
        if request.optional("merge", bool):
            kept, notes = store.merge(old.address, new.address)
        else:
            kept, notes = store.supersede(old.address, new.address), []
    return _answer(change, kept, notes)


@calls.post("/rewrite-renamed")
def rewrite_renamed() -> Json:
    memory = request.memory()
    with request.journal().recording([memory]) as change:
        saved = request.store().rewrite_renamed(memory.address)
    return _answer(change, saved)


@calls.post("/undo")
def undo() -> Json:
    return request.journal().undo(request.required("ticket", str)).to_json() | {"undo": None}


def _apply(steps: Sequence[Step]) -> Json:
    with request.journal().recording(step.memory for step in steps) as change:
        applied = request.store().apply(steps, allow_credentials=_allows_credentials())
    notes = [*(note for each in applied for note in each.notes), *_pin_notes(steps[0].keys)]
    answer = _answer(change, applied[0].memory, notes)
    # The store has no way back from the team, so the page asks first.
    return answer | {"undo": None} if steps[0].action == "promote" else answer


def _restore(each: Sequence[Any]) -> Json:
    """Without a version, the latest. `free_name` serves one memory at a time."""
    store, steps = request.store(), []
    with request.journal().recording() as change:
        trash: dict[tuple[str, str | None], Trashed] = {}
        for entry in reversed(store.trash()):
            trash[entry.memory.address, entry.version] = trash[entry.memory.address, None] = entry
        for one in each:
            address = request.required("id", str, one)
            if not (found := trash.get((address, request.optional("version", str, one)))):
                raise UnknownIdError(f"{address[:200]!r} is not in the trash. It may be back.")
            steps.append(Step("restore", found.memory, version=found.version))
        if len(each) == 1 and request.optional("free_name", bool, each[0]):
            change.added = [store.restore(address, version=steps[0].version, free_name=True)]
        else:
            change.added = [applied.memory for applied in store.apply(steps)]
    memory = change.added[0]
    notes = [f"Its name was taken, so it is now {memory.id}."]
    return _answer(change, memory, [] if memory.id == steps[0].memory.id else notes)


@contextmanager
def _recording(may_change: Sequence[Memory]) -> Iterator[Change]:
    """For a change that may supersede. Between a user and a team memory, that adds an override."""
    store = request.store()

    def overrides() -> dict[str, Memory]:
        return {each.address: each for each in store.list(all=True, scope="local", type="override")}

    with store.session():
        before = overrides()
        with request.journal().recording([*may_change, *before.values()]) as change:
            yield change
            known = {*before, *(memory.address for memory in change.added)}
            change.added += [each for each in overrides().values() if each.address not in known]


def _answer(change: Change, memory: Memory, notes: Sequence[str] = ()) -> Json:
    return presenting.saved(memory) | change.to_json() | {"notes": list(dict.fromkeys(notes))}


def _keys(fields: Any = None) -> dict[str, Any]:
    return request.optional("keys", dict, fields) or {}


def _allows_credentials() -> bool:
    return bool(request.optional("allow_credentials", bool))


def _pin_notes(keys: Mapping[str, Any]) -> list[str]:
    warning = request.store().pin_warning() if keys.get("pinned") else None
    return [warning] if warning else []
