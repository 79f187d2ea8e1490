"""The memories that a prompt brings: in full, or as pointers."""

from collections.abc import Iterator
from itertools import islice

from mdmem.recall.gate import Gate, Verdict
from mdmem.recall.packing import Candidate, Omitted, withheld_reason
from mdmem.recall.subject import Subject
from mdmem.search.passages import highlights
from mdmem.search.ranking import Hit, Meaning
from mdmem.state import queries
from mdmem.state.store_state import StoreState

_CONSIDERED = 15
_TYPED_PART = 400  # characters at each end of a long prompt: a request is before or after a paste
_LONGEST_PROMPT = 20_000
_MOST_WARMED = 1000
_MOST_NAMED_WORDS = 5
_LONGEST_NAMED_WORD = 40


def relevant_to(
    state: StoreState, prompt: str, meaning: Meaning | None = None
) -> tuple[list[Candidate], list[Omitted]]:
    """The relevant memories, the best first and pointers last, and the nearest of the others.

    A prompt with no subject gives two empty lists.
    """
    candidates: list[Candidate] = []
    weak: dict[str, Omitted] = {}
    parts = _parts(prompt)
    for part in parts:
        subject = Subject(part)
        if not subject.words:
            continue
        whole_meaning = meaning if part is parts[-1] else None
        hits = considered(state, part, whole_meaning)
        open_hits = [hit for hit in hits if not hit.memory.is_done_todo]
        verdicts = Gate(subject, state.indexes, open_hits, whole_meaning).verdicts()
        candidates += [_candidate(verdict, subject, part) for verdict in in_order(verdicts)]
        for hit in hits[:5]:
            reason = "done" if hit.memory.is_done_todo else "too little in common with the prompt"
            weak[hit.id] = Omitted(hit.id, reason)
    distinct: dict[str, Candidate] = {}
    for candidate in sorted(candidates, key=lambda each: each.is_pointer):
        distinct.setdefault(candidate.memory.address, candidate)
        weak.pop(candidate.memory.id, None)
    return list(distinct.values()), list(weak.values())


def considered(state: StoreState, prompt: str, meaning: Meaning | None) -> list[Hit]:
    query = queries.planned(state, [prompt])
    hits = queries.search(state, query, _CONSIDERED, {}, meaning)
    return [hit for hit in hits if "index" not in hit.factors]


def in_order(verdicts: list[Verdict]) -> list[Verdict]:
    """Those in full keep the order of search. The likeliest pointers follow."""
    return sorted(verdicts, key=lambda each: -each.likelihood if each.is_pointer else -2)


def warming(state: StoreState) -> Iterator[str]:
    """Reads and checks one note at each step, so that the first prompt to bring it need not."""
    index = state.indexes.scopes["team"].index
    for id in list(islice(index.slots, _MOST_WARMED if index.bodies else 0)):
        if memory := index.get(id):
            withheld_reason(state, memory)
            yield id


def _parts(prompt: str) -> list[str]:
    if len(prompt) <= 2 * _TYPED_PART:
        return [prompt]
    prompt = prompt.strip()
    head, tail = prompt[:_TYPED_PART].partition("\n")[0], prompt[-_TYPED_PART:].rpartition("\n")[2]
    half = _LONGEST_PROMPT // 2
    whole = prompt if len(prompt) <= _LONGEST_PROMPT else f"{prompt[:half]}\n{prompt[-half:]}"
    return [head, tail, whole]


def _candidate(verdict: Verdict, subject: Subject, prompt: str) -> Candidate:
    hit = verdict.hit
    reason = _matched_words(hit, subject, prompt) or "close in meaning"
    return Candidate(hit.memory, hit.term_points, is_pointer=verdict.is_pointer, reason=reason)


def _matched_words(hit: Hit, subject: Subject, prompt: str) -> str:
    """The words that counted most. Pairs of Chinese characters that overlap are joined again."""
    matches = sorted((m for m in hit.matches if m.terms), key=lambda match: -match.points)
    words = [match.word for match in matches if subject.names(match.word)][:_MOST_NAMED_WORDS]
    pairs = {w for w in words if w in subject.tokens and subject.tokens[w].kind == "pair"}
    joined = [prompt[start:end] for start, end in highlights(prompt, pairs)] if pairs else []
    named = dict.fromkeys([*joined, *(word for word in words if word not in pairs)])
    return ", ".join(word[:_LONGEST_NAMED_WORD] for word in list(named)[:_MOST_NAMED_WORDS])
