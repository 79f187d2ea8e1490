"""From a request to its block: gather the candidates, pack them, and record what was given.

Each kind of recall is imported only for a request that needs it, since a hook waits for imports.
"""

from mdmem.hosts.base.prompts import human_words
from mdmem.recall import block
from mdmem.recall.contents import lists_everything
from mdmem.recall.opening import contents_beside, opening
from mdmem.recall.packing import (
    CONTENTS_MARK,
    Candidate,
    Contents,
    Context,
    Omitted,
    distinct,
    pack,
    seen_key,
)
from mdmem.recall.request import Request, files_of, new_files_of
from mdmem.search.document import HAS_PATHS
from mdmem.search.embeddings import Embedder
from mdmem.state import queries
from mdmem.state.store_state import StoreState


def build(state: StoreState, request: Request, embedder: Embedder) -> Context:
    _limits(state, request)  # a bad limit is refused even if nothing is found
    conversation = request.conversation
    request = request._replace(prompt=human_words(request.prompt))
    cwd = request.cwd or str(state.locations.project)
    paths, new_paths = files_of(request, cwd), new_files_of(request, cwd)
    if paths or new_paths:
        state.include_stores_above([*paths, *new_paths])

    candidates: list[Candidate] = []
    near_misses: list[Omitted] = []
    topic = ""
    if request.prompt:
        from mdmem.recall.prompt_recall import about_prompt

        candidates, near_misses, topic = about_prompt(state, request, embedder)
    candidates += _about_call(state, request)
    candidates += _about_files(
        state, paths, new_paths, topic or (conversation.topic if conversation else "")
    )
    if request.opens:
        candidates = [*candidates[: state.settings.context_limit], *opening(state, conversation)]
    if not (candidates or request.opens):
        return Context("", [], near_misses, [], topic=topic)

    context = give(state, request, candidates)
    ids = {each.memory.id for each in candidates}
    omitted = [*context.omitted, *(each for each in near_misses if each.id not in ids)]
    return context._replace(omitted=omitted, topic=topic)


def give(state: StoreState, request: Request, candidates: list[Candidate]) -> Context:
    """Packs them, and records what is given."""
    offered = distinct(candidates)
    context = _packed(state, request, list(offered.values()))
    if not request.preview:
        _record(state, request, context, offered)
    return context


def _packed(state: StoreState, request: Request, candidates: list[Candidate]) -> Context:
    limit, budget = _limits(state, request)
    seen, contents = _seen(request, candidates), Contents()
    room = block.HOST_LIMIT if request.budget is None else budget
    if request.opens and CONTENTS_MARK not in seen:
        is_sub_agent = bool(request.conversation and request.conversation.agent)
        contents = contents_beside(state, candidates, budget, room, is_sub_agent=is_sub_agent)
    room -= block.tokens_of(contents.lines)
    budget = min(budget, room)
    if (request.limit, request.budget) != (None, None):
        room = 0  # the caller's own limits hold for every memory
    return pack(
        state, candidates, limit, budget, seen, room=room, contents=contents, until=request.until
    )


def _limits(state: StoreState, request: Request) -> tuple[int, int]:
    """The most memories, and the most tokens."""
    usual = block.MOST_MEMORIES if request.opens else state.settings.context_limit
    limit = queries.checked_limit(usual if request.limit is None else request.limit)
    budget = state.settings.context_budget if request.budget is None else request.budget
    return min(limit, block.MOST_MEMORIES), min(budget, block.LARGEST_BUDGET)


def _about_files(
    state: StoreState, paths: list[str], new_paths: list[str], topic: str
) -> list[Candidate]:
    """A name that is not on disk may be no file at all, so only `paths` count for it."""
    new_paths = new_paths if new_paths and state.indexes.frequency(HAS_PATHS) else []
    if not (paths or new_paths):
        return []
    from mdmem.recall.file_recall import about_files

    asked_for = [each for each in about_files(state, new_paths, topic) if each.is_asked_for]
    return [*about_files(state, paths, topic), *asked_for]


def _about_call(state: StoreState, request: Request) -> list[Candidate]:
    candidates = []
    if request.error:
        from mdmem.recall.error_recall import about_error

        candidates += about_error(state, request.error)
    if request.command:
        from mdmem.recall.command_recall import about_command, described_by_command

        quoting = about_command(state, request.command)
        # Notes quote commands in passing, which says less than their names in the contents.
        if is_listed := lists_everything(state, request.marks):
            quoting = [c for c in quoting if not c.is_pointer or c.memory.is_standing_rule]
        candidates += quoting
        if not (request.error or is_listed):  # a hook has time for only one search
            candidates += described_by_command(state, request.command)
    return candidates


def _seen(request: Request, candidates: list[Candidate]) -> frozenset[str]:
    """A conversation's own summary counts as seen. A hold has chosen by what was seen already."""
    if request.holds or not (conversation := request.conversation):
        return request.seen
    summaries = (each.memory for each in candidates if each.memory.type == "summary")
    return conversation.given | {
        seen_key(m) for m in summaries if m.session == conversation.session
    }


def _record(
    state: StoreState, request: Request, context: Context, offered: dict[str, Candidate]
) -> None:
    state.record_use(m for m in context.memories if offered[m.address].counts_as_use)
    if request.conversation and (context.memories or context.pointers):
        from mdmem.recall import recent

        given = [(m, offered[m.address].reason, False) for m in context.memories]
        given += [(m, offered[m.address].reason, True) for m in context.pointers]
        host = request.conversation.host
        recent.record(state, host, given, is_held=request.holds, is_opening=request.opens)
