import pytest

from mdmem.files.keys import KEYS


@pytest.fixture
def draft(project, store):
    project.write("testing/vitest", "Unit tests run on Vitest.", tags="[testing, web]")
    project.write("deploys", "Deploys happen on Tuesdays.", tags="[ops, web]", type="ritual")
    project.write("old", "Tests ran on Jest.", superseded_by="testing/vitest")
    project.write("计费", "账单按月结算。")
    project.write_file("src/app/[locale]/page.tsx", "")
    store.add("My private deploy trick.", scope="local", tags=["secret"])
    return project.folder / "new.md"


def test_each_place_offers_what_fits_there(draft, editor):
    cases = {
        "---\nimp‸\n---\n": ["importance"],
        "---\nsupersedes: [old]\nsuper‸\n---\nText": ["superseded_by"],
        "---\ntype: go‸\n---\n": ["gotcha"],
        "---\ntype：r‸\n---\n": ["ritual", "preference", "summary"],
        "---\nmetadata:\n  type: dec‸\n---\n": ["decision"],
        "---\npinned: ‸\n---\n": ["true", "false"],
        "---\ntags: [‸]\n---\n": ["web", "ops", "testing"],
        "---\ntags: [web, ‸]\n---\n": ["ops", "testing"],
        "---\r\ntags:\r\n  - web\r\n  - te‸\r\n---\r\n": ["testing"],
        "---\nsupersedes: [dep‸]\n---\n": ["deploys"],
        "---\npaths: [‸]\n---\n": ["src/"],
        "---\npaths: [a, src/app/[locale]/‸]\n---\n": ["src/app/[locale]/page.tsx"],
        "---\npaths: [../‸]\n---\n": [],
        "---\npaths: [/‸]\n---\n": [],
        "See [[vit‸": ["testing/vitest"],
        "See [[tuesday‸": ["deploys"],
        "🎉 见 [[账单‸]]": ["计费"],
        "---\ntype: fact\n---\n\ntype: ‸": [],
        "---\ntype: fact\n---\n\nty‸": [],
        "Plain words ‸": [],
    }
    for marked, expected in cases.items():
        offered = list(editor.complete(draft, marked))
        assert sorted(offered) == sorted(expected), marked


def test_a_team_file_is_offered_only_live_team_memories(draft, editor):
    assert sorted(editor.complete(draft, "[[‸")) == ["deploys", "testing/vitest", "计费"]


def test_a_key_comes_with_its_meaning(draft, editor):
    assert editor.complete(draft, "---\n‸\n---\n")["pinned"]["detail"] == KEYS["pinned"].meaning


def test_accepting_leaves_a_sound_file(draft, editor):
    for marked, label, result in [
        ("🎉 [[dep‸", "deploys", "🎉 [[deploys]]"),
        ("🎉 [[dep‸]] on", "deploys", "🎉 [[deploys]] on"),
        ("[[dep‸xx|label]]", "deploys", "[[deploys|label]]"),
        ("[[dep‸ and [[计费]]", "deploys", "[[deploys]] and [[计费]]"),
        ("---\ntype:‸\n---\nText", "gotcha", "---\ntype: gotcha\n---\nText"),
        ("---\ntags:\n  -w‸\n---\nText", "web", "---\ntags:\n  - web\n---\nText"),
        ("---\ntags: [te‸st, a]\n---\nText", "testing", "---\ntags: [testing, a]\n---\nText"),
        ("---\npin‸\n---\nText", "pinned", "---\npinned: \n---\nText"),
    ]:
        editor.edit(draft, [editor.complete(draft, marked)[label]["textEdit"]])
        assert editor.texts[draft] == result
        assert {code for code, _ in editor.underlined(draft)} <= {"duplicate"}


def test_a_new_file_gets_the_header_that_add_writes(draft, store, editor):
    (item,) = editor.complete(draft, "--‸").values()
    editor.edit(draft, [item["textEdit"]])

    assert editor.texts[draft] + "A fact.\n" == store.add("A fact.").path.read_text()
