import pytest

from tests.lsp.client import Editor, RefusedError
from tests.support import wait_until

LIMIT = "The API rate limit is {} requests a minute."


def test_rename_edits_unsaved_and_closed_files_and_writes_nothing(project, store, editor):
    old = project.write("old", "Old.")
    closed = project.write_file(
        ".memory/closed.md", "\ufeff---\r\nsupersedes: old\r\n---\r\n🎉 [[old]]"
    )
    opened = project.write("opened", "No link yet.")
    project.commit()
    store.record_use("old")
    editor.type(old, "Old, edited.\n")
    editor.type(project.folder / "unrelated.md", "---\ntags: [private]\n---\nNot for the team.")
    editor.type(opened, "Unsaved words.\n\n见 [[old|this]] and [it](old.md).\n")

    prepared = editor.ask("prepareRename", opened, "old")
    edit = editor.ask("rename", opened, "old", newName="notes/新")

    assert (prepared["placeholder"], editor.cut(opened, prepared["range"])) == ("old", "old")
    assert project.status() == ""
    assert store.get("opened").text == "No link yet."
    editor.apply(edit)
    new = project.folder / "notes/新.md"
    assert editor.texts[new] == "Old, edited.\n"
    assert editor.texts[opened] == "Unsaved words.\n\n见 [[新|this]] and [it](notes/新.md).\n"
    assert editor.texts[closed] == "---\r\nsupersedes: [notes/新]\r\n---\r\n🎉 [[新]]"
    wait_until(lambda: store.details("notes/新").uses == 1)

    new.rename(old)  # as Undo does
    wait_until(lambda: store.details("old").uses == 1)


@pytest.mark.parametrize(("name", "cause"), [("taken", "already exists"), ("../x", "cannot be")])
def test_a_bad_new_name_is_refused_with_its_cause(project, editor, name, cause):
    project.write("taken", "Taken.")
    path = editor.type(project.write("m", "Mine."))

    with pytest.raises(RefusedError, match=cause):
        editor.ask("rename", path, newName=name)


def test_a_file_that_was_never_saved_is_not_renamed(project, editor):
    with pytest.raises(RefusedError, match="Save it"):
        editor.ask("rename", editor.type(project.folder / "new.md", "New."), newName="other")


def test_a_byte_order_mark_in_the_buffer_is_kept_and_counted(project, editor):
    path = editor.type(project.folder / "new.md", "\ufeff🎉[[无|列表]]\r\n")
    assert editor.underlined(path) == [("dead-link", "[[无|列表]]")]

    editor.run(editor.actions(path, "无")["Make it plain text"])

    assert editor.texts[path] == "\ufeff🎉列表\r\n"


def test_only_the_kind_of_action_that_is_asked_for_is_offered(project, editor):
    path = editor.type(project.folder / "new.md", "---\ntype: gotca\n---\nText.")
    place = {"start": {"line": 0, "character": 0}, "end": {"line": 2, "character": 0}}

    for kind, is_offered in [("quickfix", True), ("", True), ("source.organizeImports", False)]:
        context = {"diagnostics": [], "only": [kind]}
        assert bool(editor.ask("codeAction", path, range=place, context=context)) == is_offered


def test_an_editor_that_declares_nothing_gets_only_what_it_can_do(project):
    code = project.write_file("cart.py", "total = 1\n")
    saved = project.write("saved", LIMIT.format(100), paths="[cart.py]")
    editor = Editor(project.root, is_basic=True)
    try:
        path = editor.type(project.folder / "new.md", f"---\ntype: gotca\n---\n{LIMIT.format(500)}")
        editor.run(editor.actions(path, "gotca")["Change to gotcha"])
        editor.run(editor.actions(path)["Supersede saved with new"])
        assert "type: gotcha" in editor.texts[path]
        assert "superseded_by: [new]" in editor.texts[saved]

        with pytest.raises(RefusedError, match="run: mdmem mv team:saved api/limit"):
            editor.ask("rename", saved, newName="api/limit")
        assert not (project.folder / "api").exists()

        (opening,) = editor.actions(editor.type(code)).values()  # it could create no file
        editor.run(opening)
        notice = ("window/showMessage", {"type": 3, "message": f"The memory is in {saved}"})
        editor.wait_for(lambda: notice in editor.received)
    finally:
        assert editor.stop() == ""


def test_a_misspelling_is_corrected_in_place(project, editor):
    project.write("deploy-days", "Tuesdays.")
    text = "---\n{}: 0.4 # why\ntype: {}\n---\n🎉 See [[{}|this]].\n"
    path = editor.type(project.folder / "new.md", text.format("importnace", "gotca", "deploy-dys"))

    for wrong, right in [("importnace", "importance"), ("gotca", "gotcha"), ("dys", "deploy-days")]:
        (title,) = (each for each in editor.actions(path, wrong) if each.startswith("Change to"))
        assert right in title
        editor.run(editor.actions(path, wrong)[title])

    assert editor.texts[path] == text.format("importance", "gotcha", "deploy-days")
    assert editor.diagnostics(path) == []


def test_a_rename_in_the_code_is_followed_in_unsaved_text(project, editor):
    project.write_file("src/cart.py", "def total():\n    return 1\n")
    path = project.write("m", "Totals are in src/cart.py.")
    project.commit()
    project.git("mv", "src/cart.py", "src/basket.py")
    project.commit()
    editor.type(path, "Unsaved.\n\nTotals are in src/cart.py.\n")
    editor.wait_for(lambda: editor.underlined(path) == [("outdated", "src/cart.py")])

    offered = editor.actions(path, "src/cart.py")
    editor.run(offered["Write the new names"])

    assert "Confirm, if it still holds" in offered
    assert editor.texts[path] == "Unsaved.\n\nTotals are in src/basket.py.\n"
    assert editor.diagnostics(path) == []


@pytest.mark.parametrize(
    ("title", "file", "mark"),
    [
        ("Supersede saved with new", "saved", "superseded_by: [new]"),
        ("Supersede new with saved", "new", "superseded_by: [saved]"),
        ("Both are true", "", "distinct_from"),
    ],
)
def test_a_conflict_is_settled_either_way(project, editor, title, file, mark):
    project.write("saved", LIMIT.format(100))
    path = editor.type(project.folder / "new.md", LIMIT.format(500))

    editor.run(editor.actions(path)[title])

    (marked,) = (each.stem for each, text in editor.texts.items() if mark in text)
    assert marked == file or not file
    assert not path.exists()


def test_a_guess_is_confirmed_or_forgotten(project, store, editor):
    path = editor.type(project.write("guess", "Builds need Node 22.", source="agent"))
    offered = editor.actions(path)
    assert editor.actions(path, automatic=True) == {}

    editor.run(offered["Confirm, if it is true"])
    assert "confirmed: " in editor.texts[path]
    with pytest.raises(RefusedError, match="unsaved changes"):
        editor.run(offered["Forget, if it is not"])

    editor.type(path, path.read_text())
    editor.run(offered["Forget, if it is not"])
    assert [each.id for each in store.forgotten()] == ["guess"]


def test_a_private_memory_is_shared_and_then_opened(project, store, editor):
    added = store.add("Migrations must be reversible.", scope="local", type="convention")

    editor.run(editor.actions(editor.type(added.path))["Share it"])

    editor.wait_for(editor.shown)
    assert editor.shown() == [store.get(f"team:{added.id}").path]


def test_the_other_remedies_of_review(project, editor):
    for text, on, title, result in [
        ("---\ntype: todo\n---\nAdd tests.", "", "It is done", "status: done"),
        ("---\npaths: [gone.py]\n---\nA.", "gone.py", "Drop the path", "---\n---\nA."),
        ("---\nsupersedes: [nobody]\n---\nA.", "nobody", "Mend the mark", "---\n---\nA."),
        ("See [[nothing|the list]].", "nothing", "Make it plain text", "See the list."),
        (
            "Use ghp_" + "q7Lw2ZxK9mVb4RtN8cYh3JdF6sGp1AeU5oXi",
            "ghp_",
            "It is no secret",
            "allow_credentials: ",
        ),
    ]:
        path = editor.type(project.folder / "new.md", text)
        editor.run(editor.actions(path, on)[title])
        assert result in editor.texts[path]


@pytest.mark.parametrize(
    ("selected", "what", "text"),
    [
        ("", "file", ""),
        ("sum(items)", "selection", "`sum(items)`"),
        ("def compute_total(items):\n    return", "selection", "`compute_total`"),
    ],
)
def test_a_memory_is_started_from_code(project, store, editor, selected, what, text):
    code = "def compute_total(items):\n    return sum(items)\n"
    path = editor.type(project.write_file("app/[id]/cart.py", code))
    assert editor.actions(path, selected, automatic=True) == {}

    editor.run(editor.actions(path, selected)[f"Start a memory about this {what}"])

    editor.wait_for(editor.shown)
    (new,) = editor.shown()
    new.write_text(editor.texts[new] + "Never round.")
    (memory,) = store.list(path=str(path))
    assert (memory.path, memory.text.removesuffix("Never round.").strip()) == (new, text)
