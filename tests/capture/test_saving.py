import json

import pytest

from tests.hook.chat import Chat, files_of

PROPOSAL = "Shall we make it a rule that every migration has a down step?"


@pytest.fixture
def transcript(tmp_path):
    def write(*texts, name="chat.jsonl"):
        roles = ["user", "assistant"] * len(texts)
        lines = [json.dumps({"role": r, "text": t}) for r, t in zip(roles, texts, strict=False)]
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("turns", "scope", "layer"),
    [
        (["Remember: invoices are numbered per tenant."], "team", "long"),
        (["记住：发票按租户单独编号。"], "team", "long"),
        (["The rollback failed.", PROPOSAL, "Yes, do that."], "team", "long"),
        (["Remember: the health check is at /api/v1/health."], "team", "long"),
        (["Remember that I prefer short answers."], "local", "long"),
        (["Remember: the fixtures are in /home/dana/fixtures."], "local", "long"),
        (["记住：测试数据放在/Users/dana/data下面。"], "local", "long"),
        ([r"Remember: the SDK is installed in C:\Tools\sdk."], "local", "long"),
        (["From now on always squash before merging."], "local", "long"),
        (["We decided to keep the partner API on REST."], "local", "short"),
        (["TODO for later: add an index on orders.created_at."], "local", "short"),
    ],
)
def test_in_team_mode_only_a_request_or_a_confirmation_is_shared(
    project, store, transcript, turns, scope, layer
):
    project.write_file(".memory/config.toml", '[capture]\nmode = "team"')
    [captured] = store.capture(transcript(*turns))
    memory = store.get(captured.memory.id)
    assert (memory.scope, memory.layer, memory.machine_written) == (scope, layer, False)
    assert memory.confidence >= 0.9 or layer == "short"
    assert bool(memory.session) == bool(memory.branch) == (scope == "local")


def test_paths_in_the_project_become_relative(project, store, transcript):
    said = f"Remember for the team: the schema is put into {project.root}/db/schema.sql by make."
    [captured] = store.capture(transcript(said))
    assert captured.memory.scope == "team" and "into db/schema.sql by" in captured.memory.text


@pytest.mark.parametrize(("mode", "scopes"), [("private", ["local"]), ("off", [])])
def test_a_repository_cannot_widen_the_users_setting(project, store, transcript, mode, scopes):
    store.locations.user.mkdir(parents=True)
    (store.locations.user / "config.toml").write_text(f'[capture]\nmode = "{mode}"')
    project.write_file(".memory/config.toml", '[capture]\nmode = "team"')
    store.capture(transcript("Remember: invoices are numbered per tenant."))
    assert [memory.scope for memory in store.list()] == scopes


def test_twice_is_the_same_as_once_even_from_a_copy(project, store, transcript):
    project.write("known", "Releases are cut on Tuesdays.")
    turns = ["Remember: invoices are numbered per tenant.", "OK."]
    turns += ["Remember for the team: releases are cut on Tuesdays."]
    assert [each.action for each in store.capture(transcript(*turns))] == ["created", "reinforced"]
    before = files_of(project)
    for name in ("chat.jsonl", "copy.jsonl"):
        assert {c.action for c in store.capture(transcript(*turns, name=name))} == {"unchanged"}
    assert files_of(project) == before


def test_a_forgotten_rule_returns_when_said_again_but_not_from_the_transcript(project, store):
    chat, prompt = Chat(project), "Remember: invoices are numbered per tenant."
    chat.say(prompt)
    store.forget(store.list()[0].id)
    chat.reply("Noted.")
    store.capture(chat.transcript)
    assert store.list() == []

    assert "Saved privately" in chat.say(prompt).message
    chat.reply("Noted again.")
    assert "Already known" in chat.say(prompt).message
    assert [memory.text for memory in store.list()] == ["Invoices are numbered per tenant."]


def test_many_rules_are_saved_in_order_and_only_once(project, store, transcript):
    project.write("known", "Service 25 listens on port 8025.")
    facts = [f"Service {n} listens on port {8000 + n}." for n in range(30)]
    file = transcript("Remember:\n- " + "\n- ".join(facts), "OK.", "We decided to keep REST.")
    *rules, decision = store.capture(file)
    assert [each.memory.text for each in rules] == facts
    assert [each.memory.id for each in rules if each.action != "created"] == ["known"]
    assert (decision.memory.scope, decision.memory.session is None) == ("local", False)
    assert {each.action for each in store.capture(file)} == {"unchanged"}
    assert len(store.list()) == 31


def test_a_nul_in_a_transcript_costs_nothing(store, transcript):
    [captured] = store.capture(transcript("Remember: invoices are\0 numbered per tenant."))
    assert captured.memory.text == "Invoices are numbered per tenant."


def test_a_passing_remark_never_changes_a_team_file(project, store, transcript):
    path = project.write("squash", "Always squash before merging.", confidence="0.3")
    before = path.read_bytes()
    [captured] = store.capture(transcript("From now on always squash before merging."))
    assert (captured.action, captured.memory.id) == ("unchanged", "squash")
    assert path.read_bytes() == before


def test_a_dry_run_lists_the_same_memories_and_saves_none(project, transcript):
    file = transcript("Remember: invoices are numbered per tenant.")
    [planned] = project.json("capture", file, "--dry-run")
    assert "Would save privately" in project.run("capture", file, "--dry-run").stdout
    assert project.open().list() == []
    [saved] = project.json("capture", file)
    assert saved["action"] == "created"
    assert {key for key in saved if saved[key] != planned[key]} == {"id", "path"}


def test_the_command_names_a_refused_credential_and_a_file_that_is_no_transcript(
    project, transcript
):
    secret = "ghp" + "_" + "R8tLq2Vx7NcB4mZs9KdF3hWy6JpA1uGe5oTi"
    done = project.run("capture", transcript(f"Remember: the deploy token is {secret}"), "--json")
    assert done.stdout.strip() == "[]" and "Did not save" in done.stderr
    assert secret not in done.stderr
    notes = project.write_file("notes.txt", "Just notes.")
    assert "not a transcript" in project.run("capture", notes, status=1).stderr
