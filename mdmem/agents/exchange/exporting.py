"""Memories on their way out: as records, or as a block in an instruction file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mdmem.agents import block, packing, pins
from mdmem.agents.exchange import json_lines
from mdmem.agents.marked_block import with_block
from mdmem.agents.packing import Omitted
from mdmem.agents.project_file import ProjectFile
from mdmem.files.errors import InvalidInputError
from mdmem.files.memory import SCOPES, Memory
from mdmem.files.parsing import reparsed, revision_of
from mdmem.files.scanning import read_bytes
from mdmem.lifecycle.collection import Collection
from mdmem.search.filters import checked_scope

BLOCK_NAME = "pinned"
_INTRODUCTION = """## Pinned project memory

`mdmem export --block` writes this list. To change it, edit the memory named in brackets.
"""


class BlockUpdate(NamedTuple):
    path: Path
    changed: bool  # in a dry run: would change
    text: str  # what stands between the markers; empty when nothing is pinned
    memories: list[Memory]
    omitted: list[Omitted]

    def to_json(self) -> dict[str, Any]:
        return {
            "path": str(self.path),
            "changed": self.changed,
            "text": self.text,
            "memories": [memory.to_json() for memory in self.memories],
            "omitted": [omitted._asdict() for omitted in self.omitted],
        }


def records(collection: Collection, scopes: Sequence[str]) -> list[dict[str, Any]]:
    """Expired and superseded memories too. Files that cannot be read are left out."""
    wanted = SCOPES if "all" in scopes else dict.fromkeys(map(checked_scope, scopes))
    found = []
    for memory in (each for scope in wanted for each in collection.catalog.memories(scope)):
        try:
            data = read_bytes(memory.path)
        except OSError:
            continue
        if revision_of(data) != memory.revision:  # it was saved just now
            memory = reparsed(data, memory)
        found.append(json_lines.record(memory, data))
    return found


def update_block(collection: Collection, file: Path, *, dry_run: bool = False) -> BlockUpdate:
    """`file` is absolute, or relative to the project. With nothing pinned, the block goes."""
    target = ProjectFile.read(collection.locations.project, file)
    if target.path.is_relative_to(collection.locations.team):
        raise InvalidInputError(f"{file} is in the store. Name a file such as AGENTS.md.")
    memories, omitted = _pinned(collection)
    lines = [block.line(memory, memory.readable_text) for memory in memories]
    # An open comment would hide the rest of the list.
    text = "\n".join([_INTRODUCTION, *lines]).replace("<!--", "&lt;!--") if lines else ""
    content = with_block(target.content or "", BLOCK_NAME, text or None)
    changed = content != (target.content or "")
    if changed and not dry_run:
        target.write(content)
    return BlockUpdate(target.path, changed, text, memories, omitted)


def _pinned(collection: Collection) -> tuple[list[Memory], list[Omitted]]:
    memories, omitted = [], []
    for memory in pins.pinned(collection, "team"):
        if reason := packing.barred(collection, memory):
            omitted.append(Omitted(memory.id, reason))
        else:
            memories.append(memory)
    return memories, omitted
