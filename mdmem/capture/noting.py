"""Noting what a conversation established. It needs no index, so it is done before any save."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from mdmem.capture.findings import Finding, findings
from mdmem.capture.hints import HintPacing
from mdmem.capture.summary import SummaryProgress, advance
from mdmem.capture.turns import Transcript, Turn, abridged
from mdmem.changes.privacy import with_relative_paths
from mdmem.changes.validation import name_for
from mdmem.files.globs import is_absolute, within_project
from mdmem.files.locations import Locations, private_folder
from mdmem.state.conversation import Conversation, digest
from mdmem.text.credentials import find_credentials
from mdmem.text.folding import fold

REQUESTED = ("request", "confirmed")
_STORED_FIELDS = ("progress", "pending", "handled", "summaries", "is_answering", "reply", "hints")


class Noted:
    """What capture has noted of a conversation. It is kept between events."""

    def __init__(self, conversation: Conversation, branch: str | None = None) -> None:
        self.conversation = conversation
        self.locations = conversation.locations
        self.branch = branch or conversation.locations.branch
        self._stored = ""
        self._set_fields({})

    @contextmanager
    def editing(self, seconds: float) -> Iterator[None]:
        """Saves even after an error, so that what is pending is tried again."""
        with self.conversation.locked(seconds):
            self.load()
            try:
                yield
            finally:
                self.save()

    def load(self) -> None:
        """A state that cannot be read starts afresh."""
        try:
            self._set_fields(self.conversation.read_state())
        except (OSError, ValueError, TypeError, AttributeError, RecursionError):
            self._set_fields({})

    def save(self) -> None:
        if (content := self._as_json()) != self._stored:
            self.conversation.write_state(content)
            self._stored = content

    def _set_fields(self, stored: dict[str, Any]) -> None:
        self.progress = SummaryProgress(*stored.get("progress", ()))
        # By the id that each will get, so that a save which was cut short is recognised.
        self.pending = {id: Finding(*found) for id, found in stored.get("pending", {}).items()}
        self.handled: list[str] = stored.get("handled", [])  # fingerprints
        self.summaries: list[str] = stored.get("summaries", [])  # digests of what mdmem wrote
        # A prompt was noted, which Gemini repeats at the end of the turn.
        self.is_answering: bool = stored.get("is_answering", False)
        self.reply: str = stored.get("reply", "")  # the next prompt may agree to it
        self.hints = HintPacing()
        vars(self.hints).update(stored.get("hints", {}))
        self._stored = self._as_json()

    def _as_json(self) -> str:
        return json.dumps({name: getattr(self, name) for name in _STORED_FIELDS}, default=vars)


def findings_in(noted: Noted, turns: Sequence[Turn]) -> list[Finding]:
    project = noted.locations.project
    return [f._replace(text=with_relative_paths(f.text, project)) for f in findings(turns)]


def note_findings(noted: Noted, found: Sequence[Finding], *, is_replay: bool) -> list[str]:
    """Makes the new ones pending, and returns why the others were refused.

    A transcript may replay another conversation, as a fork does, so it yields nothing that was
    ever captured. A forgotten memory comes back only if the user says it again.
    """
    refusals = []
    waiting, handled = set(map(fingerprint, noted.pending.values())), dict.fromkeys(noted.handled)
    for finding in found:
        credentials = find_credentials(finding.text)
        reason = f"it holds {credentials[0].kind}" if credentials else finding.refusal
        # Not even a hash of a credential is kept: a short password could be guessed from it.
        key = f"refused {len(finding.text)}" if reason else fingerprint(finding)
        is_old = key in handled or was_captured(noted.locations, key)
        if (is_replay and is_old) or key in waiting:
            continue
        handled[key] = None
        if reason:
            refusals.append(reason)
        else:
            waiting.add(key)
            noted.pending[name_for(finding.text)] = finding
    noted.handled = list(handled)
    return refusals


def note_progress(noted: Noted, transcript: Transcript) -> None:
    project = noted.locations.project
    turns = [
        turn._replace(files=_project_files(turn.files, project, transcript.cwd))
        if turn.files
        else turn
        for turn in abridged(transcript.turns)
    ]
    noted.progress = advance(noted.progress, turns, transcript.summary or "")


def fingerprint(finding: Finding) -> str:
    """A request to remember differs from the same words said in passing, or for someone else."""
    return digest(f"{finding.kind in REQUESTED}{finding.audience} {fold(finding.text)}")


def was_captured(locations: Locations, key: str) -> bool:
    """This outlives the memory and the conversation, so what a person removed stays removed."""
    return (locations.private / "captured" / key).exists()


def record_captured(locations: Locations, key: str) -> None:
    with suppress(FileExistsError):
        (private_folder(locations, "captured") / key).touch(exist_ok=False)


def _project_files(files: Iterable[str], project: Path, cwd: str | None) -> tuple[str, ...]:
    """A transcript may come from another checkout, whose `cwd` then stands for the project."""
    start = Path(cwd or project)
    whole = (file if is_absolute(file) else str(start / file) for file in files if "\0" not in file)
    return tuple(within_project(p, project) or within_project(p, start) or p for p in whole)
