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
            return [[str(mark) for mark in json.loads(line)] for line in file]
    except (OSError, ValueError, TypeError):
        return []


def claim(path: str, marks: list[str]) -> bool:
    """Records the marks. False if another hook just gave them all, as parallel tool calls do."""
    line = [os.urandom(4).hex(), *marks]
    try:
        with open(path, "ab", buffering=0, opener=_opener) as file:
            file.write(json.dumps(line).encode() + b"\n")
    except OSError:
        return True
    lines = blocks(path)
    earlier = lines[: lines.index(line)] if line in lines else []
    return not set(marks) <= {mark for block in earlier for mark in block}


def _opener(path: str, flags: int) -> int:
    return os.open(path, flags | _NO_LINKS, 0o600)
