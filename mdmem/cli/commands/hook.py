"""What a host runs at each event. Every prompt waits for it, so it imports next to nothing."""

from __future__ import annotations

import json
import os
import sys
import time

from mdmem.agents.hooks.deadline import Deadline
from mdmem.agents.hooks.delivery import claimed_output
from mdmem.agents.hooks.events import EVENTS, MOMENTS
from mdmem.agents.hooks.faults import described, log_fault
from mdmem.agents.hooks.payloads import event_in, read_payload
from mdmem.files.discovery import find_store, named_store
from mdmem.files.errors import InvalidInputError, MdmemError, NoStoreError
from mdmem.watch import client

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse
    from typing import Any

EXAMPLES = """
echo '{"hook_event_name": "SessionStart", "session_id": "trial"}' | mdmem hook --host claude
"""
_SECONDS = 1.6  # with the interpreter's start, under two
_CLOSING_SECONDS = 0.75  # Codex allows one
_WATCHERS_SHARE = 0.5


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", choices=tuple(EVENTS), help="who sends it (default: claude)")


def run(args: argparse.Namespace) -> int:
    return run_guarded([f"--host={args.host or 'claude'}", f"--dir={args.dir or ''}"])


def run_guarded(arguments: list[str]) -> int:
    """Whatever happens, the status is 0 and the output is what the host accepts, or nothing."""
    if "--help" in arguments or "-h" in arguments:
        from mdmem.cli.parsers import command_parser

        command_parser("hook").print_help()
    else:
        _Hook().run(arguments)
    return 0


class _Hook:
    def __init__(self) -> None:
        self._is_probe = os.environ.get("MDMEM_HOOK_PROBE") == "1"
        self._store: str | None = None
        self._event_name = ""
        self._is_watcher_silent = False
        self._deadline = Deadline(self._give_up)

    def run(self, arguments: list[str]) -> None:
        self._deadline.allow(_SECONDS)
        answer: dict[str, Any] = {}
        try:
            answer = self._answer(*_options(arguments))
        except KeyboardInterrupt:
            pass  # the user stopped the agent, which is no fault
        except Exception as error:
            self._log(described(error))
        self._deadline.meet()
        self._print(claimed_output(self._event_name, answer))

    def _answer(self, host: str, directory: str) -> dict[str, Any]:
        event = event_in(read_payload(0), host)
        if event is None:
            return {}
        self._event_name = event["name"]
        is_closing = MOMENTS[event["name"]] == "closing"
        if is_closing:
            self._deadline.allow(_CLOSING_SECONDS)
        try:
            self._store = find_store(directory, event["cwd"])
        except NoStoreError:
            if named_store(directory):
                raise
            return {}
        answer = self._from_watcher(self._store, event)
        if answer is not None:
            return answer
        if self._is_probe or is_closing:
            return self._unaided(self._store, event)
        from mdmem.agents.hooks import watchers

        # First, so that an index too big for this hook is still built for the next.
        with watchers.starting(self._store, is_silent=self._is_watcher_silent):
            return self._unaided(self._store, event)

    def _from_watcher(self, store: str, event: dict[str, Any]) -> dict[str, Any] | None:
        patience = max(self._deadline.at - time.time(), 0.01) * _WATCHERS_SHARE
        until = time.time() + patience
        arguments = {"event": event, "probe": self._is_probe, "until": until}
        reply = client.ask(store, client.request_for("hook", arguments), patience)
        if reply and "error" in reply:
            raise MdmemError(reply["error"])
        if not reply and time.time() >= until:
            self._is_watcher_silent = True
            self._log("The watcher did not answer in time. If it stays silent, it is replaced.")
        return reply["result"] if reply else None

    def _unaided(self, store: str, event: dict[str, Any]) -> dict[str, Any]:
        from mdmem.agents.hooks.responding import respond
        from mdmem.store import Store

        return respond(Store(store), event=event, probe=self._is_probe, until=self._deadline.at)

    def _give_up(self, seconds: float) -> None:
        cause = "The usual cause is a first index, which `mdmem watch start` builds."
        cause = cause if self._event_name else "Its input did not arrive."
        self._log(f"The {self._event_name} hook gave up after {seconds:g} seconds. {cause}")
        self._print({})

    def _log(self, fault: str) -> None:
        if self._is_probe:
            print(fault, file=sys.stderr, flush=True)
        else:
            log_fault(self._store, fault)

    def _print(self, output: dict[str, Any]) -> None:
        try:
            if output or self._is_probe:
                os.write(1, json.dumps(output).encode() + b"\n")
        except OSError as error:
            self._log(f"The host did not take the hook's output: {error}")


def _options(arguments: list[str]) -> tuple[str, str]:
    """The host and the store. Not argparse: it is slow to import, and exits with 2."""
    options = {"--host": "claude", "--dir": ""}
    words = (argument for argument in arguments if argument != "--json")
    for word in words:
        flag, equals, value = word.partition("=")
        options[flag] = value if equals else next(words, "")
    if len(options) > 2 or options["--host"] not in EVENTS:
        raise InvalidInputError(
            f"`mdmem hook` takes only --dir and --host {'|'.join(EVENTS)}. "
            "Run `mdmem install HOST` to mend the host's settings."
        )
    return options["--host"], options["--dir"]
