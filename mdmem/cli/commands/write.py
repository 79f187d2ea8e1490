"""The commands that add and change memories."""

import argparse
import os
import re
import sys
from contextlib import suppress
from typing import Any

from mdmem.capture.findings import asks_for_privacy
from mdmem.changes.add import Added
from mdmem.changes.steps import Applied
from mdmem.changes.validation import allows_credentials
from mdmem.cli import arguments, selection
from mdmem.cli.editor import edited_copy
from mdmem.cli.opening import opened, warn_of_pins, warn_of_problems
from mdmem.cli.terminal import near, note, print_json, report, safe_line, say, styled, warn
from mdmem.files.discovery import find_store
from mdmem.files.editing import compose
from mdmem.files.errors import MdmemError
from mdmem.files.header import read_value
from mdmem.files.keys import (
    KEYS,
    LIST_KEYS,
    checked,
    kind_of,
    known_key,
    split_items,
    with_defaults,
)
from mdmem.files.memory import Memory
from mdmem.files.parsing import parse_memory, reparsed
from mdmem.state.remedies import Step
from mdmem.store import Store
from mdmem.text.lines import one_line

ADD_EXAMPLES = """
mdmem add "Unit tests run on Vitest, not Jest." --tag testing --type convention
mdmem add "Staging is frozen for the audit." --ttl 2w --scope local
mdmem add "Jobs are queued in Postgres." --supersedes jobs-queue-in-redis
mdmem add --type gotcha --path src/cart.py
git log -1 --format=%B | mdmem add - --path src/billing/
"""
# `--supersedes` also marks the other memory, so keys that hold ids are not plain flags.
_FLAG_KEYS = {name: key for name, key in KEYS.items() if key.kind != "ids"}
_ADD_OPTIONS = ("scope", "ttl", "replace", "supersedes", "allow_credentials")
_HEADINGS = {"conflict": "May conflict with", "duplicate": "May repeat", "similar": "Similar to"}


def configure_add(parser: argparse.ArgumentParser) -> None:
    meaning = "one fact; - reads standard input; with none, your editor opens on a template"
    parser.add_argument("text", nargs="*", metavar="TEXT", help=meaning)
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
    for name, key in _FLAG_KEYS.items():
        flags = [f"--{each.replace('_', '-')}" for each in (key.flag, name) if each]
        meaning = key.meaning[0].lower() + key.meaning[1:] + "; may be repeated" * key.is_list
        action = "append" if key.is_list else "store_true" if key.kind == "flag" else "store"
        keys.add_argument(*flags, dest=name, action=action, default=None, help=meaning)


def run_add(args: argparse.Namespace) -> None:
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


EDIT_EXAMPLES = """
mdmem edit tests-run-on
EDITOR="code --wait" mdmem edit tests-run-on
"""


configure_edit = arguments.add_id


def run_edit(args: argparse.Namespace) -> None:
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


SET_EXAMPLES = """
mdmem set tests-run-on importance=0.9 pinned=true
mdmem set tests-run-on tags=testing,frontend
mdmem set release-freeze expires=
mdmem set --tag ops tags+=infra tags-=ops --dry-run
"""


def configure_set(parser: argparse.ArgumentParser) -> None:
    selection.add_selection(parser)
    meaning = (
        "as you would type it in the header; nothing after = removes the key; "
        "+= adds to a list and -= removes from it"
    )
    parser.add_argument("pairs", nargs="+", metavar="KEY=VALUE", help=meaning)
    arguments.add_allow_credentials(parser)


def run_set(args: argparse.Namespace) -> None:
    # argparse cannot tell where the ids end. No key holds a colon, and every address does.
    words = [*args.ids, *args.pairs]
    first = next((at for at, word in enumerate(words) if re.match("[^:=/]*=", word)), -1)
    args.ids, keys = words[:first], _keys(args, words[first:])
    with opened(args.dir) as store:
        steps = [Step("set", memory, keys) for memory in selection.selected(store, args)]
        results = store.apply(steps, dry_run=args.dry_run, allow_credentials=args.allow_credentials)
        names = ", ".join(dict.fromkeys(key.rstrip("+-") for key in keys))

        def sentence(result: Applied) -> str:
            has_sign = any(key.endswith(("+", "-")) for key in keys)
            if result.is_unchanged and (has_sign or not selection.is_one(args)):
                return f"No change to {result.memory.id}"
            return f"Set {names} in {result.memory.id}"

        selection.report_applied(args, results, sentence, "Changed {}.")
        if pinned := [each.memory for each in results if each.memory.pinned]:
            warn_of_pins(store, pinned[0])


def _keys(args: argparse.Namespace, pairs: list[str]) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    for pair in pairs:
        key, equals, typed = (part.strip() for part in pair.partition("="))
        if not (key.rstrip("+-") and equals):
            args.usage_error(f"{pair!r} is not KEY=VALUE, like importance=0.8")
        if key.endswith(("+", "-")):
            keys[key] = [*keys.get(key, []), *_typed_items(key[:-1], typed)]
        else:
            keys[key] = _typed_items(key, typed) if known_key(key) in LIST_KEYS and typed else typed
    return keys


def _typed_items(key: str, typed: str) -> list[str]:
    """As in a header, quotes keep an item's commas and brackets."""
    if typed[:1] in ("[", '"', "'") and typed.strip("[ ")[:1]:
        with suppress(ValueError):
            items = read_value("paths", typed if typed[0] == "[" else f"[{typed}]")
            if set(typed) & set("\"'") and all(isinstance(item, str) for item in items):
                return list(items)
    is_one_item = kind_of(known_key(key) or key) == "lines" and typed[:1] + typed[-1:] != "[]"
    return [typed] if is_one_item else split_items(typed)


MV_EXAMPLES = """
mdmem mv tests-run-on testing/vitest
mdmem mv tests-run-on testing/
"""


def configure_mv(parser: argparse.ArgumentParser) -> None:
    arguments.add_id(parser)
    parser.add_argument("new", metavar="NEW", help="its new id, or a folder in the same scope")
    arguments.add_dry_run(parser)


def run_mv(args: argparse.Namespace) -> None:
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
        note(selection.NOTHING_CHANGED)


CONFIRM_EXAMPLES = """
mdmem confirm elevation-rate-limit
mdmem confirm --source agent --since 7d --dry-run
"""


configure_confirm = selection.add_selection


def run_confirm(args: argparse.Namespace) -> None:
    with opened(args.dir) as store:
        steps = [Step("confirm", memory) for memory in selection.selected(store, args)]
        results = store.apply(steps, dry_run=args.dry_run)
    selection.report_applied(args, results, _confirmed, "Confirmed {}.")


def _confirmed(result: Applied) -> str:
    return f"Confirmed {result.memory.id}: long, confidence {result.memory.confidence:g}"


PROMOTE_EXAMPLES = """
mdmem promote staging-db-is-read-only
mdmem promote --type decision --dry-run
"""


def configure_promote(parser: argparse.ArgumentParser) -> None:
    selection.add_selection(parser)
    arguments.add_allow_credentials(parser)


def _to_share(store: Store, memories: list[Memory]) -> list[Memory]:
    """A filter passes over what must stay private, where an id is refused."""
    chosen = []
    for memory in (each for each in memories if each.scope != "team"):
        if reason := store.why_kept_private(memory):
            note(f"Left out {memory.id}, since {reason}.")
        elif asks_for_privacy(memory.text):
            note(f"Left out {memory.id}, since it asks for privacy. To share it, give its id.")
        else:
            chosen.append(memory)
    return chosen


def run_promote(args: argparse.Namespace) -> None:
    with opened(args.dir) as store:
        memories = selection.tagged_in_header(selection.selected(store, args), args)
        chosen = memories if args.ids else _to_share(store, memories)
        steps = [Step("promote", each) for each in chosen]
        results = store.apply(steps, dry_run=args.dry_run, allow_credentials=args.allow_credentials)

    def sentence(result: Applied) -> str:
        advice = " Commit it to share it." if selection.is_one(args) else ""
        return f"Promoted to {near(result.memory.path)}.{advice}"

    selection.report_applied(args, results, sentence, "Promoted {}. Commit to share.")
