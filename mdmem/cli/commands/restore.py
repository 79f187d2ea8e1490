import argparse

from mdmem.changes.applying import Applied
from mdmem.changes.trash import Trashed
from mdmem.cli import arguments, selection
from mdmem.cli.opening import opened
from mdmem.cli.tables import print_table
from mdmem.cli.terminal import note, print_json
from mdmem.state.remedies import Step
from mdmem.text.lines import one_line

EXAMPLES = """
mdmem restore
mdmem restore release-freeze
mdmem restore release-freeze --as release-freeze-2025
mdmem restore --tag ops --dry-run
"""


def configure(parser: argparse.ArgumentParser) -> None:
    selection.add_selection(parser, retired=False)
    meaning = "this version, not the last; alone, all that one command forgot"
    parser.add_argument("--version", help=meaning)
    parser.add_argument("--as", dest="new_id", metavar="NEW", help="under this id, for one memory")


def run(args: argparse.Namespace) -> None:
    is_listing = not (selection.has_filters(args) or args.ids or args.version)
    if args.new_id is not None and not (args.new_id and selection.is_one(args)):
        args.usage_error("--as takes one ID and a new id for it")
    with opened(args.dir) as store:
        if is_listing:
            _list(store.trash(), as_json=args.json)
            return
        chosen = store.find_in_trash(args.ids, version=args.version, **arguments.filters(args))
        keys = {"id": args.new_id} if args.new_id else {}
        steps = [Step("restore", each.memory, keys, version=each.version) for each in chosen]
        results = store.apply(steps, dry_run=args.dry_run)
    selection.report_applied(args, results, _sentence, "Restored {}.")


def _sentence(result: Applied) -> str:
    return f"Restored {result.memory.id} to the {result.memory.scope} scope"


def _list(trash: list[Trashed], *, as_json: bool) -> None:
    if as_json:
        print_json([each.to_json() for each in trash])
    elif trash:
        addresses = [each.memory.address for each in trash]
        latest = dict(zip(reversed(addresses), reversed(trash), strict=True))
        print_table(
            ["id", "scope", "text"], [_row(each, latest[each.memory.address]) for each in trash]
        )
    else:
        note("The trash is empty.")


def _row(trashed: Trashed, latest: Trashed) -> list[str]:
    memory, when = trashed.memory, f"forgotten {(trashed.forgotten_at or '')[:10]}".strip()
    earlier = "" if trashed is latest else f", --version {trashed.version}"
    return [memory.id, memory.scope, f"{one_line(memory.title, 160)} ({when}{earlier})"]
