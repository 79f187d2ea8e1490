"""A change as data: the command line prints it, and `changes.steps` carries it out."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mdmem.files.keys import split_items
from mdmem.files.memory import Memory
from mdmem.files.shell import command

AUTOMATIC = ("set", "confirm", "promote", "forget", "restore", "unlink")
_WORDS = {"verify": ["verify", "--fix"], "unlink": ["review", "--kind", "dead-link", "--dismiss"]}


class Step(NamedTuple):
    action: str  # one of AUTOMATIC; or edit or verify, which are only suggested
    memory: Memory
    # For set: an empty list removes its key, `tags+` adds items and `tags-` removes some.
    # For restore: `id` is another name to come back under.
    keys: Mapping[str, Any] = {}
    version: str = ""  # for restore: which version in the trash
    text: str | None = None  # for set: a new text

    @property
    def is_automatic(self) -> bool:
        return self.action in AUTOMATIC

    @property
    def command(self) -> str:
        settings = [f"{key}={_typed(value)}" for key, value in self.keys.items()]
        if self.action == "restore":
            settings = [f"--version={self.version}", *(f"--as={id}" for id in self.keys.values())]
        return command(*_WORDS.get(self.action, [self.action]), self.memory.address, *settings)


Remedy = Sequence[Step]


def as_command(remedy: Remedy) -> str:
    return " && ".join(step.command for step in remedy)


def _typed(value: Any) -> str:
    """As `mdmem set` reads it. Items that commas cannot tell apart are quoted."""
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        joined = ",".join(value)
        if split_items(joined) == value and not set(joined) & set("\"' "):
            return joined
    return json.dumps(value, ensure_ascii=False)
