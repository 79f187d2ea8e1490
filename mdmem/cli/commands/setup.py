"""The commands that set up a store, an agent and a shell."""

import argparse
import difflib
import os
from collections.abc import Callable
from contextlib import suppress

import shtab

from mdmem.cli.arguments import DRY_RUN, argument, flag, takes
from mdmem.cli.opening import opened
from mdmem.cli.terminal import counted, near, note, print_json, safe_line, say, styled, warn
from mdmem.exchange.inputs import importable
from mdmem.files.creating import create_store, stray_notes
from mdmem.files.discovery import STORE_NAME, find_store, named_store, store_or_its_place
from mdmem.files.errors import InvalidInputError, NoStoreError
from mdmem.files.locations import Locations, locate
from mdmem.files.paths import relative_path
from mdmem.files.shell import command
from mdmem.hosts import find_host, host_names
from mdmem.hosts.settings.target import target_of
from mdmem.install import host_settings
from mdmem.install.doctor import Check, examine
from mdmem.install.git_hook import GitHook
from mdmem.install.host_settings import FileEdit, Installation, Plan, plan_install, plan_uninstall
from mdmem.learn.conversations import Conversations
from mdmem.text.lines import one_line

_MOST_LISTED = 12
_DONE = {"create": "Created", "update": "Updated", "delete": "Deleted"}
_STYLES = {"ok": "green", "note": "dim", "warning": "yellow", "broken": "red"}


@takes(
    argument(
        "--adopt-local",
        "take over private notes that were left behind when the project was copied or moved",
        "PLACE",
        nargs="?",
        const=True,
        default=False,
    )
)
def run_init(args: argparse.Namespace) -> None:
    """
    mdmem init
    mdmem init --dir services/api/.memory
    """
    folder = named_store(args.dir) or os.path.abspath(STORE_NAME)
    if not (named_store(args.dir) or os.path.lexists(folder)):
        with suppress(NoStoreError):
            warn(f"Commands in this folder will now use the new store, and not {find_store()}.")
    done = create_store(folder, adopt_local=args.adopt_local)
    with opened(folder, warnings=True) as store:
        for stray in stray_notes(store.locations):
            warn(stray.message)
        memories = store.list(all=True)
        found = importable(store.locations, memories)
        count = sum(memory.scope == "team" for memory in memories)
        sources = list(dict.fromkeys(each.origin for each in store.sources()))
        if args.json:
            about = {"path": str(store.locations.team), "memories": count, "changes": done}
            print_json(about | {"importable": list(found), "sources": sources})
            return
        for step in done:
            say(step.replace(f" {os.path.join(os.getcwd(), '')}", " "))
        say(f"{near(store.locations.team)} holds {counted(count)}.")
        if sources:
            files = counted(len(sources), "file", "files")
            say(f"`mdmem search`, `verify` and `diff` also cover {files}, read in place.")
        if found:
            _offer(found, relative_path(store.locations.project))
        for sentence in _past_conversations(store.locations):
            say(sentence)
        if done:
            note('Next: `mdmem add "A fact."`, or `mdmem install claude` to connect an agent.')


def _offer(found: dict[str, int], project: str) -> None:
    say("Agents' notes to import:")
    for place, count in list(found.items())[:_MOST_LISTED]:
        private = ", as private notes" if os.path.isabs(place) else ""
        say(f"  {one_line(place, 200)} ({counted(count, 'file', 'files')}{private})")
    if len(found) > _MOST_LISTED:
        say(f"  and {len(found) - _MOST_LISTED:,} more")
    say(f"`{command('import', project, '--dry-run')}` shows what they would give.")


def _past_conversations(locations: Locations) -> list[str]:
    count = Conversations(locations).count()
    found = counted(count, "past conversation", "past conversations")
    return [f"Found {found}. `mdmem learn` reads what may be worth remembering."] if count else []


@takes(
    argument("host", "git is the pre-commit hook", choices=(*host_names(), "git")),
    flag("--user", "for all your projects, not this one"),
    DRY_RUN,
)
def run_install(args: argparse.Namespace) -> None:
    """
    mdmem install claude
    mdmem install codex --dry-run
    mdmem install copilot --user
    mdmem install git
    """
    chosen = _chosen(args, find_store)
    if isinstance(chosen, GitHook):
        _report_git(args, chosen.install(dry_run=args.dry_run))
        if chosen.advice:
            warn(chosen.advice)
        return
    if_unchanged = f"{chosen.host.title} is already set up."
    _carry_out(args, plan_install(chosen), if_unchanged, chosen.next_steps, chosen.limits)
    with suppress(NoStoreError):
        for sentence in [] if args.json else _past_conversations(locate(find_store(args.dir))):
            say(sentence)


def _chosen(args: argparse.Namespace, find: Callable[[str | None], str]) -> Installation | GitHook:
    if args.user and args.host == "git":
        raise InvalidInputError("The git hook belongs to one repository. Leave out --user.")
    if args.user and args.dir:
        raise InvalidInputError("With --user, each project's own store is used. Leave out --dir.")
    if args.user:
        return Installation.for_user(find_host(args.host))
    locations = locate(find(args.dir))
    if args.host == "git":
        return GitHook(locations)
    return Installation(target_of(locations), find_host(args.host))


def _carry_out(
    args: argparse.Namespace, plan: Plan, if_unchanged: str, steps: list[str], notes: list[str]
) -> None:
    if not args.dry_run:
        host_settings.apply(plan)
    if args.json:
        changes = [change.to_json() for change in plan.changes]
        outcome = {"root": str(plan.target.root), "changes": changes, "warnings": plan.warnings}
        advice = {"next": " ".join(steps), "notes": notes}
        print_json({"host": args.host, "dry_run": args.dry_run, **outcome, **advice})
    elif plan.changes:
        for change in plan.changes:
            _describe_edit(change, near(plan.target.root / change.name), dry_run=args.dry_run)
        lines = ["Next:", *(f"  {step}" for step in steps), *(f"Note: {each}" for each in notes)]
        for line in ["Nothing was written."] if args.dry_run else lines:
            note(line)
    else:
        say(if_unchanged)
    for warning in plan.warnings:
        warn(warning)


def _report_git(args: argparse.Namespace, steps: list[str]) -> None:
    if args.json:
        print_json({"host": "git", "dry_run": args.dry_run, "changes": steps})
    elif steps and args.dry_run:
        say("\n  ".join(["Nothing was written. Without --dry-run, this would be done:", *steps]))
    else:
        say("\n".join(steps) or "There is nothing to change.")


def _describe_edit(change: FileEdit, path: str, *, dry_run: bool) -> None:
    verb = f"Would {change.action}" if dry_run else _DONE[change.action]
    say(f"{verb} {path} ({', '.join(part.label for part in change.parts)})")
    if dry_run:
        before, after = (
            (text or "").splitlines() for text in (change.file.content, change.content)
        )
        # With no context lines: a neighbouring entry may hold a token.
        for line in list(difflib.unified_diff(before, after, n=0, lineterm=""))[2:]:
            if not line.startswith("@@"):
                print(" ", styled(line, "green" if line.startswith("+") else "red"))


@takes(*run_install.arguments)
def run_uninstall(args: argparse.Namespace) -> None:
    """
    mdmem uninstall claude
    mdmem uninstall copilot --user
    mdmem uninstall git --dry-run
    """
    chosen = _chosen(args, store_or_its_place)
    if isinstance(chosen, GitHook):
        _report_git(args, chosen.uninstall(dry_run=args.dry_run))
        return
    title = chosen.host.title
    steps = [f"Start {title} anew. The memories stay where they are."]
    _carry_out(args, plan_uninstall(chosen), f"There is nothing to remove for {title}.", steps, [])


@takes()
def run_doctor(args: argparse.Namespace) -> int:
    """
    mdmem doctor
    mdmem doctor --json
    """
    checks = examine(args.dir)
    statuses = [check.status for check in checks]
    broken, warnings = statuses.count("broken"), statuses.count("warning")
    if args.json:
        print_json([check._asdict() for check in checks])
    else:
        for check in checks:
            status = styled(f"{check.status:8}", _STYLES[check.status])
            print(status, f"{check.area:9}", safe_line(_place(check) + check.message))
        verdict = f"{counted(broken, 'thing is', 'things are')}" if broken else "Nothing is"
        besides = f"; {counted(warnings, 'warning', 'warnings')}" if warnings else ""
        print(f"\n{verdict} broken{besides}.")
    return 1 if broken else 0


def _place(check: Check) -> str:
    if check.path is None:
        return ""
    return f"{near(check.path)}:{check.line}: " if check.line else f"{near(check.path)}: "


@takes(argument("shell", "your shell", choices=shtab.SUPPORTED_SHELLS))
def run_completions(args: argparse.Namespace) -> None:
    """
    mdmem completions bash > ~/.local/share/bash-completion/completions/mdmem
    mdmem completions zsh > "${fpath[1]}/_mdmem"
    """
    script = shtab.complete(args.whole_parser(), args.shell)
    if args.json:
        print_json({"shell": args.shell, "script": script})
    else:
        print(script)
