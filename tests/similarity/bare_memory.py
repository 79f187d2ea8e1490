"""Memories for the tests of functions that never touch a file."""

from mdmem.files.memory import Memory


def memory(name, text, *, tags=(), source="user"):
    blank = Memory(*[None] * len(Memory._fields))
    return blank._replace(id=name, scope="team", text=text, tags=list(tags), source=source)
