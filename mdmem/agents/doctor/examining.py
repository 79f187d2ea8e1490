"""The whole examination. A part that cannot be examined is reported, and the rest goes on."""

import os
import tempfile
from collections.abc import Callable, Iterator
from functools import partial

from mdmem.agents.doctor import git_checks, host_checks
from mdmem.agents.doctor.checks import Check
from mdmem.agents.hooks.faults import recent_faults
from mdmem.agents.hosts.catalog import HOSTS, Host
from mdmem.agents.hosts.installing import installed_site, is_installed
from mdmem.agents.hosts.site import Site, find_site
from mdmem.files.creating import UNUSED_NOTES, has_unused_notes
from mdmem.files.discovery import find_store
from mdmem.files.errors import MdmemError, NoStoreError
from mdmem.files.folders import private_folder
from mdmem.files.locations import WITHOUT_GIT, Locations, locate
from mdmem.files.memory import SCOPES
from mdmem.files.shell import command
from mdmem.review.check import severity
from mdmem.store import Store
from mdmem.watch import client, control


def examine(given: str | None) -> list[Check]:
    try:
        locations = locate(find_store(given))
    except NoStoreError as error:
        return [Check("store", "broken", str(error)), *_without_store(given)]
    parts: dict[str, Callable[[Locations], Iterator[Check]]] = {
        "store": _store,
        "private": _private,
        "watcher": _watcher,
        "git": git_checks.examine,
    }
    checks = [
        check for area, part in parts.items() for check in _guarded(area, partial(part, locations))
    ]
    return [*checks, *_hosts(find_site(given)), *_faults(str(locations.team))]


def _without_store(given: str | None) -> Iterator[Check]:
    def hosts() -> Iterator[Check]:
        site = find_site(given)
        for host in HOSTS.values():
            if (named := installed_site(site, host)) != site:
                remedy = f"Run `{command('doctor', '--dir', named.store)}`."
                yield Check(host.name, "note", f"Installed for {named.store}. {remedy}")
            elif is_installed(site, host):
                remedy = f"Create one, or run `mdmem uninstall {host.name}`."
                yield Check(host.name, "warning", f"Installed, but it has no store. {remedy}")

    yield from _guarded("hosts", hosts)
    yield from _faults(None)


def _guarded(area: str, part: Callable[[], Iterator[Check]]) -> Iterator[Check]:
    try:
        yield from part()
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

        settings = store.settings
        yield from (Check("settings", "broken", str(problem)) for problem in settings.problems)
        if not settings.problems:
            yield Check(
                "settings", "ok", f"No faults. The capture mode is {settings.capture_mode}."
            )

        if warning := store.pin_warning():
            yield Check("pins", "warning", warning)
        elif pinned := store.list(pinned=True):
            yield Check("pins", "ok", f"{len(pinned)} pinned, within a conversation's opening.")


def _private(locations: Locations) -> Iterator[Check]:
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
    if has_unused_notes(locations):
        yield Check("private", "warning", UNUSED_NOTES, str(locations.team / WITHOUT_GIT))


def _watcher(locations: Locations) -> Iterator[Check]:
    if not client.has_sockets():
        yield Check("watcher", "note", "This system has no Unix sockets. Commands read the files.")
        return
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


def _hosts(site: Site) -> Iterator[Check]:
    def examined(host: Host) -> Iterator[Check]:
        if is_installed(site, host):
            yield from host_checks.examine(site, host)
        else:
            absent.append(host.name)

    absent: list[str] = []
    for host in HOSTS.values():
        yield from _guarded(host.name, partial(examined, host))
    if absent:
        advice = "`mdmem install HOST` connects one."
        yield Check("hosts", "note", f"Not installed: {', '.join(absent)}. {advice}")


def _faults(store: str | None) -> Iterator[Check]:
    return (Check("hook log", "warning", fault) for fault in recent_faults(store))
