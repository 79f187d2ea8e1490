import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdmem.files.header import layout_of, load_values, read_value
from mdmem.files.keys import KEYS
from mdmem.files.parsing import parse_memory
from tests.support import read_cases

TYPED = read_cases("typed-files.jsonl")


def parse(content):
    data = content.encode() if isinstance(content, str) else content
    return parse_memory(data, id="m", scope="team", folder="store")


def with_header(header):
    return parse(f"---\n{header}\n---\n\nThe text.\n")


@pytest.mark.parametrize("case", TYPED, ids=lambda case: case["id"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_files_are_read_as_people_type_them(case, newline):
    memory = parse(case["file"].replace("\r\n", "\n").replace("\n", newline)).to_json()

    assert {key: memory[key] for key in case["expect"]} == case["expect"]
    assert all(part in memory["text"] for part in case["text_has"])
    assert bool(memory["problems"]) == case["problem"]


@pytest.mark.parametrize(
    ("header", "key", "value"),
    [
        ("tags: [部署，测试]", "tags", ["部署", "测试"]),
        ("tags: 【部署、测试】", "tags", ["部署", "测试"]),
        ("tags: [“ci”, “db”]", "tags", ["ci", "db"]),
        ('tags: ["a, b", c]  # note', "tags", ["a, b", "c"]),
        ('tags: ["a # b"]', "tags", ["a # b"]),
        ("tags: [ci,\n  db,\n]", "tags", ["ci", "db"]),
        ("tags:\n  - #ci\n  # note\n  - C#\n  - 'a: b'", "tags", ["ci", "C#", "a: b"]),
        ("tags: null", "tags", []),
        ("paths:\n  - *.ts\n  - app/[id]/page.tsx", "paths", ["*.ts", "app/[id]/page.tsx"]),
        ("paths: [*.py, *_test]", "paths", ["*.py", "*_test"]),
        ("paths:\n  - [id]\n  - lib", "paths", ["[id]", "lib"]),
        ("paths: src/*.{ts,tsx}, !vendor", "paths", ["src/*.{ts,tsx}", "!vendor"]),
        ("source: [WIP] design review", "source", "[WIP] design review"),
        ("source: `make lint`", "source", "`make lint`"),
        ('source: "quoted" and more', "source", '"quoted" and more'),
        ("source: it's Bob's # note", "source", "it's Bob's"),
        ("source: >-\n  folded\n  text", "source", "folded text"),
        ("source: https://example.com/a#b", "source", "https://example.com/a#b"),
        ("  tags: [ci]\n  importance: 0.7", "importance", 0.7),
        ("tags: [ci]\n importance: 0.7", "importance", 0.7),
        ("importance: ０.７", "importance", 0.7),
        ("Superseded-By: new-rule.md", "superseded_by", ["new-rule"]),
        ("type: Todo\nstatus: Completed", "status", "done"),
        ("type: adr\nstatus: accepted", "status", "accepted"),
        ("created: 14/03/2026", "created", "2026-03-14"),
        ("created: 2026/3/4", "created", "2026-03-04"),
        ("created: March 4th, 2026", "created", "2026-03-04"),
        ("created: 2026-03-14 09:30", "created", "2026-03-14T09:30:00"),
        ("created: 2026年3月14日 09:30", "created", "2026-03-14T09:30:00"),
        ("expires: 2026-03-14T09:30:00Z", "expires", "2026-03-14T09:30:00+00:00"),
        ("metadata:\n  type: user", "extra", {"metadata": {"type": "user"}}),
        ("source: agent:claude", "layer", "short"),
        ("tags: [a, b] #note", "tags", ["a", "b"]),
        ('tags: ["a] #b"] #note', "tags", ["a] #b"]),
        ("pinned: true #always", "pinned", True),
        ("type: Decision.", "type", "decision"),
        ("pinned: 是。", "pinned", True),
        ("expires: never", "expires", None),
        ("source: “agent”", "machine_written", True),
        ("created: “2026-01-02”", "created", "2026-01-02"),
        ("# a comment\n\ntags: [ci]", "tags", ["ci"]),
        ("\ntags: [ci]", "tags", ["ci"]),
        ("title: a: b #1", "extra", {"title": "a: b #1"}),
    ],
)
def test_the_general_rules_cover_other_spellings(header, key, value):
    memory = with_header(header)

    assert (getattr(memory, key), memory.problems, memory.text) == (value, [], "The text.")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a: &a [x, x]\nb: [*a, *a]", "alias"),
        ("<<: *defaults", "alias"),
        ("deep: " + "[" * 30000 + "]" * 30000, "levels deep"),
        ("deep:\n" + "".join(f"{' ' * depth}k:\n" for depth in range(1, 20)), "levels deep"),
        ("keywords: [a, b", "never closed"),
        ("- a bullet", "not `key: value`"),
        ("keywords: [a]\n  - b", "not a list"),
        ("just some words", "not `key: value`"),
        ("created: March 2026", "more than one day"),
        ("created: tomorrow", "not a date"),
        ("triggers:\n  on: push", "plain list"),
        ("pinned: maybe", "true or false"),
        ("layer: medium", "long or short"),
        ("tag: ci", "If you mean tags"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_line_is_reported_and_costs_only_itself(line, cause):
    memory = with_header(f"tags: [ci]\n{line}\nimportance: 0.7")

    assert (memory.tags, memory.importance, memory.text) == (["ci"], 0.7, "The text.")
    assert memory.problems[0].line == 3
    assert cause in memory.problems[0].message


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_as_the_cause(encoding):
    memory = parse("Deploy 需要审批\n".encode(encoding))

    assert "not UTF-8" in memory.problems[0].message
    assert "Deploy" in memory.text


def test_a_nul_is_named_as_itself():
    memory = parse("First line.\nDeploy\0 on Fridays.\n")

    assert [(each.line, "NUL" in each.message) for each in memory.problems] == [(2, True)]
    assert memory.text == "First line.\nDeploy on Fridays."


def test_an_unclosed_header_does_not_swallow_text_up_to_a_later_rule():
    memory = parse("---\ntags: [ci]\n\nFirst part.\n\n---\n\nSecond part.\n")

    assert memory.tags == ["ci"]
    assert memory.text == "First part.\n\n---\n\nSecond part."
    assert "never closed" in memory.problems[0].message


@pytest.mark.parametrize(
    "note",
    [
        "---\n# Plan\n---\nShip it.",
        "# Decisions\n\n---\n\n## Use Postgres\n\nStatus: Accepted\n\n- Why\n\n---\n\n## Next",
        "---\n\n## 会话一\n\n目标：修复登录\n\n---\n结尾",
        "---\n## Monday\n\nBranch: main\n---\nMore.",
        "---\nGoal: fix login\n- changed the cookie\n---\nMore.",
    ],
)
def test_notes_with_rules_and_labelled_lines_are_all_text(note):
    assert (parse(note).text, parse(note).problems) == (note, [])


def test_an_oversized_header_is_reported_and_its_text_kept():
    memory = with_header("tags: [ci]\n" + "note: words\n" * 7000)

    assert "64 KiB" in memory.problems[0].message
    assert memory.text.endswith("The text.")


FRAGMENTS = ["---", "\n", "\r\n", "tags", "created", "x", ":", "：", " ", "\t", "- ", "#", "|", ">"]
FRAGMENTS += [*"[]{}\"'&*!?,%@`\\", "2026", "/3", "\x85", "\u2028", "\x1b", "\ufeff", "..."]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join), st.binary(max_size=4))
def test_no_content_makes_reading_fail_and_the_layout_loses_no_byte(header, tail):
    content = f"---\ntags: [ci]\n{header}\n---\nText"

    json.dumps(parse(content.encode() + tail).to_json())

    assert layout_of(content).content == content


VALUE_PARTS = [*"a中 ,:[]{}\"'#*&!~|>?，“”\t\u3000", "null", "0.7", "\n  ", "\n  - "]


@given(
    st.sampled_from(["tags", "paths", "triggers", "supersedes", "source", "importance", "title"]),
    st.lists(st.sampled_from(VALUE_PARTS), max_size=6).map("".join),
)
def test_yaml_and_the_reading_by_line_give_a_key_the_same_value(key, typed):
    entries = layout_of(f"---\nbranch: main\n{key}: {typed}\n---\n").entries
    loaded = load_values(entries).get(entries[1])

    if loaded:
        assert outcome(key, loaded) == outcome(key, read_value(key, entries[1].rest))


def outcome(key, value):
    try:
        return KEYS[key].read(value) if key in KEYS else value
    except ValueError as error:
        return str(error)


def test_yaml_loads_all_of_a_header_but_the_values_that_it_would_change():
    header = "tags: [ci, db]\nsource: PR #123\nimportance: 0.70\nmetadata:\n  type: user"

    loaded = load_values(layout_of(f"---\n{header}\n---\n").entries)

    assert {entry.key: value for entry, value in loaded.items()} == {
        "tags": ["ci", "db"],
        "importance": "0.70",
        "metadata": {"type": "user"},
    }
