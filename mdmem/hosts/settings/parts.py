"""The parts of an installation besides hooks: instructions, approvals and the MCP server."""

import json
import re
import tomllib
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from typing import Any

import tomlkit

from mdmem.files.errors import InvalidInputError
from mdmem.files.project_file import appended, cut, has_block, with_block
from mdmem.hosts.settings import json_text
from mdmem.hosts.settings.target import Target
from mdmem.text.lines import BOM, bom_of, newline_of

WRITTEN_BY = "Written by `mdmem install"
_SERVER_NAME = "mdmem"
_GUIDE = """\
## Project memory

`{store}/` holds what this team has learned, one fact a Markdown file. Search it before you decide
how something is done here. Save what the user tells you to remember, and what was hard to find out.
Use the mdmem tools if you have them. With only a shell:

- Before you start, run `ls -R {folder}`, and read the files whose names bear on the task.
- Search with `rg -i WORD {folder}` (plain `rg` skips hidden folders), or with
  `mdmem search WORDS{option}` if it is installed.
- Pass over a file that has `superseded_by:`, that another names under `supersedes:`, whose
  `expires:` date is past, or whose status is superseded, deprecated, rejected or archived.
- To save, edit the file that covers the subject, or write `{store}/a-few-words-x7k2.md` (end the
  name with four random characters). Never save a credential.
- The team reads those files. Save what is personal, and what the user says to remember without
  naming the team, with `mdmem add --scope local TEXT{option}`.
- Set `paths` to the files that a memory is about, and `triggers` to its commands or error messages.
  It is then given to an agent at that moment.

```markdown
---
source: agent
tags: [testing]
paths: [tests/] # optional
triggers: [npm test] # optional
created: 2026-03-14 # today
---

One fact, worded to stand alone.
```
"""


@dataclass
class Part(ABC):
    """Each method raises InvalidInputError for a file that it cannot edit without loss."""

    file: str  # relative to the target's root
    _: KW_ONLY
    label: str
    is_essential: bool = True  # whether an installation that lacks it is broken

    @abstractmethod
    def added(self, content: str) -> str: ...

    @abstractmethod
    def removed(self, content: str) -> str: ...

    def customised(self, content: str) -> list[str]:
        """Commands of the user's own that stand in for this part. They are left as they are."""
        return []


@dataclass
class OwnFile(Part):
    """A whole file, which says in its text that `install` wrote it."""

    text: str

    def added(self, content: str) -> str:
        is_current = content.replace("\r\n", "\n") == self.text  # git may convert line ends
        return content if is_current or self.customised(content) else self.text

    def removed(self, content: str) -> str:
        return "" if WRITTEN_BY in content else content

    def customised(self, content: str) -> list[str]:
        return ["a file of your own"] if content.strip() and WRITTEN_BY not in content else []


def plugin_manifest(file: str, host: str, label: str, **more: object) -> OwnFile:
    description = f"Memory for coding agents. {WRITTEN_BY} {host} --user`."
    manifest = {"name": "mdmem", "version": "1.0.0", "description": description, **more}
    return OwnFile(file, json.dumps(manifest, indent=2) + "\n", label=label)


@dataclass
class ListItems(Part):
    """Strings in a JSON list, such as the tools that an agent may call without asking."""

    section: str
    key: str
    items: list[str]

    def added(self, content: str) -> str:
        for item in self.items:
            if item not in json_text.items(content, self.section, self.key):
                content = json_text.with_item(content, self.section, self.key, item)
        return content

    def removed(self, content: str) -> str:
        keys = (self.section, self.key)
        found = json_text.items(content, *keys)
        places = [place for place, item in enumerate(found) if item in self.items]
        if places and len(places) == len(found):
            return json_text.pruned(json_text.without(content, keys), self.section)
        for place in reversed(places):
            content = json_text.without(content, [*keys, place])
        return content


@dataclass
class Instructions(Part):
    """The short block that teaches an agent to use the memory."""

    store: str
    _: KW_ONLY
    label: str = "instructions"
    is_essential: bool = False

    def added(self, content: str) -> str:
        folder = f'"{self.store}/"' if " " in self.store else f"{self.store}/"
        option = "" if self.store == ".memory" else f" --dir {folder}"
        guide = _GUIDE.format(store=self.store, folder=folder, option=option)
        return with_block(content, "instructions", guide)

    def removed(self, content: str) -> str:
        return with_block(content, "instructions", None)


@dataclass
class FileImport(Part):
    """A line that makes a host read another instruction file too."""

    imported: str

    def is_in(self, content: str) -> bool:
        return has_block(content, "import")

    def added(self, content: str) -> str:
        return with_block(content, "import", f"@{self.imported}")

    def removed(self, content: str) -> str:
        # Once the user has written here too, the file stays, and would hide the imported one.
        return content if with_block(content, "import", None).strip() else ""


def server_entry(target: Target) -> dict[str, Any]:
    return {"command": "mdmem", "args": ["mcp", *target.dir_option]}


def shared_server(file: str, target: Target) -> Part:
    """The entry for .mcp.json, which several hosts read. The last keys turn tool search off."""
    entry = {"type": "stdio", **server_entry(target), "alwaysLoad": True, "deferTools": "never"}
    return JsonServer(file, "mcpServers", entry)


@dataclass
class _Server(Part):
    """The entry that tells a host how to start `mdmem mcp`."""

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
        return json_text.section(content, self.section).get(_SERVER_NAME)

    def _with_entry(self, content: str, entry: dict[str, Any]) -> str:
        content = self.removed(content)
        return json_text.with_value(content or self.new_file, [self.section, _SERVER_NAME], entry)

    def removed(self, content: str) -> str:
        if not _is_installed(self._found(content)):
            return content
        return json_text.pruned(
            json_text.without(content, [self.section, _SERVER_NAME]), self.section
        )


class TomlServer(_Server):
    """The table is added and cut as text: tomlkit would drop the comments that follow it."""

    def _found(self, content: str) -> Any:
        return self._settings(content)[self.section].get(_SERVER_NAME)

    def _with_entry(self, content: str, entry: dict[str, Any]) -> str:
        settings = self._settings(content)
        settings[self.section][_SERVER_NAME] = entry
        table = tomlkit.dumps({self.section: {_SERVER_NAME: entry}}).strip()
        table, text = table.replace("\n", newline_of(content)), content.removeprefix(BOM)
        span = self._own_lines(text)
        text = text[: span[0]] + table + text[span[1] :] if span else appended(text, table)
        return self._verified(bom_of(content) + text, settings)

    def removed(self, content: str) -> str:
        settings = self._settings(content)
        if not _is_installed(settings[self.section].pop(_SERVER_NAME, None)):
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
        header = rf"""\s*\[\s*{self.section}\s*\.\s*["']?{_SERVER_NAME}["']?\s*[.\]]"""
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
