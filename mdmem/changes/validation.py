"""What a text, key, id or file must be like to be written, whichever interface asks."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mdmem.changes.privacy import leaks
from mdmem.files import globs
from mdmem.files.errors import InvalidInputError
from mdmem.files.header import LONGEST_HEADER
from mdmem.files.keys import checked
from mdmem.files.memory import Memory, new_name
from mdmem.files.parsing import trimmed
from mdmem.files.reading import LARGEST_FILE
from mdmem.files.scanning import is_memory_file
from mdmem.text.credentials import Credential, find_credentials
from mdmem.text.scripts import composed

ALLOW_CREDENTIALS = "allow_credentials"
_LONGEST_NAME = 200  # in UTF-8 bytes
_DEEPEST_ID = 16
# What Windows refuses in a name, and what would end a [[link]] or part a list of ids.
_UNUSABLE = (
    r'[<>:"|?*\[\]#,;]|[ .](?:/|$)|(?:^|/)(?:[ /]|(?i:con|prn|aux|nul|com\d|lpt\d)(?:[./]|$))'
)


def checked_text(text: str) -> str:
    if not text.strip():
        raise InvalidInputError("The text is empty. Give the fact to remember.")
    if len(text.encode(errors="replace")) > LARGEST_FILE:
        raise _too_large()
    return trimmed(text)


def checked_keys(keys: Mapping[str, Any], project: Path, scope: str) -> dict[str, Any]:
    values = checked(keys)
    if len(str(values)) > LONGEST_HEADER // 4:
        raise InvalidInputError("The keys hold over 16,000 characters. Put long text in the text.")
    if values.get("paths"):
        values["paths"] = [portable_path(path, project, scope) for path in values["paths"]]
    return values


def checked_id(typed: str) -> str:
    """A name that someone chose for a file. It must work in every teammate's checkout."""
    id = composed(typed).replace("\\", "/").removeprefix("./").rpartition(".memory/")[2]
    id = id.removesuffix(".md")
    parts = id.split("/")
    if not id.isprintable() or re.search(_UNUSABLE, id) or not is_memory_file(f"{id}.md"):
        raise InvalidInputError(
            f"{typed[:200]!r} cannot be an id. Use letters, digits and -, with / after a folder."
        )
    if len(parts) > _DEEPEST_ID or any(len(part.encode()) > _LONGEST_NAME for part in parts):
        raise InvalidInputError(
            f"An id has at most {_DEEPEST_ID} parts of {_LONGEST_NAME} bytes. Shorten it."
        )
    return id


def portable_path(path: str, project: Path, scope: str) -> str:
    if not globs.is_absolute(path):
        return path
    if relative := globs.within_project(path, project):
        return relative
    if scope != "team" or globs.is_anchored(path, project):
        return path
    raise InvalidInputError(
        f"{path} is outside the project, and team files hold no absolute path. "
        f"Give a path under {project}."
    )


def new_credentials(old: bytes, new: bytes) -> list[Credential]:
    """Those in a file's new content that the old did not have."""
    before, after = (data.decode(errors="replace") for data in (old, new))
    found = find_credentials(after)
    if not found or len(found) > len(find_credentials(before)):
        return found
    kept, lines = set(before.split("\n")), after.split("\n")
    return [each for each in found if not kept.issuperset(lines[each.line - 1 : each.line])]


def credential_waiver(scope: str, content: str) -> dict[str, Any]:
    """The key that lets a team file pass `check` with a value that was allowed."""
    return {ALLOW_CREDENTIALS: True} if scope == "team" and leaks(content) else {}


def allows_credentials(memory: Memory) -> bool:
    return str(memory.extra.get(ALLOW_CREDENTIALS)).lower() == "true"


def name_for(text: str) -> str:
    return new_name(without_leaks(text))


def without_leaks(text: str) -> str:
    """A name shows in lists, logs and links, so it holds nothing that is private."""
    words, position = [], 0
    for leak in leaks(text):
        words.append(text[position : leak.start])
        # A credential may go on after the part of it that was recognised.
        position = len(text) if leak.code == "credential" else max(position, leak.end)
    return " ".join([*words, text[position:]])


def encoded(content: str) -> bytes:
    try:
        data = content.encode()
    except UnicodeError:
        data = b"\0"
    if b"\0" in data:
        raise InvalidInputError("The text is not UTF-8. Convert it to UTF-8 and try again.")
    if len(data) > LARGEST_FILE:
        raise _too_large()
    return data


def _too_large() -> InvalidInputError:
    return InvalidInputError("A memory can be at most 1 MiB. Split it into separate facts.")
