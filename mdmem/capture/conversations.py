"""What is kept between a conversation's events, in a private folder for each conversation."""

import hashlib
import json
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from mdmem.capture.findings import Finding
from mdmem.capture.hints import HintPacing
from mdmem.capture.summary import SummaryProgress
from mdmem.files.dates import DAY
from mdmem.files.folders import private_folder
from mdmem.files.locations import Locations
from mdmem.files.writing import explained, locked, write_atomically

KEPT_DAYS = 30
_FOLDER = "conversations"


@dataclass
class State:
    progress: SummaryProgress = field(default_factory=SummaryProgress)
    # By the id that each will get, so that a save which was cut short is recognised.
    pending: dict[str, Finding] = field(default_factory=dict)
    handled: list[str] = field(default_factory=list)  # fingerprints
    summaries: list[str] = field(default_factory=list)  # digests of the texts that mdmem wrote
    is_answering: bool = False  # a prompt was noted, which Gemini repeats at the end of the turn
    reply: str = ""  # the assistant's last message, which the next prompt may agree to
    hints: HintPacing = field(default_factory=HintPacing)


class Conversation:
    def __init__(
        self, locations: Locations, session: str, host: str, branch: str | None = None
    ) -> None:
        self.locations = locations
        self.session = session if re.fullmatch(r"[\w.-]{1,80}", session) else digest(session)
        self.key = digest(session)
        self.host = host
        self.branch = branch or locations.branch
        self.state = State()
        self._stored = ""

    def folder(self) -> Path:
        return private_folder(self.locations, _FOLDER, self.key)

    @contextmanager
    def editing(self, seconds: float) -> Iterator[State]:
        """The state is saved even after an error, so that what is pending is tried again."""
        with explained("keep the conversation's state"), locked(self.folder() / "lock", seconds):
            self.load()
            try:
                yield self.state
            finally:
                self.save()

    def load(self) -> None:
        """A state that cannot be read starts afresh."""
        self.state, self._stored = State(), ""
        path = self.locations.private / _FOLDER / self.key / "state.json"
        with suppress(OSError, ValueError, TypeError, AttributeError, RecursionError):
            stored = "" if path.is_symlink() else path.read_text(encoding="utf-8")
            fields = json.loads(stored)
            state = State(**fields | {"hints": HintPacing()})
            vars(state.hints).update(fields.get("hints", {}))
            state.progress = SummaryProgress(*state.progress)
            state.pending = {id: Finding(*found) for id, found in state.pending.items()}
            self.state, self._stored = state, stored

    def save(self) -> None:
        content = json.dumps(vars(self.state), default=vars)
        if content != self._stored:
            folder = self.folder()
            write_atomically(
                folder / "state.json", content.encode(), draft=folder / "draft", flush=False
            )
            self._stored = content


def digest(text: str) -> str:
    """Safe as a file name, whatever the text."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]


def folder_of(locations: Locations, session: str, *, is_opening: bool) -> Path:
    if is_opening:
        _prune(locations)
    return private_folder(locations, _FOLDER, digest(session))


def _prune(locations: Locations) -> None:
    oldest = time.time() - KEPT_DAYS * DAY
    for folder in private_folder(locations, _FOLDER).iterdir():
        with suppress(OSError):
            if folder.lstat().st_mtime < oldest:
                shutil.rmtree(folder)


def was_captured(locations: Locations, fingerprint: str) -> bool:
    """This outlives the memory and the state, so what a person removed or edited stays so."""
    return (locations.private / "captured" / fingerprint).exists()


def record_captured(locations: Locations, fingerprint: str) -> None:
    with suppress(FileExistsError):
        (private_folder(locations, "captured") / fingerprint).touch(exist_ok=False)
