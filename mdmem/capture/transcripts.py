"""Reading a host's saved conversation, or JSON lines of {role, text}."""

import codecs
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from mdmem.capture.turns import Transcript, Turn
from mdmem.files.errors import InvalidInputError
from mdmem.hosts import all_hosts
from mdmem.hosts.base.prompts import human_words
from mdmem.hosts.base.records import Entry, objects, parsed, string, without_surrogates

LONGEST_LINE = 32 * 2**20  # longer ones hold images or tool output, and are skipped
_HEAD_SHARE = 4  # the head gets a quarter of `at_most`
_GAP = Entry("assistant")
_ROLE_SYNONYMS = {"human": "user", "model": "assistant"}
_HOSTS = all_hosts()


def read_transcript(path: Path, *, at_most: int | None = None) -> Transcript:
    """The human's and the assistant's own words; the content tells the format.

    A file of more than `at_most` bytes is read only at its head and tail. An assistant's turn
    with no text then marks the gap, so that no answer is paired with the wrong question.
    """
    return _assembled(read_entries(path, at_most))


def read_entries(
    path: Path, at_most: int | None = None, longest: int = LONGEST_LINE
) -> Iterator[Entry]:
    """One record at a time, so that no more than `longest` bytes of a file are ever held."""
    try:
        with path.open("rb") as file:
            yield from _entries(file, path, at_most, longest)
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise InvalidInputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def _entries(file: BinaryIO, path: Path, at_most: int | None, longest: int) -> Iterator[Entry]:
    size = path.stat().st_size
    if at_most is None or size <= at_most:
        yield from _whole_file(file, path, longest)
        return
    head_size = at_most // _HEAD_SHARE
    head = file.read(head_size).split(b"\n")[:-1]
    file.seek(size - (at_most - head_size))
    tail = file.read(at_most - head_size).split(b"\n")[1:]
    opening = list(_text_lines(head))
    read = _document_pieces if opening and _opens_document(opening[0]) else _line_entries
    found = [*read(opening), _GAP, *read(_text_lines(tail))]
    if len(found) == 1 and opening and not opening[0].startswith("{"):
        raise _no_transcript(path)
    yield from found


def _whole_file(file: BinaryIO, path: Path, longest: int) -> Iterator[Entry]:
    lines = filter(None, _text_lines(_lines(file, longest)))
    first = next(lines, None)
    if first is None:
        return
    if _opens_document(first) and path.stat().st_size > longest:
        found = _document_pieces(lines)
    elif _opens_document(first):
        document = [first, *lines]
        found = iter(_entries_of(parsed("".join(document))) or _document_pieces(document))
    else:
        found = (entry for part in ([first], lines) for entry in _line_entries(part))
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


def _opens_document(line: str) -> bool:
    return line in ("{", "[")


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
    for host in _HOSTS:
        if entry := host.read_record(record):
            if entry.role or entry.about:
                entry.about["host"] = host.name
            entry.time = string(record, "timestamp")
            return entry
    role = string(record, "role", "type").lower()
    if ("role" in record or role == "assistant") and record.keys() & {"text", "content"}:
        return Entry(_ROLE_SYNONYMS.get(role, role), record.get("text", record.get("content")))
    return Entry(session=string(record, "sessionId")) if "sessionId" in record else None


def _assembled(found: Iterable[Entry]) -> Transcript:
    messages: dict[str | int, Entry] = {}
    failed_calls: set[str] = set()
    about: dict[str, str] = {}
    for position, entry in enumerate(found):
        entry.texts = own_words(entry)
        if entry.texts or entry.edits or entry is _GAP:
            messages[entry.id or position] = entry
        failed_calls.update(filter(None, entry.failed_calls))
        for key, value in entry.about.items():
            if value and not (key == "cwd" and key in about):  # later ones follow the agent's `cd`
                about[key] = _clean(value)
    return Transcript(list(_turns(messages.values(), failed_calls)), **about)


def own_words(entry: Entry) -> list[str]:
    """One text without the host's additions, or none."""
    text = "\n".join(entry.texts) if entry.role == "assistant" else ""
    if entry.role == "user":
        # Some hosts add whole blocks; others spread one addition over several.
        text = human_words("\n".join(block for block in entry.texts if not _is_added(block)))
    text = _clean(text).strip()
    return [text] if text else []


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
