"""What a text, key, id or file must be like to be written, whichever interface asks."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mdmem.changes.privacy import leaks
from mdmem.files import globs
from mdmem.files.errors import InvalidInputError
from mdmem.files.header import LONGEST_HEADER
from mdmem.files.keys import KEYS, LIST_KEYS, checked, kind_of, known_key, split_items
from mdmem.files.memory import Memory
from mdmem.files.names import new_name
from mdmem.files.parsing import trimmed
from mdmem.files.reading import LARGEST_FILE
from mdmem.state import links
from mdmem.text.credentials import Credential, find_credentials
from mdmem.text.lines import replaced
from mdmem.text.scripts import composed

ALLOW_CREDENTIALS = "allow_credentials"


def checked_text(text: str) -> str:
    if not text.strip():
        raise InvalidInputError("The text is empty. Give the fact to remember.")
    if len(text.encode(errors="replace")) > LARGEST_FILE:
        raise _too_large()
    return trimmed(text)


def checked_keys(keys: Mapping[str, Any], project: Path, scope: str) -> dict[str, Any]:
    values = checked(keys)
    if len(str(values)) > LONGEST_HEADER // 4:
        raise InvalidInputError("The keys hold over 16,000 characters. Put long text in the text.")
    if values.get("paths"):
        values["paths"] = [portable_path(path, project, scope) for path in values["paths"]]
    return values


def portable_path(path: str, project: Path, scope: str) -> str:
    if not globs.is_absolute(path):
        return path
    if relative := globs.within_project(path, project):
        return relative
    if scope != "team" or globs.is_anchored(path, project):
        return path
    raise InvalidInputError(
        f"{path} is outside the project, and team files hold no absolute path. "
        f"Give a path under {project}."
    )


def new_credentials(old: bytes, new: bytes) -> list[Credential]:
    """Those in a file's new content that the old did not have."""
    before, after = (data.decode(errors="replace") for data in (old, new))
    found = find_credentials(after)
    if not found or len(found) > len(find_credentials(before)):
        return found
    kept, lines = set(before.split("\n")), after.split("\n")
    return [each for each in found if not kept.issuperset(lines[each.line - 1 : each.line])]


def credential_waiver(scope: str, content: str) -> dict[str, Any]:
    """The key that lets a team file pass `check` with a value that was allowed."""
    return {ALLOW_CREDENTIALS: True} if scope == "team" and leaks(content) else {}


def allows_credentials(memory: Memory) -> bool:
    return str(memory.extra.get(ALLOW_CREDENTIALS)).lower() == "true"


def name_for(text: str) -> str:
    return new_name(without_leaks(text))


def without_leaks(text: str) -> str:
    """A name shows in lists, logs and links, so it holds nothing that is private."""
    # A credential may go on after the part of it that was recognised.
    spans = (
        (leak.start, len(text) if leak.code == "credential" else leak.end, " ")
        for leak in leaks(text)
    )
    return replaced(text, spans)


def encoded(content: str) -> bytes:
    if "\0" in content:
        raise InvalidInputError("The text holds a NUL character, or is not UTF-8. Correct that.")
    try:
        data = content.encode()
    except UnicodeError:
        raise InvalidInputError("The text is not UTF-8. Convert it and try again.") from None
    if len(data) > LARGEST_FILE:
        raise _too_large()
    return data


def _too_large() -> InvalidInputError:
    return InvalidInputError("A memory can be at most 1 MiB. Split it into separate facts.")


# Changes to keys as a caller gives them: `tags` sets, `tags+` adds items and `tags-` removes some


def changed_keys(memory: Memory, keys: Mapping[str, Any], project: Path) -> dict[str, Any]:
    """The keys' new values. None removes a key, and a list that stays the same is left out."""
    values: dict[str, Any] = {}
    for spelling, given in keys.items():
        key, sign, value = _checked_change(spelling, given, project, memory.scope)
        if sign:
            items = _items(key, values[key] or []) if key in values else _held(key, memory)
            value = with_items(key, items, value) if sign == "+" else _without(key, items, value)
            if value == items:
                continue
        is_always_written = key in KEYS and KEYS[key].always_written
        values[key] = None if value == [] and not is_always_written else value
    return values


def _checked_change(spelling: str, given: Any, project: Path, scope: str) -> tuple[str, str, Any]:
    """The key, its sign if it has one, and the value."""
    sign = spelling[-1] if spelling.endswith(("+", "-")) else ""
    name = spelling.removesuffix(sign).strip()
    if sign and isinstance(given, str):
        given = [given] if kind_of(known_key(name) or name) == "lines" else split_items(given)
    if sign and known_key(name) in KEYS.keys() - LIST_KEYS:
        raise InvalidInputError(f"{name} is no list, so it takes no {sign}=. Use {name}=VALUE.")
    # An absolute path cannot go into a team file, but it can come out of one.
    into = "local" if sign == "-" else scope
    ((key, value),) = checked_keys({name: given}, project, into).items()
    if sign and not (value and isinstance(value, list)):
        raise InvalidInputError(f"{key}{sign}= needs the items, like {key}{sign}=one,two.")
    return key, sign, [*given, *value] if sign == "-" else value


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
