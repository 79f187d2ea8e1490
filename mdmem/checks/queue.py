"""The review queue: what needs a person, in groups by kind with one command for each."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mdmem.checks.subject import ReviewItem, Subject
from mdmem.checks.table import CHECKS
from mdmem.files.errors import InvalidInputError
from mdmem.files.shell import command
from mdmem.search.filters import Filters, accepting
from mdmem.state.remedies import Step
from mdmem.state.store_state import StoreState


def review_queue(
    state: StoreState, kinds: Sequence[str] | None = None, filters: Filters | None = None
) -> list[ReviewItem]:
    """The most harmful kinds first. A pair passes the filters if either memory does."""
    if unknown := set(kinds or ()).difference(CHECKS):
        raise InvalidInputError(f"There is no kind {min(unknown)!r}. Use {', '.join(CHECKS)}.")
    accepts = accepting(filters or {}, state.now, state.locations.project)
    subject = Subject(state, list(filter(accepts, state.indexes.memories())))
    checks = [check for kind, check in CHECKS.items() if not kinds or kind in kinds]
    return [item for check in checks for item in check.find(subject) if item.remedy]


class Group(NamedTuple):
    kind: str
    items: list[ReviewItem]
    filters: Sequence[str] = ()  # the flags that chose its items, which its commands must repeat

    @property
    def remedy(self) -> list[Step]:
        """The steps that need no person."""
        steps: list[Step] = []
        for item in self.settled:
            # Two broken marks of one file may have the same remedy.
            steps += (step for step in item.remedy if step not in steps[-2:])
        return steps

    @property
    def settled(self) -> list[ReviewItem]:
        """The items that `remedy` covers. A pair waits if an earlier one changes what it means."""
        items, retired, kept = [], set[str](), set[str]()
        for item in self.items:
            if CHECKS[self.kind].is_pair and item.other:
                old, new = item.memory.address, item.other.address
                if old in retired or old in kept or new in retired:
                    continue
                retired.add(old)
                kept.add(new)
            if all(step.is_automatic for step in item.remedy):
                items.append(item)
        return items

    @property
    def dismissal(self) -> list[Step]:
        return [step for item in self.items for step in item.dismissal]

    @property
    def listing(self) -> str:
        return command("review", "--kind", self.kind, *self.filters)

    @property
    def command(self) -> str:
        """Where every item needs an editor, the command that lists them all."""
        steps = [step for item in self.items for step in item.remedy]
        if renamed := [step.memory.address for step in steps if step.action == "verify"]:
            return command("verify", "--fix", *(renamed if self.filters else ()))
        return f"{self.listing} --apply" if self.settled else self.listing

    @property
    def dismiss(self) -> str | None:
        return f"{self.listing} --dismiss" if self.dismissal else None


def grouped(items: Iterable[ReviewItem], filters: Sequence[str] = ()) -> list[Group]:
    groups = {kind: Group(kind, [], filters) for kind in CHECKS}
    for item in items:
        groups[item.kind].items.append(item)
    return [group for group in groups.values() if group.items]
