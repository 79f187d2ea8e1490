"""Turning an answer into what the host is given."""

from __future__ import annotations

import json
import os

from mdmem.hook import journal
from mdmem.hosts import find_host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def claimed_output(host: str, payload: dict[str, Any], answer: dict[str, Any]) -> str:
    """Records what it returns as delivered, so it must be printed at once."""
    context = "\n".join(filter(None, [_claimed_context(answer), answer.get("hint")]))
    texts = [text for file, text in answer.get("notices", ()) if _claim_notice(file)]
    notice = "\n".join(f"mdmem: {text}" for text in texts)
    lines = find_host(host).output(payload, context, notice)
    return "".join(f"{json.dumps(line)}\n" for line in lines)


def _claimed_context(answer: dict[str, Any]) -> str:
    context: str = answer.get("context", "")
    keys, journal_file = answer.get("keys"), answer.get("journal")
    if keys and journal_file and (taken := journal.claim(journal_file, keys)):
        from mdmem.recall import block

        return block.without(context, {place for place, key in enumerate(keys) if key in taken})
    return context


def _claim_notice(file: str | None) -> bool:
    """One that could not be written down has no file."""
    try:
        if file:
            os.unlink(file)
    except OSError:
        return False
    return True
