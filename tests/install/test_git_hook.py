import errno
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.install.commands import doctor, run
from tests.install.test_host_settings import killed
from tests.support import IS_WINDOWS, IS_WINE, MDMEM, Project

BAD = "Fine. <!-- hidden -->"
PYTHON_HOOK = f"#!{sys.executable}\nopen('ran', 'w')\n"


@pytest.fixture(autouse=True)
def command(tmp_path, monkeypatch):
    """PATH holds mdmem and the few programs that hooks need."""
    if IS_WINDOWS:
        return executable(tmp_path / "mdmem", "")  # PATH has the real one
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("git", "sh", "dirname", "basename", "ps"):
        if found := shutil.which(name):
            (folder / name).symlink_to(found)
    monkeypatch.setenv("PATH", str(folder))
    return executable(folder / "mdmem", f'#!/bin/sh\nexec {shlex.join(MDMEM)} "$@"\n')


def executable(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode())
    os.chmod(path, 0o755)
    return path


def install(project, *flags):
    return run(project, "install", "git", *flags)["changes"]


def uninstall(project, *flags):
    return run(project, "uninstall", "git", *flags)["changes"]


def diagnosis(project):
    """What `doctor` says of the hook."""
    return [check for check in doctor(project) if check["area"] == "git"][-1]


def is_installed(project):
    return diagnosis(project)["message"] == "The pre-commit hook is installed."


def commit(project, *arguments):
    if IS_WINE:
        pytest.skip("not under Wine: its git is Linux's, whose hooks cannot call mdmem.exe")
    if not arguments:
        project.git("add", "-A")
    command = ["git", "commit", "-q", "--allow-empty", "-m", "Change", *arguments]
    return subprocess.run(command, cwd=project.root, capture_output=True, text=True)


def everything(root):
    return {
        path: (path.lstat().st_mode, os.readlink(path) if path.is_symlink() else None)
        + ((path.read_bytes(),) if path.is_file() else ())
        for path in root.rglob("*")
    }


def test_an_error_stops_the_commit_and_a_sound_one_passes_in_silence(project):
    install(project)
    project.write("note", BAD)
    refused = commit(project)
    project.write("note", "Fine.", paths="only/a/warning")
    passed = commit(project)

    assert refused.returncode and ".memory/note.md:1" in refused.stderr
    assert (passed.returncode, passed.stderr) == (0, "")


def test_it_is_what_the_commit_holds_that_is_judged(project):
    project.write("note", "Fine.")
    project.commit()
    install(project)
    project.write("note", BAD)

    assert commit(project, "--no-edit").returncode == 0
    assert commit(project, "-a").returncode == 1
    assert commit(project, ".memory/note.md").returncode == 1


def test_it_passes_in_silence_where_mdmem_is_not_installed(project, command):
    install(project)
    command.unlink()
    project.write("note", BAD)
    done = commit(project)

    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    "script",
    [
        "#!/bin/sh\n: > ran\nexit 0\n",
        "#!/usr/bin/env sh\nset -eu\nexec sh -c ': > ran'",
        ": > ran",
        PYTHON_HOOK,
    ],
)
def test_an_earlier_hook_still_runs_after_the_check(project, script):
    executable(project.root / ".git/hooks/pre-commit", script)
    install(project)
    note = project.write("note", BAD)
    assert commit(project).returncode == 1

    note.unlink()
    assert commit(project).returncode == 0
    assert (project.root / "ran").exists()


def test_a_linked_hook_keeps_its_name_its_neighbours_and_its_verdict(project):
    hooks = project.root / ".git/hooks"
    executable(hooks / "helper", "status=1")
    script = '#!/bin/sh\n. "$(dirname "$0")/helper"\necho "as $(basename "$0")"\nexit $status\n'
    shared = executable(project.root / "scripts/dispatch", script)
    (hooks / "pre-commit").symlink_to("../../scripts/dispatch")
    install(project)

    done = commit(project)

    assert (done.returncode, done.stderr) == (1, "as pre-commit\n")
    assert shared.read_text() == script


def test_a_hook_that_was_switched_off_stays_off(project):
    project.write_file(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n")
    install(project)

    assert commit(project).returncode == 0


@pytest.mark.parametrize(
    "arrange",
    [
        lambda hook: None,
        lambda hook: shutil.rmtree(hook.parent),
        lambda hook: hook.symlink_to("../../nowhere"),
        lambda hook: hook.write_text("#!/bin/sh\nexit 1\n"),
        *(
            lambda hook, script=script: executable(hook, script)
            for script in ("", "#!/bin/sh", "#!/bin/bash\r\nls\r\n", "ls\n", PYTHON_HOOK)
        ),
    ],
)
def test_uninstall_restores_every_byte_and_repeats_change_nothing(project, arrange):
    arrange(project.root / ".git/hooks/pre-commit")
    doctor(project)
    before = everything(project.root)

    planned = install(project, "--dry-run")
    assert everything(project.root) == before
    assert install(project) == planned != []
    assert install(project) == []
    assert uninstall(project, "--dry-run")
    assert is_installed(project)
    assert uninstall(project)
    assert uninstall(project) == []
    assert not is_installed(project)
    assert everything(project.root) == before


def test_a_full_disk_leaves_an_earlier_hook_in_place_and_a_retry_keeps_it(project, monkeypatch):
    executable(project.root / ".git/hooks/pre-commit", PYTHON_HOOK)
    before = everything(project.root)

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert "No space left" in run(project, "install", "git", status=1)
    assert everything(project.root) == before

    install(project)
    assert commit(project).returncode == 0 and (project.root / "ran").exists()


@pytest.mark.parametrize("step", ["rename", "replace"])
@pytest.mark.parametrize("following", [install, uninstall])
def test_an_earlier_hook_runs_again_after_a_killed_install(project, step, following):
    executable(project.root / ".git/hooks/pre-commit", PYTHON_HOOK)
    killed(project, step, "install", "git")

    following(project)

    assert commit(project).returncode == 0 and (project.root / "ran").exists()


@pytest.mark.parametrize(
    ("generated", "config", "start", "command_in"),
    [
        (
            "#!/bin/sh\ncall_lefthook() { :; }\ncall_lefthook run pre-commit\n",
            "lefthook.yml",
            "pre-commit:\n  commands:\n    ",
            lambda config: config["pre-commit"]["commands"]["mdmem"]["run"],
        ),
        (
            "#!/bin/sh\n# File generated by pre-commit: https://pre-commit.com\n",
            ".pre-commit-config.yaml",
            "repos:\n",
            lambda config: config["repos"][0]["hooks"][0]["entry"],
        ),
    ],
    ids=["lefthook", "pre-commit"],
)
def test_where_a_tool_generates_the_hook_the_check_belongs_in_its_config(
    project, generated, config, start, command_in
):
    hook = executable(project.root / ".git/hooks/pre-commit", generated)
    project.write_file(config, "# mdmem check\n")

    warning = project.run("install", "git").stderr
    assert config in warning and diagnosis(project)["status"] == "warning"

    hook.write_text(generated)  # as the tool's next install does
    assert config in diagnosis(project)["message"]
    text = start + warning.partition("this line: ")[2]
    project.write_file(config, text)
    assert diagnosis(project)["status"] == "ok"
    assert project.run("install", "git").stderr == "" and hook.read_text() == generated

    project.git("add", project.write("note", BAD))
    command = command_in(yaml.safe_load(text))
    refused = subprocess.run(shlex.split(command), cwd=project.root, capture_output=True)
    assert refused.returncode == 1 and b"note.md:1" in refused.stderr + refused.stdout


def test_lines_added_since_survive_uninstall(project):
    install(project)
    hook = project.root / ".git/hooks/pre-commit"
    hook.write_text(hook.read_text() + "make lint\n")

    uninstall(project)

    assert "make lint" in hook.read_text() and "mdmem check" not in hook.read_text()


def test_with_husky_the_check_goes_in_the_script_that_husky_keeps(project):
    runner = '#!/bin/sh\nsh -e "$(dirname "$0")/../pre-commit"\n'
    generated = executable(project.root / ".husky/_/pre-commit", runner)
    project.write_file(".husky/pre-commit", "true\n")
    project.git("config", "core.hooksPath", ".husky/_")
    install(project)
    project.write("note", BAD)

    assert commit(project).returncode == 1
    assert generated.read_text() == runner


def test_a_global_hooks_path_does_not_trouble_repositories_with_no_store(project, tmp_path):
    project.git("config", "--global", "core.hooksPath", "~/hooks")
    install(project)
    project.write("note", BAD)
    other = Project.create(tmp_path / "other")
    other.folder.rmdir()

    assert (Path.home() / "hooks/pre-commit").exists()
    assert (commit(project).returncode, commit(other).returncode) == (1, 0)


def test_each_worktree_is_judged_by_its_own_branch(project, tmp_path):
    project.commit()
    project.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Project(tmp_path / "linked")
    project.write("note", BAD)
    install(project)
    assert commit(linked).returncode == 0  # its branch has no store

    linked.write("note", "Fine.")
    assert commit(linked).returncode == 0
    linked.write("note", BAD)
    assert commit(linked, "-a").returncode == 1
    assert is_installed(linked)


def test_each_store_of_a_monorepo_has_its_own_lines(project):
    service = Project.create(project.root / "it's $(a) 服务", git=False)
    install(service)
    install(project)
    uninstall(project)
    service.write("note", BAD)

    assert "服务/.memory/note.md:1" in commit(project).stderr


def test_a_hooks_folder_that_links_out_of_the_project_is_not_written_to(project, tmp_path):
    (tmp_path / "outside").mkdir()
    (project.root / ".githooks").symlink_to(tmp_path / "outside")
    project.git("config", "core.hooksPath", ".githooks")

    assert "link out of the project" in run(project, "install", "git", status=1)


def test_without_git_the_cause_is_named(tmp_path):
    plain = Project.create(tmp_path / "plain", git=False)

    assert "not in a git repository" in run(plain, "install", "git", status=1)
    assert not is_installed(plain)
