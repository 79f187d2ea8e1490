"""What has lapsed. Nothing is deleted: it goes to the trash, and only when asked."""

from typing import Any, NamedTuple

from mdmem.changes import steps
from mdmem.files.dates import DAY
from mdmem.files.errors import InvalidInputError
from mdmem.files.memory import Memory
from mdmem.state.remedies import Step
from mdmem.state.store_state import StoreState


class Lapsed(NamedTuple):
    memory: Memory
    reason: str

    def to_json(self) -> dict[str, Any]:
        return self.memory.to_json() | {"reason": self.reason}


def collect(state: StoreState, *, apply: bool) -> list[Lapsed]:
    if apply and state.settings.problems:
        problem = state.settings.problems[0]
        raise InvalidInputError(f"Nothing was cleaned up, as the periods may be wrong. {problem}")
    memories = state.indexes.memories()
    lapsed = [Lapsed(each, why) for each in memories if (why := lapse_reason(state, each))]
    if apply:
        steps.apply(state, [Step("forget", each.memory) for each in lapsed])
    return lapsed


def lapse_reason(state: StoreState, memory: Memory) -> str | None:
    if memory.pinned or memory.is_open_todo:
        return None
    if memory.has_expired(state.now):
        return f"expired on {str(memory.expires)[:10]}"
    # Use is counted for one project on one machine, so it removes nothing that others may need.
    if memory.scope != "local" or memory.layer != "short":
        return None
    usage = state.usage(memory)
    if memory.type == "summary":
        # It tells only of the past, so use delays its end but cannot prevent it.
        now = state.now.timestamp()
        days = (now - (memory.timestamp or usage.first_seen or now)) / DAY
        settings = state.settings
        is_old = days >= (settings.cleanup_long_days if usage.uses else settings.cleanup_short_days)
        return f"a summary from {days:.0f} days ago" if is_old else None
    if state.is_idle(memory) and not usage.uses:
        return f"short, private and never used in {state.idle_days(memory):.0f} days"
    return None
