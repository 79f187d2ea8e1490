import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import MDMEM

pty = pytest.importorskip("pty", reason="Windows has no pseudo-terminals", exc_type=ImportError)


def add(project, change, *flags):
    """`change` is an expression that makes the new text from the template, `t`."""
    script = "import sys, pathlib; p = pathlib.Path(sys.argv[1]); t = p.read_text()"
    script += f"; p.write_text({change})"
    own = {"EDITOR": shlex.join([sys.executable, "-c", script]), "TMPDIR": str(project.root.parent)}
    ends = pty.openpty()
    with open(ends[0]), open(ends[1]) as terminal:
        return subprocess.run(
            [*MDMEM, "add", *flags],
            cwd=project.root,
            env=os.environ | own,
            stdin=terminal,
            capture_output=True,
            text=True,
        )


def test_the_template_has_the_flags_and_what_is_typed_is_saved(project, store):
    change = "t.replace('type: fact', 'type: gotcha\\ntitle: Cents') + 'Prices are in cents.'"

    done = add(project, change, "--tag", "money", "--scope", "local")

    (memory,) = store.list()
    assert done.returncode == 0 and memory.id in done.stdout
    assert (memory.text, memory.title) == ("Prices are in cents.", "Cents")
    assert (memory.type, memory.tags, memory.scope) == ("gotcha", ["money"], "local")


def test_an_untouched_template_saves_nothing(project, store):
    done = add(project, "t")

    assert done.returncode == 1 and "Nothing was saved" in done.stderr
    assert store.list() == [] and list(project.root.parent.glob("mdmem-*")) == []


def test_what_cannot_be_saved_is_kept(project, store):
    done = add(project, "t.replace('0.5', 'very') + 'Long thought.'")

    assert store.list() == [] and "importance" in done.stderr
    assert "Long thought." in Path(done.stderr.split("kept in ")[1].strip()).read_text()


def test_without_a_terminal_it_asks_for_the_text(project):
    assert "give the TEXT" in project.run("add", status=2).stderr
