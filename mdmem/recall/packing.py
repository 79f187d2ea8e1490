"""Fitting candidates into a block: what may be injected, what fits, and why the rest is out."""

import hashlib
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from mdmem.files.memory import Memory
from mdmem.recall import block
from mdmem.search.passages import best_sentences
from mdmem.search.words import terms
from mdmem.state import chains
from mdmem.state.store_state import StoreState
from mdmem.state.summaries import without_forgotten
from mdmem.text.credentials import find_credentials

if TYPE_CHECKING:
    from mdmem.code.references import Reference

OVER_LIMIT = "over the limit"
OVER_BUDGET = "over the token budget"
ALREADY_SEEN = "already given in this conversation"
IS_INDEX = "only links to other memories"
CONTENTS_MARK = "contents"
MOST_POINTERS = 3
_MOST_TRIED = 20  # after this many did not fit, the rest are not tried
_LONGEST_EXCERPT = 500
_POINTER_HEADING_TOKENS = block.tokens_of([block.POINTER_HEADING])
_EXCERPT = "excerpt; `mdmem show` gives all"


class Candidate(NamedTuple):
    memory: Memory
    term_points: dict[str, float] | None = None  # chooses the sentences of a long text
    label: str = ""
    is_pointer: bool = False  # it may be relevant, and gets one line
    reason: str = ""  # the words, file or command that brought it
    counts_toward_limit: bool = False  # even if given earlier, so the next best does not follow
    counts_as_use: bool = True
    is_asked_for: bool = False  # by its own `paths` or `triggers`, so it passes limit and budget
    is_left_over: bool = False  # from an earlier conversation; it follows the contents
    is_whole: bool = False  # however long it is

    @property
    def is_long(self) -> bool:
        return len(self.memory.text) > block.LONGEST_TEXT and not self.is_whole

    @property
    def text(self) -> str:
        """Its title, then its text or, of a long one, the best whole sentences."""
        memory = self.memory
        if not (self.is_long or memory.has_title):
            return memory.readable_text
        title = memory.title
        body = _after_title(memory.readable_text, title)
        if self.is_long:
            body = _excerpt(body, tuple((self.term_points or {}).items()))
        if not title or " ".join(body.split()).startswith(title.rstrip("….。")):
            return body
        title = block.shortened(title, block.LONGEST_TITLE)
        separator = "\n" if re.match(r"```|~~~", body) else " "
        return f"{title} —{separator}{body}" if body else title

    def line(self, labels: list[str]) -> str:
        if self.is_pointer:
            return block.pointer_line(self.memory, labels)
        labels = [*labels, _EXCERPT] if self.is_long else labels
        return block.line(self.memory, self.text, labels, is_whole=self.is_whole)


def offered_for(memory: Memory, words: str, reason: str, *, is_pointer: bool = False) -> Candidate:
    """For some words of a command or an error."""
    points = dict.fromkeys(terms(words), 1.0)
    return Candidate(memory, points, is_pointer=is_pointer, reason=reason, counts_toward_limit=True)


def distinct(candidates: Iterable[Candidate]) -> dict[str, Candidate]:
    """By address, with pointers last. Of a memory's offers, the first in full is kept."""
    offered: dict[str, Candidate] = {}
    for candidate in sorted(candidates, key=lambda each: each.is_pointer):
        first = offered.setdefault(candidate.memory.address, candidate)
        if candidate.is_asked_for:
            offered[first.memory.address] = first._replace(is_asked_for=True)
    return offered


def _after_title(text: str, title: str) -> str:
    """The text less the heading or the sentence that is its title."""
    before, found, rest = text.partition(title) if title else ("", "", "")
    if not found or before.strip(" \t\n#"):
        return text.strip()
    if heading_end := re.match(r"[ \t#]*(?:\n=+)?(?:\n|\Z)", rest):
        return rest[heading_end.end() :].strip()
    return (rest if title[-1] in ".!?。！？" else text).strip()


@lru_cache(maxsize=64)
def _excerpt(text: str, term_points: tuple[tuple[str, float], ...]) -> str:
    """With nothing to match, as for a pin, the opening gets the room of a short memory."""
    room = _LONGEST_EXCERPT if term_points else block.LONGEST_TEXT
    sample = text[:2000]
    if sample and 2 * block.tokens_in(sample) > len(sample):  # Chinese costs more a character
        room = room * 2 // 3
    return best_sentences(text, dict(term_points), room)


class Omitted(NamedTuple):
    id: str
    reason: str


class Contents(NamedTuple):
    lines: Sequence[str] = ()  # from its heading on
    memories: Sequence[Memory] = ()


_NO_CONTENTS = Contents()


class Context(NamedTuple):
    text: str  # empty when there is nothing to say
    memories: list[Memory]
    omitted: list[Omitted]
    pointers: Sequence[Memory] = ()  # these got one line each
    save_hint: str | None = None  # a line that hooks add for the agent; no part of `text`
    further_marks: Sequence[str] = ()  # of duplicates, and of what `paths` or `triggers` asked for
    topic: str = ""  # the prompt's rarest words, which rank the memories of later files
    contents: Sequence[Memory] = ()  # those that an opening lists

    @property
    def marks(self) -> list[str]:
        """Pass these as `seen` to keep later blocks from repeating this one.

        The first ones stand for the contents, if it has them, and then for its entries in order.
        """
        given = [*map(seen_key, self.memories), *map(pointer_key, self.pointers)]
        has_contents = f"\n{block.CONTENTS_START}" in self.text
        return [*([CONTENTS_MARK] if has_contents else []), *given, *self.further_marks]

    def to_json(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "memories": [memory.to_json() for memory in self.memories],
            "pointers": [memory.to_json() for memory in self.pointers],
            "contents": [memory.to_json() for memory in self.contents],
            "save_hint": self.save_hint,
            "omitted": [omitted._asdict() for omitted in self.omitted],
            "tokens": block.tokens_in(self.text),
        }


def seen_key(memory: Memory) -> str:
    """A hash of the text, so an edited memory is given again and a copy in another file is not."""
    return _fingerprint(memory.readable_text)


def pointer_key(memory: Memory) -> str:
    return f"pointer {seen_key(memory)}"


def _arrival_key(memory: Memory) -> str:
    return f"arrived {seen_key(memory)}"


@lru_cache(maxsize=1024)
def _fingerprint(text: str) -> str:
    from mdmem.text.folding import fold

    said = fold(text) if len(text) <= 2 * block.LONGEST_TEXT else text
    return hashlib.sha256(said.encode(errors="replace")).hexdigest()[:16]


def withheld_reason(state: StoreState, memory: Memory) -> str | None:
    """Why an agent must not be given this memory, if there is a reason."""
    if reason := state.why_retired(memory):
        return reason
    if memory.has_conflict_markers:
        return "holds git conflict markers"
    if not memory.readable_text or "encoding" in (p.code for p in memory.problems):
        return "has no readable text"
    return _credential_in(f"{memory.text}\n{memory.described}")


@lru_cache(maxsize=1024)
def _credential_in(text: str) -> str | None:
    credentials = find_credentials(text)
    return f"holds {credentials[0].kind}" if credentials else None


def warnings_for(
    state: StoreState, memories: Sequence[Memory], until: float | None = None
) -> dict[str, list[str]]:
    """By address: that a memory's code is gone, it has a rival, or its branch is not merged."""
    from mdmem.code.lookup import missing_references, outdated_warning

    locations = state.locations
    missing = missing_references(locations, state.indexes, memories, until)
    warnings = {address: [outdated_warning(gone)] for address, gone in missing.items()}
    for memory in memories:
        for old, rival in chains.rivals(memory, state.indexes)[:1]:
            warning = f"{rival.id} also replaces {old.id}, so one of the two may be wrong"
            if state.is_live(rival):
                warnings.setdefault(memory.address, []).append(warning)
        if any(each.message.startswith("expires") for each in memory.problems):
            warnings.setdefault(memory.address, []).append("its expiry date cannot be read")
        # A team memory travels with its branch, but a private one is on every branch at once.
        if memory.scope == "local" and memory.branch and memory.branch != locations.branch:
            from mdmem.code.lookup import is_merged

            if not is_merged(locations, memory.branch):
                warning = f"from branch {memory.branch}, which is not merged"
                warnings.setdefault(memory.address, []).append(warning)
    return warnings


def warnings_to_show(
    state: StoreState, memory: Memory, references: "Sequence[Reference]"
) -> list[str]:
    """For `show`. The block takes missing references from a cache, and `references` is exact."""
    from mdmem.code.lookup import outdated_warning

    missing = [each for each in references if each.is_missing]
    warnings = [outdated_warning(missing)] if missing else []
    if memory.retirement:
        warnings.insert(0, f"it is marked as {memory.retirement}, so it no longer holds")
    if memory.scope == "local" and memory.branch:
        warnings += warnings_for(state, [memory]).get(memory.address, [])
    return list(dict.fromkeys(warnings))


def pack(
    state: StoreState,
    candidates: Iterable[Candidate],
    limit: int,
    budget: int,
    seen: frozenset[str] = frozenset(),
    *,
    room: int = 0,
    contents: Contents = _NO_CONTENTS,
    warns: bool = True,
    until: float | None = None,
) -> Context:
    """Candidates come the most wanted first. Only the chosen are checked for warnings.

    Those that are asked for may fill `room` tokens. The `contents` count towards neither.
    """
    current = (_as_given(state, candidate) for candidate in candidates)
    in_order = sorted(current, key=_tier)
    warnings: dict[str, list[str]] = {}
    while True:
        packer = _Packer(state, limit, budget, room, seen, warnings)
        for candidate in in_order:
            packer.offer(candidate)
        packer.place_waiting()
        context = packer.context(contents)
        unchecked = [m for m in (*context.memories, *context.pointers) if m.address not in warnings]
        found = warnings_for(state, unchecked, until) if warns and unchecked else {}
        if not found:
            return context
        # A warning takes room too, so the block is packed again.
        warnings |= {memory.address: found.get(memory.address, []) for memory in unchecked}


class _Entry(NamedTuple):
    candidate: Candidate
    conflicting: Memory | None  # another of the block
    line: str


def _tier(candidate: Candidate) -> tuple[bool, bool]:
    """A summary that a prompt happens to match gets only the room that is left."""
    return candidate.memory.type == "summary" and not candidate.is_left_over, candidate.is_pointer


def _as_given(state: StoreState, candidate: Candidate) -> Candidate:
    return candidate._replace(memory=without_forgotten(candidate.memory, state.locations))


class _Packer:
    def __init__(
        self,
        state: StoreState,
        limit: int,
        budget: int,
        room: int,
        seen: frozenset[str],
        warnings: Mapping[str, list[str]],
    ) -> None:
        self._state = state
        self._limit = limit
        self._budget = budget
        self._room = room
        self._seen = seen
        self._warnings = warnings
        self._chosen: dict[str, _Entry] = {}  # by address
        self._wordings: list[tuple[Memory, Candidate]] = []  # each with the duplicate that is kept
        self._omitted: list[Omitted] = []
        self._cut: list[str] = []  # a reason for each full entry that did not fit
        self._waiting: list[Candidate] = []  # asked for, and past the limit or the budget
        self._named: list[Memory] = []  # those of them that come by title or id
        self._named_lines: list[str] = []

    def offer(self, candidate: Candidate) -> None:
        reason = self._refusal(candidate) or self._place(candidate)
        if reason in (OVER_LIMIT, OVER_BUDGET) and self._must_arrive(candidate):
            self._waiting.append(candidate)
            return
        if reason == OVER_BUDGET and candidate.memory.has_title and not candidate.is_pointer:
            reason = self._place(candidate._replace(is_pointer=True)) and OVER_BUDGET
        if reason:
            self._leave_out(candidate, reason)

    def place_waiting(self) -> None:
        """In full while the titles of the others still fit. With room to spare, no text is cut."""
        waiting = [each for each in self._waiting if not self._withheld(each.memory)]
        self._limit, self._cut, cut = len(self._chosen) + len(waiting), [], self._cut
        titles = [block.tokens_of([self._title(each.memory)]) for each in waiting]
        while waiting:
            self._budget = self._room - _POINTER_HEADING_TOKENS - sum(titles[1:])
            reason = self._refusal(waiting[0]) or self._place(waiting[0])
            if reason == OVER_BUDGET:
                break
            if reason:
                self._leave_out(waiting[0], reason)
            del waiting[0], titles[0]
        self._cut = cut
        room = self._room - _POINTER_HEADING_TOKENS - _tokens(self._chosen.values())
        memories = [each.memory for each in waiting]
        self._named_lines, count = block.listing(memories, self._title, room)
        self._named = memories[:count]
        for candidate in waiting[count:]:
            self._leave_out(candidate, OVER_BUDGET)
        self._budget = self._room
        for candidate, conflicting, _ in [] if waiting else list(self._chosen.values()):
            if candidate.is_long and self._must_arrive(candidate):
                self._take([self._entry(candidate._replace(is_whole=True), conflicting)])

    def context(self, contents: Contents) -> Context:
        chosen = [entry.candidate for entry in self._chosen.values()]
        given = [Omitted(each.memory.id, ALREADY_SEEN) for each in chosen if self._was_given(each)]
        new = [entry for entry in self._chosen.values() if not self._was_given(entry.candidate)]
        pointers = [entry for entry in new if entry.candidate.is_pointer]
        left = [entry for entry in new if entry.candidate.is_left_over and entry not in pointers]
        full = [entry for entry in new if entry not in pointers and entry not in left]
        text = block.block(
            [block.HEADING, *(entry.line for entry in full)],
            contents.lines,
            [block.LEFT_HEADING, *(entry.line for entry in left)],
            [block.POINTER_HEADING, *(entry.line for entry in pointers), *self._named_lines],
            footer=block.footer(self._cut),
        )
        # Duplicates count as given too, or the next prompt would bring one of them.
        duplicates = [
            pointer_key(memory) if kept.is_pointer else seen_key(memory)
            for memory, kept in self._wordings
            if memory is not kept.memory
        ]
        marks = [*duplicates, *map(_arrival_key, self._named)]
        return Context(
            text,
            [entry.candidate.memory for entry in (*full, *left)],
            [*given, *self._omitted],
            [*(entry.candidate.memory for entry in pointers), *self._named],
            further_marks=[key for key in marks if key not in self._seen],
            contents=list(contents.memories),
        )

    def _leave_out(self, candidate: Candidate, reason: str) -> None:
        memory = candidate.memory
        if reason in (OVER_LIMIT, OVER_BUDGET) and not candidate.is_pointer:
            if self._seen and not self._seen.isdisjoint([seen_key(memory), _arrival_key(memory)]):
                reason = ALREADY_SEEN
            else:
                self._cut.append(reason)
        self._omitted.append(Omitted(memory.id, reason))

    def _must_arrive(self, candidate: Candidate) -> bool:
        """Once is enough, even by title, or each file of a folder would bring another page."""
        return (
            bool(self._room and candidate.is_asked_for)
            and not self._was_given(candidate)
            and _arrival_key(candidate.memory) not in self._seen
        )

    def _withheld(self, memory: Memory) -> str | None:
        return withheld_reason(self._state, memory) or (IS_INDEX if memory.is_index else None)

    def _refusal(self, candidate: Candidate) -> str | None:
        memory = candidate.memory
        if self._state.is_live(memory):
            if (candidate.is_pointer or candidate.is_asked_for) and not self._has_place(candidate):
                return OVER_LIMIT
            if len(self._cut) >= _MOST_TRIED:
                return self._cut[-1]
        if self._was_given(candidate) and not candidate.counts_toward_limit:
            self._wordings.append((memory, candidate))
            return ALREADY_SEEN
        if reason := self._withheld(memory):
            return reason
        for wording, kept in self._wordings:
            if _relation(memory, wording) == "duplicate" and (
                wording is kept.memory or _relation(memory, kept.memory) != "conflict"
            ):
                self._wordings.append((memory, kept))
                return f"repeats {kept.memory.id}"
        return None

    def _place(self, candidate: Candidate) -> str | None:
        """Takes the candidate, or says why it does not fit."""
        if not self._has_place(candidate):
            return OVER_LIMIT
        memory = candidate.memory
        rivals = [
            entry
            for entry in self._chosen.values()
            if _relation(memory, entry.candidate.memory) == "conflict"
        ]
        entries = [self._entry(each.candidate, memory) for each in rivals if not each.conflicting]
        entries.append(self._entry(candidate, rivals[0].candidate.memory if rivals else None))
        if not self._take(entries):
            return OVER_BUDGET
        self._wordings.append((memory, candidate))
        return None

    def _take(self, entries: list[_Entry]) -> bool:
        """Adds or replaces these, if the block then fits the budget."""
        chosen = self._chosen | {entry.candidate.memory.address: entry for entry in entries}
        if fits := _tokens(chosen.values()) <= self._budget:
            self._chosen = chosen
        return fits

    def _has_place(self, candidate: Candidate) -> bool:
        pointers = sum(entry.candidate.is_pointer for entry in self._chosen.values())
        return len(self._chosen) < self._limit and pointers + candidate.is_pointer <= MOST_POINTERS

    def _was_given(self, candidate: Candidate) -> bool:
        """One that was only a pointer may still come in full."""
        memory = candidate.memory
        return bool(self._seen) and (
            seen_key(memory) in self._seen
            or (candidate.is_pointer and pointer_key(memory) in self._seen)
        )

    def _entry(self, candidate: Candidate, conflicting: Memory | None) -> _Entry:
        memory = candidate.memory
        labels = [
            *([_conflict_label(self._state, memory, conflicting)] if conflicting else []),
            *([candidate.label] if candidate.label else []),
            *self._warnings.get(memory.address, ()),
        ]
        return _Entry(candidate, conflicting, candidate.line(labels))

    def _title(self, memory: Memory) -> str:
        return block.pointer_line(memory, self._warnings.get(memory.address, ()))


def _tokens(entries: Collection[_Entry]) -> int:
    """Of a block that holds these."""
    headings = {
        block.POINTER_HEADING if each.is_pointer else block.LEFT_HEADING
        for each, _, _ in entries
        if each.is_pointer or each.is_left_over
    }
    return block.FRAME_TOKENS + block.tokens_of([*headings, *(each.line for each in entries)])


def _relation(first: Memory, second: Memory) -> str | None:
    """`duplicate` or `conflict` as `check` sees them, if the two are either."""
    if seen_key(first) == seen_key(second):
        return "duplicate"
    relation = _relation_of_texts(*sorted([first.text, second.text]))
    if relation and (first.extra or second.extra):
        from mdmem.checks.clashes import open_clashes

        return relation if open_clashes([first, second]) else None  # a person may have looked
    return relation


@lru_cache(maxsize=4096)  # a block is packed again for each warning
def _relation_of_texts(first: str, second: str) -> str | None:
    if max(len(first), len(second)) > block.LONGEST_TEXT:
        # Reading a long note is slow, and only a near copy of it can be either.
        own, other = set(first.split()), set(second.split())
        if 2 * len(own & other) < len(own | other):
            return None
    from mdmem.similarity.likeness import compare_texts

    likeness = compare_texts(first, second)
    return likeness.relation if likeness and likeness.relation != "similar" else None


def _conflict_label(state: StoreState, memory: Memory, conflicting: Memory) -> str:
    # Files are dated by day; within a day, this machine knows which it saw first.
    own, other = ((m.timestamp, state.usage(m).first_seen or 0) for m in (memory, conflicting))
    if own == other:
        return f"may conflict with {conflicting.id}"
    return (
        f"{'newer' if own > other else 'older'} than {conflicting.id}, which it may conflict with"
    )
