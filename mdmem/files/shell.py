"""Finding a program to run, and writing a command for the user to run."""

import os
import re
import shlex


def find_program(name: str) -> str | None:
    """Only on the PATH. Windows would also look in the current folder, which a clone fills."""
    import shutil

    file = f"{name}.exe" if os.name == "nt" else name
    places = (os.path.join(folder, file) for folder in os.get_exec_path() if os.path.isabs(folder))
    return next(filter(None, map(shutil.which, places)), None)


def command(*arguments: str) -> str:
    """Ids and text in it stay text when it is pasted into a shell."""
    return " ".join(["mdmem", *map(_quoted, arguments)])


def _quoted(argument: str) -> str:
    # shlex would also quote Chinese names, which need none.
    if re.fullmatch(r"[\w@%+=:,./-]+", argument):
        return argument
    if argument.isprintable():
        return shlex.quote(argument)
    # As `ls` shows such a name: on one line, and with nothing in it that a terminal would act on.
    return f"$'{''.join(map(_escaped, argument))}'"


def _escaped(character: str) -> str:
    if character.isprintable() and character not in "\\'":
        return character
    return "".join(f"\\x{byte:02x}" for byte in os.fsencode(character))
