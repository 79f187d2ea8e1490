import argparse

from mdmem.cli.commands import install
from mdmem.hosts import git_hook, installing
from mdmem.hosts.target import find_target

EXAMPLES = """
mdmem uninstall claude
mdmem uninstall copilot --user
mdmem uninstall git --dry-run
"""


def configure(parser: argparse.ArgumentParser) -> None:
    install.configure(parser)


def run(args: argparse.Namespace) -> None:
    host = install.chosen_host(args)
    if host is None:
        locations = find_target(args.dir).locations
        install.report_git(args, git_hook.uninstall(locations, dry_run=args.dry_run))
        return
    target = host.user_target() if args.user else find_target(args.dir)
    plan = installing.plan_uninstall(target, host)
    steps = [f"Start {host.title} anew. The memories stay where they are."]
    install.carry_out(args, plan, f"There is nothing to remove for {host.title}.", steps, [])
