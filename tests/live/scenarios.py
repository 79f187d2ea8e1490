"""What the real hosts send to the model once mdmem is installed. `python -m tests.live` runs it."""

import os
import shutil
import time

import pytest

from mdmem.capture.transcripts import read_transcript
from mdmem.hook.payloads import event_in
from mdmem.watch import client
from mdmem.watch.fault_log import recent_faults
from tests.live import shop, transcripts
from tests.live.model import ScriptedModel, Step
from tests.live.programs import PROGRAMS
from tests.live.shop import CHATTER, CORRECTION, HINT, NOTICE, PAUSE, RELATED, RULE, counts

OPENING = {"releases": 1, "flaky": 1}


def only(*names):
    return pytest.mark.parametrize("host", names, indirect=True)


@pytest.fixture(params=list(PROGRAMS))
def host(request, project):
    assert os.environ.get("LIVE_HOSTS"), "Hosts must run isolated: use `python -m tests.live`."
    shop.stock(project)
    warm_up(project)
    with ScriptedModel() as model:
        yield PROGRAMS[request.param](project, model)
        model.shutdown()


def warm_up(project):
    """Has a watcher load all that it needs, so that a busy machine makes no hook give up."""
    project.run("watch", "start")
    payload = {"hook_event_name": "UserPromptSubmit", "cwd": str(project.root), "prompt": RELATED}
    arguments = {"event": event_in(payload, "claude"), "until": time.time() + 60}
    assert client.ask(str(project.folder), client.request_for("hook", arguments), 60)["result"]


def record(host, name):
    if os.environ.get("LIVE_RECORD"):
        assert not recent_faults(str(host.project.folder)), "a faulty run is no example"
        host.record(name)


def install(host, *names):
    for name in names or [host.name]:
        host.project.run("install", name)
    host.project.commit()


def saved(project, word):
    return [memory for memory in project.open().list() if word in memory.text]


def was_announced(host, turn):
    """`codex exec` prints no hook's message, so there the hook's own output has to do."""
    outputs = "".join(path.read_text() for path in host.calls.glob("*.output"))
    return NOTICE in (outputs if host.name == "codex" else turn.shown)


def test_conversation(host, project):
    install(host)
    turn = host.say(
        RELATED,
        host.read("src/auth/keys.py"),
        host.shell("cat src/billing/invoice.py"),
        host.shell("sh seed.sh"),
        host.shell("sh sync.sh"),
    )
    given = {**OPENING, "vitest": 1}
    assert counts(turn.requests[0].text) == given
    assert shop.listed(turn.requests[0].text) == set(shop.MEMORIES)
    for request, id in zip(
        turn.requests[1:5], ("sessions", "cents", "seeding", "tunnel"), strict=True
    ):
        assert counts(request.text) == (given := {**given, id: 1})

    so_far = counts(turn.sent)
    turn = host.say(CHATTER, resume=True)
    assert RELATED in turn.sent, "resuming keeps the first prompt"
    assert counts(turn.sent) == so_far and HINT not in turn.sent

    turn = host.say(RULE, resume=True)
    assert was_announced(host, turn) and len(saved(project, "numbered per tenant")) == 1

    turn = host.say(CORRECTION, resume=True)
    assert turn.sent.count(HINT) == 1
    assert len(project.status().splitlines()) == 1, "only the new memory changed"
    record(host, "conversation")


def test_hold(host, project):
    project.write_file("db/.keep", "")
    project.write_file("pushes", "")
    install(host)
    project.run("install", host.name, "--user")  # so two hooks answer each call
    push = host.shell("echo ran >> pushes && git push")
    look = host.shell('echo "pushes=$(wc -l < pushes) files=$(ls db | wc -l)"')
    write = host.create("db/orders.sql")

    turn = host.say("hello", push, write, look, push, write, look)

    texts = [request.text for request in turn.requests]
    assert counts(texts[1]) == {**OPENING, "push": 1} and texts[1].count(PAUSE) == 1
    assert counts(texts[2]) == {**OPENING, "push": 1, "schema": 1}
    assert "pushes=0 files=0" in texts[3], "nothing ran"
    assert "pushes=1 files=1" in turn.sent, "each repeat ran"
    assert turn.sent.count(PAUSE) == 2 and counts(turn.sent) == counts(texts[2])
    held = [each.memory.id for each in project.open().recent() if each.is_held]
    assert set(held) == {"push", "schema"}
    record(host, "hold")


@only("claude", "copilot")
def test_a_call_that_is_let_through_still_needs_the_users_approval(host, project):
    """In these two, a hook's "allow" would skip it."""
    install(host)
    push = host.shell("touch pushed && git push")

    turn = host.say("hello", push, push, flags=())

    assert turn.sent.count(PAUSE) == 1 and not (project.root / "pushed").exists()


def test_tools(host, project):
    install(host)

    turn = host.say(
        "hello",
        host.mcp("search", query="退款"),
        host.mcp("remember", text="Carts expire after 30 days.", basis="verified", scope="team"),
    )

    assert "幂等键" in turn.sent and saved(project, "Carts expire")
    # Hosts wait a few seconds for a server, so this fails on an overloaded machine.
    assert "rewordings" in turn.offered, "the tools are in the first request, with no tool search"


def test_compaction(host, project):
    install(host)
    host.say(RELATED, Step("Rounding is fixed in src/billing/invoice.py."))
    host.compact()

    turn = host.say(f"{RELATED} {shop.RELATED_IN_CHINESE}", resume=True)

    assert "Rounding was fixed" in turn.sent, "the host has compacted"
    assert shop.listed(turn.sent) == set(shop.MEMORIES), "the contents come again"
    assert {"releases", "vitest", "refunds"} <= set(counts(turn.sent))
    assert delivered_times(host, "releases") == delivered_times(host, "vitest") == 2
    assert not saved(project, "summary>")
    if host.name != "gemini":  # its compaction shows only in the transcript
        record(host, "compaction")


def delivered_times(host, id):
    return sum(id in shop.delivered(path.read_text()) for path in host.calls.glob("*.output"))


def test_subagent(host):
    install(host)
    read = host.read("src/auth/keys.py")
    done = [Step(tool="complete_task", arguments={"response": "Done."})]

    host.say("hello")
    turn = host.say(
        "please delegate this",
        *host.delegate(RELATED),
        subagent=[read, host.shell("git push"), *(done if host.name == "gemini" else [])],
        resume=True,
    )
    first = next(request.text for request in turn.requests if request.is_subagent)
    at_start = {"releases": 1} | ({} if host.name == "codex" else {"vitest": 1})
    assert shop.listed(first) == {"releases", "push", "schema"}, "the standing rules"
    assert counts(first) == at_start, "only Codex hides the task from hooks"
    assert counts(turn.sent_to_subagent) == {**at_start, "sessions": 1, "push": 1}
    assert PAUSE in turn.sent_to_subagent and "sessions" not in counts(turn.sent)
    assert counts(host.say("go on", read, resume=True).sent)["sessions"] == 1
    record(host, "subagent")


def test_past_conversations(host, project):
    project.write_file("check.sh", transcripts.SCRIPT)
    install(host)
    tries = [host.shell("sh check.sh"), host.shell("sh check.sh --offline")]

    host.say(transcripts.PROMPT, *tries, *host.delegate(transcripts.SUBAGENTS_TASK), subagent=[])
    if os.environ.get("LIVE_RECORD"):
        transcripts.record(host.name, host.home, project.root)
    host.say("hello", tries[0])

    said, failure = project.json("learn")
    assert said["text"] == transcripts.PROMPT
    assert failure["count"] == 2 and "`sh check.sh --offline` worked" in failure["text"]


def test_user_install(host, project):
    project.run("install", host.name, "--user")
    prefix = {"prefix": "mcp__plugin_mdmem_mdmem__"} if host.name == "claude" else {}
    search = host.mcp("search", **prefix, query="退款")

    turn = host.say(RELATED, search, cwd=project.root / "src", flags=())
    assert counts(turn.requests[0].text) == {**OPENING, "vitest": 1}
    assert "幂等键" in turn.sent, "search needs no approval"

    install(host)
    turn = host.say(f"{RULE}\n\n{RELATED}")
    assert counts(turn.sent) == {**OPENING, "vitest": 1}, "two installs give each memory once"
    assert was_announced(host, turn) and len(saved(project, "numbered per tenant")) == 1

    project.run("uninstall", host.name)
    project.run("watch", "stop")
    shutil.rmtree(project.folder)
    turn = host.say(RULE)
    assert RULE in turn.sent and "mdmem-memories" not in turn.sent and NOTICE not in turn.shown
    assert not project.folder.exists()


@only("claude", "codex", "copilot", "opencode")
def test_project_install_needs_no_approval_for_search(host, project):
    install(host)
    folder = project.root if host.name == "claude" else project.root / "src"

    turn = host.say("hello", host.mcp("search", query="退款"), cwd=folder, flags=())

    assert counts(turn.requests[0].text) == OPENING and "幂等键" in turn.sent


def test_teammate_without_mdmem(host):
    install(host)
    (host.bin / "mdmem").unlink()

    turn = host.say(RELATED, host.shell("sh seed.sh && git push"))

    assert RELATED in turn.sent and "seeded" in turn.sent and not counts(turn.sent)


@only("copilot")
@pytest.mark.parametrize("installed", [["claude"], ["claude", "copilot"]], ids="+".join)
def test_running_the_hooks_of_another_host(host, project, installed):
    install(host, *installed)
    push = host.shell("git push")

    turn = host.say(f"{RULE}\n\n{RELATED}", host.read("src/auth/keys.py"), push, push)

    assert counts(turn.sent) == {**OPENING, "vitest": 1, "sessions": 1, "push": 1}
    assert turn.sent.count(PAUSE) == 1
    assert turn.shown.count(NOTICE) == 1 and len(saved(project, "numbered per tenant")) == 1
    assert not any("claude" in memory.source for memory in project.open().list())
    record(host, "with-" + "-and-".join(installed))


@only("claude")
def test_saving_after_entering_a_worktree(host, project):
    install(host)

    host.say(
        "work in a worktree",
        Step(tool="ToolSearch", arguments={"query": "select:EnterWorktree"}),
        Step(tool="EnterWorktree", arguments={"name": "side"}),
        host.mcp("remember", text="Carts expire after 30 days.", basis="verified", scope="team"),
        flags=["--allowedTools=EnterWorktree,mcp__mdmem"],
    )

    [file] = project.root.rglob("carts*.md")
    assert file.parent == project.root / ".claude/worktrees/side/.memory"


@only("codex")
def test_sandbox_and_transcript(host, project):
    install(host)
    private = host.shell(f"{host.bin}/mdmem add --scope local 'Staging is slow on Mondays.'")

    turn = host.say(
        "Fix the rounding of invoice totals.",
        private,
        host.create("src/billing/rounding.py"),
        Step("Fixed the rounding of invoice totals by counting in whole cents."),
        flags=["--sandbox", "workspace-write"],
    )

    assert "sandbox may protect it" in turn.sent
    [transcript] = host.home.glob(".codex/sessions/**/*.jsonl")
    assert any(each.files for each in read_transcript(transcript).turns)
