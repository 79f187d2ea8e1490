"""Undo, the keyboard and changes to several memories, in a real browser."""

import shutil

from playwright.sync_api import expect

from tests.web.browser import field, freeze, press, save, toast, wait_for


def write_notes(project, *ids):
    """Listed in the order given."""
    for place, id in enumerate(ids):
        project.write(id, f"A note on {id}.", created=f"{2020 - place}-01-01")


def files(project):
    return {path.name: path.read_bytes() for path in project.folder.glob("*.md")}


def pinned(store):
    return sorted(memory.id for memory in store.list(pinned=True))


def pin(page, id):
    page.locator(".row", has_text=id).click()
    page.keyboard.press("p")
    expect(toast(page)).to_contain_text(f"Pinned “A note on {id}”.")


def test_a_failed_or_refused_undo_is_tried_again_until_it_is_skipped(project, store, visit):
    write_notes(project, "apples", "boats")
    page = visit()
    # Early, since a request that is sent as interception begins can slip past it.
    page.route("**/api/undo", lambda route: route.abort())
    pin(page, "apples")
    pin(page, "boats")

    page.keyboard.press("u")
    expect(toast(page)).to_contain_text("does not answer")
    page.unroute_all()
    store.update("boats", text="Edited since.")
    for _ in range(2):
        press(page, "Dismiss")
        page.keyboard.press("u")
        expect(toast(page)).to_contain_text("boats has changed since")
    assert pinned(store) == ["apples", "boats"]

    press(page, "Skip it")
    page.keyboard.press("u")
    expect(toast(page)).to_contain_text("Undone: Pinned “A note on apples”")
    assert pinned(store) == ["boats"]


def test_a_slow_undo_runs_once_and_undo_stops_at_a_promotion(project, store, visit):
    write_notes(project, "apples", "boats")
    store.add("A private note.", scope="local")
    page = visit()
    held = []
    page.route("**/api/undo", lambda route: held.append(route))
    pin(page, "apples")
    pin(page, "boats")
    page.get_by_role("button", name="Undo").dblclick()
    wait_for(page, lambda: held)
    held[0].continue_()
    expect(toast(page)).to_contain_text("Undone")
    assert len(held) == 1
    page.unroute_all()

    page.locator(".row", has_text="private").click()
    page.keyboard.press("m")
    page.get_by_role("dialog").get_by_role("button", name="Promote").click()
    expect(toast(page)).to_contain_text("Promoted")
    page.keyboard.press("u")
    expect(toast(page)).to_contain_text("cannot be undone")
    assert pinned(store) == ["apples"]


def test_undo_brings_back_the_version_that_it_forgot(project, store, visit):
    title = "Why every background job of the importer waits in a single persistent queue"
    path = project.write("queue", "Jobs use Redis.", title=title)
    forgotten = path.read_text()
    page = visit()
    press(page, "Forget")
    expect(toast(page)).to_contain_text("waits in a single…” to the trash")
    project.write("queue", "Jobs use Kafka.")
    store.forget("queue")
    page.keyboard.press("u")
    expect(toast(page)).to_contain_text("Undone")
    assert path.read_text() == forgotten

    page.keyboard.type("gt")
    expect(page.get_by_role("article")).to_contain_text("Forgotten ")
    press(page, "Restore")
    expect(toast(page)).to_contain_text("Its name was taken")
    assert sorted(each.text for each in store.list()) == ["Jobs use Kafka.", "Jobs use Redis."]


def test_keys_act_on_the_focused_row_after_an_undo(project, store, visit):
    write_notes(project, "apples", "boats")
    page = visit()
    for word, key, said in (("apples", "p", "Pinned"), ("boats", "u", "Undone")):
        page.keyboard.type(f"/{word}\n")
        expect(page.locator(".row:focus")).to_contain_text(word)
        page.keyboard.press(key)
        expect(toast(page)).to_contain_text(said)
    page.keyboard.press("x")
    expect(toast(page)).to_contain_text("Moved “A note on boats”")
    assert [memory.id for memory in store.list()] == ["apples"]


def test_a_new_memory_opens_and_confirming_down_a_list_keeps_the_place(project, store, visit):
    ids = ["apples", "boats", "cats", "dogs"]
    write_notes(project, *ids)
    page = visit()
    page.locator(".row", has_text="boats").click()
    page.keyboard.type("cjpcj")
    expect(toast(page)).to_contain_text("Confirmed “A note on cats”")
    expect(page.locator(".row", has_text="cats")).to_contain_text("pinned")
    expect(page.locator(".row")).to_contain_text(ids)
    expect(page.locator(".row:focus")).to_contain_text("dogs")
    assert sorted(each.id for each in store.list() if each.confirmed) == ["boats", "cats"]

    for text in ("Eels swim.", "Foxes run."):
        page.keyboard.press("n")
        field(page, "Text").fill(text)
        page.keyboard.press("Control+Enter")
        expect(page.locator(".row:focus")).to_contain_text(text)
        expect(page.locator(".detail .prose")).to_have_text(text)


def test_typing_goes_on_when_a_branch_switch_empties_the_store(project, visit):
    write_notes(project, "topics/apples")
    page = visit()
    page.keyboard.type("/app")
    shutil.rmtree(project.folder / "topics")
    expect(page.get_by_text("Nothing is remembered yet")).to_be_visible()
    page.keyboard.type("nut")
    expect(page.get_by_role("searchbox")).to_have_value("appnut")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_several_memories_change_at_once_and_one_undo_takes_it_back(project, store, visit):
    write_notes(project, "apples", "boats", "cats", "dogs")
    store.set("boats", tags=["old", "a, b"])
    before = files(project)
    page = visit()
    page.locator(".row", has_text="apples").click()
    page.keyboard.press("Space")
    page.get_by_label("Select cats").click(modifiers=["Shift"])
    expect(page.get_by_role("toolbar")).to_contain_text("3 selected")

    press(page, "Tags")
    field(page, "Add").fill("ops")
    field(page, "Remove").fill("old")
    press(page, "Save")
    expect(toast(page)).to_contain_text("Changed the tags of 3 memories.")
    assert [each.tags for each in store.list()] == [["ops"], ["a, b", "ops"], ["ops"], []]
    page.keyboard.press("x")
    expect(page.locator(".row")).to_have_count(1)
    for undone in ("Moved 3 memories", "Changed the tags"):
        page.keyboard.press("u")
        expect(toast(page)).to_contain_text(f"Undone: {undone}")
    assert files(project) == before


def test_tags_are_added_or_removed_alone_and_a_refusal_keeps_the_typing(project, store, visit):
    write_notes(project, "apples", "boats", "cats", "dogs")
    page = visit()
    page.locator(".row", has_text="apples").click()
    page.keyboard.type(" jj")
    page.keyboard.press("Shift+Space")
    expect(page.get_by_role("toolbar")).to_contain_text("3 selected")

    press(page, "Tags")
    secret = "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"
    field(page, "Add").fill(secret)
    press(page, "Save")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("GitHub token")
    expect(field(page, "Add")).to_have_value(secret)
    field(page, "Add").fill("ops, ci")
    save(page)
    press(page, "Tags")
    field(page, "Remove").fill("ci")
    save(page)
    assert [each.tags for each in store.list()] == [["ops"], ["ops"], ["ops"], []]


def test_a_memory_can_be_changed_again_after_git_restored_it(project, store, visit):
    write_notes(project, "apples")
    project.commit()
    page = visit()
    press(page, "Pin")
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()
    project.git("restore", ".")
    press(page, "Pin")
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()
    assert pinned(store) == ["apples"]


def test_a_save_that_changes_nothing_says_so_and_does_not_block_undo(project, store, visit):
    write_notes(project, "apples")
    page = visit()
    pin(page, "apples")
    press(page, "Edit")
    press(page, "Edit as text")
    save(page)
    expect(toast(page)).to_contain_text("Nothing changed")
    page.keyboard.press("u")
    expect(toast(page)).to_contain_text("Undone: Pinned")
    assert pinned(store) == []


def test_undoing_an_addition_leaves_its_text_in_the_trash(store, visit):
    page = visit()
    page.keyboard.press("n")
    field(page, "Text").fill("Eels swim.")
    save(page)
    press(page, "Undo")
    expect(toast(page)).to_contain_text("Its text is in the trash")
    assert (store.list(), [each.text for each in store.forgotten()]) == ([], ["Eels swim."])


def test_a_second_x_leaves_the_undo_notice(project, store, visit):
    write_notes(project, "apples")
    page = visit()
    expect(page.get_by_role("button", name="Forget")).to_be_visible()
    freeze(page)
    page.keyboard.press("x")
    expect(toast(page)).to_contain_text("to the trash")
    with page.expect_response("**/api/batch") as second:
        page.keyboard.press("x")
    second.value.finished()
    press(page, "Undo")
    expect(toast(page)).to_contain_text("Undone")
    assert len(store.list()) == 1


def test_taken_names_stop_no_restore_and_undo_returns_the_same_entries(project, store, visit):
    ids = ["apples", "boats", "cats", "dogs", "eels"]
    write_notes(project, *ids)
    for id in ids:
        store.forget(id)
    write_notes(project, *ids[:3])
    before = store.trash()
    page = visit("trash", width=360)
    page.get_by_label("Select eels").check()
    press(page, "Select all")
    page.get_by_role("toolbar").get_by_role("button", name="Restore").click()
    expect(toast(page)).to_contain_text("Restored 5 memories")
    assert len(store.list()) == 8
    assert toast(page).bounding_box()["height"] < 0.2 * page.viewport_size["height"]

    press(page, "Undo")
    expect(toast(page)).to_contain_text("Undone")
    assert store.trash() == before


def test_select_all_reaches_past_the_first_page_and_so_does_the_trash(project, store, visit):
    write_notes(project, *(f"n{number}" for number in range(52)))
    page = visit()
    for verb, view in (("Forget", "gt"), ("Restore", "gm")):
        page.get_by_label("Select n", exact=False).first.check()
        press(page, "Select all")
        expect(page.get_by_role("toolbar")).to_contain_text("52 selected")
        page.get_by_role("toolbar").get_by_role("button", name=verb).click()
        expect(toast(page)).to_contain_text("52 memories")
        assert len(store.list(all=True)) == (0 if verb == "Forget" else 52)
        press(page, "Dismiss")
        page.keyboard.type(view)


def test_a_batch_with_one_changed_file_changes_nothing(project, store, visit):
    write_notes(project, "apples", "boats")
    page = visit()
    for id in ("apples", "boats"):
        page.get_by_label(f"Select {id}").check()
    freeze(page)
    project.write("boats", "Edited unseen.")
    page.keyboard.press("x")
    expect(toast(page)).to_contain_text("boats has changed")
    assert len(store.list(all=True)) == 2
