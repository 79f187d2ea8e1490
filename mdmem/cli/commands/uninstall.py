import argparse

from mdmem.agents.hosts import installing
from mdmem.agents.hosts.catalog import HOSTS
from mdmem.agents.hosts.site import find_site
from mdmem.cli.commands import install
from mdmem.review import git_hook

EXAMPLES = """
mdmem uninstall claude
mdmem uninstall git --dry-run
"""


def configure(parser: argparse.ArgumentParser) -> None:
    install.configure(parser)


def run(args: argparse.Namespace) -> None:
    site = find_site(args.dir)
    if args.host == "git":
        install.report_git(args, git_hook.uninstall(site.locations, dry_run=args.dry_run))
        return
    host = HOSTS[args.host]
    plan = installing.plan_uninstall(site, host)
    last_step = f"Start {host.title} anew. The memories stay where they are."
    install.carry_out(args, plan, f"There is nothing to remove for {host.title}.", last_step)
