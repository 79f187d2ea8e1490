"""Starting and stopping the background watcher, and getting its status."""

import os
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import filelock

from mdmem.files.errors import MdmemError
from mdmem.watch import background, client
from mdmem.watch.server import prepare_runtime_folder

_START_SECONDS = 300.0  # it answers only once the first index is built


def status(store: str) -> dict[str, Any]:
    """`running` is also true for one that is still indexing, or hung; `answering` is not."""
    reply = client.ask(store, {"command": "status"})
    if reply:
        return {
            "running": True,
            "answering": True,
            "current": reply["build"] == client.build(),
            **reply,
        }
    pid = _running_pid(store)
    return {"running": pid is not None, "answering": False, "current": False, "pid": pid}


def described(status: dict[str, Any]) -> str:
    if not status["running"]:
        return "No watcher is running. `mdmem watch start` starts one."
    if not status["answering"]:
        return f"The watcher (pid {status['pid']}) is starting or hung. `mdmem watch stop` ends it."
    if not status["current"]:
        return "The watcher is of another version. `mdmem watch start` replaces it."
    how = "" if status["events"] else " It gets no file events, so it compares stats."
    return f"The watcher is running (pid {status['pid']}, {status['memories']:,} memories).{how}"


def launch(store: str) -> "subprocess.Popen[bytes] | None":
    """Starts a watcher without waiting for it. Of several started at once, all but one exit."""
    prepare_runtime_folder()
    if _running_pid(store) is not None:
        return None
    with open(client.runtime_file(store, ".log"), "wb") as log:
        process = background.start("mdmem", "watch", "--background", "--dir", store, log=log)
    Path(client.runtime_file(store, ".launch")).write_text(str(process.pid), encoding="utf-8")
    return process


def start(store: str) -> dict[str, Any]:
    """Returns once a watcher of this version answers."""
    before = status(store)
    if before["answering"] and not before["current"]:
        stop(store)
    process = launch(store)

    def has_settled() -> bool:
        has_ended = process is None or process.poll() is not None
        now = status(store)
        return bool(now["answering"] or (has_ended and not now["running"]))

    _wait(has_settled, _START_SECONDS if process else 10)
    if process and (after := status(store))["answering"] and after["pid"] != process.pid:
        # Left alone, a second watcher that is slow to start could take over after a later `stop`.
        process.kill()
        process.wait()
    if (after := status(store))["answering"]:
        return after
    if after["running"]:
        raise MdmemError("A watcher runs but does not answer yet. `mdmem watch stop` ends it.")
    log = Path(client.runtime_file(store, ".log")).read_text(encoding="utf-8", errors="replace")
    raise MdmemError(f"The watcher did not start. {log.strip()[-500:]}")


def stop(store: str) -> bool:
    """Whether there was one to stop. One that is hung is killed: it holds nothing of value."""
    pid = _running_pid(store)
    if pid is None:
        return False
    for name in ("SIGTERM", "SIGKILL"):  # on Windows the first already kills
        with suppress(OSError):
            os.kill(pid, getattr(signal, name, signal.SIGTERM))
        if _wait(lambda: _running_pid(store) != pid, 3):
            break
    return True


def _running_pid(store: str) -> int | None:
    """The watcher's process id. The pid file counts only while the lock is held."""
    lock_file = client.runtime_file(store, ".lock")
    if not os.path.exists(lock_file):
        return None
    if not client.is_owner_only(client.runtime_folder()):
        return None
    for _ in range(10):
        with suppress(filelock.Timeout), filelock.FileLock(lock_file, timeout=0):
            for left_behind in (".pid", ".sock"):
                with suppress(OSError):
                    os.unlink(client.runtime_file(store, left_behind))
            return None
        with suppress(OSError, ValueError):
            pid = int(Path(client.runtime_file(store, ".pid")).read_text(encoding="utf-8"))
            if background.is_alive(pid):
                return pid
        time.sleep(0.02)
    return None


def _wait(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
