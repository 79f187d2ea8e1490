"""Saving what was noted of a conversation as memories: its pending findings and its summary."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from mdmem.capture import sharing
from mdmem.capture.findings import Finding
from mdmem.capture.noting import (
    REQUESTED,
    Noted,
    findings_in,
    fingerprint,
    note_findings,
    note_progress,
    record_captured,
    was_captured,
)
from mdmem.capture.summary import summary_text
from mdmem.capture.transcripts import read_transcript
from mdmem.changes import add, edit, privacy, promote
from mdmem.changes.plan import Plan, commit
from mdmem.files.errors import InvalidInputError
from mdmem.files.memory import Memory
from mdmem.search.document import SUMMARY
from mdmem.similarity import neighbours
from mdmem.similarity.neighbours import Neighbour
from mdmem.state.conversation import Conversation, digest
from mdmem.state.store_state import StoreState
from mdmem.state.summaries import line_of_work
from mdmem.text.credentials import find_credentials

_SHORT_LIVED = ("decision", "todo")
_MOST_COMPARED = 20  # of one transcript's findings; `review` finds what the others contradict


class Captured(NamedTuple):
    action: str  # created, reinforced, updated, unchanged, or refused, which has no memory
    memory: Memory | None
    conflicts: Sequence[Neighbour] = ()
    reason: str = ""  # why it was refused, or kept from the team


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
        found = findings_in(noted, transcript.turns)
        refusals = note_findings(noted, found, is_replay=True)
        note_progress(noted, transcript)
        pending = dict(noted.pending)
        waiting = set(map(fingerprint, pending.values()))
        old = [f for f in found if not f.refusal and fingerprint(f) not in waiting]
        earlier = [_known(state, finding) for finding in old]
        saved = save_pending(state, noted, list(pending), dry_run=dry_run)
        summary = save_summary(state, noted, dry_run=dry_run)
    unchanged = [Captured("unchanged", memory) for memory in earlier if memory]
    refused = [Captured("refused", None, reason=reason) for reason in refusals]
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
        record_captured(state.locations, fingerprint(pending.pop(id)))
    return saved.result


def _plan_finding(plan: Plan, noted: Noted, id: str, is_compared: bool) -> Captured:
    state, finding = plan.state, noted.pending[id]
    scope, reason = _scope(state, finding)
    known = _known(state, finding)
    if known and scope == "local" != known.scope:
        return Captured("unchanged", known)  # a private remark never changes a shared file
    try:
        if known and finding.audience == "team" == scope and _can_be_shared(state, known):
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


def _can_be_shared(state: StoreState, memory: Memory) -> bool:
    return memory.scope == "local" and not privacy.why_kept_private(state, memory)


def _scope(state: StoreState, finding: Finding) -> tuple[str, str]:
    if finding.audience == "private":
        return "local", "you asked to keep it private"
    if finding.kind not in REQUESTED:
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
    if old is None and was_captured(state.locations, noted.conversation.key):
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
        record_captured(state.locations, noted.conversation.key)
    return Captured("updated" if old else "created", new)


def _is_as_written(summary: Memory, noted: Noted) -> bool:
    is_vouched_for = summary.scope != "local" or summary.confirmed
    return not is_vouched_for and digest(summary.text) in noted.summaries
