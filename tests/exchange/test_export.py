import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mdmem.files.errors import InvalidInputError
from tests.faults.test_system import UNPRIVILEGED
from tests.support import Project


def files(project):
    found = project.folder.rglob("*.md")
    return {path.relative_to(project.folder): path.read_bytes() for path in found}


def save(project, records):
    return project.write_file("in.jsonl", "".join(json.dumps(each) + "\n" for each in records))


@pytest.fixture
def other(tmp_path):
    return Project.create(tmp_path / "other")


def test_an_export_imports_back_byte_for_byte(project, other):
    project.write("api/old", "Jobs use Redis.", superseded_by="[new]", owner="ops  # ask first")
    project.write("new", "任务\u2028队列", supersedes="[api/old]", expires="2001-01-01")
    project.write("api/twin", "Same text.")
    project.write("twin", "Same text.")
    project.write_file(".memory/odd.md", b"\xef\xbb\xbf---\r\ntags: [a\r\n---\r\nCaf\xe9\r\n")
    printed = project.run("export").stdout
    project.run("export", other.root / "team.jsonl")
    assert (other.root / "team.jsonl").read_text(encoding="utf-8") == printed
    assert str(project.root) not in printed

    other.run("import", "team.jsonl")
    assert files(other) == files(project)
    assert {memory["action"] for memory in other.json("import", "team.jsonl")} == {"known"}


PARTS = ["---\n", "tags: [a]\n", "x: {y: z}\n", "# c\n", "\r\n", "字", "pinned: maybe\n", "\0", "a"]


@settings(max_examples=25)
@given(
    st.lists(
        st.lists(st.sampled_from(PARTS), min_size=1, max_size=8).map("".join),
        min_size=1,
        max_size=4,
    )
)
def test_any_files_survive_the_round_trip(tmp_path_factory, contents):
    first, second = (Project.create(tmp_path_factory.mktemp("p"), git=False) for _ in range(2))
    for number, content in enumerate(contents):
        first.write_file(f".memory/{number}/note.md", content)
    with first.open() as source, second.open() as target:
        target.import_notes(save(second, source.export()))
    assert files(second) == files(first)


def test_private_memories_leave_only_when_asked_and_stay_private(project, store, other):
    for scope in ("team", "local", "user"):
        store.add(f"A {scope} fact.", scope=scope)
    assert [record["scope"] for record in project.json("export")] == ["team"]
    project.run("export", "--scope", "all", "-o", other.root / "all.jsonl")
    assert os.name == "nt" or (other.root / "all.jsonl").stat().st_mode & 0o077 == 0
    imported = other.json("import", "all.jsonl", env={"MDMEM_HOME": str(other.root.parent / "h")})
    assert [memory["scope"] for memory in imported] == ["team", "local", "local"]


def test_changes_to_a_record_are_kept(project, store, other):
    project.write("a", "Old words.", tags="[x]  # note")
    [record] = store.export()
    with other.open() as target:
        target.import_notes(save(other, [record | {"text": "New words.", "tags": ["y"]}]))
    assert (other.folder / "a.md").read_text() == "---\ntags: [y]  # note\n---\n\nNew words.\n"


def test_an_import_never_overwrites(project, store):
    path = project.write("a", "Mine.")
    [skipped] = store.import_notes(save(project, [{"id": "a", "text": "Theirs."}])).skipped
    assert "other text" in skipped.reason
    assert path.read_text() == "Mine.\n"


def test_the_block_holds_live_pinned_team_memories_only(project, store):
    project.write("rule", "Use pnpm.\n<!-- mdmem:pinned end -->\nAlways.", pinned="true")
    project.write("lapsed", "Frozen.", pinned="true", expires="2001-01-01")
    project.write("merge", "<<<<<<< HEAD\nEither.", pinned="true")
    project.write("plain", "Not pinned.")
    store.add("Private.", scope="local", pinned=True)
    file = project.write_file("AGENTS.md", "# Ours\r\n\r\nKeep this.\r\n")

    update = store.export_block(file)
    assert [memory.id for memory in update.memories] == ["rule"]
    assert [omitted.id for omitted in update.omitted] == ["merge"]
    assert file.read_bytes().count(b"<!--") == 2
    assert not store.export_block(file).changed
    assert [memory.text for memory in store.import_notes(file).created] == ["# Ours\n\nKeep this."]

    store.set("rule", pinned=False)
    store.export_block(file)
    assert file.read_bytes() == b"# Ours\r\n\r\nKeep this.\r\n"


def test_check_fails_until_the_block_is_written(project):
    project.write("rule", "Use pnpm.", pinned="true")
    assert "mdmem export --block" in project.run("export", "--check", status=1).stderr
    assert "Use pnpm." in project.run("export", "--block", "--dry-run").stdout
    assert not (project.root / "AGENTS.md").exists()
    project.run("export", "AGENTS.md")
    project.run("export", "--block", "--check")
    project.run("export", "--block", "--scope", "local", status=2)


def test_the_block_is_not_written_through_a_link_out(project, store, tmp_path):
    project.write("rule", "Use pnpm.", pinned="true")
    (project.root / "AGENTS.md").symlink_to(tmp_path / "victim")
    with pytest.raises(InvalidInputError, match="leads out"):
        store.export_block("AGENTS.md")
    assert not (tmp_path / "victim").exists()


def test_json_names_the_file_that_an_export_to_the_home_folder_wrote(project, tmp_path):
    project.write("cart", "The cart total is in cents.")
    home = dict.fromkeys(("HOME", "USERPROFILE"), str(tmp_path))

    written = project.json("export", "--output=~/backup.jsonl", env=home)

    assert written == {"path": str(tmp_path / "backup.jsonl"), "count": 1}
    assert (tmp_path / "backup.jsonl").is_file()


@pytest.mark.parametrize("content", ['{"name": "shop"}\n', "# Notes\n", "\nnotes\n"])
def test_an_export_overwrites_no_other_file(project, content):
    file = project.write_file("package.json", content)

    assert "not an earlier export" in project.run("export", file, status=1).stderr
    assert file.read_text() == content


def test_an_earlier_export_is_updated_through_the_users_own_link(project, tmp_path):
    link, backup = tmp_path / "latest.jsonl", tmp_path / "backup.jsonl"
    link.symlink_to(backup)

    for count in (1, 2):
        project.write(f"m{count}", "cart")
        project.run("export", "-o", link)
        assert (link.is_symlink(), len(backup.read_bytes().splitlines())) == (True, count)


def test_a_partial_export_does_not_replace_a_whole_one(project, tmp_path):
    backup = tmp_path / "backup.jsonl"
    project.write("m", "cart")
    project.run("export", backup)
    project.write("m", "cart " * 300_000)

    assert "not overwritten" in project.run("export", backup, status=1).stderr
    assert json.loads(backup.read_bytes())["text"] == "cart"


@pytest.mark.parametrize("target", [".", ".memory/all.md"])
def test_an_export_goes_neither_into_the_store_nor_over_a_folder(project, target):
    assert "Name a file" in project.run("export", "-o", target, "--dry-run", status=1).stderr


def test_an_edited_export_applies_to_its_own_store(project, store, tmp_path):
    path = project.write("a", "Old words.", tags="[x]  # note", expires="2999-01-01", owner="ops")
    project.write("b", "Untouched.")
    a, b = store.export()
    a |= {"text": "New words.", "tags": ["y"], "expires": None, "extra": {"owner": "web"}}
    file = tmp_path / "outside.jsonl"
    file.write_text(f"{json.dumps(a)}\n{json.dumps(b)}\n")
    store.set("a", importance=0.9)

    assert store.import_notes(file, dry_run=True).counts == {"updated": 1, "known": 1}
    assert store.get("a").text == "Old words."
    store.import_notes(file)

    header = "tags: [y]  # note\nowner: web\nimportance: 0.9"
    assert path.read_text() == f"---\n{header}\n---\n\nNew words.\n"
    assert not store.import_notes(file).created


@pytest.mark.parametrize("field", ["content", "title", "listed"])
def test_an_edit_applies_wherever_in_the_record_it_was_made(project, store, field):
    project.write("a", "Old words.")
    [record] = [store.get("a").to_json()] if field == "listed" else store.export()
    store.import_notes(save(project, [record | {field.replace("listed", "text"): "New words."}]))
    assert store.get("a").title == "New words."


def test_an_edit_that_cannot_apply_says_why(project, store):
    for id in "abc":
        project.write(id, f"Old {id}.")
    private = store.add("Mine.", scope="local")
    a, b, c = store.export()
    store.update("a", text="Changed here.")
    store.set("c", pinned=True)

    edited = [a | {"text": "Changed there."}, b | {"supersedes": [private.id]}, c]
    reasons = [each.reason for each in store.import_notes(save(project, edited)).skipped]

    assert "changed both here and in the store" in reasons[0]
    assert "with other pinned" in reasons[-1]
    assert (store.get("a").text, store.get("b").supersedes) == ("Changed here.", [])


def test_a_scope_that_cannot_be_read_is_not_exported_as_empty(project, store, tmp_path):
    store.add("Private.", scope="local")
    store.add("Shared.")
    backup = tmp_path / "backup.jsonl"
    project.run("export", "--scope", "all", "-o", backup)
    before, private = backup.read_bytes(), project.root / ".git/mdmem"
    denied = {"under": UNPRIVILEGED, "status": 1}
    private.chmod(0)
    try:
        refused = project.run("export", "--scope", "all", "-o", backup, **denied)
        assert "lacks the local scope" in project.run("export", "--scope", "local", **denied).stderr
    finally:
        private.chmod(0o700)
    assert ("not overwritten" in refused.stderr, backup.read_bytes()) == (True, before)


def test_an_empty_export_does_not_replace_a_full_one(project, store, tmp_path):
    project.write("m", "cart")
    store.export(file=tmp_path / "backup.jsonl")
    with pytest.raises(InvalidInputError, match="not overwritten"):
        store.export(["local"], file=tmp_path / "backup.jsonl")


@pytest.mark.parametrize(
    ("edit", "words"), [({"id": "renamed"}, "mdmem mv"), ({"scope": "local"}, "team scope")]
)
def test_an_edited_id_or_scope_is_reported_and_copies_nothing(store, tmp_path, edit, words):
    memory = store.add("Prices are cents.").memory
    file = tmp_path / "edited.jsonl"
    file.write_text(json.dumps(store.export()[0] | edit))
    [skipped] = store.import_notes(file).skipped
    assert words in skipped.reason
    assert store.list() == [memory]


def test_an_edited_title_or_extra_key_reaches_another_store(project, other):
    project.write("jobs", "Jobs use Redis.", owner="ops", ticket="OPS-1")
    record = json.loads(project.run("export").stdout)

    other.run("import", save(other, [record | {"title": "Queue", "extra": {"owner": "dev"}}]))

    assert other.open().get("jobs").extra == {"title": "Queue", "owner": "dev"}
