"""The review queue by kind, with one command for each."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mdmem.checks.queue import KINDS, ReviewItem
from mdmem.files.shell import command
from mdmem.state.remedies import Step

_PAIRS = ("conflict", "duplicate")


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
            if self.kind in _PAIRS and item.other:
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
    groups = {kind: Group(kind, [], filters) for kind in KINDS}
    for item in items:
        groups[item.kind].items.append(item)
    return [group for group in groups.values() if group.items]
