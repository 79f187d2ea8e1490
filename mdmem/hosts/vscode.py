"""VS Code's own list of MCP servers. Its hooks and instruction files are Copilot's."""

from __future__ import annotations

import os

from mdmem.hosts import copilot
from mdmem.hosts.base.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mdmem.hosts.settings.parts import Part
    from mdmem.hosts.settings.target import Target

_APPROVAL = 'In VS Code, run "MCP: List Servers", start mdmem, and trust it when asked.'


class VsCode(Host):
    title = "VS Code"

    approvals = (_APPROVAL, "For hooks too, run `mdmem install copilot`.")
    user_approvals = (_APPROVAL, "For hooks too, run `mdmem install copilot --user`.")

    def user_folder(self) -> str:
        import platformdirs

        return os.path.join(platformdirs.user_config_dir("Code", False, roaming=True), "User")

    def settings(self, target: Target) -> list[Part]:
        from mdmem.hosts.settings.parts import JsonServer, server_entry

        file = ".vscode/mcp.json" if target.is_project else "mcp.json"
        return [JsonServer(file, "servers", {"type": "stdio", **server_entry(target)})]

    def instruction_files(self, target: Target) -> list[str]:
        return copilot.HOST.instruction_files(target)


HOST = VsCode()
