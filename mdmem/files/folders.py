"""Folders that mdmem keeps for itself: ignored by git, and never reached through a symlink."""

import errno
import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

from mdmem.files.discovery import owner_of, user_id
from mdmem.files.locations import WITHOUT_GIT, Locations, ignore_rule
from mdmem.files.reading import read_bytes
from mdmem.files.settings import NO_HOME

STATE = ".state"


def private_folder(locations: Locations, *parts: str) -> Path:
    """Creates the private folder, or one inside it."""
    folder = locations.private
    if locations.git_fault:
        raise OSError(errno.ENXIO, locations.git_fault)
    if folder.name == WITHOUT_GIT:
        if user_id() not in (0, owner_of(folder.parent), owner_of(folder)):
            raise PermissionError(errno.EACCES, "the store belongs to another user", str(folder))
        _git_ignored_folder(folder)
    else:
        for each in (
            (*folder.parents[1::-1], folder) if folder.parent.name == "stores" else [folder]
        ):
            make_folder(each)
    for part in parts:
        folder = _folder_without_link(folder / part)
    return folder


def state_folder(locations: Locations, scope: str) -> Path:
    """Creates a scope's folder for its cache, lock and unfinished writes."""
    if scope == "team":
        return _git_ignored_folder(empty_state_folder(locations))
    if scope == "local":
        private_folder(locations, "memories")
    elif locations.user == NO_HOME:
        raise OSError(errno.ENXIO, "There is no home folder. Set MDMEM_HOME to a folder of yours.")
    else:
        locations.user.mkdir(mode=0o700, parents=True, exist_ok=True)
    return _git_ignored_folder(locations.folder(scope) / STATE)


def empty_state_folder(locations: Locations) -> Path:
    """It gets the store's permissions, so that whoever may write memories can take the lock."""
    return _folder_without_link(locations.team / STATE, stat.S_IMODE(locations.team.stat().st_mode))


def may_fill_state(locations: Locations) -> bool:
    """Whether a read may put files in the team's .state/.

    Not in another user's store, and not after `git stash -a`: `git stash pop` fails if a stashed
    file exists again.
    """
    if user_id() not in (0, owner_of(locations.team)):
        return False
    checkout = locations.checkout
    has_stash = checkout and os.path.exists(checkout.common_dir / "logs/refs/stash")
    return not has_stash or os.path.exists(locations.team / STATE / ".gitignore")


def make_folder(folder: Path, mode: int = 0o700) -> None:
    if not folder.is_dir():
        with suppress(FileExistsError):
            folder.mkdir(mode)
            if mode != 0o700:
                folder.chmod(mode)  # the umask may have narrowed it
            hand_over(folder)


def hand_over(path: Path) -> None:
    """Gives a file that root made to its folder's owner, who could not change it otherwise."""
    if sys.platform != "win32" and user_id() == 0:
        with suppress(OSError):
            parent = path.parent.stat()
            if parent.st_uid and not parent.st_mode & stat.S_ISVTX:
                os.lchown(path, parent.st_uid, parent.st_gid)


def is_behind_link(path: Path, locations: Locations) -> bool:
    """Whether a link lies between the store and one of mdmem's own files in it."""
    return path.is_relative_to(locations.team) and os.path.realpath(path) != str(path)


def _folder_without_link(folder: Path, mode: int = 0o700) -> Path:
    _refuse_link(folder)
    make_folder(folder, mode)
    return folder


def _git_ignored_folder(folder: Path) -> Path:
    rule = _folder_without_link(folder) / ".gitignore"
    _refuse_link(rule)
    if not rule.is_file() or not rule.stat().st_size:
        rule.write_text(ignore_rule(folder), encoding="utf-8")
        hand_over(rule)
    elif read_bytes(rule).split()[-1:] not in ([b"*"], []):
        raise OSError(
            errno.EINVAL, "this file must end in *, or git would show the folder", str(rule)
        )
    return folder


def _refuse_link(path: Path) -> None:
    if path.is_symlink():
        raise OSError(errno.ELOOP, "it is a link, which mdmem does not follow", str(path))
