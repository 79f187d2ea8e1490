"""What the user has yet to be told: a file each, which the hook that prints it removes."""

import os
from contextlib import suppress

from mdmem.agents.capture.conversations import Conversation, digest, write_unflushed
from mdmem.files.folders import private_folder
from mdmem.files.scanning import read_bytes

_FOLDER = "notices"
_ROOM = 8000  # characters; Claude Code shows 10,000. The rest wait for the next event.


def post(conversation: Conversation, text: str) -> None:
    path = private_folder(conversation.locations, _FOLDER) / f"{conversation.key}-{digest(text)}"
    write_unflushed(path, text[: _ROOM // 2], draft=conversation.folder() / "notice")


def waiting(conversation: Conversation, *, from_any: bool) -> list[tuple[str, str]]:
    """Each file and its text, oldest first. An ended conversation's are told in the next one."""
    found: list[tuple[str, str]] = []
    room = _ROOM
    with suppress(OSError):
        names = os.listdir(conversation.locations.private / _FOLDER)
        own = [name for name in names if from_any or name.startswith(conversation.key)]
        paths = [private_folder(conversation.locations, _FOLDER) / name for name in own]
        for path in sorted(paths, key=lambda path: path.lstat().st_mtime_ns):
            text = read_bytes(path).decode(errors="replace")
            if (room := room - len(text) - len("mdmem: \n")) < 0:
                break
            found.append((str(path), _printable(text)))
    return found


def _printable(text: str) -> str:
    """A notice quotes memories, and the host shows it in a terminal."""
    return "".join(char if char.isprintable() or char == "\n" else " " for char in text)
