"""Replacing, editing and repairing memories, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.support import Project
from tests.web.browser import field, freeze, press, save, toast


def test_a_tick_outlasts_the_similar_list_and_a_private_successor_stays_private(store, visit):
    old = store.add("GPX uploads are limited to 10 MB.", scope="local").memory
    page = visit()
    page.keyboard.press("n")
    field(page, "Text").fill("GPX uploads are limited to")
    page.get_by_label(f"Supersede {old.id}").check()
    field(page, "Text").fill("Riders may send tracks of any size through the new queue.")
    expect(page.get_by_role("heading", name="It replaces")).to_be_visible()
    save(page)

    expect(toast(page)).to_contain_text("supersedes “GPX uploads are limited to 10 MB”")
    [new] = store.list()
    assert (new.scope, new.supersedes) == ("local", [old.id])


def test_any_memory_can_be_replaced_from_its_own_view_or_found_by_search(project, store, visit):
    project.write("manager", "Install with pnpm.", tags="[tools]", paths='["a, b.json"]')
    project.write("lock", "Commit the lockfile.", created="2020-01-01")
    project.write("other", "The team meets on Mondays.", created="2019-01-01")
    page = visit()
    page.get_by_text("Install with pnpm.").first.click()
    press(page, "Replace")
    field(page, "Text").fill("Use bun.")
    field(page, "Supersedes").fill("lockfile")
    page.get_by_label("Supersede lock").check()
    save(page)

    new, other = store.list()
    assert (new.text, new.tags, new.paths) == ("Use bun.", ["tools"], ["a, b.json"])
    assert (new.scope, new.supersedes, other.id) == ("team", ["manager", "lock"], "other")


def test_a_title_is_edited_under_its_own_key_and_passes_to_a_successor(project, store, visit):
    path = project.write("queue", "Jobs use Redis.", description="The queue")
    page = visit()
    press(page, "Edit")
    field(page, "Title").fill("The job queue")
    save(page)
    assert "description: The job queue" in path.read_text()
    press(page, "Replace")
    field(page, "Text").fill("Jobs use Kafka.")
    save(page)
    assert [(m.title, m.text) for m in store.list()] == [("The job queue", "Jobs use Kafka.")]


def test_a_change_of_mind_offers_the_old_memory(project, store, visit):
    project.write("node", "The API uses Node 18.")
    page = visit()
    page.keyboard.press("n")
    field(page, "Text").fill("We upgraded to Node 22.")
    page.get_by_label("Supersede node").check()
    save(page)
    assert [memory.text for memory in store.list()] == ["We upgraded to Node 22."]


def test_every_kind_of_broken_file_can_be_repaired_as_text(project, visit):
    sound = "---\r\ntags: [a]\r\n---\r\nA fact.\r\n"
    faults = {
        "unclosed": ("---\r\ntags: [a]\r\n\r\nA fact.\r\n", "tags: [a]"),
        "colon": (sound.replace("tags: [a]", "tags: [a]\r\npinned true"), "pinned true"),
        "key": (sound.replace("tags", "tagz"), "tagz"),
        "date": (sound.replace("tags: [a]", "created: soon"), "created: soon"),
        "merge": (f"{sound}<<<<<<< HEAD\r\nA\r\n=======\r\nB\r\n>>>>>>> b\r\n", "<<<<<<<"),
    }
    paths = [project.write_file(f".memory/{id}.md", each[0]) for id, each in faults.items()]
    page = visit("review")
    broken = page.get_by_role("region", name="Broken files")
    for id, (_, fault) in faults.items():
        broken.get_by_role("article", name=id).get_by_role("button", name="Edit").click()
        assert fault in field(page, "File").input_value()
        if id == "key":
            field(page, "File").fill(sound.replace("tags", "tagz").replace("A fact", "Other"))
            press(page, "Save")
            expect(page.get_by_role("dialog")).to_contain_text("Saved, but it is still broken")
        field(page, "File").fill(sound.replace("fact", id))
        save(page)
    expect(broken).to_have_count(0)
    assert [path.read_bytes().decode() for path in paths] == [
        sound.replace("fact", id) for id in faults
    ]


def test_saving_repairs_a_bad_value_and_another_encoding(project, visit):
    layer = project.write("layer", "Photos lose their EXIF data.", layer="medium")
    text = "登录失败时返回 401。\n"
    encoded = project.write_file(".memory/encoded.md", text.encode("gbk"))
    page = visit("review")
    for id in ("layer", "encoded"):
        page.get_by_role("article", name=id).get_by_role("button", name="Edit").click()
        if id == "encoded":
            page.get_by_label("Read it as").select_option("GB18030")
            expect(field(page, "File")).to_have_value(text)
        save(page)
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert "layer: long" in layer.read_text()
    assert encoded.read_bytes() == text.encode()


def test_an_edit_after_a_conflict_is_named_and_keeps_the_other_paragraph(project, store, visit):
    project.write("queue", "Jobs use Redis.")
    page = visit()
    press(page, "Edit")
    field(page, "Tags").fill("jobs")
    project.write("queue", "Jobs use Redis.\n\nRetries use Kafka.")
    press(page, "Save")
    notice = page.get_by_role("dialog").get_by_role("alert")
    expect(notice).to_contain_text("replaces only: tags.")

    field(page, "Text").press("Control+End")
    page.keyboard.type("!")
    expect(notice).to_contain_text("replaces only: text, tags.")
    save(page, "Save my changes over it")
    assert store.get("queue").text == "Jobs use Redis.\n\nRetries use Kafka.!"


def test_lists_keep_their_items(project, store, visit):
    project.write("bill", "Invoices go out monthly.", keywords="""["Acme, Inc.", 'a "b"', "{"]""")
    page = visit()
    press(page, "Edit")
    page.get_by_text("More keys").click()
    field(page, "Keywords").press("End")
    page.keyboard.type(", }")
    field(page, "Paths").fill("[locale]/page.tsx, *.{ts,tsx}, app/[id]")
    field(page, "Triggers").fill('npm run bill\nError: "total", not found\n')
    save(page)

    memory = store.get("bill")
    assert memory.keywords == ["Acme, Inc.", 'a "b"', "{", "}"]
    assert memory.paths == ["[locale]/page.tsx", "*.{ts,tsx}", "app/[id]"]
    assert memory.triggers == ["npm run bill", 'Error: "total", not found']
    expect(page.locator(".facts")).to_contain_text("npm run bill")


def test_saving_after_the_file_went_keeps_its_keys_and_the_changes(project, store, visit):
    header = "---\n# Ask ops\nscope: ops\ncreated: 2021-03-04\ntype: fact\n---\n\n"
    path = project.write_file(".memory/queue.md", f"{header}Jobs use Redis.\n")
    page = visit()
    press(page, "Edit")
    page.get_by_role("dialog").get_by_label("Type").select_option("gotcha")
    path.rename(project.root / "moved.md")
    press(page, "Save")
    save(page, "Save as a new memory")
    [memory] = store.list()
    assert memory.path.read_text() == f"{header.replace('fact', 'gotcha')}Jobs use Redis.\n"


@pytest.mark.parametrize("box", ["Text", "File"])
def test_an_edit_follows_a_file_that_is_renamed_meanwhile(project, store, visit, box):
    path = project.write("queue", "Jobs use Redis.")
    page = visit()
    page.locator(".row").click()
    press(page, "Edit")
    if box == "File":
        press(page, "Edit as text")
    field(page, box).fill("Jobs use Kafka.\n")
    store.move("queue", "ops/jobs") if box == "Text" else path.rename(path.with_stem("jobs"))
    save(page)

    assert [(each.name, each.text) for each in store.list(all=True)] == [
        ("jobs", "Jobs use Kafka.")
    ]
    expect(page.locator(".detail .prose")).to_have_text("Jobs use Kafka.")


def test_a_replacement_has_the_keys_that_its_dialog_showed(project, store, visit):
    text = "The tile cache of the staging map is cold on Mondays, so warm it before a demo."
    keys = {"pinned": "true", "tags": "[old]", "paths": "[map/]", "importance": 0.9, "owner": "ops"}
    project.write("cache", text, expires="2099-01-01", layer="short", confidence=0.3, **keys)
    page = visit()
    press(page, "Replace")
    expect(field(page, "Expires")).to_have_value("2099-01-01")
    field(page, "Text").fill(text.replace("a demo", "any demo"))
    page.get_by_role("dialog").get_by_label("Pinned").uncheck()
    for name, value in {"Tags": "new", "Paths": "", "Importance": "0.4"}.items():
        field(page, name).fill(value)
    save(page)

    [new] = store.list()
    assert (new.pinned, new.tags, new.paths, new.importance) == (False, ["new"], [], 0.4)
    assert (new.expires, new.layer, new.is_guess) == ("2099-01-01", "short", True)
    assert (new.supersedes, new.extra) == (["cache"], {"owner": "ops"})


def test_a_replacement_may_change_only_the_title_and_type(project, store, visit):
    project.write("queue", "Jobs use Redis.")
    page = visit()
    press(page, "Replace")
    save(page)
    expect(toast(page)).to_contain_text("Nothing changed")
    press(page, "Replace")
    field(page, "Title").fill("The queue")
    page.get_by_role("dialog").get_by_label("Type").select_option("decision")
    save(page)
    assert [(each.title, each.type) for each in store.list()] == [("The queue", "decision")]


def test_a_file_is_not_saved_empty(store, visit):
    memory = store.add("Dana leaves in March.", scope="local").memory
    page = visit()
    press(page, "Edit")
    press(page, "Edit as text")
    field(page, "File").fill("")
    press(page, "Save")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("use Forget")
    assert store.list() == [memory]


def test_typing_outlasts_a_change_of_encoding(project, visit):
    path = project.write_file(".memory/login.md", "登录失败时返回 401。\n第二行\n".encode("gbk"))
    page = visit()
    press(page, "Edit")
    field(page, "File").press("Control+Home")
    page.keyboard.type("# Login\n")
    page.get_by_label("Read it as").select_option("Windows-1252")
    page.get_by_label("Read it as").select_option("GB18030")
    whole = "# Login\n登录失败时返回 401。\n第二行\n"
    expect(field(page, "File")).to_have_value(whole)
    save(page)
    assert path.read_bytes() == whole.encode()


@pytest.mark.parametrize("box", ["Text", "File"])
def test_an_edit_keeps_mixed_line_ends(project, visit, box):
    path = project.write_file(".memory/steps.md", "One.\r\nTwo.\nThree.\r\nFour.\nFive.\n")
    page = visit()
    press(page, "Edit")
    if box == "File":
        press(page, "Edit as text")
    field(page, box).fill("Zero.\nOne.\nTwo.\nThree.\nFour!\nFive.\n")
    save(page)
    assert path.read_bytes() == b"Zero.\r\nOne.\r\nTwo.\nThree.\r\nFour!\nFive.\n"


def test_a_tab_stays_with_its_project_when_the_port_serves_another(project, site, tmp_path, visit):
    other = Project.create(tmp_path / "other")
    with site.serving(project, "first") as address:
        page = visit(address=f"{address}/?token=first")
        page.keyboard.press("n")
        field(page, "Text").fill("A draft for the first project.")
    other_tab = page.context.new_page()

    with site.serving(other, "second"):
        visit(address=f"{address}/?token=second", page=other_tab)
        press(page, "Save")
        expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("another project")
        expect(page.locator("#status")).to_have_text("Locked")
    assert list(other.folder.glob("*.md")) == []

    with site.serving(project, "third"):
        visit(address=f"{address}/?token=third", page=other_tab)
        save(page)
    assert len(list(project.folder.glob("*.md"))) == 1


def test_a_card_whose_file_has_just_changed_is_not_confirmed(project, store, visit):
    project.write("cache", "The cache may be cold.", confidence=0.3)
    page = visit("review")
    expect(page.get_by_role("article")).to_contain_text("cold")
    freeze(page)
    project.write("cache", "The cache can be deleted.", confidence=0.3)
    press(page, "Confirm")
    expect(toast(page)).to_contain_text("has changed since the page showed it")
    assert store.get("cache").is_guess


def test_a_private_memorys_replacement_stays_private_without_superseding_it(store, visit):
    old = store.add("Dana leaves in March.", scope="local")
    page = visit()
    page.get_by_text("Dana leaves in March.").first.click()
    press(page, "Replace")
    field(page, "Text").fill("Dana leaves in April.")
    page.get_by_label(f"Supersede {old.id}").uncheck()
    save(page)

    assert [memory.scope for memory in store.list()] == ["local", "local"]
