import pytest

from mdmem.text.sentences import first_sentence, sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["Use pnpm.", "Never npm!", "Why?", "It is slow"],
        ["Ça marche !", "Ensuite , rien .", "Fini"],
        ["fix the build.", "never push to main"],
        ["Use a queue, e.g. Redis.", "Compare A vs. B (i.e. Both)."],
        ["Logs, caches etc. are ignored.", "So are logs, caches etc.", "Keep the rest."],
        ["Use Python 3.", "Never 2.7 or a.py."],
        ["Steps: 1. Build it 2. Ship it.", "Then rest."],
        ["Run `echo Done. Bye` and git add . first.", "Push."],
        ["Wait... then retry.", "**Never force.**", 'He asked "why?" and left.'],
    ],
)
def test_english_ends_at_full_stops_only(expected):
    assert sentences(" ".join(expected)) == expected
    assert first_sentence(" ".join(expected)) == expected[0]


def test_chinese_needs_no_space_and_keeps_its_closing_quote():
    expected = ["先跑测试。", "他说「不要推送！」", "为什么？！", "因为慢"]
    assert sentences("".join(expected)) == expected


def test_markdown_blocks_end_a_sentence_but_a_wrapped_line_does_not():
    text = "A line that\nwraps\r\n\r\nRules:\n- one\n1. two\n| row |\n## Heading"
    expected = ["A line that\nwraps", "Rules:", "- one", "1. two", "| row |", "## Heading"]
    assert sentences(text) == expected


def test_blank_text_has_none():
    assert (sentences(" \n\n"), first_sentence("")) == ([], "")
