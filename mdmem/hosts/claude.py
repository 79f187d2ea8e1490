"""Claude Code."""

from __future__ import annotations

import os

from mdmem.hosts.base.host import (
    AGENTS,
    APPROVE_WRITING,
    COMMON_EVENTS,
    ONLY_AT_THE_ROOT,
    READ_ONLY_TOOLS,
    Host,
    event_name,
)
from mdmem.hosts.base.records import Entry, Past, child, objects, paths_in, string, texts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from mdmem.hosts.base.records import Json
    from mdmem.hosts.settings.parts import Part
    from mdmem.hosts.settings.target import Target

_OWN_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")
_RULE_FILE = ".claude/rules/mdmem.md"
_BOOKKEEPING = ("summary", "system", "queue-operation", "file-history-snapshot")
_LONGEST_SLUG = 200  # a longer one is cut there, and gets a hash
_REFUSED = "The user doesn't want to"
_NEVER_RAN = (
    _REFUSED,
    "<tool_use_error>",
    "[Request interrupted",
    "PreToolUse",
    "Hook ",
    "Permission to",
)


class Claude(Host):
    title = "Claude Code"
    shell_variables = ("CLAUDECODE",)

    events = COMMON_EVENTS | {"PostToolUseFailure": "tool", "PostCompact": "compaction"}
    matchers = {
        "PreToolUse": "Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell|Agent|Task",
        "PostToolUse": "Read|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell",
        "PostToolUseFailure": "Bash|PowerShell",
    }
    reading_tools = ("Read", "NotebookRead")
    editing_tools = ("Edit", "MultiEdit", "Write", "NotebookEdit")
    shell_tools = ("Bash", "PowerShell")
    delegating_tools = ("Agent", "Task")
    path_keys = (*Host.path_keys, "notebook_path")

    approvals = (
        "Trust the folder.",
        'Choose to use the mdmem server; the dialog\'s default is "Continue without".',
        APPROVE_WRITING,
    )
    user_approvals = (APPROVE_WRITING,)
    project_limits = (ONLY_AT_THE_ROOT,)

    def sender(self, payload: Json) -> str:
        """Cursor, VS Code and Copilot CLI also run the hooks in Claude Code's settings."""
        if "cursor_version" in payload or "conversation_id" in payload:
            return "cursor"
        if "timestamp" in payload and event_name(payload) in COMMON_EVENTS:
            return "copilot"
        return self.name if "hook_event_name" in payload else ""

    def read_record(self, record: Json) -> Entry | None:
        kind = string(record, "type")
        if kind in _BOOKKEEPING:
            return Entry()
        if kind != "attachment" and not (kind in ("user", "assistant") and "message" in record):
            return None
        if record.get("isSidechain"):
            return Entry()
        entry = self._entry(record)
        entry.id = string(record, "uuid")
        entry.about.update(
            session=string(record, "sessionId"),
            branch=string(record, "gitBranch"),
            cwd=string(record, "cwd"),
        )
        return entry

    def _entry(self, record: Json) -> Entry:
        message, attachment = child(record, "message"), child(record, "attachment")
        content = message.get("content")
        if record.get("isCompactSummary"):
            return Entry(summary="\n".join(texts(content)))
        if _by_machine(record) or _by_machine(attachment) or message.get("model") == "<synthetic>":
            return Entry()
        if attachment.get("type") == "queued_command":
            is_typed = attachment.get("commandMode", "prompt") == "prompt"
            return Entry("user", attachment.get("prompt")) if is_typed else Entry()
        blocks = objects(content)
        calls = [block for block in blocks if block.get("type") == "tool_use"]
        entry = self.message(record["type"], content, calls, "input")
        entry.failed_calls = [
            string(each, "tool_use_id") for each in blocks if each.get("is_error")
        ]
        if record["type"] == "user" and "".join(entry.texts[:1]).startswith("<command-"):
            entry.aside = entry.texts[0].partition("<command-args>")[2].partition("</command-")[0]
        for block in blocks:
            output = "\n".join(texts(block.get("content")))
            if block.get("is_error") and output.startswith(_REFUSED):
                entry.aside = output.partition("the user said:")[2]
            elif block.get("type") == "tool_result" and not output.startswith(_NEVER_RAN):
                result = string(block, "tool_use_id"), bool(block.get("is_error")), output
                entry.results = [*entry.results, result]
        return entry

    def past_conversations(self, roots: list[str]) -> Iterator[Past]:
        """A subfolder's name and a neighbour's look alike: app/old and app-old are both app-old."""
        slugs = {project_slug(root): root for root in roots}
        projects = os.path.join(self.user_folder(), "projects")
        paths = {path for slug in slugs for path in paths_in(projects, f"{slug}*/*.jsonl")}
        for path in sorted(paths):
            folder, file = os.path.split(path)
            yield Past(path, file.removesuffix(".jsonl"), slugs.get(os.path.basename(folder), ""))

    def shells(self) -> list[str]:
        """On Windows it takes PowerShell only where there is no Git Bash."""
        from mdmem.files.shell import find_program

        if os.name != "nt":
            return super().shells()
        beside_git = os.path.normpath(f"{find_program('git')}/../../bin/bash.exe")
        return [os.environ.get("CLAUDE_CODE_GIT_BASH_PATH") or beside_git, *super().shells()]

    def user_folder(self) -> str:
        return os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"

    def settings(self, target: Target) -> list[Part]:
        from mdmem.hosts.settings.hook_entries import Hooks, only_command
        from mdmem.hosts.settings.parts import ListItems, plugin_manifest, shared_server

        def hooks(file: str) -> Part:
            # They run wherever the agent last changed directory to.
            command = only_command(self.name, target, "${CLAUDE_PROJECT_DIR:-.}/")
            return Hooks(file, self.events, self.matchers, {"command": command})

        def allowed(file: str, server: str) -> Part:
            tools = [f"mcp__{server}__{tool}" for tool in READ_ONLY_TOOLS]
            label = "approval of search and read"
            return ListItems(file, "permissions", "allow", tools, label=label, is_essential=False)

        if target.is_project:
            file = ".claude/settings.json"
            return [hooks(file), allowed(file, "mdmem"), shared_server(".mcp.json", target)]
        # A plugin under skills/ loads by itself; any other needs a marketplace.
        return [
            hooks("skills/mdmem/hooks/hooks.json"),
            plugin_manifest("skills/mdmem/.claude-plugin/plugin.json", self.name, "plugin"),
            shared_server("skills/mdmem/.mcp.json", target),
            allowed("settings.json", "plugin_mdmem_mdmem"),
        ]

    def instruction_files(self, target: Target) -> list[str]:
        """AGENTS.md is every host's, so it is used only if the block is there already."""
        from mdmem.files.project_file import has_block

        own = target.first_existing(*_OWN_FILES) or _OWN_FILES[0]
        if self._reads_agents_file(target):
            taught = (f for f in (AGENTS, own) if has_block(target.text(f), "instructions"))
            own = next(taught, _RULE_FILE)
        return [own, *_OWN_FILES, AGENTS, _RULE_FILE]

    def needless_instructions(self, target: Target, file: str) -> list[str]:
        return [_RULE_FILE] if file == AGENTS and self._reads_agents_file(target) else []

    def _reads_agents_file(self, target: Target) -> bool:
        import re

        own = target.first_existing(*_OWN_FILES) or _OWN_FILES[0]
        by_hand = re.search(r"(?<!\S)@(?:\.\.?/)?AGENTS\.md(?!\S)", target.text(own))
        is_link = os.path.realpath(target.root / own) == os.path.realpath(target.root / AGENTS)
        return bool(by_hand or is_link or self.instruction_imports(target))

    def instruction_imports(self, target: Target) -> list[Part]:
        """It reads AGENTS.md only where there is no CLAUDE.md, or through an import."""
        from mdmem.hosts.settings.parts import FileImport

        part = FileImport(_OWN_FILES[0], AGENTS, label=f"import of {AGENTS}")
        if own := target.first_existing(*_OWN_FILES):
            return [part] if own == part.file and part.is_in(target.text(own)) else []
        return [part] if (target.root / AGENTS).is_file() else []

    def obstacles(self, target: Target) -> Iterator[str]:
        folder = ".claude/" if target.is_project else ""
        for file in (f"{folder}settings.json", f"{folder}settings.local.json"):
            if target.json(file).get("disableAllHooks") is True:
                yield f"disableAllHooks is true in {file}, so no hook runs. Remove it."


def project_slug(folder: str) -> str:
    """As JavaScript counts, an emoji is two characters."""
    plain = (c if c.isascii() and c.isalnum() else "-" * (1 + (c > "\uffff")) for c in folder)
    return "".join(plain)[:_LONGEST_SLUG]


def _by_machine(record: Json) -> bool:
    return bool(record.get("isMeta")) or child(record, "origin").get("kind", "human") != "human"


HOST = Claude()
