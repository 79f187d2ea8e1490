"""A Markdown file that was written for another tool: its header, blocks and sections.

What is left out is blanked, not removed, so line numbers stay those of the file.
"""

import re
from itertools import pairwise
from typing import Any, NamedTuple

from markdown_it import MarkdownIt

from mdmem.files.errors import InvalidInputError
from mdmem.files.header import Entry, UnreadableValueError, is_filler, layout_of, read_value
from mdmem.files.keys import checked, known_key, split_items
from mdmem.text.markdown import FENCED
from mdmem.text.scripts import HAN

MOVED_MARKER = "<!-- mdmem:moved -->"  # ends the line that `import --move` leaves in a file
_OWN_MARKER = re.compile(r"<!-- mdmem:\S+ (?:(begin)|end) -->")

# Cursor and Windsurf say globs, Copilot applyTo, Kiro fileMatchPattern and Claude Code paths.
_GLOB_KEYS = ("globs", "applyto", "filematchpattern")
_READ_KEYS = ("name", "title", "description", "metadata", "date", "modified", "updated")
_EVERYTHING = {"*", "**", "**/*"}
# How Cursor and Continue, Kiro, Windsurf and Augment say that a rule's globs do not limit it.
_ALWAYS = {"alwaysapply": "true", "inclusion": "always", "trigger": "always_on"}
_ALWAYS |= {"type": "always_apply"}
_ON_REQUEST = ("false", "manual", "auto", "model_decision", "agent_requested")
# The parser forgives a faulty header only if it has a key of mdmem's, so these are lent one.
_FOREIGN_OPENING = re.compile(
    r"\A\s*---[ \t]*\n(?=(?:description|globs|alwaysApply|name|inclusion|trigger|applyTo):)"
)

# Without the last two rules, tags and `[label]: text` lines are prose, and are not swallowed.
_PARSER = MarkdownIt("commonmark").enable("table").disable(["inline", "html_block", "reference"])
_TYPED_BULLET = rf"[•·・●▪◦－＊][ \u3000]?|[-*+]\u3000|-(?=[{HAN}])"
_TYPED_NUMBER = rf"[（(]?(\d{{1,3}})(?:[、）．](?!\d)|[.)](?=[{HAN}]))"
BULLET = re.compile(rf"\s*+(?:{_TYPED_BULLET}|{_TYPED_NUMBER}|[-*+]|\d+[.)])[ \t\xa0]*+")
# Markers as people type them, each with its spelling for the parser.
_RESPELLINGS = [
    (re.compile(rf"^( *+)(?:{_TYPED_BULLET})", re.MULTILINE), r"\1- "),
    (re.compile(rf"^( *+){_TYPED_NUMBER}", re.MULTILINE), r"\1\2. "),
    (re.compile(rf"^(#{{1,6}})(?:\u3000|(?=[{HAN}]))", re.MULTILINE), r"\1 "),
]
_FENCED_OR_COMMENT = re.compile(rf"{FENCED}|^ *+<!--.*?(?:-->|\Z)")


class Document(NamedTuple):
    header: dict[str, Any]  # with the keys under `metadata`, and those of a second header
    lines: list[str]  # blank for the header, and for what mdmem wrote into the file
    top_keys: frozenset[str] = frozenset()  # those at the top of the first header

    def words(self, key: str) -> str:
        value = self.header.get(key)
        return value.strip() if isinstance(value, str) else ""

    @property
    def is_on_request(self) -> bool:
        """Whether its header says that hosts do not load it for every task."""
        return any(self.words(key).lower() in _ON_REQUEST for key in _ALWAYS)

    def paths(self, folder: str) -> list[str]:
        """The files for which hosts load it, if it is about that folder. Empty means all."""
        try:
            typed = checked({"paths": self.header.get("paths")})["paths"] or []
        except InvalidInputError:
            typed = []
        globs = [part for glob in typed for part in (split_items(glob) if "," in glob else [glob])]
        is_always = any(self.words(key).lower() == value for key, value in _ALWAYS.items())
        if is_always or not globs or _EVERYTHING.intersection(globs):
            return [f"{folder}/"] if folder else []
        return [_under(folder, glob) for glob in globs] if folder else globs


class Block(NamedTuple):
    kind: str  # heading, paragraph, list or other
    start: int  # lines, counted from 0
    end: int
    level: int = 0  # of a heading
    title: str = ""
    items: tuple[int, ...] = ()  # the line on which each item of a list starts


class Section(NamedTuple):
    """A heading and what follows it, up to the next heading of any level."""

    start: int
    end: int
    headings: tuple[Block, ...]  # those above it, then its own; none before the first heading
    blocks: list[Block]  # below its heading
    text: str

    @property
    def title(self) -> str:
        return self.headings[-1].title if self.headings else ""


def read_document(text: str) -> Document:
    """Other tools' headers are often not valid YAML, so mdmem's own forgiving parser reads them."""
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
    return Document(merged, _without_own_lines(body), frozenset(headers[0] if headers else ()))


def sections_of(lines: list[str]) -> list[Section]:
    """A heading with only subsections is no section, but stands above each of them."""
    blocks = _blocks(lines)
    marks = [at for at, block in enumerate(blocks) if block.kind == "heading"]
    sections: list[Section] = []
    trail: tuple[Block, ...] = ()
    for at, after in pairwise([-1, *marks, len(blocks)]):
        if at >= 0:
            trail = (*(above for above in trail if above.level < blocks[at].level), blocks[at])
        own, following = blocks[at + 1 : after], blocks[after : after + 1]
        is_parent = trail and following and following[0].level > trail[-1].level
        if own or (trail and not is_parent):
            start = (trail[-1] if trail else own[0]).start
            end = following[0].start if following else len(lines)
            sections.append(Section(start, end, trail, own, "\n".join(lines[start:end]).rstrip()))
    return [each for each in sections if any(map(str.isalnum, each.text))]


def title_of(sections: list[Section]) -> Block | None:
    """The one top-level heading, if all the others are under it."""
    tops = {each.headings[0] for each in sections if each.headings}
    return next((each for each in tops if each.level == len(tops) == 1), None)


def _blocks(lines: list[str]) -> list[Block]:
    text = _FENCED_OR_COMMENT.sub(_blanked_comment, "\n".join(lines).replace("\xa0", " "))
    for pattern, spelling in _RESPELLINGS:
        text = pattern.sub(spelling, text)
    tokens = _PARSER.parse(text)
    blocks: list[Block] = []
    items: dict[int, list[int]] = {}
    for at, token in enumerate(tokens):
        if token.map and token.level == 1 and token.type == "list_item_open":
            items.setdefault(blocks[-1].start, []).append(token.map[0])
        elif token.map and token.level == 0 and token.type != "hr":
            start, end = token.map
            kind = token.type.removesuffix("_open").rpartition("_")[2]
            if kind == "heading" and _is_prose_over_rule(lines[start:end]):
                blocks.append(Block("paragraph", start, end - 1))
            elif kind == "heading":
                blocks.append(Block(kind, start, end, int(token.tag[1]), tokens[at + 1].content))
            else:
                blocks.append(Block(kind if kind in ("paragraph", "list") else "other", start, end))
    return [block._replace(items=tuple(items.get(block.start, ()))) for block in blocks]


def _blanked_comment(found: re.Match[str]) -> str:
    """A heading that is commented out starts no section."""
    is_comment = found["fence"] is None and found[0].endswith("-->")
    return "\n" * found[0].count("\n") if is_comment else found[0]


def _is_prose_over_rule(heading: list[str]) -> bool:
    """A --- right under a paragraph makes a heading of it, which the author did not mean."""
    if len(heading) != 2:
        return len(heading) > 2
    title, underline = map(str.strip, heading)
    return len(title) > 60 or title[-1:] in ".!。！" or len(underline) < 3


def _without_own_lines(markdown: str) -> list[str]:
    """What mdmem wrote into the file is in the store already, or is no memory."""
    lines = markdown.split("\n")
    begin = None
    for number, line in enumerate(lines if "<!-- mdmem:" in markdown else ()):
        marker = _OWN_MARKER.fullmatch(line.strip())
        if line.rstrip().endswith(MOVED_MARKER):
            lines[number] = ""
        elif marker and marker[1]:
            begin = number
        elif marker and begin is not None:
            lines[begin : number + 1] = [""] * (number + 1 - begin)
            begin = None
    return lines


def _under(folder: str, glob: str) -> str:
    if glob.startswith((f"{folder}/", "!")):
        return glob
    any_depth = "" if "/" in glob.rstrip("/") else "**/"
    return f"{folder}/{any_depth}{glob.removeprefix('./').lstrip('/')}"


def _flattened(header: dict[str, Any]) -> dict[str, Any]:
    """A key at the top wins over the same one under `metadata`."""
    nested = header.get("metadata")
    if not isinstance(nested, dict):
        return header
    lifted = {_key(str(spelling)): value for spelling, value in nested.items() if value}
    return lifted | {key: value for key, value in header.items() if key != "metadata"}


def _key(spelling: str) -> str:
    """Keys that nothing here reads keep their case."""
    lower = spelling.lower()
    if lower in _GLOB_KEYS:
        return "paths"
    return known_key(spelling) or (lower if lower in (*_ALWAYS, *_READ_KEYS) else spelling)


def _values(entries: list[Entry]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for entry in (each for each in entries if each.key):
        key = _key(entry.key or "")
        try:
            value = read_value(key, entry.rest)
        except UnreadableValueError:
            value = entry.rest.strip()
        if value:
            values[key] = value
    # Most often the rest of a description that was wrapped with no indent.
    if strays := [e.rest.strip() for e in entries if not (e.key or is_filler(e.rest))]:
        values["description"] = " ".join([str(values.get("description", "")), *strays])
    return values
