"""Safe writes: whole or not at all, flushed, and one writer at a time."""

import errno
import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from mdmem.files.errors import FileChangedError, MdmemError, WriteError
from mdmem.files.locations import STATE, Locations, hand_over, state_folder

LOCK_SECONDS = 30.0
_BUSY_SECONDS = 2.0
_IN_USE = (5, 32)  # Windows's errors for a file that is open: access denied, sharing violation
_REMEDIES: dict[int | None, str] = {
    errno.EBUSY: "Close the file there",
    errno.ELOOP: "Remove the link",
    errno.EINVAL: "Correct that",
    errno.EROFS: "An agent's sandbox may protect it. Use the mdmem MCP tools, or your own terminal",
}


@contextmanager
def explained(action: str) -> Iterator[None]:
    """Turns the system's refusal into an error that a person can act on."""
    try:
        yield
    except OSError as error:
        if error.errno == errno.ENXIO:  # mdmem's own, with the remedy in it
            raise WriteError(f"Could not {action}. {error.strerror}") from error
        where = f" ({error.filename})" if error.filename else ""
        remedy = _REMEDIES.get(error.errno, "Check the permissions and the disk's free space")
        raise WriteError(
            f"Could not {action}: {error.strerror or error}{where}. Nothing was lost. "
            f"{remedy}, then try again."
        ) from error


@contextmanager
def locked(lock_file: Path, seconds: float = LOCK_SECONDS) -> Iterator[None]:
    """The system releases the lock when its holder dies, so none is ever left stale."""
    import filelock

    # As open as its folder, so that every member of a group can take it.
    mode = stat.S_IMODE(lock_file.parent.stat().st_mode) & 0o666 | 0o600
    try:
        with filelock.FileLock(lock_file, mode=mode).acquire(seconds, poll_interval=0.005):
            hand_over(lock_file)
            yield
    except filelock.Timeout:
        raise WriteError(
            f"Another mdmem process has held {lock_file} for {seconds:g} seconds. "
            "Let it finish or end it, then try again."
        ) from None


def write_atomically(
    path: Path,
    data: bytes | Callable[[int], bytes],
    *,
    draft: Path | None = None,
    mode: int = 0o600,
    flush: bool = True,
    before_rename: Callable[[], object] | None = None,
) -> None:
    """Writes `draft`, by default a hidden file beside the path, and renames it to the path.

    `data` may be a function of the new file's descriptor. Without `flush`, a power cut may lose
    the write, so that is for caches and for state that every prompt waits for.
    """
    draft = draft or path.with_name(f".{path.name}.mdmem-{os.getpid()}")
    draft.unlink(missing_ok=True)
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data if isinstance(data, bytes) else data(file.fileno()))
            if flush:
                file.flush()
                os.fsync(file.fileno())
        hand_over(draft)
        if before_rename:
            before_rename()
        # Renaming asks only the folder's permission, but a file is made read-only for a reason.
        if path.exists() and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
        _patiently(os.replace, draft, path, seconds=_BUSY_SECONDS if flush else 0.1)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
    if flush:
        _flush_folder(path.parent)


def _patiently(change: Callable[..., None], *paths: Path, seconds: float = _BUSY_SECONDS) -> None:
    """Windows changes no file that is open, as one briefly is in a virus scanner or a search."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return change(*paths)
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
            if time.monotonic() > deadline:
                cause = "another program has it open, or it is protected"
                raise OSError(errno.EBUSY, cause) from error
        time.sleep(0.02)


def _flush_folder(folder: Path) -> None:
    """The change is made by now, so a disk that cannot flush a folder does not fail it."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class Edit(NamedTuple):
    """A change to one file. None stands for no file, so it also creates and removes."""

    path: Path
    old: bytes | None
    new: bytes | None
    mode: int = 0o666  # of a file that is created; one that is replaced keeps its own
    # If set, the file is only renamed. `old` and `new` are its bytes, or None if it is unreadable.
    moved_to: Path | None = None

    @property
    def inverse(self) -> "Edit":
        if self.moved_to:
            return self._replace(path=self.moved_to, moved_to=self.path)
        return self._replace(old=self.new, new=self.old)


def write_all(
    edits: Iterable[Edit], draft_for: Callable[[Edit], Path | None] | None = None
) -> None:
    """Makes all the edits in order, or puts every file and folder back.

    Raises FileChangedError if a file does not hold `old`, or else WriteError. A crash is not
    undone, so order the edits such that one leaves two copies, never none.
    """
    undoing: list[Edit] = []
    made: list[Path] = []
    try:
        for edit in edits:
            with explained(f"write {edit.path}"):
                undoing.append(_make(edit, draft_for and draft_for(edit), made))
    except BaseException as error:
        changed = []
        for edit in reversed(undoing):
            try:
                _make(edit, draft_for and draft_for(edit), [])
            except (OSError, MdmemError):
                changed.append(str(edit.path))
        for folder in reversed(made):
            with suppress(OSError):
                folder.rmdir()
        if changed:
            raise WriteError(f"{error} These stay changed: {', '.join(changed)}") from error
        raise


def _make(edit: Edit, draft: Path | None, made: list[Path]) -> Edit:
    """Returns the edit that takes it back, and adds the folders that it creates to `made`."""
    path = edit.path
    if edit.old == edit.new and not edit.moved_to:
        return edit
    if draft and not draft.parent.exists():
        raise WriteError(f"{draft.parent.parent} was deleted meanwhile. Try again.")
    if edit.old is not None or not edit.moved_to:
        _expect(path, edit.old)
    mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else None
    for folder in reversed((edit.moved_to or path).parents):
        if not os.path.lexists(folder):
            folder.mkdir(0o777 if edit.mode & 0o077 else 0o700, exist_ok=True)
            hand_over(folder)
            made.append(folder)
    if edit.moved_to:
        _rename(path, edit.moved_to)
        return edit.inverse
    if edit.new is None:
        _patiently(os.unlink, path)
        _flush_folder(path.parent)
    else:
        draft = draft or _draft_beside(path)

        def check_and_copy_mode() -> None:
            # Editors and git ignore the lock, so look again after the slow flush.
            _expect(path, edit.old)
            if mode is not None:
                draft.chmod(mode)

        first_mode = edit.mode if mode is None else mode
        write_atomically(
            path, edit.new, draft=draft, mode=first_mode, before_rename=check_and_copy_mode
        )
    return edit.inverse._replace(mode=edit.mode if mode is None else mode)


def _draft_beside(path: Path) -> Path:
    return path.with_name(f".mdmem-draft-{os.getpid()}")


def _expect(path: Path, data: bytes | None) -> None:
    if data is None:
        if os.path.lexists(path):
            raise already_exists(path)
    elif path.is_symlink() or not path.is_file() or path.read_bytes() != data:
        raise changed_meanwhile(path)


def _rename(source: Path, destination: Path) -> None:
    # On a disk that ignores case, the new name may be this very file.
    if not (destination.exists() and destination.samefile(source)):
        _expect(destination, None)
    try:
        _patiently(os.rename, source, destination)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # A worktree may be on another disk than its repository.
        data, mode = source.read_bytes(), stat.S_IMODE(source.stat().st_mode)
        copy = Edit(destination, None, data, mode)
        write_all([copy, Edit(source, data, None)])
    _flush_folder(destination.parent)


def already_exists(path: Path) -> FileChangedError:
    return FileChangedError(f"{path} already exists. Rename or forget it first.")


def changed_meanwhile(path: Path) -> FileChangedError:
    return FileChangedError(
        f"{path} changed after it was read, so it was left as it is. Read it and try again."
    )


@contextmanager
def writing(locations: Locations, scope: str, seconds: float = LOCK_SECONDS) -> Iterator[Path]:
    """Holds a scope's lock, and yields the draft through which its files are written."""
    folder = locations.folder(scope)
    with explained(f"write to the {scope} scope"):
        if scope == "team":
            folder.mkdir(parents=True, exist_ok=True)
        try:
            state = state_folder(locations, scope)
            with locked(state / "lock", seconds), _drafts_folder(state) as drafts:
                yield drafts / "draft"
        except FileNotFoundError as error:
            if not Path(error.filename or "").is_relative_to(folder / STATE):
                raise
            raise WriteError(f"{folder / STATE} was deleted meanwhile. Try again.") from None


@contextmanager
def _drafts_folder(state: Path) -> Iterator[Path]:
    """A folder for this writer's drafts, where a crash leaves nothing for git to show.

    `git clean` may delete the lock while it is held, which lets a second writer in. So each writer
    removes the others' folders: one that has lost its lock can then write nothing.
    """
    import shutil

    drafts = state / f"drafts-{os.urandom(8).hex()}"
    try:
        drafts.mkdir()
        hand_over(drafts)
        for other in set(state.glob("drafts-*")) - {drafts}:
            shutil.rmtree(other, ignore_errors=True)
        yield drafts
    finally:
        shutil.rmtree(drafts, ignore_errors=True)
