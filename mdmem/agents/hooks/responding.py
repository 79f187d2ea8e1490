"""The answer to one event. It runs in the watcher or, failing that, in the hook's own process."""

import time
from contextlib import suppress
from typing import Any

from mdmem.agents import context
from mdmem.agents.capture import conversations
from mdmem.agents.capture.conversations import Conversation, digest
from mdmem.agents.capture.prompts import human_words
from mdmem.agents.capture.summary_saving import summaries_of
from mdmem.agents.hooks import journal, learning, notices
from mdmem.agents.hooks.faults import described, log_fault
from mdmem.agents.hooks.losses import REOPENED, has_lost_context
from mdmem.agents.hooks.mentions import mentioned_files
from mdmem.agents.hooks.occasion import Occasion
from mdmem.agents.packing import seen_mark
from mdmem.files.settings import load_settings
from mdmem.store import Store

_SHOWN_TO_THE_USER = ("opening", "prompt", "tool", "turn end")
_OWED, _OPENED = "an opening is owed", "opened"


def respond(
    store: Store, *, event: dict[str, Any], until: float, probe: bool = False
) -> dict[str, Any]:
    """The `context` with its `marks` and their `journal`, and `notices` as pairs of file and text.

    Nothing here counts as given or told: the caller records that when it prints them.
    `until` is when the caller stops waiting. A request that is older is left alone.
    """
    occasion = Occasion(**event)
    if time.time() > until:
        return {}
    if probe:
        return {"context": store.context(preview=True).text}
    conversation = Conversation(store.locations, occasion.session, occasion.host)
    journal_file = ""
    with suppress(OSError):  # where the private folder is denied, recall still works
        journal_file = _prepared_journal(conversation, occasion)
    apology = None
    try:
        _learn(store, conversation, occasion, journal_file, until)
    except Exception as error:  # no fault in capture may cost the recall
        log_fault(str(store.locations.team), described(error))
        apology = learning.apology(conversation, occasion, described(error))
    answer = _recall(store, conversation, occasion, journal_file)
    if occasion.moment in _SHOWN_TO_THE_USER and not occasion.agent:
        waiting = notices.waiting(conversation, from_any=occasion.moment == "opening")
        answer["notices"] = [*waiting, (None, apology)] if apology else waiting
    return answer


def _prepared_journal(conversation: Conversation, occasion: Occasion) -> str:
    """A subagent has a context of its own, and so a journal of its own."""
    if occasion.moment == "opening":
        conversations.prune(conversation.locations)
    path = conversation.folder() / f"given-{digest(occasion.agent)}"
    if has_lost_context(occasion, str(path)):
        path.unlink(missing_ok=True)
        # An opening may run out of time, and Gemini has none after it compresses.
        if occasion.moment == "opening" or occasion.name == "PreCompress":
            journal.claim(str(path), [_OWED])
    return str(path)


def _learn(
    store: Store, conversation: Conversation, occasion: Occasion, journal_file: str, until: float
) -> None:
    # Not `store.settings`, which would wait for the index.
    settings = load_settings(store.locations)
    for problem in settings.problems[:3]:
        log_fault(str(store.locations.team), str(problem))
    shows_nothing = occasion.moment == "opening" or (occasion.touched and not occasion.edited)
    if settings.capture_mode == "off" or shows_nothing:
        return
    with conversation.editing(2 * learning.LOCK_SECONDS) as state:
        learning.note(conversation, occasion)
        if occasion.moment == "tool" or (occasion.moment == "prompt" and not state.pending):
            return
        with store.session() as collection:
            halfway = (time.time() + until) / 2  # the rest of the time is for recall
            saved = learning.save(collection, conversation, occasion, halfway)
    if saved:  # the agent has just heard these from the user
        journal.claim(journal_file, list(map(seen_mark, saved)))


def _recall(
    store: Store, conversation: Conversation, occasion: Occasion, journal_file: str
) -> dict[str, Any]:
    prompt = human_words(occasion.prompt) if occasion.moment == "prompt" else ""
    files = occasion.touched if occasion.moment == "tool" else mentioned_files(prompt, occasion.cwd)
    if not (prompt or files or occasion.moment == "opening"):
        return {}
    seen = {mark for block in journal.blocks(journal_file) for mark in block}
    is_owed = _OWED in seen and _OPENED not in seen
    opens = occasion.moment == "opening" or (is_owed and occasion.moment == "prompt")
    with store.session() as collection:
        seen.update(map(seen_mark, summaries_of(collection, conversation)))
        given = context.build(collection, prompt or None, files, seen=frozenset(seen), opens=opens)
    marks = given.marks + [_OPENED] * opens + [REOPENED] * (occasion.source == "compact")
    return {"context": given.text, "marks": marks, "journal": journal_file}
