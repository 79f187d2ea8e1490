"""What a shell call ran, whether it failed, and the part of its output that may say why."""

from __future__ import annotations

import json
import re

from mdmem.hook.journal import tail
from mdmem.hosts.base.protocols import event_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Names are compared in lower case and without underscores.
_SHELLS = {
    *("bash", "powershell", "shell", "shellcommand", "execcommand"),
    *("runshellcommand", "runinterminal"),  # Gemini, VS Code
}
_RESULT_KEYS = ("tool_response", "tool_result", "tool_output", "error", "error_message")
_OUTPUT_KEYS = ("stdout", "stderr", "output", "llmContent", "text_result_for_llm")
_STATUS_KEYS = ("exit_code", "exitCode")
# As Gemini, Copilot CLI and VS Code add it after the output.
_STATUS_LINE = r"(?m)(?:^Exit Code: |(?:completed|exited) with (?:exit )?code )(-?\d+)"
_LONGEST_COMMAND = 4000
_HEAD, _TAIL = 2000, 5000  # characters that are passed on whole
_NEAR = 50_000  # characters at each end that are always searched
_ERROR_WORDS = ("rror", "ERR", "FAIL", "ailed", "Exception", "panic", "fatal")
_LINES_A_WORD, _HALF_LINE = 3, 150


def command_in(tool_name: object, tool_input: object) -> str:
    if not isinstance(tool_name, str) or tool_name.lower().replace("_", "") not in _SHELLS:
        return ""
    match tool_input:
        case {"command": str(command)} | {"cmd": str(command)}:
            return command[:_LONGEST_COMMAND]
        case {"command": [_, "-c" | "-lc", str(command)]}:
            return command[:_LONGEST_COMMAND]
        case {"command": [*words]}:
            return " ".join(map(str, words))[:_LONGEST_COMMAND]
    return ""


def outcome(payload: dict[str, Any], command: str, transcript: str) -> tuple[bool | None, str]:
    """Whether it failed, or None if that is not known; and the output that may say why."""
    result = _unwrapped(next((payload[key] for key in _RESULT_KEYS if key in payload), ""))
    if isinstance(result, dict):
        output = "\n".join(result[key] for key in _OUTPUT_KEYS if isinstance(result.get(key), str))
    else:
        output = result if isinstance(result, str) else ""
    failed = event_name(payload).endswith("Failure") or _stated_failure(result, output)
    if failed is None and transcript:
        failed = _recorded_failure(transcript, str(payload.get("tool_use_id")), len(output))
    if failed is not False:
        return failed, _excerpt(output)
    if "||" in command or ("2>&1" in command and "|" in command):
        # As in `make 2>&1 | tail`, the status is that of another program.
        return None, "\n".join(_error_lines(_ends(output)))
    stderr = str(result.get("stderr") or "") if isinstance(result, dict) else ""
    return False, "\n".join(_error_lines(_ends(stderr)))


def _unwrapped(result: object) -> object:
    """Cursor sends the result as JSON inside a string."""
    if isinstance(result, str) and result.startswith("{") and '"exitCode"' in result:
        try:
            return json.loads(result)
        except (ValueError, RecursionError):
            return result
    return result


def _stated_failure(result: object, output: str) -> bool | None:
    fields = result if isinstance(result, dict) else {}
    for key in _STATUS_KEYS:
        if isinstance(fields.get(key), int):
            return bool(fields[key])
    if "stdout" in fields or "interrupted" in fields:
        return False  # Claude Code has another event for a failure
    if statuses := re.findall(_STATUS_LINE, output[-400:]):
        return bool(statuses[-1] != "0")
    if "llmContent" in fields:  # Gemini gives the status only if it is not 0
        return bool(fields.get("error"))
    return None


def _recorded_failure(transcript: str, call_id: str, output_length: int) -> bool | None:
    records = tail(transcript, 2**16 + 2 * output_length)
    start = records.rfind(f'"CommandExecution","id":"{call_id}"'.encode(errors="replace"))
    if start < 0 or (status := records.find(b'"status":"', start)) < 0:
        return None
    return not records.startswith(b'"status":"completed"', status)


def _excerpt(output: str) -> str:
    """Both ends, and lines that look like errors. The far middle is searched as a last resort."""
    if len(output) <= _HEAD + _TAIL:
        return output
    lines = _error_lines(_ends(output)) or _error_lines(output)
    return "\n".join([output[:_HEAD], *lines, output[-_TAIL:]])


def _ends(output: str) -> str:
    return output if len(output) <= 2 * _NEAR else f"{output[:_NEAR]}\n{output[-_NEAR:]}"


def _error_lines(output: str) -> list[str]:
    """The first few for each word. `find` is many times faster than a regular expression."""
    lines = []
    for word in _ERROR_WORDS:
        place = 0
        for _ in range(_LINES_A_WORD):
            if (place := output.find(word, place)) < 0:
                break
            before = output[max(place - _HALF_LINE, 0) : place].rpartition("\n")[2]
            rest = output[place : place + _HALF_LINE].partition("\n")[0]
            lines.append(before + rest)
            place += len(rest)
    return list(dict.fromkeys(lines))
