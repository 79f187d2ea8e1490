"""Folders that mdmem keeps for itself: owner-only, ignored by git, and never behind a link."""

import errno
import os
from pathlib import Path

from mdmem.files.locations import WITHOUT_GIT, Locations, ignore_rule
from mdmem.files.scanning import read_bytes

STATE = ".state"


def private_folder(locations: Locations, *parts: str) -> Path:
    """Creates the private folder, or one inside it."""
    folder = locations.private
    if folder.name == WITHOUT_GIT:
        _self_ignoring(folder)
    else:
        if folder.parent.name == "stores":  # parents would get the usual, open permissions
            folder.parents[1].mkdir(mode=0o700, exist_ok=True)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for part in parts:
        folder = _real_folder(folder / part)
    return folder


def state_folder(locations: Locations, scope: str) -> Path:
    """Creates a scope's folder for its cache, lock and unfinished writes."""
    if scope == "local":
        private_folder(locations, "memories")
    elif scope == "user":
        locations.user.mkdir(mode=0o700, parents=True, exist_ok=True)
    return _self_ignoring(locations.folder(scope) / STATE)


def is_behind_link(path: Path, locations: Locations) -> bool:
    """Whether a link lies between the store and one of mdmem's own files in it."""
    return path.is_relative_to(locations.team) and os.path.realpath(path) != str(path)


def _real_folder(folder: Path) -> Path:
    _refuse_link(folder)
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def _self_ignoring(folder: Path) -> Path:
    rule = _real_folder(folder) / ".gitignore"
    _refuse_link(rule)
    if not rule.is_file() or not rule.stat().st_size:
        rule.write_text(ignore_rule(folder), encoding="utf-8")
    elif read_bytes(rule).split()[-1:] not in ([b"*"], []):
        raise OSError(
            errno.EINVAL, "this file must end in *, or git would show the folder", str(rule)
        )
    return folder


def _refuse_link(path: Path) -> None:
    if path.is_symlink():
        raise OSError(errno.ELOOP, "it is a link, which mdmem does not follow", str(path))
