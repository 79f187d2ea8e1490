"""What an import finds, what it keeps of each note, and what it says it passed over."""

import pytest

from tests.exchange.test_importing import outside

HEADER = "name: {0}\ndescription: About {0}\nmetadata:\n  type: project\n"


def topic(name, text, more=""):
    return f"---\n{HEADER.format(name)}{more}---\n\n{text}\n"


def said(imported):
    return "\n".join(map(str, imported.skipped))


def test_a_topic_keeps_its_name_title_date_and_links(project, store):
    text = "MERGED on Monday as PR 12.\n\n- See [[cart_fixes]].\n- And [the fixes](cart_fixes.md)."
    more = "  modified: 2026-03-01T10:00:00Z\n"
    project.write_file(".claude/memory/cart-total.md", topic("cart-total", text, more))
    project.write_file(".claude/memory/cart_fixes.md", "# Cart fixes\n\n- One.\n- Two.\n")
    project.write_file(".claude/memory/MEMORY.md", "- Done: [Total](cart-total.md) — cents\n")

    imported = store.import_notes(project.root)

    total, fixes = imported.created
    assert (total.id, total.title, total.created) == (
        "cart-total",
        "About cart-total",
        "2026-03-01",
    )
    assert (total.text, total.links) == (text, ["cart_fixes"])
    assert (fixes.id, fixes.title) == ("cart_fixes", "Cart fixes")
    assert "only point to notes" in said(imported)


def test_an_undated_topic_is_as_old_as_its_last_commit(project, store):
    project.write_file(
        "notes/ledger.md", "# The ledger\n\nIt only ever grows.\n\nRows are final.\n"
    )
    project.git("add", "-A")
    project.git("commit", "-m", "Note", "--date", "2024-05-06T12:00:00")

    [memory] = store.import_notes(project.root / "notes").created

    assert (memory.id, memory.created) == ("ledger", "2024-05-06")


def test_a_taken_name_is_kept_in_a_subfolder(project, store):
    mine = project.write("Deploy", "Mine.")
    [memory] = store.import_notes(project.write_file("ops/deploy.md", topic("d", "Ours."))).created
    assert (memory.id, mine.read_text()) == ("ops/deploy", "Mine.\n")


def test_pieces_are_tagged_by_their_folder_file_and_headings(project, store):
    project.write_file(
        "api/AGENTS.md", "# API\n## 1. Auth & Sessions (v2)\n- A.\n## 数据库\n- B.\n"
    )
    project.write_file(".roo/rules/02-i18n.md", "## Overview\n- C.\n- D.\n")
    assert {m.text[-2]: m.tags for m in store.import_notes(project.root).created} == {
        "A": ["api", "auth", "sessions"],
        "B": ["api", "数据库"],
        "C": ["i18n"],
        "D": ["i18n"],
    }


def test_a_subfolders_title_says_what_its_pieces_are_about(project, store):
    project.write("earlier", "Recovery: Run it again.", paths="[restage/]")
    project.write_file("restage/CLAUDE.md", "# Restage\n## Recovery\n- Run it again.\n- Wait.\n")
    imported = store.import_notes(project.root)
    assert [memory.text for memory in imported.created] == ["Restage › Recovery: Wait."]


@pytest.mark.parametrize(
    "header",
    [
        "name: f\nmetadata:\n  type: project\n  expires: 2001-01-01\n  tags: [ops]\n",
        "name: f\n---\n\n---\nexpires: 2001-01-01\ntags: [ops]\nconfidence: 0.7\n",
        "description:\nglobs:\n---\n---\nmetadata: {Expires: 2001-01-01, tags: ops}\n",
    ],
)
def test_known_keys_are_obeyed_wherever_they_stand(project, store, header):
    source = project.write_file("freeze.md", f"---\n{header}---\nDeploys are frozen.\n")
    [memory] = store.import_notes(source).created
    assert (memory.text, memory.expires) == ("Deploys are frozen.", "2001-01-01")
    assert "ops" in memory.tags
    assert store.search("deploys frozen") == []


def test_a_key_that_cannot_be_obeyed_is_reported(project, store):
    imported = store.import_notes(project.write_file("f.md", topic("f", "F.", "  expires: soon\n")))
    assert len(imported.created) == 1
    assert "expires: 'soon'" in said(imported)


@pytest.mark.parametrize(
    ("file", "header", "paths"),
    [
        (".kiro/steering/a.md", 'inclusion: fileMatch\nfileMatchPattern: "*.tsx"', ["*.tsx"]),
        (".kiro/steering/a.md", 'inclusion: fileMatch\nfileMatchPattern: ["a", "b"]', ["a", "b"]),
        (".windsurf/rules/a.md", "trigger: glob\nglobs: **/*.py", ["**/*.py"]),
        (".github/instructions/a.instructions.md", "applyTo: '*.go'", ["*.go"]),
        (".augment/rules/a.md", 'type: "always_apply"', []),
        *[
            (file, None, [])
            for file in (
                *(".roo/rules-code/a.txt", ".roorules-code", ".junie/guidelines.md", "WARP.md"),
                *(".amazonq/rules/a.md", ".clinerules/a.md", ".goosehints", ".trae/rules/a.md"),
                *(".serena/memories/a.md", ".claude/agent-memory/reviewer/a.md"),
            )
        ],
    ],
)
def test_the_files_that_agents_load_are_read(project, store, file, header, paths):
    project.write_file(file, (f"---\n{header}\n---\n" if header else "") + "Prices are in cents.\n")
    [memory] = store.import_notes(project.root).created
    assert (memory.text, memory.paths, memory.type) == ("Prices are in cents.", paths, "fact")


def test_file_lines_and_links_are_followed_once_or_named(project, store, tmp_path):
    secret = outside(tmp_path, "secret.md", "Secret.")
    lines = [
        *("@docs/style.md", f"@{secret}", "@gone.md", "@package.json", "`@docs/quoted.md`"),
        *("See [git](docs/git.md), [the manual](docs/manual.md) and ask @sam.", "#[[file:k.md]]"),
    ]
    project.write_file("CLAUDE.md", "\n\n".join(lines))
    project.write_file("docs/style.md", "@../CLAUDE.md\n\n- Use tabs.\n- Sort imports.\n")
    project.write_file("docs/git.md", "# Git\n\n- Rebase.\n- Squash.\n")
    project.write_file("docs/manual.md", "Manual. " * 2000)
    for name in ("docs/quoted.md", "package.json", "k.md", ".claude/skills/a/SKILL.md"):
        project.write_file(name, f"In {name}.")

    imported = store.import_notes(project.root)

    assert [memory.text for memory in imported.created][1:] == [
        "See [git](../docs/git.md), [the manual](../docs/manual.md) and ask @sam.",
        *("Use tabs.", "Sort imports.", "In k.md.", "# Git\n\n- Rebase.\n- Squash."),
    ]
    named = ("secret.md", "gone.md", "package.json", "manual.md", ".claude/skills")
    assert [name in said(imported) for name in named] == [True] * len(imported.skipped)
    assert not any(each.is_fault for each in imported.skipped)


def test_symbolic_links_inside_the_repository_are_followed(project, store):
    project.write_file("shared/ai.md", "- One.\n- Two.\n")
    project.write_file("shared/rules/style.md", "Three.\n")
    for folder in ("api", "web"):
        (project.root / folder).mkdir()
        (project.root / folder / "CLAUDE.md").symlink_to("../shared/ai.md")
    (project.root / ".claude").mkdir()
    (project.root / ".claude/rules").symlink_to("../shared/rules")
    (project.root / "shared/rules/loop").symlink_to(".")

    assert {m.text: (m.source, m.paths) for m in store.import_notes(project.root).created} == {
        "One.": ("import:shared/ai.md", ["api/", "web/"]),
        "Two.": ("import:shared/ai.md", ["api/", "web/"]),
        "Three.": ("import:shared/rules/style.md", []),
    }
    assert store.import_notes(project.root / "api").counts == {"known": 2}


@pytest.mark.parametrize(
    "content", ["---\nconfidence: 1\nsupersedes: {}\n---\nNew.", "See [[{}]]."]
)
def test_a_private_id_never_reaches_a_team_file(project, store, content):
    private = store.add("My own doubt.", scope="local")
    imported = store.import_notes(project.write_file("new.md", content.format(private.id)))
    assert "private memory" in said(imported)
    assert store.list(scope="team", all=True) == []


def test_init_tells_what_there_is_to_import(project, store):
    for name in ("CLAUDE.md", ".claude/memory/a.md", ".claude/memory/b.md", "README.md"):
        project.write_file(name, f"In {name}.")
    told = project.run("init").stdout
    assert "  CLAUDE.md\n  .claude/memory/ (2 files)\n`mdmem import . --dry-run`" in told
    store.import_notes(project.root)
    assert project.json("init")["importable"] == []
