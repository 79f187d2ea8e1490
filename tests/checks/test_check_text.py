import subprocess

import pytest

from mdmem import InvalidInputError
from mdmem.checks.table import CHECKS
from tests.checks.test_check import TOKEN

NOTE = ".memory/note.md"


def marked(store, text, path=NOTE):
    """Each finding's code, with the characters that an editor would underline."""
    lines = text.removeprefix("\ufeff").splitlines()
    found = store.check_text(path, text)
    return [(each.code, lines[each.line - 1][slice(*each.span)]) for each in found]


@pytest.fixture
def without_git(monkeypatch):
    return lambda: monkeypatch.delattr(subprocess, "Popen")


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
@pytest.mark.parametrize(
    ("text", "code", "underlined"),
    [
        ("---\ntags: [a]\nimportance: lots\n---\nText.", "value", "importance: lots"),
        ("---\npined: true\n---\nText.", "misspelled-key", "pined"),
        ("---\ntype: Gotca\n---\nText.", "misspelled-type", "Gotca"),
        (f"一。\n🙂 令牌是 {TOKEN} 。", "credential", TOKEN),
        (f"---\npaths: [{TOKEN}]\n---\nText.", "credential", TOKEN),
        ("One.\n两\u200b个", "invisible-character", "\u200b"),
        ("---\ntags: [a]\n---\n\nOne <!-- and more --> two", "html-comment", "<!-- and more -->"),
        ("---\ntags: [a]\nsupersedes: gone\n---\nText.", "dangling-id", "supersedes: gone"),
        ("---\npaths: [src/**/*.py, cart/, src/*.ts]\n---\nText.", "stale-path", "src/*.ts"),
        ("---\npaths: ['*.py', lib/]\n---\nText.", "stale-path", "lib/"),
        ("---\npaths: [/home/me/app.py]\n---\nText.", "absolute-path", "/home/me/app.py"),
        (
            "---\ntags: [a]\n---\n`[[gone]]`, [[logs]]\n见 [[gone|这里]]。",
            "dead-link",
            "[[gone|这里]]",
        ),
    ],
)
def test_a_fault_in_unsaved_text_is_found_at_its_place_without_git(
    project, store, without_git, text, code, underlined, mark, newline
):
    project.write_file("src/cart/total.py", "")
    project.write("logs", "Logs are kept for a month.")
    without_git()

    assert marked(store, mark + text.replace("\n", newline)) == [(code, underlined)]
    assert not (project.root / NOTE).exists()


def test_the_text_is_judged_and_not_the_saved_file(project, store):
    project.write("note", "Prices are in cents, see [[gone]].", importance="lots")

    assert marked(store, "Prices are in cents.") == []


@pytest.mark.parametrize(
    ("saved", "typed", "code"),
    [
        ("Use Redis for the job queue.", "Do not use Redis for the job queue.", "conflict"),
        ("任务队列使用 Redis。", "任务队列不要使用 Redis。", "conflict"),
        ("Logs are kept for thirty days.", "Logs are kept for thirty days", "duplicate"),
    ],
)
def test_a_clash_names_the_other_memory_and_its_remedies(project, store, saved, typed, code):
    project.write("other", saved, created="2030-01-01")

    [finding] = store.check_text(project.root / NOTE, f"---\ntags: [a]\n---\n\n{typed}\n")

    assert (finding.code, finding.line, finding.other.id) == (code, 5, "other")
    assert finding.remedy and "distinct_from" in finding.dismissal[0].command
    assert marked(store, f"---\ndistinct_from: other\n---\n{typed}") == []
    assert marked(store, f"---\nsupersedes: other\n---\n{typed}") == []


def test_a_reference_that_is_gone_comes_from_the_cache(project, store, without_git):
    project.write_file("src/cart.py", "def compute_total(): ...\n")
    project.write("note", "Totals are in src/cart.py.")
    project.commit()
    project.git("mv", "src/cart.py", "src/basket.py")
    project.commit()
    store.verify()
    without_git()

    typed = "Money is in cents.\n总额在src/cart.py里。"
    assert marked(store, typed) == [("outdated", "src/cart.py")]
    assert store.check_text(NOTE, typed)[0].remedy[0].command == "mdmem verify --fix team:note"
    assert marked(store, "Totals are in src/basket.py.") == []
    assert marked(store, f"---\nconfirmed: 2030-01-01\n---\n{typed}") == []


def test_unsaved_marks_are_judged_and_then_forgotten(project, store):
    project.write("note", "Jobs run on Redis.", superseded_by="newer")
    project.write("newer", "Jobs run on SQS.")
    project.write("unrelated", "Prices are in cents.")

    assert marked(store, "---\nsupersedes: newer\nsuperseded_by: newer\n---\nText.") == [
        ("cycle", "supersedes: newer")
    ]
    assert marked(store, "---\nsuperseded_by: unrelated\n---\nText.") == []
    assert [hit.memory.id for hit in store.search("Redis")] == ["newer"]


def test_review_gives_the_place_of_a_fault_in_a_private_file(store):
    memory = store.add("Deploy as [[gone]] says.", scope="local").memory

    [(_, (line, span), *_)] = store.review(["dead-link"])[0].faults

    assert memory.path.read_text().splitlines()[line - 1][slice(*span)] == "[[gone]]"


def test_a_private_file_is_checked_too(store):
    path = store.add("Deploy by hand.", scope="local").memory.path

    assert marked(store, f"Deploy with {TOKEN}", path) == [("credential", TOKEN)]


@pytest.mark.parametrize("path", ["README.md", ".memory/README.md", ".memory/../a.md", ".memory"])
def test_a_file_that_is_no_memory_is_refused(store, path):
    with pytest.raises(InvalidInputError, match="not a memory's file"):
        store.check_text(path, "Text.")


def test_a_text_over_the_limit_is_not_read(store):
    assert [each.code for each in store.check_text(NOTE, "word " * 300_000)] == ["too-large"]


def test_a_new_row_reaches_check_review_and_the_editor(project, store, monkeypatch):
    from mdmem import ReviewItem, Step
    from mdmem.checks.subject import Fault
    from mdmem.checks.table import Check

    def find(subject):
        for memory in subject.live:
            if place := subject.text(memory).of_name("TBD"):
                faults = [Fault(memory, place, "tbd", "is unfinished")]
                yield ReviewItem(memory, "tbd", "unfinished", [Step("edit", memory)], faults=faults)

    row = Check("tbd", "Unfinished", find, {"edit": "to finish it"}, codes={"tbd": "warning"})
    monkeypatch.setitem(CHECKS, "tbd", row)
    project.write("note", "The port is TBD.")

    assert [(each.code, each.severity) for each in store.check()] == [("tbd", "warning")]
    assert [item.kind for item in store.review()] == ["tbd"]
    assert marked(store, "The host is TBD.") == [("tbd", "TBD")]
