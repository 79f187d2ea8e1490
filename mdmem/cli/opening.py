"""Opening the store for a command, with a progress bar for long work."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from mdmem.cli.terminal import near, warn
from mdmem.files.discovery import find_store
from mdmem.store import Store

if TYPE_CHECKING:
    from rich.progress import Progress

    from mdmem.files.memory import Memory


class ProgressBar:
    def __init__(self) -> None:
        self._bar: Progress | None = None

    def __call__(self, label: str, done: int, total: int) -> None:
        if not sys.stderr.isatty() or (label == "Indexing" and total < 3000):
            return
        if self._bar is None:
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(
                console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            self._bar.add_task(label)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=done, total=total)
        if done >= total:
            self.close()

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


@contextmanager
def with_progress(folder: str, *, watch: bool = False) -> Iterator[Store]:
    with closing(ProgressBar()) as bar, Store(folder, watch=watch, progress=bar) as store:
        yield store


@contextmanager
def opened(directory: str | None, *, warnings: bool = False) -> Iterator[Store]:
    """With `warnings`, broken files and settings are reported after the command's own output."""
    with with_progress(find_store(directory)) as store, store.session():
        if store.locations.git_fault and not warnings:
            warn(store.locations.git_fault)
        for scope in [] if store.locations.git_fault else store.unreadable_scopes():
            warn(f"The {scope} scope cannot be read, and is left out. See `mdmem doctor`.")
        yield store
        for warning in store.warnings() if warnings else map(str, store.settings.problems):
            warn(near(warning))


def warn_of_problems(memory: Memory) -> None:
    for problem in memory.problems:
        warn(f"{near(memory.path)}:{problem.line}: {problem.message}.")


def warn_of_pins(store: Store, memory: Memory) -> None:
    if memory.pinned and (warning := store.pin_warning()):
        warn(warning)
