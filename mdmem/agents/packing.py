"""Fitting candidates into a block: what may be injected, what fits, and why the rest is out."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from mdmem.agents import block
from mdmem.files.memory import Memory
from mdmem.lifecycle import succession
from mdmem.lifecycle.collection import Collection
from mdmem.lifecycle.secrets import find_credentials
from mdmem.search.passages import best_passage

OVER_LIMIT = "over the limit"
OVER_BUDGET = "over the token budget"
ALREADY_SEEN = "already given in this conversation"


class Candidate(NamedTuple):
    memory: Memory
    term_points: dict[str, float] | None = None  # chooses the passage of a long text
    mark: str = ""

    @property
    def text(self) -> str:
        memory = self.memory
        if len(memory.text) <= block.LONGEST_TEXT:
            return memory.text or memory.described
        return best_passage(memory.text, self.term_points) if self.term_points else memory.text


class Omitted(NamedTuple):
    id: str
    reason: str


class Context(NamedTuple):
    text: str  # empty when there is nothing to say
    memories: list[Memory]
    omitted: list[Omitted]

    @property
    def marks(self) -> list[str]:
        """Pass these as `seen` to keep later blocks from repeating this one."""
        return [seen_mark(memory) for memory in self.memories]

    def to_json(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "memories": [memory.to_json() for memory in self.memories],
            "omitted": [omitted._asdict() for omitted in self.omitted],
            "tokens": block.tokens_in(self.text),
        }


def seen_mark(memory: Memory) -> str:
    """It changes with the file, so a corrected memory is given again."""
    return f"{memory.name}@{memory.revision}"


def barred(collection: Collection, memory: Memory) -> str | None:
    """Why an agent must not be given this memory, if there is a reason."""
    if memory.has_expired(collection.now):
        return "expired"
    if succession.is_superseded(memory, collection.catalog):
        return "superseded"
    if memory.has_conflict_markers:
        return "holds git conflict markers"
    if not (memory.text or memory.described) or "encoding" in (p.code for p in memory.problems):
        return "has no readable text"
    if credentials := find_credentials(f"{memory.text}\n{memory.described}"):
        return f"holds {credentials[0].kind}"
    return None


def pack(
    collection: Collection,
    candidates: Iterable[Candidate],
    limit: int,
    budget: int,
    seen: frozenset[str] = frozenset(),
) -> Context:
    """Candidates come the most wanted first."""
    chosen: list[Candidate] = []
    lines: list[str] = []
    omitted: list[Omitted] = []
    for candidate in candidates:
        memory = candidate.memory
        if seen_mark(memory) in seen:
            reason: str | None = ALREADY_SEEN
        elif len(chosen) >= limit:
            reason = OVER_LIMIT
        else:
            reason = barred(collection, memory) or _repeat(candidate, chosen)
        if reason is None:
            with_it = _lines(collection, [*chosen, candidate])
            if block.FRAME_TOKENS + sum(block.tokens_in(f"{line}\n") for line in with_it) <= budget:
                chosen, lines = [*chosen, candidate], with_it
                continue
        omitted.append(Omitted(memory.id, reason or OVER_BUDGET))
    cut = [each.reason for each in omitted if each.reason in (OVER_LIMIT, OVER_BUDGET)]
    text = block.block(lines, len(cut), cut[0] if cut else "")
    return Context(text, [candidate.memory for candidate in chosen], omitted)


def _repeat(candidate: Candidate, chosen: list[Candidate]) -> str | None:
    if not chosen:
        return None
    from mdmem.lifecycle.folding import fold

    said = fold(candidate.text[: 2 * block.LONGEST_TEXT])
    same = (each for each in chosen if fold(each.text[: 2 * block.LONGEST_TEXT]) == said)
    return next((f"repeats {each.memory.id}" for each in same), None)


def _lines(collection: Collection, chosen: list[Candidate]) -> list[str]:
    lines = []
    for candidate in chosen:
        rivals = [each for each in chosen if each is not candidate and _conflict(candidate, each)]
        marks = [_conflict_mark(collection, candidate.memory, each.memory) for each in rivals[:1]]
        marks += [candidate.mark] * bool(candidate.mark)
        lines.append(block.line(candidate.memory, candidate.text, marks))
    return lines


def _conflict(first: Candidate, second: Candidate) -> bool:
    from mdmem.lifecycle.likeness import compare_texts

    texts = sorted(each.memory.text for each in (first, second))
    is_short = max(map(len, texts)) <= block.LONGEST_TEXT
    likeness = compare_texts(*texts) if is_short else None
    return likeness is not None and likeness.relation == "conflict"


def _conflict_mark(collection: Collection, memory: Memory, rival: Memory) -> str:
    # Files are dated by day; within a day, this machine knows which it saw first.
    own, other = ((m.timestamp, collection.usage(m).first_seen or 0) for m in (memory, rival))
    if own == other:
        return f"may conflict with {rival.id}"
    return f"{'newer' if own > other else 'older'} than {rival.id}, which it may conflict with"
