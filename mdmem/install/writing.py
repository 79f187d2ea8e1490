"""Writing files that mdmem does not own, so that not even a killed process leaves a draft."""

import os
from contextlib import suppress
from pathlib import Path

from mdmem.files.locations import STATE, Locations
from mdmem.files.writing import Edit, write_all

_DRAFT = ".mdmem-draft-"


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
