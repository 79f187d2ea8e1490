"""When the system says no: a right answer or a clear error, and nothing lost."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import filelock
import psutil
import pytest

from mdmem import WriteError
from mdmem.files.writing import Edit, write_all, writing
from mdmem.watch import client
from tests.support import IS_ROOT, MDMEM, Project, posix_only, wait_until

# Root ignores permissions unless it gives up its capabilities.
UNPRIVILEGED = ["setpriv", "--inh-caps=-all", "--bounding-set=-all"] if IS_ROOT else []
OWN_NAMESPACE = ["unshare", "--map-root-user", "--mount"]

pytestmark = posix_only("these faults are made with namespaces, modes and signals")


@pytest.fixture
def limited(project):
    """Runs mdmem as a user whom permissions bind."""
    yield lambda *arguments, **options: project.run(*arguments, under=UNPRIVILEGED, **options)
    subprocess.run(["chmod", "-R", "u+rwX", project.root], check=True)


@pytest.fixture
def namespace(project):
    """Runs a script with mounts and limits of its own. `"$@"` is mdmem."""
    if not shutil.which("unshare") or subprocess.run([*OWN_NAMESPACE, "true"]).returncode:
        pytest.skip("this system has no user namespaces")

    def run(script):
        command = [*OWN_NAMESPACE, "sh", "-c", script, "sh", *MDMEM]
        return subprocess.run(command, cwd=project.root, capture_output=True, text=True)

    return run


def test_on_a_full_disk_writes_fail_clearly_and_reading_goes_on(namespace):
    done = namespace("""
        mkdir disk && mount -t tmpfs -o size=256k disk disk && cd disk && git init -q --template=
        "$@" init > /dev/null 2>&1
        echo "The cart holds fifty items." > .memory/cart.md
        cat /dev/zero > filler 2> /dev/null
        "$@" set cart pinned=true; echo "set $?"
        "$@" add "Another fact."; echo "add $?"
        "$@" add "A private fact." --scope local; echo "private $?"
        "$@" search cart | grep -c fifty
        "$@" context "cart items" | grep -c fifty
        rm filler; cat .memory/cart.md; git status --porcelain -uall
        "$@" set cart pinned=true
    """)

    assert done.stdout.splitlines() == [
        *("set 1", "add 1", "private 1", "1", "1", "The cart holds fifty items."),
        *("?? .memory/README.md", "?? .memory/cart.md", "Set pinned in cart"),
    ]
    assert done.stderr.count("No space left on device") == len(done.stderr.splitlines()) == 3


@pytest.mark.parametrize("watches", [0, 3])
def test_with_the_watch_limit_exhausted_the_watcher_still_sees_every_save(namespace, watches):
    done = namespace(f"""
        echo {watches} > /proc/sys/user/max_inotify_watches
        "$@" watch start > /dev/null
        for word in first second; do
            for folder in a b c; do
                mkdir -p .memory/$folder; echo "cart $word" > .memory/$folder/m.md
            done
            "$@" search cart | grep -c $word
        done
        "$@" watch status --json; "$@" watch stop > /dev/null
    """)

    *counts, status = done.stdout.splitlines()
    assert (counts, done.stderr) == (["3", "3"], "")
    assert (json.loads(status)["requests"], json.loads(status)["events"]) == (2, False)


def test_a_read_only_project_is_searched_silently_and_refuses_writes(project, limited):
    project.write("m", "The cart holds fifty items.")
    subprocess.run(["chmod", "-R", "a-w", project.root], check=True)

    for command in (["search", "cart"], ["context", "cart items"], ["list"], ["show", "m"]):
        done = limited(*command)
        assert ("fifty" in done.stdout, done.stderr) == (True, "")
    for command in (["add", "New."], ["set", "m", "pinned=true"], ["forget", "m"]):
        assert "Permission denied" in limited(*command, status=1).stderr


@pytest.mark.parametrize("mode", [0o500, 0o000])
def test_a_denied_private_write_never_lands_in_the_team(project, limited, mode):
    project.write("m", "cart")
    project.commit()
    (project.root / ".git" / "mdmem").mkdir(mode)

    for command in (["add", "Mine.", "--scope", "local"], ["forget", "m"]):
        assert "Permission denied" in limited(*command, status=1).stderr

    assert project.status() == ""
    assert limited("search", "cart").stderr == ""


@pytest.mark.parametrize("denied", ["locked/m.md", "locked"])
def test_an_unreadable_file_is_reported_and_comes_back_when_it_is_readable(
    project, limited, denied
):
    project.write("open", "cart")
    project.write("locked/m", "cart")
    (project.folder / denied).chmod(0)

    done = limited("search", "cart", "--json")

    assert [hit["id"] for hit in json.loads(done.stdout)] == ["open"]
    assert f"{denied}:1: cannot be read (Permission denied)" in done.stderr
    (project.folder / denied).chmod(0o700)
    assert len(json.loads(limited("search", "cart", "--json").stdout)) == 2


def test_a_denied_socket_is_passed_over_silently(project, limited):
    project.write("m", "cart")
    project.run("watch", "start")
    Path(client.runtime_file(str(project.folder), ".sock")).chmod(0)

    done = limited("search", "cart")

    assert ("cart" in done.stdout, done.stderr) == (True, "")
    Path(client.runtime_file(str(project.folder), ".sock")).chmod(0o600)
    assert project.json("watch", "status")["requests"] == 0


def test_a_socket_folder_that_others_can_enter_is_not_used(project):
    Path(client.runtime_folder()).chmod(0o777)

    assert "not yours alone" in project.run("watch", "start", status=1).stderr
    project.run("search", "cart")


@pytest.mark.parametrize("command", [["list"], ["list", "--json"], ["search", "cart"], ["export"]])
def test_a_closed_pipe_ends_the_output_quietly(project, command):
    project.write("m", "cart")
    reader, writer = os.pipe()
    os.close(reader)

    done = subprocess.run(
        [*MDMEM, *command], cwd=project.root, stdout=writer, stderr=subprocess.PIPE
    )

    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("redirection", ["| true", "2>&1 | true", ">&-", ">&- 2>&- <&-"])
@pytest.mark.parametrize(("command", "status"), [("check", 1), ("doctor", 1), ("search cart", 0)])
def test_a_command_keeps_its_status_when_nobody_reads(project, command, status, redirection):
    for number in range(100):
        project.write(f"m{number}", f"cart {number}", confidence="high")
    script = ["bash", "-c", f'set -o pipefail; "$@" {command} {redirection}', "-", *MDMEM]

    done = subprocess.run(script, cwd=project.root, capture_output=True)

    assert (done.returncode, b"bug" in done.stderr) == (status, False)


@pytest.mark.parametrize("deleted", [".state", ".state/lock"])
@pytest.mark.parametrize("action", ["replace", "remove"])
def test_a_writer_whose_lock_was_deleted_changes_nothing(project, deleted, action):
    path = project.write("m", "old")
    locations = project.open().locations

    with pytest.raises(WriteError, match="was deleted"), writing(locations, "team") as first:
        subprocess.run(["rm", "-r", project.folder / deleted], check=True)
        with writing(locations, "team"):
            edit = Edit(path, b"old\n", b"lost" if action == "replace" else None)
            write_all([edit], lambda _: first)

    assert path.read_bytes() == b"old\n"
    project.run("set", "m", "pinned=true")
    assert list(project.folder.glob(".state/drafts-*")) == []


def test_a_read_only_file_is_not_replaced(project, limited):
    files = [project.write("m", "cart", pinned=True), project.write_file("AGENTS.md", "Mine.\n")]
    project.commit()
    for file in files:
        file.chmod(0o444)

    for command in (["set", "m", "pinned=false"], ["export", "--block"]):
        assert "Permission denied" in limited(*command, status=1).stderr
    assert project.status() == ""


def test_an_export_that_lacks_a_memory_fails(project, limited):
    project.write("open", "cart")
    project.write("locked", "cart").chmod(0)

    done = limited("export", status=1)

    assert json.loads(done.stdout)["id"] == "open"
    assert "lacks 1 memory" in done.stderr


def test_settings_that_cannot_be_read_are_not_taken_for_uninstalled(project, limited):
    project.run("install", "claude")
    (project.root / ".claude" / "settings.json").chmod(0)

    assert "settings.json" in limited("uninstall", "claude", status=1).stderr
    checks = json.loads(limited("doctor", "--json", status=1).stdout)
    assert [each["area"] for each in checks if each["status"] == "broken"] == ["claude"]
    assert any("Not installed: codex" in each["message"] for each in checks)
    assert (project.root / ".mcp.json").exists()


def test_ctrl_c_while_waiting_for_the_lock_is_quiet_and_writes_nothing(project):
    project.run("init")
    project.commit()
    with (
        filelock.FileLock(project.folder / ".state" / "lock"),
        subprocess.Popen(
            [*MDMEM, "add", "New."], cwd=project.root, stderr=subprocess.PIPE
        ) as adder,
    ):
        # Only a process that polls for the lock yields the processor this often.
        wait_until(lambda: psutil.Process(adder.pid).num_ctx_switches().voluntary > 100)
        adder.send_signal(signal.SIGINT)
        assert (adder.wait(), adder.stderr.read()) == (130, b"")

    assert project.status() == ""


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere file names are always Unicode")
def test_a_python_that_is_forced_to_ascii_is_named_as_the_cause(project):
    done = project.run("search", "退款", env={"LC_ALL": "C", "PYTHONUTF8": "0"}, status=1)

    assert "PYTHONUTF8" in done.stderr


@pytest.mark.parametrize("watcher", [False, True])
def test_chinese_works_in_the_c_locale(project, watcher):
    env = {"LANG": "C", "LC_ALL": "C"}
    if watcher:
        project.run("watch", "start", env=env)

    added = project.json("add", "退款原路退回", "--tag", "支付", env=env)["memory"]
    project.run("add", "-", input="订单备注", env=env)

    assert (added["tags"], project.found("退款", env=env)) == (["支付"], [added["id"]])
    assert "订单备注" in project.run("list", env=env).stdout
    assert project.found("退款") == [added["id"]]


def test_very_long_paths_with_spaces_and_chinese(tmp_path):
    depth = 6 if os.pathconf(tmp_path, "PC_PATH_MAX") > 1024 else 3
    project = Project.create(tmp_path.joinpath(*["我的 项目 " + "long name " * 15 + "!"] * depth))
    id = "子 目录/" + "很长 的名字" * 12
    project.write(id, "cart")
    project.commit()
    project.run("watch", "start")

    project.run("set", id, "pinned=true")
    project.run("forget", id)
    project.run("restore", id)

    assert project.found("cart") == [id]
    assert project.json("watch", "status")["requests"] == 1
    assert project.json("show", id)["review_state"] == "uncommitted"
    project.run("check")


@pytest.mark.parametrize("command", ["list", "restore", "review", "stats"])
def test_a_scope_that_cannot_be_read_is_never_passed_off_as_empty(project, limited, command):
    project.open().add("My token is in the keychain.", scope="local")
    (project.root / ".git/mdmem").chmod(0)

    assert "The local scope cannot be read" in limited(command).stderr


def test_check_fails_on_a_store_that_cannot_be_read(project, limited):
    project.write("cart", "The cart holds fifty items.")
    project.folder.chmod(0)

    assert ".local" not in limited("check", status=1).stderr
