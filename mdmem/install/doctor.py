"""What is set up, what is broken, and the remedy. A check that fails does not stop the rest."""

import os
import shlex
import tempfile
from collections.abc import Iterator

from mdmem.checks.check import severity
from mdmem.code.git import Git
from mdmem.files.creating import stray_notes
from mdmem.files.discovery import find_store
from mdmem.files.errors import NoStoreError
from mdmem.files.folders import STATE, private_folder
from mdmem.files.locations import WITHOUT_GIT, Locations, included_stores, locate
from mdmem.files.memory import SCOPES
from mdmem.files.scanning import scan
from mdmem.files.settings import NO_HOME
from mdmem.hosts.settings.target import find_target, target_of
from mdmem.install import git_hook
from mdmem.install.checks import Check, guarded
from mdmem.install.host_checks import examine_hosts, hosts_without_store
from mdmem.install.installing import ignore_rules
from mdmem.store import Store
from mdmem.watch import client, control
from mdmem.watch.fault_log import recent_faults

_ANY_NEW_MEMORY = "a-new-memory-x7k2"


def examine(given: str | None) -> list[Check]:
    try:
        locations = locate(find_store(given))
    except NoStoreError as error:
        hosts = guarded("hosts", hosts_without_store(find_target(given)))
        return [Check("store", "broken", str(error)), *hosts, *_faults(None)]
    return [
        *guarded("store", _store(locations)),
        *guarded("private", _private(locations)),
        *guarded("watcher", _watcher(locations)),
        *guarded("git", _git(locations)),
        *examine_hosts(target_of(locations)),
        *_faults(str(locations.team)),
    ]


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
            yield Check(
                "settings", "ok", f"No faults. The capture mode is {settings.capture_mode}."
            )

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


def _faults(store: str | None) -> Iterator[Check]:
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
    if git_hook.is_installed(locations):
        yield Check("git", "ok", "The pre-commit hook is installed.")
    else:
        yield Check("git", "note", "No pre-commit hook. `mdmem install git` adds one.")


def _ignored_memories(git: Git, locations: Locations) -> Iterator[Check]:
    store = git.relative(locations.team)
    ids = [_ANY_NEW_MEMORY, *(id for id in scan(str(locations.team)) if not id.endswith("/"))]
    by_rule = ignore_rules(git, [f"{store}{id}.md" for id in ids])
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
