import argparse
import os
from collections import Counter

from mdmem.cli import arguments
from mdmem.cli.opening import opened
from mdmem.cli.tables import print_table
from mdmem.cli.terminal import counted, note, print_json, say, warn
from mdmem.exchange.importing import Imported
from mdmem.exchange.places import is_instruction_file
from mdmem.files.memory import Memory
from mdmem.files.shell import command
from mdmem.state.provenance import origin_of
from mdmem.text.lines import one_line

EXAMPLES = """
mdmem import CLAUDE.md --dry-run
mdmem import .cursor/rules
mdmem import . --move
mdmem import AGENTS.md --sync --dry-run
mdmem import ~/.claude/CLAUDE.md --scope user
mdmem import ../backup.jsonl --scope team
"""
_MOST_WARNINGS = 50
_MOST_DRIFTED = 5
_LONGEST_PREVIEW = 1500
# For each action, when it is done and in a dry run.
_COUNT_LABELS = {
    "updated": ("Updated", "Would update"),
    "retired": ("Retired", "Would retire"),
    "edited": ("Edited here, and left", "Edited here, and left"),
    "known": ("Already known", "Already known"),
    "forgotten": ("Forgotten before", "Forgotten before"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path",
        metavar="PATH",
        help="Markdown, Cursor rules, JSON lines or a folder of notes; - reads standard input",
    )
    parser.add_argument(
        "--scope",
        choices=arguments.SCOPES,
        help="where it goes (default: team from inside the repository, local from outside)",
    )
    parser.add_argument(
        "--sync",
        action="store_true",
        help="also update memories whose source was reworded, and retire those that it lost",
    )
    parser.add_argument(
        "--move",
        action="store_true",
        help="take what was imported out of its source; rules that always apply stay there",
    )
    parser.add_argument("--dry-run", action="store_true", help="show what would be done")
    arguments.add_allow_credentials(parser)


def run(args: argparse.Namespace) -> int:
    with opened(args.dir) as store:
        try:
            imported = store.import_notes(
                args.path,
                scope=args.scope,
                dry_run=args.dry_run,
                allow_credentials=args.allow_credentials,
                sync=args.sync,
                move=args.move,
            )
        except KeyboardInterrupt:
            if not args.dry_run:
                note("Stopped. What was saved so far stays, and importing again adds the rest.")
            raise
    if args.json:
        print_json(imported.to_json())
    else:
        _describe(imported, args)
    _warn_of_drift(imported, args)
    for skipped in sorted(imported.skipped, key=lambda each: not each.is_fault)[:_MOST_WARNINGS]:
        warn(f"skipped {skipped}")
    if len(imported.skipped) > _MOST_WARNINGS:
        warn(f"{len(imported.skipped) - _MOST_WARNINGS:,} more were skipped.")
    return int(any(skipped.is_fault for skipped in imported.skipped))


def _describe(imported: Imported, args: argparse.Namespace) -> None:
    created, counts = imported.created, imported.counts
    changes = [each for each in imported.outcomes if each.action not in ("known", "forgotten")]
    if len(changes) > len(created):
        rows = [[action, memory.id, one_line(memory.text, 160)] for action, memory in changes]
        print_table(["action", "id", "text"], rows)
    elif created and args.dry_run:
        print_table(["scope", "type", "text"], [[m.scope, m.type, _preview(m)] for m in created])
    elif created:
        print_table(
            ["id", "text"], [[m.id, one_line(m.stated_title or m.text, 160)] for m in created]
        )
    scopes = Counter(memory.scope for memory in created)
    saved = ", ".join(f"{counted(count)} to the {scope} scope" for scope, count in scopes.items())
    sentences = [f"{'Would import' if args.dry_run else 'Imported'} {saved or 'nothing'}."]
    for action, (done, planned) in _COUNT_LABELS.items():
        if counts[action]:
            sentences.append(f"{planned if args.dry_run else done}: {counts[action]:,}.")
    if imported.skipped:
        sentences.append(f"Skipped: {len(imported.skipped):,}.")
    elif not counts:
        sentences.append(f"{args.path} holds no notes to import.")
    say(" ".join(sentences))
    _describe_move(imported, args)
    if scopes["team"] and not args.dry_run:
        note("`mdmem check` finds what a reviewer would object to.")
    if counts["forgotten"]:
        note("`mdmem restore` lists what was forgotten.")
    if scopes["local"] and not args.scope:
        note(
            "Notes stay private unless git says that teammates get them. --scope team shares them."
        )
    if scopes["team"] and not (args.dry_run or args.move or args.sync):
        is_loaded = any(is_instruction_file(origin_of(memory) or "") for memory in created)
        if is_loaded:
            finish = command("import", args.path, "--move")
            note(f"Agents still load the source too. `{finish}` takes this text out of it.")


def _preview(memory: Memory) -> str:
    """A piece in full, since how it was cut is what there is to judge."""
    is_long_topic = len(memory.text) > _LONGEST_PREVIEW
    return f"{memory.id}: {memory.title}" if is_long_topic else memory.text


def _describe_move(imported: Imported, args: argparse.Namespace) -> None:
    for each in imported.moved:
        if not each.is_deleted:
            verb = "Would trim" if args.dry_run else "Trimmed"
            # An index loses links, which are no notes.
            counts = f": {each.left:,} out, {each.stayed:,} left" if each.left else ""
            say(f"{verb} {one_line(each.place, 200)}{counts}.")
    folders = Counter(os.path.dirname(each.place) for each in imported.moved if each.is_deleted)
    for folder, count in folders.items():
        files = counted(count, "file", "files")
        verb = "Would delete" if args.dry_run else "Deleted"
        say(f"{verb} {files} in {one_line(folder or '.', 200)}, moved whole.")
    if any(each.stayed for each in imported.moved):
        note("What always applies is left in its file, where agents see it on every task.")
    if imported.moved and not args.dry_run:
        note("Agents get the rest once they are connected, as by `mdmem install claude`.")


def _warn_of_drift(imported: Imported, args: argparse.Namespace) -> None:
    scope = ["--scope", args.scope] if args.scope else []
    sync = command("import", args.path, *scope, "--sync")
    for origin, count in Counter(map(origin_of, imported.drifted)).most_common(_MOST_DRIFTED):
        stale = counted(count, "memory no longer matches", "memories no longer match")
        warn(f"{one_line(origin or '', 200)} has drifted since it was imported: {stale} it.")
    if imported.drifted:
        warn(f"`{sync}` updates or retires all {len(imported.drifted):,}. --dry-run shows which.")
    for action, memory in imported.outcomes:
        if action == "edited":
            warn(
                f"{memory.id} was edited here, and has changed in its source too, so it is left. "
                f"To follow the source: `{command('forget', memory.address)}`, and sync again. "
                f"To keep it: `{command('set', memory.address, 'source=user')}`."
            )
