"""How far each team memory has come: uncommitted, only on this branch, or merged."""

from collections.abc import Iterable

from mdmem.code.branches import default_branch, merge_base
from mdmem.code.git import Git, GitError
from mdmem.files.locations import Locations
from mdmem.files.memory import Memory
from mdmem.text.scripts import composed


def review_states(locations: Locations, memories: Iterable[Memory]) -> dict[str, str]:
    """By address. Empty where git cannot say."""
    team = [memory for memory in memories if memory.scope == "team"]
    if not team:
        return {}
    try:
        git = Git.of(locations)
        folder = git.relative(locations.team)
        states = _committed_states(git, folder)
    except GitError:
        return {}
    return {m.address: states.get(composed(f"{folder}{m.id}.md"), "uncommitted") for m in team}


def in_words(state: str) -> str:
    return "only on this branch" if state == "branch" else state


def _committed_states(git: Git, folder: str) -> dict[str, str]:
    head = git.commit("HEAD")
    if head is None:
        return {}
    files = git.committed(head, folder)
    options = ("--porcelain", "--no-renames", "--untracked-files=no", "--ignore-submodules")
    edited = {record[3:] for record in git.records("status", *options, "--", folder or ".")}
    default = default_branch(git)
    # The tip shows what was squashed in. The merge base shows what has been changed there since.
    commits = {default.commit, merge_base(git, default.commit)} if default else set()
    merged = [files if each == head else git.committed(each, folder) for each in commits if each]
    return {
        composed(path): "merged" if any(tree.get(path) == entry for tree in merged) else "branch"
        for path, entry in files.items()
        if path not in edited
    }
