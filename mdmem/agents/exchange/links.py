"""A path that the user typed may be a link that the repository brought along."""

import os
from pathlib import Path

from mdmem.files.discovery import is_in_tree
from mdmem.files.errors import InvalidInputError


def followed(typed: Path, root: Path) -> Path:
    """The real path, unless a link inside the repository leads out of it."""
    absolute, real = Path(os.path.abspath(typed)), Path(os.path.realpath(typed))
    is_cloned_link = any(
        step.is_symlink() and is_in_tree(os.path.realpath(step.parent), root)
        for step in (absolute, *absolute.parents)
    )
    if is_cloned_link and not is_in_tree(real, root):
        raise InvalidInputError(
            f"{typed} is a link out of the repository, to {real}, and is not followed. "
            "To use that, give its own path."
        )
    return real
