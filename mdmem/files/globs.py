"""A memory's `paths`: gitignore-style globs, relative to the folder that holds the store."""

import os
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path, PureWindowsPath

from mdmem.files.paths import local_path
from mdmem.text.scripts import composed

# A wildcard that could end in many places multiplies the work of a failing match. One that ends a
# name, or opens or closes the glob, has only one place to end.
MOST_OPEN_WILDCARDS = 3
_MOST_ALTERNATIVES = 64


def matcher(globs: Sequence[str]) -> Callable[[str], bool]:
    """A test for a relative path with forward slashes."""
    return _matcher(tuple(composed(_normalised(glob)) for glob in globs))


@lru_cache(maxsize=4096)
def _matcher(globs: tuple[str, ...]) -> Callable[[str], bool]:
    typed = [pattern for glob in globs for pattern in _with_braces_expanded(glob)]
    # A real name may look like a set of characters: app/[locale]/**
    patterns = []
    for pattern in typed:
        literal = pattern.replace("[", r"\[")
        # `[[...slug]]` can only be a name, and `re` prints a warning for it as a set.
        patterns += [literal] if "[[" in pattern or literal == pattern else [pattern, literal]
    matches = gitignore(tuple(patterns))
    names = frozenset(globs)
    return lambda path: composed(path) in names or matches(composed(path))


@lru_cache(maxsize=16)
def gitignore(lines: tuple[str, ...]) -> Callable[[str], bool]:
    """Without the lines that are invalid, or could take minutes to match."""
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(filter(_is_usable, lines), backend="simple").match_file


def _normalised(glob: str) -> str:
    return glob.replace("\\", "/").removeprefix("./")


def _with_braces_expanded(glob: str) -> list[str]:
    """Braces are not gitignore syntax, but people and other tools' rules use them."""
    done, pending = [], [glob]
    for _ in range(_MOST_ALTERNATIVES):
        if not pending:
            break
        pattern = pending.pop()
        if braces := re.search(r"\{([^{},]*,[^{}]*)\}", pattern):
            head, tail = pattern[: braces.start()], pattern[braces.end() :]
            pending += [head + choice + tail for choice in braces[1].split(",")]
        else:
            done.append(pattern)
    return done


def _is_usable(pattern: str) -> bool:
    from pathspec import GitIgnoreSpec

    inner = pattern.removeprefix("**/").removesuffix("/**")
    if len(re.findall(r"\*\*|\*(?=[^/])", inner)) > MOST_OPEN_WILDCARDS:
        return False
    try:
        GitIgnoreSpec.from_lines([pattern], backend="simple")
    except (ValueError, re.error):
        return False
    return True


def is_absolute(path: str) -> bool:
    return path.startswith(("/", "~/", "\\\\")) or PureWindowsPath(path).is_absolute()


def is_anchored(glob: str, project: Path) -> bool:
    """As in .gitignore, /src means the project's own src, and /*.md its top level."""
    first = glob.split("/")[1] if glob.startswith("/") else ""
    return bool(first) and ("*" in first or os.path.lexists(project / first))


def within_project(path: str, project: Path) -> str | None:
    """The path relative to the project, or None if it lies outside."""
    if not is_absolute(path):
        relative = _normalised(path)
        return None if ".." in relative.split("/") else relative
    if os.name != "nt" and not os.path.isabs(os.path.expanduser(path)):
        return None  # a teammate's path on Windows
    absolute = Path(local_path(path, str(project)))
    for spelling in (absolute, Path(os.path.realpath(absolute))):
        if spelling.is_relative_to(project):
            return spelling.relative_to(project).as_posix()
    return None
