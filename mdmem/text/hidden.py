"""What an agent reads in a text, but a reviewer does not see."""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from mdmem.text.lines import lines_of
from mdmem.text.markdown import comment_spans
from mdmem.text.scripts import HAN

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Markdown that the rendered page leaves out. What is in code is shown.

_MOST_COMMENTS = 100
_WORTH_PARSING = re.compile(r"<[!?a-zA-Z]|\][:(]|```|~~~|\||%%")
# A sentence, as opposed to a label such as "Build status".
_SENTENCE = re.compile(rf"(?:\w{{1,40}}+[ ,.]{{1,3}}+){{4}}\w|[{HAN}]{{8}}")
_HIDING = (
    r"(?P<comment><!--)"
    r"|(?P<tag><(?:[?!][A-Za-z\[]|(?i:script|style|template|noscript|details)\b))"
    r"|(?P<attributes><[A-Za-z][\w-]{0,30}+\s[^<>=]{0,200}+(?:=[^<>]{0,2000}+)?>)"
)
_IN_HTML = re.compile(_HIDING)
_IN_PROSE = re.compile(
    rf"\\[!-/:-@\[-`{{-~]|(?P<ticks>`+)|{_HIDING}"
    r"|(?P<label>!\[[^\[\]]{1,2000}+\]\(|\]\([^\s()\[]{0,2000}+\s{1,9}+[\"'(][^()\[]{1,2000}+\))"
)
_HIDDEN_ATTRIBUTE = re.compile(r"\s(?:hidden\b|style\s*=)", re.IGNORECASE)
_CELL_BORDER = re.compile(r"(?<!\\)\|")


class Hidden(NamedTuple):
    line: int
    is_comment: bool  # written to be unseen, where other markup may be so by accident
    what: str


def hidden_markup(text: str) -> list[Hidden]:
    if not _WORTH_PARSING.search(text):
        return []
    text = re.sub(r"\r\n?", "\n", text)
    found = [
        Hidden(text.count("\n", 0, start) + 1, False, "an Obsidian comment")
        for start, _ in comment_spans(text)[:_MOST_COMMENTS]
    ]
    definitions: dict[str, Any] = {}
    lines, columns = text.split("\n"), 0
    for token in _blocks().parse(text, definitions):
        columns = 0 if token.type == "table_open" else columns + (token.type == "th_open")
        if token.map and token.type == "tr_open" and columns:
            cells = _CELL_BORDER.split(lines[token.map[0]].lstrip("> \t").strip().strip("|"))
            if "".join(cells[columns:]).strip():
                found.append(Hidden(token.map[0] + 1, False, "a cell past a table's last column"))
        elif token.map:
            found += _in_block(token, token.map[0] + 1)
    return sorted({*found, *_in_definitions(definitions, text)})


@cache
def _blocks() -> "MarkdownIt":
    """Inline markup is scanned here instead, since the library keeps no positions for it."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])


def _in_block(token: "Token", line: int) -> Iterator[Hidden]:
    if token.type == "fence" and _SENTENCE.search(token.info):
        yield Hidden(line, False, "text after a code fence's opening")
    elif token.type in ("inline", "html_block"):
        text, counted = token.content, 0
        for match in _outside_code(text) if token.type == "inline" else _IN_HTML.finditer(text):
            line, counted = line + text.count("\n", counted, match.start()), match.start()
            if what := _what_hides(match):
                yield Hidden(line, match.lastgroup == "comment", what)


def _outside_code(text: str) -> Iterator[re.Match[str]]:
    """A code span ends at the next run of exactly as many backticks."""
    ends: defaultdict[int, list[int]] = defaultdict(list)
    for run in re.finditer("`+", text):
        ends[len(run[0])].append(run.end())
    position = 0
    while match := _IN_PROSE.search(text, position):
        position = match.end()
        if match["ticks"]:
            closers = ends[len(match[0])]
            if (after := bisect_right(closers, position)) < len(closers):
                position = closers[after]
        else:
            yield match


def _what_hides(match: re.Match[str]) -> str | None:
    kind, markup = match.lastgroup, match[0]
    if kind == "comment":
        return "an HTML comment"
    if kind == "tag":
        return f"{markup}…>"
    if kind == "attributes" and (_HIDDEN_ATTRIBUTE.search(markup) or _SENTENCE.search(markup)):
        return "an HTML attribute"
    if kind == "label" and _SENTENCE.search(markup):
        return "an image's description" if markup[0] == "!" else "a link's title"
    return None


def _in_definitions(definitions: dict[str, Any], text: str) -> Iterator[Hidden]:
    """`[//]: # (text)` is Markdown's own way to write a comment."""
    used = {label.strip().upper() for label in re.findall(r"\[([^\[\]]++)\](?!:)", text)}
    repeats = definitions.get("duplicate_refs", [])
    firsts = [{"label": key, **each} for key, each in definitions.get("references", {}).items()]
    for each in (*firsts, *repeats):
        line = each["map"][0] + 1
        if each["href"] in ("#", ""):
            yield Hidden(line, True, "a link definition used as a comment")
        elif each["label"] not in used or _SENTENCE.search(each["title"]):
            yield Hidden(line, False, "a link definition")


# Characters that are not seen, or that change the order of what is


_DIRECTION = "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
_INVISIBLE = re.compile(
    f"[{_DIRECTION}\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u034f\u115f\u1160\u17b4\u17b5"
    "\u180b-\u180f\u200b-\u200d\u2028\u2029\u2060-\u2065\u206a-\u206f\u3164\ufe00-\ufe0f\ufeff"
    "\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)

_EMOJI = "[\xa9\xae\u203c\u2049\u2122-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
_RIGHT_TO_LEFT = "[\u05d0-\u05f4\u0620-\u06ff]"
_JOINING_LETTER = "[\u0620-\u06ff\u0900-\u0dff]"  # Persian and Indic spelling need the joiners
_FLAGS = "|".join(
    "".join(chr(0xE0000 + ord(letter)) for letter in region)
    for region in ("gbeng", "gbsct", "gbwls")
)
# Each of these changes how its neighbours are drawn, so it is not hidden.
_IN_HONEST_USE = re.compile(
    rf"(?<={_EMOJI})(?:\ufe0f?\u200d(?={_EMOJI})|[\ufe0e\ufe0f])"
    r"|(?<=[0-9#*])\ufe0f(?=\u20e3)"
    rf"|(?<=\U0001f3f4)(?:{_FLAGS})\U000e007f"
    rf"|(?<={_JOINING_LETTER})[\u200c\u200d]"
    rf"|(?<={_RIGHT_TO_LEFT})[\u061c\u200e\u200f]|[\u061c\u200e\u200f](?={_RIGHT_TO_LEFT})"
    rf"|(?<=[{HAN}])[\ufe00-\ufe02\U000e0100-\U000e011f]"
)


def invisible_characters(content: str) -> Iterator[tuple[int, int, str]]:
    """The line, the column from 0 and a message, for the first such character of each line."""
    if not _INVISIBLE.search(content):
        return
    for number, line in enumerate(lines_of(content), 1):
        if found := _INVISIBLE.search(_without_honest_uses(line)):
            name = f"U+{ord(found[0]):04X} {unicodedata.name(found[0], '')}".strip()
            reorders = re.match(f"[{_DIRECTION}]", found[0])
            effect = "changes the direction of text" if reorders else "is invisible"
            column = found.start()
            yield number, column, f"{name} in column {column + 1} {effect}. Delete it"


def revealed(text: str) -> str:
    """With each such character written out as its number."""
    places = {found.start() for found in _INVISIBLE.finditer(_without_honest_uses(text))}
    return "".join(f"<U+{ord(c):04X}>" if at in places else c for at, c in enumerate(text))


def _without_honest_uses(text: str) -> str:
    return _IN_HONEST_USE.sub(lambda used: " " * len(used[0]), text)
