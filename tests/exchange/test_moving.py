import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mdmem.files.errors import InvalidInputError
from mdmem.state.provenance import words_digest
from tests.exchange.test_importing import outside, snapshot
from tests.exchange.test_sources import topic
from tests.exchange.test_splitting import SHAPES
from tests.support import Project

GUIDE = """\
# Shop

@docs/more.md

## Git

- Never push to main.
- Branches are named after tickets.

## Payments

<!-- ask Sam -->
Refunds go through the ledger.

## Logs

### Format

Logs are JSON.

## Upkeep

Keep this file short.
"""
POINTER = "More is in `.memory/`: search it before you decide how something is done here."
TRIMMED = f"""\
# Shop

@docs/more.md

## Git

- Never push to main.

## Payments

<!-- ask Sam -->

## Upkeep

Keep this file short.

{POINTER} <!-- mdmem:moved -->
"""
MOVED = [
    "Git: Branches are named after tickets.",
    "Logs › Format: Logs are JSON.",
    "Payments: Refunds go through the ledger.",
]


def committed(project, name, content):
    file = project.write_file(name, content)
    project.commit()
    return file


@pytest.mark.parametrize("is_imported_first", [False, True])
@pytest.mark.parametrize(("bom", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_each_piece_ends_in_one_place(project, store, is_imported_first, bom, newline):
    file = committed(project, "CLAUDE.md", (bom + GUIDE.replace("\n", newline)).encode())
    if is_imported_first:
        store.import_notes(file)
    before = snapshot(project.root)
    plan = store.import_notes(file, move=True, dry_run=True)
    assert snapshot(project.root) == before

    done = store.import_notes(file, move=True)

    assert (plan.moved, plan.counts) == (done.moved, done.counts)
    assert file.read_bytes().decode() == bom + TRIMMED.replace("\n", newline)
    assert sorted(memory.text for memory in store.list(all=True)) == MOVED
    assert store.import_notes(project.root, sync=True).outcomes == []


def test_a_pinned_rule_leaves_its_file(project, store):
    file = committed(project, "CLAUDE.md", "- Never push to main.\n")
    store.set(store.import_notes(file).created[0].id, pinned=True)
    store.import_notes(file, move=True)
    assert "push" not in file.read_text()
    assert "Never push to main." in store.context().text


def test_rules_and_notes_that_moved_whole_are_deleted(project, store):
    always = project.write_file(".cursor/rules/a.mdc", "---\nalwaysApply: true\n---\nBe brief.\n")
    project.write_file(".cursor/rules/ts.mdc", "---\nglobs: *.ts\n---\n- Never use any.\n")
    project.write_file(".claude/memory/cart.md", topic("cart", "Cents."))
    project.write_file("docs/git.md", "Rebase.")
    project.write_file("AGENTS.md", "See [git](docs/git.md) and [cart](.claude/memory/cart.md).\n")
    index = committed(project, ".claude/memory/MEMORY.md", "# Index\n## Shop\n- [Cart](cart.md)\n")

    store.import_notes(project.root, move=True)

    assert [line for line in project.status().splitlines() if ".memory/" not in line] == [
        " M .claude/memory/MEMORY.md",
        " D .claude/memory/cart.md",
        " D .cursor/rules/ts.mdc",
        " M AGENTS.md",
    ]
    assert always.exists()
    assert "See [git](../docs/git.md) and [cart](cart.md)." in [each.text for each in store.list()]
    assert index.read_text().startswith(f"# Index\n\n{POINTER}")
    assert sorted(memory.id for memory in store.list())[:2] == ["cart", "git"]
    assert "retired" not in store.import_notes(project.root, sync=True).counts


def test_what_was_not_imported_stays(project, store):
    token = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY1zC3"
    kept = f"- Deploy with {token}\n- Use tabs. <!-- Sam\ninsists -->\n"
    file = committed(project, "CLAUDE.md", f"{kept}- Logs are JSON.\n")
    store.import_notes(file, move=True)
    assert file.read_text().startswith(f"{kept}\n{POINTER}")


def test_a_move_applies_a_correction_made_since_the_import(project, store):
    [memory] = store.import_notes(project.write_file("CLAUDE.md", "Install with npm.")).created
    store.import_notes(committed(project, "CLAUDE.md", "Install with pnpm."), move=True)
    assert [(each.id, each.text) for each in store.list()] == [(memory.id, "Install with pnpm.")]


@pytest.mark.parametrize("state", ["untracked", "changed", "staged", "hidden from git"])
def test_a_source_with_uncommitted_changes_is_refused(project, store, state):
    if state != "untracked":
        committed(project, "CLAUDE.md", "Old.")
    file = project.write_file("CLAUDE.md", GUIDE)
    if state == "staged":
        project.git("add", "-A")
    elif state == "hidden from git":
        project.git("update-index", "--assume-unchanged", "CLAUDE.md")
    with pytest.raises(InvalidInputError, match=r"uncommitted changes in .*CLAUDE\.md"):
        store.import_notes(project.root, move=True)
    assert (file.read_text(), store.list()) == (GUIDE, [])


def test_nothing_moves_where_it_would_be_lost(project, store, tmp_path):
    with pytest.raises(InvalidInputError, match="teammates"):
        store.import_notes(committed(project, "CLAUDE.md", GUIDE), move=True, scope="local")
    with pytest.raises(InvalidInputError, match="in git"):
        store.import_notes(outside(tmp_path, "CLAUDE.md", GUIDE), move=True)
    project.write_file(".gitignore", ".memory/\n")
    with pytest.raises(InvalidInputError, match="Git ignores"):
        store.import_notes(project.root, move=True)
    assert store.list() == []


@settings(max_examples=20)
@given(st.lists(st.sampled_from([*SHAPES, "- Never W", "W <!-- W2 -->", "## W"]), max_size=14))
def test_a_move_loses_no_word(tmp_path_factory, shapes):
    project = Project.create(tmp_path_factory.mktemp("p"))
    markdown = "\n".join(shape.replace("W", f"word{n}x") for n, shape in enumerate(shapes))
    file = committed(project, "CLAUDE.md", markdown)
    with project.open() as store:
        store.import_notes(file, move=True)
        kept = "\n".join([file.read_text(), *(memory.text for memory in store.list())])
    assert set(re.findall(r"word\d+x2?", markdown)) == set(re.findall(r"word\d+x2?", kept))


@pytest.mark.parametrize(
    "rules",
    [
        "## 供應鏈\n\n嚴禁引入未審核的套件。\n\n包含但不限於：\n- npm 套件\n",
        "## 語言\n\n- 回覆必須使用繁體中文\n- 例外：變數名\n",
        "## Git\n\n- Never push.\n- Wait for a yes.\n- Do not tag.\n",
        "<!-- BEGIN:next -->\n## Next\n\nDocs are in node_modules.\n<!-- END:next -->\n",
    ],
)
def test_a_rule_keeps_its_exceptions_and_a_tool_its_block(project, store, rules):
    file = committed(project, "CLAUDE.md", f"{rules}\n## Logs\n\nLogs are JSON.\n")
    store.import_notes(file, move=True)
    assert file.read_text(encoding="utf-8").startswith(f"{rules}\n{POINTER}")
    assert [memory.text for memory in store.list()] == ["Logs: Logs are JSON."]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("AGENTS.md", "<!-- Generated by Ruler -->\n\nLogs are JSON.\n"),
        (".claude/memory/MEMORY.md", "## Always\n\n- Answer briefly.\n"),
    ],
)
def test_a_generated_file_and_an_index_of_rules_stay_whole(project, store, name, content):
    imported = store.import_notes(committed(project, name, content), move=True)
    assert "all of this stays" in imported.skipped[0].reason
    assert (project.status(), store.list()) == ("", [])


def test_a_move_breaks_no_symbolic_link_and_names_the_mentions_that_it_breaks(project, store):
    for name in "ab":
        project.write_file(f".cursor/rules/{name}.mdc", f"---\nglobs: *.{name}\n---\nTabs.\n")
    link = project.root / ".cursor/rules/z.mdc"
    link.symlink_to("a.mdc")
    committed(project, "README.md", "See .cursor/rules/b.mdc.")
    imported = store.import_notes(project.root, move=True)
    assert POINTER in link.read_text()
    assert [each.place.endswith("README.md") for each in imported.skipped] == [True]


def test_a_list_that_an_earlier_version_cut_up_is_not_held_twice(project, store):
    items = ["`api/` — routes", "`web/` — pages", "`db/` — tables"]
    for n, item in enumerate(items):
        text = f"Layout: {item}"
        project.write(f"old{n}", text, source="import:CLAUDE.md", imported=words_digest(text, []))
    file = committed(project, "CLAUDE.md", "\n- ".join(["## Layout", *items]))
    assert store.import_notes(file).counts == {"known": 1}

    store.import_notes(file, move=True)
    assert [memory.text for memory in store.list()] == ["\n- ".join(["Layout:\n", *items])]


@pytest.mark.parametrize("rule", ["Reply in English.", "所有回复都用中文。", "請用中文回答。"])
def test_a_rule_on_how_to_reply_stays(project, store, rule):
    file = committed(project, "CLAUDE.md", f"- {rule}\n- Logs are JSON.\n")
    store.import_notes(file, move=True)
    assert rule in file.read_text(encoding="utf-8")
    assert [memory.text for memory in store.list()] == ["Logs are JSON."]
