"""MEMORY.md: Claude Code's index of its notes, and Codex's notes on all of a user's projects."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from mdmem.files.locations import Locations
from mdmem.files.names import slug
from mdmem.files.outline import BULLET, Section, sections_of, title_of
from mdmem.text.markdown import NOTE_LINK, without_code

_NOTE_LINK = re.compile(NOTE_LINK)
_LONGEST_LEAD = 60  # characters before the link; after more, it is a note that cites another
_SEPARATOR = " · "
_CODEX_SCOPE = re.compile(r"^applies_to: *(cwd=[^;\n]*)[; ]*", re.MULTILINE)
_CODEX_LISTS = ("rollout_summary_files", "keywords")


class Entry(NamedTuple):
    """A line of an index, with the lines that are indented under it."""

    lines: range
    headings: str  # those that it stands under
    words: dict[Path, str]  # what it says of each note


def entries(lines: list[str], folder: Path) -> list[Entry]:
    """Those that lead to a file that is there."""
    found, sections = [], sections_of(lines)
    title = title_of(sections)
    for section in sections:
        prose = without_code("\n".join(lines[section.start : section.end]))
        headings = " › ".join(each.title for each in section.headings if each != title)
        starts, position = [], 0
        for at in range(section.start, section.end):
            # A label may hold code, so only the link's bracket must be outside it.
            link = _NOTE_LINK.search(lines[at][:2000])
            is_link = (
                link and link.start() <= _LONGEST_LEAD and prose[position + link.start()] == "["
            )
            if is_link and lines[at].lstrip()[0] != "#" and _linked(lines[at], folder):
                starts.append(at)
            position += len(lines[at]) + 1
        for start, limit in zip(starts, [*starts[1:], section.end], strict=False):
            end = start + 1
            while (
                end < limit and lines[end].strip() and _indent(lines[end]) > _indent(lines[start])
            ):
                end += 1
            text = "\n".join(lines[start:end]).strip()
            found.append(Entry(range(start, end), headings, _words_by_note(text, folder)))
    return found


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _file(link: re.Match[str], folder: Path) -> Path:
    target = unquote(link["target"] or f"{link[1].removesuffix('.md')}.md")
    return Path(os.path.normpath(folder / target))


def _linked(text: str, folder: Path) -> list[Path]:
    return [
        file for link in _NOTE_LINK.finditer(text) if os.path.isfile(file := _file(link, folder))
    ]


def _words_by_note(text: str, folder: Path) -> dict[Path, str]:
    """A line may hold several entries. Words that are about several notes go with each."""
    bullet = BULLET.match(text)
    parts: list[str] = []
    for part in text[bullet.end() if bullet else 0 :].split(_SEPARATOR):
        if parts and not (_linked(part, folder) and _linked(parts[-1], folder)):
            parts[-1] += _SEPARATOR + part
        else:
            parts.append(part)
    words: dict[Path, str] = {}
    for part in parts:
        for file in dict.fromkeys(_linked(part, folder)):
            said = _without_links_to(file, part, folder)
            words[file] = words[file] + _SEPARATOR + said if file in words else said
    return words


def _without_links_to(file: Path, text: str, folder: Path) -> str:
    def label(link: re.Match[str]) -> str:
        is_own = _file(link, folder) == file
        return (link["label"] or "".join(filter(None, link.group(1, 2)))) if is_own else link[0]

    return _NOTE_LINK.sub(label, text)


def lists_most(text: str, folder: Path, names: Sequence[str]) -> bool:
    """Whether it links to most files beside it, which a manual named MEMORY.md does not."""
    others = {folder / name for name in names if name.endswith(".md") and name != "MEMORY.md"}
    return 2 * len(others.intersection(_linked(text, folder))) > len(others)


# Codex


def is_codex(text: str) -> bool:
    return "# Task Group:" in text and _CODEX_SCOPE.search(text) is not None


def codex_groups(lines: list[str], locations: Locations) -> Iterator[tuple[int, str, str | None]]:
    """Each group's line, name and text. One that is about another project has no text."""
    groups: list[list[Section]] = []
    for section in sections_of(lines):
        if section.headings and (not groups or section.headings[0] != groups[-1][0].headings[0]):
            groups.append([])
        if groups:
            groups[-1].append(section)
    for sections in groups:
        start = sections[0].headings[0].start
        lists = [each for each in sections if each.title.lower() in _CODEX_LISTS]
        dropped = {at for each in lists for at in range(each.start, each.end)}
        text = "\n".join(lines[at] for at in range(start, sections[-1].end) if at not in dropped)
        scope = _CODEX_SCOPE.search(text)
        is_ours = scope and _names_project(scope[1], locations)
        text = _CODEX_SCOPE.sub("", text).replace("# Task Group: ", "# ", 1).strip()
        name = slug(sections[0].headings[0].title.removeprefix("Task Group:"))
        yield start, name, text if is_ours else None


def _names_project(folders: str, locations: Locations) -> bool:
    """A model writes this, as "cwd=A and cwd=B" or "cwd=A, B plus …". A subfolder counts."""
    checkouts = locations.checkout.worktrees() if locations.checkout else [locations.root]
    inside = locations.project.relative_to(locations.root)
    typed = folders.replace("~/", os.path.expanduser("~/")).replace("\\", "/")
    end = r"(?=[/,`)]|\.?\s*$|\s(?:and|or|plus|with)\s|\s\()"
    return any(
        re.search(rf"(?<![\w.-]){re.escape((each / inside).as_posix())}{end}", typed)
        for each in checkouts
    )
