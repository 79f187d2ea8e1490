import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdmem.exchange.splitting import split
from mdmem.files.project_file import with_block


def texts(markdown, **options):
    return [piece.text for piece in split(markdown, **options)]


def test_each_item_keeps_its_headings_sub_items_and_code():
    markdown = (
        "# Backend\n## Tests\n- Run them with\n  ```sh\n  make test\n  ```\n"
        "- Mock the clock.\n  - Never the database.\n\n## Logs\nLogs are JSON.\n"
    )
    assert [(piece.line, piece.text) for piece in split(markdown)] == [
        (3, "Backend › Tests: Run them with\n```sh\nmake test\n```"),
        (7, "Backend › Tests: Mock the clock.\n- Never the database."),
        (11, "Backend › Logs: Logs are JSON."),
    ]


@pytest.mark.parametrize(
    "whole",
    [
        "Build it.\n\n```sh\n# not a heading\n- not an item\n```",
        "The ports are:\n\n| a | b |\n|---|---|\n| 1 | 2 |",
        "Never edit these:\n- dist/\n- vendor/",
        "1. Tag it.\n2. Push it.",
        "1. Tag it.\n```\ngit tag\n```\nWait a while.\n\n2. Push it.",
        "Pin versions.\n\n**Why:** builds drifted.",
        "发布步骤：\n1、打标签\n2、推送",
        "Write `<!-- this -->` for a comment.",
        "```\n@types/node.js\n<!-- kept -->\n```",
        "[注意]: 不要提交密钥",
        "Two lines of prose\nabove a rule.",
        "`CLAUDE.md` is a stub.\n\nKeep guidance here, not there.",
        "Images go through the loader.\n\n| a | b |\n|---|---|\n| 1 | 2 |",
        "```sh\nmake seed\n```\n\nNeeds a running database.",
        "- Redis\n- Postgres\n\nThese run in Docker.",
        "Write a failing test.\n\nRun the test to see it fail.",
        "- `api/` — routes\n- `web/` — pages",
        "缓存放在 Redis。\n\n该服务不做持久化。",
    ],
)
def test_what_belongs_together_stays_together(whole):
    assert texts(f"{whole}\n---\n") == [whole]


def test_a_long_list_repeats_its_introduction_on_each_item():
    items = "".join(f"- rule number {n}, which has a good many words in it\n" for n in range(20))
    found = texts(f"In the billing folder:\n\n{items}")
    assert len(found) == 20
    assert all(text.startswith("In the billing folder: rule number") for text in found)


def test_bold_labels_and_tags_act_as_headings():
    markdown = "**Naming**\n- short\n- plain\n\n<avoid>\n- globals\n</avoid>\n\nThe end."
    assert texts(markdown) == ["Naming: short", "Naming: plain", "avoid: globals", "The end."]


def test_an_item_that_refers_back_stays_with_the_one_before():
    markdown = "- Jobs run on Celery.\n- They retry twice.\n- This project uses uv.\n"
    assert texts(markdown) == ["Jobs run on Celery.\n- They retry twice.", "This project uses uv."]


def test_numbered_rules_come_apart():
    assert texts("## Rules\n1. Be brief.\n2. Test it.") == ["Rules: Be brief.", "Rules: Test it."]


def test_a_heading_with_nothing_under_it_can_be_the_rule():
    assert texts("## Never push to main\n## TODO\n## Logs\nJSON.") == [
        "Never push to main",
        "Logs: JSON.",
    ]


def test_chinese_markers_are_read_as_typed():
    markdown = "##代码规范\n• 提交信息用英文。\n-不要提交密钥\n－　日志用 JSON\n"
    assert texts(markdown) == [
        "代码规范：提交信息用英文。",
        "代码规范：不要提交密钥",
        "代码规范：日志用 JSON",
    ]


def test_clutter_is_no_memory():
    markdown = (
        "# CLAUDE.md\n\n[![CI](https://a.test/b.svg)](https://a.test)\n@AGENTS.md\n@~/notes\n\n"
        '<p align="center"><img src="logo.png"></p>\n\n'
        "## Table of contents\n1. [Use](#use)\n   - [More](#more)\n\n"
        "## Use\n<!-- private\n\n- remark -->\nUse tabs.<!-- why -->\n"
    )
    assert texts(with_block(markdown, "pinned", "- A pinned fact.")) == ["Use: Use tabs."]


def test_a_link_brings_its_definition():
    assert texts("See [docs].\n\nOther.\n\n[docs]: https://a.test/d\n") == [
        "See [docs].\n\n[docs]: https://a.test/d",
        "Other.",
    ]


def test_plain_text_has_a_rule_on_each_line():
    assert texts("Use tabs.\nKeep lines\nshort.\n", by_line=True) == [
        "Use tabs.",
        "Keep lines\nshort.",
    ]


SHAPES = [
    *("W", "W.", "W:", "W：", "**W**", "- W", "  - W", "    W", "\t- W", "* W:", "1. W", "2. W"),
    *("3、W", "• W", "> W", "```\nW\n```", "| W | b |\n|---|---|", "Then W", "<b>W</b>", "[W]: x"),
    *("", "", "\n---", "# Title", "## Rules", "```", "<rules>", "-", "W " + "long " * 130 + ":"),
]


@given(st.lists(st.sampled_from(SHAPES), max_size=14), st.booleans())
def test_no_prose_is_lost(shapes, by_line):
    markdown = "\n".join(shape.replace("W", f"word{n}x") for n, shape in enumerate(shapes))
    kept = "\n".join(texts(markdown, by_line=by_line))
    assert set(re.findall(r"word\d+x", markdown)) == set(re.findall(r"word\d+x", kept))


@given(st.text(alphabet="#-*1.、`<>![]()|:： \t\n\u3000\x0c\x85a字"))
def test_any_text_splits_into_pieces_on_real_lines(markdown):
    assert all(1 <= piece.line <= markdown.count("\n") + 1 for piece in split(markdown))
