import pytest

from mdmem.state.provenance import is_as_imported, words_digest
from tests.exchange.test_importing import outside, snapshot
from tests.exchange.test_sources import topic

BEFORE = "## Tools\n- Install with npm.\n- Deploy on Fridays.\n- Logs are JSON.\n"
AFTER = "## Tools\n- Prices are cents.\n- Install with pnpm.\n- Logs are JSON.\n"


def live(store):
    return sorted(memory.text for memory in store.list())


@pytest.fixture
def first(project, store):
    created = store.import_notes(project.write_file("AGENTS.md", BEFORE)).created
    project.write_file("AGENTS.md", AFTER)
    return created


def test_a_reworded_piece_changes_in_place_and_a_removed_one_is_retired(project, store, first):
    store.set(first[0].id, pinned=True, tags=["mine"])
    before = snapshot(project.folder)
    plan = store.import_notes(project.root, sync=True, dry_run=True)
    assert snapshot(project.folder) == before

    done = store.import_notes(project.root, sync=True)

    assert plan.counts == done.counts == {"created": 1, "updated": 1, "known": 1, "retired": 1}
    changed = store.get(first[0].id)
    assert (changed.text, changed.pinned) == ("Tools: Install with pnpm.", True)
    assert is_as_imported(changed)
    assert store.search("fridays") == []
    assert store.import_notes(project.root, sync=True).counts == {"known": 3}


def test_a_revert_brings_back_what_was_retired(project, store, first):
    store.import_notes(project.root, sync=True)
    store.import_notes(project.write_file("AGENTS.md", BEFORE), sync=True)
    assert {(m.id, m.text) for m in store.list()} == {(m.id, m.text) for m in first}


def test_what_a_person_edited_is_reported_and_left(project, store, first):
    for memory in first:
        store.update(memory.id, text=f"{memory.text} Really.")
    done = project.run("import", "AGENTS.md", "--sync")
    assert [f"{memory.id} was edited" in done.stderr for memory in first] == [True, True, False]
    assert live(store) == sorted(
        [*(f"{m.text} Really." for m in first), "Tools: Prices are cents."]
    )

    store.forget(first[0].id)
    assert [m.text for m in store.import_notes(project.root, sync=True).created] == [
        "Tools: Install with pnpm."
    ]


def test_a_plain_import_says_that_its_source_has_drifted(project, store, first):
    done = project.run("import", "AGENTS.md")
    assert "2 memories no longer match" in done.stderr
    assert "mdmem import AGENTS.md --sync" in done.stderr
    assert [store.get(memory.id) for memory in first] == first

    assert store.import_notes(project.root, sync=True).counts == {"known": 3, "retired": 2}
    assert not store.import_notes(project.root).drifted


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("## 规范\n- 接口超时是 30 秒。\n", "## 规范\n- 接口超时是 60 秒，重试两次。\n"),
        ("## Tests\n- Mock the clock.\n", "## Unit tests\n- Mock the clock.\n"),
        ("- Always squash commits.\n", "- Never squash commits.\n"),
    ],
)
def test_rewordings_are_recognised(project, store, old, new):
    [memory] = store.import_notes(project.write_file("CLAUDE.md", old)).created
    [(action, after)] = store.import_notes(project.write_file("CLAUDE.md", new), sync=True).outcomes
    assert (action, after.id) == ("updated", memory.id)


def test_a_topic_follows_its_file_whatever_changes(project, store):
    file = project.write_file("notes/freeze.md", topic("freeze", "Frozen."))
    store.import_notes(file.parent)
    file.write_text(topic("thaw", "All else.", "  expires: 2001-01-01\n"))
    assert len(store.import_notes(file.parent).drifted) == 1

    store.import_notes(file.parent, sync=True)

    [memory] = store.list(all=True)
    assert (memory.id, memory.text, memory.title) == ("freeze", "All else.", "About thaw")
    assert memory.expires == "2001-01-01"


def test_a_renamed_file_keeps_its_memories_and_a_deleted_one_loses_them(project, store):
    file = project.write_file("CLAUDE.md", BEFORE)
    ids = {memory.id for memory in store.import_notes(project.root).created}
    file = file.rename(project.root / "AGENTS.md")
    store.import_notes(project.root, sync=True)
    assert {(m.id, m.source) for m in store.list()} == {(id, "import:AGENTS.md") for id in ids}

    file.unlink()
    assert store.import_notes(project.root, sync=True).counts == {"retired": 3}


def test_only_the_synced_source_is_touched(project, store, tmp_path):
    store.import_notes(outside(tmp_path, "a/CLAUDE.md", "From a."), scope="team")
    store.import_notes(outside(tmp_path, "b/CLAUDE.md", "From b."), scope="team")
    store.import_notes(project.write_file("docs/style.md", "From docs."))
    project.write("older", "Older.", source="import:memory/x.md", imported="0123456789ab")
    project.write_file("CLAUDE.md", "From here.")

    assert store.import_notes(project.root, sync=True).counts == {"created": 1}
    (tmp_path / "elsewhere/a/CLAUDE.md").unlink()
    store.import_notes(tmp_path / "elsewhere/a", scope="team", sync=True)
    assert live(store) == ["From b.", "From docs.", "From here.", "Older."]


@pytest.mark.parametrize(
    "content", ["旧编码".encode("gbk"), "<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> b"]
)
def test_a_file_that_cannot_be_read_retires_nothing(project, store, first, content):
    project.write_file("AGENTS.md", content)
    imported = store.import_notes(project.root, sync=True)
    assert (imported.outcomes, len(store.list())) == ([], 3)


def test_rules_that_an_earlier_version_kept_together_are_not_added_again(project, store):
    rules = "1. Tabs.\n2. Short names.\n3. Small files."
    text = f"規則：\n\n{rules}"
    project.write("old", text, source="import:CLAUDE.md", imported=words_digest(text, []))
    file = project.write_file("CLAUDE.md", f"## 規則\n{rules}\n")
    imported = store.import_notes(file)
    assert (imported.created, len(imported.drifted)) == ([], 1)

    store.import_notes(file, sync=True)
    assert live(store) == ["規則：Short names.", "規則：Small files.", "規則：Tabs."]
