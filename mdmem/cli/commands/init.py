import argparse
import os

from mdmem.cli.opening import opened
from mdmem.cli.terminal import counted, near, note, print_json, say
from mdmem.files.creating import create_store
from mdmem.files.discovery import STORE_NAME, named_store

EXAMPLES = """
mdmem init
mdmem init --dir services/api/.memory
"""


def configure(parser: argparse.ArgumentParser) -> None:
    """It has only the common arguments."""


def run(args: argparse.Namespace) -> None:
    folder = named_store(args.dir) or os.path.abspath(STORE_NAME)
    done = create_store(folder)
    with opened(folder, warnings=True) as store:
        count = len(store.list(all=True, scope="team"))
        if args.json:
            print_json({"path": str(store.locations.team), "memories": count, "changes": done})
            return
        for step in done:
            say(step.replace(os.path.join(os.getcwd(), ""), ""))
        say(f"{near(store.locations.team)} holds {counted(count)}.")
        if done:
            note('Next: `mdmem add "A fact."`, or `mdmem install claude` to connect an agent.')
