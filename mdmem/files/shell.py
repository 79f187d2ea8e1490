"""Commands that mdmem suggests. Ids and text in them stay text when pasted into a shell."""

import re
import shlex


def command(*arguments: str) -> str:
    return " ".join(["mdmem", *map(_quoted, arguments)])


def _quoted(argument: str) -> str:
    # shlex would also quote Chinese names, which need none.
    return argument if re.fullmatch(r"[\w@%+=:,./-]+", argument) else shlex.quote(argument)
