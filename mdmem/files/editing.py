"""New file content, and changes to existing content that leave every other byte alone."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

import yaml
from frontmatter.default_handlers import YAMLHandler

from mdmem.files.header import (
    Entry,
    Layout,
    block_item,
    is_filler,
    layout_of,
    read_value,
    split_comment,
    with_header_restored,
)
from mdmem.files.keys import KEYS, kind_of, known_key, with_defaults
from mdmem.files.parsing import trimmed
from mdmem.text.lines import lines_of, newline_of, with_line_ends_of


def compose(text: str, values: Mapping[str, Any]) -> str:
    """A new memory file: the keys that are always written, and others only when set."""
    given = {key: value for key, value in values.items() if value not in (None, [])}
    header = with_defaults(given)
    keys = [key for key in header if key in given or KEYS[key].always_written]
    lines = [_line(key, header[key], "\n") for key in keys if header[key] is not None]
    return f"---\n{''.join(lines)}---\n\n{trimmed(text)}\n"


def with_keys(content: str, changes: Mapping[str, Any]) -> str:
    """A value of None removes its key."""
    newline = newline_of(content)
    layout = layout_of(with_header_restored(content))
    if not layout.opening:
        if all(value is None for value in changes.values()):
            return content
        layout = Layout(f"---{newline}", [], f"---{newline}", content)
    entries = layout.entries
    for key, value in changes.items():
        entries = _with_key(entries, key, value, newline)
    return layout._replace(entries=entries).content


def with_text(content: str, text: str) -> str:
    newline = newline_of(content)
    layout = layout_of(with_header_restored(content))
    text = trimmed(text)
    if title := layout.title:
        if text.startswith(title.replace(newline, "\n") + "\n"):
            text = trimmed(text[len(title.replace(newline, "\n")) :])
        else:
            layout = layout._replace(opening=lines_of(layout.opening)[-1])
    old = trimmed(layout.body)
    before, _, after = layout.body.partition(old) if old else (newline, "", newline)
    text = with_line_ends_of(old, text, newline) if "\r" in content else text
    if not layout.opening and layout_of(with_header_restored(text + after)).opening:
        # Without a header above it, text that looks like one would be read as one.
        layout = Layout(f"---{newline}", [], f"---{newline}", "")
    head = layout._replace(body="").content
    if head and head[-1] not in "\r\n":
        head += newline
    if layout.opening and not layout.entries and layout_of(head + before + text).entries:
        before = newline  # or an empty header would be read as a doubled opening line
    if layout.opening and not layout.closing and layout_of(head + before + text).closing:
        head += f"---{newline}"  # or a rule in the new text would close the header
    return head + before + text + after


def _line(key: str, value: Any, newline: str) -> str:
    return f"{key}: {_written(key, value)}{newline}"


def _with_key(entries: list[Entry], key: str, value: Any, newline: str) -> list[Entry]:
    places = [at for at, entry in enumerate(entries) if _name(entry) == key]
    if not places:
        return entries if value is None else _appended(entries, key, value, newline)
    edited = list(entries)
    # Of a repeated key the last one counts, so it is the one that stays.
    for at in places:
        comments = [line for line in _first_line_and_rest(entries[at])[1] if is_filler(line)]
        edited[at] = Entry(None, 0, "", "".join(comments))
    if value is not None:
        edited[places[-1]] = _with_value(entries[places[-1]], key, value, newline)
    return edited


def _name(entry: Entry) -> str | None:
    return entry.key and (known_key(entry.key) or entry.key)


def _appended(entries: list[Entry], key: str, value: Any, newline: str) -> list[Entry]:
    heads = [entry.head for entry in entries if entry.key]
    indent = min((head[: len(head) - len(head.lstrip())] for head in heads), key=len, default="")
    gap = newline if entries and entries[-1].rest[-1:] not in "\r\n" else ""
    return [*entries, Entry(key, 0, f"{gap}{indent}{key}:", f" {_written(key, value)}{newline}")]


def _first_line_and_rest(entry: Entry) -> tuple[str, list[str]]:
    """The lines of a `|` or `>` block are left out of the rest."""
    first, *below = lines_of(entry.rest) or [""]
    if first.lstrip()[:1] in ("|", ">"):
        indented = [at for at, line in enumerate(below) if line[0] in " \t" and line.strip()]
        below = below[indented[-1] + 1 :] if indented else below
    return first, below


def _with_value(entry: Entry, key: str, value: Any, newline: str) -> Entry:
    first, below = _first_line_and_rest(entry)
    old, after = split_comment(first, key)
    items = [line for line in below if not is_filler(line)]
    is_block = items and not old.strip() and all(block_item(line) is not None for line in items)
    if (
        is_block
        and value
        and isinstance(value, list)
        and all(isinstance(item, str) for item in value)
    ):
        return entry._replace(rest=first + "".join(_block_list(key, value, below, newline)))
    gap = old[: len(old) - len(old.lstrip())] or " "
    after = f" {after}" if after.startswith("#") else after
    comments = "".join(filter(is_filler, below))
    return entry._replace(rest=f"{gap}{_written(key, value)}{after}{comments}")


def _block_list(key: str, items: list[str], lines: list[str], newline: str) -> list[str]:
    """Keeps the list's style. An item that stays keeps its line and the comments above it."""
    old: list[tuple[list[str], list[str]]] = []  # each line's items, and its comments and line
    above: list[str] = []
    for line in lines:
        above.append(line)
        if not is_filler(line):
            old.append((_items_on(key, line), above))
            above = []
    dash = re.split("(?<=-)", old[0][1][-1])[0]
    written: list[str] = []
    for at, item in enumerate(items):
        if kept := [own for held, own in old if held == [item]]:
            written += kept[0]
            continue
        # An item that replaces another, as after a rename, keeps that one's comments.
        is_renamed = len(old) == len(items) and not set(old[at][0]) & set(items)
        *comments, line = old[at][1] if is_renamed else [newline]
        written += [*comments, f"{dash} {_written(key, item)}{split_comment(line)[1]}"]
    return [*written, *above]


def _items_on(key: str, line: str) -> list[str]:
    with suppress(ValueError):
        value = read_value(key, f"\n{line}")
        return list(KEYS[key].read(value) if key in KEYS else value)
    return []


def _is_plain(text: str) -> bool:
    return bool(re.fullmatch(r"\w[\w ./:@+*()-]*(?<![ :])", text)) and ": " not in text


class _OneLineDumper(yaml.SafeDumper):
    """Quotes whatever header.py might take for something else."""

    def represent_str(self, data: str) -> yaml.ScalarNode:
        style = None if _is_plain(data) else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", data, style=style)

    def ignore_aliases(self, data: Any) -> bool:
        return True


_OneLineDumper.add_representer(str, _OneLineDumper.represent_str)


def _written(key: str, value: Any) -> str:
    """One line of standard YAML that reading turns back into the value."""
    if kind_of(key) == "date":
        return str(value)
    # The dumper would take a fifth of an import's time, for values that need no escape.
    if value == []:
        return "[]"
    if isinstance(value, str) and not re.search(r'[^ -~]|["\\]', value):
        if not _is_plain(value):
            return f'"{value}"'
        other_types = _OneLineDumper.yaml_implicit_resolvers.get(value[0], ())
        if ":" not in value and not any(pattern.match(value) for _, pattern in other_types):
            return value
    return _dumped_scalar(value) if isinstance(value, str | int | float) else _dumped(value)


def _dumped(value: Any) -> str:
    written = YAMLHandler().export(
        {"value": value},
        Dumper=_OneLineDumper,
        default_flow_style=True,
        sort_keys=False,
        width=float("inf"),
    )
    return written.removeprefix("{value: ").removesuffix("}")


_dumped_scalar = lru_cache(maxsize=256, typed=True)(_dumped)  # it is slow, and most values recur
