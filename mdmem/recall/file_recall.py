"""The memories about the files that an agent opens, ranked."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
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
from mdmem.text.sentences import DUTY, states_duty

# How closely a memory is tied to a file, the closest first.
NAMES_FILE, MATCHES_GLOB, COVERS_FOLDER, IN_AREA, IN_PACKAGE, NAMED_LIKE = range(6)

_MOST_MENTIONS_IN_FULL = 3
_FEW_MENTIONS = 2  # memories that name one file
_TOPIC_SHARE = 0.6  # of the topic's best score in the whole store
_MOST_RULES = 2  # of a file's area
_MOST_RANKED, _MOST_READ = 30, 200
_TITLE_START = 60  # characters
_ENOUGH_WORDS = 3  # of a long name, such as a plan has
_SUBJECT_WORDS = 3  # at the start of a title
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
        is_passing = tie.is_mention and tie.file.stem not in tie.memory.title
        return tie.closeness, -hit.score if hit else 0, -tie.depth, tie.is_mention, is_passing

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
            is_by_paths = bool(tie.memory.paths) and tie.closeness <= COVERS_FOLDER
            candidate = Candidate(
                tie.memory,
                points,
                is_pointer=not is_clear,
                reason=f"file: {relative_path(tie.file, state.locations.root)}",
                counts_toward_limit=True,
                is_asked_for=is_by_paths and not tie.is_mention,
            )
            placed.append(((tie.closeness, place), candidate))  # the files take turns
    return [candidate for _, candidate in sorted(placed, key=lambda pair: pair[0])]


def _rules_of_area(state: StoreState, file: Path) -> list[Memory]:
    """Firm rules that open on the name of the file or of one of its folders.

    "Migrations must be reversible" is about db/migrate.ts and migrations/007.sql.
    """
    root = state.locations.root
    folders = file.relative_to(root).parts[:-1] if file.is_relative_to(root) else ()
    names = [file.name.partition(".")[0], *reversed(folders)]
    found = (memory for name in names for memory in _opening_on(state, _words(name)))
    rules = [m for m in found if m.is_standing_rule and states_duty(m.title)]
    return [m for m in rules if not (m.paths or m.origin)][:_MOST_RULES]


def _opening_on(state: StoreState, name: frozenset[str]) -> list[Memory]:
    """Words after a "never" or a "must" are not a title's subject."""
    indexes = state.indexes
    rarest = min(sorted(name), key=indexes.frequency, default="")
    holders = indexes.having(rarest) if 0 < indexes.frequency(rarest) <= _MOST_READ else []
    starts = ((m, " ".join(m.title.split()[:_SUBJECT_WORDS])) for m in holders)
    return by_weight([m for m, start in starts if name <= _words(re.split(DUTY, start)[0])])


def _named_like(state: StoreState, file: Path) -> list[Memory]:
    """The few memories that speak of the file by the words of its name.

    A title may start out on them, or a short text may name what the file defines, as `CartTotal`
    does for cart_total.py.
    """
    stem = file.name.partition(".")[0]
    name = _words(stem) - {"test", "spec"}
    rare = [term for term in sorted(name) if state.indexes.frequency(term) <= _MOST_RANKED]
    if len(name) < 2:  # as telemetry.ts is. A page such as STATE.md names no part of the code.
        is_part = rare and len(terms(stem)) == 1 and file.suffix != ".md"
        return [m for m in _opening_on(state, name) if m.is_claim] if is_part else []
    holders = {m.address: m for term in rare for m in state.indexes.having(term) if m.is_claim}
    needed, joined = min(len(name), _ENOUGH_WORDS), re.sub(r"[-_]", "", stem).lower()
    titled = [m for m in holders.values() if len(name & _words(m.title[:_TITLE_START])) >= needed]
    short = (m for m in holders.values() if len(m.text) <= block.LONGEST_TEXT)
    naming = [m for m in short if joined in m.text.lower()]
    return [
        *(titled if len(titled) <= _FEW_MENTIONS else ()),
        *(naming if len(naming) <= _MOST_MENTIONS_IN_FULL else ()),
    ]


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    found = (token.term for token in tokens(text) if token.kind == "word")
    return frozenset(term for term in found if term not in GENERIC_TERMS and not term.isdigit())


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
    return tie.closeness < IN_PACKAGE or is_on_topic or (is_short and tie.closeness == IN_PACKAGE)


def _ties(state: StoreState, path: str) -> Iterator[_Tie]:
    """Each memory's closest tie to the file, the most important memory first."""
    locations, indexes = state.locations, state.indexes
    file = locations.project / os.path.expanduser(path)
    ties = {m.address: _Tie(m, file, NAMED_LIKE) for m in _named_like(state, file)}
    ties |= {m.address: _Tie(m, file, IN_PACKAGE) for m in _in_packages_of(state, file)}
    ties |= {m.address: _Tie(m, file, IN_AREA) for m in _rules_of_area(state, file)}
    for memory in filter(about(path, locations.project), indexes.having(HAS_PATHS)):
        ties[memory.address] = _tie_by_paths(memory, file, locations.project)
    # A note names an instruction file to say where it is from, and not what it is about.
    is_instructions = file.name in _INSTRUCTION_FILES
    for memory in [] if is_instructions else memories_naming(locations, indexes, str(file)):
        is_mention = memory.address not in ties or ties[memory.address].closeness > COVERS_FOLDER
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


def _hits(state: StoreState, topic: str, ties: list[_Tie]) -> tuple[dict[str, Hit], float]:
    """How the topic finds the tied memories, by address, and its best score for any memory."""
    if not (topic and ties):
        return {}, 0
    query = queries.planned(state, [topic])
    addresses = frozenset(tie.memory.address for tie in ties)
    hits = queries.search(state, query, _MOST_RANKED, {"addresses": addresses})
    best = queries.search(state, query, 1, {}) if hits else []
    return {hit.memory.address: hit for hit in hits}, best[0].score if best else 0
