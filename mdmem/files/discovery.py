"""Finding the team's folder, and whether a path lies in a folder or a checkout.

Every command starts here, so this imports next to nothing.
"""

import os

from mdmem.files.errors import NoStoreError

STORE_NAME = ".memory"


def named_store(given: str | None = None) -> str | None:
    """The folder that --dir or $MDMEM_DIR names, whether or not it exists."""
    named = given or os.environ.get("MDMEM_DIR")
    return store_in(named) if named else None


def store_in(path: str | os.PathLike[str]) -> str:
    """A project's root means its store, never all the Markdown in the project."""
    folder = os.path.abspath(os.path.expanduser(path))
    inner = os.path.join(folder, STORE_NAME)
    return inner if os.path.basename(folder) != STORE_NAME and os.path.isdir(inner) else folder


def find_store(given: str | None = None, start: str | None = None) -> str:
    """The real path of the named store, or else of the nearest one upwards from `start`."""
    if named := named_store(given):
        if not os.path.isdir(named):
            raise NoStoreError(f"There is no store at {named}. Run `mdmem init --dir {named}`.")
        return real_store(named)
    for folder in upwards(start or os.getcwd()):
        if os.path.isdir(store := os.path.join(folder, STORE_NAME)):
            if not is_trusted(store, start or os.getcwd()):
                raise NoStoreError(
                    f"{store} belongs to another user, so it is not used. If you trust it, pass "
                    "--dir, or list it under `[stores] trust` in your own config.toml."
                )
            return real_store(store)
    raise NoStoreError(
        f"There is no {STORE_NAME}/ in this folder or above it. "
        "Run `mdmem init` in your project's root."
    )


def store_or_its_place(given: str | None = None, start: str | None = None) -> str:
    """With no store, where it would be: settings and logs may come before it, or outlive it."""
    try:
        return find_store(given, start)
    except NoStoreError:
        folders = upwards(os.path.realpath(start or os.getcwd()))
        roots = (each for each in folders if os.path.exists(os.path.join(each, ".git")))
        return os.path.join(next(roots, folders[0]), STORE_NAME)


def is_trusted(path: str, start: str | None = None) -> bool:
    """Whether a .memory or .git that was found above `start` is safe from other users."""
    return owner_of(path) in (user_id(), 0) or _is_allowed_by_user(path, start)


def _is_allowed_by_user(path: str, start: str | None) -> bool:
    """Another user's folder is allowed in containers and CI, or if the user's settings list it."""
    from pathlib import Path

    from mdmem.files.settings import user_folder, user_settings

    is_container = user_id() == 0 or bool(os.environ.get("CI"))
    if is_container and start and owner_of(os.path.realpath(start)) == owner_of(path):
        return True
    real = Path(os.path.realpath(path))
    named = (*user_settings(user_folder()).stores_trust, *_safe_for_git(real.anchor))
    return any(
        real.is_relative_to(os.path.realpath(os.path.expanduser(each)))
        for each in named
        if each.startswith(("/", "~"))
    )


def _safe_for_git(drive: str) -> list[str]:
    """The folders under `safe.directory`. Git runs outside any repository, so none adds one."""
    from mdmem.files.shell import ask_git

    said = ask_git(drive, f"--git-dir={os.devnull}", "config", "-z", "--get-all", "safe.directory")
    entries = (said or "").split("\0")[:-1]
    while "" in entries:  # an empty entry clears those before it
        del entries[: entries.index("") + 1]
    return [entry.removesuffix("*") or "/" for entry in entries]


def owner_of(path: str | os.PathLike[str]) -> int | None:
    try:
        return os.lstat(path).st_uid
    except OSError:
        return None


def user_id() -> int:
    """0 on Windows, as every file's owner is there."""
    return getattr(os, "geteuid", lambda: 0)()


def real_store(path: str) -> str:
    """Refuses a link out of the project: a cloned repository could aim one anywhere."""
    path = os.path.abspath(path)
    real = os.path.realpath(path)
    if os.path.islink(path):
        project = os.path.realpath(os.path.dirname(path))
        if real == project or not is_in_tree(real, project):
            raise NoStoreError(
                f"{path} is a link out of the project, so it is not followed. "
                f"If you trust it, pass --dir {real}"
            )
    return real


# Where a path lies


def is_inside(path: str | os.PathLike[str], folder: str | os.PathLike[str]) -> bool:
    """Whether the path is the folder or lies in it, once links are followed."""
    real_folder = os.path.join(os.path.realpath(folder), "")
    return os.path.join(os.path.realpath(path), "").startswith(real_folder)


def is_in_tree(real: str | os.PathLike[str], root: str | os.PathLike[str]) -> bool:
    """Git's own folder counts as outside, in any case: it is private, and its hooks run code."""
    path, top = os.path.join(real, ""), os.path.join(root, "")
    return path.startswith(top) and ".git" not in path[len(top) :].lower().split(os.sep)


def is_in_checkout(real: str | os.PathLike[str], root: str | os.PathLike[str]) -> bool:
    """A linked worktree is another checkout, even where it lies inside this one."""
    folders = (each for each in upwards(os.fspath(real)) if len(each) > len(os.fspath(root)))
    return is_in_tree(real, root) and not any(map(_is_linked_worktree, folders))


def _is_linked_worktree(folder: str) -> bool:
    """A submodule's .git is a file too, but leads to `modules`."""
    try:
        if os.path.isfile(link := os.path.join(folder, ".git")):
            with open(link, "rb") as file:
                return file.read(4096).split(b"/")[-2:-1] == [b"worktrees"]
    except OSError:
        pass
    return False


def upwards(folder: str) -> list[str]:
    folders = [os.path.abspath(folder)]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders
