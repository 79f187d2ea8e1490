"""What is set up, what is broken, and the remedy. A check that fails does not stop the rest."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from mdmem.checks.table import severity
from mdmem.code.git import Git
from mdmem.files.creating import stray_notes
from mdmem.files.discovery import find_store, store_or_its_place
from mdmem.files.errors import InvalidInputError, MdmemError, NoStoreError
from mdmem.files.locations import (
    STATE,
    WITHOUT_GIT,
    Locations,
    included_stores,
    locate,
    private_folder,
)
from mdmem.files.memory import SCOPES
from mdmem.files.scanning import scan
from mdmem.files.settings import NO_HOME
from mdmem.files.shell import command, find_program
from mdmem.hosts import all_hosts
from mdmem.hosts.base.host import Host
from mdmem.hosts.settings.hook_entries import Hooks, handlers, powershell_command_in
from mdmem.hosts.settings.parts import Part
from mdmem.hosts.settings.target import Target, target_of
from mdmem.install.git_hook import GitHook
from mdmem.install.host_settings import NOT_ON_PATH, Installation
from mdmem.store import Store
from mdmem.text.lines import one_line
from mdmem.watch import client, control
from mdmem.watch.fault_log import recent_faults

_ANY_NEW_MEMORY = "a-new-memory-x7k2"
_PATIENCE_SECONDS = 10


class Check(NamedTuple):
    area: str
    status: Literal["ok", "note", "warning", "broken"]
    message: str  # unless all is well, it ends with the remedy
    path: str | None = None
    line: int | None = None


def examine(given: str | None) -> list[Check]:
    try:
        locations = locate(find_store(given))
    except NoStoreError as error:
        place = store_or_its_place(given)
        hosts = _guarded("hosts", _hosts_without_store(target_of(locate(place))))
        return [Check("store", "broken", str(error)), *hosts, *_faults(place)]
    return [
        *_guarded("store", _store(locations)),
        *_guarded("private", _private(locations)),
        *_guarded("watcher", _watcher(locations)),
        *_guarded("git", _git(locations)),
        *_hosts(locations),
        *_faults(str(locations.team)),
    ]


def _guarded(area: str, checks: Iterator[Check]) -> Iterator[Check]:
    """An area that cannot be examined is reported, and the others go on."""
    try:
        yield from checks
    except (MdmemError, OSError) as error:
        yield Check(area, "broken", str(error))


def _store(locations: Locations) -> Iterator[Check]:
    with Store(locations.team) as store, store.session():
        memories = store.list(all=True)
        counts = (f"{sum(each.scope == scope for each in memories):,} {scope}" for scope in SCOPES)
        yield Check("store", "ok", f"{', '.join(counts)} memories.", str(locations.team))
        if not os.access(locations.team, os.W_OK):
            yield Check("store", "warning", "It is read-only. To save, check its permissions.")
        for memory in sorted(memories, key=lambda memory: memory.address):
            for line, code, message in memory.problems:
                check = Check("store", "broken", f"{message}.", str(memory.path), line)
                yield check if severity(code) == "error" else check._replace(status="warning")

        for scope in store.unreadable_scopes():
            message = f"The {scope} memories cannot be read. Check this folder's permissions."
            if not (scope == "local" and locations.git_fault):
                yield Check("store", "broken", message, str(locations.folder(scope)))
        if locations.user == NO_HOME:
            yield Check("store", "note", "No home folder, so no user memories. Set MDMEM_HOME.")
        included = [str(each.folder) for each in included_stores(locations, store.settings)]
        for missing in (folder for folder in included if not os.path.isdir(folder)):
            remedy = "Clone it, or remove it from `[stores] include` in your own config.toml."
            yield Check("stores", "note", f"This included store is missing. {remedy}", missing)
        for stray in stray_notes(locations):
            yield Check("private", "warning", stray.message, str(stray.folder))

        settings = store.settings
        yield from (Check("settings", "broken", str(problem)) for problem in settings.problems)
        if not settings.problems:
            yield Check("settings", "ok", f'No faults. capture.mode is "{settings.capture_mode}".')

        if warning := store.pin_warning():
            yield Check("pins", "warning", warning)
        elif pinned := store.list(pinned=True):
            yield Check("pins", "ok", f"{len(pinned)} pinned, within a conversation's opening.")


def _private(locations: Locations) -> Iterator[Check]:
    if locations.git_fault:  # reported under git
        return
    path = str(locations.private)
    try:
        tempfile.TemporaryFile(dir=private_folder(locations)).close()
    except OSError as error:
        message = (
            f"Cannot write here ({error.strerror}), so private notes, capture and `forget` fail. "
            "Check its permissions, or allow it in the agent's sandbox."
        )
        yield Check("private", "broken", message, path)
        return
    yield Check("private", "ok", "Private notes can be written.", path)
    if locations.checkout and locations.private.name == WITHOUT_GIT:
        remedy = "`git clean -fdx` would delete them. `mdmem init` moves them to safety."
        yield Check("private", "warning", f"They date from before `git init`, and {remedy}")


def _watcher(locations: Locations) -> Iterator[Check]:
    sockets = client.runtime_folder()
    if os.path.lexists(sockets) and not client.is_owner_only(sockets):
        remedy = "Run `chmod 700` on it, or set MDMEM_RUNTIME_DIR to a folder of your own."
        yield Check("watcher", "warning", f"Not yours alone, so none can run. {remedy}", sockets)
        return
    status = control.status(str(locations.team))
    if status["running"]:
        yield Check("watcher", "ok" if status["current"] else "warning", control.described(status))
    else:
        yield Check(
            "watcher", "note", "None is running. Hooks start one, as does `mdmem watch start`."
        )


def _faults(store: str) -> Iterator[Check]:
    return (Check("hook log", "warning", fault) for fault in recent_faults(store))


def _git(locations: Locations) -> Iterator[Check]:
    if locations.git_fault:
        yield Check("git", "broken", locations.git_fault)
        return
    if locations.checkout is None:
        yield Check("git", "note", "No repository, so nothing is shared. `git init` makes one.")
        return
    git = Git(locations.checkout)
    faults = [*_ignored_memories(git, locations), *_tracked_state(git, locations)]
    yield from faults or [Check("git", "ok", "Memories can be committed; private files are not.")]
    yield _git_hook(locations)


def _git_hook(locations: Locations) -> Check:
    with suppress(MdmemError, OSError):
        hook = GitHook(locations)
        if hook.manager and hook.is_managed:
            return Check("git", "ok", f"{hook.manager.name} runs `mdmem check` before each commit.")
        if hook.manager and hook.is_installed:
            return Check("git", "warning", hook.advice)
        if hook.manager:
            return Check("git", "note", f"No check before a commit. {hook.advice}")
        if hook.is_installed:
            return Check("git", "ok", "The pre-commit hook is installed.")
    return Check("git", "note", "No pre-commit hook. `mdmem install git` adds one.")


def _ignored_memories(git: Git, locations: Locations) -> Iterator[Check]:
    store = git.relative(locations.team)
    ids = [_ANY_NEW_MEMORY, *(id for id in scan(str(locations.team)) if not id.endswith("/"))]
    by_rule = git.ignore_rules([f"{store}{id}.md" for id in ids])
    for (source, line, pattern), ignored in by_rule.items():
        takes_all = ignored[0] == f"{store}{_ANY_NEW_MEMORY}.md"
        what = "new memories" if takes_all else ignored[0] + (" and others" if ignored[1:] else "")
        message = (
            f"The rule {pattern} makes git ignore {what}, which teammates then never get. "
            "Remove or narrow it; for private notes there is `mdmem add --scope local`."
        )
        # A rule in this one clone's own list is likely meant.
        is_broken = takes_all and not source.endswith("info/exclude")
        rule_file = str(git.checkout.root / source)
        yield Check("git", "broken" if is_broken else "warning", message, rule_file, int(line))


def _tracked_state(git: Git, locations: Locations) -> Iterator[Check]:
    for name, content in ((STATE, "a disposable cache"), (WITHOUT_GIT, "private notes")):
        folder = git.relative(locations.team) + name
        if git.staged(folder):
            remedy = f"Run `git rm -r --cached -- {shlex.quote(folder)}` at the root, and commit."
            message = f"Git tracks this folder, which is for {content}. {remedy}"
            yield Check("git", "broken", message, str(locations.team / name))


def _hosts(locations: Locations) -> Iterator[Check]:
    absent = []
    for host in all_hosts():
        checks = list(_guarded(host.name, _host(locations, host)))
        yield from checks
        if not checks:
            absent.append(host.name)
    if absent:
        advice = "`mdmem install HOST` connects one."
        yield Check("hosts", "note", f"Not installed: {', '.join(absent)}. {advice}")


def _hosts_without_store(project: Target) -> Iterator[Check]:
    for host in all_hosts():
        here = Installation(project, host)
        if (named := here.with_named_store().target) != project:
            remedy = f"Run `{command('doctor', '--dir', named.store)}`."
            yield Check(host.name, "note", f"Installed for {named.store}. {remedy}")
        elif here.is_installed():
            remedy = f"Create one, or run `mdmem uninstall {host.name}`."
            yield Check(host.name, "warning", f"Installed, but it has no store. {remedy}")
        if _for_user(host):
            yield Check(host.name, "note", "Installed for you, and silent until there is a store.")


def _host(locations: Locations, host: Host) -> Iterator[Check]:
    here = Installation(target_of(locations), host)
    found = [each for each in (here if here.is_installed() else None, _for_user(host)) if each]
    for installation in found:
        yield from _installation(installation, here.target.root)
    if not found:
        return
    if host.events:
        yield _last_run(locations, found[0])
    yield from (Check("hosts", "note", f"{host.title}: {note}") for note in found[-1].limits)


def _for_user(host: Host) -> Installation | None:
    """A server entry alone is likely one that the user added by hand, and no broken install."""
    installation = Installation.for_user(host)
    return installation if installation.has(installation.settings[0]) else None


def _installation(installation: Installation, project: Path) -> Iterator[Check]:
    area, parts = installation.host.name, installation.parts
    faults = [check for part in parts for check in _faults_in(installation, part)]
    labels = ", ".join(part.label for part in parts)
    scope = "" if installation.target.is_project else " for all your projects"
    yield from faults or [Check(area, "ok", f"Installed{scope}: {labels}.")]
    yield from (Check(area, "warning", message) for message in installation.obstacles())
    if not shutil.which("mdmem"):
        yield Check(area, "broken", NOT_ON_PATH)
    elif os.environ.get("MDMEM_OFF", "") not in ("", "0"):
        yield Check(area, "warning", "MDMEM_OFF is set, so hooks do nothing. Unset it.")
    elif isinstance(hooks := parts[0], Hooks):
        yield from _probe(installation, hooks, project)


def _faults_in(installation: Installation, part: Part) -> Iterator[Check]:
    target, host = installation
    path, again = str(target.root / part.file), _install_again(installation)
    try:
        content = target.read(part.file).content or ""
        is_whole, customised = part.added(content) == content, part.customised(content)
    except InvalidInputError as error:
        yield Check(host.name, "broken", f"{error} Fix that, then run {again}.", path)
        return
    if not is_whole and installation.has(part):
        yield Check(host.name, "warning", f"Out of date: {part.label}. {again} upgrades it.", path)
    elif not is_whole:
        message = f"Missing: {part.label}. Run {again}."
        yield Check(host.name, "broken" if part.is_essential else "warning", message, path)
    for custom in customised:
        message = (
            f"Not run, since `install` did not write it: {one_line(custom, 200)}. "
            f"If you do not know it, remove it and run {again}."
        )
        yield Check(host.name, "warning", message, path)


def _last_run(locations: Locations, installation: Installation) -> Check:
    title = installation.host.title
    if when := installation.host.last_run(locations):
        date = time.strftime("%Y-%m-%d %H:%M", time.localtime(when))
        return Check("hosts", "ok", f"{title} last opened a conversation with mdmem on {date}.")
    steps = " ".join(installation.next_steps)
    return Check("hosts", "note", f"{title} has not run a hook here yet. {steps}")


def _probe(installation: Installation, hooks: Hooks, project: Path) -> Iterator[Check]:
    """A cloned repository may hold any command, so only what `install` writes or wrote is run."""
    target, host = installation
    written = []
    with suppress(InvalidInputError):
        written = [each.command for each in handlers(target.text(hooks.file)) if each.is_installed]
    # The earlier command is a part of today's.
    if not (own := next((each for each in written if each in hooks.fields["command"]), "")):
        return
    try:
        said = _complaint_of_hook(host, hooks.fields | {"command": own}, project)
    except MdmemError as error:
        advice = f"{error} Check or reinstall {shutil.which('mdmem')}."
        if own != hooks.fields["command"]:
            advice = f"An earlier mdmem wrote its command. Run {_install_again(installation)}."
        yield Check(host.name, "broken", f"The hook does not answer. {advice}")
        return
    if said:
        yield Check(host.name, "warning", f"The hook ran, but reports: {said}")
    else:
        yield Check(host.name, "ok", f"The hook answers, run as {host.title} runs it.")


def _install_again(installation: Installation) -> str:
    target, host = installation
    options = target.dir_option if target.is_project else ["--user"]
    return f"`{command('install', host.name, *options)}`"


def call_hook(
    host: Host, shell: str, handler: dict[str, str], payload: str, root: Path, **variables: str
) -> "subprocess.CompletedProcess[bytes]":
    """Calls an installed hook as its host does: in the host's shell, and with its way of input."""
    is_powershell = Path(shell).stem.lower() in ("pwsh", "powershell")
    command = powershell_command_in(handler) if is_powershell else handler["command"]
    options = ["-NoProfile", "-NonInteractive", "-Command"] if is_powershell else ["-c"]
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "payload.json")).write_bytes(payload.encode())
        script = host.hook_script(command, payload, str(file) if is_powershell else "")
        return subprocess.run(
            [shell, *options, script or command],
            cwd=root,
            env={**os.environ, host.project_variable: str(root), **variables},
            input=b"" if script else payload.encode(),
            capture_output=True,
            timeout=_PATIENCE_SECONDS * (3 if is_powershell else 1),
        )


def _complaint_of_hook(host: Host, handler: dict[str, str], root: Path) -> str:
    """What the hook reports on opening a conversation. Raises MdmemError if it does not answer."""
    names = host.shells()
    found = (name if os.path.isabs(name) else find_program(name) for name in names)
    if not (shell := next((each for each in found if each and os.path.isfile(each)), None)):
        raise MdmemError(f"{host.title} runs it in {names[-1]}, which is not on PATH.")
    event = {"hook_event_name": next(iter(host.events)), "source": "startup"}
    payload = json.dumps({**event, "session_id": "doctor", "cwd": str(root)}, ensure_ascii=False)
    try:
        done = call_hook(host, shell, handler, payload, root, MDMEM_HOOK_PROBE="1")
    except subprocess.TimeoutExpired as error:
        raise MdmemError(f"It took over {error.timeout:.0f} seconds.") from None
    said = one_line(done.stderr.decode(errors="replace")[-400:], 400)
    try:
        json.loads(done.stdout)
    except ValueError:
        raise MdmemError(said or "It printed something other than JSON, or nothing.") from None
    return said
