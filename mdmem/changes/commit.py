"""The one way to change a store: an operation fills a plan, and `commit` carries it out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from mdmem.changes.plan import Change, Plan
from mdmem.files.errors import FileChangedError
from mdmem.files.folders import private_folder
from mdmem.files.locations import Locations
from mdmem.files.memory import SCOPES
from mdmem.files.writing import explained, write_all, writing
from mdmem.state.store_state import StoreState

_WORTH_A_BAR = 100

T = TypeVar("T")


class Committed(NamedTuple, Generic[T]):
    result: T  # what the operation returned
    changes: list[Change]
    notes: list[str]


def commit(
    state: StoreState,
    operation: Callable[[Plan], T],
    *,
    dry_run: bool = False,
    allow_credentials: bool = False,
    scopes: Iterable[str] = (),
) -> Committed[T]:
    """Makes all of the plan's changes or none. A dry run returns them, and writes nothing.

    A plan that touches a scope whose lock is not held is made again under that lock, so the
    operation must change nothing but the plan. Naming its `scopes` spares it that second run.
    """
    locked = set() if dry_run else set(scopes)
    while True:
        with ExitStack() as stack:
            drafts = {}
            for scope in sorted(locked, key=SCOPES.index):  # one order, so no deadlock
                lock = writing(state.locations, scope, state.lock_seconds)
                drafts[scope] = stack.enter_context(lock)
                state.refresh_scope(scope)
            plan = stack.enter_context(closing(Plan(state, allow_credentials)))
            try:
                result = operation(plan)
            except FileChangedError:
                if dry_run or plan.read_scopes <= locked:
                    raise
                locked |= plan.read_scopes  # another process may have written between two reads
                continue
            if not dry_run:
                if not plan.scopes <= locked:
                    locked |= plan.scopes
                    continue
                _write(state, plan.changes, drafts)
                plan.is_written = True
        if plan.is_written:
            arrivals = [change.after.id for change in plan.changes if change.after]
            state.ledger.record_seen(arrivals, state.now.timestamp())
            state.record_arrivals()
            for record in plan.records:
                record()
        return Committed(result, plan.changes, list(dict.fromkeys(plan.notes)))


def _write(state: StoreState, changes: Sequence[Change], drafts: dict[str, Path]) -> None:
    def counted() -> Iterator[Change]:
        for done, change in enumerate(changes, 1):
            yield change
            if state.progress and len(changes) > _WORTH_A_BAR:
                state.progress("Writing", done, len(changes))

    for scope in {change.scope for change in changes if change.is_to_trash} - {"user"}:
        with explained("open the trash"):
            private_folder(state.locations, "trash", scope)
    # A file behind a link may be on another disk, so its draft goes beside it.
    in_place = (each for each in changes if not each.after or each.edit.path == each.after.path)
    draft_of = {change.edit.path: drafts.get(change.scope) for change in in_place}
    write_all((change.edit for change in counted()), lambda edit: draft_of.get(edit.path))
    for change in changes:
        if change.scope and not change.is_to_trash and (change.edit.moved_to or not change.after):
            _remove_empty_folders(change, state.locations)


def _remove_empty_folders(change: Change, locations: Locations) -> None:
    top = locations.folder(change.scope) if change.before else locations.trash(change.scope)
    with suppress(OSError):
        for folder in change.edit.path.relative_to(top).parents[:-1]:
            (top / folder).rmdir()
