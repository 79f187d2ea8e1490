"""Arguments that several commands share."""

from __future__ import annotations

import argparse
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mdmem.search.filters import Filters

SCOPES = ("team", "local", "user")  # as in mdmem.files.memory, which is slow to import


def positive(typed: str) -> int:
    if not typed.isdecimal() or int(typed) < 1:
        raise argparse.ArgumentTypeError(f"{typed!r} is not a whole number of 1 or more")
    return int(typed)


def add_id(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="an id, or any unambiguous start of one")


def add_limit(parser: argparse.ArgumentParser, default: int | None = None) -> None:
    meaning = f"default: {default}" if default else "at most this many"
    parser.add_argument("-n", "--limit", type=positive, default=default, help=meaning)


def add_dry_run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="say what would change")


def add_format(parser: argparse.ArgumentParser, meaning: str, *more: str) -> None:
    parser.add_argument("--format", choices=("text", "json", *more), default="text", help=meaning)


def add_allow_credentials(parser: argparse.ArgumentParser) -> None:
    meaning = "go ahead even if it looks like a credential"
    parser.add_argument("--allow-credentials", action="store_true", help=meaning)


def add_semantic(parser: argparse.ArgumentParser) -> None:
    meaning = "use embeddings too, whatever your settings say"
    parser.add_argument("--semantic", action=argparse.BooleanOptionalAction, help=meaning)


def add_filters(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("filters")
    group.add_argument(
        "--tag", "--tags", action="append", help="has this tag; repeat to require several"
    )
    group.add_argument("--type", help="convention, preference, decision, gotcha, fact, todo, ...")
    group.add_argument("--layer", help="long or short")
    group.add_argument("--scope", choices=(*SCOPES, "shared"), help="is in this scope")
    group.add_argument("--source", help="its source starts with this")
    group.add_argument(
        "--since", metavar="WHEN", help="written, modified or confirmed since 2026-03-14, or 7d"
    )
    group.add_argument("--path", metavar="FILE", help="is about this file or folder")
    group.add_argument("--pinned", action="store_true", default=None, help="is pinned")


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
