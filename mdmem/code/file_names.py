"""Which file or folder a memory means, by its path or a unique ending, and where that is now."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from mdmem.code import mentions
from mdmem.code.references import Reference, text_of
from mdmem.code.source import Removal
from mdmem.files.locations import Locations
from mdmem.files.memory import Memory
from mdmem.files.scanning import scan
from mdmem.text.scripts import composed

_SAMPLES = re.compile(r"(?:^|/)(?:_*fixtures_*|test[_-]?data|tests?/data)/")


def roots_of(memory: Memory, locations: Locations) -> list[str]:
    """The folders that a memory's paths may be written from, the nearest first.

    Notes in app/.claude/memory/ write src/a.ts for app/src/a.ts, and name the rest from the top.
    """
    store = Path(memory.folder) if memory.scope == "shared" else locations.team
    if memory.is_source:  # an instruction file is about its own folder
        store = memory.path if memory.is_instruction else locations.team
    parts = store.relative_to(locations.root).parts[:-1]
    return ["".join(f"{part}/" for part in parts[:end]) for end in range(len(parts), -1, -1)]


def folders_of(paths: Iterable[str]) -> set[str]:
    """Each with a final slash."""
    folders: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and f"{path}/" not in folders:
            folders.add(f"{path}/")
    return folders


def fits(spelling: str, path: str) -> bool:
    return f"/{composed(path).rstrip('/')}".endswith(f"/{spelling}")


class FileNames:
    """The paths that exist and those that are gone. A folder's ends in a slash."""

    def __init__(self, present: Iterable[str], gone: Iterable[str] = ()) -> None:
        self.gone = set(gone)
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        # Paths that `mentions.files` may miss, such as Chinese ones, are searched for by ending.
        self._by_ending: defaultdict[str, list[str]] = defaultdict(list)
        for path in sorted({*present, *self.gone}):
            parts = composed(path).rstrip("/").split("/")
            self._by_name[parts[-1]].append(path)
            if not path.endswith("/") and mentions.is_hard_to_delimit(path):
                suffixes = ("/".join(parts[start:]) for start in range(len(parts)))
                self._by_ending[_ending(parts[-1])] += filter(mentions.is_hard_to_delimit, suffixes)

    def spellings_in(self, text: str) -> list[str]:
        """The spellings in the text whose last part is the name of a known file or folder."""
        text, found = composed(text), []
        if self._by_ending:
            endings = dict.fromkeys(re.findall(r".\.[A-Za-z0-9]++", text))
            known = (each for ending in endings for each in self._by_ending.get(ending, ()))
            for spelling in sorted(known, key=len, reverse=True):
                if spelling in text:
                    found.append(spelling)
                    text = text.replace(spelling, " ")
        found += (each for each in mentions.files(text) if each.rpartition("/")[2] in self._by_name)
        return found

    def meant(
        self, spelling: str, roots: Sequence[str], removed: Mapping[str, str | None]
    ) -> str | None:
        """The one path that is meant, or None.

        `removed` holds the gone paths that the writer may have seen, each with where it is now,
        the latest removal first. The other gone paths are only a last resort.
        """
        fitting = self.fitting(spelling)
        for is_whole, paths in _by_closeness(spelling, fitting, roots):
            if present := [path for path in paths if path not in self.gone]:
                return present[0] if len(present) == 1 else None
            for path, moved_to in removed.items():
                # A name that still leads to the file after a move needs no correction.
                follows = moved_to and fits(spelling, moved_to)
                if path in paths and (not follows or (is_whole and "/" in spelling)):
                    return path
        return fitting[0] if len(fitting) == 1 else None

    def fitting(self, spelling: str) -> list[str]:
        paths = self._by_name.get(spelling.rpartition("/")[2], ())
        return [path for path in paths if fits(spelling, path)]


def _by_closeness(
    spelling: str, paths: list[str], roots: Sequence[str]
) -> Iterator[tuple[bool, list[str]]]:
    for root in roots:
        yield True, [path for path in paths if composed(path).rstrip("/") == root + spelling]
        yield False, [path for path in paths if path.startswith(root)]


def _ending(name: str) -> str:
    """From the character before the extension."""
    return name[max(name.rfind(".") - 1, 0) :]


class Resolver:
    """Resolves the names in memories against the files that exist and those that were removed.

    `removals` come the latest first. `ignored` gives those of some paths that git ignores.
    """

    def __init__(
        self,
        locations: Locations,
        files: set[str],
        removals: Sequence[Removal] = (),
        ignored: Callable[[list[str]], set[str]] | None = None,
    ) -> None:
        self._locations = locations
        self._present = files | folders_of(files)
        self._latest: dict[str, Removal] = {}
        for removal in removals:
            self._latest.setdefault(removal.path, removal)
        followed = [
            each._replace(moved_to=self._current_path(each) or each.moved_to)
            for each in self._latest.values()
        ]
        self._latest |= _folder_removals(followed, self._present)
        self._rank = {each.commit: at for at, each in reversed([*enumerate(removals)])}
        # A path may still exist if git ignores it, or if it is now inside a submodule or a link.
        gone = [
            path
            for path in self._latest.keys() - self._present
            if f"{path}/" not in self._present
            and not any(folder[:-1] in files for folder in folders_of([path]))
        ]
        unignored = set(gone) - (ignored(gone) if ignored and gone else set())
        self._names = FileNames(self._present, unignored)

    def named_by(
        self, memory: Memory, removed_after_writing: Callable[[str, Removal], bool]
    ) -> tuple[list[Reference], dict[str, int]]:
        """Its files and folders, and what may be identifiers, as `mentions.identifiers` gives."""
        text, roots = text_of(memory, self._locations), roots_of(memory, self._locations)
        found = self._references(text, roots, removed_after_writing)
        files = [each for each in found if not self._is_in_store(each, text, memory)]
        names = mentions.identifiers(text, [each.name for each in files])
        return [*files, *self._moved_paths(memory, roots[0])], names

    def _is_in_store(self, reference: Reference, text: str, memory: Memory) -> bool:
        """Notes name each other, and still do once `import --move` has taken them from a folder."""
        is_gone_note = reference.is_gone and reference.name.endswith(".md")
        if is_gone_note and self._memory_files.fitting(reference.name):
            return True
        return _is_link_in_store(reference, text, memory)

    @cached_property
    def _memory_files(self) -> FileNames:
        return FileNames(f"{id}.md" for id in scan(str(self._locations.team)))

    def _references(
        self, text: str, roots: Sequence[str], removed_after_writing: Callable[[str, Removal], bool]
    ) -> Iterator[Reference]:
        names = self._names
        spellings = names.spellings_in(text)
        for spelling in spellings:
            gone = [self._latest[path] for path in names.fitting(spelling) if path in names.gone]
            gone.sort(key=lambda each: self._rank[each.commit])
            later = {
                r.path: self._current_path(r) for r in gone if removed_after_writing(spelling, r)
            }
            path = names.meant(spelling, roots, later)
            if path is None or _is_route(text, spelling, path, roots):
                continue
            found = self._reference(spelling, path)
            if found.is_gone and _is_namesake(spelling, path, spellings):
                continue
            # A text that also gives the new name tells of the move.
            new = found.moved_to
            is_told = new and any(fits(each, new) and not fits(each, path) for each in spellings)
            yield found._replace(is_history=found.is_gone and (path not in later or bool(is_told)))

    def _moved_paths(self, memory: Memory, root: str) -> Iterator[Reference]:
        """What an entry of `paths` starts with. These must match today, so none is history."""
        for glob in memory.paths:
            fixed = re.sub(r"[^/]*[*?{].*", "", composed(glob).replace("\\", "/"))
            spelling = fixed.removeprefix("./").strip("/")
            fitting = [path for path in self._names.fitting(spelling) if path.startswith(root)]
            if "/" in fixed.rstrip("/"):  # as in .gitignore, such a glob starts at the root
                fitting = [
                    path for path in fitting if composed(path).rstrip("/") == root + spelling
                ]
            if len(fitting) == 1 and (found := self._reference(spelling, fitting[0])).moved_to:
                yield found

    def _reference(self, spelling: str, path: str) -> Reference:
        kind = "folder" if path.endswith("/") else "file"
        if path not in self._names.gone:
            return Reference(spelling, kind, path)
        removal = self._latest[path]
        return Reference(spelling, kind, path, True, removal.commit, self._current_path(removal))

    def _current_path(self, removal: Removal) -> str | None:
        """Follows every later rename. None if the file no longer exists."""
        path, seen = removal.moved_to, set()
        while path and path not in self._present and path not in seen:
            seen.add(path)
            path = self._latest[path].moved_to if path in self._latest else None
        return path if path in self._present else None


def _is_link_in_store(reference: Reference, text: str, memory: Memory) -> bool:
    """A link to a memory is not about a namesake elsewhere. The check of links finds a dead one."""
    target = memory.path.parent / reference.name
    if f"]({reference.name})" not in text:
        return False
    is_dead = reference.is_gone and target.suffix == ".md" and os.path.isdir(target.parent)
    return os.path.isfile(target) or (is_dead and not memory.origin)


def _is_namesake(spelling: str, path: str, spellings: list[str]) -> bool:
    """Whether a bare name means another file: one that the text spells out, or a sample's model."""
    if "/" in spelling or path.endswith("/"):
        return False
    if fuller := [each for each in spellings if each.endswith(f"/{spelling}")]:
        return not any(fits(each, path) for each in fuller)
    return bool(_SAMPLES.search(path))


def _is_route(text: str, spelling: str, path: str, roots: Sequence[str]) -> bool:
    """/login is no folder. /src/ and /src/api are, if that is their whole path."""
    is_whole = composed(path) in (f"{root}{spelling}/" for root in roots)
    if not path.endswith("/") or (is_whole and ("/" in spelling or f"/{spelling}/" in text)):
        return False
    return mentions.is_rooted(composed(text).replace("\\", "/"), spelling)


def _folder_removals(removals: list[Removal], present: set[str]) -> dict[str, Removal]:
    """A folder is removed with its last files, and moved if most of them went to one folder."""
    inside = defaultdict(list)
    for removal in removals:
        for folder in folders_of([removal.path]) - present:
            inside[folder].append(removal)
    found = {}
    for folder, files in inside.items():
        last = [each for each in files if each.commit == files[0].commit]
        targets = Counter(
            each.moved_to.removesuffix(rest)
            for each in last
            if each.moved_to and each.moved_to.endswith(f"/{(rest := each.path[len(folder) :])}")
        )
        target = next((each for each, count in targets.items() if 2 * count > len(last)), None)
        found[folder] = Removal(files[0].commit, folder, target)
    return found
