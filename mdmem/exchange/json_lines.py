"""mdmem's own format: a JSON object on each line, with a memory's keys and its file's content."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from mdmem.changes import edit, validation
from mdmem.changes.plan import Plan, edited
from mdmem.exchange.notes import Input, Note, Outcome, Skipped
from mdmem.files.errors import CredentialError, FileChangedError, InvalidInputError
from mdmem.files.keys import KEYS, checked, shortened, with_defaults
from mdmem.files.memory import SCOPES, Memory
from mdmem.files.names import is_portable
from mdmem.files.parsing import UNREAD, parse_memory, trimmed
from mdmem.files.reading import LARGEST_FILE

_ABOUT_THE_RECORD = ("id", "scope", "text", "content", "extra")
_ABOUT_ONE_MACHINE = ("path", "problems")
_DERIVED = ("title", "origin", "line", "revision")
_ADDED_BY_COMMANDS = ("score", "action")


def record(memory: Memory, data: bytes) -> dict[str, Any]:
    keys = {key: value for key, value in memory.to_json().items() if key not in _ABOUT_ONE_MACHINE}
    return {**keys, "content": data.decode(errors="surrogateescape")}


def recognises(file: Input) -> bool:
    is_markdown = file.origin.lower().endswith((".md", ".mdc"))
    return file.is_records or (not is_markdown and looks_like_records(file.text))


def looks_like_records(text: str) -> bool:
    return re.match(r'\s*+\[?\s*+\{\s*+"', text) is not None


def read(file: Input) -> Iterator[Note | Skipped]:
    for line, typed in _entries(file.text):
        try:
            yield _note(line, _loaded(typed) if isinstance(typed, str) else typed, file)
        except InvalidInputError as error:
            yield Skipped(file.place, line, str(error))
        except RecursionError:
            yield Skipped(file.place, line, "this nests too deeply. Flatten it.")


def _entries(text: str) -> Iterator[tuple[int, Any]]:
    """Each line; or each object, if `--json` or a formatter such as jq has laid the file out."""
    if not re.match(r"\s*(?:\[|\{\s*\n)", text):
        yield from _lines(text)
        return
    decoder, between = json.JSONDecoder(), re.compile(r"[\s,\[\]]*")
    line, start, end = 1, 0, 0
    while (gap := between.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            yield from _lines(text[start:], line)
            return
        yield line, value


def _lines(text: str, first: int = 1) -> Iterator[tuple[int, str]]:
    return ((at, line) for at, line in enumerate(text.split("\n"), first) if line.strip())


def _loaded(line: str) -> Any:
    try:
        # Files that were joined with cat may each have brought a BOM.
        return json.loads(line.removeprefix("\ufeff"))
    except ValueError as error:
        cause = (
            f" ({error.msg}, column {error.colno})"
            if isinstance(error, json.JSONDecodeError)
            else ""
        )
        raise InvalidInputError(f"this is not JSON{cause}. Fix or delete the line.") from None


def _note(line: int, fields: Any, file: Input) -> Note:
    if not isinstance(fields, dict) or not isinstance(fields.get("text"), str):
        raise InvalidInputError('this is no memory. Write it like {"text": "One fact."}.')
    id, scope, text = fields.get("id"), fields.get("scope"), fields["text"]
    if id is not None and not is_portable(id):
        raise InvalidInputError(
            f"the id {shortened(id)} cannot name a memory's file on every system. "
            "Change it, or leave it out."
        )
    if scope is not None and scope not in SCOPES:
        raise InvalidInputError(f"there is no scope {shortened(scope)}. Use team, local or user.")
    if isinstance(fields.get("content"), str):
        return Note(file, line, text, {}, id=id, scope=scope, data=_file(fields), record=fields)
    keys = {"source": f"import:{file.origin}", **keys_of(fields)}
    return Note(file, line, text, keys, id=id, scope=scope, record=fields)


def keys_of(fields: Mapping[str, Any]) -> dict[str, Any]:
    """A record's header keys. In a line that someone wrote, a title is one; mdmem's is derived."""
    extra = fields["extra"] if isinstance(fields.get("extra"), dict) else {}
    left_out = [*_ABOUT_THE_RECORD, *_ABOUT_ONE_MACHINE, *_ADDED_BY_COMMANDS]
    left_out += _DERIVED if "revision" in fields or "extra" in fields else ()
    keys = extra | {key: value for key, value in fields.items() if key not in left_out}
    return {key: value for key, value in keys.items() if key != UNREAD}


def _file(fields: dict[str, Any]) -> bytes:
    """The exported file, with any change that was made to the record's text or keys since."""
    try:
        data: bytes = fields["content"].encode(errors="surrogateescape")
    except UnicodeError:
        raise InvalidInputError("the content is not UTF-8. Export the memory again.") from None
    if len(data) > LARGEST_FILE:
        raise InvalidInputError("a memory can be at most 1 MiB. Split it into separate facts.")
    memory = parse_memory(data, id=fields.get("id") or "memory", scope="", folder="")
    before, typed = _fields(memory), _typed(fields, memory)
    changes = {key: value for key, value in typed.items() if value != before.get(key)}
    if not changes:
        return data
    text = validation.checked_text(changes.pop("text")) if "text" in changes else None
    return edited(data, memory, changes, text)


# An export that was edited, and comes back to its own store


def apply_edits(plan: Plan, note: Note, scope: str | None) -> Outcome | Skipped | None:
    """None unless the record is an edit of a memory that is here."""
    its_scope = note.scope or scope
    # A cloned repository must not reach the user's other projects.
    is_barred = its_scope == "user" and note.file.is_in_repository and scope is None
    if not (note.record and note.id and its_scope) or scope not in (None, its_scope) or is_barred:
        return None
    memory = plan.state.indexes.get(its_scope, note.id)
    if memory is None:
        return None
    try:
        edits = _edits(note.record, memory)
        if not edits:
            return None
        text = edits.pop("text", None)
        changed = edit.update(plan, memory, text=text, keys=edits, revision=memory.revision)
    except (InvalidInputError, FileChangedError) as error:
        is_fault = not isinstance(error, CredentialError)
        return note.skipped(f"{memory.id} stays as it is. {error}", is_fault=is_fault)
    return Outcome("updated", changed)


def _edits(record: Mapping[str, Any], memory: Memory) -> dict[str, Any]:
    """What was changed in the record since its export, and is not so in the store yet."""
    now = _fields(memory)
    content = record.get("content")
    is_unchanged_here = record.get("revision") == memory.revision
    if isinstance(content, str):
        data = content.encode(errors="surrogateescape")
        in_content = parse_memory(data, id="", scope="", folder="")
    elif is_unchanged_here:
        in_content = memory
    else:
        return {}
    exported = memory if is_unchanged_here else in_content
    before, typed = _fields(exported), _typed(record, exported)
    wanted = {key: _fields(in_content).get(key) for key in (*before, *in_content.extra)}
    wanted |= {key: value for key, value in typed.items() if value != before.get(key)}
    edits = {key: new for key, new in wanted.items() if new not in (before.get(key), now.get(key))}
    if clashes := [key for key in edits if now.get(key) != before.get(key)]:
        raise InvalidInputError(
            f"Its {' and '.join(clashes)} changed both here and in the store since the export. "
            "Export again, and repeat the edit."
        )
    return {key: None if value == [] else value for key, value in edits.items()}


def _fields(memory: Memory) -> dict[str, Any]:
    return memory.extra | {key: getattr(memory, key) for key in ("text", *KEYS)}


def _typed(record: Mapping[str, Any], exported: Memory) -> dict[str, Any]:
    """The record's fields, read as a header's would be."""
    before, defaults = _fields(exported), with_defaults({})
    given = keys_of(record)
    if isinstance(record.get("extra"), dict):
        given = dict.fromkeys(exported.extra.keys() - {UNREAD}) | given
    if record.get("title", exported.title) != exported.title and "revision" in record:
        given["title"] = record["title"]
    changed = checked({key: value for key, value in given.items() if value != before.get(key)})
    typed = {key: defaults.get(key) if value is None else value for key, value in changed.items()}
    return typed | {"text": trimmed(record["text"])}
