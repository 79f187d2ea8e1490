"""The prompt `learn`: mdmem lists the evidence, and the user's own agent words the memories."""

from mdmem import Lesson, Store
from mdmem.learn.candidates import LABEL, STEPS
from mdmem.mcp import results

MOST_ITEMS = 15
_OPENING = (
    "Learn from this project's past conversations and reverts. Save with `remember`: with basis "
    "user_said for the user's words, and verified for what you checked."
)
# These fetch every prompt as they start, before the user has asked for anything to be read.
EAGER_CLIENTS = ("opencode",)
BY_COMMAND = "Run `mdmem learn` in the shell, and follow the steps that end its output."


def learn_prompt(store: Store) -> str:
    learned = store.learn(MOST_ITEMS)
    closing = ["Tell the user that more items are waiting."] if learned.has_more else []
    if learned.skipped:
        closing.append(
            "Tell the user that some transcripts were skipped; `mdmem learn` names them."
        )
    if not learned.lessons:
        return " ".join(["Tell the user that there is nothing new to learn.", *closing])
    items = [results.as_json(_item(lesson)) for lesson in learned.lessons]
    return "\n".join([_OPENING, "", STEPS, *closing, "", LABEL, *items])


def _item(lesson: Lesson) -> dict[str, object]:
    """With nothing said twice."""
    evidence = [
        {
            key: value
            for key, value in each.to_json().items()
            if key != "id" and value != lesson.text
        }
        for each in lesson.evidence
    ]
    return {"id": lesson.id, **lesson.to_json(), "evidence": evidence}
