"""Taking imported text out of its file. It leaves only for a live copy that git will track."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mdmem.changes.plan import Change, Plan
from mdmem.code.git import LINK, Git
from mdmem.exchange import inputs, markdown, memory_index
from mdmem.exchange.notes import Input, Note, Skipped
from mdmem.files.agent_files import is_entry_file, is_instruction_file, notes_folder, subject_folder
from mdmem.files.errors import InvalidInputError
from mdmem.files.locations import Locations
from mdmem.files.memory import Memory
from mdmem.files.outline import MOVED_MARKER, read_document, sections_of, title_of
from mdmem.files.paths import relative_path
from mdmem.files.project_file import ProjectFile, appended
from mdmem.files.reading import read_or_empty
from mdmem.state import provenance
from mdmem.state.provenance import Receipt
from mdmem.text.lines import BOM, bom_of, lines_of, some_of
from mdmem.text.markdown import without_code

_MANUAL = re.compile(
    r"(?:^|/)(?:readme|change(?:log|s)|contributing|licen[cs]e|security|code.of.conduct)"
    r"(?:[._-][a-z]{2}(?:[_-][a-z]{2,4})?)?\.\w+\Z",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"^[ \t]*<!--.*-->[ \t]*$", re.MULTILINE)
# Such as <!-- BEGIN:nextjs-agent-rules --> and <!-- nx configuration end-->.
_BEGIN = re.compile(r"(?<![a-z])(?:begin|start)(?![a-z])", re.IGNORECASE)
_END = re.compile(r"(?<![a-z])end(?![a-z])", re.IGNORECASE)
_GENERATED = re.compile(
    r"generated (?:by|from)|auto-?generated|do not edit|自[动動]生成", re.IGNORECASE
)
_BANNER_LINES = 5
_ONLY_COPIED = "this is copied, but --move leaves it as it is."
_ALWAYS_LOADED = (
    "hosts load this for every task, which no memory can promise. "
    "Name the parts that may move, with --section HEADING."
)

Relink = Callable[[Input, str, str], str]  # a file's text, for the memory with that id


class Copy(NamedTuple):
    note: Note
    holders: list[Memory]  # together they hold all of the note; empty if none do


class Moved(NamedTuple):
    """What `--move` does to one file."""

    place: str
    is_deleted: bool


class Move:
    def __init__(
        self, locations: Locations, files: Sequence[Input], scope: str | None, has_sections: bool
    ) -> None:
        """Refuses unless git can bring back all that it would remove."""
        if scope not in (None, "team"):
            raise InvalidInputError("--move would take the text from your teammates. Drop --scope.")
        self._locations = locations
        self._files = {file.path: file for file in files if file.path and _can_move(file)}
        if not self._files and any(file.is_named for file in files):
            raise InvalidInputError(
                "--move changes only notes and instructions that this project has in git, and "
                "there are none here. Commit them, or import without --move."
            )
        self._git = Git.of(locations)
        self._refuse_uncommitted()
        if any(self._git.ignored([f"{self._git.relative(locations.team)}any-memory.md"])):
            raise InvalidInputError(
                f"Git ignores {locations.team}, so teammates would lose the text. Stop ignoring it."
            )
        self._aliases: defaultdict[Path, set[str]] = defaultdict(set)  # links, by their target
        self._included: set[Path | None] = set()
        self._find_other_ways_in()
        self._fixed = {path: _fixed_lines(file) for path, file in self._files.items()}
        paths = () if has_sections else self._files
        self._loaded = {path for path in paths if self._is_always_loaded(self._files[path], path)}
        if self._loaded and files[0].is_named:
            raise InvalidInputError(f"{files[0].place} is not moved: {_ALWAYS_LOADED}")

    def _refuse_uncommitted(self) -> None:
        if not self._files:
            return
        pathspecs = ("--", *inputs.pathspecs(self._files))
        options = ("--porcelain", "--untracked-files=no", "--no-renames", "--ignore-submodules")
        changed = {each[3:] for each in self._git.records("status", *options, *pathspecs)}
        # A file that is marked assume-unchanged is not in that list.
        listed = self._git.records("ls-files", "-v", *pathspecs)
        clean = {each[2:] for each in listed if each[0] == "H"} - changed
        project = self._git.relative(self._locations.project)
        unclean = (f.place for f in self._files.values() if project + f.origin not in clean)
        if names := some_of(unclean):
            raise InvalidInputError(f"There are uncommitted changes in {names}. Commit them first.")

    def _find_other_ways_in(self) -> None:
        """Hosts also load a file through a symbolic link, or an @file line."""
        root, project = self._locations.root, self._git.relative(self._locations.project)
        for name, entry in self._git.staged().items():
            if entry.mode == LINK:
                self._aliases[Path(os.path.realpath(root / name))].add(name.removeprefix(project))
            elif is_instruction_file(name):
                text = read_or_empty(root / name).decode(errors="replace")
                for _, target in markdown.inclusions(text):
                    self._included.add(inputs.resolved(target, root / name, root))

    def _is_always_loaded(self, file: Input, path: Path) -> bool:
        """Or at least more widely than the `paths` of its memories would say."""
        names = filter(is_instruction_file, [file.origin, *self._aliases.get(path, ())])
        folders = set(map(subject_folder, names))
        if path in self._included or folders - {file.folder}:
            return True
        with suppress(InvalidInputError):
            document = read_document(file.text if folders else "")
            return bool(folders) and not (document.paths(file.folder) or document.is_on_request)
        return False

    def why_left(self, note: Note) -> str:
        """Empty unless it stays in its file whatever the store holds, and so needs no copy."""
        file = note.file
        if file.path not in self._files:
            return ""
        if file.path in self._loaded:
            return _ALWAYS_LOADED
        fixed = self._fixed[file.path]
        if fixed.intersection(note.lines or fixed):
            return "this has an @file line or another tool's text, which must stay in this file."
        return ""

    def carry_out(
        self, plan: Plan, copies: Sequence[Copy], relink: Relink
    ) -> tuple[list[Moved], list[Skipped]]:
        """What it does to each file, and what it leaves."""
        store = self._git.relative(self._locations.team)
        names = [f"{store}{memory.id}.md" for copy in copies for memory in copy.holders]
        ignored = {name.removeprefix(store) for name in self._git.ignored(names)}
        leaving: defaultdict[Path, set[int]] = defaultdict(set)
        staying: defaultdict[Path, set[int]] = defaultdict(set)
        whole: dict[Path, Memory] = {}
        left: list[Skipped] = []
        for note, holders in copies:
            file = note.file
            if not file.path or file.path not in self._files:
                left += [file.skipped(_ONLY_COPIED)] if file.is_in_repository else []
            elif reason := _why_it_stays(plan, note, holders, ignored):
                staying[file.path].update(note.lines or ())
                left.append(note.skipped(f"this stays in its file: {reason}."))
            else:
                leaving[file.path].update(note.lines or range(file.text.count("\n") + 1))
                whole |= {file.path: holders[0]} if note.name == file.name or note.data else {}
        moved = []
        for path, file in self._files.items():
            cut = leaving[path] - staying[path]
            cut.update(_moved_entries(plan, file, path, whole, relink) if file.is_index else ())
            moved += [Moved(file.place, self._trim(plan, file, path, cut))] if cut else []
        return moved, [*left, *self._dangling(moved)]

    def _trim(self, plan: Plan, file: Input, path: Path, cut: set[int]) -> bool:
        """Whether it is deleted. One that hosts load by name stays, to say where its text went."""
        target = ProjectFile.read(self._locations.project, path)
        content = target.content or ""
        lines = lines_of(content.removeprefix(BOM))
        if re.sub("\r\n?", "\n", "".join(lines)) != file.text:
            raise InvalidInputError(f"{file.place} changed meanwhile. Commit it, and try again.")
        body = read_document(file.text).lines
        rest = {at for at, line in enumerate(body) if at not in cut and re.search(r"\w", line)}
        emptied, title = _emptied_headings(body, cut) if rest else (set(), set())
        is_needed = file.is_index or is_entry_file(file.origin) or "<!-- mdmem:" in content
        is_reached = path in self._aliases or path in self._included
        if rest <= emptied | title and not (is_needed or is_reached):
            plan.include(Change(target.edit(None)))
            return True
        new = bom_of(content) + _without(lines, cut | emptied)
        store = self._git.relative(self._locations.team)
        pointer = f"More is in `{store}`: search it before you decide how something is done here."
        new = new if MOVED_MARKER in new else appended(new, f"{pointer} {MOVED_MARKER}")
        plan.include(Change(target.edit(new)))
        return False

    def _dangling(self, moved: list[Moved]) -> Iterator[Skipped]:
        """The tracked files that still name a deleted file, or its folder of notes."""
        deleted = {each.place for each in moved if each.is_deleted}
        origins = (file.origin for file in self._files.values() if file.place in deleted)
        # A bare name such as notes.md may mean any other file.
        paths = {notes_folder(each) or each for each in origins if "/" in each}
        if not paths:
            return
        patterns = os.fsencode("\n".join(path.rstrip("/") for path in paths))
        listed = self._git.run("grep", "-lIFz", "-f", "-", input=patterns, may_find_nothing=True)
        root, store = self._locations.root, self._locations.team
        files = (root / name for name in os.fsdecode(listed).split("\0")[:-1])
        others = (f for f in files if f not in self._files and store not in f.parents)
        if places := some_of(map(relative_path, others)):
            emptied = some_of(sorted(paths), 3)
            reason = f"these still name {emptied}, which --move empties. Point them to the store."
            yield Skipped(places, None, reason, is_fault=False)


def _can_move(file: Input) -> bool:
    is_manual = file.role == "file" and _MANUAL.search(file.origin)
    is_others = file.is_records or is_manual or memory_index.is_codex(file.text)
    return file.is_shared and file.is_in_project and not is_others


def _fixed_lines(file: Input) -> set[int]:
    """From 0: @file lines, and what another tool writes and would write again."""
    text = file.text
    fixed = {line for line, _ in markdown.inclusions(text if file.role == "instructions" else "")}
    begin, prose = None, without_code(text) if "<!--" in text else ""
    for comment in _COMMENT.finditer(prose):
        at = text.count("\n", 0, comment.end())
        if at < _BANNER_LINES and _GENERATED.search(comment[0]) and not _BEGIN.search(comment[0]):
            return set(range(text.count("\n") + 1))
        if begin is None and _BEGIN.search(comment[0]):
            begin = at
        elif begin is not None and _END.search(comment[0]):
            fixed.update(range(begin, at + 1))
            begin = None
    return fixed


def _why_it_stays(plan: Plan, note: Note, holders: list[Memory], ignored: set[str]) -> str:
    if not holders:
        return "no memory holds all of it"
    for memory in holders:
        if memory.scope != "team":
            return "its copy is private"
        if not plan.state.is_live(memory):
            return f"its copy, {memory.id}, is retired"
        if f"{memory.id}.md" in ignored:
            return f"git ignores its copy, {memory.id}"
        if not (memory.pinned or set(memory.paths) >= set(note.keys.get("paths", ()))):
            return f"its copy, {memory.id}, lacks its `paths`"
    if note.lines is None and note.data is None and (lost := _lost_from_header(note.file, holders)):
        return f"its copy lacks a word of its header, {lost!r}"
    return ""


def _lost_from_header(file: Input, holders: list[Memory]) -> str:
    """A word of a title, a description or a comment. The other keys are only about the note."""
    document = read_document(file.text)
    body = next((at for at, line in enumerate(document.lines) if line), 0)
    header = file.text.split("\n")[:body]
    comments = [line for line in header if line.lstrip().startswith("#")]
    said = " ".join([*map(document.words, ("title", "name", "description")), *comments])
    kept = set(re.findall(r"\w+", " ".join(f"{each.described} {each.text}" for each in holders)))
    return next((word for word in re.findall(r"\w+", said) if word not in kept), "")


def _moved_entries(
    plan: Plan, index: Input, path: Path, whole: dict[Path, Memory], relink: Relink
) -> Iterator[int]:
    """Adds each entry's words to its notes, and gives the lines of those whose notes all left."""
    for entry in memory_index.entries(read_document(index.text).lines, path.parent):
        is_carried = entry.words.keys() <= whole.keys()
        for file in (each for each in entry.words if each in whole):
            memory = plan.current(whole[file])
            under = f" ({entry.headings})" if entry.headings else ""
            words = f"From the index{under}: {relink(index, entry.words[file], memory.id)}"
            text, keys = f"{memory.text}\n\n{words}", {}
            if (receipt := Receipt.of(memory)) and provenance.is_as_imported(memory):
                digest = provenance.words_digest(text, memory.paths)
                keys = {provenance.KEY: str(receipt._replace(words=digest))}
            try:
                plan.edit(memory, keys, text)
            except InvalidInputError:  # such as for a credential, which then stays in the index
                is_carried = False
        yield from entry.lines if is_carried else ()


def _emptied_headings(lines: list[str], cut: set[int]) -> tuple[set[int], set[int]]:
    """The lines of the headings that have nothing left under them, and those of the title."""
    sections = sections_of(lines)
    headings = {heading for section in sections for heading in section.headings}
    frame = {at for each in headings for at in range(each.start, each.end)}
    kept = {
        heading
        for section in sections
        if not cut.intersection(span := range(section.start, section.end))
        or any(re.search(r"\w", lines[at]) for at in span if at not in cut and at not in frame)
        for heading in section.headings
    }
    top = title_of(sections)
    title = set(range(top.start, top.end) if top else ())
    emptied = {at for each in headings - kept for at in range(each.start, each.end)}
    return emptied - title, title


def _without(lines: list[str], cut: set[int]) -> str:
    """Also without the blank lines that the cut leaves doubled."""
    kept: list[str] = []
    is_after_cut = False
    for at, line in enumerate(lines):
        is_spare_blank = is_after_cut and not line.strip() and not (kept and kept[-1].strip())
        is_after_cut = at in cut or is_spare_blank
        kept += [] if is_after_cut else [line]
    while kept and not kept[-1].strip():
        kept.pop()
    return "".join(kept)
