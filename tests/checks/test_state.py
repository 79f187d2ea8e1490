import pytest

from tests.support import Project


def states(project):
    with project.open() as store:
        found = store.review_states(store.list())
    return {address.removeprefix("team:"): state for address, state in found.items()}


@pytest.fixture
def branched(project):
    for id in ("old", "edited", "reworded", "中文 名"):
        project.write(id, f"A fact called {id}.")
    project.commit()
    project.git("switch", "-qc", "feature")
    project.write("new", "Only here.")
    project.write("reworded", "Said otherwise.")
    project.commit()
    return project


def test_each_team_memory_is_merged_on_the_branch_or_uncommitted(branched):
    branched.write("edited", "Not committed yet.")
    branched.write("untracked", "Nor is this.")
    branched.run("add", "A private note.", "--scope", "local")

    assert states(branched) == {
        **dict.fromkeys(["old", "中文 名"], "merged"),
        **dict.fromkeys(["new", "reworded"], "branch"),
        **dict.fromkeys(["edited", "untracked"], "uncommitted"),
    }


def test_a_squash_merge_counts_and_later_edits_on_main_change_nothing(branched):
    branched.git("switch", "-q", "main")
    branched.git("merge", "-q", "--squash", "feature")
    branched.write("old", "Changed on main since.")
    branched.commit()
    branched.git("switch", "-q", "feature")

    assert set(states(branched).values()) == {"merged"}


def test_a_commit_is_not_merged_until_the_remote_has_it(project, tmp_path):
    project.write("pushed", "One.")
    project.git("switch", "-qc", "production")
    project.commit()
    project.git("clone", "-q", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    clone.write("unpushed", "Two.")
    clone.commit()

    assert states(clone) == {"pushed": "merged", "unpushed": "branch"}


def test_with_no_commit_all_are_uncommitted_and_without_git_there_is_no_state(project, tmp_path):
    plain = Project.create(tmp_path / "plain", git=False)
    for each in (project, plain):
        each.write("one", "A fact.")

    assert (states(project), states(plain)) == ({"one": "uncommitted"}, {})


def test_a_missing_git_program_leaves_the_state_out(branched, monkeypatch):
    monkeypatch.setenv("PATH", "")

    assert states(branched) == {}


def test_the_variables_of_another_repositorys_hook_are_not_heeded(branched, tmp_path, monkeypatch):
    other = Project.create(tmp_path / "other")
    expected = states(branched)
    monkeypatch.setenv("GIT_DIR", str(other.root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other.root / ".git/index"))

    assert states(branched) == expected


def test_a_linked_worktree_shares_private_memories_but_not_team_ones(branched, tmp_path):
    branched.run("add", "My staging box is called otter.", "--scope", "local")
    branched.git("worktree", "add", "-q", tmp_path / "linked", "main")
    linked = Project(tmp_path / "linked")

    listed = {each["text"]: each["review_state"] for each in linked.json("list")}

    assert listed["My staging box is called otter."] is None
    assert listed["A fact called reworded."] == "merged"
    assert "Only here." not in listed


def test_search_runs_no_git_process_although_list_does(branched, tmp_path):
    trace = tmp_path / "trace"

    assert branched.found("otherwise", env={"GIT_TRACE": str(trace)}) == ["reworded"]
    assert not trace.exists()
    branched.run("list", env={"GIT_TRACE": str(trace)})
    assert trace.exists()
