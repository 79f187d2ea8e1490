"""Writing files that mdmem does not own, with private copies of what was there before `install`.

Nothing in an installed file tells whether `"mcpServers": {}` was there before, or its folder. If a
copy cannot be kept, `uninstall` merely removes a little too much.
"""

import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from mdmem.files.locations import STATE, Locations, is_behind_link, private_folder
from mdmem.files.reading import read_bytes
from mdmem.files.settings import user_folder
from mdmem.files.writing import Edit, write_all, write_atomically
from mdmem.hosts.settings.target import Target

_DRAFT = ".mdmem-draft-"
_FOLDER = "originals"


def write_edits(edits: list[Edit], locations: Locations | None) -> None:
    """All or nothing. Drafts go where git does not look, and those of a killed run are removed."""
    hidden = []
    if locations and locations.checkout:
        hidden = [locations.checkout.root / ".git", locations.team / STATE]
    hidden = [each for each in hidden if each.is_dir() and os.access(each, os.W_OK)]
    hidden = [each for each in hidden if not each.is_symlink()]
    for folder in {*hidden, *(edit.path.parent for edit in edits)} if edits else ():
        for draft in folder.glob(f"{_DRAFT}*"):
            with suppress(OSError):
                draft.unlink()

    def draft_for(edit: Edit) -> Path | None:
        """None puts it beside the file, as a rename cannot leave a disk."""
        disk = next(folder for folder in edit.path.parents if folder.exists()).stat().st_dev
        usable = (folder for folder in hidden if folder.stat().st_dev == disk)
        return next((folder / f"{_DRAFT}{os.getpid()}" for folder in usable), None)

    write_all(edits, draft_for)


def original(target: Target, file: Path) -> str | None:
    with suppress(OSError, UnicodeError):
        copy = _copy_path(target, file, create=False)
        return None if copy.is_symlink() else read_bytes(copy).decode()
    return None


def keep_original(target: Target, file: Path, content: str | None) -> None:
    """None drops the copy."""
    with suppress(OSError):
        copy = _copy_path(target, file, create=content is not None)
        if content is None:
            copy.unlink()
            copy.parent.rmdir()  # if that was the last
        else:
            write_atomically(copy, content.encode(), draft=copy.with_name(".draft"))


def empty_folder_above(target: Target, file: Path) -> Path | None:
    """The nearest folder that exists, if it is empty and `uninstall` might remove it."""
    folder = next(each for each in file.parents if os.path.lexists(each))
    top = target.root if target.is_project else Path.home().resolve()
    with suppress(OSError):
        if (top in folder.parents or target.root in folder.parents) and not os.listdir(folder):
            return folder
    return None


def remove_emptied_folders(target: Target, deleted: list[Path]) -> None:
    """But not one that was there before."""
    for file in deleted:
        with suppress(OSError):
            while (folder := empty_folder_above(target, file)) and original(target, folder) is None:
                folder.rmdir()
    for folder in filter(None, (empty_folder_above(target, file) for file in deleted)):
        keep_original(target, folder, None)


def _copy_path(target: Target, file: Path, *, create: bool) -> Path:
    if locations := target.locations:
        folder, file = locations.private / _FOLDER, file.relative_to(target.root)
        if create or is_behind_link(folder, locations):  # which `private_folder` refuses
            private_folder(locations, _FOLDER)
    else:
        folder = user_folder() / f".{_FOLDER}"
        if create:
            folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(mode=0o700, exist_ok=True)
    return folder / f"{quote(file.as_posix(), safe='')}.before"
