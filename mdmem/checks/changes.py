"""How the team's memories differ between two snapshots."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, NamedTuple

from mdmem.checks.snapshot import Snapshot
from mdmem.code.versions import is_reworded
from mdmem.files.keys import READERS
from mdmem.files.memory import Memory
from mdmem.state.succession import successor_ids
from mdmem.text.scripts import composed

KINDS = ("added", "reworded", "superseded", "removed", "renamed", "changed")


class Change(NamedTuple):
    """One memory may have several: it can be renamed, reworded and pinned at once."""

    kind: str  # one of KINDS; changed is for keys
    memory: Memory
    before: Memory | None = None
    keys: Mapping[str, tuple[Any, Any]] = {}  # each with its old and new value

    def to_json(self) -> dict[str, Any]:
        return self.memory.to_json() | {
            "machine_written": self.memory.machine_written,
            "before": self.before and self.before.to_json(),
            "keys": {key: {"from": old, "to": new} for key, (old, new) in self.keys.items()},
        }


def changes_between(before: Snapshot, after: Snapshot, moves: Mapping[str, str]) -> list[Change]:
    """`moves` holds the renames that git suspects, from old id to new."""
    old = {memory.id: memory for memory in before.indexes.memories()}
    new = {memory.id: memory for memory in after.indexes.memories()}
    pairs = [(old.pop(id), new.pop(id)) for id in sorted(old.keys() & new.keys())]
    pairs += _paired_by(lambda memory: composed(memory.name), old, new)
    pairs += _paired_by(lambda memory: memory.text, old, new)
    for was, now in moves.items():
        if was in old and now in new and is_reworded(old[was], new[now]):
            pairs.append((old.pop(was), new.pop(now)))

    changes = [Change("added", memory) for memory in new.values()]
    changes += (Change("removed", memory) for memory in old.values())
    for pair in pairs:
        changes += _differences(*pair, before, after)
    return sorted(changes, key=lambda change: (KINDS.index(change.kind), change.memory.id))


def _paired_by(
    trait: Callable[[Memory], Hashable], old: dict[str, Memory], new: dict[str, Memory]
) -> list[tuple[Memory, Memory]]:
    """Takes the pairs out of `old` and `new`."""
    ids = {trait(memory): id for id, memory in old.items()}
    return [
        (old.pop(ids.pop(trait(memory))), new.pop(id))
        for id, memory in list(new.items())
        if trait(memory) in ids
    ]


def _differences(old: Memory, new: Memory, before: Snapshot, after: Snapshot) -> Iterator[Change]:
    if composed(old.id) != composed(new.id):
        yield Change("renamed", new, old)
    if old.text != new.text:
        yield Change("reworded", new, old)
    keys = _changed_keys(old, new) if old.revision != new.revision else {}
    was, now = successor_ids(old, before.indexes), successor_ids(new, after.indexes)
    if now and not was:
        keys.pop("superseded_by", None)
        yield Change("superseded", new, old, {"superseded_by": (was, now)})
    elif was and not now:  # back in force, perhaps without a change to its own file
        keys["superseded_by"] = (was, now)
    if keys:
        yield Change("changed", new, old, keys)


def _changed_keys(old: Memory, new: Memory) -> dict[str, tuple[Any, Any]]:
    values = {key: (getattr(old, key), getattr(new, key)) for key in READERS}
    values |= {key: (old.extra.get(key), new.extra.get(key)) for key in old.extra | new.extra}
    return {key: (was, now) for key, (was, now) in values.items() if was != now}
