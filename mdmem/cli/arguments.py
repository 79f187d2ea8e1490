"""Declaring a command and its arguments, and reading those that several commands share."""

from __future__ import annotations

import argparse
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from mdmem.search.filters import Filters

    Argument = Callable[[argparse._ActionsContainer], object]  # adds itself to a parser
    Run = Callable[[argparse.Namespace], int | None]  # returns the exit status, or None for 0

SCOPES = ("team", "local", "user")  # as in mdmem.files.memory, which is slow to import


class Command:
    """A function whose docstring holds the examples for --help, with its arguments."""

    def __init__(self, run: Run, arguments: tuple[Argument, ...]) -> None:
        self.run, self.arguments = run, arguments
        self.examples = "\n".join(line.strip() for line in (run.__doc__ or "").splitlines()).strip()


def takes(*arguments: Argument) -> Callable[[Run], Command]:
    return lambda run: Command(run, arguments)


def argument(names: str, meaning: str, metavar: str | None = None, **options: Any) -> Argument:
    """`names` are separated by spaces, and `options` are those of argparse's `add_argument`."""
    options |= {"metavar": metavar} if metavar else {}
    return lambda parser: parser.add_argument(*names.split(), help=meaning, **options)


def flag(name: str, meaning: str, **options: Any) -> Argument:
    return argument(name, meaning, action="store_true", **options)


def section(title: str, *members: Argument, text: str | None = None) -> Argument:
    return lambda parser: add_all(parser.add_argument_group(title, text), members)


def one_of(*members: Argument) -> Argument:
    return lambda parser: add_all(parser.add_mutually_exclusive_group(), members)


def add_all(parser: argparse._ActionsContainer, arguments: tuple[Argument, ...]) -> None:
    for add in arguments:
        add(parser)


def positive(typed: str) -> int:
    if not typed.isdecimal() or int(typed) < 1:
        raise argparse.ArgumentTypeError(f"{typed!r} is not a whole number of 1 or more")
    return int(typed)


def limit(default: int | None = None) -> Argument:
    meaning = f"default: {default}" if default else "at most this many"
    return argument("-n --limit", meaning, type=positive, default=default)


ID = argument("id", "an id, or any unambiguous start of one", "ID")
DRY_RUN = flag("--dry-run", "say what would change")
ALLOW_CREDENTIALS = flag("--allow-credentials", "go ahead even if it looks like a credential")
SEMANTIC = argument(
    "--semantic",
    "use embeddings too, whatever your settings say",
    action=argparse.BooleanOptionalAction,
)
FILTERS = section(
    "filters",
    argument("--tag --tags", "has this tag; repeat to require several", action="append"),
    argument("--type", "convention, preference, decision, gotcha, fact, todo, ..."),
    argument("--layer", "long or short"),
    argument("--scope", "is in this scope", choices=(*SCOPES, "shared")),
    argument("--source", "its source starts with this"),
    argument("--since", "written, modified or confirmed since 2026-03-14, or 7d", "WHEN"),
    argument("--path", "is about this file or folder", "FILE"),
    flag("--pinned", "is pinned", default=None),
)


def filters(args: argparse.Namespace) -> Filters:
    return {
        "tags": args.tag and ",".join(args.tag),
        "type": args.type,
        "layer": args.layer,
        "scope": args.scope,
        "source": args.source,
        "since": args.since,
        "path": args.path and typed_path(args.path),
        "pinned": args.pinned,
    }


def has_filters(args: argparse.Namespace) -> bool:
    """For a command that takes ids or filters."""
    given = [value for value in filters(args).values() if value is not None]
    # An unset shell variable must not choose every memory.
    if any(isinstance(value, str) and not value.strip(" ,[]#") for value in given):
        args.usage_error("a filter is empty. Give it a value, or leave it out")
    if given and args.ids:
        args.usage_error("give ids or filters, not both")
    return bool(given)


def typed_path(path: str) -> str:
    """A file that exists from here is meant from here. Anything else is from the project's root."""
    if not os.path.exists(path):
        return path
    return os.path.abspath(path) + ("/" if path.endswith("/") else "")


def text_or_stdin(words: list[str]) -> str:
    if words != ["-"]:
        return " ".join(words)
    from mdmem.files.reading import MIB, decoded

    return decoded(sys.stdin.buffer.read(MIB + 1), "The input", MIB)
