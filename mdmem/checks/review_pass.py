"""One pass through the review queue: the answers to each item, giving one, and taking it back."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mdmem.changes import edit, steps
from mdmem.changes.plan import Change, commit
from mdmem.checks import verify
from mdmem.checks.queue import review_queue
from mdmem.checks.subject import ReviewItem, Subject
from mdmem.checks.table import CHECKS, IN_EDITOR, TO_TRASH, retiring
from mdmem.files.memory import Memory
from mdmem.files.writing import changed_meanwhile
from mdmem.state.remedies import Remedy, Step
from mdmem.state.store_state import StoreState
from mdmem.text.credentials import text_before_credentials
from mdmem.text.hidden import revealed
from mdmem.text.lines import lines_of
from mdmem.text.sentences import sentences

_AROUND_FAULT = 100  # characters on each side


class LineAtFault(NamedTuple):
    number: int
    before: str
    fault: str
    after: str


class Choice(NamedTuple):
    verb: str  # as in the table of checks, or correct
    effect: str
    memory: Memory  # the item's own, or the second of its pair
    steps: Remedy = ()  # none for editing
    notes: Sequence[str] = ()


class Answered(NamedTuple):
    position: int
    choice: Choice
    changes: list[Change]


class Pass:
    """Each method takes the store as it is now, since files change while a person thinks."""

    def __init__(self, items: Sequence[ReviewItem]) -> None:
        self.items = list({_identity(item): item for item in items}.values())
        self.position = 0
        self.answered: list[Answered] = []

    def current(self, state: StoreState) -> ReviewItem | None:
        """The next item that is still open, checked again. An answer may leave its item open."""
        while self.position < len(self.items):
            listed = self.items[self.position]
            own = frozenset([listed.memory.address])
            for item in review_queue(state, [listed.kind], {"addresses": own}):
                if _identity(item) == _identity(listed):
                    return item
            self.position += 1
        return None

    def skip(self) -> None:
        self.position += 1

    def skip_kind(self) -> None:
        self.position += self.left_of_kind

    @property
    def left_of_kind(self) -> int:
        rest = self.items[self.position :]
        return sum(item.kind == rest[0].kind for item in rest)

    def answer(self, state: StoreState, item: ReviewItem, choice: Choice) -> list[str]:
        """Only if the item's memories are as they were shown. Returns notes."""
        for shown in memories_of(item):
            memory = state.indexes.get(shown.scope, shown.id)
            if memory is None or memory.revision != shown.revision:
                raise changed_meanwhile(shown.path)
        if choice.steps[0].action == "verify":
            fixed, changes = verify.fix(state, [choice.memory.address])
            notes = [f"Still to correct: {each.reason}." for each in fixed.stale]
        else:
            _, changes, notes = steps.apply(state, choice.steps)
        self._keep(choice, changes)
        return notes

    def save_edit(self, state: StoreState, choice: Choice, old: bytes, new: bytes) -> list[str]:
        _, changes, notes = commit(
            state, lambda plan: edit.overwrite(plan, choice.memory, old, new)
        )
        self._keep(choice, changes)
        return notes

    def _keep(self, choice: Choice, changes: list[Change]) -> None:
        if changes:
            self.answered.append(Answered(self.position, choice, changes))

    def undo(self, state: StoreState) -> None:
        """Takes back the last answer, and returns to its item."""
        commit(state, lambda plan: plan.undo(self.answered[-1].changes))
        self.position = self.answered.pop().position


def memories_of(item: ReviewItem) -> list[Memory]:
    return [item.memory, item.other] if item.other else [item.memory]


def _identity(item: ReviewItem) -> tuple[str, frozenset[str]]:
    """An edit may change an item's reason, or the order of its pair."""
    return item.kind, frozenset(memory.address for memory in memories_of(item))


def choices(state: StoreState, item: ReviewItem) -> list[Choice]:
    """The item's remedy and dismissal. Any memory can also be edited or retired."""
    check, memory = CHECKS[item.kind], item.memory
    verb, effect, _ = check.remedies[item.remedy[0].action]
    offered = list(_correcting(state, item)) if item.kind == "dead-link" else []
    if check.is_pair and item.other:
        offered += _for_pair(item.kind, effect, memory, item.other)
    elif verb != "edit":
        offered.append(Choice(verb, effect, memory, item.remedy, item.notes))
    if item.dismissal:
        offered.append(Choice(check.dismissal.verb, check.dismissal.effect, memory, item.dismissal))
    if all(each.verb != "retire" for each in offered):
        offered.append(Choice("retire", TO_TRASH, memory, [Step("forget", memory)]))
    for each in memories_of(item):
        offered.append(Choice("edit", f"open {each.id}" if item.other else IN_EDITOR, each))
    return offered


def _correcting(state: StoreState, item: ReviewItem) -> Iterator[Choice]:
    """For the links whose name is close to that of just one memory."""
    memory, lines = item.memory, Subject(state, []).text(item.memory).lines
    meant = {
        lines[fault.place.line - 1][slice(*fault.place.span)]: fault.replacement
        for fault in item.faults
        if fault.replacement
    }
    if meant:
        text = memory.text
        for typed, link in meant.items():
            text = text.replace(typed, link)
        effect = f"link to {', '.join(meant.values())}"
        yield Choice("correct", effect, memory, [Step("set", memory, text=text)])


def _for_pair(kind: str, effect: str, first: Memory, second: Memory) -> Iterator[Choice]:
    swapped = " ".join({"first": "second", "second": "first"}.get(w, w) for w in effect.split())
    for words, old, new in ((effect, first, second), (swapped, second, first)):
        reach = ", for you alone" if old.scope == "team" != new.scope else ""
        yield Choice("retire", words + reach, old, *retiring(kind, old, new))


def lines_at_fault(state: StoreState, item: ReviewItem) -> list[LineAtFault]:
    """A long line is cut round its fault. Nothing from a credential on is given."""
    if not item.memory.text:  # it may be a link out of the store
        return []
    content = Subject(state, []).text(item.memory).content
    lines = lines_of(text_before_credentials(content))
    places = dict(sorted((fault.place for fault in item.faults), reverse=True))
    return [
        _cut(at, lines[at - 1].rstrip(), *places[at]) for at in sorted(places) if at <= len(lines)
    ]


def _cut(number: int, line: str, start: int, end: int) -> LineAtFault:
    end = min(end, start + 2 * _AROUND_FAULT)
    before = "…" * (start > _AROUND_FAULT) + line[:start][-_AROUND_FAULT:]
    after = line[end:][:_AROUND_FAULT] + "…" * (len(line) - end > _AROUND_FAULT)
    return LineAtFault(number, *map(revealed, (before, line[start:end], after)))


def differences(first: Memory, second: Memory) -> list[tuple[Memory, list[str]]]:
    """Each with the sentences that the other lacks, if the two have any in common."""
    own, other = (sentences(text_before_credentials(each.text)) for each in (first, second))
    if not (shared := set(own) & set(other)):
        return []
    both = (first, own), (second, other)
    return [(memory, [each for each in said if each not in shared]) for memory, said in both]
