"""Runs the checks that judge text: on the team's store, or on one file as it is being edited."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mdmem.checks.clashes import open_clashes, with_forks
from mdmem.checks.snapshot import Snapshot, file_name, shown_path
from mdmem.checks.subject import Fault, FileText, ReviewItem, Subject
from mdmem.checks.table import CHECKS, NOTE, severity, without_quoted_secrets
from mdmem.checks.verify import Stale
from mdmem.code.lookup import cached_references
from mdmem.code.project_files import FilesOnDisk, ProjectFiles
from mdmem.code.references import missing_among
from mdmem.files import scanning
from mdmem.files.errors import InvalidInputError
from mdmem.files.memory import SCOPES, SHARED, Memory
from mdmem.files.reading import LARGEST_FILE
from mdmem.files.scanning import is_left_out
from mdmem.files.settings import CONFIG
from mdmem.similarity.neighbours import nearby
from mdmem.similarity.pairs import Pair
from mdmem.state import links
from mdmem.state.remedies import Remedy
from mdmem.state.store_state import StoreState
from mdmem.text.lines import lines_of

# Gives the pins that do not fit in an opening. That is recall's to say, which is a higher layer.
OverflowingPins = Callable[[StoreState], list[Memory]]


class Finding(NamedTuple):
    path: str
    line: int
    severity: str  # error or warning
    code: str
    message: str

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


class TextFinding(NamedTuple):
    line: int  # from 1
    span: tuple[int, int]  # start and end within the line, in characters from 0
    severity: str  # error, warning, or note for what `check` leaves to `review`
    code: str
    message: str
    remedy: Remedy  # empty where the message says all that there is to do
    dismissal: Remedy
    other: Memory | None  # the memory that it may conflict with, or repeat


def check(team: Snapshot, overflowing: OverflowingPins, *, pairs: bool = True) -> list[Finding]:
    """In order of path and line. Comparing `pairs` is most of the work, and only gives warnings."""
    subject = Subject(team, list(team.indexes.memories()))
    subject.files = ProjectFiles(team.locations, staged=not team.is_on_disk)
    subject.overflowing_pins = [each.address for each in overflowing(team)]
    subject.stale = []  # the answer must not depend on how much history a clone has
    if not pairs:
        subject.pairs = []
    checks = [each for each in CHECKS.values() if set(each.codes.values()) - {NOTE}]
    faults = (fault for each in checks for item in each.find(subject) for fault in item.faults)
    found = [(CONFIG, line, "config", message) for line, message in _in_settings(team)]
    found += (
        (file_name(memory), place.line, code, message)
        for memory, place, code, message, _ in without_quoted_secrets(faults)
    )
    return sorted(
        {
            Finding(shown_path(team, name), line, severity(code), code, message)
            for name, line, code, message in found
            if severity(code) != NOTE
        }
    )


def check_text(
    state: StoreState, path: str | os.PathLike[str], text: str, overflowing: OverflowingPins
) -> list[TextFinding]:
    """As if the file held this text, in order of place. Runs no git, and writes no memory."""
    file = state.locations.project / path
    file = Path(os.path.realpath(file.parent), file.name)
    is_stored = any(file.is_relative_to(state.locations.folder(scope)) for scope in SCOPES)
    if not is_stored and (saved := [each for each in state.sources() if each.path == file]):
        return sorted(_gone_from_source(state, saved, text), key=lambda each: each[:2])
    subject = _Draft(state, file, text)
    if subject.draft.pinned and subject.draft.scope == "team":
        subject.overflowing_pins = [each.address for each in overflowing(subject.snapshot)]
    items = [item for each in CHECKS.values() if each.codes for item in each.find(subject)]
    shown = without_quoted_secrets(fault for item in items for fault in item.faults)
    findings = [
        _text_finding(item, fault) for item in items for fault in item.faults if fault in shown
    ]
    return sorted(findings, key=lambda each: (each.line, each.span, each.code))


def review_text(state: StoreState, file: Path, text: str) -> list[ReviewItem]:
    """What `review` would list of one memory, if its file held this text. Runs no git."""
    subject = _Draft(state, file, text)
    return [item for each in CHECKS.values() for item in each.find(subject)]


def _gone_from_source(state: StoreState, saved: list[Memory], text: str) -> Iterator[TextFinding]:
    """Each line that names what the saved file was found to miss, in whichever section."""
    known = cached_references(state.locations, saved)[0].values()
    missing = {each.name: each for references in known for each in missing_among(references)}
    for number, line in enumerate(lines_of(text.removeprefix("\ufeff")) if missing else (), 1):
        for name, reference in missing.items():
            if place := FileText(line).of_name(name):
                code, message = "outdated", reference.sentence
                yield TextFinding(number, place.span, severity(code), code, message, (), (), None)


def _text_finding(item: ReviewItem, fault: Fault) -> TextFinding:
    draft, (line, span), code, message, _ = fault
    remedy = [step for step in item.remedy if step.action != "edit"]
    # The item covers all that is broken in a file, but its dismissal only the credentials.
    dismissal = item.dismissal if item.kind != "broken" or code == "credential" else ()
    other = item.other if item.memory is draft else item.memory
    return TextFinding(line, span, severity(code), code, message, remedy, dismissal, other)


class _Draft(Subject):
    """One unsaved text. It is compared with the closest memories, and with the cached code."""

    scans_private_text = True

    def __init__(self, state: StoreState, path: Path, text: str) -> None:
        text = text.removeprefix("\ufeff")
        self.draft = draft = draft_of(state, path, text)
        super().__init__(state, [draft])
        self._text = FileText("" if scanning.TOO_LARGE in draft.problems else text)
        self.files = FilesOnDisk(state.locations)
        self.pairs = with_forks(self._pairs(), state, self.live) if self.live else []
        self.stale = list(self._stale()) if self.live and draft.is_claim else []

    def text(self, memory: Memory) -> FileText:
        return self._text

    def shown_on(self, pair: Pair) -> Memory:
        return self.draft

    def _pairs(self) -> Iterator[Pair]:
        draft, indexes = self.draft, self.state.indexes
        for other in (hit.memory for hit in nearby(self.state, draft)):
            if other.scope != SHARED and not links.names(draft.supersedes, draft, other, indexes):
                yield from open_clashes([draft, other])

    def _stale(self) -> Iterator[Stale]:
        saved = self.state.indexes.get(self.draft.scope, self.draft.id)
        if saved and saved.confirmed == self.draft.confirmed:
            known = cached_references(self.state.locations, [saved])[0].get(saved.address, ())
            if missing := missing_among(each for each in known if self._text.of_name(each.name)):
                yield Stale(self.draft, missing)


def draft_of(state: StoreState, file: Path, text: str) -> Memory:
    """The memory that this file would be. Its folder is given with links followed."""
    for scope, scope_index in state.indexes.scopes.items():
        folder = scope_index.index.folder
        name = file.relative_to(folder).as_posix() if file.is_relative_to(folder) else ""
        data, id = text.encode(errors="replace"), name.removesuffix(".md")
        if scanning.is_memory_file(name) and not is_left_out(folder, id, data):
            return scanning.parsed(data if len(data) <= LARGEST_FILE else None, id, scope, folder)
    raise InvalidInputError(f"{file} is not a memory's file. Name a source, or one in the store.")


def _in_settings(team: Snapshot) -> Iterator[tuple[int, str]]:
    for _, name, message in team.settings.problems:
        if name is None:
            stated = re.search(r"at line (\d+)", message)  # tomllib gives it only in words
            yield int(stated[1]) if stated else 1, message
        else:
            yield _line_of_setting(team.content(CONFIG), name), message


def _line_of_setting(content: str, name: str) -> int:
    section = ""
    for number, line in enumerate(lines_of(content), 1):
        if heading := re.match(r"\s*+\[([\w.\s-]+)\]", line):
            section = f"{heading[1].strip()}."
        elif (section + line.partition("=")[0].strip(" \t\"'")).lower() == name.lower():
            return number
    return 1
