"""Memories that a change to the code may have made false, and those that are merely near it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from mdmem.code import changed_lines, claims, mentions, source
from mdmem.code.changed_lines import Edit, Rewrite, Setting, Signature
from mdmem.code.comparison import CodeChange, last_removal
from mdmem.code.file_names import Resolver
from mdmem.code.git import FileChange
from mdmem.code.project_files import PathIndex
from mdmem.code.references import listed, text_of
from mdmem.files.locations import Locations
from mdmem.files.memory import Memory

_FEW_FILES = 3
_REASONS = {  # by kind, the gravest first
    "deleted": "{name} is deleted",
    "moved": "{name} is moved to {detail}",
    "removed": "{name} is removed from {detail}, its last place in the code",
    "left": "{name} is no longer in {detail}",
    "value": "the value {name} is changed in {detail}",
    "edited": "the parameters of {name} are changed in {detail}",
    "changed": "{name} is changed",
}
_KINDS = list(_REASONS)


class Cause(NamedTuple):
    """Why a change puts a memory in doubt."""

    kind: str
    name: str
    detail: str = ""  # the file that holds or held it, or that it is moved to
    sentence: str = ""  # the one in doubt
    old: str = ""  # the changed line; empty if the cause is a whole file
    new: str = ""  # empty if that line is removed
    line: int | None = None  # its place in the file as it is now; None if the file is gone

    @property
    def reason(self) -> str:
        return _REASONS[self.kind].format(name=self.name, detail=self.detail)


class Endangered(NamedTuple):
    memory: Memory
    causes: list[Cause]

    @property
    def reason(self) -> str:
        return listed([cause.reason for cause in self.causes])

    def line_of(self, cause: Cause) -> int:
        """For a source, the line of its file that is in doubt."""
        return self.memory.line_of(cause.name.rstrip("/").rpartition("/")[2], cause.sentence)

    def to_json(self) -> dict[str, Any]:
        causes = [cause._asdict() for cause in self.causes]
        for each, cause in zip(causes, self.causes, strict=True) if self.memory.is_source else ():
            each["source_line"] = self.line_of(cause)
        return self.memory.to_json() | {"reason": self.reason, "causes": causes}


def endangered(
    memories: list[Memory], change: CodeChange, locations: Locations
) -> tuple[list[Endangered], list[Endangered]]:
    """Those with specific evidence, the gravest first, and the nearby ones."""
    if not (change.files and memories):
        return [], []
    evidence = _Evidence(memories, change, locations)
    values = [list(evidence.values(memory)) for memory in memories]
    common = _kept_by_many({setting for each in values for _, setting in each if setting}, change)
    at_risk, nearby = [], []
    for memory, stated in zip(memories, values, strict=True):
        causes = [*evidence.files(memory), *evidence.identifiers(memory)]
        if causes := causes + [cause for cause, setting in stated if setting not in common]:
            at_risk.append(Endangered(memory, _ordered(causes)))
        elif files := evidence.touched(memory):
            nearby.append(Endangered(memory, _ordered(map(_file_cause, files))))
    return sorted(_placed(at_risk, change), key=lambda e: _KINDS.index(e.causes[0].kind)), nearby


class _Evidence:
    def __init__(self, memories: list[Memory], change: CodeChange, locations: Locations) -> None:
        resolver = Resolver(
            locations, change.tree.paths, change.removed_files(), change.git.ignored
        )
        self._texts = {m.id: "" if claims.is_record(m) else text_of(m, locations) for m in memories}
        named = {m.id: resolver.named_by(m, partial(claims.is_contradicted, m)) for m in memories}
        self._files = {id: files for id, (files, _) in named.items()}
        self._names = {id: names for id, (_, names) in named.items()}
        self._read(change, source.Names(set().union(*self._names.values())))

        self._project = change.git.relative(locations.project)
        self._changed = {file.path: file for file in change.files}
        self._changed_index = PathIndex(self._in_project(self._changed))
        self._remaining = PathIndex(self._in_project(change.tree.paths))
        self._matches: dict[tuple[str, ...], set[FileChange]] = {}

    def _read(self, change: CodeChange, names: source.Names) -> None:
        self._lost: dict[str, list[source.Removal]] = defaultdict(list)
        self._values: dict[str, list[tuple[Setting, Rewrite]]] = defaultdict(list)
        self._signatures: dict[str, list[Signature]] = defaultdict(list)
        words = set(names.by_word)
        for path, old, new in change.edits():
            for name, removal in source.removed_names(path, old, new, names).items():
                self._lost[name].append(removal)
            if new and not source.is_test(path):
                edit = Edit(path, old, new)
                for setting, rewrite in edit.values():
                    self._values[setting.value].append((setting, rewrite))
                for word, signature in edit.signatures(words):
                    self._signatures[word].append(signature)
        self._gone = change.tree.lacking(set(self._lost))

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

    def _files_in(self, memory: Memory, sentence: str) -> set[str]:
        files = (each for each in self._files[memory.id] if each.name in sentence)
        return {each.path for each in files if each.kind == "file" and source.is_code(each.path)}

    def files(self, memory: Memory) -> Iterator[Cause]:
        entry = f"paths: {', '.join(memory.paths)}"
        for file in self._files[memory.id]:
            if file.is_missing:
                kind = "moved" if file.moved_to else "deleted"
                yield Cause(
                    kind, file.path, file.moved_to or "", claims.sentence_with(memory, file.name)
                )
        for glob in memory.paths:
            matched = self._matching([glob]) & self._matching(memory.paths)
            lost = [file for file in matched if file.is_removal]
            if lost and not next(self._remaining.matching([glob]), None):
                yield from (_file_cause(file)._replace(sentence=entry) for file in lost)

    def identifiers(self, memory: Memory) -> Iterator[Cause]:
        for name, need in self._names[memory.id].items():
            word = source.parts_of(name)[-1]
            if name in self._gone:
                last = last_removal(self._lost[name])
                if last.evidence >= need and claims.is_contradicted(memory, name, last):
                    yield Cause(
                        "removed", name, last.path, claims.sentence_with(memory, name), last.line
                    )
            elif (name in self._lost or word in self._signatures) and (
                need < source.DEFINED or name != word or mentions.is_code_shaped(name)
            ):
                for sentence in claims.about(self._texts[memory.id], name):
                    yield from self._redefined(memory, name, sentence)

    def _redefined(self, memory: Memory, name: str, sentence: str) -> Iterator[Cause]:
        """For a name that lives on. It counts with its class and file, if the sentence has them."""
        files = self._files_in(memory, sentence)
        is_short = mentions.is_short(self._texts[memory.id])
        words = source.names_in(sentence) if is_short else mentions.arguments_of(name, sentence)
        for removal in self._lost.get(name, ()):
            if removal.evidence == source.DEFINED and removal.path in files:
                yield Cause("left", name, removal.path, sentence, removal.line)
        for signature in self._signatures.get(source.parts_of(name)[-1], ()):
            path, line, context = signature.rewrite
            is_meant = source.parts_of(name)[0] in source.names_in(context)
            if is_meant and signature.stated <= words and (path in files or not files):
                yield Cause("edited", name, path, sentence, line)

    def values(self, memory: Memory) -> Iterator[tuple[Cause, Setting | None]]:
        """Each with the setting that must be rare. None in a file that the memory names itself."""
        text = self._texts[memory.id]
        if not (stated := list(changed_lines.stated_values(text, self._values))):
            return
        touched, is_short = {file.path for file in self.touched(memory)}, mentions.is_short(text)
        named = {each.path for each in self._files[memory.id]}
        named.update(p for p in touched for glob in memory.paths if glob.endswith(p.split("/")[-1]))
        for value, spelling, near, sentence in stated:
            files = self._files_in(memory, sentence)
            for setting, (path, line, context) in self._values[value]:
                classes = mentions.classes_of(setting.key, sentence)
                if (
                    (path in files or not files)
                    and (classes & source.names_in(context) or not classes)
                    and changed_lines.is_tied(setting, near, is_short, path in touched)
                ):
                    cause = Cause("value", spelling, path, sentence, line)
                    yield cause, None if path in named else setting


def _kept_by_many(settings: set[Setting], change: CodeChange) -> set[Setting]:
    """A setting such as `width: 8` is no evidence if many other files still have it."""
    counts = Counter[Setting]()
    files = [path for path in change.tree.code_files() if not source.is_test(path)]
    for path, data in change.tree.contents(files) if settings else ():
        # Comments are slow to take out, so that comes last.
        if held := changed_lines.settings_in(source.decoded(data), settings):
            counts.update(changed_lines.settings_in(source.code_of(path, data), held))
    return {setting for setting, count in counts.items() if count > _FEW_FILES}


def _placed(alarms: list[Endangered], change: CodeChange) -> Iterator[Endangered]:
    """With each changed line's new version and place."""
    paths = {cause.detail for each in alarms for cause in each.causes if cause.old}
    versions = {path: (old, new) for path, old, new in change.edits(only=paths)}

    def placed(cause: Cause) -> Cause:
        if not cause.old:
            return cause
        line, old, new = changed_lines.changed_line(*versions[cause.detail], cause.old)
        is_in_place = cause.detail in change.tree.paths
        return cause._replace(old=old, new=new, line=line if is_in_place else None)

    return (Endangered(memory, list(map(placed, causes))) for memory, causes in alarms)


def _file_cause(file: FileChange) -> Cause:
    return Cause(file.verb, file.path, file.new_path or "" if file.verb == "moved" else "")


def _ordered(causes: Iterable[Cause]) -> list[Cause]:
    """The gravest first. A name or value comes once, however many lines hold it."""
    distinct: dict[str, Cause] = {}
    for cause in sorted(causes, key=lambda each: (_KINDS.index(each.kind), each[1:3])):
        distinct.setdefault(cause.name, cause)
    return list(distinct.values())
