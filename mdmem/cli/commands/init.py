import argparse
import os
from contextlib import suppress

from mdmem.cli.opening import opened
from mdmem.cli.terminal import counted, near, note, print_json, say, warn
from mdmem.files.discovery import STORE_NAME, find_store, named_store
from mdmem.files.errors import NoStoreError
from mdmem.review.initialising import initialise

EXAMPLES = """
mdmem init
mdmem init --dir services/api/.memory
"""


def configure(parser: argparse.ArgumentParser) -> None:
    """It has only the common arguments."""


def run(args: argparse.Namespace) -> None:
    folder = named_store(args.dir) or os.path.abspath(STORE_NAME)
    if not (named_store(args.dir) or os.path.lexists(folder)):
        with suppress(NoStoreError):
            warn(f"Commands in this folder will now use the new store, and not {find_store()}.")
    done = initialise(folder)
    with opened(folder, warnings=True) as store:
        count = len(store.list(all=True, scope="team"))
        if args.json:
            print_json({"path": str(store.locations.team), "memories": count, "changes": done})
            return
        for step in done:
            say(step.replace(f" {os.path.join(os.getcwd(), '')}", " "))
        say(f"{near(store.locations.team)} holds {counted(count)}.")
        if done:
            note('Next: `mdmem add "A fact."`, or `mdmem install claude` to connect an agent.')
