import argparse

from mdmem.cli.parsers import whole_parser
from mdmem.cli.terminal import print_json

EXAMPLES = """
mdmem completions bash > ~/.local/share/bash-completion/completions/mdmem
mdmem completions zsh > "${fpath[1]}/_mdmem"
"""


def configure(parser: argparse.ArgumentParser) -> None:
    import shtab

    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS, help="your shell")


def run(args: argparse.Namespace) -> None:
    import shtab

    script = shtab.complete(whole_parser(with_arguments=True), args.shell)
    if args.json:
        print_json({"shell": args.shell, "script": script})
    else:
        print(script)
