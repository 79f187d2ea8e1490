"""The command that hosts run on every event. It imports little."""

from __future__ import annotations

from mdmem.hook.process import Hook
from mdmem.hosts import all_hosts

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse


HOOK_EXAMPLES = """
echo '{"hook_event_name": "SessionStart", "session_id": "trial"}' | mdmem hook --host claude
"""


def configure_hook(parser: argparse.ArgumentParser) -> None:
    hosts = [host.name for host in all_hosts() if host.events]
    parser.add_argument("--host", choices=hosts, help="who sends it (default: claude)")
    parser.add_argument("--user", action="store_true", help="marks a hook of `install --user`")


def run_hook(args: argparse.Namespace) -> int:
    return run_guarded([f"--host={args.host or 'claude'}", f"--dir={args.dir or ''}"])


def run_guarded(arguments: list[str]) -> int:
    """Parses nothing with argparse, whose exit status 2 would block the agent's prompt."""
    if "--help" in arguments or "-h" in arguments:
        from mdmem.cli.parsers import command_parser

        command_parser("hook").print_help()
    else:
        Hook().run(arguments)
    return 0
