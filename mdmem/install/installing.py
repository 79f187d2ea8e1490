"""Installing and uninstalling. Every edit is worked out before any file is written."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from mdmem.code.git import Git
from mdmem.files.errors import InvalidInputError, MdmemError
from mdmem.files.locations import locate
from mdmem.files.project_file import ProjectFile
from mdmem.files.reading import read_bytes
from mdmem.files.scanning import is_inside
from mdmem.files.writing import write_atomically
from mdmem.hosts.settings import instructions as guide
from mdmem.hosts.settings.parts import Part
from mdmem.hosts.settings.target import PLAIN_PATH, AnyTarget, Target, readable
from mdmem.install.hosts import HOSTS, Host
from mdmem.text.lines import one_line

NOT_ON_PATH = (
    "`mdmem` is not on PATH, so hosts cannot run it. "
    "Install it with `uv tool install` or `pipx install`, or add its folder to PATH."
)
_NAMED_STORE = re.compile(rf'"mcp",\s*"--dir",\s*"({PLAIN_PATH})"')


class FileEdit(NamedTuple):
    name: str  # the file's path from the root
    file: ProjectFile
    content: str | None  # None deletes it
    parts: list[Part]

    @property
    def action(self) -> str:
        if self.content is None:
            return "delete"
        return "create" if self.file.content is None else "update"

    def to_json(self) -> dict[str, Any]:
        labels = [part.label for part in self.parts]
        return {"path": self.name, "action": self.action, "parts": labels}


class Plan(NamedTuple):
    target: AnyTarget
    changes: list[FileEdit]
    warnings: list[str]
    is_first_install: bool = False


def plan_install(target: AnyTarget, host: Host) -> Plan:
    changes, warnings = [], []
    for file, parts in _by_file(target, host.parts(target)).items():
        try:
            content = _added(parts, file.content or "")
        except InvalidInputError as error:
            by_hand = f"add this to it by hand:\n\n{_added(parts, '')}"
            raise _not_editable(parts[0].file, error, by_hand) from None
        changes.append(FileEdit(parts[0].file, file, content, parts))
        warnings += _customised(parts, content)
    warnings += obstacles(target, host)
    if not shutil.which("mdmem"):
        warnings.append(NOT_ON_PATH)
    changes = [each for each in changes if each.content != each.file.content]
    return Plan(target, changes, warnings, is_first_install=not is_installed(target, host))


def plan_uninstall(target: AnyTarget, host: Host) -> Plan:
    changes, warnings = [], []
    parts = host.settings(target)
    if isinstance(target, Target):
        target = installed_target(target, host)
        parts = _unshared_parts(target, host)
    present = [part for part in parts if "mdmem" in readable(target, part.file)]
    for file, parts in _by_file(target, present).items():
        try:
            content = _restored(target, file, parts)
        except InvalidInputError as error:
            raise _not_editable(parts[0].file, error, "remove mdmem's entries by hand.") from None
        changes.append(FileEdit(parts[0].file, file, content, parts))
        warnings += _customised(parts, content or "")
    return Plan(target, [each for each in changes if each.content != each.file.content], warnings)


def apply(plan: Plan) -> None:
    """If one write fails, those before it are undone."""
    _note_empty_folders(plan)
    done: list[FileEdit] = []
    try:
        for change in plan.changes:
            _put(change.file, change.content, plan.target)
            done.append(change)
    except BaseException:
        for change in done:
            with suppress(MdmemError):
                _put(change.file._replace(content=change.content), change.file.content, plan.target)
        raise
    for _, file, content, parts in done:
        before, rest = file.content, _removed(parts, content or "") or None
        if plan.is_first_install or _removed(parts, before or "") == (before or ""):
            _keep_original(plan.target, file.path, None if rest == before else before)
        elif rest == (content or None):
            _keep_original(plan.target, file.path, None)


def is_installed(target: AnyTarget, host: Host) -> bool:
    """Whether its settings name mdmem. An entry that hosts share counts for one of them."""
    main, *others = host.settings(target)
    if is_present(target, main):
        return True
    hosts = HOSTS.values() if isinstance(target, Target) else [host]
    for part in others:
        first, *later = (each for each in hosts if part in each.settings(target))
        is_own = part.is_essential and first == host and is_present(target, part)
        if is_own and not any(is_present(target, each.settings(target)[0]) for each in later):
            return True
    return False


def is_present(target: AnyTarget, part: Part) -> bool:
    """In any version, or as a command of the user's own."""
    content = readable(target, part.file)
    try:
        return part.removed(content) != content or bool(part.customised(content))
    except InvalidInputError:
        return "mdmem" in content


def installed_target(target: Target, host: Host) -> Target:
    """With the store that the host's settings name, if they name one inside the project."""
    for part in host.settings(target):
        if named := _NAMED_STORE.search(readable(target, part.file)):
            folder = target.root / named[1]
            if folder.is_dir() and is_inside(folder, target.root):
                return Target(target.root, locate(folder))
    return target


def obstacles(target: AnyTarget, host: Host) -> list[str]:
    """What keeps whole entries from working, for this person or for teammates."""
    found = list(host.obstacles(target))
    if isinstance(target, Target):
        with suppress(MdmemError):  # what is wrong with git or a file is told elsewhere
            found += _ignored_settings(target, host)
    return found


def _ignored_settings(target: Target, host: Host) -> list[str]:
    if not (checkout := target.locations.checkout):
        return []
    paths = dict.fromkeys(target.read(part.file).path for part in host.parts(target))
    inside = [path for path in paths if path.is_relative_to(checkout.root)]
    files = [path.relative_to(checkout.root).as_posix() for path in inside]
    return [
        f"The rule {pattern} ({source}:{line}) makes git ignore {', '.join(ignored)}, so teammates "
        f"do not get it. Run `git add -f {shlex.join(ignored)}` at the root, or have each run "
        f"`mdmem install {host.name} --user`."
        for (source, line, pattern), ignored in ignore_rules(Git(checkout), files).items()
    ]


def ignore_rules(git: Git, paths: list[str]) -> dict[tuple[str, str, str], list[str]]:
    """The untracked paths that git ignores, by the rule's file, line and pattern."""
    query = ("--no-literal-pathspecs", "check-ignore", "--stdin", "--verbose", "-z")
    names = os.fsencode("".join(f"./{path}\0" for path in paths))
    fields = os.fsdecode(git.run(*query, input=names, may_find_nothing=True)).split("\0")
    by_rule: dict[tuple[str, str, str], list[str]] = {}
    for source, line, pattern, path in zip(*[iter(fields)] * 4, strict=False):
        if not pattern.startswith("!"):
            by_rule.setdefault((source, line, pattern), []).append(path.removeprefix("./"))
    return by_rule


def _not_editable(file: str, error: InvalidInputError, by_hand: str) -> InvalidInputError:
    return InvalidInputError(
        f"Nothing was changed, since {file} cannot be edited. {error} "
        f"Fix that and try again, or {by_hand}"
    )


def _by_file(target: AnyTarget, parts: Sequence[Part]) -> dict[ProjectFile, list[Part]]:
    """Two names may lead to one file."""
    grouped: dict[ProjectFile, list[Part]] = {}
    for part in parts:
        grouped.setdefault(target.read(part.file), []).append(part)
    return grouped


def _added(parts: Sequence[Part], content: str) -> str:
    for part in parts:
        content = part.added(content)
    return content


def _removed(parts: Sequence[Part], content: str) -> str:
    for part in reversed(parts):
        content = part.removed(content)
    return content


def _restored(target: AnyTarget, file: ProjectFile, parts: Sequence[Part]) -> str | None:
    rest = _removed(parts, file.content or "")
    original = _original(target, file.path)
    with suppress(InvalidInputError):
        if original is not None and _removed(parts, _added(parts, original)) == rest:
            return original
    return rest or None


def _unshared_parts(target: Target, host: Host) -> list[Part]:
    """Those that no other installed host needs."""

    def real(name: str) -> str:
        return os.path.realpath(target.root / name)

    others = [other for other in HOSTS.values() if other != host and is_installed(target, other)]
    still_used = [part for other in others for part in other.settings(target)]
    still_read = {real(other.guide_files(target)[0]) for other in others}
    files = {real(name): name for name in reversed(host.guide_files(target))}
    parts = [part for part in host.parts(target) if not isinstance(part, guide.Guide)]
    return [part for part in parts if part not in still_used] + [
        guide.Guide(name, target.store) for path, name in files.items() if path not in still_read
    ]


def _customised(parts: Sequence[Part], content: str) -> list[str]:
    return [
        f"{part.file} has its own command for the {part.label}, which is left as it is: "
        + one_line(command, 200)
        for part in parts
        for command in part.customised(content)
    ]


def _put(file: ProjectFile, content: str | None, target: AnyTarget) -> None:
    if content is not None:
        file.write(content)
        return
    file.remove()
    with suppress(OSError):
        for folder in file.path.parents:
            if not _is_removable(target, folder):
                break
            if _original(target, folder) is not None:
                _keep_original(target, folder, None)
                break
            folder.rmdir()


def _note_empty_folders(plan: Plan) -> None:
    """Uninstalling removes the folders that it empties, but not one that was there before."""
    for change in plan.changes:
        folder = next(each for each in change.file.path.parents if os.path.lexists(each))
        with suppress(OSError):
            if _is_removable(plan.target, folder):
                _keep_original(plan.target, folder, "")


def _is_removable(target: AnyTarget, folder: Path) -> bool:
    """An empty folder inside the project, or inside the user's home or the host's folder."""
    top = target.root if isinstance(target, Target) else Path.home().resolve()
    return (top in folder.parents or target.root in folder.parents) and not os.listdir(folder)


def _keep_original(target: AnyTarget, file: Path, content: str | None) -> None:
    """A private copy of a file that removal alone would not restore. None drops the copy.

    Nothing in an installed file tells whether `"mcpServers": {}` was there before. If this fails,
    `uninstall` merely removes a little too much.
    """
    with suppress(OSError):
        folder = target.originals(create=content is not None)
        if content is None:
            (folder / _copy_name(target, file)).unlink()
            folder.rmdir()  # if that was the last
        else:
            copy = folder / _copy_name(target, file)
            write_atomically(copy, content.encode(), draft=folder / ".draft")


def _original(target: AnyTarget, file: Path) -> str | None:
    with suppress(OSError, UnicodeError):
        copy = target.originals(create=False) / _copy_name(target, file)
        return None if copy.is_symlink() else read_bytes(copy).decode()
    return None


def _copy_name(target: AnyTarget, file: Path) -> str:
    path = file.relative_to(target.root) if isinstance(target, Target) else file
    return f"{quote(path.as_posix(), safe='')}.before"
