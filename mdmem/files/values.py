"""Reading each kind of value as people type it.

Every scalar arrives as text. A reader raises ValueError with what the value must be.
"""

import re
import unicodedata
from typing import Any

from mdmem.files.dates import iso_date

TYPES = ("convention", "preference", "decision", "gotcha", "fact", "todo", "summary")

# A comma inside braces belongs to a glob: *.{ts,tsx}
_ITEM = re.compile(r"(?:\{[^{}]*\}|[^,;，；、])+")
_FLAGS = {
    **dict.fromkeys(("true", "yes", "y", "on", "1", "是"), True),
    **dict.fromkeys(("false", "no", "n", "off", "0", "否"), False),
}
_LAYERS = {"long": "long", "l3": "long", "长期": "long"}
_LAYERS |= {"short": "short", "l2": "short", "短期": "short"}
_DONE = ("done", "closed", "complete", "completed", "完成", "已完成")


def split_items(typed: str) -> list[str]:
    """A list typed on one line, with or without brackets."""
    if typed[:1] + typed[-1:] in ("[]", "［］", "【】"):
        typed = typed[1:-1]
    return [unquoted(item.strip()) for item in _ITEM.findall(typed)]


def unquoted(typed: str) -> str:
    """Without its quotes, even the curly ones that word processors and input methods put in."""
    inner = typed[1:-1]
    is_quoted = len(typed) > 1 and typed[0] + typed[-1] in ('""', "''", "“”", "‘’")
    return inner if is_quoted and typed[-1] not in inner else typed


def read_text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("must be one value, not a list or a mapping")
    return value


def folded(value: Any) -> str:
    return unicodedata.normalize("NFKC", read_text(value)).strip().lower()


def _word(value: Any) -> str:
    """Without the full stop that people and models put after a last word."""
    return folded(value).rstrip(".。")


def read_items(value: Any) -> list[str]:
    items = split_items(value) if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise ValueError("must be a plain list. Write it like [one, two]")
    return list(dict.fromkeys(filter(None, map(str.strip, items))))


def read_tags(value: Any) -> list[str]:
    tags: list[str] = []
    for item in read_items(value):
        tags += re.split(r"(?:^|\s)#+", item) if item.startswith("#") else [item]
    return read_items(tags)


def read_paths(value: Any) -> list[str]:
    r"""`app/\[id\]/**` needs no escapes here, and any other backslash is Windows's separator."""
    return [
        re.sub(r"\\([][() ])", r"\1", glob) if re.search(r"\\[])]|/.*\\ ", glob) else glob
        for glob in read_items(value)
    ]


def read_ids(value: Any) -> list[str]:
    """Also as `[[name]]`, which YAML reads as a list within a list."""
    items = [_unwrapped(item) for item in value] if isinstance(value, list) else value
    return read_items([item.strip("[]").removesuffix(".md") for item in read_items(items)])


def _unwrapped(item: Any) -> Any:
    return _unwrapped(item[0]) if isinstance(item, list) and len(item) == 1 else item


def read_lines(value: Any) -> list[str]:
    """Commands and errors hold commas, so only brackets make a list of one line."""
    if isinstance(value, str):
        value = value[1:-1].split(",") if value[:1] + value[-1:] == "[]" else [value]
    return read_items(value)


def read_fraction(value: Any) -> float:
    typed = _word(value).replace(",", ".")
    try:
        number = float(typed[:-1]) / 100 if typed.endswith("%") else float(typed)
    except ValueError:
        number = -1
    if not 0 <= number <= 1:
        raise ValueError("must be a number from 0 to 1, like 0.8")
    return number


def read_flag(value: Any) -> bool:
    if _word(value) not in _FLAGS:
        raise ValueError("must be true or false")
    return _FLAGS[_word(value)]


def is_true(value: Any) -> bool:
    """For a key of the user's own, which may hold anything."""
    return isinstance(value, str) and _FLAGS.get(_word(value), False)


def read_layer(value: Any) -> str:
    if _word(value) not in _LAYERS:
        raise ValueError("must be long or short")
    return _LAYERS[_word(value)]


def read_type(value: Any) -> str:
    return _word(value) if _word(value) in TYPES else read_text(value)


def read_status(value: Any) -> str:
    word = _word(value)
    return "done" if word in _DONE else "open" if word == "open" else read_text(value)


def read_date(value: Any) -> str:
    return iso_date(read_text(value).strip())


def read_expiry(value: Any) -> str | None:
    return None if _word(value) in ("never", "none", "永不", "永久") else read_date(value)
