"""A file's text, and the conversion between its offsets and an editor's positions."""

from bisect import bisect_right
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from mdmem.text.lines import lines_of


class Document:
    """pygls's own documents also end lines at form feeds and U+2028, which no editor does."""

    def __init__(
        self, uri: str, path: Path, text: str, codec: PositionCodec, version: int | None = None
    ) -> None:
        self.uri, self.path, self.text, self.version = uri, path, text, version
        self._codec = codec

    @cached_property
    def lines(self) -> list[str]:
        """With their ends. As in an editor, an empty line follows the last line end."""
        *lines, last = lines_of(self.text + ".")
        return [*lines, last[:-1]]

    @cached_property
    def starts(self) -> list[int]:
        return list(accumulate(map(len, self.lines), initial=0))

    def offset(self, position: types.Position) -> int:
        if position.line >= len(self.lines):
            return len(self.text)
        widths = map(self._codec.client_num_units, self.lines[position.line].rstrip("\r\n"))
        return self.starts[position.line] + bisect_right([*accumulate(widths)], position.character)

    def position(self, offset: int) -> types.Position:
        line = min(bisect_right(self.starts, offset), len(self.lines)) - 1
        before = self.text[self.starts[line] : offset]
        return types.Position(line, self._codec.client_num_units(before))

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def range_in_line(self, number: int, span: tuple[int, int]) -> types.Range:
        """As a finding gives it: the line from 1, and characters from 0."""
        start = self.starts[min(number, len(self.lines)) - 1]
        start += number == 1 and self.text.startswith("\ufeff")  # findings do not count the mark
        return self.range(start + span[0], start + span[1])

    def edits_to(self, text: str) -> list[types.TextEdit]:
        """Only the lines that differ, so that the cursor and marks stay where they are."""
        mark = "\ufeff" * self.text.startswith("\ufeff")
        old, new = lines_of(self.text), lines_of(mark + text)
        return [
            types.TextEdit(self.range(self.starts[start], self.starts[end]), "".join(new[a:b]))
            for kind, start, end, a, b in SequenceMatcher(None, old, new).get_opcodes()
            if kind != "equal"
        ]


def line_range(line: int = 0) -> types.Range:
    return types.Range(types.Position(line, 0), types.Position(line, 0))
