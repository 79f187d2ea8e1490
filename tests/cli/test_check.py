import json


def test_errors_fail_and_warnings_fail_only_when_strict(project):
    assert "no problems" in project.run("check").stderr

    project.write("stale", "Totals are in cents.", paths="gone.py")
    assert project.run("check").stdout.startswith(".memory/stale.md:2: warning: paths: gone.py")
    project.run("check", "--strict", status=1)

    project.write("broken", "Text.", importance="lots")
    findings = project.json("check", status=1)
    assert list(findings[0]) == ["path", "line", "severity", "code", "message"]
    assert json.loads(project.run("check", "--format", "json", status=1).stdout) == findings


def test_an_annotation_cannot_be_broken_out_of(project):
    project.write("a,b::c\n::error::d", "Text.", paths='["100%\\n::stop-commands::x"]')

    [line] = project.run("check", "--format", "github").stdout.splitlines()

    assert line.startswith(
        "::warning file=.memory/a%2Cb%3A%3Ac%0A%3A%3Aerror%3A%3Ad.md,line=2,"
        "title=mdmem stale-path::paths: 100%25%0A::stop-commands::x"
    )


def test_staged_judges_the_index_and_leaves_later_searches_alone(project):
    project.write("note", "Walrus.", supersedes="old")
    project.write_file(".memory/config.toml", "[context]\nlimit = 0\n")
    project.git("add", "-A")
    project.write("old", "Never staged.")
    project.write("note", "Penguin.", supersedes="old")
    project.write_file(".memory/config.toml", "")

    staged = project.json("check", "--staged", status=1)

    assert [(each["code"], each["line"]) for each in staged] == [("config", 2), ("dangling-id", 2)]
    assert project.json("check") == []
    assert project.found("walrus") == []


def test_pins_are_weighed_against_the_teams_budget_alone(project, store):
    for number in range(4):
        words = " ".join(f"word{number}x{each}" for each in range(25))
        project.write(f"pin{number}", words, pinned="true")
    small = "[context]\nbudget = 100\n"
    store.locations.user.mkdir(exist_ok=True)
    (store.locations.user / "config.toml").write_text(small)
    assert project.json("check") == []

    project.write_file(".memory/config.toml", small)
    assert {each["code"] for each in project.json("check")} == {"pin-overflow"}


def test_a_file_that_is_not_staged_does_not_satisfy_staged_paths(project):
    project.write("note", "Totals are in cents.", paths="cart.py")
    project.git("add", "-A")
    project.write_file("cart.py", "")

    assert [each["code"] for each in project.json("check", "--staged")] == ["stale-path"]
