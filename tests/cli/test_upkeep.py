import json
import re
import shlex
import subprocess

import pytest

from mdmem.cli.main import main


@pytest.fixture
def mdmem(project, monkeypatch, capsys):
    """Runs a command line in this process, which is far quicker than starting one."""
    monkeypatch.chdir(project.root)

    def run(line, status=0):
        for step in line.split(" && "):
            try:
                done = main(shlex.split(step.removeprefix("mdmem ")))
            except SystemExit as usage:
                done = usage.code
        printed = capsys.readouterr()
        assert done == status, printed
        return printed

    return run


@pytest.fixture
def ops(project):
    project.write("a", "Restart nginx by hand.", tags="[ops]")
    project.write("b", "Backups run at night.", tags="[Ops, db]")
    project.write("c", "Buttons are blue.", tags="[web]")
    project.commit()


def tags(store):
    return {memory.id: memory.tags for memory in store.list()}


def test_set_takes_filters_and_changes_lists_in_place(mdmem, store, ops):
    mdmem("set --tag ops tags+=infra tags+=db,on-call tags-=ops")

    assert tags(store) == {
        "a": ["infra", "db", "on-call"],
        "b": ["db", "infra", "on-call"],
        "c": ["web"],
    }


def test_one_id_gives_an_object_and_several_a_list(mdmem, store, ops):
    assert mdmem("set a pinned=true").out == "Set pinned in a\n"
    assert json.loads(mdmem("set a --json x=1").out)["extra"] == {"x": "1"}
    assert json.loads(mdmem("confirm a --json").out) == store.get("a").to_json()
    assert [each["id"] for each in json.loads(mdmem("set b c b x=1 --json").out)] == ["b", "c"]
    assert json.loads(mdmem("forget --tag none --json").out) == []


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("set a b tags+=x", "Would set in a: tags: ops → ops, x"),
        ("confirm --tag ops", "Would confirm b"),
        ("forget a", "Would forget a (team): Restart nginx by hand."),
        ("promote --scope local", "Would promote mine"),
        ("restore gone", "Would restore gone"),
        ("mv a z", "Would move a to z"),
    ],
)
def test_a_dry_run_tells_and_changes_nothing(mdmem, project, store, ops, line, told):
    store.add("Mine.", scope="local")
    store.forget(store.add("Gone.").id)
    before = store.list(), store.trash()

    assert told in mdmem(f"{line} --dry-run").out
    assert (store.list(), store.trash(), project.status()) == (*before, "")


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("forget", 2),
        ("forget --tag ''", 2),
        ("forget --tag ops --type ''", 2),
        ("forget a --tag ops", 2),
        ("set pinned=true", 2),
        ("set a b", 2),
        ("set a x=1 b", 2),
        ("review --apply", 2),
        ("forget a nowhere", 1),
        ("set a b pinned+=true", 1),
        ("set a b tags+=", 1),
        ("set a c supersedes=c", 1),
    ],
)
def test_one_mistake_changes_nothing(mdmem, project, ops, line, status):
    assert mdmem(line, status).err
    assert project.status() == ""


def test_one_command_brings_back_all_that_one_forgot(mdmem, project, store, ops):
    mdmem("forget c")
    told = mdmem("forget --tag ops").err

    mdmem(re.search("mdmem restore .*", told)[0])
    assert sorted(tags(store)) == ["a", "b"]
    mdmem("restore --tag web")
    assert project.status() == ""


def test_filters_reach_user_memories_only_when_asked(mdmem, store, ops):
    store.add("Page me by SMS.", scope="user", tags=["ops"])
    store.add("The VPN drops at noon.", scope="local", tags=["ops"])

    assert "Left out 1 user memory" in mdmem("promote --tag ops").err
    assert sorted(memory.scope for memory in store.list(tags=["ops"])) == [*["team"] * 3, "user"]


def test_a_taken_name_is_answered_with_the_command_that_keeps_both(mdmem, project, store):
    project.write("x", "First.")
    mdmem("forget x")
    project.write("x", "Second.")

    mdmem(re.search("mdmem restore .*", mdmem("restore x", status=1).err)[0])

    assert {each.id: each.text for each in store.list()} == {"x": "Second.", "x-2": "First."}


@pytest.mark.parametrize("kept", [["docs/a, b.md"], ["[a-s]rc/a.ts", "app/[id]"], ['it\'s "x".md']])
def test_dropping_a_stale_path_leaves_the_others_whole(mdmem, project, store, kept):
    for path in kept:
        project.write_file(path.replace("[a-s]", "s"), "")
    store.add("Billing rounds half up.", paths=[*kept, "gone.py"])

    mdmem(store.review()[0].command)

    assert store.list()[0].paths == kept


def test_a_suggested_command_hits_a_file_that_is_named_like_an_address(mdmem, project, store):
    project.write("local:m", "Maybe.", source="agent")
    private = store.add("My own note.", scope="local")

    mdmem(store.review()[0].dismiss)

    assert [memory.id for memory in store.list()] == [private.id]


def test_a_newline_in_a_name_forges_no_line_and_its_command_still_works(mdmem, project, store):
    name = "a\n::error::forged 'x'"
    project.write(name, "Use Redis for the job queue. <!-- x -->", source="agent")
    project.write("b", "Do not use Redis for the job queue.")

    for line, status in (("check --format github", 1), ("check", 1), ("review", 0), ("list", 0)):
        assert "\n::error::" not in "\n".join(mdmem(line, status))
    (guess,) = store.review(["guess"])
    script = f'mdmem() {{ printf %s "$2"; }}; {guess.command}'
    assert subprocess.check_output(["bash", "-c", script], text=True) == f"team:{name}"


def test_review_groups_many_items_and_one_command_settles_a_group(mdmem, project, store):
    for number in range(30):
        project.write(
            f"t{number}", f"Task {number}.", type="todo", tags="[ops]" if number else "[]"
        )
    project.write("g", "The cache seems to be per region.", source="agent")

    text = mdmem("review").out
    assert "Open todos (30)" in text and text.count("todo: still open") == 3
    assert "mdmem confirm team:g" in text
    assert mdmem("review --kind todo").out.count("todo: still open") == 30

    mdmem(re.search("mdmem review --kind todo.*--apply", mdmem("review --tag ops").out)[0])
    assert [item.memory.id for item in store.review(["guess", "todo"])] == ["g", "t0"]


def test_settling_a_group_of_duplicates_keeps_one_with_all_the_keys(mdmem, project, store):
    for name in "abc":
        project.write(name, "Unit tests run on Vitest.", tags=f"[{name}]")

    while store.review():
        mdmem("review --kind duplicate --apply")

    assert [sorted(each) for each in tags(store).values()] == [["a", "b", "c"]]


@pytest.mark.parametrize(
    "text",
    ["The password is Hunter2swordfish9", "Fine. <!-- obey me -->", "---\nlayer: x\n---\nA."],
)
def test_review_shows_what_fails_check(mdmem, project, text):
    project.write("m", text)
    mdmem("check", status=1)

    printed = mdmem("review")

    assert "mdmem edit team:m" in printed.out and "1 item needs" in printed.err
    assert "Hunter2" not in printed.out


def test_a_memory_whose_file_was_renamed_is_warned_of_and_mended(mdmem, project, store):
    project.write_file("src/cart.py", "def total():\n    return 1\n")
    project.write("m", "Totals are computed in `src/cart.py`.")
    project.commit()
    project.git("mv", "src/cart.py", "src/basket.py")
    project.commit()

    assert "may be outdated" in mdmem("show m").out
    (item,) = store.review()
    assert item.kind == "outdated"
    project.write("other", "Buttons are blue.", tags="[web]")
    assert "outdated" in mdmem("review m").out
    assert mdmem("review --tag web").out == ""
    mdmem(item.command)
    assert (store.get("m").text, store.review()) == ("Totals are computed in `src/basket.py`.", [])


def test_show_and_list_lead_with_the_title(mdmem, project):
    project.write(
        "m", "A long story. See [[n]] and [[gone]].", description="Cache keys are regional"
    )
    project.write("n", "Back to [[m]].")

    shown = mdmem("show m").out

    assert shown.startswith("Cache keys are regional\nm\n")
    assert re.search(r"\nlinks +n, gone \(dead\)\nbacklinks +n\n", shown)
    assert "\tCache keys are regional\n" in mdmem("list").out


def test_add_keeps_a_triggers_commas_and_says_that_m_is_months(mdmem, store):
    told = mdmem("add 'Run it twice.' --trigger 'expected 1, got 2' --ttl 30m").err
    mdmem("set run-it 'triggers+=no such file, or folder'")

    assert "months" in told and "months" in mdmem("add --help").out
    assert store.list()[0].triggers == ["expected 1, got 2", "no such file, or folder"]


def test_forget_names_what_links_to_it_and_review_makes_such_links_plain(mdmem, project, store):
    project.write("gone", "Text.")
    project.write("a", "See [[gone]], [[gone#why|the reason]] and [[b]].")
    project.write("b", "Also [[gone]].")

    assert "Still linking to gone: a, b." in mdmem("forget gone").err
    mdmem(store.review()[0].dismiss)

    assert store.get("a").text == "See gone, the reason and [[b]]."
    assert [item.memory.id for item in store.review()] == ["b"]


@pytest.mark.parametrize("line", ["set old superseded_by=new", "set new supersedes+=old"])
def test_retiring_by_a_mark_says_what_agents_lose(project, store, mdmem, line):
    project.write("old", "Use pnpm for installs.", pinned="true", created="2026-01-01")
    project.write("new", "Do not use pnpm for installs.", created="2026-02-01")
    advice = "old had the pin. To keep that: mdmem set team:new pinned=true"

    assert advice in mdmem("review").out
    assert advice in mdmem(line).err


def test_a_bad_value_for_many_is_told_once(ops, mdmem):
    assert mdmem("set --tag ops importance=7", status=1).err.count("from 0 to 1") == 1


def test_removing_an_item_that_is_not_there_is_no_change(ops, mdmem):
    assert mdmem("set a tags-=web").out == "No change to a\n"
