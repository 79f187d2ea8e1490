"""One call of the hook, in a form that is the same for every host."""

from typing import NamedTuple

from mdmem.agents.hooks.events import MOMENTS


class Occasion(NamedTuple):
    host: str
    name: str
    session: str
    agent: str  # set inside a subagent
    cwd: str
    transcript: str
    source: str  # why it opens (startup, resume, clear, compact) or is compacted (manual, auto)
    prompt: str
    reply: str
    summary: str  # the host's own, after compaction
    touched: list[str]
    edited: list[str]

    @property
    def moment(self) -> str:
        return MOMENTS[self.name]
