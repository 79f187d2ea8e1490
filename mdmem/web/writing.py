"""The calls that change files. Each answers with the memory, and a ticket that undoes it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from flask import Blueprint

from mdmem.changes import add, edit, steps, supersede
from mdmem.changes.plan import Change, Committed, Plan, commit
from mdmem.checks import verify
from mdmem.files.errors import FileChangedError, InvalidInputError
from mdmem.files.keys import KEYS
from mdmem.files.memory import TITLE_KEYS, Memory
from mdmem.files.parsing import parse_memory
from mdmem.search.filters import checked_scope
from mdmem.state.remedies import Step
from mdmem.web import file_text, operations, presenting, request
from mdmem.web.presenting import Json

calls = Blueprint("writing", __name__)

_BATCH_ACTIONS = ("set", "confirm", "promote", "forget", "unlink")


@calls.post("/add")
def add_memory() -> Json:
    """With `original`, the form began as a copy of that memory."""
    text, scope, keys = request.required("text", str), request.optional("scope", str), _keys()
    offered = {*TITLE_KEYS, *(name for name, key in KEYS.items() if key.kind != "ids")}
    if unknown := keys.keys() - offered:
        raise InvalidInputError(f"A new memory cannot be given the key {min(unknown)!r}.")
    with request.store().session() as state:
        outdated = [request.memory_at(each) for each in request.texts("supersedes")]
        if state.exists(request.optional("original", str) or ""):
            original = request.memory("original")
            return _commit(
                lambda plan: operations.replace(plan, original, text, keys, scope, outdated)
            ) | {"action": "created"}
        addresses = [each.address for each in outdated]
        (action, memory), changes, notes = commit(
            state,
            lambda plan: add.add(plan, text, keys, scope=scope, supersedes=addresses),
            allow_credentials=_allows_credentials(),
        )
        hints = add.with_advice(state, action, memory, notes).hints
        return _answer(Committed(memory, changes, hints), keys) | {"action": action}


@calls.post("/recreate")
def recreate() -> Json:
    """Saves an edit whose file is gone: the file as it was read, with the edit applied."""
    data = file_text.as_bytes(request.required("content", str))
    text, scope = request.optional("text", str), checked_scope(request.required("scope", str))
    whole_text = text or parse_memory(data, id="", scope="", folder="").readable_text

    def save(plan: Plan) -> Memory:
        memory = add.recreate(plan, scope, data, whole_text)
        return edit.update(plan, memory, text=text, keys=_keys())

    return _commit(save)


@calls.post("/update")
def update() -> Json:
    memory, text = request.memory(), request.optional("text", str)
    revision = request.optional("revision", str)
    return _commit(
        lambda plan: edit.update(plan, memory, text=text, keys=_keys(), revision=revision)
    )


@calls.post("/overwrite")
def overwrite() -> Json:
    """Saves a whole file. The answer lists the problems that it still has."""
    request.required("revision", str)
    with request.store().session():
        memory = request.memory()
        old = edit.file_bytes(memory)
        new = file_text.as_bytes(request.required("content", str), old)
        return _commit(lambda plan: edit.overwrite(plan, memory, old, new))


@calls.post("/batch")
def batch() -> Json:
    """The action `name` for each of one or more memories, as one change.

    With `proposal`, a kind of review item, the edits hold only for the revisions that they name.
    """
    name, each = request.required("name", str), request.required("each", list)
    if not each:
        raise InvalidInputError("The request names no memory.")
    if name == "restore":
        wanted = [
            (request.required("id", str, one), request.optional("version", str, one))
            for one in each
        ]
        return _commit(lambda plan: operations.restore(plan, wanted))
    if name not in _BATCH_ACTIONS:
        raise InvalidInputError(f"There is no action {name[:50]!r}.")
    kind = request.optional("proposal", str)
    if kind == "stale-path":  # a path's file can come back while the memory stays as it was
        proposed = request.reviewer().review(kinds=[kind])
        if each not in (presenting.edits(item.remedy) for item in proposed):
            raise FileChangedError("The project's files have changed, so nothing was done.")
    with request.store().session():
        return _apply(
            [Step(name, request.memory(fields=one, exactly=bool(kind)), _keys(one)) for one in each]
        )


@calls.post("/supersede")
def retire() -> Json:
    """With `merge`, the two say the same, and the new one takes on the old one's keys."""
    old, new = request.memory("old"), request.memory("new")
    operation = supersede.merge if request.optional("merge", bool) else supersede.supersede
    return _commit(lambda plan: operation(plan, old, new))


@calls.post("/rewrite-renamed")
def rewrite_renamed() -> Json:
    with request.store().session() as state:
        return _apply([verify.renaming_step(state, request.memory())], allow_credentials=True)


@calls.post("/undo")
def undo() -> Json:
    ticket, journal = request.required("ticket", str), request.journal()
    with request.store().session() as state:
        _, inverse, notes = commit(
            state, lambda plan: operations.undo(plan, journal.changes(ticket))
        )
        journal.note_undone(ticket, inverse)
    return _effects(inverse) | {"notes": notes}


def _commit(operation: Callable[[Plan], Memory]) -> Json:
    with request.store().session() as state:
        return _answer(commit(state, operation, allow_credentials=_allows_credentials()), _keys())


def _apply(chosen: Sequence[Step], *, allow_credentials: bool = False) -> Json:
    allowed = allow_credentials or _allows_credentials()
    with request.store().session() as state:
        applied, changes, notes = steps.apply(state, chosen, allow_credentials=allowed)
        answer = _answer(Committed(applied[0].memory, changes, notes), chosen[0].keys)
    # A teammate may have it by the time that someone thinks again, so the page asks first.
    return answer | {"undo": None} if chosen[0].action == "promote" else answer


def _answer(committed: Committed[Memory], keys: Mapping[str, Any]) -> Json:
    memory, changes, notes = committed
    ticket = request.journal().keep(changes) if changes else None
    warning = request.store().pin_warning() if keys.get("pinned") else None
    told = {"undo": ticket, "notes": [*notes, warning] if warning else notes}
    return presenting.saved(memory) | _effects(changes) | told


def _effects(changes: Sequence[Change]) -> Json:
    return {
        "is_changed": bool(changes),
        "removed": [old.address for _, old, new in changes if old and not new],
    }


def _keys(fields: Any = None) -> dict[str, Any]:
    return request.optional("keys", dict, fields) or {}


def _allows_credentials() -> bool:
    return bool(request.optional("allow_credentials", bool))
