"""What each host sends to a hook, and what it takes back. Every hook imports this: keep it light.

No output here can block a prompt or a tool, or make the agent take another turn.
"""

from __future__ import annotations

import os
import re
from itertools import groupby, pairwise

from mdmem.hosts.base.records import tail

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Json = dict[str, Any]
    # From the payload, the text for the agent and the notice for the user: the lines to print.
    Output = Callable[[Json, str, str], list[Json]]


def event_name(payload: Json) -> str:
    name = payload.get("hook_event_name") or payload.get("hookEventName")
    return name if isinstance(name, str) else ""


def _claude_output(payload: Json, context: str, notice: str) -> list[Json]:
    output: Json = {}
    if context:
        name = event_name(payload)
        output["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": context}
    if notice:
        output["systemMessage"] = notice
    return [output] if output else []


def _gemini_output(payload: Json, context: str, notice: str) -> list[Json]:
    """Only its task reaches a sub-agent, so the context is added to that."""
    if event_name(payload) != "BeforeTool":
        return _claude_output(payload, context, notice)
    match payload.get("tool_input"):
        case {"prompt": str(task), **rest} if context:
            # Gemini documents that it merges this with the call's input, but it replaces it.
            whole = {**rest, "prompt": f"{task}\n\n{context}"}
            return [{"hookSpecificOutput": {"hookEventName": "BeforeTool", "tool_input": whole}}]
    return []


def _copilot_output(payload: Json, context: str, notice: str) -> list[Json]:
    """VS Code reads what Claude Code does. The CLI reads one top-level key and progress lines."""
    lines = _claude_output(payload, context, notice)
    if context:
        lines[0]["additionalContext"] = context
    if notice and os.environ.get("COPILOT_CLI"):
        lines.insert(0, {"type": "progress", "message": notice})
    return lines


def _cursor_output(payload: Json, context: str, notice: str) -> list[Json]:
    """Cursor shows a hook's message only with a refusal, so the agent passes notices on."""
    if notice:
        context = f"{context}\nThe user has not seen this notice; pass it on.\n{notice}".lstrip()
    if not context:
        return []
    going_on = {"continue": True} if event_name(payload) == "beforeSubmitPrompt" else {}
    return [{**going_on, "additional_context": context}]


class Protocol:
    def __init__(
        self,
        events: dict[str, str],
        matchers: dict[str, str],
        output: Output = _claude_output,
        *,
        recognises: Callable[[Json], bool] = lambda payload: False,
        silent_events: tuple[str, ...] = (),
        delegating_tool: str = "",
        status_in_transcript: bool = False,
        compaction_in_transcript: bool = False,
        resume_drops_opening: bool = False,
    ) -> None:
        self.events = events  # those that `install` registers, each with its moment
        self.matchers = matchers
        self.output = output
        self.recognises = recognises  # its own payload, when it runs Claude Code's hooks
        self.silent_events = silent_events  # which must be given neither context nor notices
        self.delegating_tool = delegating_tool  # where a sub-agent's events have no id of their own
        self.status_in_transcript = status_in_transcript  # a command's exit status is only there
        self.compaction_in_transcript = compaction_in_transcript  # no event confirms one
        self.resume_drops_opening = resume_drops_opening  # but keeps what other events gave

    def last_compaction(self, transcript: str) -> str:
        """A compression shows one call later, as a fall in the size of the model's input."""
        counts = re.findall(rb'"tokens":\s*\{\s*"input":\s*(\d{1,12})', tail(transcript, 2**20))
        # A message is written again whenever it gains a tool's result.
        sizes = [int(size) for size, _ in groupby(counts)]
        falls = [(old, new) for old, new in pairwise(sizes) if new < 0.8 * old]
        return "input fell from {} to {}".format(*falls[-1]) if falls else ""


_COMMON_EVENTS = {
    "SessionStart": "opening",
    "SubagentStart": "opening",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "tool",
    "Stop": "turn end",
    "PreCompact": "compaction",
    "SessionEnd": "closing",
}
PROTOCOLS = {
    "claude": Protocol(
        {**_COMMON_EVENTS, "PostToolUseFailure": "tool", "PostCompact": "compaction"},
        {
            "PostToolUse": "Read|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell",
            "PostToolUseFailure": "Bash|PowerShell",
        },
    ),
    "codex": Protocol(
        _COMMON_EVENTS, {"PostToolUse": "apply_patch|Bash"}, status_in_transcript=True
    ),
    "gemini": Protocol(
        {
            "SessionStart": "opening",
            "BeforeTool": "opening",
            "BeforeAgent": "prompt",
            "AfterTool": "tool",
            "AfterAgent": "turn end",
            "PreCompress": "compaction",
            "SessionEnd": "closing",
        },
        {
            "BeforeTool": "invoke_agent",
            "AfterTool": "read_file|write_file|replace|run_shell_command|invoke_agent",
        },
        _gemini_output,
        # It would put the context in front of the first prompt, and on resuming drop them both.
        silent_events=("SessionStart",),
        delegating_tool="invoke_agent",
        compaction_in_transcript=True,
    ),
    "cursor": Protocol(
        {
            "sessionStart": "opening",
            "beforeSubmitPrompt": "prompt",
            "postToolUse": "tool",
            "postToolUseFailure": "tool",
            "afterAgentResponse": "turn end",
            "preCompact": "compaction",
            "sessionEnd": "closing",
        },
        {"postToolUse": "Read|Write|Shell", "postToolUseFailure": "Shell"},
        _cursor_output,
        recognises=lambda payload: "cursor_version" in payload or "conversation_id" in payload,
        silent_events=("postToolUseFailure", "afterAgentResponse"),
    ),
    # Both the CLI and VS Code. They name their tools differently, so no matcher fits both.
    "copilot": Protocol(
        _COMMON_EVENTS,
        {},
        _copilot_output,
        recognises=lambda payload: "timestamp" in payload and event_name(payload) in _COMMON_EVENTS,
        resume_drops_opening=True,
    ),
    # opencode_plugin.js sends these.
    "opencode": Protocol({**_COMMON_EVENTS, "PostCompact": "compaction"}, {}),
}
# For hooks that people wrote themselves, perhaps with no --host.
OTHER_EVENTS = {
    **PROTOCOLS["gemini"].events,
    **PROTOCOLS["claude"].events,
    "PreToolUse": "tool",
}
