"""The entry point. It imports and builds only the command that was asked for."""

from __future__ import annotations

import gc
import io
import os
import sys

from mdmem.files.errors import CredentialError, MdmemError, is_closed_pipe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_INTERRUPTED = 130


def run() -> None:
    # A command is short and makes few cycles; those that stay running turn this back on.
    gc.disable()
    _prepare_streams()
    status = main(sys.argv[1:])
    if status == 0 and _split(sys.argv[1:])[0] in ("hook", "search", "context"):
        # An agent waits for these, and they leave nothing for Python's teardown to do.
        sys.stderr.flush()
        sys.stdout.flush()
        os._exit(status)
    gc.freeze()  # spares the collection at exit
    sys.exit(status)


def main(arguments: list[str]) -> int:
    name, rest = _split(arguments)
    if name == "hook" and not {"-h", "--help"} & set(rest):
        if os.environ.get("MDMEM_OFF", "") not in ("", "0"):
            return 0
        # Without argparse: its exit status 2 for a bad flag would block the agent's prompt.
        from mdmem.hook.process import Hook

        Hook().run(rest)
        return 0
    from mdmem.cli.parsers import run_command

    try:
        if sys.getfilesystemencoding() == "ascii":
            raise MdmemError(
                "Python is set to ASCII here, so other letters would be misread. "
                "Unset PYTHONUTF8=0, or use a UTF-8 locale."
            )
        status = run_command(name, rest)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:
        if os.environ.get("MDMEM_DEBUG"):
            raise
        _report(error)
        return 1
    return status


def _split(arguments: list[str]) -> tuple[str | None, list[str]]:
    """The command's name, and all the other arguments: --dir and --json may come before it."""
    for place, argument in enumerate(arguments):
        if not argument.startswith("-") and arguments[place - 1 : place] != ["--dir"]:
            return argument, arguments[:place] + arguments[place + 1 :]
    return None, arguments


def _report(error: Exception) -> None:
    from mdmem.cli.terminal import fail

    if isinstance(error, CredentialError):
        fail(f"{error} If it is no secret, pass --allow-credentials.")
    elif isinstance(error, MdmemError):
        fail(str(error))
    elif isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        fail(f"{where}{error.strerror or error}. Check the path, its permissions and the disk.")
    else:
        fail(f"This is a bug in mdmem: {error!r}. Run again with MDMEM_DEBUG=1 to see where.")


class _Output(io.FileIO):
    """After `| head` has had enough, the command still finishes, and exits with its own status."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if not is_closed_pipe(error):
                raise
            return len(data)


def _prepare_streams() -> None:
    """Makes sure that all three are there, and that output is UTF-8."""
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
