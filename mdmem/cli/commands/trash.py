"""The commands that move memories to the trash and back."""

import argparse

from mdmem.changes.steps import Applied
from mdmem.changes.trash import Lapsed, Trashed
from mdmem.cli import arguments, selection
from mdmem.cli.opening import opened
from mdmem.cli.review_items import undo_of, warn_of_broken_links
from mdmem.cli.terminal import counted, note, print_json, print_table
from mdmem.files.shell import command
from mdmem.state.remedies import Step
from mdmem.text.lines import one_line

FORGET_EXAMPLES = """
mdmem forget release-freeze
mdmem forget --type summary --scope local --dry-run
"""


configure_forget = selection.add_selection


def run_forget(args: argparse.Namespace) -> None:
    def sentence(result: Applied) -> str:
        moved = f"Moved {result.memory.id} to the trash."
        undo = command("restore", result.memory.address)
        return f"{moved} To undo: {undo}" if selection.is_one(args) else moved

    with opened(args.dir) as store:
        memories = selection.tagged_in_header(selection.selected(store, args), args)
        steps = [Step("forget", memory) for memory in memories]
        results = store.apply(steps, dry_run=args.dry_run)
        selection.report_applied(args, results, sentence, f"Forgot {{}}.{undo_of(results)}")
        if results and not args.dry_run:
            warn_of_broken_links(store)


RESTORE_EXAMPLES = """
mdmem restore
mdmem restore release-freeze
mdmem restore release-freeze --as release-freeze-2025
mdmem restore --tag ops --dry-run
"""


def configure_restore(parser: argparse.ArgumentParser) -> None:
    selection.add_selection(parser, retired=False)
    meaning = "this version, not the last; alone, all that one command forgot"
    parser.add_argument("--version", help=meaning)
    parser.add_argument("--as", dest="new_id", metavar="NEW", help="under this id, for one memory")


def run_restore(args: argparse.Namespace) -> None:
    is_listing = not (selection.has_filters(args) or args.ids or args.version)
    if args.new_id is not None and not (args.new_id and selection.is_one(args)):
        args.usage_error("--as takes one ID and a new id for it")
    with opened(args.dir) as store:
        if is_listing:
            _print_trash(store.trash(), as_json=args.json)
            return
        chosen = store.trash(args.ids, version=args.version, **arguments.filters(args))
        keys = {"id": args.new_id} if args.new_id else {}
        steps = [Step("restore", each.memory, keys, version=each.version) for each in chosen]
        results = store.apply(steps, dry_run=args.dry_run)
    selection.report_applied(args, results, _restored, "Restored {}.")


def _restored(result: Applied) -> str:
    return f"Restored {result.memory.id} to the {result.memory.scope} scope"


def _print_trash(trash: list[Trashed], *, as_json: bool) -> None:
    if as_json:
        print_json([each.to_json() for each in trash])
    elif trash:
        addresses = [each.memory.address for each in trash]
        latest = dict(zip(reversed(addresses), reversed(trash), strict=True))
        print_table(
            ["id", "scope", "text"],
            [_trash_row(each, latest[each.memory.address]) for each in trash],
        )
    else:
        note("The trash is empty.")


def _trash_row(trashed: Trashed, latest: Trashed) -> list[str]:
    memory, when = trashed.memory, f"forgotten {(trashed.forgotten_at or '')[:10]}".strip()
    earlier = "" if trashed is latest else f", --version {trashed.version}"
    return [memory.id, memory.scope, f"{one_line(memory.title, 160)} ({when}{earlier})"]


GC_EXAMPLES = """
mdmem gc
mdmem gc --apply
"""


def configure_gc(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--apply", action="store_true", help="move them to the trash")


def run_gc(args: argparse.Namespace) -> None:
    with opened(args.dir) as store:
        lapsed = store.gc(apply=args.apply)
        if args.json:
            print_json([each.to_json() for each in lapsed])
        else:
            _print_lapsed(lapsed, applied=args.apply)
        if args.apply and lapsed:
            warn_of_broken_links(store)


def _print_lapsed(lapsed: list[Lapsed], *, applied: bool) -> None:
    if not lapsed:
        note("Nothing has lapsed.")
        return
    print_table(["id", "scope", "reason"], [[m.id, m.scope, reason] for m, reason in lapsed])
    if applied:
        note(f"Moved {counted(len(lapsed))} to the trash. `mdmem restore ID` brings one back.")
    else:
        note(f"`mdmem gc --apply` moves {counted(len(lapsed))} to the trash.")
