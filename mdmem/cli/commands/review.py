import argparse
from typing import Any

from mdmem.changes.applying import Applied
from mdmem.checks.groups import Group, grouped
from mdmem.checks.queue import KINDS
from mdmem.cli import arguments, selection
from mdmem.cli.opening import opened
from mdmem.cli.review_items import group_text, undo_of
from mdmem.cli.terminal import counted, note, print_json, safe_line
from mdmem.store import Store

EXAMPLES = """
mdmem review
mdmem review --kind conflict --json
mdmem review --kind idle --tag billing --apply --dry-run
"""
_SHOWN_PER_GROUP = 3
_FEW = 10  # so many items are all shown


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="only the items of these memories")
    meaning = "only items of this kind, and all of them"
    parser.add_argument("--kind", choices=KINDS, action="append", help=meaning)
    parser.add_argument("--all", action="store_true", help="show every item of every group")
    acts = parser.add_mutually_exclusive_group()
    acts.add_argument("--apply", action="store_true", help="run each item's first command")
    acts.add_argument("--dismiss", action="store_true", help="run each item's second command")
    selection.add_dry_run(parser)
    arguments.add_filters(parser)


def run(args: argparse.Namespace) -> None:
    selection.has_filters(args)
    if (args.apply or args.dismiss) and len(args.kind or ()) != 1:
        args.usage_error("--apply and --dismiss take one --kind, so that you know what they do")
    with opened(args.dir, warnings=True) as store:
        chosen = arguments.filters(args)
        if args.ids:
            chosen["addresses"] = frozenset(store.get(id).address for id in args.ids)
        items = store.review(args.kind, **chosen)
        groups = grouped(items, _flags(args))
        if args.apply or args.dismiss:
            results = _settle(store, args, groups)
            note(_outcome(results, len(store.review(args.kind, **chosen)), dry_run=args.dry_run))
            return
        memories = [memory for item in items for memory in (item.memory, item.other) if memory]
        states = store.review_states(memories)
        if args.json:
            print_json([each for group in groups for each in _as_json(group, states)])
            return
        is_whole = args.all or args.kind or len(items) <= _FEW
        for group in groups:
            print(group_text(group, states, None if is_whole else _SHOWN_PER_GROUP), end="\n\n")
        if items:
            note(f"{counted(len(items), 'item needs', 'items need')} a person.")
        elif store.settings.problems:
            note("The settings need a person.")
        else:
            note("Nothing needs review.")


def _as_json(group: Group, states: dict[str, str]) -> list[dict[str, Any]]:
    shared = {"group_command": group.command}
    return [
        item.to_json() | shared | {"review_state": states.get(item.memory.address)}
        for item in group.items
    ]


def _flags(args: argparse.Namespace) -> list[str]:
    typed = {
        name: getattr(args, name) for name in ("type", "layer", "scope", "source", "since", "path")
    }
    flags = [*args.ids, *(f"--tag={tag}" for tag in args.tag or ())]
    flags += (f"--{name}={value}" for name, value in typed.items() if value)
    return [*flags, "--pinned"] if args.pinned else flags


def _settle(store: Store, args: argparse.Namespace, groups: list[Group]) -> list[Applied]:
    steps = [step for each in groups for step in (each.remedy if args.apply else each.dismissal)]
    results = store.apply(steps, dry_run=args.dry_run)
    if args.json:
        print_json([each.to_json() | {"command": each.step.command} for each in results])
    for result in [] if args.json else results:
        line = selection.planned(result) if args.dry_run else f"Ran: {result.step.command}"
        print(safe_line(line))
    settled = [item for group in groups for item in group.settled] if args.apply else []
    notes = [
        *(line for each in results for line in each.notes),
        *(line for each in settled for line in each.notes),
    ]
    for line in dict.fromkeys(notes):
        note(safe_line(line))
    return results


def _outcome(results: list[Applied], left: int, *, dry_run: bool) -> str:
    if dry_run:
        return selection.NOTHING_CHANGED
    rest = f" {counted(left, 'item still needs', 'items still need')} a person." if left else ""
    return f"Made {counted(len(results), 'change', 'changes')}.{rest}{undo_of(results)}"
