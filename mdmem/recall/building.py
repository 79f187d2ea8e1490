"""Which memories an agent is given: at the opening, and for a prompt, file, command or error."""

from collections.abc import Sequence

from mdmem.files.memory import Memory
from mdmem.recall import block, pins
from mdmem.recall.packing import Candidate, Context, Omitted, pack, seen_key, withheld_reason
from mdmem.search.document import GUESS, OPEN_TODO, SUMMARY
from mdmem.search.ranking import Meaning, rank
from mdmem.search.words import tokens
from mdmem.state import queries
from mdmem.state.store_state import StoreState
from mdmem.text.private import recordable, without_private

_FIRST_TODOS = 3
_MOST_GUESSES = 2
_AWAITS = "awaits the user's confirmation"
_LAST_SUMMARY = "from the last conversation"
_READ_PART = 1000  # characters at an end of a long prompt
_REQUEST_MARK = "request "
_MOST_REQUEST_WORDS = 16


def build(
    state: StoreState,
    prompt: str | None,
    paths: Sequence[str],
    limit: int | None = None,
    budget: int | None = None,
    seen: frozenset[str] = frozenset(),
    preview: bool = False,
    *,
    opens: bool = False,
    session: str | None = None,
    command: str | None = None,
    error: str | None = None,
    meaning: Meaning | None = None,
    pins_only: bool = False,
    host: str | None = None,
    cwd: str | None = None,
) -> Context:
    """`opens` adds a conversation's opening to what the other arguments bring."""
    settings = state.settings
    opens = opens or pins_only or ((prompt, command, error) == (None, None, None) and not paths)
    usual_limit = block.MOST_MEMORIES if opens else settings.context_limit
    limit = min(queries.checked_limit(usual_limit if limit is None else limit), block.MOST_MEMORIES)
    budget = min(settings.context_budget if budget is None else budget, block.LARGEST_BUDGET)
    if command:
        from mdmem.recall.shell import files_read_by

        paths = [*paths, *files_read_by(command, cwd or str(state.locations.project))]
    if paths:
        state.include_stores_above(paths)

    candidates: list[Candidate] = []
    left_out: list[Omitted] = []
    notes: list[str] = []
    if prompt:
        candidates, left_out, notes = _for_prompt(state, prompt, meaning, seen, preview)
    if error:
        from mdmem.recall.error_recall import about_error

        candidates += about_error(state, error)
    if command:
        from mdmem.recall.command_recall import about_command, describing

        candidates += about_command(state, command)
        if not error:  # one search a call is all that a hook has time for
            candidates += describing(state, command)
    if paths:
        from mdmem.recall.file_recall import about_files

        candidates += about_files(state, paths, _latest_request(seen.union(notes)))
    if opens:
        candidates = [*candidates[: settings.context_limit], *_opening(state, pins_only)]
    if not candidates:
        return Context("", [], left_out, [], notes=notes)

    offered = _distinct(candidates)
    if session:  # a conversation is not given its own summary
        memories = (each.memory for each in offered.values())
        seen |= {seen_key(m) for m in memories if m.type == "summary" and m.session == session}
    context = pack(state, offered.values(), limit, budget, seen)
    if not preview:
        _record(state, context, offered, host)
    ids = {each.memory.id for each in offered.values()}
    omitted = [*context.omitted, *(each for each in left_out if each.id not in ids)]
    return context._replace(omitted=omitted, notes=[*context.notes, *notes])


def _for_prompt(
    state: StoreState,
    prompt: str,
    meaning: Meaning | None,
    seen: frozenset[str],
    preview: bool,
) -> tuple[list[Candidate], list[Omitted], list[str]]:
    """The candidates, the nearest memories that are none, and the mark of the request."""
    from mdmem.recall.prompt_recall import relevant_to

    text = without_private(prompt)
    relevant, weak = relevant_to(state, text, meaning)
    # "Go ahead" finds nothing, and leaves the request before it standing.
    on_record = recordable(prompt) if relevant or weak else ""
    notes = [_request_mark(state, on_record, seen)] if on_record else []
    candidates = [
        each._replace(
            reason=f"words: {each.reason}" if on_record and each.reason else "the prompt",
            keeps_place=each.is_pointer,
        )
        for each in relevant
    ]
    if preview:
        weak = list({each.id: each for each in (*weak, *_withheld(state, text))}.values())
    return candidates, weak, notes


def _request_mark(state: StoreState, prompt: str, seen: frozenset[str]) -> str:
    """The request, for ranking later files' memories. Marks go to disk, so it has no new word."""
    counts = {
        token.word: count
        for token in tokens(f"{prompt[:_READ_PART]} {prompt[_READ_PART:][-_READ_PART:]}")
        if token.kind not in ("stop", "character")
        and (count := state.indexes.frequency(token.term))
    }
    rarest = sorted(counts, key=counts.__getitem__)[:_MOST_REQUEST_WORDS]
    number = sum(mark.startswith(_REQUEST_MARK) for mark in seen)  # `seen` has no order of its own
    return f"{_REQUEST_MARK}{number:06} {' '.join(rarest)}"


def _latest_request(seen: frozenset[str]) -> str:
    latest = max((mark for mark in seen if mark.startswith(_REQUEST_MARK)), default="")
    return " ".join(latest.split()[2:])


def _withheld(state: StoreState, prompt: str) -> list[Omitted]:
    """The best matches that no agent is given. A search passes over the expired in silence."""
    hits = rank(
        queries.planned(state, [prompt[: 2 * _READ_PART]]),
        state.indexes,
        limit=5,
        current_version=lambda memory: memory,
        factors=state.factors,
    )
    reasons = ((hit.id, withheld_reason(state, hit.memory)) for hit in hits)
    return [Omitted(id, reason) for id, reason in reasons if reason]


def _opening(state: StoreState, pins_only: bool) -> list[Candidate]:
    def own(facet: str) -> list[Memory]:
        """Another store's unfinished business cannot be settled from here."""
        return pins.by_weight([memory for memory in state.live(facet) if not memory.origin])

    pinned = [Candidate(memory, reason="pinned") for memory in pins.pinned(state)]
    if pins_only:
        return pinned
    branch = state.locations.branch
    summaries = [memory for memory in own(SUMMARY) if memory.branch in (branch, None)]
    last = sorted(summaries, key=lambda memory: (memory.branch == branch, memory.timestamp))[-1:]
    todos = [Candidate(memory, reason="open todo") for memory in own(OPEN_TODO)]
    guesses = own(GUESS)[:_MOST_GUESSES]
    return [
        *pinned,
        *(Candidate(memory, label=_LAST_SUMMARY, reason="last summary") for memory in last),
        *todos[:_FIRST_TODOS],
        *(Candidate(memory, label=_AWAITS, reason="unconfirmed") for memory in guesses),
        *todos[_FIRST_TODOS:],
    ]


def _distinct(candidates: list[Candidate]) -> dict[str, Candidate]:
    """By address. Of a memory's offers, the first in full stands, or else the first pointer."""
    offered: dict[str, Candidate] = {}
    for candidate in sorted(candidates, key=lambda each: each.is_pointer):
        offered.setdefault(candidate.memory.address, candidate)
    return offered


def _record(
    state: StoreState, context: Context, offered: dict[str, Candidate], host: str | None
) -> None:
    # Every opening shows the last summary and some guesses. As use, that would stop them lapsing.
    unasked = (_AWAITS, _LAST_SUMMARY)
    state.record_use(m for m in context.memories if offered[m.address].label not in unasked)
    if host and context.text:
        from mdmem.recall import recent

        given = [(m, offered[m.address].reason, False) for m in context.memories]
        given += [(m, offered[m.address].reason, True) for m in context.pointers]
        recent.record(state, host, given)
