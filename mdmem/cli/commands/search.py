"""The commands that the watcher can answer. They run on every prompt, so they import little."""

from __future__ import annotations

import argparse
import os
import sys

from mdmem.cli import arguments
from mdmem.cli.arguments import FILTERS, SEMANTIC, argument, flag, limit, positive, takes
from mdmem.cli.terminal import has_colour, indented, near, note, print_json, safe, say, styled, warn
from mdmem.files.discovery import find_store
from mdmem.files.errors import MdmemError
from mdmem.watch import client

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@takes(
    argument("query", "plain words; - reads standard input", "QUERY", nargs="+"),
    limit(10),
    argument("--or", "the same in other words", "QUERY", dest="rewordings", action="append"),
    flag("--explain", "show how each score comes about"),
    SEMANTIC,
    FILTERS,
)
def run_search(args: argparse.Namespace) -> None:
    """
    mdmem search which test runner
    mdmem search 登录 401 --explain
    mdmem search "slow page" --or latency --or "response time" --tag frontend
    """
    request = {
        "query": arguments.text_or_stdin(args.query),
        "limit": args.limit,
        "rewordings": args.rewordings or [],
        "semantic": args.semantic,
        "explain": args.explain,
        "highlight": not args.json and has_colour(sys.stdout),
    }
    hits = _ask(args.dir, "search", {**request, **arguments.filters(args)})
    if args.json:
        print_json(hits)
    elif hits:
        print("\n\n".join(map(_described, hits)))
    else:
        note("No memory matches. Try other words, or `mdmem list --all`.")


def _described(hit: dict[str, Any]) -> str:
    labels = [hit["type"], *(f"#{tag}" for tag in hit["tags"])]
    if "line" in hit:
        labels.append(f"{near(hit['path'])}:{hit['line']}")
    elif hit["scope"] != "team":
        labels.append(f"{hit['scope']} from {hit['origin']}" if hit["origin"] else hit["scope"])
    if hit["pinned"]:
        labels.append("pinned")
    if hit["predecessor"]:
        labels.append(f"supersedes {hit['predecessor']}")
    labels += [f"{word} → {found}" for word, found in hit["repairs"].items()]
    heading = styled(f"{hit['score']:.2f}  {'  '.join(labels)}", "dim")
    lines = [f"{styled(hit['id'], 'cyan')}  {heading}"]
    # A short memory is its own title, and a passage may open with the heading.
    if not " ".join(hit["passage"].split()).lstrip("# ").startswith(hit["title"].removesuffix("…")):
        lines.append(indented(styled(hit["title"], "bold")))
    lines.append(indented(_highlighted(hit)))
    if "explain" in hit:
        lines += [styled(line, "dim") for line in _explanation(hit)]
    return "\n".join(lines)


def _highlighted(hit: dict[str, Any]) -> str:
    text, pieces, position = hit["passage"], [], 0
    for start, end in hit.get("highlights", ()):
        pieces += [safe(text[position:start]), styled(text[start:end], "match")]
        position = end
    return "".join([*pieces, safe(text[position:])])


def _explanation(hit: dict[str, Any]) -> list[str]:
    explain = hit["explain"]
    lines = []
    for match in explain["matches"]:
        change = f" → {match['found']}" if match["found"] != match["word"] else ""
        lines.append(f"    + {match['points']:7.4f}  {match['how']:<8} {match['word']}{change}")
    lines += [f"    × {factor:7.4f}  {name}" for name, factor in explain["factors"].items()]
    return [*lines, f"    = {hit['score']:7.4f}"]


@takes(
    argument(
        "prompt",
        "leave it out for a conversation's opening; - reads standard input",
        "PROMPT",
        nargs="*",
    ),
    argument("--path", "memories about this file", "FILE", action="append"),
    argument("--command", "memories about this command", "COMMAND", dest="shell_command"),
    argument(
        "--error", "memories about this output of a failed command; - reads standard input", "TEXT"
    ),
    argument("-n --limit", "default: 5; at most 10", type=positive),
    argument("--budget", "default: 1000; at most 2000", "TOKENS", type=positive),
    flag("--preview", "do not count this as use"),
)
def run_context(args: argparse.Namespace) -> None:
    """
    mdmem context
    mdmem context "add a test for the cart"
    mdmem context --path src/auth/session.ts --preview
    mdmem context --command "pnpm run i18n:extract"
    pnpm build 2>&1 | mdmem context --error -
    """
    request = {
        "prompt": arguments.text_or_stdin(args.prompt) if args.prompt else None,
        "path": [arguments.typed_path(path) for path in args.path or ()],
        "command": args.shell_command,
        "error": args.error and arguments.text_or_stdin([args.error]),
        "cwd": os.getcwd(),
        "limit": args.limit,
        "budget": args.budget,
        "preview": args.preview,
    }
    context = _ask(args.dir, "context", request)
    if args.json:
        print_json(context)
        return
    if context["text"]:
        say(context["text"])
    for omitted in context["omitted"]:
        note(f"Left out {omitted['id']}: {omitted['reason']}")


def _ask(directory: str | None, command: str, given: dict[str, Any]) -> Any:
    """The watcher's answer or, failing that, one from the files. Both run the same code."""
    folder, request = find_store(directory), client.request_for(command, given)
    if not (reply := client.ask(folder, request)):
        from mdmem.cli.opening import with_progress
        from mdmem.cli.watcher_service import answer

        with with_progress(folder) as store:
            reply = answer(store, request)
    if "error" in reply:
        raise MdmemError(reply["error"])
    for warning in reply["warnings"]:
        warn(near(warning))
    return reply["result"]
