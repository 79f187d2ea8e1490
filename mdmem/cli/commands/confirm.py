import argparse

from mdmem.changes.applying import Applied
from mdmem.cli import selection
from mdmem.cli.opening import opened
from mdmem.state.remedies import Step

EXAMPLES = """
mdmem confirm elevation-rate-limit
mdmem confirm --source agent --since 7d --dry-run
"""


def configure(parser: argparse.ArgumentParser) -> None:
    selection.add_selection(parser)


def run(args: argparse.Namespace) -> None:
    with opened(args.dir) as store:
        steps = [Step("confirm", memory) for memory in selection.selected(store, args)]
        results = store.apply(steps, dry_run=args.dry_run)
    selection.report_applied(args, results, _sentence, "Confirmed {}.")


def _sentence(result: Applied) -> str:
    return f"Confirmed {result.memory.id}: long, confidence {result.memory.confidence:g}"
