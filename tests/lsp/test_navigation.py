import os
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from mdmem.files.paths import path_of
from tests.lsp.client import Editor

CART = '''"""compute_total is below."""

from tax import add_tax


def compute_total(items):
    return add_tax(sum(items))
'''


@pytest.fixture
def shop(project):
    project.write_file("src/cart.py", CART)
    project.write_file("src/tax.py", "RATE = 1.2\n\n\ndef add_tax(net):\n    return net * RATE\n")
    project.write("totals", "Never round in `compute_total()`, in src/cart.py. `add_tax()` does.")
    project.write("rates", "🎉 The return rate is fixed. See [[totals]].", paths="[src/cart.py]")
    project.write("old", "Round in `compute_total()`.", superseded_by="totals", paths="[src/]")
    project.commit()
    return project


def hover(editor, path, on):
    found = editor.ask("hover", path, on)
    return found and found["contents"]["value"]


def places(editor, found):
    paths = [Path(path_of(each["uri"])) for each in found]
    return sorted(
        (path.name, each["range"]["start"]["line"], editor.cut(path, each["range"]))
        for path, each in zip(paths, found, strict=True)
    )


def test_a_key_shows_its_meaning(shop, editor):
    path = editor.type(shop.folder / "new.md", "---\npinned: true\n---\npinned: no key here")

    assert "Opens every conversation. It never fades" in hover(editor, path, "pinned")
    assert hover(editor, path, "\npinned: no") is None


def test_each_way_to_name_a_memory_shows_it_and_leads_to_it(shop, editor):
    text = "---\nsupersedes: [rates]\n---\n中文 [[Totals|these]], [this](./totals.md), [[old]]"
    path = editor.type(shop.folder / "new.md", text)

    for on, id in [("rates", "rates"), ("Totals", "totals"), ("./totals.md", "totals")]:
        assert places(editor, editor.ask("definition", path, on)) == [(f"{id}.md", 0, "")]
    assert "Never round" in hover(editor, path, "Totals")
    assert "Linked from [rates](" in hover(editor, path, "Totals")
    assert hover(editor, path, "old").startswith("**Superseded** by [totals](")


def test_references_are_all_that_points_to_a_memory_or_names_an_identifier(shop, editor):
    path, context = editor.type(shop.folder / "totals.md"), {"includeDeclaration": False}
    editor.type(shop.folder / "unsaved.md", "As [it](totals.md) says.")

    assert places(editor, editor.ask("references", path, "Never", context=context)) == [
        ("old.md", 1, "totals"),
        ("rates.md", 4, "totals"),
        ("unsaved.md", 0, "totals.md"),
    ]
    found = editor.ask("references", path, "compute_total", context=context)
    assert places(editor, found) == [("totals.md", 0, "compute_total")]


def test_a_file_or_an_identifier_leads_to_the_code(shop, store, editor):
    store.verify()
    path = editor.type(shop.folder / "totals.md")
    unsaved = editor.type(shop.folder / "new.md", "调用add_tax函数，见 src/tax.py。")

    assert places(editor, editor.ask("definition", path, "compute_total")) == [("cart.py", 5, "")]
    assert places(editor, editor.ask("definition", path, "add_tax")) == [("tax.py", 3, "")]
    assert places(editor, editor.ask("definition", path, "src/cart.py")) == [("cart.py", 0, "")]
    assert "compute_total: in src/cart.py" in hover(editor, path, "compute_total")
    assert editor.ask("definition", path, "Never") is None
    assert places(editor, editor.ask("definition", unsaved, "add_tax")) == [("tax.py", 3, "")]
    assert places(editor, editor.ask("definition", unsaved, "src/tax.py")) == [("tax.py", 0, "")]


def test_a_path_out_of_the_project_leads_nowhere(shop, editor):
    shop.write_file("../outside.txt", "")
    path = editor.type(shop.folder / "new.md", "---\npaths: [../outside.txt]\n---\nText")

    assert editor.ask("definition", path, "outside") is None


def test_in_code_a_hover_shows_the_live_memories_that_name_the_identifier(shop, editor):
    path = editor.type(shop.root / "src/cart.py")

    shown = hover(editor, path, "def compute_total")
    assert "Never round" in shown and "Round in" not in shown
    assert hover(editor, path, "return") is None  # a word of prose in `rates`
    assert editor.ask("prepareRename", path, "compute_total") is None


def test_a_member_is_found_with_its_class_but_a_files_name_is_no_identifier(shop, store, editor):
    code = "class Order:\n    def settle(self, config):\n        pass\n"
    path = editor.type(shop.write_file("src/order.py", code))
    note = shop.write("settling", "`Order.settle()` reads config.json once.")
    shop.commit()
    store.verify()

    assert "reads config.json" in hover(editor, path, "settle")
    assert hover(editor, path, "config") is None
    found = editor.ask("definition", editor.type(note), "settle")
    assert places(editor, found) == [("order.py", 1, "")]


def test_an_ordinary_name_has_no_backslash_for_neovim_to_show(shop, editor):
    shop.write("tax_v1.2", "Call `add_tax()` last.")

    assert "[tax_v1.2](" in hover(editor, editor.type(shop.root / "src/tax.py"), "add_tax")


def test_a_memorys_text_and_name_stay_text_in_a_hover(shop, editor):
    text = "`add_tax()`\n````\n[run](command:x) ![i](https://example.com/i.png) <img src=x>\n"
    shop.write("a]![b](c)_`d", f"{text}\n~~~\nMore.", title="Taxes")
    code = editor.type(shop.root / "src/tax.py")
    memory = editor.type(shop.folder / "new.md", "[[plain]]")
    shop.write("plain", text)
    markdown = MarkdownIt()
    markdown.validateLink = lambda url: True  # as in an editor, which follows file: and command:

    for shown in (hover(editor, code, "add_tax"), hover(editor, memory, "plain")):
        blocks = markdown.parse(shown)
        inline = [child for block in blocks for child in block.children or ()]
        assert any("command:x" in block.content for block in blocks if block.type == "fence")
        assert {each.type for each in inline} == {"link_open", "text", "link_close"}
        assert all(each.attrs["href"].startswith("file:") for each in inline if each.attrs)


def test_lenses_open_the_memories_about_a_file_and_nothing_counts_as_use(shop, store, editor):
    path = editor.type(shop.root / "src/cart.py")

    lenses = editor.ask("codeLens", path)
    editor.run(lenses[0])
    editor.wait_for(editor.shown)
    assert [each["command"]["title"][:8] for each in lenses] == ["🎉 The re", "Never ro"]
    assert editor.shown() == [shop.folder / "rates.md"]

    shop.write("python", "Format with ruff.", paths="['*.py']")
    editor.wait_for(lambda: ("workspace/codeLens/refresh", None) in editor.received)
    *_, last = editor.ask("codeLens", path)
    editor.choice = 2
    editor.run(last)
    editor.wait_for(lambda: len(editor.shown()) == 2)
    assert last["command"]["title"] == "all 3 memories"
    assert editor.shown()[1] == shop.folder / "python.md"
    assert "Open a memory about this file" in editor.actions(path)

    hover(editor, path, "compute_total")
    editor.request("workspace/symbol", query="round")
    assert store.stats()["uses"] == 0


def test_symbols_are_the_ranked_search(shop, store, editor):
    editor.type(shop.root / "src/cart.py")

    for query in ("rounding totals", "fixed rte"):
        found = [each["containerName"] for each in editor.request("workspace/symbol", query=query)]
        assert found and found == [hit.memory.address for hit in store.search(query)]
    assert len(editor.request("workspace/symbol", query="")) == 2


@pytest.mark.parametrize(
    "stuck", ["watchdog.observers.api.BaseObserver.stop", "mdmem.recall.file_recall.about_files"]
)
def test_the_server_exits_though_a_watch_or_a_lookup_never_ends(shop, tmp_path, stuck):
    (tmp_path / "sitecustomize.py").write_text(
        "import threading, unittest.mock\n"
        f"unittest.mock.patch({stuck!r}, lambda *_: threading.Event().wait()).start()\n"
    )
    editor = Editor(shop.root, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    document = {"uri": editor.type(shop.root / "src/cart.py").as_uri()}
    editor._send(id="unanswered", method="textDocument/codeLens", params={"textDocument": document})
    editor.request("workspace/symbol", query="")

    assert "Traceback" not in editor.stop()
