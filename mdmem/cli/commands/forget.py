import argparse

from mdmem.cli import arguments
from mdmem.cli.opening import opened
from mdmem.cli.review_items import warn_of_broken_links
from mdmem.cli.terminal import print_json, say
from mdmem.files.shell import command

EXAMPLES = "mdmem forget release-freeze"


def configure(parser: argparse.ArgumentParser) -> None:
    arguments.add_id(parser)


def run(args: argparse.Namespace) -> None:
    with opened(args.dir) as store:
        memory = store.forget(args.id)
        if args.json:
            print_json(memory.to_json())
        else:
            say(f"Moved {memory.id} to the trash. To undo: {command('restore', memory.id)}")
        warn_of_broken_links(store)
