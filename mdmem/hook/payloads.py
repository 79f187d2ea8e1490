"""Reading what a host sends, and cutting it down to what the watcher needs."""

from __future__ import annotations

import json
import os

from mdmem.capture.tool_calls import edited_files, touched_files
from mdmem.files.errors import InvalidInputError
from mdmem.hook import shell_calls
from mdmem.hosts.base.protocols import OTHER_EVENTS, PROTOCOLS, event_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LARGEST_PAYLOAD = 64 * 2**20
UNNAMED_AGENT = "unnamed"
_LONGEST_TEXT = 150_000  # past what capture reads, so that a prompt cut here is never learned from
_MOST_FILES = 50


def read_payload(descriptor: int) -> dict[str, Any]:
    """Returns once a whole object has come, since a host may never close the pipe."""
    data = bytearray()
    while chunk := os.read(descriptor, 1 << 16):
        data += chunk
        if len(data) > LARGEST_PAYLOAD:
            raise InvalidInputError("The hook's input was over 64 MiB, so it was passed over.")
        if chunk.rstrip().endswith(b"}") and (payload := _parsed(data)) is not None:
            return payload
    raise InvalidInputError("The hook's input was not a JSON object. Only hosts run `mdmem hook`.")


def event_in(payload: dict[str, Any], installed_for: str) -> dict[str, Any] | None:
    """The fields of an `Event` and the shell's `error`, or None if no answer is needed."""

    def text(*keys: str) -> str:
        value = next((payload[key] for key in keys if isinstance(payload.get(key), str)), "")
        return _encodable(value[:_LONGEST_TEXT])

    host, moment = _host_and_moment(payload, installed_for)
    if not moment:
        return None
    name, protocol = event_name(payload), PROTOCOLS[host]
    tool = payload.get("tool_name"), payload.get("tool_input")
    is_delegating = bool(protocol.delegating_tool) and tool[0] == protocol.delegating_tool
    touched = touched_files(*tool)
    command = "" if touched else shell_calls.command_in(*tool)
    if tool[0] and not (touched or command or is_delegating):
        return None
    if moment == "opening" and tool[0] and not is_delegating:
        return None
    cwd = os.path.abspath(text("cwd") or _workspace(payload))

    def located(paths: list[str]) -> list[str]:
        usable = [path for path in paths[:_MOST_FILES] if len(path) < 4096 and "\0" not in path]
        return [os.path.join(cwd, _encodable(path)) for path in usable]

    transcript = text("transcript_path")
    transcript = transcript and os.path.join(cwd, os.path.expanduser(transcript))
    has_run = name != "PreToolUse"
    failed, error = None, ""
    if command and has_run:
        status_file = transcript if protocol.status_in_transcript else ""
        failed, error = shell_calls.outcome(payload, command, status_file)
    session = text("parent_agent_id", "conversation_id", "session_id", "sessionId")
    return {
        "host": host,
        "name": name,
        "moment": moment,
        "session": session or transcript or "unknown",
        "agent": UNNAMED_AGENT if is_delegating else text("agent_id"),
        "cwd": cwd,
        "transcript": transcript,
        "source": text("source", "trigger"),
        "prompt": text("prompt"),
        "reply": text("last_assistant_message", "prompt_response", "text"),
        "summary": text("compact_summary"),
        "touched": located(touched),
        "edited": located(edited_files(*tool)) if has_run and "Failure" not in name else [],
        "command": _encodable(command),
        "failed": failed,
        "error": _encodable(error),
    }


def _host_and_moment(payload: dict[str, Any], installed_for: str) -> tuple[str, str | None]:
    """Cursor, VS Code and Copilot CLI also run the hooks that were installed for Claude Code."""
    name = event_name(payload)
    if not name and "sessionId" not in payload:  # Copilot CLI does not name its SubagentStart
        raise InvalidInputError("The hook's input had no hook_event_name.")
    if installed_for == "claude":
        for host, protocol in PROTOCOLS.items():
            if protocol.recognises(payload):
                return host, protocol.events.get(name)
        if "hook_event_name" not in payload:
            return installed_for, None
    return installed_for, PROTOCOLS[installed_for].events.get(name) or OTHER_EVENTS.get(name)


def _workspace(payload: dict[str, Any]) -> str:
    """Cursor gives no `cwd`, and runs a user's own hooks in its settings folder."""
    match payload.get("workspace_roots"):
        case [str(root), *_] if "\0" not in root and os.path.isdir(root):
            return root
    return os.environ.get("CLAUDE_PROJECT_DIR") or "."


def _parsed(data: bytearray) -> dict[str, Any] | None:
    try:
        payload = json.loads(data.decode().removeprefix("\ufeff"), strict=False)
    except (ValueError, RecursionError):
        return None
    return payload if isinstance(payload, dict) else None


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
