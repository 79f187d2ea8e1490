"""What one record of a transcript says, in each host's format."""

import json
from typing import Any, NamedTuple

from mdmem.capture.tool_calls import edited_files
from mdmem.text.prompts import human_words

Record = dict[str, Any]

_ROLES = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "gemini": "assistant",
    "model": "assistant",
}
_TEXT_BLOCKS = ("", "text", "input_text", "output_text")
_CLAUDE_BOOKKEEPING = ("summary", "system", "queue-operation", "file-history-snapshot")


class RecordEntry(NamedTuple):
    """Empty for a record that belongs to a transcript but holds nothing of use."""

    role: str = ""
    text: str = ""
    edits: tuple[tuple[str, str], ...] = ()  # the tool call's id, and a path
    failed_calls: tuple[str, ...] = ()
    id: str = ""  # a later entry with the same id replaces this one
    session: str = ""
    branch: str = ""
    summary: str = ""
    cwd: str = ""
    host: str = ""


def parsed(text: str) -> object:
    """None for anything but whole JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def entries(record: object) -> list[RecordEntry]:
    """None at all for a record of no known format."""
    if isinstance(record, list):
        record = {"messages": record}
    if not isinstance(record, dict):
        return []
    found = map(_entry, [record, *_records(record.get("messages"))])
    return [entry for entry in found if entry is not None]


def _entry(record: Record) -> RecordEntry | None:
    kind = _string(record, "type")
    if isinstance(record.get("payload"), dict):
        return _codex(kind, record["payload"])._replace(host="codex")
    if "." in kind and isinstance(record.get("data"), dict):
        return RecordEntry() if record.get("agentId") else _copilot(kind, record["data"])
    if kind in _CLAUDE_BOOKKEEPING:
        return RecordEntry()
    if kind == "attachment" or (kind in _ROLES and "message" in record):
        return _claude(record)
    if kind in _ROLES and "content" in record:
        return _gemini(record)
    if "role" in record and ("text" in record or "content" in record):
        return _spoken(_string(record, "role"), record.get("text", record.get("content")))
    if "sessionId" in record:
        return RecordEntry(session=_string(record, "sessionId"))
    return None


def _claude(record: Record) -> RecordEntry:
    if record.get("isSidechain"):
        return RecordEntry()
    return _claude_message(record)._replace(
        id=_string(record, "uuid"),
        session=_string(record, "sessionId"),
        branch=_string(record, "gitBranch"),
        cwd=_string(record, "cwd"),
        host="claude",
    )


def _claude_message(record: Record) -> RecordEntry:
    message, attachment = _child(record, "message"), _child(record, "attachment")
    content = message.get("content")
    if record.get("isCompactSummary"):
        return RecordEntry(summary="\n".join(_texts(content)))
    if _by_machine(record) or _by_machine(attachment) or message.get("model") == "<synthetic>":
        return RecordEntry()
    if attachment.get("type") == "queued_command":
        typed = attachment.get("commandMode", "prompt") == "prompt"
        return _spoken("user", attachment.get("prompt")) if typed else RecordEntry()
    blocks = _records(content)
    calls = [block for block in blocks if block.get("type") == "tool_use"]
    return _spoken(record["type"], content)._replace(
        edits=_edits(calls, "input"),
        failed_calls=tuple(_string(b, "tool_use_id") for b in blocks if b.get("is_error")),
    )


def _by_machine(record: Record) -> bool:
    return bool(record.get("isMeta")) or _child(record, "origin").get("kind", "human") != "human"


def _codex(kind: str, payload: Record) -> RecordEntry:
    if kind == "session_meta":
        branch = _string(_child(payload, "git"), "branch")
        return RecordEntry(
            session=_string(payload, "id"), branch=branch, cwd=_string(payload, "cwd")
        )
    if kind == "compacted":
        return RecordEntry(summary=_string(payload, "message"))
    item = _child(payload, "item")
    if item.get("type") == "FileChange" and item.get("status") == "completed":
        paths = map(_encodable, _child(item, "changes"))
        return RecordEntry("assistant", edits=tuple(("", path) for path in paths))
    if kind != "response_item":
        return RecordEntry()
    if payload.get("type") == "message":
        return _spoken(_string(payload, "role"), payload.get("content"))
    call = {"input": parsed(_string(payload, "arguments")), **payload}
    return RecordEntry("assistant", edits=_edits([call], "input"))


def _copilot(kind: str, data: Record) -> RecordEntry:
    if kind == "session.start":
        cwd, branch = (_string(_child(data, "context"), key) for key in ("cwd", "branch"))
        return RecordEntry(
            session=_string(data, "sessionId"), cwd=cwd, branch=branch, host="copilot"
        )
    if kind == "tool.execution_complete" and data.get("success") is False:
        return RecordEntry(failed_calls=(_string(data, "toolCallId"),))
    if kind not in ("user.message", "assistant.message"):
        return RecordEntry(summary=_string(data, "summaryContent"))
    calls = [call | {"id": call.get("toolCallId")} for call in _records(data.get("toolRequests"))]
    entry = _spoken(kind.partition(".")[0], data.get("content"))
    return entry._replace(edits=_edits(calls, "arguments"))


def _gemini(record: Record) -> RecordEntry:
    calls = _records(record.get("toolCalls"))
    done = [call for call in calls if call.get("status") not in ("error", "cancelled")]
    # displayContent is the prompt as typed, before @file mentions were expanded.
    entry = _spoken(record["type"], record.get("displayContent") or record["content"])
    return entry._replace(edits=_edits(done, "args"), id=_string(record, "id"), host="gemini")


def _spoken(speaker: str, content: object) -> RecordEntry:
    role = _ROLES.get(speaker.lower())
    if role is None:
        return RecordEntry()
    texts = _texts(content)
    if role == "user":
        # Some hosts add whole blocks; others spread one addition over several.
        texts = [human_words("\n".join(text for text in texts if not _is_added(text)))]
    return RecordEntry(role, "\n".join(texts).strip())


def _is_added(block: str) -> bool:
    return block.startswith(("<", "[", "#")) and not human_words(block)


def _edits(calls: list[Record], input_key: str) -> tuple[tuple[str, str], ...]:
    return tuple(
        (_string(call, "id"), _encodable(path))
        for call in calls
        for path in edited_files(call.get("name"), call.get(input_key))
    )


def _texts(content: object) -> list[str]:
    if isinstance(content, str):
        return [_encodable(content)]
    return [
        _string(block, "text")
        for block in _records(content)
        if _string(block, "type") in _TEXT_BLOCKS and not block.get("thought")
    ]


def _records(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _child(record: Record, key: str) -> Record:
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def _string(record: Record, key: str) -> str:
    value = record.get(key)
    return _encodable(value) if isinstance(value, str) else ""


def _encodable(text: str) -> str:
    """Hosts written in JavaScript can cut an emoji in half, which no file could then hold."""
    return text.replace("\0", "").encode(errors="replace").decode()
