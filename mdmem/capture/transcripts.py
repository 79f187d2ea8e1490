"""A conversation in a form that is the same for every host, and reading it from a saved file."""

import codecs
import os
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mdmem.files.errors import InvalidInputError
from mdmem.hosts import all_hosts
from mdmem.hosts.base.prompts import human_words
from mdmem.hosts.base.records import Entry, objects, parsed, string, without_surrogates

_FIRST_TURNS, _LAST_TURNS = 4, 60
_MOST_FILES = 200
LONGEST_LINE = 32 * 2**20  # longer ones hold images or tool output, and are skipped
_HEAD_SHARE = 4  # the head gets a quarter of `at_most`
_GAP = Entry("assistant")
_DOCUMENT_OPENINGS = ("{", "[")  # the first line of one indented JSON document
_ROLE_SYNONYMS = {"human": "user", "model": "assistant"}
_hosts = cache(all_hosts)


class Turn(NamedTuple):
    role: str  # "user" or "assistant"
    text: str
    files: tuple[str, ...] = ()  # what this turn's tools edited


class Transcript(NamedTuple):
    turns: list[Turn]
    session: str | None = None
    branch: str | None = None
    summary: str | None = None  # the model's own, if the host kept one
    cwd: str | None = None
    host: str | None = None


def abridged(turns: list[Turn]) -> list[Turn]:
    """How it began and how it ended. A wordless turn in between keeps the edited files."""
    if len(turns) <= _FIRST_TURNS + _LAST_TURNS + 1:
        return turns
    files = dict.fromkeys(file for turn in turns[_FIRST_TURNS:-_LAST_TURNS] for file in turn.files)
    gap = Turn("assistant", "", tuple(files)[:_MOST_FILES])
    return [*turns[:_FIRST_TURNS], gap, *turns[-_LAST_TURNS:]]


def read_transcript(path: Path, *, at_most: int | None = None) -> Transcript:
    """The human's and the assistant's own words; the content tells the format.

    A file of more than `at_most` bytes is read only at its head and tail. An assistant's turn
    with no text then marks the gap, so that no answer is paired with the wrong question.
    """
    messages: dict[str | int, Entry] = {}
    failed_calls: set[str] = set()
    about: dict[str, str] = {}
    for position, entry in enumerate(read_entries(path, at_most)):
        entry.texts = [text] if (text := own_words(entry)) else []
        if entry.texts or entry.edits or entry is _GAP:
            messages[entry.id or position] = entry
        failed_calls.update(filter(None, entry.failed_calls))
        for key, value in entry.about.items():
            if value and not (key == "cwd" and key in about):  # later ones follow the agent's `cd`
                about[key] = _clean(value)
    return Transcript(list(_turns(messages.values(), failed_calls)), **about)


def read_entries(
    path: Path, at_most: int | None = None, longest: int = LONGEST_LINE
) -> Iterator[Entry]:
    """One record at a time, so that no more than `longest` bytes of a file are ever held."""
    try:
        with path.open("rb") as file:
            if at_most is None or path.stat().st_size <= at_most:
                yield from _whole_file(file, path, longest)
            else:
                yield from _head_and_tail(file, path, at_most)
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise InvalidInputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def _head_and_tail(file: BinaryIO, path: Path, at_most: int) -> list[Entry]:
    head_size = at_most // _HEAD_SHARE
    head = file.read(head_size).split(b"\n")[:-1]
    file.seek(head_size - at_most, os.SEEK_END)
    tail = file.read(at_most - head_size).split(b"\n")[1:]
    opening = list(_text_lines(head))
    read = _document_pieces if opening and opening[0] in _DOCUMENT_OPENINGS else _line_entries
    found = [*read(opening), _GAP, *read(_text_lines(tail))]
    if len(found) == 1 and opening and not opening[0].startswith("{"):
        raise _no_transcript(path)
    return found


def _whole_file(file: BinaryIO, path: Path, longest: int) -> Iterator[Entry]:
    lines = filter(None, _text_lines(_lines(file, longest)))
    first = next(lines, None)
    if first is None:
        return
    if first not in _DOCUMENT_OPENINGS:
        found = _line_entries(chain([first], lines))
    elif path.stat().st_size > longest:
        found = _document_pieces(lines)
    else:
        document = [first, *lines]
        found = iter(_entries_of(parsed("".join(document))) or _document_pieces(document))
    opening = next(found, None)
    if opening is None:
        raise _no_transcript(path)
    yield opening
    yield from found


def _no_transcript(path: Path) -> InvalidInputError:
    return InvalidInputError(
        f"{path} is not a transcript. Give one that your agent's host saved, "
        'or JSON lines such as {"role": "user", "text": "..."}.'
    )


def _lines(file: BinaryIO, longest: int) -> Iterator[bytes]:
    continued = False
    while line := file.readline(longest):
        cut_short = len(line) == longest and not line.endswith(b"\n")
        if not continued and not cut_short:
            yield line
        continued = cut_short


def _text_lines(lines: Iterable[bytes]) -> Iterator[str]:
    """Incremental, so that a last line which is still being written may end in mid-character."""
    decoder = codecs.getincrementaldecoder("utf-8-sig")()
    return (decoder.decode(line).rstrip() for line in lines)


def _line_entries(lines: Iterable[str]) -> Iterator[Entry]:
    for line in lines:
        yield from _entries_of(parsed(line))


def _document_pieces(lines: Iterable[str]) -> Iterator[Entry]:
    """The whole messages in a part of one JSON document, known by their indentation."""
    message: list[str] = []
    for line in lines:
        if line.startswith('  "sessionId"'):
            yield from _entries_of(parsed("{" + line.rstrip(",") + "}"))
        elif line == "    {":
            message = [line]
        elif line in ("    }", "    },"):
            yield from _entries_of(parsed("".join(message) + "}"))
            message = []
        else:
            message.append(line)


def _entries_of(value: object) -> list[Entry]:
    """Of a record, or a list of messages. None at all if they are in no known format."""
    record = {"messages": value} if isinstance(value, list) else value
    if not isinstance(record, dict):
        return []
    return [entry for each in [record, *objects(record.get("messages"))] if (entry := _entry(each))]


def _entry(record: dict[str, object]) -> Entry | None:
    for host in _hosts():
        if entry := host.read_record(record):
            if entry.role or entry.about:
                entry.about["host"] = host.name
            entry.time = string(record, "timestamp")
            return entry
    role = string(record, "role", "type").lower()
    if ("role" in record or role == "assistant") and record.keys() & {"text", "content"}:
        return Entry(_ROLE_SYNONYMS.get(role, role), record.get("text", record.get("content")))
    return Entry(session=string(record, "sessionId")) if "sessionId" in record else None


def own_words(entry: Entry) -> str:
    """Without the host's additions."""
    text = "\n".join(entry.texts) if entry.role == "assistant" else ""
    if entry.role == "user":
        # Some hosts add whole blocks; others spread one addition over several.
        text = human_words("\n".join(block for block in entry.texts if not _is_added(block)))
    return _clean(text).strip()


def _is_added(block: str) -> bool:
    return block.startswith(("<", "[", "#")) and not human_words(block)


def _clean(text: str) -> str:
    return without_surrogates(text.replace("\0", ""))


def _turns(messages: Iterable[Entry], failed_calls: set[str]) -> Iterator[Turn]:
    """Edits made without a word belong to the assistant's message before them."""
    groups: list[tuple[str, str, dict[str, None]]] = []
    for message in messages:
        paths = (_clean(path) for call, path in message.edits if call not in failed_calls)
        text, files = "".join(message.texts), dict.fromkeys(paths)
        if message is _GAP:
            groups.append(("assistant", "", {}))
        elif not text and groups and groups[-1][0] == "assistant":
            groups[-1][2].update(files)
        elif text or files:
            groups.append((message.role, text, files))
    return (Turn(role, text, tuple(files)) for role, text, files in groups)
