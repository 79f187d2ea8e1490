"""Adding mdmem to a host's settings, and removing it. Every edit is planned before any write."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from mdmem.code.git import Git
from mdmem.files.discovery import is_inside
from mdmem.files.errors import InvalidInputError, MdmemError
from mdmem.files.locations import locate
from mdmem.files.project_file import ProjectFile, has_block
from mdmem.hosts import all_hosts
from mdmem.hosts.base.host import Host
from mdmem.hosts.settings.parts import Instructions, Part
from mdmem.hosts.settings.target import PLAIN_PATH, Target
from mdmem.install import writing
from mdmem.text.lines import one_line

NOT_ON_PATH = (
    "`mdmem` is not on PATH, so hosts cannot run it. "
    "Install it with `uv tool install` or `pipx install`, or add its folder to PATH."
)
_NAMED_STORE = re.compile(rf'"mcp",\s*"--dir",\s*"({PLAIN_PATH})"')


class FileEdit(NamedTuple):
    file: ProjectFile
    content: str | None  # None deletes it
    parts: list[Part]

    @property
    def name(self) -> str:
        """The file's path from the root."""
        return self.parts[0].file

    @property
    def action(self) -> str:
        if self.content is None:
            return "delete"
        return "create" if self.file.content is None else "update"

    def to_json(self) -> dict[str, Any]:
        labels = [part.label for part in self.parts]
        return {"path": self.name, "action": self.action, "parts": labels}


class Plan(NamedTuple):
    target: Target
    changes: list[FileEdit]
    warnings: list[str]
    is_first_install: bool


class Installation(NamedTuple):
    """mdmem in one host's settings, for a project or for the user. It may not be there yet."""

    target: Target
    host: Host

    @classmethod
    def for_user(cls, host: Host) -> Self:
        return cls(Target(Path(os.path.realpath(os.path.expanduser(host.user_folder())))), host)

    @property
    def settings(self) -> list[Part]:
        return self.host.settings(self.target)

    @property
    def parts(self) -> list[Part]:
        """Instructions name a store, so only a project gets them."""
        target, host = self
        if not target.is_project:
            return self.settings
        instructions = Instructions(host.instruction_files(target)[0], target.store)
        return [*self.settings, *host.instruction_imports(target), instructions]

    @property
    def next_steps(self) -> list[str]:
        approvals = self.host.approvals if self.target.is_project else self.host.user_approvals
        return [f"Start {self.host.title} anew.", *approvals]

    @property
    def limits(self) -> list[str]:
        target, host = self
        if not (target.is_project and host.project_limits):
            return list(host.limits)
        remedy = f"`mdmem install {host.name} --user` has no such limit."
        return [" ".join([*host.project_limits, remedy]), *host.limits]

    def is_installed(self) -> bool:
        """Whether its settings name mdmem. An entry that hosts share counts for one of them."""
        target, host = self
        main, *others = self.settings
        if self.has(main):
            return True
        hosts = all_hosts() if target.is_project else [host]
        for part in others:
            first, *later = (each for each in hosts if part in each.settings(target))
            is_own = part.is_essential and first == host and self.has(part)
            if is_own and not any(self.has(each.settings(target)[0]) for each in later):
                return True
        return False

    def has(self, part: Part) -> bool:
        """Current or not, or as a command of the user's own."""
        content = self.target.text(part.file)
        try:
            return part.removed(content) != content or bool(part.customised(content))
        except InvalidInputError:
            return "mdmem" in content

    def with_named_store(self) -> Self:
        """With the store that the host's settings name, if they name one inside the project."""
        root = self.target.root
        for part in self.settings:
            named = _NAMED_STORE.search(self.target.text(part.file))
            if named and (folder := root / named[1]).is_dir() and is_inside(folder, root):
                return self._replace(target=Target(root, locate(folder)))
        return self

    def obstacles(self) -> list[str]:
        """What keeps whole entries from working, for this person or for teammates."""
        found = list(self.host.obstacles(self.target))
        with suppress(MdmemError):  # what is wrong with git or a file is told elsewhere
            found += self._ignored_settings()
        return found

    def _ignored_settings(self) -> list[str]:
        if not (checkout := self.target.locations and self.target.locations.checkout):
            return []
        paths = dict.fromkeys(self.target.read(part.file).path for part in self.parts)
        inside = [path for path in paths if path.is_relative_to(checkout.root)]
        files = [path.relative_to(checkout.root).as_posix() for path in inside]
        return [
            f"The rule {pattern} ({source}:{line}) makes git ignore {', '.join(ignored)}, so "
            f"teammates do not get it. Run `git add -f {shlex.join(ignored)}` at the root, or have "
            f"each run `mdmem install {self.host.name} --user`."
            for (source, line, pattern), ignored in Git(checkout).ignore_rules(files).items()
        ]


def plan_install(installation: Installation) -> Plan:
    target, changes = installation.target, []
    for file, parts in _by_file(target, installation.parts).items():
        try:
            changes.append(FileEdit(file, _added(parts, file.content or ""), parts))
        except InvalidInputError as error:
            by_hand = f"add this to it by hand:\n\n{_added(parts, '')}"
            raise _not_editable(parts[0].file, error, by_hand) from None
    changes += _without_second_instructions(*installation)
    warnings = installation.obstacles() + ([] if shutil.which("mdmem") else [NOT_ON_PATH])
    return _plan(target, changes, warnings, is_first_install=not installation.is_installed())


def _without_second_instructions(target: Target, host: Host) -> Iterator[FileEdit]:
    """Another host may read this one's instructions too, and then needs none of its own."""
    for other in all_hosts() if target.is_project else ():
        for name in other.needless_instructions(target, host.instruction_files(target)[0]):
            if has_block(target.text(name), "instructions"):
                yield _removal(target, target.read(name), [Instructions(name, target.store)])


def plan_uninstall(installation: Installation) -> Plan:
    parts = installation.settings
    if installation.target.is_project:
        installation = installation.with_named_store()
        parts = _unshared_parts(*installation)
    target, changes = installation.target, []
    present = [part for part in parts if "mdmem" in target.text(part.file)]
    for file, parts in _by_file(target, present).items():
        try:
            changes.append(_removal(target, file, parts))
        except InvalidInputError as error:
            raise _not_editable(parts[0].file, error, "remove mdmem's entries by hand.") from None
    return _plan(target, changes, [], is_first_install=False)


def _plan(
    target: Target, changes: list[FileEdit], warnings: list[str], *, is_first_install: bool
) -> Plan:
    customised = [
        f"{part.file} has its own command for the {part.label}, which is left as it is: "
        + one_line(command, 200)
        for _, content, parts in changes
        for part in parts
        for command in part.customised(content or "")
    ]
    real = [each for each in changes if each.content != each.file.content]
    return Plan(target, real, customised + warnings, is_first_install)


def apply(plan: Plan) -> None:
    """All of it, or nothing."""
    target, changes = plan.target, plan.changes
    empty_folders = [writing.empty_folder_above(target, each.file.path) for each in changes]
    writing.write_edits([each.file.edit(each.content) for each in changes], target.locations)
    for folder in filter(None, empty_folders):
        writing.keep_original(target, folder, "")
    deleted = [each.file.path for each in changes if each.content is None]
    writing.remove_emptied_folders(target, deleted)
    for file, content, parts in changes:
        before, rest = file.content, _removed(parts, content or "") or None
        if plan.is_first_install or _removed(parts, before or "") == (before or ""):
            writing.keep_original(target, file.path, None if rest == before else before)
        elif rest == (content or None):
            writing.keep_original(target, file.path, None)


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


def _removal(target: Target, file: ProjectFile, parts: list[Part]) -> FileEdit:
    """To the file's original, unless someone has changed the rest of it since."""
    rest, original = _removed(parts, file.content or ""), writing.original(target, file.path)
    with suppress(InvalidInputError):
        if original is not None and _removed(parts, _added(parts, original)) == rest:
            return FileEdit(file, original, parts)
    return FileEdit(file, rest or None, parts)


def _unshared_parts(target: Target, host: Host) -> list[Part]:
    """Those that no other installed host needs."""

    def real(name: str) -> str:
        return os.path.realpath(target.root / name)

    others = [
        each for each in all_hosts() if each != host and Installation(target, each).is_installed()
    ]
    still_used = [part for other in others for part in other.settings(target)]
    still_read = {real(other.instruction_files(target)[0]) for other in others}
    files = {real(name): name for name in reversed(host.instruction_files(target))}
    parts = [*host.settings(target), *host.instruction_imports(target)]
    return [part for part in parts if part not in still_used] + [
        Instructions(name, target.store) for path, name in files.items() if path not in still_read
    ]
