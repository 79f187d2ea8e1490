"""The entry that tells a host how to start `mdmem mcp`, in JSON or TOML."""

import re
import tomllib
from abc import abstractmethod
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from typing import Any

import tomlkit

from mdmem.files.errors import InvalidInputError
from mdmem.files.project_file import BOM, appended, bom_of, cut
from mdmem.hosts.settings import json_text
from mdmem.hosts.settings.parts import Part
from mdmem.hosts.settings.target import Target
from mdmem.text.lines import newline_of

NAME = "mdmem"


def server_entry(target: Target) -> dict[str, Any]:
    return {"command": "mdmem", "args": ["mcp", *target.dir_option]}


def shared_server(file: str, target: Target) -> Part:
    """The entry for .mcp.json, which several hosts read. The last keys turn tool search off."""
    entry = {"type": "stdio", **server_entry(target), "alwaysLoad": True, "deferTools": "never"}
    return JsonServer(file, "mcpServers", entry)


@dataclass
class _Server(Part):
    section: str  # the key that holds all servers
    entry: dict[str, Any]
    _: KW_ONLY
    label: str = "MCP server"

    @abstractmethod
    def _found(self, content: str) -> Any: ...

    @abstractmethod
    def _with_entry(self, content: str, entry: dict[str, Any]) -> str:
        """In place of the earlier entry, if there is one."""

    def added(self, content: str) -> str:
        """An entry that is out of date is written anew, with the user's own values."""
        if (found := self._found(content)) is None:
            return self._with_entry(content, self.entry)
        if not _is_installed(found):
            return content
        own = {key: value for key, value in found.items() if key not in ("command", "args")}
        entry = self.entry | own
        return content if entry == found else self._with_entry(content, entry)

    def customised(self, content: str) -> list[str]:
        entry = self._found(content)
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


@dataclass
class JsonServer(_Server):
    new_file: str = ""  # what a file starts as

    def _found(self, content: str) -> Any:
        return json_text.section(content, self.section).get(NAME)

    def _with_entry(self, content: str, entry: dict[str, Any]) -> str:
        content = self.removed(content)
        return json_text.with_value(content or self.new_file, [self.section, NAME], entry)

    def removed(self, content: str) -> str:
        if not _is_installed(self._found(content)):
            return content
        return json_text.pruned(json_text.without(content, [self.section, NAME]), self.section)


class TomlServer(_Server):
    """The table is added and cut as text: tomlkit would drop the comments that follow it."""

    def _found(self, content: str) -> Any:
        return self._settings(content)[self.section].get(NAME)

    def _with_entry(self, content: str, entry: dict[str, Any]) -> str:
        settings = self._settings(content)
        settings[self.section][NAME] = entry
        table = tomlkit.dumps({self.section: {NAME: entry}}).strip()
        table, text = table.replace("\n", newline_of(content)), content.removeprefix(BOM)
        span = self._own_lines(text)
        text = text[: span[0]] + table + text[span[1] :] if span else appended(text, table)
        return self._verified(bom_of(content) + text, settings)

    def removed(self, content: str) -> str:
        settings = self._settings(content)
        if not _is_installed(settings[self.section].pop(NAME, None)):
            return content
        text = content.removeprefix(BOM)
        if span := self._own_lines(text):
            text = cut(text, *span)
        return self._verified(bom_of(content) + text, settings)

    def _settings(self, content: str) -> dict[str, Any]:
        settings = _toml(content)
        if not isinstance(settings.setdefault(self.section, {}), dict):
            raise InvalidInputError(f"{self.section} must be a table.")
        return settings

    def _verified(self, content: str, expected: dict[str, Any]) -> str:
        with suppress(InvalidInputError):
            if self._settings(content) == expected:
                return content
        raise InvalidInputError(
            f"Its servers are not written as one [{self.section}.NAME] table each."
        )

    def _own_lines(self, text: str) -> tuple[int, int] | None:
        """From the table's header to the end of its last key, with any tables inside it."""
        header = rf"""\s*\[\s*{self.section}\s*\.\s*["']?{NAME}["']?\s*[.\]]"""
        span = None
        for line in re.finditer(r"[^\r\n]+", text):
            first = line[0].lstrip()[:1]
            if re.match(header, line[0]) or (span and first not in ("", "#", "[")):
                span = (span[0] if span else line.start(), line.end())
            elif span and first == "[":
                break
        return span


@dataclass
class TomlLine(Part):
    """A top-level setting, unless the user has set it."""

    line: str

    def added(self, content: str) -> str:
        if _toml(self.line).keys() <= _toml(content).keys():
            return content
        # A top-level key must come before the first table, and an editor's `#:schema` before that.
        first_lines = re.match(rf"{BOM}?(?:#:.*\n)*", content)
        start = first_lines.end() if first_lines else 0
        return content[:start] + self.line + newline_of(content) + content[start:]

    def removed(self, content: str) -> str:
        return re.sub(rf"{re.escape(self.line)}\r?\n?", "", content, count=1)


def _is_installed(entry: Any) -> bool:
    """As `install` writes it, for this store or another. Further keys are the user's to add."""
    match entry:
        case {"command": "mdmem", "args": ["mcp"] | ["mcp", "--dir", str()]}:
            return True
        case {"command": ["mdmem", "mcp"] | ["mdmem", "mcp", "--dir", str()]}:
            return True
    return False


def _toml(content: str) -> dict[str, Any]:
    try:
        return tomllib.loads(content.removeprefix(BOM))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InvalidInputError(f"It is not valid TOML: {error}.") from None
