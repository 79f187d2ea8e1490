"""Changes to an existing memory. Each alters only its own part of the file."""

from collections.abc import Mapping
from typing import Any

from mdmem.changes import privacy, supersede, validation
from mdmem.changes.plan import Plan, differing
from mdmem.files.errors import InvalidInputError
from mdmem.files.memory import Memory
from mdmem.files.parsing import reparsed
from mdmem.files.reading import read_bytes
from mdmem.state.store_state import StoreState
from mdmem.text.private import without_private

CONFIRMED_CONFIDENCE = 0.9


def update(
    plan: Plan,
    memory: Memory,
    *,
    text: str | None = None,
    keys: Mapping[str, Any] | None = None,
    revision: str | None = None,
) -> Memory:
    """With a revision, fails if the file has changed since that revision was read.

    A key that ends in + adds items to its list, and one that ends in - removes some.
    """
    text = None if text is None else checked_text(plan, text, memory.scope)
    before = plan.current(memory, revision)
    values = validation.changed_keys(before, keys or {}, plan.state.locations.project)
    values, pairs = supersede.checked_marks(plan.state, before, values)
    after = plan.edit(before, values, text)
    for pair in pairs:
        old, new = (after if each is before else each for each in pair)
        if after.scope == "user" and old.scope != new.scope:
            supersede.override(plan, old, new)
        plan.notes += supersede.left_behind(old, new)
    return after


def checked_text(plan: Plan, text: str, scope: str) -> str:
    """For the team, without <private> spans, and with the project's own paths made relative."""
    if scope == "team":
        if (public := without_private(text)) != text:
            plan.notes.append("Left out what stood between <private> tags.")
            if not public.strip():
                raise InvalidInputError("All of the text is <private>, so the team gets none.")
        text = privacy.without_own_home(public, plan.state.locations.project)
    return validation.checked_text(text)


def confirm(plan: Plan, memory: Memory, *, revision: str | None = None) -> Memory:
    state, memory = plan.state, plan.current(memory, revision)
    keys = confirmation(state, memory)
    if (memory.confirmed or "").startswith(state.today):
        # The code may have changed since this morning, and a commit must show who looked.
        keys["confirmed"] = state.now.isoformat(timespec="seconds")
    return plan.edit(memory, keys)


def confirmation(state: StoreState, memory: Memory) -> dict[str, Any]:
    keys = {
        "layer": "long",
        "confidence": max(memory.confidence, CONFIRMED_CONFIDENCE),
        "confirmed": state.today,
    }
    return differing(memory, keys)


def overwrite(plan: Plan, memory: Memory, old: bytes, new: bytes) -> Memory:
    """Saves a whole file as a person edited it. Only the team's refuses a credential."""
    is_allowed = memory.scope != "team" or validation.allows_credentials(reparsed(new, memory))
    plan.notes += [
        f"Line {found.line} holds {found.kind}, so no agent is given this memory."
        for found in validation.new_credentials(b"", new)
    ]
    return plan.save(memory, old, new, allow=is_allowed)


def file_bytes(memory: Memory) -> bytes:
    try:
        return read_bytes(memory.real_path)
    except OSError as error:
        raise InvalidInputError(
            f"{memory.path} was not opened: {error.strerror}. Open it yourself."
        ) from None
