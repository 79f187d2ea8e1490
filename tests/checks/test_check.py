import pytest

from tests.support import Project

TOKEN = "ghp" + "_" + "Zk3mQ9xT7bLw2RfV8nHs4YcJ6dPa1GuE5oKi"


def found(store):
    return [(each.path, each.line, each.severity, each.code) for each in store.check()]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("content", "line", "severity", "code"),
    [
        ("---\ntags: [a]\nimportance: lots\n---\nText.", 3, "error", "value"),
        ("---\ntags: [a]\npined: true\n---\nText.", 3, "warning", "misspelled-key"),
        ("One.\n<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> other\n", 2, "error", "conflict-markers"),
        (f"---\ntags: [a]\n---\n\nFirst.\nUse {TOKEN}", 6, "error", "credential"),
        (f"---\ntags: [a]\npaths: [{TOKEN}]\n---\nText.", 3, "error", "credential"),
        ("---\ntags: [a\u200b]\n---\nText.", 2, "error", "invisible-character"),
        ("---\ntags: [a]\n---\n\nOne\ntwo <!-- and more -->", 6, "error", "html-comment"),
        ("---\ntitle: |\n  ```\ntags: [a]\n---\n<!-- more -->", 6, "error", "html-comment"),
        ("Text.\n\n<details>More.</details>", 3, "warning", "hidden-text"),
        ("---\ntags: [a]\nsupersedes: gone\n---\nText.", 3, "error", "dangling-id"),
        ("---\nsuperseded_by: note\n---\nText.", 2, "error", "cycle"),
        ("---\npaths:\n  - .memory\n  - gone/**\n---\nText.", 4, "warning", "stale-path"),
        ("---\npaths: [/home/me/app.py]\n---\nText.", 2, "error", "absolute-path"),
        ("---\npaths: ['C:\\app\\main.py']\n---\nText.", 2, "error", "absolute-path"),
        ("---\ntags: [a]\n---\n", 1, "warning", "empty"),
    ],
)
def test_a_fault_is_reported_on_its_line(project, store, content, line, severity, code, newline):
    project.write_file(".memory/note.md", "\ufeff" + content.replace("\n", newline))

    assert found(store) == [(".memory/note.md", line, severity, code)]
    assert TOKEN not in str(store.check())


def test_a_header_can_vouch_that_something_is_no_credential(project, store):
    project.write("note", f"The fixture's token is {TOKEN}", allow_credentials="true")

    assert found(store) == []


@pytest.mark.parametrize("has_git", [True, False])
def test_paths_are_matched_as_gitignore_globs(tmp_path, has_git):
    project = Project.create(tmp_path / "project", git=has_git)
    for path in ("src/cart/total.ts", "app/[id]/page.tsx", "文档/说明.txt", "dist/app.js"):
        project.write_file(path, "")
    project.write_file(".gitignore", "dist/\n")
    sound = ["src", "/src/", "./src/cart", "cart/", "*.ts", "src/**/*.{ts,tsx}", "total.ts"]
    sound += ["app/[id]/page.tsx", "文档/*", "dist/app.js", "src\\cart", "!*.md", "src/ca?t/t*"]
    stale = ["lib/", "*.py", "src/*.ts", "src/cart/total"]
    project.write("note", "Text.", paths=str(sound + stale))

    with project.open() as store:
        assert {finding.message.split()[1] for finding in store.check()} == set(stale)


def test_a_deleted_file_is_stale_before_the_deletion_is_staged(project, store):
    code = project.write_file("cart.py", "")
    project.write("live", "Totals are in cents.", paths="[cart.py]")
    project.write("history", "Carts were global.", paths="[cart.py]", expires="2020-01-01")
    project.commit()
    code.unlink()

    assert found(store) == [(".memory/live.md", 2, "warning", "stale-path")]


@pytest.mark.parametrize(
    ("config", "line"),
    [("[context]\nlimit = 3\nbudget = 1\n", 3), ("\n[context\n", 2), ("\n[watch]\nidel = 1", 3)],
)
def test_faults_in_the_teams_settings_are_errors(project, store, config, line):
    project.write_file(".memory/config.toml", config)

    assert found(store) == [(".memory/config.toml", line, "error", "config")]


def test_two_branches_that_add_memories_merge_without_conflict(project, store):
    merge_two_branches(project, store, "Prices are in cents.", "日志保留三十天。")

    assert len(store.list()) == 2
    assert found(store) == []


@pytest.mark.parametrize(
    "texts",
    [
        ("Use Redis for the job queue.", "Do not use Redis for the job queue."),
        ("任务队列使用 Redis。", "任务队列不要使用 Redis。"),
    ],
)
def test_opposite_statements_merge_and_are_flagged(project, store, texts):
    merge_two_branches(project, store, *texts)

    [finding] = store.check()

    assert finding.code == "conflict"
    assert (project.root / finding.path).read_text().split("\n")[finding.line - 1] in texts


def merge_two_branches(project, store, *texts):
    project.commit()
    for branch, text in zip(("one", "two"), texts, strict=True):
        project.git("switch", "-qc", branch, "main")
        store.add(text)
        project.commit()
    project.git("merge", "-q", "--no-edit", "one")


def test_private_memories_and_settings_change_nothing(project, store):
    project.write("a", "Use Redis for the job queue.")
    project.write("b", "Do not use Redis for the job queue.")
    before = store.check()

    store.add("Jobs go through SQS.", scope="local", supersedes=["a"])
    store.add(f"Mine is {TOKEN}", scope="user", allow_credentials=True)
    (store.locations.user / "config.toml").write_text("broken = [")

    assert store.check() == before != []


def test_paths_in_a_monorepo_are_shown_from_the_root_and_matched_from_the_project(project):
    service = Project.create(project.root / "services/api", git=False)
    service.write_file("app.py", "")
    project.write_file("tools.py", "")
    service.write("note", "Text.", paths="[app.py, tools.py]")

    with service.open() as store:
        [finding] = store.check()

    assert finding.path == "services/api/.memory/note.md"
    assert "tools.py" in finding.message


def test_a_conflict_is_reported_on_the_newer_file_even_if_that_is_a_guess(project, store):
    project.write("z", "Use Redis for the job queue.", created="2026-01-01")
    project.write("a", "Do not use Redis for the job queue.", created="2026-02-01", source="agent")

    assert found(store) == [(".memory/a.md", 6, "warning", "conflict")]
