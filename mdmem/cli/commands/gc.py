import argparse

from mdmem.changes.cleanup import Lapsed
from mdmem.cli.opening import opened
from mdmem.cli.review_items import warn_of_broken_links
from mdmem.cli.tables import print_table
from mdmem.cli.terminal import counted, note, print_json

EXAMPLES = """
mdmem gc
mdmem gc --apply
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--apply", action="store_true", help="move them to the trash")


def run(args: argparse.Namespace) -> None:
    with opened(args.dir) as store:
        lapsed = store.gc(apply=args.apply)
        if args.json:
            print_json([each.to_json() for each in lapsed])
        else:
            _print(lapsed, applied=args.apply)
        if args.apply and lapsed:
            warn_of_broken_links(store)


def _print(lapsed: list[Lapsed], *, applied: bool) -> None:
    if not lapsed:
        note("Nothing has lapsed.")
        return
    print_table(["id", "scope", "reason"], [[m.id, m.scope, reason] for m, reason in lapsed])
    if applied:
        note(f"Moved {counted(len(lapsed))} to the trash. `mdmem restore ID` brings one back.")
    else:
        note(f"`mdmem gc --apply` moves {counted(len(lapsed))} to the trash.")
