"""Which files changed, from watchdog's events. In any doubt, the caller compares all their stats.

Events always say when to reindex in the background. They replace stats only where stats are slow
and no save can go unreported: in a large store on a local disk, on Linux.
"""

import logging
import os
import sys
import threading
import warnings
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from mdmem.files.locations import STATE, Locations, empty_state_folder, may_fill_state, state_folder
from mdmem.files.scanning import IGNORE_FILE, is_hidden, is_memory_file, scan
from mdmem.watch.file_watches import FileWatches, is_on_local_disk

LARGE_STORE = 200  # memories; comparing the stats of fewer takes no longer than waiting for events
COOKIE_SECONDS = 0.1
_CLOSING_SECONDS = 2
_COOKIE = f"{STATE}/cookie-"
_EVENTS_ARE_COMPLETE = sys.platform == "linux"  # on macOS watchdog does not report dropped ones
# A watch is an open handle, and Windows renames no folder above one.
_MAY_WATCH = sys.platform != "win32"

# Opening and closing are left out, since our own reads would cause them.
_EVENTS: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileDeletedEvent),
    *(events.FileMovedEvent, events.FileAttribEvent, events.EventsLostEvent),
    *(events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent, events.DirAttribEvent),
]

# Harmless: a new folder was both found by watchdog's own walk and reported to it.
warnings.filterwarnings("ignore", "Callback with id .* already exists", RuntimeWarning, "watchdog")


class FolderWatch(events.FileSystemEventHandler):
    def __init__(self, locations: Locations) -> None:
        self._locations = locations
        self._prefix = os.path.join(locations.team, "")
        self._observer: BaseObserver | None = None
        self._warnings = _WarningHandler()
        self._files: FileWatches | None = None  # None while events do not replace stats
        self._guard = threading.Lock()
        self._changed: set[str] | None = None
        self._is_too_deep = False  # remembered, since finding out takes seconds
        self._inode: int | None = None  # of the folder, when the observer started
        self._modified: int | None = None  # its time at the last comparison, if it has no watch
        self._cookie = ""
        self._cookie_seen = threading.Event()

    @property
    def is_watching(self) -> bool:
        return self._observer is not None and not self._warnings.has_warned

    @property
    def has_news(self) -> bool:
        if not _MAY_WATCH:  # git replaces the files that it changes, which shows in their folder
            return self._modified != _stat_of(self._prefix, "st_mtime_ns")
        return self.is_watching and self._changed != set()

    def changes(self) -> set[str] | None:
        """The paths saved before this call and not reported yet, or None if that is unknown."""
        if self._is_too_deep or not _MAY_WATCH:
            self._modified = _stat_of(self._prefix, "st_mtime_ns")
            return None
        # Deleting or renaming the folder ends its watch with no error, so start a new one.
        if not (self._has_caught_up() if self._files else self._is_same_folder()):
            self._restart()
        with self._guard:
            changed, self._changed = self._changed, set()
        if self._files is None and changed == set():
            return None
        if not (_EVENTS_ARE_COMPLETE and self.is_watching and is_on_local_disk(self._prefix)):
            self._unwatch_files()
        elif self._files and changed is not None and (saved := self._files.changes()) is not None:
            self._files.add(filter(is_memory_file, changed))
            return changed | saved
        else:
            self._watch_files([f"{id}.md" for id in scan(self._prefix)])
        return None

    def close(self) -> None:
        self._stop_observer().join(_CLOSING_SECONDS)  # a stuck one must not keep a server alive
        self._unwatch_files()

    def _watch_files(self, paths: list[str]) -> None:
        self._unwatch_files()
        if len(paths) >= LARGE_STORE:
            with suppress(OSError):
                self._files = FileWatches(self._prefix)
                self._files.add(paths)

    def _unwatch_files(self) -> None:
        if self._files:
            self._files.close()
        self._files = None

    def _is_same_folder(self) -> bool:
        """A folder made again may get the old inode, but the deletion was reported."""
        is_running = self._observer is not None and self._changed is not None
        return is_running and self._inode == _stat_of(self._prefix, "st_ino")

    def _stop_observer(self) -> threading.Thread:
        """Stopping can take half a second after a file was moved out, so a search does not wait."""
        observer, self._observer = self._observer, None
        logging.getLogger("watchdog").removeHandler(self._warnings)
        stopping = threading.Thread(target=observer.stop if observer else None, daemon=True)
        stopping.start()
        return stopping

    def dispatch(self, event: events.FileSystemEvent) -> None:
        paths = [
            os.fsdecode(path).removeprefix(self._prefix).replace(os.sep, "/")
            for path in (event.src_path, event.dest_path)
            if path
        ]
        if self._cookie in paths:
            self._cookie_seen.set()
        visible = [path for path in paths if os.path.isabs(path) or not is_hidden(path)]
        # On a case-insensitive disk, a file renamed only in case still opens by its old name.
        is_recased = len(set(map(str.casefold, visible))) < len(visible)
        is_lost = isinstance(event, events.EventsLostEvent)
        with self._guard:
            if is_lost or is_recased or IGNORE_FILE in paths or (visible and event.is_directory):
                self._changed = None
            elif self._changed is not None:
                self._changed.update(visible)

    def _has_caught_up(self) -> bool:
        """Creates a file and waits for its event. Events come in order, so none is then pending."""
        if self._observer is None:
            return False
        self._cookie = _COOKIE + os.urandom(6).hex()
        self._cookie_seen.clear()
        cookie = Path(self._prefix, self._cookie)
        try:
            if cookie.parent.is_symlink():
                return False
            cookie.touch(exist_ok=False)
        except OSError:
            return False
        try:
            return self._cookie_seen.wait(COOKIE_SECONDS)
        finally:
            with suppress(OSError):
                cookie.unlink()

    def _restart(self) -> None:
        self._stop_observer()
        self._warnings = _WarningHandler()
        self._changed = None
        self._inode = _stat_of(self._prefix, "st_ino")
        observer = Observer()
        try:
            empty_state_folder(self._locations)
            if may_fill_state(self._locations):
                state_folder(self._locations, "team")
            logging.getLogger("watchdog").addHandler(self._warnings)
            observer.schedule(self, str(self._locations.team), recursive=True, event_filter=_EVENTS)
            observer.start()
        except (OSError, RuntimeError, SystemError) as error:
            # The folder is gone, read-only or too deep, no watches are left, or a sandbox on macOS
            # refuses the stream. Comparing stats is always right.
            observer.stop()
            self._is_too_deep = isinstance(error, RecursionError)
        else:
            self._observer = observer


def _stat_of(folder: str, field: str) -> int | None:
    with suppress(OSError):
        return int(getattr(os.stat(folder), field))
    return None


class _WarningHandler(logging.Handler):
    """When the system has no watch left for a new subfolder, watchdog only logs a warning."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.has_warned = False

    def emit(self, record: logging.LogRecord) -> None:
        self.has_warned = True
