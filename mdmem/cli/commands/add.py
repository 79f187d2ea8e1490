import argparse
import os

from mdmem.changes.adding import Added
from mdmem.cli import arguments
from mdmem.cli.opening import opened, warn_of_pins, warn_of_problems
from mdmem.cli.terminal import near, note, print_json, safe_line, say, styled
from mdmem.files.keys import split_items
from mdmem.state.remedies import Step
from mdmem.text.lines import one_line

EXAMPLES = """
mdmem add "Unit tests run on Vitest, not Jest." --tag testing --type convention
mdmem add "Staging is frozen for the audit." --ttl 2w --scope local
mdmem add "Jobs are queued in Postgres." --supersedes jobs-queue-in-redis
git log -1 --format=%B | mdmem add - --path src/billing/
"""
_PLAIN_KEYS = {
    "source": "where it comes from; one that starts with `agent` marks it machine-written",
    "confidence": "how sure, from 0 to 1",
    "importance": "how much it matters, from 0 to 1",
    "type": "convention, preference, decision, gotcha, fact, todo, summary, or your own word",
    "layer": "long never fades; short does",
    "created": "a date (default: today)",
    "confirmed": "the date when a person last vouched for it",
    "expires": "the last date on which it holds",
    "status": "for a todo: open or done",
    "session": "the conversation that it came from",
    "branch": "the branch that it came from",
}
_HEADINGS = {"conflict": "May conflict with", "duplicate": "May repeat", "similar": "Similar to"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", metavar="TEXT", help="one fact; - reads standard input")
    parser.add_argument("--scope", choices=arguments.SCOPES, help="where it goes (default: team)")
    parser.add_argument("--replace", metavar="ID", help="rewrite this memory's text in place")
    parser.add_argument(
        "--supersedes", metavar="ID", action="append", help="retire this memory, kept as history"
    )
    parser.add_argument(
        "--ttl", metavar="PERIOD", help="expire after 12h, 7d, 2w, 3m (months) or 1y"
    )
    arguments.add_allow_credentials(parser)
    keys = parser.add_argument_group("keys")
    keys.add_argument("--tag", "--tags", action="append", help="a label; may be repeated")
    keys.add_argument("--keyword", "--keywords", action="append", help="another word to find it by")
    keys.add_argument("--path", "--paths", action="append", help="a file or glob that it is about")
    keys.add_argument(
        "--trigger", "--triggers", action="append", help="a command or error text that brings it"
    )
    keys.add_argument(
        "--pin",
        "--pinned",
        action="store_true",
        default=None,
        help="open every conversation with it",
    )
    for key, meaning in _PLAIN_KEYS.items():
        keys.add_argument(f"--{key}", help=meaning)


def run(args: argparse.Namespace) -> None:
    text = arguments.text_or_stdin(args.text)
    # The name of a file that exists may hold a comma.
    paths = args.path and [
        path
        for flag in args.path
        for path in ([flag] if os.path.exists(flag) else split_items(flag))
    ]
    with opened(args.dir) as store:
        added = store.add(
            text,
            scope=args.scope,
            ttl=args.ttl,
            replace=args.replace,
            supersedes=args.supersedes,
            allow_credentials=args.allow_credentials,
            tags=_items(args.tag),
            keywords=_items(args.keyword),
            paths=paths and [arguments.typed_path(path) for path in paths],
            triggers=args.trigger,
            pinned=args.pin,
            **{key: getattr(args, key) for key in _PLAIN_KEYS},
        )
        if args.json:
            print_json(added.to_json())
        else:
            _describe(added)
        warn_of_problems(added.memory)
        warn_of_pins(store, added.memory)


def _items(flags: list[str] | None) -> list[str] | None:
    return flags and [item for flag in flags for item in split_items(flag)]


def _describe(added: Added) -> None:
    memory = added.memory
    verb = {
        "created": "Saved",
        "reinforced": "Already known, and reinforced:",
        "replaced": "Rewrote",
    }
    place = near(memory.path) if memory.scope == "team" else f"private, {memory.scope} scope"
    print(verb[added.action], styled(safe_line(memory.id), "cyan"), safe_line(f"({place})"))
    for neighbour in added.neighbours:
        heading = styled(_HEADINGS[neighbour.relation], "yellow")
        print(
            f"\n{heading}",
            styled(safe_line(neighbour.memory.id), "cyan"),
            safe_line(f"({neighbour.reason})"),
        )
        say(f"  {one_line(neighbour.memory.title, 200)}")
        print(styled(f"  To retire that one: {neighbour.command}", "dim"))
    if added.suggested_tags:
        step = Step("set", memory, {"tags+": added.suggested_tags})
        note(
            safe_line(
                f"Tags that fit: {', '.join(added.suggested_tags)}. To add them: {step.command}"
            )
        )
    for hint in added.hints:
        note(safe_line(hint))
