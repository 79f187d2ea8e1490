"""The answer to one event. It runs in the watcher or, failing that, in the hook's own process."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from mdmem import Event, Store
from mdmem.capture.conversations import digest
from mdmem.hook import journal
from mdmem.hook.context_reset import AT_START, REOPENED, reset_keys
from mdmem.hook.payloads import UNNAMED_AGENT
from mdmem.hosts import find_host
from mdmem.hosts.base.last_run import record_run
from mdmem.recall.packing import seen_key
from mdmem.recall.shell import only_reads
from mdmem.text.private import without_private
from mdmem.text.prompts import human_words

_TAKES_CONTEXT = ("opening", "prompt", "tool")
_SHOWN_TO_THE_USER = (*_TAKES_CONTEXT, "turn end")
_OWED, _OPENED = "an opening is owed", "opened"
_MOST_WORDS = 50
# Chinese text runs right up to a path, so a plain path is taken to be ASCII.
_WORDS = re.compile(r'@"([^"\n]{1,300})"|@([^\s，。；：、？！,;:#)]{1,300})|([-./\\\w]+)', re.ASCII)
_PLAIN = re.compile(r"[-./\\\w]+", re.ASCII)


def respond(
    store: Store, event: dict[str, Any], until: float, *, entry: str = "", probe: bool = False
) -> dict[str, Any]:
    """The `context` with its seen `keys` and their `journal`, a `hint`, and `notices` (file, text).

    Nothing here counts as delivered: the caller records that when it prints them.
    `until` is when the caller stops waiting. A request that is older is left alone.
    `entry` tells apart the installed hooks that a host runs for one event; the first one answers.
    """
    if time.time() > until:
        return {}
    if probe:
        return {"context": store.context(preview=True).text}
    fields = dict(event)
    error = fields.pop("error")
    call = Event(**fields)
    journal_file = ""
    with suppress(OSError):  # where the private folder is denied, recall still works
        is_opening = call.moment == "opening" and not call.agent
        folder = store.conversation_folder(call.session, is_opening=is_opening)
        if not journal.claim_event(str(folder / "events"), _fingerprint(call), entry):
            return {}
        if is_opening:
            record_run(store.locations, call.host)
        call = _with_agent(call, folder)
        journal_file = _prepared_journal(call, folder)
    return _answer(store, call, error, journal_file, until)


def _answer(
    store: Store, event: Event, error: str, journal_file: str, until: float
) -> dict[str, Any]:
    captured = store.capture_event(event, until=until)
    if captured.saved:  # the agent has just heard these from the user
        journal.claim(journal_file, list(map(seen_key, captured.saved)))
    if event.name in find_host(event.host).silent_events:
        return {}
    answer: dict[str, Any] = {}
    if event.moment in _TAKES_CONTEXT:
        answer = {**_recall(store, event, error, journal_file), "hint": captured.hint}
    if event.moment in _SHOWN_TO_THE_USER and not event.agent:
        waiting = store.notices(event.session, from_any=_OPENED in answer.get("keys", ()))
        failure = [(None, captured.error_notice)] if captured.error_notice else []
        answer["notices"] = [*waiting, *failure]
    return answer


def _fingerprint(event: Event) -> str:
    parts = (event.name, event.agent, event.source, event.reply, event.command, *event.touched)
    return digest("\0".join([*parts, without_private(event.prompt)]))[:12]


def _journal_of(folder: Path, agent: str) -> Path:
    """A sub-agent has a context of its own, and so a journal of its own."""
    return folder / f"given-{digest(agent)}"


def _with_agent(event: Event, folder: Path) -> Event:
    """Where sub-agents have no id, the events during the delegating tool call are theirs."""
    if not find_host(event.host).delegating_tool or event.moment == "opening":
        return event
    delegated = _journal_of(folder, UNNAMED_AGENT)
    if event.agent or event.moment in ("prompt", "turn end"):
        delegated.unlink(missing_ok=True)
    return event._replace(agent=UNNAMED_AGENT if delegated.exists() else "")


def _prepared_journal(event: Event, folder: Path) -> str:
    """An opening may run out of time, and most hosts send none after compaction, so it is owed."""
    path = _journal_of(folder, event.agent)
    first_keys = reset_keys(event, str(path))
    if first_keys is not None:
        path.unlink(missing_ok=True)
    if first_keys is not None or ((event.agent or event.moment == "opening") and not path.exists()):
        journal.claim(str(path), [_OWED, *(first_keys or ())])
    return str(path)


def _recall(store: Store, event: Event, error: str, journal_file: str) -> dict[str, Any]:
    prompt = without_private(human_words(event.prompt)) if event.moment == "prompt" else ""
    files = [*event.touched, *_mentioned_files(prompt, event.cwd)]
    seen = [key for block in journal.blocks(journal_file) for key in block]
    opens = event.moment == "opening" or (_OWED in seen and _OPENED not in seen)
    if not (prompt or files or event.command or opens):
        return {}
    if error and not event.failed and only_reads(event.command):
        error = ""  # it is a file's content, even if that quotes an error
    context = store.context(
        prompt or None,
        path=files,
        command=event.command or None,
        error=error or None,
        cwd=event.cwd,
        seen=seen,
        opening=opens and not event.agent,
        pins_only=opens and bool(event.agent),
        session=event.session,
        host=event.host,
    )
    keys = context.marks
    if opens:
        keys.append(_OPENED)
    if event.moment == "opening":
        keys.append(AT_START)
    if event.source == "compact":
        keys.append(REOPENED)
    return {"context": context.text, "keys": keys, "journal": journal_file}


def _mentioned_files(prompt: str, cwd: str) -> list[str]:
    """A host attaches `@file` by itself, and no tool hook reports that."""
    words = []
    for quoted, attached, plain in _WORDS.findall(prompt):
        words += [quoted, attached, *_PLAIN.findall(attached)]
        if "/" in plain or "." in plain.rstrip("."):
            words.append(plain)
    names = dict.fromkeys(filter(None, (word.rstrip(".?!") for word in words)))
    paths = [os.path.join(cwd, name) for name in names][:_MOST_WORDS]
    return list(filter(os.path.isfile, paths))
