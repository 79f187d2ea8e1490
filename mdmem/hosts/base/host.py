"""All that can differ between hosts. The defaults are Claude Code's ways, which the others copy.

Every hook imports this module and its own host's. So a host imports `mdmem.hosts.settings`, which
is slow to load, only inside the methods that need it. The same goes for `re` and `json`.
"""

from __future__ import annotations

import os

from mdmem.files.paths import local_path
from mdmem.hosts.base.records import Entry, child, objects, string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from mdmem.files.locations import Locations
    from mdmem.hosts.base.records import Json, Past
    from mdmem.hosts.settings.parts import Part
    from mdmem.hosts.settings.target import Target

AGENTS = "AGENTS.md"
READ_ONLY_TOOLS = ("search", "read")
APPROVE_WRITING = "Approve `remember`, `update` and `forget` when it asks."
ONLY_AT_THE_ROOT = "If you start it in a subfolder, it does not load this project's hooks."
COMMON_EVENTS = {
    "SessionStart": "opening",
    "SubagentStart": "opening",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before tool",
    "PostToolUse": "tool",
    "Stop": "turn end",
    "PreCompact": "compaction",
    "SessionEnd": "closing",
}
_RUNS_FOLDER = "hosts"
_PATCH_KEYS = ("command", "cmd", "input", "patch", "patchText")
_PATCH_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


class ShellResult:
    def __init__(self, failed: bool | None, output: str, stderr: str = "") -> None:
        self.failed = failed  # None if the host does not say
        self.output = output  # all of it, with stderr
        self.stderr = stderr


class Host:
    title: str
    project_variable = "CLAUDE_PROJECT_DIR"  # names the project's folder, for hooks and servers
    shell_variables: tuple[str, ...] = ()  # set in the shell that its agent runs commands in

    @property
    def name(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    # Hooks

    events: Mapping[str, str] = {}  # those that `install` registers, each with its moment
    matchers: Mapping[str, str] = {}  # the tools that an event is registered for
    silent_events: tuple[str, ...] = ()  # which must be given neither context nor notices
    session_keys: tuple[str, ...] = ("session_id", "sessionId")
    reply_key = "last_assistant_message"
    has_agent_ids = True  # the events of a sub-agent say whose they are
    compaction_in_transcript = False  # no event confirms one, so ask `last_compaction`
    resume_drops_opening = False  # but keeps what other events gave
    posix_shell = "sh"

    def shells(self) -> list[str]:
        """It runs hooks in the first of these that is installed."""
        return ["pwsh", "powershell"] if os.name == "nt" else [self.posix_shell]

    def hook_script(self, command: str, payload: str, file: str) -> str:
        """What the shell runs, if the payload is not its input. PowerShell has it in `file`."""
        return ""

    def sender(self, payload: Json) -> str:
        """The name of the host that ran a hook which was installed for this one, if it is known."""
        return self.name

    def working_folder(self, payload: Json) -> str:
        return local_path(string(payload, "cwd") or os.environ.get(self.project_variable) or ".")

    def transcript_path(self, payload: Json) -> str:
        path = string(payload, "transcript_path")
        return path and local_path(path, self.working_folder(payload))

    def output(self, payload: Json, context: str, notice: str) -> list[Json]:
        """The lines to print, with text for the agent and a notice for the user.

        None of them may block a prompt or a tool, or make the agent take another turn.
        """
        output: Json = {}
        if context:
            name = event_name(payload)
            output["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": context}
        if notice:
            output["systemMessage"] = notice
        return [output] if output else []

    def holding_output(self, reason: str) -> Json:
        """Denies the call. To let one through, nothing is printed: "allow" would approve it."""
        denial = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **denial}}

    def task_output(self, tool_input: Json) -> Json:
        """Replaces the input of a delegating tool, and leaves its approval to the user."""
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": tool_input}}

    def shell_result(self, payload: Json) -> ShellResult:
        return read_result(payload.get("tool_response", payload.get("error")))

    def record_run(self, locations: Locations) -> None:
        """That it opened a conversation here: the only sign that it really runs its hooks."""
        from contextlib import suppress

        from mdmem.files.locations import private_folder

        with suppress(OSError):
            (private_folder(locations, _RUNS_FOLDER) / self.name).touch(mode=0o600)

    def last_run(self, locations: Locations) -> float | None:
        try:
            return (locations.private / _RUNS_FOLDER / self.name).lstat().st_mtime
        except OSError:
            return None

    # Tools. Their names are compared in lower case and without underscores.

    reading_tools: tuple[str, ...] = ("Read",)
    editing_tools: tuple[str, ...] = ("Edit", "Write", "apply_patch")
    shell_tools: tuple[str, ...] = ("Bash",)
    delegating_tools: tuple[str, ...] = ()  # only where a sub-agent's task fires no prompt hook
    path_keys: tuple[str, ...] = ("file_path", "filePath", "path")
    folder_key = "workdir"  # of a shell tool that is told where to run

    def edited_files(self, tool: object, tool_input: object) -> list[str]:
        """The paths that the call changes, as the host spelled them."""
        if _is_among(tool, self.editing_tools):
            return self._named_files(tool_input) or _patched_files(tool_input)
        return _patched_files(tool_input) if _is_among(tool, self.shell_tools) else []

    def touched_files(self, tool: object, tool_input: object) -> list[str]:
        """The paths that the call reads or changes."""
        if _is_among(tool, self.reading_tools):
            return self._named_files(tool_input)
        return self.edited_files(tool, tool_input)

    def shell_command(self, tool: object, tool_input: object) -> str:
        match tool_input if _is_among(tool, self.shell_tools) else None:
            case {"command": str(command)} | {"cmd": str(command)}:
                return command
            case {"command": [_, "-c" | "-lc", str(command)]}:
                return command
            case {"command": [*words]}:
                return " ".join(map(str, words))
        return ""

    def shell_folder(self, payload: Json) -> str:
        return string(child(payload, "tool_input"), self.folder_key)

    def is_delegating(self, tool: object) -> bool:
        return _is_among(tool, self.delegating_tools)

    def _named_files(self, tool_input: object) -> list[str]:
        """VS Code's tools may list several, under `replacements` or `files`."""
        fields = tool_input if isinstance(tool_input, dict) else {}
        edits = [fields, *objects(fields.get("replacements"))]
        listed = fields["files"] if isinstance(fields.get("files"), list) else []
        paths = [*(string(edit, *self.path_keys) for edit in edits), *listed]
        return list(dict.fromkeys(path for path in paths if path and isinstance(path, str)))

    # Transcripts

    def read_record(self, record: Json) -> Entry | None:
        """None if the record is not in this host's format."""
        return None

    def past_conversations(self, roots: list[str]) -> Iterable[Past]:
        """At least those that began in or below these folders. It reads nothing that was said."""
        return ()

    def stored_entries(self, past: Past) -> Iterable[Entry] | None:
        """None if the conversation is a file of records. Raises InvalidInputError."""
        return None

    def last_compaction(self, transcript: str) -> str:
        """Words that tell the latest compaction from any other, or none if there was none."""
        return ""

    def message(
        self, role: str, content: object, calls: list[Json], input_key: str, id_key: str = "id"
    ) -> Entry:
        """With the files that its tool calls edit, and the commands that they run."""
        edits, commands = [], []
        for call in calls:
            id, tool, tool_input = string(call, id_key), call.get("name"), call.get(input_key)
            edits += [(id, path) for path in self.edited_files(tool, tool_input)]
            if command := self.shell_command(tool, tool_input):
                commands.append((id, command))
        return Entry(role, content, edits=edits, commands=commands)

    # Installing

    approvals: tuple[str, ...] = ()  # left to give after a project's install
    user_approvals: tuple[str, ...] = ()
    limits: tuple[str, ...] = ()  # what the host makes impossible
    project_limits: tuple[str, ...] = ()  # those that `--user` lifts

    def user_folder(self) -> str:
        """The root of an install with `--user`."""
        raise NotImplementedError

    def settings(self, target: Target) -> list[Part]:
        """The first part must be one that no other host shares."""
        raise NotImplementedError

    def instruction_files(self, target: Target) -> list[str]:
        """The file that mdmem's instructions belong in, then others where they may be."""
        return [AGENTS]

    def needless_instructions(self, target: Target, file: str) -> list[str]:
        """The files in which the host would read them a second time, once they are in `file`."""
        return []

    def instruction_imports(self, target: Target) -> list[Part]:
        """What makes the host read that file, if it does not by itself."""
        return []

    def obstacles(self, target: Target) -> Iterable[str]:
        """The user's settings that keep a whole install from working, each with its remedy."""
        return ()


def event_name(payload: Json) -> str:
    return string(payload, "hook_event_name", "hookEventName")


def users_shell() -> list[str]:
    shell = os.environ.get("SHELL", "")
    return [shell] if os.name != "nt" and shell.endswith(("/bash", "/zsh")) else []


def read_result(result: object) -> ShellResult:
    """From a command's output alone, or from an object that holds it."""
    if not isinstance(result, dict):
        return ShellResult(None, result if isinstance(result, str) else "")
    output = "\n".join(
        filter(None, (string(result, key) for key in ("stdout", "stderr", "output")))
    )
    status = result.get("exit_code", result.get("exitCode"))
    if status is None and ("stdout" in result or "interrupted" in result):
        status = 0  # a host that sends this shape has another event for a failure
    failed = bool(status) if isinstance(status, int) else None
    return ShellResult(failed, output, string(result, "stderr"))


def status_after(output: str, *phrases: str) -> str:
    """The exit status, where a host adds it to the output in one of these phrases."""
    end = "\n" + output[-400:]
    place, phrase = max((end.rfind(phrase), phrase) for phrase in phrases)
    rest = end[place + len(phrase) :].removeprefix("-") if place >= 0 else ""
    return rest[: len(rest) - len(rest.lstrip("0123456789"))]


def _is_among(tool: object, names: tuple[str, ...]) -> bool:
    plain = [name.lower().replace("_", "") for name in names]
    return isinstance(tool, str) and tool.lower().replace("_", "") in plain


def _patched_files(tool_input: object) -> list[str]:
    if isinstance(tool_input, dict):
        tool_input = next((tool_input[key] for key in _PATCH_KEYS if key in tool_input), None)
    arguments = tool_input if isinstance(tool_input, list) else [tool_input]
    paths = (
        line.partition(":")[2].strip()
        for argument in arguments
        if isinstance(argument, str)
        for line in argument.split("\n")
        if line.startswith(_PATCH_HEADERS)
    )
    return list(dict.fromkeys(filter(None, paths)))
