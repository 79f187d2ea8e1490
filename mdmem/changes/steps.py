"""Carrying out several steps as one change: a remedy, or one action on many memories."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from mdmem.changes import edit, promote, trash
from mdmem.changes.plan import Committed, Plan, commit
from mdmem.files.errors import CredentialError, InvalidInputError, MdmemError
from mdmem.files.memory import SCOPES, Memory
from mdmem.files.shell import command
from mdmem.files.writing import changed_meanwhile
from mdmem.search.document import SUMMARY
from mdmem.state import links, summaries
from mdmem.state.remedies import Step
from mdmem.state.store_state import StoreState
from mdmem.text.lines import some_of

_MOST_NAMED = 5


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


def apply(
    state: StoreState,
    steps: Sequence[Step],
    *,
    dry_run: bool = False,
    allow_credentials: bool = False,
) -> Committed[list[Applied]]:
    """Only if each memory is still as its step saw it."""
    for step in steps:
        memory = state.indexes.get(step.memory.scope, step.memory.id) or step.memory
        if step.action != "restore" and memory.revision != step.memory.revision:
            raise changed_meanwhile(memory.path)
    return commit(
        state,
        lambda plan: take_all(plan, steps, "" if dry_run else trash.new_version()),
        dry_run=dry_run,
        allow_credentials=allow_credentials,
        scopes={step.memory.scope for step in steps}.intersection(SCOPES),
    )


def take_all(plan: Plan, steps: Sequence[Step], version: str = "") -> list[Applied]:
    """All that they forget has one version in the trash, so that one command brings it back."""
    promoted = [step.memory for step in steps if step.action == "promote"]
    plan.team_ids |= {memory.id for memory in promoted}
    # All are renamed first, since one may link to another.
    renamed = {
        each.address: promote.with_current_name(plan, _as_planned(plan, each))
        for each in (promoted if len(steps) > 1 else ())
    }
    forgotten = {step.memory.address for step in steps if step.action == "forget"}
    done, refusals = [], []
    for step in steps:
        first_note = len(plan.notes)
        try:
            current = step._replace(memory=renamed.get(step.memory.address, step.memory))
            memory = _take(plan, current, version, forgotten)
        except MdmemError as error:
            if len(steps) == 1:
                raise
            refusals.append((step, error))
        else:
            kept_as = version if version and step.action == "forget" else None
            done.append(Applied(step, memory, plan.notes[first_note:], kept_as))
    if refusals:
        raise _refused(refusals, len(steps))
    return done


def _as_planned(plan: Plan, memory: Memory) -> Memory:
    """As an earlier step left it."""
    planned = plan.touches(memory.path) and plan.state.indexes.get(memory.scope, memory.id)
    return planned or memory


def _take(plan: Plan, step: Step, version: str, forgotten: set[str]) -> Memory:
    indexes = plan.state.indexes
    memory = step.memory if step.action == "restore" else _as_planned(plan, step.memory)
    match step.action:
        case "set":
            # Keys alone can be set in a file that someone else has just changed.
            revision = None if step.text is None else memory.revision
            return edit.update(plan, memory, text=step.text, keys=step.keys, revision=revision)
        case "confirm":
            return edit.confirm(plan, memory, revision=memory.revision)
        case "unlink":
            text = links.without_dead_links(memory, indexes, plan.state.locations)
            return plan.edit(memory, {}, text, allow=True)
        case "promote":
            return promote.promote(plan, memory)
        case "forget":
            plan.notes += _about_backlinks(plan.state, memory, forgotten)
            plan.notes += _about_summaries(plan.state, memory, forgotten)
            return trash.put(plan, memory, version, memory.revision)
        case "restore":
            return trash.restore(plan, memory, step.version, step.keys.get("id"))
    raise InvalidInputError(f"This step needs a person. Run: {step.command}")


def _about_backlinks(state: StoreState, memory: Memory, forgotten: set[str]) -> list[str]:
    linking = links.backlinks(memory, state.indexes)
    ids = [each.id for each in linking if each.address not in forgotten and state.is_live(each)]
    return [f"Still linking to {memory.id}: {some_of(ids, _MOST_NAMED)}."] if ids else []


def _about_summaries(state: StoreState, memory: Memory, forgotten: set[str]) -> list[str]:
    kept = (each for each in state.live(SUMMARY) if each.address not in forgotten)
    return [
        f"The summary {each.id} repeats it, and is given to agents without that. "
        f"To remove it too: {command('forget', each.address)}"
        for each in kept
        if memory.type != "summary" and summaries.repeating(each, memory)
    ][:_MOST_NAMED]


def _refused(refusals: list[tuple[Step, MdmemError]], total: int) -> MdmemError:
    step, first = refusals[0]
    if isinstance(first, CredentialError):
        return CredentialError(f"{first.kind} (in {step.memory.id}; nothing was changed)")
    if len(refusals) == total and all(str(error) == str(first) for _, error in refusals):
        return type(first)(f"Nothing was changed: {first}")
    lines = [f"{each.memory.id}: {error}" for each, error in refusals[:_MOST_NAMED]]
    count = f"Nothing was changed, since {len(refusals):,} of the {total:,} changes cannot be made:"
    return type(first)("\n".join([count, *lines]))
