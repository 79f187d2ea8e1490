"""A file's bytes as a Memory. Nothing in a file makes this fail: faults become its problems."""

import re
import zlib
from contextlib import suppress
from typing import Any, NamedTuple

from mdmem.files.header import (
    Entry,
    Layout,
    UnreadableValueError,
    is_filler,
    layout_of,
    load_values,
    read_value,
    with_header_restored,
)
from mdmem.files.keys import KEYS, known_key, misspelled_key, shortened, with_defaults
from mdmem.files.memory import Memory, Problem
from mdmem.text.lines import lines_of, newline_of
from mdmem.text.status import retiring_word

MOST_PROBLEMS = 20
UNREAD = "(unread)"  # header lines that could not be read stay searchable under this extra key

_FLATTENED = Problem(
    1,
    "flattened-header",
    "a formatter turned the header into text. `mdmem set` or `confirm` writes it back. "
    "Give mdformat the plugin mdformat-frontmatter, or keep the formatter out of this folder",
)
_CONFLICT_MARKER = re.compile(r"(?<![^\r\n])(?:<{7}|>{7})(?: |\r|$)", re.MULTILINE)
_BLANK_LINES = re.compile(r"\s*[\r\n]")
_UNDECODED = re.compile("[\udc80-\udcff]")  # what `surrogateescape` leaves for a bad byte


class _Reading(NamedTuple):
    """One entry's value, or its problem."""

    key: str | None  # None for a key that mdmem does not know
    value: Any = None
    code: str = ""
    message: str = ""


_MOST_SEEN = 4096
_seen: dict[str, _Reading] = {}  # by the entry's text


def parse_memory(data: bytes, *, id: str, scope: str, folder: str) -> Memory:
    content = data.decode("utf-8-sig", "surrogateescape")
    if problems := _encoding_problems(content):
        content = _UNDECODED.sub("\ufffd", content).replace("\0", "")  # the rest stays findable
    if (restored := with_header_restored(content)) != content:
        content = restored
        problems.append(_FLATTENED)
    try:
        layout = layout_of(content)
    except ValueError as error:
        layout = Layout("", [], "", content)
        problems.append(Problem(1, "header", str(error)))
    values, extra = _read_header(layout, problems)
    second = _second_header(layout, values, problems)
    values = second | _under_metadata(layout, extra, problems) | values
    problems += _conflict_markers(content)
    return Memory(
        id=id,
        scope=scope,
        folder=folder,
        text=_text_of(layout, newline_of(content)),
        extra=extra,
        problems=sorted(problems)[:MOST_PROBLEMS],
        revision=revision_of(data),
        **with_defaults(values),
    )


def reparsed(data: bytes, memory: Memory) -> Memory:
    """The memory as it would be if its file held these bytes."""
    return parse_memory(data, id=memory.id, scope=memory.scope, folder=memory.folder)


def revision_of(data: bytes) -> str:
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def trimmed(text: str) -> str:
    """Without blank lines around it. The first line keeps its indent, which may mark code."""
    blank = _BLANK_LINES.match(text)
    return text[blank.end() if blank else 0 :].rstrip()


def line_at(content: str, offset: int) -> int:
    return len(lines_of(content[:offset] + "."))


def _text_of(layout: Layout, newline: str) -> str:
    body = trimmed(layout.body)
    if "#" in layout.opening:
        body = f"{layout.title}{newline * 2}{body}".rstrip()
    return body.replace(newline, "\n")


def _encoding_problems(content: str) -> list[Problem]:
    if bad_byte := _UNDECODED.search(content):
        message = "the file is not UTF-8. Save it again with the encoding UTF-8"
        return [Problem(line_at(content, bad_byte.start()), "encoding", message)]
    if "\0" in content:
        message = "the file holds a NUL character. Delete it, or save UTF-16 again as UTF-8"
        return [Problem(line_at(content, content.index("\0")), "encoding", message)]
    return []


def _conflict_markers(content: str) -> list[Problem]:
    marker = ("<<<<<<<" in content or ">>>>>>>" in content) and _CONFLICT_MARKER.search(content)
    if not marker:
        return []
    message = "git conflict markers. Keep the side that is true and delete the markers"
    return [Problem(line_at(content, marker.start()), "conflict-markers", message)]


def _read_header(layout: Layout, problems: list[Problem]) -> tuple[dict[str, Any], dict[str, Any]]:
    values: dict[str, Any] = {}
    extra: dict[str, Any] = {}
    lines: dict[str, int] = {}
    if layout.opening and not layout.closing:
        message = "the header is never closed. Add a line of --- after its last key"
        problems.append(Problem(len(lines_of(layout.opening)), "header", message))
    for entry, (key, value, code, message) in zip(
        layout.entries, _readings(layout.entries), strict=True
    ):
        if code:
            problems.append(Problem(entry.line, code, message))
        if code == "header":
            extra.setdefault(UNREAD, []).append((entry.head + entry.rest).strip())
        elif value is not None and key:
            values[key] = value.copy() if isinstance(value, list) else value
        elif value is not None and entry.key:
            extra[entry.key] = value
        if key in lines:
            message = f"{key} is also set on line {lines[key]}. Delete one of the two"
            problems.append(Problem(entry.line, "duplicate-key", message))
        if key:
            lines[key] = entry.line
    if values.get("type") == "todo" and not _is_known_status(values.get("status", "open")):
        message = f"status: {shortened(values.pop('status'))} must be open or done"
        problems.append(Problem(lines["status"], "value", message))
    return values, extra


def _readings(entries: list[Entry]) -> list[_Reading]:
    """Most lines recur all over a store, so only those not seen before are loaded."""
    if len(_seen) > _MOST_SEEN:
        _seen.clear()
    readings = {entry: _seen.get(entry.head + entry.rest) for entry in entries}
    loaded = load_values([entry for entry in entries if readings[entry] is None])
    return [
        readings[entry]
        or _seen.setdefault(entry.head + entry.rest, _reading(entry, loaded.get(entry)))
        for entry in entries
    ]


def _reading(entry: Entry, loaded: Any) -> _Reading:
    if entry.key is None:
        message = "this header line is not `key: value`. Fix it, or move it below the header"
        return _Reading(None) if is_filler(entry.rest) else _Reading(None, None, "header", message)
    key = known_key(entry.key)
    try:
        value = loaded or read_value(key or entry.key, entry.rest)
    except UnreadableValueError as error:
        return _Reading(key, None, "header", f"{entry.key} {error}")
    if key is None:
        if meant := misspelled_key(entry.key):
            message = f"{entry.key} is not a key, and is ignored. If you mean {meant}, correct it"
            return _Reading(None, value, "misspelled-key", message)
        return _Reading(None, value)
    try:
        return _Reading(key, None if value in (None, "") else KEYS[key].read(value))
    except ValueError as error:
        return _Reading(key, None, "value", f"{key}: {shortened(value)} {error}")


def _under_metadata(
    layout: Layout, extra: dict[str, Any], problems: list[Problem]
) -> dict[str, Any]:
    """The known keys under `metadata:`, where Claude Code moves all but name and description."""
    nested = extra.get("metadata")
    values = {}
    for spelling, value in nested.items() if isinstance(nested, dict) else ():
        if (key := known_key(spelling)) and value not in (None, "", "null", "~"):
            try:
                values[key] = KEYS[key].read(value)
            except ValueError as error:
                line = next(entry.line for entry in layout.entries if entry.key == "metadata")
                message = f"{key} under metadata is ignored: {shortened(value)} {error}"
                problems.append(Problem(line, "misplaced-key", message))
    if not _is_known_status(values.get("status", "")):
        values.pop("status", None)
    return values


def _is_known_status(status: str) -> bool:
    return status in ("open", "done") or bool(retiring_word(status))


def _second_header(
    layout: Layout, first: dict[str, Any], problems: list[Problem]
) -> dict[str, Any]:
    """Some tools put a header of their own on top of one that is there, which is then text.

    Text sets no keys, or whoever rewords a memory could pin it. Only a retiring status is returned,
    so that a retired note stays so. Under a header that mdmem wrote, someone saved it as text.
    """
    is_own = first.keys() >= {"confidence", "importance", "layer"}
    if is_own or not (layout.closing and layout.body.lstrip().startswith("---")):
        return {}
    with suppress(ValueError):
        if values := _read_header(layout_of(layout.body), [])[0]:
            line = line_at(layout.content, len(layout.content) - len(layout.body.lstrip()))
            message = f"a second header. Move its keys ({', '.join(values)}) into the first"
            problems.append(Problem(line, "misplaced-key", message))
            if retiring_word(values.get("status", "")):
                return {"status": values["status"]}
    return {}
