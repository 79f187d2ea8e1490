"""Gemini CLI."""

from __future__ import annotations

import os
from itertools import groupby, pairwise

from mdmem.hosts.base.host import (
    APPROVE_WRITING,
    ONLY_AT_THE_ROOT,
    READ_ONLY_TOOLS,
    Host,
    ShellResult,
    status_after,
)
from mdmem.hosts.base.records import Entry, Past, child, first_line, objects, paths_in, string, tail

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from mdmem.hosts.base.records import Json
    from mdmem.hosts.settings.parts import Part
    from mdmem.hosts.settings.target import Target

_SETTINGS = ".gemini/settings.json"
_INPUT_TOKENS = rb'"tokens":\s*\{\s*"input":\s*(\d{1,12})'
_COMPRESSED_SHARE = 0.8


class Gemini(Host):
    title = "Gemini CLI"
    shell_variables = ("GEMINI_CLI",)

    events = {
        "SessionStart": "opening",
        "BeforeTool": "before tool",
        "BeforeAgent": "prompt",
        "AfterTool": "tool",
        "AfterAgent": "turn end",
        "PreCompress": "compaction",
        "SessionEnd": "closing",
    }
    matchers = {
        "BeforeTool": "write_file|replace|run_shell_command|invoke_agent",
        "AfterTool": "read_file|write_file|replace|run_shell_command|invoke_agent",
    }
    # It would put the context in front of the first prompt, and on resuming drop them both.
    silent_events = ("SessionStart",)
    posix_shell = "bash"
    reply_key = "prompt_response"
    has_agent_ids = False
    # It sends PreCompress before every model call, and only then decides whether to compress.
    compaction_in_transcript = True
    reading_tools = ("read_file",)
    editing_tools = ("write_file", "replace")
    shell_tools = (*Host.shell_tools, "run_shell_command")
    delegating_tools = ("invoke_agent",)
    path_keys = (*Host.path_keys, "absolute_path")
    folder_key = "dir_path"

    approvals = (
        "Trust the folder; until then, `gemini -p` exits with 55.",
        "Approve each mdmem tool when it asks.",
    )
    user_approvals = (APPROVE_WRITING,)
    limits = ("It hands the model < and > in a memory as &lt; and &gt;.",)
    project_limits = (
        ONLY_AT_THE_ROOT,
        "A project cannot approve `search` and `read`, so `gemini -p` lists no mdmem tools.",
    )

    def holding_output(self, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}

    def task_output(self, tool_input: Json) -> Json:
        return {"hookSpecificOutput": {"hookEventName": "BeforeTool", "tool_input": tool_input}}

    def shell_result(self, payload: Json) -> ShellResult:
        """It adds the exit status to the output, but only if that is not 0."""
        result = child(payload, "tool_response")
        output = string(result, "llmContent")
        status = status_after(output, "\nExit Code: ")
        return ShellResult(status != "0" if status else bool(result.get("error")), output)

    def read_record(self, record: Json) -> Entry | None:
        if record.get("type") not in ("user", "gemini", "model") or "content" not in record:
            return None
        role = "user" if record["type"] == "user" else "assistant"
        # displayContent is the prompt as typed, before @file mentions were expanded.
        content = record.get("displayContent") or record["content"]
        calls = objects(record.get("toolCalls"))
        done = [call for call in calls if call.get("status") not in ("error", "cancelled")]
        entry = self.message(role, content, done, "args")
        entry.id = string(record, "id")
        entry.results = [
            _result(call, part) for call in done for part in objects(call.get("result"))
        ]
        return entry

    def past_conversations(self, roots: list[str]) -> Iterator[Past]:
        """Older versions name a project's folder by the hash of its path."""
        from hashlib import sha256

        hashed = {sha256(os.fsencode(root)).hexdigest(): root for root in roots}
        for path in paths_in(self.user_folder(), ".gemini/tmp/*/chats/session-*.json*"):
            folder = os.path.dirname(os.path.dirname(path))
            root = first_line(os.path.join(folder, ".project_root"))
            if cwd := root or hashed.get(os.path.basename(folder)):
                yield Past(path, os.path.basename(path).partition(".")[0], cwd)

    def last_compaction(self, transcript: str) -> str:
        """A compression shows one call later, as a fall in the size of the model's input."""
        import re

        counts = re.findall(_INPUT_TOKENS, tail(transcript, 2**20))
        # A message is written again whenever it gains a tool's result.
        sizes = [int(size) for size, _ in groupby(counts)]
        falls = [(old, new) for old, new in pairwise(sizes) if new < _COMPRESSED_SHARE * old]
        return "input fell from {} to {}".format(*falls[-1]) if falls else ""

    def user_folder(self) -> str:
        return os.environ.get("GEMINI_CLI_HOME") or "~"

    def settings(self, target: Target) -> list[Part]:
        from mdmem.hosts.settings.hook_entries import SECONDS, Hooks, only_command
        from mdmem.hosts.settings.parts import (
            WRITTEN_BY,
            JsonServer,
            OwnFile,
            plugin_manifest,
            server_entry,
        )

        extension = ".gemini/extensions/mdmem"
        file = _SETTINGS if target.is_project else f"{extension}/hooks/hooks.json"
        fields = {"name": "mdmem", "command": only_command(self.name, target)}
        hooks = Hooks(file, self.events, self.matchers, fields, timeout=SECONDS * 1000)
        server = server_entry(target)
        if target.is_project:
            return [hooks, JsonServer(_SETTINGS, "mcpServers", server)]
        policy = f"# {WRITTEN_BY} gemini --user`.\n" + "".join(
            f'\n[[rule]]\nmcpName = "mdmem"\ntoolName = "{tool}"\n'
            'decision = "allow"\npriority = 100\n'
            for tool in READ_ONLY_TOOLS
        )
        manifest, label = f"{extension}/gemini-extension.json", "extension with MCP server"
        approval = "approval of search and read"
        return [
            hooks,
            plugin_manifest(manifest, self.name, label, mcpServers={"mdmem": server}),
            OwnFile(".gemini/policies/mdmem.toml", policy, label=approval, is_essential=False),
        ]

    def instruction_files(self, target: Target) -> list[str]:
        import re

        named = child(target.json(_SETTINGS), "context").get("fileName")
        names = named if isinstance(named, list) else [named]
        files = [
            name for name in names if isinstance(name, str) and re.fullmatch(r"[\w./-]+\.md", name)
        ]
        return [*filter(None, [target.first_existing(*files)]), *files, "GEMINI.md"]


def _result(call: Json, part: Json) -> tuple[str, bool, str]:
    output = string(child(child(part, "functionResponse"), "response"), "output")
    output = output.partition("<hook_context>")[0].replace("Output: ", "", 1)
    return string(call, "id"), status_after(output, "\nExit Code: ") not in ("", "0"), output


HOST = Gemini()
