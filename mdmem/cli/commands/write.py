"""The commands that write, edit and rename one memory."""

import argparse
import os
import sys
from typing import Any

from mdmem.changes.add import Added
from mdmem.changes.validation import allows_credentials
from mdmem.cli import arguments
from mdmem.cli.arguments import ALLOW_CREDENTIALS, DRY_RUN, ID, SCOPES, argument, section, takes
from mdmem.cli.editor import edited_copy
from mdmem.cli.opening import opened, warn_of_pins, warn_of_problems
from mdmem.cli.review_items import NOTHING_CHANGED
from mdmem.cli.terminal import near, note, print_json, report, safe_line, say, styled, warn
from mdmem.files.discovery import find_store
from mdmem.files.editing import compose
from mdmem.files.errors import MdmemError
from mdmem.files.keys import KEYS, checked, split_items, with_defaults
from mdmem.files.parsing import parse_memory, reparsed
from mdmem.state.remedies import Step
from mdmem.text.lines import one_line

# `--supersedes` also marks the other memory, so keys that hold ids are not plain flags.
_FLAG_KEYS = [name for name, key in KEYS.items() if key.kind != "ids"]
_ADD_OPTIONS = ("scope", "ttl", "replace", "supersedes", "allow_credentials")
_HEADINGS = {"conflict": "May conflict with", "duplicate": "May repeat", "similar": "Similar to"}


def _key_flag(name: str) -> "arguments.Argument":
    key = KEYS[name]
    flags = " ".join(f"--{each.replace('_', '-')}" for each in (key.flag, name) if each)
    meaning = key.meaning[0].lower() + key.meaning[1:] + "; may be repeated" * key.is_list
    action = "append" if key.is_list else "store_true" if key.kind == "flag" else "store"
    return argument(flags, meaning, dest=name, action=action, default=None)


@takes(
    argument(
        "text",
        "one fact; - reads standard input; with none, your editor opens on a template",
        "TEXT",
        nargs="*",
    ),
    argument("--scope", "where it goes (default: team)", choices=SCOPES),
    argument("--replace", "rewrite this memory's text in place", "ID"),
    argument("--supersedes", "retire this memory, kept as history", "ID", action="append"),
    argument("--ttl", "expire after 12h, 7d, 2w, 3m (months) or 1y", "PERIOD"),
    ALLOW_CREDENTIALS,
    section("keys", *map(_key_flag, _FLAG_KEYS)),
)
def run_add(args: argparse.Namespace) -> None:
    """
    mdmem add "Unit tests run on Vitest, not Jest." --tag testing --type convention
    mdmem add "Staging is frozen for the audit." --ttl 2w --scope local
    mdmem add "Jobs are queued in Postgres." --supersedes jobs-queue-in-redis
    mdmem add --type gotcha --path src/cart.py
    git log -1 --format=%B | mdmem add - --path src/billing/
    """
    keys = {name: _flag_value(name, getattr(args, name)) for name in _FLAG_KEYS}
    if args.text:
        _add(args, arguments.text_or_stdin(args.text), keys)
    elif sys.stdin.isatty():
        _add_in_editor(args, keys)
    else:
        args.usage_error("give the TEXT, or - to read standard input")


def _add(args: argparse.Namespace, text: str, keys: dict[str, Any]) -> None:
    options = {name: getattr(args, name) for name in _ADD_OPTIONS}
    with opened(args.dir) as store:
        added = store.add(text, **options | keys)
        if args.json:
            print_json(added.to_json())
        else:
            _describe_added(added)
        warn_of_problems(added.memory)
        warn_of_pins(store, added.memory)


def _add_in_editor(args: argparse.Namespace, flags: dict[str, Any]) -> None:
    find_store(args.dir)  # fails before anything is typed
    template = compose("", checked({key: value for key, value in flags.items() if value}))
    with edited_copy("new-memory.md", template.encode()) as typed:
        draft = parse_memory(typed, id="", scope="team", folder="")
        if draft.problems:
            line, _, message = draft.problems[0]
            raise MdmemError(f"Nothing was saved. Line {line}: {message}.")
        if not draft.text:
            raise MdmemError("Nothing was saved, since there is no text below the header.")
        defaults = with_defaults({"source": draft.source}) | {"source": KEYS["source"].default}
        keys = {key: getattr(draft, key) for key in KEYS if getattr(draft, key) != defaults[key]}
        waiver = {"allow_credentials": args.allow_credentials or allows_credentials(draft)}
        _add(args, draft.text, draft.extra | keys | waiver)


def _flag_value(name: str, given: Any) -> Any:
    if not given or KEYS[name].kind != "list":
        return given
    if name != "paths":
        return [item for flag in given for item in split_items(flag)]
    # The name of a file that exists may hold a comma.
    listed = ([flag] if os.path.exists(flag) else split_items(flag) for flag in given)
    return [arguments.typed_path(path) for paths in listed for path in paths]


def _describe_added(added: Added) -> None:
    memory = added.memory
    verb = {
        "created": "Saved",
        "reinforced": "Already known, and reinforced:",
        "replaced": "Rewrote",
    }
    place = near(memory.path) if memory.scope == "team" else f"private, {memory.scope} scope"
    print(verb[added.action], styled(memory.id, "cyan"), safe_line(f"({place})"))
    for neighbour in added.neighbours:
        heading = styled(_HEADINGS[neighbour.relation], "yellow")
        print(
            f"\n{heading}",
            styled(neighbour.memory.id, "cyan"),
            safe_line(f"({neighbour.reason})"),
        )
        say(f"  {one_line(neighbour.memory.title, 200)}")
        print(styled(f"  To retire that one: {neighbour.command}", "dim"))
    if added.suggested_tags:
        step = Step("set", memory, {"tags+": added.suggested_tags})
        note(f"Tags that fit: {', '.join(added.suggested_tags)}. To add them: {step.command}")
    for hint in added.hints:
        note(hint)


@takes(ID)
def run_edit(args: argparse.Namespace) -> None:
    """
    mdmem edit tests-run-on
    EDITOR="code --wait" mdmem edit tests-run-on
    """
    with opened(args.dir) as store:
        memory = store.get(args.id, to_change=True)
        old = store.read_file(memory.address)
    # A copy, so that a change made meanwhile by an agent or by git is not overwritten.
    with edited_copy(memory.path.name, old) as new, opened(args.dir) as store:
        notes = store.overwrite(memory.address, old, new)
        memory = reparsed(new, memory)
    sentence = safe_line(f"{'Saved' if new != old else 'No change to'} {memory.id}")
    report(memory.to_json(), sentence, as_json=args.json)
    warn_of_problems(memory)
    for line in notes:
        warn(line)


@takes(ID, argument("new", "its new id, or a folder in the same scope", "NEW"), DRY_RUN)
def run_mv(args: argparse.Namespace) -> None:
    """
    mdmem mv tests-run-on testing/vitest
    mdmem mv tests-run-on testing/
    """
    with opened(args.dir) as store:
        moved = store.move(args.id, args.new, dry_run=args.dry_run)
    if args.json:
        print_json(moved.memory.to_json() | {"updated": [each.address for each in moved.updated]})
    else:
        move, update = ("Would move", "Would update") if args.dry_run else ("Moved", "Updated")
        print(safe_line(f"{move} {moved.old_id} to {moved.memory.id}"))
        for memory in moved.updated:
            place = near(memory.path) if memory.scope == "team" else memory.address
            print(safe_line(f"{update} {place}"))
    if args.dry_run:
        note(NOTHING_CHANGED)
