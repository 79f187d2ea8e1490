"""A Diff for a terminal, or as a pull request's comment or annotations."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from mdmem.checks.diff import KINDS, Change, Diff
from mdmem.checks.endangered import Endangered
from mdmem.cli.terminal import counted, safe_line, spelled, styled
from mdmem.files.memory import Memory
from mdmem.text.credentials import find_credentials
from mdmem.text.hidden import revealed
from mdmem.text.lines import one_line

_LONGEST_TEXT = 300
_SECTION_BYTES = 7000  # eight of these fit in GitHub's 65,536 characters for a comment
_MOST_CAUSES = 3
_MOST_ANNOTATIONS = 10  # of each severity, for one step of GitHub Actions
_LONGEST_TICKS = 10  # GitHub takes no run of over 80 backticks for the end of a code span
_TITLES = {"changed": "Keys changed"}


class Annotation(NamedTuple):
    """GitHub Actions puts each on its line of a pull request."""

    severity: str
    path: str  # from the repository's root
    line: int
    title: str
    message: str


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
        memories = counted(len(diff.nearby), "memory is", "memories are")
        line = f"Nearby: {memories} about files that changed, with no sign of harm."
        blocks.append(styled(f"{line} `mdmem diff --json` lists them.", "dim"))
    base = f"{safe_line(diff.base.name)} ({diff.base.commit[:7]})"
    verdict = "." if diff.has_news else ": no team memory is changed or put in doubt."
    return "\n\n".join([f"Compared with {base}{verdict}", *blocks])


def markdown(diff: Diff) -> str:
    blocks = ["### Team memory", f"Compared with {_code(diff.base.name)}."]
    for title, entries, advice in _sections(diff):
        blocks += [f"#### {title} ({len(entries)})", "\n".join(_list_items(entries)), advice]
    return "\n\n".join(filter(None, blocks))


def annotated(diff: Diff, root: Path) -> list[Annotation]:
    """One for each endangered memory: on the changed line, a moved file, or else the memory."""
    found = []
    for each in diff.endangered:
        memory, causes = each
        places = [(c.detail, c.line or 1) for c in causes if c.line or c.kind == "moved"]
        own_line = each.line_of(causes[0]) if memory.is_source else 1
        path, line = places[0] if places else (memory.path.relative_to(root).as_posix(), own_line)
        lines = [label + _shown(value) for label, value in _evidence(each)]
        lines += filter(None, [_advice([each])])
        title = f"The memory {_shown(memory.id)} may no longer be true"
        found.append(Annotation("warning", path, line, title, "\n".join(lines)))
    return found


def print_annotations(annotations: Sequence[Annotation]) -> None:
    """GitHub silently drops the surplus, so a notice counts it."""

    def escaped(text: str, marks: str = "") -> str:
        return safe_line(re.sub(f"[%\r\n{marks}]", lambda mark: f"%{ord(mark[0]):02X}", text))

    for severity, path, line, title, message in annotations:
        properties = f"file={escaped(path, ':,')},line={line},title={escaped(title, ':,')}"
        print(f"::{severity} {properties}::{escaped(message)}")
    counts = Counter(each.severity for each in annotations)
    if hidden := sum(max(count - _MOST_ANNOTATIONS, 0) for count in counts.values()):
        print(f"::notice title=mdmem::GitHub shows ten of a kind. The log has {hidden} more.")


def excerpt(sentence: str, name: str) -> str:
    """The sentence on one line. A long one starts shortly before the name."""
    return _shown(_from_name(sentence, name))


def _from_name(sentence: str, name: str) -> str:
    start = sentence.find(name.rstrip("/").rpartition("/")[2])
    if start < _LONGEST_TEXT * 2 // 3 or find_credentials(sentence):
        return sentence
    return f"…{sentence[start - _LONGEST_TEXT // 3 :]}"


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
    doubted = [_Entry(each.memory, list(_evidence(each))) for each in diff.endangered]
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
        _Section("May no longer be true", doubted, _advice(diff.endangered)),
        _Section("New conflicts and duplicates", clashing),
    ]
    for kind in KINDS:
        entries = [_Entry(change.memory, _details(change)) for change in diff.of_kind(kind)]
        sections.append(_Section(_TITLES.get(kind, kind.capitalize()), entries))
    return [section for section in sections if section.entries]


def _advice(endangered: Sequence[Endangered]) -> str:
    """Empty for sources, which mdmem never changes."""
    kinds = {
        cause.kind for memory, causes in endangered if not memory.is_source for cause in causes
    }
    advice = "If one still holds, run `mdmem confirm ID`. If not, reword it or supersede it."
    fix = " For a file that moved, `mdmem verify --fix` writes the new name." * ("moved" in kinds)
    return advice + fix if kinds else ""


def _evidence(endangered: Endangered) -> Iterator[tuple[str, str]]:
    """Each sentence in doubt, and under it what the change does."""
    memory, causes = endangered
    for at, cause in enumerate(causes[:_MOST_CAUSES]):
        if cause.sentence and (not at or cause.sentence != causes[at - 1].sentence):
            if memory.is_source:
                yield "at: ", f"{memory.origin}:{endangered.line_of(cause)}"
            yield "says: ", _from_name(cause.sentence, cause.name)
        yield "but: ", cause.reason
        if cause.old:
            yield f"line {cause.line} was: " if cause.line else "the line was: ", cause.old
        if cause.new:
            yield "now: ", cause.new
    if others := dict.fromkeys(cause.name for cause in causes[_MOST_CAUSES:]):
        yield "also: ", ", ".join(others)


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
        return [("", memory.text), ("by: ", spelled(change.keys["superseded_by"][1]))]
    keys = [f"{key}: {spelled(old)} → {spelled(new)}" for key, (old, new) in change.keys.items()]
    return [("", line) for line in (_gist(memory), *keys)]


def _from_first_difference(old: str, new: str) -> tuple[str, str]:
    """Two long texts would otherwise be cut to the same opening."""
    shared = Prefix.similarity(old, new)
    if shared < _LONGEST_TEXT * 2 // 3 or find_credentials(f"{old}\n{new}"):
        return old, new
    start = shared - _LONGEST_TEXT // 3
    return f"…{old[start:]}", f"…{new[start:]}"
