import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdmem.files.errors import InvalidInputError
from tests.support import DATA

NOTES = "# Shop\n\n## Tests\n- Run them with Vitest.\n- Never mock the database.\n"


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.md")}


def outside(tmp_path, name, content):
    path = tmp_path / "elsewhere" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content, encoding="utf-8")
    return path


def committed(project, name, content):
    file = project.write_file(name, content)
    project.commit()
    return file


@pytest.mark.parametrize("name", ["rules.txt", "RULES.TXT"])
def test_plain_text_gives_a_memory_for_each_line(project, store, name):
    imported = store.import_notes(project.write_file(name, "Use tabs.\nNever push to main.\n"))
    assert [memory.text for memory in imported.created] == ["Use tabs.", "Never push to main."]


def test_a_dry_run_writes_nothing(project, store):
    imported = store.import_notes(project.write_file("CLAUDE.md", NOTES + NOTES), dry_run=True)
    assert len(imported.created) == len({memory.text for memory in imported.created})
    assert imported.created
    assert project.status() == "?? CLAUDE.md\n"


def test_a_second_import_changes_nothing_whatever_became_of_the_first(store, tmp_path):
    source = outside(tmp_path, "notes.md", "".join(f"- Fact number {n}.\n" for n in range(5)))
    kept, promoted, superseded, forgotten, reworded = store.import_notes(source).created
    store.promote(promoted.id)
    store.add("Something newer.", supersedes=[superseded.id])
    store.forget(forgotten.id)
    store.update(reworded.id, text="Said better.")
    before, details = snapshot(tmp_path), store.details(kept.id)

    assert store.import_notes(source).counts == {"known": 4, "forgotten": 1}
    assert (snapshot(tmp_path), store.details(kept.id)) == (before, details)


@pytest.mark.parametrize(
    "globs",
    [
        " *.ts, src/**/*.{js,jsx}",
        ' ["*.ts", "src/**/*.{js,jsx}"]',
        ' "*.ts,src/**/*.{js,jsx}"',
        "\n  - *.ts\n  - src/**/*.{js,jsx}",
    ],
)
def test_cursor_globs_become_paths(project, store, globs):
    rule = f"---\ndescription: Types: strict\nglobs:{globs}\nalwaysApply: false\n---\n- No any.\n"
    [memory] = store.import_notes(project.write_file(".cursor/rules/ts.mdc", rule)).created
    assert (memory.text, memory.paths) == ("No any.", ["*.ts", "src/**/*.{js,jsx}"])
    assert (memory.extra["description"], memory.problems) == ("Types: strict", [])


def test_a_rule_with_two_headers_and_a_stray_line_keeps_its_globs(project, store):
    empty = "---\ndescription:\nglobs:\nalwaysApply: false\n---\n"
    rule = f"{empty}---\ndescription: Rules for\nthe types\nglobs: *.ts\n---\n-\xa0No any.  \n"
    [memory] = store.import_notes(project.write_file("ts.mdc", rule)).created
    assert (memory.text, memory.paths) == ("No any.", ["*.ts"])
    assert memory.extra["description"] == "Rules for the types"


def test_auto_memory_gives_one_machine_written_memory_a_topic(store, tmp_path):
    index = "# Memory\n## Some linked topics\n- [Uv](uv.md) — hint\n## Notes\n- CI is slow.\n"
    folder = outside(tmp_path, "memory/MEMORY.md", index).parent
    flat = "---\nname: uv\ndescription: uv: see #12\ntype: feedback\n---\nUse uv.\n\n- Always.\n"
    nested = "---\nname: me\nmetadata:\n  type: user\n  modified: 2026-08-01T10:00:00.000Z\n---\n"
    outside(tmp_path, "memory/uv.md", flat)
    outside(tmp_path, "memory/me.md", nested + "喜欢简短的回答。")
    noted, me, uv = created = store.import_notes(folder).created
    assert (noted.text, uv.text) == ("## Notes\n- CI is slow.", "Use uv.\n\n- Always.")
    assert (uv.type, uv.extra["description"]) == ("convention", "uv: see #12")
    assert (me.type, me.created) == ("preference", "2026-08-01")
    assert all(memory.machine_written and memory.scope == "local" for memory in created)


def test_a_credential_is_skipped_with_its_line_and_kind(project):
    token = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY1zC3"
    project.write_file("CLAUDE.md", f"---\ntags: [ci]\n---\n- Safe.\n- Deploy with\n  {token}\n")
    done = project.run("import", "CLAUDE.md")
    assert "CLAUDE.md:6: this holds a GitHub" in done.stderr
    assert token not in done.stdout + done.stderr
    assert [memory["text"] for memory in project.json("list")] == ["Safe."]


def test_links_that_lead_out_are_not_followed(project, store, tmp_path):
    private = outside(tmp_path, "private.md", "Private.")
    folder = project.write_file("notes/real.md", "Real.").parent
    (folder / "file.md").symlink_to(private)
    (folder / "folder").symlink_to(private.parent)
    imported = store.import_notes(folder)
    assert [memory.text for memory in imported.created] == ["Real."]
    assert "file.md: a link out" in str(imported.skipped[0])
    for path in ("file.md", "folder", "folder/private.md"):
        with pytest.raises(InvalidInputError, match="link out of the repository"):
            store.import_notes(folder / path, scope="team")


def test_a_bad_file_costs_only_itself(project):
    project.write_file("notes/bad.md", "旧编码".encode("gbk"))
    project.write_file("notes/huge.md", "x" * (2 * 1024 * 1024 + 1))
    project.write_file("notes/good.md", "Good.")
    done = project.run("import", "notes", status=1)
    assert "bad.md: the file is not UTF-8" in done.stderr
    assert "huge.md: the file is over 2 MiB" in done.stderr
    assert "Imported 1 memory" in done.stdout


def test_a_bad_line_costs_only_itself(project):
    lines = ['{"text": "One."}', "{oops", '{"text": "Two.", "confidence": 7}', "[" * 100_000, "3"]
    done = project.run("import", "-", input="\n".join([*lines, '{"text": "Three."}']), status=1)
    assert [f"stdin:{line}:" in done.stderr for line in range(1, 7)] == [0, 1, 1, 1, 1, 0]
    assert sorted(memory["text"] for memory in project.json("list")) == ["One.", "Three."]


@pytest.mark.parametrize(
    "id", ["../out", "/tmp/out", ".state/x", "README", "a\\b", "C:x", "aux", "a./b", "", "a/", 7]
)
def test_an_id_from_a_file_cannot_choose_just_any_path(project, store, tmp_path, id):
    source = project.write_file("in.jsonl", json.dumps({"id": id, "text": "A fact."}))
    [skipped] = store.import_notes(source).skipped
    assert "the id" in skipped.reason
    assert not snapshot(tmp_path)


def test_files_of_another_store_stay_whole(store, tmp_path):
    content = "---\nconfidence: 0.4  # unsure\n---\n\n- One.\n- Two.\n"
    [memory] = store.import_notes(outside(tmp_path, "pair.md", content)).created
    assert (memory.id, memory.path.read_text()) == ("pair", content)


VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)
KEYS = st.sampled_from(["id", "scope", "content", "extra", "tags", "paths", "created", "title"])


@given(st.dictionaries(KEYS, VALUES, max_size=3), st.text(st.characters(), max_size=20))
def test_any_record_is_taken_or_reported(project, store, fields, text):
    source = project.write_file("in.jsonl", json.dumps({"text": text, **fields}))
    imported = store.import_notes(source)
    assert len(imported.outcomes) + len(imported.skipped) == 1


def test_when_git_cannot_say_what_it_ignores_notes_stay_private(project):
    project.write_file(".gitignore", "notes.md\n")
    project.write_file("notes.md", "- My own view of the cart.\n")
    project.write_file(".git/config", "[broken")

    assert [each["scope"] for each in project.json("import", "notes.md")] == ["local"]


def test_markdown_on_standard_input_has_the_limit_of_a_file(project):
    done = project.run("import", "-", input="- A note.\n" * 220_000, status=1)

    assert "over 2 MiB" in done.stderr


def test_a_named_instruction_file_becomes_a_team_memory_for_each_section(project):
    source = committed(project, "api/AGENTS.md", "\ufeff" + NOTES.replace("\n", "\r\n"))

    [memory] = project.json("import", "api/AGENTS.md")

    assert [memory[key] for key in ("id", "title", "scope", "source", "type", "paths")] == [
        *("api/AGENTS/tests", "Tests", "team", "import:api/AGENTS.md", "convention", ["api/"])
    ]
    assert memory["text"] == "## Tests\n- Run them with Vitest.\n- Never mock the database."
    assert project.status() == "?? .memory/api/AGENTS/tests.md\n"
    assert source.exists()


def test_what_git_does_not_track_stays_private(project, store, tmp_path):
    project.write_file(".gitignore", "mine.md\n")
    sources = [
        outside(tmp_path, "notes.md", "From outside."),
        committed(project, "CLAUDE.local.md", "Named local.\n\n@draft.md"),
        committed(project, ".claude/agent-memory-local/a.md", "A sub-agent's own."),
        project.write_file("mine.md", "Ignored by git."),
        project.write_file("untracked.md", "Not added yet."),
    ]
    project.write_file("draft.md", "Included.")
    for source in sources:
        assert {memory.scope for memory in store.import_notes(source).created} == {"local"}
    assert not snapshot(project.folder)
    [shared] = store.import_notes(sources[0], scope="team").created
    assert (shared.scope, shared.source) == ("team", "import:notes.md")


@pytest.mark.parametrize(
    "content",
    [
        "# Pay\n\nRaises are in May. <private>Sam gets none.</private>",
        "# Keys\n\nThey are in /home/samantha/keys.",
        "---\ntags: [private]\n---\nSam is leaving.",
    ],
)
def test_what_the_team_may_not_have_is_kept_private(project, store, content):
    source = committed(project, "notes.md", content)

    refused = store.import_notes(source, scope="team")
    imported = store.import_notes(source)

    assert (refused.created, len(refused.skipped)) == ([], 1)
    assert [memory.scope for memory in imported.created] == ["local"]
    assert "kept from the team" in imported.skipped[0].reason
    assert store.import_notes(source).counts == {"known": 1}
    assert project.status() == ""


def test_a_changed_file_adds_what_is_new_and_reports_the_rest(project, store):
    source = committed(project, "rules.md", "## Install\n\nUse npm.\n\n## Test\n\nRun make.\n")
    install, _ = store.import_notes(source).created
    source.write_text("## Install\n\nUse pnpm.\n\n## Test\n\nRun make.\n\n## Lint\n\nRun make.\n")

    imported = store.import_notes(source)

    assert ([each.id for each in imported.created], imported.drifted) == (["rules/lint"], [install])
    assert store.get(install.id) == install


@pytest.fixture
def imported_before(project):
    """The files of a project after `import .` with the first release, which cut otherwise."""
    for name, content in json.loads((DATA / "earlier-import.json").read_bytes()).items():
        project.write_file(name, content)
    project.commit()
    return project


@pytest.mark.parametrize("items", [False, True])
def test_what_the_first_release_imported_is_not_added_again(imported_before, store, items):
    for name in ("", "CLAUDE.md", "api/AGENTS.md", ".cursor/rules", ".claude/memory"):
        imported = store.import_notes(imported_before.root / name, items=items)
        assert set(imported.counts) == {"known"}
    assert imported_before.status() == ""


def test_what_the_first_release_imported_can_still_be_moved(imported_before, store):
    for name in ("", "api/AGENTS.md", ".cursor/rules"):
        assert not store.import_notes(imported_before.root / name, move=True).created

    assert [line[1:] for line in imported_before.status().splitlines()] == [
        *("M .claude/memory/MEMORY.md", "D .claude/memory/cart.md", "D .cursor/rules/ts.mdc"),
        *("M .memory/cart.md", "M api/AGENTS.md"),
    ]
    assert store.get("cart").text.endswith("Cart — round only at checkout")


def test_every_form_of_relative_link_still_leads_to_its_file(project, store):
    links = "[a]({0}a.py), [b](<{0}b c.py>) and [d].\n\n[d]: {0}d.py\n\n[Note]: see below"
    project.write_file("docs/notes/links.md", links.format(""))

    (memory,) = store.import_notes(store.locations.project / "docs/notes", scope="team").created

    assert memory.text == links.format("../docs/notes/")
