"""Input at and past the stated limits, under a cap on memory and processor time."""

import json

import pytest

from tests.support import IS_WINDOWS

LIMITS = 'ulimit -v 1500000 2> /dev/null; ulimit -t 30; exec "$@"'
CAPPED = [] if IS_WINDOWS else ["sh", "-c", LIMITS, "sh"]
MIB = 1024 * 1024


def alias_chain():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30)]
    return "\n".join(["a0: &a0 [x]", *levels, "tags: *a29"])


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        (alias_chain(), "alias"),
        ("tags: " + "[" * 60_000, "levels deep"),
        ("x: " + "{a: " * 15_000, "levels deep"),
        ("x:\n" + "- " * 30_000 + "y", "levels deep"),
        ("tags: [a]\n" * 100_000, "64 KiB"),
    ],
    ids=["aliases", "brackets", "braces", "dashes", "size"],
)
def test_a_hostile_header_is_reported_and_harms_nothing(project, header, cause):
    project.write_file(".memory/bad.md", f"---\n{header}\n---\ncart")
    project.write("good", "cart")

    done = project.run("search", "cart", "--json", under=CAPPED)

    assert {hit["id"] for hit in json.loads(done.stdout)} == {"good", "bad"}
    assert cause in done.stderr


@pytest.mark.parametrize("unit", ["a", "aB", "a.", "字", "\n", " ", "---\n", '"', "1.", "<", "- "])
def test_a_file_just_under_the_limit_is_read_whatever_it_repeats(project, unit):
    filler = unit * ((MIB - 100) // len(unit.encode()))
    project.write_file(".memory/big.md", f"---\npinned: true\n---\ncart {filler} end")

    assert project.found("cart", under=CAPPED) == ["big"]
    assert "cart" in project.run("context", "cart", under=CAPPED).stdout


def test_a_huge_file_is_not_even_opened_whole(project):
    with project.write("huge", "cart").open("ab") as file:
        file.truncate(8 * 1024 * MIB)

    for command in (["list"], ["check"], ["set", "huge", "pinned=true"], ["edit", "huge"]):
        done = project.run(*command, under=CAPPED, status=None)
        assert "over 1 MiB" in done.stdout + done.stderr


@pytest.mark.parametrize("command", ["add", "search", "context"])
def test_endless_input_is_refused(project, command):
    endless = ["sh", "-c", 'yes | "$@"', "sh", *CAPPED]

    assert "over 1 MiB" in project.run(command, "-", under=endless, status=1).stderr


@pytest.mark.parametrize(
    "glob", ["*a" * 9 + "b", "*a*a*b*", "**/a/" * 9 + "b", "**/a/" * 4 + "b", "{a,b}" * 40]
)
def test_no_glob_takes_for_ever(project, glob):
    project.write("m", "cart", paths=json.dumps([glob]))

    for path in ("a" * 250, "a/" * 120 + "c"):
        assert project.json("context", "--path", path, under=CAPPED)["memories"] == []
