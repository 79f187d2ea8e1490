"""Capture as the hooks do it: each event adds what it shows, within the time that it has."""

import os
import time
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from mdmem.capture import saving, sharing
from mdmem.capture.findings import may_be_assent
from mdmem.capture.hints import COMMAND_HINT, save_hint
from mdmem.capture.summary import holds_private
from mdmem.capture.transcripts import Transcript, Turn, abridged, read_transcript
from mdmem.files.errors import InvalidInputError, WriteError
from mdmem.files.memory import Memory
from mdmem.files.settings import load_settings
from mdmem.hosts.base.prompts import human_words
from mdmem.recall import shell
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


_StateOpener = Callable[[], AbstractContextManager[StoreState]]


def capture_event(
    open_state: _StateOpener, conversation: Conversation, event: Event, until: float
) -> EventResult:
    """Raises nothing, so that no fault costs the recall. Only a save waits for the index."""
    capture = _Capture(conversation, event)
    try:
        return capture.run(open_state, until)
    except Exception as error:
        capture.log(described(error))
        notice = f"This may not have been saved. {described(error)}"
        return EventResult([], notice if capture.had_something_to_save() else None)


class _Capture:
    """Of one event."""

    def __init__(self, conversation: Conversation, event: Event) -> None:
        self._conversation = conversation
        self._locations = conversation.locations
        self._noted = saving.Noted(conversation)
        self._event = event
        self._prompt = human_words(event.prompt)

    def run(self, open_state: _StateOpener, until: float) -> EventResult:
        noted, moment = self._noted, self._event.moment
        if not self._is_worth_reading():
            return EventResult([])
        with noted.editing(2 * _LOCK_SECONDS):
            self._note()
            hint = self._hint()
            if self._has_published():
                with open_state() as state:
                    return EventResult([], hint=self._sharing_hint(state) or hint)
            if moment == "tool" or (moment == "prompt" and not noted.pending):
                return EventResult([], hint=hint)
            with open_state() as state:
                halfway = (time.time() + until) / 2  # the rest of the time is for recall
                return EventResult(self._save(state, halfway), hint=hint)

    def had_something_to_save(self) -> bool:
        is_prompt = self._event.moment == "prompt"
        return is_prompt and bool(self._noted.findings_in([Turn("user", self._prompt)]))

    def log(self, fault: object) -> None:
        log_fault(str(self._locations.team), str(fault))

    def _is_worth_reading(self) -> bool:
        event = self._event
        settings = load_settings(self._locations.user, self._locations.team)
        for problem in settings.problems[:3]:
            self.log(problem)
        if settings.capture_mode == "off" or event.moment == "opening":
            return False
        if event.moment != "tool" or event.edited or self._has_published():
            return True
        if event.failed is False:
            self._noted.load()
            return _command_key(event.command) in self._noted.hints.failures
        return bool(event.failed)

    def _has_published(self) -> bool:
        event = self._event
        is_done = event.moment == "tool" and not (event.failed or event.agent)
        return is_done and sharing.publishes(event.command)

    # Noting

    def _note(self) -> None:
        """Needs no index, so what was said is safe even if the hook runs out of time after this."""
        noted, event, turns = self._noted, self._event, []
        is_new = event.moment == "prompt" or not noted.is_answering
        if self._prompt and is_new and not event.agent:
            turns.append(Turn("user", self._prompt))
            self._note_findings([Turn("assistant", self._answered()), *turns], is_replay=False)
            noted.reply, noted.is_answering = "", True
        if event.moment == "turn end":
            noted.is_answering = False
        if event.edited:
            turns.append(Turn("assistant", "", tuple(event.edited)))
        if event.moment not in ("prompt", "tool") and not event.agent:
            turns = self._with_transcript(turns)
        own_summary = None if event.agent else event.summary
        noted.note_progress(Transcript(turns, summary=own_summary, cwd=event.cwd))
        noted.save()

    def _note_findings(self, turns: list[Turn], *, is_replay: bool) -> None:
        found = self._noted.findings_in(turns)
        for refused in self._noted.note_findings(found, is_replay=is_replay):
            self._announce(refused)

    def _answered(self) -> str:
        """The assistant's message that this prompt may agree to."""
        if not may_be_assent(self._prompt):
            return ""
        if self._noted.reply or self._event.moment != "prompt":
            return self._noted.reply
        turns = self._recorded_turns(_TRANSCRIPT_BYTES // 4)
        turns = turns[:-1] if turns[-1:] == [Turn("user", self._prompt)] else turns
        return turns[-1].text if turns and turns[-1].role == "assistant" else ""

    def _with_transcript(self, live: list[Turn]) -> list[Turn]:
        """Notes what the prompt hook missed, and returns the turns for the summary."""
        turns = abridged(self._recorded_turns(_TRANSCRIPT_BYTES))
        self._note_findings(turns, is_replay=True)
        if reply := self._event.reply.strip():
            is_private = self._noted.progress.heard_private or holds_private(turns)
            is_dropped = is_private or len(reply) > _LONGEST_KEPT_REPLY or find_credentials(reply)
            self._noted.reply = "" if is_dropped else without_private(reply)
            # The transcript may lag behind the event.
            if not turns or turns[-1].text != reply:
                return [*turns, *live, Turn("assistant", reply)]
        return turns or live

    def _recorded_turns(self, at_most: int) -> list[Turn]:
        """Hosts may give no transcript, write it late, or change its format. Events then serve."""
        try:
            if os.path.isfile(self._event.transcript):
                return read_transcript(Path(self._event.transcript), at_most=at_most).turns
        except InvalidInputError as error:
            self.log(error)
        return []

    # Hinting

    def _hint(self) -> str | None:
        """None for a prompt whose words are being saved as they are, or that holds a credential."""
        event, pacing = self._event, self._noted.hints
        if event.agent:
            return None
        if event.moment == "prompt" and self._prompt:
            hint = None if self._noted.pending else save_hint(event.prompt)
            is_wanted = bool(hint) and not find_credentials(event.prompt)
            return hint if pacing.allows_prompt_hint(is_wanted=is_wanted) else None
        if event.failed is not None and (key := _command_key(event.command)):
            return COMMAND_HINT if pacing.allows_command_hint(key, failed=event.failed) else None
        return None

    def _sharing_hint(self, state: StoreState) -> str | None:
        """Each memory is named once, in whichever conversation."""
        new = []
        for memory in sharing.worth_sharing(state, self._conversation.session):
            if not self._noted.was_captured(key := digest(f"offered {memory.id}")):
                self._noted.record_captured(key)
                new.append(memory)
        return sharing.reminder(new) if new else None

    # Saving

    def _save(self, state: StoreState, until: float) -> list[Memory]:
        """The memories that the user's words led to. A write that fails is tried again later."""
        memories = []
        usual_seconds, state.lock_seconds = state.lock_seconds, _LOCK_SECONDS
        try:
            for id in list(self._noted.pending):
                try:
                    [captured] = saving.save_pending(state, self._noted, [id])
                except WriteError as error:
                    self.log(error)
                    self._announce_delay(id, error)
                else:
                    self._announce(captured)
                    memories += [captured.memory] if captured.memory else []
                if time.time() > until:
                    break
            if self._event.moment != "prompt":
                saving.save_summary(state, self._noted)
        except WriteError as error:
            self.log(error)
        finally:
            state.lock_seconds = usual_seconds
        return memories

    def _announce(self, captured: saving.Captured) -> None:
        self._conversation.post_notice(saving.describe(captured, self._locations.project))

    def _announce_delay(self, id: str, error: WriteError) -> None:
        """Once, and only when the second try has failed too."""
        noted, key = self._noted, f"delayed {id}"
        if self._event.moment != "prompt" and key not in noted.handled:
            noted.handled.append(key)
            notice = f"Not saved yet: {saving.quoted(noted.pending[id].text)} {error}"
            self._conversation.post_notice(" ".join(notice.split()))


def _command_key(command: str) -> str:
    """A checksum of the program and its first two operands, since the cure is often a new flag."""
    doing = [action for action in shell.actions(command) if not action.only_looks]
    words = [word for action in doing[-1:] for word in action.words if not word.startswith("-")]
    return str(zlib.crc32(" ".join(words[:3]).encode(errors="replace"))) if words else ""
