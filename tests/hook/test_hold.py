"""A command or a write is held once, so that the agent reads a rule before it breaks it."""

import json
import os
import subprocess
import sys

import pytest

from tests.hook.chat import Chat
from tests.recall.support import long_note

PUSH = "Never push without permission."


@pytest.fixture
def chat(project, store):
    project.write("push", PUSH, type="feedback")
    project.write(
        "auth", "Sessions are signed with new keys.", type="convention", paths="src/auth/"
    )
    return Chat(project, store=store)


def test_a_command_is_held_once_and_recent_says_so(chat, project):
    command = 'git add -A && git commit -m "Fix totals" && git push -u origin totals'

    reason = chat.about_to_run(command).reason

    assert reason.startswith("This is a pause") and "nothing ran" in reason and PUSH in reason
    assert not chat.about_to_run(command) and not chat.about_to_run("git push")
    assert not chat.run(command), "the agent has it already"
    assert [(each["id"], each["is_held"]) for each in project.json("recent")] == [("push", True)]
    assert "held a call" in project.run("recent").stdout


@pytest.mark.parametrize(
    ("rule", "command", "is_held"),
    [
        (PUSH, "cd web; git -c http.version=HTTP/1.1 push 2>&1 | tail -3", True),
        (PUSH, f"git commit -F - <<'EOF'\n{'A long message. ' * 3000}\nEOF\ngit push", True),
        (PUSH, "sudo -u deploy git push", True),
        (PUSH, "/usr/bin/sudo -Eu deploy -- env -u CI timeout -s KILL 1.5m git push", True),
        (PUSH, "sudo -n nice -n 5 git push", True),
        (PUSH, "git remote | xargs -I {} git push {}", True),
        (PUSH, "rtk git push", True),
        (PUSH, "sudo -u git push-metrics", False),
        (PUSH, "git push --dry-run", False),
        (PUSH, "git commit -m 'Explain git push'", False),
        (PUSH, "git stash push", False),
        (PUSH, "grep -rn 'git push' docs", False),
        ("未经允许不要推送代码。", "git add . && git commit -m 修复 && git push", True),
        ("不要直接push到main。", "git push origin main", True),
        ("Ask before pushing.", "git push", True),
        ("The fix was pushed at noon.", "git push", False),
        ("Push notifications go through FCM.", "git push", False),
        ("消息推送统一走网关。", "git push", False),
        ("Never force-push.", "git push", False),
        ("Never force-push.", "git push --force-with-lease", True),
        ("Commit messages are in English.", "git commit -am wip", True),
        ("提交信息用中文。", "git commit -am wip", True),
        ("Commit the transaction in the service layer.", "git commit -am wip", False),
        ("Always add tests for new code.", "git add -A && npm test", False),
        ("The checkout page counts in cents.", "git checkout main", False),
        ("Open pull requests as drafts.", "gh pr create --fill", True),
        ("Open pull requests as drafts.", "gh pr checks 12", False),
        ("Use a worktree when reviewing PRs.", "gh pr create --fill", False),
        ("When a PR is merged, fetch first.", "gh pr create --fill", False),
        ("Plan a multi-PR change first.", "gh pr create --fill", False),
        ("No deploys on Fridays.", "./scripts/deploy.sh prod", True),
        ("周五不要部署。", "pnpm run deploy:prod", True),
        ("No deploys on Fridays.", "mkdir deploy && git add deploy", False),
        ("Releases need two approvals.", "cargo build --release", False),
        ("Ask before adding a dependency.", "uv add httpx", True),
        ("Ask before adding a dependency.", "pip install -r requirements.txt", False),
        ("Don't run the full test suite.", "uv run pytest", True),
        ("Never run `npm test`; it hangs.", "npm test", True),
        ("`npm test` takes a minute.", "npm test", False),
        ("Always run `npm test` before you finish.", "npm test", False),
        ("Always run `npm test` with CI=1.", "npm test", True),
        ("Always start Postgres before you run `npm test`.", "npm test", True),
        ("Use `bun test` instead of `npm test`.", "bun test", False),
        ("Use `bun test` instead of `npm test`.", "npm test", True),
        ("Always run `make release` from main.", "make release", True),
        ("Never start the dev server.", "npm run dev", True),
        ("Do not use `npm` here.", "npm install", True),
        ("Use `git status --short`.", "git status --short", False),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_rule_holds_the_commands_that_it_names(project, store, rule, command, is_held):
    project.write("rule", rule, type="preference")

    assert ("[rule]" in Chat(project, store=store).about_to_run(command).reason) == is_held


@pytest.mark.parametrize(
    ("text", "keys", "is_held"),
    [
        (PUSH, {}, True),
        ("Ask me before pushing.", {}, True),
        ("**Always** run the linter before pushing.", {}, True),
        ("未经允许不要推送代码。", {}, True),
        (PUSH, {"type": "fact"}, False),
        ("A push starts the build, which never takes long.", {}, False),
        ("推送会触发构建，一般不要一分钟。", {}, False),
    ],
)
def test_an_order_that_is_added_without_a_type_is_a_rule(project, store, text, keys, is_held):
    store.add(text, **keys)

    assert bool(Chat(project, store=store).about_to_run("git push")) == is_held


@pytest.mark.parametrize("prompt", ["Remember: ask me before pushing", "记住：未经允许不能推送"])
def test_a_remembered_order_holds_in_the_next_conversation(project, store, prompt):
    Chat(project, store=store).say(prompt)

    assert Chat(project, session="b", store=store).about_to_run("git push")


def test_an_order_in_a_file_with_no_type_comes_after_the_call(project, store):
    project.write("push", PUSH)
    chat = Chat(project, store=store)

    assert not chat.about_to_run("git push")
    assert PUSH in chat.run("git push").context


def test_the_rule_about_taking_a_step_goes_before_those_that_mention_it(project, store):
    for id in "abcd":
        project.write(id, f"PRs {id * 3} carry the label {id * 5}.", type="feedback")
    project.write("user", "Stage the work, and leave PR creation to the user.", type="feedback")

    context = store.context(command="gh pr create --fill")

    assert [memory.id for memory in context.memories] == ["user", "a", "b"]
    assert [memory.id for memory in context.pointers] == ["c"]


def test_a_long_note_holds_by_a_warning_in_its_text_but_not_by_a_mention(project, store):
    long_note(project, "warns", "How we work", "Never push on your own.", type="convention")
    long_note(project, "tells", "An outage", "It was pushed at noon.", type="convention")

    reason = Chat(project, store=store).about_to_run("git push").reason

    assert "Never push on your own." in reason and "[tells]" not in reason


@pytest.mark.parametrize(
    ("header", "is_held"),
    [
        ({"pinned": "true"}, True),
        ({"triggers": "[make release]"}, True),
        ({}, False),
        ({"type": "convention", "confidence": "0.3"}, False),
        ({"triggers": "[make release]", "confidence": "0.3"}, False),
        ({"triggers": "[make release]", "expires": "2020-01-01"}, False),
    ],
)
def test_only_rules_and_triggers_hold(project, store, header, is_held):
    project.write("vpn", "`make release` only works on the VPN.", **header)

    assert bool(Chat(project, store=store).about_to_run("make release")) == is_held


def test_a_rule_that_was_given_holds_nothing_unless_its_triggers_ask(chat, project):
    project.write("vpn", "Releases only work on the VPN.", triggers="[make release, git log]")
    assert "[push]" in chat.run("git push origin a").context
    assert not chat.about_to_run("git push origin b")

    assert not chat.about_to_run("git log && make docs"), "a look is never held"
    assert "[vpn]" in chat.run("git log").context
    assert "[vpn]" in chat.about_to_run("make release").reason
    assert not chat.about_to_run("make release V=2")


@pytest.mark.parametrize("listing", ["--sort=-v:refname", "--contains abc", "-n", "--merged main"])
def test_listing_tags_holds_nothing(project, store, listing):
    project.write("release", "Never release on a Friday.", type="convention")
    chat = Chat(project, store=store)

    assert not chat.about_to_run(f"git tag {listing}")
    assert "[release]" in chat.about_to_run("git tag -a v2").reason


def test_a_write_is_held_and_a_read_is_not(chat, project):
    project.write_file("src/auth/keys.py", "")
    project.write("fact", "Keys rotate weekly.", paths="src/auth/")
    assert not chat.send("PreToolUse", tool_name="Read", tool_input={"file_path": "src/auth/a"})
    assert not chat.about_to_run("cat src/auth/keys.py > /dev/null && make")

    reason = chat.about_to_write("src/auth/new.py").reason

    assert "[auth]" in reason and "[fact]" not in reason
    assert not chat.about_to_write("src/auth/new.py")
    assert "[fact]" in chat.edit("src/auth/new.py").context
    assert "[auth]" in Chat(project, session="b").about_to_run("echo x >> src/auth/.env").reason


def test_a_folder_of_many_rules_holds_one_write(chat, project):
    for number in range(69):
        text = f"Service{number} owns table t{number}. " + f"Column{number} is kept. " * 12
        project.write(f"rule-{number}", text, type="convention", paths="db/")

    reason = chat.about_to_write("db/a.sql").reason

    assert reason.count("[rule-") == 69 and len(reason) < 10_000
    assert not chat.about_to_write("db/b.sql")


def test_after_compaction_the_repeat_goes_through_and_another_call_is_held(chat):
    assert chat.about_to_run("git push")
    for _ in range(2):
        chat.compact()
        assert not chat.about_to_run("git push")
    assert chat.about_to_run("git push origin next")


def test_a_subagent_is_held_for_itself(chat):
    assert chat.about_to_run("git push")
    assert chat.about_to_run("git push", agent_id="a")
    assert not chat.about_to_run("git push", agent_id="a")


def test_hooks_that_run_at_once_hold_each_call_once(chat):
    calls = [{"command": each} for each in ("git push", "git push", "git push fork")]
    payloads = [chat.payload("PreToolUse", tool_name="Bash", tool_input=each) for each in calls]
    answers = [chat.answer(payload) for payload in payloads]

    assert list(map(bool, map(chat.claim, payloads, answers))) == [True, False, True]
    assert not any(chat.about_to_run(each["command"]) for each in calls)


def test_a_hold_that_cannot_be_written_down_is_not_made(chat, project):
    chat.open()
    [journal] = (project.root / ".git/mdmem/conversations").glob("*/given-*")
    journal.unlink()
    os.mkdir(journal)

    assert not chat.about_to_run("git push")
    assert not any(each.is_held for each in project.open().recent())


def test_with_the_hold_off_the_rule_comes_after_the_call(chat, project):
    project.write_file(".memory/config.toml", "[context]\nhold = false\n")

    assert not chat.about_to_run("git push")
    assert "[push]" in chat.run("git push").context


def test_a_held_write_is_no_edit_in_the_summary(chat, project):
    chat.about_to_write("src/auth/new.py")

    assert not list((project.root / ".git/mdmem/conversations").glob("*/state.json"))


def test_with_a_watcher_a_call_that_is_let_through_imports_nothing_slow(chat, project):
    project.run("watch", "start")
    script = "import sys; before = set(sys.modules); from mdmem.cli.main import main; "
    script += "main(['hook']); print(*set(sys.modules) - before, file=sys.stderr)"
    call = chat.payload("PreToolUse", tool_name="Bash", tool_input={"command": "make > log"})

    done = subprocess.run(
        [sys.executable, "-c", script], input=json.dumps(call), capture_output=True, text=True
    )

    assert (done.returncode, done.stdout) == (0, "") and "mdmem.watch.client" in done.stderr
    assert not {"re", "json", "typing", "mdmem.store"} & set(done.stderr.split())
