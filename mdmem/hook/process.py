"""The hook's process. Every prompt waits for it, so it imports next to nothing.

Whatever happens, it ends on time with status 0, and prints what the host accepts or nothing.
"""

from __future__ import annotations

import _thread
import os
import sys
import time

from mdmem.files.discovery import find_store, named_store
from mdmem.files.errors import InvalidInputError, MdmemError, NoStoreError
from mdmem.hook.delivery import claimed_output
from mdmem.hook.payloads import event_in, read_payload
from mdmem.hosts import find_host, host_names
from mdmem.watch import client

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_SECONDS = 1.6  # with the interpreter's start, under two
_CLOSING_SECONDS = 0.75  # Codex allows one
_WATCHERS_SHARE = 0.5


class Hook:
    def __init__(self) -> None:
        self._is_probe = os.environ.get("MDMEM_HOOK_PROBE") == "1"
        self._store: str | None = None
        self._entry = ""  # which of the installed hooks this is
        self._event_name = ""
        self._opened = ""  # the session, if this is its opening
        self._is_watcher_silent = False
        self._deadline = _Deadline(self._give_up)

    def run(self, arguments: list[str]) -> None:
        self._deadline.allow(_SECONDS)
        answer = None
        try:
            installed_for, directory, self._entry = _options(arguments)
            payload = read_payload(0)
            if event := event_in(payload, installed_for):
                answer = self._answer(event, directory)
        except KeyboardInterrupt:
            pass  # the user stopped the agent, which is no fault
        except Exception as error:
            from mdmem.watch.fault_log import described

            self._log(described(error))
        self._deadline.meet()
        self._print(claimed_output(event["host"], payload, answer) if answer and event else "")

    def _answer(self, event: dict[str, Any], directory: str) -> dict[str, Any]:
        self._event_name = event["name"]
        self._opened = event["session"] if event["moment"] == "opening" else ""
        is_closing = event["moment"] == "closing"
        if is_closing:
            self._deadline.allow(_CLOSING_SECONDS)
        try:
            self._store = find_store(directory, event["cwd"])
        except NoStoreError:
            if named_store(directory):
                raise
            if not (store := _store_of_call(event)):
                return {}
            self._store = store
        answer = self._from_watcher(self._store, event)
        if answer is not None:
            return answer
        if self._is_probe or is_closing:
            return self._without_watcher(self._store, event)
        from mdmem.watch import autostart

        # First, so that an index too big for this hook is still built for the next.
        with autostart.starting(self._store, is_silent=self._is_watcher_silent):
            return self._without_watcher(self._store, event)

    def _from_watcher(self, store: str, event: dict[str, Any]) -> dict[str, Any] | None:
        patience = max(self._deadline.at - time.time(), 0.01) * _WATCHERS_SHARE
        until = time.time() + patience
        arguments = {"event": event, "entry": self._entry, "probe": self._is_probe, "until": until}
        reply = client.ask(store, client.request_for("hook", arguments), patience)
        if reply and "error" in reply:
            raise MdmemError(reply["error"])
        if not reply and time.time() >= until:
            self._is_watcher_silent = True
            self._log("The watcher did not answer in time. If it stays silent, it is replaced.")
        return reply["result"] if reply else None

    def _without_watcher(self, store: str, event: dict[str, Any]) -> dict[str, Any]:
        from mdmem.hook.responding import respond
        from mdmem.store import Store

        until = self._deadline.at
        return respond(Store(store), event, until, entry=self._entry, probe=self._is_probe)

    def _give_up(self, seconds: float) -> None:
        cause = "The usual cause is a first index, which `mdmem watch start` builds."
        cause = cause if self._event_name else "Its input did not arrive."
        self._log(f"The {self._event_name} hook gave up after {seconds:g} seconds. {cause}")
        if self._store and self._opened:
            from mdmem.watch.fault_log import log_missed_opening

            log_missed_opening(self._store, self._opened)
        self._print("")

    def _log(self, fault: str) -> None:
        if self._is_probe:
            print(fault, file=sys.stderr, flush=True)
        else:
            from mdmem.watch.fault_log import log_fault

            log_fault(self._store, fault)

    def _print(self, output: str) -> None:
        try:
            if output or (self._is_probe and self._event_name):  # silence: no event arrived
                os.write(1, (output or "{}\n").encode())
        except OSError as error:
            self._log(f"The host did not take the hook's output: {error}")


def _store_of_call(event: dict[str, Any]) -> str:
    """For an agent whose own folder has none, such as one that was started above its projects."""
    if not (event["touched"] or any(mark in event["command"] for mark in ("/", os.sep, "cd "))):
        return ""  # spares the imports
    from mdmem.hook.other_stores import stores_of

    paths, command, cwd = event["touched"], event["command"], event["cwd"]
    return next((store for store, _ in stores_of(paths, command, cwd, root="")), "")


def _options(arguments: list[str]) -> tuple[str, str, str]:
    """The host, the store and the entry. Not argparse: it is slow to import, and exits with 2."""
    options = {"--host": "claude", "--dir": ""}
    words = (argument for argument in arguments if argument not in ("--json", "--user"))
    for word in words:
        flag, equals, value = word.partition("=")
        options[flag] = value if equals else next(words, "")
    if len(options) > 2 or not _has_hooks(options["--host"]):
        hosts = "|".join(filter(_has_hooks, host_names()))
        raise InvalidInputError(
            f"`mdmem hook` takes only --dir, --user and --host {hosts}. "
            "Run `mdmem install HOST` to mend the host's settings."
        )
    entry = options["--host"] + (" user" if "--user" in arguments else "")
    return options["--host"], options["--dir"], entry


def _has_hooks(host: str) -> bool:
    return host in host_names() and bool(find_host(host).events)


class _Deadline:
    """Ends the process on time. `_thread` is free to import and works on Windows too."""

    def __init__(self, on_timeout: Callable[[float], None]) -> None:
        self._on_timeout = on_timeout
        self._start = time.time()
        self._is_met = _thread.allocate_lock()
        self.at = float("inf")

    def allow(self, seconds: float) -> None:
        """Counted from the start. The shortest that was ever given holds."""
        self.at = min(self.at, self._start + seconds)
        _thread.start_new_thread(self._enforce, (seconds,))

    def meet(self) -> None:
        """Call it before printing: the process is then never ended with half its output."""
        self._is_met.acquire()

    def _enforce(self, seconds: float) -> None:
        time.sleep(max(self._start + seconds - time.time(), 0))
        if self._is_met.acquire(blocking=False):
            try:
                self._on_timeout(seconds)
            finally:
                os._exit(0)
