"""The memories that a prompt brings: in full, or as pointers."""

from collections.abc import Iterator
from itertools import islice

from mdmem.recall.block import LARGEST_BUDGET
from mdmem.recall.contents import contents, lists_everything
from mdmem.recall.gate import MOST_IN_FULL, POINTER_BESIDE_CONTENTS, Gate, Verdict
from mdmem.recall.packing import Candidate, Omitted, distinct, withheld_reason
from mdmem.recall.request import Request
from mdmem.recall.steps import about_steps_asked
from mdmem.recall.subject import Subject
from mdmem.search.document import SUMMARY
from mdmem.search.embeddings import Embedder, Meaning
from mdmem.search.passages import highlights
from mdmem.search.ranking import Hit, rank
from mdmem.search.words import tokens
from mdmem.state import queries
from mdmem.state.store_state import StoreState
from mdmem.text.private import recordable, without_private

_CONSIDERED = 15
_MOST_SUMMARIES = 200
_PASTE_SHARE = 0.7  # of the best score
_TYPED_PART = 400  # characters at each end of a long prompt: a request is before or after a paste
_SHORT_TURN = 200  # characters; after a longer one, a step that it names is still far off
_LONGEST_PROMPT = 20_000
_MOST_WARMED = 1000
_MOST_NAMED_WORDS = 5
_LONGEST_NAMED_WORD = 40
_TOPIC_PART = 1000  # characters at each end of a long prompt
_MOST_TOPIC_WORDS = 16


def about_prompt(
    state: StoreState, request: Request, embedder: Embedder
) -> tuple[list[Candidate], list[Omitted], str]:
    """The candidates, the near misses, and the prompt's topic."""
    text = without_private(request.prompt)
    wait = not request.conversation  # a hook never waits for the model
    meaning = embedder.meaning(text, state.settings, state.indexes, request.semantic, wait=wait)
    is_listed = lists_everything(state, request.marks)
    is_short_turn = bool(request.conversation) and len(text) <= _SHORT_TURN
    relevant, weak = relevant_to(
        state, text, meaning, is_listed=is_listed, is_short_turn=is_short_turn
    )
    on_record = recordable(request.prompt) if relevant or weak else ""
    candidates = [
        each._replace(
            reason=f"words: {each.reason}" if on_record else "the prompt",
            counts_toward_limit=each.is_pointer,
        )
        for each in relevant
    ]
    if request.preview:
        weak = list({each.id: each for each in (*weak, *_withheld(state, text))}.values())
    return candidates, weak, _topic(state, on_record)


def relevant_to(
    state: StoreState,
    prompt: str,
    meaning: Meaning | None = None,
    *,
    is_listed: bool = False,
    is_short_turn: bool = False,
) -> tuple[list[Candidate], list[Omitted]]:
    """The relevant memories, the best first and pointers last, and the nearest of the others.

    A prompt with no subject gives two empty lists. `is_listed`: the agent has the whole contents.
    `is_short_turn`: it is one of a conversation, and a step that it names is about to be taken.
    """
    candidates: list[Candidate] = []
    weak: dict[str, Omitted] = {}
    parts = _parts(prompt)
    for part in parts:
        subject = Subject(part)
        if subject.is_workflow or is_short_turn:
            candidates += about_steps_asked(state, part)
        if subject.is_workflow or not subject.words:  # at most a rule about that step is of use
            continue
        whole_meaning = meaning if part is parts[-1] else None
        hits = considered(state, part, whole_meaning)
        open_hits = [hit for hit in hits if not hit.memory.is_done_todo]
        verdicts = _verdicts(state, subject, open_hits, whole_meaning, is_listed)
        if len(part) > _TYPED_PART:
            verdicts = _for_a_paste(verdicts)
        if is_listed:
            verdicts = [
                v for v in verdicts if not v.is_pointer or v.likelihood >= POINTER_BESIDE_CONTENTS
            ]
        candidates += [_candidate(verdict, subject, part) for verdict in verdicts]
        for hit in hits[:5]:
            reason = "done" if hit.memory.is_done_todo else "too little in common with the prompt"
            weak[hit.id] = Omitted(hit.id, reason)
    for candidate in candidates:
        weak.pop(candidate.memory.id, None)
    return list(distinct(candidates).values()), list(weak.values())


def considered(state: StoreState, prompt: str, meaning: Meaning | None) -> list[Hit]:
    """Summaries repeat the words of earlier prompts, so only the best one takes a place."""
    query = queries.planned(state, [prompt])
    hits = queries.search(state, query, _CONSIDERED, {}, meaning)
    summaries = [hit.id for hit in hits if hit.memory.type == "summary"]
    if len(summaries) > 1 and len(hits) == _CONSIDERED:
        more = min(state.indexes.frequency(SUMMARY), _MOST_SUMMARIES)
        hits = queries.search(state, query, _CONSIDERED + more, {}, meaning)
    kept = [hit for hit in hits if hit.memory.type != "summary" or hit.id in summaries[:1]]
    return [hit for hit in kept[:_CONSIDERED] if "index" not in hit.factors]


def _verdicts(
    state: StoreState, subject: Subject, hits: list[Hit], meaning: Meaning | None, is_listed: bool
) -> list[Verdict]:
    # A summary must hold its own among the others, but they are judged without it.
    claims = [hit for hit in hits if hit.memory.is_claim]
    gate = Gate(subject, state.indexes, claims, meaning, is_listed=is_listed)
    verdicts = in_order(gate.verdicts())
    if len(claims) < len(hits):
        among_all = Gate(subject, state.indexes, hits, meaning).verdicts()
        verdicts += [each for each in among_all if not each.hit.memory.is_claim]
    return verdicts


def _for_a_paste(verdicts: list[Verdict]) -> list[Verdict]:
    """A plan or a log touches many subjects, so only its best matches are given in full."""
    least = _PASTE_SHARE * max((each.hit.score for each in verdicts), default=0)
    return [
        each if place < MOST_IN_FULL and each.hit.score >= least else each.as_pointer()
        for place, each in enumerate(verdicts)
    ]


def in_order(verdicts: list[Verdict]) -> list[Verdict]:
    """Those in full keep the order of search. The likeliest pointers follow."""
    return sorted(verdicts, key=lambda each: -each.likelihood if each.is_pointer else -2)


def warming(state: StoreState) -> Iterator[str]:
    """Reads and checks one note at each step, so that the first prompt to bring it need not."""
    index = state.indexes.scopes["team"].index
    if len(index) <= _MOST_WARMED:
        contents(state, LARGEST_BUDGET)
    for id in list(islice(index.slots, _MOST_WARMED if index.bodies else 0)):
        if memory := index.get(id):
            withheld_reason(state, memory)
            yield id


def _topic(state: StoreState, prompt: str) -> str:
    """It is written to disk, so it holds only words that are already indexed."""
    counts = {
        token.word: count
        for token in tokens(f"{prompt[:_TOPIC_PART]} {prompt[_TOPIC_PART:][-_TOPIC_PART:]}")
        if token.kind not in ("stop", "character")
        and (count := state.indexes.frequency(token.term))
    }
    return " ".join(sorted(counts, key=counts.__getitem__)[:_MOST_TOPIC_WORDS])


def _withheld(state: StoreState, prompt: str) -> list[Omitted]:
    """The best matches that no agent is given. A usual search would skip the expired ones."""
    hits = rank(
        queries.planned(state, [prompt[: 2 * _TOPIC_PART]]),
        state.indexes,
        limit=5,
        current_version=lambda memory: memory,
        factors=state.factors,
    )
    reasons = ((hit.id, withheld_reason(state, hit.memory)) for hit in hits)
    return [Omitted(id, reason) for id, reason in reasons if reason]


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
