import json
import os
import shlex
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from mdmem.watch.fault_log import log_fault
from tests.hook.chat import Chat
from tests.install.commands import doctor, install
from tests.install.test_host_settings import for_user, put_earlier_install
from tests.support import IS_WINDOWS, Project, not_under_wine, posix_only


@pytest.fixture(autouse=True)
def program(tmp_path, monkeypatch, project):
    """The `mdmem` on PATH."""
    monkeypatch.chdir(project.root)
    if IS_WINDOWS:
        return None
    path = tmp_path / "bin" / "mdmem"
    path.parent.mkdir()
    path.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m mdmem "$@"\n')
    path.chmod(0o755)
    monkeypatch.setenv("PATH", f"{path.parent}{os.pathsep}{os.defpath}")
    return path


def examine(given):
    checks = doctor(Project(Path.cwd()), *(["--dir", given] if given else []))
    return [SimpleNamespace(**check) for check in checks]


def found(status, given=None):
    return [check for check in examine(given) if check.status == status]


@not_under_wine("it has no PowerShell")
def test_a_sound_project_passes_and_is_left_as_it_was(project):
    project.write("argo", "Deploys go through Argo.", pinned="true")
    project.run("install", "claude")
    project.run("install", "git")
    project.commit()

    report = project.run("doctor").stdout

    assert "The hook" in report and "pre-commit hook is installed" in report
    assert "Nothing is broken" in report
    assert project.status() == "" and os.listdir(os.environ["MDMEM_RUNTIME_DIR"]) == []


def test_every_broken_file_and_setting_is_named(project):
    for number in range(5):
        project.write(f"bad-{number}", "A fact.", tags="[a]", confidence="very")
    project.write_file(".memory/config.toml", "[context]\nlimit = 99\n")

    broken = [check for check in project.json("doctor", status=1) if check["status"] == "broken"]

    assert [(check["path"], check["line"]) for check in broken[:5]] == [
        (str(project.folder / f"bad-{number}.md"), 3) for number in range(5)
    ]
    assert "0 to 1" in broken[0]["message"] and "context.limit" in broken[5]["message"]


def test_with_no_store_it_says_what_to_do(project):
    project.run("install", "cursor")
    shutil.rmtree(project.folder)

    report = project.run("doctor", status=1).stdout

    assert "mdmem init" in report and "mdmem uninstall cursor" in report


def test_a_store_without_git_is_sound(tmp_path):
    assert found("broken", Project.create(tmp_path / "plain", git=False).folder) == []


@pytest.mark.parametrize("rule", [".memory/", ".*", "*.md"])
def test_a_rule_that_ignores_the_store_is_pointed_at(project, rule):
    rules = project.write_file(".gitignore", f"dist\n{rule}\n")

    [check] = found("broken")
    assert (check.path, check.line) == (str(rules), 2)

    project.write_file(".gitignore", f"{rule}\n!.memory/\n!.memory/*.md\n")
    assert found("broken") == []


def test_a_rule_that_catches_some_memories_is_a_warning(project):
    project.write_file(".gitignore", "build/\n")
    project.write("build/缓存", "The build cache is in S3.")

    [check] = found("warning")
    assert ".memory/build/缓存.md" in check.message


@pytest.mark.parametrize("folder", [".state", ".local"])
def test_tracked_private_files_are_reported(project, folder):
    project.git("add", "-f", project.write_file(f".memory/{folder}/file", "x"))

    [check] = found("broken")
    assert f"git rm -r --cached -- .memory/{folder}" in check.message


def test_a_private_folder_that_cannot_be_written_is_reported(project):
    project.write_file(".git/mdmem", "in the way")

    assert "private" in [check.area for check in found("broken")]


def test_overflowing_pins_and_hook_faults_are_warnings(project):
    for number in range(11):
        project.write(f"pin-{number}", f"Service {number} has its own queue.", pinned="true")
    log_fault(str(project.folder), "It went wrong.")

    assert [check.area for check in found("warning")] == ["pins", "hook log"]


def test_a_fault_from_before_there_was_a_store_shows_only_in_its_project(project, tmp_path):
    other = Project.create(tmp_path / "other")
    other.folder.rmdir()
    other.run("hook", input="no JSON")

    def faults(place):
        return [check["message"] for check in doctor(place) if check["area"] == "hook log"]

    assert faults(project) == []
    [fault] = faults(other)
    other.run("init")
    assert faults(other) == [fault]


def test_a_hook_that_runs_outside_its_project_logs_to_that_project(project, tmp_path):
    named = {"CURSOR_PROJECT_DIR": str(project.root)}
    Project(tmp_path).run("hook", "--host", "cursor", "--user", input="no JSON", env=named)

    assert [check.area for check in found("warning")] == ["hook log"]


def test_a_command_that_install_did_not_write_is_reported_and_not_run(project):
    project.run("install", "claude")
    settings = project.root / ".claude/settings.json"
    for addition in ("; touch ran", ' --dir "$(touch ran)"'):
        command = f"command -v mdmem >/dev/null 2>&1 && mdmem hook --host claude{addition} || true"
        hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}
        settings.write_text(json.dumps({"hooks": hooks}))

        assert any("touch ran" in check.message for check in found("warning"))
        assert not (project.root / "ran").exists()


@posix_only("the broken program is a shell script")
def test_a_missing_or_broken_program_is_found_out(project, program, monkeypatch):
    project.run("install", "gemini")
    program.write_text("#!/bin/sh\necho 'No module named mdmem' >&2; exit 2\n")
    [check] = found("broken")
    assert "No module named mdmem" in check.message

    program.unlink()
    (program.parent / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(program.parent))
    [check] = found("broken")
    assert "not on PATH" in check.message


def test_a_half_installed_host_is_told_to_install_again(project):
    project.run("install", "codex")
    (project.root / ".codex/config.toml").unlink()

    [check] = found("broken")
    assert "MCP server" in check.message and "mdmem install codex" in check.message


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot", "cursor"])
def test_the_hook_finds_a_store_that_is_not_in_the_usual_place(project, host):
    project.write_file("docs/团队 notes/argo.md", "Deploys go through Argo.")
    project.folder.rmdir()
    project.run("install", host, "--dir", "docs/团队 notes")

    checks = [check for check in examine("docs/团队 notes") if check.area == host]

    assert len(checks) == 2 and "The hook" in checks[1].message
    assert not any(check.status == "broken" or "no store" in check.message for check in checks)


def test_an_earlier_install_still_answers_and_is_told_to_upgrade(project):
    put_earlier_install(project)

    [missing] = found("broken")
    assert missing.message == "Missing: hooks. Run `mdmem install cursor`."
    due = {check.area for check in found("warning") if "mdmem install" in check.message}
    assert due == {"claude", "codex", "gemini", "cursor", "vscode"}  # the last two: instructions
    assert sum("The hook answers" in check.message for check in found("ok")) == 3


def test_it_tells_whether_the_host_has_ever_run_a_hook(project):
    install(project, "codex")
    notes = " ".join(check.message for check in found("note"))
    assert "has not run a hook" in notes and "/hooks" in notes and "daemon restart" in notes

    Chat(project, "codex").open()

    assert any("Codex last opened" in check.message for check in found("ok"))


def test_a_user_install_is_examined_and_lifts_the_limit_on_subfolders(project):
    install(project, "claude")
    assert any("subfolder" in check.message for check in found("note"))

    for_user("install", "claude")

    assert not any("subfolder" in check.message for check in found("note"))
    (Path.home() / ".claude/skills/mdmem/.mcp.json").unlink()
    [check] = found("broken")
    assert "mdmem install claude --user" in check.message


def test_settings_that_keep_hooks_from_teammates_or_from_running_are_warnings(project):
    install(project, "claude")
    project.write_file(".gitignore", "/.claude/\n")
    project.write_file(".claude/settings.local.json", '{"disableAllHooks": true}')

    turned_off, ignored = (check.message for check in found("warning"))

    assert "disableAllHooks" in turned_off and ".gitignore:1" in ignored


def test_private_notes_that_a_moved_store_left_behind_are_found(project):
    api = Project.create(project.root / "api", git=False)
    api.open().add("Staging is slow on Mondays.", scope="local")
    api.root.rename(project.root / "backend")

    [check] = found("warning", "backend")

    assert check.area == "private" and "--adopt-local" in check.message


def test_a_broken_link_to_git_is_not_taken_for_no_repository(project):
    shutil.rmtree(project.root / ".git")
    project.write_file(".git", "gitdir: ../moved/.git/worktrees/project\n")

    assert [check.area for check in found("broken")] == ["git"]
    assert not any("No repository" in check.message for check in found("note"))


def test_a_missing_included_store_is_only_a_note(tmp_path):
    settings = f'[stores]\ninclude = ["{(tmp_path / "company").as_posix()}"]\n'
    Project(os.environ["MDMEM_HOME"]).write_file("config.toml", settings)

    assert str(tmp_path / "company") in [check.path for check in found("note")]
    assert found("broken") + found("warning") == []
