"""Lints the team's memory. An error is certainly wrong; a warning needs a person's judgement."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from mdmem.changes.validation import ALLOW_CREDENTIALS, allows_credentials
from mdmem.checks import clashes
from mdmem.checks.snapshot import CONFIG, Snapshot, file_name, shown_path
from mdmem.code.project_files import ProjectFiles
from mdmem.files.header import Layout, layout_of
from mdmem.files.keys import known_key
from mdmem.files.memory import Memory, Problem
from mdmem.files.parsing import MOST_PROBLEMS
from mdmem.state import succession
from mdmem.state.store_state import StoreState
from mdmem.text.credentials import find_credentials
from mdmem.text.hidden_markup import hidden_markup
from mdmem.text.invisible import invisible_characters
from mdmem.text.lines import lines_of

_WARNINGS = frozenset(
    {
        "conflict",
        "duplicate",
        "stale-path",
        "hidden-text",
        "misspelled-key",
        "misplaced-key",
        "pin-overflow",
        "empty",
    }
)
_CREDENTIAL_REMEDY = (
    "Revoke it, and say where it is kept instead. "
    f"If it is no secret, add `{ALLOW_CREDENTIALS}: true` to the header"
)


class Finding(NamedTuple):
    path: str
    line: int
    severity: str  # error or warning
    code: str
    message: str

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


def check(
    state: StoreState, overflowing_pins: list[Memory], *, pairs: bool = True
) -> list[Finding]:
    """In order of path and line. Given a Snapshot, judges that and not the files on disk.

    Comparing `pairs` is most of the work, and yields only warnings.
    """
    team = Snapshot.of(state)
    files = ProjectFiles(team.locations, staged=not team.is_on_disk)
    memories = list(team.indexes.memories())
    problems = [(CONFIG, problem) for problem in _in_settings(team)]
    for memory in memories:
        problems += ((file_name(memory), problem) for problem in _in_memory(team, memory, files))
    if pairs:
        problems += _between_memories(team, memories)
    for memory in overflowing_pins:
        line = _line_of_key(team.content(file_name(memory)), "pinned")
        message = "this pin does not fit in a conversation's opening. Shorten or unpin some"
        problems.append((file_name(memory), Problem(line, "pin-overflow", message)))
    return sorted(
        Finding(shown_path(team, name), line, severity(code), code, message)
        for name, (line, code, message) in problems
    )


def severity(code: str) -> str:
    return "warning" if code in _WARNINGS else "error"


def errors_by_memory(
    state: StoreState, memories: list[Memory]
) -> Iterator[tuple[Memory, list[Problem]]]:
    """What fails `check` in each team file, and what cannot be read in each private one."""
    team = Snapshot.of(state)
    files = ProjectFiles(team.locations)
    for memory in memories:
        problems = _in_memory(team, memory, files) if memory.scope == "team" else memory.problems
        if errors := sorted(each for each in problems if severity(each.code) == "error"):
            yield memory, errors


def _in_memory(team: Snapshot, memory: Memory, files: ProjectFiles) -> list[Problem]:
    if any(problem.code == "encoding" for problem in memory.problems):
        return memory.problems
    content = team.content(file_name(memory))
    problems = [*memory.problems, *_unseen_text(content), *_in_paths(team, memory, files, content)]
    for key, code, message in succession.broken_links(memory, team.indexes):
        problems.append(Problem(_line_of_key(content, key), code, message))
    if not (memory.readable_text or problems):
        problems.append(Problem(1, "empty", "the memory has no text. Write some, or delete it"))
    if allows_credentials(memory):
        return problems
    secrets = [
        Problem(line, "credential", f"holds {kind}. {_CREDENTIAL_REMEDY}")
        for kind, line in find_credentials(content)[:MOST_PROBLEMS]
    ]
    # Other messages quote their line, and end up in CI logs.
    lines = {secret.line for secret in secrets}
    return secrets + [problem for problem in problems if problem.line not in lines]


def _unseen_text(content: str) -> Iterator[Problem]:
    for line, message in islice(invisible_characters(content), MOST_PROBLEMS):
        yield Problem(line, "invisible-character", message)
    # Apart, so that a fence opened in the header cannot pass the text off as code.
    header, body = _header_and_body(content)
    for part, above in ((header, 0), (body, len(lines_of(header)))):
        for line, is_comment, what in hidden_markup(part)[:MOST_PROBLEMS]:
            message = f"{what} hides text from the rendered page. Delete it, or put it in backticks"
            yield Problem(above + line, "html-comment" if is_comment else "hidden-text", message)


def _in_paths(
    team: Snapshot, memory: Memory, files: ProjectFiles, content: str
) -> Iterator[Problem]:
    outside = [glob for glob in memory.paths if files.is_outside(glob)]
    for glob in outside[:MOST_PROBLEMS]:
        message = f"paths: {glob} exists on one machine only. Write it from the project's root"
        yield Problem(_line_of_key(content, "paths", glob), "absolute-path", message)
    if memory.paths and team.is_live(memory) and not memory.is_done_todo:
        for glob in files.stale(memory)[:MOST_PROBLEMS]:
            if glob not in outside:
                message = f"paths: {glob} matches no file. Correct it, or retire the memory"
                yield Problem(_line_of_key(content, "paths", glob), "stale-path", message)


def _between_memories(team: Snapshot, memories: list[Memory]) -> Iterator[tuple[str, Problem]]:
    """Reported on the newer file, which is the one that a pull request shows."""
    for first, second, likeness in clashes.open_clashes(filter(team.is_live, memories)):
        old, new = sorted((first, second), key=lambda memory: (memory.timestamp, memory.is_guess))
        message = (
            f"may {likeness.verb} {shown_path(team, file_name(old))} ({likeness.reason}). "
            "`mdmem review` helps to retire one. "
            f"To keep both, run `{clashes.telling_apart(new, old).command}`"
        )
        line = _line_of_text(team.content(file_name(new)))
        yield file_name(new), Problem(line, likeness.relation, message)


def _in_settings(team: Snapshot) -> Iterator[Problem]:
    for _, name, message in team.settings.problems:
        if name is None:
            stated = re.search(r"at line (\d+)", message)  # tomllib gives it only in words
            yield Problem(int(stated[1]) if stated else 1, "config", message)
        else:
            yield Problem(_line_of_setting(team.content(CONFIG), name), "config", message)


def _line_of_setting(content: str, name: str) -> int:
    section = ""
    for number, line in enumerate(lines_of(content), 1):
        if heading := re.match(r"\s*+\[([\w.\s-]+)\]", line):
            section = f"{heading[1].strip()}."
        elif (section + line.partition("=")[0].strip(" \t\"'")).lower() == name.lower():
            return number
    return 1


def _layout(content: str) -> Layout:
    try:
        return layout_of(content)
    except ValueError:  # which is among the memory's problems already
        return Layout("", [], "", content)


def _header_and_body(content: str) -> tuple[str, str]:
    body = _layout(content).body
    return content[: len(content) - len(body)], body


def _line_of_key(content: str, key: str, item: str = "") -> int:
    """In a list over several lines, the line of the item."""
    for entry in reversed(_layout(content).entries):
        if known_key(entry.key or "") == key:
            lines = enumerate(lines_of(entry.rest), entry.line)
            return next((at for at, line in lines if item in line), entry.line)
    return 1


def _line_of_text(content: str) -> int:
    body = _header_and_body(content)[1].lstrip()
    return len(lines_of(content[: len(content) - len(body) + 1])) or 1
