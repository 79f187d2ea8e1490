"""Which memory an earlier import made of each note, and what must change for it to follow."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

from mdmem.changes import trash
from mdmem.exchange import places
from mdmem.exchange.drafts import Draft, default_scope, folder_digest
from mdmem.exchange.notes import Note, Outcome, Source
from mdmem.exchange.outline import without_bullet
from mdmem.exchange.sources import commit_days, is_records
from mdmem.files.memory import Memory
from mdmem.similarity.headings import split_heading
from mdmem.similarity.statements import read
from mdmem.state import provenance
from mdmem.state.provenance import Receipt, digest, is_as_imported, origin_of, words_digest
from mdmem.state.store_state import StoreState

# The share of terms that a rewording keeps.
_ALIKE_UNDER_ONE_HEADING = 0.3
_ALIKE_ELSEWHERE = 0.6
_MOST_SHARING_A_TERM = 100  # a commoner term says little, and would make the work quadratic
_TRAIL_CUT = re.compile(r" › |[:：]")
_LONGEST_TRAIL = 1000

# A private copy does not keep a fact from the team, nor one project's from all projects.
_COUNTED_FOR = {"team": ["team"], "local": ["local", "team", "user"], "user": ["user", "team"]}


class Known:
    def __init__(self, state: StoreState) -> None:
        self._by_id: dict[tuple[str, str], Outcome] = {}
        self._by_name: dict[tuple[str, str], list[Outcome]] = {}
        self._by_words: dict[tuple[str, str], Outcome] = {}
        self._by_text: dict[tuple[str, str], Outcome] = {}
        self._taken: set[tuple[str, str]] = set()
        outcomes = [Outcome("forgotten", memory) for memory in trash.forgotten(state)]
        outcomes += [Outcome("known", memory) for memory in state.indexes.memories()]
        self._by_revision = {memory.revision: memory for memory in state.indexes.memories()}
        for outcome in outcomes:
            memory = outcome.memory
            self._by_name.setdefault((memory.scope, memory.name), []).append(outcome)
            self.add(outcome)

    def add(self, outcome: Outcome) -> None:
        memory = outcome.memory
        self._by_id[memory.scope, memory.id] = outcome
        if outcome.action != "forgotten":
            self._taken.add((memory.scope, memory.id.casefold()))
        self._by_text[memory.scope, memory.text] = outcome
        for each in digests_of(memory):
            self._by_words[memory.scope, each] = outcome

    def is_taken(self, scope: str, id: str) -> bool:
        """Also by a name that differs only in case, which some disks cannot keep beside it."""
        return (scope, id.casefold()) in self._taken

    def saying(self, draft: Draft) -> Outcome | None:
        """A memory with the same words, about the same files or about more."""
        memory = draft.memory
        texts = [memory.text, draft.note.text]  # with its links rewritten, and not
        if " › " in memory.text and (draft.source.folders or draft.note.needs_its_file):
            texts.append(draft.note.text.partition(" › ")[2])  # as earlier versions headed it
        digests = [words_digest(text, paths) for text in texts for paths in (memory.paths, [])]
        keys = [(scope, digest) for scope in _COUNTED_FOR[memory.scope] for digest in digests]
        found = [self._by_words[key] for key in keys if key in self._by_words]
        wider = self._by_text.get((memory.scope, memory.text))
        if wider and memory.paths and set(memory.paths) < set(wider.memory.paths):
            found.append(wider)
        return min(found, key=lambda outcome: outcome.action == "forgotten", default=None)

    def exported_as(self, note: Note) -> Memory | None:
        """The memory whose very file a record was made from, whatever id it now gives."""
        return self._by_revision.get(str(note.record.get("revision"))) if note.record else None

    def named(self, draft: Memory) -> Outcome | None:
        """What has its id; or, moved or promoted before this import, its name and words."""
        if found := self._by_id.get((draft.scope, draft.id)):
            return found
        keys = [(scope, draft.name) for scope in _COUNTED_FOR[draft.scope]]
        namesakes = (outcome for key in keys for outcome in self._by_name.get(key, []))
        return next((each for each in namesakes if each.memory.text == draft.text), None)


def digests_of(memory: Memory) -> Iterator[str]:
    """Of its words now, and as they were imported."""
    yield words_digest(memory.text, memory.paths)
    if receipt := Receipt.of(memory):
        yield receipt.words


class Matching(NamedTuple):
    memories: dict[int, Memory]  # by the draft's position
    leftovers: list[Memory]  # live memories whose notes are gone
    fragments: dict[
        int, list[Memory]
    ]  # by position: those that hold all of a new note, cut otherwise


class Change(NamedTuple):
    text: str | None
    keys: dict[str, Any]


def match(
    state: StoreState,
    top: Path,
    sources: Sequence[Source],
    drafts: Sequence[Draft],
    known: Known,
    scope: str | None,
) -> Matching:
    """`sources` are the files that were read without a fault, from the file or folder `top`."""
    earlier = _imported_by_file(state)
    keys = {source.path: _key(source, scope) for source in sources if source.path}
    covered = {key: earlier.pop(key, []) for key in keys.values()}
    unclaimed = {memory.address: memory for each in covered.values() for memory in each}
    unclaimed |= {memory.address: memory for memory in _gone(state, top, earlier, scope)}
    matched: dict[int, Memory] = {}
    by_file: defaultdict[tuple[str, str], dict[int, Draft]] = defaultdict(dict)
    for at, draft in enumerate(drafts):
        if draft.source.path in keys and draft.note.id is None:
            by_file[keys[draft.source.path]][at] = draft

    def claim(at: int, memory: Memory | None) -> None:
        if memory and at not in matched and unclaimed.pop(memory.address, None):
            matched[at] = memory

    for key, own in by_file.items():
        # Of two with the same words, the live one comes last, and so wins.
        ordered = sorted(covered[key], key=state.is_live)
        by_words = {words: memory for memory in ordered for words in digests_of(memory)}
        for at, draft in own.items():
            claim(at, by_words.get(draft.receipt.words))
    for key, own in by_file.items():
        new = {}
        for at in sorted(own.keys() - matched.keys()):
            if found := known.saying(own[at]):
                claim(at, found.memory)  # its words have moved here from another file
            if not found or (found.action == "forgotten" and own[at].note.name):
                new[at] = own[at]
        by_file[key] = new
    fragments: dict[int, list[Memory]] = {}
    for key, new in by_file.items():
        rest = [memory for memory in covered[key] if memory.address in unclaimed]
        fragments |= _fragments(new, list(filter(state.is_live, rest)))
        for at, memory in _rewordings(state, new, rest):
            claim(at, memory)
    for memory in (each for held in fragments.values() if held[1:] for each in held if each.pinned):
        unclaimed.pop(memory.address, None)  # its words are still there, and its pin would be lost
    return Matching(matched, list(filter(state.is_live, unclaimed.values())), fragments)


def _key(source: Source, scope: str | None) -> tuple[str, str]:
    folder, path = folder_digest(source), source.path or Path()
    return scope or default_scope(source), f"{folder}/{path.name}" if folder else str(path)


def imported(state: StoreState) -> list[Memory]:
    return [memory for memory in state.indexes.memories() if provenance.KEY in memory.extra]


def _imported_by_file(state: StoreState) -> dict[tuple[str, str], list[Memory]]:
    found = defaultdict(list)
    files: dict[str, str] = {}
    for memory in imported(state):
        origin, receipt = origin_of(memory), Receipt.of(memory)
        if not (origin and receipt) or receipt.is_moved or "\0" in origin:
            continue
        if origin not in files:
            files[origin] = os.path.realpath(state.locations.project / origin)
        outside = receipt.folder and f"{receipt.folder}/{origin.rpartition('/')[2]}"
        found[memory.scope, outside or files[origin]].append(memory)
    return found


def _gone(
    state: StoreState,
    top: Path,
    unread: dict[tuple[str, str], list[Memory]],
    scope: str | None,
) -> Iterator[Memory]:
    """Those whose files have been deleted from the imported folder."""
    locations = state.locations
    missing: defaultdict[Path, list[Memory]] = defaultdict(list)
    is_in_project = top.is_relative_to(locations.project)
    for (its_scope, file), memories in unread.items():
        if its_scope != (scope or ("team" if is_in_project else "local")):
            continue
        path = Path(file) if os.path.isabs(file) else _outside_path(top, file, memories[0])
        if path and path.is_relative_to(top) and not is_records(path) and _is_deleted(path):
            missing[path] += memories
    # An older import from elsewhere has an origin that only looks like a path of the project.
    committed = commit_days(locations, missing) if top == locations.project else missing
    for path, memories in missing.items():
        origin = origin_of(memories[0]) or ""
        is_agents = places.is_instruction_file(origin) or places.name_among_notes(origin)
        yield from memories if path in committed or is_agents else ()


def _outside_path(top: Path, key: str, memory: Memory) -> Path | None:
    """Its origin starts from the folder above what was imported: this folder, or the file alone."""
    paths = (base / (origin_of(memory) or "") for base in (top.parent, top))
    return next((each for each in paths if key.startswith(digest(str(each.parent)))), None)


def _is_deleted(path: Path) -> bool:
    """A file in a folder that cannot be read may well be there."""
    try:
        path.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _fragments(drafts: dict[int, Draft], memories: list[Memory]) -> dict[int, list[Memory]]:
    """For each note whose every line is in these memories, as when a list is cut otherwise."""
    holders: dict[str, Memory] = {}
    for memory in memories if drafts else ():
        first, *others = memory.text.split("\n")
        # Its first line runs headings, the introduction of its list and its own words together.
        cuts = [0, *(cut.end() for cut in _TRAIL_CUT.finditer(first[:_LONGEST_TRAIL]))]
        parts = [*_TRAIL_CUT.split(first), *(first[cut:] for cut in cuts), *others]
        holders |= dict.fromkeys(map(_letters, parts), memory)
    found = {}
    for at, draft in drafts.items():
        lines = _lines(draft.note.body)
        if lines and not draft.note.name and all(line in holders for line in lines):
            held = {holders[line].address: holders[line] for line in lines}
            # With as many lines, it is one note under a new heading, or in a new order.
            if len(held) > 1 or len(_lines(holders[lines[0]].text)) > len(lines) + 1:
                found[at] = list(held.values())
    return found


def _lines(text: str) -> list[str]:
    return list(filter(None, map(_letters, text.split("\n"))))


def _letters(line: str) -> str:
    return "".join(filter(str.isalnum, without_bullet([line])))


def _rewordings(
    state: StoreState, drafts: dict[int, Draft], memories: list[Memory]
) -> list[tuple[int, Memory]]:
    """Possible pairs within one file, the likeliest first."""
    if not (drafts and memories):
        return []
    topics = [(at, draft.note.name) for at, draft in drafts.items() if draft.note.name]
    if topics:
        at, name = topics[0]
        namesakes = [memory for memory in memories if memory.name == name.rpartition("/")[2]]
        if whole := namesakes or (memories if len(memories) == 1 else []):
            return [(at, whole[0])]
    memories = list(filter(state.is_live, memories))
    olds = [_parts(memory.text) for memory in memories]
    holders = defaultdict(list)
    for number, (_, terms) in enumerate(olds):
        for term in terms:
            holders[term].append(number)
    scored = []
    for at, draft in drafts.items():
        heading, terms = _parts(draft.memory.text)
        sharing = (holders[term] for term in terms if len(holders[term]) <= _MOST_SHARING_A_TERM)
        for number in set().union(*sharing):
            old_heading, old_terms = olds[number]
            share = 2 * len(terms & old_terms) / (len(terms) + len(old_terms))
            least = _ALIKE_UNDER_ONE_HEADING if heading == old_heading else _ALIKE_ELSEWHERE
            if share >= least:
                scored.append((least - share, at, memories[number].id, number))
    return [(at, memories[number]) for _, at, _, number in sorted(scored)]


def _parts(text: str) -> tuple[str, frozenset[str]]:
    heading, body = split_heading(text)
    return heading, read(body).whole.terms


def change_for(memory: Memory, draft: Draft) -> Change | None:
    """What brings the memory in step with its note. None if that would undo someone's edit."""
    old, new = Receipt.of(memory) or draft.receipt, draft.receipt
    text: str | None = None
    keys: dict[str, Any] = {}
    if new.words not in digests_of(memory):
        if not is_as_imported(memory):
            return None
        text = draft.memory.text
        has_sources_paths = old.words == provenance.words_digest(memory.text, memory.paths)
        if draft.memory.paths != memory.paths and (draft.memory.paths or has_sources_paths):
            keys["paths"] = draft.memory.paths or None
        if added := [tag for tag in draft.memory.tags if tag not in memory.tags]:
            keys["tags"] = [*memory.tags, *added]
        if draft.note.name and draft.memory.created != memory.created:
            keys["created"] = draft.memory.created
    held = provenance.keys_digest(memory)
    if new.keys not in (old.keys, held):
        if held != old.keys:
            return None
        before, after = provenance.synced_keys(memory), provenance.synced_keys(draft.memory)
        keys |= {key: value for key, value in after.items() if value != before[key]}
    if origin_of(memory) != draft.source.origin and not new.folder:
        keys["source"] = draft.memory.source
    if text or keys or old.words != new.words:
        keys[provenance.KEY] = str(new)
    return Change(text, keys)


def retirement(state: StoreState, memory: Memory) -> Change | None:
    """It expires, so its file shows why, and it comes back if its note does. None if edited."""
    receipt = Receipt.of(memory)
    if not (receipt and is_as_imported(memory)):
        return None
    yesterday = (state.now.date() - timedelta(days=1)).isoformat()
    receipt = receipt._replace(keys=provenance.keys_digest(memory._replace(expires=yesterday)))
    return Change(None, {"expires": yesterday, provenance.KEY: str(receipt)})
