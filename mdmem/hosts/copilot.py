"""Copilot, in its CLI and in VS Code. Both run the same hooks."""

from __future__ import annotations

import os

from mdmem.hosts.base.host import (
    AGENTS,
    APPROVE_WRITING,
    COMMON_EVENTS,
    Host,
    ShellResult,
    read_result,
    status_after,
)
from mdmem.hosts.base.records import Entry, Past, child, objects, paths_in, string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from mdmem.hosts.base.records import Json
    from mdmem.hosts.settings.parts import Part
    from mdmem.hosts.settings.target import Target

_STATUS_PHRASES = (
    "completed with exit code ",
    "exited with code ",
    "exited with exit code ",
    "completed with code ",
)


class Copilot(Host):
    title = "Copilot"
    shell_variables = ("COPILOT_CLI",)

    events = COMMON_EVENTS
    posix_shell = "bash"
    session_keys = ("parent_agent_id", *Host.session_keys)
    resume_drops_opening = True
    reading_tools = ("Read", "view", "read_file")
    editing_tools = (
        *(*Host.editing_tools, "create", "str_replace_editor"),
        *("create_file", "edit_files", "insert_edit_into_file"),  # VS Code
        *("replace_string_in_file", "multi_replace_string_in_file"),
    )
    shell_tools = ("Bash", "PowerShell", "run_in_terminal")
    delegating_tools = ("runSubagent",)  # VS Code
    matchers = {"PreToolUse": "|".join((*editing_tools, *shell_tools, *delegating_tools))}

    approvals = (
        "Trust the folder.",
        APPROVE_WRITING,
        'In VS Code, run "MCP: List Servers", start mdmem, and trust it when asked.',
    )
    user_approvals = (APPROVE_WRITING, "For tools in VS Code, run `mdmem install vscode --user`.")

    def output(self, payload: Json, context: str, notice: str) -> list[Json]:
        """VS Code reads the usual shape. The CLI reads one top-level key, and progress lines."""
        lines = super().output(payload, context, notice)
        if context:
            lines[0]["additionalContext"] = context
        if notice and os.environ.get("COPILOT_CLI"):
            lines.insert(0, {"type": "progress", "message": notice})
        return lines

    def shell_result(self, payload: Json) -> ShellResult:
        """Both add the exit status to the output."""
        from_cli = string(child(payload, "tool_result"), "text_result_for_llm")
        result = read_result(from_cli or payload.get("tool_response"))
        if status := status_after(result.output, *_STATUS_PHRASES):
            result.failed = status != "0"
        return result

    def read_record(self, record: Json) -> Entry | None:
        kind, data = string(record, "type"), record.get("data")
        if "." not in kind or not isinstance(data, dict):
            return None
        if record.get("agentId"):
            return Entry()
        if kind == "session.start":
            cwd, branch = (string(child(data, "context"), key) for key in ("cwd", "branch"))
            return Entry(session=string(data, "sessionId"), cwd=cwd, branch=branch)
        if kind == "tool.execution_complete" and data.get("success") is False:
            return Entry(failed_calls=[string(data, "toolCallId")])
        if kind == "tool.execution_complete":
            output = string(child(data, "result"), "detailedContent", "content")
            failed = status_after(output, *_STATUS_PHRASES) not in ("", "0")
            return Entry(results=[(string(data, "toolCallId"), failed, output)])
        if kind not in ("user.message", "assistant.message"):
            return Entry(summary=string(data, "summaryContent"))
        role, calls = kind.partition(".")[0], objects(data.get("toolRequests"))
        return self.message(role, data.get("content"), calls, "arguments", "toolCallId")

    def past_conversations(self, roots: list[str]) -> Iterator[Past]:
        import yaml

        for path in paths_in(self.user_folder(), "session-state/*/events.jsonl"):
            folder = os.path.dirname(path)
            try:
                with open(os.path.join(folder, "workspace.yaml"), "rb") as file:
                    cwd = str(yaml.safe_load(file)["cwd"])
            except (OSError, ValueError, yaml.YAMLError, TypeError, KeyError):
                cwd = ""
            yield Past(path, os.path.basename(folder), cwd)

    def user_folder(self) -> str:
        return os.environ.get("COPILOT_HOME") or "~/.copilot"

    def settings(self, target: Target) -> list[Part]:
        from mdmem.hosts.settings.hook_entries import Hooks, two_commands
        from mdmem.hosts.settings.parts import shared_server

        command, windows = two_commands(self.name, target)
        fields = {"command": command, "powershell": windows, "windows": windows}
        file = ".github/hooks/mdmem.json" if target.is_project else "hooks/mdmem.json"
        return [
            Hooks(file, self.events, self.matchers, fields, is_flat=True),
            shared_server(".mcp.json" if target.is_project else "mcp-config.json", target),
        ]

    def instruction_files(self, target: Target) -> list[str]:
        own = ".github/copilot-instructions.md"
        return [target.first_existing(own) or AGENTS, own, AGENTS]


HOST = Copilot()
