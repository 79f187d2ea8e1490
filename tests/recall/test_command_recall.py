import pytest

from tests.recall.support import ids, long_note, pointed


@pytest.fixture
def notes(project):
    project.write("extract", "`pnpm i18n:extract` deletes keys that are still in use.")
    project.write("down", "Never run `docker compose down -v`: it wipes the database.")
    project.write("npm", "Do not use `npm` here.")
    project.write("plain", "Never run terraform apply from a laptop.")
    project.write("pytest", "`pytest` needs a running Postgres.")
    project.write("listed", "Releases need a signed tag.", triggers='["make release"]')
    project.write("prisma", "`prisma migrate dev` may reset the database.")
    project.write("flag", "The hooks also sign commits.", triggers="[--no-verify]")
    project.write("chinese", "运行`alembic upgrade head`之前必须先备份。")
    long_note(project, "passing", "The cart was rewritten", "`git status` and `ls -la` agreed.")


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("pnpm run i18n:extract && git add locales", ["extract"]),
        ("cd web; CI=1 timeout 60 pnpm i18n:extract 2>&1 | tail", ["extract"]),
        ("sudo docker compose down --remove-orphans -v", ["down"]),
        ("npm install left-pad", ["npm"]),
        ("terraform apply -auto-approve", ["plain"]),
        ("uv run python -m pytest tests/test_cart.py", ["pytest"]),
        ("make release VERSION=2", ["listed"]),
        ("alembic upgrade head", ["chinese"]),
        ("pnpm --filter web run i18n:extract", ["extract"]),
        ("pnpm prisma migrate dev", ["prisma"]),
        ("git commit --no-verify -m wip", ["flag"]),
        ("echo --no-verify", []),
        ("cargo dev", []),
        ("pnpm install", []),
        ("docker compose up -d", []),
        ("terraform plan", []),
        ("make release-notes", []),
        ('git commit -m "explain why make release and pnpm i18n:extract fail"', []),
        ("cat <<EOF > notes.txt\nmake release\nEOF", []),
        ("git status && ls -la", []),
        ("echo 'an open quote", []),
        ("", []),
    ],
)
def test_a_command_brings_the_memories_about_it_and_no_others(store, notes, command, expected):
    context = store.context(command=command)

    assert (ids(context), pointed(context)) == (expected, [])


def test_the_same_command_without_the_quoted_flag_is_a_pointer(store, notes):
    context = store.context(command="docker compose down")

    assert (ids(context), pointed(context)) == ([], ["down"])


def test_of_many_notes_that_quote_a_command_the_one_about_it_is_given_once(project, store):
    for id in "abcdefgh":
        long_note(project, id, f"Incident {id}", "Checked with `pnpm test`.")
    long_note(project, "rule", "pnpm test ignores a path after --", "Write `pnpm test <path>`.")

    first = store.context(command="pnpm test -- cart.test.ts")

    assert (ids(first), pointed(first)) == (["rule"], [])
    assert store.context(command="pnpm test", seen=first.marks).text == ""


def test_a_command_in_a_long_notes_code_block_reaches_it(project, store):
    long_note(project, "seed", "Local data", "Then:\n\n```sh\n$ make reseed-db  # slow\n```")

    context = store.context(command="make reseed-db")

    assert ids(context) + pointed(context) == ["seed"]


def test_the_command_line_takes_a_command_and_an_error(project, notes):
    project.write("port", "`EADDRINUSE` means that the dev server is still up.")

    result = project.json(
        "context",
        "--command",
        "npm start",
        "--error",
        "-",
        input="Error: listen EADDRINUSE :::3000",
    )

    assert [memory["id"] for memory in result["memories"]] == ["port", "npm"]


def test_a_note_that_describes_a_command_without_quoting_it_is_a_pointer(project, store):
    for number in range(5):
        project.write(f"other-{number}", f"Queue {number} holds the mail.")
    title = "The warehouse replica refuses pgbench runs"
    long_note(project, "replica", title, "Load tests against the warehouse replica page on-call.")

    context = store.context(command="./load --tool pgbench --host warehouse-replica")

    assert (ids(context), pointed(context)) == ([], ["replica"])
    assert store.context(command="ls warehouse-replica").text == ""


@pytest.mark.parametrize("lead", ["- **Never do this.** ", "Never do this:\n\n", "禁止这样做。"])
def test_the_sentence_before_a_command_can_make_it_a_rule(project, store, lead):
    project.write("rule", f"{lead}`npm`")

    assert ids(store.context(command="npm install left-pad")) == ["rule"]
