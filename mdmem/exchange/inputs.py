"""Finding and reading the files of an import, and what git knows of them."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from mdmem.code.git import Git, GitError, within_command_line
from mdmem.exchange import json_lines, markdown, memory_index
from mdmem.exchange.notes import Input, Skipped
from mdmem.files.agent_files import (
    instruction_name,
    is_instruction_file,
    is_markdown,
    notes_folder,
    subject_folder,
)
from mdmem.files.discovery import STORE_NAME, is_in_tree
from mdmem.files.errors import InvalidInputError
from mdmem.files.locations import Locations
from mdmem.files.memory import SCOPES, Memory
from mdmem.files.paths import relative_path
from mdmem.files.reading import MIB, decoded, read_text
from mdmem.hosts import claude
from mdmem.state.provenance import file_key_of
from mdmem.text.lines import some_of

LARGEST_NOTES = 2 * MIB
LARGEST_RECORDS = 256 * MIB
MOST_FILES = 50_000

_OTHERS_FOLDERS = (".git", STORE_NAME, "node_modules", "site-packages", "vendor", "venv")
_PERSONAL = re.compile(r"\.local\.[^/]*\Z|-memory-local/")
# What an agent runs on request. A search cannot take its place.
_ON_REQUEST = re.compile(
    r"(?:^|/)\.[\w-]+/(?:skills|commands|agents|prompts|workflows|chatmodes|plans|specs)/"
)
_NAME = "To import one, name it."
_LOADED = f"hosts load these, so they stay, and `mdmem init` makes them sources. {_NAME}"


def read_inputs(path: Path, locations: Locations, *, with_home: bool) -> list[Input | Skipped]:
    """Each file once, however many links and @file lines lead to it.

    A project gives only its agents' notes and, `with_home`, Claude Code's own notes about it.
    """
    if str(path) == "-":
        return [_standard_input()]
    reader = _Reader(Path(os.path.expanduser(path)), locations)
    found, skipped = reader.read()
    for folder in _home_folders(locations) if with_home and reader.top == locations.project else ():
        # It may be a link to the project's own folder of notes.
        if not is_in_tree(_real(folder), locations.project):
            more, faults = _Reader(folder, locations).read()
            found, skipped = found + more, skipped + faults
    tracked = _listed(locations, [each.path for each in found if each.path and each.is_shared])
    records = [each.path for each in found if each.path and each.is_shared and each.is_records]
    visible = _listed(locations, records, "--cached", "--others", "--exclude-standard")
    found = [f._replace(is_shared=f.path in tracked, is_visible=f.path in visible) for f in found]
    return [*found, *skipped]


def importable(locations: Locations, memories: Iterable[Memory]) -> dict[str, int]:
    """The folders of agents' notes that have not been imported, with their counts of files."""
    done = set(map(file_key_of, memories))
    counts: defaultdict[str, int] = defaultdict(int)
    try:
        files = read_inputs(locations.project, locations, with_home=True)
    except InvalidInputError:  # `import` says why
        return {}
    for file in files:
        if isinstance(file, Input) and file.path and not file.is_index and file.key not in done:
            folder = file.path.parents[file.name.count("/")]
            shown = folder.relative_to(locations.project) if file.is_in_project else folder
            counts[f"{shown.as_posix()}/"] += 1
    return dict(counts)


def _home_folders(locations: Locations) -> list[Path]:
    """Claude Code names one after the project's path, and a repository's worktrees share it."""
    main = [locations.checkout.common_dir.parent] if locations.checkout else []
    names = {claude.project_slug(str(each)) for each in (locations.project, *main)}
    projects = Path(os.path.expanduser(claude.HOST.user_folder()), "projects")
    return [each for name in sorted(names) if os.path.isdir(each := projects / name / "memory")]


class _Reader:
    def __init__(self, typed: Path, locations: Locations) -> None:
        self._typed, self._locations = typed, locations
        self._stores = tuple(os.path.join(locations.folder(scope), "") for scope in SCOPES)
        self.top = top = followed(typed, locations.root)
        if self._is_in_store(top):
            raise InvalidInputError(f"{typed} is in the store already. Give a path outside it.")
        self._folder = top if os.path.isdir(top) else top.parent
        self._is_project = top == locations.project or os.path.lexists(top / ".git")
        path = f"{self._relative(top)}/"
        self._is_rule_folder = instruction_name(path) is not None
        # In a package, too, `import . --move` must not take the manuals.
        if typed == Path() and not (self._is_rule_folder or notes_folder(path)):
            self._is_project = True
        # Links are followed within the repository; from elsewhere, within the imported folder.
        self._boundary = locations.root if is_in_tree(top, locations.root) else self._folder
        self._found: dict[Path, Input] = {}
        self._skipped: list[Skipped] = []
        self._left: defaultdict[str, list[str]] = defaultdict(list)  # places, by the reason

    def read(self) -> tuple[list[Input], list[Skipped]]:
        if self._folder == self.top:
            self._walk()
        else:
            file = _real(self._typed.parent) / self._typed.name
            self._add(file, self._notes_folder(file.parent), is_named=True)
        left = (Skipped(some_of(places), None, why, False) for why, places in self._left.items())
        return list(self._found.values()), [*self._skipped, *left]

    def _leave(self, path: Path, reason: str) -> None:
        self._left[reason].append(self._place(path))

    def _walk(self) -> None:
        pending: list[tuple[Path, Path | None]] = [(self.top, None)]
        seen = {self.top}
        while pending:
            folder, notes = pending.pop()
            try:
                entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
            except OSError as error:
                reason = f"{error.strerror}. Check its permissions."
                self._skipped.append(Skipped(self._place(folder), None, reason))
                continue
            below = [Path(entry) for entry in entries if os.path.isdir(entry)]
            names = [entry.name for entry in entries if not os.path.isdir(entry)]
            notes = notes or self._notes_folder(folder, names)
            if "MEMORY.md" in names and memory_index.is_codex(_peek(folder / "MEMORY.md")):
                names, below = ["MEMORY.md"], []  # the rest is about all of the user's projects
            for name in names:
                self._consider(folder / name, notes)
            for each in reversed(below):
                # A link may lead to a folder above it, or to one that was read already.
                real = _real(each) if each.is_symlink() else each
                is_new = not (real in seen or self.top.is_relative_to(real))
                if is_new and self._may_enter(each, notes):
                    seen.add(real)
                    pending.append((each, notes))

    def _notes_folder(self, folder: Path, names: Sequence[str] = ()) -> Path | None:
        """It is known by its name, or by a MEMORY.md that is the index of it."""
        path = f"{self._relative(folder)}/"
        if named := notes_folder(path):
            return (folder, *folder.parents)[path.removeprefix(named).count("/")]
        if folder == self._locations.project or not (index := _peek(folder / "MEMORY.md")):
            return None
        names = names or [each.name for each in folder.glob("*")]
        # Beside code, as in src/memory/, it is a manual.
        has_code = any(not is_markdown(name) and name[0] != "." for name in names)
        is_named = "memor" in folder.name.lower() and not has_code
        return folder if is_named or memory_index.lists_most(index, folder, names) else None

    def _consider(self, file: Path, notes: Path | None) -> None:
        """Takes the file, or notes why it is left."""
        path = self._relative(file)
        if file.name.startswith(("._", ".#", "~$")):  # an editor's copies
            return
        if is_instruction_file(path) and not self._is_rule_folder:
            self._leave(file, _LOADED)
        elif self._is_project and not notes:
            if is_markdown(path) and (found := _ON_REQUEST.search(path)):
                self._leave(
                    self.top / path[: found.end()], f"agents open these on request. {_NAME}"
                )
            elif file.name == "MEMORY.md":
                self._leave(file, f"this is in no folder of notes. {_NAME}")
        elif not (is_markdown(path) or is_instruction_file(path)):
            if not file.name.startswith("."):
                self._leave(file, f"this is not Markdown. {_NAME}")
        elif self._stays_inside(file):
            self._add(file, notes)

    def _may_enter(self, folder: Path, notes: Path | None) -> bool:
        path = f"{self._relative(folder)}/"
        if folder.name in _OTHERS_FOLDERS or self._is_in_store(folder):
            return False
        if os.path.lexists(folder / ".git"):
            self._leave(folder, f"this is another repository. {_NAME}")
            return False
        is_wanted = bool(notes or notes_folder(path)) or not self._is_project
        if folder.is_symlink():
            return is_wanted and self._stays_inside(folder)
        if not self._is_project:
            return not folder.name.startswith(".") or notes_folder(path) is not None
        # In a hidden folder, only the folders that agents use are looked in.
        is_agents = is_wanted or instruction_name(path) or _ON_REQUEST.search(path)
        return bool(is_agents) or folder.parent == self.top or folder.parent.name[0] != "."

    def _stays_inside(self, path: Path) -> bool:
        if not (is_inside := not path.is_symlink() or is_in_tree(_real(path), self._boundary)):
            where = "repository" if self._boundary == self._locations.root else "folder"
            reason = f"a link out of the {where} is not followed. To import it, give its own path."
            self._skipped.append(Skipped(self._place(path), None, reason, is_fault=False))
        return is_inside

    def _add(
        self, file: Path, notes: Path | None, *, is_named: bool = False, holder: Input | None = None
    ) -> None:
        real = _real(file)
        if real in self._found or self._is_in_store(real):
            return
        if len(self._found) >= MOST_FILES:
            raise InvalidInputError(
                f"{self.top} has over {MOST_FILES:,} files. Import it in parts."
            )
        try:
            if not (is_named or real.is_file()):
                raise InvalidInputError("this is no file, or a link to nothing. Remove or mend it.")
            # A pipe, such as /dev/stdin, can be opened only by the name that was typed.
            limit = LARGEST_RECORDS if _is_records(file) else LARGEST_NOTES
            text = read_text(real if os.path.lexists(real) else file, limit)
        except InvalidInputError as error:
            if is_named:
                raise InvalidInputError(str(error).replace(str(real), str(self._typed))) from None
            reason = str(error).replace(str(real), "the file")
            self._skipped.append(Skipped(self._place(file), None, reason))
            return
        found = self._input(file, real, text.replace("\r", "\n"), notes)._replace(is_named=is_named)
        self._found[real] = (
            found._replace(role="included", folder=holder.folder) if holder else found
        )
        if holder or found.role == "instructions":
            self._follow_inclusions(self._found[real], file)

    def _input(self, file: Path, real: Path, text: str, notes: Path | None) -> Input:
        project, path = self._locations.project, self._relative(file)
        is_in_repository = is_in_tree(real, self._locations.root)
        is_in_project = is_in_tree(real, project)
        origin = _relative(real, project if is_in_project else self.top.parent)
        role = "instructions" if is_instruction_file(path) else "note" if notes else "file"
        # Notes keep their subfolders, so that links between them still lead somewhere.
        name = origin if role == "instructions" else _relative(file, notes or self._folder)
        has_folder = role == "instructions" and is_in_tree(file, project)
        return Input(
            self._place(real),
            origin,
            text,
            real,
            role,
            re.sub(r"(?<![^/])\.+|(?:\.instructions)?\.\w+\Z", "", name),
            subject_folder(path) if has_folder else "",
            is_in_project=is_in_project,
            is_in_repository=is_in_repository,
            is_shared=is_in_repository and not any(map(_PERSONAL.search, (path, origin))),
            is_records=_is_records(file),
        )

    def _follow_inclusions(self, holder: Input, file: Path) -> None:
        workspace = self._locations.project / holder.folder
        for line, target in markdown.inclusions(holder.text):
            included = resolved(target, file, workspace, self._boundary)
            if included is None:
                why = "there is no such file" if is_markdown(target) or "/" in target else ""
            elif not is_in_tree(included, self._boundary):
                why = "it is outside. To import it, give its own path"
            elif not (is_markdown(included.name) or included.suffix.lower() == ".txt"):
                why = "it is not Markdown"
            else:
                self._add(included, None, holder=holder)
                continue
            if why:
                self._skipped.append(holder.skipped(f"{target} is not followed: {why}.", line + 1))

    def _is_in_store(self, real: Path) -> bool:
        return os.path.join(real, "").startswith(self._stores)

    def _relative(self, path: Path) -> str:
        """From the project, so that the folders above it count for nothing. Or else whole."""
        base = self.top if self._is_project else self._locations.project
        return (path.relative_to(base) if path.is_relative_to(base) else path).as_posix()

    def _place(self, file: Path) -> str:
        if file.is_relative_to(self.top):
            return (self._typed / file.relative_to(self.top)).as_posix()
        return relative_path(file)


def resolved(target: str, holder: Path, *workspaces: Path) -> Path | None:
    """An @file line's file. Claude Code counts from its holder, and others from the workspace."""
    paths = [holder.parent / os.path.expanduser(target), _real(holder).parent / target]
    paths += [top / target.lstrip("/") for top in workspaces]
    return next((_real(path) for path in paths if os.path.isfile(path)), None)


def _peek(file: Path) -> str:
    with suppress(InvalidInputError):
        return read_text(file, LARGEST_NOTES) if file.is_file() and not file.is_symlink() else ""
    return ""


def _is_records(file: Path) -> bool:
    return file.suffix.lower() in (".jsonl", ".ndjson", ".json")


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _relative(path: Path, base: Path) -> str:
    relative = path.relative_to(base).as_posix() if path.is_relative_to(base) else path.name
    return os.fsencode(relative).decode(errors="replace")


def _standard_input() -> Input:
    with open(0, "rb", closefd=False) as stdin:
        data = stdin.read(LARGEST_NOTES + 1)
        has_records = json_lines.looks_like_records(data.decode("utf-8-sig", "replace"))
        data += stdin.read(LARGEST_RECORDS) if has_records else b""
    text = decoded(data, "The input", LARGEST_RECORDS if has_records else LARGEST_NOTES)
    return Input("stdin", "stdin", text.replace("\r", "\n"), name="stdin", is_named=True)


def followed(typed: Path, root: Path) -> Path:
    """The real path, unless a link inside the repository leads out of it."""
    absolute, real = Path(os.path.abspath(typed)), _real(typed)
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


def _listed(locations: Locations, files: Collection[Path], *options: str) -> Collection[Path]:
    """By `git ls-files`. Without git all; and none if it fails, since sharing is for good."""
    inside = [file for file in files if is_in_tree(file, locations.root)]
    if not (locations.checkout or locations.git_fault) or not inside:
        return set(inside)
    with suppress(GitError):
        listed = Git.of(locations).records("ls-files", *options, "--", *pathspecs(inside))
        return {locations.root / name for name in listed}
    return ()


def written_days(locations: Locations, files: Collection[Path]) -> dict[Path, str]:
    """That of the last commit. A checkout resets a file's own time, so that comes second."""
    days: dict[Path, str] = {}
    with suppress(GitError):
        inside = [file for file in files if is_in_tree(file, locations.root)]
        options = ("--format=%x01%as", "--name-only", "--no-renames", "--no-show-signature", "--")
        day = ""
        log = Git.of(locations).records("log", *options, *pathspecs(inside)) if inside else ()
        for record in log:
            if record.startswith("\x01"):
                day = record[1:]
            else:
                days.setdefault(locations.root / record.lstrip("\n"), day)
    for file in set(files) - days.keys():
        with suppress(OSError, ValueError, OverflowError):
            days[file] = date.fromtimestamp(file.stat().st_mtime).isoformat()
    return days


def pathspecs(files: Collection[Path]) -> list[str]:
    """Too many for one command line are asked for by their folders, or by the one above all."""
    for paths in (set(files), {file.parent for file in files}):
        if within_command_line(listed := sorted(map(str, paths))) == listed:
            return listed
    return [os.path.commonpath(list(files))]
