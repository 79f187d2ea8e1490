"""`mdmem review` on a terminal: each item with its evidence, and one key to answer it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from mdmem.changes.plan import Change
from mdmem.checks import review_pass
from mdmem.checks.review_pass import Answered, Choice, Pass, memories_of
from mdmem.checks.state import in_words
from mdmem.checks.subject import ReviewItem
from mdmem.checks.table import CHECKS
from mdmem.cli.diff_report import excerpt
from mdmem.cli.editor import edited_copy
from mdmem.cli.review_items import stale_lines
from mdmem.cli.terminal import counted, fail, indented, near, note, safe, safe_line, styled
from mdmem.files.errors import MdmemError
from mdmem.files.memory import Memory
from mdmem.files.shell import command
from mdmem.search.filters import Filters
from mdmem.store import Store
from mdmem.text.credentials import text_before_credentials
from mdmem.text.hidden import revealed

# Each verb's key and past tense, in the order in which they are offered.
_VERBS = {
    "keep": ("k", "Kept"),
    "correct": ("c", "Corrected"),
    "fix": ("f", "Fixed"),
    "done": ("d", "Finished"),
    "edit": ("e", "Edited"),
    "retire": ("r", "Retired"),
    "share": ("p", "Shared"),
}
_MOST_LINES = 8  # of one memory's text
_MOST_AT_FAULT = 12


class _Key(NamedTuple):
    verb: str
    effect: str
    act: Callable[[], object]
    notes: tuple[str, ...] = ()


def go_through(store: Store, items: list[ReviewItem], filters: Filters) -> None:
    """Each answer is saved at once, so leaving in any way loses nothing."""
    review = Pass(items)
    try:
        with suppress(EOFError):
            while keys := _show_next(store, review):
                key = _ask(keys)
                try:
                    key.act()
                except MdmemError as error:
                    fail(str(error))
    finally:
        print(f"\n{styled('What changed', 'bold')}" if review.answered else "\nNothing changed.")
        for each in review.answered:
            print(indented("\n".join([_told(each), *map(_file_line, each.changes)])))
    if any(change.scope == "team" for each in review.answered for change in each.changes):
        note("Commit the team's files to share the changes.")
    left = len(store.review(**filters) if review.answered else items)
    needs = counted(left, "item still needs", "items still need")
    note(f"{needs} a person." if left else "Nothing else needs review.")


def _show_next(store: Store, review: Pass) -> dict[str, _Key]:
    """Returns the keys that apply, or none if there is nothing left to ask."""
    keys = {}
    with store.session() as state:
        if item := review.current(state):
            place = f"{review.position + 1:,} of {len(review.items):,}"
            print(f"\n{styled(f'{place} · {CHECKS[item.kind].title}', 'bold')}")
            reason = f"{styled(f'{item.kind}:', 'yellow')} {safe_line(item.reason)}"
            print("\n".join(_wrapped(reason, 0)), end="\n\n")
            is_cut = _show(store, item, is_whole=False)
            keys = _answers(store, review, item, review_pass.choices(state, item))
            if is_cut:
                keys["v"] = _Key("view", "show what is left out", partial(_view, store, item))
            keys["s"] = _Key("skip", "leave it for another time", review.skip)
            if review.left_of_kind > 1:
                keys["n"] = _Key("next", "skip the rest of this kind", review.skip_kind)
        elif review.answered:
            print(f"\n{styled('That was the last item.', 'bold')}")
        else:
            return {}
    if review.answered:
        last = f"take back: {_told(review.answered[-1])}"
        keys["u"] = _Key("undo", last, partial(_undo, store, review))
    return keys | {"q": _Key("quit", "and list what changed", _quit)}


def _answers(
    store: Store, review: Pass, item: ReviewItem, offered: list[Choice]
) -> dict[str, _Key]:
    keys = {}
    for choice in sorted(offered, key=lambda each: list(_VERBS).index(each.verb)):
        letter = _VERBS[choice.verb][0]
        act = partial(_answer, store, review, item, choice)
        key = _Key(choice.verb, choice.effect, act, tuple(choice.notes))
        keys[letter.upper() if choice.memory is item.other else letter] = key
    return keys


def _ask(keys: dict[str, _Key]) -> _Key:
    import click

    for letter, key in keys.items():
        print(f"  {styled(letter, 'cyan')}  {key.verb:<9}{styled(key.effect, 'dim')}")
        for line in key.notes:
            print(f"{'':<14}{styled(line, 'dim')}")
    print(f"[{' '.join(keys)}] ", end="", flush=True)
    typed = ""
    try:
        while (typed := click.getchar()) not in keys:
            if not typed:  # the terminal was closed
                raise EOFError
    finally:
        print(keys[typed].verb if typed in keys else "")
    return keys[typed]


def _answer(store: Store, review: Pass, item: ReviewItem, choice: Choice) -> None:
    before = len(review.answered)
    if choice.steps:
        with store.session() as state:
            notes = review.answer(state, item, choice)
    else:
        old = store.read_file(choice.memory.address)
        with edited_copy(choice.memory.path.name, old) as new, store.session() as state:
            notes = review.save_edit(state, choice, old, new)
    is_changed = len(review.answered) > before
    print(styled(_told(review.answered[-1]), "green") if is_changed else "No change.")
    for line in notes:
        note(line)


def _undo(store: Store, review: Pass) -> None:
    told = _told(review.answered[-1])
    with store.session() as state:
        review.undo(state)
    print(styled(f"Undone: {told}", "green"))


def _view(store: Store, item: ReviewItem) -> None:
    print()
    _show(store, item, is_whole=True)
    _ask({"b": _Key("back", "to the item", str), "q": _Key("quit", "", _quit)}).act()


def _quit() -> None:
    raise EOFError  # as Ctrl-D does


def _show(store: Store, item: ReviewItem, *, is_whole: bool) -> bool:
    """Prints the item's memories and what is at fault. Returns whether any line was left out."""
    states, left_out = store.review_states(memories_of(item)), 0
    for memory in memories_of(item):
        date = (memory.confirmed or memory.created or "")[:10]
        facts = [memory.type, in_words(states.get(memory.address, memory.scope)), date]
        print(" ", styled(memory.id, "cyan"), styled(f"({', '.join(filter(None, facts))})", "dim"))
        bar = styled("│", "dim")  # so that no text can pass for a question
        lines = [f"  {bar} {line}" for line in _wrapped(_text(memory), 4) if line or is_whole]
        left_out += _print_first(None if is_whole else _MOST_LINES, lines)
        print()
    if groups := list(filter(None, _faults(store, item))):
        print(styled("  At fault:", "dim"))
        most = None if is_whole else _MOST_AT_FAULT // len(groups)
        left_out += sum(_print_first(most, [_hanging(line) for line in each]) for each in groups)
        print()
    return left_out > 0


def _print_first(most: int | None, lines: list[str]) -> int:
    """Returns the number left out."""
    for line in lines[:most]:
        print(line)
    if left_out := len(lines) - len(lines[:most]):
        print(styled(f"  … {counted(left_out, 'more line', 'more lines')}", "dim"))
    return left_out


def _text(memory: Memory) -> str:
    has_own_title = memory.has_title and memory.title not in memory.text
    whole = f"{memory.title}\n{memory.text}" if has_own_title else memory.text
    # The output of a review gets pasted into chats and logs.
    if (text := text_before_credentials(whole)) != whole:
        text += "… (the rest is not shown, as it holds a credential)"
    return safe(revealed(text))


def _hanging(line: str) -> str:
    indent = " " * (4 + len(line) - len(line.lstrip()))
    return indent + f"\n{indent}".join(_wrapped(line.lstrip(), len(indent)))


def _wrapped(text: str, indent: int) -> Iterator[str]:
    """Between words, and by the columns that characters take. Colours are kept."""
    from rich.console import Console
    from rich.text import Text

    console = Console()
    for line in Text.from_ansi(text).wrap(console, max(min(console.width, 100) - indent, 20)):
        line.rstrip()
        with console.capture() as drawn:
            console.print(line, end="")
        yield drawn.get()


def _faults(store: Store, item: ReviewItem) -> list[list[str]]:
    """The lines for each of the item's memories."""
    if item.kind == "outdated":
        return [stale_lines(each) for each in store.verify([item.memory.address]).stale]
    if item.other:
        return [
            [f"{styled(f'only in {memory.id}:', 'dim')} {excerpt(each, '')}" for each in own]
            for memory, own in review_pass.differences(item.memory, item.other)
        ]
    with store.session() as state:
        return [[_marked(*each) for each in review_pass.lines_at_fault(state, item)]]


def _marked(number: int, before: str, fault: str, after: str) -> str:
    label = styled(f"line {number}:", "dim")
    return f"{label} {safe_line(before)}{styled(fault, 'match')}{safe_line(after)}"


def _told(answered: Answered) -> str:
    return safe_line(f"{_VERBS[answered.choice.verb][1]} {answered.choice.memory.id}")


def _file_line(change: Change) -> str:
    memory = change.after or change.before
    assert memory, "a review changes only memories"
    name = near(memory.path) if memory.scope == "team" else memory.address
    if change.is_to_trash:
        restore = command("restore", memory.address)
        return safe_line(f"  moved {name} to the trash. To bring it back: {restore}")
    verb = "removed" if not change.after else "changed" if change.before else "added"
    return safe_line(f"  {verb} {name}")
