import json
import subprocess
import sys

import pytest

from mdmem.capture.hints import COMMAND_HINT, PROMPT_HINT, WEIGHED, WEIGHTS, save_hint
from tests.hook.chat import Chat

CORRECTION = "why by hand? we have a script for that"


@pytest.mark.parametrize(
    "prompt",
    [
        CORRECTION,
        "Add the endpoint. We should never log request bodies, by the way.",
        "no, don't mock the database",
        "add this to AGENTS.md",
        "Let's go with SQLite for the offline cache.",
        "你别改公共接口啊",
        "不是說了不要用 any 嗎",
        "请用中文回答",
        "make sure to run the tests after making changes",
        "Recuerda que usamos pnpm",
    ],
)
def test_a_correction_preference_decision_or_wish_to_record_gets_a_hint(prompt):
    assert save_hint(prompt) == PROMPT_HINT


@pytest.mark.parametrize(
    "prompt",
    [
        "go ahead",
        "why does the build fail?",
        "It always returns null on the second call.",
        "帮我看看这个报错",
        "it should be blue but it is still red, why?",
        "what is this\n```\n# never use eval\n```",
        'rename the button to "Always ask"',
        "<system-reminder>Always use the todo tool</system-reminder>list the files",
        "Don't remember this: we decided to drop Acme.",
        "fix it <private>we decided to drop Acme</private>",
    ],
)
def test_other_prompts_get_none(prompt):
    assert save_hint(prompt) is None


def test_every_weighed_pattern_has_a_fitted_weight():
    assert list(WEIGHTS) == list(WEIGHED)


def test_a_weighed_pattern_counts_for_less_in_a_long_prompt():
    assert save_hint("Use the blue icon.")
    assert not save_hint("Use the blue icon. " + "The page has a header and a footer. " * 9)


def test_a_hint_loads_no_rule_that_saves():
    script = "import sys, mdmem.capture.hints; assert 'mdmem.capture.findings' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_no_ten_prompts_in_a_row_get_more_than_three_hints(project):
    chat = Chat(project)
    hints = [chat.say(f"{CORRECTION} {n}").context for n in range(20)]
    assert [number for number, hint in enumerate(hints) if hint] == [0, 1, 2, 10, 11, 12]
    assert Chat(project, session="second").say(CORRECTION).context == PROMPT_HINT


def test_no_hint_for_what_was_saved_or_in_a_subagent_or_as_a_turn_ends(project):
    chat = Chat(project)
    output = chat.say("From now on always squash before merging.")
    assert "Saved" in output.message and not output.context
    assert PROMPT_HINT not in chat.say(CORRECTION, agent_id="helper").context
    assert not Chat(project, session="second").send("Stop", prompt=CORRECTION)


def test_the_agent_is_not_asked_to_save_a_credential(project):
    assert not Chat(project).say("Remember: the db password is " + "hunter2x").context


def test_capture_that_is_off_gives_no_hint(project):
    project.write_file(".memory/config.toml", '[capture]\nmode = "off"')
    assert not Chat(project).say(CORRECTION)


@pytest.mark.parametrize(
    ("commands", "hinted"),
    [
        (["!npm test", "!npm test", "ls", "cd web && TZ=UTC npm test --ci | tail"], [3]),
        (["!npm test", "npm test", "!npm test", "npm test"], []),
        (["!npm test", "!npm test", "npm run lint"], []),
        (["!grep x a", "!grep x a", "grep x a"], []),
        (["!make", "!make", "make"] * 2, [2]),
    ],
)
def test_a_command_that_failed_repeatedly_and_now_passes_gets_one_hint(project, commands, hinted):
    chat = Chat(project)
    results = [chat.run(c.lstrip("!"), "Exit code 1" if c[0] == "!" else None) for c in commands]
    assert [n for n, result in enumerate(results) if result.context == COMMAND_HINT] == hinted


def test_state_from_before_hints_still_loads(project, store):
    finding = ["Invoices are numbered per tenant.", "request", "fact", False, 1]
    progress = ["Fix the totals.", ["Totals now use Decimal."], ["cart.py"], [], [], [], 1, 30, [7]]
    state = {"progress": progress, "pending": {"invoices-a1b2": finding}, "handled": []}
    state |= {"summaries": [], "is_answering": True, "reply": ""}
    chat = Chat(project)
    chat.open()
    [folder] = (store.locations.private / "conversations").iterdir()
    (folder / "state.json").write_text(json.dumps(state))

    assert "Saved" in chat.send("Stop").message
    assert store.get("invoices-a1b2").text == finding[0]
    assert "Totals now use Decimal." in store.list(type="summary")[0].text
