import json
import os
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from mdmem.cli import parsers
from mdmem.files.keys import KEYS
from tests.support import IS_WINDOWS, MDMEM, posix_only


def on_terminal(project, *arguments, **env):
    pty = pytest.importorskip("pty", reason="Windows has no pseudo-terminals of this kind")
    screen, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "100", **env}
    with subprocess.Popen(
        [*MDMEM, *arguments], cwd=project.root, stdout=terminal, stderr=terminal, env=environment
    ):
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    return shown.decode()


def editor(script):
    join = subprocess.list2cmdline if IS_WINDOWS else shlex.join
    return {"EDITOR": join([sys.executable, "-c", f"import sys, pathlib; {script}"])}


def test_with_no_store_it_says_to_run_init(project):
    project.folder.rmdir()

    assert "Run `mdmem init`" in project.run("search", "cart", status=1).stderr
    project.run("init")
    assert project.json("init")["changes"] == []
    assert project.status() == "?? .memory/README.md\n"


def test_finding_nothing_is_success_and_bad_usage_is_status_2(project):
    assert project.run("search", "cart").stdout == ""
    assert project.json("search", "cart") == []
    assert "Did you mean search?" in project.run("serach", status=2).stderr
    project.run("search", "cart", "--limit", "0", status=2)
    project.run("set", "m", "pinned", status=2)
    project.run(status=2)


def test_a_memory_in_json_has_every_key(project):
    project.write("m", "cart")

    (hit,) = json.loads(project.run("--json", "search", "cart", "--limit", "1", "tax").stdout)

    assert hit.keys() >= {"id", "path", "scope", "text", "problems", "score", *KEYS}
    assert Path(hit["path"]) == project.folder / "m.md"


def test_a_terminal_gets_highlights_and_tables_and_a_pipe_gets_plain_text(project):
    project.write("m", "Deploying needs [bold]staging.")

    assert "\x1b[1;33mDeploying\x1b[0m" in on_terminal(project, "search", "deploy")
    assert "\x1b" not in on_terminal(project, "search", "deploy", NO_COLOR="1")
    table = on_terminal(project, "list", NO_COLOR="1")
    assert table.split()[:4] == ["id", "type", "state", "text"]
    assert "[bold]staging" in table
    assert "\x1b" not in table
    assert project.run("list").stdout == "m\tfact\tuncommitted\tDeploying needs [bold]staging.\n"


def test_a_long_first_index_shows_progress_on_a_terminal(project):
    for number in range(3000):
        project.write(f"m{number}", "cart")

    assert "Indexing" in on_terminal(project, "search", "cart")


def test_a_broken_file_is_reported_with_path_line_and_remedy(project):
    project.write("m", "cart", tags="ci", importance="high")

    for command in (["search", "cart"], ["list"], ["show", "m"], ["stats"]):
        assert (
            "m.md:3: importance: 'high' must be a number from 0 to 1"
            in project.run(*command).stderr
        )


def test_edit_saves_what_the_editor_wrote(project):
    project.write("m", "Old.")

    edited = project.json("edit", "m", env=editor("pathlib.Path(sys.argv[1]).write_text('New.')"))

    assert edited["text"] == project.json("show", "m")["text"] == "New."


@posix_only("it has no such signals")
def test_ctrl_c_in_the_editor_does_not_lose_the_edit(project):
    project.write("m", "Old.")
    script = "import os; pathlib.Path(sys.argv[1]).write_text('New.'); os.kill(os.getppid(), 2)"

    assert project.json("edit", "m", env=editor(script))["text"] == "New."


def test_edit_keeps_both_versions_when_the_file_changed_meanwhile(project, tmp_path):
    path = project.write("m", "Old.")
    script = (
        f"pathlib.Path(sys.argv[1]).write_text('Mine.'); open({str(path)!r}, 'w').write('Theirs.')"
    )

    error = project.run(
        "edit", "m", env={**editor(script), "TMPDIR": str(tmp_path)}, status=1
    ).stderr

    assert path.read_text() == "Theirs."
    assert Path(error.split("kept in ")[1].strip()).read_text() == "Mine."


def test_stats_counts_by_state_and_use(project, store):
    project.write("a", "One.", type="gotcha", tags="ci", created="2026-01-05")
    project.write("b", "Two.", superseded_by="a")
    project.write("c", "Three.", expires="2020-01-01")
    store.record_use("a")

    stats = project.json("stats")

    assert [stats[key] for key in ("total", "live", "expired", "superseded", "uses")] == [
        3,
        1,
        1,
        1,
        1,
    ]
    assert (stats["by_type"], stats["by_month"]) == ({"gotcha": 1}, {"2026-01": 1})


@pytest.mark.parametrize("words", [["--bogus"], ["a.jsonl", "b.jsonl"], ["a.jsonl", "--block"]])
def test_export_reports_bad_usage_as_such(project, words):
    assert "usage: mdmem export" in project.run("export", *words, status=2).stderr


def test_completions_are_a_script_that_bash_accepts(project):
    script = project.run("completions", "bash").stdout

    assert "--supersedes" in script
    subprocess.run(["bash", "-n"], input=script, text=True, check=True)


@pytest.mark.parametrize("name", parsers.COMMANDS)
def test_each_commands_help_has_examples_that_parse(name):
    examples = [line for line in parsers.examples(name).splitlines() if f"mdmem {name}" in line]

    assert examples
    for example in examples:
        words = shlex.split(example.split(f"mdmem {name}")[1], comments=True)
        end = next((at for at, word in enumerate(words) if word in ("|", ">", "<", ">>")), None)
        parsers.command_parser(name).parse_intermixed_args(words[:end])


@pytest.mark.parametrize("watcher", [False, True])
def test_a_search_imports_only_what_it_uses(project, watcher):
    project.write("m", "cart")
    project.run("watch", "start")
    if not watcher:
        project.run("watch", "stop")

    report = project.run("search", "cart", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr

    imported = {line.split("|")[-1].strip() for line in report.splitlines()}
    assert "mdmem.cli.commands.search" in imported
    assert not imported & {"yaml", "rich", "flask", "mcp", "watchdog", "filelock", "subprocess"}
    assert ("mdmem.store" in imported) != watcher
