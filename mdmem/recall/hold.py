"""The memories that hold a call: the agent reads them before the command or the write runs."""

from mdmem.recall import shell
from mdmem.recall.building import give
from mdmem.recall.command_recall import about_actions, triggered_by
from mdmem.recall.packing import Candidate, Context, pointer_key, seen_key
from mdmem.recall.request import Request, files_of
from mdmem.state.conversation import Conversation
from mdmem.state.store_state import StoreState


def hold(state: StoreState, request: Request, conversation: Conversation) -> Context:
    """A memory holds one call at most, until the agent loses its context.

    `triggers` hold even if the agent has had the memory: someone asked for it at this moment.
    """
    actions = list(dict.fromkeys(shell.actions(request.command)))
    found = about_actions(state, [each for each in actions if not each.only_looks], holds=True)
    if written := files_of(request, request.cwd):
        from mdmem.recall.file_recall import about_files

        state.include_stores_above(written)
        found += about_files(state, written, conversation.topic)
    given, held = conversation.given, conversation.held
    rules = [each for each in found if each.memory.is_standing_rule and not each.is_pointer]
    unseen = [each for each in rules if seen_key(each.memory) not in given]
    holding = [
        each
        for each in (*_triggered(state, actions), *unseen)
        if not each.memory.is_guess
        and held.isdisjoint([seen_key(each.memory), pointer_key(each.memory)])
    ]
    return give(state, request, holding) if holding else Context("", [], [])


def _triggered(state: StoreState, actions: list[shell.Action]) -> list[Candidate]:
    """Less the triggers that the commands which only look would meet by themselves."""
    looks = {each.reason for each in triggered_by(state, [a for a in actions if a.only_looks])}
    return [each for each in triggered_by(state, actions) if each.reason not in looks]
