"""The sentences in which a memory says something of today's code. Only those can become false."""

import re
from bisect import bisect
from functools import lru_cache
from itertools import islice

from mdmem.code.mentions import is_short
from mdmem.code.source import Removal
from mdmem.files.memory import Memory
from mdmem.text.markdown import FENCED
from mdmem.text.scripts import composed
from mdmem.text.sentences import sentence_ends

_MOST_PLACES = 20
_WRITE_UP = 3000  # characters. In a longer text, fenced code mostly illustrates a past case.
_RECORD = re.compile(r"(?i)(?:^|/)(?:retro(?:spective)?s?|post-?mortems?|复盘)(?:$|[/_-])")
_SAME_CLAUSE = r"(?:(?!\b(?:is|are|now|must|should|because|so)\b|[;—；，]|: |现在|目前|必须).)*"
_PAST_BEFORE = re.compile(
    rf"""(?:(?:^|[.;:*-][ ]|\n|\b(?:we|i|and|then)[ ])(?:removed|deleted|dropped|renamed)
            :?(?:[ ]the)?(?:[ ]old)? | (?<!\bis[ ])(?<!\bare[ ])(?<!\bbe[ ])\bused
          | (?:删除|移除|删掉|去掉)了|(?<![还复])原)[ `]*+\Z
      | (?:\b(?:was|were|previously|formerly|originally|no[ ]longer)\b
          | 曾经|当时|以前|原先|不再|此前|原本|原来[在的是用]|之前的
          | \b(?:(?:never|not|don't)[ ]use|avoid|instead[ ]of|rather[ ]than)\b
          | (?:禁止|不要|不得)使?用 | \*\*(?:before|(?:\w+[ ])?symptoms?)\b[^*]*+\*\*
        )(?::(?=[ ]))?(?-x:{_SAME_CLAUSE})\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_PAST_AFTER = re.compile(
    r"[`/() ]*+(?:has been (?:removed|deleted|renamed)|(?:is|are) \**gone|no longer exists"
    r"|已经?被?(?:删除|移除|废弃)|已?经?[由被][^，。；]{1,80}?(?:取代|替代))"
    rf"|{_SAME_CLAUSE}\b(?:was|were)\b"
)
# Under these, a text tells of what is removed, or how the code was before a bug's fix.
_PAST_SECTION = re.compile(
    r"^##+ (?:.*[(（—] ?(?:removed|deleted|已删除|已移除)(?! ?[^\W\d]).*"
    r"|(?:the )?(?:problem|symptoms?|root cause|incident)|what (?:didn't|did not) work"
    r"|what (?:happened|went wrong)|history|问题|现象|症状|根因|根本原因|历史|(?:修改|改动)的?文件"
    r"|files (?:modified|changed|created)|(?:modified|changed) files|changes made)"
    r"[ :：]*$(?:\n(?!##+ ).*+)*+",
    re.IGNORECASE | re.MULTILINE,
)
# "Added a check to a.py". A short memory may state a decision this way.
_LOG_ENTRY = re.compile(
    r"(?:^[\W\d]*+| - |`: )(?:(?:Added|Applied|Built|Created|Fixed|Moved) "
    r"|新增了?(?=[ `A-Za-z])|(?:新增|添加|创建|修复|迁移)了)"
)
# A list item that opens with a date, a commit or a pull request's number.
_DATED_ITEM = re.compile(
    r"(?m)^[-*] [*(\[`]*+(?:\d{4}-\d\d-\d\d|(?=[a-f]*\d)[0-9a-f]{7,40}|(?:PR )?#\d++)\b.*"
)
_STRUCK_OUT = re.compile(r"(?<!~)~~(?:[^~\n]++|~(?!~))++~~")
_MOVED_BEFORE = re.compile(r"\b(?:move|rename)[sd]\b", re.IGNORECASE)
_ARROW_AFTER = re.compile(r"[`/ ]*+(?:→|->)")


def is_record(memory: Memory) -> bool:
    """A retrospective or post-mortem, by its folder, name or type. All of it tells of the past."""
    return bool(_RECORD.search(f"{memory.type}/{memory.id}"))


def is_contradicted(memory: Memory, name: str, removal: Removal) -> bool:
    """As "never delete a.py" is; not "we removed a.py" or "the bug was in a.py".

    Nor is a text that has an identifier's new name too. Such a note often precedes its commit.
    """
    is_identifier = not removal.path.rstrip("/").endswith(name)
    if is_record(memory) or (is_identifier and _places(memory.text, removal.moved_to)):
        return False
    return not _places(memory.text, name) or bool(about(memory.text, name))


def sentence_with(memory: Memory, name: str) -> str:
    """The first that speaks of the name in the present, or else the memory's `paths`."""
    text = composed(f"{memory.text}\n\n{memory.described}")
    found = about(text, name) or about(text, name.split("/")[-1])
    return found[0] if found else f"paths: {', '.join(memory.paths)}" if memory.paths else ""


def about(text: str, name: str) -> list[str]:
    return list(filter(None, (at(text, *place) for place in _places(text, name))))


def _places(text: str, name: str | None) -> list[tuple[int, int]]:
    found = re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.ASCII) if name else ()
    return [match.span() for match in islice(found, _MOST_PLACES)]


def at(text: str, start: int, end: int) -> str:
    """The sentence around a name or a value. Empty if it makes no claim there."""
    cuts, past = _layout(text)
    place = bisect(cuts, start)
    first, last = cuts[place - 1], max(cuts[place], end)
    before, after = text[max(start - 80, first) : start], text[end : min(end + 100, last)]
    is_past = (
        any(opening <= start < closing for opening, closing in past)
        or (not is_short(text) and _LOG_ENTRY.search(text[first:start][:200]))
        or _PAST_BEFORE.search(before)
        or _PAST_AFTER.match(after)
        or (_MOVED_BEFORE.search(before) and _ARROW_AFTER.match(after))
    )
    return "" if is_past else text[first:last].strip()


@lru_cache(maxsize=16)
def _layout(text: str) -> tuple[list[int], list[tuple[int, int]]]:
    """Where sentences start and end, and the stretches that tell of the past."""
    past = [match.span() for match in _PAST_SECTION.finditer(text)]
    if past or len(text) > _WRITE_UP:
        past += (match.span() for match in re.finditer(FENCED, text))
    if not is_short(text):
        past += (match.span() for match in _DATED_ITEM.finditer(text))
    past += (match.span() for match in _STRUCK_OUT.finditer(text))
    return [0, *sentence_ends(text), len(text)], past
