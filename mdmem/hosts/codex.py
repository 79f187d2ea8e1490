"""Codex CLI."""

from __future__ import annotations

import os

from mdmem.hosts.base.host import COMMON_EVENTS, Host, ShellResult, status_after, users_shell
from mdmem.hosts.base.records import Entry, Past, child, first_line, parsed, paths_in, string, tail
from mdmem.text import fast_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from mdmem.hosts.base.records import Json
    from mdmem.hosts.settings.parts import Part
    from mdmem.hosts.settings.target import Target

_APPROVALS = (
    "Approve mdmem's hooks under /hooks. Until then Codex skips them, and `codex exec` is silent.",
    "Approve `update` and `forget` when it asks; `codex exec` cancels them.",
)
# Codex waits one second for servers, and then sends its first request without their tools.
# `required = true` would wait too, but stops Codex from starting for a teammate without mdmem.
_STARTUP_WAIT = "mcp_optional_startup_grace_ms = 5000 # time for mdmem's server to start"


class Codex(Host):
    title = "Codex"
    shell_variables = ("CODEX_SANDBOX", "CODEX_THREAD_ID")

    events = COMMON_EVENTS
    matchers = dict.fromkeys(("PreToolUse", "PostToolUse"), "apply_patch|Bash")
    shell_tools = ("Bash", "shell", "shell_command", "exec_command")

    approvals = ("Trust the project.", *_APPROVALS)
    user_approvals = _APPROVALS
    limits = (
        "Its daemon keeps the PATH that it started with. If mdmem came later, run "
        "`codex app-server daemon restart`.",
        "Its sandbox makes .git read-only, so private notes and `forget` need the MCP tools.",
        "It encrypts a sub-agent's task, so the task brings no memories.",
    )

    def shell_result(self, payload: Json) -> ShellResult:
        """A command's exit status is only in the transcript."""
        result = super().shell_result(payload)
        if result.failed is None:
            records = tail(self.transcript_path(payload), 2**16 + 2 * len(result.output))
            call = f'"CommandExecution","id":{fast_json.dumps(string(payload, "tool_use_id"))}'
            start = records.rfind(call.encode())
            if start >= 0 and (status := records.find(b'"status":"', start)) >= 0:
                result.failed = not records.startswith(b'"status":"completed"', status)
        return result

    def read_record(self, record: Json) -> Entry | None:
        kind, payload = record.get("type"), record.get("payload")
        if not isinstance(payload, dict):
            return None
        if kind == "session_meta":
            branch = string(child(payload, "git"), "branch")
            return Entry(session=string(payload, "id"), branch=branch, cwd=string(payload, "cwd"))
        if kind == "compacted":
            return Entry(summary=string(payload, "message"))
        item = child(payload, "item")
        if item.get("type") == "FileChange" and item.get("status") == "completed":
            return Entry("assistant", edits=[("", path) for path in child(item, "changes")])
        if item.get("type") == "CommandExecution" and isinstance(item.get("exit_code"), int):
            result = string(item, "id"), item["exit_code"] != 0, string(item, "aggregated_output")
            commands = [(result[0], self.shell_command("shell", item))]
            return Entry(commands=commands, results=[result])
        if kind != "response_item":
            return Entry()
        if payload.get("type") == "message":
            return Entry(string(payload, "role"), payload.get("content"))
        if payload.get("type") == "function_call_output":
            head, _, output = string(payload, "output").partition("\nOutput:\n")
            status = status_after(head, "Exit code: ", "Process exited with code ")
            results = [(string(payload, "call_id"), status != "0", output)]
            return Entry(results=results if status else ())
        calls = [{"input": parsed(string(payload, "arguments")), **payload}]
        return self.message("assistant", None, calls, "input", "call_id")

    def past_conversations(self, roots: list[str]) -> Iterator[Past]:
        """All projects share these folders, and only a file's header names its own."""
        for pattern in ("sessions/*/*/*/rollout-*.jsonl", "archived_sessions/rollout-*.jsonl"):
            for path in paths_in(self.user_folder(), pattern):
                record = parsed(first_line(path))
                header = child(record, "payload") if isinstance(record, dict) else {}
                if not string(header, "cwd"):
                    yield Past(path)
                elif "subagent" not in child(header, "source"):
                    yield Past(path, string(header, "id") or path, header["cwd"])

    def shells(self) -> list[str]:
        return [*users_shell(), *super().shells()]

    def user_folder(self) -> str:
        return os.environ.get("CODEX_HOME") or "~/.codex"

    def settings(self, target: Target) -> list[Part]:
        from mdmem.hosts.settings.hook_entries import Hooks, two_commands
        from mdmem.hosts.settings.parts import TomlLine, TomlServer, server_entry

        folder = ".codex/" if target.is_project else ""
        command, windows = two_commands(self.name, target)
        commands = {"command": command, "commandWindows": windows}
        timeouts = {"SessionEnd": 3}  # the most that it allows
        server = {**server_entry(target), "omit_tools_from": ["deferred"]}
        config = f"{folder}config.toml"
        return [
            Hooks(f"{folder}hooks.json", self.events, self.matchers, commands, timeouts=timeouts),
            TomlServer(config, "mcp_servers", server),
            TomlLine(config, _STARTUP_WAIT, label="start-up wait", is_essential=False),
        ]

    def obstacles(self, target: Target) -> Iterator[str]:
        override = "AGENTS.override.md"
        is_overridden = target.is_project and (target.root / override).exists()
        if is_overridden and "mdmem:instructions" not in target.text(override):
            yield f"Codex reads {override}, not AGENTS.md. Copy mdmem's block there."


HOST = Codex()
