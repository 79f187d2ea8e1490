"""The entry point. It imports and builds only the command that was asked for."""

import gc
import os
import sys

from mdmem.cli.streams import prepare_streams
from mdmem.files.errors import CredentialError, MdmemError

_INTERRUPTED = 130


def run() -> None:
    # A command is short and makes few cycles; those that stay running turn this back on.
    gc.disable()
    prepare_streams()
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
    if name == "hook":
        # Before argparse: its exit status 2 for a bad flag would block the agent's prompt.
        from mdmem.cli.commands import hook

        return hook.run_guarded(rest)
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
