"""What every part of an installation can do to the text of its file."""

import json
from typing import Any, NamedTuple, Protocol

from mdmem.files.errors import InvalidInputError
from mdmem.hosts.settings import json_text

WRITTEN_BY = "Written by `mdmem install"
_LONGEST_SETTINGS = 200_000
_BOILERPLATE_KEYS = ("version", "$schema")


class Part(Protocol):
    """Each method raises InvalidInputError for a file that it cannot edit without loss."""

    @property
    def file(self) -> str:
        """Relative to the target's root."""

    @property
    def label(self) -> str: ...

    @property
    def is_essential(self) -> bool:
        """Whether an installation that lacks it is broken."""

    def added(self, content: str) -> str: ...

    def removed(self, content: str) -> str: ...

    def customised(self, content: str) -> list[str]:
        """Commands of the user's own that stand in for this part. They are left as they are."""


class OwnFile(NamedTuple):
    """A whole file, which says in its text that `install` wrote it."""

    file: str
    text: str
    label: str
    is_essential: bool = True

    def added(self, content: str) -> str:
        is_current = content.replace("\r\n", "\n") == self.text  # git may convert line ends
        return content if is_current or self.customised(content) else self.text

    def removed(self, content: str) -> str:
        return "" if WRITTEN_BY in content else content

    def customised(self, content: str) -> list[str]:
        return ["a file of your own"] if content.strip() and WRITTEN_BY not in content else []


class AllowedTools(NamedTuple):
    """Tools that Claude Code may call without asking."""

    file: str
    tools: tuple[str, ...]
    label: str = "approval of search and read"
    is_essential: bool = False

    def added(self, content: str) -> str:
        for tool in self.tools:
            if tool not in (allowed := self._allowed(content)):
                content = json_text.with_value(
                    content, ["permissions", "allow", len(allowed)], tool
                )
        return content

    def removed(self, content: str) -> str:
        allowed = self._allowed(content)
        places = [place for place, tool in enumerate(allowed) if tool in self.tools]
        if places and len(places) == len(allowed):
            return pruned(json_text.without(content, ["permissions", "allow"]), "permissions")
        for place in reversed(places):
            content = json_text.without(content, ["permissions", "allow", place])
        return content

    def customised(self, content: str) -> list[str]:
        return []

    def _allowed(self, content: str) -> list[Any]:
        allowed = section(content, "permissions").get("allow", [])
        if not isinstance(allowed, list):
            raise InvalidInputError('"allow" under "permissions" must be a list, in [ ].')
        return allowed


def section(content: str, key: str) -> dict[str, Any]:
    """One top-level object of a JSON settings file."""
    if len(content) > _LONGEST_SETTINGS:
        raise InvalidInputError(f"It is over {_LONGEST_SETTINGS:,} characters.")
    try:
        settings = json_text.loads(content)
    except json.JSONDecodeError as error:
        raise InvalidInputError(f"Line {error.lineno} is not valid JSON: {error.msg}.") from None
    if not isinstance(settings, dict):
        raise InvalidInputError("It must hold one JSON object, in { }.")
    found = settings.get(key, {})
    if not isinstance(found, dict):
        raise InvalidInputError(f'"{key}" must be an object, in {{ }}.')
    return found


def pruned(content: str, key: str) -> str:
    """Without the section if nothing is left in it, and empty if nothing is left at all."""
    if not section(content, key):
        content = json_text.without(content, [key])
    rest = content
    for boilerplate in set(_BOILERPLATE_KEYS).intersection(json_text.loads(content)):
        rest = json_text.without(rest, [boilerplate])
    return "" if rest.strip() == "{}" else content
