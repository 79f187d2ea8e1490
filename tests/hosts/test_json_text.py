import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdmem.hosts.settings.json_text import loads, with_value, without

values = st.recursive(
    st.none() | st.integers() | st.text('a/*"\\}, 中', max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab", max_size=2), inner),
    max_leaves=6,
)
objects = st.dictionaries(st.text("ab中", max_size=2), values, max_size=3)
layouts = st.fixed_dictionaries(
    {"indent": st.sampled_from([None, 2, 4, "\t"]), "ensure_ascii": st.booleans()}
)


@given(objects, layouts, values, st.sampled_from(["\n", "\r\n"]))
def test_adding_agrees_with_json_and_removing_restores_the_text(data, layout, value, newline):
    text = json.dumps(data, **layout).replace("\n", newline) + newline

    added = with_value(text, ["new", "list", 0], value)

    assert json.loads(added) == loads(added) == {**data, "new": {"list": [value]}}
    assert without(added, ["new"]) == text


@given(objects.filter(bool), layouts, st.data())
def test_any_member_can_be_removed(data, layout, draw):
    key = draw.draw(st.sampled_from(list(data)))

    rest = json.loads(without(json.dumps(data, **layout), [key]))

    assert rest == {name: value for name, value in data.items() if name != key}


@pytest.mark.parametrize(
    "text",
    [
        '{\n  "a": 1 // why\n}',
        '{\n  "a": 1, // why\n}',
        '\ufeff// top\n{\n  "a": 1 /* } */\n  // last\n}\n// end',
        '{"a": 1, /* "b": 2 */ }',
        '{\n  "a": 1\n  ,\n}',
    ],
)
def test_comments_and_trailing_commas_survive(text):
    added = with_value(text, ["b"], {"c": "http://x"})

    assert loads(added) == {"a": 1, "b": {"c": "http://x"}}
    assert without(added, ["b"]) == text


def test_removal_never_moves_a_bracket_into_a_comment():
    assert loads(without('{"a": 1, // why\n "b": 2}', ["b"])) == {"a": 1}


@pytest.mark.parametrize("text", ['{"a" 1}', '{"a": 1', "{a: 1}", "{} {}", "[" * 5000, "{/* }"])
def test_broken_text_is_refused(text):
    with pytest.raises(json.JSONDecodeError):
        loads(text)
