import json
import os
import time

import pytest

from mdmem.recall.block import CLOSING_TAG
from tests.hook.chat import Chat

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


def test_resuming_into_a_compaction_gives_one_opening(chat, project):
    project.write("pin", "Releases are cut on Tuesdays.", pinned="true")
    chat.open()
    chat.send("PreCompact", trigger="auto")

    assert "[pin]" in chat.open("resume").context and not chat.open("compact")
    assert "[pin]" in chat.open("compact").context, "a later one, whose PreCompact was missed"


def test_an_answer_that_never_arrived_counts_as_neither_given_nor_told(chat, project):
    prompt = f"Remember for the team: invoices are numbered per tenant.\n\n{RELATED}"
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
    assert [bool(chat.claim(payload, each)) for each in answers] == [True, False, False]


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
    assert (
        "may not have been saved" in chat.say("From now on always squash before merging.").message
    )
    chat.reply("Understood.")
    assert project.status() == ""


def test_parallel_tool_calls_that_share_some_memories_give_each_once(chat, project):
    project.write("python", "Modules have type hints.", paths='["*.py"]')
    project.write("billing", "Money is in cents.", paths="[src/billing/]")
    reads = [{"file_path": f"src/{folder}/a.py"} for folder in ("auth", "billing")]
    payloads = [chat.payload("PostToolUse", tool_name="Read", tool_input=read) for read in reads]
    answers = [chat.answer(payload) for payload in payloads]

    first, second = (chat.claim(payloads[0], each).context for each in answers)

    assert "[auth]" in first and "[python]" in first
    assert second.splitlines()[2:] == ["- (fact) Money is in cents. [billing]", CLOSING_TAG]


@pytest.mark.parametrize(
    "prompt",
    [
        "tidy @src/auth/k.py",
        "what is wrong in `src/auth/k.py:12`?",
        "look at src/auth/k.py.",
        "看一下@src/auth/k.py这个文件",
        "整理 @src/auth/说明.md，谢谢",
        'tidy @"src/auth/old k.py"',
    ],
)
def test_a_file_that_the_prompt_names_brings_its_memories(chat, project, prompt):
    project.write("owner", "Platform owns this.", paths="???/????/")  # shares no word with it
    assert "[owner]" in Chat(project, session="before the file exists").say(prompt).context
    for name in ("k.py", "说明.md", "old k.py"):
        project.write_file(f"src/auth/{name}", "")
    assert "[owner]" in chat.say(prompt).context


def test_an_opening_that_never_arrived_comes_with_the_first_prompt(chat, project):
    project.write("pin", "Releases are cut on Tuesdays.", pinned="true")
    chat.answer(chat.payload("SessionStart", source="startup"))

    context = chat.say(RELATED).context

    assert "[pin]" in context and "[vitest]" in context
    assert not chat.say("thanks")


def test_so_does_one_whose_hook_gave_up_while_it_was_still_importing(chat, project, tmp_path):
    slow = tmp_path / "slow"
    slow.mkdir()
    (slow / "filelock.py").write_text("import time; time.sleep(60)")
    sent = json.dumps(chat.payload("SessionStart", source="startup"))

    assert project.run("hook", input=sent, env={"PYTHONPATH": str(slow)}).stdout == ""

    assert not Chat(project, session="another").say("thanks")
    assert "## Contents" in chat.say("thanks").context
    assert not chat.say("thanks")


def test_an_empty_opening_is_not_made_up_for_later(chat, project):
    project.write_file(".memory/config.toml", "[context]\ncontents = 0\n")
    assert not chat.open()
    project.write("flaky", "Fix the flaky test.", type="todo")
    assert not chat.say("thanks")


def test_gemini_is_given_memories_again_only_once_it_really_compressed(chat, project):
    project.write("pin", "Releases are cut on Tuesdays.", pinned="true")
    chat = Chat(project, "gemini")
    assert not chat.open(), "Gemini would lose the first prompt with it, on resuming"
    context = chat.say(RELATED).context
    assert "[vitest]" in context and "[pin]" in context
    chat.send("PreCompact", trigger="auto")
    assert not chat.say(RELATED), "the first PreCompress has no counts, and is no compaction"

    def model_call(size):
        record = {"type": "gemini", "content": "", "tokens": {"input": size}}
        with chat.transcript.open("a") as file:
            file.write(f"{json.dumps(record)}\n" * 2)
        chat.send("PreCompact", trigger="auto")
        return chat.say(RELATED).context

    assert not model_call(9000) and not model_call(600_000)
    context = model_call(150_000)
    assert "[vitest]" in context and "[pin]" in context
    assert not model_call(160_000)
    chat.send("PreCompact", trigger="manual")
    assert "[pin]" in chat.say("go on").context
    assert not chat.open("clear") and "[pin]" in chat.say("go on").context


@pytest.mark.parametrize(
    ("option", "text"),
    [
        ("", "tidy src/auth/k.py"),
        ("", f"<system-reminder>{RELATED}</system-reminder>tidy @src/auth/k.py"),
        ("--command", "echo hi\ncat src/auth/k.py"),
    ],
)
def test_the_context_command_gives_what_the_hook_gives(chat, project, option, text):
    project.write("owner", "Platform owns this.", paths="???/????/")
    project.write_file("src/auth/k.py", "")

    given = (chat.run(text) if option else chat.say(text)).context

    assert "[owner]" in given and "[vitest]" not in given
    assert project.json("context", *option.split(), text)["text"] == given
