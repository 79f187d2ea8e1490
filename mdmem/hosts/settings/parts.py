"""What every part of an installation can do to the text of its file."""

import json
from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass

from mdmem.hosts.settings import json_text

WRITTEN_BY = "Written by `mdmem install"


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
