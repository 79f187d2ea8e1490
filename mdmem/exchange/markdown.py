"""A Markdown file's notes: all of it, its sections, or its items. Only its structure decides."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import PurePosixPath
from textwrap import dedent
from typing import Any, NamedTuple

from mdmem.changes import validation
from mdmem.changes.validation import without_leaks
from mdmem.exchange import memory_index
from mdmem.exchange.notes import Input, Note, Skipped
from mdmem.files.agent_files import is_entry_file
from mdmem.files.errors import InvalidInputError
from mdmem.files.keys import KEYS, TYPES, checked
from mdmem.files.locations import Locations
from mdmem.files.memory import TITLE_KEYS
from mdmem.files.names import is_portable, slug
from mdmem.files.outline import (
    BULLET,
    Block,
    Document,
    Section,
    read_document,
    sections_of,
    title_of,
)
from mdmem.files.parsing import line_at, parse_memory, trimmed
from mdmem.files.scanning import is_template
from mdmem.state import provenance
from mdmem.text.markdown import heading_of, without_code
from mdmem.text.scripts import HAN
from mdmem.text.sentences import sentences

_LONGEST_INTRODUCTION = 300  # of a longer one, each item repeats only the last sentence
_MOST_HEADINGS_SHOWN = 20
_ONLY_MDMEM_KEYS = {"confidence", "importance", "layer", "supersedes", "superseded_by"}
_DROPPED_KEYS = {"allow_credentials", provenance.KEY}
_DATE_KEYS = ("created", "date", "modified", "updated")
_AUTO_MEMORY_TYPES = {
    "user": "preference",
    "feedback": "convention",
    "project": "fact",
    "reference": "fact",
}
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)
# The second form is Kiro's.
_INCLUSION = re.compile(
    r"(?<![^\s(（：，])@((?:[A-Za-z]:(?=[/\\]))?(?:[\w~./-]|\\(?=[\w.])){1,500}+)"
    r"|#\[\[file:([^\[\]]{1,500}+)\]\]"
)
# [docs]: https://…
_DEFINITION = re.compile(r"^\[([^\[\]\n]{1,100})\]: ++\S{1,500}$", re.MULTILINE)


class Cut(NamedTuple):
    """What the user asked for."""

    items: bool = False
    sections: Sequence[str] = ()

    def wants(self, section: Section) -> bool:
        asked = {_plain(each) for each in self.sections}
        return not asked or any(_plain(each.title) in asked for each in section.headings)


def _plain(heading: str) -> str:
    return " ".join(re.sub(r"^\s*#+|[`*]", "", heading).casefold().split()).rstrip(":：")


def refuse_unknown_headings(files: list[Input], cut: Cut) -> None:
    sections = (
        s for file in files if cut.sections for s in sections_of(read_document(file.text).lines)
    )
    titles = {_plain(each.title): each.title for section in sections for each in section.headings}
    for wanted in (each for each in cut.sections if _plain(each) not in titles):
        known = "; ".join(each[:80] for each in list(titles.values())[:_MOST_HEADINGS_SHOWN])
        advice = f"Choose from: {known}" if known else "Leave out --section"
        raise InvalidInputError(f"There is no heading {wanted!r}. {advice}.")


def read(file: Input, cut: Cut, locations: Locations) -> list[Note | Skipped]:
    if not file.is_named and is_template(f"{file.name}.md", file.text.encode(errors="replace")):
        return [file.skipped("this is a template, so it stays where it is.")]
    try:
        document = read_document(file.text)
        if _ONLY_MDMEM_KEYS & document.top_keys and file.role == "file" and cut == Cut():
            return list(_memory_file(file))
    except InvalidInputError as error:
        return [file.skipped(str(error), 1, is_fault=True)]
    if "<<<<<<<" in file.text and (marker := _CONFLICT.search(without_code(file.text))):
        reason = "this has git's conflict markers. Finish the merge."
        return [file.skipped(reason, line_at(file.text, marker.start()), is_fault=True)]
    keys, faults = _keys(file, document)
    ignored = [file.skipped(f"this key is left out: {each}", 1) for each in faults]
    if memory_index.is_codex(file.text):
        return list(_codex_notes(file, document, keys, locations))
    is_topic = file.role == "note" or (
        file.role == "file" and (not file.is_named or "name" in document.header)
    )
    if is_topic and not file.is_index and cut == Cut():
        return [*ignored, *_whole(file, document, keys)]
    return [*ignored, *_pieces(file, document, keys, cut)]


def _memory_file(file: Input) -> Iterator[Note | Skipped]:
    """A file from another store is one memory already. Its name keeps supersede links whole."""
    data = validation.encoded(file.text)
    name = PurePosixPath(file.origin).stem
    memory = parse_memory(data, id=name, scope="", folder="")
    for line, _, message in memory.problems:
        yield file.skipped(f"this is copied as it is, but has a fault: {message}.", line)
    id = name if is_portable(name) else None
    yield Note(file, 1, memory.text, {}, file.text, id, data=data)


def _keys(file: Input, document: Document) -> tuple[dict[str, Any], list[str]]:
    """The header's keys, wherever in it they stand, and what is wrong with the others."""
    is_instructions = file.role in ("instructions", "included")
    keys: dict[str, Any] = {}
    faults = []
    for key, value in document.header.items():
        # The other keys of a rule say when hosts load it.
        if key not in _DROPPED_KEYS and (
            not is_instructions or key in (*KEYS, "description", "title")
        ):
            try:
                keys |= checked({key: value})
            except InvalidInputError as error:
                faults.append(str(error))
    for key in _DATE_KEYS if "created" not in keys else ():
        if day := re.match(r"\d{4}-[01]\d-[0-3]\d", document.words(key)):
            keys.setdefault("created", day[0])
    type = document.words("type").lower()
    is_claudes = file.is_index or (type in _AUTO_MEMORY_TYPES and "name" in document.header)
    if is_claudes or file.role == "note":
        # Agents keep these for good, so they do not fade. No person has vouched for them, though.
        keys = {"source": "agent:claude-code" if is_claudes else "agent", "layer": "long"} | keys
    if is_instructions and type not in TYPES:
        keys["type"] = "convention"
    elif type in _AUTO_MEMORY_TYPES:
        keys["type"] = _AUTO_MEMORY_TYPES[type]
    keys["source"] = ", ".join(filter(None, [keys.get("source"), f"import:{file.origin}"]))
    keys["paths"] = document.paths(file.folder)
    return {key: value for key, value in keys.items() if value not in (None, [])}, faults


def _whole(file: Input, document: Document, keys: dict[str, Any]) -> Iterator[Note]:
    body = trimmed("\n".join(document.lines))
    if text := body or keys.pop("description", None):
        line = next((at for at, each in enumerate(document.lines, 1) if each.strip()), 1)
        yield Note(file, line, str(text), keys, body, name=file.name)


def _codex_notes(
    file: Input, document: Document, keys: dict[str, Any], locations: Locations
) -> Iterator[Note | Skipped]:
    keys = keys | {"source": f"agent:codex, import:{file.origin}"}
    others = 0
    for start, name, text in memory_index.codex_groups(document.lines, locations):
        others += text is None
        if text:
            yield Note(file, start + 1, text, keys, text, name=f"codex/{name}", lines=frozenset())
    if others:
        yield file.skipped(f"groups that apply to other projects are left out: {others:,}.")


def _pieces(file: Input, document: Document, keys: dict[str, Any], cut: Cut) -> Iterator[Note]:
    lines = list(document.lines)
    entries = memory_index.entries(lines, file.path.parent) if file.is_index and file.path else []
    for at in (at for entry in entries for at in entry.lines):
        lines[at] = ""
    sections = sections_of(lines)
    if not (sections or file.is_index or cut.sections):
        yield from _whole(file, document, keys)
    title = title_of(sections)  # it stands above all the sections, and says little about any one
    by_item = cut.items or not any(each.headings for each in sections)
    notes: list[Note] = []
    names: Counter[str] = Counter()
    for section in sections:
        name = slug(without_leaks(section.title) or PurePosixPath(file.name).name)
        names[name] += 1
        # An index keeps its bare headings, and the words under its title that introduce it.
        is_preface = section.headings == (title,) and not any(b.items for b in section.blocks)
        if not cut.wants(section) or (entries and (is_preface or not section.blocks)):
            continue
        trail, own = [each for each in section.headings[:-1] if each != title], dict(keys)
        if title and title in section.headings[:-1]:
            own["keywords"] = [*keys.get("keywords", []), title.title]
        if section.blocks and by_item:
            notes += _items(file, section, [*trail, *section.headings[-1:]], lines, own)
        else:
            name += f"-{names[name]}" if names[name] > 1 else ""
            note = _section(file, section, trail, lines, own)
            notes.append(note._replace(name=f"{file.name}/{name}"))
    is_one = len(notes) == len(sections) == 1 and file.path
    if is_one and not (is_entry_file(file.origin) or file.is_index):
        notes = [notes[0]._replace(name=file.name)]
    known = {found[1].lower(): found[0] for found in _DEFINITION.finditer(file.text)}
    for note in notes:
        if not _is_only_inclusions(note.body):
            text = re.sub(r"\n{3,}", "\n\n", note.text) if entries else note.text
            yield note._replace(text=_with_definitions(text, known))


def _section(
    file: Input, section: Section, trail: list[Block], lines: list[str], keys: dict[str, Any]
) -> Note:
    """The headings above it stay with it: "moment" may stand under "Forbidden packages"."""
    above = ["\n".join(lines[each.start : each.end]) for each in trail]
    text = "\n\n".join([*above, section.text])
    if section.title and (heading_of(text) != section.title or keys.keys() & TITLE_KEYS):
        keys = keys | {"title": section.title}
    own = frozenset(at for at in range(section.start, section.end) if lines[at].strip())
    return Note(file, section.start + 1, text, keys, section.text, lines=own)


def _items(
    file: Input, section: Section, headings: list[Block], lines: list[str], keys: dict[str, Any]
) -> Iterator[Note]:
    """Each top-level item and each paragraph, with the code, table or quote that follows it."""
    context = " › ".join(each.title.rstrip(":： ") for each in headings if each.title)
    is_plain_text = bool(re.search(r"(?i)(?:\.txt|hints|\.\w*rules[\w-]*)\Z", file.origin))
    listed = {at for block in section.blocks for at in block.items}
    for lead, start, end in _spans(section.blocks, lines, by_line=is_plain_text):
        own = frozenset(at for at in (*lead, *range(start, end)) if lines[at].strip())
        body = dedent("\n".join(lines[start:end])).strip("\n").rstrip()
        text = _without_bullet(body) if start in listed and not lead else body
        if introduction := "\n".join(lines[at] for at in lead).strip():
            is_long = len(introduction) > _LONGEST_INTRODUCTION and start > lead.stop + 1
            text = f"{sentences(introduction)[-1] if is_long else introduction}\n{text}"
        if context:
            colon = "：" if re.match(f"[{HAN}]", context[-1]) else ": "
            is_block = text.startswith(("```", "~~~", "|", ">"))
            text = context + (f"{colon.strip()}\n\n" if is_block else colon) + text
        if any(map(str.isalnum, body)) or lead:
            folder = f"{file.name}/" if file.path else ""
            yield Note(file, start + 1, text, keys, body, name=folder, lines=own)


def _spans(blocks: list[Block], lines: list[str], *, by_line: bool) -> list[tuple[range, int, int]]:
    """The lines that introduce each piece, and where it starts and ends."""
    spans: list[tuple[range, int, int]] = []
    for before, block in zip([None, *blocks], blocks, strict=False):
        if block.kind == "list":
            is_introduced = before is not None and before.kind == "paragraph"
            lead = range(*spans.pop()[1:]) if is_introduced else range(0)
            spans += ((lead, *span) for span in pairwise([*block.items, block.end]))
        elif block.kind == "paragraph":
            inner = range(block.start + 1, block.end) if by_line else ()
            cuts = [at for at in inner if lines[at - 1].rstrip()[-1:] in ".!。！"]
            spans += ((range(0), *span) for span in pairwise([block.start, *cuts, block.end]))
        elif spans:
            spans[-1] = (*spans[-1][:2], block.end)
        else:
            spans.append((range(0), block.start, block.end))
    return spans


def _without_bullet(item: str) -> str:
    """A number stays, since it may give the order of steps."""
    bullet = BULLET.match(item)
    if not bullet or any(map(str.isdigit, bullet[0])):
        return item
    first, *below = item.split("\n")
    # Code that follows the list at the margin must keep its own indents.
    margin = min((len(line) - len(line.lstrip()) for line in below if line.strip()), default=0)
    return "\n".join(
        [first[bullet.end() :], *(line[min(margin, bullet.end()) :] for line in below)]
    )


# The other files that a text names: in links, and in @file lines


def inclusions(markdown: str) -> Iterator[tuple[int, str]]:
    """Each file that hosts load with this one, and its line from 0."""
    line, position = 0, 0
    has_any = "@" in markdown or "#[[" in markdown
    for found in _INCLUSION.finditer(without_code(markdown)) if has_any else ():
        line, position = line + markdown.count("\n", position, found.start()), found.start()
        target = (found[1] or found[2]).rstrip(".")
        # @someone and @types/node are no files.
        if re.search(r"\.\w+\Z|^[~.]*+/", target) or target.isupper():
            yield line, target


def _is_only_inclusions(markdown: str) -> bool:
    return any(inclusions(markdown)) and not re.search(r"\w", _INCLUSION.sub("", markdown))


def _with_definitions(text: str, known: dict[str, str]) -> str:
    """A link that is defined at the foot of the file travels with the text that uses it."""
    labels = dict.fromkeys(map(str.lower, re.findall(r"\[([^\[\]]++)\]", text) if known else ()))
    used = "\n".join(known[each] for each in labels if each in known and known[each] not in text)
    return f"{text}\n\n{used}" if used else text
