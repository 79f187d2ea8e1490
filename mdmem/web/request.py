"""The request's fields with their types checked, and the store that it is for."""

from typing import Any, TypeVar, cast

from flask import current_app, request
from werkzeug.local import LocalProxy

from mdmem.files.errors import FileChangedError, InvalidInputError, UnknownIdError
from mdmem.files.memory import Memory
from mdmem.store import Store
from mdmem.web.review import Reviewer
from mdmem.web.undo import Journal

Value = TypeVar("Value")

store = cast(Store, LocalProxy(lambda: current_app.extensions["store"]))
reviewer = cast(Reviewer, LocalProxy(lambda: current_app.extensions["reviewer"]))
journal = cast(Journal, LocalProxy(lambda: current_app.extensions["journal"]))


def optional(name: str, kind: type[Value], fields: Any = None) -> Value | None:
    """`fields` is an object within the request, if not the request's own."""
    if fields is None:
        fields = request.get_json() if request.method == "POST" else request.args
    if not isinstance(fields, dict):
        raise InvalidInputError("The request must be a JSON object.")
    value = fields.get(name)
    if value is None or isinstance(value, kind):
        return value
    raise InvalidInputError(f"The request's {name} must be of type {kind.__name__}.")


def required(name: str, kind: type[Value], fields: Any = None) -> Value:
    value = optional(name, kind, fields)
    if value is None:
        raise InvalidInputError(f"The request has no {name}.")
    return value


def texts(name: str) -> list[str]:
    """A list of strings. One string stands for a list of one."""
    value = optional(name, object) or []
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise InvalidInputError(f"The request's {name} must be a list of strings.")
    return items


def memory(name: str = "id", fields: Any = None, *, exactly: bool = True) -> Memory:
    """With a revision in the request, a file that has changed since it was shown is refused.

    Unless `exactly`, the page's own changes do not count: a key may be pressed before the last
    one's change is drawn.
    """
    found = memory_at(required(name, str, fields))
    shown = optional("revision" if name == "id" else f"{name}_revision", str, fields)
    if shown is None or shown == found.revision:
        return found
    if exactly or not journal.explains(shown, found):
        raise FileChangedError(
            f"{found.id} has changed since the page showed it, so nothing was done. Read it again."
        )
    return found


def memory_at(address: str) -> Memory:
    """By its whole address. As a prefix, that of a deleted file could name another memory."""
    found = store.get(address)
    if found.address != address:
        raise UnknownIdError(f"No memory has the address {address!r}. Give it as scope:id.")
    return found
