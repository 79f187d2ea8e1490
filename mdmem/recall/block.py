"""The text that an agent is given, and what it costs. No memory can close or forge it."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Sequence
from itertools import accumulate, islice

from mdmem.files.memory import Memory
from mdmem.text.lines import one_line
from mdmem.text.sentences import has_relative_time, sentence_ends

OPENING_TAG = "<mdmem-memories>"
CLOSING_TAG = "</mdmem-memories>"
HEADING = "## Recorded facts from this project's memory"
LEFT_HEADING = "## Left from earlier conversations"
CONTENTS_START = "## Contents"
POINTER_HEADING = "## May be relevant (open with `mdmem show ID` or MCP read)"

MOST_MEMORIES = 10
LARGEST_BUDGET = 2000
# At most 9,000 bytes. Codex takes 10,000 bytes, and Claude Code 10,000 characters.
HOST_LIMIT = 2250
LONGEST_TEXT = 800
LONGEST_TITLE = 300
_LONGEST_ENTRY = LONGEST_TITLE + len(" — ") + LONGEST_TEXT
_LONGEST_POINTER_TITLE = 100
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


def tokens_of(lines: Iterable[str]) -> int:
    return tokens_in("".join(f"{each}\n" for each in lines))


FRAME_TOKENS = tokens_in("\n".join([OPENING_TAG, HEADING, _LONGEST_FOOTER, CLOSING_TAG]))


def cautions(memory: Memory) -> list[str]:
    holds = {
        "unconfirmed": memory.is_guess,
        "machine-written": memory.machine_written,
        f"from {memory.origin}": bool(memory.origin) and not memory.is_source,  # its id says so
    }
    return [caution for caution in holds if holds[caution]]


def line(memory: Memory, text: str, labels: Sequence[str] = (), *, is_whole: bool = False) -> str:
    longest = 4 * HOST_LIMIT if is_whole else _LONGEST_ENTRY
    kind = re.sub(r"[^\w -]", "", memory.type)[:24]
    return _entry(memory, f"({kind}) {_on_one_line(text, longest)}", labels)


def pointer_line(
    memory: Memory, labels: Sequence[str] = (), room: int = _LONGEST_POINTER_TITLE
) -> str:
    title, most_tokens = memory.title, room // 2
    if title.endswith((":", "：")) and not memory.has_title:  # it only introduces a list
        title = one_line(memory.text, _LONGEST_ENTRY)
    while tokens_in(title[:room]) > most_tokens:  # Chinese says more in a character
        room -= 10
    return _entry(memory, shortened(title, room), labels)


def bracketed_id(memory: Memory) -> str:
    return inert(f"[{memory.address if memory.origin else memory.id}]")


def tokens_of_ids(memories: Sequence[Memory]) -> int:
    """Past what any block holds, it stops counting."""
    return tokens_of(map(bracketed_id, memories[:HOST_LIMIT]))


def listing(
    memories: Sequence[Memory], titled: Callable[[Memory], str], room: int
) -> tuple[list[str], int]:
    """Lines that name the first memories in `room` tokens, and how many they name.

    As many are named as can be. What room is left gives the first ones their titles.
    """
    ids = list(map(bracketed_id, memories[:HOST_LIMIT]))
    count = sum(size <= 4 * room for size in accumulate(map(_quarter_tokens, ids)))
    spare = 4 * room - sum(map(_quarter_tokens, ids))
    lines: list[str] = []
    for memory, id in zip(memories, ids, strict=False):
        spare -= _quarter_tokens(entry := titled(memory)) - _quarter_tokens(id)
        if spare < 0:
            break
        lines.append(entry)
    bare = " ".join(ids[len(lines) : count])
    return [*lines, bare] if bare else lines, count


def _quarter_tokens(text: str) -> int:
    """With the space or line end that follows it."""
    return 4 * len(text) - 3 * len(text.encode("ascii", errors="ignore")) + 1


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
    written = memory.created if memory.created and has_relative_time(text) else ""
    labels = [*cautions(memory), *([f"written on {written[:10]}"] if written else []), *labels]
    suffix = f" ({'; '.join(labels)})" if labels else ""
    return inert(f"- {text}{suffix} {bracketed_id(memory)}")


def _on_one_line(text: str, longest: int) -> str:
    """Code keeps its line ends and indents as symbols, since they carry its meaning."""
    text = text.strip()[: 4 * longest]
    if re.search(r"^[ \t]*(?:```|~~~)|^\n(?:    |\t)", text, re.MULTILINE):
        lines = list(filter(str.strip, text.expandtabs(4).splitlines()))
        indents = [len(each) - len(each.lstrip()) for each in lines]
        levels = map(sorted(set(indents)).index, indents)
        text = " ⏎ ".join("⇥" * at + each.strip() for at, each in zip(levels, lines, strict=True))
    return one_line(text, longest)


def block(*sections: Sequence[str], footer: Sequence[str] = ()) -> str:
    """A section is its heading and its lines. One without lines is left out."""
    body = [each for section in sections if section[1:] for each in section]
    return "\n".join([OPENING_TAG, *body, *footer, CLOSING_TAG]) if body else ""


def footer(reasons: Sequence[str]) -> list[str]:
    """Takes a reason for each memory that was left out."""
    return [_FOOTER.format(min(len(reasons), 999), reasons[0])] if reasons else []


def without(text: str, places: Container[int]) -> str:
    """A block less the entries at these places, which are those of `Context.marks`."""
    sections: list[list[str]] = []
    ending = []
    place = int(f"\n{CONTENTS_START}" in text)  # the contents have the first mark
    for each in text.split("\n")[1:-1]:
        if each.startswith("## "):
            sections.append([each])
        elif sections[-1][0].startswith(CONTENTS_START):
            sections[-1] += [] if 0 in places else [each]
        elif each.startswith(("- ", "[")):
            sections[-1] += [] if place in places else [each]
            place += 1
        else:
            ending.append(each)
    return block(*sections, footer=ending)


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
