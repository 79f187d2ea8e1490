"""Branches: the default one, where this one left it, and what has been merged."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from mdmem.code.git import Git, GitError, within_command_line

_MOST_COMPARED = 300  # commits, and files
_USUAL_NAMES = ("main", "master", "trunk", "develop")
_DEEPEN = (
    "This clone is shallow. In GitHub Actions, check out with `fetch-depth: 0`. Elsewhere, run: "
    "git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'"
)


class Base(NamedTuple):
    name: str
    commit: str


def default_branch(git: Git) -> Base | None:
    """What a pull request targets, else the remote's default, else the usual or only branch."""
    listed = git.line(
        "for-each-ref", "--format=%(refname) %(objectname) %(symref)", "refs/heads", "refs/remotes"
    )
    rows = (line.split(" ") for line in listed.split("\n") if line)
    refs = {ref: Base((target or ref).split("/", 2)[2], commit) for ref, commit, target in rows}
    remotes = {ref.split("/")[2] for ref in refs if ref.startswith("refs/remotes/")}
    # In a fork, upstream is where pull requests go.
    ordered = sorted(remotes, key=lambda name: (name != "upstream", name != "origin", name))
    names = (os.environ.get("GITHUB_BASE_REF"), "HEAD", *_USUAL_NAMES)
    wanted = [f"refs/remotes/{remote}/{name}" for remote in ordered for name in names if name]
    wanted += [f"refs/heads/{name}" for name in _USUAL_NAMES]
    if len(refs) == 1 and not remotes:
        wanted += refs
    return next((refs[ref] for ref in wanted if ref in refs), None)


def merge_base(git: Git, commit: str) -> str | None:
    return git.line("merge-base", commit, "HEAD") or None


def starting_point(git: Git, name: str | None) -> Base:
    """The merge base with the named branch, or with the default one."""
    if git.commit("HEAD") is None and name in (None, "HEAD"):
        return Base("an empty repository", git.empty_tree())
    base = default_branch(git) if name is None else _named(git, name)
    if base and (commit := merge_base(git, base.commit)):
        return Base(base.name, commit)
    if base:
        fault = f"This branch shares no history with {base.name}."
    else:
        fault = f"There is no branch or commit {name!r}." if name else "Found no default branch."
    advice = _DEEPEN if git.is_shallow else "Name one from `git branch --all`: mdmem diff BASE"
    raise GitError(f"{fault} {advice}")


def _named(git: Git, name: str) -> Base | None:
    """A CI checkout has origin/main, but no main. People also type main...HEAD, as for git."""
    name = re.sub(r"\.{2,3}(?:HEAD)?$", "", name)
    if ".." in name:
        raise GitError(f"{name} is a range. Check out its end, and give only its start as BASE.")
    for spelling in (name, f"origin/{name}"):
        if commit := git.commit(spelling):
            return Base(spelling, commit)
    return None


def is_branch_merged(git: Git, branch: str) -> bool:
    """Into this checkout or the default branch, also by a squash or a rebase, or else deleted."""
    git = git.offline()
    tip = git.commit(f"refs/heads/{branch}") or git.commit(f"refs/remotes/origin/{branch}")
    default = default_branch(git)
    if not tip or (default and branch in (default.name, default.name.partition("/")[2])):
        return True
    if _has_no_commits_yet(git, branch):
        return False
    targets = {git.commit("HEAD"), default.commit if default else None}
    return any(_has_reached(git, tip, target) for target in targets if target)


def _has_no_commits_yet(git: Git, branch: str) -> bool:
    """Such a branch is an ancestor of the one that it left, although nothing was merged."""
    with suppress(GitError):
        moves = git.records("log", "-g", "-2", "--format=%gs", f"refs/heads/{branch}", "--")
        is_new = len(moves) == 1 and moves[0].startswith("branch: Created from")
        return is_new and not moves[0].endswith(f"/{branch}")
    return False


def _has_reached(git: Git, tip: str, target: str) -> bool:
    base = git.line("merge-base", tip, target)
    if not base or base == tip:
        return bool(base)
    changed = git.records("diff-tree", "-r", "--name-only", base, tip)
    files = within_command_line(changed[:_MOST_COMPARED])
    if not files:
        return False

    def patch_ids(commits: str) -> set[bytes]:
        options = ("--stdin", "-r", "--unified=0", "--no-textconv", "--no-ext-diff")
        patches = git.run("diff-tree", *options, "--", *files, input=f"{commits}\n".encode())
        return set(git.run("patch-id", "--stable", input=patches).split()[::2])

    def commits(end: str) -> str:
        listed = git.line("rev-list", "--no-merges", "--reverse", f"{base}..{end}", "--", *files)
        return "\n".join(listed.split("\n")[:_MOST_COMPARED])

    arrived, own = patch_ids(commits(target)), patch_ids(commits(tip))
    return bool(patch_ids(f"{tip} {base}") & arrived) or (bool(own) and own <= arrived)
