"""The header's keys: what each may hold, and what it is when absent.

Every scalar arrives as text. Its key decides whether it is a number, a date, a flag or a list.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import lru_cache
from typing import Any, TypedDict

from mdmem.files.dates import iso_date
from mdmem.files.errors import InvalidInputError

TYPES = ("convention", "preference", "decision", "gotcha", "fact", "todo", "summary")
ALWAYS_WRITTEN = (
    *("tags", "source", "confidence", "importance"),
    *("pinned", "type", "layer", "created"),
)
LIST_KEYS = frozenset({"tags", "keywords", "paths", "supersedes", "superseded_by", "triggers"})
DATE_KEYS = frozenset({"created", "confirmed", "expires"})
TYPED_KEYS = DATE_KEYS | {"confidence", "importance", "pinned", "layer"}

# A comma inside braces belongs to a glob: *.{ts,tsx}
_ITEM = re.compile(r"(?:\{[^{}]*\}|[^,;，；、])+")
_FLAGS = {
    **dict.fromkeys(("true", "yes", "y", "on", "1", "是"), True),
    **dict.fromkeys(("false", "no", "n", "off", "0", "否"), False),
}
_LAYERS = {"long": "long", "l3": "long", "长期": "long"}
_LAYERS |= {"short": "short", "l2": "short", "短期": "short"}
# Names that callers try, and that would otherwise be written as keys that do nothing.
_NOT_KEYS = {
    "text": "Use `mdmem add TEXT --replace ID`",
    "scope": "Use `mdmem promote`, or add it again with --scope and forget this one",
    "id": "Rename the file",
    "pin": "Use pinned",
    "ttl": "Use expires, with a date",
}
_DONE = ("done", "closed", "complete", "completed", "完成", "已完成")


class Keys(TypedDict, total=False):
    """The keys that a new memory may be given. Text is read as it would be in a header."""

    tags: Sequence[str] | None
    source: str | None
    confidence: float | str | None
    importance: float | str | None
    pinned: bool | None
    type: str | None
    layer: str | None
    created: date | str | None
    confirmed: date | str | None
    expires: date | str | None
    keywords: Sequence[str] | None
    paths: Sequence[str] | None
    status: str | None
    session: str | None
    branch: str | None
    triggers: Sequence[str] | None


def split_items(typed: str) -> list[str]:
    """A list typed on one line, with or without brackets."""
    if typed[:1] + typed[-1:] in ("[]", "［］", "【】"):
        typed = typed[1:-1]
    return [unquoted(item.strip()) for item in _ITEM.findall(typed)]


def unquoted(typed: str) -> str:
    """Also without the curly quotes that word processors and input methods put in."""
    inner = typed[1:-1]
    is_quoted = len(typed) > 1 and typed[0] + typed[-1] in ('""', "''", "“”", "‘’")
    return inner if is_quoted and typed[-1] not in inner else typed


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("must be one value, not a list or a mapping")
    return value


def _folded(value: Any) -> str:
    return unicodedata.normalize("NFKC", _text(value)).strip().lower()


def _items(value: Any) -> list[str]:
    items = split_items(value) if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise ValueError("must be a plain list. Write it like [one, two]")
    return list(dict.fromkeys(filter(None, map(str.strip, items))))


def _tags(value: Any) -> list[str]:
    tags: list[str] = []
    for item in _items(value):
        tags += re.split(r"(?:^|\s)#+", item) if item.startswith("#") else [item]
    return _items(tags)


def _ids(value: Any) -> list[str]:
    """Also as `[[name]]`, which YAML reads as a list within a list."""
    items = [_unwrapped(item) for item in value] if isinstance(value, list) else value
    return _items([item.strip("[]").removesuffix(".md") for item in _items(items)])


def _unwrapped(item: Any) -> Any:
    return _unwrapped(item[0]) if isinstance(item, list) and len(item) == 1 else item


def _triggers(value: Any) -> list[str]:
    """Commands and errors hold commas, so only brackets make a list of one line."""
    if isinstance(value, str):
        value = value[1:-1].split(",") if value[:1] + value[-1:] == "[]" else [value]
    return _items(value)


def _fraction(value: Any) -> float:
    typed = _folded(value).replace(",", ".")
    try:
        number = float(typed[:-1]) / 100 if typed.endswith("%") else float(typed)
    except ValueError:
        number = -1
    if not 0 <= number <= 1:
        raise ValueError("must be a number from 0 to 1, like 0.8")
    return number


def _one_of(choices: Mapping[str, Any], expected: str) -> Callable[[Any], Any]:
    def choose(value: Any) -> Any:
        if _folded(value) not in choices:
            raise ValueError(f"must be {expected}")
        return choices[_folded(value)]

    return choose


def _type(value: Any) -> str:
    return _folded(value) if _folded(value) in TYPES else _text(value)


def _status(value: Any) -> str:
    word = _folded(value)
    return "done" if word in _DONE else "open" if word == "open" else _text(value)


def _date(value: Any) -> str:
    return iso_date(_text(value).strip())


def _expiry(value: Any) -> str | None:
    return None if _folded(value) in ("never", "none", "永不", "永久") else _date(value)


READERS: dict[str, Callable[[Any], Any]] = {
    "tags": _tags,
    "source": _text,
    "confidence": _fraction,
    "importance": _fraction,
    "pinned": _one_of(_FLAGS, "true or false"),
    "type": _type,
    "layer": _one_of(_LAYERS, "long or short"),
    "created": _date,
    "confirmed": _date,
    "expires": _expiry,
    "keywords": _items,
    "paths": _items,
    "supersedes": _ids,
    "superseded_by": _ids,
    "status": _status,
    "session": _text,
    "branch": _text,
    "triggers": _triggers,
}


def is_machine(source: str) -> bool:
    return source.lower().startswith("agent")


def with_defaults(values: Mapping[str, Any]) -> dict[str, Any]:
    machine = is_machine(values.get("source", "user"))
    return {
        "tags": [],
        "source": "user",
        "confidence": 0.6 if machine else 0.9,
        "importance": 0.5,
        "pinned": False,
        "type": "fact",
        "layer": "short" if machine else "long",
        "created": None,
        "confirmed": None,
        "expires": None,
        "keywords": [],
        "paths": [],
        "supersedes": [],
        "superseded_by": [],
        "status": "open",
        "session": None,
        "branch": None,
        "triggers": [],
        **values,
    }


@lru_cache(maxsize=1024)
def known_key(spelling: str) -> str | None:
    key = re.sub("[ -]", "_", _folded(spelling))
    return key if key in READERS else None


@lru_cache(maxsize=1024)
def misspelled_key(spelling: str) -> str | None:
    """The known key that is one edit away. Keys further off are the user's own."""
    from rapidfuzz.distance import OSA

    keys = (key for key in READERS if key != "triggers")  # `trigger` is a key of other tools
    return next((key for key in keys if OSA.distance(spelling.lower(), key) == 1), None)


def checked(given: Mapping[str, Any]) -> dict[str, Any]:
    """Values from a caller, typed or as text, made ready to write. None means no value."""
    return dict(_checked(spelling, value) for spelling, value in given.items())


def _checked(spelling: str, value: Any) -> tuple[str, Any]:
    key = known_key(spelling)
    if value is None or value == "":
        return key or spelling, None
    value = _as_text(value)
    if key is None:
        if advice := _NOT_KEYS.get(spelling.lower()):
            raise InvalidInputError(f"{spelling} is not a key of the header. {advice}.")
        if meant := misspelled_key(spelling):
            raise InvalidInputError(f"There is no key {spelling!r}. Did you mean {meant!r}?")
        if not re.fullmatch(r"\w[\w .-]{0,62}\w|\w", spelling):
            raise InvalidInputError(f"{spelling!r} cannot be a key. Use letters, digits, - and _.")
        return spelling, value
    try:
        return key, READERS[key](value)
    except ValueError as error:
        raise InvalidInputError(f"{key}: {shortened(value)} {error}.") from None


def _as_text(value: Any) -> Any:
    if isinstance(value, list | tuple | set):
        return [_as_text(item) for item in value]
    if isinstance(value, Mapping):
        return {str(name): _as_text(item) for name, item in value.items()}
    if isinstance(value, bool):
        return str(value).lower()
    return value.isoformat() if isinstance(value, date) else str(value)


def shortened(value: Any) -> str:
    shown = repr(value)
    return shown if len(shown) <= 40 else shown[:39] + "…"
