"""On Windows, skips a test at the moment when it needs what only POSIX has."""

import ctypes
import os
import re
import subprocess
from pathlib import Path

import pytest

from mdmem.code import lookup
from mdmem.install import probe
from tests.support import Project
from tests.wine import git

IS_WINE = hasattr(ctypes.windll.ntdll, "wine_get_version")
_RUN = subprocess.run
_POSIX_PROGRAMS = ("sh", "bash", "unshare", "setpriv", "chmod")
_MODES = (0o444, 0o666, 0o777)  # read-only or not is all that a file has


def skip_what_cannot_apply(monkeypatch):
    def skip(owner, name, reason, when=lambda *_: True):
        real = getattr(owner, name, None)

        def guarded(*arguments, **options):
            if when(*arguments):
                pytest.skip(reason)
            return real(*arguments, **options)

        monkeypatch.setattr(owner, name, guarded, raising=False)

    def is_posix_program(_, command=(), *__):
        return bool(command) and command[0] in _POSIX_PROGRAMS

    def is_tests_own_link(_, link, *__):
        return not str(link).endswith("current")  # pytest links to each newest folder

    def is_refused_name(_, relative, *__):
        return bool(
            re.search(r'[<>:"|?*\0-\x1f]', str(relative).removeprefix(Path(relative).drive))
        )

    skip(Project, "write_file", "not on Windows: no file can have this name", is_refused_name)
    skip(os, "mkfifo", "not on Windows: a pipe is no file there")
    skip(Path, "chmod", "not on Windows: it has no such modes", lambda _, mode: mode not in _MODES)
    skip(subprocess.Popen, "__init__", "not on Windows: it needs a POSIX program", is_posix_program)
    if IS_WINE:
        skip(os, "symlink", "not under Wine: it makes no symbolic links", is_tests_own_link)
        skip(probe, "call_hook", "not under Wine: it has no PowerShell")
        monkeypatch.setattr(subprocess, "run", _run_git_directly)
        monkeypatch.setattr(lookup, "_LONGEST_WAIT", 60)  # the stand-in for git is slow
        monkeypatch.setattr(lookup, "_LONGEST_QUESTION", 60)


def _run_git_directly(command, **options):
    """Starting git.exe takes Wine longer than most tests, so this process does the same work."""
    is_git = not isinstance(command, str) and Path(command[0]).name in ("git", "git.exe")
    if not (is_git and options.get("capture_output")) or options.get("timeout") == 0:
        return _RUN(command, **options)
    given, environment = options.get("input") or b"", options.get("env") or os.environ
    given = given.encode() if isinstance(given, str) else given
    status, *outputs = git.run(command[1:], options.get("cwd") or ".", environment, given)
    if options.get("encoding") or options.get("text"):
        outputs = [output.decode() for output in outputs]
    done = subprocess.CompletedProcess(command, status, *outputs)
    if options.get("check"):
        done.check_returncode()
    return done
