"""`mdmem review` on a real pseudo-terminal."""

import os
import select
import shlex
import subprocess
import sys
from contextlib import ExitStack, suppress

import pytest

from mdmem.checks.table import CHECKS
from tests.support import MDMEM, wait_until

termios = pytest.importorskip("termios", reason="Windows has no pseudo-terminals")


class Terminal:
    def __init__(self, project, arguments, env):
        self.keyboard, self.device = os.openpty()
        self.settings = termios.tcgetattr(self.device)
        own = {"NO_COLOR": "1", "COLUMNS": "100", "TMPDIR": str(project.root.parent)}
        self.process = subprocess.Popen(
            [*MDMEM, "review", *arguments],
            cwd=project.root,
            env=os.environ | own | env,
            **dict.fromkeys(("stdin", "stdout", "stderr"), self.device),
        )
        self.screen = self._read()

    def press(self, key):
        """Returns what is printed up to the next question, or to the end."""
        os.write(self.keyboard, key.encode())
        self.screen = self._read()
        return self.screen

    def _read(self):
        output = bytearray()

        def is_waiting():
            has_ended = self.process.poll() is not None
            while select.select([self.keyboard], [], [], 0)[0]:
                output.extend(os.read(self.keyboard, 65536))
            is_raw = not termios.tcgetattr(self.device)[3] & termios.ICANON
            return has_ended or (output.endswith(b"q] ") and is_raw)

        wait_until(is_waiting, 90)
        assert b"Traceback" not in output and b"a bug" not in output, output
        return output.decode().replace("\r\n", "\n")

    @property
    def keys(self):
        return self.screen.rpartition("[")[2].removesuffix("] ").replace(" ", "")

    def close(self):
        with suppress(OSError):
            self.process.kill()
        self.process.wait()
        os.close(self.keyboard)
        os.close(self.device)


@pytest.fixture
def review(project):
    with ExitStack() as stack:

        def start(*arguments, **env):
            terminal = Terminal(project, arguments, env)
            stack.callback(terminal.close)
            return terminal

        yield start


def editor(code):
    """`p` is the file that it is given."""
    script = f"import sys, pathlib; p = pathlib.Path(sys.argv[1]); {code}"
    return shlex.join([sys.executable, "-c", script])


def test_one_pass_edits_keeps_retires_skips_and_shares(project, store, review):
    project.write("deploy", "Deploys are manual.\n\nSee [[runbook]] first.")
    project.write("a-cache", "The cache is per region.", source="agent")
    project.write("b-queue", "任务队列用的是 Redis。", source="agent")
    project.write("endpoint", "Drop the old endpoint.", type="todo")
    private = store.add("Invoices round half to even.", type="decision", scope="local").memory
    terminal = review(EDITOR=editor("p.write_text('Deploys are manual.')"))

    assert "1 of 5" in terminal.screen and "line 3: See [[runbook]] first." in terminal.screen
    assert terminal.keys == "fersq" and "make the dead links plain text" in terminal.screen
    assert "The cache is per region." in terminal.press("e") and terminal.keys == "kersnuq"
    assert "任务队列用的是 Redis。" in terminal.press("k")
    assert "mark it as done" in terminal.press("r")
    assert "promote it to the team" in terminal.press("s")
    assert "That was the last item" in terminal.press("p")
    ending = terminal.press("q")

    assert terminal.process.returncode == 0
    assert store.get("deploy").text == "Deploys are manual." and not store.get("a-cache").is_guess
    assert [each.id for each in store.forgotten()] == ["b-queue"]
    assert store.get(private.id).scope == "team" and store.get("endpoint").is_open_todo
    assert "Kept a-cache\n    changed .memory/a-cache.md" in ending
    assert "mdmem restore team:b-queue" in ending and f"added .memory/{private.id}.md" in ending
    assert "endpoint" not in ending and "1 item still needs a person" in ending


def test_undo_puts_back_every_byte_and_returns_to_the_item(project, store, review):
    project.write("cache", "The cache is per region.", source="agent")
    project.write("endpoint", "Drop the old endpoint.", type="todo")
    private = store.add("Invoices round half to even.", type="decision", scope="local").memory
    project.commit()
    before = private.path.read_bytes()
    terminal = review()

    for key in "rdp":
        terminal.press(key)
    assert project.status() and not private.path.exists()
    for place in ("3 of 3", "2 of 3", "1 of 3"):
        assert place in terminal.press("u")

    assert "u" not in terminal.keys and "Nothing changed" in terminal.press("q")
    assert not project.status() and private.path.read_bytes() == before and not store.forgotten()


def test_either_of_a_pair_is_retired_and_what_that_settles_is_not_shown(project, store, review):
    project.write("old", "The request timeout is 30 seconds.", created="2026-01-01")
    project.write("new", "The request timeout is 60 seconds.", source="agent")
    assert [each.kind for each in store.review()][:2] == ["conflict", "guess"]
    terminal = review()

    assert "30 seconds" in terminal.screen and "60 seconds" in terminal.screen
    assert "guess" in terminal.press("R") and not store.is_live(store.get("old"))
    terminal.press("u")

    assert "guess" not in terminal.press("r") and "2 of" not in terminal.screen
    assert store.is_live(store.get("old")) and not store.is_live(store.get("new"))


def test_a_pair_shows_the_sentences_in_which_it_differs(project, review):
    for id, seconds in (("old", 30), ("new", 60)):
        project.write(id, f"Billing calls the bank. The request timeout is {seconds} seconds.")

    at_fault = review().screen.partition("At fault:")[2]

    assert "only in old: The request timeout is 30 seconds." in at_fault
    assert "only in new: The request timeout is 60 seconds." in at_fault
    assert "Billing" not in at_fault


def test_gone_code_shows_its_sentence_and_commit_and_is_fixed(project, store, review):
    project.write_file("src/cart.py", "def total(items):\n    return sum(items)\n")
    project.write("totals", "Prices are in cents. Totals come\nfrom src/cart.py alone.")
    project.commit()
    project.git("mv", "src/cart.py", "src/basket.py")
    project.commit()
    terminal = review()

    assert "At fault:\n    Totals come from src/cart.py alone." in terminal.screen
    assert project.git("rev-parse", "HEAD")[:9] in terminal.screen
    terminal.press("f")
    assert "from src/basket.py alone" in store.get("totals").text


def test_much_evidence_is_wrapped_and_what_is_left_out_can_be_seen(project, review):
    files = [f"src/part_{number}.py" for number in range(8)]
    for name in files:
        project.write_file(name, f"# {name}\n")
    sentence = "Each order that is paid for by card and then shipped abroad goes through {} once."
    project.write("orders", "\n\n".join(map(sentence.format, files)))
    project.commit()
    project.git("rm", "-q", *files)
    project.commit()
    terminal = review(COLUMNS="60")
    at_fault = terminal.screen.partition("At fault:")[2]

    assert max(map(len, terminal.screen.splitlines())) <= 60
    assert "and then shipped\n    abroad goes through src/part_0.py once." in at_fault
    assert "src/part_7.py" not in at_fault and "… 4 more lines" in at_fault
    assert "src/part_7.py is gone" in terminal.press("v")


def test_a_mistyped_link_is_corrected_and_the_other_stays_to_be_answered(project, store, review):
    project.write("release-runbook", "Tag the commit, then push.")
    project.write("deploy", "Follow [[release-runbok|the steps]], and [[nothing]].")
    terminal = review()

    assert "link to [[release-runbook|the steps]]" in terminal.screen
    assert "1 of 1" in terminal.press("c") and "c" not in terminal.keys
    terminal.press("f")
    assert store.get("deploy").text == "Follow [[release-runbook|the steps]], and nothing."


@pytest.mark.parametrize(("key", "status"), [("\x03", 130), ("\x04", 0)])
def test_leaving_keeps_the_answers_and_restores_the_terminal(project, store, review, key, status):
    project.write("a-cache", "The cache is per region.", source="agent")
    project.write("b-queue", "Jobs are queued in Redis.", source="agent")
    terminal = review()
    terminal.press("k")

    assert "What changed\n  Kept a-cache" in terminal.press(key)
    assert terminal.process.returncode == status
    assert termios.tcgetattr(terminal.device) == terminal.settings
    assert not store.get("a-cache").is_guess and store.get("b-queue").is_guess


def test_a_file_that_changed_meanwhile_is_not_overwritten(project, store, review):
    path = project.write("cache", "The cache is per region.", source="agent")
    meanwhile = f"q = pathlib.Path({str(path)!r}); q.write_text(q.read_text() + 'Theirs.')"
    terminal = review(EDITOR=editor(f"p.write_text('Mine.'); {meanwhile}"))

    project.write("cache", "The cache is per user.", source="agent")
    assert "error:" in terminal.press("r") and "per user" in terminal.screen

    kept = terminal.press("e").partition("kept in ")[2].splitlines()[0]
    assert (project.root / kept).read_text() == "Mine." and "Theirs." in path.read_text()

    terminal.press("k")
    path.write_text("Written later.")
    assert "nothing was undone" in terminal.press("u") and path.read_text() == "Written later."


def test_text_stays_text_and_a_credential_is_not_shown(project, review):
    secret = "ghp_" + "x7Kq2LmZ9pRt4Vw8Yb3Nc6Df1Gh5Js0AeUiO"
    steps = "".join(f"Step {number} is manual.\n" for number in range(12))
    project.write("token", f"[bold]Log in[/bold]\x1b[2J\n{steps}with {secret} today.")
    terminal = review()

    shown = terminal.screen
    assert "Step 11" not in shown and "Step 11" in terminal.press("v")
    assert "│ [bold]Log in[/bold]" in shown and "line 14: with" in shown
    assert "\x1b" not in shown + terminal.screen and secret[4:12] not in shown + terminal.screen


def test_next_skips_a_kind_and_the_pass_ends_by_itself(project, review):
    project.write("a-cache", "The cache is per region.", source="agent")
    project.write("b-queue", "Jobs are queued in Redis.", source="agent")
    project.write("endpoint", "Drop the old endpoint.", type="todo")
    terminal = review()

    assert "3 of 3" in terminal.press("n")
    assert "Nothing changed.\n3 items still need a person." in terminal.press("s")


@pytest.mark.parametrize(("flags", "env"), [(["--all"], {}), ([], {"CLAUDECODE": "1"})])
def test_with_a_flag_or_for_an_agent_it_only_lists(project, review, flags, env):
    project.write("cache", "The cache is per region.", source="agent")

    terminal = review(*flags, **env)

    assert terminal.process.returncode == 0 and "mdmem confirm team:cache" in terminal.screen


def test_the_help_says_what_each_flag_does_for_each_kind(project):
    text = " ".join(project.run("review", "--help").stdout.split())

    assert all(f"{kind} --apply" in text for kind in CHECKS)
    assert "guess --apply confirm that it is true --dismiss move it to the trash" in text
    assert "outdated --apply nothing: use `mdmem verify --fix`" in text
