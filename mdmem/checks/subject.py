"""What a check is given, and what it gives back."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from mdmem.checks.clashes import open_clashes, with_forks
from mdmem.checks.snapshot import Snapshot, file_name
from mdmem.checks.verify import Stale, verify
from mdmem.code.project_files import ProjectFiles
from mdmem.files.header import Layout, layout_of
from mdmem.files.keys import known_key
from mdmem.files.memory import Memory
from mdmem.similarity.pairs import Pair
from mdmem.state.remedies import Remedy, as_command
from mdmem.state.store_state import StoreState
from mdmem.text.lines import lines_of


class Place(NamedTuple):
    line: int  # from 1
    span: tuple[int, int]  # start and end within the line, in characters from 0


class Fault(NamedTuple):
    """Something wrong at one place in a memory's file."""

    memory: Memory
    place: Place
    code: str
    message: str
    replacement: str = ""  # for the text at that place, where it looks like a slip in typing


class ReviewItem(NamedTuple):
    memory: Memory
    kind: str  # that of its check
    reason: str
    remedy: Remedy  # if it is empty, `review` leaves the item out
    other: Memory | None = None  # the second of a pair
    dismissal: Remedy = ()  # for when the alarm is false
    notes: Sequence[str] = ()  # what the remedy carries over, and what it drops
    faults: Sequence[Fault] = ()  # what `check` and an editor show of it

    @property
    def command(self) -> str:
        return as_command(self.remedy)

    @property
    def dismiss(self) -> str | None:
        return as_command(self.dismissal) or None

    def to_json(self) -> dict[str, Any]:
        own = {key: getattr(self, key) for key in ("kind", "reason", "command", "dismiss")}
        other = self.other and self.other.to_json()
        return self.memory.to_json() | own | {"other": other, "notes": list(self.notes)}


class FileText:
    """A memory's whole file, and the places of things in it."""

    def __init__(self, content: str) -> None:
        self.content = content

    @cached_property
    def lines(self) -> list[str]:
        return lines_of(self.content) or [""]

    @cached_property
    def _layout(self) -> Layout:
        try:
            return layout_of(self.content)
        except ValueError:  # which is among the memory's problems already
            return Layout("", [], "", self.content)

    @property
    def header_and_body(self) -> tuple[str, str]:
        return self.content.removesuffix(self._layout.body), self._layout.body

    def at(self, start: int, end: int) -> Place:
        """From offsets in the content. The span is cut at the end of its first line."""
        *above, own = lines_of(self.content[:start] + ".")
        column = len(own) - 1
        length = len(re.split("[\r\n]", self.content[start:end], maxsplit=1)[0])
        return Place(len(above) + 1, (column, column + length))

    def on_line(self, number: int, pattern: str = "") -> Place:
        """The first match of the pattern, or else all that the line says."""
        line = "".join(self.lines[number - 1 : number]).rstrip()
        match = pattern and re.search(pattern, line)
        return Place(number, match.span() if match else (len(line) - len(line.lstrip()), len(line)))

    def of_key(self, key: str, item: str = "") -> Place:
        for entry in reversed(self._layout.entries):
            if known_key(entry.key or "") == key:
                lines = enumerate(lines_of(entry.rest), entry.line)
                number = next((at for at, line in lines if item in line), entry.line)
                return self.on_line(number, re.escape(item))
        return self.on_line(1)

    def of_opening(self) -> Place:
        """The first line of its text."""
        start = len(self.content) - len(self._layout.body.lstrip())
        return self.on_line(len(lines_of(self.content[: start + 1])) or 1)

    def of_name(self, name: str) -> Place | None:
        """Where a file or an identifier is first named."""
        match = re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self.content, re.ASCII)
        return self.at(*match.span()) if match else None


class Subject:
    """The memories to be checked. What several checks need is worked out once, on first use."""

    overflowing_pins: Sequence[str] = ()  # addresses
    scans_private_text = False  # for credentials and hidden text, which matter once it is shared

    def __init__(self, state: StoreState, memories: list[Memory]) -> None:
        self.state, self.memories = state, memories
        self.files = ProjectFiles(state.locations)

    @cached_property
    def live(self) -> list[Memory]:
        return list(filter(self.state.is_live, self.memories))

    @cached_property
    def snapshot(self) -> Snapshot:
        return Snapshot.of(self.state)

    def text(self, memory: Memory) -> FileText:
        return FileText(self.snapshot.content(file_name(memory), memory.folder))

    @cached_property
    def pairs(self) -> list[Pair]:
        """Likely conflicts and duplicates with one of the memories on a side."""
        pairs = open_clashes(self.state.live(), {each.address for each in self.live})
        return with_forks(pairs, self.state, self.live)

    def shown_on(self, pair: Pair) -> Memory:
        """The newer file, which is the one that a pull request shows."""
        return max(pair.second, pair.first, key=lambda each: (each.timestamp, each.is_guess))

    @cached_property
    def stale(self) -> list[Stale]:
        """The memories that name code which is gone."""
        if len(self.live) == len(self.state.live()):
            stale = verify(self.state).stale  # which also updates the hooks' cache
            return [each for each in stale if not each.memory.is_source]
        claims = [each.address for each in self.live if each.is_claim]
        return verify(self.state, claims).stale if claims else []
