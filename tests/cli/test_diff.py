from markdown_it import MarkdownIt


def test_endangered_memories_come_first(project):
    project.write("total", "Always go through compute_total.")
    project.write_file("cart.py", "def compute_total(): ...")
    project.commit()
    assert "no team memory is changed" in project.run("diff").stdout
    project.write_file("cart.py", "")
    project.write("guess", "The cache is per region.", source="agent")

    text = project.run("diff").stdout

    assert text.index("compute_total is removed") < text.index("guess (machine-written")
    assert project.json("diff")["endangered"][0]["causes"] == [
        {"kind": "removed", "name": "compute_total", "detail": "cart.py", "line": 1}
        | {"sentence": "Always go through compute_total."}
        | {"old": "def compute_total(): ...", "new": ""}
    ]


def test_the_comment_names_the_command_that_follows_a_moved_file(project):
    project.write("total", "Totals are in src/cart.py.")
    project.write_file("src/cart.py", "def compute_total(): ...")
    project.commit()
    project.git("mv", "src/cart.py", "src/basket.py")

    assert "`mdmem verify --fix`" in project.run("diff", "--format", "markdown").stdout
    project.run("verify", "--fix")
    assert "May no longer be true" not in project.run("diff").stdout


def test_memory_text_stays_text_in_markdown(project):
    texts = ["@team #1 <img src=x> ![a](b) [c](d) https://e.example | f", "`` `\n\n# @team\n```"]
    for number, text in enumerate([*texts, "```@team", "@team\u200b\x1b[2J"]):
        project.write(f"`@team{number}", text)

    report = project.run("diff", "--format", "markdown").stdout

    blocks = MarkdownIt().parse(report)
    inline = [child for block in blocks for child in block.children or ()]
    assert {token.type for token in inline} == {"text", "code_inline"}
    assert not any("@" in token.content for token in inline if token.type == "text")
    assert texts[0] in [token.content for token in inline]
    assert "<U+200B><U+001B>" in report


def test_a_report_repeats_no_credential_and_fits_in_a_comment(project):
    token = "ghp" + "_" + "Zk3mQ9xT7bLw2RfV8nHs4YcJ6dPa1GuE5oKi"
    project.write("a", f"Use {token}")
    for number in range(300):
        project.write(f"n{number}", f"{number}" * 300)

    report = project.run("diff", "--format", "markdown").stdout

    assert token not in report and "holds a GitHub token" in report
    assert len(report) < 65_536 and "Added (301)" in report


def test_a_change_deep_in_a_long_text_is_shown(project):
    project.write("long", "Filler words. " * 80 + "Keep logs for a week.")
    project.commit()
    project.write("long", "Filler words. " * 80 + "Keep logs for a month.")

    assert "for a month." in project.run("diff").stdout


def test_no_code_span_needs_more_backticks_than_github_takes(project):
    project.write("m", "`" * 80 + " [a](https://e.example) ![b](https://e.example/b.png)")

    report = project.run("diff", "--format", "markdown").stdout

    inline = [child for block in MarkdownIt().parse(report) for child in block.children or ()]
    assert {token.type for token in inline} == {"text", "code_inline"}
    assert "`" * 12 not in report


def test_nearby_memories_take_one_line_and_make_no_comment(project):
    project.write_file("src/cart.py", "a = 1")
    for id in ("first", "second"):
        project.write(id, f"The {id} rule.", paths="src/")
    project.commit()
    project.write_file("src/cart.py", "b = 1")

    assert project.run("diff").stdout.splitlines()[2:] == [
        "Nearby: 2 memories are about files that changed, with no sign of harm. "
        "`mdmem diff --json` lists them."
    ]
    assert project.run("diff", "--format", "markdown").stdout == ""


def test_an_alarm_has_the_sentence_beside_the_changed_line(project):
    project.write_file("a.py", "import os\nMAX_RETRIES = 3\n")
    project.write("m", "Jobs fail. " + "Why, " * 99 + "MAX_RETRIES is 3.", paths="a.py")
    project.write("near", "Keep it short.", paths="a.py")
    project.commit()
    project.write_file("a.py", "import os\nMAX_RETRIES = 5\n")

    comment = project.run("diff", "--format", "markdown").stdout
    [annotation] = project.run("diff", "--format", "github").stdout.splitlines()

    assert (
        "Why, MAX_RETRIES is 3.`\n  - but: `the value 3 is changed in a.py`\n"
        "  - line 2 was: `MAX_RETRIES = 3`\n  - now: `MAX_RETRIES = 5`\n"
    ) in comment
    assert "Jobs fail" not in comment and "near" not in comment.lower()
    assert annotation.startswith("::warning file=a.py,line=2,title=The memory m may")
    assert "MAX_RETRIES is 3.%0Abut: " in annotation


def test_annotations_past_githubs_ten_are_counted(project):
    file = project.write_file("a.py", "")
    for number in range(12):
        project.write(f"n{number:02}", "See a.py.")
    project.commit()
    file.unlink()

    first, *_, last = project.run("diff", "--format", "github").stdout.splitlines()

    assert first.startswith("::warning file=.memory/n00.md,line=1,")
    assert last.startswith("::notice") and "2 more" in last
