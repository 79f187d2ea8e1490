"""What a branch does to the team's memory, and which memories its code puts in doubt."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from mdmem.checks.changes import KINDS, Change, changes_between
from mdmem.checks.clashes import open_clashes
from mdmem.checks.endangered import Endangered, endangered
from mdmem.checks.snapshot import Snapshot
from mdmem.code.branches import Base, starting_point
from mdmem.code.changes import CodeChange
from mdmem.code.git import Git
from mdmem.files.memory import Memory
from mdmem.similarity.pairs import Pair
from mdmem.state.store_state import StoreState


class Diff(NamedTuple):
    base: Base
    endangered: list[Endangered]
    conflicts: list[Pair]  # likely conflicts and duplicates that the base did not have
    changes: list[Change]
    nearby: Sequence[Endangered] = ()  # about files that changed, with no sign that it matters

    def of_kind(self, kind: str) -> list[Change]:
        return [change for change in self.changes if change.kind == kind]

    def to_json(self) -> dict[str, Any]:
        return {
            "base": self.base._asdict(),
            "endangered": [each.to_json() for each in self.endangered],
            "nearby": [each.to_json() for each in self.nearby],
            "conflicts": [
                new.to_json() | likeness._asdict() | {"other": old.to_json()}
                for old, new, likeness in self.conflicts
            ],
            **{kind: [change.to_json() for change in self.of_kind(kind)] for kind in KINDS},
        }


def diff(state: StoreState, base: str | None, *, staged: bool) -> Diff:
    """From the merge base to the working tree with its untracked files, or to what is staged."""
    git = Git.of(state.locations)
    start = starting_point(git, base)
    store = git.relative(state.locations.team)
    before = Snapshot(state, git.committed(start.commit, store))
    after = Snapshot.of(state, staged=staged)
    live = after.live()
    code = CodeChange(git, start.commit, store, staged=staged, progress=state.progress)
    moves = {_id(old, store): _id(new, store) for old, new in code.moves.items() if new}
    changes = changes_between(before, after, moves)
    at_risk, nearby = endangered(_untouched(live, changes), code, state.locations)
    return Diff(start, at_risk, _new_clashes(live, changes), changes, nearby)


def _id(path: str, store: str) -> str:
    return path.removeprefix(store).removesuffix(".md")


def _untouched(live: list[Memory], changes: list[Change]) -> list[Memory]:
    """Renaming or tagging a memory does not show that anyone checked it against the code."""
    looked_at = {
        change.memory.id
        for change in changes
        if change.kind in ("added", "reworded") or {"confirmed", "paths"} & change.keys.keys()
    }
    return [memory for memory in live if memory.is_claim and memory.id not in looked_at]


def _new_clashes(live: list[Memory], changes: list[Change]) -> list[Pair]:
    """In each pair, the second is a memory that the change brings into force."""
    fresh = {
        change.memory.address
        for change in changes
        if change.kind in ("added", "reworded") or {"superseded_by", "expires"} & change.keys.keys()
    }
    return [
        pair if pair.second.address in fresh else Pair(pair.second, pair.first, pair.likeness)
        for pair in open_clashes(live, fresh)
    ]
