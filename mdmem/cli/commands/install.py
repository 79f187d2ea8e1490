import argparse
import difflib

from mdmem.cli.terminal import near, note, print_json, say, styled, warn
from mdmem.files.discovery import find_store
from mdmem.files.errors import InvalidInputError
from mdmem.files.locations import locate
from mdmem.hosts import git_hook, installing
from mdmem.hosts.hosts import HOSTS, Host
from mdmem.hosts.installing import FileEdit, Plan
from mdmem.hosts.target import target_of

EXAMPLES = """
mdmem install claude
mdmem install codex --dry-run
mdmem install copilot --user
mdmem install git
"""
_DONE = {"create": "Created", "update": "Updated", "delete": "Deleted"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("host", choices=(*HOSTS, "git"), help="git is the pre-commit hook")
    parser.add_argument("--user", action="store_true", help="for all your projects, not this one")
    parser.add_argument("--dry-run", action="store_true", help="show the changes, but make none")


def run(args: argparse.Namespace) -> None:
    host = chosen_host(args)
    if host is None:
        report_git(args, git_hook.install(locate(find_store(args.dir)), dry_run=args.dry_run))
        return
    target = host.user_target() if args.user else target_of(locate(find_store(args.dir)))
    plan = installing.plan_install(target, host)
    steps, notes = host.next_steps(target), host.notes(target)
    carry_out(args, plan, f"{host.title} is already set up.", steps, notes)


def chosen_host(args: argparse.Namespace) -> Host | None:
    """None stands for git."""
    if args.user and args.host == "git":
        raise InvalidInputError("The git hook belongs to one repository. Leave out --user.")
    if args.user and args.dir:
        raise InvalidInputError("With --user, each project's own store is used. Leave out --dir.")
    return HOSTS.get(args.host)


def carry_out(
    args: argparse.Namespace, plan: Plan, if_unchanged: str, steps: list[str], notes: list[str]
) -> None:
    if not args.dry_run:
        installing.apply(plan)
    if args.json:
        changes = [change.to_json() for change in plan.changes]
        outcome = {"root": str(plan.target.root), "changes": changes, "warnings": plan.warnings}
        advice = {"next": " ".join(steps), "notes": notes}
        print_json({"host": args.host, "dry_run": args.dry_run, **outcome, **advice})
    elif plan.changes:
        for change in plan.changes:
            _describe(change, near(plan.target.root / change.name), dry_run=args.dry_run)
        lines = ["Next:", *(f"  {step}" for step in steps), *(f"Note: {each}" for each in notes)]
        for line in ["Nothing was written."] if args.dry_run else lines:
            note(line)
    else:
        say(if_unchanged)
    for warning in plan.warnings:
        warn(warning)


def report_git(args: argparse.Namespace, steps: list[str]) -> None:
    if args.json:
        print_json({"host": "git", "dry_run": args.dry_run, "changes": steps})
    elif steps and args.dry_run:
        say("\n  ".join(["Nothing was written. Without --dry-run, this would be done:", *steps]))
    else:
        say("\n".join(steps) or "There is nothing to change.")


def _describe(change: FileEdit, path: str, *, dry_run: bool) -> None:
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
