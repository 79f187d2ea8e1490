"""Ending the process on time, whatever it is waiting for."""

from __future__ import annotations

import _thread
import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Deadline:
    """It uses `_thread`, which costs nothing to import and, unlike signals, works on Windows."""

    def __init__(self, last_words: Callable[[float], None]) -> None:
        self._last_words = last_words
        self._start = time.time()
        self._is_met = _thread.allocate_lock()
        self.at = float("inf")

    def allow(self, seconds: float) -> None:
        """Counted from the start. The shortest that was ever given holds."""
        self.at = min(self.at, self._start + seconds)
        _thread.start_new_thread(self._enforce, (seconds,))

    def meet(self) -> None:
        """Call it before printing: the process is then never ended with half its output."""
        self._is_met.acquire()

    def _enforce(self, seconds: float) -> None:
        time.sleep(max(self._start + seconds - time.time(), 0))
        if self._is_met.acquire(blocking=False):
            try:
                self._last_words(seconds)
            finally:
                os._exit(0)
