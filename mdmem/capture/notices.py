"""Notices for the user: what was saved, where, what it may contradict, and how to undo it."""

import os
from contextlib import suppress
from pathlib import Path

from mdmem.capture.conversations import Conversation, digest
from mdmem.capture.saving import Captured
from mdmem.files.folders import private_folder
from mdmem.files.locations import Locations
from mdmem.files.memory import Memory
from mdmem.files.reading import read_bytes
from mdmem.files.shell import command
from mdmem.files.writing import write_atomically
from mdmem.state.succession import superseding_step
from mdmem.text.lines import one_line

_MOST_CONFLICTS = 2
_FOLDER = "notices"
_ROOM = 8000  # characters; Claude Code shows 10,000. The rest wait for the next event.


def describe(captured: Captured, project: Path, *, dry_run: bool = False) -> str:
    memory = captured.memory
    if memory is None:
        return _printable(f"Did not save a statement: {captured.reason}.")
    if captured.action in ("reinforced", "unchanged"):
        return _printable(f"Already known: {quoted(memory.text)} [{memory.id}]")
    verbs = {"created": ("Saved", "Would save"), "updated": ("Updated", "Would update")}
    place = _place(memory, project) + (f", since {captured.reason}" if captured.reason else "")
    lines = [f"{verbs[captured.action][dry_run]} {place}: {quoted(memory.text)}"]
    for other in (conflict.memory for conflict in captured.conflicts[:_MOST_CONFLICTS]):
        lines.append(f"It may contradict {quoted(other.text)} [{other.id}]")
        lines += (
            [] if dry_run else [f"To retire that one: {superseding_step(other, memory).command}"]
        )
    if not dry_run:
        lines.append(f"To undo: {command('forget', memory.address)}")
        if memory.scope != "team" and memory.type != "summary":
            lines.append(f"To share it: {command('promote', memory.address)}")
    return "\n  ".join(map(_printable, lines))


def quoted(text: str) -> str:
    return f'"{one_line(text, 160)}"'


def _place(memory: Memory, project: Path) -> str:
    if memory.scope != "team":
        return "privately (local scope)"
    return f"for the team in {memory.path.relative_to(project).as_posix()}"


def post(conversation: Conversation, text: str) -> None:
    """Each notice is a file, which the hook that prints it removes."""
    path = private_folder(conversation.locations, _FOLDER) / f"{conversation.key}-{digest(text)}"
    data = text[: _ROOM // 2].encode()
    write_atomically(path, data, draft=conversation.folder() / "notice", flush=False)


def waiting(locations: Locations, session: str, *, from_any: bool) -> list[tuple[str, str]]:
    """Each file and its text, oldest first. An ended conversation's are told in the next one."""
    found: list[tuple[str, str]] = []
    room = _ROOM
    with suppress(OSError):
        names = os.listdir(locations.private / _FOLDER)
        own = [name for name in names if from_any or name.startswith(digest(session))]
        paths = [private_folder(locations, _FOLDER) / name for name in own]
        for path in sorted(paths, key=lambda path: path.lstat().st_mtime_ns):
            text = read_bytes(path).decode(errors="replace")
            if (room := room - len(text) - len("mdmem: \n")) < 0:
                break
            found.append((str(path), "\n".join(map(_printable, text.split("\n")))))
    return found


def _printable(line: str) -> str:
    """A notice quotes memories and file names, and the host shows it in a terminal."""
    return "".join(char if char.isprintable() else " " for char in line)
