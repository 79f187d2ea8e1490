"""The second file that a sync client leaves when two devices changed one."""

import re

from mdmem.files.memory import Memory

_NAMED_AS_COPY = (
    r"(?i: ?[(（][^()（）/]*(?:conflicted copy|case conflict|冲突副本|衝突的?複本)[^()（）/]*[)）]"
    r"(?: \(\d+\))?)"  # Dropbox, Nextcloud, Obsidian Sync
    r"|\.sync-conflict-\d{8}-\d{6}(?:-\w+)?|_conflict-\d{8}-\d{6}"  # Syncthing, ownCloud
    r"|-(?:DESKTOP|LAPTOP)-[A-Z0-9]{6,8}(?:-\d+)?"  # OneDrive adds the computer's name
    r"|-[^/-]*(?:MacBook|iMac|Mac mini|Mac Studio)[^/]*"
)
# iCloud and Google Drive only add a number, and a computer may have any name.
_PERHAPS_A_COPY = r" \d{1,2}| ?\(\d{1,2}\)|-[A-Z][A-Z0-9-]{2,14}"
_COPY = rf"(?:(?P<named>{_NAMED_AS_COPY})|{_PERHAPS_A_COPY})$"
_ALIKE_TEXTS = 70  # of 100


def original_id(id: str) -> str | None:
    """The id of the file that this one would be a copy of, by its name."""
    found = _ending(id)
    return id[: found.start()] if found else None


def is_copy(memory: Memory, original: Memory) -> bool:
    """For the memory that has its `original_id`. "Sprint 2" is no copy of "Sprint"."""
    from rapidfuzz import fuzz

    found = _ending(memory.id)
    # Nobody who writes names with hyphens puts a space before a number.
    is_numbered_slug = re.fullmatch(r"\S+[-_]\S+ \(?\d+\)?", memory.name)
    if (found and found["named"]) or is_numbered_slug:
        return True
    if memory.stated_title != original.stated_title:
        return False
    return memory.has_title or fuzz.ratio(memory.text[:2000], original.text[:2000]) >= _ALIKE_TEXTS


def _ending(id: str) -> re.Match[str] | None:
    # Nearly every name is ruled out first, since the pattern is slow to compile.
    is_plain = id == id.lower() and not any(each in id for each in (" ", "(", "（", "conflict"))
    return None if is_plain else re.search(_COPY, id)
