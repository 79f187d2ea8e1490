import argparse

from mdmem.changes.applying import Applied
from mdmem.cli import selection
from mdmem.cli.opening import opened
from mdmem.cli.review_items import undo_of, warn_of_broken_links
from mdmem.files.shell import command
from mdmem.state.remedies import Step

EXAMPLES = """
mdmem forget release-freeze
mdmem forget --type summary --scope local --dry-run
"""


def configure(parser: argparse.ArgumentParser) -> None:
    selection.add_selection(parser)


def run(args: argparse.Namespace) -> None:
    def sentence(result: Applied) -> str:
        moved = f"Moved {result.memory.id} to the trash."
        undo = command("restore", result.memory.address)
        return f"{moved} To undo: {undo}" if selection.is_one(args) else moved

    with opened(args.dir) as store:
        steps = [Step("forget", memory) for memory in selection.selected(store, args)]
        results = store.apply(steps, dry_run=args.dry_run)
        selection.report_applied(args, results, sentence, f"Forgot {{}}.{undo_of(results)}")
        if results and not args.dry_run:
            warn_of_broken_links(store)
