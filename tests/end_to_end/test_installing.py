"""mdmem alone is installed afresh; its dependencies are borrowed, so no network is needed."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support import REPOSITORY, Project


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def from_wheel(source):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", source.root)
    return next((source.root / "dist").glob("*.whl"))


def from_git(source):
    source.commit()
    return f"git+{source.root.as_uri()}"


@pytest.mark.parametrize("package", [from_wheel, from_git])
def test_a_newcomer_installs_saves_and_finds(tmp_path, project, package):
    source = Project.create(tmp_path / "source")
    shutil.copytree(REPOSITORY / "mdmem", source.root / "mdmem")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(REPOSITORY / name, source.root)
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(environment)}))
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python, mdmem = environment / "bin" / "python", environment / "bin" / "mdmem"
    flags = ["--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed"]
    run(python, "-m", "pip", "install", *flags, package(source))
    project.folder.rmdir()

    run(mdmem, "init", cwd=project.root)
    run(mdmem, "add", "The database is Postgres.", cwd=project.root)

    assert "Postgres" in run(mdmem, "search", "db", cwd=project.root)
    assert str(site) in run(python, "-c", "import mdmem; print(mdmem.__file__)")
    assets = (REPOSITORY / "mdmem" / "web" / "static").rglob("*")
    assert all((site / asset.relative_to(REPOSITORY)).exists() for asset in assets)
