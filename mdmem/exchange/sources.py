"""Which files an import reads, and what git knows of each: who sees it, and when it changed."""

import os
import re
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from mdmem.code.git import Git, GitError
from mdmem.exchange import json_lines, places
from mdmem.exchange.notes import Skipped, Source
from mdmem.exchange.outline import Mention, mentions
from mdmem.files.discovery import is_in_tree
from mdmem.files.errors import InvalidInputError
from mdmem.files.locations import Locations
from mdmem.files.memory import Memory
from mdmem.files.reading import MIB, decoded, read_text
from mdmem.state.provenance import origin_of

LARGEST_NOTES = 2 * MIB
LARGEST_RECORDS = 256 * MIB
LARGEST_LINKED = 8 * 1024  # bytes; a longer document is a manual, which agents can open

_MOST_NAMED = 200  # on one command line; more are asked for by their common folder


class _Found(NamedTuple):
    file: Path  # as it was reached, perhaps through a link
    role: str
    folder: str  # what its instructions are about; empty for everything
    is_movable: bool


def read_sources(path: Path, locations: Locations) -> list[Source | Skipped]:
    """Each file once, however many links and @file lines lead to it."""
    if str(path) == "-":
        return [_standard_input()]
    reader = _Reader(Path(os.path.expanduser(path)), locations)
    return reader.read()


def is_records(file: Path) -> bool:
    return file.suffix.lower() in (".jsonl", ".ndjson", ".json")


def importable(locations: Locations, imported: Iterable[Memory]) -> dict[str, int]:
    """Agents' files and folders in the project that have not been imported, with file counts."""
    counts: Counter[str] = Counter()
    done = set(map(origin_of, imported))
    found = places.files_under(locations.project, locations)
    for real in dict.fromkeys(_real(file) for file in found if isinstance(file, Path)):
        origin = _relative(real, locations.project)
        if origin not in done and not places.is_in_store(real, locations):
            counts[places.holder_of(origin)] += 1
    return dict(counts)


class _Reader:
    def __init__(self, typed: Path, locations: Locations) -> None:
        self._typed, self._locations = typed, locations
        self._top = followed(typed, locations.root)
        if places.is_in_store(self._top, locations):
            raise InvalidInputError(f"{typed} is in the store already. Give a path outside it.")
        self._is_folder = os.path.isdir(self._top)
        self._folder = self._top if self._is_folder else self._top.parent
        self._boundary = places.boundary_of(self._folder, locations)
        self._sources: dict[Path, Source] = {}
        self._skipped: list[Skipped] = []

    def read(self) -> list[Source | Skipped]:
        pending = deque(self._named())
        linked: deque[_Found] = deque()  # last, since a file that is also loaded counts as that
        while pending or linked:
            found = (pending or linked).popleft()
            if (source := self._add(found)) and source.role == "instructions":
                for each in self._mentioned(found, source):
                    (linked if each.role == "linked" else pending).append(each)
        ignored = ignored_by_git(list(self._sources), self._locations)
        sources = [
            source._replace(is_shared=False) if real in ignored else source
            for real, source in self._sources.items()
        ]
        return [*sources, *dict.fromkeys(self._skipped)]

    def _named(self) -> Iterator[_Found]:
        if not self._is_folder:
            yield self._found(_real(self._typed.parent) / self._typed.name)
            return
        found = list(places.files_under(self._top, self._locations))
        for each in found:
            if isinstance(each, Skipped):
                self._skipped.append(each._replace(place=self._place(Path(each.place))))
            elif not places.is_in_store(_real(each), self._locations):
                yield self._found(each)

    def _found(self, file: Path) -> _Found:
        project = self._locations.project
        is_in_project = file.is_relative_to(project)
        path = (file.relative_to(project) if is_in_project else file).as_posix()
        is_rules = places.is_instruction_file(path)
        role = "instructions" if is_rules else "note" if places.name_among_notes(path) else "file"
        folder = places.subject_folder(path) if is_in_project and role != "file" else ""
        # A note says for itself which files it is about.
        return _Found(file, role, folder if is_rules else "", True)

    def _add(self, found: _Found) -> Source | None:
        """The source, if it is new."""
        real = _real(found.file)
        if known := self._sources.get(real):
            if found.role == known.role == "instructions" and known.folders:
                folders = tuple(sorted({*known.folders, found.folder})) if found.folder else ()
                known = known._replace(folders=folders)
            self._sources[real] = known._replace(
                has_alias=known.has_alias or found.file.is_symlink()
            )
            return None
        try:
            self._sources[real] = self._source(found, real)
        except InvalidInputError as error:
            if real == self._top:
                raise InvalidInputError(str(error).replace(str(real), str(self._typed))) from None
            reason = str(error).replace(str(real), "the file")
            self._skipped.append(Skipped(self._place(found.file), None, reason))
            return None
        return self._sources[real]

    def _source(self, found: _Found, real: Path) -> Source:
        locations = self._locations
        if real != self._top and not real.is_file():
            raise InvalidInputError("this is no file, or a link to nothing. Remove or mend it.")
        # A pipe, such as /dev/stdin, can be opened only by the name that was typed.
        readable = real if os.path.lexists(real) else found.file
        text = read_text(readable, LARGEST_RECORDS if is_records(found.file) else LARGEST_NOTES)
        # Someone whose home folder is a repository has agents' private folders inside it.
        home = Path(os.path.expanduser("~"))
        is_agents_own = any(real.is_relative_to(home / name) for name in places.AGENT_FOLDERS)
        is_in_repository = is_in_tree(real, locations.root) and not is_agents_own
        is_in_project = is_in_repository and real.is_relative_to(locations.project)
        origin = _relative(real, locations.project if is_in_project else self._top.parent)
        is_personal = any(".local." in each.name for each in (found.file, real))
        return Source(
            self._place(real),
            origin,
            re.sub("\r\n?", "\n", text),
            is_in_project=is_in_project,
            is_in_repository=is_in_repository,
            is_shared=is_in_repository and not is_personal,
            is_records=is_records(found.file),
            is_beside_index=real.parent.name == "memory" and real.with_name("MEMORY.md").is_file(),
            path=real,
            role=found.role,
            name=self._name(found, real),
            folders=(found.folder,) if found.folder else (),
            is_movable=found.is_movable and not places.is_manual(origin),
            has_alias=found.file.is_symlink(),
        )

    def _name(self, found: _Found, real: Path) -> str:
        """Notes keep their subfolders, so that links between them still lead somewhere."""
        name = places.name_among_notes(real.as_posix()) if found.role == "note" else None
        if found.role == "file" and real.is_relative_to(self._folder):
            name = _relative(real, self._folder)
        return os.path.splitext(name or real.name)[0].removesuffix(".instructions")

    def _mentioned(self, holder: _Found, source: Source) -> Iterator[_Found]:
        for mention in mentions(source.text):
            if not (mention.is_included or places.is_markdown(mention.target)):
                continue
            file = self._resolved(mention.target, holder)
            is_stored = file and places.is_in_store(file, self._locations)
            if is_stored or (file in self._sources and not mention.is_included):
                continue
            if reason := self._why_not_followed(mention, file):
                # An @word that names no file is most likely a decorator or an address.
                if file or places.is_markdown(mention.target) or "/" in mention.target:
                    reason = f"{mention.target} is not followed: {reason}."
                    self._skipped.append(Skipped(source.place, mention.line, reason, False))
            elif file and (own := self._found(file)).role != "file":
                yield own._replace(is_movable=mention.is_included)
            elif file:
                role = "instructions" if mention.is_included else "linked"
                yield _Found(file, role, holder.folder if mention.is_included else "", False)

    def _resolved(self, target: str, holder: _Found) -> Path | None:
        """Claude Code counts from the file. Cursor and Kiro count from the workspace."""
        if "\0" in target:
            return None
        workspace = self._locations.project / holder.folder
        paths = [
            holder.file.parent / os.path.expanduser(target),
            _real(holder.file).parent / target,
        ]
        paths += [top / target.lstrip("/") for top in (workspace, self._boundary)]
        return next((_real(path) for path in paths if os.path.isfile(path)), None)

    def _why_not_followed(self, mention: Mention, file: Path | None) -> str | None:
        if file is None:
            return "there is no such file"
        if not is_in_tree(file, self._boundary):
            where = "repository" if self._boundary == self._locations.root else "folder"
            return f"it is outside the {where}. To import it, give its own path"
        if not (places.is_markdown(file.name) or file.suffix.lower() == ".txt"):
            return "it is not Markdown"
        if mention.is_included or self._found(file).role != "file":
            return None
        if places.is_manual(file.name) or file.stat().st_size > LARGEST_LINKED:
            return "it is a manual, which agents can open. To import it, name it"
        return None

    def _place(self, file: Path) -> str:
        if file.is_relative_to(self._top):
            return str(self._typed / file.relative_to(self._top))
        return os.path.relpath(file)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _relative(path: Path, base: Path) -> str:
    relative = path.relative_to(base).as_posix() if path.is_relative_to(base) else path.name
    return os.fsencode(relative).decode(errors="replace")


def _standard_input() -> Source:
    with open(0, "rb", closefd=False) as stdin:
        data = stdin.read(LARGEST_NOTES + 1)
        has_records = json_lines.looks_like_records(data.decode("utf-8-sig", "replace"))
        data += stdin.read(LARGEST_RECORDS) if has_records else b""
    limit = LARGEST_RECORDS if has_records else LARGEST_NOTES
    return Source("stdin", "stdin", decoded(data, "The input", limit))


def ignored_by_git(files: list[Path], locations: Locations) -> set[Path]:
    """What git ignores is someone's own, although it lies in the repository."""
    root = locations.root
    real = (Path(os.path.realpath(file)) for file in files)
    names = [os.fsencode(file) for file in real if is_in_tree(file, root)]
    if not names or locations.checkout is None:
        return set()
    command = ("--no-literal-pathspecs", "check-ignore", "-z", "--stdin")
    try:
        listed = Git.of(locations).run(*command, input=b"\0".join(names), may_find_nothing=True)
    except GitError:
        listed = b"\0".join(names)  # any of them may be ignored, and sharing cannot be undone
    return {Path(os.fsdecode(name)) for name in listed.split(b"\0") if name}


def followed(typed: Path, root: Path) -> Path:
    """The real path, unless a link inside the repository leads out of it."""
    absolute, real = Path(os.path.abspath(typed)), Path(os.path.realpath(typed))
    is_cloned_link = any(
        step.is_symlink() and is_in_tree(os.path.realpath(step.parent), root)
        for step in (absolute, *absolute.parents)
    )
    if is_cloned_link and not is_in_tree(real, root):
        raise InvalidInputError(
            f"{typed} is a link out of the repository, to {real}, and is not followed. "
            "To use that, give its own path."
        )
    return real


# What git knows of them


def commit_days(locations: Locations, files: Collection[Path]) -> dict[Path, str]:
    """The day of the last commit to each, for those that git has or once had."""
    inside = [file for file in files if is_in_tree(file, locations.root)]
    days: dict[Path, str] = {}
    if not inside:
        return days
    with suppress(GitError):
        options = ("--format=%x01%as", "--name-only", "--no-renames", "--no-show-signature")
        day = ""
        for record in Git.of(locations).records("log", *options, "--", *_pathspecs(inside)):
            if record.startswith("\x01"):
                day = record[1:]
            else:
                days.setdefault(locations.root / record.lstrip("\n"), day)
    return days


def written_days(locations: Locations, files: Collection[Path]) -> dict[Path, str]:
    """A checkout resets a file's own time, so that counts only where git has no date."""
    days = commit_days(locations, files)
    for file in set(files) - days.keys():
        with suppress(OSError, ValueError, OverflowError):
            days[file] = date.fromtimestamp(file.stat().st_mtime).isoformat()
    return days


def uncommitted(locations: Locations, files: Collection[Path]) -> list[Path]:
    """Those whose content is not that of the last commit. Raises GitError."""
    git = Git.of(locations)
    options = ("--porcelain", "--untracked-files=all", "--no-renames", "--ignore-submodules")
    changed = git.records("status", *options, "--", *_pathspecs(files))
    # A file that is marked assume-unchanged, or lies in a submodule, is in neither list.
    listed = git.records("ls-files", "-v", "--", *_pathspecs(files))
    clean = {each[2:] for each in listed if each[0] == "H"} - {each[3:] for each in changed}
    return [file for file in files if file.relative_to(locations.root).as_posix() not in clean]


def files_naming(locations: Locations, names: Iterable[str]) -> list[Path]:
    """The tracked files that hold any of these words. Raises GitError."""
    patterns = b"\n".join(map(os.fsencode, names))
    command = ("grep", "-lIFz", "-f", "-")
    listed = patterns and Git.of(locations).run(*command, input=patterns, may_find_nothing=True)
    return [locations.root / os.fsdecode(name) for name in listed.split(b"\0") if name]


def _pathspecs(files: Collection[Path]) -> list[str]:
    for paths in (set(files), {file.parent for file in files}):
        if len(paths) <= _MOST_NAMED:
            return sorted(map(str, paths))
    return [os.path.commonpath(list(files))]
