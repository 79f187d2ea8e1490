"""Carrying out several steps as one change: a remedy, or one action on many memories."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from mdmem.changes import changing, promoting, superseding, trash
from mdmem.files.errors import CredentialError, InvalidInputError, MdmemError
from mdmem.files.memory import Memory
from mdmem.files.writing import changed_meanwhile
from mdmem.state import links
from mdmem.state.remedies import Step
from mdmem.state.store_state import StoreState

_MOST_NAMED = 5
_WORTH_A_BAR = 100


class Applied(NamedTuple):
    step: Step
    memory: Memory  # as the step left it
    notes: list[str]  # what else happened, such as keys that were merged or dropped
    version: str | None = None  # of a forgotten memory: its version in the trash

    @property
    def is_unchanged(self) -> bool:
        return self.step.action == "set" and self.memory.revision == self.step.memory.revision

    def to_json(self) -> dict[str, Any]:
        return self.memory.to_json() | {"notes": self.notes, "version": self.version}


class _Batch(NamedTuple):
    """What the steps of one call share."""

    version: str  # in the trash, so that one command brings them all back
    promoted: set[str]  # ids, which may go on naming each other
    forgotten: set[str]  # addresses
    allow_credentials: bool


def apply(
    state: StoreState,
    steps: Sequence[Step],
    *,
    dry_run: bool = False,
    allow_credentials: bool = False,
) -> list[Applied]:
    """Every step is tried as a dry run first, so that a refusal changes nothing."""
    promoted = {step.memory.id for step in steps if step.action == "promote"}
    forgotten = {step.memory.address for step in steps if step.action == "forget"}
    batch = _Batch(trash.new_version(), promoted, forgotten, allow_credentials)
    planned, refusals = [], []
    for step in steps:
        try:
            planned.append(_take(state, step, batch, dry_run=True))
        except MdmemError as error:
            if len(steps) == 1:
                raise
            refusals.append((step, error))
    if refusals:
        raise _refused(refusals, len(steps))
    _refuse_one_name_for_two(planned)
    if dry_run:
        return planned

    done: list[Applied] = []
    for step in steps:
        try:
            done.append(_take(state, step, batch, dry_run=False))
        except MdmemError as error:
            if done and not isinstance(error, CredentialError):
                raise type(error)(f"{_progress(done, step, len(steps))} {error}") from None
            raise
        if state.progress and len(steps) > _WORTH_A_BAR:
            state.progress("Changing", len(done), len(steps))
    return done


def _take(state: StoreState, step: Step, batch: _Batch, *, dry_run: bool) -> Applied:
    if step.action == "restore":
        new_id = step.keys.get("id")
        restored = trash.bring_back(state, step.memory, step.version, new_id, dry_run=dry_run)
        return Applied(step, restored, [])
    # An earlier step may have changed the same file. In the dry run, none has.
    memory = state.indexes.get(step.memory.scope, step.memory.id) or step.memory
    if dry_run and memory.revision != step.memory.revision:
        raise changed_meanwhile(memory.path)
    seen: dict[str, Any] = {"revision": memory.revision, "dry_run": dry_run}
    allowed: dict[str, Any] = {"allow_credentials": batch.allow_credentials, "dry_run": dry_run}
    notes: list[str] = []
    match step.action:
        case "set":
            before = memory
            memory = changing.update(state, memory, keys=step.keys, **allowed)
            # In a dry run, an earlier step has not yet carried anything over.
            notes = [] if dry_run else _about_retired(state, before, memory)
        case "confirm":
            memory = changing.confirm(state, memory, **seen)
        case "unlink":
            text = links.without_dead_links(memory, state.indexes)
            memory = changing.update(state, memory, text=text, allow_credentials=True, **seen)
        case "promote":
            memory, notes = promoting.promote(state, memory, together=batch.promoted, **allowed)
        case "forget":
            notes = _about_backlinks(state, memory, batch.forgotten)
            trash.forget(state, memory, version=batch.version, dry_run=dry_run)
            return Applied(step, memory, notes, None if dry_run else batch.version)
        case _:
            raise InvalidInputError(f"This step needs a person. Run: {step.command}")
    return Applied(step, memory, notes)


def _about_retired(state: StoreState, before: Memory, after: Memory) -> list[str]:
    """What a mark that was just set takes from agents, such as a pin."""
    notes = []
    for key in links.MARKS:
        for id in getattr(after, key):
            other = links.referenced(id, after, state.indexes)
            if other and id not in getattr(before, key):
                old, new = (other, after) if key == "supersedes" else (after, other)
                notes += superseding.left_behind(old, new)
    return notes


def _about_backlinks(state: StoreState, memory: Memory, forgotten: set[str]) -> list[str]:
    linking = links.backlinks(memory, state.indexes)
    ids = [each.id for each in linking if each.address not in forgotten and state.is_live(each)]
    more = f" and {len(ids) - _MOST_NAMED} more" if len(ids) > _MOST_NAMED else ""
    return [f"Still linking to {memory.id}: {', '.join(ids[:_MOST_NAMED])}{more}."] if ids else []


def _refuse_one_name_for_two(planned: list[Applied]) -> None:
    """Each step alone is sound, but two may bring different files to one name."""
    sources: dict[str, Step] = {}
    for step, memory, *_ in planned:
        if step.action in ("promote", "restore") and memory.id == step.memory.id:
            first = sources.setdefault(memory.address, step)
            if first is not step:
                raise InvalidInputError(
                    f"Nothing was changed: {first.memory.address} and {step.memory.address} would "
                    f"both become {memory.address}. Take them one at a time."
                )


def _refused(refusals: list[tuple[Step, MdmemError]], total: int) -> MdmemError:
    step, first = refusals[0]
    if isinstance(first, CredentialError):
        return CredentialError(f"{first.kind} (in {step.memory.id}; nothing was changed)")
    if len(refusals) == total and all(str(error) == str(first) for _, error in refusals):
        return type(first)(f"Nothing was changed: {first}")
    lines = [f"{each.memory.id}: {error}" for each, error in refusals[:_MOST_NAMED]]
    count = f"Nothing was changed, since {len(refusals):,} of the {total:,} changes cannot be made:"
    return type(first)("\n".join([count, *lines]))


def _progress(done: list[Applied], failed: Step, total: int) -> str:
    named = ", ".join(each.memory.id for each in done[:_MOST_NAMED])
    more = ", …" if len(done) > _MOST_NAMED else ""
    return (
        f"Changed {len(done):,} of {total:,} ({named}{more}), then stopped at {failed.memory.id}."
    )
