"""Where an imported memory came from, and whether anyone has changed it since.

`source` ends in `import:PATH`. The key `imported` holds digests of what the source said.
"""

import hashlib
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Self

from mdmem.files.memory import Memory
from mdmem.text.folding import fold

KEY = "imported"

# Folding is most of an import's work, and each text is asked for several times.
_folded = lru_cache(maxsize=8192)(fold)


class Receipt(NamedTuple):
    """The value of `imported`."""

    words: str  # a digest of the text and the paths
    folder: str = ""  # a digest of the file's folder, if that is outside the project
    line: str = ""  # where a section or an item stood. Older imports cut otherwise, and gave none

    @classmethod
    def of(cls, memory: Memory) -> Self | None:
        typed = memory.extra.get(KEY)
        if not isinstance(typed, str) or not typed.strip():
            return None
        words, *rest = typed.split()
        parts = dict(part.partition("=")[::2] for part in rest)
        return cls(words, parts.get("folder", ""), parts.get("line", ""))

    def __str__(self) -> str:
        parts = [self.folder and f"folder={self.folder}", self.line and f"line={self.line}"]
        return " ".join(filter(None, [self.words, *parts]))


def origin_of(memory: Memory) -> str | None:
    """The file that it was imported from. For a file of the project, the path from there."""
    found = re.search(r"(?:^|, )import:(.+)\Z", memory.source)
    return found[1] if found else None


def file_key(origin: str, folder: str) -> str:
    """Names an imported file, by whichever path it was given. `folder` is as in a `Receipt`."""
    return f"{folder}:{origin.rpartition('/')[2]}" if folder else origin


def file_key_of(memory: Memory) -> str:
    """Empty unless it was imported."""
    receipt = Receipt.of(memory)
    return file_key(origin_of(memory) or "", receipt.folder if receipt else "")


def is_as_imported(memory: Memory) -> bool:
    """Whether its text is still the source's. Giving paths to a memory with none is no edit."""
    receipt = Receipt.of(memory)
    return receipt is not None and any(
        receipt.words == words_digest(memory.text, paths) for paths in (memory.paths, [])
    )


def words_digest(text: str, paths: Sequence[str]) -> str:
    return digest("\0".join([_folded(text), *sorted(paths)]), 12)


def digest(text: str, length: int = 6) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:length]
