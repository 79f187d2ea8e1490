"""Opening the store for a command, with a progress bar for long work."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from mdmem.cli.terminal import near, print_json, say, warn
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
def opened(directory: str | None, *, warnings: bool = False) -> Iterator[Store]:
    """With `warnings`, broken files and settings are reported after the command's own output."""
    bar = ProgressBar()
    try:
        with Store(find_store(directory), progress=bar) as store, store.session():
            yield store
            for warning in store.warnings() if warnings else store.settings.problems:
                warn(warning)
    finally:
        bar.close()


def report_change(args: argparse.Namespace, memory: Memory, sentence: str) -> None:
    if args.json:
        print_json(memory.to_json())
    else:
        say(sentence)
    warn_of_problems(memory)


def warn_of_problems(memory: Memory) -> None:
    for problem in memory.problems:
        warn(f"{near(memory.path)}:{problem.line}: {problem.message}.")
