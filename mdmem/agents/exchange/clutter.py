"""What a Markdown file holds besides knowledge. It is blanked, so line numbers stay true."""

import re
from itertools import groupby
from textwrap import dedent

from markdown_it import MarkdownIt

_PARSER = MarkdownIt("commonmark").disable(["inline", "reference"])
_ITEM = r"(?:[-*+] ++|\d[\d.]*+\)? ++)?"
_IMAGE = r"!\[[^\[\]]*+\](?:\([^()]*+\)|\[[^\[\]]*+\])"
_BADGE = rf"\[{_IMAGE}\](?:\([^()]*+\)|\[[^\[\]]*+\])|(?=[^)]{{0,300}}(?:badge|shields)){_IMAGE}"
_LAYOUT_TAG = r"</?(?:a|br|center|details|div|hr|img|p|picture|source)(?:[ /][^<>]*+)?>"
_CLUTTER = re.compile(
    "|".join(
        [
            rf"{_ITEM}(?:\**+\[[^\[\]]*+\]\(#[^()]*+\)\**+[ |·•]*+)++",  # a table of contents
            r"\[\[?_?(?:TOC|toc)_?\]\]?",
            rf"(?:(?:{_BADGE}|{_LAYOUT_TAG})\s*+)++",
            rf"{_ITEM}@(?=[^\s]*\.\w|[~.]*+/|[A-Z]{{4}})[\w~./\\-]++",  # another file, imported
            r"This file provides guidance to .{1,40} when working [\w ]{1,60}\.",
            r"[本此该这]个?文[件档]为 ?Claude Code[^，。]{0,60}提供[^，。]{0,30}[。.]?",
        ]
    )
)
_LINK_DEFINITION = re.compile(r"\[([^\[\]]{1,100})\]: ++https?://\S{1,500}")
_OWN_MARKER = re.compile(r"<!-- mdmem:\S+ (?:(begin)|end) -->")
_CODE_OR_COMMENT = re.compile(r"`[^`\n]*+`|(<!--.*?-->)", re.DOTALL)


def cleared(markdown: str) -> tuple[list[str], dict[str, str]]:
    """The lines, with clutter blanked outside code, and the link definitions by label."""
    # Text pasted from a web page or a chat has no-break spaces, even after its bullets.
    lines = dedent(_without_own_blocks(markdown.replace("\xa0", " "))).split("\n")
    code = _code_lines(lines)
    kept: list[str] = []
    links: dict[str, str] = {}
    for is_code, numbers in groupby(range(len(lines)), code.__contains__):
        run = [lines[number] for number in numbers]
        for line in run if is_code else _without_comments("\n".join(run)).split("\n"):
            if not is_code and (link := _LINK_DEFINITION.fullmatch(line.strip())):
                links[link[1].lower()] = link[0]
                line = ""
            kept.append(line if is_code else _tidied(line))
    return kept, links


def with_links(text: str, links: dict[str, str]) -> str:
    """A link that is defined at the foot of the file travels with the text that uses it."""
    labels = dict.fromkeys(map(str.lower, re.findall(r"\[([^\[\]]++)\]", text)))
    used = "\n".join(links[label] for label in labels if label in links)
    return f"{text}\n\n{used}" if used else text


def _tidied(line: str) -> str:
    return "" if _CLUTTER.fullmatch(line.strip()) else line.rstrip()


def _without_own_blocks(markdown: str) -> str:
    """What mdmem wrote into the file is in the store already, or is no memory."""
    lines = markdown.split("\n")
    begin = None
    for number, line in enumerate(lines):
        marker = _OWN_MARKER.fullmatch(line.strip())
        if marker and marker[1]:
            begin = number
        elif marker and begin is not None:
            lines[begin : number + 1] = [""] * (number + 1 - begin)
            begin = None
    return "\n".join(lines)


def _code_lines(lines: list[str]) -> set[int]:
    tokens = _PARSER.parse("\n".join(lines))
    spans = [token.map for token in tokens if token.map and token.type in ("fence", "code_block")]
    return {number for start, end in spans for number in range(start, end)}


def _without_comments(prose: str) -> str:
    # Past the last --> no comment can close, and looking for one each time would be quadratic.
    head, closing, tail = prose.rpartition("-->")
    inline_code_end = tail.partition("\n")[0].find("`") + 1
    head, tail = head + closing + tail[:inline_code_end], tail[inline_code_end:]
    return _CODE_OR_COMMENT.sub(lambda m: "\n" * m[0].count("\n") if m[1] else m[0], head) + tail
