"""From a conversation's findings and progress to memories, and the notices about them.

Findings are noted first, which needs no index, and saved when there is time.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple

from mdmem.capture import sharing
from mdmem.capture.findings import Finding, findings
from mdmem.capture.hints import HintPacing
from mdmem.capture.summary import SummaryProgress, advance, summary_text
from mdmem.capture.transcripts import Transcript, Turn, abridged, read_transcript
from mdmem.changes import add, edit, privacy, promote
from mdmem.changes.plan import Plan, commit
from mdmem.changes.validation import name_for
from mdmem.files.errors import InvalidInputError
from mdmem.files.globs import is_absolute, within_project
from mdmem.files.locations import private_folder
from mdmem.files.memory import Memory
from mdmem.files.shell import command
from mdmem.search.document import SUMMARY
from mdmem.similarity import neighbours
from mdmem.similarity.neighbours import Neighbour
from mdmem.state.chains import superseding_step
from mdmem.state.conversation import Conversation, digest, printable
from mdmem.state.store_state import StoreState
from mdmem.state.summaries import line_of_work
from mdmem.text.credentials import find_credentials
from mdmem.text.folding import fold
from mdmem.text.lines import one_line

_REQUESTED = ("request", "confirmed")
_STORED_FIELDS = ("progress", "pending", "handled", "summaries", "is_answering", "reply", "hints")
_SHORT_LIVED = ("decision", "todo")
_MOST_COMPARED = 20  # of one transcript's findings; `review` finds what the others contradict
_MOST_CONFLICTS = 2  # in a notice


class Captured(NamedTuple):
    action: str  # created, reinforced, updated, unchanged, or refused, which has no memory
    memory: Memory | None
    conflicts: Sequence[Neighbour] = ()
    reason: str = ""  # why it was refused, or kept from the team


class Noted:
    """What capture has noted of a conversation. It is kept between events."""

    def __init__(self, conversation: Conversation, branch: str | None = None) -> None:
        self.conversation = conversation
        self.locations = conversation.locations
        self.branch = branch or conversation.locations.branch
        self._stored = ""
        self._set_fields({})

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

    def findings_in(self, turns: Sequence[Turn]) -> list[Finding]:
        project = self.locations.project
        return [
            f._replace(text=privacy.with_relative_paths(f.text, project)) for f in findings(turns)
        ]

    def note_findings(self, found: Sequence[Finding], *, is_replay: bool) -> list[Captured]:
        """Makes the new ones pending, and returns those that are refused.

        A transcript may replay another conversation, as a fork does, so it yields nothing that was
        ever captured. A forgotten memory comes back only if the user says it again.
        """
        refused = []
        waiting = set(map(_fingerprint, self.pending.values()))
        handled = dict.fromkeys(self.handled)
        for finding in found:
            credentials = find_credentials(finding.text)
            reason = f"it holds {credentials[0].kind}" if credentials else finding.refusal
            # Not even a hash of a credential is kept: a short password could be guessed from it.
            key = f"refused {len(finding.text)}" if reason else _fingerprint(finding)
            if key in waiting or (is_replay and (key in handled or self.was_captured(key))):
                continue
            handled[key] = None
            if reason:
                refused.append(Captured("refused", None, reason=reason))
            else:
                waiting.add(key)
                self.pending[name_for(finding.text)] = finding
        self.handled = list(handled)
        return refused

    def note_progress(self, transcript: Transcript) -> None:
        project = self.locations.project
        turns = [
            turn._replace(files=_project_files(turn.files, project, transcript.cwd))
            for turn in abridged(transcript.turns)
        ]
        self.progress = advance(self.progress, turns, transcript.summary or "")

    def was_captured(self, key: str) -> bool:
        """This outlives the memory and the conversation, so what a person removed stays removed."""
        return (self.locations.private / "captured" / key).exists()

    def record_captured(self, key: str) -> None:
        with suppress(FileExistsError):
            (private_folder(self.locations, "captured") / key).touch(exist_ok=False)

    def _as_json(self) -> str:
        return json.dumps({name: getattr(self, name) for name in _STORED_FIELDS}, default=vars)


def _fingerprint(finding: Finding) -> str:
    """A request to remember differs from the same words said in passing, or for someone else."""
    return digest(f"{finding.kind in _REQUESTED}{finding.audience} {fold(finding.text)}")


def _project_files(files: Iterable[str], project: Path, cwd: str | None) -> tuple[str, ...]:
    """A transcript may come from another checkout, whose `cwd` then stands for the project."""
    start = Path(cwd or project)
    whole = (file if is_absolute(file) else str(start / file) for file in files if "\0" not in file)
    return tuple(within_project(p, project) or within_project(p, start) or p for p in whole)


# Saving


def capture_file(state: StoreState, path: Path, *, dry_run: bool = False) -> list[Captured]:
    """What was captured before is listed as `unchanged` while it lasts, and never saved again."""
    transcript = read_transcript(path)
    if state.settings.capture_mode == "off" or not transcript.turns:
        return []
    session = transcript.session or digest(f"{path.resolve()} {transcript.turns[0].text}")
    branch = None if transcript.branch == "HEAD" else transcript.branch
    noted = Noted(Conversation(state.locations, session, transcript.host or "capture"), branch)
    noted.load()
    with nullcontext() if dry_run else noted.editing(state.lock_seconds):
        found = noted.findings_in(transcript.turns)
        refused = noted.note_findings(found, is_replay=True)
        noted.note_progress(transcript)
        waiting = set(map(_fingerprint, noted.pending.values()))
        old = [f for f in found if not f.refusal and _fingerprint(f) not in waiting]
        earlier = [_known(state, finding) for finding in old]
        saved = save_pending(state, noted, list(noted.pending), dry_run=dry_run)
        summary = save_summary(state, noted, dry_run=dry_run)
    unchanged = [Captured("unchanged", memory) for memory in earlier if memory]
    return [*unchanged, *saved, *refused, *filter(None, [summary])]


def _known(state: StoreState, finding: Finding) -> Memory | None:
    scopes = state.indexes.scopes
    same = (neighbours.same_fact(state, finding.text, scope) for scope in scopes)
    return next(filter(None, same), None)


def save_pending(
    state: StoreState, noted: Noted, ids: list[str], *, dry_run: bool = False
) -> list[Captured]:
    """Pending findings, as one change. After a WriteError they are still pending."""
    pending, compared = noted.pending, set(ids[:_MOST_COMPARED])
    saved = commit(
        state,
        lambda plan: [_plan_finding(plan, noted, id, id in compared) for id in ids],
        dry_run=dry_run,
        scopes={_scope(state, pending[id])[0] for id in ids},
    )
    for id in [] if dry_run else ids:
        noted.record_captured(_fingerprint(pending.pop(id)))
    return saved.result


def _plan_finding(plan: Plan, noted: Noted, id: str, is_compared: bool) -> Captured:
    state, finding = plan.state, noted.pending[id]
    scope, reason = _scope(state, finding)
    known = _known(state, finding)
    if known and scope == "local" != known.scope:
        return Captured("unchanged", known)  # a private remark never changes a shared file
    try:
        is_shared_now = known and known.scope == "local" and finding.audience == "team" == scope
        if known and is_shared_now and not privacy.why_kept_private(state, known):
            return Captured("created", promote.promote(plan, known))
        keys = _keys(noted, finding, scope)
        action, memory = add.add(plan, finding.text, keys, scope=scope, new_id=id)
    except InvalidInputError as error:
        return Captured("refused", None, reason=str(error).rstrip("."))
    if action != "created":
        return Captured(action, memory)
    similar = neighbours.similar(memory, neighbours.nearby(state, memory)) if is_compared else []
    conflicts = [n for n in similar if n.relation == "conflict" and n.memory.type != "summary"]
    return Captured("created", memory, conflicts, reason)


def _scope(state: StoreState, finding: Finding) -> tuple[str, str]:
    if finding.audience == "private":
        return "local", "you asked to keep it private"
    if finding.kind not in _REQUESTED:
        return "local", ""
    mode, is_for_team = state.settings.capture_mode, finding.audience == "team"
    return sharing.choose_scope(
        mode, finding.text, is_for_team=is_for_team, is_personal=finding.personal
    )


def _keys(noted: Noted, finding: Finding, scope: str) -> dict[str, Any]:
    layer, confidence = ("short", 0.8) if finding.kind in _SHORT_LIVED else ("long", 0.9)
    keys = {"source": "user", "type": finding.type, "layer": layer, "confidence": confidence}
    origin = {"session": noted.conversation.session, "branch": noted.branch}
    if finding.audience == "private":
        keys["tags"] = [privacy.PRIVATE_TAG]
    return keys if scope == "team" else keys | origin


def save_summary(state: StoreState, noted: Noted, *, dry_run: bool = False) -> Captured | None:
    """A conversation has one. Once a person edits, promotes or forgets it, it is left alone."""
    text = (summary_text(noted.progress) or "").strip()
    if not text or find_credentials(text):
        return None
    state.refresh_scope("local")  # the watcher and a hook that gave up on it may both be here
    summaries = state.indexes.having(SUMMARY)
    old = next((each for each in summaries if each.session == noted.conversation.session), None)
    if old is None and noted.was_captured(noted.conversation.key):
        return None
    if old and (old.text == text or not _is_as_written(old, noted)):
        return Captured("unchanged", old)
    if not dry_run:
        # Noted first: a hook may be ended at any moment, and must not take its text for an edit.
        noted.summaries = [digest(each) for each in (old.text if old else "", text)]
        noted.save()
    # With the time, so that the last conversation of a day is known.
    keys = {
        "created": state.now.isoformat(),
        "branch": noted.branch or line_of_work(state.locations),
    }

    def save(plan: Plan) -> Memory:
        if old:
            return edit.update(plan, old, text=text, keys=keys, revision=old.revision)
        own = {"source": f"agent:{noted.conversation.host}", "type": "summary", "layer": "short"}
        own |= {"confidence": "0.6", "session": noted.conversation.session}
        return add.add(plan, text, keys | own, scope="local")[1]

    new = commit(state, save, dry_run=dry_run, scopes=["local"]).result
    if not dry_run:
        noted.record_captured(noted.conversation.key)
    return Captured("updated" if old else "created", new)


def _is_as_written(summary: Memory, noted: Noted) -> bool:
    is_vouched_for = summary.scope != "local" or summary.confirmed
    return not is_vouched_for and digest(summary.text) in noted.summaries


# Telling the user what was saved, where, what it may contradict, and how to undo it


def describe(captured: Captured, project: Path, *, dry_run: bool = False) -> str:
    memory = captured.memory
    if memory is None:
        return printable(f"Did not save a statement: {captured.reason}.")
    if captured.action in ("reinforced", "unchanged"):
        known = f"Already known: {quoted(memory.text)} [{memory.id}]"
        return "\n  ".join(map(printable, [known, *_how_to_share(memory)]))
    verbs = {"created": ("Saved", "Would save"), "updated": ("Updated", "Would update")}
    place = _place(memory, project) + (f", since {captured.reason}" if captured.reason else "")
    lines = [f"{verbs[captured.action][dry_run]} {place}: {quoted(memory.text)}"]
    for other in (conflict.memory for conflict in captured.conflicts[:_MOST_CONFLICTS]):
        lines.append(f"It may contradict {quoted(other.text)} [{other.id}]")
        if not dry_run:
            lines.append(f"To retire that one: {superseding_step(other, memory).command}")
    if not dry_run:
        lines.append(f"To undo: {command('forget', memory.address)}")
        lines += _how_to_share(memory)
    return "\n  ".join(map(printable, lines))


def _how_to_share(memory: Memory) -> list[str]:
    if memory.scope == "team" or memory.type == "summary":
        return []
    if privacy.is_marked(memory) or privacy.why_private(memory.text):
        return []
    promote = command("promote", memory.address)
    return [f'To share it: {promote} (or say "share that with the team")']


def quoted(text: str) -> str:
    return f'"{one_line(text, 160)}"'


def _place(memory: Memory, project: Path) -> str:
    if memory.scope != "team":
        return "privately (local scope)"
    return f"for the team in {memory.path.relative_to(project).as_posix()}"
