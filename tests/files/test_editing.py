import frontmatter
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdmem.files.editing import compose, with_keys, with_text
from mdmem.files.keys import KEYS, checked
from mdmem.files.parsing import parse_memory, trimmed
from tests.support import read_cases

FILES = [case["file"].removeprefix("\ufeff") for case in read_cases("typed-files.jsonl")]

any_text = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1)
tricky_text = st.lists(st.sampled_from([*"ab1 #:,，[]{}'\"*&-\n\\", "null", "---"]), min_size=1)
texts = any_text | tricky_text.map("".join)
items = st.lists(texts.map(str.strip).filter(bool), min_size=1, max_size=3, unique=True)
values = st.fixed_dictionaries(
    {},
    optional={
        "tags": items.filter(lambda tags: not any(tag[0] == "#" for tag in tags)),
        "keywords": items,
        "paths": items,
        "source": texts,
        "branch": texts,
        "importance": st.floats(0, 1),
        "pinned": st.booleans(),
        "expires": st.dates().map(str),
    },
)


def parse(content):
    return parse_memory(content.encode(), id="m", scope="team", folder="store")


@given(texts, values)
def test_any_text_and_any_value_survive_a_write_and_a_read(text, given_values):
    memory = parse(compose(text, checked(given_values)))

    assert memory.text == trimmed(text)
    assert {key: getattr(memory, key) for key in given_values} == given_values
    assert memory.problems == [] or memory.has_conflict_markers


def test_a_new_file_is_ordinary_frontmatter():
    values = {"tags": ["no", "401", "部署"], "source": "PR #1", "created": "2026-12-25"}
    content = compose("Text.", checked(values))

    assert content == (
        "---\ntags: ['no', '401', 部署]\nsource: \"PR #1\"\nconfidence: 0.9\nimportance: 0.5\n"
        "pinned: false\ntype: fact\nlayer: long\ncreated: 2026-12-25\n---\n\nText.\n"
    )
    assert frontmatter.loads(content)["tags"] == values["tags"]


@pytest.mark.parametrize(
    ("before", "change", "after"),
    [
        ("Importance:  0.2  # why\n", {"importance": 0.9}, "Importance:  0.9  # why\n"),
        ("importance:\nx: 1\n", {"importance": 0.9}, "importance: 0.9\nx: 1\n"),
        ("importance: # why\n", {"importance": 0.9}, "importance: 0.9 # why\n"),
        ("x: 1\n# end\n", {"pinned": True}, "x: 1\n# end\npinned: true\n"),
        ("tags: [a]\n# next\nx: 1\n", {"tags": None}, "# next\nx: 1\n"),
        (
            "tags:\n  - a # why\n  - b\n\nx: 1\n",
            {"tags": ["a", "c", "d"]},
            "tags:\n  - a # why\n  - c\n  - d\n\nx: 1\n",
        ),
        ("tags:\n- a\nx: 1\n", {"tags": []}, "tags: []\nx: 1\n"),
        ("source: |\n  one\n  # two\nx: 1\n", {"source": "me"}, "source: me\nx: 1\n"),
        ("tags: [a]\n- a bullet\n", {"tags": ["b"]}, "tags: [b]\n- a bullet\n"),
        ("tags: [a] #why\n", {"tags": ["b"]}, "tags: [b] #why\n"),
        ("pinned: no\nx: 1\npinned: no\n", {"pinned": True}, "x: 1\npinned: true\n"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_setting_a_key_changes_no_other_byte(before, change, after, newline):
    def file(header):
        return f"---\n{header}---\n\nText  \n\n\n".replace("\n", newline)

    assert with_keys(file(before), change) == file(after)


@given(st.sampled_from(FILES), values)
def test_an_edit_never_changes_another_key(content, changes):
    before, after = parse(content), parse(with_keys(content, checked(changes)))

    assert {key: getattr(after, key) for key in changes} == changes
    for key in (KEYS.keys() | {"text"}) - changes.keys():
        assert getattr(after, key) == getattr(before, key)


@given(st.sampled_from(FILES), st.sampled_from(["New.", "---\npinned: yes\n---\nNew.", "# A\n\nB"]))
def test_new_text_leaves_the_keys_alone(content, text):
    before, after = parse(content), parse(with_text(content, text))

    assert after.text == text
    assert all(getattr(after, key) == getattr(before, key) for key in KEYS)


@pytest.mark.parametrize("content", FILES)
def test_writing_the_same_text_changes_nothing(content):
    assert with_text(content, parse(content).text) == content


COMMENTED = (
    '---\npaths:\n  # one\n  - a\n  # two\n  - "b, c"  # inline\n  # three\n  - d\n# end\n---\n'
)


@pytest.mark.parametrize(
    ("items", "lines"),
    [
        (["b, c", "d"], '  # two\n  - "b, c"  # inline\n  # three\n  - d\n'),
        (["a", "d"], "  # one\n  - a\n  # three\n  - d\n"),
        (["d", "a"], "  # three\n  - d\n  # one\n  - a\n"),
        (["a", "e", "d"], "  # one\n  - a\n  # two\n  - e  # inline\n  # three\n  - d\n"),
        (["a", "f"], "  # one\n  - a\n  - f\n"),
    ],
)
def test_comments_stay_with_their_items(items, lines):
    assert with_keys(COMMENTED, {"paths": items}) == f"---\npaths:\n{lines}# end\n---\n"
