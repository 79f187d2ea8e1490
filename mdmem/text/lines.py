"""Lines as an editor shows them, and long text on one line."""

import re
from collections.abc import Iterable

BOM = "\ufeff"
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_NEWLINE = re.compile(r"\r\n?|\n")


def lines_of(text: str) -> list[str]:
    """Unlike str.splitlines, this breaks only where an editor does."""
    return _LINE.findall(text)


def bom_of(content: str) -> str:
    return BOM if content.startswith(BOM) else ""


def newline_of(content: str) -> str:
    match = _NEWLINE.search(content)
    return match[0] if match else "\n"


def with_line_ends_of(old: str, text: str, newline: str) -> str:
    """For an edit of `old`: each line keeps its own end, and new lines end in `newline`."""
    text = text.replace("\r\n", "\n")
    if set(_NEWLINE.findall(old)) <= {newline}:
        return text.replace("\n", newline)
    from rapidfuzz.distance import Levenshtein

    lines, old_ends = text.split("\n"), [*_NEWLINE.findall(old), newline]
    ends = [newline] * len(lines)
    for step in Levenshtein.opcodes(_NEWLINE.split(old), lines):
        if step.tag in ("equal", "replace"):
            ends[step.dest_start : step.dest_end] = old_ends[step.src_start : step.src_end]
    return "".join(map(str.__add__, lines, [*ends[:-1], ""]))


def replaced(text: str, spans: Iterable[tuple[int, int, str]]) -> str:
    """With each (start, end) replaced by its text. They come in order, and may overlap."""
    parts, position = [], 0
    for start, end, new in spans:
        parts += [text[position:start], new]
        position = max(position, end)
    return "".join(parts) + text[position:]


def one_line(text: str, at_most: int) -> str:
    line = " ".join(text.lstrip()[: 4 * at_most].split())
    return line if len(line) <= at_most else line[: at_most - 1].rstrip() + "…"


def some_of(items: Iterable[str], at_most: int = 8, separator: str = ", ") -> str:
    """The first few distinct ones, and how many more there are."""
    distinct = list(dict.fromkeys(items))
    rest = f"{separator.strip(', ')} and {len(distinct) - at_most:,} more"
    return separator.join(distinct[:at_most]) + (rest if len(distinct) > at_most else "")
