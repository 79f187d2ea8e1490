import re

import pytest

from tests.support import Project


@pytest.fixture
def january(store):
    store.fixed_time = "2026-01-01T12:00:00"
    return store


def lapsed(store, day):
    store.fixed_time = f"{day}T12:00:00"
    return sorted(each.memory.text for each in store.gc())


def test_a_memory_holds_through_its_last_day(project, january):
    project.write("m", "Freeze.", expires="2026-01-10")
    january.add("Brief.", ttl="2d")

    assert lapsed(january, "2026-01-02") == []
    assert lapsed(january, "2026-01-10") == ["Brief."]
    assert len(january.search("freeze")) == 1
    assert lapsed(january, "2026-01-11") == ["Brief.", "Freeze."]
    assert january.search("freeze") == january.list() == []


def test_only_short_private_memories_that_were_never_used_lapse(january):
    private = {"scope": "local", "layer": "short"}
    january.add("Unused.", **private)
    january.record_use(january.add("Used.", **private).id)
    january.add("Pinned.", pinned=True, ttl="1d", **private)
    january.add("Todo.", type="todo", **private)
    january.add("Long.", scope="local")
    january.add("Team.", layer="short")

    assert lapsed(january, "2026-02-28") == []
    assert lapsed(january, "2027-01-01") == ["Unused."]


def test_gc_acts_only_when_asked_and_can_be_undone(project):
    path = project.write("m", "Freeze.", expires="2020-01-01")

    assert project.json("gc")[0]["reason"] == "expired on 2020-01-01"
    assert path.exists()
    project.run("gc", "--apply")
    assert not path.exists()
    project.run("restore", "m")
    assert path.exists()


def test_an_idle_long_memory_ranks_as_unimportant_until_confirmed(project, january):
    def importance():
        return [hit.factors["importance"] for hit in january.search("cart")]

    project.write("m", "cart", importance=0.9)
    before = importance()
    january.fixed_time = "2026-07-01"
    project.write("new", "cart", importance=0.2)

    assert importance()[0] == importance()[1] < 1
    assert january.gc() == []
    january.confirm("m")
    assert importance()[:1] == before


def test_a_fresh_clone_finds_nothing_idle(project, tmp_path):
    project.write("m", "cart", importance=0.9, created="2020-01-01")
    project.commit()
    project.git("clone", "-q", ".", tmp_path / "clone")

    with Project(tmp_path / "clone").open() as clone:
        assert clone.search("cart")[0].factors["importance"] > 1
        assert clone.review() == []


def test_the_periods_are_settings(project, january):
    project.write_file(".memory/config.toml", "[cleanup]\nshort_days = 5\n")
    january.add("Unused.", scope="local", layer="short")

    assert lapsed(january, "2026-01-07") == ["Unused."]


@pytest.mark.parametrize(("choice", "live"), [(0, ["old"]), (1, [])])
def test_gc_tells_how_to_mend_a_mark_that_it_leaves_dangling(project, choice, live):
    project.write("old", "Deploy daily.", superseded_by="freeze")
    project.write("freeze", "Hold releases.", supersedes="old", expires="2020-01-01")

    told = project.run("gc", "--apply").stderr
    assert "counts as true again" in told
    project.run(*re.findall(r": mdmem (.+)", told)[choice].split())

    assert project.json("check") == []
    assert [memory["id"] for memory in project.json("list")] == live


def test_an_old_summary_lapses_however_often_it_was_given(january):
    summary = january.add("We fixed the cart.", scope="local", type="summary", source="agent")
    january.fixed_time = "2026-02-25"
    january.record_use(summary.id)

    assert lapsed(january, "2026-03-05") == []
    assert lapsed(january, "2026-07-05") == ["We fixed the cart."]
