"""The calls that change files. Each answers with the memory, and a ticket that undoes it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from flask import Blueprint

from mdmem.changes import add, edit, steps, supersede, trash
from mdmem.changes.commit import Committed, commit
from mdmem.changes.plan import Change, Plan
from mdmem.checks import verify
from mdmem.files.errors import FileChangedError, InvalidInputError, UnknownIdError
from mdmem.files.keys import KEYS
from mdmem.files.memory import Memory
from mdmem.files.parsing import parse_memory
from mdmem.search.filters import checked_scope
from mdmem.similarity.neighbours import same_fact
from mdmem.state.remedies import Step
from mdmem.web import file_text, presenting, request
from mdmem.web.presenting import Json

calls = Blueprint("writing", __name__)

_BATCH_ACTIONS = ("set", "confirm", "promote", "forget", "unlink")


@calls.post("/add")
def add_memory() -> Json:
    text, scope, keys = request.required("text", str), request.optional("scope", str), _keys()
    offered = {"title", *(name for name, key in KEYS.items() if key.kind != "ids")}
    if unknown := keys.keys() - offered:
        raise InvalidInputError(f"A new memory cannot be given the key {min(unknown)!r}.")
    with request.store().session() as state:
        outdated = [request.memory_at(each).address for each in request.texts("supersedes")]
        (action, memory), changes, notes = commit(
            state,
            lambda plan: add.add(plan, text, keys, scope=scope, supersedes=outdated),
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
        # If the file was only moved and the text is the same, the edit goes to that file.
        moved = same_fact(plan.state, whole_text, scope)
        if moved and not (text or _keys()) and plan.read(moved) != data:
            raise InvalidInputError(
                f"{moved.id} now holds this text, so nothing was saved. Make the change there."
            )
        return edit.update(
            plan,
            moved or add.recreate(plan, scope, data, whole_text),
            text=text,
            keys=_keys(),
        )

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

    With `recheck`, a kind of review item, only if the queue still proposes these edits: a path's
    file can come back while the memory stays as it was.
    """
    name, each = request.required("name", str), request.required("each", list)
    if not each:
        raise InvalidInputError("The request names no memory.")
    if name == "restore":
        return _commit(lambda plan: _restore(plan, each))
    if name not in _BATCH_ACTIONS:
        raise InvalidInputError(f"There is no action {name[:50]!r}.")
    if kind := request.optional("recheck", str):
        proposed = request.reviewer().review(kinds=[kind])
        if each not in (presenting.edits(item.remedy) for item in proposed):
            raise FileChangedError("The project's files have changed, so nothing was done.")
    with request.store().session():
        return _apply([Step(name, request.memory(fields=one), _keys(one)) for one in each])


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
        undone = commit(state, lambda plan: plan.undo(journal.changes(ticket)))
        journal.drop(ticket)
    return _effects(undone.changes) | {"undo": None}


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


def _restore(plan: Plan, each: Sequence[Any]) -> Memory:
    """Returns the first. Without a version, the latest comes back."""
    versions: dict[tuple[str, str | None], trash.Trashed] = {}
    for entry in reversed(trash.contents(plan.state)):
        versions[entry.memory.address, entry.version] = versions[entry.memory.address, None] = entry
    restored = []
    for one in each:
        address = request.required("id", str, one)
        if not (found := versions.get((address, request.optional("version", str, one)))):
            raise UnknownIdError(f"{address[:200]!r} is not in the trash. It may be back.")
        free_name = bool(request.optional("free_name", bool, one))
        restored.append(trash.restore(plan, found.memory, found.version, free_name=free_name))
    return restored[0]


def _answer(committed: Committed[Memory], keys: Mapping[str, Any]) -> Json:
    memory, changes, notes = committed
    ticket = request.journal().keep(changes) if changes else None
    warning = request.store().pin_warning() if keys.get("pinned") else None
    told = {"undo": ticket, "notes": [*notes, warning] if warning else notes}
    return presenting.saved(memory) | _effects(changes) | told


def _effects(changes: Sequence[Change]) -> Json:
    """What the page must know to go on showing and editing these memories."""
    return {
        "revised": [
            [old.address, old.revision, new.revision] for _, old, new in changes if old and new
        ],
        "removed": [old.address for _, old, new in changes if old and not new],
    }


def _keys(fields: Any = None) -> dict[str, Any]:
    return request.optional("keys", dict, fields) or {}


def _allows_credentials() -> bool:
    return bool(request.optional("allow_credentials", bool))
