"""A conversation, in a form that is the same for every host."""

from typing import NamedTuple


class Turn(NamedTuple):
    role: str  # "user" or "assistant"
    text: str
    files: tuple[str, ...] = ()  # what this turn's tools edited


class Transcript(NamedTuple):
    turns: list[Turn]
    session: str | None = None
    branch: str | None = None
    summary: str | None = None  # the model's own, if the host kept one
    cwd: str | None = None
    host: str | None = None
