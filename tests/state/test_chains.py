import os

import pytest

from mdmem import InvalidInputError
from mdmem.state import chains


def found(store, query):
    return [(hit.id, hit.predecessor) for hit in store.search(query)]


def test_both_files_are_marked_and_the_old_words_lead_to_the_end_of_the_chain(store):
    redis = store.add("Jobs are queued in Redis.")
    kafka = store.add("Jobs go through Kafka.", supersedes=redis.id)
    postgres = store.add("Jobs live in Postgres.", supersedes=[kafka.id])

    assert (store.get(redis.id).superseded_by, kafka.memory.supersedes) == ([kafka.id], [redis.id])
    assert found(store, "redis") == [(postgres.id, redis.id)]
    assert found(store, "jobs") == [(postgres.id, None)]
    assert (len(store.list()), len(store.list(all=True))) == (1, 3)


@pytest.mark.parametrize(
    ("old", "new"), [({"superseded_by": "new"}, {}), ({}, {"supersedes": "old"})]
)
def test_either_mark_is_enough_and_follows_a_moved_file(project, store, old, new):
    os.renames(project.write("old", "Use Redis.", **old), project.folder / "past/old.md")
    os.renames(project.write("new", "Use Postgres.", **new), project.folder / "now/new.md")

    assert found(store, "redis") == [("now/new", "past/old")]
    assert [memory.id for memory in store.details("new").predecessors] == ["past/old"]


def test_forgetting_a_successor_says_that_the_old_memory_stays_retired(project, store):
    old = store.add("Jobs are queued in Redis.")
    new = store.add("Jobs live in Postgres.", supersedes=old.id)

    assert f"mdmem set team:{old.id}" in project.run("forget", new.id).stderr


def test_a_cycle_stays_findable_and_cannot_be_made_by_a_command(project, store):
    project.write("a", "Use Redis.", supersedes="b")
    project.write("b", "Use Kafka.")
    with pytest.raises(InvalidInputError, match="already supersedes"):
        store.supersede("a", "b")

    project.write("b", "Use Kafka.", supersedes="a")

    assert found(store, "redis") == [("a", None)]


def test_a_private_memory_overrides_a_team_one_without_touching_it_until_promoted(project, store):
    team = store.add("Use npm.")
    project.commit()

    private = store.add("Use pnpm.", scope="local", supersedes=team.id)
    assert ([memory.id for memory in store.list()], project.status()) == ([private.id], "")

    store.promote(private.id)
    assert store.get(team.id).superseded_by == [private.id]


def test_the_successor_of_a_private_memory_is_private_unless_asked(store):
    old = store.add("My token is in the keychain.", scope="local")

    assert store.add("It is in the vault.", supersedes=old.id).memory.scope == "local"


def test_a_team_file_never_names_a_private_id(store):
    old = store.add("A private hunch.", scope="local")

    new = store.add("The team's rule.", scope="team", supersedes=old.id)

    assert old.id not in new.path.read_text()
    assert [memory.id for memory in store.list()] == [new.id]


def test_a_long_chain_is_walked_once(project, store, monkeypatch):
    for number in range(200):
        project.write(
            f"v{number}", f"Deploy rule {number}.", supersedes=f"v{number - 1}" if number else ""
        )
    steps, step = [], chains._next
    monkeypatch.setattr(chains, "_next", lambda *given: steps.append(1) or step(*given))

    assert [hit.id for hit in store.search("deploy")] == ["v199"]
    assert store.review(["broken-link"]) == []
    assert len(steps) <= 3 * 200


def test_a_cycle_through_the_older_of_two_successors_is_refused_too(project, store):
    project.write("a", "Use Redis.")
    project.write("b", "Use Kafka.", supersedes="a", created="2026-01-01")
    project.write("c", "Use Postgres.", supersedes="a", created="2026-02-01")

    with pytest.raises(InvalidInputError, match="already supersedes"):
        store.supersede("b", "a")
