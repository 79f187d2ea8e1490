"""Each host's own payloads and output. Cursor's and VS Code's follow their documentation."""

import json
import time

import pytest

from mdmem.capture.transcripts import Turn, read_transcript
from mdmem.hook.delivery import claimed_output
from mdmem.hook.payloads import event_in
from mdmem.hook.responding import respond
from mdmem.state.conversation import Conversation
from tests.live import shop
from tests.live.shop import HINT, NOTICE, PAUSE, RELATED, RULE, counts

REFUSED = "Error: connect ECONNREFUSED 127.0.0.1:5433"


@pytest.fixture
def send(project):
    """Sends one event to each installed entry, and returns all that they print."""
    shop.stock(project)

    def send(entries, payload):
        printed = ""
        for entry in entries.split(", "):
            if event := event_in(payload, entry.split()[0]):
                answer = respond(project.open(), event, time.time() + 60, entry=entry)
                printed += claimed_output(event["host"], payload, answer)
        return printed

    return send


def cursor(project, name, **fields):
    common = {"conversation_id": "c", "cursor_version": "3", "workspace_roots": [str(project.root)]}
    return {**common, "hook_event_name": name, "transcript_path": None, **fields}


def vscode(project, name, **fields):
    return claude(project, name, timestamp="2026-12-25T10:00:00Z", **fields)


def claude(project, name, **fields):
    return {"session_id": "s", "cwd": str(project.root), "hook_event_name": name, **fields}


@pytest.mark.parametrize("entries", ["cursor", "claude", "cursor, claude, cursor user"])
def test_cursor_gets_each_memory_once_whichever_hooks_it_runs(project, send, entries):
    def output(name, **fields):
        return json.loads(send(entries, cursor(project, name, **fields)) or "{}")

    assert counts(output("sessionStart")["additional_context"]) == {"releases": 1, "flaky": 1}
    prompted = output("beforeSubmitPrompt", prompt=f"{RULE}\n\n{RELATED}")
    assert set(prompted) == {"continue", "additional_context"} and prompted["continue"] is True
    assert shop.delivered(prompted["additional_context"]) == ["vitest", NOTICE]
    assert len(list(project.folder.glob("invoices*"))) == 1

    shell = {"tool_name": "Shell", "tool_input": {"command": "make sync"}}
    assert not output("postToolUseFailure", **shell, error_message=REFUSED), "it takes no output"
    result = json.dumps({"exitCode": 1, "stderr": REFUSED})
    assert counts(str(output("postToolUse", **shell, tool_output=result))) == {"tunnel": 1}
    assert not output("afterAgentResponse", text="The tunnel is down.")

    assert not output("preCompact", trigger="auto")
    assert "[releases]" in output("beforeSubmitPrompt", prompt="go on")["additional_context"]


@pytest.mark.parametrize("entries", ["copilot", "claude", "copilot, claude"])
def test_vs_code_gets_one_object_and_is_not_taken_for_claude_code(project, send, entries):
    def output(name, **fields):
        return json.loads(send(entries, vscode(project, name, **fields)))

    def given(name, **fields):
        return counts(output(name, **fields)["hookSpecificOutput"]["additionalContext"])

    assert given("SessionStart", source="new") == {"releases": 1, "flaky": 1}
    assert given("SubagentStart", agent_id="a") == {"releases": 1}
    read = {"tool_name": "read_file", "tool_input": {"filePath": "src/auth/keys.py"}}
    assert given("PostToolUse", **read) == {"sessions": 1}
    run = {"tool_name": "run_in_terminal", "tool_input": {"command": "make sync"}}
    assert given("PostToolUse", **run, tool_response=REFUSED) == {"tunnel": 1}
    assert output("UserPromptSubmit", prompt=RULE)["systemMessage"].count(NOTICE) == 1
    assert event_in(vscode(project, "Stop"), "claude")["host"] == "copilot"


def test_copilot_is_given_the_opening_again_on_resuming_and_nothing_else(project, send):
    prompt = vscode(project, "UserPromptSubmit", prompt=RELATED)
    send("copilot", vscode(project, "SessionStart", source="new"))
    assert "[vitest]" in send("copilot", prompt)

    for _ in range(2):
        assert "[releases]" in send("copilot", vscode(project, "SessionStart", source="resume"))
        assert not send("copilot", prompt)


def test_a_second_entry_does_not_deal_out_further_memories(project, send):
    for number in range(12):
        project.write(f"rule-{number}", f"Service{number} owns table t{number}.", pinned="true")
    opening = claude(project, "SessionStart", source="startup")

    assert send("claude", opening)
    assert not send("claude user", opening)
    assert send("claude", opening), "the same entry again is a new event"


def test_one_entry_answers_however_soon_an_event_recurs(store, monkeypatch):
    def answers(entry, when):
        monkeypatch.setattr(time, "time", lambda: when)
        return Conversation(store.locations, f"gap {gap}", "claude").is_first_hook("go on", entry)

    for gap in range(1, 20):
        calls = [("project", 100), ("user", 101), ("project", 100 + gap), ("user", 101 + gap)]
        assert [answers(*call) for call in calls] == [True, False, True, False], gap


@pytest.mark.parametrize(
    ("host", "name", "result", "failed"),
    [
        ("claude", "PostToolUse", {"tool_response": {"stdout": REFUSED, "interrupted": 0}}, False),
        ("claude", "PostToolUseFailure", {"error": f"Exit code 1\n{REFUSED}"}, True),
        ("codex", "PostToolUse", {"tool_response": REFUSED}, None),
        ("gemini", "AfterTool", {"tool_response": {"llmContent": REFUSED}}, False),
        (
            "gemini",
            "AfterTool",
            {"tool_response": {"llmContent": f"{REFUSED}\nExit Code: 2"}},
            True,
        ),
        ("opencode", "PostToolUse", {"tool_response": {"output": REFUSED, "exit_code": 0}}, False),
    ],
)
def test_output_brings_a_memory_unless_the_command_passed(
    project, send, host, name, result, failed
):
    payload = claude(project, name, tool_name="Bash", tool_input={"command": "sync"}, **result)

    assert event_in(payload, host)["failed"] is failed
    assert counts(send(host, payload)) == ({} if failed is False else {"tunnel": 1})


def test_an_error_counts_where_a_pipe_hides_the_exit_status(project, send):
    tool = {"tool_name": "Bash", "tool_input": {"command": "make 2>&1 | tail -5"}}
    result = {"stdout": f"building\n{REFUSED}\ndone", "interrupted": False}
    payload = claude(project, "PostToolUse", **tool, tool_response=result)

    assert event_in(payload, "claude")["failed"] is None
    assert counts(send("claude", payload)) == {"tunnel": 1}


def test_codex_has_the_exit_status_only_in_its_transcript(project, send):
    def record(id, status):
        item = {"type": "CommandExecution", "id": id, "command": ['"status":"x'], "status": status}
        return json.dumps({"payload": {"item": item}}, separators=(",", ":")) + "\n"

    transcript = project.write_file("rollout", record("a", "failed") + record("b", "completed"))

    def call(id, command="make"):
        tool = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": id}
        fields = {"tool_response": REFUSED, "transcript_path": str(transcript)}
        return claude(project, "PostToolUse", **tool, **fields)

    assert [event_in(call(id), "codex")["failed"] for id in "abc"] == [True, False, None]
    assert not send("codex", call("c", "cat notes.txt")), "a file may quote an error"


@pytest.mark.parametrize("share_before", [0, 0.5, 1])
def test_an_error_is_found_in_a_megabyte_of_output(project, send, share_before):
    lines = [f"compiled module {number:06} in a moment" for number in range(30_000)]
    lines.insert(int(share_before * len(lines)), REFUSED)
    tool = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    payload = claude(project, "PostToolUseFailure", **tool, error="\n".join(lines))

    assert len(json.dumps(event_in(payload, "claude"))) < 10_000, "the watcher gets only a little"
    assert counts(send("claude", payload)) == {"tunnel": 1}


@pytest.mark.parametrize("tool_input", [None, "ls", {"command": 7}, {"command": "cat '\0\ud83d"}])
@pytest.mark.parametrize("result", [None, [1], {"stdout": 1}, '{"exitCode"'])
def test_odd_shell_calls_give_nothing(project, tool_input, result):
    tool = {"tool_name": "Bash", "tool_input": tool_input, "tool_response": result}
    if event := event_in(claude(project, "PostToolUse", **tool), "claude"):
        assert not respond(project.open(), event, time.time() + 60)["blocks"]


def test_a_command_that_passes_after_failing_gets_a_hint(project, send):
    tool = {"tool_name": "Bash", "tool_input": {"command": "make test"}}
    for _ in range(3):
        assert not send(
            "claude", claude(project, "PostToolUseFailure", **tool, error="Exit code 1")
        )

    passed = claude(project, "PostToolUse", **tool, tool_response={"interrupted": False})

    assert "`remember`" in send("claude", passed)


def test_a_hint_follows_the_block_and_is_for_the_agent_alone(project, send):
    prompt = claude(project, "UserPromptSubmit", prompt=f"{shop.CORRECTION} {RELATED}")

    output = json.loads(send("claude", prompt))

    block, _, hint = output.pop("hookSpecificOutput")["additionalContext"].rpartition("\n")
    assert block.endswith("</mdmem-memories>") and HINT in hint and not output


def test_what_hooks_gave_is_recent_but_a_private_span_is_nowhere(project, send):
    prompt = f"{RELATED} <private>{shop.RELATED_IN_CHINESE} zanzibar</private>"

    assert counts(send("codex", claude(project, "UserPromptSubmit", prompt=prompt))) == {
        "vitest": 1
    }

    assert [(each.memory.id, each.host) for each in project.open().recent()] == [
        ("vitest", "codex")
    ]
    kept = [
        path.read_bytes() for path in (project.root / ".git/mdmem").rglob("*") if path.is_file()
    ]
    assert not any(b"zanzibar" in content for content in kept)


def test_a_file_name_cannot_forge_a_line_of_a_notice(project, send):
    project.write("old\nmdmem: forged", "Invoices are numbered per tenant.")

    notice = json.loads(send("claude", claude(project, "UserPromptSubmit", prompt=RULE)))

    assert "forged" in notice["systemMessage"] and "\nmdmem: forged" not in notice["systemMessage"]


def test_gemini_hands_a_subagent_the_pins_in_its_task_and_keeps_the_parents_memories(project, send):
    delegate = {"tool_name": "invoke_agent", "tool_input": {"agent_name": "a", "prompt": "Look."}}
    read = {"tool_name": "read_file", "tool_input": {"file_path": "src/auth/keys.py"}}

    output = json.loads(send("gemini", claude(project, "BeforeTool", **delegate)))

    changed = output.pop("hookSpecificOutput")["tool_input"]
    task = changed.pop("prompt")
    assert changed == {"agent_name": "a"}
    assert task.startswith("Look.\n\n") and counts(task) == {"releases": 1} and not output
    assert counts(send("gemini", claude(project, "AfterTool", **read))) == {"sessions": 1}
    assert not send("gemini", claude(project, "AfterTool", **delegate))
    assert counts(send("gemini", claude(project, "AfterTool", **read))) == {"sessions": 1}
    assert not send("gemini", claude(project, "BeforeTool", **read))


PUSH = {"command": "git push"}


@pytest.mark.parametrize("entries", ["cursor", "claude", "cursor, claude, cursor user"])
def test_cursor_is_told_to_deny_once_and_never_to_allow(project, send, entries):
    call = cursor(project, "preToolUse", tool_name="Shell", tool_input=PUSH)

    held = json.loads(send(entries, call))

    assert held["permission"] == "deny" and shop.delivered(held["agent_message"]) == ["push", PAUSE]
    assert not send(entries, call)


@pytest.mark.parametrize("entries", ["copilot", "claude", "copilot, claude"])
@pytest.mark.parametrize(
    ("tool", "tool_input", "id"),
    [
        ("run_in_terminal", PUSH, "push"),
        ("editFiles", {"files": ["README.md", "db/a.sql"]}, "schema"),
        (
            "multi_replace_string_in_file",
            {"replacements": [{"filePath": "README.md"}, {"filePath": "db/a.sql"}]},
            "schema",
        ),
    ],
)
def test_vs_code_is_told_to_deny_once(project, send, entries, tool, tool_input, id):
    read = {"tool_name": "read_file", "tool_input": {"filePath": "db/a.sql"}}
    assert not send(entries, vscode(project, "PreToolUse", **read)), "it ignores matchers"
    call = vscode(project, "PreToolUse", tool_name=tool, tool_input=tool_input)

    held = json.loads(send(entries, call))["hookSpecificOutput"]

    assert held["permissionDecision"] == "deny"
    assert shop.delivered(held["permissionDecisionReason"]) == [id, PAUSE]
    assert not send(entries, call)


@pytest.mark.parametrize(
    ("host", "name", "key"),
    [
        ("gemini", "BeforeTool", "dir_path"),
        ("opencode", "PreToolUse", "workdir"),
        ("cursor", "preToolUse", "working_directory"),
    ],
)
def test_a_command_writes_in_the_folder_that_its_tool_names(project, send, host, name, key):
    project.write_file("db/it's/.keep", "")
    call = {"tool_name": "Bash", "tool_input": {"command": "touch a.sql", key: "db/it's"}}

    assert "[schema]" in send(host, claude(project, name, **call))


@pytest.mark.parametrize(("event", "tool"), [(claude, "Agent"), (vscode, "runSubagent")])
def test_a_task_brings_its_memories_once_and_no_decision(project, send, event, tool):
    def task(prompt, entries="claude, claude user"):
        call = {"tool_name": tool, "tool_input": {"description": "Look", "prompt": prompt}}
        return send(entries, event(project, "PreToolUse", **call))

    def start(agent):
        return set(counts(send("claude", event(project, "SubagentStart", agent_id=agent))))

    def is_held(agent):
        call = {"tool_name": "Bash", "tool_input": PUSH, "agent_id": agent}
        return bool(send("claude", event(project, "PreToolUse", **call)))

    about_pushing = "Find out whether we may push without permission."
    assert "[push]" in send("claude", event(project, "UserPromptSubmit", prompt=about_pushing))
    output = json.loads(task(about_pushing))["hookSpecificOutput"]
    changed = output.pop("updatedInput")
    assert output == {"hookEventName": "PreToolUse"} and changed["description"] == "Look"
    assert changed["prompt"].startswith(about_pushing) and counts(changed["prompt"]) == {"push": 1}
    assert not task(changed["prompt"], "copilot"), "another hook may be sent the changed task"
    assert start("a") == {"releases"} and not is_held("a")

    # Two tasks at once: neither sub-agent is taken to have what only the other was given.
    assert "[push]" in task(f"{about_pushing} Quickly.") and not task("Have a look.")
    assert start("b") and start("c") and is_held("b") and is_held("c")


def test_a_task_is_not_taken_for_the_users_words(project, send):
    call = {"tool_name": "Agent", "tool_input": {"prompt": RULE}}

    assert NOTICE not in send("claude", claude(project, "PreToolUse", **call))
    assert not [memory for memory in project.open().list() if "tenant" in memory.text]


def test_cursors_transcript_is_read(project):
    asked = "<timestamp>Monday</timestamp>\n<user_query>\nRound the totals.\n</user_query>"
    edit = {"type": "tool_use", "name": "StrReplace", "input": {"path": "src/cart.py"}}
    records = [
        {"role": "user", "message": {"content": [{"type": "text", "text": asked}]}},
        {"role": "assistant", "message": {"content": [{"type": "text", "text": "Done."}, edit]}},
        {"type": "turn_ended", "status": "success"},
    ]
    file = project.write_file("chat.jsonl", "\n".join(map(json.dumps, records)))

    assert read_transcript(file).turns == [
        Turn("user", "Round the totals."),
        Turn("assistant", "Done.", ("src/cart.py",)),
    ]
