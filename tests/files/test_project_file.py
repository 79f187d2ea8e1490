import pytest

from mdmem.files.errors import FileChangedError, InvalidInputError
from mdmem.files.project_file import ProjectFile
from mdmem.files.writing import write_all


def test_writing_through_a_link_keeps_the_link_and_the_mode(project):
    target = project.write_file("AGENTS.md", "\ufeffold\r\n")
    target.chmod(0o664)
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")

    file = ProjectFile.read(project.root, "CLAUDE.md")
    write_all([file.edit(file.content + "new")])

    assert (project.root / "CLAUDE.md").is_symlink()
    assert target.read_bytes() == "\ufeffold\r\nnew".encode()
    assert target.stat().st_mode & 0o777 == 0o664


@pytest.mark.parametrize("target", ["../outside.md", ".git/config"])
def test_a_link_out_of_the_projects_files_is_refused(project, target):
    (project.root / "CLAUDE.md").symlink_to(target)

    with pytest.raises(InvalidInputError, match="leads out"):
        ProjectFile.read(project.root, "CLAUDE.md")


def test_an_edit_made_meanwhile_is_not_overwritten(project):
    file = ProjectFile.read(project.root, "AGENTS.md")
    path = project.write_file("AGENTS.md", "typed just now")

    with pytest.raises(FileChangedError):
        write_all([file.edit("ours")])
    assert path.read_text() == "typed just now"


def test_another_encoding_is_named_as_the_cause(project):
    project.write_file("AGENTS.md", "规则".encode("utf-16"))

    with pytest.raises(InvalidInputError, match="not UTF-8"):
        ProjectFile.read(project.root, "AGENTS.md")
