"""The prompts `tidy` and `learn`: mdmem lists the evidence, and the user's own agent judges it."""

from mdmem import Lesson, Reference, ReviewItem, Store
from mdmem.checks.table import CHECKS
from mdmem.learn.candidates import LABEL, STEPS
from mdmem.mcp import results

_MOST_TIDIED = 10
_MOST_OF_A_KIND = 4
_MOST_MISSING = 10  # references of one item
_TIDY_TASK = """\
Tidy this project's memory. Below are {shown} of the {total} items that need review. For each, \
`read` the memory, check it against the code and the git history, and then do one of these:

- It is partly wrong: `update` its text or paths, with basis verified. Change only what is wrong.
- The fact itself has changed: `remember` the new one, with basis verified, the old one's \
scope, and its id in supersedes.
- It was never true, or is of no further use: `forget` it.
- It holds, is pinned, or you cannot tell: leave it, and say so.

Change no code, and do not commit. End with one line for each item: what you found, where, and \
what you did. The user reviews the result with `git diff`.
"""
_MOST_LESSONS = 15
_LEARN_TASK = (
    "Learn from this project's past conversations and reverts. Save with `remember`: with basis "
    "user_said for the user's words, and verified for what you checked."
)
# These fetch every prompt as they start, before the user has asked for anything to be read.
EAGER_CLIENTS = ("opencode",)
BY_COMMAND = "Run `mdmem learn` in the shell, and follow the steps that end its output."


def tidy_prompt(store: Store) -> str:
    items = store.review([kind for kind, check in CHECKS.items() if check.question])
    if not items:
        return "Tell the user that no memory needs checking against the code."
    chosen = _top(items)
    outdated = [item.memory.address for item in chosen if item.kind == "outdated"]
    stale = store.verify(outdated).stale if outdated else []
    missing = {each.memory.address: each.missing for each in stale}
    evidence = [results.as_json(_evidence(store, item, missing)) for item in chosen]
    task = _TIDY_TASK.format(shown=len(chosen), total=len(items))
    return "\n".join([task, results.LABEL, *evidence])


def _top(items: list[ReviewItem]) -> list[ReviewItem]:
    """A few of each kind, so that a long run of one hides no other. What git shows comes first."""
    kinds = sorted(CHECKS, key=lambda kind: kind != "outdated")
    by_kind = [[item for item in items if item.kind == kind] for kind in kinds]
    first = [item for each in by_kind for item in each[:_MOST_OF_A_KIND]]
    rest = [item for each in by_kind for item in each[_MOST_OF_A_KIND:]]
    return [*first, *rest][:_MOST_TIDIED]


def _evidence(
    store: Store, item: ReviewItem, missing: dict[str, list[Reference]]
) -> dict[str, object]:
    memories = [memory for memory in (item.memory, item.other) if memory]
    withheld = next(filter(None, map(store.withheld_reason, memories)), None)
    evidence: dict[str, object] = {
        "memories": [
            {"id": each.address, "title": f"not shown: {withheld}" if withheld else each.title}
            for each in memories
        ],
        "reason": item.kind if withheld else item.reason,
        "question": CHECKS[item.kind].question,
    }
    if item.kind == "outdated":
        gone = missing.get(item.memory.address, [])
        evidence["missing"] = [each.to_json() for each in gone[:_MOST_MISSING]]
    return evidence


def learn_prompt(store: Store) -> str:
    learned = store.learn(_MOST_LESSONS)
    closing = ["Tell the user that more items are waiting."] if learned.has_more else []
    if learned.skipped:
        closing.append(
            "Tell the user that some transcripts were skipped; `mdmem learn` names them."
        )
    if not learned.lessons:
        return " ".join(["Tell the user that there is nothing new to learn.", *closing])
    items = [results.as_json(_lesson(lesson)) for lesson in learned.lessons]
    return "\n".join([_LEARN_TASK, "", STEPS, *closing, "", LABEL, *items])


def _lesson(lesson: Lesson) -> dict[str, object]:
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
