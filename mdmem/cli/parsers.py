"""The table of commands, and their argument parsers."""

from __future__ import annotations

import argparse
import os
import sys

import mdmem
from mdmem.cli.arguments import Command, add_all, argument, flag

# Nothing here is translated, and looking for translations costs every command 2 ms.
vars(argparse)["_"] = lambda message: message

# By heading in --help: each command's module in commands/, and its summary. It is run_NAME there.
_GROUPS = {
    "Set up": {
        "init": ("setup", "Create the store, or adopt a folder that is already there"),
        "install": ("setup", "Connect a coding agent, or git's pre-commit hook"),
        "uninstall": ("setup", "Undo `install`"),
        "doctor": ("setup", "Check what is set up and what is broken"),
        "completions": ("setup", "Print a shell completion script"),
    },
    "Find and read": {
        "search": ("search", "Find memories, the best first"),
        "list": ("browse", "List memories, pinned and newest first"),
        "show": ("browse", "Show one memory with its keys and use"),
        "log": ("review", "Show a memory's history in git"),
        "web": ("serve", "Search, edit and review in a browser"),
        "stats": ("browse", "Show counts and use"),
    },
    "Write": {
        "add": ("write", "Save a fact"),
        "edit": ("write", "Open a memory in your editor"),
        "set": ("bulk", "Change keys in place"),
        "mv": ("write", "Rename or move a memory, with what points to it"),
        "confirm": ("bulk", "Vouch for a memory"),
        "promote": ("bulk", "Move a private memory to the team"),
    },
    "Clean up": {
        "forget": ("bulk", "Move a memory to the private trash"),
        "restore": ("bulk", "Bring a memory back from the trash"),
        "gc": ("bulk", "List what has lapsed, or move it to the trash"),
    },
    "Review": {
        "review": ("review", "Go through what needs a person, or list it"),
        "check": ("review", "Lint the team's memory, for CI"),
        "verify": ("review", "List memories whose files or identifiers are gone"),
        "diff": ("review", "Show what a branch does to the team's memory"),
    },
    "Bring in and send out": {
        "learn": ("exchange", "List what past conversations and reverts suggest remembering"),
        "import": ("exchange", "Take in agents' notes, Markdown files or an export"),
        "capture": ("exchange", "Save what a conversation's transcript teaches"),
        "export": ("exchange", "Write JSON lines, or a block of pinned memories in AGENTS.md"),
    },
    "See and tune what agents get": {
        "context": ("search", "Print the block of memories for a prompt"),
        "recent": ("browse", "Show what hooks gave lately, and why"),
        "eval": ("browse", "Replay your own queries against expected ids"),
        "watch": ("serve", "Keep the index in memory, for faster searches"),
    },
    "Run by agents and editors": {
        "hook": ("serve", "Answer an agent's hook (hosts run this)"),
        "mcp": ("serve", "Serve MCP over stdio (hosts run this)"),
        "lsp": ("serve", "Serve the Language Server Protocol over stdio (editors run this)"),
    },
}
_MODULES = {name: module for group in _GROUPS.values() for name, (module, _) in group.items()}
COMMANDS = {name: summary for group in _GROUPS.values() for name, (_, summary) in group.items()}
_EXAMPLES = """
mdmem init
mdmem add "Unit tests run on Vitest, not Jest." --tag testing
mdmem search which test runner
mdmem install claude
"""
_COMMON = (
    argument("--dir", "the store (default: $MDMEM_DIR, or the nearest .memory/)"),
    flag("--json", "print JSON"),
)


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        # Left to find the width itself, argparse imports shutil on every run.
        try:
            columns = os.get_terminal_size().columns
        except OSError:
            columns = 0
        super().__init__(prog, max_help_position=28, width=min(columns or 100, 100) - 2)


def _command(name: str) -> Command:
    function = f"run_{name}"
    module = __import__(f"mdmem.cli.commands.{_MODULES[name]}", fromlist=[function])
    command: Command = getattr(module, function)
    return command


def examples(name: str) -> str:
    return _command(name).examples


def run_command(name: str | None, arguments: list[str]) -> int:
    if name is None or name not in COMMANDS:
        return _without_command(name, arguments)
    parser = command_parser(name)
    args, left_over = parser.parse_known_args(arguments)
    # Slower, so only for words on both sides of a flag: search cart --limit 3 total
    args = parser.parse_intermixed_args(arguments) if left_over else args
    args.usage_error, args.whole_parser = parser.error, whole_parser
    return _command(name).run(args) or 0


def command_parser(
    name: str, parser: argparse.ArgumentParser | None = None
) -> argparse.ArgumentParser:
    parser = parser or argparse.ArgumentParser(f"mdmem {name}", formatter_class=_Formatter)
    parser.allow_abbrev = False  # an abbreviation would break when a later release adds a flag
    parser.description = f"{COMMANDS[name]}."
    parser.epilog = _epilog(examples(name))
    add_all(parser, _command(name).arguments + _COMMON)
    return parser


def whole_parser() -> argparse.ArgumentParser:
    """Every command with its arguments, for shell completion."""
    parser = _top_parser()
    commands = parser.add_subparsers(metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command_parser(name, commands.add_parser(name, help=summary))
    return parser


def _top_parser() -> argparse.ArgumentParser:
    sections = [
        "\n".join([f"{heading}:", *(f"  {name:<13}{COMMANDS[name]}" for name in group)])
        for heading, group in _GROUPS.items()
    ]
    parser = argparse.ArgumentParser(
        "mdmem",
        usage="mdmem [--dir DIR] [--json] COMMAND ...",
        description="\n\n".join([mdmem.__doc__ or "", *sections]),
        epilog=_epilog(_EXAMPLES),
        formatter_class=_Formatter,
    )
    parser.add_argument("--version", action="version", version=f"mdmem {mdmem.__version__}")
    add_all(parser, _COMMON)
    return parser


def _without_command(name: str | None, arguments: list[str]) -> int:
    parser = _top_parser()
    if name == "help":
        topic = next((word for word in arguments if word in COMMANDS), None)
        (command_parser(topic) if topic else parser).print_help()
        return 0
    if name is not None:
        from difflib import get_close_matches

        advice = "".join(
            f" Did you mean {close}?" for close in get_close_matches(name, COMMANDS, 1)
        )
        parser.error(f"there is no command {name!r}.{advice} `mdmem --help` lists them.")
    parser.parse_args(arguments)
    parser.print_help(sys.stderr)
    return 2


def _epilog(examples: str) -> str:
    return "examples:\n" + "\n".join(f"  {line}" for line in examples.strip().splitlines())
