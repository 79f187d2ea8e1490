"""Narrowing a search or a list by a memory's keys."""

from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import TypedDict

from mdmem.files import dates, globs
from mdmem.files.errors import InvalidInputError
from mdmem.files.keys import checked
from mdmem.files.memory import SCOPES, Memory, moment

Test = Callable[[Memory], bool]


class Filters(TypedDict, total=False):
    """A memory must pass all that are given."""

    tags: Sequence[str] | None  # all of these
    type: str | None
    layer: str | None
    scope: str | None
    source: str | None  # starts with this
    since: str | None  # written or confirmed since this date, or within this period (7d)
    path: str | None  # about this file
    pinned: bool | None


def checked_scope(scope: str) -> str:
    if scope not in SCOPES:
        raise InvalidInputError(f"There is no scope {scope!r}. Use team, local or user.")
    return scope


def accepting(filters: Filters, now: datetime, project: Path) -> Test:
    if unknown := filters.keys() - Filters.__annotations__.keys():
        raise TypeError(f"unknown filter: {', '.join(sorted(unknown))}")
    given = {name: value for name, value in filters.items() if value not in (None, "", [], ())}
    tests = [_test(name, value, now, project) for name, value in given.items()]
    if not tests:
        return lambda memory: True
    return lambda memory: all(test(memory) for test in tests)


def _test(name: str, given: object, now: datetime, project: Path) -> Test:
    if name == "scope":
        scope = checked_scope(str(given))
        return lambda memory: memory.scope == scope
    if name == "since":
        return _since(dates.since(str(given), now))
    if name == "path":
        return about(str(given), project)
    value = checked({name: given})[name]
    if name == "tags":
        wanted = set(map(str.casefold, value))
        return lambda memory: wanted <= set(map(str.casefold, memory.tags))
    if name == "source":
        return lambda memory: memory.source.casefold().startswith(value.casefold())
    return lambda memory: str(getattr(memory, name)).casefold() == str(value).casefold()


def _since(start: datetime) -> Test:
    # A memory that is dated by day alone may be from any time of that day.
    first_day = start.date().isoformat()
    return lambda memory: any(
        moment(day) >= start if "T" in day else day >= first_day
        for day in (memory.created, memory.confirmed)
        if day
    )


def about(path: str, project: Path) -> Test:
    """Memories whose `paths` match this file, or name something in this folder."""
    relative = globs.within_project(path, project)
    if not relative:
        return lambda memory: False
    folder = relative.rstrip("/") + "/"
    spellings = [relative, folder] if (project / relative).is_dir() else [relative]
    return lambda memory: (
        bool(memory.paths)
        and (
            any(map(globs.matcher(memory.paths), spellings))
            or any(glob.lstrip("/").startswith(folder) for glob in memory.paths)
        )
    )
