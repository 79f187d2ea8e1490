"""What a branch does to the team's memory, and which memories its code puts in doubt."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from mdmem.checks.clashes import open_clashes, with_forks
from mdmem.checks.endangered import Endangered, endangered
from mdmem.checks.snapshot import Snapshot
from mdmem.code.branches import Base, starting_point
from mdmem.code.comparison import CodeChange
from mdmem.code.git import Git
from mdmem.code.versions import is_reworded
from mdmem.files.keys import KEYS
from mdmem.files.memory import Memory
from mdmem.files.reading import LARGEST_FILE
from mdmem.files.sources import parse_source
from mdmem.similarity.pairs import Pair
from mdmem.state.chains import successor_ids
from mdmem.state.store_state import StoreState
from mdmem.text.scripts import composed

KINDS = ("added", "reworded", "superseded", "removed", "renamed", "changed")


class Change(NamedTuple):
    """One memory may have several: it can be renamed, reworded and pinned at once."""

    kind: str  # one of KINDS; changed is for keys
    memory: Memory
    before: Memory | None = None
    keys: Mapping[str, tuple[Any, Any]] = {}  # each with its old and new value

    def to_json(self) -> dict[str, Any]:
        return self.memory.to_json() | {
            "machine_written": self.memory.machine_written,
            "before": self.before and self.before.to_json(),
            "keys": {key: {"from": old, "to": new} for key, (old, new) in self.keys.items()},
        }


class Diff(NamedTuple):
    base: Base
    endangered: list[Endangered]
    conflicts: list[Pair]  # likely conflicts and duplicates that the base did not have
    changes: list[Change]
    nearby: Sequence[Endangered] = ()  # about files that changed, with no sign that it matters

    @property
    def has_news(self) -> bool:
        return bool(self.endangered or self.conflicts or self.changes)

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
    code = CodeChange(git, start.commit, store, staged=staged, progress=state.progress)
    moves = {_id(old, store): _id(new, store) for old, new in code.moves.items() if new}
    changes = _changes_between(before, after, moves)
    unread = [*_untouched(after.live(), changes), *_untouched_sources(state, git, code)]
    at_risk, nearby = endangered(unread, code, state.locations)
    return Diff(start, at_risk, _new_clashes(after, changes), changes, nearby)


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


def _untouched_sources(state: StoreState, git: Git, code: CodeChange) -> Iterator[Memory]:
    """Those whose text the base has too. A section is not about every file in its folder."""
    sources, project = state.sources(), git.relative(state.locations.project)
    files = {project + memory.origin: memory for memory in sources}
    edited = {each.new_path: each.old_object for each in code.files if each.new_path in files}
    contents = git.contents(edited.values(), LARGEST_FILE)
    old_texts = {
        old.text
        for path, memory in files.items()
        if path in edited
        for old in parse_source(contents.get(edited[path], b""), memory.folder, memory.origin)
    }
    for memory in sources:
        if memory.is_claim and (project + memory.origin not in edited or memory.text in old_texts):
            yield memory._replace(paths=[]) if memory.is_instruction else memory


def _new_clashes(after: Snapshot, changes: list[Change]) -> list[Pair]:
    """In each pair, the second is a memory that the change brings into force."""
    fresh = {
        change.memory.address
        for change in changes
        if change.kind in ("added", "reworded") or {"superseded_by", "expires"} & change.keys.keys()
    }
    live = after.live()
    pairs = with_forks(open_clashes(live, fresh), after, [m for m in live if m.address in fresh])
    return [
        pair if pair.second.address in fresh else Pair(pair.second, pair.first, pair.likeness)
        for pair in pairs
    ]


def _changes_between(before: Snapshot, after: Snapshot, moves: Mapping[str, str]) -> list[Change]:
    """`moves` holds the renames that git suspects, from old id to new."""
    old = {memory.id: memory for memory in before.indexes.memories()}
    new = {memory.id: memory for memory in after.indexes.memories()}
    pairs = [(old.pop(id), new.pop(id)) for id in sorted(old.keys() & new.keys())]
    pairs += _paired_by(lambda memory: composed(memory.name), old, new)
    pairs += _paired_by(lambda memory: memory.text, old, new)
    for was, now in moves.items():
        if was in old and now in new and is_reworded(old[was], new[now]):
            pairs.append((old.pop(was), new.pop(now)))

    changes = [Change("added", memory) for memory in new.values()]
    changes += (Change("removed", memory) for memory in old.values())
    for pair in pairs:
        changes += _differences(*pair, before, after)
    return sorted(changes, key=lambda change: (KINDS.index(change.kind), change.memory.id))


def _paired_by(
    trait: Callable[[Memory], Hashable], old: dict[str, Memory], new: dict[str, Memory]
) -> list[tuple[Memory, Memory]]:
    """Takes the pairs out of `old` and `new`."""
    ids = {trait(memory): id for id, memory in old.items()}
    return [
        (old.pop(ids.pop(trait(memory))), new.pop(id))
        for id, memory in list(new.items())
        if trait(memory) in ids
    ]


def _differences(old: Memory, new: Memory, before: Snapshot, after: Snapshot) -> Iterator[Change]:
    if composed(old.id) != composed(new.id):
        yield Change("renamed", new, old)
    if old.text != new.text:
        yield Change("reworded", new, old)
    keys = _changed_keys(old, new) if old.revision != new.revision else {}
    was, now = successor_ids(old, before.indexes), successor_ids(new, after.indexes)
    if now and not was:
        keys.pop("superseded_by", None)
        yield Change("superseded", new, old, {"superseded_by": (was, now)})
    elif was and not now:  # back in force, perhaps without a change to its own file
        keys["superseded_by"] = (was, now)
    if keys:
        yield Change("changed", new, old, keys)


def _changed_keys(old: Memory, new: Memory) -> dict[str, tuple[Any, Any]]:
    values = {key: (getattr(old, key), getattr(new, key)) for key in KEYS}
    values |= {key: (old.extra.get(key), new.extra.get(key)) for key in old.extra | new.extra}
    return {key: (was, now) for key, (was, now) in values.items() if was != now}
