"""A file in another repository or worktree is served by the store that is there."""

import os
from collections.abc import Iterator
from contextlib import suppress

from mdmem.files.discovery import (
    STORE_NAME,
    is_in_checkout,
    is_in_tree,
    is_trusted,
    real_store,
    upwards,
)
from mdmem.files.errors import NoStoreError
from mdmem.recall import shell


def stores_of(paths: list[str], command: str, cwd: str, root: str) -> Iterator[tuple[str, str]]:
    """The store of each file outside the checkout `root`, which is empty if there is none.

    The store of a folder that the command runs in comes with no file.
    """
    places = shell.places(command, cwd)
    files = [*paths, *places.written, *places.read]
    folders = [
        *((os.path.dirname(file), file) for file in files),
        *((f, "") for f in places.folders),
    ]
    for folder, file in folders:
        if store := _store_above(os.path.abspath(folder), cwd, root):
            yield store, file


def _store_above(folder: str, cwd: str, root: str) -> str:
    if root and (is_in_checkout(os.path.realpath(folder), root) or _is_link_out(folder, root)):
        return ""
    above = (os.path.join(each, STORE_NAME) for each in upwards(folder))
    if (store := next(filter(os.path.isdir, above), "")) and is_trusted(store, cwd):
        with suppress(NoStoreError):
            return real_store(store)
    return ""


def _is_link_out(folder: str, root: str) -> bool:
    """A cloned repository could aim a link at any of the user's other projects."""
    is_inside = [is_in_tree(os.path.realpath(each), root) for each in upwards(folder)]
    return any(is_inside) and not is_inside[0]
