"""A Diff for a terminal, or for a comment on a pull request."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from rapidfuzz.distance import Prefix

from mdmem.checks.diff import KINDS, Change, Diff
from mdmem.cli.terminal import counted, safe_line, spelled, styled
from mdmem.files.memory import Memory
from mdmem.text.credentials import find_credentials
from mdmem.text.invisible import revealed
from mdmem.text.lines import one_line

_LONGEST_TEXT = 300
_SECTION_BYTES = 7000  # eight of these fit in GitHub's 65,536 characters for a comment
_MOST_FOLDED = 20
_LONGEST_TICKS = 10  # GitHub takes no run of over 80 backticks for the end of a code span
_TITLES = {"changed": "Keys changed"}
_ADVICE = "If one still holds, run `mdmem confirm ID`. If not, reword it or supersede it."


class _Entry(NamedTuple):
    memory: Memory
    lines: list[tuple[str, str]]  # our label, and text that is not ours


class _Section(NamedTuple):
    title: str
    entries: list[_Entry]
    advice: str = ""


def text(diff: Diff) -> str:
    blocks = []
    for title, entries, advice in _sections(diff):
        lines = [styled(f"{title} ({len(entries)})", "bold")]
        for memory, details in entries:
            lines.append(
                f"  {styled(_shown(memory.id), 'cyan')}{styled(_labels(memory), 'yellow')}"
            )
            lines += (f"    {styled(label, 'dim')}{_shown(value)}" for label, value in details)
        if advice:
            lines.append(styled(f"  {advice}", "dim"))
        blocks.append("\n".join(lines))
    if diff.nearby:
        blocks.append(styled(f"{_nearby_line(diff)} `mdmem diff --json` lists them.", "dim"))
    base = f"{safe_line(diff.base.name)} ({diff.base.commit[:7]})"
    return "\n\n".join([f"Compared with {base}{_verdict(diff)}", *blocks])


def markdown(diff: Diff) -> str:
    blocks = []
    for title, entries, advice in _sections(diff):
        blocks += [f"#### {title} ({len(entries)})", "\n".join(_list_items(entries)), advice]
    if diff.nearby:
        blocks.append(_folded(diff))
    opening = f"Compared with {_code(diff.base.name)}{_verdict(diff)}"
    return "\n\n".join(filter(None, ["### Team memory", opening, *blocks]))


def _verdict(diff: Diff) -> str:
    has_news = diff.endangered or diff.conflicts or diff.changes
    return "." if has_news else ": no team memory is changed or put in doubt."


def _nearby_line(diff: Diff) -> str:
    memories = counted(len(diff.nearby), "memory is", "memories are")
    return f"Nearby: {memories} about files that changed, with no sign of harm."


def _folded(diff: Diff) -> str:
    """GitHub shows this as one line until it is opened."""
    names = [_code(each.memory.id) for each in diff.nearby[:_MOST_FOLDED]]
    more = len(diff.nearby) - len(names)
    listed = ", ".join(names) + (f" and {more:,} more" if more else "")
    return f"<details><summary>{_nearby_line(diff)}</summary>\n\n{listed}\n\n</details>"


def _list_items(entries: list[_Entry]) -> Iterator[str]:
    room = _SECTION_BYTES
    for done, (memory, details) in enumerate(entries):
        lines = [f"- {_code(memory.id)}{_labels(memory)}"]
        lines += (f"  - {label}{_code(value)}" for label, value in details)
        item = "\n".join(lines)
        if (room := room - len(item.encode(errors="replace"))) < 0:
            yield f"- … and {len(entries) - done:,} more. `mdmem diff` lists them all."
            return
        yield item


def _code(value: str) -> str:
    """Only in a code span does GitHub leave @names, #numbers, links and HTML alone."""
    shown = re.sub(f"`{{{_LONGEST_TICKS},}}", "``…`", _shown(value)) or "(empty)"
    ticks = "`" * (1 + max(map(len, re.findall("`+", shown)), default=0))
    padding = " " if "`" in shown else ""
    return f"{ticks}{padding}{shown}{padding}{ticks}"


def _shown(value: str) -> str:
    """A comment outlives the commit, so it never repeats a credential."""
    value = value.lstrip()[: _LONGEST_TEXT * 6]  # with room for a credential that the cut divides
    if found := find_credentials(value):
        return f"(not shown, as it holds {found[0].kind})"
    return safe_line(one_line(revealed(value), _LONGEST_TEXT))


def _labels(memory: Memory) -> str:
    labels = {
        "machine-written": memory.machine_written,
        "pinned": memory.pinned,
        "unconfirmed": memory.is_guess,
    }
    shown = ", ".join(label for label, is_set in labels.items() if is_set)
    return f" ({shown})" if shown else ""


def _sections(diff: Diff) -> list[_Section]:
    doubted = [
        _Entry(each.memory, [("", _gist(each.memory)), ("why: ", each.reason)])
        for each in diff.endangered
    ]
    clashing = [
        _Entry(
            new,
            [
                ("", new.text),
                (f"likely {likeness.relation} with: ", f"{old.id} ({likeness.reason})"),
                ("which says: ", old.text),
            ],
        )
        for old, new, likeness in diff.conflicts
    ]
    sections = [
        _Section("May no longer be true", doubted, _ADVICE),
        _Section("New conflicts and duplicates", clashing),
    ]
    for kind in KINDS:
        entries = [_Entry(change.memory, _details(change)) for change in diff.of_kind(kind)]
        sections.append(_Section(_TITLES.get(kind, kind.capitalize()), entries))
    return [section for section in sections if section.entries]


def _gist(memory: Memory) -> str:
    return memory.title if len(memory.text) > _LONGEST_TEXT and memory.has_title else memory.text


def _details(change: Change) -> list[tuple[str, str]]:
    memory, before = change.memory, change.before or change.memory
    if change.kind == "reworded":
        was, now = _from_first_difference(before.text, memory.text)
        return [("was: ", was), ("now: ", now)]
    if change.kind == "renamed":
        return [("was: ", before.id)]
    if change.kind == "superseded":
        return [("", memory.text), ("by: ", _value(change.keys["superseded_by"][1]))]
    keys = [f"{key}: {_value(old)} → {_value(new)}" for key, (old, new) in change.keys.items()]
    return [("", line) for line in (_gist(memory), *keys)]


def _from_first_difference(old: str, new: str) -> tuple[str, str]:
    """Two long texts would otherwise be cut to the same opening."""
    shared = Prefix.similarity(old, new)
    if shared < _LONGEST_TEXT * 2 // 3 or find_credentials(f"{old}\n{new}"):
        return old, new
    start = shared - _LONGEST_TEXT // 3
    return f"…{old[start:]}", f"…{new[start:]}"


def _value(value: Any) -> str:
    return "none" if value in (None, []) else spelled(value)
