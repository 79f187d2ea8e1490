"""Which files in a folder are memories, whether they changed, and what they hold."""

import os
import re
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mdmem.files.discovery import is_inside
from mdmem.files.globs import gitignore
from mdmem.files.locations import Locations, is_behind_link
from mdmem.files.memory import Memory, Problem
from mdmem.files.reading import read_or_empty, read_with_status
from mdmem.text.markdown import without_code
from mdmem.text.scripts import composed

IGNORE_FILE = ".ignore"

_TEMPLATE_PLACE = r"(?i)(?:^|/)(?:[\W\d_]*(?:templates?|模板)/|[^/]*(?:template|模板)\.md$)"
# A name is not enough: templates/escaping.md may well be about the project's templates.
_PLACEHOLDER = (
    r"\{\{(?:title|date|time)(?::[^}\n]{1,40})?\}\}|<%[-_*]? ?tp\."  # Obsidian's, and Templater's
    r"|^(?:#++ (?:[\w-]{1,12}[.:] )?|(?i:title|date|created|status): [\"']?)"
    r"(?:\{.*\}|<.*>|\[[^\]]*\]|YYYY-MM-DD|(?i:title))[\"']?\s*$"
)
_CERTAIN_TEMPLATE = r"(?i)(?:^|/)(?:_templates?/|(?:_|adr-|0+-(?:adr-)?)template\.md$)"

TOO_LARGE = Problem(1, "too-large", "the file is over 1 MiB, so it is not read. Split it")
DEEPEST_FOLDER = 32
_TOO_DEEP = Problem(
    1,
    "too-deep",
    f"folders nest over {DEEPEST_FOLDER} deep here, so it is not read. Move its files up",
)
UNSETTLED = 0  # a signature that no file has, so the file is read again next time
WHOLE_FOLDER = "./"  # the id under which a scope's own folder is reported as unreadable

_IS_WINDOWS = os.name == "nt"
# A folder's listing on Windows has no file numbers, and its times may lag.
_status_of: Callable[[os.DirEntry[str]], os.stat_result] = (
    os.lstat if _IS_WINDOWS else os.DirEntry.stat
)
_DENIED = 1  # the signature of a folder that cannot be listed
_MERGE_TOOL_COPY = re.compile(r"_(?:BACKUP|BASE|LOCAL|REMOTE)_\d+\.md$")


# Markdown files that are no memories: templates, and what `.ignore` names


def is_left_out(folder: str, id: str, data: bytes) -> bool:
    return is_template(f"{id}.md", data) or ignored_by(ignore_rules(folder))(id)


def is_template(relative: str, data: bytes) -> bool:
    if "template" not in relative.lower() and "模板" not in relative:
        return False
    if re.search(_CERTAIN_TEMPLATE, relative):
        return True
    text = without_code(data[:4000].decode("utf-8-sig", "replace"))
    return bool(re.search(_TEMPLATE_PLACE, relative) and re.search(_PLACEHOLDER, text, re.M))


def ignore_rules(folder: str) -> bytes:
    return read_or_empty(f"{folder}/{IGNORE_FILE}")


def ignored_by(rules: bytes) -> Callable[[str], bool]:
    """A test for an id. Without rules, pathspec is not imported."""
    if not rules.strip():
        return lambda id: False
    matches = gitignore(tuple(composed(rules.decode("utf-8-sig", "replace")).splitlines()))
    return lambda id: matches(composed(id if id.endswith("/") else f"{id}.md"))


# Finding and reading the rest


def is_memory_file(relative: str) -> bool:
    """Hidden files, editors' swap and backup copies and the store's README are not memories."""
    return (
        relative.endswith(".md")
        and not is_hidden(relative)
        and not relative.rpartition("/")[2].startswith("~$")
        and relative.lower() != "readme.md"
        and not ("_" in relative and _MERGE_TOOL_COPY.search(relative))
    )


def is_hidden(relative: str) -> bool:
    return relative.startswith(".") or "/." in relative


def scan(folder: str, *, follow_links: bool = False) -> dict[str, int]:
    """Each memory's signature, a number that changes with its file. Empty for a missing folder.

    Links out of the folder are followed only in the user's own, where dotfile managers make them.
    """
    found: dict[str, int] = {}
    pending = [""]
    followed: set[str] = set()
    while pending:
        prefix = pending.pop()
        if prefix.count("/") > DEEPEST_FOLDER:
            found[prefix] = _DENIED
            continue
        try:
            with os.scandir(os.path.join(folder, prefix)) as entries:
                for entry in entries:
                    relative = prefix + entry.name
                    if entry.is_file(follow_symlinks=False):
                        if is_memory_file(relative):
                            try:
                                found[relative[:-3]] = signature_of(_status_of(entry))
                            except OSError:
                                found |= signatures_at(folder, relative)
                    elif entry.is_symlink():
                        linked = signatures_at(folder, relative, follow_links=follow_links)
                        if not (follow_links and f"{relative}/" in linked):
                            found |= linked
                        elif (target := os.path.realpath(entry)) not in followed:
                            followed.add(target)
                            pending += [] if is_inside(folder, target) else [f"{relative}/"]
                    elif entry.is_dir() and not is_hidden(relative):
                        pending.append(f"{relative}/")
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            found[prefix or WHOLE_FOLDER] = _DENIED
    return unignored(found, ignore_rules(folder))


def unignored(found: dict[str, int], rules: bytes) -> dict[str, int]:
    is_ignored = ignored_by(rules)
    return {id: each for id, each in found.items() if not is_ignored(id)} if rules else found


def ids_at(relative: str) -> tuple[str, ...]:
    """The ids that a path could have: as a link to a folder, and as a file."""
    return (f"{relative}/", relative[:-3]) if relative.endswith(".md") else (f"{relative}/",)


def signatures_at(folder: str, relative: str, *, follow_links: bool = False) -> dict[str, int]:
    """What `scan` would report for one path, if it is not ignored."""
    if relative.count("/") > DEEPEST_FOLDER:
        return {}
    path = os.path.join(folder, relative)
    try:
        status = os.lstat(path)
    except OSError:
        return {}
    # A link that stays inside leads to a file that is listed under its own name.
    leads_out = stat.S_ISLNK(status.st_mode) and not is_inside(path, folder)
    if leads_out and follow_links:
        with suppress(OSError):
            status = os.stat(path)
    if is_memory_file(relative) and (leads_out or stat.S_ISREG(status.st_mode)):
        return {relative[:-3]: signature_of(status)}
    if leads_out and not is_hidden(relative) and os.path.isdir(path):
        return {f"{relative}/": signature_of(status)}
    return {}


def signature_of(status: os.stat_result) -> int:
    changed = 0 if _IS_WINDOWS else status.st_ctime_ns  # on Windows it is the creation time
    return hash((status.st_mtime_ns, changed, status.st_size, status.st_ino))


def signature_at(path: str | os.PathLike[str]) -> int:
    """0 if nothing is there."""
    with suppress(OSError, ValueError):
        return signature_of(os.lstat(path))
    return 0


def read_memory(folder: str, scope: str, id: str) -> tuple[Memory, int] | None:
    """The memory with the signature of what was read, or None for no file or a template."""
    path = f"{folder}/{id[:-1]}" if id.endswith("/") else f"{folder}/{id}.md"
    try:
        data, status = read_with_status(os.path.realpath(path) if scope == "user" else path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        empty = parsed(b"", id, scope, folder)
        problem = _TOO_DEEP if id.count("/") > DEEPEST_FOLDER else _unreadable(path, error)
        return empty._replace(problems=[problem]), _signature_after_error(path, error)
    if not data:
        return None  # git and editors leave a file empty for an instant before they fill it
    if is_template(f"{id}.md", data):
        return None
    return parsed(data, id, scope, folder), settled_signature(status)


def parsed(data: bytes | None, id: str, scope: str, folder: str) -> Memory:
    """None stands for a file that is too large to be read."""
    from mdmem.files.parsing import parse_memory  # YAML is slow to import, and often not needed

    memory = parse_memory(data or b"", id=id, scope=scope, folder=folder)
    return memory._replace(problems=[TOO_LARGE]) if data is None else memory


def settled_signature(status: os.stat_result) -> int:
    """A second save within one tick of the disk's clock would leave the same timestamps."""
    changed = max(status.st_ctime_ns, status.st_mtime_ns if _IS_WINDOWS else 0)
    tick = 20_000_000 if changed % 1_000_000_000 else 2_000_000_000
    return signature_of(status) if abs(time.time_ns() - changed) > tick else UNSETTLED


def _signature_after_error(path: str, error: OSError) -> int:
    """A link or an oversized file is read again only when it changes; other errors are retried."""
    try:
        status = os.lstat(path)
    except OSError:
        return UNSETTLED
    return signature_of(status) if stat.S_ISLNK(status.st_mode) or not error.errno else UNSETTLED


def _unreadable(path: str, error: OSError) -> Problem:
    if os.path.islink(path):
        return Problem(1, "symlink", "a link out of the store is not followed. Copy the text in")
    if not error.errno:
        return TOO_LARGE
    return Problem(1, "unreadable", f"cannot be read ({error.strerror}). Check its permissions")


# The trash, which keeps every forgotten file as <version>/<id>.md


class TrashFile(NamedTuple):
    scope: str
    id: str
    version: str  # the time at which it was forgotten, in nanoseconds

    def path(self, locations: Locations) -> Path:
        return locations.trash(self.scope) / self.version / f"{self.id}.md"

    def read(self, locations: Locations) -> Memory | None:
        read = read_memory(str(locations.trash(self.scope) / self.version), self.scope, self.id)
        return read[0] if read else None


def trash_files(locations: Locations) -> list[TrashFile]:
    """The latest first. No file is read."""
    found = []
    for scope in locations.scopes:
        trash = locations.trash(scope)
        for name in () if is_behind_link(trash, locations) else scan(str(trash)):
            version, _, id = name.partition("/")
            if id and not id.endswith("/") and not os.path.islink(f"{trash}/{name}.md"):
                found.append(TrashFile(scope, id, version))
    return sorted(sorted(found), key=lambda each: each.version.zfill(20), reverse=True)
