"""Telling a sub-agent's events from its parent's, and adding memories to its task."""

from typing import Any

from mdmem.capture.events import Event
from mdmem.hook.blocks import blocks_for
from mdmem.hosts import find_host
from mdmem.recall.request import Request
from mdmem.state.conversation import Conversation, Entry
from mdmem.store import Store

STARTED = Entry(reset="start")
_UNNAMED_AGENT = "unnamed"
_TASKS = "tasks"  # in an agent's place: the journal of the tasks that were handed out


def agent_of(store: Store, event: Event) -> str:
    """Where sub-agents have no id, the events during the delegating tool call are theirs."""
    if find_host(event.host).has_agent_ids or event.moment == "opening":
        return event.agent
    delegated = Conversation(store.locations, event.session, event.host, _UNNAMED_AGENT)
    if event.moment in ("task end", "prompt", "turn end"):
        delegated.clear()
    return _UNNAMED_AGENT if delegated.entries and event.moment != "task" else ""


def for_task(store: Store, event: Event) -> dict[str, Any]:
    """What is added to a sub-agent's task. With no start of its own, it gets its opening so too."""
    has_start = find_host(event.host).has_agent_ids
    agent = _TASKS if has_start else _UNNAMED_AGENT
    conversation = Conversation(store.locations, event.session, event.host, agent)
    if not has_start:
        conversation.record(STARTED)
    conversation.entries = []  # each sub-agent begins with nothing
    request = Request(event.prompt, cwd=event.cwd, opens=not has_start, conversation=conversation)
    return blocks_for(store, conversation, request, Entry(task=True, has_opening=request.opens))


def take_task(store: Store, conversation: Conversation, event: Event) -> None:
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
        tasks.record(STARTED)
        conversation.record(Entry(given=sorted(marks)))
