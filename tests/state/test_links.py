import os
import unicodedata

import pytest

from mdmem import FileChangedError, InvalidInputError, Store, UnknownIdError
from tests.support import IS_ROOT


def links(store, id):
    return {name: memory and memory.id for name, memory in store.details(id).links}


def test_links_and_backlinks_follow_names_as_people_write_them(project, store):
    project.write("api/rate_limits", "Text.")
    project.write("note_7", "Text.", name="cache-keys")
    project.write("部署", "周二部署。")
    project.write(
        "m", "[[Rate-Limits#burst]], [[cache-keys|x]], [[部署.md]], [[gone]], `[[code]]`."
    )

    assert links(store, "m") == {
        "Rate-Limits": "api/rate_limits",
        "cache-keys": "note_7",
        "部署": "部署",
        "gone": None,
    }
    for id in ("rate_limits", "note_7", "部署"):
        assert store.details(id).to_json()["backlinks"] == ["m"]


def test_review_lists_dead_links_and_a_likely_name(project, store):
    project.write("release-checklist", "Text.")
    private = store.add("Mine.", scope="local")
    project.write("m", f"See [[release-checklists]] and [[{private.id}]].")

    (item,) = store.review()

    assert (item.kind, item.command) == ("dead-link", "mdmem edit team:m")
    assert "is it release-checklist?" in item.reason and "a private memory" in item.reason


@pytest.mark.parametrize("mark", ["[[old]]", '"[[old]]"', '["[[old]]"]'])
def test_a_link_supersedes(project, store, mark):
    project.write("old", "Use Redis.")
    project.write("new", "Use Postgres.", supersedes=mark)

    assert [memory.id for memory in store.list()] == ["new"]


@pytest.mark.parametrize(("file", "mark"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_an_accent_matches_however_it_is_encoded(project, store, file, mark):
    project.write(unicodedata.normalize(file, "café"), "Use Redis.")
    project.write("new", "Use Postgres.", supersedes=unicodedata.normalize(mark, "café"))

    assert ([memory.id for memory in store.list()], store.check()) == (["new"], [])


@pytest.mark.parametrize("key", ["supersedes", "superseded_by", "supersedes+"])
@pytest.mark.parametrize(("id", "error"), [("nowhere", UnknownIdError), ("m", InvalidInputError)])
def test_a_mark_cannot_be_set_to_an_unknown_id_or_its_own(project, store, key, id, error):
    project.write("m", "Text.")

    with pytest.raises(error):
        store.update("m", keys={key: id})
    assert len(store.list()) == 1


def test_a_mark_is_written_as_the_whole_id_and_makes_no_cycle(project, store):
    project.write("api/old-way", "Use Redis.")
    project.write("new", "Use Postgres.")

    assert store.set("new", supersedes="old").supersedes == ["api/old-way"]
    with pytest.raises(InvalidInputError, match="already supersedes"):
        store.set("old", supersedes="new")


@pytest.mark.parametrize("key", ["supersedes", "superseded_by"])
def test_a_file_that_names_itself_is_not_retired_and_review_mends_it(project, store, key):
    project.write("m", "Text.", **{key: "m"})
    assert len(store.list()) == 1

    store.apply(store.review()[0].remedy)

    assert store.check() == []


def test_a_move_takes_along_everything_that_points_to_it_and_its_use(project, store):
    project.write_file("src/jobs.py", "")
    project.write("older", "Use cron.", superseded_by="[queue] # why")
    project.write("queue", "See [it](../src/jobs.py), [[older]].", name="queue", supersedes="older")
    project.write("apart", "Use a queue.", distinct_from="[queue]")
    text = "[[queue]] [[queue.md#a|b]] `[[queue]]` [q](queue.md#top) [[queue-2]]\r\n"
    index = project.write_file(".memory/index.md", text)
    private = store.add("Mine, on [[queue]].", scope="local")
    store.record_use("queue")

    moved = store.move("queue", "ops/job queue")

    assert index.read_bytes().decode() == (
        "[[job queue]] [[job queue.md#a|b]] `[[queue]]` [q](ops/job%20queue.md#top) [[queue-2]]\r\n"
    )
    assert "superseded_by: [ops/job queue] # why" in store.read_file("older").decode()
    assert store.get("apart").extra == {"distinct_from": ["ops/job queue"]}
    assert moved.memory == store.get("ops/job queue")
    assert moved.memory.text == "See [it](../../src/jobs.py), [[older]]."
    assert moved.memory.extra == {"name": "job queue"}
    assert links(store, private.id) == {"job queue": "ops/job queue"}
    assert (len(moved.updated), store.details("job queue").uses, store.check()) == (4, 1, [])


def test_a_move_leaves_links_to_a_namesake_with_their_meaning(project, store):
    project.write("api/notes", "About the API.")
    project.write("draft", "About the page.")
    project.write("m", "[[notes]] and [[draft]]")

    store.move("draft", "web/notes")

    assert links(store, "m") == {"api/notes": "api/notes", "web/notes": "web/notes"}


@pytest.mark.parametrize(
    ("new", "id"),
    [("web/", "web/m"), ("api", "api/m"), (".memory/n.md", "n"), ("team:部署", "部署"), (".", "m")],
)
def test_the_new_id_may_be_typed_as_a_folder_or_a_path(project, store, new, id):
    project.write("api/other", "Text.")
    project.write("old/m", "Moved.")

    assert store.move("m", new, dry_run=True).memory.id == id
    assert store.move("old/m", new).memory.path.read_text() == "Moved.\n"
    assert not (project.folder / "old").exists()


@pytest.mark.parametrize(
    "new",
    ["", "../m", "/m", "/", "a//b", ".state/m", "a?", "nul", "a]]", "local:m", "x" * 300, "out/m"],
)
def test_a_move_to_a_bad_name_changes_nothing(project, store, tmp_path, new):
    project.write("old/m", "Text.")
    (project.folder / "out").symlink_to(tmp_path)
    project.commit()

    with pytest.raises(InvalidInputError):
        store.move("old/m", new)
    assert project.status() == ""


def test_a_move_never_lands_on_another_memory_even_by_case(project, store):
    project.write("a", "One.")
    project.write("b", "Two.")

    with pytest.raises(FileChangedError, match="already exists"):
        store.move("a", "B")
    assert store.move("a", "A").memory.id == "A"


def test_a_package_links_to_the_store_above_it(project, store):
    project.write("logging", "Logs are JSON. See [[handlers]].")
    project.write_file("api/.memory/handlers.md", "See [[logging]] and [[gone]].")

    with Store(project.root / "api/.memory") as package:
        assert links(package, "handlers") == {"logging": "logging", "gone": None}
        assert [each.id for each in package.details("logging").backlinks] == ["handlers"]
        assert links(package, "logging") == {"handlers": None}
        (item,) = package.review(["dead-link"])
        assert package.apply(item.dismissal)[0].memory.text == "See [[logging]] and gone."
    assert links(store, "shared:api/.memory/handlers")["logging"] == "logging"


@pytest.mark.skipif(not IS_ROOT, reason="only root can give a folder away")
def test_a_folder_that_root_moves_a_memory_to_is_the_owners(project, store):
    project.write("a", "Text.")
    os.chown(project.folder, 61001, 61000)

    moved = store.move("a", "new/deeper/")

    assert [folder.stat().st_uid for folder in moved.memory.path.parents[:2]] == [61001, 61001]


def test_a_markdown_link_to_no_note_is_dead(project, store):
    project.write("ops/release-checklist", "Text.")
    text = "见 [清单](release-checklists.md#steps) and [`tax`](../tax%20rules.md)."
    path = project.write("ops/m", text)

    (item,) = store.review()
    found = store.check_text(path, text)

    assert [(each.code, each.severity) for each in store.check()] == [
        ("dead-markdown-link", "warning")
    ] * 2
    assert [text[slice(*each.span)] for each in found] == [
        "[清单](release-checklists.md#steps)",
        "[`tax`](../tax%20rules.md)",
    ]
    assert item.faults[0].replacement == "[清单](release-checklist.md#steps)"
    store.apply(item.dismissal)
    assert store.get("ops/m").text == "见 清单 and `tax`."


@pytest.mark.parametrize(
    "link",
    [
        "[a memory](other.md)",
        "[the index](MEMORY.md)",
        "[from the root](GUIDE.md)",
        "[outside](../docs/gone.md)",
        "[no folder of the store](docs/gone.md)",
        "[a page](https://example.com/gone.md)",
        "`[an example](gone.md)`",
    ],
)
def test_a_markdown_link_to_anything_else_is_not_dead(project, store, link):
    project.write("other", "Text.")
    project.write_file(".memory/MEMORY.md", "- [Other](other.md)\n")
    project.write_file("GUIDE.md", "Text.")
    project.write("m", f"See {link}.")

    assert store.review(["dead-link"]) == []


def test_a_dead_link_is_reported_once(project, store):
    for path in ("GUIDE.md", "docs/setup.md", ".memory/other.md"):
        project.write_file(path, f"This is {path}.")
    project.write("beside", "See [this](GUIDE.md) and [that](other.md).")
    project.write("outside", "Read [the steps](../docs/setup.md) first.")
    project.commit()
    project.git("rm", "-q", "GUIDE.md", "docs/setup.md", ".memory/other.md")
    project.commit()

    assert {(item.memory.id, item.kind) for item in store.review()} == {
        ("beside", "dead-link"),
        ("outside", "outdated"),
    }
