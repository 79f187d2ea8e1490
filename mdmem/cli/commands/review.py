import argparse

from mdmem.cli.opening import opened
from mdmem.cli.terminal import counted, note, print_json, safe_line, styled
from mdmem.files.memory import Memory
from mdmem.files.text import one_line
from mdmem.review.queue import KINDS, ReviewItem

EXAMPLES = """
mdmem review
mdmem review --kind conflict --json
"""
# What an item's command does, and what its other command does.
_CHOICES = {
    "conflict": ("to retire the first", "if both are true"),
    "duplicate": ("to retire the first", "to keep both"),
    "broken-link": ("to remove the mark", ""),
    "stale-path": ("to drop the path", ""),
    "guess": ("if it is true", "if it is not"),
    "idle": ("to settle it", ""),
    "todo": ("once it is done", ""),
    "promote": ("to share it", "to keep it private"),
}
_REVIEW_STATES = {"branch": "only on this branch"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kind", choices=KINDS, action="append", help="only items of this kind")


def run(args: argparse.Namespace) -> None:
    with opened(args.dir, warnings=True) as store:
        items = [item for item in store.review() if item.kind in (args.kind or KINDS)]
        memories = [memory for item in items for memory in (item.memory, item.other) if memory]
        states = store.review_states(memories)
        if args.json:
            print_json(
                [i.to_json() | {"review_state": states.get(i.memory.address)} for i in items]
            )
            return
        for item in items:
            _print_item(item, states)
        waiting = counted(len(items), "item needs", "items need")
        note(f"{waiting} a person." if items else "Nothing needs review.")


def _print_item(item: ReviewItem, states: dict[str, str]) -> None:
    print(styled(f"{item.kind}:", "yellow"), safe_line(item.reason))
    for memory in filter(None, (item.memory, item.other)):
        _print_memory(memory, states.get(memory.address, memory.scope))
    for label, command in zip(_CHOICES[item.kind], (item.command, item.dismiss), strict=True):
        if command:
            print(styled(f"  {label}:", "dim"), safe_line(command))
    print()


def _print_memory(memory: Memory, state: str) -> None:
    where = styled(f"({_REVIEW_STATES.get(state, state)})", "dim")
    print(" ", styled(safe_line(memory.id), "cyan"), where)
    print("   ", safe_line(one_line(memory.text, 200)))
