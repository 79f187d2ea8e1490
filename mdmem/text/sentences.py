"""Split English and Chinese prose into sentences."""

import re
from collections.abc import Iterator
from itertools import pairwise

# Inline code is matched only so that the search skips it.
_CANDIDATE = (
    r"(?P<code>`[^`\n]{1,400}`)"
    r"|(?P<stop>(?<![.!?])[.!?]++[*_)\"'”’]*+)(?=\s)"
    r"|[。！？]++[*）”」]*+"
    r"|\n(?=[ \t\r]*+(?:\n|[-*+] |\d+[.)] |[#|]|```|~~~))"
)
_ABBREVIATIONS = ("e.g.", "i.e.", "vs.", "cf.", "approx.")


def sentences(text: str) -> list[str]:
    """A blank line also ends one, as does the start of a list item, heading, table row or fence."""
    cuts = [0, *sentence_ends(text), len(text)]
    parts = (text[start:end].strip() for start, end in pairwise(cuts))
    return [part for part in parts if part]


def first_sentence(text: str) -> str:
    text = text.strip()
    return text[: next(sentence_ends(text), None)].rstrip()


def sentence_ends(text: str) -> Iterator[int]:
    """The position after each sentence. A full stop counts only once a space follows it."""
    for found in re.finditer(_CANDIDATE, text):
        if not found["code"] and (not found["stop"] or _is_full_stop(text, *found.span())):
            yield found.end()


def _is_full_stop(text: str, start: int, end: int) -> bool:
    before = text[max(0, start - 200) : end]
    word = before.split()[-1].lstrip("(").lower()
    if word in _ABBREVIATIONS:
        return False
    if word[0].isdecimal() and word[1:] == "." and _is_list_number(before[:-2], int(word[0])):
        return False
    # People start sentences in lower case too, so case decides only after a doubtful stop.
    is_doubtful = word == "." or word.endswith(("etc.", "..")) or word[-1] not in ".!?*_"
    return not (is_doubtful and text[end : end + 20].lstrip()[:1].islower())


def _is_list_number(before: str, number: int) -> bool:
    """As in "Steps: 1. build 2. ship", but not "Use Python 3. Never 2"."""
    opens = before.rstrip(" \t")[-1:] in "\n:：.!?。"
    return opens or f"{number - 1}. " in before
