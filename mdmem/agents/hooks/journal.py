"""Which memories a conversation has been given: a line of marks for each block.

The process that prints a block writes its line. The watcher cannot know that its answer arrived.
"""

import json
import os

_NO_LINKS = getattr(os, "O_NOFOLLOW", 0)


def blocks(path: str) -> list[list[str]]:
    """Where the journal is denied there are none, and a memory may be given twice."""
    try:
        with open(path, "rb", opener=_opener) as file:
            return [_marks(line) for line in file]
    except OSError:
        return []


def claim(path: str, marks: list[str]) -> set[str]:
    """Records the marks, and returns those that another hook, of a parallel call, got in first."""
    line = [os.urandom(4).hex(), *marks]
    try:
        with open(path, "ab", buffering=0, opener=_opener) as file:
            file.write(json.dumps(line).encode() + b"\n")
    except OSError:
        return set()
    lines = blocks(path)
    earlier = lines[: lines.index(line)] if line in lines else []
    return {mark for block in earlier for mark in block}.intersection(marks)


def _marks(line: bytes) -> list[str]:
    try:
        return [str(mark) for mark in json.loads(line)]
    except (ValueError, TypeError):
        return []


def _opener(path: str, flags: int) -> int:
    return os.open(path, flags | _NO_LINKS, 0o600)
