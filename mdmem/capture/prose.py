"""Reading a message's own sentences (no code, logs or quotations), and writing them out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mdmem.hosts.base.prompts import without_spans
from mdmem.text.scripts import has_chinese, is_cjk
from mdmem.text.sentences import sentences as split_sentences

_LONGEST_LINE = 4000  # nobody types more without a line break

# Quoted characters are shifted into a private plane, where no pattern can match them.
_HIDDEN = 0xF0000
_QUOTED = (
    r'`[^`]{1,400}`|"[^"]{1,400}"|“[^“”]{1,400}”|「[^「」]{1,400}」'
    r"|(?<![A-Za-z0-9])['‘][^'‘’]{1,400}['’](?![A-Za-z0-9])"
)
_BULLET = r"\s{0,8}(?:[-*•+]\s+(?:\[ \]\s)?|\(?\d{1,2}[.)]\s+|\d{1,2}[、）]\s*|\d\.(?![ -~]))"
_OUTPUT_MARKS = (*">|$%{}<[⏺⎿│✓✗✖⚠", "//", "/*", "*/", "--", "@@", "E  ", "npm WARN", "npm ERR")
_OUTPUT = (
    r"[+-][a-zA-Z]|[\d/-]{10}[ T]\d|\d\d:\d\d:\d\d|[\w./-]{1,200}:\d+:|[\w.]{1,60} ?= |\d+ ?[→|]"
    r"|WARN|INFO|DEBUG|ERROR|FATAL|FAIL|\w{0,40}(?:[wW]arning|[eE]rror|Exception):|- \(\w+.*\]$"
)
_BLOCKS = {"```": "```", "~~~": "~~~", '"""': '"""', "/*": "*/", "<!--": "-->"}
_PLAIN_WORD = r"[^\W\d_]+(?:'[a-z]+)?[,:]? (?!-)"
# These keep their small letter, as does any word without a vowel.
_PROGRAM = r"[^aeiouy]+|py.*|.*(?:ctl|lint|fmt|env)|uvx?|git|pipx?|yarn|bun|cargo|docker|curl|ruff"
_PATH = r"(?<![!-~])[!-~]{1,200}/[^\s，]{1,200}"
_SMALL_WORDS = (
    r"(?i)\b(?:the|an?|is|are|in|on|to|of|for|and|not|never|always|we|use|says|means|with)\b",
    "[的是在要用不都别把了请和我，、]",
)


class Line(NamedTuple):
    raw: str
    text: str  # without its bullet, and with its quotations hidden; empty if it is no prose
    is_item: bool = False

    def sentences(self) -> list[str]:
        return split_sentences(self.text)


def lines(text: str) -> Iterator[Line]:
    rows = without_spans(text, "<mdmem-memories", "</mdmem-memories>").splitlines()
    closing, in_output = "", False
    for number, row in enumerate(rows, 1):
        is_code = bool(closing or _block_closing(row))
        closing = ("" if closing in row else closing) if closing else _block_closing(row)
        # A log holds plain sentences too. It ends at a blank line, or before the last line.
        goes_on = in_output and bool(row.strip()) and number < len(rows)
        in_output = not is_code and (goes_on or _is_output(row))
        yield Line(row, "") if is_code or in_output else _prose(row)


def sentences(text: str) -> list[str]:
    return [sentence for line in lines(text) for sentence in line.sentences()]


def revealed(text: str) -> str:
    """The text with its quotations as they were written."""
    if text.isascii():
        return text
    return "".join(chr(ord(c) - _HIDDEN) if _HIDDEN <= ord(c) <= 0xFD7FF else c for c in text)


def size(text: str) -> int:
    """In bytes, which allows for how much more a Chinese character says."""
    return len(revealed(text).encode(errors="replace"))


def joined(*parts: str) -> str:
    text = ""
    for part in filter(None, map(str.strip, parts)):
        is_tight = not text or text[-1] in "。，；：！" or (is_cjk(text[-1]) and is_cjk(part))
        text += part if is_tight else f" {part}"
    return text


def says_something(fact: str) -> bool:
    return len(fact) >= 4 and (" " in revealed(fact) or not fact.isascii())


def as_sentence(fact: str) -> str:
    """Only plain words get a capital: `pnpm`, `iOS` and `api.ts` must keep their spelling."""
    first = re.match(_PLAIN_WORD, fact)
    word = first[0].rstrip(",: ") if first else ""
    if word.islower() and not (word.isascii() and re.fullmatch(_PROGRAM, word)):
        fact = fact[0].upper() + fact[1:]
    return revealed(fact if "\n" in fact else ended(fact))


def ended(sentence: str) -> str:
    if revealed(sentence[-2:]).rstrip('"”」').endswith(tuple(".!?。！？")):
        return sentence
    return sentence + ("。" if _is_chinese(sentence) else ".")


def _is_chinese(sentence: str) -> bool:
    """Either language may hold names in the other, so the small words between them decide."""
    words = re.sub(_PATH, " ", sentence)
    english, chinese = (len(re.findall(each, words)) for each in _SMALL_WORDS)
    return has_chinese(words) and chinese >= english


def _prose(row: str) -> Line:
    bullet = re.match(_BULLET, row)
    text = row[bullet.end() :] if bullet else row.lstrip("# ")
    if any(mark in text for mark in '`"“「‘') or text.count("'") > 1:
        text = re.sub(_QUOTED, _hidden, text)
    return Line(row, " ".join(text.replace("’", "'").replace("**", "").split()), bool(bullet))


def _hidden(quotation: re.Match[str]) -> str:
    return "".join(chr(ord(c) + _HIDDEN) if ord(c) < 0xD800 else c for c in quotation[0])


def _is_output(row: str) -> bool:
    start = row.strip()
    is_indented = row.startswith(("    ", "\t")) and not re.match(_BULLET, row)
    if is_indented or start.startswith(_OUTPUT_MARKS) or re.match(_OUTPUT, start):
        return True
    is_code = len(row) > _LONGEST_LINE or start.endswith(("{", "}", ");")) or " // " in row
    return is_code and not re.match(r"[\w ]{2,30}(?:: |：)", start)  # "Remember: call init();"


def _block_closing(row: str) -> str:
    """What ends the block that this line opens, if it opens one."""
    start = row.lstrip()
    if row.count("```") % 2:
        return "```"
    if start.startswith("<") and (tag := re.match(r"<([\w-]+)[^<>]*(?<!/)>", start)):
        return "" if f"</{tag[1]}>" in row else f"</{tag[1]}>"
    for opening, closing in _BLOCKS.items():
        if start.startswith(opening) and closing not in start[len(opening) :]:
            return closing
    return ""
