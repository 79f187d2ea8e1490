import pytest

from mdmem.files.parsing import parse_memory

LONG = "The cart keeps its total in cents, e.g. 1999. " + "It never rounds. " * 30


def read(content, id="note"):
    return parse_memory(content.encode(), id=id, scope="team", folder="")


@pytest.mark.parametrize(
    ("content", "title"),
    [
        ("---\ndescription: Second\ntitle: First\n---\n# Third\n", "First"),
        ("---\nDescription: >\n  Two\n  lines\n---\n# Third\n", "Two lines"),
        ("## 购物车 `cart`\n\n金额以分为单位。", "购物车 `cart`"),
        ("Cart\n====\n\nText.", "Cart"),
        (f"{LONG}\n\n```sh\n# a comment\n```\n\n# Cart `total`\n", "Cart `total`"),
        (f"{LONG}\n\n## Fix\n", "The cart keeps its total in cents, e.g. 1999."),
        ("Use pnpm.\nNever npm.", "Use pnpm. Never npm."),
    ],
)
def test_title(content, title):
    assert read(content).to_json()["title"] == title


def test_links_are_the_names_outside_code():
    text = "See [[cart]], [[ops/deploy.md|this]], [[cart#total]]; `[[x]]`, [[ -f y ]]\n```\n[[z]]"

    assert read(text).links == ["cart", "ops/deploy"]


@pytest.mark.parametrize(
    ("id", "text", "is_index"),
    [
        ("MEMORY", "# Index\n\n- Cart: [totals](cart.md)\n- Use pnpm", True),
        ("topics", "## Cart\n- [[cart]] totals\n- [Tax](tax.md) rates", True),
        ("MEMORY", "- Use pnpm.\n- Never push.\n- See [cart](cart.md).", False),
        ("cart", "[[tax]] is added last.", False),
        ("cart", "- [Docs](https://a.example/a.md)\n- [More](https://a.example/b.md)", False),
    ],
)
def test_an_index_only_links_to_other_memories(id, text, is_index):
    assert read(text, id).is_index == is_index


@pytest.mark.parametrize(
    ("line", "key", "value"),
    [
        ("triggers: Error: no cart, try again", "triggers", ["Error: no cart, try again"]),
        ("triggers: [cd web; make, npm ci]", "triggers", ["cd web; make", "npm ci"]),
        ('triggers: ["a, b", c]', "triggers", ["a, b", "c"]),
        ("triggers:\n  - '[ERROR] x'\n  - TypeError: y", "triggers", ["[ERROR] x", "TypeError: y"]),
        ("trigger: always_on", "extra", {"trigger": "always_on"}),
        ("supersedes: [[old]]", "supersedes", ["old"]),
        ("supersedes: [[old]], [[older]]", "supersedes", ["old", "older"]),
        ('supersedes:\n  - "[[old]]"\n  - [[older]]', "supersedes", ["old", "older"]),
        ("metadata:\n  expires: 2020-01-01", "expires", "2020-01-01"),
        ("type: gotcha\nmetadata:\n  type: project", "type", "gotcha"),
    ],
)
def test_header_lines(line, key, value):
    memory = read(f"---\n{line}\n---\nText.")

    assert (getattr(memory, key), memory.problems) == (value, [])


def test_a_bad_value_under_metadata_is_reported():
    [problem] = read("---\nname: a\nmetadata:\n  expires: soon\n---\nText.").problems

    assert (problem.line, problem.code) == (3, "misplaced-key")


def test_a_second_header_is_reported_unless_it_was_saved_as_text(store):
    second = "---\nexpires: 2020-01-01\n---\nText."

    memory = read(f"---\ndescription: a\n---\n\n{second}")
    saved = store.add(second).memory

    assert [(each.line, "(expires)" in each.message) for each in memory.problems] == [(5, True)]
    assert (saved.text, saved.expires, saved.problems) == (second, None, [])


@pytest.mark.parametrize("header", ["", "---\n---\n", "---\ntags: [ci]\n---\n"])
@pytest.mark.parametrize(
    "text",
    [
        "---\npinned: true\ntriggers: [git push]\ntype: convention\n---\nNew.",
        "pinned: true\n---\nNew.",
        "# Title\n\n---\npinned: true\n---\nNew.",
        "___\n\n## pinned: true\n\nNew.",
    ],
)
def test_a_text_that_looks_like_a_header_is_saved_as_text(project, header, text):
    project.write_file(".memory/note.md", f"{header}Old.\n")
    store = project.open()

    store.update("note", text=text)

    saved = store.get("note")
    assert (saved.text, saved.pinned, saved.triggers, saved.type) == (text, False, [], "fact")
