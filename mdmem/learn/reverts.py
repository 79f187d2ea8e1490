"""Reverted commits that give a reason."""

import re
from collections.abc import Iterator

from mdmem.code.git import Git
from mdmem.learn.candidates import Candidate, Evidence
from mdmem.text.credentials import find_credentials
from mdmem.text.lines import one_line
from mdmem.text.private import recordable

_MOST_COMMITS = 2000
_LONGEST_REVERT = 500
_WORDS = ("revert", "roll back", "rollback", "back out", "回滚", "回退", "撤销", "回滾", "撤銷")
_REVERT = re.compile(
    rf"(?i)(?:[\w-]+(?:\([^)]*\))?!?: ?|\[[^\]]*\] ?)?(?:{'|'.join(_WORDS)})(?! \"revert)"
)
_REASON = re.compile(
    r"(?i)\b(?:because|since|due to|as it|to (?:fix|avoid|prevent)|caus(?:es|ed|ing)|broke"
    r"|breaks)\b|因为|因為|由于|由於|导致|導致"
)
# Trailers, git's and GitHub's own lines, and the list of commits that were squashed.
_NO_REASON = re.compile(
    r"(?im)^(?:[\w-]+-(?:by|id): .*|\* .*|-{3,}|#.*|.*generated with.*|\(cherry picked.*)$"
    r"|(?:this )?reverts (?:commits? [\da-f]{7,}|\S*#\d+)[.,]?|reversing\s+changes made to \w+\."
    r"|https?://\S+"
)
_QUOTED = re.compile(r'".*"')  # the subject of the reverted commit
_REVERTED = re.compile(r"(?i)reverts commit ([\da-f]{40})")


def reverts(git: Git) -> Iterator[Candidate]:
    """Those that give a reason, the newest first. One that was itself reverted teaches nothing."""
    if not git.commit("HEAD"):
        return
    options = ["--format=%H %at %B", "--no-merges", "-i", "-F", f"--max-count={_MOST_COMMITS}"]
    log = git.offline().run("log", "-z", *options, *(f"--grep={word}" for word in _WORDS), "--")
    undone: set[str] = set()
    for record in log.decode(errors="replace").split("\0")[:-1]:
        commit, time, message = record.split(" ", 2)
        subject, _, body = recordable(message).partition("\n")
        if commit in undone:
            continue
        undone.update(_REVERTED.findall(body))
        reason = " ".join(_NO_REASON.sub("", body).split())
        says_why = _REASON.search(reason) or _REASON.search(_QUOTED.sub("", subject))
        is_explained = says_why or len(reason.encode()) >= 25
        if _REVERT.match(subject) and is_explained and not find_credentials(message):
            text = one_line(f"{subject}: {reason}" if reason else subject, _LONGEST_REVERT)
            evidence = Evidence("git", commit[:12], int(time or 0), text)
            yield Candidate("revert", text, 4.5 if says_why else 3.5, [evidence], [reason or text])
