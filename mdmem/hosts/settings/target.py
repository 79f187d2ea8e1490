"""Where a host's settings go, and how they name the store without an absolute path."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from mdmem.files.discovery import STORE_NAME, find_store
from mdmem.files.errors import InvalidInputError, MdmemError, NoStoreError
from mdmem.files.folders import is_behind_link, private_folder
from mdmem.files.locations import Locations, locate
from mdmem.files.project_file import ProjectFile
from mdmem.files.settings import user_folder

# Hosts and shells each expand other characters in a way of their own.
PLAIN_PATH = r"[\w.][\w ./@+-]*"
_ORIGINALS = "originals"


class Target(NamedTuple):
    """A project, whose settings are committed."""

    root: Path  # the folder in which the agent is started
    locations: Locations

    @property
    def store(self) -> str:
        """The store's path from the root."""
        usual = self.root / STORE_NAME
        if usual.resolve() == self.locations.team:
            return STORE_NAME
        return self.locations.team.relative_to(self.root).as_posix()

    @property
    def named_store(self) -> str | None:
        """The same, if commands need it as --dir."""
        if not re.fullmatch(PLAIN_PATH, self.store):
            raise InvalidInputError(
                f"The store's path, {self.store!r}, cannot be written safely into a command. "
                "Rename it, with only letters, digits, spaces and . _ - @ +"
            )
        return None if self.store == STORE_NAME else self.store

    def read(self, file: str) -> ProjectFile:
        return ProjectFile.read(self.root, file)

    def originals(self, *, create: bool) -> Path:
        """A private folder for copies of settings files. Raises OSError."""
        folder = self.locations.private / _ORIGINALS
        if create or is_behind_link(folder, self.locations):  # which that refuses
            return private_folder(self.locations, _ORIGINALS)
        return folder


class UserTarget(NamedTuple):
    """A host's folder for one person's own settings, which apply to every project."""

    root: Path

    @property
    def named_store(self) -> None:
        return None

    def read(self, file: str) -> ProjectFile:
        """These files are the user's own, and often links into a repository of dotfiles."""
        return ProjectFile.read(Path(self.root.anchor), self.root / file)

    def originals(self, *, create: bool) -> Path:
        folder = user_folder() / f".{_ORIGINALS}"
        if create:
            folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(mode=0o700, exist_ok=True)
        return folder


AnyTarget = Target | UserTarget


def readable(target: AnyTarget, file: str) -> str:
    """The file's content, or nothing. What is wrong with a file is told when it is edited."""
    try:
        return target.read(file).content or ""
    except MdmemError:
        if os.path.isfile(target.root / file) and not os.access(target.root / file, os.R_OK):
            raise  # it may well hold mdmem's entries
        return ""


def target_of(locations: Locations) -> Target:
    """The folder whose .memory/ this is, if we are in it; otherwise the repository's root."""
    here, team = Path.cwd().resolve(), locations.team
    for folder in (here, *here.parents):
        if (folder / STORE_NAME).resolve() == team:
            return Target(folder, locations)
    if locations.checkout:
        return Target(locations.checkout.root, locations)
    is_below = team.name != STORE_NAME and here in team.parents
    return Target(here if is_below else team.parent, locations)


def find_target(given: str | None) -> Target:
    """With no store, where it would be: settings may outlive it."""
    try:
        return target_of(locate(find_store(given)))
    except NoStoreError:
        here = Path.cwd().resolve()
        repositories = (folder for folder in (here, *here.parents) if (folder / ".git").exists())
        root = next(repositories, here)
        return Target(root, locate(root / STORE_NAME))
