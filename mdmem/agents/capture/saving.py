"""Saving what a conversation established. Findings are noted first, and saved when they can be."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from mdmem.agents.capture import facts, summary_saving
from mdmem.agents.capture.conversations import Conversation, digest, mark_captured, was_captured
from mdmem.agents.capture.facts import Captured
from mdmem.agents.capture.paths import project_files, with_relative_paths
from mdmem.agents.capture.rules import TurnFinding, findings
from mdmem.agents.capture.summary import advance, with_own_summary
from mdmem.agents.capture.transcripts import read_transcript
from mdmem.agents.capture.turns import Transcript, Turn, abridged
from mdmem.files.errors import InvalidInputError
from mdmem.files.names import new_name
from mdmem.lifecycle.collection import Collection
from mdmem.lifecycle.secrets import find_credentials


def capture_file(collection: Collection, path: Path, *, dry_run: bool = False) -> list[Captured]:
    """What was captured before is listed as `unchanged` while it lasts, and never saved again."""
    transcript = read_transcript(path)
    if collection.settings.capture_mode == "off" or not transcript.turns:
        return []
    session = transcript.session or digest(f"{path.resolve()} {transcript.turns[0].text}")
    branch = None if transcript.branch == "HEAD" else transcript.branch
    conversation = Conversation(collection.locations, session, transcript.host or "capture", branch)
    conversation.load()
    with nullcontext() if dry_run else conversation.editing(collection.lock_seconds):
        found = established(conversation, transcript.turns)
        refused = note_findings(conversation, found, is_replay=True)
        note_progress(conversation, transcript)
        pending = dict(conversation.state.pending)
        waiting = set(map(facts.fingerprint, pending.values()))
        earlier = [facts.known(collection, f) for f in found if facts.fingerprint(f) not in waiting]
        saved = [save_pending(collection, conversation, id, dry_run=dry_run) for id in pending]
        summary = summary_saving.keep_current(collection, conversation, dry_run=dry_run)
    unchanged = [Captured("unchanged", memory) for memory in earlier if memory]
    return [*unchanged, *saved, *refused, *filter(None, [summary])]


def established(conversation: Conversation, turns: Sequence[Turn]) -> list[TurnFinding]:
    project = conversation.locations.project
    return [f._replace(text=with_relative_paths(f.text, project)) for f in findings(turns)]


def note_findings(
    conversation: Conversation, found: Sequence[TurnFinding], *, is_replay: bool
) -> list[Captured]:
    """Makes the new ones pending, and returns those refused.

    A transcript may replay another conversation, as a fork does, so it yields nothing that was
    ever captured. Only saying it anew brings back what was forgotten.
    """
    state, refused = conversation.state, []
    for finding in found:
        credentials = find_credentials(finding.text)
        # Not even a hash of a credential is kept: a short password could be guessed from it.
        mark = f"refused {len(finding.text)}" if credentials else facts.fingerprint(finding)
        is_old = mark in state.handled or was_captured(conversation.locations, mark)
        if (is_replay and is_old) or mark in map(facts.fingerprint, state.pending.values()):
            continue
        if mark not in state.handled:
            state.handled.append(mark)
        if credentials:
            refused.append(Captured("refused", None, reason=f"it holds {credentials[0].kind}"))
        else:
            state.pending[new_name(finding.text)] = finding
    return refused


def note_progress(conversation: Conversation, transcript: Transcript) -> None:
    project, state = conversation.locations.project, conversation.state
    turns = [
        turn._replace(files=project_files(turn.files, project, transcript.cwd))
        if turn.files
        else turn
        for turn in abridged(transcript.turns)
    ]
    state.progress = with_own_summary(advance(state.progress, turns), transcript.summary)


def save_pending(
    collection: Collection, conversation: Conversation, id: str, *, dry_run: bool = False
) -> Captured:
    """After a WriteError the finding is still pending."""
    finding = conversation.state.pending[id]
    try:
        captured = facts.save(collection, conversation, finding, id, dry_run=dry_run)
    except InvalidInputError as error:
        captured = Captured("refused", None, reason=str(error).rstrip("."))
    if not dry_run:
        mark_captured(collection.locations, facts.fingerprint(finding))
    del conversation.state.pending[id]
    return captured
