"""OpenCode. It has plugins in place of hooks, so opencode.js sends the events."""

from __future__ import annotations

import os

from mdmem.files.errors import InvalidInputError
from mdmem.hosts.base.host import AGENTS, COMMON_EVENTS, Host
from mdmem.hosts.base.records import Entry, Past, child, parsed, paths_in, string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from mdmem.hosts.base.records import Json
    from mdmem.hosts.settings.parts import Part
    from mdmem.hosts.settings.target import Target

# A session with a parent is a sub-agent's.
_SESSIONS = "SELECT id, directory FROM session WHERE parent_id IS NULL ORDER BY id"
_PARTS = """
SELECT json_extract(message.data, '$.role'), part.data,
    strftime('%Y-%m-%dT%H:%M:%f', message.time_created / 1000.0, 'unixepoch')
FROM message JOIN part ON part.message_id = message.id
WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id
"""


class OpenCode(Host):
    title = "OpenCode"
    shell_variables = ("OPENCODE",)

    events = COMMON_EVENTS | {"PostCompact": "compaction"}

    def past_conversations(self, roots: list[str]) -> Iterator[Past]:
        folder = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
        for path in paths_in(folder, "opencode/opencode*.db"):
            try:
                yield from (Past(path, str(id), str(cwd)) for id, cwd in _rows(path, _SESSIONS))
            except InvalidInputError:
                yield Past(path)

    def stored_entries(self, past: Past) -> Iterator[Entry]:
        for role, data, time in _rows(past.path, _PARTS, past.id):
            if isinstance(part := parsed(str(data)), dict):
                entry = self._entry(str(role), part)
                entry.time = str(time)
                yield entry

    def _entry(self, role: str, part: Json) -> Entry:
        if role == "user":
            part["text"] = _unquoted(string(part, "text"))
        if part.get("type") != "tool":
            return Entry() if part.get("synthetic") else Entry(role, [part])
        state = child(part, "state")
        entry = self.message(role, None, [{**state, "name": part.get("tool")}], "input")
        if isinstance(status := child(state, "metadata").get("exit"), int):
            entry.results = [("", status != 0, string(state, "output"))]
        return entry

    def user_folder(self) -> str:
        return os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "opencode")

    def settings(self, target: Target) -> list[Part]:
        import json
        from importlib.resources import files

        from mdmem.hosts.settings.parts import JsonServer, OwnFile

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


def _unquoted(prompt: str) -> str:
    """`opencode run` puts quotes around an argument with a space, and escapes those inside."""
    is_quoted = prompt[:1] == prompt[-1:] == '"' and '"' not in prompt[1:-1].replace('\\"', "")
    return prompt[1:-1].replace('\\"', '"') if is_quoted else prompt


def _rows(path: str, query: str, *values: str) -> Iterator[Any]:
    import sqlite3
    from contextlib import closing
    from pathlib import Path

    # Even a read-only connection would make the log's files, if OpenCode has not.
    mode = "mode=ro" if os.path.exists(f"{path}-wal") else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{Path(path).absolute().as_uri()}?{mode}", uri=True)) as db:
            yield from db.execute(query, values)
    except sqlite3.Error as error:
        raise InvalidInputError(f"Cannot read {path}: {error}.") from error


HOST = OpenCode()
