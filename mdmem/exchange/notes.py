"""What an import passes along: files, the notes in them, and what became of each."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mdmem.files.memory import Memory
from mdmem.state.provenance import digest, file_key


class Input(NamedTuple):
    """One file's text, and where it came from."""

    place: str  # as the user would type it, for messages
    origin: str  # never absolute, so it may go in a team file
    text: str
    path: Path | None = None  # with links followed; None for standard input
    role: str = "file"  # instructions, included (by an @file line), note (an agent's) or file
    name: str = ""  # its id if it is one memory, and otherwise the folder of its memories
    folder: str = ""  # the one that its instructions are about; empty for all
    is_named: bool = False  # the user gave this very file, not a folder
    is_in_project: bool = False
    is_in_repository: bool = False
    is_shared: bool = False  # teammates can read it already
    is_visible: bool = False  # records in the repository that git does not ignore
    is_records: bool = False  # named as JSON lines

    @property
    def is_index(self) -> bool:
        return self.origin.rpartition("/")[2] == "MEMORY.md"

    @property
    def folder_digest(self) -> str:
        """Tells apart files of one name outside the project, and gives away no path."""
        return "" if self.is_in_project or not self.path else digest(str(self.path.parent))

    @property
    def key(self) -> str:
        return file_key(self.origin, self.folder_digest)

    def skipped(self, reason: str, line: int | None = None, *, is_fault: bool = False) -> "Skipped":
        return Skipped(self.place, line, reason, is_fault)


class Note(NamedTuple):
    """The part of a file that becomes one memory."""

    file: Input
    line: int
    text: str
    keys: Mapping[str, Any]
    body: str = ""  # the part of the text that stands at `line`, without the headings above it
    # Only for what was a memory before:
    id: str | None = None
    scope: str | None = None
    data: bytes | None = None
    record: Mapping[str, Any] | None = None  # the fields of a JSON line
    # Only for other notes:
    name: str = ""  # the id that it should get. One that ends in a slash is only its folder
    lines: frozenset[int] | None = None  # from 0; None for a whole file

    def skipped(self, reason: str, *, is_fault: bool = False) -> "Skipped":
        return self.file.skipped(reason, self.line, is_fault=is_fault)


class Skipped(NamedTuple):
    place: str
    line: int | None
    reason: str  # ends with the remedy
    is_fault: bool = True  # False for what is left out on purpose

    def __str__(self) -> str:
        return f"{self.place}{f':{self.line}' if self.line else ''}: {self.reason}"


class Outcome(NamedTuple):
    action: str  # created, known, forgotten or updated
    memory: Memory
