"""JSON for the hook's own process, straight from the standard library's C accelerator.

Importing `json` also imports `re`, and the two cost nearly as much as starting Python.
The accelerator is private and does change, so a Python that it was not tried on gets `json`.
"""

from __future__ import annotations

import _json
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_IS_TRIED = sys.version_info[:2] <= (3, 15)


class _Options:
    strict = False  # hosts may leave control characters in strings unescaped
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(text: str) -> Any:
    """As `json.loads(text, strict=False)`."""
    if not _IS_TRIED:
        import json

        return json.loads(text, strict=False)
    text = text.strip(" \t\r\n")
    try:
        value, end = _json.make_scanner(_Options)(text, 0)  # type: ignore[arg-type]
    except (StopIteration, SystemError):  # the latter if `json` is not loaded to word the error
        end = -1
    if end != len(text):
        raise ValueError("not JSON")
    return value


def dumps(value: object) -> str:
    """As `json.dumps(value)`."""
    if not _IS_TRIED:
        import json

        return json.dumps(value)
    encode = _json.make_encoder(
        None, _refuse, _json.encode_basestring_ascii, None, ": ", ", ", False, False, True
    )
    return "".join(encode(value, 0))


def _refuse(value: object) -> None:
    raise TypeError(f"{type(value).__name__} cannot be written as JSON")
