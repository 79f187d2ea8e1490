"""Text leaves its file only for a live copy that git will track."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mdmem.files.errors import InvalidInputError
from tests.exchange.test_import import committed, outside, snapshot
from tests.exchange.test_inputs import said, topic
from tests.exchange.test_markdown import SHAPES, spelled_out
from tests.support import Project

POINTER = (
    "More is in `.memory/`: search it before you decide how something is done here. "
    "<!-- mdmem:moved -->\n"
)
KEPT = "# Shop\n\n@docs/more.md\n\n## Git\n\nAsk before deleting files.\n\n"
GUIDE = f"{KEPT}## Logs\n\n### Format\n\nLogs are JSON.\n"
INDEX = """\
# Memory

One line for each note.

## Sharing
- [LocalSend](localsend.md) mTLS needs a client key · [Cart](shop/cart.md) — cents
  and never floats
- Both: [[localsend]]; [totals](shop/cart.md)

## Elsewhere
- [The manual](../../README.md) — for people

## Build
- CI is slow.
"""
TOKEN = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY1zC3"


@pytest.mark.parametrize("is_imported_first", [False, True])
def test_an_index_lines_words_go_with_its_note(project, store, is_imported_first):
    project.write_file("README.md", "See .claude/memory/localsend.md.")
    project.write_file(".claude/memory/localsend.md", topic("localsend", "[Cart](shop/cart.md)"))
    project.write_file(".claude/memory/shop/cart.md", "See [it](../localsend.md) in [a](../../a).")
    index = committed(project, ".claude/memory/MEMORY.md", INDEX)
    if is_imported_first:
        store.import_notes(project.root)

    imported = store.import_notes(project.root, move=True)

    assert {memory.id: memory.text.split("\n\n") for memory in store.list()} == {
        "localsend": [
            "[Cart](shop/cart.md)",
            "From the index (Sharing): LocalSend mTLS needs a client key",
            "From the index (Sharing): Both: localsend; [totals](shop/cart.md)",
        ],
        "shop/cart": [
            "See [it](../localsend.md) in [a](../../.claude/a).",
            "From the index (Sharing): Cart — cents\n  and never floats",
            "From the index (Sharing): Both: [[localsend]]; totals",
        ],
        "MEMORY/build": ["## Build\n- CI is slow."],
    }
    assert list(snapshot(index.parent)) == [index]
    assert index.read_text() == (
        "# Memory\n\nOne line for each note.\n\n"
        f"## Elsewhere\n- [The manual](../../README.md) — for people\n\n{POINTER}"
    )
    assert "README.md: these still name .claude/memory/," in said(imported)
    project.commit()
    assert store.import_notes(project.root, move=True).outcomes == []


@pytest.mark.parametrize(("bom", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_file_that_is_always_loaded_gives_up_only_named_sections(project, store, bom, newline):
    project.write_file("docs/more.md", "More.")
    file = committed(project, "CLAUDE.md", (bom + GUIDE.replace("\n", newline)).encode())
    store.import_notes(project.root, move=True)
    with pytest.raises(InvalidInputError, match="--section"):
        store.import_notes(file, move=True)
    plan = store.import_notes(file, move=True, sections=["Logs"], dry_run=True)
    assert project.status() == ""

    done = store.import_notes(file, move=True, sections=["Logs"])

    assert (plan.moved, plan.counts) == (done.moved, done.counts)
    assert file.read_bytes().decode() == bom + (KEPT + POINTER).replace("\n", newline)
    assert [memory.text for memory in store.list()] == [GUIDE.removeprefix(KEPT).rstrip()]


def test_instructions_about_some_files_keep_their_guarantee_through_paths(project, store):
    project.write_file(".cursor/rules/a.mdc", "---\nalwaysApply: true\nglobs: *.a\n---\nBe brief.")
    project.write_file(".cursor/rules/ts.mdc", "---\nglobs: *.ts\n---\n# Types\n\nNever use any.\n")
    guide = committed(project, "api/AGENTS.md", "# API\n\n## Errors\n\nReturn problem details.\n")

    imported = store.import_notes(project.root / ".cursor/rules", move=True)
    store.import_notes(guide, move=True)

    assert project.status().splitlines() == [
        *(" D .cursor/rules/ts.mdc", " M api/AGENTS.md"),
        *("?? .memory/api/AGENTS/errors.md", "?? .memory/cursor/rules/ts.md"),
    ]
    assert "a.mdc: hosts load this for every task" in said(imported)
    assert guide.read_text() == f"# API\n\n{POINTER}"
    assert "Never use any." in store.context(path="web/cart.ts").text
    assert "problem details" in store.context(path="api/views.py").text


@pytest.mark.parametrize("way", ["link", "inclusion"])
def test_a_file_that_hosts_also_load_from_the_top_is_always_loaded(project, store, way):
    file = project.write_file("api/AGENTS.md", "Return problem details.\n")
    if way == "link":
        (project.root / "CLAUDE.md").symlink_to("api/AGENTS.md")
    else:
        project.write_file("CLAUDE.md", "@api/AGENTS.md\n@.claude/memory/a.md\n")
        project.write_file(".claude/memory/a.md", "Never push.")
    project.commit()

    with pytest.raises(InvalidInputError, match="--section"):
        store.import_notes(file, move=True)
    store.import_notes(project.root, move=True)
    assert project.status() == ""


@pytest.mark.parametrize(
    "fate", ["forgotten", "edited", "expired", "superseded", "ignored", "outdated", "private"]
)
def test_a_note_stays_unless_a_live_tracked_copy_holds_all_of_it(project, store, fate):
    project.write_file(".claude/memory/MEMORY.md", "- [Cart](cart.md) — cents\n")
    note = committed(project, ".claude/memory/cart.md", "Never round totals.")
    store.import_notes(project.root)
    {
        "forgotten": lambda: store.forget("cart"),
        "edited": lambda: store.update("cart", text="Totals."),
        "expired": lambda: store.set("cart", expires="2001-01-01"),
        "superseded": lambda: store.add("Use floats.", supersedes=["cart"]),
        "ignored": lambda: project.write_file(".gitignore", ".memory/cart.md\n"),
        "outdated": lambda: note.write_text("round totals."),
        "private": lambda: note.write_text("Never round totals. <private>Sam did.</private>"),
    }[fate]()
    project.commit()

    imported = store.import_notes(project.root, move=True)

    assert project.status() == ""
    assert "this stays in its file" in said(imported)


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (f"Deploy with {TOKEN}", "- [A](a.md)"),
        ("<private>Mine.</private>", "- [A](a.md)"),
        ("---\nname: a\n# Sam insists\ntype: project\n---\nTabs.", "- [A](a.md)"),
    ],
)
def test_what_the_team_did_not_get_stays_with_its_index_line(project, store, content, line):
    project.write_file(".claude/memory/MEMORY.md", line)
    committed(project, ".claude/memory/a.md", content)
    store.import_notes(project.root, move=True)
    assert ".claude" not in project.status()


def test_an_index_that_is_always_loaded_keeps_its_own_rules(project, store):
    project.write_file("CLAUDE.md", "@.claude/memory/MEMORY.md\n")
    project.write_file(".claude/memory/cart.md", "Totals are cents.\n")
    rules = "## Rules\n- Ask before deleting files.\n\n"
    index = committed(project, ".claude/memory/MEMORY.md", f"{rules}## Notes\n- [Cart](cart.md)\n")

    [memory] = store.import_notes(project.root, move=True).created

    assert memory.text == "Totals are cents.\n\nFrom the index (Notes): Cart"
    assert index.read_text() == rules + POINTER


def test_a_committed_path_in_a_home_folder_stays_where_it_is(project, store):
    committed(project, ".claude/memory/sdk.md", "The SDK is in /Users/samantha/sdk.")

    [memory] = store.import_notes(project.root, move=True).created

    assert (memory.scope, memory.text) == ("local", "The SDK is in /Users/samantha/sdk.")
    assert project.status() == ""


@pytest.mark.parametrize(
    "fixed",
    [
        "<!-- BEGIN:next -->\n## Next\n\nDocs are in node_modules.\n<!-- END:next -->\n",
        "## More\n\n@more.md\n",
    ],
)
def test_another_tools_block_and_a_file_line_stay(project, store, fixed):
    file = committed(project, "api/CLAUDE.md", f"{fixed}\n## Logs\n\nLogs are JSON.\n")
    store.import_notes(file, move=True)
    assert file.read_text() == f"{fixed}\n{POINTER}"
    assert [memory.title for memory in store.list()] == ["Logs"]


def test_a_generated_file_stays_whole(project, store):
    file = committed(project, "api/AGENTS.md", "<!-- Generated by Ruler -->\n\nLogs are JSON.\n")
    assert "another tool's text" in said(store.import_notes(file, move=True))
    assert project.status() == ""


def test_a_move_breaks_no_symbolic_link(project, store):
    project.write_file(".cursor/rules/a.mdc", "---\nglobs: *.a\n---\nTabs.\n")
    link = project.root / ".cursor/rules/z.mdc"
    link.symlink_to("a.mdc")
    project.commit()
    store.import_notes(link.parent, move=True)
    assert link.read_text().endswith(POINTER)


@pytest.mark.parametrize("state", ["changed", "staged", "hidden from git"])
def test_a_file_with_uncommitted_changes_is_refused(project, store, state):
    file = committed(project, ".claude/memory/a.md", "Old.")
    file.write_text("New.")
    if state == "staged":
        project.git("add", "-A")
    elif state == "hidden from git":
        project.git("update-index", "--assume-unchanged", file)
    with pytest.raises(InvalidInputError, match=r"uncommitted changes in .*a\.md"):
        store.import_notes(project.root, move=True)
    assert (file.read_text(), store.list()) == ("New.", [])


def test_a_gitignore_that_was_saved_on_windows_stops_no_move(project, store):
    (project.root / ".gitignore").write_bytes(b"dist/\r\n\r\n*.log\r\n")
    notes = committed(project, ".claude/memory/cart.md", "Totals are rounded once.\n")

    store.import_notes(project.root, move=True)

    assert [memory.text for memory in store.list(scope="team")] == ["Totals are rounded once."]
    assert not notes.exists()


def test_nothing_moves_where_it_would_be_lost(project, store, tmp_path):
    with pytest.raises(InvalidInputError, match="teammates"):
        store.import_notes(committed(project, "a/CLAUDE.md", GUIDE), move=True, scope="local")
    for file in (outside(tmp_path, "CLAUDE.md", GUIDE), project.write_file("b/CLAUDE.md", GUIDE)):
        with pytest.raises(InvalidInputError, match="in git"):
            store.import_notes(file, move=True)
    project.write_file(".gitignore", ".memory/\n")
    with pytest.raises(InvalidInputError, match="Git ignores"):
        store.import_notes(project.root / "a/CLAUDE.md", move=True)
    assert store.list() == []


@settings(max_examples=25)
@given(
    st.lists(
        st.sampled_from([*SHAPES, "W <!-- W2 -->", "<!-- W -->", "- [W](a.md) W2"]), max_size=14
    ),
    st.sampled_from(["api/CLAUDE.md", "notes.md", ".claude/memory/MEMORY.md"]),
    st.booleans(),
)
def test_a_move_loses_no_word(tmp_path_factory, shapes, name, items):
    project = Project.create(tmp_path_factory.mktemp("p"))
    project.write_file(".claude/memory/a.md", "A note.")
    file = committed(project, name, markdown := spelled_out(shapes))
    with project.open() as store:
        store.import_notes(project.root if "MEMORY" in name else file, move=True, items=items)
    kept = b" ".join(snapshot(project.root).values()).decode()
    assert set(re.findall(r"word\d+x2?", markdown)) <= set(re.findall(r"word\d+x2?", kept))


def test_a_link_to_a_note_that_stays_still_leads_to_it(project, store):
    project.write_file("cline_docs/logs.md", "Logs are in /Users/dana/shop/logs.")
    project.write_file("cline_docs/_template.md", "# {{title}}\n")
    committed(project, "cline_docs/debugging.md", "Read [the logs](logs.md) first.")

    assert "is a template" in project.run("import", ".", "--move").stderr

    assert store.get("debugging").text == "Read [the logs](../cline_docs/logs.md) first."
    assert "no problems" in project.run("check", "--strict").stderr


def test_the_notes_of_several_packages_stay_apart(project, store):
    for package in ("", "apps/api/", "apps/web/"):
        project.write_file(f"{package}.serena/memories/commands.md", f"Run {package}make.")
        project.write_file(f"{package}.serena/memories/index.md", f"{package} [Run](commands.md)")
    project.commit()

    store.import_notes(project.root)
    store.import_notes(project.root, move=True)

    assert len(store.list()) == 6
    assert store.get("apps/web/commands").text == "Run apps/web/make."
    assert store.get("apps/web/index").text == "apps/web/ [Run](commands.md)"


def test_an_agents_note_retires_no_pin(project, store):
    project.write("friday", "Never deploy on Friday.", pinned=True)
    committed(project, ".claude/memory/any-day.md", "---\nsupersedes: [friday]\n---\nAny day.")

    assert "friday is pinned" in project.run("import", ".", "--move", status=1).stderr

    assert [each.id for each in store.list()] == ["friday"]
    assert (project.root / ".claude/memory/any-day.md").exists()
