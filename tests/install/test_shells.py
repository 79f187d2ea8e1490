"""The installed commands, in each shell and with each way of input that a host has."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from mdmem.files.shell import command
from mdmem.hosts import find_host
from mdmem.hosts.settings.hook_entries import handlers
from mdmem.install.doctor import call_hook
from tests.install.commands import doctor, install, run, uninstall
from tests.support import posix_only

pytestmark = posix_only("Wine has neither sh nor PowerShell, so they are run on Linux")

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "copilot": ".github/hooks/mdmem.json",
    "cursor": ".cursor/hooks.json",
    "gemini": ".gemini/settings.json",
}
# Who calls, and whose hooks. Cursor and Copilot also run Claude Code's.
CALLS = [*((host, host) for host in FILES), ("cursor", "claude"), ("copilot", "claude")]
PROMPT = "部署 it's `touch ran` $(touch ran) \"x\" \\ ${HOME} '@"
PAYLOAD = json.dumps({"prompt": PROMPT}, ensure_ascii=False)


@pytest.fixture(params=["sh", "bash", "pwsh"])
def shell(request):
    return shutil.which(request.param) or pytest.skip(
        f"{request.param} is not on PATH. conda-forge has pwsh as `powershell`"
    )


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Where the only `mdmem` on PATH would be."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    return folder / "mdmem"


def script(program, body):
    program.write_text(f"#!/bin/sh\n{body}\n")
    program.chmod(0o755)


def call(project, shell, program, caller, installed, payload=PAYLOAD, cwd=None):
    handler = next(handlers((project.root / FILES[installed]).read_text("utf-8")))
    path = f"{program.parent}{os.pathsep}{os.defpath}"
    variables = {"PATH": path, "CLAUDE_PROJECT_DIR": str(project.root)}
    host = find_host(caller)
    return call_hook(host, shell, handler.fields, payload, cwd or project.root, **variables)


@pytest.mark.parametrize(("caller", "installed"), CALLS)
def test_the_payload_arrives_whole_and_a_fault_blocks_nothing(
    project, shell, program, caller, installed
):
    install(project, installed)

    missing = call(project, shell, program, caller, installed)
    script(program, 'echo "$@"; /bin/cat; exit 2')
    failing = call(project, shell, program, caller, installed)

    assert (missing.returncode, missing.stdout, missing.stderr) == (0, b"", b"")
    assert (failing.returncode, failing.stderr) == (0, b"")
    arguments, payload = failing.stdout.decode().split("\n", 1)
    assert arguments == f"hook --host {installed}"
    assert json.loads(payload.removeprefix("\ufeff")) == {"prompt": PROMPT}
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_store_in_another_place_is_found_from_a_subfolder(project, shell, program, host):
    store = project.write_file("docs/团队 notes/argo.md", "Deploys go through Argo.").parent
    project.folder.rmdir()
    run(project, "install", host, "--dir", store)
    script(program, 'cd "$5" && pwd -P')

    done = call(project, shell, program, host, host, cwd=store.parent)

    assert Path(os.fsdecode(done.stdout).strip()) == store


def test_a_suggested_command_can_be_pasted(tmp_path, shell, program):
    script(program, r"printf '%s\n' " + '"$@"')
    texts = ["don't deploy", "don\u2019t; touch ran", "团队 “笔记”", r"C:\My Work", "$(touch ran)"]
    # No quoting carries this one into both shells, but it must run nothing in either.
    mixed = "$a\u2019; touch ran; \u2018"
    path = f"{program.parent}{os.pathsep}{os.defpath}"

    done = subprocess.run(
        [shell, "-c", command(*texts, mixed)],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
    )

    assert done.stdout.decode().splitlines()[: len(texts)] == texts
    assert not (tmp_path / "ran").exists()


def test_cursor_is_given_a_memory_and_holds_a_call(project, shell, program):
    project.write("迁移", "部署之前必须先运行数据库迁移。", triggers="[make deploy]")
    install(project, "cursor")
    project.run("watch", "start")
    script(program, f'exec {shlex.quote(sys.executable)} -m mdmem "$@"')
    event = {"hook_event_name": "preToolUse", "conversation_id": "c", "tool_name": "Shell"}
    event |= {"workspace_roots": [str(project.root)], "tool_input": {"command": "make deploy"}}

    done = call(project, shell, program, "cursor", "cursor", json.dumps(event))

    assert json.loads(done.stdout)["permission"] == "deny"
    assert "数据库迁移" in json.loads(done.stdout)["agent_message"]


def test_doctor_finds_that_cursors_earlier_command_loses_the_payload(project, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts") + os.pathsep + os.defpath)
    install(project, "cursor")
    file = project.root / FILES["cursor"]
    settings = json.loads(file.read_text("utf-8"))
    for [handler] in settings["hooks"].values():
        handler["command"] = "command -v mdmem >/dev/null 2>&1 && mdmem hook --host cursor || true"
    file.write_text(json.dumps(settings))

    [broken] = (check for check in doctor(project) if check["status"] == "broken")
    assert broken["message"].endswith("Run `mdmem install cursor`.")

    install(project, "cursor")
    assert not any(check["status"] == "broken" for check in doctor(project))
    assert '|| true"' not in file.read_text("utf-8")
    uninstall(project, "cursor")
    assert not file.exists() or "mdmem" not in file.read_text("utf-8")
