import argparse

from mdmem.changes.applying import Applied
from mdmem.cli import arguments, selection
from mdmem.cli.opening import opened
from mdmem.cli.terminal import near
from mdmem.state.remedies import Step

EXAMPLES = """
mdmem promote staging-db-is-read-only
mdmem promote --type decision --dry-run
"""


def configure(parser: argparse.ArgumentParser) -> None:
    selection.add_selection(parser)
    arguments.add_allow_credentials(parser)


def run(args: argparse.Namespace) -> None:
    with opened(args.dir) as store:
        memories = selection.selected(store, args)
        steps = [Step("promote", each) for each in memories if args.ids or each.scope != "team"]
        results = store.apply(steps, dry_run=args.dry_run, allow_credentials=args.allow_credentials)

    def sentence(result: Applied) -> str:
        advice = " Commit it to share it." if selection.is_one(args) else ""
        return f"Promoted to {near(result.memory.path)}.{advice}"

    selection.report_applied(args, results, sentence, "Promoted {}. Commit to share.")
