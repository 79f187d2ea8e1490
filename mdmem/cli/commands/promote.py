import argparse

from mdmem.cli import arguments
from mdmem.cli.opening import opened, report_change
from mdmem.cli.terminal import near

EXAMPLES = "mdmem promote staging-db-is-read-only"


def configure(parser: argparse.ArgumentParser) -> None:
    arguments.add_id(parser)
    arguments.add_allow_credentials(parser)


def run(args: argparse.Namespace) -> None:
    with opened(args.dir) as store:
        memory = store.promote(args.id, allow_credentials=args.allow_credentials)
    report_change(args, memory, f"Promoted to {near(memory.path)}. Commit it to share it.")
