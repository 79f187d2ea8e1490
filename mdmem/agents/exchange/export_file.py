"""Writing exported records to the file that the user named, and over no other work."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from mdmem.agents.exchange.links import followed
from mdmem.files.errors import InvalidInputError
from mdmem.files.locations import Locations
from mdmem.files.text import MIB
from mdmem.files.writing import explained, write_atomically


def write(
    typed: Path, records: list[dict[str, Any]], locations: Locations, *, dry_run: bool
) -> None:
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
