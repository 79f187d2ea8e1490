"""Changes to keys as a caller gives them: `tags` sets, `tags+` adds items and `tags-` removes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mdmem.changes import validation
from mdmem.files.errors import InvalidInputError
from mdmem.files.keys import KEYS, LIST_KEYS
from mdmem.files.memory import Memory
from mdmem.files.values import split_items
from mdmem.state import links
from mdmem.text.scripts import composed


class KeyEdit(NamedTuple):
    key: str
    sign: str  # +, - or nothing
    value: Any


def checked(keys: Mapping[str, Any], project: Path, scope: str) -> list[KeyEdit]:
    edits = []
    for spelling, given in keys.items():
        sign = spelling[-1] if spelling.endswith(("+", "-")) else ""
        name = spelling.removesuffix(sign).strip()
        if sign and isinstance(given, str):
            given = [given] if name == "triggers" else split_items(given)
        if sign and name.lower() in KEYS.keys() - LIST_KEYS:
            raise InvalidInputError(f"{name} is no list, so it takes no {sign}=. Use {name}=VALUE.")
        # An absolute path cannot go into a team file, but it can come out of one.
        into = "local" if sign == "-" else scope
        ((key, value),) = validation.checked_keys({name: given}, project, into).items()
        if sign and not (value and isinstance(value, list)):
            raise InvalidInputError(f"{key}{sign}= needs the items, like {key}{sign}=one,two.")
        edits.append(KeyEdit(key, sign, [*given, *value] if sign == "-" else value))
    return edits


def applied(edits: list[KeyEdit], memory: Memory) -> dict[str, Any]:
    """The keys' new values. None removes a key, and a list that stays the same is left out."""
    values: dict[str, Any] = {}
    for key, sign, value in edits:
        if sign:
            items = _items(key, values[key] or []) if key in values else _held(key, memory)
            value = with_items(key, items, value) if sign == "+" else _without(key, items, value)
            if value == items:
                continue
        is_always_written = key in KEYS and KEYS[key].always_written
        values[key] = None if value == [] and not is_always_written else value
    return values


def with_items(key: str, items: list[str], added: list[str]) -> list[str]:
    held = {_compared(key, item) for item in items}
    new = {_compared(key, item): item for item in added}
    return [*items, *(item for compared, item in new.items() if compared not in held)]


def _without(key: str, items: list[str], removed: list[str]) -> list[str]:
    unwanted = {_compared(key, str(item)) for item in removed}
    return [item for item in items if _compared(key, item) not in unwanted]


def _held(key: str, memory: Memory) -> list[str]:
    if any(
        each.code in ("header", "value") and each.message.startswith(key)
        for each in memory.problems
    ):
        raise InvalidInputError(f"{memory.path}: its {key} cannot be read. Use `mdmem edit`.")
    if key in KEYS or key == links.DISTINCT_FROM:
        return links.items_under(key, memory)
    return _items(key, memory.extra.get(key, []))


def _items(key: str, value: Any) -> list[str]:
    items = split_items(value) if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise InvalidInputError(f"{key} is no plain list, so it takes no += or -=.")
    return items


def _compared(key: str, item: str) -> str:
    """Filters ignore a tag's case."""
    return composed(item).casefold() if key == "tags" else composed(item)
