"""Forgetting, restoring, and clearing away what has lapsed."""

import re
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import count
from typing import Any, NamedTuple

from mdmem.changes import privacy
from mdmem.changes.plan import Change, Plan, commit
from mdmem.files.dates import DAY
from mdmem.files.errors import FileChangedError, InvalidInputError, UnknownIdError
from mdmem.files.memory import SCOPES, Memory
from mdmem.files.names import checked_id
from mdmem.files.parsing import revision_of
from mdmem.files.scanning import TrashFile, trash_files
from mdmem.files.shell import command
from mdmem.files.writing import Edit, changed_meanwhile
from mdmem.search.filters import Filters, accepting
from mdmem.search.indexes import pick_id
from mdmem.state.store_state import StoreState

_SEE_THE_TRASH = "Run `mdmem restore` to see what is in the trash."


class Trashed(NamedTuple):
    memory: Memory
    version: str  # the same for all that one command forgot
    forgotten_at: str | None  # an ISO time; None for a folder that mdmem did not make

    def to_json(self) -> dict[str, Any]:
        return self.memory.to_json() | {"version": self.version, "forgotten_at": self.forgotten_at}


def new_version() -> str:
    # Real time, not the replayable clock, since it orders the versions.
    return str(time.time_ns())


def put(plan: Plan, memory: Memory, version: str, revision: str | None = None) -> Memory:
    """With a revision, fails if the file has changed since that revision was read."""
    privacy.refuse_shared(memory)
    if memory.path.is_symlink() or memory.id.endswith("/"):
        raise InvalidInputError(f"{memory.path} is no memory file. Remove it by hand.")
    found = revision_of(plan.peek(memory.path) or b"")
    if not plan.exists(memory.path) or revision not in (None, found):
        raise changed_meanwhile(memory.path)
    place = TrashFile(memory.scope, memory.id, version).path(plan.state.locations)
    plan.move(memory.path, place, memory, None)
    return memory


def find(
    state: StoreState,
    ids: Sequence[str],
    version: str | None = None,
    filters: Filters | None = None,
) -> list[Trashed]:
    """One version of each of these ids, by default the last. With no ids, of all that pass."""
    latest = {
        (each.memory.scope, each.memory.id): each
        for each in reversed(contents(state))
        if version in (None, each.version)
    }
    if version and not latest:
        raise UnknownIdError(f"The trash has no version {version[:40]!r}. {_SEE_THE_TRASH}")
    accepts = accepting(filters or {}, state.now, state.locations.project)
    if ids:
        meant = dict.fromkeys(_meant(state, typed, list(latest)) for typed in ids)
        return [latest[key] for key in meant]
    # An earlier version of a memory that is there is history, and comes back only by name.
    gone = [each for key, each in latest.items() if version or not state.indexes.get(*key)]
    return [each for each in gone if accepts(each.memory)]


def _meant(state: StoreState, typed: str, known: list[tuple[str, str]]) -> tuple[str, str]:
    """The id of a memory that is back already is no prefix of another in the trash."""
    scope, _, id = typed.partition(":")
    if (scope, id) in known:
        return scope, id
    scope, id = pick_id(typed, known, _SEE_THE_TRASH)
    wanted = typed.removeprefix(f"{scope}:").removesuffix(".md")
    if wanted != id and any(state.indexes.get(each, wanted) for each in SCOPES):
        raise UnknownIdError(
            f"{wanted} is not in the trash. If you mean {id}, give more of its id."
        )
    return scope, id


def restore(
    plan: Plan, memory: Memory, version: str, new_id: str | None = None, *, free_name: bool = False
) -> Memory:
    """With `free_name`, a taken id gets a number. What the team may not have comes back local."""
    source = TrashFile(memory.scope, memory.id, version).path(plan.state.locations)
    if not (re.fullmatch(r"[^./\\][^/\\]*", version) and plan.exists(source)):
        raise UnknownIdError(f"That version of {memory.id} is not in the trash. {_SEE_THE_TRASH}")
    id = checked_id(new_id) if new_id else memory.id
    scope, data = memory.scope, plan.peek(source)
    try:
        plan.refuse_private(Change(Edit(source, None, data), None, memory._replace(id=id)))
    except InvalidInputError as error:
        scope = "local"
        reason = str(error).removeprefix("Not saved: ")
        plan.notes.append(f"It is back as a private memory, since {reason}")
    folder = plan.state.locations.folder(scope)
    if plan.exists(folder / f"{id}.md"):
        free = next(f"{id}-{n}" for n in count(2) if not plan.exists(folder / f"{id}-{n}.md"))
        if not free_name:
            both = command("restore", memory.address, "--version", version, "--as", free)
            raise FileChangedError(f"{folder / id}.md already exists. To have both: {both}")
        id = free
        plan.notes.append(f"Its name was taken, so it is now {id}.")
    restored = memory._replace(id=id, scope=scope, folder=str(folder))
    plan.move(source, restored.path, None, restored)
    return restored


def contents(state: StoreState) -> list[Trashed]:
    """Every version in the trash, the latest first."""
    return [
        Trashed(memory, file.version, _time_of(file.version))
        for file in trash_files(state.locations)
        if (memory := file.read(state.locations))
    ]


def forgotten(state: StoreState) -> list[Memory]:
    return [each.memory for each in contents(state)]


def _time_of(version: str) -> str | None:
    if not (version.isdecimal() and len(version) < 20):
        return None
    return datetime.fromtimestamp(int(version) / 1e9, UTC).isoformat(timespec="seconds")


# What has lapsed. Nothing is deleted: it goes to the trash, and only when asked.


class Lapsed(NamedTuple):
    memory: Memory
    reason: str

    def to_json(self) -> dict[str, Any]:
        return self.memory.to_json() | {"reason": self.reason}


def collect_lapsed(state: StoreState, *, apply: bool) -> list[Lapsed]:
    if apply and state.settings.problems:
        problem = state.settings.problems[0]
        raise InvalidInputError(f"Nothing was cleaned up, as the periods may be wrong. {problem}")
    memories = state.indexes.memories()
    lapsed = [Lapsed(each, why) for each in memories if (why := lapse_reason(state, each))]
    if apply:
        version = new_version()
        commit(state, lambda plan: [put(plan, each, version, each.revision) for each, _ in lapsed])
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
