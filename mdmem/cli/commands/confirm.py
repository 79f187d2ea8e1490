import argparse

from mdmem.cli import arguments
from mdmem.cli.opening import opened, report_change

EXAMPLES = "mdmem confirm elevation-rate-limit"


def configure(parser: argparse.ArgumentParser) -> None:
    arguments.add_id(parser)


def run(args: argparse.Namespace) -> None:
    with opened(args.dir) as store:
        memory = store.confirm(args.id)
    report_change(args, memory, f"Confirmed {memory.id}: long, confidence {memory.confidence:g}")
