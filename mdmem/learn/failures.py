"""Failures that recurred across conversations, each with the command that then worked."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mdmem.hosts.base.records import Entry, without_surrogates
from mdmem.learn.candidates import Candidate, Evidence
from mdmem.recall import shell
from mdmem.text.credentials import find_credentials
from mdmem.text.lines import one_line
from mdmem.text.private import without_private

_MOST_TRIES = 4  # commands after a failure, among which its cure is looked for
_LONGEST = 300  # of a command or an error in the evidence
_LONGEST_QUOTED = 150  # and in an item's text
_READ_PART = 4000  # characters at each end of the output
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_ERROR = re.compile(
    r"(?i)error\b|\berr[_!]|exception\b|\bfatal\b|\bfailed\b|\bpanic\b|not found|no such |denied"
    r"|refused|cannot |can't |could ?n[o']t |unable to|unknown |invalid |错误|錯誤|失败|失敗|无法"
)
# A host's additions, stack frames, counts and bare paths: none says what went wrong.
_NO_CAUSE = re.compile(
    r"(?i)\s*(?:exit code|process (?:group|exited)|<|at |file \"|traceback|raise |throw )"
    r"|\s*(?:warn|hint:|[\w.-]*/[\w./-]*$)"
    r"|.*(?:\b\d+ (?:errors?|failed|problems?)\b|(?:exit|with) (?:code|status) \d|exited \(\d)"
)
_PLAIN_ERROR = re.compile(
    r"(?i)(?:error|fatal)\b[^:]{0,12}:|\berr[_!]|command not found|(?-i:FAIL)"
)
_SETTING = re.compile(r"\b[A-Z_]+=\S*|\bcd \S+|\bsudo\b")
_PATH = re.compile(r"^[^-].*[./]")
_ASSERTION = re.compile(r"(?i)\bexpect\(|\bassert")  # the code is at fault, and not the command
_NAME = re.compile(r"[\w-]{4,}")
_TASK_PREFIX = re.compile(r"^\S+:\S+: ")  # a runner opens each line of a task with "web:test: "
_VARIES = re.compile(r"\S*[/\\]\S*|\b[\da-f]{7,}\b|\d+")


class _Failure(NamedTuple):
    evidence: Evidence
    command: str
    since: list[str]  # each later command, or nothing in the place of one that failed


class Runs:
    """The commands of one conversation, in order."""

    def __init__(self) -> None:
        self.failures: list[Evidence] = []
        self._commands: dict[str, str] = {}  # by the call's id, until its result comes
        self._uncured: dict[int, _Failure] = {}  # by their place among the failures

    def add(self, entry: Entry, where: Evidence) -> None:
        if entry.edits:
            self._uncured.clear()  # what passes after an edit shows nothing about the command
        self._commands.update(entry.commands)
        for call, failed, output in entry.results:
            command = without_surrogates(self._commands.pop(call, ""))
            if not _steps(command):
                continue
            # As in `make 2>&1 | tail`, the status may be that of another program.
            error = _error_line(output, is_certain=failed) if failed or "|" in command else ""
            self._follow("" if failed or error or "||" in command else command)
            if error:
                evidence = where._replace(text=error, failed=_shown(command))
                self._uncured[len(self.failures)] = _Failure(evidence, command, [])
                self.failures.append(evidence)

    def _follow(self, passed: str) -> None:
        for at, failure in list(self._uncured.items()):
            cure = _cure(failure, passed) if passed else None
            if cure and failure.evidence.failed:
                self.failures[at] = failure.evidence._replace(worked=_shown(cure))
            failure.since.append(passed)
            if cure is not None or len(failure.since) >= _MOST_TRIES:
                del self._uncured[at]


def _cure(failure: _Failure, passed: str) -> str | None:
    """None if the command that passed does another job. Empty if a plain retry passed."""
    old, new = _steps(failure.command), _steps(passed)
    if new <= old and _SETTING.findall(passed) == _SETTING.findall(failure.command):
        between = [each for each in failure.since if each]
        return f"{between[-1]} && {passed}" if between else ""
    before, after = ({word for step in each for word in step} for each in (old, new))
    # Another operand makes it another job, unless the error blamed that one.
    dropped = " ".join(before - after - {step[0] for step in old})
    error = _TASK_PREFIX.sub("", failure.evidence.text)
    is_blamed = not set(_NAME.findall(dropped)).isdisjoint(_NAME.findall(error))
    keeps_operands = all(word.startswith("-") for word in dropped.split())
    is_narrowed = before < after and all(map(_PATH.search, after - before))
    is_alike = 2 * len(before & after) >= len(before)
    return passed if is_alike and not is_narrowed and (keeps_operands or is_blamed) else None


def _steps(command: str) -> set[tuple[str, ...]]:
    """The parts that do something, which `cd`, `grep` and `git status` do not."""
    parts = shell.simple_commands(command)
    return {tuple(each) for each in parts if not next(shell.forms(each)).only_looks}


def _shown(text: str) -> str:
    is_secret = find_credentials(text) or without_private(text) != text
    return "" if is_secret else one_line(text, _LONGEST)


def _error_line(output: str, *, is_certain: bool) -> str:
    """The first line that names an error or, after a sure failure, the last that says anything."""
    output = without_private(output).partition("<mdmem-memories")[0]
    ends = f"{output[:_READ_PART]}\n{output[_READ_PART:][-_READ_PART:]}"
    lines = without_surrogates(_COLOUR.sub("", ends)).splitlines()
    said = [line for line in lines if len(line.strip()) > 10 and not _NO_CAUSE.match(line)]
    errors = list(filter(_PLAIN_ERROR.search, said))
    if is_certain:
        errors += [*filter(_ERROR.search, said), *said[-1:]]
    return _shown(errors[0]) if errors else ""


def recurring(failures: list[Evidence]) -> Iterator[Candidate]:
    """Each error that came in several conversations, with the command that then worked."""
    by_error: dict[str, list[Evidence]] = defaultdict(list)
    for failure in failures:
        if not _ASSERTION.search(failure.text):
            by_error[_VARIES.sub("#", failure.text)].append(failure)
    for group in by_error.values():
        count = len({each.place for each in group})
        cures = sorted(filter(_shows_its_cure, group), key=lambda each: len(each.worked))
        if count > 1 and cures:
            best = cures[0]
            failed, error, worked = map(_quoted, (best.failed, best.text, best.worked))
            text = f'`{failed}` failed with "{error}". Then `{worked}` worked.'
            score = 3 + math.log2(count * len({each.place for each in cures}))
            evidence = [*cures, *(each for each in group if not _shows_its_cure(each))]
            yield Candidate("failure", text, score, evidence, [best.text])


def _shows_its_cure(failure: Evidence) -> bool:
    """A change deep in a long command mends a slip in that command, and teaches nothing."""
    return bool(failure.worked) and _quoted(failure.worked) != _quoted(failure.failed)


def _quoted(text: str) -> str:
    return one_line(text, _LONGEST_QUOTED)
