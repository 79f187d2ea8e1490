"""Sources are read where they are, and hosts' own instructions are never given twice."""

import json
import os
import subprocess
import time
import tomllib

import pytest

from mdmem import InvalidInputError, Store
from mdmem.files import sources
from tests.support import Project

GUIDE = """# Server

How the server is built.

## Database

### Migrations

Write a downgrade for each migration.
Run `scripts/migrate.py`, which calls `apply_revision`.

```sh
# not a heading
```

## 部署

部署前必须先跑冒烟测试。
"""
RECORD = "---\ndate: 2024-01-05\n---\n\n# Use Kafka\n\nOrder events are queued in Kafka.\n"
MIGRATIONS = "server/AGENTS.md#migrations"


@pytest.fixture
def adopted(project):
    project.write_file("server/AGENTS.md", GUIDE)
    project.write_file("server/scripts/migrate.py", "def apply_revision():\n    pass\n")
    project.write_file("CLAUDE.md", "Ask before deleting files.\n")
    project.write_file(".cursor/rules/ui.mdc", "---\nglobs: *.tsx\n---\nButtons need labels.\n")
    project.write_file("docs/adr/0001-kafka.md", RECORD)
    project.write_file("docs/adr/README.md", "Kafka and other records.\n")
    project.write_file("docs/manual.md", "# Kafka manual\n")
    project.commit()
    Store.init(project.folder).close()
    project.commit()
    return project


def found(store, query, **filters):
    return [hit.id for hit in store.search(query, **filters)]


def name_sources(project, *patterns):
    project.write_file(".memory/config.toml", f"[stores]\nsources = {json.dumps(patterns)}\n")


def test_init_names_what_it_finds_and_keeps_the_teams_choice(adopted):
    config = adopted.folder / "config.toml"
    patterns = ["**/AGENTS.md", ".cursor/rules", "CLAUDE.md", "docs/adr"]
    assert tomllib.loads(config.read_text()) == {"stores": {"sources": patterns}}

    config.write_text("# Ours\n[context]\nlimit = 3\n")
    Store.init(adopted.folder).close()
    assert config.read_text().startswith("# Ours\n[context]\nlimit = 3\n")
    assert tomllib.loads(config.read_text())["stores"]["sources"] == patterns

    config.write_text("[stores]\nsources = []\n")
    Store.init(adopted.folder).close()
    assert config.read_text() == "[stores]\nsources = []\n"


@pytest.mark.parametrize("saved", [GUIDE, "\ufeff" + GUIDE.replace("\n", "\r\n")])
def test_a_section_is_found_with_its_file_and_line(adopted, store, saved):
    adopted.write_file("server/AGENTS.md", saved)

    [hit] = store.search("downgrade")

    assert (hit.id, hit.memory.scope, hit.memory.title) == (MIGRATIONS, "shared", "Migrations")
    assert (hit.memory.path, hit.memory.line) == (adopted.root / "server/AGENTS.md", 7)
    assert hit.memory.text.endswith("# not a heading\n```")
    assert store.details(hit.memory.address).memory == hit.memory
    assert found(store, "冒烟测试") == ["server/AGENTS.md#部署"]
    assert found(store, "buttons", path="web/App.tsx") == [".cursor/rules/ui.mdc#top"]
    assert found(store, "kafka") == ["docs/adr/0001-kafka"]


def test_agents_get_decision_records_but_never_instructions(adopted, store):
    prompt = "Write a downgrade for each migration"
    with store.session():
        assert found(store, prompt) == [MIGRATIONS]
        given = [
            store.context(),
            store.context(prompt),
            store.context(path="server/scripts/migrate.py"),
            store.context(command="python scripts/migrate.py"),
        ]

    assert not any("igration" in each.text or "AGENTS" in each.text for each in given)
    assert store.list(scope="shared") == [store.get("0001-kafka")]
    assert "queued in Kafka" in store.context("Where are order events queued in Kafka?").text


def test_a_source_is_changed_only_in_its_file(adopted, store):
    with pytest.raises(InvalidInputError, match=r"edit server/AGENTS\.md:7"):
        store.update(MIGRATIONS, text="No downgrades.")
    assert adopted.status() == ""


@pytest.mark.parametrize("watch", [False, True])
def test_edits_new_files_and_branches_are_seen_at_once(adopted, watch):
    with adopted.open(watch=watch) as store:
        assert found(store, "downgrade") == [MIGRATIONS]
        adopted.git("switch", "-qc", "other")
        adopted.write_file("server/AGENTS.md", "## Schema\n\nSquash revisions yearly.\n")
        adopted.write_file("web/AGENTS.md", "## Colours\n\nUse the tokens.\n")
        adopted.write_file("docs/adr/0002-redis.md", "# Cache in Redis\n")
        assert found(store, "downgrade tokens redis squash") == ["server/AGENTS.md#schema"]

        adopted.commit()
        assert len(found(store, "tokens redis squash")) == 3

        adopted.git("switch", "-q", "main")
        assert found(store, "downgrade tokens redis squash") == [MIGRATIONS]


def test_git_is_asked_only_after_its_index_changes(adopted, monkeypatch):
    with adopted.open() as store:
        store.search("downgrade")
    monkeypatch.setattr(subprocess, "run", None)

    with adopted.open() as store:
        assert len(found(store, "downgrade kafka")) == 2


def test_a_file_that_gives_no_memory_is_read_again_only_when_it_changes(adopted, monkeypatch):
    adopted.write_file("docs/adr/0002-redis.md", "\n")
    adopted.write_file("docs/adr/0000-template.md", "# Title\n")
    adopted.commit()
    time.sleep(0.05)  # a file that was saved within a tick of the disk's clock is always reread
    with adopted.open() as store:
        store.search("kafka")
    with monkeypatch.context() as patch:
        patch.setattr(sources, "read_source", None)
        with adopted.open() as store:
            assert found(store, "kafka redis") == ["docs/adr/0001-kafka"]

    adopted.write_file("docs/adr/0002-redis.md", "# Cache in Redis\n")
    with adopted.open() as store:
        assert found(store, "redis") == ["docs/adr/0002-redis"]


@pytest.mark.parametrize("folder", ["docs/solutions", ".learnings", "doc/architecture/decisions"])
def test_init_finds_folders_of_records(project, folder):
    project.write_file(f"{folder}/build/cache.md", "# Clear the cache\n")
    project.write_file("puzzles/solutions/one.md", "# Two sum\n")
    project.commit()

    with Store.init(project.folder) as store:
        assert [each.id for each in store.sources()] == [f"{folder}/build/cache"]


@pytest.mark.parametrize("pattern", ["../outside", "/etc", "~/notes", "a/../..", "C:\\notes"])
def test_settings_cannot_name_anything_outside_the_project(project, store, pattern):
    name_sources(project, pattern)

    assert store.sources() == []
    assert "must be paths inside the project" in store.warnings()[0]


def test_a_glob_that_would_stall_git_is_refused(project, store):
    name_sources(project, "**/" * 30 + "b")

    assert "at most two **" in store.warnings()[0]


def test_links_never_lead_out_of_the_repository(project, store, tmp_path):
    outside = Project(tmp_path / "outside")
    outside.write_file("a.md", "The launch code.\n")
    project.write_file("notes/a.md", "A public note.\n")
    (project.root / "AGENTS.md").symlink_to(outside.root / "a.md")
    (project.root / "linked").symlink_to(outside.root)
    project.write("own", "A memory is no source.")
    name_sources(project, "**")
    project.commit()
    assert [each.id for each in store.sources()] == ["notes/a"]

    (project.root / "notes").rename(project.root / "old")
    (project.root / "notes").symlink_to(outside.root)
    assert store.sources() == []


def test_a_pattern_can_leave_files_out(adopted, store):
    name_sources(adopted, "docs", "!docs/adr")

    assert [each.origin for each in store.sources()] == ["docs/manual.md"]


def test_verify_diff_and_the_editor_name_the_line_that_went_stale(adopted, store):
    adopted.git("switch", "-qc", "other")
    adopted.git("rm", "-q", "server/scripts/migrate.py")
    adopted.commit()
    # An edit elsewhere in the file does not show that anyone read this line.
    adopted.write_file("server/AGENTS.md", text := GUIDE.replace("How the", "\nThis is how the"))
    adopted.commit()

    assert [each.memory.id for each in store.diff("main").endangered] == [MIGRATIONS]
    assert "server/AGENTS.md:11" in adopted.run("diff", "main").stdout
    verified = adopted.run("verify", "--fix", status=1).stdout
    assert f"server{os.sep}AGENTS.md:11: scripts/migrate.py is gone" in verified
    finding = store.check_text("server/AGENTS.md", f"\n{text}")[0]
    assert (finding.line, finding.span, finding.code) == (12, (5, 23), "outdated")
    assert store.review() == []

    adopted.write_file("server/AGENTS.md", text.replace("Run `scripts", "We deleted `scripts"))
    assert store.verify().stale == store.diff("main").endangered == []


@pytest.mark.parametrize("folder", ["docs/003-adr", "文档/架构决策"])
def test_a_record_that_was_moved_to_an_archive_is_retired(project, folder):
    project.write_file(f"{folder}/0002-kafka.md", RECORD)
    project.write_file(f"{folder}/archive/0001-redis.md", "Status: Accepted\n\nQueue in Redis.")
    project.commit()

    with Store.init(project.folder) as store:
        assert [hit.id for hit in store.search("queue")] == [f"{folder}/0002-kafka"]
        assert len(store.search("queue", all=True)) == 2
