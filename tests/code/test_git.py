"""Repositories and settings that change what git stores or prints."""

import subprocess

import pytest

from mdmem.code.git import Git
from tests.support import Project


def test_the_log_is_utf8_whatever_encoding_git_is_told_to_print(project, store):
    project.write("note", "Text.")
    project.git("config", "user.name", "张三")
    project.commit("记录部署步骤")
    project.git("config", "i18n.logOutputEncoding", "GBK")

    assert [(each.author, each.subject) for each in store.log("note")] == [("张三", "记录部署步骤")]


@pytest.mark.parametrize("setting", ["color.ui", "color.grep"])
def test_file_names_have_no_colour_codes(project, store, setting):
    project.write_file("说明.md", "See CLAUDE.md.")
    project.commit()
    project.git("config", setting, "always")

    assert Git.of(store.locations).records("grep", "-l", "CLAUDE.md") == ["说明.md"]


def test_a_note_from_an_unmerged_branch_is_labelled_in_a_reftable_repository(tmp_path):
    command = ["git", "init", "-q", "--ref-format=reftable", tmp_path / "project"]
    if subprocess.run(command, capture_output=True).returncode:
        pytest.skip("reftable needs git 2.45")
    project = Project.create(tmp_path / "project", git=False)
    project.commit()
    project.git("switch", "-qc", "功能/queue")
    project.write_file("queue.py", "")
    project.commit()

    with project.open() as store:
        store.add("The job queue runs on Redis.", scope="local")
        project.git("switch", "-q", "main")
        assert (
            "from branch 功能/queue, which is not merged" in store.context("job queue Redis").text
        )

        project.git("merge", "-q", "功能/queue")
        assert "not merged" not in store.context("job queue Redis").text
        project.git("switch", "-q", "--detach")
        assert store.locations.branch is None
