"""The answer to one event. It runs in the watcher or, failing that, in the hook's own process."""

import time
from contextlib import suppress
from typing import Any

from mdmem.capture.events import Event, capture_event
from mdmem.hook.blocks import blocks_for
from mdmem.hook.subagents import STARTED, agent_of, for_task, take_task
from mdmem.hosts import find_host
from mdmem.hosts.base.prompts import human_words
from mdmem.recall.packing import seen_key
from mdmem.recall.request import Request
from mdmem.recall.shell import only_reads
from mdmem.state.conversation import Conversation, Entry, digest, remove_old_conversations
from mdmem.store import Store
from mdmem.text.private import without_private
from mdmem.watch.fault_log import has_missed_opening

_TAKES_CONTEXT = ("opening", "prompt", "tool")
_SHOWN_TO_THE_USER = (*_TAKES_CONTEXT, "turn end")
_COMPACTED = Entry(reset="compaction")


def respond(
    store: Store, event: dict[str, Any], until: float, *, entry: str = "", probe: bool = False
) -> dict[str, Any]:
    """The `blocks` with the `record` for their `journal`, a `hint`, and `notices` (file, text).

    Nothing here counts as delivered: the caller records that when it prints them.
    `until` is when the caller stops waiting. A request that is older is left alone.
    `entry` tells apart the installed hooks that a host runs for one event; the first one answers.
    """
    if time.time() > until:
        return {}
    if probe:
        return {"blocks": [store._recall(Request(opens=True, preview=True, until=until)).text]}
    call = Event(**event)
    conversation = Conversation(store.locations, call.session, call.host, agent_of(store, call))
    with suppress(OSError):  # where the private folder is denied, recall still works
        if call.moment == "opening" and not call.agent:
            remove_old_conversations(store.locations)
            find_host(call.host).record_run(store.locations)
        # The journal itself lets only one hook hold a call.
        is_before = call.moment == "before tool"
        if not (is_before or conversation.is_first_hook(_fingerprint(call), entry)):
            return {}
    if call.moment in ("task", "task end"):
        return for_task(store, call) if call.moment == "task" and call.prompt else {}
    call = call._replace(agent=conversation.agent)
    if (entries := _entries_after_reset(conversation, call)) is not None:
        # A call that was held just before a compaction is repeated after it.
        held = {each["held"] for each in conversation.entries if "held" in each}
        conversation.clear(then=[*(Entry(held=each) for each in held), *entries])
    elif not conversation.entries and _has_opened(store, call):
        conversation.record(STARTED)
    if call.moment == "opening" and call.agent:
        take_task(store, conversation, call)
    if call.moment == "before tool":
        return _hold(store, conversation, call, until)
    return _answer(store, conversation, call, until)


def _has_opened(store: Store, event: Event) -> bool:
    is_opening = bool(event.agent) or event.moment == "opening"
    return is_opening or has_missed_opening(str(store.locations.team), event.session)


def _answer(store: Store, conversation: Conversation, event: Event, until: float) -> dict[str, Any]:
    captured = capture_event(store.session, conversation, event, until)
    if captured.saved:  # the agent has just heard these from the user
        conversation.record(Entry(given=list(map(seen_key, captured.saved))))
    if event.name in find_host(event.host).silent_events:
        return {}
    answer: dict[str, Any] = {}
    if event.moment in _TAKES_CONTEXT:
        answer = {**_recall(store, conversation, event, until), "hint": captured.hint}
        if captured.hint and event.moment == "prompt":
            from mdmem.recall.repeats import naming_the_repeated

            with store.session() as state:
                answer["hint"] = naming_the_repeated(state, event.prompt, captured.hint)
    if event.moment in _SHOWN_TO_THE_USER and not event.agent:
        # What an ended conversation had left to tell is told with the next opening.
        waiting = conversation.notices(from_any="has_opening" in answer.get("record", ()))
        failure = [(None, captured.error_notice)] if captured.error_notice else []
        answer["notices"] = [*waiting, *failure]
    return answer


def _recall(store: Store, conversation: Conversation, event: Event, until: float) -> dict[str, Any]:
    request = Request(
        prompt=event.prompt if event.moment == "prompt" else "",
        paths=event.touched,
        command=event.command,
        error=_error(event),
        cwd=event.cwd,
        opens=event.moment == "opening" or conversation.is_owed_opening,
        conversation=conversation,
        until=until,
    )
    if not (request.prompt or request.paths or request.command or request.opens):
        return {}
    start = (event.source or "startup") if event.moment == "opening" else ""
    return blocks_for(store, conversation, request, Entry(has_opening=request.opens, start=start))


def _hold(store: Store, conversation: Conversation, event: Event, until: float) -> dict[str, Any]:
    call = digest("\0".join([event.command, *event.touched]))
    if not (store.settings.context_hold and conversation.is_recording) or call in conversation.held:
        return {}
    request = Request(
        paths=event.touched,
        command=event.command,
        cwd=event.cwd,
        holds=True,
        conversation=conversation,
        until=until,
    )
    answer = blocks_for(store, conversation, request, Entry(held=call))
    return answer if answer["blocks"] else {}


def _error(event: Event) -> str:
    """What `cat` or `grep` prints is a file's content, even if that quotes an error."""
    if not event.error or event.failed:
        return event.error
    return "" if only_reads(event.command) else event.error


def _fingerprint(event: Event) -> str:
    parts = (event.name, event.agent, event.source, event.reply, event.command, *event.touched)
    # One hook may be sent a task to which another has added its block.
    return digest("\0".join([*parts, without_private(human_words(event.prompt))]))[:12]


def _entries_after_reset(conversation: Conversation, event: Event) -> list[Entry] | None:
    """The new journal, if the agent lost its context by compaction, /clear or a resume."""
    host, entries = find_host(event.host), conversation.entries
    if event.name == "PostCompact":  # it may come before or after the new opening
        return None if entries and entries[-1].get("start") == "compact" else [_COMPACTED]
    if event.source == "compact":  # Codex may have sent the opening of a resume just before
        is_reopened = any(entry.get("start") == "compact" for entry in entries)
        return None if _COMPACTED in entries and not is_reopened else [STARTED]
    if event.source == "resume" and host.resume_drops_opening:
        return [STARTED, *(entry for entry in entries if "start" not in entry)]
    is_compaction = event.moment == "compaction"
    is_reset = is_compaction or (event.moment == "opening" and event.source != "resume")
    if not host.compaction_in_transcript:
        return [_COMPACTED if is_compaction else STARTED] if is_reset else None
    # Such a host announces compactions that never happen, so its transcript decides.
    last = Entry(reset="" if event.agent else host.last_compaction(event.transcript))
    is_new = bool(last["reset"]) and last not in entries
    return [last] if is_new or (is_reset and event.source != "auto") else None
