"""Memories that a change to the code may have made false, and those that are merely near it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from mdmem.code import source
from mdmem.code.changed_lines import Cause, ChangedLines, Setting, settings_held
from mdmem.code.comparison import CodeChange, last_removal
from mdmem.code.file_names import Resolver
from mdmem.code.git import FileChange
from mdmem.code.project_files import PathIndex
from mdmem.code.references import listed, text_of
from mdmem.files.locations import Locations
from mdmem.files.memory import Memory

_SWEEPING = 200  # files
_KINDS = ("removed", "deleted", "moved", "value", "edited", "used", "changed")  # the gravest first


class Endangered(NamedTuple):
    memory: Memory
    causes: list[Cause]

    @property
    def reason(self) -> str:
        return listed([_sentence(cause) for cause in self.causes])

    def to_json(self) -> dict[str, Any]:
        causes = [cause._asdict() for cause in self.causes]
        return self.memory.to_json() | {"reason": self.reason, "causes": causes}


def endangered(
    memories: list[Memory], change: CodeChange, locations: Locations
) -> tuple[list[Endangered], list[Endangered]]:
    """Those with specific evidence, the gravest first, and the nearby ones."""
    if not (change.files and memories):
        return [], []
    evidence = _Evidence(memories, change, locations)
    touched = [evidence.touched(memory) for memory in memories]
    found = [set(evidence.causes(*pair)) for pair in zip(memories, touched, strict=True)]
    stated = [evidence.values(*pair) for pair in zip(memories, touched, strict=True)]
    # A setting such as `width: 8` is no evidence if many other files still have it.
    settings = {setting for pairs in stated for _, setting in pairs if setting}
    rare = change.tree.rare(settings, settings_held)
    for causes, pairs in zip(found, stated, strict=True):
        causes.update(cause for cause, setting in pairs if setting is None or setting in rare)
    # A line that merely holds a name says little if the name, or the change, is all over the code.
    used = {cause.name for causes in found for cause in causes if cause.kind == "used"}
    common = used if len(change.files) > _SWEEPING else used - change.tree.rare(used, _mentioned)
    at_risk, nearby = [], []
    for memory, files, causes in zip(memories, touched, found, strict=True):
        if telling := [each for each in causes if each.kind != "used" or each.name not in common]:
            at_risk.append(Endangered(memory, _ordered(telling)))
        elif files:
            nearby.append(Endangered(memory, _ordered(map(_cause, files))))
    return sorted(at_risk, key=lambda each: _KINDS.index(each.causes[0].kind)), nearby


def _mentioned(names: set[str], _path: str, data: bytes) -> set[str]:
    return source.mentioned(names, data)


class _Evidence:
    def __init__(self, memories: list[Memory], change: CodeChange, locations: Locations) -> None:
        resolver = Resolver(
            locations, change.tree.paths, change.removed_files(), change.git.ignored
        )
        named = {memory.id: resolver.named_by(memory, lambda *_: True) for memory in memories}
        self._locations = locations
        self._files = {id: files for id, (files, _) in named.items()}
        self._names = {id: names for id, (_, names) in named.items()}

        names = set().union(*self._names.values())
        self._lines = ChangedLines(names)
        lost: dict[str, list[source.Removal]] = defaultdict(list)
        for path, old, new in change.edits():
            self._lines.add(path, old, new)
            for name, removal in source.removed_names(path, old, new, names).items():
                lost[name].append(removal)
        self._removed = {name: last_removal(lost[name]) for name in change.tree.lacking(set(lost))}

        self._project = change.git.relative(locations.project)
        self._changed = {file.path: file for file in change.files}
        self._changed_index = PathIndex(self._in_project(self._changed))
        self._remaining = PathIndex(self._in_project(change.tree.paths))
        self._matches: dict[tuple[str, ...], set[FileChange]] = {}

    def _in_project(self, paths: Iterable[str]) -> Iterator[str]:
        return (p.removeprefix(self._project) for p in paths if p.startswith(self._project))

    def _matching(self, globs: Sequence[str]) -> set[FileChange]:
        if (key := tuple(globs)) not in self._matches:
            paths = self._changed_index.matching(globs)
            self._matches[key] = {self._changed[self._project + path] for path in paths}
        return self._matches[key]

    def touched(self, memory: Memory) -> set[FileChange]:
        """The changed files that its text names or its `paths` match."""
        named = (self._changed.get(each.path) for each in self._files[memory.id])
        return self._matching(memory.paths).union(filter(None, named))

    def causes(self, memory: Memory, touched: set[FileChange]) -> Iterator[Cause]:
        for file in self._files[memory.id]:
            if file.is_gone:
                yield Cause("moved" if file.moved_to else "deleted", file.path, file.moved_to or "")
        for glob in memory.paths:
            lost = [file for file in self._matching([glob]) & touched if file.is_removal]
            if lost and not next(self._remaining.matching([glob]), None):
                yield from map(_cause, lost)
        names = self._names[memory.id]
        removed = {n for n in names.keys() & self._removed if self._removed[n].evidence >= names[n]}
        yield from (Cause("removed", name, self._removed[name].path) for name in removed)
        kept = {name: need for name, need in names.items() if name not in self._removed}
        files = {file.path for file in touched}
        yield from self._lines.identifiers(kept, files)

    def values(
        self, memory: Memory, touched: set[FileChange]
    ) -> list[tuple[Cause, Setting | None]]:
        """Each with the setting that must be rare. None in a file that the memory names itself."""
        named = {each.path for each in self._files[memory.id]}
        named.update(self._project + path.removeprefix("/") for path in memory.paths)
        text = text_of(memory, self._locations)
        found = self._lines.values(text, {file.path for file in touched})
        return [(cause, None if cause.detail in named else setting) for cause, setting in found]


def _cause(file: FileChange) -> Cause:
    return Cause(file.verb, file.path, file.new_path or "" if file.verb == "moved" else "")


def _ordered(causes: Iterable[Cause]) -> list[Cause]:
    """The gravest first. What is said of a name in one file is said once."""
    distinct: dict[tuple[str, str], Cause] = {}
    for cause in sorted(causes, key=lambda each: (_KINDS.index(each.kind), each)):
        distinct.setdefault((cause.name, cause.detail), cause)
    return list(distinct.values())


def _sentence(cause: Cause) -> str:
    return {
        "removed": f"{cause.name} is removed from {cause.detail}, its last place in the code",
        "moved": f"{cause.name} is moved to {cause.detail}",
        "value": f"the value {cause.name} is changed in {cause.detail}",
        "edited": f"the definition of {cause.name} is changed in {cause.detail}",
        "used": f"a line with {cause.name} is changed in {cause.detail}",
    }.get(cause.kind, f"{cause.name} is {cause.kind}")
