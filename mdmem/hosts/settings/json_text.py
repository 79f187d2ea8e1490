"""Editing JSON as text, so that comments, trailing commas, layout and escapes all survive."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from mdmem.files.errors import InvalidInputError
from mdmem.text.lines import newline_of

Keys = Sequence[str | int]

_SPACE = " \t\r\n"
_FILLER = re.compile(r"(?:[ \t\r\n\ufeff]+|//[^\r\n]*|/\*.*?\*/)*+", re.DOTALL)
_DEEPEST = 100
_LONGEST_SETTINGS = 200_000
_BOILERPLATE_KEYS = ("version", "$schema")
_scalar = json.JSONDecoder().raw_decode


class _Node(NamedTuple):
    key: str | int
    start: int  # of its key, if it has one
    end: int
    value: Any
    children: "list[_Node]"
    comma: int | None = None  # the one after it


def loads(text: str) -> Any:
    """Raises json.JSONDecodeError. A file with no value counts as an empty object."""
    return {} if _is_blank(text) else _root(text).value


def settings(text: str) -> dict[str, Any]:
    if len(text) > _LONGEST_SETTINGS:
        raise InvalidInputError(f"It is over {_LONGEST_SETTINGS:,} characters.")
    try:
        value = loads(text)
    except json.JSONDecodeError as error:
        raise InvalidInputError(f"Line {error.lineno} is not valid JSON: {error.msg}.") from None
    if not isinstance(value, dict):
        raise InvalidInputError("It must hold one JSON object, in { }.")
    return value


def section(text: str, key: str) -> dict[str, Any]:
    """One top-level object of a settings file."""
    found = settings(text).get(key, {})
    if not isinstance(found, dict):
        raise InvalidInputError(f'"{key}" must be an object, in {{ }}.')
    return found


def items(text: str, section_key: str, key: str) -> list[Any]:
    found = section(text, section_key).get(key, [])
    if not isinstance(found, list):
        raise InvalidInputError(f'"{key}" under "{section_key}" must be a list, in [ ].')
    return found


def with_item(text: str, section_key: str, key: str, item: Any) -> str:
    return with_value(text, [section_key, key, len(items(text, section_key, key))], item)


def pruned(text: str, section_key: str) -> str:
    """Without the section if nothing is left in it, and empty if nothing is left at all."""
    if not section(text, section_key):
        text = without(text, [section_key])
    rest = text
    for boilerplate in set(_BOILERPLATE_KEYS).intersection(loads(text)):
        rest = without(rest, [boilerplate])
    return "" if rest.strip() == "{}" else text


def with_value(text: str, keys: Keys, value: Any) -> str:
    """Sets the value, adding what is missing on the way to it. An index past the end appends."""
    if _is_blank(text):
        newline = newline_of(text)
        if text.strip("\ufeff") and not text.endswith("\n"):
            text += newline
        text += "{}" + newline
    nodes = _trail(text, keys)
    if len(nodes) <= len(keys):
        return _appended(text, keys, value)
    start, end = _value_start(text, nodes[-1]), nodes[-1].end
    return text[:start] + json.dumps(value, ensure_ascii=False) + text[end:]


def without(text: str, keys: Keys) -> str:
    *_, parent, node = _trail(text, keys)
    start, rest = node.start, text[node.end :]
    if node.comma is not None:
        rest = text[node.end : node.comma] + text[node.comma + 1 :]
    before = text[:start].rstrip(_SPACE)
    if "\n" in text[len(before) : start] and not re.match(r"[ \t]*\r?\n", rest):
        before = text[:start]  # the line above may end in a comment
    if node.comma is None and len(parent.children) > 1:
        comma = parent.children[-2].comma or 0
        before = before[:comma] + before[comma + 1 :]
    if len(before) - 1 == _value_start(text, parent) and rest.lstrip(_SPACE)[:1] in "]}":
        rest = rest.lstrip(_SPACE)
    return before + rest


def _appended(text: str, keys: Keys, value: Any) -> str:
    nodes = _trail(text, keys[:-1])
    parent, key = nodes[-1], keys[len(nodes) - 1]
    for inner in reversed(keys[len(nodes) :]):
        value = [value] if isinstance(inner, int) else {inner: value}
    label = "" if isinstance(key, int) else f"{json.dumps(key)}: "
    newline, step = newline_of(text), _indent_step(text, nodes[0])
    end = len(text[: parent.end - 1].rstrip(_SPACE))
    closing = text[end : parent.end - 1]
    last = parent.children[-1] if parent.children else None
    if last and "\n" not in closing:
        member = " " + label + json.dumps(value, ensure_ascii=False)
    else:
        outer = _indent_at(text, parent.start)
        indent = _indent_at(text, last.start) if last else outer + step
        lines = (label + json.dumps(value, ensure_ascii=False, indent=step)).split("\n")
        member = "".join(newline + indent + line for line in lines)
        closing = closing if "\n" in closing else newline + outer
    head = text[:end]
    if last and last.comma is None:
        head = f"{text[: last.end]},{text[last.end : end]}"
    elif last:
        member += ","
    return head + member + closing + text[parent.end - 1 :]


def _indent_step(text: str, root: _Node) -> str:
    return (_indent_at(text, root.children[0].start) if root.children else "") or "  "


def _indent_at(text: str, place: int) -> str:
    line = text[text.rfind("\n", 0, place) + 1 : place]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _value_start(text: str, node: _Node) -> int:
    return _key(text, node.start)[1] if isinstance(node.key, str) else node.start


def _trail(text: str, keys: Keys) -> list[_Node]:
    """The nodes from the root down, as far as they exist. Of repeated keys, the last counts."""
    nodes = [_root(text)]
    for key in keys:
        matches = [child for child in nodes[-1].children if child.key == key]
        if not matches:
            break
        nodes.append(matches[-1])
    return nodes


def _is_blank(text: str) -> bool:
    return _skip(text, 0) == len(text)


def _skip(text: str, place: int) -> int:
    filler = _FILLER.match(text, place)
    return filler.end() if filler else place


@lru_cache(maxsize=4)
def _root(text: str) -> _Node:
    root = _node(text, _skip(text, 0), 0)
    if (end := _skip(text, root.end)) < len(text):
        raise json.JSONDecodeError("Text after the last bracket", text, end)
    return root


def _node(text: str, start: int, depth: int) -> _Node:
    bracket = text[start : start + 1]
    if bracket not in ("{", "["):
        value, end = _scalar(text, start)
        return _Node(0, start, end, value, [])
    if depth > _DEEPEST:
        raise json.JSONDecodeError("Nested too deeply", text, start)
    closing = "}" if bracket == "{" else "]"
    children = list(_children(text, start, closing, depth + 1))
    end = _skip(text, _after(children[-1]) if children else start + 1)
    if not text.startswith(closing, end):
        raise json.JSONDecodeError(f"Expecting ',' or '{closing}'", text, end)
    values = {child.key: child.value for child in children}
    return _Node(0, start, end + 1, values if bracket == "{" else [*values.values()], children)


def _children(text: str, opening: int, closing: str, depth: int) -> Iterator[_Node]:
    start, index = _skip(text, opening + 1), 0
    while not text.startswith(closing, start):
        key, place = _key(text, start) if closing == "}" else (index, start)
        child = _node(text, place, depth)._replace(key=key, start=start)
        comma = _skip(text, child.end)
        if not text.startswith(",", comma):
            yield child
            return
        yield child._replace(comma=comma)
        start, index = _skip(text, comma + 1), index + 1


def _key(text: str, start: int) -> tuple[str, int]:
    """The key, and where its value starts."""
    if not text.startswith('"', start):
        raise json.JSONDecodeError("Expecting a name in double quotes", text, start)
    key, end = _scalar(text, start)
    if not text.startswith(":", colon := _skip(text, end)):
        raise json.JSONDecodeError("Expecting ':'", text, colon)
    return key, _skip(text, colon + 1)


def _after(node: _Node) -> int:
    return node.end if node.comma is None else node.comma + 1
