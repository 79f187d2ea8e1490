"""A memory's id: one that mdmem makes, one that someone chooses, and a sync client's copy."""

import os
import re
import unicodedata

from mdmem.files.errors import InvalidInputError
from mdmem.files.memory import Memory
from mdmem.files.scanning import is_memory_file
from mdmem.text.scripts import composed

LONGEST_SLUG = 48  # in UTF-8 bytes, which is what file systems count
_SUFFIX_LETTERS = "0123456789abcdefghjkmnpqrstvwxyz"
_FILLERS = frozenset({"a", "an", "the", "is", "are", "be", "we", "our", "that"})
_LONGEST_NAME = 200  # in UTF-8 bytes
_DEEPEST_ID = 16
# What Windows or git refuses in a path.
_UNPORTABLE = (
    r'(?i)[\x00-\x1f\x7f<>:"\\|?*\ud800-\udfff]|[. ]/|//|^/|/$|^$'
    r"|(?:^|/)(?:con|prn|aux|nul|com\d|lpt\d|git~\d)(?:$|[./])"
)
# What would end a [[link]], part a list of ids, or be lost in either.
_UNLINKABLE = r"[\[\]#,;]|[ .]$|(?:^|/) "

# The second file that a sync client leaves when two devices changed one.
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


def new_name(text: str) -> str:
    """A readable file name, with a random end so that two branches do not choose the same."""
    suffix = "0"
    while suffix.isalpha() or suffix.isdigit():  # so that it is never taken for a word or a year
        suffix = "".join(_SUFFIX_LETTERS[byte % len(_SUFFIX_LETTERS)] for byte in os.urandom(4))
    return f"{slug(text)}-{suffix}"


def slug(text: str) -> str:
    whole = "-".join([word for word in _name_words(text[:400]) if word not in _FILLERS][:7])
    fitting = whole.encode()[:LONGEST_SLUG].decode(errors="ignore")
    if fitting != whole and "-" in fitting[LONGEST_SLUG // 3 :]:
        fitting = fitting.rpartition("-")[0]
    return fitting.strip("-") or "memory"


def has_outdated_name(memory: Memory) -> bool:
    """Whether mdmem made its name from words that an edit has removed since."""
    *named, suffix = memory.name.split("-")
    words = _name_words(f"{memory.text}\n{memory.described}")
    if not (named and re.fullmatch(f"[{_SUFFIX_LETTERS}]{{4}}", suffix)) or suffix in words:
        return False
    # Older versions also made suffixes that look like words, as in the chosen name `api-keys`.
    if suffix.isdigit() or (suffix.isalpha() and len(named) < 4 and memory.name.isascii()):
        return False
    text = "-".join(words)
    return any(word not in (words if word.isascii() else text) for word in named)


def _name_words(text: str) -> list[str]:
    # Accents go because macOS and Linux spell them with different bytes.
    plain = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", text).casefold())
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", plain))


def is_portable(id: object) -> bool:
    """Whether a memory can have this id in every teammate's checkout."""
    return (
        isinstance(id, str)
        and is_memory_file(f"{id}.md")
        and not re.search(_UNPORTABLE, id)
        and len(id) < 500
        and all(len(part.encode()) <= 250 for part in id.split("/"))
    )


def checked_id(typed: str) -> str:
    """A new id that someone chose. Unlike one that is imported, it must also work in a link."""
    id = composed(typed).replace("\\", "/").removeprefix("./").rpartition(".memory/")[2]
    id = id.removesuffix(".md")
    parts = id.encode(errors="replace").split(b"/")
    if len(parts) > _DEEPEST_ID or max(map(len, parts)) > _LONGEST_NAME:
        raise InvalidInputError(
            f"An id has at most {_DEEPEST_ID} parts of {_LONGEST_NAME} bytes. Shorten it."
        )
    if not (is_portable(id) and id.isprintable()) or re.search(_UNLINKABLE, id):
        raise InvalidInputError(
            f"{typed[:200]!r} cannot be an id. Use letters, digits and -, with / after a folder."
        )
    return id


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
