"""Saving what a conversation established. Findings are noted first, and saved when they can be."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from mdmem.capture.conversations import Conversation, digest, record_captured, was_captured
from mdmem.capture.findings import Finding, findings
from mdmem.capture.paths import holds_absolute_path, project_files, with_relative_paths
from mdmem.capture.summary import advance, summary_text
from mdmem.capture.transcripts import read_transcript
from mdmem.capture.turns import Transcript, Turn, abridged
from mdmem.changes import add, edit
from mdmem.changes.commit import commit
from mdmem.changes.plan import Plan
from mdmem.files.errors import InvalidInputError
from mdmem.files.memory import Memory, new_name
from mdmem.search.document import SUMMARY
from mdmem.similarity import neighbours
from mdmem.similarity.neighbours import Neighbour
from mdmem.state.store_state import StoreState
from mdmem.text.credentials import find_credentials
from mdmem.text.folding import fold

_FOR_THE_TEAM = ("request", "confirmed")
_PASSING = ("decision", "todo")
_MOST_COMPARED = 20  # of one transcript's findings; `review` finds what the others contradict


class Captured(NamedTuple):
    action: str  # created, reinforced, updated, unchanged, or refused, which has no memory
    memory: Memory | None
    conflicts: Sequence[Neighbour] = ()
    reason: str = ""  # why it was refused, or kept from the team


def capture_file(collection: StoreState, path: Path, *, dry_run: bool = False) -> list[Captured]:
    """What was captured before is listed as `unchanged` while it lasts, and never saved again."""
    transcript = read_transcript(path)
    if collection.settings.capture_mode == "off" or not transcript.turns:
        return []
    session = transcript.session or digest(f"{path.resolve()} {transcript.turns[0].text}")
    branch = None if transcript.branch == "HEAD" else transcript.branch
    conversation = Conversation(collection.locations, session, transcript.host or "capture", branch)
    conversation.load()
    with nullcontext() if dry_run else conversation.editing(collection.lock_seconds):
        found = findings_in(conversation, transcript.turns)
        refused = note_findings(conversation, found, is_replay=True)
        note_progress(conversation, transcript)
        pending = dict(conversation.state.pending)
        waiting = set(map(_fingerprint, pending.values()))
        old = [f for f in found if not f.refusal and _fingerprint(f) not in waiting]
        earlier = [_known(collection, finding) for finding in old]
        saved = save_all(collection, conversation, list(pending), dry_run=dry_run)
        summary = save_summary(collection, conversation, dry_run=dry_run)
    unchanged = [Captured("unchanged", memory) for memory in earlier if memory]
    return [*unchanged, *saved, *refused, *filter(None, [summary])]


def findings_in(conversation: Conversation, turns: Sequence[Turn]) -> list[Finding]:
    project = conversation.locations.project
    return [f._replace(text=with_relative_paths(f.text, project)) for f in findings(turns)]


def note_findings(
    conversation: Conversation, found: Sequence[Finding], *, is_replay: bool
) -> list[Captured]:
    """Makes the new ones pending, and returns those refused.

    A transcript may replay another conversation, as a fork does, so it yields nothing that was
    ever captured. Only saying it anew brings back what was forgotten.
    """
    state, refused = conversation.state, []
    waiting, handled = set(map(_fingerprint, state.pending.values())), dict.fromkeys(state.handled)
    for finding in found:
        credentials = find_credentials(finding.text)
        reason = f"it holds {credentials[0].kind}" if credentials else finding.refusal
        # Not even a hash of a credential is kept: a short password could be guessed from it.
        key = f"refused {len(finding.text)}" if reason else _fingerprint(finding)
        is_old = key in handled or was_captured(conversation.locations, key)
        if (is_replay and is_old) or key in waiting:
            continue
        handled[key] = None
        if reason:
            refused.append(Captured("refused", None, reason=reason))
        else:
            waiting.add(key)
            state.pending[new_name(finding.text)] = finding
    state.handled = list(handled)
    return refused


def note_progress(conversation: Conversation, transcript: Transcript) -> None:
    project, state = conversation.locations.project, conversation.state
    turns = [
        turn._replace(files=project_files(turn.files, project, transcript.cwd))
        if turn.files
        else turn
        for turn in abridged(transcript.turns)
    ]
    state.progress = advance(state.progress, turns, transcript.summary or "")


def _fingerprint(finding: Finding) -> str:
    """Asking to remember what was only said in passing before is a new wish."""
    return digest(f"{finding.kind in _FOR_THE_TEAM} {fold(finding.text)}")


def _known(collection: StoreState, finding: Finding) -> Memory | None:
    scopes = collection.indexes.scopes
    same = (neighbours.same_fact(collection, finding.text, scope) for scope in scopes)
    return next(filter(None, same), None)


def save_pending(collection: StoreState, conversation: Conversation, id: str) -> Captured:
    return save_all(collection, conversation, [id])[0]


def save_all(
    collection: StoreState, conversation: Conversation, ids: list[str], *, dry_run: bool = False
) -> list[Captured]:
    """Pending findings, as one change. After a WriteError they are still pending."""
    pending, compared = conversation.state.pending, set(ids[:_MOST_COMPARED])
    saved = commit(
        collection,
        lambda plan: [_plan_finding(plan, conversation, id, id in compared) for id in ids],
        dry_run=dry_run,
        scopes={_scope(collection, pending[id])[0] for id in ids},
    )
    for id in [] if dry_run else ids:
        record_captured(collection.locations, _fingerprint(pending.pop(id)))
    return saved.result


def _plan_finding(plan: Plan, conversation: Conversation, id: str, is_compared: bool) -> Captured:
    state, finding = plan.state, conversation.state.pending[id]
    scope, reason = _scope(state, finding)
    known = _known(state, finding)
    if known and scope == "local" != known.scope:
        return Captured("unchanged", known)  # a private remark never changes a shared file
    try:
        keys = _keys(conversation, finding, scope)
        action, memory = add.add(plan, finding.text, keys, scope=scope, new_id=id)
    except InvalidInputError as error:
        return Captured("refused", None, reason=str(error).rstrip("."))
    if action != "created":
        return Captured(action, memory)
    similar = neighbours.similar(memory, neighbours.nearby(state, memory)) if is_compared else []
    conflicts = [n for n in similar if n.relation == "conflict" and n.memory.type != "summary"]
    return Captured("created", memory, conflicts, reason)


def _scope(collection: StoreState, finding: Finding) -> tuple[str, str]:
    """The scope, and why it is not the team's where the user may have expected that."""
    if finding.kind not in _FOR_THE_TEAM or collection.settings.capture_mode != "team":
        return "local", ""
    if finding.personal:
        return "local", "it is about you"
    if holds_absolute_path(finding.text):
        return "local", "it holds an absolute path"
    return "team", ""


def _keys(conversation: Conversation, finding: Finding, scope: str) -> dict[str, Any]:
    layer, confidence = ("short", 0.8) if finding.kind in _PASSING else ("long", 0.9)
    keys = {"source": "user", "type": finding.type, "layer": layer, "confidence": confidence}
    origin = {"session": conversation.session, "branch": conversation.branch}
    return keys if scope == "team" else keys | origin


def save_summary(
    collection: StoreState, conversation: Conversation, *, dry_run: bool = False
) -> Captured | None:
    """A conversation has one. Once a person edits, promotes or forgets it, it is left alone."""
    text = (summary_text(conversation.state.progress) or "").strip()
    if not text or find_credentials(text):
        return None
    collection.refresh_scope("local")  # the watcher and a hook that gave up on it may both be here
    summaries = collection.indexes.having(SUMMARY)
    old = next((each for each in summaries if each.session == conversation.session), None)
    if old is None and was_captured(collection.locations, conversation.key):
        return None
    if old and (old.text == text or not _is_as_written(old, conversation)):
        return Captured("unchanged", old)
    if not dry_run:
        # Noted first: a hook may be ended at any moment, and must not take its text for an edit.
        conversation.state.summaries = [digest(each) for each in (old.text if old else "", text)]
        conversation.save()
    # With the time, so that the last conversation of a day is known.
    keys = {"created": collection.now.isoformat(), "branch": conversation.branch}

    def save(plan: Plan) -> Memory:
        if old:
            return edit.update(plan, old, text=text, keys=keys, revision=old.revision)
        own = {"source": f"agent:{conversation.host}", "type": "summary", "layer": "short"}
        own |= {"confidence": "0.6", "session": conversation.session}
        return add.add(plan, text, keys | own, scope="local")[1]

    new = commit(collection, save, dry_run=dry_run, scopes=["local"]).result
    if not dry_run:
        record_captured(collection.locations, conversation.key)
    return Captured("updated" if old else "created", new)


def _is_as_written(summary: Memory, conversation: Conversation) -> bool:
    is_vouched_for = summary.scope != "local" or summary.confirmed
    return not is_vouched_for and digest(summary.text) in conversation.state.summaries
