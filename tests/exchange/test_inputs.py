"""What an import finds, what it keeps of each note, and what it says it passed over."""

import re
from pathlib import Path

import pytest

from tests.exchange.test_import import committed, outside
from tests.support import Project

HEADER = "name: {0}\ndescription: About {0}\nmetadata:\n  type: project\n"


def topic(name, text, more=""):
    return f"---\n{HEADER.format(name)}{more}---\n\n{text}\n"


def said(imported):
    return "\n".join(map(str, imported.skipped))


def test_a_topic_keeps_its_name_title_date_and_links(project, store):
    text = "MERGED on Monday as PR 12.\n\n- See [[cart_fixes]].\n- And [the fixes](cart_fixes.md)."
    more = "  modified: 2026-03-01T10:00:00Z\n  originSessionId: a1\n"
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
    assert total.extra["originSessionId"] == "a1"
    assert (fixes.id, fixes.title) == ("cart_fixes", "Cart fixes")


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
    [memory] = store.import_notes(committed(project, "ops/deploy.md", topic("d", "Ours."))).created
    assert (memory.id, mine.read_text()) == ("ops/deploy", "Mine.\n")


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
            )
        ],
    ],
)
def test_the_files_that_agents_load_are_read(project, store, file, header, paths):
    project.write_file(file, (f"---\n{header}\n---\n" if header else "") + "Prices are in cents.\n")
    [memory] = store.import_notes(project.root / file).created
    assert (memory.text, memory.paths) == ("Prices are in cents.", paths)


@pytest.mark.parametrize(
    "content", ["---\nconfidence: 1\nsupersedes: {}\n---\nNew.", "See [[{}]]."]
)
def test_a_private_id_never_reaches_a_team_file(project, store, content):
    private = store.add("My own doubt.", scope="local")
    imported = store.import_notes(committed(project, "new.md", content.format(private.id)))
    assert "private memory" in said(imported)
    assert store.list(scope="team", all=True) == []


@pytest.mark.parametrize(
    "folder",
    [
        *(".claude/memory", ".claude-memory", "apps/web/.claude/memory", ".serena/memories"),
        *(".claude/agent-memory", "memory-bank", "docs/agent-memory", "docs/memory", "wisdom"),
    ],
)
def test_a_project_gives_only_its_agents_notes_and_names_the_rest(project, store, folder):
    others = ("CLAUDE.md", "api/AGENTS.md", ".cursor/rules/a.mdc", ".claude/skills/a/SKILL.md")
    manuals = ("README.md", "src/memory/MEMORY.md", "src/memory/heap.md", "src/memory/heap.c")
    for name in (*others, *manuals, "node_modules/a/.claude/memory/a.md"):
        project.write_file(name, f"In {name}.")
    project.write_file(f"{folder}/cart.md", "Cents.")
    committed(project, f"{folder}/MEMORY.md", "- [Cart](cart.md)\n")

    imported = store.import_notes(project.root)

    assert [(each.id, each.scope) for each in imported.created] == [("cart", "team")]
    assert all(name.removesuffix("/a/SKILL.md") in said(imported) for name in others)


def test_notes_whose_paths_would_overflow_a_command_line_are_still_the_teams(project, store):
    for number in range(200):
        project.write_file(f".claude/memory/{number}-{'long-' * 16}.md", f"Port {number}.")
    project.commit()

    created = store.import_notes(project.root, dry_run=True).created

    assert [memory.scope for memory in created] == ["team"] * 200


def test_the_current_folder_gives_only_notes_in_a_package_too(project, store, monkeypatch):
    project.write_file("web/docs/manual.md", "For people.")
    committed(project, "web/.claude/memory/cart.md", "Cents.")
    monkeypatch.chdir(project.root / "web")

    assert [memory.id for memory in store.import_notes(".", move=True).created] == ["cart"]


def home_notes(project):
    name = re.sub("[^A-Za-z0-9]", "-", str(project.root))
    return Project(Path.home() / ".claude/projects" / name / "memory")


def test_claude_codes_notes_in_the_home_folder_are_offered_as_private(project, store):
    note = home_notes(project).write_file("mine.md", topic("mine", "I like short answers."))
    Project(Path.home()).write_file(".claude/projects/-other/memory/a.md", "Another project's.")
    committed(project, ".claude/memory/ours.md", "Cents.")
    project.git("switch", "-qc", "adopt")
    told = project.run("init").stdout
    assert (
        f".claude/memory/ (1 file)\n  {note.parent.as_posix()}/ (1 file, as private notes)" in told
    )
    planned = store.import_notes(project.root, scope="team", dry_run=True)
    assert [memory.id for memory in planned.created] == ["ours"]

    ours, mine = store.import_notes(project.root, move=True).created

    assert (ours.scope, mine.scope, mine.branch, note.exists()) == ("team", "local", None, True)
    assert project.json("init")["importable"] == []


def test_a_home_folder_that_links_to_the_projects_notes_adds_nothing(project, store):
    folder = committed(project, ".claude-memory/a.md", "Cents.").parent
    link = home_notes(project).root
    link.parent.mkdir(parents=True)
    link.symlink_to(folder)

    assert store.import_notes(project.root).counts == {"created": 1}


CODEX_GROUP = """# Task Group: {0} work
scope: The {0} service.
applies_to: cwd={1}; reuse_rule=check the branch first

## Task 1: Fix the totals, success

### rollout_summary_files

- rollout_summaries/a.md (cwd={2})

### keywords

- totals, rounding

## Reusable knowledge

- Totals are cents. [Task 1]

"""


@pytest.mark.parametrize("name", ["memories", "memories/MEMORY.md"])
def test_codexs_file_gives_only_this_projects_groups(project, store, tmp_path, name):
    root = project.root
    folders = {
        "own": root,
        "inner": f"/srv/x and cwd={root}/api",
        "listed": f"{root}, /srv/x plus a cache",
        "longer": f"{root}-old",
        "spaced": f"{root} 2",
        "above": root.parent,
        "below": f"/mnt{root}",
    }
    groups = "".join(CODEX_GROUP.format(*each, root) for each in folders.items())
    outside(tmp_path, "memories/MEMORY.md", groups)
    outside(tmp_path, "memories/raw_memories.md", "About every project.")

    created = store.import_notes(tmp_path / "elsewhere" / name).created

    assert [each.id for each in created] == [f"codex/{x}-work" for x in ("own", "inner", "listed")]
    assert (created[0].scope, created[0].machine_written) == ("local", True)
    assert created[0].text == (
        "# own work\nscope: The own service.\nreuse_rule=check the branch first\n\n"
        "## Task 1: Fix the totals, success\n\n"
        "## Reusable knowledge\n\n- Totals are cents. [Task 1]"
    )


def test_file_lines_are_followed_once_or_named(project, store, tmp_path):
    secret = outside(tmp_path, "secret.md", "Secret.")
    lines = [
        *("@docs/style.md", f"@{secret}", "@gone.md", "@package.json", "`@docs/quoted.md`"),
        *("See [git](docs/git.md) and ask @sam.", "#[[file:k.md]]"),
    ]
    project.write_file("docs/style.md", "@../CLAUDE.md\n\nUse tabs.\n")
    for name in ("docs/quoted.md", "docs/git.md", "package.json", "k.md"):
        project.write_file(name, f"In {name}.")

    imported = store.import_notes(committed(project, "CLAUDE.md", "\n\n".join(lines)))

    assert [memory.text for memory in imported.created] == [
        *("`@docs/quoted.md`", "See [git](../../docs/git.md) and ask @sam."),
        *("Use tabs.", "In k.md."),
    ]
    named = ("secret.md", "gone.md", "package.json")
    assert [name in said(imported) for name in named] == [True] * len(imported.skipped)
    assert not any(each.is_fault for each in imported.skipped)


def test_symbolic_links_inside_the_repository_are_followed_once(project, store):
    project.write_file("shared/notes/style.md", "Tabs.\n")
    (project.root / "shared/notes/loop").symlink_to(".")
    for name in (".claude", ".agents"):
        (project.root / name).mkdir()
        (project.root / name / "memory").symlink_to("../shared/notes")
    project.commit()

    [(_, memory)] = store.import_notes(project.root).outcomes

    assert (memory.id, memory.source) == ("style", "agent, import:shared/notes/style.md")
