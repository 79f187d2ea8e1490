"""A text file of the project that mdmem edits but does not own, such as AGENTS.md.

In a Markdown file, mdmem keeps its text in a block between two marker comments.
"""

import os
import re
from pathlib import Path
from typing import NamedTuple, Self

from mdmem.files.discovery import is_in_tree
from mdmem.files.errors import InvalidInputError
from mdmem.files.reading import exact_text, read_bytes
from mdmem.files.writing import Edit
from mdmem.text.lines import BOM, bom_of, newline_of

_MARKER_START = re.compile(r"<(?=!--\s*mdmem:)")


class ProjectFile(NamedTuple):
    path: Path  # with links followed, so that writing keeps the link
    content: str | None  # with its BOM and line ends; None if there is no such file

    @classmethod
    def read(cls, project: Path, file: str | os.PathLike[str]) -> Self:
        """`file` is absolute, or relative to the project. It must lead to a place inside it."""
        path = Path(os.path.realpath(project / file))
        if not is_in_tree(path, project.resolve()):
            raise InvalidInputError(
                f"{file} leads out of the project's files, to {path}, so it is left alone. "
                "Use a file inside the project."
            )
        return cls(path, _content(path))

    def edit(self, content: str | None) -> Edit:
        """The edit that gives it this content. None removes the file."""
        old, new = (None if text is None else text.encode() for text in (self.content, content))
        return Edit(self.path, old, new)


def _content(path: Path) -> str | None:
    if not os.path.lexists(path):
        return None
    if not path.is_file():
        raise InvalidInputError(f"{path} is not a file. Move it away, then try again.")
    try:
        return exact_text(read_bytes(path), str(path))
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}. Check the file.") from None


def with_block(content: str, name: str, body: str | None) -> str:
    """Adds, updates or, for None, removes the block. Removing it restores the original."""
    bom, text = bom_of(content), content.removeprefix(BOM)
    span = _span(text, name)
    if body is None:
        return bom + cut(text, *span) if span else content
    newline = newline_of(text)
    lines = _MARKER_START.sub("&lt;", body).replace("\r\n", "\n").strip("\n").split("\n")
    # Formatters want the blank lines.
    block = newline.join([_marker(name, "begin"), "", *lines, "", _marker(name, "end")])
    if not span:
        return appended(content, block)
    old = text[span[0] : span[1]]
    if old == block or _rendered(old) == _rendered(block):
        return content
    return bom + text[: span[0]] + block + text[span[1] :]


def _rendered(markdown: str) -> list[str]:
    """What a formatter leaves the same, though it changes blank lines, escapes and wrapping."""
    from markdown_it import MarkdownIt

    return str(MarkdownIt().render(markdown)).split()


def has_block(content: str, name: str) -> bool:
    return _span(content.removeprefix(BOM), name) is not None


def appended(content: str, paragraph: str) -> str:
    """The file ends as it did, with or without a line end, so that `cut` knows which it was."""
    newline = newline_of(content)
    if not content.removeprefix(BOM):
        return content + paragraph + newline
    if content.endswith("\n"):
        return content + newline + paragraph + newline
    return content + newline * 2 + paragraph


def cut(text: str, start: int, end: int) -> str:
    """The text without these whole lines, and without the blank line that came with them."""
    before, after = text[:start], text[end:]
    if not after:
        return re.sub(r"(\r?\n){1,2}\Z", "", before)
    after = re.sub(r"\A\r?\n", "", after)
    if not before:
        return re.sub(r"\A\r?\n", "", after)
    if after[:1] in ("", "\r", "\n"):
        return re.sub(r"(?<=\n)\r?\n\Z", "", before) + after
    return before + after


def _marker(name: str, edge: str) -> str:
    return f"<!-- mdmem:{name} {edge} -->"


def _span(text: str, name: str) -> tuple[int, int] | None:
    pattern = rf"^[ \t]*<!-- mdmem:{re.escape(name)} (begin|end) -->[ \t]*(?=\r?$)"
    markers = list(re.finditer(pattern, text, re.MULTILINE))
    if not markers:
        return None
    if [marker[1] for marker in markers] != ["begin", "end"]:
        lines = ", ".join(str(text.count("\n", 0, each.start()) + 1) for each in markers[:6])
        raise InvalidInputError(
            f"The mdmem:{name} markers (line {lines}) do not form one pair. Keep one "
            f"`{_marker(name, 'begin')}` and one `{_marker(name, 'end')}` after it, or delete all."
        )
    return markers[0].start(), markers[1].end()
