"""Finding the team's folder. Every command starts here, so this imports next to nothing."""

import os

from mdmem.files.errors import NoStoreError

STORE_NAME = ".memory"


def named_store(given: str | None = None) -> str | None:
    """The folder that --dir or $MDMEM_DIR names, whether or not it exists."""
    named = given or os.environ.get("MDMEM_DIR")
    if not named:
        return None
    folder = os.path.abspath(os.path.expanduser(named))
    # A project's root means its store, never all the Markdown in the project.
    inner = os.path.join(folder, STORE_NAME)
    return inner if os.path.isdir(inner) else folder


def find_store(given: str | None = None, start: str | None = None) -> str:
    """The real path of the named store, or else of the nearest one upwards from `start`."""
    if named := named_store(given):
        if not os.path.isdir(named):
            raise NoStoreError(f"There is no store at {named}. Run `mdmem init --dir {named}`.")
        return real_store(named)
    for folder in upwards(start or os.getcwd()):
        if os.path.isdir(os.path.join(folder, STORE_NAME)):
            return real_store(os.path.join(folder, STORE_NAME))
    raise NoStoreError(
        f"There is no {STORE_NAME}/ in this folder or above it. "
        "Run `mdmem init` in your project's root."
    )


def real_store(path: str) -> str:
    """Refuses a link out of the project: a cloned repository could aim one anywhere."""
    path = os.path.abspath(path)
    real = os.path.realpath(path)
    if os.path.islink(path):
        project = os.path.join(os.path.realpath(os.path.dirname(path)), "")
        inner_parts = real[len(project) :].split(os.sep)
        if not real.startswith(project) or ".git" in inner_parts:
            raise NoStoreError(
                f"{path} is a link out of the project, so it is not followed. "
                f"If you trust it, pass --dir {real}"
            )
    return real


def upwards(folder: str) -> list[str]:
    folders = [os.path.abspath(folder)]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders
