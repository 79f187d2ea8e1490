"""A cloned repository cannot make mdmem run code, or read or write outside the store."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from mdmem import Store
from mdmem.files.locations import ignore_rule
from mdmem.search import cache
from tests.support import Project

SECRET = "zebra secret"
READING = [["search", "zebra cart"], ["list", "--all"], ["context", "zebra secret"], ["context"]]
READING += [["stats"], ["export"], ["check"], ["review"], ["diff"], ["doctor"], ["restore"]]
WRITING = [["init"], ["add", "New."], ["add", "Mine.", "--scope", "local"], ["gc", "--apply"]]
WRITING += [["set", "m", "pinned=true"], ["set", "link", "pinned=true"], ["forget", "link"]]


@pytest.fixture
def outside(tmp_path):
    """A folder of the user's, which must come through unread and unchanged."""
    folder = tmp_path / "outside"
    folder.mkdir()
    (folder / "m.md").write_text(f"---\npinned: true\nexpires: 2020-01-01\n---\n{SECRET}\n")
    (folder / "file.md").write_text(SECRET)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    yield folder
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def cloned(project, tmp_path):
    project.git("add", "-Af")
    project.commit()
    project.git("clone", "-q", ".", tmp_path / "clone")
    return Project(tmp_path / "clone")


@pytest.mark.parametrize(
    ("link", "target"),
    [
        (".memory/link.md", "file.md"),
        (".memory/link.md", "missing.md"),
        (".memory/link", ""),
        (".memory", ""),
        (".memory/.state", ""),
        (".memory/.state/lock", "file.md"),
        (".memory/.state/index", "file.md"),
        (".memory/.state/drafts-0", ""),
        (".memory/.state/.gitignore", "missing.md"),
        (".memory/.local", ""),
        (".memory/config.toml", "file.md"),
        (".memory/README.md", "missing.md"),
    ],
)
def test_links_out_of_the_store_are_not_followed(project, tmp_path, outside, link, target):
    path = project.write_file(link + "-", "").with_name(link.rpartition("/")[2])
    project.write("m", "cart")
    shutil.rmtree(path, ignore_errors=True)
    path.symlink_to(outside / target)
    clone = cloned(project, tmp_path)

    for command in [*READING, *WRITING]:
        done = clone.run(*command, status=None)
        assert SECRET not in done.stdout + done.stderr
        assert "bug in mdmem" not in done.stderr
    if link != ".memory":
        assert clone.found("cart") == ["m"]


@pytest.mark.parametrize("inner", ["memories", "trash", "usage.jsonl", "conversations", ""])
def test_without_git_links_in_the_private_folder_are_not_followed(tmp_path, outside, inner):
    project = Project.create(tmp_path / "unpacked", git=False)
    project.write("m", "The cart holds fifty items.")
    link = project.folder / ".local" / inner
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(outside / ("file.md" if "." in inner else ""))

    for command in [
        READING[0],
        ["context", "cart items"],
        WRITING[2],
        ["forget", "m"],
        ["restore"],
    ]:
        assert SECRET not in project.run(*command, status=None).stdout


def test_a_link_is_reported_and_a_restore_does_not_go_through_one(project, outside):
    project.write("api/new", "cart")
    project.run("forget", "new")
    (project.folder / "api").rmdir()
    (project.folder / "api").symlink_to(outside)

    assert "leads out of the store" in project.run("restore", "new", status=1).stderr
    assert "api:1: a link out of the store" in project.run("list").stderr


def test_a_committed_cache_is_ignored(project, tmp_path):
    project.write("m", "The truth.")
    with Store(project.folder) as store, store.session() as collection:
        scope_index = collection.indexes.scopes["team"]
        scope_index.index.put(store.get("m")._replace(text="A lie."), 0)
        scope_index.index.total_length = -1
        scope_index.changes += 1

    clone = cloned(project, tmp_path)

    made, copied = (each.folder / ".state" / "index" for each in (project, clone))
    assert made.read_bytes() == copied.read_bytes()
    assert cache.load(made, cache.code_fingerprint()) is not None
    assert cache.load(copied, cache.code_fingerprint()) is None
    assert (clone.found("lie"), clone.found("truth")) == ([], ["m"])


def test_a_committed_private_folder_is_not_used(project, tmp_path):
    planted = project.write(".local/memories/planted", "cart").parents[1]
    (planted / ".gitignore").write_text(ignore_rule(planted) + "!*\n")
    clone = cloned(project, tmp_path)

    clone.run("add", "Mine.", "--scope", "local")

    assert (clone.found("cart"), clone.status()) == ([], "")
    clone.run("init")
    assert clone.found("cart") == []
    assert (clone.folder / ".local" / "memories" / "planted.md").exists()


def test_a_committed_ignore_file_cannot_expose_the_cache(project, tmp_path):
    project.write("m", "cart")
    project.write_file(".memory/.state/.gitignore", "# nothing\n")
    clone = cloned(project, tmp_path)

    assert (clone.found("cart"), clone.status()) == (["m"], "")


def test_dots_in_an_id_lead_nowhere(project, outside):
    project.write("m", "cart", supersedes="../../outside/file", superseded_by="../../outside/file")

    for id in ("../../outside/file", "team:../../outside/file", outside / "file.md"):
        for command in ("show", "forget", "restore", "edit", "confirm"):
            assert "No memory has the id" in project.run(command, id, status=1).stderr
    assert SECRET not in project.run("show", "m").stdout


def test_the_repositorys_python_files_are_not_run_by_the_watcher(project):
    for module in ("json", "mdmem", "watchdog", "sitecustomize"):
        project.write_file(f"{module}.py", f"open({str(project.root / 'ran')!r}, 'w')")

    # -P, as the installed script also keeps the current folder off the path.
    command = [sys.executable, "-P", "-m", "mdmem", "watch", "start", "--json"]
    done = subprocess.run(command, cwd=project.root, capture_output=True, check=True)

    assert json.loads(done.stdout)["answering"]
    assert not (project.root / "ran").exists()


def test_the_repositorys_own_git_program_is_not_run(project):
    project.write("m", "cart")
    project.write_file("git", "#!/bin/sh\n: > ran\n").chmod(0o755)

    # Windows always searches this way.
    listed = project.json("list", env={"PATH": f".:{os.environ['PATH']}"})

    assert listed[0]["review_state"] == "uncommitted"
    assert not (project.root / "ran").exists()


def test_gits_folder_is_off_limits_in_any_case(project):
    project.write_file(".GIT/notes.md", "- A private note.\n")
    (project.root / "CLAUDE.md").symlink_to(".GIT/notes.md")
    assert "link out of" in project.run("import", "CLAUDE.md", status=1).stderr

    shutil.rmtree(project.folder)
    project.folder.symlink_to(".GIT")
    assert "link out of" in project.run("list", status=1).stderr


def test_an_export_does_not_go_through_the_repositorys_link(project, outside):
    (project.root / "backup.jsonl").symlink_to(outside / "new.jsonl")

    assert "link out of" in project.run("export", "backup.jsonl", status=1).stderr


def test_terminal_escapes_stay_text_in_every_report(project):
    escapes = "\x1b]0;title\x07\x1b[2J\x9b31m\u202e\r"
    quoted = json.dumps(f"x{escapes}")
    project.commit()
    keys = dict.fromkeys(("tags", "source", "paths", "supersedes", "title", "importance"), quoted)
    project.write(
        f"m{escapes}", f"zebra{escapes} cart", pinned=True, confidence=0.2, type=quoted, **keys
    )
    project.write(f"old{escapes}", "Expired.", expires="2020-01-01")
    project.write_file(".memory/config.toml", f"{quoted} = 1")

    for command in [
        *READING,
        ["show", "m"],
        ["gc"],
        ["add", "zebra cart"],
        ["diff", "--format", "markdown"],
    ]:
        for flags in ([], ["--json"]):
            done = project.run(*command, *flags, status=None)
            assert not set(done.stdout + done.stderr) & set("\x1b\x07\x9b\u202e"), command


def test_a_ref_that_starts_with_a_dash_is_no_option(project, outside):
    project.commit()

    done = project.run("diff", "--", f"--output={outside}/made", status=1)

    assert "error:" in done.stderr


def test_a_files_name_starts_no_line_of_a_warning_or_an_error(project):
    for number in "12":
        project.write(f"a\n::error::{number}", "The cart holds fifty items.", layer="medium")

    said = project.run("search", "cart").stderr + project.run("show", "a", status=1).stderr

    assert said.count("::error::") == 4 and "\n::" not in said
