"""What has lapsed. Nothing is deleted: it goes to the trash, and only when asked."""

from typing import Any, NamedTuple

from mdmem.files.errors import InvalidInputError
from mdmem.files.memory import Memory
from mdmem.lifecycle import trash
from mdmem.lifecycle.collection import Collection


class Lapsed(NamedTuple):
    memory: Memory
    reason: str

    def to_json(self) -> dict[str, Any]:
        return self.memory.to_json() | {"reason": self.reason}


def collect(collection: Collection, *, apply: bool) -> list[Lapsed]:
    if apply and collection.settings.problems:
        problem = collection.settings.problems[0]
        raise InvalidInputError(f"Nothing was cleaned up, as the periods may be wrong. {problem}")
    memories = collection.catalog.memories()
    lapsed = [Lapsed(each, why) for each in memories if (why := lapse_reason(collection, each))]
    if apply:
        for each in lapsed:
            trash.forget(collection, each.memory)
    return lapsed


def lapse_reason(collection: Collection, memory: Memory) -> str | None:
    if memory.pinned or memory.is_open_todo:
        return None
    if memory.has_expired(collection.now):
        return f"expired on {str(memory.expires)[:10]}"
    # One machine's usage never removes a team memory.
    is_passing = memory.scope != "team" and memory.layer == "short"
    if is_passing and collection.is_idle(memory) and not collection.usage(memory).uses:
        return f"short, private and never used in {collection.idle_days(memory):.0f} days"
    return None
