"""Any plan is written whole or not at all, and its undo restores every byte."""

import errno
import os
import shutil
from contextlib import contextmanager
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mdmem import CredentialError, MdmemError, Step, WriteError
from mdmem.changes import add, edit, move, promote, supersede, trash
from mdmem.changes.plan import commit

TOKEN = "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"
FILES = {
    "team:queue": "\ufeff---\r\n# Ask ops first\r\nowner: ops\r\n---\r\nJobs use Redis.\r\n",
    "team:ops/deploy": "Deploy after [[queue]] is drained.",
    "team:gone": "The cart holds fifty items.\n",
    "local:mine": "---\npinned: true\n---\nJobs use Redis.\n",
    "local:hunch": "退款原路退回，见 [[mine]]。\n",
    "user:tabs": "Indent with tabs.\n",
}
OPERATIONS = {
    "add": lambda plan, a, b: add.add(plan, "A new fact.", {}, scope=a.scope),
    "succeed": lambda plan, a, b: add.add(plan, "Newer.", {}, scope=b.scope, supersedes=[a.id]),
    "set": lambda plan, a, b: edit.update(plan, a, keys={"tags+": ["x"]}),
    "reword": lambda plan, a, b: edit.update(plan, a, text=f"As [[{b.id}]] says."),
    "confirm": lambda plan, a, b: edit.confirm(plan, a),
    "supersede": supersede.supersede,
    "merge": supersede.merge,
    "move": lambda plan, a, b: move.move(plan, a, f"new/folder/{b.name}"),
    "promote": lambda plan, a, b: promote.promote(plan, a),
    "forget": lambda plan, a, b: trash.put(plan, a, trash.new_version()),
    "restore": lambda plan, a, b: trash.restore(plan, *trash.contents(plan.state)[0][:2]),
}
PICK = st.integers(0, 4)
SCRIPTS = st.lists(
    st.tuples(st.sampled_from(sorted(OPERATIONS)), PICK, PICK), min_size=1, max_size=3
)


def folders(store):
    scopes = ("team", "local", "user")
    return [*map(store.locations.folder, scopes), *map(store.locations.trash, scopes)]


def snapshot(store):
    """Every file but the caches and locks, and what the store says that it holds."""
    paths = (path for folder in folders(store) for path in folder.rglob("*"))
    files = {
        path: path.read_bytes() for path in paths if path.is_file() and ".state" not in path.parts
    }
    return files, store.list(all=True)


def fill(store):
    for folder in folders(store):
        shutil.rmtree(folder, ignore_errors=True)
    for address, content in FILES.items():
        scope, id = address.split(":")
        path = store.locations.folder(scope) / f"{id}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode())
    store.forget("gone")


def run(store, script, **options):
    def operation(plan):
        for name, first, second in script:
            memories = list(plan.state.indexes.memories())
            OPERATIONS[name](plan, *(memories[at % len(memories)] for at in (first, second)))

    with store.session() as state:
        return commit(state, operation, **options).changes


@contextmanager
def failing(*numbers):
    """Root may write anywhere, so the disk's refusal of these writes is put in by hand."""
    calls = count()

    def refusing(usual):
        def call(*paths, **options):
            if str(paths[-1]).endswith(".md") and next(calls) in numbers:
                raise OSError(errno.EROFS, "Read-only file system")
            return usual(*paths, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in ("replace", "rename", "unlink"):
            patch.setattr(os, name, refusing(getattr(os, name)))
        yield


@settings(max_examples=80)
@given(script=SCRIPTS)
def test_a_plan_is_whole_or_nothing_and_its_undo_restores_every_byte(store, script):
    fill(store)
    before = snapshot(store)
    try:
        planned = run(store, script, dry_run=True)
    except MdmemError:
        with pytest.raises(MdmemError):
            run(store, script)
        planned = []
    assert snapshot(store) == before

    writes = [each for each in planned if each.edit.moved_to or each.edit.old != each.edit.new]
    for number in range(len(writes)):
        with failing(number), pytest.raises(WriteError, match="Read-only"):
            run(store, script)
        assert snapshot(store) == before

    if writes:
        changes = run(store, script)
        assert len(changes) == len(planned) and snapshot(store) != before
        with store.session() as state:
            commit(state, lambda plan: plan.undo(changes))
        assert snapshot(store) == before


@pytest.mark.parametrize(
    "change",
    [
        lambda store: store.promote("hunch"),
        lambda store: store.add("The team's rule.", scope="team", supersedes="mine"),
        lambda store: store.apply([Step("confirm", store.get(id)) for id in ("queue", "mine")]),
        lambda store: store.move("queue", "jobs"),
        lambda store: store.import_notes(store.locations.project / "notes.md"),
    ],
)
def test_a_change_that_fails_halfway_changes_nothing(project, store, change):
    fill(store)
    store.update("hunch", text="A hunch.")
    project.write_file("notes.md", "- Use pnpm for installs.\n- Releases are cut on Mondays.\n")
    before = snapshot(store)

    with failing(1), pytest.raises(WriteError, match="Read-only"):
        change(store)

    assert snapshot(store) == before


def test_a_file_that_cannot_be_put_back_is_named(store):
    private = store.add("Staging is read-only.", scope="local")

    with failing(1, 2), pytest.raises(WriteError, match=f"stay changed: .*memory.{private.id}"):
        store.promote(private.id)


def test_a_write_by_another_process_during_planning_is_neither_lost_nor_an_error(project, store):
    project.write("a", "One.")

    def operation(plan):
        memory = plan.current(store.get("a"))
        if not memory.tags:
            project.write("a", "One.", tags="[theirs]")
        return plan.edit(memory, {"pinned": True})

    with store.session() as state:
        commit(state, operation)

    assert (store.get("a").tags, store.get("a").pinned) == (["theirs"], True)


def test_a_dry_run_leaves_not_even_a_cache(project):
    project.write_file("notes.md", "- Use pnpm for installs.\n")
    with project.open() as store:
        assert store.import_notes(project.root / "notes.md", scope="local", dry_run=True).created

    assert not (project.root / ".git/mdmem").exists()


def test_a_step_sees_what_the_one_before_it_did(project, store):
    project.write("a", "One.")
    steps = [Step("set", store.get("a"), {"tags+": [tag]}) for tag in ("x", "y")]

    assert store.apply(steps, dry_run=True)[-1].memory.tags == ["x", "y"]
    assert store.get("a").tags == []


@pytest.mark.parametrize("text", [f"The key is {TOKEN}.\nAlso {TOKEN}.", f"Now {TOKEN[:-1]}x."])
def test_an_old_credential_blocks_no_edit_and_lets_no_new_one_in(project, store, text):
    project.write("m", f"The key is {TOKEN}.")

    assert store.set("m", pinned=True).pinned
    with pytest.raises(CredentialError):
        store.update("m", text=text)


def test_a_move_that_cannot_trim_its_source_imports_nothing(project, store):
    project.write_file(".claude/rules/api.md", "---\npaths: [api/]\n---\n- Handlers return JSON.\n")
    project.commit()

    with failing(1), pytest.raises(WriteError):
        store.import_notes(project.root / ".claude/rules/api.md", move=True)

    assert project.status() == ""
