"""What a piece's headings, wording and folder say about it: its type and its tags."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress

from mdmem.exchange.splitting import Piece
from mdmem.text.markdown import without_code
from mdmem.text.scripts import HAN, simplified
from mdmem.text.stop_words import STOP_WORDS

MOST_TAGS = 4
_MOST_TAG_WORDS = 3
_LONGEST_HAN_TAG = 8
_TYPES_BY_HEADING = {
    "gotcha": r"gotcha|pitfall|caveat|troubleshoot|known issue|坑|已知问题|常见问题|注意事项",
    "decision": r"decision|决策|决定",
    "convention": r"rule|convention|guideline|style|standard|规则|规范|约定|风格",
}
_TODO = re.compile(r"[*_]{0,2}(?:TODO|FIXME|待办)[*_]{0,2}\s?[:：]", re.IGNORECASE)
_ORDER = re.compile(
    r"\b(?:always|never|must|avoid|prefer|do not|don['’]t)\b|^use\b|必须|禁止|不要|不得|一律|务必",
    re.IGNORECASE,
)
_EVERY_TASK = r"\b(?:every|each|any) (?:\w+ )?(?:task|change|commit)\b"
_HOW_TO_REPLY = (
    r"\A\W*(?:reply|respond|answer|speak|communicate) (?:\w+ ){0,3}in\b|\ball (?:replies|answers)\b"
    r"|(?:回复|回答|交流|沟通)[都均]|[文语](?:回复|回答|交流|沟通)"
)
_FOR_ANY_TASK = re.compile(
    rf"\A\W*(?:always|never)\b|{_EVERY_TASK}|{_HOW_TO_REPLY}"
    r"|\bbefore (?:committing|pushing|marking|finishing|declaring)\b|始终|永远|每次|提交前",
    re.IGNORECASE,
)
_ABSOLUTE = re.compile(
    rf"{_FOR_ANY_TASK.pattern}|\b(?:always|never|must|do not|don['’]t|ask first)\b"
    r"|必须|禁止|严禁|不要|不得|不准|一律|务必|总是",
    re.IGNORECASE,
)
_ABSOLUTE_HEADING = re.compile(
    r"\b(?:always|never|important|critical|mandat(?:ory|es)|non-negotiable|before \w+ing"
    r"|(?:hard|core|golden|global) (?:rules|constraints|principles|boundaries))\b"
    r"|铁律|红线|硬约束|禁止|重要|强制|永远|始终",
    re.IGNORECASE,
)
# Words that could head any section or name any folder.
_GENERIC = """
overview introduction general notes note misc miscellaneous other others important key common
project rules rule guidelines guide instructions summary details about reference index main
core dos don ts src lib app apps packages services md mdc agents claude
概述 概览 简介 说明 其他 其它 备注 项目概述 项目简介 规则
"""
_GENERIC_WORDS = frozenset(_GENERIC.split())


def type_of(piece: Piece) -> str:
    body = simplified(piece.body)
    if _TODO.match(body):
        return "todo"
    headings = simplified(" ".join(piece.context).lower())
    named = (type for type, words in _TYPES_BY_HEADING.items() if re.search(words, headings))
    return next(named, "convention" if _ORDER.search(body) else "fact")


def standing_orders(pieces: Sequence[Piece], *, is_for_a_folder: bool) -> list[bool]:
    """Whether each is worded to hold whatever the task is, so that no prompt would bring it up.

    A folder's own instructions are full of musts about its code, which its files do bring up.
    """
    wording = _FOR_ANY_TASK if is_for_a_folder else _ABSOLUTE
    # A word in a template or a code sample is no order.
    texts = (
        " ".join([without_code(each.body), *each.context[len(each.headings) :]]) for each in pieces
    )
    found = [
        bool(wording.search(simplified(text))) or has_absolute_heading(piece)
        for piece, text in zip(pieces, texts, strict=True)
    ]
    sizes = Counter(piece.headings for piece in pieces)
    orders = Counter(piece.headings for piece in compress(pieces, found))
    # The few other lines of a section of such rules belong with them.
    whole = {each for each, size in sizes.items() if size > 2 and orders[each] >= size / 2}
    openers = {piece.headings: piece for piece in reversed(pieces)}
    whole |= {
        each for each, piece in openers.items() if each and re.search(_EVERY_TASK, piece.body)
    }
    return [
        is_order or each.headings in whole for each, is_order in zip(pieces, found, strict=True)
    ]


def has_absolute_heading(piece: Piece) -> bool:
    return _ABSOLUTE_HEADING.search(simplified(" ".join(piece.headings))) is not None


def tags_from(names: Sequence[str]) -> list[str]:
    """From names of folders, files and headings. A heading that is a sentence gives none."""
    tags: list[str] = []
    for tag in (_tag(part) for name in names for part in _topics(name)):
        # Under typescript.md, the title "TypeScript standards" says nothing new.
        if tag and not any(f"{tag}-".startswith((f"{t}-", f"{t.rstrip('s')}-")) for t in tags):
            tags.append(tag)
    return tags[:MOST_TAGS]


def _topics(name: str) -> list[str]:
    plain = re.sub(
        r"[(（].*|\s[—–-]\s.*|[:：].*|^[\W\d_]++(?<!\d)|^[一二三四五六七八九十]+、", "", name
    )
    return re.split(r"[,，、&]|\s/\s|\band\b", plain.casefold())


def _tag(topic: str) -> str | None:
    words = [word for word in re.findall(r"[^\W_]+", topic) if word not in STOP_WORDS]
    if len(words) > _MOST_TAG_WORDS or len(re.findall(f"[{HAN}]", topic)) > _LONGEST_HAN_TAG:
        return None
    tag = "-".join(word for word in words if word not in _GENERIC_WORDS)
    return tag if 1 < len(tag) <= 40 and not tag.isdigit() else None
