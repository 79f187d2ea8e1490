import os
import shutil
import stat
from pathlib import Path

from mdmem import Store
from tests.support import Project, posix_only


def test_the_store_is_the_flag_then_the_variable_then_the_nearest_upwards(project, tmp_path):
    for name in ("flag", "variable"):
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name}.md").write_text("cart")
    project.write("nearest", "cart")
    deep = project.write_file("src/deep/file", "").parent
    variable = {"MDMEM_DIR": str(tmp_path / "variable")}

    assert project.found("cart", cwd=deep) == ["nearest"]
    assert project.found("cart", env=variable) == ["variable"]
    assert project.found("cart", "--dir", tmp_path / "flag", env=variable) == ["flag"]
    assert project.found("cart", "--dir", project.root) == ["nearest"]
    assert "flag" in project.run("--dir", tmp_path / "flag", "search", "cart").stdout


def test_a_search_covers_all_three_scopes(project, store):
    paths = {
        scope: store.add(f"Cart {scope}.", scope=scope).path for scope in ("team", "local", "user")
    }

    assert {hit.memory.scope for hit in store.search("cart")} == paths.keys()
    assert paths["local"].is_relative_to(project.root / ".git" / "mdmem")
    assert paths["user"].parent == Path(os.environ["MDMEM_HOME"])
    assert project.status() == f"?? .memory/{paths['team'].name}\n"


@posix_only("it has no such modes")
def test_private_memories_are_owner_only_and_survive_git_clean(project, store):
    project.write("m", "Team.")
    project.commit()
    path = store.add("Mine.", scope="local").path

    project.git("clean", "-fdxq")

    assert store.get(path.stem).text == "Mine."
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert stat.S_IMODE((project.root / ".git" / "mdmem").stat().st_mode) == 0o700


@posix_only("its data folder is the real user's, whatever the environment says")
def test_without_mdmem_home_the_platforms_data_folder_is_used(project, monkeypatch):
    monkeypatch.delenv("MDMEM_HOME")

    path = Path(project.json("add", "Mine.", "--scope", "user")["memory"]["path"])

    assert path.is_relative_to(Path.home())
    assert path.parent.name == "mdmem"


def test_private_memories_from_before_git_stay_ignored_and_init_moves_them(tmp_path):
    project = Project.create(tmp_path / "project", git=False)
    kept = project.json("add", "Kept note.", "--scope", "local")["memory"]["id"]
    binned = project.json("add", "Binned note.", "--scope", "local")["memory"]["id"]
    project.run("forget", binned)

    project.git("init", "-q")
    assert (project.status(), project.found("note")) == ("", [kept])

    project.run("init")
    project.run("restore", binned)
    assert sorted(project.found("note")) == [binned, kept]
    assert ".git/mdmem" in Path(project.json("show", kept)["path"]).as_posix()
    assert not (project.folder / ".local").exists()


def test_each_store_of_a_monorepo_has_its_own_private_memories(project):
    other = Project.create(project.root / "services" / "api", git=False)

    other.run("add", "An API note.", "--scope", "local")

    assert (len(other.found("note")), project.found("note"), project.status()) == (1, [], "")


def test_private_notes_copied_from_before_git_are_taken_over_only_on_request(tmp_path):
    original = Project.create(tmp_path / "original", git=False)
    id = original.json("add", "My cart note.", "--scope", "local")["memory"]["id"]
    copy = Project(shutil.copytree(original.root, tmp_path / "copy"))
    copy.git("init", "-q")
    assert "--adopt-local" in copy.run("doctor").stdout
    assert "--adopt-local" in copy.run("init").stderr
    assert copy.found("cart") == []

    copy.run("init", "--adopt-local")

    assert (copy.found("cart"), (copy.folder / ".local").exists()) == ([id], False)


def test_a_projects_root_means_its_store_in_python_too(project):
    project.write("m", "cart")
    project.write_file("CHANGELOG.md", "cart")

    assert [memory.id for memory in Store(project.root).list()] == ["m"]


@posix_only("it has no such modes")
def test_the_private_folder_is_closed_when_a_substore_makes_it(project):
    Store.init(project.root / "api" / ".memory").add("Mine.", scope="local")

    assert (project.root / ".git" / "mdmem").stat().st_mode & 0o077 == 0


def test_init_says_when_it_hides_the_store_above(project):
    folder = project.write_file("src/main.py", "").parent

    assert f"not {project.folder}" in project.run("init", cwd=folder).stderr


def test_a_decomposed_file_name_answers_to_its_typed_id(project, store):
    project.write("cafe\u0301", "Menu.")

    assert store.get("caf\u00e9").text == "Menu."
