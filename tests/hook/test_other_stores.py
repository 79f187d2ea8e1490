"""A file in another repository or worktree is served by the store that is there."""

import json
import os

import pytest

from mdmem.files import discovery
from tests.hook.chat import Chat
from tests.support import Project


@pytest.fixture
def other(tmp_path):
    other = Project.create(tmp_path / "other")
    other.write("auth", "Sessions are signed with new keys.", type="convention", paths="src/auth/")
    other.write("push", "Never push without permission.", type="feedback")
    other.write_file("src/auth/keys.py", "")
    other.commit()
    return other


def test_a_file_of_another_repository_brings_its_memories_once(project, other):
    project.write("own", "Logins are rate limited.", paths="src/auth/")
    chat = Chat(project)

    context = chat.read("../other/src/auth/keys.py").context

    assert "[auth]" in context and "[own]" not in context and str(other.folder) in context
    assert not chat.read(str(other.root / "src/auth/keys.py"))
    assert other.status() == ""
    chat.compact()
    both = chat.run("cp ../other/src/auth/keys.py src/auth/ && cat ../other/src/auth/*.py").context
    assert "[auth]" in both and "[own]" in both


@pytest.mark.parametrize(
    ("command", "id"),
    [
        ("cd ../other && git push", "push"),
        ("git -C ../other push", "push"),
        ("sed -i s/a/b/ ../other/src/auth/keys.py && git push", "auth"),
        ("cat ../other/src/auth/keys.py && git push", None),
    ],
)
def test_its_rules_hold_what_is_done_there(project, other, command, id):
    chat = Chat(project)

    reason = chat.about_to_run(command).reason

    assert [each for each in ("auth", "push") if f"[{each}]" in reason] == ([id] if id else [])
    assert not chat.about_to_run(command)


@pytest.mark.parametrize("place", ["../side", ".claude/worktrees/side"])
def test_a_worktree_is_served_by_its_own_branch(other, place):
    other.git("worktree", "add", "-q", place)
    side = Project((other.root / place).resolve())
    side.write("auth", "Sessions are signed by the gateway.", paths="src/auth/")

    context = Chat(other).read(str(side.root / "src/auth/keys.py")).context

    assert "by the gateway" in context and "new keys" not in context and "[push]" not in context


def test_an_agent_above_its_projects_is_served(other):
    other.run("watch", "start")
    call = {"tool_name": "Bash", "tool_input": {"command": "cd other && git push"}}
    sent = Chat(other).payload("PreToolUse", **call, cwd=str(other.root.parent))

    assert "[push]" in other.run("hook", input=json.dumps(sent), cwd=other.root.parent).stdout


def test_a_link_in_the_repository_does_not_lead_to_another_store(project, other):
    os.symlink(other.root, project.root / "vendor")

    assert not Chat(project).read("vendor/src/auth/keys.py")


def test_another_users_store_is_not_used(project, other, monkeypatch):
    owner_of = discovery.owner_of
    monkeypatch.setattr(
        discovery, "owner_of", lambda path: 4242 if str(other.root) in str(path) else owner_of(path)
    )

    assert not Chat(project).read("../other/src/auth/keys.py")
