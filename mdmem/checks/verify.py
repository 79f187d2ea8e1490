"""Memories whose references are gone, and the rewriting of names that were renamed."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from mdmem.changes import typed_ids
from mdmem.code.checking import check_references
from mdmem.code.file_names import respelled
from mdmem.code.references import Reference, listed, missing_among
from mdmem.files.errors import InvalidInputError
from mdmem.files.memory import TITLE_KEYS, Memory
from mdmem.state.remedies import Step
from mdmem.state.store_state import StoreState


class Stale(NamedTuple):
    memory: Memory
    missing: list[Reference]

    @property
    def reason(self) -> str:
        return listed([each.sentence for each in self.missing])

    @property
    def can_rewrite(self) -> bool:
        return any(each.moved_to for each in self.missing)

    def to_json(self) -> dict[str, Any]:
        missing = [each.to_json() for each in self.missing]
        return self.memory.to_json() | {"reason": self.reason, "missing": missing}


class Verification(NamedTuple):
    stale: list[Stale]
    notes: list[str]  # what could not be checked


def verify(state: StoreState, ids: Sequence[str] = ()) -> Verification:
    """The named memories, or else the store's live ones."""
    named = [typed_ids.find(state, id, shared=True) for id in ids]
    # Hooks may give any live memory, so the cache covers those of shared stores too.
    memories = named or [memory for memory in state.live() if memory.is_claim]
    found = check_references(state.locations, memories, state.progress, is_whole_store=not ids)
    stale = [
        Stale(memory, missing)
        for memory in memories
        if (missing := missing_among(found.references.get(memory.address, ())))
        and (ids or memory.scope != "shared")
    ]
    return Verification(stale, found.notes)


def renaming_step(state: StoreState, memory: Memory) -> Step:
    """Puts the new names in the text, the title and `paths`."""
    found = check_references(state.locations, [memory], state.progress).references
    renamed = [r for r in found.get(memory.address, ()) if r.is_missing and r.moved_to]
    if not renamed:
        raise InvalidInputError(f"{memory.id} names nothing that was renamed. Use `mdmem edit`.")

    def rewritten(text: str) -> str:
        for reference in sorted(renamed, key=lambda each: -len(each.name)):
            text = _with_new_name(text, reference)
        return text

    labels = {key: memory.extra.get(key) for key in TITLE_KEYS}
    keys: dict[str, Any] = {
        key: rewritten(value)
        for key, value in labels.items()
        if isinstance(value, str) and rewritten(value) != value
    }
    if (paths := list(map(rewritten, memory.paths))) != memory.paths:
        keys["paths"] = paths
    text = rewritten(memory.text)
    return Step("set", memory, keys, text=text if text != memory.text else None)


def _with_new_name(text: str, reference: Reference) -> str:
    """Only where the name stands whole: not in cart.pyc, mycart.py or other/cart.py."""
    name, new = reference.name, reference.moved_to or reference.name
    if reference.kind == "identifier":
        before, after = r"(?<![\w/-])", r"(?![\w/-])"
    else:
        new = respelled(name, reference.path, new)
        before, after = r"(?<![\w.-])(?<![\w\])]/)", r"(?![\w-]|\.\w|/\w)"
    pattern = before + r"[/\\]".join(map(re.escape, name.split("/"))) + after
    return re.sub(pattern, lambda _: new, text, flags=re.ASCII)
