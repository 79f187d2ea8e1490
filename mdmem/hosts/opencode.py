"""OpenCode. It has plugins in place of hooks, so opencode.js sends the events."""

from __future__ import annotations

import os

from mdmem.hosts.base.host import (
    AGENTS,
    COMMON_EVENTS,
    Host,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mdmem.hosts.settings.parts import Part
    from mdmem.hosts.settings.target import Target


class OpenCode(Host):
    title = "OpenCode"
    shell_variables = ("OPENCODE",)

    events = COMMON_EVENTS | {"PostCompact": "compaction"}

    def user_folder(self) -> str:
        return os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "opencode")

    def settings(self, target: Target) -> list[Part]:
        import json
        from importlib.resources import files

        from mdmem.hosts.settings.parts import OwnFile
        from mdmem.hosts.settings.server_entries import JsonServer

        store = target.dir_option
        arguments = ["--host", self.name, *(store if target.is_project else ["--user"])]
        plugin = files("mdmem.hosts").joinpath("opencode.js").read_text(encoding="utf-8")
        plugin = plugin.replace("ARGUMENTS = []", f"ARGUMENTS = {json.dumps(arguments)}")
        folder = ".opencode/" if target.is_project else ""
        return [
            OwnFile(f"{folder}plugins/mdmem.js", plugin, label="plugin"),
            JsonServer(
                target.first_existing("opencode.jsonc") or "opencode.json",
                "mcp",
                {"type": "local", "command": ["mdmem", "mcp", *store]},
                # OpenCode would add this itself, and so change a committed file.
                new_file='{\n  "$schema": "https://opencode.ai/config.json"\n}\n',
            ),
        ]

    def instruction_files(self, target: Target) -> list[str]:
        """It reads CLAUDE.md only where there is no AGENTS.md, so a new one would hide it."""
        return [target.first_existing(AGENTS, "CLAUDE.md") or AGENTS, AGENTS, "CLAUDE.md"]


HOST = OpenCode()
