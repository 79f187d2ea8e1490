"""Which conversations `learn` reads, on what the real hosts saved."""

import json
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from mdmem import Store
from tests.learn.past import converse, reply, texts
from tests.live.transcripts import ERROR, PROMPT, lay_out

HOSTS = ("claude", "codex", "gemini", "copilot", "opencode")
RULE = "From now on, always run the linter before you commit."


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("host", HOSTS)
def test_only_what_the_user_typed_is_found(host, project, store):
    lay_out(host, Path.home(), project.root)
    before = files(Path.home())

    learned = store.learn()

    assert [(each.kind, each.text) for each in learned.lessons] == [("correction", PROMPT)]
    assert (learned.conversations, learned.skipped) == (1, [])
    assert learned.lessons[0].evidence[0].source == host
    assert files(Path.home()) == before and store.list(all=True) == []


def test_all_hosts_count_toward_one_item(project):
    for host in HOSTS:
        lay_out(host, Path.home(), project.root)

    said, failure = project.json("learn")

    assert set(said) == {"kind", "text", "count", "evidence"}
    assert (said["text"], said["count"]) == (PROMPT, 5)
    assert (failure["kind"], failure["count"]) == ("failure", 5)
    assert ERROR in failure["text"] and "`sh check.sh --offline` worked" in failure["text"]
    assert project.status() == ""


@pytest.mark.parametrize("host", HOSTS)
def test_another_projects_conversation_is_never_read(host, project, store):
    lay_out(host, Path.home(), project.root.with_name("project-old"))

    assert store.learn() == ([], False, 0, [])


@pytest.mark.parametrize(
    ("host", "variable", "moved", "to"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", ".claude", ""),
        ("codex", "CODEX_HOME", ".codex", ""),
        ("gemini", "GEMINI_CLI_HOME", ".gemini", ".gemini"),
        ("copilot", "COPILOT_HOME", ".copilot", ""),
        ("opencode", "XDG_DATA_HOME", ".local/share", ""),
    ],
)
def test_a_hosts_variable_moves_its_folder(host, variable, moved, to, store, tmp_path, monkeypatch):
    lay_out(host, Path.home(), store.locations.project)
    shutil.move(Path.home() / moved, tmp_path / "else[w]here" / to)
    monkeypatch.setenv(variable, str(tmp_path / "else[w]here"))

    assert texts(store) == [PROMPT]


def test_worktrees_and_subfolders_count_but_no_repository_inside(project, store):
    project.commit()
    project.git("worktree", "add", "-q", "../feature")
    project.git("init", "-q", "vendor/lib")
    converse(project.root.parent / "feature", "Never force-push to main.")
    converse(project.root / "src", RULE)
    converse(project.root / "vendor/lib", "Always indent with tabs.")
    converse(project.root.with_name("project-src"), "Always deploy from the release branch.")

    assert set(texts(store)) == {"Never force-push to main.", RULE}


def test_a_repository_in_the_place_of_a_deleted_worktree_is_another_project(project, store):
    project.commit()
    project.git("worktree", "add", "-q", "../work")
    shutil.rmtree(project.root.parent / "work")
    project.git("init", "-q", "../work")
    converse(project.root.parent / "work", RULE)

    assert texts(store) == []


def test_projects_whose_chinese_names_share_a_folder_stay_apart(project):
    for name, rule in (("商城", RULE), ("博客", "Always indent with tabs.")):
        project.git("init", "-q", name)
        path = converse(project.root / name, rule)
        queued = {"type": "queue-operation", "operation": "enqueue", "content": rule}
        path.write_text(f"{json.dumps(queued | {'sessionId': path.stem})}\n{path.read_text()}")

    with Store.init(project.root / "商城/.memory") as store:
        assert texts(store) == [RULE]


def test_a_conversation_that_moves_to_another_project_is_left_there(project, store, tmp_path):
    path = converse(project.root, RULE)
    elsewhere = converse(tmp_path / "other", "Always indent with tabs.")
    path.write_bytes(path.read_bytes() + elsewhere.read_bytes())

    assert texts(store) == [RULE]


def test_a_resumed_conversations_copy_is_not_a_second_time(project, store):
    path = converse(project.root, RULE)
    shutil.copy(path, path.with_name("resumed.jsonl"))

    assert [each.count for each in store.learn().lessons] == [1]


def test_a_resumed_conversation_stays_off_the_record(project, store):
    path = converse(project.root, "<private>hunter2</private>", reply("Shall I ask hunter2?"))
    later = converse(project.root, "no, never ask anyone")
    path.with_name("resumed.jsonl").write_bytes(path.read_bytes() + later.read_bytes())
    later.unlink()

    assert [each.evidence[0].answered for each in store.learn().lessons] == [""]


def test_opencode_is_read_while_it_runs(project, store):
    lay_out("opencode", Path.home(), project.root)
    with closing(sqlite3.connect(Path.home() / ".local/share/opencode/opencode.db")) as database:
        database.execute("UPDATE part SET data = replace(data, 'changelog', 'lock file')")
        database.commit()

        assert texts(store) == [PROMPT.replace("changelog", "lock file")]


def test_the_quotes_that_opencode_run_adds_are_not_the_users(project, store):
    lay_out("opencode", Path.home(), project.root)
    with closing(sqlite3.connect(Path.home() / ".local/share/opencode/opencode.db")) as database:
        update = "UPDATE part SET data = json_set(data, '$.text', ?) WHERE instr(data, 'changelog')"
        database.execute(update, [r'"Never edit \"dist\" by hand."'])
        database.commit()

    assert texts(store) == ['Never edit "dist" by hand.']


def test_older_codex_records_give_failures(project, store):
    def item(kind, id, **fields):
        return {"type": "response_item", "payload": {"type": kind, "call_id": id, **fields}}

    folder = Path.home() / ".codex/sessions/2026/01/01"
    folder.mkdir(parents=True)
    for name in "ab":
        records = [{"type": "session_meta", "payload": {"id": name, "cwd": str(project.root)}}]
        for command, status, output in (("pytest", 1, ERROR), ("uv run pytest", 0, "ok")):
            arguments = json.dumps({"cmd": command})
            records.append(item("function_call", command, name="exec_command", arguments=arguments))
            output = f"Wall time: 1 seconds\nProcess exited with code {status}\nOutput:\n{output}"
            records.append(item("function_call_output", command, output=output))
        (folder / f"rollout-{name}.jsonl").write_text("\n".join(map(json.dumps, records)))

    assert texts(store) == [f'`pytest` failed with "{ERROR}". Then `uv run pytest` worked.']


def test_what_cannot_be_read_is_named_and_skipped(project):
    good = converse(project.root, RULE)
    good.write_bytes(good.read_bytes() + b'{"type": "user", "mess')
    home = Path.home()
    damaged = {
        good.with_name("binary.jsonl"): b"\xff\xfe\0\1",
        good.with_name("unknown.jsonl"): b'{"speaker": "me"}\n',
        home / ".codex/sessions/2026/01/01/rollout-a.jsonl": b"not json\n",
        home / ".local/share/opencode/opencode.db": b"not a database" * 100,
    }
    for path, content in damaged.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    converse(project.root.with_name("project-secret"), RULE).write_bytes(b"\xff")

    done = project.run("learn", "--json")

    assert [each["text"] for each in json.loads(done.stdout)] == [RULE]
    assert all(str(path) in done.stderr for path in damaged) and "secret" not in done.stderr


@pytest.mark.parametrize("time", ["", "yesterday", "0001-01-01T00:00:00", "9999-12-31T23:59-12:00"])
def test_a_record_may_have_any_time(time, project, store):
    converse(project.root, RULE, time=time)

    assert store.learn().lessons[0].to_json()["text"] == RULE


def mistyped(value, chance):
    if chance.random() < 0.04:
        return chance.choice([None, 7, True, "", "\ud83d\0", [], [None], {}, {"type": []}])
    if isinstance(value, dict):
        return {key: mistyped(each, chance) for key, each in value.items()}
    return [mistyped(each, chance) for each in value] if isinstance(value, list) else value


def test_fields_of_the_wrong_type_break_nothing(project, store):
    chance = random.Random(0)
    for host in HOSTS:
        lay_out(host, Path.home(), project.root)
    for path in list(Path.home().rglob("*.jsonl")):
        records = list(map(json.loads, path.read_bytes().splitlines()))
        lines = (json.dumps(mistyped(record, chance)) for record in records * 20)
        with path.open("a") as file:
            file.write("\n".join(lines))

    lessons = store.learn().lessons

    assert lessons[0].text == PROMPT
    assert json.dumps([each.to_json() for each in lessons], ensure_ascii=False).encode()


def test_progress_is_reported(project):
    converse(project.root, RULE)
    converse(project.root, "hello")
    reports = []

    with project.open(progress=lambda *report: reports.append(report)) as store:
        store.learn()

    assert [each[1:] for each in reports if "conversations" in each[0]] == [(0, 2), (1, 2), (2, 2)]


def test_init_and_install_count_conversations_without_reading_them(project):
    assert "mdmem learn" not in project.run("init").stdout
    converse(project.root, RULE).write_bytes(b"\xff could not be read")
    lay_out("codex", Path.home(), project.root)
    lay_out("gemini", Path.home(), project.root.with_name("other"))

    for command in (["init"], ["install", "claude"]):
        assert "Found 2 past conversations. `mdmem learn`" in project.run(*command).stdout
