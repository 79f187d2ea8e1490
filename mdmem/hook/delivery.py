"""Turning an answer into what the host is given."""

from __future__ import annotations

import os

from mdmem.hosts import find_host
from mdmem.text import fast_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def claimed_output(host: str, payload: dict[str, Any], answer: dict[str, Any]) -> str:
    """Records what it returns as delivered, so it must be printed at once."""
    context = "\n".join(filter(None, [_claimed_context(answer), answer.get("hint")]))
    texts = [text for file, text in answer.get("notices", ()) if _claim_notice(file)]
    notice = "\n".join(f"mdmem: {text}" for text in texts)
    lines = find_host(host).output(payload, context, notice)
    return "".join(f"{fast_json.dumps(line)}\n" for line in lines)


def _claimed_context(answer: dict[str, Any]) -> str:
    """The block, less the memories that the hook of a parallel call has given first."""
    context: str = answer.get("context", "")
    if not (record := answer.get("record")):
        return context
    from mdmem.files import journal

    earlier = journal.append_after(answer["journal"], record)
    given = {mark for entry in earlier for mark in entry.get("given", ())}
    repeated = {place for place, mark in enumerate(record.get("given", ())) if mark in given}
    if not repeated:
        return context
    from mdmem.recall import block

    return block.without(context, repeated)


def _claim_notice(file: str | None) -> bool:
    """One that could not be written down has no file."""
    try:
        if file:
            os.unlink(file)
    except OSError:
        return False
    return True
