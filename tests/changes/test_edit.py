import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdmem import FileChangedError, InvalidInputError, UnknownIdError
from mdmem.files.keys import KEYS


def test_set_changes_one_key_and_no_other_byte(project):
    before = "\ufeff---\r\n# why\r\nmine: [x ,y]\r\nimportance: 0.2 # low\r\n---\r\nText"
    path = project.write_file(".memory/m.md", before)
    os.chmod(path, 0o640)
    mode = path.stat().st_mode

    assert project.json("set", "m", "importance=80%")["importance"] == 0.8

    assert path.read_bytes() == before.replace("0.2", "0.8").encode()
    assert path.stat().st_mode == mode


def test_set_gives_a_headerless_note_a_header_and_can_remove_a_key(project, store):
    path = project.write("m", "Text.")

    store.set("m", pinned=True, expires="2030/1/2")
    project.run("set", "m", "pinned=")

    assert path.read_text() == "---\nexpires: 2030-01-02\n---\nText.\n"


def test_a_file_that_changed_since_it_was_read_is_not_overwritten(project, store):
    project.write("m", "First.")
    read = store.get("m")
    path = project.write("m", "Edited by hand.")

    with pytest.raises(FileChangedError):
        store.update("m", text="From the stale copy.", revision=read.revision)

    assert path.read_text() == "Edited by hand.\n"


def test_a_file_in_another_encoding_is_never_rewritten(project, store):
    path = project.write_file(".memory/m.md", "部署".encode("gbk"))

    with pytest.raises(InvalidInputError, match="not UTF-8"):
        store.set("m", pinned=True)

    assert path.read_bytes() == "部署".encode("gbk")


@pytest.mark.parametrize("key", ["text", "scope", "id", "pin"])
def test_set_refuses_what_is_no_key_and_names_the_way(project, key):
    project.write("m", "Text.")

    assert "is not a key" in project.run("set", "m", f"{key}=local", status=1).stderr


def test_confirm_makes_a_memory_long_confident_and_dated(project):
    project.write("m", "Guess.", source="agent", confidence=0.3)

    memory = project.json("confirm", "m", env={"MDMEM_NOW": "2026-05-04T12:00:00"})

    assert (memory["layer"], memory["confidence"], memory["confirmed"]) == (
        "long",
        0.9,
        "2026-05-04",
    )


def test_ids_may_be_shortened_while_they_stay_unambiguous(project, store):
    for id in ("cart", "cart-tax", "cart-total", "api/limits", "web/notes", "api/notes"):
        project.write(id, "Text.")

    assert [
        store.get(typed).id for typed in ("cart", "cart-to", "lim", ".memory/api/notes.md")
    ] == [
        "cart",
        "cart-total",
        "api/limits",
        "api/notes",
    ]
    for typed, cause in [
        ("cart-t", "cart-tax, team:cart-total"),
        ("notes", "could be"),
        ("", "No"),
    ]:
        with pytest.raises(UnknownIdError, match=cause):
            store.get(typed)


def test_an_id_in_one_folder_never_means_its_namesake_in_another(project, store):
    project.write("api/notes", "Text.")

    with pytest.raises(UnknownIdError):
        store.forget("web/notes")


def test_forget_and_restore_keep_every_byte_and_every_version(project, store):
    first = project.write("api/m", "First.", mine="x").read_bytes()
    store.forget("m")
    assert (store.list(), project.status()) == ([], "")
    path = project.write("api/m", "Second.")

    with pytest.raises(FileChangedError, match="already exists"):
        store.restore("m")
    store.forget("m")

    assert store.restore("m").text == "Second."
    path.unlink()
    store.restore("m")
    assert (path.read_bytes(), store.forgotten()) == (first, [])


def test_promote_moves_the_file_and_its_use_to_the_team(project, store):
    private = store.add("Staging is read-only.", scope="local")
    content = private.path.read_bytes()
    store.record_use(private.id)

    promoted = store.promote(private.id)

    assert (promoted.path.read_bytes(), private.path.exists()) == (content, False)
    assert project.status() == f"?? .memory/{private.id}.md\n"
    assert store.details(private.id).uses == 1


def test_promote_leaves_the_conversation_and_branch_behind(store):
    private = store.add("Staging is read-only.", scope="local", session="s1", branch="topic")

    promoted = store.promote(private.id)

    assert (promoted.session, promoted.branch) == (None, None)


def test_promoting_what_the_team_knows_makes_no_second_file(store):
    team = store.add("Staging is read-only.")
    private = store.add("staging is read-only", scope="local")

    assert store.promote(private.id).id == team.id
    assert len(store.list()) == 1


LINES = ["---", "", "# c", "tags: [a]", "tags:", "- a", "  - b", "pinned: no # c", "x: |", "  y"]
LINES += ["importance：1", "source: 'a", "words", "  tags: b", "tags: [a,", "]", "\ttype: t", "..."]


@given(
    st.lists(st.sampled_from(LINES), max_size=8),
    st.sampled_from([("tags", ["z"]), ("pinned", True), ("source", "s"), ("tags", None)]),
)
def test_in_any_header_set_changes_only_its_key_or_refuses(project, store, lines, change):
    key, value = change
    content = "\n".join(["---", *lines, "---", "Text."])
    path = project.write_file(".memory/m.md", content)
    before = store.get("m")

    try:
        after = store.set("m", **{key: value})
    except InvalidInputError:
        assert path.read_text() == content
        return

    assert getattr(after, key) == (value or [])
    assert after.text == before.text
    assert all(getattr(after, other) == getattr(before, other) for other in KEYS.keys() - {key})
    assert after.extra.get("x") == before.extra.get("x")
    assert path.read_text().count("words") == content.count("words")


def test_confirming_twice_in_a_day_still_changes_the_file(project, store):
    project.write("m", "Text.")
    store.fixed_time = "2026-03-01T12:00:00"

    assert store.confirm("m").confirmed == "2026-03-01"
    assert store.confirm("m").confirmed == "2026-03-01T12:00:00+00:00"


def test_a_private_note_records_the_topic_branch_that_it_was_made_on(project, store):
    project.git("switch", "-q", "-c", "try-kafka")

    assert store.add("Jobs go through Kafka.", scope="local").memory.branch == "try-kafka"
    assert store.add("Jobs are retried twice.").memory.branch is None


def test_a_list_that_cannot_be_read_is_not_replaced_by_adding_to_it(project, store):
    path = project.write("m", "Text.", tags="[a, b")

    with pytest.raises(InvalidInputError, match="cannot be read"):
        store.update("m", keys={"tags+": ["c"]})
    assert "[a, b" in path.read_text()
