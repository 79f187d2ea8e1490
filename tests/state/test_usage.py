import os

import pytest


def lift(store):
    return store.search("cart")[0].factors["use"]


def test_use_lifts_a_memory_a_little_and_the_lift_fades(project, store):
    project.write("m", "The cart holds fifty items.")
    project.commit()
    store.fixed_time = "2026-01-01"
    store.list(), store.get("m"), store.context("cart items", preview=True)
    assert lift(store) == 1

    store.context("cart items")
    fresh = lift(store)
    store.fixed_time = "2026-02-01"

    assert 1 < lift(store) < fresh < 1.05
    assert project.status() == ""


def test_show_counts_only_when_an_agent_runs_it(project):
    project.write("m", "cart")

    project.run("show", "m")
    project.run("show", "m", env={"CLAUDECODE": "1"})

    assert project.json("show", "m")["uses"] == 1


def test_use_follows_a_moved_file_but_not_a_namesake(project, store):
    path = project.write("a/notes", "One.")
    project.write("b/other", "Two.")
    store.record_use("a/notes")
    project.write("b/notes", "Three.")
    assert store.details("b/notes").uses == 0

    (project.folder / "b/notes.md").unlink()
    os.renames(path, project.folder / "c/notes.md")

    assert store.details("c/notes").uses == 1


def test_a_torn_ledger_loses_only_its_last_line(project, store):
    project.write("m", "cart")
    store.record_use("m")
    store.record_use("m")
    ledger = project.root / ".git/mdmem/usage.jsonl"
    ledger.write_bytes(b'[1]\n{"at": "x"}\n\xff\n' + ledger.read_bytes()[:-9])

    with project.open() as other:
        other.record_use("m")

    assert project.json("show", "m")["uses"] == 2


def test_a_long_ledger_is_compacted_without_loss(project, store):
    project.write("m", "cart")
    store.record_use("m")
    ledger = project.root / ".git/mdmem/usage.jsonl"
    seen, used = ledger.read_bytes().splitlines(keepends=True)
    ledger.write_bytes(seen + used * 2000)

    store.record_use("m")

    assert len(ledger.read_bytes().splitlines()) == 2
    assert project.json("show", "m")["uses"] == 2001


@pytest.mark.parametrize("later", ["a/notes", "b/notes"])
@pytest.mark.parametrize("removal", ["rm", "forget", "mv"])
def test_a_later_file_of_the_same_name_starts_anew(project, removal, later):
    january, july = {"MDMEM_NOW": "2026-01-01"}, {"MDMEM_NOW": "2026-07-20"}
    path = project.write("a/notes", "The cart holds fifty items.")
    project.run("show", "a/notes", env={"CLAUDECODE": "1", **january})
    if removal == "rm":
        path.unlink()
    else:
        project.run(removal, "a/notes", *["cart"] * (removal == "mv"), env=january)
    project.run("list", env=january)

    project.write(later, "Refunds go back to the card.")

    with project.open() as store:
        store.fixed_time = july["MDMEM_NOW"]
        assert store.details(later).uses == 0
        assert later not in [item.memory.id for item in store.review(["idle"])]


def test_a_namesake_that_stays_gets_no_use_from_one_that_is_deleted(project, store):
    path = project.write("a/notes", "购物车最多放五十件商品。")
    project.write("b/notes", "退款原路退回银行卡。")
    store.record_use("a/notes")

    path.unlink()

    assert store.details("b/notes").uses == 0


def test_use_and_idle_time_outlast_a_visit_to_a_branch_without_the_file(project, store):
    project.commit()
    project.git("switch", "-q", "-c", "work")
    project.write("m", "The cart holds fifty items, and the checkout refuses a fuller one.")
    project.commit()
    store.fixed_time = "2026-01-01"
    store.record_use("m")
    project.git("switch", "-q", "-")
    assert store.list() == project.json("list") == []

    project.git("switch", "-q", "work")
    project.write("m", "The cart holds sixty items, and the checkout refuses a fuller one.")

    store.fixed_time = "2026-07-20"
    assert store.details("m").uses == project.json("show", "m")["uses"] == 1
    assert [item.memory.id for item in store.review(["idle"])] == ["m"]


def test_use_stays_in_a_worktree_that_still_has_the_file(project, store, tmp_path):
    project.write("m", "The cart holds fifty items.")
    project.commit()
    store.record_use("m")
    other = tmp_path / "other"
    project.git("worktree", "add", "-q", str(other))
    project.run("list", cwd=other)

    (other / ".memory/m.md").unlink()
    project.run("list", cwd=other)

    assert store.details("m").uses == 1


def test_compacting_keeps_the_use_of_a_forgotten_memory(project, store):
    project.write("m", "cart")
    project.write("other", "refunds")
    store.record_use("m")
    store.forget("m")
    store.record_use("other")
    ledger = project.root / ".git/mdmem/usage.jsonl"
    ledger.write_bytes(ledger.read_bytes() + ledger.read_bytes().splitlines(True)[-1] * 2000)
    store.record_use("other")
    assert len(ledger.read_bytes().splitlines()) < 5

    store.restore("m")

    assert project.json("show", "m")["uses"] == 1
