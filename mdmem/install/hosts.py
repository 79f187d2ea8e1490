"""Each host's files, approvals and limits. Its events and output shape are in protocols.py."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import platformdirs

from mdmem.hosts.settings import instructions as guide
from mdmem.hosts.settings import json_text
from mdmem.hosts.settings.hook_entries import CLAUDES_ROOT, GITS_ROOT, POSIX, POWERSHELL, Hooks
from mdmem.hosts.settings.parts import WRITTEN_BY, AllowedTools, OwnFile, Part
from mdmem.hosts.settings.server_entries import JsonServer, StartupWait, TomlServer, server_entry
from mdmem.hosts.settings.target import AnyTarget, Target, UserTarget, readable

_HOOK_SECONDS = 10  # a hook gives up after two by itself; this allows for a slow shell
_READ_ONLY_TOOLS = ("search", "read")


class Host(NamedTuple):
    name: str
    title: str
    settings: Callable[[AnyTarget], list[Part]]  # the first is one that no other host shares
    user_folder: Callable[[], str]
    guide_files: Callable[[Target], list[str]]
    approvals: tuple[str, ...]  # left to give after a project's install
    user_approvals: tuple[str, ...] = ()
    limits: tuple[str, ...] = ()  # what the host makes impossible
    project_limits: tuple[str, ...] = ()  # those that `--user` lifts
    obstacles: Callable[[AnyTarget], Iterable[str]] = lambda target: ()

    def user_target(self) -> UserTarget:
        return UserTarget(Path(os.path.realpath(os.path.expanduser(self.user_folder()))))

    def parts(self, target: AnyTarget) -> list[Part]:
        """Instructions name a store, so only a project gets them."""
        parts = self.settings(target)
        if isinstance(target, Target):
            if self.guide_files is guide.claude_files and guide.claude_needs_import(target):
                parts.append(guide.AgentsImport())
            parts.append(guide.Guide(self.guide_files(target)[0], target.store))
        return parts

    def next_steps(self, target: AnyTarget) -> list[str]:
        approvals = self.approvals if isinstance(target, Target) else self.user_approvals
        return [f"Start {self.title} anew.", *approvals]

    def notes(self, target: AnyTarget) -> list[str]:
        if isinstance(target, UserTarget) or not self.project_limits:
            return list(self.limits)
        remedy = f"`mdmem install {self.name} --user` has no such limit."
        return [" ".join([*self.project_limits, remedy]), *self.limits]


def _command(form: str, host: str, target: AnyTarget, root: str = "") -> str:
    """`root` leads to the project's root from wherever the host runs its hooks."""
    if isinstance(target, UserTarget):
        return form.replace("{}", f"--host {host} --user")
    if root == GITS_ROOT and not target.locations.checkout:
        root = ""
    store = f' --dir "{root}{target.named_store}"' if target.named_store else ""
    return form.replace("{}", f"--host {host}{store}")


def _only_command(host: str, target: AnyTarget) -> str:
    """For a host with no Windows field. Only one person's own settings can suit their system."""
    is_windows = isinstance(target, UserTarget) and os.name == "nt"
    return _command(POWERSHELL if is_windows else POSIX, host, target)


def _shared_server(file: str, target: AnyTarget) -> JsonServer:
    """Claude Code, Copilot CLI and VS Code all read .mcp.json. The keys turn tool search off."""
    entry = {"type": "stdio", **server_entry(target.named_store)}
    return JsonServer(file, "mcpServers", {**entry, "alwaysLoad": True, "deferTools": "never"})


def _manifest(file: str, host: str, label: str, **more: object) -> OwnFile:
    description = f"Memory for coding agents. {WRITTEN_BY} {host} --user`."
    manifest = {"name": "mdmem", "version": "1.0.0", "description": description, **more}
    return OwnFile(file, json.dumps(manifest, indent=2) + "\n", label)


def _claude(target: AnyTarget) -> list[Part]:
    def hooks(file: str) -> Hooks:
        # They run wherever the agent last changed directory to, and on Windows in Git Bash.
        command = _command(POSIX, "claude", target, CLAUDES_ROOT)
        return Hooks(file, "claude", {"command": command}, _HOOK_SECONDS)

    def allowed(file: str, server: str) -> AllowedTools:
        return AllowedTools(file, tuple(f"mcp__{server}__{tool}" for tool in _READ_ONLY_TOOLS))

    if isinstance(target, Target):
        settings = ".claude/settings.json"
        return [hooks(settings), allowed(settings, "mdmem"), _shared_server(".mcp.json", target)]
    # A plugin under skills/ loads by itself; any other needs a marketplace.
    return [
        hooks("skills/mdmem/hooks/hooks.json"),
        _manifest("skills/mdmem/.claude-plugin/plugin.json", "claude", "plugin"),
        _shared_server("skills/mdmem/.mcp.json", target),
        allowed("settings.json", "plugin_mdmem_mdmem"),
    ]


def _claude_obstacles(target: AnyTarget) -> Iterator[str]:
    folder = ".claude/" if isinstance(target, Target) else ""
    for file in (f"{folder}settings.json", f"{folder}settings.local.json"):
        with suppress(json.JSONDecodeError):
            match json_text.loads(readable(target, file)):
                case {"disableAllHooks": True}:
                    yield f"disableAllHooks is true in {file}, so no hook runs. Remove it."


def _codex(target: AnyTarget) -> list[Part]:
    folder = ".codex/" if isinstance(target, Target) else ""
    commands = {
        "command": _command(POSIX, "codex", target, GITS_ROOT),
        "commandWindows": _command(POWERSHELL, "codex", target, GITS_ROOT),
    }
    server = {**server_entry(target.named_store), "omit_tools_from": ["deferred"]}
    return [
        # Three seconds is the most that it allows at the end.
        Hooks(f"{folder}hooks.json", "codex", commands, _HOOK_SECONDS, {"SessionEnd": 3}),
        TomlServer(f"{folder}config.toml", server),
        StartupWait(f"{folder}config.toml"),
    ]


def _codex_obstacles(target: AnyTarget) -> Iterator[str]:
    override = "AGENTS.override.md"
    is_overridden = isinstance(target, Target) and (target.root / override).exists()
    if is_overridden and "mdmem:instructions" not in readable(target, override):
        yield f"Codex reads {override}, not AGENTS.md. Copy mdmem's block there."


def _gemini(target: AnyTarget) -> list[Part]:
    fields = {"name": "mdmem", "command": _only_command("gemini", target)}
    hooks = Hooks(guide.GEMINI_SETTINGS, "gemini", fields, timeout=_HOOK_SECONDS * 1000)
    server = server_entry(target.named_store)
    if isinstance(target, Target):
        return [hooks, JsonServer(guide.GEMINI_SETTINGS, "mcpServers", server)]
    rules = [
        f'\n[[rule]]\nmcpName = "mdmem"\ntoolName = "{tool}"\ndecision = "allow"\npriority = 100\n'
        for tool in _READ_ONLY_TOOLS
    ]
    policy = f"# {WRITTEN_BY} gemini --user`.\n" + "".join(rules)
    manifest = ".gemini/extensions/mdmem/gemini-extension.json"
    return [
        hooks._replace(file=".gemini/extensions/mdmem/hooks/hooks.json"),
        _manifest(manifest, "gemini", "extension with MCP server", mcpServers={"mdmem": server}),
        OwnFile(".gemini/policies/mdmem.toml", policy, "approval of search and read", False),
    ]


def _copilot(target: AnyTarget) -> list[Part]:
    windows = _command(POWERSHELL, "copilot", target, GITS_ROOT)
    command = _command(POSIX, "copilot", target, GITS_ROOT)
    fields = {"command": command, "powershell": windows, "windows": windows}
    hooks = Hooks(".github/hooks/mdmem.json", "copilot", fields, _HOOK_SECONDS, is_flat=True)
    if isinstance(target, Target):
        return [hooks, _shared_server(".mcp.json", target)]
    return [hooks._replace(file="hooks/mdmem.json"), _shared_server("mcp-config.json", target)]


def _cursor(target: AnyTarget) -> list[Part]:
    folder = ".cursor/" if isinstance(target, Target) else ""
    # Cursor does not promise to start a server in the project's folder.
    place = {"env": {"CURSOR_PROJECT_DIR": "${workspaceFolder}"}}
    server = {"type": "stdio", **server_entry(target.named_store), **place}
    fields = {"command": _only_command("cursor", target)}
    hooks = Hooks(f"{folder}hooks.json", "cursor", fields, _HOOK_SECONDS, is_flat=True)
    return [
        hooks._replace(is_essential=False),  # earlier versions installed only the server
        JsonServer(f"{folder}mcp.json", "mcpServers", server),
    ]


def _vscode(target: AnyTarget) -> list[Part]:
    file = ".vscode/mcp.json" if isinstance(target, Target) else "mcp.json"
    return [JsonServer(file, "servers", {"type": "stdio", **server_entry(target.named_store)})]


def _opencode(target: AnyTarget) -> list[Part]:
    store = ["--dir", target.named_store] if target.named_store else []
    arguments = ["--host", "opencode", *(store if isinstance(target, Target) else ["--user"])]
    plugin = files(__package__).joinpath("opencode_plugin.js").read_text(encoding="utf-8")
    plugin = plugin.replace("ARGUMENTS = []", f"ARGUMENTS = {json.dumps(arguments)}")
    folder = ".opencode/" if isinstance(target, Target) else ""
    has_comments = (target.root / "opencode.jsonc").exists()
    return [
        OwnFile(f"{folder}plugins/mdmem.js", plugin, "plugin"),
        JsonServer(
            "opencode.jsonc" if has_comments else "opencode.json",
            "mcp",
            {"type": "local", "command": ["mdmem", "mcp", *store]},
            # OpenCode would add this itself, and so change a committed file.
            new_file='{\n  "$schema": "https://opencode.ai/config.json"\n}\n',
        ),
    ]


_ONLY_AT_THE_ROOT = "Started in a subfolder, it does not load this project's hooks."
_CODEX_APPROVALS = (
    "Approve mdmem's hooks under /hooks. Until then Codex skips them, and `codex exec` is silent.",
    "Approve `update` and `forget` when it asks; `codex exec` cancels them.",
)
_CURSOR_APPROVAL = "Turn on the mdmem server in Cursor's MCP settings, and approve its tools."
_VSCODE_APPROVAL = 'In VS Code, run "MCP: List Servers", start mdmem, and trust it when asked.'
_WRITING_TOOLS = "Approve `remember`, `update` and `forget` when it asks."
_ALL = (
    Host(
        "claude",
        "Claude Code",
        _claude,
        lambda: os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude",
        guide.claude_files,
        approvals=(
            "Trust the folder.",
            'Choose to use the mdmem server; the dialog\'s default is "Continue without".',
            _WRITING_TOOLS,
        ),
        user_approvals=(_WRITING_TOOLS,),
        project_limits=(_ONLY_AT_THE_ROOT,),
        obstacles=_claude_obstacles,
    ),
    Host(
        "codex",
        "Codex",
        _codex,
        lambda: os.environ.get("CODEX_HOME") or "~/.codex",
        guide.agents_files,
        approvals=("Trust the project.", *_CODEX_APPROVALS),
        user_approvals=_CODEX_APPROVALS,
        limits=(
            "Its daemon keeps the PATH that it started with. If mdmem came later, run "
            "`codex app-server daemon restart`.",
            "Its sandbox makes .git read-only, so private notes and `forget` need the MCP tools.",
        ),
        obstacles=_codex_obstacles,
    ),
    Host(
        "gemini",
        "Gemini CLI",
        _gemini,
        lambda: os.environ.get("GEMINI_CLI_HOME") or "~",
        guide.gemini_files,
        approvals=(
            "Trust the folder; until then, `gemini -p` exits with 55.",
            "Approve each mdmem tool when it asks.",
        ),
        user_approvals=(_WRITING_TOOLS,),
        limits=("It hands the model < and > in a memory as &lt; and &gt;.",),
        project_limits=(
            _ONLY_AT_THE_ROOT,
            "A project cannot approve `search` and `read`, so `gemini -p` lists no mdmem tools.",
        ),
    ),
    Host(
        "copilot",
        "Copilot",
        _copilot,
        lambda: os.environ.get("COPILOT_HOME") or "~/.copilot",
        guide.copilot_files,
        approvals=("Trust the folder.", _WRITING_TOOLS, _VSCODE_APPROVAL),
        user_approvals=(_WRITING_TOOLS, "For tools in VS Code, run `mdmem install vscode --user`."),
    ),
    Host(
        "cursor",
        "Cursor",
        _cursor,
        lambda: "~/.cursor",
        guide.agents_files,
        approvals=("Trust the workspace.", _CURSOR_APPROVAL),
        user_approvals=(_CURSOR_APPROVAL,),
        limits=("Its hooks cannot add to a sub-agent's start or a failed tool, or show a notice.",),
    ),
    Host(
        "vscode",
        "VS Code",
        _vscode,
        lambda: os.path.join(platformdirs.user_config_dir("Code", False, roaming=True), "User"),
        guide.copilot_files,
        approvals=(_VSCODE_APPROVAL, "For hooks too, run `mdmem install copilot`."),
        user_approvals=(_VSCODE_APPROVAL, "For hooks too, run `mdmem install copilot --user`."),
    ),
    Host(
        "opencode",
        "OpenCode",
        _opencode,
        lambda: os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "opencode"),
        guide.opencode_files,
        approvals=(),
    ),
)
HOSTS = {host.name: host for host in _ALL}
