"""Notices for the user: what was saved, where, what it may contradict, and how to undo it."""

from pathlib import Path

from mdmem.capture.saving import Captured
from mdmem.changes import privacy
from mdmem.files.memory import Memory
from mdmem.files.shell import command
from mdmem.state.chains import superseding_step
from mdmem.state.conversation import printable
from mdmem.text.lines import one_line

_MOST_CONFLICTS = 2


def describe(captured: Captured, project: Path, *, dry_run: bool = False) -> str:
    memory = captured.memory
    if memory is None:
        return printable(f"Did not save a statement: {captured.reason}.")
    if captured.action in ("reinforced", "unchanged"):
        known = f"Already known: {quoted(memory.text)} [{memory.id}]"
        return "\n  ".join(map(printable, [known, *_how_to_share(memory)]))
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
        lines += _how_to_share(memory)
    return "\n  ".join(map(printable, lines))


def _how_to_share(memory: Memory) -> list[str]:
    if memory.scope == "team" or memory.type == "summary":
        return []
    if privacy.is_marked(memory) or privacy.why_private(memory.text):
        return []
    promote = command("promote", memory.address)
    return [f'To share it: {promote} (or say "share that with the team")']


def quoted(text: str) -> str:
    return f'"{one_line(text, 160)}"'


def _place(memory: Memory, project: Path) -> str:
    if memory.scope != "team":
        return "privately (local scope)"
    return f"for the team in {memory.path.relative_to(project).as_posix()}"
