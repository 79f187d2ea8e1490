"""Detecting compaction, /clear and a resume after which the agent lacks what it was given."""

import re
from itertools import groupby, pairwise

from mdmem import Event
from mdmem.hook import journal
from mdmem.hosts.protocols import PROTOCOLS

AT_START = "given at the start"
REOPENED = "reopened after compaction"
_COMPACTED = "compacted"
_INPUT_TOKENS = re.compile(rb'"tokens":\s*\{\s*"input":\s*(\d{1,12})')
_TAIL_BYTES = 2**20
_COMPRESSED_SHARE = 0.8


def reset_keys(event: Event, journal_file: str) -> list[str] | None:
    """None if the agent has its context still. Otherwise, what the new journal starts with."""
    if event.name == "PostCompact":  # it may come before or after the new opening
        is_reopened = any(REOPENED in block for block in journal.blocks(journal_file)[-1:])
        return None if is_reopened else [_COMPACTED]
    if event.source == "compact":  # Codex may have sent the opening of a resume just before
        keys = journal.keys(journal_file)
        return None if _COMPACTED in keys and REOPENED not in keys else []
    if event.source == "resume" and PROTOCOLS[event.host].resume_drops_opening:
        return [
            key for keys in journal.blocks(journal_file) if AT_START not in keys for key in keys
        ]
    is_compaction = event.moment == "compaction"
    is_reset = is_compaction or (event.moment == "opening" and event.source != "resume")
    if not PROTOCOLS[event.host].compaction_in_transcript:
        first_keys = [_COMPACTED] if is_compaction else []
        return first_keys if is_reset else None
    # Gemini sends PreCompress before every model call, and only then decides whether to compress.
    fall = "" if event.agent else _last_fall(event.transcript)
    is_new_fall = bool(fall) and fall not in journal.keys(journal_file)
    return [fall] if is_new_fall or (is_reset and event.source != "auto") else None


def _last_fall(transcript: str) -> str:
    """A compression shows one call later, as a fall in the size of the model's input."""
    counts = _INPUT_TOKENS.findall(journal.tail(transcript, _TAIL_BYTES))
    # A message is written again whenever it gains a tool's result.
    sizes = [int(size) for size, _ in groupby(counts)]
    falls = [(old, new) for old, new in pairwise(sizes) if new < _COMPRESSED_SHARE * old]
    return "input fell from {} to {}".format(*falls[-1]) if falls else ""
