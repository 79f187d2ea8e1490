import pytest

from mdmem import Step
from tests.faults.test_system import UNPRIVILEGED

KEYS = {"pinned": True, "tags": ["ci"], "paths": ["docs/a, b.md"], "importance": 0.9}


@pytest.fixture(autouse=True)
def named_file(project):
    project.write_file("docs/a, b.md", "")
    project.commit()


def keys_of(memory):
    return {key: getattr(memory, key) for key in KEYS}


def test_promoting_what_the_team_knows_merges_the_keys_and_says_so(store):
    team = store.add("Staging is read-only.")
    private = store.add("Staging is read-only.", scope="local", ttl="1y", **KEYS)
    pointer = store.add(f"See [[{private.id}]].", scope="local")
    store.record_use(private.id)

    (result,) = store.apply([Step("promote", private.memory)])

    assert keys_of(store.get(team.id)) == KEYS
    told = " ".join(result.notes)
    assert "takes over the pin" in told and "Dropped" in told and "expires" in told
    assert [each.id for each in store.details(team.id).backlinks] == [pointer.id]
    assert store.details(team.id).uses == 1


@pytest.mark.parametrize("settle", ["merge", "supersede"])
def test_the_duplicate_that_is_kept_takes_over_what_the_other_had(project, store, settle):
    loser = store.add("Unit tests run on Vitest.", owner="dana", **KEYS)
    project.write("keeper", "Unit tests run on Vitest.", tags="[CI, web]")

    getattr(store, settle)(loser.id, "keeper")

    (kept,) = store.list()
    assert keys_of(kept) == KEYS | {"tags": ["CI", "web"]}
    assert (kept.id, kept.extra) == ("keeper", {"owner": "dana"})


def test_so_does_the_one_that_review_keeps(project, store):
    project.write("old", "Unit tests run on Vitest.", created="2026-01-01", paths="[docs/]")
    project.write("new", "Unit tests run on Vitest.", created="2026-02-01")

    store.apply(store.review(["duplicate"])[0].remedy)

    assert [(memory.id, memory.paths) for memory in store.list()] == [("new", ["docs/"])]


def test_a_private_duplicates_keys_are_named_but_not_published(project, store):
    team = project.write("team", "Unit tests run on Vitest.")
    store.add("Unit tests run on Vitest.", scope="local", pinned=True, tags=["job-hunt"])
    (item,) = store.review()

    store.apply(item.remedy)

    assert "the pin, tags [job-hunt]" in item.notes[0]
    assert team.read_text() == "Unit tests run on Vitest.\n"


def test_a_keeper_that_will_expire_is_pointed_out(project, store):
    project.write("lasting", "Unit tests run on Vitest.")
    project.write("passing", "Unit tests run on Vitest.", expires="2099-01-01")

    assert "never expires" in store.merge("lasting", "passing").notes[0]


@pytest.mark.parametrize("folder", ["mdmem", "mdmem/memories", "mdmem/memories/.state"])
def test_promote_from_a_read_only_folder_is_whole_or_nothing(project, store, folder):
    private = store.add("Staging is read-only.", scope="local")
    (project.root / ".git" / folder).chmod(0o500)

    done = project.run("promote", private.id, status=None, under=UNPRIVILEGED)
    (project.root / ".git" / folder).chmod(0o700)

    assert [each.scope for each in store.list()] == ["local" if done.returncode else "team"]
    assert bool(done.returncode) == (folder != "mdmem")


def test_a_successor_is_told_what_brought_the_old_memory_to_agents(store):
    old = store.add("Jobs are queued in Redis.", pinned=True)

    new = store.add("Work lives in Postgres.", supersedes=old.id)

    assert new.hints[0].endswith(f"mdmem set team:{new.id} pinned=true")
