"""Capture as the hooks do it: each event adds what it shows, within the time that it has."""

import os
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from mdmem.capture import notices, saving
from mdmem.capture.conversations import Conversation
from mdmem.capture.findings import may_be_assent
from mdmem.capture.hints import COMMAND_HINT, command_key, save_hint
from mdmem.capture.summary import holds_private
from mdmem.capture.transcripts import read_transcript
from mdmem.capture.turns import Transcript, Turn, abridged
from mdmem.files.errors import InvalidInputError, MdmemError, WriteError
from mdmem.files.locations import Locations
from mdmem.files.memory import Memory
from mdmem.files.settings import load_settings
from mdmem.state.store_state import StoreState
from mdmem.text.credentials import find_credentials
from mdmem.text.private import without_private
from mdmem.text.prompts import human_words
from mdmem.watch.fault_log import described, log_fault

_LOCK_SECONDS = 0.1
_TRANSCRIPT_BYTES = 2**20
_LONGEST_KEPT_REPLY = 20_000


class Event(NamedTuple):
    """One call of a hook, in a form that is the same for every host."""

    host: str
    name: str  # the host's own
    moment: str  # opening, prompt, tool, turn end, compaction or closing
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
    command: str = ""  # of a shell call that has finished
    failed: bool | None = None  # None where the host does not say


class EventResult(NamedTuple):
    saved: list[Memory]  # from the user's words
    error_notice: str | None = None  # set if something that the user said may have been lost
    hint: str | None = None  # a line for the agent, on a prompt or after a command


def capture_event(
    locations: Locations,
    open_collection: Callable[[], AbstractContextManager[StoreState]],
    event: Event,
    until: float,
) -> EventResult:
    """Raises nothing, so that no fault costs the recall. Only a save waits for the index."""
    conversation = Conversation(locations, event.session, event.host)
    try:
        if not _is_worth_reading(conversation, event):
            return EventResult([])
        with conversation.editing(2 * _LOCK_SECONDS) as state:
            _note(conversation, event)
            hint = _hint(conversation, event)
            if event.moment == "tool" or (event.moment == "prompt" and not state.pending):
                return EventResult([], hint=hint)
            with open_collection() as collection:
                halfway = (time.time() + until) / 2  # the rest of the time is for recall
                return EventResult(_save_noted(collection, conversation, event, halfway), hint=hint)
    except Exception as error:
        log_fault(str(locations.team), described(error))
        return EventResult([], _error_notice(conversation, event, described(error)))


def _is_worth_reading(conversation: Conversation, event: Event) -> bool:
    settings = load_settings(conversation.locations)
    for problem in settings.problems[:3]:
        log_fault(str(conversation.locations.team), str(problem))
    if settings.capture_mode == "off" or event.moment == "opening":
        return False
    if event.moment != "tool" or event.edited:
        return True
    if event.failed is False:
        conversation.load()
        return command_key(event.command) in conversation.state.hints.failures
    return bool(event.failed)


def _hint(conversation: Conversation, event: Event) -> str | None:
    """None for a prompt whose words are being saved as they are, or that holds a credential."""
    state, key = conversation.state, command_key(event.command)
    if event.agent:
        return None
    if event.moment == "prompt" and human_words(event.prompt):
        hint = None if state.pending else save_hint(event.prompt)
        hint = None if hint and find_credentials(event.prompt) else hint
        return hint if state.hints.allows_prompt_hint(is_wanted=bool(hint)) else None
    if key and event.failed is not None:
        return COMMAND_HINT if state.hints.allows_command_hint(key, failed=event.failed) else None
    return None


def _note(conversation: Conversation, event: Event) -> None:
    """Needs no index, so what was said is safe even if the hook runs out of time after this."""
    state, prompt = conversation.state, human_words(event.prompt)
    turns = []
    if prompt and not event.agent and (event.moment == "prompt" or not state.is_answering):
        turns.append(Turn("user", prompt))
        answered = _answered(conversation, event, prompt)
        _note_findings(conversation, [Turn("assistant", answered), *turns], is_replay=False)
        state.reply, state.is_answering = "", True
    if event.moment == "turn end":
        state.is_answering = False
    if event.edited:
        turns.append(Turn("assistant", "", tuple(event.edited)))
    if event.moment not in ("prompt", "tool") and not event.agent:
        turns = _with_transcript(conversation, event, turns)
    own_summary = None if event.agent else event.summary
    saving.note_progress(conversation, Transcript(turns, summary=own_summary, cwd=event.cwd))
    conversation.save()


def _save_noted(
    collection: StoreState, conversation: Conversation, event: Event, until: float
) -> list[Memory]:
    """The memories that the user's words led to. A write that fails is tried again later."""
    memories = []
    usual_seconds, collection.lock_seconds = collection.lock_seconds, _LOCK_SECONDS
    try:
        for id in list(conversation.state.pending):
            try:
                captured = saving.save_pending(collection, conversation, id)
            except WriteError as error:
                _log(conversation, error)
                _post_delay_notice(conversation, event, id, error)
            else:
                notices.post(conversation, notices.describe(captured, collection.locations.project))
                memories += [captured.memory] if captured.memory else []
            if time.time() > until:
                break
        if event.moment != "prompt":
            saving.save_summary(collection, conversation)
    except WriteError as error:
        _log(conversation, error)
    finally:
        collection.lock_seconds = usual_seconds
    return memories


def _error_notice(conversation: Conversation, event: Event, cause: str) -> str | None:
    """For a prompt that could not even be noted, if it held something to save."""
    prompt = human_words(event.prompt) if event.moment == "prompt" else ""
    found = saving.findings_in(conversation, [Turn("user", prompt)])
    return f"This may not have been saved. {cause}" if found else None


def _note_findings(conversation: Conversation, turns: list[Turn], *, is_replay: bool) -> None:
    found = saving.findings_in(conversation, turns)
    for refused in saving.note_findings(conversation, found, is_replay=is_replay):
        notices.post(conversation, notices.describe(refused, conversation.locations.project))


def _answered(conversation: Conversation, event: Event, prompt: str) -> str:
    """The assistant's message that this prompt may agree to."""
    if not may_be_assent(prompt):
        return ""
    if conversation.state.reply or event.moment != "prompt":
        return conversation.state.reply
    turns = _transcript(conversation, event, _TRANSCRIPT_BYTES // 4).turns
    turns = turns[:-1] if turns[-1:] == [Turn("user", prompt)] else turns
    return turns[-1].text if turns and turns[-1].role == "assistant" else ""


def _with_transcript(conversation: Conversation, event: Event, live: list[Turn]) -> list[Turn]:
    """Notes what the prompt hook missed, and returns the turns for the summary."""
    transcript = _transcript(conversation, event, _TRANSCRIPT_BYTES)
    turns = abridged(transcript.turns)
    _note_findings(conversation, turns, is_replay=True)
    if reply := event.reply.strip():
        is_private = conversation.state.progress.heard_private or holds_private(turns)
        is_kept = not (is_private or len(reply) > _LONGEST_KEPT_REPLY or find_credentials(reply))
        conversation.state.reply = without_private(reply) if is_kept else ""
        # The transcript may lag behind the event.
        if not turns or turns[-1].text != reply:
            return [*turns, *live, Turn("assistant", reply)]
    return turns or live


def _transcript(conversation: Conversation, event: Event, at_most: int) -> Transcript:
    """Hosts may give none, write it late, or change its format. The events alone then serve."""
    try:
        if os.path.isfile(event.transcript):
            return read_transcript(Path(event.transcript), at_most=at_most)
    except InvalidInputError as error:
        _log(conversation, error)
    return Transcript([])


def _post_delay_notice(
    conversation: Conversation, event: Event, id: str, error: WriteError
) -> None:
    """Once, and only when the second try has failed too."""
    state, key = conversation.state, f"delayed {id}"
    if event.moment != "prompt" and key not in state.handled:
        state.handled.append(key)
        notice = f"Not saved yet: {notices.quoted(state.pending[id].text)} {error}"
        notices.post(conversation, " ".join(notice.split()))


def _log(conversation: Conversation, error: MdmemError) -> None:
    log_fault(str(conversation.locations.team), str(error))
