"""CLAUDE.md, AGENTS.md, Cursor's rules and any other Markdown notes."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

from mdmem.agents.exchange.front_matter import MarkdownFile
from mdmem.agents.exchange.notes import Note, Source
from mdmem.agents.exchange.sources import is_instruction_file
from mdmem.agents.exchange.splitting import Piece, split
from mdmem.files.keys import split_items
from mdmem.files.text import one_line

_CARRIED_KEYS = ("tags", "keywords", "paths", "created", "expires")
_EVERYTHING = ("*", "**", "**/*")
_TYPES_BY_HEADING = {
    "gotcha": r"gotcha|pitfall|caveat|troubleshoot|known issue|坑|已知问题|常见问题|注意事项",
    "decision": r"decision|决策|决定",
    "convention": r"rule|convention|guideline|style|standard|规则|规范|约定|风格",
}
_TODO = re.compile(r"[*_]{0,2}(?:TODO|FIXME|待办)[*_]{0,2}\s?[:：]", re.IGNORECASE)
_ORDER = re.compile(
    r"\b(?:always|never|must|avoid|prefer|do not|don['’]t)\b|^use\b|必须|禁止|不要|不得|一律|务必",
    re.IGNORECASE,
)


def read(source: Source, document: MarkdownFile) -> Iterator[Note]:
    keys = {"source": f"import:{source.origin}", **document.sound_keys(_CARRIED_KEYS)}
    keys["paths"] = _paths(source, keys.get("paths", []))
    description = document.words("description")
    keys["description"] = one_line(description or document.words("title"), 300)
    name = PurePosixPath(source.origin).name
    pieces = split(
        document.body,
        # There the title names the project, which every memory would repeat.
        skip_title=name.upper().startswith(("CLAUDE.", "AGENTS.", "GEMINI.", "COPILOT-")),
        by_line=name.lower().endswith(("rules", ".txt")),
    )
    if description and not pieces:
        pieces, keys["description"] = [Piece(1, (), description)], None
    return (as_note(piece, keys) for piece in pieces)


def as_note(piece: Piece, keys: Mapping[str, Any]) -> Note:
    return Note(piece.line, piece.text, {"type": _type(piece), **keys}, piece.body)


def _type(piece: Piece) -> str:
    if _TODO.match(piece.body):
        return "todo"
    headings = " ".join(piece.context).lower()
    named = (type for type, words in _TYPES_BY_HEADING.items() if re.search(words, headings))
    return next(named, "convention" if _ORDER.search(piece.body) else "fact")


def _paths(source: Source, typed: list[str]) -> list[str]:
    """Instructions that are kept in a subfolder are about that folder."""
    globs = [part for glob in typed for part in ([glob] if "," not in glob else split_items(glob))]
    globs = [] if set(globs) & set(_EVERYTHING) else globs
    if not (source.is_in_project and is_instruction_file(source.origin)):
        return globs
    folder = re.split(r"(?:^|/)\.", PurePosixPath(source.origin).parent.as_posix())[0]
    if not folder:
        return globs
    return [_under(folder, glob) for glob in globs] or [f"{folder}/"]


def _under(folder: str, glob: str) -> str:
    if glob.startswith((f"{folder}/", "!")):
        return glob
    any_depth = "" if "/" in glob.rstrip("/") else "**/"
    return f"{folder}/{any_depth}{glob.removeprefix('./').lstrip('/')}"
