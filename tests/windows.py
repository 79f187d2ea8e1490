"""On Windows, skips a test at the moment when it needs what only POSIX has."""

import itertools
import os
import re
import subprocess
from functools import partial
from pathlib import Path

import pytest

from mdmem.code import lookup
from mdmem.install import doctor
from tests.support import IS_WINE, Project

_FOLDER_NUMBERS = itertools.count()
_POSIX_PROGRAMS = ("sh", "bash", "unshare", "setpriv", "chmod")
_MODES = (0o444, 0o666, 0o777)  # read-only or not is all that a file has


def adapt(monkeypatch, tmp_path_factory):
    _skip_what_cannot_apply(monkeypatch)
    if IS_WINE:
        monkeypatch.setattr(tmp_path_factory, "mktemp", partial(_new_folder, tmp_path_factory))
        monkeypatch.setattr(lookup, "_LONGEST_WAIT", 60)  # the stand-in for git is slow
        monkeypatch.setattr(lookup, "_LONGEST_QUESTION", 60)


def _new_folder(tmp_path_factory, name, numbered=True):
    """pytest lists all the earlier folders to number a new one, and Wine lists slowly."""
    number = next(_FOLDER_NUMBERS)
    folder = tmp_path_factory.getbasetemp() / str(number // 100) / f"{name}{number}"
    folder.mkdir(parents=True)
    return folder


def _skip_what_cannot_apply(monkeypatch):
    def skip(owner, name, reason, when=lambda *_: True):
        real = getattr(owner, name, None)

        def guarded(*arguments, **options):
            if when(*arguments):
                pytest.skip(reason)
            return real(*arguments, **options)

        monkeypatch.setattr(owner, name, guarded, raising=False)

    def is_posix_program(_, command=(), *__):
        return bool(command) and os.path.basename(command[0]) in _POSIX_PROGRAMS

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
        skip(doctor, "call_hook", "not under Wine: it has no PowerShell")
