"""Adding mdmem to a host's settings, and removing it. Every edit is planned before any write."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from mdmem.code.git import Git
from mdmem.files.discovery import is_inside
from mdmem.files.errors import InvalidInputError, MdmemError
from mdmem.files.locations import locate
from mdmem.files.project_file import ProjectFile, has_block
from mdmem.files.writing import Edit
from mdmem.hosts import all_hosts
from mdmem.hosts.base.host import Host
from mdmem.hosts.settings.instructions import Instructions
from mdmem.hosts.settings.parts import Part
from mdmem.hosts.settings.target import PLAIN_PATH, Target
from mdmem.install import originals
from mdmem.install.writing import write_edits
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

    @property
    def edit(self) -> Edit:
        return self.file.edit(self.content)

    def to_json(self) -> dict[str, Any]:
        labels = [part.label for part in self.parts]
        return {"path": self.name, "action": self.action, "parts": labels}


class Plan(NamedTuple):
    target: Target
    changes: list[FileEdit]
    warnings: list[str]
    is_first_install: bool = False


def user_target(host: Host) -> Target:
    return Target(Path(os.path.realpath(os.path.expanduser(host.user_folder()))))


def parts_of(target: Target, host: Host) -> list[Part]:
    """Instructions name a store, so only a project gets them."""
    if not target.is_project:
        return host.settings(target)
    instructions = Instructions(host.instruction_files(target)[0], target.store)
    return [*host.settings(target), *host.instruction_imports(target), instructions]


def next_steps(target: Target, host: Host) -> list[str]:
    approvals = host.approvals if target.is_project else host.user_approvals
    return [f"Start {host.title} anew.", *approvals]


def limits(target: Target, host: Host) -> list[str]:
    if not (target.is_project and host.project_limits):
        return list(host.limits)
    remedy = f"`mdmem install {host.name} --user` has no such limit."
    return [" ".join([*host.project_limits, remedy]), *host.limits]


def plan_install(target: Target, host: Host) -> Plan:
    changes, warnings = [], []
    for file, parts in _by_file(target, parts_of(target, host)).items():
        try:
            content = _added(parts, file.content or "")
        except InvalidInputError as error:
            by_hand = f"add this to it by hand:\n\n{_added(parts, '')}"
            raise _not_editable(parts[0].file, error, by_hand) from None
        changes.append(FileEdit(parts[0].file, file, content, parts))
        warnings += _customised(parts, content)
    changes += _without_second_instructions(target, host)
    warnings += obstacles(target, host)
    if not shutil.which("mdmem"):
        warnings.append(NOT_ON_PATH)
    changes = [each for each in changes if each.content != each.file.content]
    return Plan(target, changes, warnings, is_first_install=not is_installed(target, host))


def _without_second_instructions(target: Target, host: Host) -> Iterator[FileEdit]:
    """Another host may read this one's instructions too, and then needs none of its own."""
    for other in all_hosts() if target.is_project else ():
        for name in other.needless_instructions(target, host.instruction_files(target)[0]):
            if has_block(target.text(name), "instructions"):
                file, parts = target.read(name), [Instructions(name, target.store)]
                yield FileEdit(name, file, _restored(target, file, parts), [*parts])


def plan_uninstall(target: Target, host: Host) -> Plan:
    changes, warnings = [], []
    parts = host.settings(target)
    if target.is_project:
        target = installed_target(target, host)
        parts = _unshared_parts(target, host)
    present = [part for part in parts if "mdmem" in target.text(part.file)]
    for file, parts in _by_file(target, present).items():
        try:
            content = _restored(target, file, parts)
        except InvalidInputError as error:
            raise _not_editable(parts[0].file, error, "remove mdmem's entries by hand.") from None
        changes.append(FileEdit(parts[0].file, file, content, parts))
        warnings += _customised(parts, content or "")
    return Plan(target, [each for each in changes if each.content != each.file.content], warnings)


def apply(plan: Plan) -> None:
    """All of it, or nothing."""
    paths = [change.file.path for change in plan.changes]
    empty_folders = [originals.empty_folder_above(plan.target, path) for path in paths]
    write_edits([change.edit for change in plan.changes], plan.target.locations)
    for folder in filter(None, empty_folders):
        originals.keep_original(plan.target, folder, "")
    deleted = [change.file.path for change in plan.changes if change.content is None]
    originals.remove_emptied_folders(plan.target, deleted)
    for _, file, content, parts in plan.changes:
        before, rest = file.content, _removed(parts, content or "") or None
        if plan.is_first_install or _removed(parts, before or "") == (before or ""):
            originals.keep_original(plan.target, file.path, None if rest == before else before)
        elif rest == (content or None):
            originals.keep_original(plan.target, file.path, None)


def is_installed(target: Target, host: Host) -> bool:
    """Whether its settings name mdmem. An entry that hosts share counts for one of them."""
    main, *others = host.settings(target)
    if is_present(target, main):
        return True
    hosts = all_hosts() if target.is_project else [host]
    for part in others:
        first, *later = (each for each in hosts if part in each.settings(target))
        is_own = part.is_essential and first == host and is_present(target, part)
        if is_own and not any(is_present(target, each.settings(target)[0]) for each in later):
            return True
    return False


def is_present(target: Target, part: Part) -> bool:
    """Current or not, or as a command of the user's own."""
    content = target.text(part.file)
    try:
        return part.removed(content) != content or bool(part.customised(content))
    except InvalidInputError:
        return "mdmem" in content


def installed_target(target: Target, host: Host) -> Target:
    """With the store that the host's settings name, if they name one inside the project."""
    for part in host.settings(target):
        if named := _NAMED_STORE.search(target.text(part.file)):
            folder = target.root / named[1]
            if folder.is_dir() and is_inside(folder, target.root):
                return Target(target.root, locate(folder))
    return target


def obstacles(target: Target, host: Host) -> list[str]:
    """What keeps whole entries from working, for this person or for teammates."""
    found = list(host.obstacles(target))
    with suppress(MdmemError):  # what is wrong with git or a file is told elsewhere
        found += _ignored_settings(target, host)
    return found


def _ignored_settings(target: Target, host: Host) -> list[str]:
    if not (checkout := target.locations and target.locations.checkout):
        return []
    paths = dict.fromkeys(target.read(part.file).path for part in parts_of(target, host))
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


def _by_file(target: Target, parts: Sequence[Part]) -> dict[ProjectFile, list[Part]]:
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


def _restored(target: Target, file: ProjectFile, parts: Sequence[Part]) -> str | None:
    rest = _removed(parts, file.content or "")
    original = originals.original(target, file.path)
    with suppress(InvalidInputError):
        if original is not None and _removed(parts, _added(parts, original)) == rest:
            return original
    return rest or None


def _unshared_parts(target: Target, host: Host) -> list[Part]:
    """Those that no other installed host needs."""

    def real(name: str) -> str:
        return os.path.realpath(target.root / name)

    others = [other for other in all_hosts() if other != host and is_installed(target, other)]
    still_used = [part for other in others for part in other.settings(target)]
    still_read = {real(other.instruction_files(target)[0]) for other in others}
    files = {real(name): name for name in reversed(host.instruction_files(target))}
    parts = [*host.settings(target), *host.instruction_imports(target)]
    return [part for part in parts if part not in still_used] + [
        Instructions(name, target.store) for path, name in files.items() if path not in still_read
    ]


def _customised(parts: Sequence[Part], content: str) -> list[str]:
    return [
        f"{part.file} has its own command for the {part.label}, which is left as it is: "
        + one_line(command, 200)
        for part in parts
        for command in part.customised(content)
    ]
