"""For the commands that change several memories at once: choosing them, and telling the result."""

import argparse
from collections.abc import Callable, Sequence
from itertools import filterfalse

from mdmem.changes.steps import Applied
from mdmem.cli import arguments
from mdmem.cli.opening import warn_of_problems
from mdmem.cli.terminal import counted, note, print_json, safe_line, spelled
from mdmem.files.keys import checked
from mdmem.files.memory import Memory
from mdmem.search.filters import tagged
from mdmem.store import Store
from mdmem.text.lines import one_line

NOTHING_CHANGED = "Nothing was changed. Run it again without --dry-run."


def add_selection(parser: argparse.ArgumentParser, *, retired: bool = True) -> None:
    meaning = "ids, or any unambiguous start of each; or give filters instead"
    parser.add_argument("ids", nargs="*", metavar="ID", help=meaning)
    arguments.add_dry_run(parser)
    if retired:
        meaning = "let the filters choose retired memories too"
        parser.add_argument("--all", action="store_true", help=meaning)
    arguments.add_filters(parser)


def has_filters(args: argparse.Namespace) -> bool:
    given = [value for value in arguments.filters(args).values() if value is not None]
    # An unset shell variable must not choose every memory.
    if any(isinstance(value, str) and not value.strip(" ,[]#") for value in given):
        args.usage_error("a filter is empty. Give it a value, or leave it out")
    if given and args.ids:
        args.usage_error("give ids or filters, not both")
    return bool(given)


def selected(store: Store, args: argparse.Namespace) -> list[Memory]:
    if has_filters(args):
        memories = store.list(all=args.all, **arguments.filters(args))
        chosen = [memory for memory in memories if memory.scope != "user" or args.scope == "user"]
        if left_out := len(memories) - len(chosen):
            user = counted(left_out, "user memory", "user memories")
            note(f"Left out {user}, which all your projects share. For those, add --scope user.")
        return chosen
    if not args.ids:
        args.usage_error("give an ID, or filters such as --tag")
    return list({memory.address: memory for memory in map(store.get, args.ids)}.values())


def tagged_in_header(memories: list[Memory], args: argparse.Namespace) -> list[Memory]:
    """A `#word` in the text may be a chat channel, so it is no ground to forget or share."""
    tags = arguments.filters(args).get("tags")
    if not tags:
        return memories
    has_tags = tagged(checked({"tags": tags})["tags"], in_text=False)
    for memory in filterfalse(has_tags, memories):
        note(f"Left out {memory.id}, since only its text has the tag. To take it too, give its id.")
    return list(filter(has_tags, memories))


def is_one(args: argparse.Namespace) -> bool:
    return len(args.ids) == 1


def report_applied(
    args: argparse.Namespace,
    results: Sequence[Applied],
    sentence: Callable[[Applied], str],
    total: str,
) -> None:
    """`total` is said after several, with {} for their number. One id gives one JSON object."""
    if args.json:
        print_json(results[0].memory.to_json() if is_one(args) else [r.to_json() for r in results])
    for result in results:
        if not args.json:
            print(safe_line(planned(result) if args.dry_run else sentence(result)))
        for line in result.notes:
            note(line)
        if result.step.action != "forget":
            warn_of_problems(result.memory)
    if not results:
        note("No memory passes these filters.")
    elif args.dry_run:
        note(NOTHING_CHANGED)
    elif not is_one(args):
        note(total.replace("{}", counted(sum(not each.is_unchanged for each in results)), 1))


def planned(result: Applied) -> str:
    step, memory = result.step, result.step.memory
    if result.is_unchanged:
        return f"No change to {memory.id}"
    if step.action != "set":
        verb = "drop the dead links of" if step.action == "unlink" else step.action
        return f"Would {verb} {memory.id} ({memory.scope}): {one_line(memory.title, 100)}"
    before, after = (each.extra | each._asdict() for each in (memory, result.memory))
    changes = (
        f"{key}: {spelled(before.get(key))} → {spelled(after.get(key))}"
        for key in before | after
        if before.get(key) != after.get(key) and key not in ("extra", "problems", "revision")
    )
    return f"Would set in {memory.id}: {'; '.join(changes) or ', '.join(step.keys)}"
