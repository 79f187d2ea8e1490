"""A conversation's one summary. Once a person edits, promotes or forgets it, it is theirs."""

from mdmem.agents.capture import facts
from mdmem.agents.capture.conversations import Conversation, digest, mark_captured, was_captured
from mdmem.agents.capture.facts import Captured
from mdmem.agents.capture.summary import summary_text
from mdmem.files.memory import Memory
from mdmem.files.names import new_name
from mdmem.files.writing import writing
from mdmem.lifecycle import adding, changing, validation
from mdmem.lifecycle.collection import Collection
from mdmem.search.document import SUMMARY


def summaries_of(collection: Collection, conversation: Conversation) -> list[Memory]:
    return [m for m in collection.catalog.having(SUMMARY) if m.session == conversation.session]


def keep_current(
    collection: Collection, conversation: Conversation, *, dry_run: bool = False
) -> Captured | None:
    text = (summary_text(conversation.state.progress) or "").strip()
    if not text:
        return None
    collection.refresh_scope("local")  # the watcher and a hook that gave up on it may both be here
    old = next(iter(summaries_of(collection, conversation)), None)
    if old is None and was_captured(collection.locations, conversation.key):
        return None
    if old and (old.text == text or not _is_as_written(old, conversation)):
        return Captured("unchanged", old)
    # With the time, so that the last conversation of a day is known.
    keys = {"created": collection.now.isoformat(), "branch": conversation.branch}
    if old is None:
        keys |= {"source": f"agent:{conversation.host}", "type": "summary", "layer": "short"}
        keys |= {"confidence": "0.6", "session": conversation.session}
    values = validation.checked_keys(keys, collection.locations.project, "local")
    if dry_run and old:
        return Captured("updated", old._replace(text=text))
    if dry_run:
        return Captured("created", facts.unsaved(collection, new_name(text), "local", text, values))
    # Noted first: a hook may be ended at any moment, and must not take its own text for an edit.
    conversation.state.summaries = [digest(each) for each in (old.text if old else "", text)]
    conversation.save()
    with writing(collection.locations, "local", collection.lock_seconds) as writer:
        if old:
            new = changing.rewrite(
                collection, writer, old, lambda _: values, text=text, revision=old.revision
            )
        else:
            new = adding.create(collection, writer, "local", text, values)
    mark_captured(collection.locations, conversation.key)
    return Captured("updated" if old else "created", new)


def _is_as_written(summary: Memory, conversation: Conversation) -> bool:
    is_vouched_for = summary.scope != "local" or summary.confirmed
    return not is_vouched_for and digest(summary.text) in conversation.state.summaries
