"""Ordinary moves and git commands, after which notes must be found or their absence explained."""

import os

import pytest

from mdmem import InvalidInputError, Store, WriteError
from mdmem.files.creating import create_store, stray_notes
from mdmem.files.scanning import DEEPEST_FOLDER
from tests.support import IS_WINDOWS, Project, wait_until


def test_a_worktree_that_lost_its_repository_says_so_and_strands_no_note(project, tmp_path):
    project.write("pnpm", "Install packages with pnpm.")
    project.commit()
    project.open().add("My token is in the keychain.", scope="local")
    worktree = Project(tmp_path / "worktree")
    project.git("worktree", "add", "-q", worktree.root)
    moved = Project(project.root.rename(tmp_path / "moved"))

    searched = worktree.run("search", "pnpm")

    assert "pnpm" in searched.stdout and "git worktree repair" in searched.stderr
    assert worktree.open().unreadable_scopes() == ["local"]
    with pytest.raises(WriteError, match="git worktree repair"):
        worktree.open().add("A second note.", scope="local")
    assert not project.root.exists()
    moved.git("worktree", "repair")
    worktree.open().add("A second note.", scope="local")
    moved.git("worktree", "remove", worktree.root)
    assert len(moved.open().list(scope="local")) == 2


@pytest.mark.parametrize("old", ["api/.memory", ".memory"])
def test_the_private_notes_of_a_moved_store_are_offered(project, old):
    other = Store.init(project.root / "web/.memory")
    other.add("A note on the web.", scope="local")
    Store.init(project.root / old).add("A note on the API.", scope="local")
    project.commit()
    backend = Project(project.root / "backend")
    backend.root.mkdir()
    project.git("mv", old, "backend/.memory")

    assert f"mdmem init --adopt-local {old}" in backend.run("doctor").stdout
    backend.run("init", "--adopt-local", old)

    assert [memory.text for memory in backend.open().list()] == ["A note on the API."]
    assert (stray_notes(backend.open().locations), len(other.list())) == ([], 1)


def test_of_several_stray_folders_none_is_adopted_by_guess(project):
    for name in ("api", "web"):
        Store.init(project.root / name / ".memory").add(f"A note on {name}.", scope="local")
        (project.root / name).rename(project.root / f"old-{name}")

    with pytest.raises(InvalidInputError, match=r"api/\.memory, web/\.memory"):
        create_store(project.folder, adopt_local=True)


@pytest.mark.parametrize("watcher", ["start", "status"])
def test_a_search_does_not_keep_a_stash_from_being_popped(project, watcher):
    project.run("watch", watcher)
    project.write("pnpm", "Install packages with pnpm.")
    project.commit()
    for word in ("walrus", "heron"):
        project.run("add", f"The mascot is a {word}.")
        project.git("stash", "-a")
        assert project.found("pnpm") == ["pnpm"]
        project.git("stash", "pop")
        assert len(project.found(word)) == 1


@pytest.mark.parametrize("steps", ["nest watch", "watch nest"])
def test_folders_past_the_depth_limit_are_reported(project, steps):
    project.write("pnpm", "Install packages with pnpm.")
    depth = DEEPEST_FOLDER + 8 if IS_WINDOWS else 1100  # Windows allows paths of 260 characters
    nested = [project.folder / ("d/" * level) for level in range(1, depth)]
    try:
        for step in steps.split():
            if step == "watch":
                project.run("watch", "start")
            for folder in nested if step == "nest" else ():
                folder.mkdir()
        project.write("yarn", "Never install packages with yarn.")

        assert len(project.found("packages")) == 2
        assert f"over {DEEPEST_FOLDER} deep" in project.run("search", "packages").stderr
        wait_until(lambda: project.json("watch", "status")["answering"])
    finally:
        for folder in reversed(nested):  # pytest's own removal would exceed the recursion limit
            folder.rmdir()


def test_with_no_home_all_but_the_user_scope_works(project, monkeypatch):
    def no_entry(user):
        raise KeyError(user)

    monkeypatch.delenv("HOME")
    monkeypatch.delenv("MDMEM_HOME")
    pwd = pytest.importorskip("pwd", reason="Windows has no password database")
    monkeypatch.setattr(pwd, "getpwuid", no_entry)
    store = project.open()

    store.add("Install packages with pnpm.")
    project.write_file("AGENTS.md", "- Never push to main.\n")
    store.import_notes(project.root / "AGENTS.md")

    assert len(store.search("pnpm main")) == len(store.export(["all"])) == 2
    with pytest.raises(WriteError, match="Set MDMEM_HOME"):
        store.add("Answer briefly.", scope="user")
    assert os.listdir() == [".gitconfig"]


def test_the_notes_of_a_store_in_another_worktree_are_no_strays(project, store, tmp_path):
    project.commit()
    project.git("worktree", "add", "-q", tmp_path / "worktree")
    Store.init(tmp_path / "worktree/pkg/.memory").add("A note on the package.", scope="local")

    assert stray_notes(store.locations) == []
