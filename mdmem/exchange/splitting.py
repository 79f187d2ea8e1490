"""Markdown as pieces that stand alone. The parser finds the lines; the words stay the author's."""

import re
from collections.abc import Iterator
from itertools import pairwise
from textwrap import dedent
from typing import NamedTuple

from mdmem.exchange.outline import Block, blocks_of, cleared, with_links, without_bullet
from mdmem.text.lines import one_line
from mdmem.text.scripts import HAN, simplified
from mdmem.text.sentences import first_sentence, sentences

LONGEST_GROUP = 600  # a longer list is split, and each item repeats what introduced it
LONGEST_WHOLE = 2500  # the same, for a list whose items mean little apart
LONGEST_CONTEXT = 200

_LABEL = re.compile(r"(\*\*|__)([^*\n]{1,80})\1[:：]?|【([^】\n]{1,40})】[:：]?")
_ANNOUNCES = re.compile(r"[:：][*_]{0,2}\Z|(?:as follows|following|below|如下)[.。]?\Z")
_RULES = re.compile(r"rules|principles|guidelines|conventions|规则|规范|原则|约定", re.IGNORECASE)
_STEPS = re.compile(
    r"step|order|process|workflow|how to|priorit|步骤|顺序|流程|优先", re.IGNORECASE
)
_FILE_NAME = re.compile(r"[\w.-]+\.mdc?", re.IGNORECASE)
_HAN = re.compile(f"[{HAN}]")

_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*+`", re.DOTALL)
_WHOLE = r"project|repo|repository|codebase|app|application|package|monorepo|workspace|library"
_OPENS_BY_REFERRING = re.compile(
    "|".join(
        [
            r"(?:Then|Otherwise|Or|For example|Because|But|And|So|Also|However|Instead(?! of))\b",
            r"(?:Therefore|Likewise|Similarly|Conversely|In that case|Until then|If (?:so|not),)",
            r"(?:Why|Reason|Rationale|How to apply|Examples?|Good|Bad|Exceptions?)[*_]{0,2}:",
            r"(?:Including|Except|Not limited to)\b|包[含括]但不限于|除此|此外",
            r"(?:They|Their|These|Those|That|Such|Its|The (?:former|latter|same)|Same)\b",
            r"(?:Both|Neither|Either|Each|All) (?:are|is|of (?:them|these)|must|have|has|use)\b",
            rf"This\b(?! (?:{_WHOLE}|file|document|is an? ))",
            r"It\b(?!(?: is|['’]s) \w+ (?:to|that)\b)",
            r"[(（][^()（）]*+(?:[)）][.。]?)?\Z",  # an aside
            r"然后|否则|或者|例如|比如|因为|因此|所以|但|不过|另外|同理|同上|前者|后者|[两二]者",
            r"(?:原因|理由|示例|例外)[*_]{0,2}[:：]",
            r"它|其中|[这该此](?!是一|个?(?:项目|仓库|文件|文档))",
        ]
    )
)
_POINTS_BACK = re.compile(
    r"\bthe above\b|\babove(?=[.,;:)]| (?:is|are|and)\b)|\b(?:here|there)(?=[.,;:)])"
    r"|^(?:\S+ ){1,3}(?:them|these|those|the same)\b|\bdo(?:es|ing)? (?:this|that|so)[ .,]"
    r"|上述|如上|上表|上面的|以上(?:规则|内容|步骤|命令|几)"
)
_POINTS_ON = re.compile(r"\bbelow(?=[.,;:)]| (?:is|are|for|to)\b)|下表|下面的|见下")
_OWN_FILE = re.compile(
    r"\bthis (?:\w+ )?(?:file|document)\b|\b(?:guidance|rules|instructions|them|it) here\b"
    r"|[本此]文[件档]",
    re.IGNORECASE,
)
_FILE_PURPOSE = re.compile(
    r"(?:[\w/,-]+ ){0,4}(?:guidance|guidelines|instructions) for [^.`]{1,150}\.", re.IGNORECASE
)
_DEFINITION = re.compile(
    r"(?:`[^`]++`|\*\*[^*]++\*\*|\[[^\]]++\]\([^)]*+\))(?:[^—–→:：]{0,40}?)(?:[—–→:：]| - )"
    r"|\*\*[^*]+[:：]\*\*|[^.。→]{1,60}→"
)
_DEFINITE_NOUN = re.compile(
    r"(?:[A-Z]\w+ the|The) ([a-z]{3,})(?= (?:to|is|and|with|in|for|must|\w+s)\b|\W*$)"
)
_LONGEST_DEFINITION = 100
_LONGEST_REMARK = 120


class Piece(NamedTuple):
    line: int  # where the body starts, from 1
    context: tuple[str, ...]  # the headings above it, and the words that introduce its list
    body: str
    opens_with_prose: bool = True
    lines: frozenset[int] = frozenset()  # from 0: its own, and those that introduce its list
    headings: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        if not self.context:
            return self.body
        trail = " › ".join(self.context)
        colon = "：" if _HAN.match(trail[-1]) else ":"
        space = " " if colon == ":" else ""
        gap = space if self.opens_with_prose else "\n\n"
        return f"{trail}{colon}{gap}{self.body}"


class _Section(NamedTuple):
    context: tuple[str, ...]
    blocks: list[Block]


def split(markdown: str, *, skip_title: bool = False, by_line: bool = False) -> list[Piece]:
    """`skip_title` keeps a lone top heading off its subsections. `by_line` is for plain text."""
    lines, links = cleared(markdown)
    blocks = blocks_of(lines)
    if by_line:
        blocks = [part for block in blocks for part in _sentences(block, lines)]
    blocks = _with_lone_headings(blocks, markdown.split("\n"))
    return [
        piece._replace(body=with_links(piece.body, links), headings=section.context)
        for section in _sections(blocks, skip_title)
        for group in _groups(section, lines)
        for piece in _pieces(group, section.context, lines)
        if any(map(str.isalnum, piece.body))
    ]


def _sentences(block: Block, lines: list[str]) -> list[Block]:
    if block.kind != "paragraph":
        return [block]
    ends = [
        at + 1 for at in range(block.start, block.end - 1) if lines[at].rstrip()[-1:] in ".!。！"
    ]
    return [Block("paragraph", *span) for span in pairwise([block.start, *ends, block.end])]


def _with_lone_headings(blocks: list[Block], original: list[str]) -> list[Block]:
    """A heading with nothing under it may be the rule itself: `## Never push to main`."""
    kept = []
    for block, after in pairwise([*blocks, Block("heading", len(original), 0)]):
        kept.append(block)
        is_last_word = block.kind == after.kind == "heading" and after.level <= block.level
        is_sentence = len(block.title.split()) + len(_HAN.findall(block.title)) // 2 >= 3
        is_title = block.level == 1 and len(kept) == 1 < len(blocks)
        if (
            is_last_word
            and is_sentence
            and not is_title
            and not "".join(original[block.end : after.start]).strip()
        ):
            kept[-1:] = [block._replace(title=""), block._replace(kind="statement")]
    return kept


def _sections(blocks: list[Block], skip_title: bool) -> Iterator[_Section]:
    tops = [block for block in blocks if block.kind == "heading" and block.level == 1]
    title = tops[0] if skip_title and len(tops) == 1 else None
    trail: list[Block] = []
    section = _Section((), [])
    for block in blocks:
        if block.kind != "heading":
            section.blocks.append(block)
            continue
        yield section
        trail = [*(above for above in trail if above.level < block.level), block]
        shown = [each.title for each in trail if each is block or each is not title]
        names = [_as_context(name) for name in shown if not _FILE_NAME.fullmatch(name)]
        section = _Section(tuple(filter(None, names)), [])
    yield section


def _as_context(words: str) -> str:
    if label := _LABEL.fullmatch(words):
        words = label[2] or label[3]
    return one_line(words, LONGEST_CONTEXT).rstrip(":： ")


def _groups(section: _Section, lines: list[str]) -> list[list[Block]]:
    """The blocks that make sense only together."""
    groups: list[list[Block]] = []
    steps = None  # the group that holds the latest numbered list
    for block in section.blocks:
        if block.kind == "steps" and block.level > 1 and steps is not None:
            # The numbering goes on, so what came in between belongs to a step.
            groups[steps] += [between for group in groups[steps + 1 :] for between in group]
            groups[steps].append(block)
            del groups[steps + 1 :]
        elif groups and _belongs_to(groups[-1], block, lines):
            groups[-1].append(block)
        else:
            groups.append([block])
        if block.kind == "steps":
            steps = len(groups) - 1
    return groups


def _belongs_to(group: list[Block], block: Block, lines: list[str]) -> bool:
    before = group[-1]
    if "rule" in (before.kind, block.kind) or "statement" in (before.kind, block.kind):
        return False
    if block.kind == "code" or (before.kind == "paragraph" and _announces(before, lines)):
        return True
    # A table is about what the words above it say, and bare code is explained by those below it.
    if (before.kind, block.kind) == ("paragraph", "table"):
        return True
    if block.kind == "paragraph" and group[0].kind == before.kind == "code":
        return not _announces(block, lines)
    above = _slice(lines, before.start, before.end)
    # A line that is no sentence, such as a format, is the caption of the list under it.
    is_caption = block.kind == "list" and "\n" not in above and above.endswith("`")
    if before.kind == "paragraph" and (is_caption or refers_on(above)):
        return True
    is_prose = block.kind in ("paragraph", "quote")
    return is_prose and refers_back(_slice(lines, block.start, block.end), above)


def _announces(paragraph: Block, lines: list[str]) -> bool:
    text = _slice(lines, paragraph.start, paragraph.end)
    label = _LABEL.fullmatch(text)
    is_label = label is not None and text.rstrip("*_")[-1] not in ".!。！"
    return is_label or bool(_ANNOUNCES.search(text[-20:]))


def _pieces(group: list[Block], context: tuple[str, ...], lines: list[str]) -> Iterator[Piece]:
    first, end = group[0], group[-1].end
    whole = first.title if first.kind == "statement" else _slice(lines, first.start, end)
    lead = _slice(lines, first.start, first.end) if first.kind == "paragraph" and group[1:] else ""
    listed, *rest = group[1:] if lead else group
    is_blank = not any(map(str.isalnum, whole[len(lead) :]))
    items = [without_bullet(lines[slice(*span)]) for span in pairwise([*listed.items, listed.end])]
    # A remark after a list is about all of it.
    is_one = is_glossary(items) or any(block.kind != "code" for block in rest)
    is_whole = is_blank or (is_one and len(whole) <= LONGEST_WHOLE)
    if is_whole or not _comes_apart(listed, rest, context, lead, len(whole)):
        is_prose = first.kind in ("paragraph", "statement")
        yield Piece(first.start + 1, context, whole, is_prose, frozenset(range(first.start, end)))
        return
    lead_lines = frozenset(range(first.start, listed.start))
    if len(lead) > LONGEST_CONTEXT:
        yield Piece(first.start + 1, context, lead, lines=lead_lines)
        lead = sentences(lead)[-1]
    context = (*context, *filter(None, [_as_context(lead)]))
    starts = [
        start
        for start, (before, item) in zip(listed.items, pairwise(["", *items]), strict=True)
        if start == listed.items[0] or not refers_back(item, before)
    ]
    for start, stop in pairwise([*starts, end]):
        body = without_bullet(lines[start:stop])
        is_prose = not body.startswith(("```", "~~~", "|", ">"))
        yield Piece(start + 1, context, body, is_prose, lead_lines.union(range(start, stop)))


def _comes_apart(
    listed: Block, rest: list[Block], context: tuple[str, ...], lead: str, length: int
) -> bool:
    if listed.kind == "steps":
        # Numbers under "Rules" count rules. Anywhere else they may order steps.
        named = simplified("".join(context[-1:]))
        return not (lead or rest) and bool(_RULES.search(named)) and not _STEPS.search(named)
    is_heading_alike = not lead or _LABEL.fullmatch(lead) is not None
    return listed.kind == "list" and (is_heading_alike or length > LONGEST_GROUP)


def _slice(lines: list[str], start: int, end: int) -> str:
    text = "\n".join(lines[start:end]).strip("\n").rstrip()
    return text if text.startswith(("    ", "\t")) else dedent(text)


# Signs that a passage cannot be understood without its neighbour, or without its file


def refers_back(text: str, before: str) -> bool:
    opening = _opening(text)
    if _OPENS_BY_REFERRING.match(opening) or _POINTS_BACK.search(opening):
        return True
    # In a longer passage, a later "there" has most likely been explained.
    if len(text) <= _LONGEST_REMARK and _POINTS_BACK.search(_prose(text)):
        return True
    # "Write a failing test." and then "Run the test."
    noun = _DEFINITE_NOUN.match(opening)
    return bool(noun and re.search(rf"\b[Aa]n? (?:\w+ ){{0,3}}{noun[1]}\b", _prose(before)))


def refers_on(text: str) -> bool:
    return _POINTS_ON.search(_prose(text)) is not None


def speaks_of_its_file(text: str) -> bool:
    return _OWN_FILE.search(_prose(text)) is not None


def only_introduces_its_file(text: str) -> bool:
    """Such as "Guidance for the UI's pages and widgets."."""
    return _FILE_PURPOSE.fullmatch(_prose(text)) is not None


def is_glossary(items: list[str]) -> bool:
    """Short entries, such as "`api/` — routes", mean something only as a list."""
    entries = [
        item for item in items if len(item) <= _LONGEST_DEFINITION and _DEFINITION.match(item)
    ]
    fragments = [item for item in items if re.fullmatch(r"`[^`]*+`\W*|\[.*\]\(.*\)", item[:300])]
    return len(entries) + len(fragments) > len(items) * 0.6


def _opening(text: str) -> str:
    return first_sentence(_prose(text).lstrip("*_> "))


def _prose(text: str) -> str:
    return simplified(" ".join(_CODE.sub("`code`", text[:4000]).split()))
