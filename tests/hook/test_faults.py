"""The hook as a process: whatever happens, it exits 0 and prints what the host accepts."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from mdmem.files.writing import writing
from mdmem.watch import autostart, control
from mdmem.watch.fault_log import log_fault, recent_faults
from tests.hook.chat import Chat, checked
from tests.support import IS_WINE, MDMEM, posix_only, wait_until

RELATED = "which test runner do the unit tests use, Vitest or Jest?"
RULE = "Remember for the team: invoices are numbered per tenant."


class ProcessChat(Chat):
    def deliver(self, payload):
        done = self.project.run("hook", "--host", self.host, input=json.dumps(payload))
        assert done.stderr == ""
        return json.loads(done.stdout or "{}")


@pytest.fixture
def chat(project):
    project.write("vitest", "Unit tests run on Vitest, not Jest.")
    return ProcessChat(project)


def faults(project):
    return "\n".join(recent_faults(str(project.folder)))


def watcher(project):
    return control.start(str(project.folder))["pid"]


@pytest.mark.parametrize("sent", [b"", b"secret words", b"[1]", b"{}", b"\xff{}", b"[" * 99_999])
def test_bad_input_is_silent_and_logged_without_its_text(project, sent):
    done = subprocess.run(
        [*MDMEM, "hook"], cwd=project.root, input=sent, capture_output=True, timeout=60
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert "input" in faults(project) and "secret" not in faults(project)


@pytest.mark.parametrize("flags", [["--host"], ["--host", "vim"], ["--what"], ["--dir", "gone"]])
def test_bad_flags_are_silent_and_logged(chat, project, flags):
    done = project.run("hook", *flags, input=json.dumps(chat.payload("SessionStart")))
    assert done.stdout + done.stderr == ""
    assert "Run `mdmem" in faults(project)


def test_with_no_store_or_another_host_it_does_nothing(chat, project, tmp_path):
    assert not chat.say(RULE, cwd=str(tmp_path))
    assert not chat.say(RULE, cursor_version="3.0")
    assert not chat.deliver({"hookEventName": "UserPromptSubmit", "prompt": RULE})
    assert not chat.send("SomethingNew")
    assert os.listdir(os.environ["MDMEM_RUNTIME_DIR"]) == []
    assert os.listdir(project.folder) == ["vitest.md"]


@pytest.mark.parametrize("is_whole", [True, False])
def test_input_that_never_closes_does_not_hang_it(chat, project, is_whole):
    watcher(project)
    sent = json.dumps(chat.payload("UserPromptSubmit", prompt=RELATED)).encode()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*MDMEM, "hook"], cwd=project.root, **pipes) as hook:
        hook.stdin.write(b"\xef\xbb\xbf" * 2 + sent + b"\r\n" if is_whole else sent[:-1])
        hook.stdin.flush()
        assert hook.wait(timeout=30) == 0
        assert (b"[vitest]" in hook.stdout.read()) == is_whole
    assert ("gave up" in faults(project)) != is_whole


def test_broken_settings_held_locks_and_odd_prompts_do_not_cost_the_recall(chat, project):
    watcher(project)
    locations = project.open().locations
    with writing(locations, "team"), writing(locations, "local"):
        assert "[vitest]" in chat.say(f"{RULE}\n\n{RELATED}").context
    assert "Saved for the team" in chat.reply("On Vitest.").message

    project.write_file(".memory/config.toml", "[ranking")
    chat.compact()
    assert "[vitest]" in chat.say(f"{RELATED} \ud83d\n" + " " * 10_000_000).context
    assert not chat.send("UserPromptSubmit", prompt=[1], session_id={}, transcript_path=7)
    assert "config.toml" in faults(project)


@posix_only("the slow git is a shell script")
def test_a_slow_git_does_not_cost_the_recall(chat, project, tmp_path, monkeypatch):
    slow, git = tmp_path / "slow", tmp_path / "git"
    git.write_text(f"#!/bin/sh\n[ -e '{slow}' ] && sleep 2\nexec '{shutil.which('git')}' \"$@\"\n")
    git.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    watcher(project)
    slow.touch()

    given = chat.say(RELATED).context

    slow.unlink()
    assert "[vitest]" in given


def test_a_stopped_watcher_neither_hangs_it_nor_saves_twice_on_waking(chat, project):
    pid = watcher(project)
    psutil.Process(pid).suspend()
    try:
        first = chat.say(f"{RULE}\n\n{RELATED}")
    finally:
        psutil.Process(pid).resume()
    outputs = [first, chat.reply("Noted."), chat.say(RELATED)]

    assert "did not answer" in faults(project)
    assert sum("[vitest]" in output.context for output in outputs) == 1
    assert sum("Saved for the team" in output.message for output in outputs) == 1
    assert len(list(project.folder.glob("invoices*"))) == 1


def test_a_hung_watcher_is_replaced(chat, project):
    pid = watcher(project)
    psutil.Process(pid).suspend()

    chat.say(RELATED)

    wait_until(lambda: "was replaced" in faults(project), 60)
    wait_until(lambda: control.status(str(project.folder))["answering"])
    assert control.status(str(project.folder))["pid"] != pid


def test_of_hooks_that_run_at_once_only_one_starts_a_watcher(chat, project):
    with autostart.starting(str(project.folder), is_silent=False):
        wait_until(lambda: control.status(str(project.folder))["answering"])
        project.run("watch", "stop")
        [launched] = Path(os.environ["MDMEM_RUNTIME_DIR"]).glob("*.launch")
        launched.unlink()
        chat.say(RELATED)
        assert not launched.exists()
    chat.say(RELATED)
    assert launched.exists()


def test_a_big_first_index_is_built_by_the_watcher_that_the_hook_starts(chat, project):
    # Wine is six times slower with files, and Windows's watcher reads all stats for each answer.
    for number in range(1000 if IS_WINE else 6000):
        project.write(f"bulk/{number}", f"Service s{number} listens on {number}.", tags="[ports]")
    first = chat.say(RULE)
    wait_until(lambda: control.status(str(project.folder))["answering"], 120)

    assert "Saved for the team" in first.message + chat.reply("Noted.").message
    assert "[vitest]" in chat.say(RELATED).context


def test_a_probe_answers_but_records_and_starts_nothing(chat, project, tmp_path):
    project.write("pin", "Releases are cut on Tuesdays.", pinned="true")
    project.run("verify")  # or else a slow git leaves that cache to a background process
    for cwd in (project.root, tmp_path):
        sent = json.dumps(chat.payload("SessionStart", cwd=str(cwd)))
        done = project.run("hook", input=sent, env={"MDMEM_HOOK_PROBE": "1"})
        assert ("[pin]" in checked(json.loads(done.stdout), "SessionStart").context) == (
            cwd == project.root
        )
    assert os.listdir(os.environ["MDMEM_RUNTIME_DIR"]) == []
    assert project.open().details("pin").uses == 0
    assert not (project.root / ".git/mdmem/conversations").exists()


def test_with_a_watcher_it_imports_nothing_slow(chat, project):
    watcher(project)
    script = "import sys; before = set(sys.modules); from mdmem.cli.main import main; "
    script += "main(['hook']); print(*set(sys.modules) - before, file=sys.stderr)"
    sent = json.dumps(chat.payload("UserPromptSubmit", prompt=RELATED))
    done = subprocess.run(
        [sys.executable, "-c", script], input=sent, capture_output=True, text=True
    )
    assert "[vitest]" in done.stdout
    slow = {"argparse", "typing", "pathlib", "socket", "subprocess", "threading", "mdmem.store"}
    assert not slow & set(done.stderr.split())


def test_the_log_is_bounded_and_a_repeated_fault_keeps_one_line(project):
    for number in [*range(50), 49, 49]:
        log_fault(str(project.folder), f"Fault {number}")
    lines = recent_faults(str(project.folder))
    assert len(lines) == 20 and sum(line.endswith("Fault 49") for line in lines) == 1


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot", "cursor", "opencode"])
def test_mdmem_off_ends_the_hook_before_it_loads_anything(chat, project, host):
    sent = json.dumps(chat.payload("UserPromptSubmit") | {"prompt": RULE})
    env = {"MDMEM_OFF": "1", "PYTHONPROFILEIMPORTTIME": "1"}
    done = project.run("hook", "--host", host, input=sent, env=env)
    assert done.stdout == "" and "mdmem.cli.main" in done.stderr
    assert "mdmem.hook" not in done.stderr and "mdmem.store" not in done.stderr
