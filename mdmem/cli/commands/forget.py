import argparse

from mdmem.cli import arguments
from mdmem.cli.opening import opened
from mdmem.cli.review_items import warn_of_broken_links
from mdmem.cli.terminal import report
from mdmem.files.shell import command

EXAMPLES = "mdmem forget release-freeze"


def configure(parser: argparse.ArgumentParser) -> None:
    arguments.add_id(parser)


def run(args: argparse.Namespace) -> None:
    with opened(args.dir) as store:
        memory = store.forget(args.id)
        sentence = f"Moved {memory.id} to the trash. To undo: {command('restore', memory.id)}"
        report(memory.to_json(), sentence, as_json=args.json)
        warn_of_broken_links(store)
