import stat
from itertools import count

import pytest

from tests.hook.chat import Chat
from tests.recall.support import long_note
from tests.support import posix_only


@pytest.fixture
def log(store):
    return store.locations.private / "recent.jsonl"


@pytest.fixture
def hook(project):
    """Each call starts a conversation of its own, which has been given nothing yet."""
    sessions = count()
    return lambda host="claude": Chat(project, host, f"session-{next(sessions)}")


@pytest.fixture(autouse=True)
def notes(project):
    project.write("hook", "The checkout webhook times out after 5 s.", paths="[src/pay.py]")
    project.write("tag", "Releases need a signed tag.", triggers='["make release"]')


def test_it_shows_what_hooks_gave_and_why_the_latest_first(project, store, hook):
    long_note(project, "seed", "Local data", "Run `make reseed-db`.")
    hook().say("why does the checkout webhook time out?")
    hook("codex").edit("src/pay.py")
    hook().run("make release && make reseed-db")
    store.context(command="make release")

    recent = project.json("recent")

    assert [(each["id"], each["reason"], each["is_pointer"]) for each in recent[:3]] == [
        ("tag", "command: make release", False),
        ("seed", "command: make reseed-db", True),
        ("hook", "file: src/pay.py", False),
    ]
    assert (len(recent), recent[3]["host"]) == (4, "claude")
    assert "webhook" in recent[3]["reason"]
    assert project.run("recent", "-n", 1).stdout.endswith("\tin full\tcommand: make release\n")


@posix_only("it has no such modes")
def test_the_log_is_private_and_holds_no_other_text(project, store, log, hook):
    project.commit()
    hook().say("checkout webhook times out for zanzibar")
    hook().run("TOKEN=zanzibar make release --key zanzibar")
    hook().say("Don't remember this: the checkout webhook times out")

    assert "zanzibar" not in log.read_text()
    assert store.recent()[0].reason == "the prompt"
    assert (stat.S_IMODE(log.stat().st_mode), project.status()) == (0o600, "")


def test_the_log_is_bounded_and_survives_damage(store, log, hook):
    hook().read("src/pay.py")
    log.write_bytes(log.read_bytes() * 2000 + b'\n[]\n{"time": 1}\n\xff{"torn')

    hook().run("make release")

    assert log.stat().st_size < 100_000
    assert [given.memory.id for given in store.recent()] == ["tag", "hook"]


@pytest.mark.parametrize("is_forgotten", [True, False])
def test_a_namesake_does_not_stand_in_for_a_memory_that_is_gone(project, store, hook, is_forgotten):
    path = project.write("backend/deploy", "Migrate first.", triggers='["make ship"]')
    project.write("frontend/deploy", "Purge the CDN.")
    hook().run("make ship")
    assert [given.memory.id for given in store.recent()] == ["backend/deploy"]

    store.forget("backend/deploy") if is_forgotten else path.unlink()

    assert store.recent() == []


def test_it_follows_a_moved_memory_and_drops_a_forgotten_one(project, store, hook):
    hook().read("src/pay.py")
    hook().run("make release")
    (project.folder / "pay").mkdir()
    (project.folder / "hook.md").rename(project.folder / "pay/hook.md")
    store.forget("tag")

    assert [given.memory.id for given in store.recent()] == ["pay/hook"]
