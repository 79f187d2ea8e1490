"""The commands that change any number of memories, chosen by ids or by filters."""

import argparse
import re
from contextlib import suppress
from itertools import filterfalse
from typing import Any

from mdmem.capture.findings import asks_for_privacy
from mdmem.changes.steps import Applied
from mdmem.changes.trash import Lapsed, Trashed
from mdmem.cli import arguments
from mdmem.cli.arguments import ALLOW_CREDENTIALS, DRY_RUN, FILTERS, argument, flag, takes
from mdmem.cli.opening import opened, warn_of_pins, warn_of_problems
from mdmem.cli.review_items import NOTHING_CHANGED, planned, undo_of, warn_of_broken_links
from mdmem.cli.terminal import counted, near, note, print_json, print_table, safe_line
from mdmem.files.header import read_value
from mdmem.files.keys import LIST_KEYS, checked, kind_of, known_key, split_items
from mdmem.files.memory import Memory
from mdmem.files.shell import command
from mdmem.search.filters import tagged
from mdmem.state.remedies import Step
from mdmem.store import Store
from mdmem.text.lines import one_line

_IDS = argument(
    "ids", "ids, or any unambiguous start of each; or give filters instead", "ID", nargs="*"
)
_SELECTION = (_IDS, DRY_RUN, flag("--all", "let the filters choose retired memories too"), FILTERS)
_TOTALS = {
    "set": "Changed {}.",
    "confirm": "Confirmed {}.",
    "promote": "Promoted {}. Commit to share.",
    "forget": "Forgot {}.",
    "restore": "Restored {}.",
}


def _selected(store: Store, args: argparse.Namespace) -> list[Memory]:
    if arguments.has_filters(args):
        memories = store.list(all=args.all, **arguments.filters(args))
        chosen = [memory for memory in memories if memory.scope != "user" or args.scope == "user"]
        if left_out := len(memories) - len(chosen):
            user = counted(left_out, "user memory", "user memories")
            note(f"Left out {user}, which all your projects share. For those, add --scope user.")
        return chosen
    if not args.ids:
        args.usage_error("give an ID, or filters such as --tag")
    return list({memory.address: memory for memory in map(store.get, args.ids)}.values())


def _tagged_in_header(memories: list[Memory], args: argparse.Namespace) -> list[Memory]:
    """A `#word` in the text may be a chat channel, so it is no ground to forget or share."""
    tags = arguments.filters(args).get("tags")
    if not tags:
        return memories
    has_tags = tagged(checked({"tags": tags})["tags"], in_text=False)
    for memory in filterfalse(has_tags, memories):
        note(f"Left out {memory.id}, since only its text has the tag. To take it too, give its id.")
    return list(filter(has_tags, memories))


def _is_one(args: argparse.Namespace) -> bool:
    return len(args.ids) == 1


def _apply(store: Store, args: argparse.Namespace, steps: list[Step]) -> list[Applied]:
    """Takes the steps, and tells the result. One id gives one JSON object."""
    allowed = getattr(args, "allow_credentials", False)
    results = store.apply(steps, dry_run=args.dry_run, allow_credentials=allowed)
    if args.json:
        print_json(results[0].memory.to_json() if _is_one(args) else [r.to_json() for r in results])
    for result in results:
        if not args.json:
            print(safe_line(planned(result) if args.dry_run else _done(result, _is_one(args))))
        for line in result.notes:
            note(line)
        if result.step.action != "forget":
            warn_of_problems(result.memory)
    if not results:
        note("No memory passes these filters.")
    elif args.dry_run:
        note(NOTHING_CHANGED)
    elif not _is_one(args):
        changed = counted(sum(not each.is_unchanged for each in results))
        note(_TOTALS[steps[0].action].format(changed) + undo_of(results))
    return results


def _done(result: Applied, is_only: bool) -> str:
    memory, keys = result.memory, result.step.keys
    match result.step.action:
        case "confirm":
            return f"Confirmed {memory.id}: long, confidence {memory.confidence:g}"
        case "promote":
            return f"Promoted to {near(memory.path)}." + " Commit it to share it." * is_only
        case "forget":
            undo = f" To undo: {command('restore', memory.address)}"
            return f"Moved {memory.id} to the trash." + undo * is_only
        case "restore":
            return f"Restored {memory.id} to the {memory.scope} scope"
    if result.is_unchanged and (not is_only or any(key.endswith(("+", "-")) for key in keys)):
        return f"No change to {memory.id}"
    return f"Set {', '.join(dict.fromkeys(key.rstrip('+-') for key in keys))} in {memory.id}"


@takes(
    *_SELECTION,
    argument(
        "pairs",
        "as you would type it in the header; nothing after = removes the key; "
        "+= adds to a list and -= removes from it",
        "KEY=VALUE",
        nargs="+",
    ),
    ALLOW_CREDENTIALS,
)
def run_set(args: argparse.Namespace) -> None:
    """
    mdmem set tests-run-on importance=0.9 pinned=true
    mdmem set tests-run-on tags=testing,frontend
    mdmem set release-freeze expires=
    mdmem set --tag ops tags+=infra tags-=ops --dry-run
    """
    # argparse cannot tell where the ids end. No key holds a colon, and every address does.
    words = [*args.ids, *args.pairs]
    first = next((at for at, word in enumerate(words) if re.match("[^:=/]*=", word)), -1)
    args.ids, keys = words[:first], _keys(args, words[first:])
    with opened(args.dir) as store:
        results = _apply(store, args, [Step("set", each, keys) for each in _selected(store, args)])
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


@takes(*_SELECTION)
def run_confirm(args: argparse.Namespace) -> None:
    """
    mdmem confirm elevation-rate-limit
    mdmem confirm --source agent --since 7d --dry-run
    """
    with opened(args.dir) as store:
        _apply(store, args, [Step("confirm", each) for each in _selected(store, args)])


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


@takes(*_SELECTION, ALLOW_CREDENTIALS)
def run_promote(args: argparse.Namespace) -> None:
    """
    mdmem promote staging-db-is-read-only
    mdmem promote --type decision --dry-run
    """
    with opened(args.dir) as store:
        memories = _tagged_in_header(_selected(store, args), args)
        chosen = memories if args.ids else _to_share(store, memories)
        _apply(store, args, [Step("promote", each) for each in chosen])


@takes(*_SELECTION)
def run_forget(args: argparse.Namespace) -> None:
    """
    mdmem forget release-freeze
    mdmem forget --type summary --scope local --dry-run
    """
    with opened(args.dir) as store:
        memories = _tagged_in_header(_selected(store, args), args)
        results = _apply(store, args, [Step("forget", each) for each in memories])
        if results and not args.dry_run:
            warn_of_broken_links(store)


@takes(
    _IDS,
    DRY_RUN,
    FILTERS,
    argument("--version", "this version, not the last; alone, all that one command forgot"),
    argument("--as", "under this id, for one memory", "NEW", dest="new_id"),
)
def run_restore(args: argparse.Namespace) -> None:
    """
    mdmem restore
    mdmem restore release-freeze
    mdmem restore release-freeze --as release-freeze-2025
    mdmem restore --tag ops --dry-run
    """
    is_listing = not (arguments.has_filters(args) or args.ids or args.version)
    if args.new_id is not None and not (args.new_id and _is_one(args)):
        args.usage_error("--as takes one ID and a new id for it")
    with opened(args.dir) as store:
        if is_listing:
            _print_trash(store.trash(), as_json=args.json)
            return
        chosen = store.trash(args.ids, version=args.version, **arguments.filters(args))
        keys = {"id": args.new_id} if args.new_id else {}
        steps = [Step("restore", each.memory, keys, version=each.version) for each in chosen]
        _apply(store, args, steps)


def _print_trash(trash: list[Trashed], *, as_json: bool) -> None:
    if as_json:
        print_json([each.to_json() for each in trash])
    elif trash:
        rows, seen = [], set()
        for memory, version, forgotten_at in trash:  # the latest first
            when = f"forgotten {(forgotten_at or '')[:10]}".strip()
            when += f", --version {version}" * (memory.address in seen)
            rows.append([memory.id, memory.scope, f"{one_line(memory.title, 160)} ({when})"])
            seen.add(memory.address)
        print_table(["id", "scope", "text"], rows)
    else:
        note("The trash is empty.")


@takes(flag("--apply", "move them to the trash"))
def run_gc(args: argparse.Namespace) -> None:
    """
    mdmem gc
    mdmem gc --apply
    """
    with opened(args.dir) as store:
        lapsed = store.gc(apply=args.apply)
        if args.json:
            print_json([each.to_json() for each in lapsed])
        else:
            _print_lapsed(lapsed, applied=args.apply)
        if args.apply and lapsed:
            warn_of_broken_links(store)


def _print_lapsed(lapsed: list[Lapsed], *, applied: bool) -> None:
    if not lapsed:
        note("Nothing has lapsed.")
        return
    print_table(["id", "scope", "reason"], [[m.id, m.scope, reason] for m, reason in lapsed])
    if applied:
        note(f"Moved {counted(len(lapsed))} to the trash. `mdmem restore ID` brings one back.")
    else:
        note(f"`mdmem gc --apply` moves {counted(len(lapsed))} to the trash.")
