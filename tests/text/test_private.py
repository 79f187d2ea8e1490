import pytest

from mdmem.text.private import recordable, without_private


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>b</private> c", "a  c"),
        ("a <PRIVATE>b\nb</Private> c <private>d</private>", "a  c "),
        ("a <private>b <private>c</private> d</private> e", "a  e"),
        ("a <private>never closed", "a "),
        ("a </private> b", "a  b"),
        ("List<PrivateKey> is private", "List<PrivateKey> is private"),
    ],
)
def test_private_spans_are_dropped(text, kept):
    assert without_private(text) == recordable(text) == kept


@pytest.mark.parametrize(
    "prompt",
    [
        "Don't remember this: we decided to drop Acme.",
        "We decided to drop Acme. Please don’t save that.",
        "we decided to drop Acme (do not store this)",
        "I don't want you to remember this, but we decided to drop Acme",
        "Off the record, we decided to drop Acme",
        "no need to add this to memory, we decided to drop Acme",
        "不要记住这个：我们决定放弃 Acme",
        "我们决定放弃 Acme，这条不用记",
        "不要記住這個，我們決定放棄 Acme",
        "别把这个写进记忆里",
        "Keep this out of memory. We decided to drop Acme.",
        "We decided to drop Acme. Don't write that down.",
        "This shouldn't be remembered: we decided to drop Acme",
        "我们决定放弃 Acme，这个不要存",
        "不要储存这个：我们决定放弃 Acme",
        "我们决定放弃 Acme。算了，忘掉刚才说的",
        "We decided to drop Acme. Actually, forget I said that.",
        "不要保存：我们决定放弃 Acme",
    ],
)
def test_a_veto_covers_the_whole_prompt(prompt):
    assert recordable(prompt) == ""


@pytest.mark.parametrize(
    "prompt",
    [
        "I don't remember that. Which flag was it?",
        "Remember: don't store passwords in logs.",
        "Remember: the token is short-lived, so never store it.",
        "Don't save this file as UTF-16",
        "记住：不要记录用户的手机号",
        "I can never remember that flag",
        "记住：日志里的手机号不要保存",
        "识别记录，然后保存",
    ],
)
def test_other_talk_of_remembering_is_no_veto(prompt):
    assert recordable(prompt) == prompt
