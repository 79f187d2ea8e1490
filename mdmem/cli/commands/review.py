"""The commands that review memories, by themselves and against git."""

import argparse
import sys
from typing import Any

from mdmem.changes.steps import Applied
from mdmem.checks.check import Finding
from mdmem.checks.queue import Group, grouped
from mdmem.checks.review_pass import memories_of
from mdmem.checks.subject import ReviewItem
from mdmem.checks.table import CHECKS
from mdmem.checks.verify import Stale
from mdmem.cli import arguments, diff_report, review_keys
from mdmem.cli.arguments import DRY_RUN, FILTERS, ID, argument, flag, one_of, section, takes
from mdmem.cli.opening import opened, with_progress
from mdmem.cli.review_items import (
    NOTHING_CHANGED,
    flags_by_kind,
    group_text,
    planned,
    stale_lines,
    undo_of,
)
from mdmem.cli.terminal import counted, indented, note, print_json, safe_line, styled, warn
from mdmem.code.cache import background_lock
from mdmem.code.git import Git
from mdmem.files.discovery import find_store
from mdmem.files.shell import command
from mdmem.hosts import is_agents_shell
from mdmem.store import Store

_SHOWN_PER_GROUP = 3
_FEW = 10  # so many items are all shown


@takes(
    argument("ids", "only the items of these memories", "ID", nargs="*"),
    argument(
        "--kind", "only items of this kind, and all of them", choices=list(CHECKS), action="append"
    ),
    flag("--all", "list every item of every group"),
    one_of(
        flag("--apply", "settle each item of one --kind"),
        flag("--dismiss", "give each item of one --kind the other answer"),
    ),
    DRY_RUN,
    FILTERS,
    section("what the flags do for each kind", text=flags_by_kind()),
)
def run_review(args: argparse.Namespace) -> None:
    """
    mdmem review
    mdmem review --all
    mdmem review --kind conflict --json
    mdmem review --kind idle --tag billing --apply --dry-run
    """
    has_flags = arguments.has_filters(args) or any(
        (args.kind, args.all, args.apply, args.dismiss, args.dry_run, args.json)
    )
    # Some agents run commands on a terminal, and would wait there for ever.
    asks = sys.stdin.isatty() and sys.stdout.isatty() and not has_flags and not is_agents_shell()
    if (args.apply or args.dismiss) and len(args.kind or ()) != 1:
        args.usage_error("--apply and --dismiss take one --kind, so that you know what they do")
    with opened(args.dir, warnings=True) as store:
        chosen = arguments.filters(args)
        if args.ids:
            chosen["addresses"] = frozenset(store.get(id).address for id in args.ids)
        items = store.review(args.kind, **chosen)
        if args.apply or args.dismiss:
            results = _settle(store, args, grouped(items))
            note(_outcome(results, len(store.review(args.kind, **chosen)), dry_run=args.dry_run))
            return
        if not (asks and items):
            _list(store, args, items)
            return
    # Outside that session, which would not see what is saved while a question waits.
    with store:
        review_keys.go_through(store, items, chosen)


def _list(store: Store, args: argparse.Namespace, items: list[ReviewItem]) -> None:
    groups = grouped(items, _flags(args))
    states = store.review_states(memory for item in items for memory in memories_of(item))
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
        line = planned(result) if args.dry_run else f"Ran: {result.step.command}"
        print(safe_line(line))
    settled = [item for group in groups for item in group.settled] if args.apply else []
    notes = [
        *(line for each in results for line in each.notes),
        *(line for each in settled for line in each.notes),
    ]
    for line in dict.fromkeys(notes):
        note(line)
    return results


def _outcome(results: list[Applied], left: int, *, dry_run: bool) -> str:
    if dry_run:
        return NOTHING_CHANGED
    rest = f" {counted(left, 'item still needs', 'items still need')} a person." if left else ""
    return f"Made {counted(len(results), 'change', 'changes')}.{rest}{undo_of(results)}"


@takes(
    flag("--strict", "fail on warnings too"),
    flag("--staged", "check what is staged for commit"),
    flag("--quiet", "print only what makes it fail"),
    argument(
        "--format",
        "github prints annotations for GitHub Actions",
        choices=("text", "json", "github"),
        default="text",
    ),
)
def run_check(args: argparse.Namespace) -> int:
    """
    mdmem check
    mdmem check --staged
    mdmem check --strict --format github
    """
    # Not `opened`, which would repeat the findings about settings as warnings.
    with with_progress(find_store(args.dir)) as store:
        findings = store.check(staged=args.staged, pairs=args.strict or not args.quiet)
    failing = [finding for finding in findings if args.strict or finding.severity == "error"]
    shown = failing if args.quiet else findings
    if args.json or args.format == "json":
        print_json([finding.to_json() for finding in shown])
        return int(bool(failing))
    if args.format == "github":
        diff_report.print_annotations(list(map(_annotation, shown)))
    elif shown:
        print("\n".join(map(_finding_line, shown)))
    if shown or not args.quiet:
        note(_check_summary(shown, staged=args.staged))
    return int(bool(failing))


def _finding_line(finding: Finding) -> str:
    severity = styled(finding.severity, "red" if finding.severity == "error" else "yellow")
    place = styled(f"{finding.path}:{finding.line}", "bold")
    return f"{place}: {severity}: {safe_line(finding.message)} {styled(f'[{finding.code}]', 'dim')}"


def _annotation(finding: Finding) -> diff_report.Annotation:
    place = finding.severity, finding.path, finding.line
    return diff_report.Annotation(*place, f"mdmem {finding.code}", finding.message)


def _check_summary(findings: list[Finding], *, staged: bool) -> str:
    errors = sum(finding.severity == "error" for finding in findings)
    counts = ((errors, "error"), (len(findings) - errors, "warning"))
    found = " and ".join(counted(number, word, f"{word}s") for number, word in counts if number)
    advice = " Stage your fixes with `git add`." if staged and findings else ""
    return f"mdmem check found {found or 'no problems'}.{advice}"


@takes(
    argument("ids", "only these (default: all live ones)", "ID", nargs="*"),
    flag("--fix", "rewrite the names that were renamed"),
    flag("--background", argparse.SUPPRESS),  # hooks start this to bring their cache up to date
)
def run_verify(args: argparse.Namespace) -> int:
    """
    mdmem verify
    mdmem verify --fix
    """
    with opened(args.dir) as store:
        if args.background:
            with background_lock(store.locations):
                store.verify()
            return 0
        if args.fix:
            rewritten, stale, notes = store.verify_and_fix(args.ids)
            for each in rewritten:
                renames = "; ".join(name.sentence for name in each.missing if name.moved_to)
                note(f"Rewrote {each.memory.id}: {renames}.")
        else:
            stale, notes = store.verify(args.ids)
    if args.json:
        print_json([each.to_json() | {"command": _remedy(each)} for each in stale])
    else:
        for each in stale:
            print(_stale_text(each), end="\n\n")
        note(_verify_summary(stale, is_complete=not notes))
    for text in notes:
        warn(text)
    return int(bool(stale))


def _remedy(stale: Stale) -> str:
    if stale.memory.is_source:
        return command("show", stale.memory.address)
    verb = ["verify", "--fix"] if stale.can_rewrite else ["edit"]
    return command(*verb, stale.memory.address)


def _stale_text(stale: Stale) -> str:
    remedy = [] if stale.memory.is_source else [styled(_remedy(stale), "bold")]
    return f"{styled(stale.memory.id, 'cyan')}\n" + indented("\n".join(stale_lines(stale) + remedy))


def _verify_summary(stale: list[Stale], *, is_complete: bool) -> str:
    if not stale:
        return "No memory names anything that is gone." if is_complete else "Found nothing gone."
    memories = counted(len(stale), "memory names", "memories name")
    advice = "If one still holds, run `mdmem confirm ID`."
    if all(each.memory.is_source for each in stale):
        advice = "Edit each line by hand, since mdmem never changes a source."
    return f"{memories} something that is gone. {advice}"


@takes(
    argument(
        "base",
        "compare with the merge base of this branch or commit (default: the default branch)",
        "BASE",
        nargs="?",
    ),
    flag("--staged", "leave out what is not staged"),
    argument(
        "--format",
        "markdown is a pull request's comment, if any is due; github prints annotations",
        choices=("text", "json", "markdown", "github"),
        default="text",
    ),
)
def run_diff(args: argparse.Namespace) -> None:
    """
    mdmem diff
    mdmem diff HEAD --staged
    mdmem diff origin/main --format markdown
    """
    with opened(args.dir) as store:
        diff = store.diff(args.base or None, staged=args.staged)
    if args.json or args.format == "json":
        print_json(diff.to_json())
    elif args.format == "github":
        diff_report.print_annotations(diff_report.annotated(diff, store.locations.root))
    elif args.format == "text":
        print(diff_report.text(diff))
    elif diff.has_news:
        print(diff_report.markdown(diff))


@takes(ID)
def run_log(args: argparse.Namespace) -> None:
    """
    mdmem log tests-run
    """
    with opened(args.dir) as store:
        memory = store.get(args.id)
        commits = store.log(memory.address)
        if commits and Git.of(store.locations).is_shallow:
            warn("This clone is shallow. Run `git fetch --unshallow` to see the earlier commits.")
    if args.json:
        print_json([each._asdict() for each in commits])
        return
    for each in commits:
        name = "" if each.path == commits[0].path else f"  (as {each.path})"
        print(
            styled(each.commit[:9], "yellow"),
            safe_line(f" {each.date[:10]}  {each.author}  {each.subject}") + styled(name, "dim"),
        )
    if not commits:
        is_private = memory.scope in ("local", "user")
        cause = "is private, so git has no history of it" if is_private else "is not committed yet"
        note(f"{memory.id} {cause}.")
