"""Printing. Whatever a file holds reaches the terminal as text, never as a control sequence."""

from __future__ import annotations

import os
import re
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, TextIO

_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36"}
_STYLES["match"] = "1;33"
# Controls other than tab and newline, and the marks that reorder text.
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]"
_MOST_LAID_OUT = 1000  # rows of a table; rich takes about a millisecond for each


def safe(text: str) -> str:
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(_UNSAFE, lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def safe_line(text: str) -> str:
    return safe(text.replace("\n", " ").replace("\t", " "))


def has_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def styled(text: str, style: str, stream: TextIO | None = None) -> str:
    """The text made one safe line, and coloured if it goes to a terminal."""
    if not text or not has_colour(stream or sys.stdout):
        return safe_line(text)
    return f"\x1b[{_STYLES[style]}m{safe_line(text)}\x1b[0m"


def indented(text: str) -> str:
    return "\n".join(f"  {line}" if line else "" for line in text.split("\n"))


def say(text: str) -> None:
    print(safe(text))


def print_json(value: Any, indent: int | None = None) -> None:
    import json  # slow to import, and plain output does not need it

    indent = 2 if indent is None and sys.stdout.isatty() else indent
    text = json.dumps(value, ensure_ascii=False, indent=indent or None)
    if not text.isprintable():
        text = re.sub(_UNSAFE, lambda found: f"\\u{ord(found[0]):04x}", text)
    print(text)


def print_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Tab-separated when piped. On a terminal, the last column takes the room that is left."""
    cells = [[safe_line(cell) for cell in row] for row in rows]
    if not sys.stdout.isatty() or len(rows) > _MOST_LAID_OUT:
        for row in cells:
            print("\t".join(row))
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(color_system="auto" if has_colour(sys.stdout) else None)
    table = Table(box=None, header_style="dim", pad_edge=False, expand=True)
    table.add_column(headings[0], style="cyan", overflow="fold", max_width=console.width // 3)
    for heading in headings[1:-1]:
        table.add_column(heading, no_wrap=True, max_width=16)
    table.add_column(headings[-1], ratio=1, overflow="fold")
    for row in cells:
        table.add_row(*map(Text, row))
    console.print(table)


def report(value: Any, sentence: str, *, as_json: bool) -> None:
    if as_json:
        print_json(value)
    else:
        say(sentence)
    sys.stdout.flush()  # a server goes on running after it has reported


def note(message: str) -> None:
    sys.stdout.flush()
    print(styled(message, "dim", sys.stderr), file=sys.stderr)


def warn(message: str) -> None:
    sys.stdout.flush()
    print(styled("warning:", "yellow", sys.stderr), safe_line(message), file=sys.stderr)


def fail(message: str) -> None:
    # A newline in a file's name must not start a line that GitHub Actions would obey.
    inert = re.sub(r"\n(?=\s*::)", " ", safe(message))
    print(styled("error:", "red", sys.stderr), inert, file=sys.stderr)


def near(path: str | os.PathLike[str]) -> str:
    """A path as it is shortest to type from here."""
    return os.fspath(path).removeprefix(os.path.join(os.getcwd(), ""))


def counted(number: int, singular: str = "memory", plural: str = "memories") -> str:
    return f"{number:,} {singular if number == 1 else plural}"


def spelled(value: Any) -> str:
    """A key's value, as a person would type it."""
    if value in (None, []):
        return "none"
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
