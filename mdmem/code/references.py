"""A memory's references: the files and identifiers that it names, and the repository has or had."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from mdmem.files.locations import Locations
from mdmem.files.memory import TITLE_KEYS, Memory
from mdmem.text.lines import some_of

_MOST_LISTED = 3
_LABEL = r"(?a)[\w-]++"  # a value such as `root_cause: logic_error` is a category, not code


class Reference(NamedTuple):
    name: str  # as the memory spells it
    kind: str  # file, folder or identifier
    path: str  # from the repository's root; for an identifier, a file that holds or held it
    is_gone: bool = False
    commit: str | None = None  # the one that removed it; None until that is committed
    moved_to: str | None = None  # its path from the root, or an identifier's name, after a rename
    is_history: bool = False  # it was already gone when the text was last changed or confirmed

    @property
    def is_missing(self) -> bool:
        return self.is_gone and not self.is_history

    @property
    def sentence(self) -> str:
        if self.moved_to:
            return f"{self.name} is now {self.moved_to}"
        return f"{self.name} is gone" if self.is_gone else self.name

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


def is_about(memory: Memory, locations: Locations) -> bool:
    """Whether its names are this repository's. A user memory's may be any project's."""
    if memory.scope == "shared":
        return memory.path.is_relative_to(locations.root)
    return memory.scope != "user"


def text_of(memory: Memory, locations: Locations) -> str:
    """The text and the header's prose. A private note's absolute paths start from the root."""
    keys = {key: value for key, value in memory.extra.items() if not _is_label(key, value)}
    prose = memory._replace(extra=keys).described
    return f"{memory.text}\n{prose}".replace(f"{locations.root.as_posix()}/", "")


def _is_label(key: str, value: object) -> bool:
    is_one_word = isinstance(value, str) and re.fullmatch(_LABEL, value)
    return bool(is_one_word) and key.lower() not in TITLE_KEYS


def missing_among(references: Iterable[Reference]) -> list[Reference]:
    """Each once. A file's spellings count as one, together with an identifier of the same name."""
    distinct: dict[str, Reference] = {}
    for each in references:
        if each.is_missing:
            is_file = each.kind != "identifier" or f"/{each.name}." in f"/{each.path}"
            distinct.setdefault(f"/{each.path}" if is_file else each.name, each)
    return list(distinct.values())


def listed(reasons: list[str]) -> str:
    return some_of(reasons, _MOST_LISTED, "; ")
