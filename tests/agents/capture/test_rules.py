import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from mdmem.agents.capture.rules import LONGEST_PROMPT, Finding, findings
from mdmem.agents.capture.turns import Turn

DATA = Path(__file__).parents[2] / "data"
BLOCK = (
    "Memories of this project:\n"
    "- (convention) Always install with uv. [always-install-k3f9]\n"
    "- (decision) We decided on Postgres for the queue. [postgres-a1b2]"
)


def said(prompt, after=""):
    return findings([Turn("assistant", after), Turn("user", prompt)])


def texts(prompt, after=""):
    return [finding.text for finding in said(prompt, after)]


def is_right(case, found):
    layers = {"short" if finding.kind in ("decision", "todo") else "long" for finding in found}
    text = " ".join(finding.text for finding in found).lower()
    return layers == {case["expect"]} and all(word.lower() in text for word in case["contains"])


@pytest.mark.parametrize("name", ["capture.jsonl", "capture-more.jsonl"])
def test_precision_and_recall_on_model_labelled_conversations(name):
    cases = [json.loads(line) for line in (DATA / name).read_text("utf-8").splitlines()]
    results = [(case, findings([Turn(**turn) for turn in case["turns"]])) for case in cases]

    right = sum(is_right(case, found) for case, found in results)

    assert right / sum(bool(found) for _, found in results) >= 0.95
    assert right / sum(case["expect"] != "none" for case in cases) >= 0.85


@pytest.mark.parametrize(
    ("prompt", "text", "kind", "memory_type", "personal"),
    [
        ("remember that the API is on port 81", "The API is on port 81.", "request", "fact", False),
        ("Remember: the build fails on ARM", "The build fails on ARM.", "request", "gotcha", False),
        ("Remember I prefer tabs", "I prefer tabs.", "request", "preference", True),
        ("记住，我叫小林", "我叫小林。", "request", "preference", True),
        ("Use uv from now on.", "Use uv.", "instruction", "convention", False),
        ("以后请求体都用 JSON", "请求体都用 JSON。", "instruction", "convention", False),
        ("no ORMs from now on", "No ORMs.", "instruction", "convention", False),
        ("Decision: we keep REST", "We keep REST.", "decision", "decision", False),
        ("TODO: add retries to sync", "Add retries to sync.", "todo", "todo", False),
    ],
)
def test_a_finding_loses_its_trigger_and_gains_a_type(prompt, text, kind, memory_type, personal):
    assert said(prompt) == [Finding(text, kind, memory_type, personal, 1)]


def test_a_confirmed_question_becomes_a_statement():
    [finding] = said("yes", after="Should we make it a rule that every job has a timeout?")
    assert (finding.text, finding.kind) == ("Every job has a timeout.", "confirmed")


def test_a_yes_confirms_only_what_was_said_just_before():
    proposal = Turn("assistant", "Should we always pin versions?")
    assert findings([proposal, Turn("assistant", ""), Turn("user", "yes")]) == []


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_each_item_of_a_list_is_one_fact(line_end):
    prompt = "\ufeffRemember：\n- we ship on Mondays\n- the CDN is Fastly\n\nNow fix the build."
    assert texts(prompt.replace("\n", line_end)) == ["We ship on Mondays.", "The CDN is Fastly."]


def test_a_pronoun_brings_the_sentence_that_explains_it():
    assert texts("api.ts is generated. Never edit it.") == ["api.ts is generated. Never edit it."]
    assert texts("Never edit it.") == []


def test_quotations_and_code_come_through_unchanged():
    assert texts('Remember: run `a;  b?` with "maybe, 对"') == ['Run `a;  b?` with "maybe, 对".']


@pytest.mark.parametrize("block", [BLOCK, f"<mdmem-memories>\n{BLOCK}\n</mdmem-memories>"])
def test_injected_memories_are_not_captured_again(block):
    assert texts(f"{block}\nRemember: we ship on Mondays") == ["We ship on Mondays."]
    assert texts("yes, remember that", after=block) == []


def test_the_assistant_alone_establishes_nothing():
    assert findings([Turn("assistant", "Remember: we decided to always use Redis.")]) == []


def test_a_prompt_past_the_limit_is_taken_for_a_pasted_document():
    assert said("Always use uv.\n" + "x" * LONGEST_PROMPT) == []


def test_a_prompt_with_no_trigger_compiles_no_pattern():
    script = (
        "import re\n"
        "from mdmem.agents.capture.rules import Turn, findings\n"
        "re.compile = None\n"
        "assert findings([Turn('assistant', 'Done.'), Turn('user', 'fix the build')]) == []"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


PIECES = [
    *("remember", "Remember that.", "from now on", "always use", "we decided", "yes", "TODO", "it"),
    *("记住", "以后都", "决定用", "好的", "建议", "，", "。", "should we", "a rule", "\ud83d"),
    *(" ", " ", ": ", ", ", ". ", "?", "; ", "\n", "\n- ", "```", "`", '"', "<a>", "\U000f0041"),
]
messages = st.lists(st.sampled_from(PIECES) | st.text(max_size=6), max_size=25).map("".join)


@seed(1)
@settings(max_examples=400, deadline=None, database=None)
@given(messages, messages)
def test_any_exchange_gives_only_one_line_statements(message, prompt):
    for finding in said(prompt, after=message):
        assert finding.turn == 1
        assert finding.text.endswith((".", "。"))
        assert "\n" not in finding.text
