"""The doctor's checks of each host: whether its entries are whole, and its hook answers."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress

from mdmem.files.errors import InvalidInputError
from mdmem.files.shell import command, find_program
from mdmem.hosts.base.last_run import last_run
from mdmem.hosts.base.protocols import PROTOCOLS
from mdmem.hosts.settings.hook_entries import Hooks, handlers
from mdmem.hosts.settings.parts import Part
from mdmem.hosts.settings.target import AnyTarget, Target, readable
from mdmem.install.checks import Check, guarded
from mdmem.install.hosts import HOSTS, Host
from mdmem.install.installing import (
    NOT_ON_PATH,
    installed_target,
    is_installed,
    is_present,
    obstacles,
)
from mdmem.text.lines import one_line

_PATIENCE_SECONDS = 10


def examine_hosts(project: Target) -> Iterator[Check]:
    absent = []
    for host in HOSTS.values():
        checks = list(guarded(host.name, _host(project, host)))
        yield from checks
        if not checks:
            absent.append(host.name)
    if absent:
        advice = "`mdmem install HOST` connects one."
        yield Check("hosts", "note", f"Not installed: {', '.join(absent)}. {advice}")


def hosts_without_store(project: Target) -> Iterator[Check]:
    for host in HOSTS.values():
        if (named := installed_target(project, host)) != project:
            remedy = f"Run `{command('doctor', '--dir', named.store)}`."
            yield Check(host.name, "note", f"Installed for {named.store}. {remedy}")
        elif is_installed(project, host):
            remedy = f"Create one, or run `mdmem uninstall {host.name}`."
            yield Check(host.name, "warning", f"Installed, but it has no store. {remedy}")
        if _is_installed_for_user(host):
            yield Check(host.name, "note", "Installed for you, and silent until there is a store.")


def _host(project: Target, host: Host) -> Iterator[Check]:
    targets: list[AnyTarget] = [project] if is_installed(project, host) else []
    if _is_installed_for_user(host):
        targets.append(host.user_target())
    for target in targets:
        yield from _installation(project, target, host)
    if not targets:
        return
    if host.name in PROTOCOLS:
        yield _last_run(project, targets[0], host)
    notes = host.notes(targets[-1])
    yield from (Check("hosts", "note", f"{host.title}: {note}") for note in notes)


def _is_installed_for_user(host: Host) -> bool:
    """A server entry alone is likely one that the user added by hand, and no broken install."""
    target = host.user_target()
    return is_present(target, host.settings(target)[0])


def _installation(project: Target, target: AnyTarget, host: Host) -> Iterator[Check]:
    parts = host.parts(target)
    faults = [check for part in parts for check in _faults_in(target, host, part)]
    labels = ", ".join(part.label for part in parts)
    scope = "" if target is project else " for all your projects"
    yield from faults or [Check(host.name, "ok", f"Installed{scope}: {labels}.")]
    yield from (Check(host.name, "warning", message) for message in obstacles(target, host))
    if not shutil.which("mdmem"):
        yield Check(host.name, "broken", NOT_ON_PATH)
    elif isinstance(hooks := parts[0], Hooks) and _is_configured(target, hooks):
        yield _probe(project, host, hooks)


def _faults_in(target: AnyTarget, host: Host, part: Part) -> Iterator[Check]:
    path = str(target.root / part.file)
    again = f"`mdmem install {host.name}{'' if isinstance(target, Target) else ' --user'}`"
    try:
        content = target.read(part.file).content or ""
        is_whole, customised = part.added(content) == content, part.customised(content)
    except InvalidInputError as error:
        yield Check(host.name, "broken", f"{error} Fix that, then run {again}.", path)
        return
    if not is_whole and is_present(target, part):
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


def _last_run(project: Target, target: AnyTarget, host: Host) -> Check:
    if when := last_run(project.locations, host.name):
        date = time.strftime("%Y-%m-%d %H:%M", time.localtime(when))
        return Check(
            "hosts", "ok", f"{host.title} last opened a conversation with mdmem on {date}."
        )
    steps = " ".join(host.next_steps(target))
    return Check("hosts", "note", f"{host.title} has not run a hook here yet. {steps}")


def _is_configured(target: AnyTarget, hooks: Hooks) -> bool:
    """A cloned repository may hold any command, so only the very one that `install` writes runs."""
    with suppress(InvalidInputError):
        found = handlers(readable(target, hooks.file))
        return any(handler.command == hooks.fields["command"] for handler in found)
    return False


def _probe(project: Target, host: Host, hooks: Hooks) -> Check:
    program, flag, script = "sh", "-c", hooks.fields["command"]
    if os.name == "nt" and hooks.powershell_command:
        program, flag, script = "powershell", "-Command", hooks.powershell_command
    if not (shell := find_program(program)):
        remedy = f"Install Git Bash, or use `mdmem install {host.name} --user`."
        return Check(host.name, "warning", f"These hooks need a POSIX shell. {remedy}")
    root = str(project.root)
    opening = next(iter(PROTOCOLS[host.name].events))
    payload = {"hook_event_name": opening, "source": "startup", "session_id": "doctor"}
    try:
        done = subprocess.run(
            [shell, flag, script],
            cwd=root,
            env={**os.environ, "MDMEM_HOOK_PROBE": "1", "CLAUDE_PROJECT_DIR": root},
            input=json.dumps({**payload, "cwd": root}).encode(),
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return _failed(host, f"It took over {_PATIENCE_SECONDS} seconds.")
    said = one_line(done.stderr.decode(errors="replace")[-400:], 400)
    try:
        json.loads(done.stdout)
    except ValueError:
        return _failed(host, said or "It printed something other than JSON, or nothing.")
    if said:
        return Check(host.name, "warning", f"The hook ran, but reports: {said}")
    return Check(host.name, "ok", "The hook answers, run as configured.")


def _failed(host: Host, cause: str) -> Check:
    remedy = f"Check or reinstall {shutil.which('mdmem')}."
    return Check(host.name, "broken", f"The hook does not answer. {cause} {remedy}")
