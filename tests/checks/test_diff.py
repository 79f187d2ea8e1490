import pytest

from mdmem import MdmemError
from tests.support import Project


def changes(store, base=None, staged=False):
    return {(each.kind, each.memory.id) for each in store.diff(base, staged=staged).changes}


def test_every_kind_of_change_is_named(project, store):
    header = {"tags": "[a]", "source": "user", "type": "fact", "created": "2026-01-01"}
    texts = {
        "reworded": "Logs are kept for a week.",
        "superseded": "Deploys are manual.",
        "removed": "Jenkins builds it.",
        "moved": "Prices are in cents.",
        "both": "Invoices are numbered by calendar year.",
        "pinned": "Answer in English.",
    }
    for id, text in texts.items():
        project.write(id, text, **header)
    project.commit()
    project.git("switch", "-qc", "feature")
    store.update("reworded", text="Logs are kept for a month.")
    store.set("pinned", pinned=True, confidence=1)
    project.write("successor", "A robot ships on merge.", supersedes="superseded", source="agent")
    project.commit()
    for id in ("removed", "moved", "both"):
        (project.folder / f"{id}.md").unlink()
    project.write("sub/money", texts["moved"], **header)
    project.write("invoices", "Invoices are numbered by fiscal year.", **header)
    project.write("unrelated", "Icons are SVG.", **header)

    assert changes(store) == {
        *[("added", "successor"), ("added", "unrelated"), ("removed", "removed")],
        *[("reworded", "reworded"), ("superseded", "superseded"), ("changed", "pinned")],
        *[("renamed", "sub/money"), ("renamed", "invoices"), ("reworded", "invoices")],
    }
    report = store.diff().to_json()
    assert [each["machine_written"] for each in report["added"]] == [True, False]
    assert report["changed"][0]["keys"] == {
        "pinned": {"from": False, "to": True},
        "confidence": {"from": 0.9, "to": 1},
    }


def test_what_main_did_since_and_private_memories_are_left_out(project, store):
    project.write("base", "Deploys are manual.")
    project.commit()
    project.git("branch", "feature")
    project.write("later", "Added on main.")
    project.commit()
    project.git("switch", "-q", "feature")
    project.write_file(".memory/base.md", "\ufeffDeploys are manual.\r\n")
    store.add("A robot ships on merge.", scope="local", supersedes=["base"])

    assert changes(store) == set()


def test_only_conflicts_that_the_change_brings_are_new(project, store):
    project.write("a", "Use Redis for the job queue.")
    project.write("b", "Do not use Redis for the job queue.")
    project.write("z", "Feature flags are enabled in staging.")
    project.commit()
    project.write("c", "Feature flags are not enabled in staging.")

    assert [(old.id, new.id) for old, new, _ in store.diff().conflicts] == [("z", "c")]


def test_a_second_successor_is_a_new_conflict(project, store):
    project.write("old", "Deploys are manual.")
    project.write("first", "Jenkins ships each merge.", supersedes="old")
    project.commit()
    project.write("second", "Releases go out on Tuesdays.", supersedes="old")

    assert [(old.id, new.id) for old, new, _ in store.diff().conflicts] == [("first", "second")]


def test_a_repository_with_no_commit_has_only_additions(project, store):
    project.write("staged", "One.")
    project.git("add", "-A")
    project.write("untracked", "Two.")

    assert changes(store, staged=True) == {("added", "staged")}
    assert changes(store) == {("added", "staged"), ("added", "untracked")}


def test_a_shallow_clone_works_or_says_how_to_deepen_it(project, tmp_path):
    project.write("old", "One.")
    project.commit()
    project.git("switch", "-qc", "feature")
    project.write("new", "Two.")
    project.commit()
    project.git("switch", "-q", "main")
    project.git("clone", "-q", "--depth=1", "-b", "feature", project.root.as_uri(), tmp_path / "c")
    clone = Project(tmp_path / "c")

    with clone.open() as store:
        assert (store.check(), changes(store, "HEAD")) == ([], set())
        with pytest.raises(MdmemError, match="shallow") as raised:
            store.diff()
        clone.git(*str(raised.value).rpartition("git ")[2].replace("'", "").split())
        assert changes(store) == changes(store, "main") == {("added", "new")}


def test_a_folder_with_no_git_is_named_as_the_cause(tmp_path):
    plain = Project.create(tmp_path / "plain", git=False)

    with plain.open() as store, pytest.raises(MdmemError, match="not in a git repository"):
        store.diff()


@pytest.mark.parametrize("base", ["nowhere", "--output=written", "^main"])
def test_a_base_is_only_ever_a_name(project, store, base):
    project.commit()

    with pytest.raises(MdmemError, match="no branch or commit"):
        store.diff(base)
    assert project.status() == ""


def test_git_is_left_unchanged_and_its_configured_programs_are_not_run(project, store, tmp_path):
    memory = project.write("note", "Call old_name.")
    project.write_file("code.py", "def old_name(): ...")
    project.write_file(".gitattributes", "* diff=spy\n")
    project.commit()
    spy = project.write_file(".git/hooks/post-index-change", f"#!/bin/sh\n: > '{tmp_path}/ran'\n")
    spy.chmod(0o755)
    for key in ("core.fsmonitor", "diff.external", "diff.spy.textconv", "diff.spy.command"):
        project.git("config", key, spy)
    memory.touch()
    project.write_file("code.py", "")
    project.write_file("untracked.py", "new")
    held = [project.root / ".git/index", *(project.root / ".git/objects").glob("*/*")]
    before = [path.read_bytes() for path in held]

    assert store.diff().endangered
    assert store.review_states(store.list()) == {"team:note": "merged"}

    held = [project.root / ".git/index", *(project.root / ".git/objects").glob("*/*")]
    assert [path.read_bytes() for path in held] == before
    assert not (tmp_path / "ran").exists()


def test_the_number_of_git_calls_does_not_grow_with_the_change(project, store, monkeypatch):
    def calls(count):
        for number in range(count):
            project.write(f"n{number}", f"Call name_{number}.")
            project.write_file(f"f{number}.py", f"def name_{number}(): ...")
        project.commit()
        project.git("rm", "-q", "*.py")
        trace = project.root.with_name(f"trace{count}")
        with monkeypatch.context() as patch:
            patch.setenv("GIT_TRACE", str(trace))
            assert len(store.diff().endangered) == count
        return trace.read_text().count("built-in")

    assert calls(2) == calls(30)


def test_a_range_up_to_head_means_its_start(project, store):
    project.commit()
    project.git("switch", "-qc", "feature")
    project.write("m", "Prices are in cents.")
    project.commit()

    for base in ("main...HEAD", "main..HEAD", "main..."):
        assert changes(store, base) == {("added", "m")}
    with pytest.raises(MdmemError, match="only its start"):
        store.diff("feature..main")
