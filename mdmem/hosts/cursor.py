"""Cursor, as its documentation describes it."""

from __future__ import annotations

import os

from mdmem.files.paths import local_path
from mdmem.hosts.base.host import Host, ShellResult, event_name, read_result, users_shell
from mdmem.hosts.base.records import Entry, child, objects, parsed, string, texts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from mdmem.hosts.base.records import Json
    from mdmem.hosts.settings.parts import Part
    from mdmem.hosts.settings.target import Target

_APPROVAL = "Turn on the mdmem server in Cursor's MCP settings, and approve its tools."


class Cursor(Host):
    title = "Cursor"
    project_variable = "CURSOR_PROJECT_DIR"
    shell_variables = ("CURSOR_AGENT",)

    events = {
        "sessionStart": "opening",
        "beforeSubmitPrompt": "prompt",
        "preToolUse": "before tool",
        "postToolUse": "tool",
        "postToolUseFailure": "tool",
        "afterAgentResponse": "turn end",
        "preCompact": "compaction",
        "sessionEnd": "closing",
    }
    matchers = {
        "preToolUse": "Write|Delete|Shell",
        "postToolUse": "Read|Write|Shell",
        "postToolUseFailure": "Shell",
    }
    silent_events = ("postToolUseFailure", "afterAgentResponse")
    session_keys = ("conversation_id", *Host.session_keys)
    reply_key = "text"
    reading_tools = ("Read", "read_file")
    editing_tools = (*Host.editing_tools, "StrReplace", "search_replace", "edit_file", "Delete")
    shell_tools = (*Host.shell_tools, "Shell")
    path_keys = (*Host.path_keys, "target_file")
    folder_key = "working_directory"

    approvals = ("Trust the workspace.", _APPROVAL)
    user_approvals = (_APPROVAL,)
    limits = ("Its hooks cannot add to a sub-agent's start or a failed tool, or show a notice.",)

    def working_folder(self, payload: Json) -> str:
        """Most events have no `cwd`, and it runs a user's own hooks in its settings folder."""
        match payload.get("workspace_roots"):
            case [str(root), *_] if not string(payload, "cwd") and os.path.isdir(local_path(root)):
                return local_path(root)
        return super().working_folder(payload)

    def output(self, payload: Json, context: str, notice: str) -> list[Json]:
        """It shows a hook's message only with a refusal, so the agent passes notices on."""
        if notice:
            context += f"\nThe user has not seen this notice; pass it on.\n{notice}"
        going_on = {"continue": True} if event_name(payload) == "beforeSubmitPrompt" else {}
        return [{**going_on, "additional_context": context.lstrip()}] if context else []

    def holding_output(self, reason: str) -> Json:
        """An empty output lets a call through, since mdmem's hooks are not `failClosed`."""
        return {"permission": "deny", "agent_message": reason, "user_message": reason}

    def shell_result(self, payload: Json) -> ShellResult:
        """It sends the result as JSON inside a string."""
        result = payload.get("tool_output", payload.get("error_message"))
        if isinstance(result, str) and result.startswith("{") and '"exitCode"' in result:
            result = parsed(result) or result
        return read_result(result)

    def read_record(self, record: Json) -> Entry | None:
        if record.get("type") == "turn_ended":
            return Entry()
        role, content = string(record, "role"), child(record, "message").get("content")
        if not role or content is None or "type" in record:
            return None
        text = "\n".join(texts(content))
        if role == "user" and "<user_query>" in text:  # around it are the time and attachments
            text = text.partition("<user_query>")[2].rsplit("</user_query>", 1)[0]
        return self.message(role, text.removesuffix("[REDACTED]"), objects(content), "input")

    def shells(self) -> list[str]:
        return [*users_shell(), *super().shells()]

    def hook_script(self, command: str, payload: str, file: str) -> str:
        if not file:
            return f"{command} <<'CURSOR_HOOK_EOF'\n{payload}\nCURSOR_HOOK_EOF"
        reading = "Get-Content -LiteralPath '{}' -Raw".format(file.replace("'", "''"))
        return f"$OutputEncoding = [Text.Encoding]::UTF8; {reading} | & {{ $input | {command} }}"

    def obstacles(self, target: Target) -> Iterator[str]:
        from mdmem.files.shell import find_program

        if os.name == "nt" and not find_program("pwsh"):
            yield (
                "Without PowerShell 7, Cursor garbles Chinese and other non-ASCII text on its way "
                "to a hook. Run `winget install Microsoft.PowerShell`, and start Cursor anew."
            )

    def user_folder(self) -> str:
        return "~/.cursor"

    def settings(self, target: Target) -> list[Part]:
        from mdmem.hosts.settings.hook_entries import Hooks, only_command
        from mdmem.hosts.settings.parts import JsonServer, server_entry

        folder = ".cursor/" if target.is_project else ""
        fields = {"command": only_command(self.name, target)}
        # It does not promise to start a server in the project's folder.
        variables = {self.project_variable: "${workspaceFolder}"}
        server = {"type": "stdio", **server_entry(target), "env": variables}
        return [
            Hooks(f"{folder}hooks.json", self.events, self.matchers, fields, is_flat=True),
            JsonServer(f"{folder}mcp.json", "mcpServers", server),
        ]


HOST = Cursor()
