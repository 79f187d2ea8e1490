import json

from mdmem.capture.summary import (
    LONGEST_SUMMARY,
    SummaryProgress,
    advance,
    summary_text,
)
from mdmem.capture.transcripts import Turn

WORK = [
    Turn("user", "hi"),
    Turn("assistant", "Hello! What shall we work on?"),
    Turn("user", "Fix the crash in the CSV export\n```\nKeyError: 'id'\n```"),
    Turn("assistant", "Let me look. I opened the file.", ("export.py",)),
    Turn(
        "assistant",
        "The crash was caused by rows with no id. I added a default.\n"
        "```py\nfixed = True\n```\nWe might use Redis now.\n\n"
        "Next steps:\n- Cover the Excel export with a test",
    ),
]


def summary_of(turns):
    return summary_text(advance(SummaryProgress(), turns))


def test_work_is_summarised_without_chatter_code_or_guesses():
    assert summary_of(WORK) == (
        "Goal: Fix the crash in the CSV export.\n"
        "Conclusions: The crash was caused by rows with no id. I added a default.\n"
        "Files changed: export.py\n"
        "Left to do: Cover the Excel export with a test."
    )


def test_a_chinese_conversation_gets_chinese_labels():
    turns = [
        Turn("user", "修复导出的乱码"),
        Turn("assistant", "原因是缺少 BOM。建议换成 xlsx。还没补测试。", ("导出.py",)),
    ]
    assert summary_of(turns) == (
        "目标：修复导出的乱码。\n结论：原因是缺少 BOM。\n改动的文件：导出.py\n待办：还没补测试。"
    )


def test_chatter_and_one_question_leave_no_summary():
    answer = Turn("assistant", "It fails because the port is taken. " * 40)
    assert summary_of(WORK[:2]) is None
    assert summary_of([Turn("user", "Why does the server not start?"), answer]) is None


def test_a_long_investigation_counts_as_work():
    turns = []
    for part in ("parser", "cache", "writer"):
        turns.append(Turn("user", f"Profile the {part} under load"))
        turns.append(Turn("assistant", f"The {part} is slow because it copies each row. " * 6))
    assert "The writer is slow because it copies each row." in summary_of(turns)


def test_turns_given_again_or_in_steps_come_to_the_same_even_through_json():
    whole = advance(SummaryProgress(), WORK)
    stored = SummaryProgress(
        **json.loads(json.dumps(advance(SummaryProgress(), WORK[:2])._asdict()))
    )
    ways = [advance(stored, WORK[2:]), advance(stored, WORK), advance(whole, WORK)]
    assert {json.dumps(progress) for progress in ways} == {json.dumps(whole)}


def test_the_models_own_summary_is_preferred():
    final = Turn("assistant", "I edited things.\n\n## Summary\n- Exports skip rows with no id")
    assert "Conclusions: Exports skip rows with no id.\n" in summary_of([*WORK, final])


def test_a_compaction_summary_is_preferred():
    compaction = (
        "This session is being continued from a previous conversation.\n"
        "1. Primary Request and Intent:\n   The user wants exports that work.\n"
        "5. Problem Solving:\n   Empty ids broke the writer.\n"
        "7. Pending Tasks:\n   - Release the fix"
    )
    progress = advance(advance(SummaryProgress(), WORK), [], compaction)
    assert "Conclusions: Empty ids broke the writer." in summary_text(progress)
    assert summary_text(progress).endswith("Left to do: Release the fix.")
    assert advance(progress, WORK, compaction) == progress


def test_the_tags_of_a_compaction_summary_are_left_out():
    progress = advance(SummaryProgress(), WORK[:4], "<summary>Rounding was fixed.</summary>")
    assert "Conclusions: Rounding was fixed.\n" in summary_text(progress)


def test_narration_and_routine_leave_no_summary():
    reply = "Now I understand the issue. Let me check the file. All 12 tests pass now. " * 9
    turns = [Turn("user", "Why does the export fail?"), Turn("assistant", reply)]
    turns += [Turn("user", "And what about the import?"), Turn("assistant", f"I see. {reply}")]
    assert summary_of(turns) is None


def test_a_pasted_plan_is_named_by_its_title():
    plan = "Implement the following plan:\n\n# Tree view for the context tab\n\n## Context"
    turns = [Turn("user", plan), Turn("assistant", "", ("tree.ts",))]
    assert summary_of(turns).startswith("Goal: Tree view for the context tab.\n")


def test_no_credential_is_kept():
    token = "ghp" + "_" + "aB3dE5fG7h" * 3 + "K9mN2p"
    turns = [
        Turn("user", f"Fix the release job. Use {token} for it. TODO: rotate {token} soon"),
        Turn("assistant", f"I added {token} to CI. The job passes now.", ("ci.yml", token)),
    ]
    progress = advance(SummaryProgress(), turns, f"We stored {token} in CI.")
    assert token not in json.dumps(progress)
    assert "Fix the release job." in summary_text(progress)


def test_a_summary_stays_short():
    files = tuple(f"src/module_{number}.py" for number in range(60))
    words = "the long word " * 20
    reply = f"I changed {words}. The rest still needs {words}."
    text = summary_of([Turn("user", f"Rename {words}"), Turn("assistant", reply, files)])
    assert len(text) <= LONGEST_SUMMARY
    assert len(text.splitlines()) == 4
    assert "(+53)" in text
