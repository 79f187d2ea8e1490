"""Starts a watcher for the next hook when none answered this one, and replaces a hung one."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import filelock

from mdmem.files.errors import MdmemError
from mdmem.watch import background, client, control
from mdmem.watch.fault_log import described, log_fault
from mdmem.watch.server import prepare_runtime_folder

_HUNG_SECONDS = 5.0


@contextmanager
def starting(store: str, *, is_silent: bool) -> Iterator[None]:
    """When hooks run at once, as for parallel tool calls, only one of them starts a watcher.

    `is_silent` says that a watcher took the request and gave no answer in time.
    """
    with ExitStack() as stack:
        try:
            prepare_runtime_folder()
            lock_file = client.runtime_file(store, ".starting")
            stack.enter_context(filelock.FileLock(lock_file, timeout=0))
            if control.launch(store) is None and is_silent:
                # Telling a hung watcher from a busy one takes longer than a hook may.
                background.start(__name__, store)
        except filelock.Timeout:
            pass
        except (MdmemError, OSError) as error:
            log_fault(store, described(error))
        yield


def _replace_if_hung(store: str) -> None:
    suspect = control.status(store)
    deadline = time.monotonic() + _HUNG_SECONDS
    # One that is still building its first index refuses at once, and is left to finish.
    reply = client.ask(store, {"command": "status"}, _HUNG_SECONDS)
    is_hung = reply is None and time.monotonic() >= deadline
    if is_hung and control.status(store) == suspect and control.stop(store):
        control.launch(store)
        log_fault(store, "A hung watcher was replaced.")


if __name__ == "__main__":
    _replace_if_hung(sys.argv[1])
