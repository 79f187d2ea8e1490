"""Stores under formatters, Obsidian, sync clients and dotfile managers."""

import os
import unicodedata
from pathlib import Path

import pytest

from mdmem.files.errors import InvalidInputError
from mdmem.files.parsing import parse_memory
from mdmem.files.project_file import with_block
from mdmem.state.store_state import StoreState
from mdmem.web.markdown import html
from tests.changes.test_ways_in import command, tool

RULE = "_" * 70
EXPECTED = {"tags": ["a_b", "c"], "pinned": True, "paths": ["src/**/*.ts"], "text": "Use pnpm."}
# As mdformat 1.0 leaves a header on one line a key, with a list, and with a comment.
FLATTENED = [
    f"{RULE}\n\n## title: Tools: which one tags: [a_b, c] pinned: true owner: me "
    'paths: [src/\\*\\*/\\*.ts] triggers: ["npm error: x"]\n\nUse pnpm.\n',
    f"{RULE}\n\npaths: src/\\*\\*/\\*.ts\ntags:\n\n- a_b\n- c\n  pinned: true\n\n"
    f"{RULE}\n\nUse pnpm.\n",
    f"{RULE}\n\npinned: true\n\n# why\n\n## tags: [a_b, c] paths: src/\\*\\*/\\*.ts\n\nUse pnpm.\n",
]


def parsed(content):
    return parse_memory(content.encode(), id="note", scope="team", folder="")


def values(memory):
    return {key: getattr(memory, key) for key in EXPECTED}


def ids(memories):
    return sorted(each.id for each in memories)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("content", FLATTENED)
def test_a_flattened_header_keeps_its_keys_and_an_edit_restores_it(project, content, newline):
    project.write_file(".memory/note.md", content.replace("\n", newline))
    store = project.open()
    assert values(store.get("note")) == EXPECTED
    assert [each.code for each in store.get("note").problems] == ["flattened-header"]

    store.confirm("note")

    assert (values(store.get("note")), store.get("note").problems) == (EXPECTED, [])


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ('title: "The "Open with" menu: why" area: ui', 'The "Open with" menu: why'),
        ("title: 'Paths, not content' area: ui", "Paths, not content"),
        ("title: Release steps category: ops area: ui", "Release steps"),
    ],
)
def test_a_flattened_title_ends_where_it_did(line, title):
    memory = parsed(f"{RULE}\n\n## {line}\n\nText.\n")
    assert (memory.title, memory.extra["area"]) == (title, "ui")


def test_an_agent_neither_reads_nor_loses_a_comment(project, store):
    path = project.write("invoices", "Invoices are monthly. %% ask Zanele %%")

    assert "Zanele" not in tool(store, "read", id="invoices")
    tool(store, "update", id="invoices", text="Invoices are weekly.", basis="verified")
    assert path.read_text().endswith("Invoices are weekly.\n\n%% ask Zanele %%\n")


@pytest.mark.parametrize("action", ["forget", "promote"])
def test_a_tag_in_the_text_neither_forgets_nor_shares(project, store, action):
    store.add("Invoices are monthly.", scope="local", tags=["billing/invoices"])
    store.add("Zanele reads the #billing channel.", scope="local")

    command(project, action, "--tag", "billing")

    assert [each.text[:6] for each in store.list(scope="local")] == ["Zanele"]


def test_colons_in_a_flattened_value_start_no_key():
    memory = parsed(FLATTENED[0])
    assert (memory.title, memory.triggers) == ("Tools: which one", ["npm error: x"])


@pytest.mark.parametrize(
    "text", [f"{RULE}\n\n## Note: read this\n\nText.", "***\n\nSome prose.\n\ntags: many\n\n***"]
)
def test_a_note_that_opens_with_a_rule_stays_text(text):
    assert (parsed(text).text, parsed(text).problems) == (text, [])


def test_a_doubled_opening_line_costs_no_key(project):
    content = "---\n---\ntags: [a_b, c]\npinned: true\npaths: src/**/*.ts\n---\n\nUse pnpm.\n"
    path = project.write_file(".memory/note.md", content)
    assert values(project.open().get("note")) == EXPECTED
    project.open().set("note", pinned=False)
    assert path.read_text() == content.replace("true", "false")


@pytest.mark.parametrize(
    "formatted",
    [
        "## Pins\n- Use *pnpm* in src/**/*_test.ts",
        "\n## Pins\n\n- Use _pnpm_ in\n  src/**/*_test.ts\n",  # Prettier
        "\n## Pins\n\n* Use *pnpm* in src/\\*\\*/\\*\\_test.ts\n",  # mdformat
    ],
)
def test_a_block_that_a_formatter_rewrote_is_up_to_date(formatted):
    body = "## Pins\n\n- Use *pnpm* in src/**/*_test.ts"
    content = f"<!-- mdmem:pins begin -->\n{formatted}\n<!-- mdmem:pins end -->\n"
    assert with_block(content, "pins", body) == content
    assert "src/*_test.ts" in with_block(content, "pins", body.replace("**/", ""))


@pytest.mark.parametrize(
    "ending",
    [
        " (conflicted copy 2026-07-10)",
        " (Kim's conflicted copy 2026-07-10)",
        " (conflicted copy 2026-07-10 093612)",
        "（Kim 的冲突副本 2026-07-10）",
        ".sync-conflict-20260710-093612-ABCDEF7",
        "-DESKTOP-AB12CD3",
        "-Kim’s MacBook Pro",
        "-WORKPC",
        " 2",
        " (1)",
    ],
)
def test_a_conflicted_copy_is_named_and_not_given(project, ending):
    project.write("freeze", "Merges are frozen.", expires="2020-01-01")
    project.write(f"freeze{ending}", "Merges are frozen.", pinned=True)
    store = project.open()

    assert store.search("merges") == store.list() == []
    assert "frozen" not in store.context().text
    assert store.stats()["archived"] == 0
    (item,) = store.review()
    assert (item.kind, item.memory.id, item.other.id) == ("copy", f"freeze{ending}", "freeze")


def test_a_copy_fails_the_check_and_counts_once_it_is_the_only_one(project):
    original = project.write("freeze", "Merges are frozen.")
    project.write("freeze (conflicted copy)", "Merges are open again.")
    assert "conflicted copy of freeze" in project.run("check", status=1).stdout
    assert "conflicted copy of freeze" in project.run("search", "merges").stderr
    original.unlink()
    assert ids(project.open().list()) == ["freeze (conflicted copy)"]


def test_a_sequel_is_no_copy(project):
    project.write("Sprint", "# Sprint\n\nShip the cart.")
    project.write("Sprint 2", "# Sprint 2\n\nShip the cart again.")
    project.write("deploy", "Deploys go out on Tuesday.")
    project.write("deploy-AWS", "The bucket lives in Frankfurt.")
    assert len(project.open().list()) == 4


LINKS = [
    "| a |\n|---|\n| [[retries\\|label]] |",
    "See [[Retry policy]].",
    "See [[backoff|label]].",
    "![[retries]] and ![[flow.png|300]], [[spec.pdf#page=2]]",
    "See \\[[retries]\\].",
    "See [label](ops/retries.md#why).",
    "See [label](retries.md), not [the docs](../docs/retries.md).",
]


@pytest.mark.parametrize("text", LINKS)
def test_a_link_leads_to_its_memory_and_back(project, text):
    project.write("ops/retries", "# Retry policy\n\nThree tries.", aliases="[Backoff, 重试]")
    project.write("cart", text)
    store = project.open()

    assert [link.memory and link.memory.id for link in store.details("cart").links] == [
        "ops/retries"
    ]
    assert ids(store.details("ops/retries").backlinks) == ["cart"]
    store.move("ops/retries", "net/tries")
    assert [link.memory and link.memory.id for link in store.details("cart").links] == ["net/tries"]


def test_the_page_links_only_to_memories():
    shown = html("[one](a.md#top) and [two](b.md)", links={"a.md": "team:a"})
    assert shown == '<p><a href="/?id=team%3Aa">one</a> and [two](b.md)</p>\n'


def test_an_obsidian_comment_is_reported_and_not_given(project):
    project.write(
        "note", "Invoices are monthly. %% ask Kim\nabout it %% Never weekly.", pinned=True
    )
    project.write("magics", "Use %%time or %%bash, and `%% x %%`, at 100%%.", pinned=True)
    project.write("titled", "# Refunds\n\n%%Kim disagrees%%\n\nWithin a week.", pinned=True)
    store = project.open()

    given = store.context().text
    assert "Kim" not in given and "Never weekly." in given
    assert "Use %%time or %%bash, and `%% x %%`, at 100%%." in given
    assert store.search("Kim") == []
    assert [each.code for each in store.check()] == ["hidden-text"] * 2


@pytest.mark.parametrize(
    ("id", "text", "is_memory"),
    [
        ("_templates/decision", "We decided to", False),
        ("adr/0000-template", "We decided to", False),
        ("Templates/Decision", "---\ncreated: {{date}}\n---\nWe decided to", False),
        ("99 模板/决策", "# <% tp.file.title %>", False),
        ("decision-template", "# {short title}\n\nWe decided to", False),
        ("templates/escaping", "Write {{ name | e }} and `{{title}}` in Jinja.", True),
        ("email-template", "# The welcome mail\n\nIt is in mail/welcome.html.", True),
    ],
)
def test_a_template_is_no_memory(project, id, text, is_memory):
    project.write(id, text)
    project.git("add", "-A")
    store = project.open()
    assert ids(store.list(all=True)) == [id] * is_memory
    assert store.check() == store.check(staged=True) == []


@pytest.mark.parametrize("changed_paths", [None, lambda folder: []])
def test_the_ignore_file_counts_from_the_moment_it_is_saved(project, changed_paths):
    for id in ("cart", "drafts/a", "drafts/keep", "草稿"):
        project.write(id, "A note.")
    with project.open().session() as opened:
        state = StoreState(opened.locations, opened.now, changed_paths)
    state.refresh()
    rules = project.write_file(".memory/.ignore", "\ufeff# mine\r\ndrafts/*\r\n!keep.md\r\n草稿.md")
    state.refresh()
    assert ids(state.live()) == ["cart", "drafts/keep"]
    rules.unlink()
    state.refresh()
    assert len(state.live()) == 4


def test_an_ignored_file_is_not_checked_and_nothing_is_moved_there(project):
    project.write("cart", "A note.")
    project.write("drafts/bad", "A draft.", created="soon")
    project.write_file(".memory/.ignore", "drafts/\n")
    project.git("add", "-A")
    store = project.open()
    assert store.check() == store.check(staged=True) == []
    with pytest.raises(InvalidInputError, match="would be no memory"):
        store.move("cart", "drafts/")


def test_links_in_the_users_own_folder_are_followed(project, tmp_path):
    dotfiles = tmp_path / "dotfiles"
    (dotfiles / "work").mkdir(parents=True)
    (dotfiles / "terse.md").write_text("Answers are terse.\n")
    (dotfiles / "work/tabs.md").write_text("Indent with tabs.\n")
    (dotfiles / "work/loop").symlink_to(dotfiles / "work")
    store = project.open()
    folder = Path(store.stats()["folders"]["user"])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "terse.md").symlink_to(os.path.relpath(dotfiles / "terse.md", folder))
    (folder / "work").symlink_to(dotfiles / "work")
    assert ids(store.list()) == ["terse", "work/tabs"]

    (dotfiles / "terse.md").write_text("Answers are short.\n")
    assert ids(store.search("short")) == ["terse"]
    for id in ("terse", "work/tabs"):
        assert store.set(id, pinned=True).pinned
        assert "pinned: true" in (dotfiles / f"{id}.md").read_text()
    assert (folder / "terse.md").is_symlink() and store.review() == []


NFD = unicodedata.normalize("NFD", "café")


@pytest.mark.filterwarnings("error::FutureWarning")
@pytest.mark.parametrize(
    ("paths", "file"),
    [
        (r"app/\[id\]/**", "app/[id]/page.tsx"),
        (r'["app/\(shop\)/\[\[...slug\]\]/*.tsx"]', "app/(shop)/[[...slug]]/page.tsx"),
        (r"app\[id]\page.tsx", "app/[id]/page.tsx"),
        ("café/**", f"{NFD}/menu.py"),
        (f"{NFD}/*.py", "café/menu.py"),
    ],
)
def test_paths_match_however_they_are_spelled(project, paths, file):
    project.write_file(file, "x\n")
    project.write("note", "Handle with care.", paths=paths)
    store = project.open()
    assert "with care" in store.context(path=[file]).text
    assert store.review() == []


def test_a_file_with_conflict_markers_is_changed_only_to_resolve_them(project):
    path = project.write("note", "<<<<<<< HEAD\nUse Redis.\n=======\nUse SQS.\n>>>>>>> other")
    store, content = project.open(), path.read_bytes()
    for change in (
        lambda: store.confirm("note"),
        lambda: store.move("note", "other"),
        lambda: store.set("note", pinned=True),
    ):
        with pytest.raises(InvalidInputError, match="conflict markers"):
            change()
    assert path.read_bytes() == content
    assert store.update("note", text="Use SQS.").problems == []


def test_a_private_mark_holds_on_every_branch_after_a_rename(project):
    project.write("queue", "Jobs go to Redis.")
    project.commit()
    store = project.open()
    mine = store.add("Here, work runs inline.", scope="local", supersedes=["queue"]).memory
    project.git("switch", "-qc", "tidy")
    store.move("queue", "jobs")
    store.move("jobs", "ops/workers")
    project.write("queue", "The printer has a queue.")
    project.commit()
    assert ids(store.list()) == sorted([mine.id, "queue"])

    project.git("switch", "-q", "-")

    assert ids(store.list()) == [mine.id]
    assert "broken-link" not in [item.kind for item in store.review()]
