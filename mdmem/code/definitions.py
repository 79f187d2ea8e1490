"""Where in the repository an identifier is defined."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mdmem.code import source
from mdmem.code.git import Git, GitError
from mdmem.files.discovery import is_inside
from mdmem.files.locations import Locations
from mdmem.text.lines import lines_of

_LONGEST_WAIT = 3  # seconds
_MOST_READ = 200


def find_definitions(
    locations: Locations, name: str, holders: Sequence[str] = ()
) -> list[tuple[Path, int]]:
    """Files with a line from 0. With no definition, its first use in one of the `holders`."""
    name, paths = source.parts_of(name)[-1], list(holders)
    with suppress(GitError, TimeoutError):
        git = Git.of(locations, time.monotonic() + _LONGEST_WAIT).offline()
        paths += git.records("grep", "--no-color", "-lIwF", "-e", name)
    whole = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.ASCII)
    defined, used = [], []
    code = sorted(filter(source.is_code, dict.fromkeys(paths)), key=source.is_test)
    for path in code[:_MOST_READ]:
        file = locations.root / path
        data = source.read_file(file) if is_inside(file, locations.root) else b""
        lines = lines_of(source.decoded(data))
        places = [(file, at) for at, line in enumerate(lines) if whole.search(line)]
        # The whole file decides, since a line alone does not show that it is in a comment.
        if name in source.definitions(path, source.code_of(path, data)):
            defined += [p for p in places if name in source.definitions(path, lines[p[1]])][:1]
        if path in holders:
            used += places[:1]
    return defined or used
