"""A project on disk, driven as a user would drive it."""

import atexit
import ctypes
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import filelock
import psutil
import pytest

REPOSITORY = Path(__file__).parents[1]
DATA = Path(__file__).parent / "data"
ALL_TESTS_REQUIRED = bool(os.environ.get("MDMEM_REQUIRE_ALL_TESTS"))
MDMEM = [sys.executable, "-m", "mdmem"]
IS_WINDOWS = os.name == "nt"
IS_WINE = IS_WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")
IS_ROOT = not IS_WINDOWS and os.geteuid() == 0

windows_only = pytest.mark.skipif(not IS_WINDOWS, reason="for Windows: `python -m tests.wine`")


def posix_only(reason):
    return pytest.mark.skipif(IS_WINDOWS, reason=f"not on Windows: {reason}")


def not_under_wine(reason):
    return pytest.mark.skipif(IS_WINE, reason=f"not under Wine: {reason}")


def remove_tree(folder):
    """Git's objects are read-only, and Windows deletes no such file."""
    for file in folder.rglob("*") if IS_WINDOWS else ():
        file.chmod(0o777)
    shutil.rmtree(folder)


def read_cases(name):
    return [json.loads(line) for line in (DATA / name).read_bytes().splitlines()]


def require(condition, reason):
    """Skips the test, except in CI, where every test must run."""
    if not condition:
        (pytest.fail if ALL_TESTS_REQUIRED else pytest.skip)(reason)


def wait_until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)


def is_free(lock_file):
    with suppress(filelock.Timeout), filelock.FileLock(lock_file, timeout=0):
        return True
    return False


class Project:
    def __init__(self, root):
        self.root = Path(root)
        self.folder = self.root / ".memory"

    @classmethod
    def create(cls, root, git=True):
        project = cls(root)
        project.folder.mkdir(parents=True)
        if git and IS_WINDOWS:  # where starting git takes longer than most tests
            shutil.copytree(_new_git_folder(), project.root / ".git")
        elif git:
            project.git("init", "-q")
        return project

    def open(self, **options):
        from mdmem import Store

        return Store(self.folder, **options)

    def write(self, id, text, **header):
        """Saves a memory as a person would. Header values go in as they are given."""
        lines = "".join(f"{key}: {value}\n" for key, value in header.items())
        content = f"---\n{lines}---\n\n{text}\n" if header else f"{text}\n"
        return self.write_file(f".memory/{id}.md", content)

    def write_file(self, relative, content):
        path = self.root / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def git(self, *arguments):
        done = subprocess.run(
            ["git", *arguments], cwd=self.root, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def commit(self, message="Change"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def status(self):
        return self.git("-c", "core.quotePath=false", "status", "--porcelain", "-uall")

    def run(self, *arguments, input="", env=None, status=0, cwd=None, under=()):
        """Runs the mdmem command and checks its exit status, unless `status` is None."""
        done = subprocess.run(
            [*under, *MDMEM, *map(str, arguments)],
            cwd=cwd or self.root,
            input=input,
            env={**os.environ, **(env or {})},
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert status in (None, done.returncode), done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def found(self, *query, **options):
        return [hit["id"] for hit in self.json("search", *query, **options)]

    @staticmethod
    def stop_watchers(sockets):
        """Ends each watcher that a test started, by the process id that it recorded."""
        for launched in sockets.glob("*.launch"):
            with suppress(OSError, ValueError):
                _kill_if_watcher(int(launched.read_text()))
        for lock_file in sockets.glob("*.lock"):
            if not is_free(lock_file):
                wait_until(lambda lock=lock_file: _ended(lock))


@cache
def _new_git_folder():
    project = Project(tempfile.mkdtemp(prefix="mdmem-git-"))
    atexit.register(shutil.rmtree, project.root)
    project.git("init", "-q", "--initial-branch=main")
    return project.root / ".git"


def _ended(lock_file):
    with suppress(OSError, ValueError):
        _kill_if_watcher(int(lock_file.with_suffix(".pid").read_text()))
    return is_free(lock_file)


def _kill_if_watcher(pid):
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if {"watch", "--background"} & set(process.cmdline()):
            process.kill()
