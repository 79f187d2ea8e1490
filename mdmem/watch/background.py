"""Starting a process that outlives a hook: with no terminal, no window and no hold on a project."""

import os
import subprocess
import sys
from contextlib import suppress
from typing import IO, Any


def start(*arguments: str, log: IO[bytes] | int = subprocess.DEVNULL) -> "subprocess.Popen[bytes]":
    """Runs `python -m` with these arguments."""
    environment = {name: value for name, value in os.environ.items() if name != "MDMEM_DIR"}
    for name in ("MDMEM_HOME", "MDMEM_RUNTIME_DIR"):
        if environment.get(name):
            environment[name] = os.path.abspath(os.path.expanduser(environment[name]))

    def run(python: str, **options: Any) -> "subprocess.Popen[bytes]":
        # -P, and the folder, keep a repository's files from being run in place of real programs.
        command = [python, "-P", "-m", *arguments]
        options |= {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        return subprocess.Popen(command, cwd=sys.base_prefix, env=environment, **options)

    if sys.platform == "win32":
        # As multiprocessing does: a venv's python.exe is a launcher, with another process id.
        environment["__PYVENV_LAUNCHER__"] = sys.executable
        python = getattr(sys, "_base_executable", sys.executable)
        # A hidden console: with none, each run of git would open a window.
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        with suppress(PermissionError):  # the host's job may not let a process leave it
            return run(python, creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        return run(python, creationflags=flags)
    return run(sys.executable, start_new_session=True)


def is_alive(pid: int) -> bool:
    with suppress(OSError):
        if sys.platform == "win32":  # where signal 0 is Ctrl-C
            import _winapi

            process = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
            has_ended = _winapi.WaitForSingleObject(process, 0) == _winapi.WAIT_OBJECT_0
            _winapi.CloseHandle(process)
            return not has_ended
        os.kill(pid, 0)
        return True
    return False
