import shlex

import pytest

from mdmem.cli.main import main


@pytest.fixture(autouse=True)
def in_project(project, monkeypatch):
    monkeypatch.chdir(project.root)
    monkeypatch.setenv("MDMEM_NOW", "2026-03-01T12:00:00Z")


def run(command):
    for step in command.split(" && "):
        assert main(shlex.split(step)[1:]) == 0


def kinds(store):
    return [item.kind for item in store.review()]


def guess(project, store):
    project.write("-odd name", "The cache seems to be per region.", source="agent")


def todo(project, store):
    project.write("todo", "Drop the old endpoint.", type="todo", source="agent")


def conflict(project, store):
    project.write("a", "Use Redis for the job queue.", created="2026-01-01")
    project.write("b", "Do not use Redis for the job queue.", created="2026-02-01")


def duplicate(project, store):
    store.add("Unit tests run on Vitest.")
    store.add("Unit tests run on Vitest.", scope="local")


def stale_path(project, store):
    project.write_file("src/kept.py", "")
    project.write("paths", "Billing rounds half up.", paths="[src/*.py, lib/gone.py]")


def dangling(project, store):
    project.write("old", "Deploys are manual.", superseded_by="nowhere")


def cycle(project, store):
    project.write("a", "Deploys are manual.", supersedes="b", superseded_by="b")
    project.write("b", "A robot ships on merge.", supersedes="a", superseded_by="a")


def private_convention(project, store):
    store.add("Migrations are never edited once merged.", scope="local", type="convention")


def private_override(project, store):
    project.write("deploys", "Deploys are manual.")
    store.add("A robot ships on merge.", scope="local", supersedes=["deploys"])


@pytest.mark.parametrize(
    ("arrange", "kind"),
    [
        (guess, "guess"),
        (todo, "todo"),
        (conflict, "conflict"),
        (duplicate, "duplicate"),
        (stale_path, "stale-path"),
        (dangling, "broken-link"),
        (cycle, "broken-link"),
        (private_convention, "promote"),
        (private_override, "promote"),
    ],
)
def test_an_items_command_settles_it(project, store, arrange, kind):
    arrange(project, store)
    [item] = store.review()
    assert item.kind == kind

    run(item.command)

    assert store.review() == []


@pytest.mark.parametrize("arrange", [guess, conflict, duplicate, dangling, private_convention])
def test_a_false_alarm_can_be_ended_for_review_and_check_alike(project, store, arrange):
    arrange(project, store)

    run(store.review()[0].dismiss)

    assert (store.review(), store.check()) == ([], [])


def test_settling_keeps_the_newer_fact_the_teams_copy_and_the_sound_paths(project, store):
    for arrange in (conflict, duplicate, stale_path):
        arrange(project, store)

    for item in store.review():
        run(item.command)

    assert {memory.scope for memory in store.list()} == {"team"}
    assert store.get("a").superseded_by == ["b"]
    assert store.get("paths").paths == ["src/*.py"]


def test_a_newer_guess_does_not_retire_a_fact(project, store):
    conflict(project, store)
    store.set("b", source="agent")

    assert store.review()[0].memory.id == "b"


def test_restating_or_confirming_both_sides_does_not_end_a_conflict(project, store):
    conflict(project, store)
    store.set("b", source="agent")
    store.confirm("a")
    store.add("Do not use Redis for the job queue.")

    assert kinds(store) == ["conflict"]


def test_a_team_file_never_names_a_private_memory(project, store):
    team = project.write("a", "Use Redis for the job queue.", created="2026-01-01")
    store.add("Do not use Redis for the job queue.", scope="local")
    before, [item] = team.read_bytes(), store.review()

    run(item.dismiss)
    run(item.command)

    assert team.read_bytes() == before
    assert kinds(store) == ["promote"]


def test_idle_memories_wait_for_a_person_unless_gc_takes_them(project, store, monkeypatch):
    project.write("long", "Invoices are numbered by year.", created="2020-01-01")
    project.write("short", "The beta flag is on.", layer="short")
    project.write("pin", "Answer in English.", pinned="true")
    store.add("Staging was slow.", scope="local", layer="short")
    used = store.add("The VPN drops at noon.", scope="local", layer="short")
    store.record_use(used.id)
    assert store.review() == []

    monkeypatch.setenv("MDMEM_NOW", "2026-12-01T12:00:00Z")
    items = store.review()
    assert {item.memory.id for item in items} == {"long", "short", used.id}

    for item in items:
        run(item.command)
    assert store.review() == []


def test_what_is_retired_personal_or_a_summary_is_left_alone(project, store):
    project.write("expired", "Maybe frozen.", source="agent", expires="2026-01-01")
    project.write("done", "Drop it.", type="todo", status="done", paths="[gone.py]")
    store.add("My editor needs a restart after installs.", scope="local", type="gotcha")
    store.add("Indent with tabs.", scope="user", type="convention", paths=["other/project.go"])
    for text in ("We fixed the cart tests.", "We did not fix the cart tests."):
        store.add(text, scope="local", type="summary", source="agent")

    assert store.review() == []


@pytest.mark.parametrize("first", [0, 1])
def test_a_gap_in_a_chain_is_bridged_so_that_the_oldest_stays_retired(store, first):
    redis = store.add("Jobs are queued in Redis.")
    kafka = store.add("Work goes through Kafka.", supersedes=redis.id)
    postgres = store.add("Tasks live in Postgres.", supersedes=kafka.id)
    store.forget(kafka.id)

    run(store.review()[first].command)
    run(store.review()[0].command)

    assert (store.review(), store.check()) == ([], [])
    assert [hit.id for hit in store.search("redis")] == [postgres.id]


def test_an_expired_memorys_broken_mark_is_listed_since_check_fails_on_it(project, store):
    project.write("m", "Freeze.", expires="2020-01-01", supersedes="nowhere")

    run(store.review()[0].command)

    assert store.check() == []


def test_of_two_duplicates_the_one_that_says_more_is_kept(project, store):
    project.write("full", "Background jobs are queued in SQS, not Redis.", created="2026-01-01")
    project.write("part", "Background jobs are not queued in Redis.", created="2026-02-01")

    (item,) = store.review()

    assert (item.kind, item.memory.id, item.other.id) == ("duplicate", "part", "full")
