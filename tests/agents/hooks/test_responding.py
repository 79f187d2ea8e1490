import os
import time

import pytest

from mdmem.agents.hooks.delivery import claimed_output
from tests.agents.hooks.chat import Chat

RELATED = "which test runner do the unit tests use, Vitest or Jest?"


@pytest.fixture
def chat(project):
    project.write("vitest", "Unit tests run on Vitest, not Jest.")
    project.write("auth", "Sessions are signed with rotating keys.", paths="[src/auth/]")
    return Chat(project)


def test_resuming_keeps_what_was_seen_and_clearing_does_not(chat):
    assert "[vitest]" in chat.say(RELATED).context
    chat.open("resume")
    assert not chat.say(RELATED)
    chat.open("clear")
    assert "[vitest]" in chat.say(RELATED).context


def test_conversations_and_subagents_each_get_a_memory_once(chat, project):
    read = {"tool_name": "Read", "tool_input": {"file_path": "src/auth/keys.py"}}
    for each, fields in ((chat, {}), (chat, {"agent_id": "a1"}), (Chat(project, session="b"), {})):
        assert "[auth]" in each.send("PostToolUse", **read, **fields).context
        assert not each.send("PostToolUse", **read, **fields)


def test_a_corrected_memory_is_given_again(chat, project):
    chat.say(RELATED)
    project.write("vitest", "Unit tests run on Vitest 4, not Jest.")
    assert "Vitest 4" in chat.say(RELATED).context


def test_the_end_of_compaction_does_not_undo_the_new_opening(chat, project):
    project.write("vitest", "Unit tests run on Vitest, not Jest.", pinned="true")
    assert "[vitest]" in chat.open().context
    assert "[vitest]" in chat.compact().context
    chat.send("PostCompact", trigger="auto", compact_summary="")
    assert not chat.say(RELATED)


def test_an_answer_that_never_arrived_counts_as_neither_given_nor_told(chat, project):
    prompt = f"Remember: invoices are numbered per tenant.\n\n{RELATED}"
    chat.answer(chat.payload("UserPromptSubmit", prompt=prompt))

    output = chat.say(prompt)

    assert "[vitest]" in output.context and "invoices" not in output.context
    assert output.message.count("Saved for the team") == 1
    assert len(list(project.folder.glob("invoices*"))) == 1


def test_a_request_that_waited_too_long_does_nothing(chat, project):
    payload = chat.payload("UserPromptSubmit", prompt="Remember: invoices are numbered per tenant.")
    assert chat.answer(payload, seconds=-1) == {}
    assert not list(project.folder.glob("invoices*"))


def test_parallel_tool_calls_give_a_memory_once(chat):
    payload = chat.payload("PostToolUse", tool_name="Read", tool_input={"file_path": "src/auth/a"})
    answers = [chat.answer(payload) for _ in range(3)]
    assert [bool(claimed_output("PostToolUse", each)) for each in answers] == [True, False, False]


def test_a_machine_written_prompt_gets_neither_recall_nor_capture(chat, project):
    prompt = f"<task-notification>Remember: deploys need two approvals. {RELATED}"
    assert not chat.say(prompt)
    assert not chat.reply("Noted.")
    assert len(project.open().list()) == 2


@pytest.mark.parametrize("session", ["../../../../escape", "/etc/x", "a\0b\nc: d", "x" * 9000])
def test_any_session_id_stays_inside_the_private_folder(chat, project, session):
    chat = Chat(project, session=session, transcript=False)
    before = set(project.root.parent.rglob("*"))
    assert "Saved privately" in chat.say("From now on always squash before merging.").message
    made = set(project.root.parent.rglob("*")) - before
    own = (project.root / ".git/mdmem", project.folder / ".state")
    assert all(path.is_relative_to(own[0]) or path.is_relative_to(own[1]) for path in made)


def test_old_conversations_are_pruned_and_a_damaged_state_starts_afresh(chat, project):
    chat.say(RELATED)
    [old] = (project.root / ".git/mdmem/conversations").iterdir()
    (old / "state.json").write_text('{"progress": 3')
    assert "Saved" in chat.say("Remember: invoices are numbered per tenant.").message
    os.utime(old, (time.time() - 40 * 86400,) * 2)
    Chat(project, session="later").open()
    assert not old.exists()


def test_without_a_private_folder_recall_works_and_nothing_reaches_the_team(chat, project):
    project.commit()
    (project.root / ".git/mdmem").write_text("in the way")
    assert "[vitest]" in chat.say(RELATED).context
    assert "Not saved" in chat.say("From now on always squash before merging.").message
    chat.reply("Understood.")
    assert project.status() == ""
