"""A file's notes: from instruction files, rules, agents' notes or another store."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from mdmem.changes import validation
from mdmem.exchange import json_lines, labels, places
from mdmem.exchange.notes import Note, Skipped, Source
from mdmem.exchange.outline import mentions
from mdmem.exchange.splitting import Piece, only_introduces_its_file, speaks_of_its_file, split
from mdmem.files.errors import InvalidInputError
from mdmem.files.header import Entry, UnreadableValueError, is_filler, layout_of, read_value
from mdmem.files.keys import KEYS, checked, known_key
from mdmem.files.parsing import line_at, parse_memory, trimmed
from mdmem.files.values import TYPES, split_items
from mdmem.state import provenance
from mdmem.text.lines import one_line
from mdmem.text.markdown import heading_of, wiki_links, without_code

LONGEST_TOPIC = 8_000  # characters, for a file that only its shape marks as one topic
_LONGEST_RULE = 1_000  # a shorter rule file moves or stays whole

_ONLY_MDMEM_KEYS = {"confidence", "importance", "layer", "supersedes", "superseded_by"}
_TOPIC_KEYS = {"name", "title", "date", "created", "modified", "updated", "aliases"}
_DROPPED_KEYS = {"node_type", "originsessionid", "allow_credentials", provenance.KEY}
_DATE_KEYS = ("created", "date", "modified", "updated")
_EVERYTHING = {"*", "**", "**/*"}
_COLLECTIONS = re.compile(
    r"notes?|rules|conventions|guidelines|memory|memories|todos?|learnings|lessons|stdin|readme",
    re.IGNORECASE,
)
_AUTO_MEMORY_TYPES = {
    "user": "preference",
    "feedback": "convention",
    "project": "fact",
    "reference": "fact",
}
# How Cursor and Continue, Kiro, Windsurf and Augment say when a rule is loaded.
_ALWAYS = {"alwaysapply": "true", "inclusion": "always", "trigger": "always_on"}
_ALWAYS |= {"type": "always_apply"}
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)
_INDEX_LINE = re.compile(r"[^\[\n]{0,60}+\[.*?\]\((?!\w+://)[^()\n]*\.md\)")

# Cursor and Windsurf say globs, Copilot applyTo, Kiro fileMatchPattern and Claude Code paths.
_GLOB_KEYS = ("globs", "applyto", "filematchpattern")
# The parser forgives a faulty header only if it has a key of mdmem's, so these are lent one.
_FOREIGN_OPENING = re.compile(
    r"\A\s*---[ \t]*\n(?=(?:description|globs|alwaysApply|name|inclusion|trigger|applyTo):)"
)


class MarkdownFile(NamedTuple):
    header: dict[str, Any]  # with the keys under `metadata`, and those of a second header
    body: str  # blank lines stand in for the header, so that line numbers are the file's
    top_keys: frozenset[str] = frozenset()  # those at the top of the first header

    def words(self, key: str) -> str:
        value = self.header.get(key)
        return value.strip() if isinstance(value, str) else ""

    def sound_keys(self, keys: Iterable[str]) -> tuple[dict[str, Any], list[str]]:
        """Those that mdmem can use, and what is wrong with the others."""
        sound: dict[str, Any] = {}
        faults = []
        for key in keys:
            try:
                sound |= checked({key: self.header.get(key)})
            except InvalidInputError as error:
                faults.append(str(error))
        return {key: value for key, value in sound.items() if value not in (None, [])}, faults


def read(source: Source, linked: Collection[str] = ()) -> Iterable[Note | Skipped]:
    """`linked` holds the [[names]] that any file of the import links to."""
    if json_lines.recognises(source):
        return json_lines.read(source)
    try:
        document = read_document(source.text)
        is_agents_note = source.role == "note" or source.is_beside_index
        if _ONLY_MDMEM_KEYS & document.top_keys and not is_agents_note:
            return list(_memory_file(source))
    except InvalidInputError as error:
        return [Skipped(source.place, 1, str(error))]
    if "<<<<<<<" in source.text and (marker := _CONFLICT.search(without_code(source.text))):
        line = line_at(source.text, marker.start())
        return [Skipped(source.place, line, "this has git's conflict markers. Finish the merge.")]
    keys, faults = _keys(source, document)
    ignored = [Skipped(source.place, 1, f"this key is left out: {each}", False) for each in faults]
    return [*ignored, *_notes(source, document, keys, linked)]


def is_index(source: Source) -> bool:
    return source.origin.rpartition("/")[2] == "MEMORY.md"


def index_lines(source: Source) -> dict[int, list[str]]:
    """The lines of a MEMORY.md, from 0, that only point to other notes; each with its files."""
    lines = source.text.split("\n")
    found: dict[int, list[str]] = {}
    for line, target, is_included in mentions(source.text) if is_index(source) else ():
        if not is_included and _INDEX_LINE.match(lines[line - 1][:1000]):
            found.setdefault(line - 1, []).append(target)
    return found


def _memory_file(source: Source) -> Iterator[Note | Skipped]:
    """A file from another store is one memory already. Its name keeps supersede links whole."""
    data = validation.encoded(source.text)
    name = PurePosixPath(source.origin).stem
    memory = parse_memory(data, id=name, scope="", folder="")
    for problem in memory.problems:
        reason = f"this is copied as it is, but has a fault: {problem.message}."
        yield Skipped(source.place, problem.line, reason, is_fault=False)
    id = name if json_lines.is_portable(name) else None
    yield Note(1, memory.text, {}, source.text, id, data=data)


def _keys(source: Source, document: MarkdownFile) -> tuple[dict[str, Any], list[str]]:
    """The keys of mdmem's that the header sets, wherever in it they stand."""
    keys, faults = document.sound_keys(KEYS)
    type = document.words("type").lower()
    is_topic = type in _AUTO_MEMORY_TYPES and bool(document.words("name"))
    if is_topic or source.is_beside_index or is_index(source) or source.role == "note":
        is_claudes = is_topic or source.is_beside_index or is_index(source)
        # Agents keep these for good, so they do not fade. No person has vouched for them, though.
        keys = {"source": "agent:claude-code" if is_claudes else "agent", "layer": "long"} | keys
    if type in _AUTO_MEMORY_TYPES:
        keys["type"] = _AUTO_MEMORY_TYPES[type]
    elif source.role == "instructions" and type not in TYPES:
        keys.pop("type", None)  # there it says when the rule is loaded
    keys["source"] = ", ".join(filter(None, [keys.get("source"), f"import:{source.origin}"]))
    keys["paths"] = _paths(source, keys.get("paths", []))
    return keys, faults


def _notes(
    source: Source, document: MarkdownFile, keys: dict[str, Any], linked: Collection[str]
) -> Iterator[Note | Skipped]:
    name = PurePosixPath(source.origin).name
    can_keep_name = json_lines.is_portable(source.name) and not is_index(source)
    if can_keep_name and _is_one_topic(source, document, linked):
        yield from _topic(source, document, keys)
        return
    lines = document.body.split("\n")
    for number in (index := index_lines(source)):
        lines[number] = "<!-- -->"
    if index:
        reason = f"lines that only point to notes are left out: {len(index):,}."
        yield Skipped(source.place, None, reason, is_fault=False)
    pieces = split(
        "\n".join(lines),
        skip_title=_has_idle_title(source, document),
        by_line=name.lower().endswith((".txt", "hints"))
        or "rules" in name.rpartition(".")[2].lower(),
    )
    if source.role == "instructions" and pieces[1:] and only_introduces_its_file(pieces[0].body):
        reason = "this only says what the file is for, and is left out."
        yield Skipped(source.place, pieces.pop(0).line, reason, is_fault=False)
    description = document.words("description")
    if description and not pieces:
        yield Note(1, description, {"type": labels.type_of(Piece(1, (), description)), **keys})
        return
    keys["description"] = one_line(description or document.words("title"), 300)
    is_named = can_keep_name and len(pieces) == 1 and not _is_state(source)
    including = {each.line - 1 for each in mentions(source.text) if each.is_included}
    for piece, always in zip(pieces, _always_applying(source, document, pieces), strict=True):
        note = _piece_note(source, keys, piece, including)
        yield note._replace(name=source.name if is_named else None, always_applies=always)


def _has_idle_title(source: Source, document: MarkdownFile) -> bool:
    """Every memory would repeat the project's name. A subfolder's title says what "Usage" is of."""
    name = source.origin.rpartition("/")[2]
    names_a_part = bool(source.folders) and name not in heading_of(document.body)
    return is_index(source) or (places.is_entry_file(source.origin) and not names_a_part)


def _always_applying(source: Source, document: MarkdownFile, pieces: list[Piece]) -> list[bool]:
    """A header that says when the rule is loaded decides. Without one, the wording does."""
    if is_index(source):  # of an agent's notes, only this one is loaded in every conversation
        return list(map(labels.has_absolute_heading, pieces))
    is_declared = any(document.words(key).lower() == value for key, value in _ALWAYS.items())
    globs = set(document.sound_keys(["paths"])[0].get("paths", []))
    has_condition = globs or any(key in document.header for key in _ALWAYS)
    if source.role != "instructions" or has_condition:
        is_always = source.role == "instructions" and (is_declared or bool(globs & _EVERYTHING))
        return [is_always] * len(pieces)
    orders = labels.standing_orders(pieces, is_for_a_folder=bool(source.folders))
    is_one_rule = not _is_state(source) and len(document.body) <= _LONGEST_RULE
    return [any(orders)] * len(pieces) if is_one_rule else orders


def _piece_note(source: Source, keys: dict[str, Any], piece: Piece, including: set[int]) -> Note:
    names = [folder.rpartition("/")[2] for folder in source.folders[:1]]
    if not _is_state(source):
        names.append(PurePosixPath(source.origin).name.partition(".")[0])
    tags = [*keys.get("tags", []), *labels.tags_from([*names, *piece.headings])]
    speaks_of_file = source.path is not None and speaks_of_its_file(piece.body)
    if speaks_of_file and not piece.text.startswith(source.origin):
        piece = piece._replace(context=(source.origin, *piece.context))
    return Note(
        piece.line,
        piece.text,
        {"type": labels.type_of(piece), **keys, "tags": tags},
        piece.body,
        lines=piece.lines,
        needs_its_file=speaks_of_file or ("@" in piece.body and bool(including & piece.lines)),
    )


def _is_state(source: Source) -> bool:
    """Whether its name says nothing of a subject."""
    stem = PurePosixPath(source.origin).stem
    return places.is_entry_file(source.origin) or bool(_COLLECTIONS.fullmatch(stem))


def _is_one_topic(source: Source, document: MarkdownFile, linked: Collection[str]) -> bool:
    if source.role == "instructions" or not source.origin.lower().endswith((".md", ".markdown")):
        return False
    if source.role != "file" or source.is_beside_index or _TOPIC_KEYS & document.header.keys():
        return True
    if PurePosixPath(source.origin).stem in linked:
        return True
    body = trimmed(document.body)
    if _is_state(source) or len(body) > LONGEST_TOPIC:
        return False
    listed = sum(map(len, re.findall(r"^ *+(?:[-*+•]|\d++[.、]).*", body, re.MULTILINE)))
    is_essay = body.startswith("# ") and "\n# " not in body and listed < len(body) / 3
    return is_essay or bool(wiki_links(body))


def _topic(source: Source, document: MarkdownFile, keys: dict[str, Any]) -> Iterator[Note]:
    body = trimmed(document.body)
    own = [key for key in document.header if key not in KEYS and key not in _DROPPED_KEYS]
    extra = document.sound_keys(own)[0]
    for key in _DATE_KEYS:
        day = MarkdownFile({"created": document.words(key)[:10]}, "").sound_keys(["created"])[0]
        if day and "created" not in keys:
            keys |= day
            extra.pop(key, None)
    if text := body or extra.pop("description", None):
        line = document.body[: document.body.find(body)].count("\n") + 1
        yield Note(line, str(text), keys | extra, body, name=source.name)


def _paths(source: Source, typed: list[str]) -> list[str]:
    globs = [part for glob in typed for part in ([glob] if "," not in glob else split_items(glob))]
    globs = [] if set(globs) & _EVERYTHING else globs
    under = [_under(folder, glob) for folder in source.folders for glob in globs]
    return under or globs or [f"{folder}/" for folder in source.folders]


def _under(folder: str, glob: str) -> str:
    if glob.startswith((f"{folder}/", "!")):
        return glob
    any_depth = "" if "/" in glob.rstrip("/") else "**/"
    return f"{folder}/{any_depth}{glob.removeprefix('./').lstrip('/')}"


# Other tools' headers are often not valid YAML, so mdmem's own forgiving parser reads them


def read_document(text: str) -> MarkdownFile:
    headers: list[dict[str, Any]] = []
    body = text
    # Cursor and Claude Code put a header of their own on top of one that a model wrote.
    for _ in range(2):
        try:
            layout = layout_of(_FOREIGN_OPENING.sub(r"\g<0>tags:\n", body))
        except ValueError as error:
            raise InvalidInputError(f"{error}.") from None
        if not layout.opening:
            break
        headers.append(_values(layout.entries))
        above = body[: len(body) - len(layout.body)]
        body = layout.title + "\n" * (above.count("\n") - layout.title.count("\n")) + layout.body
    merged = {key: value for header in headers for key, value in _flattened(header).items()}
    return MarkdownFile(merged, body, frozenset(headers[0] if headers else ()))


def _flattened(header: dict[str, Any]) -> dict[str, Any]:
    """A key at the top wins over the same one under `metadata`."""
    nested = header.get("metadata")
    if not isinstance(nested, dict):
        return header
    lifted = {_key(str(spelling)): value for spelling, value in nested.items() if value}
    return lifted | {key: value for key, value in header.items() if key != "metadata"}


def _key(spelling: str) -> str:
    return "paths" if spelling.lower() in _GLOB_KEYS else known_key(spelling) or spelling.lower()


def _values(entries: list[Entry]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for entry in entries:
        if entry.key:
            values |= _entry(entry.key, entry.rest)
    # Most often the rest of a description that was wrapped with no indent.
    if strays := [e.rest.strip() for e in entries if not (e.key or is_filler(e.rest))]:
        values["description"] = " ".join([str(values.get("description", "")), *strays])
    return values


def _entry(spelling: str, typed: str) -> dict[str, Any]:
    key = _key(spelling)
    try:
        value = read_value(key, typed)
    except UnreadableValueError:
        value = typed.strip()
    return {key: value} if value else {}
