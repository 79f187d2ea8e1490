"""What went wrong in hooks, which cannot say so themselves. `doctor` shows it.

The log is beside the watcher's socket: owner-only, and there even when the store is at fault.
Each project has its own. With no store given, it is that of the project in which the process runs.
"""

import os
import time
from contextlib import suppress

from mdmem.files import journal
from mdmem.files.discovery import store_or_its_place
from mdmem.files.errors import MdmemError
from mdmem.watch import client

_KEPT_LINES = 20
_LONGEST_LINE = 400
_RECENT_SECONDS = 7 * 86400
_MISSED_BYTES = 8192


def recent_faults(store_folder: str | None) -> list[str]:
    """The last week's, oldest first."""
    since = _stamp(time.time() - _RECENT_SECONDS)
    return [line for line in _lines(store_folder) if line >= since]


def log_fault(store_folder: str | None, fault: str) -> None:
    """A fault that repeats keeps one line, with its latest time. Never give it a user's text."""
    fault = " ".join(fault.split())[:_LONGEST_LINE]
    others = [line for line in _lines(store_folder) if line.partition(" ")[2] != fault]
    lines = [*others, f"{_stamp(time.time())} {fault}"][-_KEPT_LINES:]
    try:
        os.makedirs(client.runtime_folder(), mode=0o700, exist_ok=True)
        if client.is_owner_only(client.runtime_folder()):
            with open(_log_file(store_folder), "w", encoding="utf-8", errors="replace") as log:
                log.writelines(f"{line}\n" for line in lines)
    except OSError:
        return  # a sandbox may deny even this


def log_missed_opening(store_folder: str, session: str) -> None:
    """For a hook that ran out of time, perhaps before it could open the conversation's journal."""
    with suppress(OSError):
        if client.is_owner_only(client.runtime_folder()):
            journal.append(_log_file(store_folder, ".missed"), {"session": session})


def has_missed_opening(store_folder: str, session: str) -> bool:
    missed = journal.entries(_log_file(store_folder, ".missed"), _MISSED_BYTES)
    return {"session": session} in missed


def described(error: BaseException) -> str:
    """Only mdmem's and the system's own messages are kept: any other might quote a prompt."""
    if isinstance(error, MdmemError | OSError):
        return str(error)
    place, trace = "", error.__traceback__
    while trace:
        place = f" at {os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}"
        trace = trace.tb_next
    return f"This is a bug in mdmem: {type(error).__name__}{place}."


def _lines(store_folder: str | None) -> list[str]:
    try:
        if not client.is_owner_only(client.runtime_folder()):
            return []
        with open(_log_file(store_folder), encoding="utf-8", errors="replace") as log:
            return log.read().splitlines()
    except OSError:
        return []


def _log_file(store_folder: str | None, suffix: str = ".faults") -> str:
    if not store_folder:
        from mdmem.hosts import project_folders  # a host may run its hooks outside the project

        store_folder = store_or_its_place(None, project_folders()[0])
    return client.runtime_file(os.path.realpath(store_folder), suffix)


def _stamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
