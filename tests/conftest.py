"""Every test gets a home folder, git identity and socket folder of its own."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import IS_WINDOWS, Project

if IS_WINDOWS:
    from tests import windows

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("long", settings.get_profile("seeded"), max_examples=20000)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """A test's name goes into a variable, and Windows limits their length."""
    return f"long-{argname}" if isinstance(val, str | bytes) and len(val) > 1000 else None


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    if IS_WINDOWS:
        windows.adapt(monkeypatch, tmp_path_factory)
    home = tmp_path_factory.mktemp("home")
    # Socket paths are limited to about 100 bytes, which pytest's own folders can exceed.
    sockets = Path(tempfile.mkdtemp(prefix="mdmem-test-"))
    for name in list(os.environ):
        if name.startswith(
            (
                "MDMEM_",
                "GIT",
                "XDG_",
                "CLAUDE",
                "CODEX_",
                "GEMINI_",
                "CURSOR_",
                "COPILOT_",
                "OPENCODE",
            )
        ):
            monkeypatch.delenv(name)
    for name in ("NO_COLOR", "FORCE_COLOR", "VISUAL", "EDITOR"):
        monkeypatch.delenv(name, raising=False)
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
        "[gc]\nauto = 0\n[maintenance]\nauto = false\n"
    )
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("MDMEM_HOME", str(home / "mdmem"))
    monkeypatch.setenv("MDMEM_RUNTIME_DIR", str(sockets))
    monkeypatch.chdir(home)
    yield
    Project.stop_watchers(sockets)
    shutil.rmtree(sockets, ignore_errors=IS_WINDOWS)  # a killed process may still hold its log


@pytest.fixture
def project(tmp_path):
    """A git repository with an empty store and no commit."""
    return Project.create(tmp_path / "project")


@pytest.fixture
def store(project):
    with project.open() as opened:
        yield opened
