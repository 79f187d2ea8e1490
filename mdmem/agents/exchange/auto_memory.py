"""Claude Code's auto-memory folder: an index, MEMORY.md, and a file for each topic."""

import re
from collections.abc import Iterator
from typing import Any

from mdmem.agents.block import LONGEST_TEXT
from mdmem.agents.exchange.front_matter import MarkdownFile
from mdmem.agents.exchange.instructions import as_note
from mdmem.agents.exchange.notes import Note, Source
from mdmem.agents.exchange.splitting import split
from mdmem.files.parsing import trimmed

_TYPES = {"user": "preference", "feedback": "convention", "project": "fact", "reference": "fact"}
_INDEX_LINE = re.compile(
    r"^[ \t]*+(?:[-*+] ++)?\**+\[(?:[^\[\]\n]|\[[^\[\]\n]*+\])*+\]\((?!\w+://)[^()\n]*\.md\).*",
    re.MULTILINE,
)


def recognises(source: Source, document: MarkdownFile) -> bool:
    topic = _flattened(document)
    is_topic = topic.words("type") in _TYPES and bool(topic.words("name"))
    return is_topic or source.is_beside_index or _is_index(source)


def read(source: Source, document: MarkdownFile) -> Iterator[Note]:
    # Claude keeps these for good, so they do not fade. No person has vouched for them, though.
    keys: dict[str, Any] = {"source": f"agent:claude-code, import:{source.origin}", "layer": "long"}
    topic = _flattened(document)
    body, description = trimmed(document.body), topic.words("description")
    # Before topics had headers, one file held many facts.
    if _is_index(source) or (not topic.header and len(body) > LONGEST_TEXT):
        notes = _INDEX_LINE.sub("<!-- -->", document.body) if _is_index(source) else document.body
        yield from (as_note(piece, keys) for piece in split(notes, skip_title=_is_index(source)))
    elif body or description:
        keys |= topic.sound_keys(["created", "tags", "name", *["description"] * bool(body)])
        keys["type"] = _TYPES.get(topic.words("type"), "fact")
        line = document.body[: document.body.find(body)].count("\n") + 1
        yield Note(line, body or description, keys, body)


def _is_index(source: Source) -> bool:
    return source.origin.rpartition("/")[2] == "MEMORY.md"


def _flattened(document: MarkdownFile) -> MarkdownFile:
    """One layout has its keys at the top, and the other under `metadata`."""
    nested = document.header.get("metadata")
    header = document.header | (nested if isinstance(nested, dict) else {})
    if isinstance(modified := header.get("modified"), str):
        header.setdefault("created", modified.partition("T")[0])
    return document._replace(header=header)
