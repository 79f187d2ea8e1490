"""A conversation's short summary, kept current turn by turn. It has outcomes, never narration."""

import os
import re
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mdmem.capture import prose
from mdmem.capture.findings import findings
from mdmem.capture.pattern import Pattern
from mdmem.capture.phrases import DANGLING, HEDGE, QUESTION, REQUEST_WITH_COLON
from mdmem.capture.prose import joined, size
from mdmem.capture.transcripts import Turn
from mdmem.hosts.base.prompts import LONGEST_PROMPT, human_words
from mdmem.text.credentials import find_credentials
from mdmem.text.lines import one_line
from mdmem.text.private import recordable, without_private
from mdmem.text.scripts import has_chinese

LONGEST_SUMMARY = 700

_SUBSTANTIAL_PROMPTS = 2
_SUBSTANTIAL_REPLIES = 600  # their bytes together
_FIRST_OUTCOMES, _LAST_OUTCOMES = 2, 4  # the main work comes first, and the state of things last
_FULL_GOAL = 35  # bytes
_KEPT_FILES = 200
_GOAL_ROOM, _FILES_ROOM, _LEFT_ROOM = 140, 130, 130
_ENGLISH_LABELS = ("Goal: ", "Conclusions: ", "Files changed: ", "Left to do: ")
_CHINESE_LABELS = ("目标：", "结论：", "改动的文件：", "待办：")
_LAST_SENTENCES = 80  # a reply ends with its account; what comes before is work in progress
_SHORTEST, _FULL, _LONGEST = 14, 45, 400  # bytes of a sentence
_LINK = r"\[([^\[\]\n]{1,200})\]\(http[^()\s]{1,500}\)"
_DID = """added/fixed/removed/replaced/moved/renamed/changed/updated/created/implemented/switched
/migrated/deleted/refactored/rewrote/wrote/made/built/split/merged/reverted/extracted/upgraded/set
/disabled/enabled/introduced/converted/filed/configured/installed""".replace("\n", "")

NARRATION = Pattern(  # narration, advice or an offer
    """let me/us, let's/i'll/i'd/we'll, i will/see/understand/need/notice/apologize
    i'm going, i have full/enough/a/all, i/you can/could/may/should/need, if/would you
    | here's, here is/are, suggest*, recommend*, could/would/likely/seems, you're ... right
    ^ now i/we/for, the user, this session, about to, ^ 查看/运行/读取/首先/接下来/好的/先
    现在我/我现在/现在你/现在开始/我需要/正在, ^ reply/ask/tell
    让我/我来/我将/我会/我先/我看到/我们需要/建议/推荐/如果/可以/请/是否/抱歉/应该/应能""",
)
ROUTINE = Pattern(  # routine, or a claim with no content
    """tests/checks/lint/typecheck/build ... pass*, lint/tree/typecheck (is) clean
    ^ commit*, ^ all/both/everything/done/pushed, successfully
    found it/the_issue/the_problem/the_root_cause |
    ^ no/none ... pending/left/remaining, nothing left, ^ added to
    changelog*, 以下/如下/版本号/检查/这些修改/这些改, ^ (已) 修复/完成 (了) (问题/修改) $""",
    unless="because",
)
CAUSE = Pattern(
    """because, caused by, root cause is/was/:, the (only/real) bug/problem/issue/reason/fix is/was
    turns/turned out, due to, 原因是/原因在/根本原因/因为/导致/问题在于/问题出在/问题是/由于""",
)
CHANGE = Pattern(
    f"""| (i/i've/i_have/we) (also) {_DID}, is/are now, now uses/use/returns/has/shows/runs/accepts
    no longer, was/were/been {_DID}, | (我) 已/已经/新增/现在, 添加了/修改了/修复了/移除了/实现了
    is/are live/implemented/fixed/hidden, ^ the fix, ^ this ensures/eliminates/prevents/fixes""",
)
UNFINISHED = Pattern(
    """still need*, still fail*, still missing/open, not yet, haven't/didn't run/tested/test/added
    remains/left to, 还没/尚未/还需/仍需/还剩/还差/未完成""",
)
LEFT_HEADING = Pattern(
    "next step*, remaining/pending/todo/follow-ups, 待办/下一步/后续/遗留/未完成"
)
SUMMARY_HEADING = Pattern("^ summary/recap/总结/小结 (:) $, problem solving")
NO_GOAL = Pattern(
    """^ hi/hello/hey/yes/no/great/nice/continue/proceed/commit (there/this/it) $, ^ $, ^ thank you
    the following plan, ^ good morning, ^ 你好/谢谢/好的/继续 $""",
)


class SummaryProgress(NamedTuple):
    """Kept as a JSON list between events, so every field is a plain value and keeps its place."""

    goal: str = ""
    conclusions: Sequence[str] = ()
    files: Sequence[str] = ()
    left: Sequence[str] = ()  # by the assistant's latest account
    own_summary: Sequence[str] = ()  # the host's, after compaction
    todos: Sequence[str] = ()  # what the user put off
    prompts: int = 0
    reply_length: int = 0
    seen: Sequence[int] = ()  # checksums of the turns already counted
    heard_private: bool = False  # the assistant may repeat it, so its later words are left out


class _Report(NamedTuple):
    outcomes: tuple[str, ...]
    left: tuple[str, ...]


def advance(
    progress: SummaryProgress, turns: Sequence[Turn], compaction: str = ""
) -> SummaryProgress:
    """Takes in the turns and the host's summary that are new. The others change nothing."""
    files = dict.fromkeys([*progress.files, *(path for turn in turns for path in turn.files)])
    safe_files = [path for path in list(files)[:_KEPT_FILES] if _is_safe_path(path, progress)]
    seen = dict.fromkeys(progress.seen)
    if compaction and not holds_private(turns):
        turns = [Turn("summary", compaction), *turns]  # a transcript goes on after it
    for turn, following in zip(turns, [*turns[1:], None], strict=False):
        if holds_private([turn]):
            progress = progress._replace(heard_private=True)
        text = recordable(turn.text) if turn.role == "user" else without_private(turn.text)
        if (checksum := _checksum(turn.role, text)) in seen:
            continue
        seen[checksum] = None
        if turn.role == "user":
            progress = _after_prompt(progress, human_words(text))
        elif progress.heard_private:
            continue
        elif turn.role == "summary":
            inner = (text.partition("<summary>")[2] or text).partition("</summary>")[0]
            outcomes, left = _report(inner, any_statement=True)
            progress = progress._replace(own_summary=outcomes, left=left or progress.left)
        elif following is None or following.role == "user" or not following.text:
            progress = _after_reply(progress, text)
    return progress._replace(files=tuple(safe_files), seen=tuple(seen))


def holds_private(turns: Sequence[Turn]) -> bool:
    return any(turn.role == "user" and recordable(turn.text) != turn.text for turn in turns)


def summary_text(progress: SummaryProgress) -> str | None:
    """None unless there is work to carry on from."""
    outcomes = list(dict.fromkeys([*progress.own_summary[:2], *progress.conclusions]))
    is_substantial = (
        progress.prompts >= _SUBSTANTIAL_PROMPTS and progress.reply_length >= _SUBSTANTIAL_REPLIES
    )
    if not ((progress.files and (progress.goal or outcomes)) or (is_substantial and outcomes[1:])):
        return None
    labels = _CHINESE_LABELS if has_chinese(progress.goal or "".join(outcomes)) else _ENGLISH_LABELS
    goal, files = one_line(progress.goal, _GOAL_ROOM), _file_list(progress.files)
    left = _fitted([*progress.todos, *progress.left], _LEFT_ROOM)
    room = LONGEST_SUMMARY - len("\n".join(labels) + goal + files + left)
    sections = (goal, _fitted(outcomes, room), files, left)
    return "\n".join(label + text for label, text in zip(labels, sections, strict=True) if text)


def _checksum(role: str, text: str) -> int:
    return zlib.crc32(f"{role} {text.strip()}".encode(errors="replace"))


def _is_safe_path(path: str, progress: SummaryProgress) -> bool:
    return path in progress.files or (path.isprintable() and not find_credentials(path))


def _after_prompt(progress: SummaryProgress, prompt: str) -> SummaryProgress:
    goal = _goal_in(prompt)
    # Conversations often open with an errand, such as "switch to main".
    is_better = not progress.conclusions and size(progress.goal) < _FULL_GOAL <= size(goal)
    found = findings([Turn("user", prompt)])
    todos = [f.text for f in found if f.kind == "todo" and not find_credentials(f.text)]
    return progress._replace(
        goal=goal if is_better or not progress.goal else progress.goal,
        todos=(*progress.todos, *todos)[-_LAST_OUTCOMES:],
        prompts=progress.prompts + bool(goal),
    )


def _after_reply(progress: SummaryProgress, reply: str) -> SummaryProgress:
    report = _report(reply)
    kept = list(dict.fromkeys([*progress.conclusions, *report.outcomes]))
    del kept[_FIRST_OUTCOMES:-_LAST_OUTCOMES]
    return progress._replace(
        conclusions=tuple(kept),
        left=report.left if report.left or report.outcomes else progress.left,
        reply_length=progress.reply_length + size(reply),
    )


def _fitted(sentences: Sequence[str], room: int) -> str:
    """Whole sentences, dropped from the middle until they fit; or the start of the first."""
    kept = list(dict.fromkeys(sentences))
    while len(kept) > 1 and len(joined(*kept)) > room:
        del kept[len(kept) // 2]
    return one_line(joined(*kept), room)


def _file_list(files: Sequence[str]) -> str:
    shown = [path[-_FILES_ROOM:] for path in sorted(files, key=os.path.isabs)[:12]]
    while len(shown) > 1 and len(", ".join(shown)) > _FILES_ROOM - len(" (+999)"):
        shown.pop()
    rest = len(files) - len(shown)
    return ", ".join(shown) + (f" (+{rest})" if rest else "")


# The sentences of one message that belong in a summary


def _goal_in(prompt: str) -> str:
    """The first thing of substance that a prompt asks for. Empty for chatter."""
    for line in prose.lines(prompt[:LONGEST_PROMPT]):
        said = [
            s
            for s in line.sentences()[:2]
            if not (NO_GOAL.matches(s) or REQUEST_WITH_COLON.matches(s))
        ]
        goal = joined(*_finished(said))
        if size(goal) >= _SHORTEST and prose.says_something(goal):
            return "" if find_credentials(goal) else goal
    return ""


def _report(reply: str, *, any_statement: bool = False) -> _Report:
    """Three outcomes at most: causes, then the writer's summary, then changes.

    With `any_statement`, plain statements count where the reply has none of those.
    """
    ranks, left = {}, []
    said = list(_headed_sentences(re.sub(_LINK, r"\1", reply[:LONGEST_PROMPT])))
    for heading, sentence in said[-_LAST_SENTENCES:]:
        if not _is_outcome(sentence):
            continue
        if LEFT_HEADING.matches(heading) or UNFINISHED.matches(sentence):
            left.append(sentence)
        elif CAUSE.matches(sentence):
            ranks[sentence] = 0
        elif SUMMARY_HEADING.matches(heading):
            ranks[sentence] = 1
        elif CHANGE.matches(sentence):
            ranks[sentence] = 2 if size(sentence) >= _FULL else 3
        elif any_statement and not heading:
            ranks[sentence] = 4
    outcomes = [each for each in ranks if ranks[each] < 4]
    best = sorted(outcomes or ranks, key=ranks.__getitem__)[:3]
    return _Report(_finished([each for each in ranks if each in best]), _finished(left[:3]))


def _headed_sentences(text: str) -> Iterator[tuple[str, str]]:
    """A heading, or a line that ends in a colon, covers the list or paragraph below it."""
    heading, is_used = "", False
    for line in prose.lines(text):
        raw = line.raw.strip()
        is_bold = raw.lstrip("0123456789.- ").startswith("**") and raw.endswith("**")
        if line.text and len(line.text) < 60 and (is_bold or raw[0] == "#" or raw[-1] in ":："):
            heading, is_used = line.text, False
        elif line.text:
            is_used = True
            yield from ((heading, sentence) for sentence in line.sentences())
        elif is_used:
            heading = ""


def _is_outcome(sentence: str) -> bool:
    if not _SHORTEST <= size(sentence) <= _LONGEST or sentence.endswith((":", "：")):
        return False
    return not any(
        each.matches(sentence) for each in (NARRATION, ROUTINE, QUESTION, HEDGE, DANGLING)
    )


def _finished(sentences: list[str]) -> tuple[str, ...]:
    finished = (prose.ended(prose.revealed(each).rstrip(":：;；,，")) for each in sentences)
    return tuple(sentence for sentence in finished if not find_credentials(sentence))
