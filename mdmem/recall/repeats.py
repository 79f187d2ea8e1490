"""A rule that the user has to repeat came too late, so a second copy of it would not help."""

from mdmem.hosts.base.prompts import human_words
from mdmem.recall import block
from mdmem.recall.packing import withheld_reason
from mdmem.recall.prompt_recall import relevant_to
from mdmem.state.store_state import StoreState
from mdmem.text.private import without_private

_ADVICE = (
    "mdmem: the user may be repeating the memory {}. If so, save no second copy, but make that one "
    "come in time: `update` it with `triggers` (its commands) or `paths` (its files), or pin it if "
    "it holds for every task. Otherwise, {}"
)


def naming_the_repeated(state: StoreState, prompt: str, hint: str) -> str:
    """The hint to save a prompt's words, led by the memory that may hold them already."""
    candidates, _ = relevant_to(state, without_private(human_words(prompt)))
    for place, candidate in enumerate(candidates):
        memory = candidate.memory
        # A correction has many words that its rule lacks, so the best pointer to a rule is enough.
        is_match = not candidate.is_pointer or (place == 0 and memory.is_standing_rule)
        if is_match and memory.is_claim and not (memory.origin or withheld_reason(state, memory)):
            return _ADVICE.format(block.bracketed_id(memory), hint.removeprefix("mdmem: "))
    return hint
