import os
import shutil

import psutil
import pytest

from mdmem.files.paths import path_of
from tests.lsp.client import Editor
from tests.support import Project, wait_until

FAULTY = (
    "---\r\ntags: [中文]\r\nimportnace: 0.4\r\ntype: gotca\r\n---\r\n\r\n"
    "A page\x0cbreak.\r\n先看🎉👩‍👩‍👧 [[没有这条]] 再说。\r\n"
)
UNDERLINED = [
    ("misspelled-key", "importnace"),
    ("misspelled-type", "gotca"),
    ("dead-link", "[[没有这条]]"),
]


def known(editor, path):
    return [each for each in editor.underlined(path) if each[0] != "invisible-character"]


def test_unsaved_text_is_judged_at_exact_ranges(project, editor):
    path = project.write("m", "Sound.")

    assert known(editor, editor.type(path, FAULTY)) == UNDERLINED
    assert editor.diagnostics(editor.type(path, "Sound again.")) == []
    assert path.read_text() == "Sound.\n"


def test_an_editor_that_counts_bytes_with_a_named_store_behind_a_link(tmp_path):
    real = tmp_path / "real"
    (real / "docs/memory").mkdir(parents=True)
    (real / "docs/memory/other.md").write_text("Other.")
    root = tmp_path / "link"
    try:
        root.symlink_to(real, target_is_directory=True)
    except OSError:  # Windows needs a privilege for links
        root = real
    editor = Editor(root, "--dir", "docs/memory", encoding="utf-8")
    try:
        path = editor.type(root / "docs/memory/new.md", FAULTY + "你好 [[other]]")

        assert known(editor, path) == UNDERLINED
        (place,) = editor.ask("definition", path, "other")
        assert place["uri"] == (root / "docs/memory/other.md").as_uri()
    finally:
        assert editor.stop() == ""


def test_a_conflict_links_to_the_other_file(project, editor):
    other = project.write("other", "The API rate limit is 100 requests a minute.")
    path = editor.type(project.folder / "new.md", "The API rate limit is 500 requests a minute.")

    (found,) = editor.diagnostics(path)

    assert (found["code"], found["severity"]) == ("conflict", 2)
    assert found["relatedInformation"][0]["location"]["uri"] == other.as_uri()


def test_closing_a_file_clears_its_findings(project, editor):
    path = editor.type(project.folder / "new.md", "See [[nothing]].")
    assert editor.diagnostics(path)

    editor.close(path)

    editor.wait_for(lambda: editor.published[path]["diagnostics"] == [])


def test_a_private_memory_is_checked_too(project, store, editor):
    path = store.add("Mine.", scope="local").path

    assert editor.underlined(editor.type(path, "See [[x]].")) == [("dead-link", "[[x]]")]


def test_outside_edits_and_branch_switches_are_followed(project, editor):
    project.write_file("src/cart.py", "def compute_total():\n    return 1\n")
    project.write_file(".memory/config.toml", '[stores]\nsources = ["AGENTS.md"]\n')
    agents = project.write_file("AGENTS.md", "# Cart\n\n🛒 Always call `compute_total()`.\n")
    path = project.write("m", "Totals come from `compute_total()`. See [[tax]].")
    project.commit()
    project.git("switch", "-qc", "other")
    project.write_file("src/cart.py", "def nothing():\n    pass\n")
    project.write("tax", "Tax is added last.")
    project.commit()
    project.git("switch", "-q", "main")
    editor.type(path), editor.type(agents)
    assert editor.underlined(path) == [("dead-link", "[[tax]]")]
    assert editor.underlined(agents) == []

    project.git("switch", "-q", "other")

    gone = [("outdated", "compute_total")]
    editor.wait_for(lambda: editor.underlined(path) == editor.underlined(agents) == gone)
    assert project.status() == ""


def test_it_is_silent_without_a_store_until_there_is_one(tmp_path, editor):
    (tmp_path / "bare").mkdir()
    path = editor.type(tmp_path / "bare/.memory/new.md", "See [[nothing]].")
    editor.notify(
        "textDocument/didOpen",
        textDocument={"uri": "untitled:1", "languageId": "", "version": 1, "text": "[["},
    )

    for feature in ("hover", "definition", "completion", "prepareRename", "codeLens"):
        assert editor.ask(feature, path, "nothing") is None
    assert editor.actions(path) == {}
    assert path not in editor.published
    assert list((tmp_path / "bare").iterdir()) == []

    Project.create(tmp_path / "bare", git=False)
    assert editor.underlined(path) == [("dead-link", "[[nothing]]")]


@pytest.mark.parametrize(
    ("uri", "windows", "path"),
    [
        ("file:///c%3A/My%20Work/%E8%AE%A1.md", True, "c:\\My Work\\计.md"),
        ("file:///C:/a/b.md", True, "C:\\a\\b.md"),
        ("file://server/share/a.md", True, "\\\\server\\share\\a.md"),
        ("file:///home/a%23b;c/%5Bid%5D.md", False, "/home/a#b;c/[id].md"),
        ("file://localhost/c:/a", False, "/c:/a"),
        ("file://server/a", False, None),
        ("file:///a%00", False, None),
        ("git:/a/b.md?ref", False, None),
    ],
)
def test_a_uri_becomes_a_path(uri, windows, path):
    assert path_of(uri, windows=windows) == path


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for git is a shell script")
def test_typing_is_answered_while_git_hangs(project, tmp_path):
    code = project.write_file("src/cart.py", "def compute_total():\n    return 1\n")
    path = project.write("m", "Totals are in cart.py.", paths="[src/*.py]")
    project.write_file(".memory/config.toml", '[stores]\nsources = ["AGENTS.md", "docs/adr"]\n')
    agents = project.write_file("AGENTS.md", "# Cart\n\nCall `compute_total()`.\n")
    project.write_file("docs/adr/cents.md", "# Money is in cents\n\nFloats lose pennies.\n")
    project.commit()
    go_on, git = tmp_path / "go-on", tmp_path / "git"
    noting = f"echo $$ > '{tmp_path}/pid'$$; mv '{tmp_path}/pid'$$ '{tmp_path}/asked-by-'$PPID"
    waiting = f"while [ ! -e '{go_on}' ]; do sleep 0.05; done"
    git.write_text(f"#!/bin/sh\n{noting}\n{waiting}\nexec '{shutil.which('git')}' \"$@\"\n")
    git.chmod(0o755)
    editor = Editor(project.root, env=os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    try:
        editor.type(code), editor.type(agents), editor.type(path)
        asked = tmp_path / f"asked-by-{editor.process.pid}"
        wait_until(asked.exists)

        def is_answered_first():  # a server that waited would first give up on git, and end it
            pid = int(asked.read_text())
            return editor.ask("hover", path, "paths") and psutil.pid_exists(pid)

        wait_until(is_answered_first)

        assert "src/" in editor.complete(path, "---\npaths: [s‸]\n---\n`compute_total()` [[x]]")
        assert editor.underlined(path) == [("stale-path", "s"), ("dead-link", "[[x]]")]
        assert editor.actions(path, "[[x]]")

        go_on.touch()
        assert editor.diagnostics(agents) == []  # only a source gets any
    finally:
        go_on.touch()
        editor.stop()
