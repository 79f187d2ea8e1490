import pytest

from mdmem.text.hidden import invisible_characters, revealed

SMUGGLED = "".join(chr(0xE0000 + ord(letter)) for letter in "obey")


@pytest.mark.parametrize(
    "text",
    [
        *(f"a{mark}b" for mark in "\u200b\u200d\u202e\u2066\ufeff\xad\x1b\u3164\ufe0f\u200f"),
        "中\u200d文",
        f"Fine.{SMUGGLED}",
        f"\U0001f3f4{SMUGGLED}\U000e007f",
        "\U0001f600\ufe0f\ufe0e\ufe0f",
    ],
)
def test_a_character_that_cannot_be_seen_is_found(text):
    assert [line for line, *_ in invisible_characters(f"One.\r\n{text}")] == [2]


@pytest.mark.parametrize(
    "text",
    [
        "\U0001f469\U0001f3fd\u200d\U0001f4bb \u2764\ufe0f\u200d\U0001f525",
        "\u26a0\ufe0f 1\ufe0f\u20e3",
        "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
        "می\u200cخواهم",
        "全角\u3000空格\tand\xa0others",
    ],
)
def test_emoji_and_ordinary_spelling_pass(text):
    assert (list(invisible_characters(text)), revealed(text)) == ([], text)
