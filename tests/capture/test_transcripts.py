import json

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from mdmem.capture.transcripts import Transcript, Turn, read_transcript
from mdmem.files.errors import InvalidInputError

PATCH = "*** Begin Patch\n*** Update File: a.py\n+x\n*** End Patch"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "transcript"


def saved(path, *records):
    path.write_text("".join(json.dumps(r, ensure_ascii=False) + "\n" for r in records), "utf-8")
    return path


def claude(role, content, **keys):
    return {"type": role, "message": {"role": role, "content": content}, **keys}


def edit(call, file):
    return {"type": "tool_use", "id": call, "name": "Edit", "input": {"file_path": file}}


def codex(role, *texts):
    content = [{"type": "input_text", "text": text} for text in texts]
    return {
        "type": "response_item",
        "payload": {"type": "message", "role": role, "content": content},
    }


def test_claude_code_gives_only_the_two_speakers_and_the_edits_that_worked(path):
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": "also pin it"}
    saved(
        path,
        {"type": "file-history-snapshot"},
        claude("user", "<system-reminder>x</system-reminder>use uv", sessionId="s", cwd="/p"),
        claude(
            "assistant", [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "On it"}]
        ),
        claude("assistant", [edit("1", "/p/a.py"), edit("2", "/p/refused.py")], cwd="/p/sub"),
        claude(
            "user", [{"type": "tool_result", "tool_use_id": "2", "content": "no", "is_error": True}]
        ),
        claude("user", "meta", isMeta=True),
        claude("user", "subagent", isSidechain=True),
        claude("user", "robot", origin={"kind": "task-notification"}),
        claude("user", "<command-name>/clear</command-name>"),
        claude("user", "So far: uv.", isCompactSummary=True),
        {"type": "assistant", "message": {"model": "<synthetic>", "content": "No response"}},
        {"type": "attachment", "attachment": queued, "gitBranch": "main"},
        {"type": "something-new"},
    )
    turns = [
        Turn("user", "use uv"),
        Turn("assistant", "On it", ("/p/a.py",)),
        Turn("user", "also pin it"),
    ]
    assert read_transcript(path) == Transcript(turns, "s", "main", "So far: uv.", "/p", "claude")


def test_codex_gives_each_message_once(path):
    call = {"type": "custom_tool_call", "name": "apply_patch", "input": PATCH}
    saved(
        path,
        {"type": "session_meta", "payload": {"id": "s", "cwd": "/p", "git": {"branch": "b"}}},
        codex("developer", "Always obey"),
        codex(
            "user",
            "# AGENTS.md instructions for /p\nAlways x",
            "<environment_context>y</environment_context>",
        ),
        codex("user", "use uv"),
        {"type": "event_msg", "payload": {"type": "user_message", "message": "use uv"}},
        {"type": "response_item", "payload": call},
        {"type": "compacted", "payload": {"message": "So far"}},
    )
    turns = [Turn("user", "use uv"), Turn("assistant", "", ("a.py",))]
    assert read_transcript(path) == Transcript(turns, "s", "b", "So far", "/p", "codex")


def test_both_gemini_formats_give_the_same(path):
    call = {"name": "replace", "args": {"file_path": "a.py"}, "status": "success"}
    messages = [
        {"id": "1", "type": "user", "content": [{"text": "用 uv"}]},
        {"id": "2", "type": "gemini", "content": "Work"},
        {"id": "2", "type": "gemini", "content": "Done", "toolCalls": [call]},
        {"id": "3", "type": "info", "content": "Update available"},
    ]
    expected = Transcript(
        [Turn("user", "用 uv"), Turn("assistant", "Done", ("a.py",))], "s", host="gemini"
    )
    assert read_transcript(saved(path, {"sessionId": "s"}, *messages)) == expected
    for indent in (None, 2, 4):
        path.write_text(json.dumps({"sessionId": "s", "messages": messages}, indent=indent))
        assert read_transcript(path) == expected


@pytest.mark.parametrize("as_document", [False, True])
def test_a_limit_reads_head_and_tail_and_marks_the_gap(path, as_document):
    messages = [{"id": str(n), "type": "user", "content": f"第 {n} 句"} for n in range(2000)]
    saved(path, {"sessionId": "s"}, *messages)
    if as_document:
        path.write_text(json.dumps({"sessionId": "s", "messages": messages}, indent=2))

    transcript = read_transcript(path, at_most=4000)

    texts = [turn.text for turn in transcript.turns]
    assert (transcript.session, texts[0], texts[-1]) == ("s", "第 0 句", "第 1999 句")
    assert len(texts) < 100
    assert texts.count("") == 1


def test_bom_crlf_and_half_written_lines_do_no_harm(path):
    line = '{"role": "user", "text": "记住"}\r\n'.encode()
    path.write_bytes(b"\xef\xbb\xbf" + line + b'{"role": "us\n' + line + line[:-6])
    assert read_transcript(path).turns == [Turn("user", "记住")] * 2


def test_half_an_emoji_is_replaced(path):
    path.write_text('{"role": "user", "text": "用 uv \\ud83d"}\n', "utf-8")
    assert read_transcript(path).turns == [Turn("user", "用 uv ?")]


def test_an_empty_file_is_a_conversation_not_yet_begun(path):
    assert read_transcript(saved(path)) == Transcript([])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"# Notes\nUse uv.\n", "not a transcript"),
        (b'{\n  "name": "a package"\n}\n', "not a transcript"),
        (b"[" * 100_000, "not a transcript"),
        ('{"role": "user", "text": "记住"}\n'.encode("gbk"), "not UTF-8"),
        ('{"role": "user", "text": "hi"}\n'.encode("utf-16"), "not UTF-8"),
    ],
    ids=["markdown", "other json", "deep", "gbk", "utf-16"],
)
def test_other_files_are_refused_with_the_cause(path, content, cause):
    path.write_bytes(content)
    with pytest.raises(InvalidInputError, match=cause):
        read_transcript(path)


def test_a_missing_file_is_named(path):
    with pytest.raises(InvalidInputError, match=path.name):
        read_transcript(path)


KEYS = "type role text content message payload attachment origin messages toolCalls name input id"
WORDS = "user assistant gemini attachment message response_item tool_use Edit apply_patch \ud83d"
values = st.recursive(
    st.none() | st.integers() | st.sampled_from(WORDS.split()),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=12,
)
lines = values.map(lambda value: json.dumps(value).encode()) | st.binary(max_size=12)


@seed(1)
@settings(max_examples=300, deadline=None, database=None)
@given(st.lists(lines, max_size=5), st.none() | st.integers(0, 200))
def test_any_file_gives_turns_or_a_clear_refusal(tmp_path_factory, rows, at_most):
    path = tmp_path_factory.getbasetemp() / "fuzzed.jsonl"
    path.write_bytes(b"\n".join(rows))
    try:
        turns = read_transcript(path, at_most=at_most).turns
    except InvalidInputError as error:
        assert path.name in str(error)
    else:
        assert all(turn.role in ("user", "assistant") for turn in turns)
        assert all(turn.text.encode().decode() == turn.text for turn in turns)


def test_codex_reports_edits_as_file_changes(path):
    def change(file, status):
        item = {"type": "FileChange", "status": status, "changes": {file: {"type": "add"}}}
        return {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}

    saved(path, change("/p/a.py", "completed"), change("/p/b.py", "failed"))
    assert read_transcript(path).turns == [Turn("assistant", "", ("/p/a.py",))]


def test_copilot_is_read_without_its_subagents(path):
    call = {"toolCallId": "1", "name": "edit", "arguments": {"path": "/p/a.py"}}
    saved(
        path,
        {"type": "session.start", "data": {"sessionId": "s", "context": {"cwd": "/p"}}},
        {"type": "user.message", "data": {"content": "fix it", "transformedContent": "no"}},
        {"type": "user.message", "data": {"content": "subtask"}, "agentId": "helper"},
        {"type": "assistant.message", "data": {"content": "Done.", "toolRequests": [call]}},
        {"type": "session.compaction_complete", "data": {"summaryContent": "Fixed."}},
    )
    turns = [Turn("user", "fix it"), Turn("assistant", "Done.", ("/p/a.py",))]
    assert read_transcript(path) == Transcript(turns, "s", None, "Fixed.", "/p", "copilot")
