"""Where each scope, the trash and the shared stores are, and making mdmem's own folders there."""

import errno
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from mdmem.files.discovery import (
    STORE_NAME,
    is_in_checkout,
    is_trusted,
    owner_of,
    real_store,
    store_in,
    upwards,
    user_id,
)
from mdmem.files.errors import NoStoreError
from mdmem.files.memory import SCOPES
from mdmem.files.reading import read_bytes, read_or_empty
from mdmem.files.settings import NO_HOME, Settings, user_folder
from mdmem.files.shell import ask_git

WITHOUT_GIT = ".local"
STATE = ".state"


class Checkout(NamedTuple):
    root: Path
    git_dir: Path
    common_dir: Path  # shared by all of a repository's worktrees

    @property
    def branch(self) -> str | None:
        head = _first_line(self.git_dir / "HEAD")
        if head == "ref: refs/heads/.invalid":  # a reftable repository, whose refs are binary
            tables = read_or_empty(self.git_dir / "reftable/tables.list")  # changes with any ref
            head = _head_from_git(self.git_dir, tables)
        name = head.removeprefix("ref: refs/heads/")
        return name if name != head else None

    def worktrees(self) -> list[Path]:
        """The roots of all the repository's checkouts."""
        links = [
            file.parent / _first_line(file) for file in self.common_dir.glob("worktrees/*/gitdir")
        ]
        return [
            self.root,
            *(each.parent for each in (self.common_dir, *links) if each.name == ".git"),
        ]


class Locations(NamedTuple):
    team: Path
    private: Path  # holds the local scope, the trash and the usage ledger
    user: Path
    checkout: Checkout | None
    git_fault: str | None = None  # set if there is a repository, but it cannot be reached

    @property
    def project(self) -> Path:
        """The folder that `paths` are relative to."""
        return self.team.parent

    @property
    def root(self) -> Path:
        """The repository's root, or without git the project's folder."""
        return self.checkout.root if self.checkout else self.project

    @property
    def branch(self) -> str | None:
        return self.checkout.branch if self.checkout else None

    @property
    def scopes(self) -> tuple[str, ...]:
        """With --dir aimed at the user's own folder, its memories are still listed only once."""
        return SCOPES[:2] if self.user == self.team else SCOPES

    def folder(self, scope: str) -> Path:
        return {"team": self.team, "local": self.private / "memories", "user": self.user}[scope]

    def trash(self, scope: str) -> Path:
        """The user scope's trash is in the user folder, since every project shares it."""
        return self.user / ".trash" if scope == "user" else self.private / "trash" / scope


def locate(store: str | os.PathLike[str]) -> Locations:
    team = Path(real_store(os.path.expanduser(store)))
    checkout = _checkout_of(team)
    if checkout is None or _made_here(team / WITHOUT_GIT):
        return Locations(team, team / WITHOUT_GIT, user_folder(), checkout)
    private = private_in_git(team, checkout)
    if os.path.isfile(checkout.git_dir / "HEAD"):
        return Locations(team, private, user_folder(), checkout)
    fault = (
        f"Git's folder, {checkout.git_dir}, is gone or cannot be read, so private notes are out of "
        "reach. If the main checkout was moved, run `git worktree repair` there."
    )
    return Locations(team, private, user_folder(), None, fault)


def private_in_git(team: Path, checkout: Checkout) -> Path:
    """A store's private folder. It is named by the store's path, so that worktrees share it."""
    place = team.relative_to(checkout.root).as_posix()
    if place == STORE_NAME:
        return private_root(checkout)
    return private_root(checkout) / "stores" / place.replace("%", "%25").replace("/", "%2F")


def private_root(checkout: Checkout) -> Path:
    """.git/mdmem, or .git/mdmem-UID for a user who does not own a shared checkout."""
    folder, user = checkout.common_dir / "mdmem", user_id()
    if user in (0, owner_of(checkout.common_dir), owner_of(folder)):
        return folder
    return folder.with_name(f"mdmem-{user}") if os.access(folder.parent, os.W_OK) else folder


def ignore_rule(folder: Path) -> str:
    """The folder's .gitignore. It names the folder's inode, which a committed copy cannot match."""
    return f"# Made by mdmem in folder {folder.lstat().st_ino}; never committed.\n*\n"


def _made_here(folder: Path) -> bool:
    """Whether mdmem made this .local/ here, before `git init`. A committed one is not used."""
    rule = folder / ".gitignore"
    if os.path.islink(folder) or os.path.islink(rule) or not os.path.isfile(rule):
        return False
    return _first_line(rule) == ignore_rule(folder).partition("\n")[0]


def _checkout_of(team: Path) -> Checkout | None:
    """The nearest checkout above the store, even an unreadable one, unless it is untrusted."""
    for root in map(Path, upwards(str(team.parent))):
        git_dir = root / ".git"
        if not os.path.lexists(git_dir):
            continue
        if owner_of(git_dir) != owner_of(team.parent) and not is_trusted(str(git_dir)):
            return None
        if is_link := os.path.isfile(git_dir):
            git_dir = root / _first_line(git_dir).removeprefix("gitdir: ")
        if is_link or os.path.isfile(git_dir / "HEAD") or not os.access(git_dir, os.X_OK):
            common_dir = git_dir / _first_line(git_dir / "commondir")
            return Checkout(root, *(Path(os.path.realpath(each)) for each in (git_dir, common_dir)))
    return None


@lru_cache(maxsize=8)
def _head_from_git(git_dir: Path, _tables: bytes) -> str:
    """As the file HEAD would have it. Empty if it is detached, or git cannot say."""
    ref = ask_git(git_dir, f"--git-dir={git_dir}", "symbolic-ref", "-q", "HEAD", seconds=2)
    return f"ref: {ref.strip()}" if ref else ""


def _first_line(path: Path) -> str:
    try:
        with path.open(encoding="utf-8", errors="surrogateescape") as file:
            return file.readline(4096).strip()
    except OSError:
        return ""


class SharedStore(NamedTuple):
    folder: Path
    origin: str  # in the repository, its path from the root; otherwise the included folder's name


def shared_stores(
    locations: Locations, settings: Settings, files: Iterable[str] = ()
) -> list[SharedStore]:
    """The nearest first: above the files, above this store, then those that are included."""
    starts = [
        *(Path(os.path.realpath(locations.project / file)) for file in files if "\0" not in file),
        locations.project,
    ]
    found = [store for start in starts for store in _above(start, locations.root)]
    found += (
        store for store in included_stores(locations, settings) if os.path.isdir(store.folder)
    )
    distinct: dict[Path, SharedStore] = {}
    for store in found:
        # Two included folders may have one name.
        namesakes = sum(
            other.origin.partition("~")[0] == store.origin for other in distinct.values()
        )
        if store.folder not in (locations.team, locations.user, *distinct):
            origin = f"{store.origin}~{namesakes + 1}" if namesakes else store.origin
            distinct[store.folder] = store._replace(origin=origin)
    return list(distinct.values())


def included_stores(locations: Locations, settings: Settings) -> list[SharedStore]:
    """Even missing ones. A relative path starts from the folder of the user's settings."""
    stores = []
    for typed in settings.stores_include:
        named = Path(os.path.realpath(locations.user / os.path.expanduser(typed)))
        with suppress(NoStoreError):
            name = named.parent.name if named.name == STORE_NAME else named.name
            stores.append(SharedStore(Path(real_store(store_in(named))), name))
    return stores


def _above(start: Path, root: Path) -> Iterable[SharedStore]:
    for folder in (start, *start.parents):
        store = folder / STORE_NAME
        if os.path.isdir(store) and not os.path.islink(store) and is_in_checkout(folder, root):
            yield SharedStore(store, store.relative_to(root).as_posix())


# mdmem's own folders: ignored by git, and never reached through a symlink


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
