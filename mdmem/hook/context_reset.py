"""Detecting compaction, /clear and a resume after which the agent lacks what it was given."""

from mdmem import Event
from mdmem.hook import journal
from mdmem.hosts import find_host

AT_START = "given at the start"
REOPENED = "reopened after compaction"
_COMPACTED = "compacted"


def reset_keys(event: Event, journal_file: str) -> list[str] | None:
    """None if the agent has its context still. Otherwise, what the new journal starts with."""
    if event.name == "PostCompact":  # it may come before or after the new opening
        is_reopened = any(REOPENED in block for block in journal.blocks(journal_file)[-1:])
        return None if is_reopened else [_COMPACTED]
    if event.source == "compact":  # Codex may have sent the opening of a resume just before
        keys = journal.keys(journal_file)
        return None if _COMPACTED in keys and REOPENED not in keys else []
    if event.source == "resume" and find_host(event.host).resume_drops_opening:
        return [
            key for keys in journal.blocks(journal_file) if AT_START not in keys for key in keys
        ]
    is_compaction = event.moment == "compaction"
    is_reset = is_compaction or (event.moment == "opening" and event.source != "resume")
    if not find_host(event.host).compaction_in_transcript:
        first_keys = [_COMPACTED] if is_compaction else []
        return first_keys if is_reset else None
    fall = "" if event.agent else find_host(event.host).last_compaction(event.transcript)
    is_new_fall = bool(fall) and fall not in journal.keys(journal_file)
    return [fall] if is_new_fall or (is_reset and event.source != "auto") else None
