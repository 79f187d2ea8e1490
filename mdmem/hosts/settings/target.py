"""Where a host's settings go, and how they name the store without an absolute path."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from mdmem.files.discovery import STORE_NAME
from mdmem.files.errors import InvalidInputError, MdmemError
from mdmem.files.locations import Locations
from mdmem.files.project_file import ProjectFile
from mdmem.hosts.settings import json_text

# Hosts and shells each expand other characters in a way of their own.
PLAIN_PATH = r"[\w.][\w ./@+-]*"


class Target(NamedTuple):
    """A project, whose settings are committed, or a host's folder for one person's own settings."""

    root: Path  # for a project, the folder in which the agent is started
    locations: Locations | None = None  # of the project's store

    @property
    def is_project(self) -> bool:
        return self.locations is not None

    @property
    def store(self) -> str:
        """The store's path from the project's root."""
        if not self.locations or (self.root / STORE_NAME).resolve() == self.locations.team:
            return STORE_NAME
        return self.locations.team.relative_to(self.root).as_posix()

    @property
    def dir_option(self) -> list[str]:
        """The arguments that name the store, if it is not in the usual place."""
        if not re.fullmatch(PLAIN_PATH, self.store):
            raise InvalidInputError(
                f"The store's path, {self.store!r}, cannot be written safely into a command. "
                "Rename it, with only letters, digits, spaces and . _ - @ +"
            )
        return [] if self.store == STORE_NAME else ["--dir", self.store]

    def read(self, file: str) -> ProjectFile:
        if self.is_project:
            return ProjectFile.read(self.root, file)
        # These files are the user's own, and often links into a repository of dotfiles.
        return ProjectFile.read(Path(self.root.anchor), self.root / file)

    def text(self, file: str) -> str:
        """The file's content, or nothing. What is wrong with a file is told when it is edited."""
        try:
            return self.read(file).content or ""
        except MdmemError:
            if os.path.isfile(self.root / file) and not os.access(self.root / file, os.R_OK):
                raise  # it may well hold mdmem's entries
            return ""

    def json(self, file: str) -> dict[str, Any]:
        """The file's settings, or none."""
        with suppress(InvalidInputError):
            return json_text.settings(self.text(file))
        return {}

    def first_existing(self, *files: str) -> str | None:
        return next((file for file in files if os.path.lexists(self.root / file)), None)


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
