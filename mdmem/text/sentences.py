"""English and Chinese sentences: where they end, and whether one gives an order or a time."""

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


_ORDER = (
    r"(?i)[\W_]*(?:(?:please |(?:you|we) (?:must |should )?)?"
    r"(?:never|always|do not|don['’]t|must(?: not)?|ask(?: \w+){0,2} before)[*_]* \w"
    r"|[^，。；：,;:\n]{0,12}?(?<![要需])(?:不要(?!求)|未经|未經|不能(?:直接|擅自)|不[得准许]|禁止|严禁|嚴禁|务必|務必|必须|必須|一律))"
)
DUTY = (
    r"(?i)\b(?:never|always|do not|don['’]t|must|avoid|before|requires?|mandatory)\b"
    r"|\b(?:jamais|toujours)\b|不[要能可得准许]|未[经經]|禁止|[严嚴]禁|[务務]必|必[须須]|一律"
)


_DAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_MONTH = "january|february|march|april|may|june|july|august|september|october|november|december"
_PERIOD = r"(?:day|week|weekend|month|quarter|year|sprint)"
_COUNT = r"(?:\d+|an?|two|three|four|five|six|a few)"
_RELATIVE_ENGLISH = (
    r"\b(?:today|tonight|tomorrow|yesterday|for now|at the moment"
    rf"|(?<!the )(?:next|last|this|coming) (?:{_PERIOD}|{_DAY}|{_MONTH})"
    rf"|(?:until|till|through) (?:the )?(?:{_DAY}|{_MONTH}|end of|next|q[1-4]|\d\d?(?:st|nd|rd|th))"
    rf"|in (?:{_MONTH})(?! \d{{4}})|by (?:{_DAY}|(?:the )?end of)"
    rf"|(?:in|for the next|for another) {_COUNT} {_PERIOD}s?|{_PERIOD}s? ago)\b"
)
_RELATIVE_CHINESE = (
    "[今明后後昨][天晚年]|[下上本这這][个個]?(?:[周週月]|星期|季度|迭代)|[月年]底|暂时|暫時"
    r"|到(?:[周週]|星期)[一二三四五六日]|[天周週月](?:[后後]|以[后後])"
)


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


def is_order(text: str) -> bool:
    """Whether it opens with one: "Never push without asking", "提交前必须跑测试"."""
    return bool(re.match(_ORDER, text))


def states_duty(text: str) -> bool:
    """Whether it says anywhere what must be done, or must not."""
    return bool(re.search(DUTY, text))


def has_relative_time(text: str) -> bool:
    """Whether it has words for a time that mean something only on the day they were written."""
    if re.search(_RELATIVE_ENGLISH, text.lower()):
        return True
    return not text.isascii() and bool(re.search(_RELATIVE_CHINESE, text))
