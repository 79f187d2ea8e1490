"""The answer to one event. It runs in the watcher or, failing that, in the hook's own process."""

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from mdmem.capture.events import Event, capture_event
from mdmem.hook.other_stores import stores_of
from mdmem.hosts import find_host
from mdmem.hosts.base.last_run import record_run
from mdmem.recall import block
from mdmem.recall.packing import Context, seen_key
from mdmem.recall.request import Request, files_of
from mdmem.recall.shell import only_reads
from mdmem.state.conversation import Conversation, Entry, digest, remove_old_conversations
from mdmem.store import Store
from mdmem.text.private import without_private
from mdmem.text.prompts import human_words

_TAKES_CONTEXT = ("opening", "prompt", "tool")
_SHOWN_TO_THE_USER = (*_TAKES_CONTEXT, "turn end")
_COMPACTED = Entry(reset="compaction")
_STARTED = Entry(reset="start")
_UNNAMED_AGENT = "unnamed"
_TASKS = "tasks"  # in an agent's place: the journal of the tasks that were handed out
_MOST_OTHER_STORES = 3
_OTHER_STORE = "(These are from another store. `mdmem show ID --dir {}` opens one.)"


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
        return {"blocks": [store.context(preview=True).text]}
    call = Event(**event)
    conversation = Conversation(store.locations, call.session, call.host, _agent(store, call))
    with suppress(OSError):  # where the private folder is denied, recall still works
        if call.moment == "opening" and not call.agent:
            remove_old_conversations(store.locations)
            record_run(store.locations, call.host)
        # The journal itself lets only one hook hold a call.
        is_before = call.moment == "before tool"
        if not (is_before or conversation.is_first_hook(_fingerprint(call), entry)):
            return {}
    if call.moment in ("task", "task end"):
        return _for_task(store, call) if call.moment == "task" and call.prompt else {}
    call = call._replace(agent=conversation.agent)
    if (entries := _entries_after_reset(conversation, call)) is not None:
        # A call that was held just before a compaction is repeated after it.
        held = {each["held"] for each in conversation.entries if "held" in each}
        conversation.clear(then=[*(Entry(held=each) for each in held), *entries])
    elif (call.agent or call.moment == "opening") and not conversation.entries:
        conversation.record(_STARTED)
    if call.moment == "opening" and call.agent:
        _take_task(store, conversation, call)
    if call.moment == "before tool":
        return _hold(store, conversation, call)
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
    start = (event.source or "startup") if event.moment == "opening" else ""
    return _blocks(store, conversation, request, Entry(has_opening=request.opens, start=start))


def _hold(store: Store, conversation: Conversation, event: Event) -> dict[str, Any]:
    call = digest("\0".join([event.command, *event.touched]))
    if not (store.settings.context_hold and conversation.is_recording) or call in conversation.held:
        return {}
    request = Request(
        paths=event.touched,
        command=event.command,
        cwd=event.cwd,
        holds=True,
        conversation=conversation,
    )
    answer = _blocks(store, conversation, request, Entry(held=call))
    return answer if answer["blocks"] else {}


def _for_task(store: Store, event: Event) -> dict[str, Any]:
    """What is added to a sub-agent's task. With no start of its own, it gets its opening so too."""
    has_start = find_host(event.host).has_agent_ids
    agent = _TASKS if has_start else _UNNAMED_AGENT
    conversation = Conversation(store.locations, event.session, event.host, agent)
    if not has_start:
        conversation.record(_STARTED)
    conversation.entries = []  # each sub-agent begins with nothing
    request = Request(event.prompt, cwd=event.cwd, opens=not has_start, conversation=conversation)
    return _blocks(store, conversation, request, Entry(task=True, has_opening=request.opens))


def _take_task(store: Store, conversation: Conversation, event: Event) -> None:
    """A start does not say which task is its own, so only what all waiting tasks have is given."""
    tasks = Conversation(store.locations, event.session, event.host, _TASKS)
    marks: set[str] = set()
    waiting = 0
    for entry in tasks.entries:
        given = set(entry.get("given", ()))
        if "task" in entry:
            marks = marks & given if waiting else given
        waiting += 1 if "task" in entry else -bool(waiting)
    if waiting:
        tasks.record(_STARTED)
        conversation.record(Entry(given=sorted(marks)))


def _blocks(
    store: Store, conversation: Conversation, request: Request, entry: Entry
) -> dict[str, Any]:
    """A block from each store that has one. The first block's marks come first in the record."""
    blocks: list[str] = []
    for context in _contexts(store, request):
        if blocks and block.tokens_of([*blocks, context.text]) > block.HOST_LIMIT:
            break  # it is not recorded, so a later call brings it
        blocks += filter(None, [context.text])
        entry["given"] = [*entry.get("given", ()), *context.marks]
        entry["topic"] = entry.get("topic") or context.topic
        conversation.entries.append(entry)  # so that the next store does not repeat it
    record = {key: value for key, value in entry.items() if value}
    return {"blocks": blocks, "record": record, "journal": conversation.journal_file}


def _contexts(store: Store, request: Request) -> Iterator[Context]:
    yield store._recall(request)
    for folder, there in islice(_elsewhere(store, request).items(), _MOST_OTHER_STORES):
        with Store(folder) as other:
            other.fixed_time = store.fixed_time
            context = other._recall(there)
        note = block.inert(_OTHER_STORE.format(folder))
        text = context.text.replace(block.CLOSING_TAG, f"{note}\n{block.CLOSING_TAG}")
        yield context._replace(text=text)


def _elsewhere(store: Store, request: Request) -> dict[str, Request]:
    """For each other store: the files that it serves, and the command if that runs there."""
    files, root = files_of(request, request.cwd), str(store.locations.root)
    blank = Request(cwd=request.cwd, holds=request.holds, conversation=request.conversation)
    requests: dict[str, Request] = {}
    for folder, file in stores_of(files, request.command, request.cwd, root):
        there = requests.get(folder, blank)
        if not file:
            requests[folder] = there._replace(command=request.command, error=request.error)
        elif file in files:
            requests[folder] = there._replace(paths=[*there.paths, file])
    requests.pop(str(store.locations.team), None)
    return requests


def _error(event: Event) -> str:
    """What `cat` or `grep` prints is a file's content, even if that quotes an error."""
    if not event.error or event.failed:
        return event.error
    return "" if only_reads(event.command) else event.error


def _fingerprint(event: Event) -> str:
    parts = (event.name, event.agent, event.source, event.reply, event.command, *event.touched)
    # One hook may be sent a task to which another has added its block.
    return digest("\0".join([*parts, without_private(human_words(event.prompt))]))[:12]


def _agent(store: Store, event: Event) -> str:
    """Where sub-agents have no id, the events during the delegating tool call are theirs."""
    if find_host(event.host).has_agent_ids or event.moment == "opening":
        return event.agent
    delegated = Conversation(store.locations, event.session, event.host, _UNNAMED_AGENT)
    if event.moment in ("task end", "prompt", "turn end"):
        delegated.clear()
    return _UNNAMED_AGENT if delegated.entries and event.moment != "task" else ""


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
