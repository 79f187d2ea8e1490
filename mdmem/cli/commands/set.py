import argparse

from mdmem.cli import arguments
from mdmem.cli.opening import opened, report_change, warn_of_pins

EXAMPLES = """
mdmem set tests-run-on importance=0.9 pinned=true
mdmem set tests-run-on tags=testing,frontend
mdmem set release-freeze expires=
"""


def configure(parser: argparse.ArgumentParser) -> None:
    arguments.add_id(parser)
    meaning = "as you would type it in the header; nothing after = removes the key"
    parser.add_argument("pairs", nargs="+", metavar="KEY=VALUE", type=_pair, help=meaning)
    arguments.add_allow_credentials(parser)


def _pair(typed: str) -> tuple[str, str]:
    key, equals, value = typed.partition("=")
    if not (key and equals):
        raise argparse.ArgumentTypeError(f"{typed!r} is not KEY=VALUE, like importance=0.8")
    return key.strip(), value.strip()


def run(args: argparse.Namespace) -> None:
    keys = dict(args.pairs)
    with opened(args.dir) as store:
        memory = store.update(args.id, keys=keys, allow_credentials=args.allow_credentials)
        report_change(args, memory, f"Set {', '.join(keys)} in {memory.id}")
        warn_of_pins(store, memory)
