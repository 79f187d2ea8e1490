"""Reading what a host sends, and cutting it down to what the watcher needs."""

from __future__ import annotations

import os

from mdmem.files.errors import InvalidInputError
from mdmem.files.paths import local_path
from mdmem.hook.shell_calls import outcome
from mdmem.hosts import find_host
from mdmem.hosts.base.host import event_name
from mdmem.hosts.base.records import child, parsed, string, without_surrogates

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LARGEST_PAYLOAD = 64 * 2**20
_LONGEST_TEXT = 150_000  # past what capture reads, so that a prompt cut here is never learned from
_MOST_FILES = 50


def read_payload(descriptor: int) -> dict[str, Any]:
    """Returns once a whole object has come, since a host may never close the pipe."""
    data = bytearray()
    while chunk := os.read(descriptor, 1 << 16):
        data += chunk
        if len(data) > LARGEST_PAYLOAD:
            raise InvalidInputError("The hook's input was over 64 MiB, so it was passed over.")
        if chunk.rstrip().endswith(b"}") and isinstance(payload := _parsed(data), dict):
            return payload
    raise InvalidInputError("The hook's input was not a JSON object. Only hosts run `mdmem hook`.")


def event_in(payload: dict[str, Any], installed_for: str) -> dict[str, Any] | None:
    """The fields of an `Event` and the shell's `error`, or None if no answer is needed."""
    name = event_name(payload)
    if not name and "sessionId" not in payload:  # Copilot CLI does not name its SubagentStart
        raise InvalidInputError("The hook's input had no hook_event_name.")
    if not (sender := find_host(installed_for).sender(payload)):
        return None
    host = find_host(sender)
    if not (moment := host.events.get(name)):
        return None
    tool = payload.get("tool_name"), payload.get("tool_input")
    touched = host.edited_files(*tool) if moment == "before tool" else host.touched_files(*tool)
    command = "" if touched else host.shell_command(*tool)
    prompt = string(payload, "prompt")
    if host.is_delegating(tool[0]):
        moment = "task" if moment == "before tool" else "task end"
        prompt = string(child(payload, "tool_input"), "prompt")
    elif tool[0] and not (touched or command):
        return None
    if command and (folder := host.shell_folder(payload)):
        command = "cd '{}' && {}".format(folder.replace("'", "'\"'\"'"), command)
    cwd = _clean(host.working_folder(payload))
    transcript = _clean(host.transcript_path(payload))

    def text(*keys: str) -> str:
        return _clean(string(payload, *keys))

    def located(paths: list[str]) -> list[str]:
        usable = [path for path in paths[:_MOST_FILES] if len(path) < 4096 and "\0" not in path]
        return [local_path(_clean(path), cwd) for path in usable]

    is_failure = name.endswith("Failure")
    failed, error = None, ""
    if command and moment == "tool":
        result = host.shell_result(payload)
        result.failed = is_failure or result.failed
        failed, error = outcome(command, result)
    return {
        "host": host.name,
        "name": name,
        "moment": moment,
        "session": text(*host.session_keys) or transcript or "unknown",
        "agent": text("agent_id"),
        "cwd": cwd,
        "transcript": transcript,
        "source": text("source", "trigger"),
        "prompt": _clean(prompt),
        "reply": text(host.reply_key),
        "summary": text("compact_summary"),
        "touched": located(touched),
        "edited": [] if is_failure else located(host.edited_files(*tool)),
        "command": _clean(command),
        "failed": failed,
        "error": _clean(error),
    }


def _parsed(data: bytearray) -> object:
    try:
        # Cursor's pipeline in Windows PowerShell may write two byte order marks.
        return parsed(data.decode().lstrip("\ufeff"))
    except UnicodeDecodeError:
        raise InvalidInputError("The hook's input was not UTF-8 text.") from None


def _clean(text: str) -> str:
    return without_surrogates(text[:_LONGEST_TEXT])
