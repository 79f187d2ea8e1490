import json

import pytest

from mdmem.files.writing import writing
from mdmem.watch.fault_log import recent_faults
from tests.hook.chat import HOSTS, Chat, files_of

RULE = "Remember for the team: invoices are numbered per tenant."
PROPOSAL = "Shall we make it a rule that every migration has a down step?"


def memories(project, **filters):
    return project.open().list(**filters)


def work(chat):
    chat.say("Fix the rounding of cart totals in the checkout.")
    chat.edit("src/cart.py")
    return chat.reply("Fixed the rounding: totals now use Decimal.")


def test_the_user_is_told_what_where_what_it_contradicts_and_how_to_undo(project):
    project.write("jobs", "Background jobs are queued in Redis.")
    message = (
        Chat(project).say("Remember for the team: background jobs are not queued in Redis.").message
    )
    [new] = [memory for memory in memories(project) if memory.id != "jobs"]
    assert f".memory/{new.id}.md" in message and new.text in message
    assert "may contradict" in message and "[jobs]" in message
    assert f"mdmem forget {new.address}" in message


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("transcript", [True, False])
def test_a_confirmed_proposal_is_saved_privately(project, host, transcript):
    chat = Chat(project, host, transcript=transcript)
    chat.say("The rollback failed again.")
    assert not chat.reply(PROPOSAL)
    assert "Saved privately" in chat.say("Yes, do that.").message
    assert not chat.reply("Agreed.")
    assert [(m.scope, "down step" in m.text) for m in memories(project)] == [("local", True)]


def test_a_proposal_is_found_in_the_transcript_when_the_turn_was_interrupted(project):
    chat = Chat(project)
    chat.write("assistant", PROPOSAL)
    assert "down step" in chat.say("Yes, do that.").message


@pytest.mark.parametrize("transcript", [True, False])
def test_a_rule_that_met_a_held_lock_is_saved_at_the_end_of_the_turn(project, transcript):
    project.write("vitest", "Unit tests run on Vitest, not Jest.")
    chat = Chat(project, "codex", transcript=transcript)
    with writing(project.open().locations, "team"):
        output = chat.say(f"{RULE}\n\nDo the unit tests run on Vitest or on Jest?")
    assert "[vitest]" in output.context and not output.message
    [fault] = recent_faults(str(project.folder))
    assert "lock" in fault and "invoices" not in fault
    assert "Saved for the team" in chat.reply("On Vitest.").message
    assert not chat.reply("Anything else?")


@pytest.mark.parametrize("host", HOSTS)
def test_a_prompt_that_the_hook_missed_is_learned_at_the_end_of_the_turn(project, host):
    chat = Chat(project, host)
    chat.write("user", RULE)
    assert "Saved for the team" in chat.reply("Noted.").message


def test_what_was_saved_as_a_conversation_closed_is_told_in_the_next(project):
    chat = Chat(project)
    chat.write("user", RULE)
    assert not chat.send("SessionEnd", reason="other")
    assert "invoices" in Chat(project, session="next").open().message


def test_a_denied_private_write_is_told_once_and_never_lands_in_the_team(project):
    project.write_file(".git/mdmem/memories", "in the way")
    chat = Chat(project)
    chat.say("From now on always squash before merging.")
    assert "Not saved yet" in chat.reply("Understood.").message
    assert not chat.reply("Anything else?")
    assert project.status() == ""


def test_a_saved_rule_is_given_back_only_after_compaction(project):
    chat, question = Chat(project), "How are invoices numbered for each tenant?"
    assert not chat.say(RULE).context
    assert not chat.say(question)
    chat.compact()
    assert "per tenant" in chat.say(question).context


def test_a_credential_is_refused_and_written_nowhere(project):
    secret = "ghp" + "_" + "R8tLq2Vx7NcB4mZs9KdF3hWy6JpA1uGe5oTi"
    chat = Chat(project)
    chat.edit("deploy.sh")
    message = chat.say(f"Remember: the deploy token is {secret}").message
    assert "Did not save" in message and secret not in message
    assert not chat.reply(f"I added the token {secret} to the script.")
    written = [path for path in project.root.rglob("*") if path.is_file()]
    assert not [path for path in written if secret.encode() in path.read_bytes()]


@pytest.mark.parametrize("config", ['[capture]\nmode = "off"', "[capture"])
def test_capture_that_is_off_saves_nothing_not_even_a_summary(project, config):
    project.write_file(".memory/config.toml", config)
    chat = Chat(project)
    assert not chat.say(RULE)
    work(chat)
    assert memories(project) == []
    assert not list(project.root.rglob("state.json"))


@pytest.mark.parametrize("transcript", [True, False])
@pytest.mark.parametrize(
    "prompt",
    [
        "Fix the totals of <private>Initech</private> in the checkout.",
        "Don't remember this: we decided to drop Initech.",
        "不要记住这个：我们决定放弃 Initech",
    ],
)
def test_what_is_off_the_record_is_written_nowhere_even_if_repeated(project, prompt, transcript):
    chat = Chat(project, transcript=transcript)
    chat.say(prompt)
    chat.edit("src/cart.py")
    chat.reply("I removed Initech from the price list.")
    chat.send("PostCompact", compact_summary="Initech was removed from the price list.")
    work(chat)
    written = [path for path in project.root.rglob("*") if path.is_file()]
    assert not [path for path in written if b"initech" in path.read_bytes().lower()]
    assert "src/cart.py" in memories(project)[0].text


def test_a_request_that_is_refused_is_told_once(project):
    chat = Chat(project)
    assert "only for now" in chat.say("Remember: don't commit yet").message
    assert not chat.reply("Understood.")
    assert memories(project) == []


def test_one_summary_is_kept_current_and_out_of_its_own_conversation(project):
    chat = Chat(project, "codex", transcript=False)
    assert not work(chat)
    chat.edit("src/tax.py")
    chat.reply("Updated the tax table too.")

    [summary] = memories(project)
    assert "src/cart.py, src/tax.py" in summary.text and str(project.root) not in summary.text
    assert (summary.type, summary.scope, summary.source) == ("summary", "local", "agent:codex")
    assert (summary.confidence, summary.layer) == (0.6, "short")
    assert (summary.session, summary.branch) == ("first", "main") and "T" in summary.created
    assert not chat.compact()
    assert not chat.say("What about the rounding of cart totals in the checkout?")


def test_the_hosts_own_summary_is_preferred(project):
    chat = Chat(project)
    work(chat)
    chat.send("PostCompact", compact_summary="Summary:\nCart totals were moved to integer cents.")
    assert "integer cents" in memories(project)[0].text


@pytest.mark.parametrize("change", ["forget", "promote", "edit"])
def test_what_a_person_changed_does_not_come_back(project, change):
    chat, prompt = Chat(project), "From now on always squash before merging."
    chat.say(prompt)
    work(chat)
    store = project.open()
    assert len(store.list()) == 2
    for memory in store.list():
        if change == "edit":
            store.update(memory.id, text=f"Reworded by a person, as a {memory.type}.")
        else:
            getattr(store, change)(memory.id)
    before = files_of(project)[0]

    chat.edit("src/tax.py")
    chat.reply("Updated the tax table too.")
    store.capture(chat.transcript)
    fork = Chat(project, session="fork")
    fork.write("user", prompt)
    fork.reply("Understood.")

    assert files_of(project)[0] == before


def test_saying_a_forgotten_rule_in_a_new_conversation_saves_it(project):
    Chat(project).say(RULE)
    project.open().forget("invoices")
    assert "Saved" in Chat(project, session="second").say(RULE).message


@pytest.mark.parametrize("host", HOSTS)
def test_capturing_the_transcript_after_the_hooks_changes_nothing(project, host):
    chat = Chat(project, host)
    chat.say(RULE)
    chat.reply("Noted.")
    work(chat)
    before = files_of(project)
    captured = project.open().capture(chat.transcript)
    assert [each.action for each in captured] == ["unchanged", "unchanged"]
    assert files_of(project) == before


def test_a_long_transcript_is_read_at_its_head_and_tail(project):
    chat = Chat(project)
    chat.write("user", "Fix the rounding of cart totals in the checkout.")
    result = {"type": "user", "message": {"content": [{"type": "tool_result", "x": "y" * 50_000}]}}
    with chat.transcript.open("a") as file:
        file.writelines([json.dumps(result) + "\n"] * 1000)
    chat.write("user", RULE)
    chat.edit("src/cart.py")
    assert "invoices" in chat.reply("Noted.").message
    assert "rounding of cart totals" in memories(project, type="summary")[0].text
