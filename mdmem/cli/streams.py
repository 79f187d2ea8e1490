"""The standard streams: always there, always UTF-8, and never a reason to stop half way."""

from __future__ import annotations

import io
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Output(io.FileIO):
    """After `| head` has had enough, the command still finishes, and exits with its own status."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def prepare_streams() -> None:
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        stream = getattr(sys, name)
        if stream is None:
            # The lowest free descriptor is the closed one, so no other file can take its place.
            setattr(sys, name, open(os.devnull, "w" if number else "r", encoding="utf-8"))  # noqa: SIM115
        elif number and stream.isatty():
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        elif number:
            output = io.BufferedWriter(_Output(number, "w", closefd=False))
            is_prompt = stream.line_buffering or stream.write_through
            text = io.TextIOWrapper(output, "utf-8", "backslashreplace", line_buffering=is_prompt)
            setattr(sys, name, text)
