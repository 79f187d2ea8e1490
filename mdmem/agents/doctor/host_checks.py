"""Whether a host's settings are whole, and its hook answers."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress

from mdmem.agents.doctor.checks import Check
from mdmem.agents.hosts import guide, json_text
from mdmem.agents.hosts.catalog import Host
from mdmem.agents.hosts.hook_entries import Hooks, handlers
from mdmem.agents.hosts.installing import NOT_ON_PATH
from mdmem.agents.hosts.parts import Part
from mdmem.agents.hosts.site import Site
from mdmem.agents.project_file import ProjectFile
from mdmem.files.errors import InvalidInputError
from mdmem.files.programs import find_program
from mdmem.files.text import one_line

_PATIENCE_SECONDS = 10


def examine(site: Site, host: Host) -> Iterator[Check]:
    parts = host.parts(site)
    faults = [check for part in parts for check in _faults_in(site, host, part)]
    labels = ", ".join(part.label for part in parts)
    yield from faults or [Check(host.name, "ok", f"Installed: {labels}.")]
    if host.name == "claude":
        yield from _turned_off(site)
    for part in parts:
        if isinstance(part, Hooks) and _is_configured(site, part):
            yield _probe(site, host, part.command)
            return
    if not faults and not shutil.which("mdmem"):
        yield Check(host.name, "broken", NOT_ON_PATH)


def _faults_in(site: Site, host: Host, part: Part) -> Iterator[Check]:
    path = str(site.root / part.file)
    again = f"`mdmem install {host.name}`"
    try:
        content = ProjectFile.read(site.root, part.file).content or ""
        is_whole, customised = part.added(content) == content, part.customised(content)
    except InvalidInputError as error:
        yield Check(host.name, "broken", f"{error} Fix that, then run {again}.", path)
        return
    if not is_whole:
        message = f"Missing or out of date: {part.label}. Run {again}."
        is_advice = isinstance(part, guide.Guide)
        yield Check(host.name, "warning" if is_advice else "broken", message, path)
    for command in customised:
        message = (
            f"Not run, since `install` did not write it: {one_line(command, 200)}. "
            f"If you do not know it, remove it and run {again}."
        )
        yield Check(host.name, "warning", message, path)


def _turned_off(site: Site) -> Iterator[Check]:
    for file in (".claude/settings.json", ".claude/settings.local.json"):
        with suppress(json.JSONDecodeError):
            match json_text.loads(guide.readable(site.root, file)):
                case {"disableAllHooks": True}:
                    message = "disableAllHooks is true, so no hook runs. Remove that setting."
                    yield Check("claude", "warning", message, str(site.root / file))


def _is_configured(site: Site, hooks: Hooks) -> bool:
    """A cloned repository may hold any command, so only the very one that `install` writes runs."""
    with suppress(InvalidInputError):
        found = handlers(guide.readable(site.root, hooks.file))
        return any(handler.command == hooks.command for handler in found)
    return False


def _probe(site: Site, host: Host, command: str) -> Check:
    if not shutil.which("mdmem"):
        return Check(host.name, "broken", NOT_ON_PATH)
    if not (shell := find_program("sh")):
        return Check(host.name, "warning", "Hooks need a POSIX shell. Install Git Bash.")
    root = str(site.root)
    payload = {"hook_event_name": "SessionStart", "source": "startup", "session_id": "doctor"}
    try:
        done = subprocess.run(
            [shell, "-c", command],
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
