"""How a named file is cut."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdmem.files.errors import InvalidInputError
from mdmem.files.project_file import with_block

GUIDE = """\
# Shop

## Forbidden packages

### moment

It is large.

```sh
# not a heading
```

<!--
## Commented out
-->

## Never push to main

##代码规范
• 提交信息用英文。
-不要提交密钥
"""
SHAPES = [
    *("W", "W.", "W:", "W：", "**W**", "- W", "  - W", "    W", "\t- W", "* W:", "1. W", "2. W"),
    *("3、W", "• W", "> W", "```\nW\n```", "| W | b |\n|---|---|", "Then W", "<b>W</b>", "[W]: x"),
    *("", "", "\n---", "# W", "## W", "### W", "```", "<rules>", "-", "W. " + "long " * 130 + ":"),
]


def spelled_out(shapes):
    return "\n".join(shape.replace("W", f"word{n}x") for n, shape in enumerate(shapes))


@pytest.fixture
def cut(project, store):
    def memories(markdown, name="guide.md", **options):
        file = project.write_file(name, markdown)
        return store.import_notes(file, dry_run=True, **options).created

    return memories


def texts(memories):
    return [memory.text for memory in memories]


def test_a_section_stays_whole_under_its_headings(cut):
    moment, push, style = cut(with_block(GUIDE, "pinned", "- A pinned fact."), "web/CLAUDE.md")

    assert (moment.id, moment.title, moment.keywords) == ("web/CLAUDE/moment", "moment", ["Shop"])
    assert moment.text == GUIDE[GUIDE.index("## Forb") : GUIDE.index("\n\n## Never")]
    assert (push.title, push.text) == ("Never push to main", "## Never push to main")
    assert (style.title, style.text) == ("代码规范", GUIDE[GUIDE.index("##代码") :].rstrip())


def test_only_the_named_sections_are_taken_with_their_subsections(cut):
    chosen = cut(GUIDE, sections=["## forbidden Packages", "代码规范"])

    assert [memory.title for memory in chosen] == ["moment", "代码规范"]
    with pytest.raises(InvalidInputError, match=r"'Logs'\. Choose from: Shop; Forbidden"):
        cut(GUIDE, sections=["Logs"])


def test_each_item_keeps_its_headings_introduction_sub_items_and_code(cut):
    markdown = (
        "## Backend\n### Tests\n- Run them with\n  ```sh\n  make test\n  ```\n"
        "- Mock the clock.\n  - Never the database.\n\n"
        "## Rules\nDo not use these packages:\n- moment\n- request\n\nLogs are JSON.\n"
    )
    assert texts(cut(markdown, items=True)) == [
        "Backend › Tests: Run them with\n```sh\nmake test\n```",
        "Backend › Tests: Mock the clock.\n- Never the database.",
        "Rules: Do not use these packages:\n- moment",
        "Rules: Do not use these packages:\n- request",
        "Rules: Logs are JSON.",
    ]


def test_a_file_with_no_headings_gives_its_items(cut):
    markdown = "1. Tag it.\n2. Push it.\n\nThe ports are:\n\n| a | b |\n|---|---|\n| 1 | 2 |"
    assert texts(cut(markdown)) == ["1. Tag it.", "2. Push it.", markdown.split("\n\n", 1)[1]]


def test_chinese_markers_are_read_as_typed(cut):
    assert texts(cut(GUIDE, items=True, sections=["代码规范"])) == [
        "代码规范：提交信息用英文。",
        "代码规范：不要提交密钥",
    ]


def test_prose_above_a_rule_is_no_heading(cut):
    assert texts(cut("Two lines of prose\nabove a rule.\n---\n")) == [
        "Two lines of prose\nabove a rule."
    ]


def test_a_link_brings_its_definition(cut):
    assert texts(cut("## A\nSee [docs].\n## B\nOther.\n\n[docs]: https://a.test/d\n"))[0] == (
        "## A\nSee [docs].\n\n[docs]: https://a.test/d"
    )


@given(st.lists(st.sampled_from(SHAPES), max_size=14), st.booleans())
def test_no_word_is_lost(cut, shapes, items):
    markdown = spelled_out(shapes)
    kept = " ".join(f"{each.text} {each.keywords}" for each in cut(markdown, items=items))
    assert set(re.findall(r"word\d+x", markdown)) == set(re.findall(r"word\d+x", kept))


@given(st.text(alphabet="#-*1.、`<>![]()|:： \t\n\u3000\x0c\x85a字"), st.booleans())
def test_any_text_can_be_cut(cut, markdown, items):
    assert all(memory.text.strip() for memory in cut(markdown, items=items))
