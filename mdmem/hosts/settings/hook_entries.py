"""mdmem's handlers in a host's hook settings."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple

from mdmem.files.errors import InvalidInputError
from mdmem.hosts.settings import json_text
from mdmem.hosts.settings.json_text import section
from mdmem.hosts.settings.parts import Part
from mdmem.hosts.settings.target import PLAIN_PATH, Target

SECONDS = 10  # a hook gives up after two by itself; this allows for a slow shell
_GITS_ROOT = "$(git rev-parse --show-toplevel)/"
_UP_TO_ROOT = "./$(git rev-parse --show-cdup)"  # PowerShell would garble a folder's Chinese name

# With no mdmem, or a broken one, the status is still 0. The first also parses in zsh and fish.
_POSIX = "command -v mdmem >/dev/null 2>&1 && mdmem hook ARGS || true"
_POWERSHELL = "if (Get-Command mdmem -ErrorAction SilentlyContinue) { mdmem hook ARGS }; exit 0"
# A backslash escapes a quote in sh only, so for sh all of this is one argument of `set`, which
# does nothing. In PowerShell, `set` keeps what Cursor pipes in, in a variable named `in\`.
_UNLESS_POWERSHELL = (
    r"set in\''; try { if (${in\}) { ${in\} | mdmem hook ARGS } else { mdmem hook ARGS } } "
    r"catch {}; exit 0; '\'; "
)
# `eval` hides && from Windows PowerShell, and takes the here-document that Cursor appends.
_EITHER = f"{_UNLESS_POWERSHELL}eval '{_POSIX}'"
_ROOTS = "|".join([r"\$\{[A-Z_]+:-\.\}/", re.escape(_GITS_ROOT), re.escape(_UP_TO_ROOT)])
_ARGUMENTS = rf'--host \w+(?: --user| --dir "(?:{_ROOTS})?{PLAIN_PATH}")?'
_INSTALLED = re.compile(
    "|".join(re.escape(form).replace("ARGS", _ARGUMENTS) for form in (_POSIX, _POWERSHELL, _EITHER))
)
_RUNS_HOOK = re.compile(r"\bmdmem(?:\.exe)?['\"]?\s+hook\b")


def two_commands(host: str, target: Target) -> tuple[str, str]:
    """For sh and for PowerShell. Both find the project's root through git."""
    posix = _filled(_POSIX, host, target, _GITS_ROOT)
    return posix, _filled(_POWERSHELL, host, target, _UP_TO_ROOT)


def only_command(host: str, target: Target, root: str = "") -> str:
    """For a host with no Windows field: one line that sh and PowerShell both run.

    `root` leads to the project's root from wherever the host runs its hooks.
    """
    first = _filled(_UNLESS_POWERSHELL, host, target, root and _UP_TO_ROOT)
    return f"{first}eval '{_filled(_POSIX, host, target, root)}'"


def powershell_command_in(handler: Mapping[str, str]) -> str:
    return handler.get("commandWindows") or handler.get("powershell") or handler["command"]


def _filled(form: str, host: str, target: Target, root: str) -> str:
    if not target.locations:
        return form.replace("ARGS", f"--host {host} --user")
    if root in (_GITS_ROOT, _UP_TO_ROOT) and not target.locations.checkout:
        root = ""
    store = f' --dir "{root}{target.store}"' if target.dir_option else ""
    return form.replace("ARGS", f"--host {host}{store}")


class Handler(NamedTuple):
    keys: tuple[str | int, ...]  # from the top of the file
    matcher: Any
    fields: dict[str, Any]
    command: str

    @property
    def event(self) -> str:
        return str(self.keys[1])

    @property
    def is_installed(self) -> bool:
        """Written by `install`, for this store or another."""
        return bool(_INSTALLED.fullmatch(self.command))


@dataclass
class Hooks(Part):
    events: Mapping[str, str]
    matchers: Mapping[str, str]
    fields: dict[str, str]  # of each handler
    _: KW_ONLY
    timeout: int = SECONDS
    timeouts: Mapping[str, int] = field(default_factory=dict)  # for the events that differ
    is_flat: bool = False  # an event lists handlers, not groups of them
    label: str = "hooks"

    def added(self, content: str) -> str:
        if self.is_flat and not content:
            content = json_text.with_value(content, ["version"], 1)
        content = _without(content, keeping=self)
        present = {handler.event for handler in handlers(content)}
        for event in self.events:
            if event not in present:
                content = json_text.with_item(content, "hooks", event, self._entry(event))
        return content

    def removed(self, content: str) -> str:
        rest = _without(content, keeping=None)
        return content if rest == content else json_text.pruned(rest, "hooks")

    def customised(self, content: str) -> list[str]:
        return sorted({each.command for each in handlers(content) if not each.is_installed})

    def wants(self, handler: Handler) -> bool:
        """Its timeout, and any field that `install` does not write, are the user's to change."""
        return (
            handler.event in self.events
            and (handler.matcher or None) == self.matchers.get(handler.event)
            and all(handler.fields.get(key) == value for key, value in self.fields.items())
        )

    def _entry(self, event: str) -> dict[str, Any]:
        matcher = self.matchers.get(event)
        entry = {"matcher": matcher} if matcher else {}
        timeout = self.timeouts.get(event, self.timeout)
        handler = {"type": "command", **self.fields, "timeout": timeout}
        return {**entry, **handler} if self.is_flat else {**entry, "hooks": [handler]}


def handlers(content: str) -> Iterator[Handler]:
    """Those that run `mdmem hook`, however they came to be there."""
    for event, entries in section(content, "hooks").items():
        for place, entry in _objects(entries):
            keys: tuple[str | int, ...] = ("hooks", event, place)
            grouped = [((*keys, "hooks", at), each) for at, each in _objects(entry.get("hooks"))]
            for where, fields in grouped or [(keys, entry)]:
                arguments = fields["args"] if isinstance(fields.get("args"), list) else []
                program = fields.get("command") or fields.get("bash")
                command = " ".join(map(str, [program, *arguments]))
                if _RUNS_HOOK.search(command):
                    yield Handler(where, entry.get("matcher"), fields, command)


def _objects(value: Any) -> list[tuple[int, dict[str, Any]]]:
    items = value if isinstance(value, list) else []
    return [(place, item) for place, item in enumerate(items) if isinstance(item, dict)]


def _without(content: str, keeping: Hooks | None) -> str:
    installed = [handler for handler in handlers(content) if handler.is_installed]
    if len(installed) > 100:  # each removal parses the file anew
        raise InvalidInputError("It holds over 100 mdmem hooks. Remove the repeats.")
    # From the end, so that the places of the others hold.
    for handler in reversed(installed):
        if not (keeping and keeping.wants(handler)):
            content = json_text.without(content, _outermost(content, handler))
    return content


def _outermost(content: str, handler: Handler) -> json_text.Keys:
    """The handler, or the group or event that holds nothing else."""
    entries = section(content, "hooks")[handler.event]
    if len(handler.keys) > 3 and len(entries[handler.keys[2]]["hooks"]) > 1:
        return handler.keys
    return handler.keys[:3] if len(entries) > 1 else handler.keys[:2]
