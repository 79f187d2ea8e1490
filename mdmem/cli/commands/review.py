import argparse

from mdmem.cli.opening import opened
from mdmem.cli.review_items import item_text
from mdmem.cli.terminal import counted, note, print_json
from mdmem.review.queue import KINDS

EXAMPLES = """
mdmem review
mdmem review --kind conflict --json
"""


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
            print(item_text(item, states), end="\n\n")
        waiting = counted(len(items), "item needs", "items need")
        note(f"{waiting} a person." if items else "Nothing needs review.")
