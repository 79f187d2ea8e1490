"""Reading the JSON that hosts write. Any field may be missing, or of an unexpected type."""

from __future__ import annotations

import os

from mdmem.text import fast_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, TypeAlias

    Json: TypeAlias = dict[str, Any]

_TEXT_BLOCKS = ("", "text", "input_text", "output_text")
_SURROGATES = dict.fromkeys(range(0xD800, 0xE000), "?")


class Entry:
    """What one record of a transcript says. It is empty if the record holds nothing of use."""

    time = ""  # in ISO form
    id = ""  # a later entry with the same id replaces this one
    aside = ""  # typed, but as no prompt: a slash command's arguments, or why a call was refused

    def __init__(
        self,
        role: str = "",  # only "user" and "assistant" are read
        content: object = None,  # a string, or a list of blocks
        *,
        edits: Sequence[tuple[str, str]] = (),  # the tool call's id, and a path
        failed_calls: Sequence[str] = (),
        commands: Sequence[tuple[str, str]] = (),  # the tool call's id, and a shell command
        results: Sequence[tuple[str, bool, str]] = (),  # its id, whether it failed, its output
        **about: str,  # the conversation's `session`, `branch`, `cwd` or `summary`
    ) -> None:
        self.role = role
        self.texts = texts(content)
        self.edits = edits
        self.failed_calls = failed_calls
        self.commands = commands
        self.results = results
        self.about = about


class Past:
    """Where a host keeps a past conversation."""

    def __init__(self, path: str, id: str = "", cwd: str = "") -> None:
        self.path = path
        self.id = id  # empty if the file is damaged
        self.cwd = cwd  # where it began; empty if only its records can tell


def paths_in(folder: str, pattern: str) -> list[str]:
    import glob

    found = glob.glob(os.path.join(glob.escape(os.path.expanduser(folder)), pattern))
    return sorted(map(os.path.normpath, filter(os.path.isfile, found)))


def first_line(path: str) -> str:
    """Empty if the file cannot be read."""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.readline(2**20).strip()
    except OSError:
        return ""


def parsed(text: str) -> object:
    """None for anything but whole JSON."""
    try:
        return fast_json.loads(text)
    except (ValueError, RecursionError):
        return None


def string(record: Json, *keys: str) -> str:
    """The value of the first key that holds a string."""
    return next((record[key] for key in keys if isinstance(record.get(key), str)), "")


def child(record: Json, key: str) -> Json:
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def objects(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def texts(content: object) -> list[str]:
    """A message's words, without thoughts, images and tool calls."""
    if isinstance(content, str):
        return [content]
    return [
        string(block, "text")
        for block in objects(content)
        if string(block, "type") in _TEXT_BLOCKS and not block.get("thought")
    ]


def without_surrogates(text: str) -> str:
    """Hosts written in JavaScript can cut an emoji in half, which no file could then hold."""
    return text if text.isascii() else text.translate(_SURROGATES)


def tail(path: str, size: int) -> bytes:
    """The last bytes of a regular file, or none."""
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                file.seek(max(os.path.getsize(path) - size, 0))
                return file.read(size)
    except OSError:
        pass
    return b""
