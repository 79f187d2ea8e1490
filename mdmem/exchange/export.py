"""Memories on their way out: as JSON lines, or as a block in an instruction file."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from mdmem.changes.plan import Change, Plan
from mdmem.exchange import json_lines
from mdmem.exchange.inputs import followed
from mdmem.files.errors import InvalidInputError
from mdmem.files.locations import Locations
from mdmem.files.memory import SCOPES, Memory
from mdmem.files.parsing import reparsed, revision_of
from mdmem.files.project_file import ProjectFile, with_block
from mdmem.files.reading import MIB, read_bytes
from mdmem.files.writing import explained, write_atomically
from mdmem.recall import block, opening, packing
from mdmem.recall.packing import Omitted
from mdmem.search.filters import checked_scope
from mdmem.state.store_state import StoreState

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


class Records(list[dict[str, Any]]):
    """An export's records, which know what they lack."""

    gap: str | None = None  # a sentence on what could not be read


def records(state: StoreState, scopes: Sequence[str]) -> Records:
    """Expired and superseded memories too."""
    wanted = SCOPES if "all" in scopes else dict.fromkeys(map(checked_scope, scopes))
    found, unread = Records(), 0
    lacking = [f"the {scope} scope" for scope in state.unreadable_scopes() if scope in wanted]
    for memory in (each for scope in wanted for each in state.indexes.memories(scope)):
        try:
            data = read_bytes(memory.real_path)
        except OSError:
            unread += 1
            continue
        if revision_of(data) != memory.revision:  # it was saved just now
            memory = reparsed(data, memory)
        found.append(json_lines.record(memory, data))
    if unread:
        lacking.append(f"{unread:,} {'memory' if unread == 1 else 'memories'}")
    if lacking:
        found.gap = f"The export lacks {' and '.join(lacking)}, which could not be read."
    return found


def update_block(plan: Plan, file: Path) -> BlockUpdate:
    """`file` is absolute, or relative to the project. With nothing pinned, the block goes."""
    state = plan.state
    target = ProjectFile.read(state.locations.project, file)
    if target.path.is_relative_to(state.locations.team):
        raise InvalidInputError(f"{file} is in the store. Name a file such as AGENTS.md.")
    if "team" in state.unreadable_scopes():
        raise InvalidInputError(f"The store cannot be read, so {file} stays. Run `mdmem doctor`.")
    memories, omitted = _pinned(state)
    lines = [block.line(memory, memory.readable_text) for memory in memories]
    # An open comment would hide the rest of the list.
    text = "\n".join([_INTRODUCTION, *lines]).replace("<!--", "&lt;!--") if lines else ""
    content = with_block(target.content or "", BLOCK_NAME, text or None)
    changed = content != (target.content or "")
    if changed:
        plan.include(Change(target.edit(content)))
    return BlockUpdate(target.path, changed, text, memories, omitted)


def _pinned(state: StoreState) -> tuple[list[Memory], list[Omitted]]:
    memories, omitted = [], []
    for memory in opening.pinned(state, "team"):
        if reason := packing.withheld_reason(state, memory):
            omitted.append(Omitted(memory.id, reason))
        else:
            memories.append(memory)
    return memories, omitted


def write_file(typed: Path, records: Records, locations: Locations, *, dry_run: bool) -> None:
    """Overwrites nothing but an earlier export, and that only with a whole one."""
    path = followed(typed, locations.root)
    if os.path.isdir(path) or path.is_relative_to(locations.team):
        raise InvalidInputError(f"{typed} is a folder, or in the store. Name a file outside it.")
    is_private = any(record["scope"] != "team" for record in records)
    with explained(f"write {typed}"):
        if path.is_file() and not _is_empty_or_an_export(path):
            raise InvalidInputError(
                f"{typed} is not an earlier export in JSON lines, so it is not overwritten. "
                "Name another file."
            )
        if (records.gap or not records) and path.is_file() and path.stat().st_size:
            cause = records.gap or "There is no memory to export."
            raise InvalidInputError(f"{cause} So {typed} is not overwritten. Name a new file.")
        if dry_run:
            return
        if typed.is_char_device() or typed.is_fifo():
            typed.write_bytes(_encoded(records))
        else:
            write_atomically(path, _encoded(records), mode=0o600 if is_private else 0o666)


def _is_empty_or_an_export(path: Path) -> bool:
    with path.open("rb") as file, suppress(ValueError, RecursionError):
        line = file.readline(16 * MIB)
        record = json.loads(line) if line else None
        return not line or (isinstance(record, dict) and {"scope", "content"} <= record.keys())
    return False


def _encoded(records: list[dict[str, Any]]) -> bytes:
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    # These three end a line for some readers.
    lines = lines.translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)})
    return lines.encode(errors="backslashreplace")
