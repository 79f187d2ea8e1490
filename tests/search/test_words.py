import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdmem.search.passages import highlights
from mdmem.search.words import terms, terms_and_spellings


@pytest.mark.parametrize(
    "spellings",
    [
        ["loadUserProfile", "load_user_profile", "load-user-profile", "LOAD_USER_PROFILE"],
        ["deployed", "Deploying", "DEPLOYS"],
        ["résumé", "resume", "re\u0301sume\u0301"],
        ["ＪＷＴ", "jwt", "(JWT)."],
        ["cart's", "cart’s", "carts"],
        ["APIs", "api"],
    ],
)
def test_spellings_of_one_thing_give_the_same_terms(spellings):
    assert len({tuple(terms(spelling)) for spelling in spellings}) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C++ C# C", ["c++", "c#", "c"]),
        ("v2.4.1", ["v2.4.1", "2.4.1", "2.4", "2"]),
        ("src/auth.ts", ["src/auth.ts", "src", "auth", "ts"]),
        ("HTTPServer", ["httpserver", "http", "server"]),
        ("缓存在Redis", ["缓", "存", "缓存", "存在", "redi"]),
        ("what is the 什么", []),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected


@given(st.text())
def test_any_text_gives_terms_without_spaces_and_highlights_within_it(text):
    found, _ = terms_and_spellings(text)

    assert " ".join(found).split() == found
    assert all(0 <= start < end <= len(text) for start, end in highlights(text, set(found)))


def test_highlights_cover_other_forms_and_chinese_words():
    text = "Deploying 到预发环境 needs retry_with_backoff"

    spans = highlights(text, set(terms("deploy 预发 backoff")))

    assert [text[start:end] for start, end in spans] == ["Deploying", "预发", "backoff"]
