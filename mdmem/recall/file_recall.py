"""The memories about the files that an agent opens, ranked."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mdmem.code.lookup import memories_naming
from mdmem.files import globs
from mdmem.files.memory import Memory
from mdmem.files.paths import relative_path
from mdmem.recall import block
from mdmem.recall.opening import by_weight
from mdmem.recall.packing import Candidate
from mdmem.search.document import HAS_PATHS
from mdmem.search.everyday_words import GENERIC_TERMS
from mdmem.search.filters import about
from mdmem.search.ranking import Hit
from mdmem.search.words import terms, tokens
from mdmem.state import queries
from mdmem.state.store_state import StoreState

# How closely a memory is tied to a file, the closest first.
NAMES_FILE, MATCHES_GLOB, COVERS_FOLDER, IN_PACKAGE = range(4)

_MOST_MENTIONS_IN_FULL = 3
_FEW_MENTIONS = 2  # memories that name one file
_TOPIC_SHARE = 0.6  # of the topic's best score in the whole store
_MOST_RANKED = 30
_TITLE_START = 60  # characters
_ENOUGH_WORDS = 3  # of a long name, such as a plan has
_NO_SUBJECT = GENERIC_TERMS | {"test", "spec"}
_INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")


class _Tie(NamedTuple):
    memory: Memory
    file: Path
    closeness: int
    depth: int = 0  # of the folder or glob; the deeper, the closer
    is_mention: bool = False  # only its text ties it to the file


def about_files(state: StoreState, paths: Sequence[str], topic: str) -> list[Candidate]:
    """The closest tie first. Among equals, the latest prompt's `topic` decides."""
    by_file = [list(_ties(state, path)) for path in dict.fromkeys(paths)]
    hits, best_score = _hits(state, topic, [tie for ties in by_file for tie in ties])

    def rank(tie: _Tie) -> tuple[float, ...]:
        hit = hits.get(tie.memory.address)
        return tie.closeness, -hit.score if hit else 0, -tie.depth, -_focus(tie)

    placed = []
    for ties in by_file:
        mentions = sum(tie.is_mention for tie in ties)
        for place, tie in enumerate(sorted(ties, key=rank)):
            hit = hits.get(tie.memory.address)
            is_on_topic = hit is not None and hit.score >= _TOPIC_SHARE * best_score
            is_clear = _is_clear(tie, place, mentions, is_on_topic)
            points = dict(hit.term_points) if hit else {}
            if tie.closeness == NAMES_FILE:
                points |= dict.fromkeys(terms(tie.file.name)[:1], 1 + sum(points.values()))
            reason = _reason(state, tie.file)
            candidate = Candidate(
                tie.memory,
                points,
                is_pointer=not is_clear,
                reason=reason,
                counts_toward_limit=True,
                is_asked_for=bool(tie.memory.paths)
                and not tie.is_mention
                and tie.closeness != IN_PACKAGE,
            )
            placed.append(((tie.closeness, place), candidate))  # the files take turns
    tied = [candidate for _, candidate in sorted(placed, key=lambda pair: pair[0])]
    return [*tied, *(each for path in paths[:1] for each in _named_like(state, path))]


def _named_like(state: StoreState, path: str) -> list[Candidate]:
    """Pointers to the few memories that speak of the file by the words of its name.

    A title may start out on them, or a short text may name what the file defines, as `CartTotal`
    does for cart_total.py.
    """
    file = state.locations.project / path
    stem = file.name.partition(".")[0]
    name = {term for term in _words(stem) if term not in _NO_SUBJECT and not term.isdigit()}
    if len(name) < 2:
        return []
    rare = [term for term in sorted(name) if state.indexes.frequency(term) <= _MOST_RANKED]
    holders = {m.address: m for term in rare for m in state.indexes.having(term) if m.is_claim}
    needed, joined = min(len(name), _ENOUGH_WORDS), re.sub(r"[-_]", "", stem).lower()
    titled = [
        memory
        for memory in holders.values()
        if len(name.intersection(_words(memory.title[:_TITLE_START]))) >= needed
    ]
    naming = [
        memory
        for memory in holders.values()
        if len(memory.text) <= block.LONGEST_TEXT and joined in memory.text.lower()
    ]
    found = [
        *(titled if len(titled) <= _FEW_MENTIONS else ()),
        *(naming if len(naming) <= _MOST_MENTIONS_IN_FULL else ()),
    ]
    return [
        Candidate(memory, is_pointer=True, reason=_reason(state, file), counts_toward_limit=True)
        for memory in found
    ]


def _words(text: str) -> list[str]:
    return [token.term for token in tokens(text) if token.kind == "word"]


def _reason(state: StoreState, file: Path) -> str:
    return f"file: {relative_path(file, state.locations.root)}"


def _is_clear(tie: _Tie, place: int, mentions: int, is_on_topic: bool) -> bool:
    """Someone chose a memory's `paths`, but a long note names many files in passing."""
    memory = tie.memory
    is_short = len(memory.text) <= block.LONGEST_TEXT
    if tie.is_mention:
        name = tie.file.name
        is_prominent = name in memory.text[: block.LONGEST_TEXT] or memory.text.count(name) > 1
        is_its_subject = (
            is_short or name in memory.title or (is_prominent and mentions <= _FEW_MENTIONS)
        )
        return place < _MOST_MENTIONS_IN_FULL and (is_its_subject or is_on_topic)
    return tie.closeness != IN_PACKAGE or is_short or is_on_topic or memory.pinned


def _ties(state: StoreState, path: str) -> Iterator[_Tie]:
    """Each memory's closest tie to the file, the most important memory first."""
    locations, indexes = state.locations, state.indexes
    file = locations.project / os.path.expanduser(path)
    ties = {m.address: _Tie(m, file, IN_PACKAGE) for m in _in_packages_of(state, file)}
    for memory in filter(about(path, locations.project), indexes.having(HAS_PATHS)):
        ties[memory.address] = _tie_by_paths(memory, file, locations.project)
    # A note names an instruction file to say where it is from, and not what it is about.
    is_instructions = file.name in _INSTRUCTION_FILES
    for memory in [] if is_instructions else memories_naming(locations, indexes, str(file)):
        is_mention = memory.address not in ties or ties[memory.address].closeness == IN_PACKAGE
        ties[memory.address] = _Tie(memory, file, NAMES_FILE, is_mention=is_mention)
    for memory in by_weight([tie.memory for tie in ties.values()]):
        tie = ties[memory.address]
        if tie.closeness == IN_PACKAGE and memory.pinned:
            tie = tie._replace(closeness=NAMES_FILE)  # this is the package's opening
        # A summary lists every file that was touched, and says nothing about them.
        if memory.is_claim if tie.is_mention else not memory.is_done_todo:
            yield tie


def _in_packages_of(state: StoreState, file: Path) -> Iterator[Memory]:
    """What a package's own store knows is about all of the package, unless it says otherwise."""
    project = state.locations.project
    for store in state.indexes.shared:
        package = Path(store.index.folder).parent
        if file.is_relative_to(package) and not project.is_relative_to(package):
            memories = map(store.index.memory, sorted(store.index.slots))
            yield from (memory for memory in memories if memory.pinned or not memory.paths)


def _tie_by_paths(memory: Memory, file: Path, project: Path) -> _Tie:
    relative = globs.within_project(str(file), memory.paths_root(project)) or ""
    ties = [_Tie(memory, file, COVERS_FOLDER)]
    for glob in memory.paths:
        parts = glob.replace("\\", "/").strip("/").removeprefix("./").split("/")
        last, depth = parts[-1], sum("*" not in part for part in parts)
        if len(memory.paths) > 1 and not globs.matcher([glob])(relative):
            continue
        if last == file.name:
            ties.append(_Tie(memory, file, NAMES_FILE))
        elif re.search(r"[*?{]", last) and last.strip("*") and not glob.endswith("/"):
            ties.append(_Tie(memory, file, MATCHES_GLOB, depth))
        else:
            ties.append(_Tie(memory, file, COVERS_FOLDER, depth))
    return min(ties, key=lambda tie: (tie.closeness, -tie.depth))


def _focus(tie: _Tie) -> float:
    """Higher for a note that names the file in its title, or often for its length."""
    if not tie.is_mention:
        return 2
    memory, name = tie.memory, tie.file.name
    times = memory.text.count(name)
    in_title = 1 if tie.file.stem in memory.title else 0
    return in_title + times / (times + max(len(memory.text), block.LONGEST_TEXT) / 1000)


def _hits(state: StoreState, topic: str, ties: list[_Tie]) -> tuple[dict[str, Hit], float]:
    """How the topic finds the tied memories, by address, and its best score for any memory."""
    if not (topic and ties):
        return {}, 0
    query = queries.planned(state, [topic])
    addresses = frozenset(tie.memory.address for tie in ties)
    hits = queries.search(state, query, _MOST_RANKED, {"addresses": addresses})
    best = queries.search(state, query, 1, {}) if hits else []
    return {hit.memory.address: hit for hit in hits}, best[0].score if best else 0
