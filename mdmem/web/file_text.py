"""A memory's file as the text of a form, and back with the file's own line ends and BOM."""

import codecs

from mdmem.files.errors import InvalidInputError
from mdmem.text.lines import newline_of, with_line_ends_of

# The user picks one for a file that is not UTF-8, and sees whether the letters come out right.
ENCODINGS = ("UTF-8", "GB18030", "Big5", "Windows-1252", "Windows-1251", "Shift_JIS", "UTF-16")
_UNREADABLE = "\ufffd"


def as_text(data: bytes, encoding: str) -> str:
    if encoding not in ENCODINGS:
        raise InvalidInputError(f"The encoding must be one of {', '.join(ENCODINGS)}.")
    return data.decode(encoding, errors="replace").replace("\0", "")


def as_bytes(text: str, old: bytes = b"") -> bytes:
    """A browser's text field turns every line end into a line feed, so those of `old` return."""
    before = as_text(old, "UTF-8")
    if _UNREADABLE in text and before.count(_UNREADABLE) > old.count(_UNREADABLE.encode()):
        raise InvalidInputError(
            f"The file is not UTF-8, and saving would lose the letters shown as {_UNREADABLE}. "
            "Choose the encoding to read it as, or type them again."
        )
    if not text.strip("\ufeff \t\r\n"):
        raise InvalidInputError("The file would be empty. To remove the memory, use Forget.")
    text = with_line_ends_of(before, text, newline_of(before))
    bom = codecs.BOM_UTF8 if old.startswith(codecs.BOM_UTF8) else b""
    return bom + text.removeprefix("\ufeff").encode(errors="replace")
