"""The text that an agent is given, and what it costs. No memory can close or forge it."""

import re
import unicodedata
from collections.abc import Container, Mapping, Sequence
from itertools import islice

from mdmem.files.memory import Memory
from mdmem.text.lines import one_line
from mdmem.text.sentences import sentence_ends

OPENING_TAG = "<mdmem-memories>"
CLOSING_TAG = "</mdmem-memories>"
HEADING = "## Recorded facts from this project's memory"
POINTER_HEADING = "## May be relevant (open with `mdmem show ID` or MCP read)"

MOST_MEMORIES = 10
LARGEST_BUDGET = 2000  # Codex takes about 2,500 tokens, and Claude Code 10,000 characters
LONGEST_TEXT = 800
LONGEST_TITLE = 300
_LONGEST_ENTRY = LONGEST_TITLE + len(" — ") + LONGEST_TEXT
_POINTER_TOKENS = 25
_FOOTER = "({} more left out: {}. `mdmem search` finds them.)"
_LONGEST_FOOTER = _FOOTER.format(999, "over the token budget")

# Drawn as nothing, though Unicode calls them letters or marks: fillers and variation selectors.
_BLANKS = (
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
# Hosts wrap context in tags of their own, so no closing tag may come through.
_TAG_STARTS = ("/", "mdmem", "system", "|")
_REDIRECTED_PATH = r" ?/(?!mdmem|system)[a-z]+/\w"  # `run < /dev/null` must still work


def tokens_in(text: str) -> int:
    """Four ASCII characters make about a token. A Chinese character is a whole one."""
    ascii_count = len(text.encode("ascii", errors="ignore"))
    return -(-ascii_count // 4) + len(text) - ascii_count


FRAME_TOKENS = tokens_in("\n".join([OPENING_TAG, HEADING, _LONGEST_FOOTER, CLOSING_TAG]))


def cautions(memory: Memory) -> list[str]:
    holds = {
        "unconfirmed": memory.is_guess,
        "machine-written": memory.machine_written,
        f"from {memory.origin}": bool(memory.origin),
    }
    return [caution for caution in holds if holds[caution]]


def line(memory: Memory, text: str, labels: Sequence[str] = ()) -> str:
    kind = re.sub(r"[^\w -]", "", memory.type)[:24]
    return _entry(memory, f"({kind}) {_on_one_line(text)}", labels)


def pointer_line(memory: Memory, labels: Sequence[str] = ()) -> str:
    title = memory.title
    room = 4 * _POINTER_TOKENS
    while tokens_in(title[:room]) > 2 * _POINTER_TOKENS:  # Chinese says more in a character
        room -= 10
    return _entry(memory, shortened(title, room), labels)


def shortened(title: str, most_chars: int) -> str:
    """Cut after a sentence or a clause where that keeps enough, and else between words."""
    if len(title) <= most_chars:
        return title
    head, least = title[:most_chars], most_chars * 2 // 3
    if (end := max(sentence_ends(head), default=0)) > most_chars // 3:
        return head[:end]
    ends = [end.start() for end in re.finditer(r"[.;:,] | [—–(-]|[。；：，（]", head)]
    end = max([end for end in ends if end >= least] or [head.rfind(" ", least)])
    return f"{head[:end]}…"


def _entry(memory: Memory, text: str, labels: Sequence[str]) -> str:
    labels = [*cautions(memory), *labels]
    suffix = f" ({'; '.join(labels)})" if labels else ""
    return inert(f"- {text}{suffix} [{memory.address if memory.origin else memory.id}]")


def _on_one_line(text: str) -> str:
    """Code keeps its line ends and indents as symbols, since they carry its meaning."""
    text = text.strip()[: 4 * _LONGEST_ENTRY]
    if re.search(r"^[ \t]*(?:```|~~~)|^\n(?:    |\t)", text, re.MULTILINE):
        lines = list(filter(str.strip, text.expandtabs(4).splitlines()))
        indents = [len(each) - len(each.lstrip()) for each in lines]
        levels = map(sorted(set(indents)).index, indents)
        text = " ⏎ ".join("⇥" * at + each.strip() for at, each in zip(levels, lines, strict=True))
    return one_line(text, _LONGEST_ENTRY)


def block(lines: Sequence[str], left_out: int, reason: str, pointers: Sequence[str] = ()) -> str:
    footer = [_FOOTER.format(min(left_out, 999), reason)] if left_out else []
    return _framed({HEADING: lines, POINTER_HEADING: pointers}, footer)


def without(text: str, places: Container[int]) -> str:
    """A block less the entries at these places, and nothing if none is left."""
    sections: dict[str, list[str]] = {}
    footer = []
    heading, place = "", 0
    for each in text.split("\n")[1:-1]:
        if each.startswith("## "):
            heading = each
        elif each.startswith("- "):
            if place not in places:
                sections.setdefault(heading, []).append(each)
            place += 1
        else:
            footer.append(each)
    return _framed(sections, footer)


def _framed(sections: Mapping[str, Sequence[str]], footer: list[str]) -> str:
    body = [each for heading, lines in sections.items() if lines for each in (heading, *lines)]
    return "\n".join([OPENING_TAG, *body, *footer, CLOSING_TAG]) if body else ""


def inert(text: str) -> str:
    """On one line, with nothing invisible and nothing that could pass for a host's tag."""
    text = " ".join(text.split())
    if not text.isprintable():
        text = "".join(char for char in text if unicodedata.category(char)[0] != "C")
    if not text.isascii():
        text = re.sub(_BLANKS, "", text)
    return re.sub("[<＜﹤≮]", _escaped_bracket, " ".join(text.split()))


def _escaped_bracket(bracket: re.Match[str]) -> str:
    """What follows is read as a model would: past spaces and accents, in any width or case."""
    rest = bracket.string[bracket.end() : bracket.end() + _LONGEST_ENTRY]
    if re.match(_REDIRECTED_PATH, rest):
        return bracket[0]
    seen = (
        char
        for char in unicodedata.normalize("NFKD", rest)
        if char not in " \u2800" and unicodedata.category(char)[0] != "M"
    )
    return "‹" if "".join(islice(seen, 6)).casefold().startswith(_TAG_STARTS) else bracket[0]
