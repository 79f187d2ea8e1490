"""Taking what was imported out of its source, so that agents do not get it twice."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mdmem.changes.plan import Change, Plan
from mdmem.exchange import places, readers
from mdmem.exchange.notes import Note, Skipped, Source
from mdmem.exchange.outline import MOVED_MARKER, Block, blocks_of, cleared, code_lines, mentions
from mdmem.exchange.readers import read_document
from mdmem.exchange.sources import files_naming, ignored_by_git, uncommitted
from mdmem.files.errors import InvalidInputError
from mdmem.files.locations import Locations
from mdmem.files.project_file import BOM, ProjectFile, appended, bom_of
from mdmem.text.lines import lines_of
from mdmem.text.markdown import without_code

_COMMENT_MARK = re.compile(r"<!--|-->")
# Such as <!-- BEGIN:nextjs-agent-rules --> and <!-- nx configuration end-->.
_BEGIN = re.compile(r"(?<![a-z])(?:begin|start)(?![a-z])", re.IGNORECASE)
_END = re.compile(r"(?<![a-z])end(?![a-z])", re.IGNORECASE)
_GENERATED = re.compile(
    r"generated (?:by|from)|auto-?generated|do not edit|自[动動]生成", re.IGNORECASE
)
_BANNER_LINES = 5
_MOST_SOUGHT = 50  # git reads every file once for each name, so more are sought by their folder


class Moved(NamedTuple):
    """What `--move` does to one file."""

    place: str
    left: int  # notes that are now only in the store
    stayed: int
    is_deleted: bool
    origin: str = ""  # from the top of the project


class Passages(NamedTuple):
    source: Source
    leaving: list[Note]
    staying: list[Note]


def can_move(source: Source) -> bool:
    return source.is_movable and source.is_shared and source.is_in_project and not source.is_records


def refuse_unsafe(locations: Locations, sources: Sequence[Source], scope: str | None) -> None:
    """Git must be able to bring back all that a move removes."""
    if scope not in (None, "team"):
        raise InvalidInputError("--move would take the text from your teammates. Drop --scope.")
    movable = {source.path: source.place for source in sources if source.path and can_move(source)}
    if not movable:
        raise InvalidInputError(
            "--move changes only agents' files that this project has in git, and there is none "
            "here. Import without --move, and delete the source yourself."
        )
    if changed := [movable[path] for path in uncommitted(locations, movable)]:
        names = ", ".join(changed[:3]) + (f" and {len(changed) - 3:,} more" if changed[3:] else "")
        raise InvalidInputError(
            f"There are uncommitted changes in {names}, so nothing was moved. Commit them first."
        )
    if ignored_by_git([locations.team / "memory.md"], locations):
        raise InvalidInputError(
            f"Git ignores {locations.team}, so teammates would lose the text. Stop ignoring it."
        )


def uncuttable_lines(text: str) -> set[int]:
    """From 0: what another tool writes and would write again, and lines shared with a comment."""
    lines = text.split("\n")
    code = code_lines(lines) if "<!--" in text else range(len(lines))
    found: set[int] = set()
    begin = None
    for at, line in enumerate(lines):
        if at in code:
            continue
        if not _is_comment(line):
            found.update([at] if _COMMENT_MARK.search(without_code(line)) else ())
        elif at < _BANNER_LINES and _GENERATED.search(line) and not _BEGIN.search(line):
            return set(range(len(lines)))
        elif begin is None and _BEGIN.search(line):
            begin = at
        elif begin is not None and _END.search(line):
            found.update(range(begin, at))
            begin = None
    return found


def _is_comment(line: str) -> bool:
    return line.strip().startswith("<!--") and line.strip().endswith("-->")


def move(plan: Plan, files: Sequence[Passages]) -> list[Moved]:
    locations = plan.state.locations
    store = Path(os.path.relpath(locations.team, locations.root)).as_posix()
    included = {
        os.path.basename(mention.target)
        for each in files
        if each.source.role == "instructions"
        for mention in mentions(each.source.text)
        if mention.is_included
    }
    deleted = {each.source.path for each in files if _is_emptied(each, included)}
    done = []
    for each in files:
        source, path = each.source, each.source.path or Path()
        dead_lines = {
            number
            for number, targets in readers.index_lines(source).items()
            if all(Path(os.path.normpath(path.parent / target)) in deleted for target in targets)
        }
        if not (path in deleted or dead_lines or any(note.lines for note in each.leaving)):
            continue
        file = ProjectFile.read(locations.project, path)
        content = file.content or ""
        if _normalised(content) != _normalised(source.text):
            raise InvalidInputError(f"{source.place} changed meanwhile. Commit it, and try again.")
        new = None if path in deleted else _trimmed(content, each, dead_lines, store)
        plan.include(Change(file.edit(new)))
        done.append(
            Moved(
                source.place, len(each.leaving), len(each.staying), path in deleted, source.origin
            )
        )
    return done


def left_dangling(locations: Locations, moved: Sequence[Moved]) -> list[Skipped]:
    """The files that name a deleted one by its path. Memories do so to say where they came from."""
    deleted = {locations.project / each.origin: each.origin for each in moved if each.is_deleted}
    reason = "this names a file that --move deletes. Point it to the store."
    # A bare name such as notes.md may mean any other file.
    names = {origin for origin in deleted.values() if "/" in origin}
    if len(names) > _MOST_SOUGHT:
        names = set(map(places.holder_of, names))
    return [
        Skipped(os.path.relpath(file), None, reason, is_fault=False)
        for file in files_naming(locations, names)
        if file not in deleted and not file.is_relative_to(locations.team)
    ]


def _normalised(content: str) -> list[str]:
    return [line.rstrip("\r\n") for line in lines_of(content.removeprefix(BOM))]


def _is_emptied(passages: Passages, included: set[str]) -> bool:
    """A file that agents load by name stays, to say where its text went."""
    source = passages.source
    if passages.staying or not passages.leaving or readers.is_index(source) or source.has_alias:
        return False
    if source.role != "instructions":
        return passages.leaving[0].lines is None or "<!--" not in source.text
    is_rule = places.is_instruction_file(source.origin) and not places.is_entry_file(source.origin)
    holds_more = "<!--" in source.text or any(each.is_included for each in mentions(source.text))
    return is_rule and not holds_more and os.path.basename(source.origin) not in included


def _trimmed(content: str, passages: Passages, dead_lines: set[int], store: str) -> str:
    lines = lines_of(content.removeprefix(BOM))
    prose = cleared(read_document(passages.source.text).body)[0]
    leaving, staying = (
        {at for note in notes for at in note.lines or ()}
        for notes in (passages.leaving, passages.staying)
    )
    # What was blanked as no note, such as an @file line or a comment, stays where it is.
    cut = dead_lines | {at for at in leaving - staying if at < len(lines) and prose[at].strip()}
    cut |= _emptied_headings(blocks_of(prose), lines, cut)
    kept: list[str] = []
    is_after_cut = False
    for at, line in enumerate(lines):
        is_spare_blank = is_after_cut and not line.strip() and not (kept and kept[-1].strip())
        if at in cut or is_spare_blank:
            is_after_cut = True
        else:
            kept.append(line)
            is_after_cut = False
    while kept and not kept[-1].strip():
        kept.pop()
    trimmed = bom_of(content) + "".join(kept)
    pointer = f"More is in `{store}/`: search it before you decide how something is done here."
    return trimmed if MOVED_MARKER in trimmed else appended(trimmed, f"{pointer} {MOVED_MARKER}")


def _emptied_headings(blocks: list[Block], lines: list[str], cut: set[int]) -> set[int]:
    """The lines of each section, its heading and rules included, that has nothing else left."""
    marks = [block for block in blocks if block.kind in ("heading", "rule")]
    frame = {at for block in marks for at in range(block.start, block.end)}
    headings = [block for block in marks if block.kind == "heading"]
    emptied: set[int] = set()
    for number, heading in enumerate(headings):
        following = (headings[at] for at in range(number + 1, len(headings)))
        after = next((each for each in following if each.level <= heading.level), None)
        # A closing tag, such as </avoid>, is a heading with no title.
        end = len(lines) if after is None else after.start if after.title else after.end
        section = [at for at in range(heading.start, end) if lines[at].strip()]
        is_title = number == 0 and heading.level == 1
        if not is_title and cut.intersection(section):
            emptied.update(section if all(at in cut or at in frame for at in section) else ())
    return emptied
