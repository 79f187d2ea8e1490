"""Memories in the shapes that the page draws."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from mdmem.changes.trash import Trashed
from mdmem.files.errors import InvalidInputError
from mdmem.files.memory import Memory
from mdmem.recall.recent import Entry
from mdmem.search.passages import LONGEST_PASSAGE
from mdmem.search.ranking import Hit
from mdmem.state.stats import Details
from mdmem.text.markdown import heading_of
from mdmem.web import markdown

Json = dict[str, Any]

# The user picks one for a file that is not UTF-8, and sees whether the letters come out right.
ENCODINGS = ("UTF-8", "GB18030", "Big5", "Windows-1252", "Windows-1251", "Shift_JIS", "UTF-16")
_LONGEST_ON_CARD = 2000
_LABELS = (
    *("address", "id", "scope", "origin", "line", "revision", "type", "pinned"),
    *("status", "source", "created", "is_guess"),
)


def row(memory: Memory) -> Json:
    return _labels(memory) | _summary(memory, memory.readable_text[:LONGEST_PASSAGE])


def hit(found: Hit) -> Json:
    memory, terms = found.memory, found.term_points
    why = {
        "score": found.score,
        "matches": [match._asdict() for match in found.matches],
        "factors": found.factors,
        "predecessor": found.predecessor,
    }
    summary = _summary(memory, found.passage or memory.described, terms)
    return _labels(memory, terms) | summary | {"terms": list(terms), "why": why}


def card(memory: Memory) -> Json:
    text = memory.readable_text
    shown = f"{text[:_LONGEST_ON_CARD]}…" if len(text) > _LONGEST_ON_CARD else text
    return _labels(memory) | {
        "heading": _heading(memory) if memory.text else [],
        "html": markdown.html(shown),
        "paths": memory.paths,
        "triggers": memory.triggers,
        "expires": memory.expires,
    }


def trashed(entry: Trashed) -> Json:
    return card(entry.memory) | {"version": entry.version, "forgotten": entry.forgotten_at}


def details(known: Details, terms: Collection[str], project: Path) -> Json:
    memory = known.memory
    targets = {name: target and target.address for name, target in known.links}
    linked = {target.address: target for _, target in known.links if target}
    return (known.to_json() | row(memory)) | {
        "heading": _heading(memory, terms),
        "html": markdown.html(memory.text, frozenset(terms), targets),
        "short_path": short_path(memory, project),
        "is_instruction": memory.is_instruction,
        "problems": _problems(memory),
        "predecessors": [row(each) for each in known.predecessors],
        "successors": [row(each) for each in known.successors],
        "links": [row(each) for each in linked.values()],
        "backlinks": [row(each) for each in known.backlinks],
    }


def file_text(data: bytes, encoding: str) -> str:
    if encoding not in ENCODINGS:
        raise InvalidInputError(f"The encoding must be one of {', '.join(ENCODINGS)}.")
    return data.decode(encoding, errors="replace").replace("\0", "")


def saved(memory: Memory) -> Json:
    return _labels(memory) | {"problems": _problems(memory)}


def given(entry: Entry, memory: Memory | None, is_forgotten: bool) -> Json:
    """As it was when a hook gave it, with `since` for what has become of it."""
    own = {"reason": entry.reason, "is_pointer": entry.is_pointer}
    id = entry.address.partition(":")[2]
    then = {"title_line": [], "snippet": markdown.inline(entry.title or id)}
    if not memory:
        return own | then | {"id": id, "since": "forgotten" if is_forgotten else "deleted"}
    if entry.revision not in ("", memory.revision):
        return row(memory) | own | then | {"since": "changed"}
    return row(memory) | own | {"since": "renamed" if memory.address != entry.address else None}


def _summary(memory: Memory, text: str, terms: Collection[str] = ()) -> Json:
    return {
        "title_line": markdown.inline(memory.stated_title, terms),
        "snippet": markdown.snippet(text, terms, title=memory.stated_title),
    }


def _heading(memory: Memory, terms: Collection[str] = ()) -> list[markdown.Piece]:
    """The title, unless the text has it as a heading."""
    title = memory.stated_title
    return [] if title == heading_of(memory.text) else markdown.inline(title, terms)


def _problems(memory: Memory) -> list[Json]:
    """`key` is set where only that key's value is wrong. Such a message starts with the key."""
    return [
        each._asdict() | {"key": each.message.partition(":")[0] if each.code == "value" else None}
        for each in memory.problems
    ]


def short_path(memory: Memory, project: Path) -> str:
    path = memory.path
    return str(path.relative_to(project) if path.is_relative_to(project) else path)


def _labels(memory: Memory, terms: Collection[str] = ()) -> Json:
    return {key: getattr(memory, key) for key in _LABELS} | {
        "title": "".join(piece.text for piece in markdown.inline(memory.title)),
        "tag_line": markdown.marked(" ".join(f"#{tag}" for tag in memory.tags), terms),
        "broken": bool(memory.problems),
    }
