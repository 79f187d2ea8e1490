"""Finding and running a program, and writing a command for the user to run."""

import os
import re
import shlex

_APOSTROPHES = set("'\u2018\u2019\u201a\u201b")
_SPECIAL_IN_DOUBLE_QUOTES = set('"\u201c\u201d\u201e$`\\!')


def find_program(name: str) -> str | None:
    """Only on the PATH. Windows would also look in the current folder, which a clone fills."""
    import shutil

    file = f"{name}.exe" if os.name == "nt" else name
    places = (os.path.join(folder, file) for folder in os.get_exec_path() if os.path.isabs(folder))
    return next(filter(None, map(shutil.which, places)), None)


def ask_git(folder: str | os.PathLike[str], *arguments: str, seconds: float = 5) -> str | None:
    """For finding a store and its sources. None if git cannot say. The rest uses `code.git`."""
    import subprocess

    # Inside git's own hooks, its variables describe a repository that need not be the store's.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith("GIT_CONFIG")
    }
    git = [find_program("git") or "", "-c", "core.fsmonitor=false", *arguments]
    try:
        output = subprocess.check_output(
            git, cwd=folder, env=environment, input=b"", stderr=subprocess.DEVNULL, timeout=seconds
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return os.fsdecode(output)


def command(*arguments: str) -> str:
    """Ids and text in it stay text when it is pasted into a shell."""
    return " ".join(["mdmem", *map(_quoted, arguments)])


def _quoted(argument: str) -> str:
    # shlex would also quote Chinese names, which need none.
    if re.fullmatch(r"[\w@%+=:,./-]+", argument):
        return argument
    # PowerShell cannot read shlex's form of an apostrophe, and takes curly quotes for plain ones.
    used = set(argument)
    if argument.isprintable() and used & _APOSTROPHES and not used & _SPECIAL_IN_DOUBLE_QUOTES:
        return f'"{argument}"'
    if argument.isprintable() and used & _APOSTROPHES <= {"'"}:
        return shlex.quote(argument)
    # As `ls` shows such a name: on one line, and with nothing in it that a terminal would act on.
    return f"$'{''.join(map(_escaped, argument))}'"


def _escaped(character: str) -> str:
    if character.isprintable() and character not in {"\\", *_APOSTROPHES}:
        return character
    return "".join(f"\\x{byte:02x}" for byte in os.fsencode(character))
