"""The answer to one event. It runs in the watcher or, failing that, in the hook's own process."""

import time
from contextlib import suppress
from typing import Any

from mdmem.capture.events import Event, capture_event
from mdmem.hook.payloads import UNNAMED_AGENT
from mdmem.hosts import find_host
from mdmem.hosts.base.last_run import record_run
from mdmem.recall.packing import seen_key
from mdmem.recall.request import Request
from mdmem.state.conversation import Conversation, Entry, digest, remove_old_conversations
from mdmem.store import Store
from mdmem.text.private import without_private

_TAKES_CONTEXT = ("opening", "prompt", "tool")
_SHOWN_TO_THE_USER = (*_TAKES_CONTEXT, "turn end")
_COMPACTED = Entry(reset="compaction")
_STARTED = Entry(reset="start")


def respond(
    store: Store, event: dict[str, Any], until: float, *, entry: str = "", probe: bool = False
) -> dict[str, Any]:
    """The `context` with the `record` for its `journal`, a `hint`, and `notices` (file, text).

    Nothing here counts as delivered: the caller records that when it prints them.
    `until` is when the caller stops waiting. A request that is older is left alone.
    `entry` tells apart the installed hooks that a host runs for one event; the first one answers.
    """
    if time.time() > until:
        return {}
    if probe:
        return {"context": store.context(preview=True).text}
    call = Event(**event)
    conversation = Conversation(store.locations, call.session, call.host, _agent(store, call))
    with suppress(OSError):  # where the private folder is denied, recall still works
        if call.moment == "opening" and not call.agent:
            remove_old_conversations(store.locations)
            record_run(store.locations, call.host)
        if not conversation.is_first_hook(_fingerprint(call), entry):
            return {}
    call = call._replace(agent=conversation.agent)
    if (entries := _entries_after_reset(conversation, call)) is not None:
        conversation.clear(then=entries)
    elif (call.agent or call.moment == "opening") and not conversation.entries:
        conversation.record(_STARTED)
    return _answer(store, conversation, call, until)


def _answer(store: Store, conversation: Conversation, event: Event, until: float) -> dict[str, Any]:
    captured = capture_event(store.session, conversation, event, until)
    if captured.saved:  # the agent has just heard these from the user
        conversation.record(Entry(given=list(map(seen_key, captured.saved))))
    if event.name in find_host(event.host).silent_events:
        return {}
    answer: dict[str, Any] = {}
    if event.moment in _TAKES_CONTEXT:
        answer = {**_recall(store, conversation, event), "hint": captured.hint}
    if event.moment in _SHOWN_TO_THE_USER and not event.agent:
        # What an ended conversation had left to tell is told with the next opening.
        waiting = conversation.notices(from_any="has_opening" in answer.get("record", ()))
        failure = [(None, captured.error_notice)] if captured.error_notice else []
        answer["notices"] = [*waiting, *failure]
    return answer


def _recall(store: Store, conversation: Conversation, event: Event) -> dict[str, Any]:
    request = Request(
        prompt=event.prompt if event.moment == "prompt" else "",
        paths=event.touched,
        command=event.command,
        error=_error(event),
        cwd=event.cwd,
        opens=event.moment == "opening" or conversation.is_owed_opening,
        conversation=conversation,
    )
    if not (request.prompt or request.paths or request.command or request.opens):
        return {}
    context = store._recall(request)
    start = (event.source or "startup") if event.moment == "opening" else ""
    entry = Entry(given=context.marks, topic=context.topic, has_opening=request.opens, start=start)
    record = {key: value for key, value in entry.items() if value}
    return {"context": context.text, "record": record, "journal": conversation.journal_file}


def _error(event: Event) -> str:
    """What `cat` or `grep` prints is a file's content, even if that quotes an error."""
    if not event.error or event.failed:
        return event.error
    from mdmem.recall.shell import only_reads

    return "" if only_reads(event.command) else event.error


def _fingerprint(event: Event) -> str:
    parts = (event.name, event.agent, event.source, event.reply, event.command, *event.touched)
    return digest("\0".join([*parts, without_private(event.prompt)]))[:12]


def _agent(store: Store, event: Event) -> str:
    """Where sub-agents have no id, the events during the delegating tool call are theirs."""
    if not find_host(event.host).delegating_tool or event.moment == "opening":
        return event.agent
    delegated = Conversation(store.locations, event.session, event.host, UNNAMED_AGENT)
    if event.agent or event.moment in ("prompt", "turn end"):
        delegated.clear()
    return UNNAMED_AGENT if delegated.entries else ""


def _entries_after_reset(conversation: Conversation, event: Event) -> list[Entry] | None:
    """The new journal, if the agent lost its context by compaction, /clear or a resume."""
    host, entries = find_host(event.host), conversation.entries
    if event.name == "PostCompact":  # it may come before or after the new opening
        return None if entries and entries[-1].get("start") == "compact" else [_COMPACTED]
    if event.source == "compact":  # Codex may have sent the opening of a resume just before
        is_reopened = any(entry.get("start") == "compact" for entry in entries)
        return None if _COMPACTED in entries and not is_reopened else [_STARTED]
    if event.source == "resume" and host.resume_drops_opening:
        return [_STARTED, *(entry for entry in entries if "start" not in entry)]
    is_compaction = event.moment == "compaction"
    is_reset = is_compaction or (event.moment == "opening" and event.source != "resume")
    if not host.compaction_in_transcript:
        return [_COMPACTED if is_compaction else _STARTED] if is_reset else None
    # Such a host announces compactions that never happen, so its transcript decides.
    last = Entry(reset="" if event.agent else host.last_compaction(event.transcript))
    is_new = bool(last["reset"]) and last not in entries
    return [last] if is_new or (is_reset and event.source != "auto") else None
