"""Whether git takes the team's memories, leaves mdmem's own files out, and runs the check."""

import os
import shlex
from collections.abc import Iterator

from mdmem.agents.doctor.checks import Check
from mdmem.files.folders import STATE
from mdmem.files.locations import WITHOUT_GIT, Locations
from mdmem.files.scanning import scan
from mdmem.review import git_hook
from mdmem.review.git import Git

_ANY_NEW_MEMORY = "a-new-memory-x7k2"


def examine(locations: Locations) -> Iterator[Check]:
    if locations.checkout is None:
        yield Check("git", "note", "No repository, so nothing is shared. `git init` makes one.")
        return
    git = Git(locations.checkout)
    faults = [*_ignored_memories(git, locations), *_tracked_state(git, locations)]
    yield from faults or [Check("git", "ok", "Memories can be committed; private files are not.")]
    if git_hook.is_installed(locations):
        yield Check("git", "ok", "The pre-commit hook is installed.")
    else:
        yield Check("git", "note", "No pre-commit hook. `mdmem install git` adds one.")


def _ignored_memories(git: Git, locations: Locations) -> Iterator[Check]:
    store = git.relative(locations.team)
    ids = [_ANY_NEW_MEMORY, *(id for id in scan(str(locations.team)) if not id.endswith("/"))]
    paths = os.fsencode("".join(f"./{store}{id}.md\0" for id in ids))
    query = ("--no-literal-pathspecs", "check-ignore", "--stdin", "--verbose", "-z")
    fields = os.fsdecode(git.run(*query, input=paths, may_find_nothing=True)).split("\0")
    by_rule: dict[tuple[str, str, str], list[str]] = {}
    for source, line, pattern, path in zip(*[iter(fields)] * 4, strict=False):
        if not pattern.startswith("!"):
            by_rule.setdefault((source, line, pattern), []).append(path.removeprefix("./"))
    for (source, line, pattern), ignored in by_rule.items():
        takes_all = ignored[0] == f"{store}{_ANY_NEW_MEMORY}.md"
        what = "new memories" if takes_all else ignored[0] + " and others" * (len(ignored) > 1)
        message = (
            f"The rule {pattern} makes git ignore {what}, which teammates then never get. "
            "Remove or narrow it; for private notes there is `mdmem add --scope local`."
        )
        # A rule in this one clone's own list is likely meant.
        is_broken = takes_all and not source.endswith("info/exclude")
        rule_file = str(git.checkout.root / source)
        yield Check("git", "broken" if is_broken else "warning", message, rule_file, int(line))


def _tracked_state(git: Git, locations: Locations) -> Iterator[Check]:
    for name, content in ((STATE, "a disposable cache"), (WITHOUT_GIT, "private notes")):
        folder = git.relative(locations.team) + name
        if git.staged(folder):
            remedy = f"Run `git rm -r --cached -- {shlex.quote(folder)}` at the root, and commit."
            message = f"Git tracks this folder, which is for {content}. {remedy}"
            yield Check("git", "broken", message, str(locations.team / name))
