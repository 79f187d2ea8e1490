"""Narrowing a search or a list by a memory's keys."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, TypedDict

from mdmem.files import dates, globs
from mdmem.files.dates import moment
from mdmem.files.errors import InvalidInputError
from mdmem.files.keys import checked
from mdmem.files.memory import SCOPES, SHARED, Memory
from mdmem.text.markdown import inline_tags

Test = Callable[[Memory], bool]


class Filters(TypedDict, total=False):
    """A memory must pass all that are given."""

    tags: Sequence[str] | None  # all of these
    type: str | None
    layer: str | None
    scope: str | None
    source: str | None  # starts with this
    since: str | None  # written, modified or confirmed since this date, or in this period (7d)
    path: str | None  # about this file
    pinned: bool | None
    exact_source: str | None  # `source_of` gives this, in any case
    month: str | None  # created in 2026-03, or in 2025-01..2025-06; "none" for undated
    addresses: frozenset[str] | None  # is one of these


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


def _test(name: str, given: Any, now: datetime, project: Path) -> Test:
    if name == "scope":
        scope = SHARED if given == SHARED else checked_scope(str(given))
        return lambda memory: memory.scope == scope
    if name == "since":
        return _since(dates.since(str(given), now))
    if name == "path":
        return about(str(given), project)
    if name == "month":
        return _month(given)
    if name == "addresses":
        return lambda memory: memory.address in given
    if name == "exact_source":
        return lambda memory: source_of(memory).casefold() == given.casefold()
    value = checked({name: given})[name]
    if name == "tags":
        return tagged(value)
    if name == "source":
        return lambda memory: memory.source.casefold().startswith(value.casefold())
    return lambda memory: str(getattr(memory, name)).casefold() == str(value).casefold()


def source_of(memory: Memory) -> str:
    """Without the path of an import, which would make each imported note a source of its own."""
    return re.sub(r"((?:^|, )import):.+", r"\1", memory.source)


def tagged(wanted: list[str], *, in_text: bool = True) -> Test:
    """Tags in the text count too, and `billing/invoices` is also `billing`."""
    prefixes = [tag.casefold().rstrip("/") + "/" for tag in wanted]

    def has_all(memory: Memory) -> bool:
        inline = inline_tags(memory.text) if in_text else []
        tags = [f"{tag.casefold()}/" for tag in (*memory.tags, *inline)]
        return all(any(tag.startswith(prefix) for tag in tags) for prefix in prefixes)

    return has_all


def _since(start: datetime) -> Test:
    # A memory that is dated by day alone may be from any time of that day.
    first_day = start.date().isoformat()
    return lambda memory: any(
        moment(day) >= start if "T" in day else day >= first_day for day in dates_of(memory)
    )


def dates_of(memory: Memory) -> list[str]:
    """When it was written and confirmed, and when another tool's key says it was modified."""
    found = [day for day in (memory.created, memory.confirmed) if day]
    nested = memory.extra.get("metadata")
    for keys in (memory.extra, nested if isinstance(nested, dict) else {}):
        for key, value in keys.items():
            if key.lower() in ("modified", "updated") and isinstance(value, str):
                with suppress(ValueError):
                    found.append(dates.iso_date(value))
    return found


def _month(typed: str) -> Test:
    if typed == "none":
        return lambda memory: not memory.created
    if not re.fullmatch(r"\d{4}-\d\d|(\d{4}-\d\d)?\.\.(\d{4}-\d\d)?", typed):
        raise InvalidInputError(f"{typed!r} is no month. Write it like 2026-03.")
    first, last = typed.split("..") if ".." in typed else (typed, typed)
    return lambda memory: bool(memory.created) and first <= str(memory.created)[:7] <= (last or "9")


def about(path: str, project: Path) -> Test:
    """Memories whose `paths` match this file, or name something in this folder."""

    @cache
    def spellings(root: Path) -> list[str]:
        whole = path if root == project or globs.is_absolute(path) else str(project / path)
        if not (relative := globs.within_project(whole, root)):
            return []
        return [relative, relative.rstrip("/") + "/"] if (root / relative).is_dir() else [relative]

    def is_about(memory: Memory) -> bool:
        if not (memory.paths and (names := spellings(memory.paths_root(project)))):
            return False
        folder = names[0].rstrip("/") + "/"
        is_inside = any(glob.lstrip("/").startswith(folder) for glob in memory.paths)
        return is_inside or any(map(globs.matcher(memory.paths), names))

    return is_about
