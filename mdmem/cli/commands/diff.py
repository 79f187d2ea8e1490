import argparse

from mdmem.cli import diff_report
from mdmem.cli.opening import opened
from mdmem.cli.terminal import print_json

EXAMPLES = """
mdmem diff
mdmem diff HEAD --staged
mdmem diff origin/main --format markdown
"""


def configure(parser: argparse.ArgumentParser) -> None:
    meaning = "compare with the merge base of this branch or commit (default: the default branch)"
    parser.add_argument("base", metavar="BASE", nargs="?", help=meaning)
    parser.add_argument("--staged", action="store_true", help="leave out what is not staged")
    parser.add_argument(
        "--format",
        choices=("text", "json", "markdown"),
        default="text",
        help="markdown suits a comment on a pull request",
    )


def run(args: argparse.Namespace) -> None:
    with opened(args.dir) as store:
        diff = store.diff(args.base or None, staged=args.staged)
    if args.json or args.format == "json":
        print_json(diff.to_json())
    else:
        print(diff_report.markdown(diff) if args.format == "markdown" else diff_report.text(diff))
