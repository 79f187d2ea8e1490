"""The memories that hold a call: the agent reads them before the command or the write runs."""

from mdmem.recall import shell
from mdmem.recall.packing import Candidate, Context, distinct, pack, pointer_key, seen_key
from mdmem.recall.request import Request, files_of
from mdmem.state.conversation import Conversation
from mdmem.state.store_state import StoreState


def hold(state: StoreState, request: Request, conversation: Conversation) -> Context:
    if written := files_of(request, request.cwd):
        state.include_stores_above(written)
    offered = distinct(holding(state, conversation, request.command, written))
    settings = state.settings
    context = pack(state, offered.values(), settings.context_limit, settings.context_budget)
    if context.text:
        from mdmem.recall import recent

        state.record_use(context.memories)
        given = [(m, offered[m.address].reason, False) for m in context.memories]
        recent.record(state, conversation.host, given, is_held=True)
    return context


def holding(
    state: StoreState, conversation: Conversation, command: str, written: list[str]
) -> list[Candidate]:
    """A memory holds one call at most, until the agent loses its context.

    `triggers` hold even if the agent has had the memory: someone asked for it at this moment.
    """
    actions = list(dict.fromkeys(shell.actions(command)))
    candidates, rules = [], []
    if acting := [each for each in actions if not each.only_looks]:
        from mdmem.recall.command_recall import about_actions, triggered_by

        looking = [each for each in actions if each.only_looks]
        spared = {each.reason for each in triggered_by(state, looking)}
        candidates += [each for each in triggered_by(state, actions) if each.reason not in spared]
        rules += about_actions(state, acting)
    if written:
        from mdmem.recall.file_recall import about_files

        rules += about_files(state, written, conversation.topic)
    given, held = conversation.given, conversation.held
    candidates += [
        each
        for each in rules
        if each.memory.is_standing_rule
        and not each.is_pointer
        and seen_key(each.memory) not in given
    ]
    return [
        each
        for each in candidates
        if not each.memory.is_guess
        and held.isdisjoint([seen_key(each.memory), pointer_key(each.memory)])
    ]
