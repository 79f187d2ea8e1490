"""Which lines of a Markdown text make up each top-level block."""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt

# Without the last two rules, tags and `[label]: text` lines are prose, and are not swallowed.
_PARSER = MarkdownIt("commonmark").enable("table").disable(["inline", "html_block", "reference"])
_KINDS = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "bullet_list_open": "list",
    "ordered_list_open": "steps",
    "fence": "code",
    "code_block": "code",
    "hr": "rule",
}
_HAN = "[\u3400-\u9fff]"
_TYPED_BULLET = rf"[•·・●▪◦－＊][ \u3000]?|[-*+]\u3000|-(?={_HAN})"
_TYPED_NUMBER = rf"[（(]?(\d{{1,3}})(?:[、）．](?!\d)|[.)](?={_HAN}))"
# Markers as people type them, each with its spelling for the parser.
_RESPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in [
        (rf"^( *+)(?:{_TYPED_BULLET})", r"\1- "),
        (rf"^( *+){_TYPED_NUMBER}", r"\1\2. "),
        (rf"^(#{{1,6}})(?:\u3000|(?={_HAN}))", r"\1 "),
        (r"^<summary>(.*)</summary>\s*$", r"###### \1"),
        # Prompts are often divided by tags, such as <avoid>, which then act as headings.
        (r"^<([a-z][\w -]*+(?:=[^<>]*+)?)>\s*$", r"###### \1"),
        (r"^</[a-z][\w -]*+>\s*$", "######"),
    ]
]
_BULLET = re.compile(rf"\s*+(?:{_TYPED_BULLET}|{_TYPED_NUMBER}|[-*+]|\d+[.)])[ \t]*+")


class Block(NamedTuple):
    kind: str  # heading, paragraph, list, steps, code, rule, statement or other
    start: int  # lines, counted from 0
    end: int
    level: int = 0  # a heading's depth, or the first number of some steps
    title: str = ""
    items: tuple[int, ...] = ()  # the line on which each item of a list starts


def blocks_of(lines: list[str]) -> list[Block]:
    tokens = _PARSER.parse("\n".join(map(_respelled, lines)))
    blocks: list[Block] = []
    items: dict[int, list[int]] = {}
    for at, token in enumerate(tokens):
        if token.map and token.level == 1 and token.type == "list_item_open":
            items.setdefault(blocks[-1].start, []).append(token.map[0])
        elif token.map and token.level == 0:
            block = Block(_KINDS.get(token.type, "other"), token.map[0], token.map[1])
            if block.kind == "steps":
                block = block._replace(level=int(token.attrs.get("start", 1)))
            elif block.kind == "heading" and _is_prose_over_rule(lines[block.start : block.end]):
                blocks.append(Block("paragraph", block.start, block.end - 1))
                block = Block("rule", block.end - 1, block.end)
            elif block.kind == "heading":
                block = block._replace(level=int(token.tag[1]), title=tokens[at + 1].content)
            blocks.append(block)
    return [block._replace(items=tuple(items.get(block.start, ()))) for block in blocks]


def _is_prose_over_rule(heading: list[str]) -> bool:
    """A --- right under a paragraph makes a heading of it, which the author did not mean."""
    if len(heading) != 2:
        return len(heading) > 2
    title, underline = map(str.strip, heading)
    return len(title) > 60 or title[-1:] in ".!。！" or len(underline) < 3


def _respelled(line: str) -> str:
    for pattern, spelling in _RESPELLINGS:
        line = pattern.sub(spelling, line)
    return line


def without_bullet(item: list[str]) -> str:
    bullet = _BULLET.match(item[0])
    width = bullet.end() if bullet else 0
    # Code that follows the list at the margin must keep its own indents.
    margin = min((len(line) - len(line.lstrip()) for line in item[1:] if line.strip()), default=0)
    below = [line[min(margin, width) :] for line in item[1:]]
    return "\n".join([item[0][width:], *below]).strip()
