"""Where an imported memory came from, and whether anyone has changed it since.

`source` ends in `import:PATH`. The key `imported` holds digests of what the source said.
"""

import hashlib
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Self

from mdmem.files.memory import Memory
from mdmem.text.folding import fold

KEY = "imported"
# The keys that follow the source. Others, such as tags and pinned, are the store's to keep.
SYNCED_KEYS = ("title", "name", "description", "expires", "supersedes", "superseded_by", "status")

# Folding is most of an import's work, and each text is asked for several times.
_folded = lru_cache(maxsize=8192)(fold)


class Receipt(NamedTuple):
    """The value of `imported`."""

    words: str  # a digest of the text and the paths
    keys: str = ""  # a digest of the synced keys, if any is set
    folder: str = ""  # a digest of the source's folder, if that is outside the project
    is_moved: bool = False  # it has left the source, and lives only here

    @classmethod
    def of(cls, memory: Memory) -> Self | None:
        typed = memory.extra.get(KEY)
        if not isinstance(typed, str) or not typed.strip():
            return None
        words, *rest = typed.split()
        parts = dict(part.partition("=")[::2] for part in rest)
        return cls(words, parts.get("keys", ""), parts.get("folder", ""), "moved" in parts)

    def __str__(self) -> str:
        parts = [
            self.words,
            self.keys and f"keys={self.keys}",
            self.folder and f"folder={self.folder}",
            "moved" if self.is_moved else "",
        ]
        return " ".join(filter(None, parts))


def origin_of(memory: Memory) -> str | None:
    """The file that it was imported from. For a file of the project, the path from there."""
    found = re.search(r"(?:^|, )import:(.+)\Z", memory.source)
    return found[1] if found else None


def is_as_imported(memory: Memory) -> bool:
    """Whether its text is still the source's. Giving paths to a memory with none is no edit."""
    receipt = Receipt.of(memory)
    return receipt is not None and any(
        receipt.words == words_digest(memory.text, paths) for paths in (memory.paths, [])
    )


def words_digest(text: str, paths: Sequence[str]) -> str:
    return digest("\0".join([_folded(text), *sorted(paths)]), 12)


def keys_digest(memory: Memory) -> str:
    values = {key: value for key, value in synced_keys(memory).items() if value}
    return digest(repr(values)) if values else ""


def synced_keys(memory: Memory) -> dict[str, Any]:
    """None for those that are not set."""
    values = memory._asdict() | {key: memory.extra.get(key) for key in SYNCED_KEYS[:3]}
    return {key: None if values[key] in ([], "open") else values[key] for key in SYNCED_KEYS}


def digest(text: str, length: int = 6) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:length]
