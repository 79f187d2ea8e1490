"""The review queue words its remedies as commands. The page offers those that only set keys."""

import shlex
from itertools import groupby
from typing import Any

from mdmem.store import Store


def edits(store: Store, command: str | None) -> list[dict[str, Any]]:
    """What `mdmem set ID KEY=VALUE && ...` would do. Empty for any other command."""
    words = shlex.split(command or "")
    steps = [list(step) for is_joint, step in groupby(words, "&&".__eq__) if not is_joint]
    if any(step[1] != "set" for step in steps):
        return []
    by_address: dict[str, dict[str, Any]] = {}
    for _, _, id, *settings in steps:
        memory = store.get(id)
        edit = {"id": memory.address, "revision": memory.revision, "keys": {}}
        keys = by_address.setdefault(memory.address, edit)["keys"]
        keys.update(setting.split("=", 1) for setting in settings)
    return list(by_address.values())
