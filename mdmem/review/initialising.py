"""`init`: creating the store, and taking over the private notes that were made without git."""

import os

from mdmem.files.creating import create_store, move_private_into_git
from mdmem.files.locations import WITHOUT_GIT, Locations, locate
from mdmem.review.git import Git, GitError


def initialise(path: str | os.PathLike[str]) -> list[str]:
    """Says what it did. Doing it again changes nothing."""
    done = create_store(path)
    locations = locate(path)
    if locations.checkout and has_stranded_notes(locations):
        moved_to = move_private_into_git(locations, locations.checkout)
        done.append(f"Moved the private memories to {moved_to}")
    return done


def has_stranded_notes(locations: Locations) -> bool:
    """Once the project was copied, only git can tell the user's folder from a committed one."""
    folder = locations.team / WITHOUT_GIT
    if locations.checkout is None or folder.is_symlink() or not folder.is_dir():
        return False
    git = Git(locations.checkout)
    try:
        in_store = git.staged(git.relative(locations.team))
    except GitError:
        return locations.private == folder
    # A submodule is listed without the final slash, and a case-blind disk takes any case.
    return not any(f"{path}/".lower().startswith(git.relative(folder).lower()) for path in in_store)
