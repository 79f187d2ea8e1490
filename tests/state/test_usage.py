import os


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
