"""The calls that change files. Each answers with the memory, and a ticket that undoes it."""

import codecs
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from flask import Blueprint

from mdmem.changes import add, edit, steps, supersede, trash, validation
from mdmem.changes.plan import Change, Committed, Plan, commit
from mdmem.changes.privacy import scope_of_successor
from mdmem.checks import verify
from mdmem.files.errors import FileChangedError, InvalidInputError, UnknownIdError
from mdmem.files.keys import KEYS
from mdmem.files.memory import TITLE_KEYS, Memory
from mdmem.files.parsing import parse_memory
from mdmem.search.filters import checked_scope
from mdmem.state.remedies import Step
from mdmem.text.lines import newline_of, with_line_ends_of
from mdmem.web import presenting, request, review
from mdmem.web.presenting import Json
from mdmem.web.request import journal, reviewer, store

calls = Blueprint("writing", __name__)

_BATCH_ACTIONS = ("set", "confirm", "promote", "forget", "unlink")
_UNREADABLE = "\ufffd"


@calls.post("/add")
def add_memory() -> Json:
    """With `original`, the form began as a copy of that memory."""
    text, scope, keys = request.required("text", str), request.optional("scope", str), _keys()
    offered = {*TITLE_KEYS, *(name for name, key in KEYS.items() if key.kind != "ids")}
    if unknown := keys.keys() - offered:
        raise InvalidInputError(f"A new memory cannot be given the key {min(unknown)!r}.")
    with store.session() as state:
        outdated = [request.memory_at(each) for each in request.texts("supersedes")]
        if state.exists(request.optional("original", str) or ""):
            original = request.memory("original")
            saved = _commit(lambda plan: _add_copy(plan, original, text, keys, scope, outdated))
            return saved | {"action": "created"}
        addresses = [each.address for each in outdated]
        (action, memory), changes, notes = commit(
            state,
            lambda plan: add.add(plan, text, keys, scope=scope, supersedes=addresses),
            allow_credentials=_allows_credentials(),
        )
        hints = add.with_advice(state, action, memory, notes).hints
        return _answer(Committed(memory, changes, hints), keys) | {"action": action}


def _add_copy(
    plan: Plan,
    original: Memory,
    text: str,
    keys: Mapping[str, Any],
    scope: str | None,
    outdated: Sequence[Memory],
) -> Memory:
    """Saves what a form showed that began as a copy of `original`.

    Unlike `add`, it takes back no key that was cleared, and saves a text that is the same.
    """
    scope = checked_scope(scope or scope_of_successor([original, *outdated]))
    values = validation.checked_keys(keys, plan.state.locations.project, scope)
    new = add.create(plan, scope, edit.checked_text(plan, text, scope), values)
    carried = supersede.inheritance(original, new).carried
    in_form = {*KEYS, *keys}
    if unseen := {key: value for key, value in carried.items() if key.rstrip("+") not in in_form}:
        new = edit.update(plan, new, keys=unseen)
    for old in outdated:
        plan.notes += supersede.left_behind(old, new) if old.address != original.address else []
        new = supersede.mark(plan, old, new)
    return new


@calls.post("/recreate")
def recreate() -> Json:
    """Saves an edit whose file is gone: the file as it was read, with the edit applied."""
    data = _file_bytes(request.required("content", str))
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
    with store.session():
        memory = request.memory()
        old = edit.file_bytes(memory)
        new = _file_bytes(request.required("content", str), old)
        return _commit(lambda plan: edit.overwrite(plan, memory, old, new))


def _file_bytes(text: str, old: bytes = b"") -> bytes:
    """A browser's text field turns every line end into a line feed, so those of `old` return."""
    before = presenting.file_text(old, "UTF-8")
    if _UNREADABLE in text and before.count(_UNREADABLE) > old.count(_UNREADABLE.encode()):
        raise InvalidInputError(
            f"The file is not UTF-8, and saving would lose the letters shown as {_UNREADABLE}. "
            "Choose the encoding to read it as, or type them again."
        )
    if not text.strip("\ufeff \t\r\n"):
        raise InvalidInputError("The file would be empty. To remove the memory, use Forget.")
    text = with_line_ends_of(before, text, newline_of(before))
    bom = codecs.BOM_UTF8 if old.startswith(codecs.BOM_UTF8) else b""
    return bom + text.removeprefix("\ufeff").encode(errors="replace")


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
        return _commit(lambda plan: _restore(plan, wanted))
    if name not in _BATCH_ACTIONS:
        raise InvalidInputError(f"There is no action {name[:50]!r}.")
    kind = request.optional("proposal", str)
    if kind == "stale-path":  # a path's file can come back while the memory stays as it was
        proposed = reviewer.store.review(kinds=[kind])
        if each not in (review.edits(item.remedy) for item in proposed):
            raise FileChangedError("The project's files have changed, so nothing was done.")
    with store.session():
        return _apply(
            [Step(name, request.memory(fields=one, exactly=bool(kind)), _keys(one)) for one in each]
        )


def _restore(plan: Plan, wanted: Sequence[tuple[str, str | None]]) -> Memory:
    """Takes addresses with versions, and returns the first. With no version, the latest."""
    versions: dict[tuple[str, str | None], trash.Trashed] = {}
    for entry in reversed(trash.contents(plan.state)):
        versions[entry.memory.address, entry.version] = versions[entry.memory.address, None] = entry
    restored = []
    for address, version in wanted:
        if not (found := versions.get((address, version))):
            raise UnknownIdError(f"{address[:200]!r} is not in the trash. It may be back.")
        restored.append(trash.restore(plan, found.memory, found.version, free_name=True))
    return restored[0]


@calls.post("/supersede")
def retire() -> Json:
    """With `merge`, the two say the same, and the new one takes on the old one's keys."""
    old, new = request.memory("old"), request.memory("new")
    operation = supersede.merge if request.optional("merge", bool) else supersede.supersede
    return _commit(lambda plan: operation(plan, old, new))


@calls.post("/rewrite-renamed")
def rewrite_renamed() -> Json:
    with store.session() as state:
        return _apply([verify.renaming_step(state, request.memory())], allow_credentials=True)


@calls.post("/undo")
def undo() -> Json:
    _, inverse, notes = journal.undo(store, request.required("ticket", str))
    return _effects(inverse) | {"notes": notes}


def _commit(operation: Callable[[Plan], Memory]) -> Json:
    with store.session() as state:
        return _answer(commit(state, operation, allow_credentials=_allows_credentials()), _keys())


def _apply(chosen: Sequence[Step], *, allow_credentials: bool = False) -> Json:
    allowed = allow_credentials or _allows_credentials()
    with store.session() as state:
        applied, changes, notes = steps.apply(state, chosen, allow_credentials=allowed)
        answer = _answer(Committed(applied[0].memory, changes, notes), chosen[0].keys)
    # A teammate may have it by the time that someone thinks again, so the page asks first.
    return answer | {"undo": None} if chosen[0].action == "promote" else answer


def _answer(committed: Committed[Memory], keys: Mapping[str, Any]) -> Json:
    memory, changes, notes = committed
    ticket = journal.keep(changes) if changes else None
    warning = store.pin_warning() if keys.get("pinned") else None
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
