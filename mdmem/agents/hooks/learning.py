"""Capture as the hooks do it: each event adds what it shows, within the time that it has."""

import os
import time
from pathlib import Path

from mdmem.agents.capture import saving, summary_saving
from mdmem.agents.capture.conversations import Conversation
from mdmem.agents.capture.prompts import human_words
from mdmem.agents.capture.proposals import may_be_assent
from mdmem.agents.capture.telling import quoted, told
from mdmem.agents.capture.transcripts import read_transcript
from mdmem.agents.capture.turns import Transcript, Turn, abridged
from mdmem.agents.hooks import notices
from mdmem.agents.hooks.faults import log_fault
from mdmem.agents.hooks.occasion import Occasion
from mdmem.files.errors import InvalidInputError, MdmemError, WriteError
from mdmem.files.memory import Memory
from mdmem.lifecycle.collection import Collection
from mdmem.lifecycle.secrets import find_credentials

LOCK_SECONDS = 0.1
_TRANSCRIPT_BYTES = 2**20
_LONGEST_KEPT_REPLY = 20_000


def note(conversation: Conversation, occasion: Occasion) -> None:
    """Needs no index, so what was said is safe even if the hook runs out of time after this."""
    state, prompt = conversation.state, human_words(occasion.prompt)
    turns = []
    if prompt and not occasion.agent and (occasion.moment == "prompt" or not state.is_answering):
        turns.append(Turn("user", prompt))
        answered = _answered(conversation, occasion, prompt)
        _note_findings(conversation, [Turn("assistant", answered), *turns], is_replay=False)
        state.reply, state.is_answering = "", True
    if occasion.moment == "turn end":
        state.is_answering = False
    if occasion.edited:
        turns.append(Turn("assistant", "", tuple(occasion.edited)))
    if occasion.moment not in ("prompt", "tool") and not occasion.agent:
        turns = _with_transcript(conversation, occasion, turns)
    own_summary = None if occasion.agent else occasion.summary
    saving.note_progress(conversation, Transcript(turns, summary=own_summary, cwd=occasion.cwd))
    conversation.save()


def save(
    collection: Collection, conversation: Conversation, occasion: Occasion, until: float
) -> list[Memory]:
    """The memories that the user's words led to. A write that fails is tried again later."""
    memories = []
    usual_seconds, collection.lock_seconds = collection.lock_seconds, LOCK_SECONDS
    try:
        for id in list(conversation.state.pending):
            try:
                captured = saving.save_pending(collection, conversation, id)
            except WriteError as error:
                _log(conversation, error)
                _tell_of_delay(conversation, occasion, id, error)
            else:
                notices.post(conversation, told(captured, collection.locations.project))
                memories += [captured.memory] if captured.memory else []
            if time.time() > until:
                break
        if occasion.moment != "prompt":
            summary_saving.keep_current(collection, conversation)
    except WriteError as error:
        _log(conversation, error)
    finally:
        collection.lock_seconds = usual_seconds
    return memories


def apology(conversation: Conversation, occasion: Occasion, cause: str) -> str | None:
    """For a prompt that could not even be noted, if it held something to save."""
    prompt = human_words(occasion.prompt) if occasion.moment == "prompt" else ""
    found = saving.established(conversation, [Turn("user", prompt)])
    return f"This may not have been saved. {cause}" if found else None


def _note_findings(conversation: Conversation, turns: list[Turn], *, is_replay: bool) -> None:
    found = saving.established(conversation, turns)
    for refused in saving.note_findings(conversation, found, is_replay=is_replay):
        notices.post(conversation, told(refused, conversation.locations.project))


def _answered(conversation: Conversation, occasion: Occasion, prompt: str) -> str:
    """The assistant's message that this prompt may agree to."""
    if not may_be_assent(prompt):
        return ""
    if conversation.state.reply or occasion.moment != "prompt":
        return conversation.state.reply
    turns = _transcript(conversation, occasion, _TRANSCRIPT_BYTES // 4).turns
    turns = turns[:-1] if turns[-1:] == [Turn("user", prompt)] else turns
    return turns[-1].text if turns and turns[-1].role == "assistant" else ""


def _with_transcript(
    conversation: Conversation, occasion: Occasion, live: list[Turn]
) -> list[Turn]:
    """Notes what the prompt hook missed, and returns the turns for the summary."""
    transcript = _transcript(conversation, occasion, _TRANSCRIPT_BYTES)
    turns = abridged(transcript.turns)
    _note_findings(conversation, turns, is_replay=True)
    if reply := occasion.reply.strip():
        is_kept = len(reply) <= _LONGEST_KEPT_REPLY and not find_credentials(reply)
        conversation.state.reply = reply if is_kept else ""
        # The transcript may lag behind the event.
        if not turns or turns[-1].text != reply:
            return [*turns, *live, Turn("assistant", reply)]
    return turns or live


def _transcript(conversation: Conversation, occasion: Occasion, at_most: int) -> Transcript:
    """Hosts may give none, write it late, or change its format. The events alone then serve."""
    try:
        if os.path.isfile(occasion.transcript):
            return read_transcript(Path(occasion.transcript), at_most=at_most)
    except InvalidInputError as error:
        _log(conversation, error)
    return Transcript([])


def _tell_of_delay(
    conversation: Conversation, occasion: Occasion, id: str, error: WriteError
) -> None:
    """Once, and only when the second try has failed too."""
    state, mark = conversation.state, f"delayed {id}"
    if occasion.moment != "prompt" and mark not in state.handled:
        state.handled.append(mark)
        notices.post(conversation, f"Not saved yet: {quoted(state.pending[id].text)} {error}")


def _log(conversation: Conversation, error: MdmemError) -> None:
    log_fault(str(conversation.locations.team), str(error))
