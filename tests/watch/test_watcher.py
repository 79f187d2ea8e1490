import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from mdmem.watch import client, control
from tests.support import IS_WINDOWS, MDMEM, posix_only, wait_until, windows_only


def start(project):
    return project.json("watch", "start")["pid"]


def status(project):
    return control.status(str(project.folder))


@pytest.mark.parametrize("watcher", [False, True])
def test_the_very_next_search_sees_each_kind_of_save(project, watcher):
    path = project.write("queue", "Jobs use Redis.")
    project.commit()
    project.git("switch", "-qc", "topic")
    project.git("rm", "-q", path)
    project.write("topic/other", "Jobs use Celery.")
    project.commit()
    project.git("switch", "-q", "main")
    if watcher:
        start(project)

    def jobs():
        before = project.status()
        texts = [hit["text"] for hit in project.json("search", "jobs")]
        assert project.status() == before
        return texts

    assert jobs() == ["Jobs use Redis."]
    path.write_text("Jobs use Kafka.\n")
    assert jobs() == ["Jobs use Kafka."]
    project.write_file(".memory/.queue.md.tmp", "Jobs use Nats.\n").replace(path)
    assert jobs() == ["Jobs use Nats."]
    path.unlink()
    assert jobs() == []
    project.git("switch", "-qf", "topic")
    assert jobs() == ["Jobs use Celery."]
    assert status(project).get("requests") == (5 if watcher else None)


def test_the_watcher_and_the_files_give_identical_results_on_the_callers_clock(project):
    project.write("m", "cart", layer="short", created="2026-01-01", expires="2026-06-01")
    project.run("add", "A private cart.", "--scope", "local")
    clock = {"MDMEM_NOW": "2026-01-15T00:00:00"}
    alone = project.json("search", "cart", "--explain", env=clock)
    start(project)

    assert project.json("search", "cart", "--explain", env=clock) == alone
    assert (len(alone), status(project)["requests"]) == (2, 1)


def test_it_follows_private_memories_and_settings_too(project):
    start(project)

    project.run("add", "Nightjar is mine.", "--scope", "user")
    project.write_file(".memory/config.toml", '[search]\nsynonyms = [["nightjar", "owl"]]')

    assert len(project.found("owl")) == 1


def test_it_does_not_answer_for_another_home(project, tmp_path):
    project.run("add", "My cart.", "--scope", "user")
    start(project)

    assert project.found("cart", env={"MDMEM_HOME": str(tmp_path / "other")}) == []


def test_ten_starts_at_once_leave_one_watcher(project):
    command = [*MDMEM, "watch", "start", "--json"]
    starters = [
        subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE) for _ in range(10)
    ]

    pids = {json.loads(starter.communicate()[0])["pid"] for starter in starters}

    everyone = psutil.process_iter(["cmdline"])
    watchers = {
        each.pid for each in everyone if str(project.folder) in (each.info["cmdline"] or ())
    }
    assert len(pids) == 1
    assert watchers == pids


def test_a_plain_search_starts_nothing(project):
    project.run("search", "cart")

    assert os.listdir(os.environ["MDMEM_RUNTIME_DIR"]) == []


def test_the_socket_is_owner_only_and_stop_removes_it(project):
    start(project)
    address = Path(client.runtime_file(str(project.folder), ".sock"))
    assert stat.S_IMODE(address.stat().st_mode) == 0o600 or IS_WINDOWS  # which has no such bits

    assert project.json("watch", "stop")["stopped"]

    assert not address.exists()
    assert not project.json("watch", "status")["running"]


@pytest.mark.parametrize("blow", ["kill", "suspend"])
def test_a_dead_or_hung_watcher_is_passed_over_and_can_be_replaced(project, blow):
    pid = start(project)
    getattr(psutil.Process(pid), blow)()
    project.write("m", "cart")

    assert project.found("cart") == ["m"]

    project.run("watch", "stop")
    assert start(project) != pid


def test_it_exits_when_idle(project):
    home = Path(os.environ["MDMEM_HOME"])
    home.mkdir()
    start(project)
    (home / "config.toml").write_text("[watch]\nidle_minutes = 0.005\n")
    project.run("search", "cart")

    wait_until(lambda: not status(project)["running"])


def test_it_exits_when_its_project_is_gone(project):
    start(project)

    shutil.rmtree(project.root)

    wait_until(lambda: not status(project)["running"])
    assert not project.root.exists()


@pytest.mark.parametrize("first", [("search", "cart"), ("watch", "start")])
def test_a_watcher_of_another_version_is_replaced(project, first):
    project.write("m", "cart")
    older = "import mdmem; mdmem.__version__ = '0.0.1'; from mdmem.cli.main import run; run()"
    command = [sys.executable, "-c", older, "watch", "--background"]
    with subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE) as old:
        try:
            old.stdout.readline()
            project.run(*first)
            assert old.wait(timeout=20) in (0, signal.SIGTERM if IS_WINDOWS else 0)  # it kills
        finally:
            old.kill()

    assert project.json("watch", "start")["current"]
    assert project.found("cart") == ["m"]


@posix_only("Windows sends Ctrl-C to a whole console, with the tests in it")
def test_the_foreground_watcher_answers_refuses_a_twin_and_stops_on_ctrl_c(project):
    with subprocess.Popen([*MDMEM, "watch"], cwd=project.root, stdout=subprocess.PIPE) as watcher:
        try:
            assert b"Watching" in watcher.stdout.readline()
            assert "has a watcher" in project.run("watch", status=1).stderr
            watcher.send_signal(signal.SIGINT)
            assert watcher.wait(timeout=20) == 0
        finally:
            watcher.kill()


def test_a_bad_request_does_not_end_it(project):
    pid = start(project)
    for request in (b"", b"\xff", b"[]", b'{"request": 1}', b"[" * 100_000):
        client.send(str(project.folder), request, time.monotonic() + 20).close()

    assert client.ask(str(project.folder), {"command": "unknown"}, 10) is None
    assert status(project)["pid"] == pid


def test_the_project_can_be_renamed_and_deleted_while_it_is_watched(project):
    project.write("sub/m", "cart")
    start(project)
    assert project.found("cart") == ["sub/m"]

    moved = project.root.rename(project.root.with_name("moved"))
    shutil.rmtree(moved)

    wait_until(lambda: not status(project)["running"])


def test_it_takes_in_new_files_with_nobody_asking(project):
    start(project)

    project.write("m", "cart")

    # It catches up only after two quiet seconds.
    wait_until(lambda: time.sleep(3) or status(project).get("memories") == 1, 60)


def test_requests_at_once_and_long_ones_are_all_answered(project):
    start(project)
    request = {"command": "status", "padding": "行\n" * 200_000}

    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: client.ask(str(project.folder), request, 60), range(8)))

    assert [reply and reply["memories"] for reply in replies] == [0] * 8


@posix_only("the limit is on the paths of Unix sockets")
def test_a_runtime_folder_too_long_for_a_socket_is_named_and_commands_work(project, tmp_path):
    project.write("m", "cart")
    long = {"MDMEM_RUNTIME_DIR": str(tmp_path / ("long" * 30))}

    assert "a short folder" in project.run("watch", "start", env=long, status=1).stderr
    assert project.found("cart", env=long) == ["m"]


@posix_only("the limit is on the paths of Unix sockets")
def test_the_usual_socket_fits_the_104_bytes_of_macos_for_any_project(monkeypatch):
    monkeypatch.delenv("MDMEM_RUNTIME_DIR")
    monkeypatch.setenv("TMPDIR", "/var/folders/" + "x" * 90)

    assert len(os.fsencode(client.runtime_file("/项目" * 200, ".sock"))) < 104


@windows_only
def test_the_pipe_admits_only_its_user(project):
    import win32file
    import win32security as security

    start(project)
    name = Path(client.runtime_file(str(project.folder), ".sock")).read_text().split()[0]
    pipe = win32file.CreateFile(rf"\\.\pipe\mdmem-{name}", 0xC0000000, 0, None, 3, 0, None)
    rules = security.GetKernelObjectSecurity(pipe, security.DACL_SECURITY_INFORMATION)
    pipe.Close()

    allowed = rules.GetSecurityDescriptorDacl()
    token = security.OpenProcessToken(-1, security.TOKEN_QUERY)
    user = security.GetTokenInformation(token, security.TokenUser)[0]
    assert [allowed.GetAce(n)[2] for n in range(allowed.GetAceCount())] == [user]


@windows_only
def test_a_pipe_that_does_not_know_the_secret_is_told_nothing(project):
    from mdmem.watch.pipes import Listener

    address = Path(client.runtime_file(str(project.folder), ".sock"))
    with closing(Listener(str(address))) as other, ThreadPoolExecutor() as pool:
        address.write_text(f"{address.read_text().split()[0]} the-dead-watchers-secret")
        reply = pool.submit(client.ask, str(project.folder), {"command": "status"}, 20)
        other.settimeout(20)
        with closing(other.accept()[0]) as connection, pytest.raises(BrokenPipeError):
            connection.settimeout(20)
            connection.recv(100)

    assert reply.result() is None
