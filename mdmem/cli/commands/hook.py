"""What a host runs at each event. Every prompt waits for it, so it imports next to nothing."""

from __future__ import annotations

import os

from mdmem.agents.hooks.events import EVENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse

EXAMPLES = """
echo '{"hook_event_name": "SessionStart", "session_id": "trial"}' | mdmem hook --host claude
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", choices=tuple(EVENTS), help="the agent that sends the event")


def run(args: argparse.Namespace) -> int:
    return run_guarded([f"--host={args.host}", f"--dir={args.dir or ''}"])


def run_guarded(arguments: list[str]) -> int:
    if os.environ.get("MDMEM_HOOK_PROBE"):
        print("{}")
    return 0
