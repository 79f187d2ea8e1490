import pytest

from tests.hook.chat import Chat
from tests.recall.support import ids, long_note, pointed

RULES = {
    "logging": "Log through structlog.",
    "money": "Prices are integers in cents.",
    "queue": "Jobs go to the Redis queue.",
    "retries": "Retry with exponential backoff.",
    "timezones": "Store every timestamp in UTC.",
    "unicode": "Normalise names to NFC.",
}


@pytest.fixture
def rules(project):
    for name in ("zebra", "yak"):
        project.write_file(f"src/{name}.py", "")
    for id, text in RULES.items():
        project.write(id, text, paths="[src/]")
    project.commit()


def test_naming_the_file_beats_a_glob_which_beats_a_folder(project, store, rules):
    project.write("x-glob", "Type every function.", paths="[src/*.py]", importance=0.1)
    project.write("y-text", "Stripes are counted in zebra.py.", importance=0)
    project.write("z-rule", "Keep zebra.py free of imports.", paths="[src/]", importance=0)
    project.write("deep", "Everything here is formatted.", paths="[src/**]", importance=0.9)

    assert ids(store.context(path="src/zebra.py"))[:5] == [
        "z-rule",
        "y-text",
        "x-glob",
        "deep",
        "logging",
    ]


def test_the_latest_request_decides_among_equals(project, rules):
    chat = Chat(project)
    for prompt in ("is there a structlog filter for it?", "the NFC form looks wrong", "go ahead"):
        chat.say(prompt)
    for id in ("logging", "unicode"):  # an edited memory is given again
        with (project.folder / f"{id}.md").open("a") as file:
            file.write("This is checked in review.\n")

    assert chat.read("src/yak.py").context.splitlines()[2].endswith("[unicode]")


def test_a_prompts_topic_holds_only_words_of_memories_and_nothing_private(store, rules):
    context = store.context("hunter2 broke structlog <private>and Redis</private>")

    assert context.topic == "structlog"


def test_further_reads_do_not_deal_out_the_next_ones(project, store, rules):
    seen = store.context(path="src/yak.py").marks
    project.write("zebra", "Stripes are counted in zebra.py.")

    assert store.context(path="src/yak.py", seen=seen).text == ""
    assert ids(store.context(path="src/zebra.py", seen=seen)) == ["zebra"]


def test_long_notes_that_name_a_file_in_passing_are_pointers_and_no_use(project, store, rules):
    project.write_file("lib/cart.py", "")
    project.commit()
    long_note(project, "about", "How cart.py rounds", "lib/cart.py rounds half up.")
    for id in "abc":
        long_note(project, id, f"Incident {id}", "We also touched lib/cart.py.")

    first = store.context(path="lib/cart.py")

    assert (ids(first), pointed(first)) == (["about"], ["a", "b", "c"])
    assert "lib/cart.py rounds half up." in first.text
    assert (store.details("about").uses, store.details("a").uses) == (1, 0)
    assert store.context(path="lib/cart.py", seen=first.marks).text == ""


@pytest.mark.parametrize(
    ("command", "is_read"),
    [
        ("cat src/zebra.py", True),
        ("cd src && sed -n '1,20p' zebra.py | head", True),
        ("bash -lc 'rg -n stripes src/zebra.py'", True),
        ("echo src/zebra.py", False),
        ("cat notes.txt > src/zebra.py", True),
    ],
)
def test_a_file_read_through_the_shell_counts(project, store, command, is_read):
    project.write_file("src/zebra.py", "")
    project.write("m", "Round half up.", paths="[src/zebra.py]")

    assert bool(store.context(command=command).text) == is_read


def test_brackets_in_paths_are_tried_literally(project, store):
    project.write("m", "Pages are translated.", paths='["app/[locale]/**"]')

    assert ids(store.context(path="app/[locale]/cart/page.tsx")) == ["m"]


def test_a_file_in_a_package_brings_that_packages_store(project, store):
    project.write_file("api/app.py", "")
    project.write_file("api/.memory/port.md", "The API listens on 8081.")
    project.write_file("api/.memory/styles.md", "---\npaths: ['*.css']\n---\nUse rem.")

    text = store.context(path="api/app.py").text

    assert text.splitlines()[2:-1] == [
        "- (fact) The API listens on 8081. (from api/.memory) [shared:api/.memory/port]"
    ]
    assert store.context(path="README.md").text == ""
