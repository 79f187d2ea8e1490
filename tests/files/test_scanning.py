import os

import pytest


def ids(store):
    return sorted(memory.id for memory in store.list(all=True))


def test_editor_and_tool_leftovers_are_not_memories(project, store):
    names = [".a.md.swp", "a.md~", ".#a.md", "#a.md#", "a.md.bak", "a.md.orig", "._a.md", "4913"]
    names += ["~$a.md", "a_BACKUP_1234.md", "README.md", "notes.txt", ".obsidian/x.md"]
    for name in [*names, "a.md", "backend/README.md", "folder.md/b.md"]:
        project.write_file(f".memory/{name}", "text")
    os.mkfifo(project.folder / "pipe.md")

    assert ids(store) == ["a", "backend/README", "folder.md/b"]


def test_an_oversized_file_is_reported_findable_by_name_and_harms_nothing(project):
    project.write("huge-dump", "cart " * 220_000)
    project.write("small", "cart")

    done = project.run("search", "cart", "--json")

    assert "huge-dump.md:1: the file is over 1 MiB" in done.stderr
    assert project.found("cart") == ["small"]
    assert project.found("dump") == ["huge-dump"]


def test_a_link_inside_the_store_does_not_double_a_memory(project, store):
    (project.folder / "alias.md").symlink_to(project.write("real", "cart"))
    (project.folder / "loop").symlink_to(project.folder)

    assert ids(store) == ["real"]


def test_a_folder_of_existing_notes_is_adopted_untouched(project):
    note = project.write_file(".memory/notes.md", "# Notes\r\n\r\n---\r\n\r\nWe deploy on Fridays.")
    readme = project.write_file(".memory/readme.md", "Our own words.")
    project.commit()

    project.run("init")

    assert project.found("deploy") == ["notes"]
    assert (project.status(), readme.read_text()) == ("", "Our own words.")
    assert project.json("show", note.stem)["problems"] == []


@pytest.mark.parametrize("text", ["CON", "a/b\\c:d*e?", "。。。", "Résumé 登录" * 30, "..", "-rf"])
def test_new_names_are_valid_everywhere(store, text):
    name = store.add(text).id

    assert name == name.casefold()
    assert len(name.encode()) <= 53
    assert all(part.isalnum() for part in name.split("-"))
    assert len(name.split("-")) > 1
