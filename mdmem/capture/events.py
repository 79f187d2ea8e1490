"""Capture as the hooks do it: each event adds what it shows, within the time that it has."""

import os
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from mdmem.capture import notices, saving, sharing
from mdmem.capture.findings import may_be_assent
from mdmem.capture.hints import COMMAND_HINT, command_key, save_hint
from mdmem.capture.noting import (
    Noted,
    findings_in,
    note_findings,
    note_progress,
    record_captured,
    was_captured,
)
from mdmem.capture.summary import holds_private
from mdmem.capture.transcripts import read_transcript
from mdmem.capture.turns import Transcript, Turn, abridged
from mdmem.files.errors import InvalidInputError, MdmemError, WriteError
from mdmem.files.memory import Memory
from mdmem.files.settings import load_settings
from mdmem.hosts.base.prompts import human_words
from mdmem.state.conversation import Conversation, digest
from mdmem.state.store_state import StoreState
from mdmem.text.credentials import find_credentials
from mdmem.text.private import without_private
from mdmem.watch.fault_log import described, log_fault

_LOCK_SECONDS = 0.1
_TRANSCRIPT_BYTES = 2**20
_LONGEST_KEPT_REPLY = 20_000


class Event(NamedTuple):
    """One call of a hook, in a form that is the same for every host."""

    host: str
    name: str  # the host's own
    moment: str  # opening, prompt, before tool, tool, task, task end, turn end, compaction, closing
    session: str
    agent: str  # set inside a subagent
    cwd: str
    transcript: str
    source: str  # why it opens (startup, resume, clear, compact) or is compacted (manual, auto)
    prompt: str
    reply: str
    summary: str  # the host's own, after compaction
    touched: list[str]
    edited: list[str]
    command: str = ""  # of a shell call
    failed: bool | None = None  # None where the host does not say
    error: str = ""  # the part of its output that may say why


class EventResult(NamedTuple):
    saved: list[Memory]  # from the user's words
    error_notice: str | None = None  # set if something that the user said may have been lost
    hint: str | None = None  # a line for the agent, on a prompt or after a command


def capture_event(
    open_state: Callable[[], AbstractContextManager[StoreState]],
    conversation: Conversation,
    event: Event,
    until: float,
) -> EventResult:
    """Raises nothing, so that no fault costs the recall. Only a save waits for the index."""
    noted = Noted(conversation)
    try:
        if not _is_worth_reading(noted, event):
            return EventResult([])
        with noted.editing(2 * _LOCK_SECONDS):
            _note(noted, event)
            hint = _hint(noted, event)
            if _has_published(event):
                with open_state() as state:
                    return EventResult([], hint=_sharing_hint(state, noted) or hint)
            if event.moment == "tool" or (event.moment == "prompt" and not noted.pending):
                return EventResult([], hint=hint)
            with open_state() as state:
                halfway = (time.time() + until) / 2  # the rest of the time is for recall
                return EventResult(_save_noted(state, noted, event, halfway), hint=hint)
    except Exception as error:
        log_fault(str(conversation.locations.team), described(error))
        return EventResult([], _error_notice(noted, event, described(error)))


def _is_worth_reading(noted: Noted, event: Event) -> bool:
    settings = load_settings(noted.locations.user, noted.locations.team)
    for problem in settings.problems[:3]:
        log_fault(str(noted.locations.team), str(problem))
    if settings.capture_mode == "off" or event.moment == "opening":
        return False
    if event.moment != "tool" or event.edited or _has_published(event):
        return True
    if event.failed is False:
        noted.load()
        return command_key(event.command) in noted.hints.failures
    return bool(event.failed)


def _has_published(event: Event) -> bool:
    is_done = event.moment == "tool" and not (event.failed or event.agent)
    return is_done and sharing.publishes(event.command)


def _sharing_hint(state: StoreState, noted: Noted) -> str | None:
    """Each memory is named once, in whichever conversation."""
    memories = sharing.worth_sharing(state, noted.conversation.session)
    by_key = {digest(f"offered {memory.id}"): memory for memory in memories}
    new = {key: each for key, each in by_key.items() if not was_captured(noted.locations, key)}
    for key in new:
        record_captured(noted.locations, key)
    return sharing.reminder(list(new.values())) if new else None


def _hint(noted: Noted, event: Event) -> str | None:
    """None for a prompt whose words are being saved as they are, or that holds a credential."""
    key = command_key(event.command)
    if event.agent:
        return None
    if event.moment == "prompt" and human_words(event.prompt):
        hint = None if noted.pending else save_hint(event.prompt)
        hint = None if hint and find_credentials(event.prompt) else hint
        return hint if noted.hints.allows_prompt_hint(is_wanted=bool(hint)) else None
    if key and event.failed is not None:
        return COMMAND_HINT if noted.hints.allows_command_hint(key, failed=event.failed) else None
    return None


def _note(noted: Noted, event: Event) -> None:
    """Needs no index, so what was said is safe even if the hook runs out of time after this."""
    prompt = human_words(event.prompt)
    turns = []
    if prompt and not event.agent and (event.moment == "prompt" or not noted.is_answering):
        turns.append(Turn("user", prompt))
        answered = _answered(noted, event, prompt)
        _note_findings(noted, [Turn("assistant", answered), *turns], is_replay=False)
        noted.reply, noted.is_answering = "", True
    if event.moment == "turn end":
        noted.is_answering = False
    if event.edited:
        turns.append(Turn("assistant", "", tuple(event.edited)))
    if event.moment not in ("prompt", "tool") and not event.agent:
        turns = _with_transcript(noted, event, turns)
    own_summary = None if event.agent else event.summary
    note_progress(noted, Transcript(turns, summary=own_summary, cwd=event.cwd))
    noted.save()


def _save_noted(state: StoreState, noted: Noted, event: Event, until: float) -> list[Memory]:
    """The memories that the user's words led to. A write that fails is tried again later."""
    memories = []
    usual_seconds, state.lock_seconds = state.lock_seconds, _LOCK_SECONDS
    try:
        for id in list(noted.pending):
            try:
                [captured] = saving.save_pending(state, noted, [id])
            except WriteError as error:
                _log(noted, error)
                _post_delay_notice(noted, event, id, error)
            else:
                noted.conversation.post_notice(notices.describe(captured, state.locations.project))
                memories += [captured.memory] if captured.memory else []
            if time.time() > until:
                break
        if event.moment != "prompt":
            saving.save_summary(state, noted)
    except WriteError as error:
        _log(noted, error)
    finally:
        state.lock_seconds = usual_seconds
    return memories


def _error_notice(noted: Noted, event: Event, cause: str) -> str | None:
    """For a prompt that could not even be noted, if it held something to save."""
    prompt = human_words(event.prompt) if event.moment == "prompt" else ""
    found = findings_in(noted, [Turn("user", prompt)])
    return f"This may not have been saved. {cause}" if found else None


def _note_findings(noted: Noted, turns: list[Turn], *, is_replay: bool) -> None:
    found = findings_in(noted, turns)
    for reason in note_findings(noted, found, is_replay=is_replay):
        refused = saving.Captured("refused", None, reason=reason)
        noted.conversation.post_notice(notices.describe(refused, noted.locations.project))


def _answered(noted: Noted, event: Event, prompt: str) -> str:
    """The assistant's message that this prompt may agree to."""
    if not may_be_assent(prompt):
        return ""
    if noted.reply or event.moment != "prompt":
        return noted.reply
    turns = _transcript(noted, event, _TRANSCRIPT_BYTES // 4).turns
    turns = turns[:-1] if turns[-1:] == [Turn("user", prompt)] else turns
    return turns[-1].text if turns and turns[-1].role == "assistant" else ""


def _with_transcript(noted: Noted, event: Event, live: list[Turn]) -> list[Turn]:
    """Notes what the prompt hook missed, and returns the turns for the summary."""
    transcript = _transcript(noted, event, _TRANSCRIPT_BYTES)
    turns = abridged(transcript.turns)
    _note_findings(noted, turns, is_replay=True)
    if reply := event.reply.strip():
        is_private = noted.progress.heard_private or holds_private(turns)
        is_kept = not (is_private or len(reply) > _LONGEST_KEPT_REPLY or find_credentials(reply))
        noted.reply = without_private(reply) if is_kept else ""
        # The transcript may lag behind the event.
        if not turns or turns[-1].text != reply:
            return [*turns, *live, Turn("assistant", reply)]
    return turns or live


def _transcript(noted: Noted, event: Event, at_most: int) -> Transcript:
    """Hosts may give none, write it late, or change its format. The events alone then serve."""
    try:
        if os.path.isfile(event.transcript):
            return read_transcript(Path(event.transcript), at_most=at_most)
    except InvalidInputError as error:
        _log(noted, error)
    return Transcript([])


def _post_delay_notice(noted: Noted, event: Event, id: str, error: WriteError) -> None:
    """Once, and only when the second try has failed too."""
    key = f"delayed {id}"
    if event.moment != "prompt" and key not in noted.handled:
        noted.handled.append(key)
        notice = f"Not saved yet: {notices.quoted(noted.pending[id].text)} {error}"
        noted.conversation.post_notice(" ".join(notice.split()))


def _log(noted: Noted, error: MdmemError) -> None:
    log_fault(str(noted.locations.team), str(error))
