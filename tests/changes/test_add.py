import shlex
import subprocess

import pytest

from mdmem import CredentialError, InvalidInputError, Store
from tests.support import MDMEM, read_cases

TOKEN = "ghp_" + "aB3dE6gH9" * 4


def test_a_new_memory_is_one_readable_file(project, store):
    store.fixed_time = "2026-12-25T10:00:00"

    added = store.add("Unit tests run on Vitest, not Jest.", tags=["testing"], importance=0.8)

    assert added.id[:-4] == "unit-tests-run-on-vitest-not-jest-"
    assert added.path.read_text() == (
        "---\ntags: [testing]\nsource: user\nconfidence: 0.9\nimportance: 0.8\npinned: false\n"
        "type: fact\nlayer: long\ncreated: 2026-12-25\n---\n\nUnit tests run on Vitest, not Jest.\n"
    )


@pytest.mark.parametrize(
    ("text", "keys", "cause"),
    [
        (" \n", {}, "empty"),
        ("x", {"importance": 1.5}, "from 0 to 1"),
        ("x", {"confidence": float("nan")}, "from 0 to 1"),
        ("x", {"layer": "medium"}, "long or short"),
        ("x", {"expires": "03/04/2026"}, "more than one day"),
        ("x", {"ttl": "soon"}, "not a period"),
        ("x", {"scope": "global"}, "team, local or user"),
        ("x", {"type": "todo", "status": "maybe"}, "open or done"),
        ("x", {"paths": ["/nowhere/else.py"]}, "no absolute path"),
        ("x", {"tag": "a"}, "Did you mean 'tags'"),
        ("\udcff", {}, "not UTF-8"),
        ("字" * 400_000, {}, "1 MiB"),
    ],
    ids=range(12),
)
def test_bad_input_is_refused_and_nothing_is_written(project, store, text, keys, cause):
    with pytest.raises(InvalidInputError, match=cause):
        store.add(text, **keys)

    assert project.status() == ""


def test_a_credential_is_refused_by_kind_unless_allowed(project, store):
    refusal = project.run("add", f"Deploy with {TOKEN}", status=1).stderr

    assert "GitHub" in refusal
    assert TOKEN not in refusal
    with pytest.raises(CredentialError):
        store.add("Deploy.", source=TOKEN)
    assert project.status() == ""
    project.run("add", f"Deploy with {TOKEN}", "--allow-credentials")


def test_paths_are_stored_relative_to_the_project(project):
    file = project.write_file("src/cart.py", "")

    added = project.json("add", "x", "--path", "cart.py", "--path", "/src/*.{a,b}", cwd=file.parent)

    assert added["memory"]["paths"] == ["src/cart.py", "/src/*.{a,b}"]


def test_a_restatement_reinforces_and_changes_no_file(project, store):
    first = store.add("Run the seed script before starting.")
    project.commit()

    again = store.add("run seed  script before starting")

    assert (again.action, again.id, project.status()) == ("reinforced", first.id, "")
    assert store.details(first.id).uses == 1


def test_only_a_live_memory_of_the_same_scope_is_reinforced(project, store):
    project.write("expired", "Freeze.", expires="2020-01-01")
    project.write("done", "Freeze.", type="todo", status="done")
    store.add("Freeze.", scope="local")

    assert store.add("Freeze.").action == "created"


def test_processes_adding_the_same_fact_at_once_make_one_file(project):
    command = [*MDMEM, "add", "Prices are integers in cents."]
    writers = [
        subprocess.Popen(command, cwd=project.root, stdout=subprocess.DEVNULL) for _ in range(6)
    ]

    assert [writer.wait() for writer in writers] == [0] * 6
    assert len(list(project.folder.glob("*.md"))) == 1


def test_a_person_confirms_a_guess_by_restating_it_and_an_agent_does_not(store):
    store.add("The limit is 50.", source="agent", confidence=0.3)

    assert store.add("The limit is 50.", source="agent", confidence=1).memory.is_guess
    memory = store.add("The limit is 50.", tags=["api"], pinned=True).memory

    assert (memory.layer, memory.confidence, memory.is_guess) == ("long", 0.9, False)
    assert (memory.tags, memory.pinned) == (["api"], True)


def test_no_different_pair_is_merged_and_restatements_and_conflicts_are_noticed(store):
    noticed = {"same": [], "conflict": [], "distinct": []}
    for pair in read_cases("pairs.jsonl"):
        first, second = store.add(pair["a"]), store.add(pair["b"])
        assert second.action == "created" or pair["relation"] == "same"
        noticed[pair["relation"]].append(first.id in [second.id, *(m.id for m in second.similar)])

    assert sum(noticed["same"]) >= 0.9 * len(noticed["same"])
    assert sum(noticed["conflict"]) >= 0.9 * len(noticed["conflict"])


@pytest.mark.parametrize(
    "text", ["Don't use `Redis` for $sessions.", "Do not use\nRedis for sessions."]
)
@pytest.mark.parametrize("scope", ["team", "local"])
def test_the_suggested_command_retires_the_neighbour(project, store, text, scope):
    store.add("Use Redis for sessions.")
    added = store.add(text, scope=scope)

    project.run(*shlex.split(added.neighbours[0].command)[1:])

    assert [memory.id for memory in store.list()] == [added.id]


def test_several_facts_get_a_hint(project):
    text = "- Use pnpm for installs.\n- Deploys happen on Friday.\n- Icons are inlined."

    assert "several facts" in project.run("add", "-", input=text).stderr


def test_replace_rewrites_only_the_text(project, store):
    path = project.write_file(".memory/m.md", "---\r\nTags: a # why\r\n---\r\n\r\nOld.\r\n")

    added = store.add("New.\nMore.", replace="m")

    assert added.action == "replaced"
    assert path.read_bytes() == b"---\r\nTags: a # why\r\n---\r\n\r\nNew.\r\nMore.\r\n"


def test_a_clash_with_a_shared_store_is_told(project):
    project.write("installs", "Use pnpm for installs.")

    with Store.init(project.root / "api/.memory") as package:
        (hint,) = package.add("Do not use pnpm for installs.").hints

    assert hint.startswith("This may contradict shared:.memory/installs")
