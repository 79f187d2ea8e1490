"""A memory as read from its file."""

import os
import re
import zlib
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from mdmem.files.agent_files import is_instruction_file
from mdmem.files.dates import moment
from mdmem.files.discovery import STORE_NAME
from mdmem.files.keys import Fields, is_machine, is_true, split_items
from mdmem.files.keys import Problem as Problem
from mdmem.text import markdown
from mdmem.text.lines import one_line
from mdmem.text.status import retiring_word, stated_retirement

SCOPES = ("team", "local", "user")
SHARED = "shared"  # the scope of other stores' memories, which are read-only here
TITLE_KEYS = ("title", "description")
GUESS_BELOW = 0.5
RULE_TYPES = ("convention", "preference", "feedback")
# In a private file: for each team memory that `mv` renamed, the id that other branches still have.
RENAMED = "renamed"
# In a private file: the checksum of each team memory that it supersedes, to know it by any name.
OVERRULED = "overruled"
_BOOKKEEPING = ("distinct_from", "allow_credentials", "imported", RENAMED, OVERRULED)


class Memory(Fields):
    """Every key has its default filled in. Dates are ISO text: a day, or a day and a time."""

    __slots__ = ()

    @property
    def path(self) -> Path:
        if self.is_source:
            return Path(self.folder, self.origin)
        # An id that ends in a slash stands for a folder that could not be read.
        return Path(self.folder, self.id if self.id.endswith("/") else f"{self.id}.md")

    @property
    def real_path(self) -> Path:
        """Where its bytes are. Only in the user's own folder may a link lead elsewhere."""
        return Path(os.path.realpath(self.path)) if self.scope == "user" else self.path

    @property
    def name(self) -> str:
        return name_of(self.id)

    @property
    def address(self) -> str:
        """The id in a form that no other scope shares. Accepted wherever an id is."""
        store = f"{self.origin}/" if self.origin and not self.is_source else ""
        return f"{self.scope}:{store}{self.id}"

    @property
    def is_source(self) -> bool:
        """Whether it is read in place, from a file that `stores.sources` names."""
        return self.line > 0

    @property
    def is_instruction(self) -> bool:
        """Whether it is a section of a file that hosts load, so that agents have it already."""
        return self.is_source and is_instruction_file(self.origin)

    def line_of(self, name: str, sentence: str = "") -> int:
        """For a source, the line of its file that first has the name, from the sentence on."""
        start = max(self.text.find(sentence[:40]), 0)
        found = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.ASCII).search(self.text, start)
        return self.line + self.text.count("\n", 0, found.start() if found else start)

    @property
    def stated_title(self) -> str:
        """Its `title`, else its `description`, else its first heading. Empty if it has none."""
        for value in _under(TITLE_KEYS, self.extra):
            if isinstance(value, str) and value.strip():
                return one_line(value, markdown.LONGEST_TITLE)
        return markdown.heading_of(self.visible_text)

    @property
    def has_title(self) -> bool:
        return bool(self.stated_title)

    @property
    def title(self) -> str:
        """On one line. Without a stated title, a short text or a long one's first sentence."""
        return self.stated_title or markdown.opening_of(self.readable_text)

    @property
    def links(self) -> list[str]:
        """The `[[names]]` in its text."""
        names = (link[1].removesuffix(".md") for link in markdown.wiki_links(self.text))
        return list(dict.fromkeys(names))

    @property
    def aliases(self) -> list[str]:
        """What a `[[link]]` may call it, besides its name."""
        names = [markdown.heading_of(self.text), *_leaves(_under(["title"], self.extra))]
        for value in _under(["aliases", "alias"], self.extra):
            names += split_items(value) if isinstance(value, str) else _leaves(value)
        return [name for name in names if name]

    @property
    def former_ids(self) -> dict[str, str]:
        return _mapping(self.extra.get(RENAMED))

    @property
    def overruled(self) -> dict[str, str]:
        return _mapping(self.extra.get(OVERRULED))

    @property
    def checksum(self) -> str:
        """Of its text alone."""
        return f"{zlib.crc32(self.text.encode(errors='replace')):08x}"

    @property
    def is_index(self) -> bool:
        """Whether it only links to other memories, as MEMORY.md does."""
        is_named = self.name.lower() in ("memory", "index", "readme")
        return markdown.is_link_list(self.text, is_named_as_index=is_named)

    @property
    def machine_written(self) -> bool:
        return is_machine(self.source)

    @property
    def is_guess(self) -> bool:
        """Doubtful, or an agent's passing note, and no person has vouched for it."""
        is_passing_note = self.machine_written and self.layer == "short" and self.type != "summary"
        return not self.confirmed and (self.confidence < GUESS_BELOW or is_passing_note)

    @property
    def is_standing_rule(self) -> bool:
        """Whether it says how to work, so that it holds although no word of a task recalls it."""
        return self.pinned or self.type.lower() in RULE_TYPES

    @property
    def has_conflict_markers(self) -> bool:
        return any(problem.code == "conflict-markers" for problem in self.problems)

    def has_flag(self, key: str) -> bool:
        """Whether a key of the user's own is true. Claude Code moves keys under `metadata`."""
        nested = _mapping(self.extra.get("metadata"))
        return any(map(is_true, [*_under([key], self.extra), *_under([key], nested)]))

    @property
    def retirement(self) -> str:
        """Superseded, deprecated, rejected or archived, if its header or Status line says so."""
        if self.status not in ("open", "done") and (word := retiring_word(self.status)):
            return word
        for flag in ("archived", "deprecated") if self.extra else ():
            if self.has_flag(flag):
                return flag
        # A summary quotes a conversation, where a status is that of something else.
        return "" if self.type == "summary" else stated_retirement(self.text)

    @property
    def is_open_todo(self) -> bool:
        return self.type == "todo" and self.status == "open"

    @property
    def is_done_todo(self) -> bool:
        return self.type == "todo" and self.status == "done"

    @property
    def is_claim(self) -> bool:
        """Whether it can be contradicted. A summary or a finished todo cannot: it is history."""
        return self.type != "summary" and not self.is_done_todo

    @property
    def described(self) -> str:
        """The text under unknown keys, such as title and description."""
        own = [value for key, value in self.extra.items() if key not in _BOOKKEEPING]
        return "\n".join(_leaves(own))

    @property
    def readable_text(self) -> str:
        """Its text or, if that is empty, the text in its header."""
        return self.visible_text or self.described

    @property
    def visible_text(self) -> str:
        """Without its writer's `%% comments %%`."""
        return markdown.without_comments(self.text)

    @property
    def timestamp(self) -> float:
        """When it was written or last confirmed, whichever is later. 0 if that is unknown."""
        return max(_timestamp(self.created), _timestamp(self.confirmed))

    def paths_root(self, project: Path) -> Path:
        """The folder that its `paths` are relative to. In a monorepo, each store has its own."""
        is_in_repository = self.origin.rpartition("/")[2] == STORE_NAME
        return Path(self.folder).parent if is_in_repository else project

    def has_expired(self, now: datetime) -> bool:
        """A bare day is the last on which the memory holds."""
        if self.expires is None:
            return False
        if "T" in self.expires:
            return moment(self.expires) <= now
        return date.fromisoformat(self.expires) < now.date()

    def to_json(self) -> dict[str, Any]:
        fields = {key: value for key, value in self._asdict().items() if key != "folder"}
        if not self.is_source:
            del fields["line"]
        problems = [problem._asdict() for problem in self.problems]
        derived = {"title": self.title, "problems": problems}
        return {"id": self.id, "path": str(self.path), **fields, **derived}


def name_of(id: str) -> str:
    """The id without its subfolders: what stays the same when the file is moved."""
    return id.rpartition("/")[2]


@lru_cache(maxsize=4096)
def _timestamp(iso: str | None) -> float:
    return moment(iso).timestamp() if iso else 0.0


def _under(keys: Sequence[str], header: Mapping[str, Any]) -> list[Any]:
    """The values of these keys, in whatever case they are typed."""
    return [value for key in keys for typed, value in header.items() if typed.lower() == key]


def _mapping(value: Any) -> dict[str, str]:
    pairs = value.items() if isinstance(value, dict) else ()
    return {key: each for key, each in pairs if isinstance(each, str)}


def _leaves(value: Any) -> list[str]:
    if isinstance(value, str):
        return [value]
    children = value.values() if isinstance(value, dict) else value
    return [leaf for child in children for leaf in _leaves(child)]
