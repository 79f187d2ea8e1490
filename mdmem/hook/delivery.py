"""Turning an answer into what the host is given."""

from __future__ import annotations

import os

from mdmem.files import journal
from mdmem.hosts import find_host
from mdmem.hosts.base.records import child
from mdmem.text import fast_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Claude Code shows it as an error, so the first words say that it is none.
PAUSE = (
    "This is a pause, not an error: nothing ran, and you may send the same call again. "
    "First check it against this project's memory, below."
)


def claimed_output(host: str, payload: dict[str, Any], answer: dict[str, Any]) -> str:
    """Records what it returns as delivered, so it must be printed at once."""
    sender, record = find_host(host), answer.get("record", {})
    block, *further = answer.get("blocks") or [""]
    earlier = journal.append_after(answer["journal"], record) if record else None
    if "held" in record:
        # A hold that could not be written down would be repeated for ever.
        is_held = earlier is not None and all(e.get("held") != record["held"] for e in earlier)
        lines = [sender.holding_output("\n".join([PAUSE, block, *further]))] if is_held else []
    elif "task" in record:
        call = child(payload, "tool_input")  # hosts replace all of it
        task = "\n\n".join([call["prompt"], block, *further])
        lines = [sender.task_output({**call, "prompt": task})] if block else []
    else:
        parts = [_without_given(block, record, earlier or []), *further, answer.get("hint")]
        texts = [text for file, text in answer.get("notices", ()) if _claim_notice(file)]
        notice = "\n".join(f"mdmem: {text}" for text in texts)
        lines = sender.output(payload, "\n".join(filter(None, parts)), notice)
    return "".join(f"{fast_json.dumps(line)}\n" for line in lines)


def _without_given(text: str, record: dict[str, Any], earlier: list[dict[str, Any]]) -> str:
    """The block, less the memories that the hook of a parallel call has given first."""
    given = {mark for entry in earlier for mark in entry.get("given", ())}
    repeated = {place for place, mark in enumerate(record.get("given", ())) if mark in given}
    if not repeated:
        return text
    from mdmem.recall import block

    return block.without(text, repeated)


def _claim_notice(file: str | None) -> bool:
    """One that could not be written down has no file."""
    try:
        if file:
            os.unlink(file)
    except OSError:
        return False
    return True
