"""The entry that tells a host how to start `mdmem mcp`, in JSON or TOML."""

import re
import tomllib
from contextlib import suppress
from typing import Any, NamedTuple

import tomlkit

from mdmem.files.errors import InvalidInputError
from mdmem.files.project_file import BOM, appended, bom_of, cut
from mdmem.hosts.settings import json_text
from mdmem.hosts.settings.parts import pruned, section
from mdmem.text.lines import newline_of

NAME = "mdmem"
_TABLE = "mcp_servers"
_WAIT_KEY = "mcp_optional_startup_grace_ms"
_WAIT_LINE = f"{_WAIT_KEY} = 5000 # time for mdmem's server to start"
_OWN_HEADER = re.compile(rf"""\s*\[\s*{_TABLE}\s*\.\s*["']?{NAME}["']?\s*[.\]]""")


def server_entry(store: str | None) -> dict[str, Any]:
    return {"command": "mdmem", "args": ["mcp", *(["--dir", store] if store else [])]}


class JsonServer(NamedTuple):
    file: str
    key: str
    entry: dict[str, Any]
    new_file: str = ""  # what a file starts as
    label: str = "MCP server"
    is_essential: bool = True

    def added(self, content: str) -> str:
        found = section(content, self.key).get(NAME)
        if found is None:
            return json_text.with_value(content or self.new_file, [self.key, NAME], self.entry)
        for key, value in _upgrades(found, self.entry).items():
            content = json_text.with_value(content, [self.key, NAME, key], value)
        return content

    def removed(self, content: str) -> str:
        if not _is_installed(section(content, self.key).get(NAME)):
            return content
        return pruned(json_text.without(content, [self.key, NAME]), self.key)

    def customised(self, content: str) -> list[str]:
        return _customised(section(content, self.key).get(NAME))


class TomlServer(NamedTuple):
    """The table is added and cut as text: tomlkit would drop the comments that follow it."""

    file: str
    entry: dict[str, Any]
    label: str = "MCP server"
    is_essential: bool = True

    def added(self, content: str) -> str:
        settings = _settings(content)
        found = settings[_TABLE].get(NAME)
        if found is None:
            table = tomlkit.dumps({_TABLE: {NAME: self.entry}}).strip()
            settings[_TABLE][NAME] = self.entry
            return _verified(appended(content, table.replace("\n", newline_of(content))), settings)
        if upgrades := _upgrades(found, self.entry):
            text = content.removeprefix(BOM)
            start, end = _own_lines(text) or (0, len(text.rstrip()))
            document: Any = tomlkit.parse(text[start:end].replace("\r\n", "\n") + "\n")
            document[_TABLE][NAME].update(upgrades)
            table = tomlkit.dumps(document).rstrip("\n").replace("\n", newline_of(text))
            return bom_of(content) + text[:start] + table + text[end:]
        return content

    def removed(self, content: str) -> str:
        settings = _settings(content)
        if not _is_installed(settings[_TABLE].pop(NAME, None)):
            return content
        text = content.removeprefix(BOM)
        if span := _own_lines(text):
            text = cut(text, *span)
        return _verified(bom_of(content) + text, settings)

    def customised(self, content: str) -> list[str]:
        return _customised(_settings(content)[_TABLE].get(NAME))


class StartupWait(NamedTuple):
    """Codex waits one second for servers, and then sends its first request without their tools.

    `required = true` would wait too, but stops Codex from starting for a teammate without mdmem.
    """

    file: str
    label: str = "start-up wait"
    is_essential: bool = False

    def added(self, content: str) -> str:
        if _WAIT_KEY in _settings(content):
            return content
        # A top-level key must come before the first table, and an editor's `#:schema` before that.
        first_lines = re.match(rf"{BOM}?(?:#:.*\n)*", content)
        start = first_lines.end() if first_lines else 0
        return content[:start] + _WAIT_LINE + newline_of(content) + content[start:]

    def removed(self, content: str) -> str:
        return re.sub(rf"{re.escape(_WAIT_LINE)}\r?\n?", "", content, count=1)

    def customised(self, content: str) -> list[str]:
        return []


def _is_installed(entry: Any) -> bool:
    """As `install` writes it, for this store or another. Further keys are the user's to add."""
    match entry:
        case {"command": "mdmem", "args": ["mcp"] | ["mcp", "--dir", str()]}:
            return True
        case {"command": ["mdmem", "mcp"] | ["mdmem", "mcp", "--dir", str()]}:
            return True
    return False


def _upgrades(entry: Any, wanted: dict[str, Any]) -> dict[str, Any]:
    """A changed command, and the keys that are missing. Other values are the user's."""
    if not _is_installed(entry):
        return {}
    return {
        key: value
        for key, value in wanted.items()
        if key not in entry or (key in ("command", "args") and entry[key] != value)
    }


def _customised(entry: Any) -> list[str]:
    if entry is None or _is_installed(entry):
        return []
    match entry:
        case {"command": command, "args": [*arguments]}:
            return [" ".join(map(str, [command, *arguments]))]
        case {"command": [*words]}:
            return [" ".join(map(str, words))]
        case {"command": command} | {"url": command}:
            return [str(command)]
    return ["an entry with no command"]


def _settings(content: str) -> dict[str, Any]:
    try:
        settings = tomllib.loads(content.removeprefix(BOM))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InvalidInputError(f"It is not valid TOML: {error}.") from None
    if not isinstance(settings.setdefault(_TABLE, {}), dict):
        raise InvalidInputError(f"{_TABLE} must be a table.")
    return settings


def _verified(content: str, expected: dict[str, Any]) -> str:
    with suppress(InvalidInputError):
        if _settings(content) == expected:
            return content
    raise InvalidInputError(f"Its servers are not written as one [{_TABLE}.NAME] table each.")


def _own_lines(text: str) -> tuple[int, int] | None:
    """From the table's header to the end of its last key, with any tables inside it."""
    span = None
    for line in re.finditer(r"[^\r\n]+", text):
        first = line[0].lstrip()[:1]
        if _OWN_HEADER.match(line[0]) or (span and first not in ("", "#", "[")):
            span = (span[0] if span else line.start(), line.end())
        elif span and first == "[":
            break
    return span
