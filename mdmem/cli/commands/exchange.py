"""The commands that take memories from other files and conversations, and write them out."""

import argparse
import os
from collections import Counter

from mdmem.capture.saving import describe
from mdmem.cli.arguments import (
    ALLOW_CREDENTIALS,
    DRY_RUN,
    SCOPES,
    argument,
    flag,
    limit,
    one_of,
    takes,
)
from mdmem.cli.opening import opened
from mdmem.cli.terminal import (
    counted,
    fail,
    near,
    note,
    print_json,
    print_table,
    report,
    say,
    styled,
    warn,
)
from mdmem.exchange.importer import Imported
from mdmem.files.agent_files import is_instruction_file
from mdmem.files.memory import Memory
from mdmem.files.shell import command
from mdmem.learn.candidates import LABEL, STEPS, Lesson
from mdmem.recall.block import inert
from mdmem.state.provenance import origin_of
from mdmem.text.lines import one_line

_DEFAULT_FILE = "AGENTS.md"
_MOST_WARNINGS = 50
_MOST_DRIFTED = 5
_LONGEST_GIST = 160
# For each action, when it is done and in a dry run.
_COUNT_LABELS = {
    "updated": ("Updated", "Would update"),
    "known": ("Already known", "Already known"),
    "forgotten": ("Forgotten before", "Forgotten before"),
}


@takes(
    argument(
        "path",
        "Markdown, JSON lines, a folder, or . for agents' notes; - reads standard input",
        "PATH",
    ),
    argument(
        "--scope",
        "where it goes (default: team for what git tracks, and otherwise local)",
        choices=SCOPES,
    ),
    flag("--items", "a memory for each list item"),
    argument(
        "--section",
        "only this section, with its subsections; may be repeated",
        "HEADING",
        action="append",
    ),
    flag("--move", "take what was imported out of its file"),
    DRY_RUN,
    ALLOW_CREDENTIALS,
)
def run_import(args: argparse.Namespace) -> int:
    """
    mdmem import . --move --dry-run
    mdmem import .cursor/rules --move
    mdmem import CLAUDE.md --section Deployment --move
    mdmem import lessons.md --items
    mdmem import ~/.codex/memories/MEMORY.md
    mdmem import ~/.claude/CLAUDE.md --scope user
    mdmem import ../backup.jsonl --scope team
    """
    with opened(args.dir) as store:
        try:
            imported = store.import_notes(
                args.path,
                scope=args.scope,
                dry_run=args.dry_run,
                allow_credentials=args.allow_credentials,
                move=args.move,
                items=args.items,
                sections=args.section or (),
            )
        except KeyboardInterrupt:
            if not args.dry_run:
                note("Stopped. What was saved so far stays, and importing again adds the rest.")
            raise
    if args.json:
        print_json(imported.to_json())
    else:
        _describe_import(imported, args)
    _warn_of_drift(imported)
    for skipped in sorted(imported.skipped, key=lambda each: not each.is_fault)[:_MOST_WARNINGS]:
        warn(f"{'skipped ' * skipped.is_fault}{skipped}")
    if len(imported.skipped) > _MOST_WARNINGS:
        warn(f"{len(imported.skipped) - _MOST_WARNINGS:,} more are not shown.")
    return int(any(skipped.is_fault for skipped in imported.skipped))


def _describe_import(imported: Imported, args: argparse.Namespace) -> None:
    created, counts = imported.created, imported.counts
    changes = [each for each in imported.outcomes if each.action in ("created", "updated")]
    if len(changes) > len(created):
        print_table(["action", "id", "text"], [[action, m.id, _gist(m)] for action, m in changes])
    elif created and args.dry_run:
        print_table(["scope", "id", "text"], [[m.scope, m.id, _gist(m)] for m in created])
    elif created:
        print_table(["id", "text"], [[m.id, _gist(m)] for m in created])
    scopes = Counter(memory.scope for memory in created)
    saved = ", ".join(f"{counted(count)} to the {scope} scope" for scope, count in scopes.items())
    sentences = [f"{'Would import' if args.dry_run else 'Imported'} {saved or 'nothing'}."]
    for action, (done, planned) in _COUNT_LABELS.items():
        if counts[action]:
            sentences.append(f"{planned if args.dry_run else done}: {counts[action]:,}.")
    if faults := sum(each.is_fault for each in imported.skipped):
        sentences.append(f"Skipped: {faults:,}.")
    elif not (counts or imported.skipped):
        sentences.append("No notes were found.")
    say(" ".join(sentences))
    _describe_move(imported, args)
    if scopes["team"] and not args.dry_run:
        note("`mdmem check` finds what a reviewer would object to.")
    if counts["forgotten"]:
        note("`mdmem restore` lists what was forgotten.")
    if scopes["local"] and not args.scope:
        note(
            "A note stays private if a warning says why, or if git does not track its file. "
            "To share such a file, name it with --scope team."
        )
    is_loaded = any(is_instruction_file(origin_of(each) or "") for each in created)
    if is_loaded and scopes["team"] and not args.move:
        note("Agents still load the file too. --move takes this text out of it.")


def _gist(memory: Memory) -> str:
    return one_line(memory.stated_title or memory.text, _LONGEST_GIST)


def _describe_move(imported: Imported, args: argparse.Namespace) -> None:
    for each in imported.moved:
        if not each.is_deleted:
            say(f"{'Would trim' if args.dry_run else 'Trimmed'} {one_line(each.place, 200)}.")
    folders = Counter(os.path.dirname(each.place) for each in imported.moved if each.is_deleted)
    for folder, count in folders.items():
        files = counted(count, "file", "files")
        verb = "Would delete" if args.dry_run else "Deleted"
        say(f"{verb} {files} in {one_line(folder or '.', 200)}, moved whole.")
    if imported.moved and not args.dry_run:
        note("Agents get the moved text once they are connected, as by `mdmem install claude`.")


def _warn_of_drift(imported: Imported) -> None:
    for origin, count in Counter(map(origin_of, imported.drifted)).most_common(_MOST_DRIFTED):
        stale = counted(count, "memory no longer matches", "memories no longer match")
        warn(f"{one_line(origin or '', 200)} has drifted since it was imported: {stale} it.")
    if imported.drifted:
        warn("The memories stay as they are. To follow a file, list it under `[stores] sources`.")


@takes(
    argument(
        "files",
        "a transcript of Claude Code, Codex, Gemini or Copilot, or JSON lines of {role, text}",
        "FILE",
        nargs="+",
    ),
    DRY_RUN,
)
def run_capture(args: argparse.Namespace) -> None:
    """
    mdmem capture conversation.jsonl --dry-run
    mdmem capture ~/.codex/sessions/2026/03/14/rollout-*.jsonl
    """
    memories = []
    with opened(args.dir) as store:
        for file in args.files:
            for captured in store.capture(file, dry_run=args.dry_run):
                sentence = describe(captured, store.locations.project, dry_run=args.dry_run)
                if captured.memory is None:
                    warn(sentence)
                    continue
                memories.append(captured.memory.to_json() | {"action": captured.action})
                if not args.json:
                    say(sentence)
        if store.settings.capture_mode == "off":
            warn("Capture is off, so nothing was saved. See capture.mode in config.toml.")
        elif not (memories or args.json):
            note("Found nothing new to remember.")
    if args.json:
        print_json(memories)


@takes(
    argument("file", "--block for a Markdown file, otherwise --output", "FILE", nargs="?"),
    one_of(
        argument("--output -o", "write JSON lines to this file", "FILE"),
        argument(
            "--block",
            f"keep the team's pinned memories in this file (default: {_DEFAULT_FILE})",
            "FILE",
            nargs="?",
            const="",
        ),
    ),
    argument(
        "--scope",
        "which memories go in the JSON lines (default: team); may be repeated",
        action="append",
        choices=[*SCOPES, "all"],
    ),
    DRY_RUN,
    flag("--check", "fail if the block is out of date"),
)
def run_export(args: argparse.Namespace) -> int:
    """
    mdmem export > team.jsonl
    mdmem export --scope all --output ~/backup.jsonl
    mdmem export --block
    mdmem export --block CLAUDE.md --check
    """
    if args.file and (args.output or args.block is not None):
        args.usage_error("give FILE, --output or --block, but only one of them")
    file = args.file or args.output
    if args.file and args.file.lower().endswith((".md", ".mdc", "rules")):
        file, args.block = None, args.file
    if args.block is None and not args.check:
        return _export_records(args, None if file == "-" else file)
    if file:
        args.usage_error("--check is for the block in a Markdown file, not for JSON lines")
    if set(args.scope or ()) - {"team"}:
        args.usage_error("the block is committed, so it holds team memories only. Drop --scope")
    return _export_block(args)


def _export_records(args: argparse.Namespace, file: str | None) -> int:
    path = None if file is None else os.path.expanduser(file)
    with opened(args.dir, warnings=True) as store:
        records = store.export(args.scope or ["team"], file=path, dry_run=args.dry_run)
    if path is None and args.json:
        print_json(records)
    elif path is None:
        for record in records:
            print_json(record, indent=0)
    else:
        done = f"{'Would write' if args.dry_run else 'Wrote'} {counted(len(records))} to {file}."
        report({"path": os.path.abspath(path), "count": len(records)}, done, as_json=args.json)
    if records.gap:
        fail(f"{records.gap} Run `mdmem doctor`.")
    return int(records.gap is not None)


def _export_block(args: argparse.Namespace) -> int:
    file = os.path.abspath(os.path.expanduser(args.block)) if args.block else _DEFAULT_FILE
    with opened(args.dir) as store:
        update = store.export_block(file, dry_run=args.dry_run or args.check)
    name, is_stale = near(update.path), args.check and update.changed
    pinned = counted(len(update.memories), "pinned memory", "pinned memories")
    if args.json:
        print_json(update.to_json())
    elif is_stale:
        fail(f"The block in {name} is out of date. Run `{command('export', '--block', name)}`.")
    elif not update.changed:
        say(f"{name} is up to date, with {pinned}.")
    elif not update.memories:
        say(f"{'Would remove' if args.dry_run else 'Removed'} the block from {name}.")
    elif args.dry_run:
        say(f"Would write this to {name}:\n\n{update.text}")
    else:
        say(f"Wrote {pinned} to {name}.")
    for omitted in update.omitted:
        warn(f"{omitted.id} is left out: it {omitted.reason}.")
    if not (update.memories or update.omitted or args.json):
        note("No team memory is pinned. `mdmem set ID pinned=true` pins one.")
    return int(is_stale)


@takes(
    limit(20),
    one_of(
        flag("--all", "also what is known or was dismissed"),
        argument(
            "--dismiss",
            "keep these items out of the list, unless they come up again",
            "ID",
            nargs="+",
        ),
    ),
)
def run_learn(args: argparse.Namespace) -> None:
    """
    mdmem learn
    mdmem learn --limit 50 --json
    mdmem learn --dismiss 3f9a1c07 b2e4d8a1
    """
    with opened(args.dir) as store:
        if args.dismiss:
            store.dismiss(args.dismiss)
            sentence = f"Dismissed {counted(len(args.dismiss), 'item', 'items')}."
            report({"dismissed": args.dismiss}, sentence, as_json=args.json)
            return
        learned = store.learn(args.limit, all=args.all)
    read = f"{_conversations(learned.conversations)} and the git history"
    if args.json:
        print_json([lesson.to_json() for lesson in learned.lessons])
    elif learned.lessons:
        say(f"Read {read}. Nothing was saved.\n{LABEL}\n")
        for lesson in learned.lessons:
            _describe_lesson(lesson)
        say(f"Save what holds with `mdmem add`, or have your agent do this:\n{STEPS}")
        if learned.has_more:
            note("There are more. Dismiss these, or raise --limit.")
    else:
        say(f"Found nothing new to learn in {read}.")
    for sentence in learned.skipped:
        warn(sentence)


def _describe_lesson(lesson: Lesson) -> None:
    best = lesson.evidence[0]
    where = f"commit {best.place}" if lesson.kind == "revert" else best.source
    about = [lesson.kind, f"in {_conversations(lesson.count)}" if lesson.count > 1 else where]
    about += [best.date, *([f"known: {inert(lesson.known)}"] if lesson.known else [])]
    print(styled(lesson.id, "cyan"), styled(", ".join(about), "dim"))
    say(f"  {inert(lesson.text)}")
    if best.answered:
        print(" ", styled(f"In answer to: {inert(best.answered)}", "dim"))
    print()


def _conversations(count: int) -> str:
    return counted(count, "conversation", "conversations")
