"""Calls an installed hook as its host does: in the host's shell, and with its way of input."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from mdmem.files.errors import MdmemError
from mdmem.files.shell import find_program
from mdmem.hosts.base.host import Host
from mdmem.hosts.settings.hook_entries import powershell_command_in
from mdmem.text.lines import one_line

_PATIENCE_SECONDS = 10


def call_hook(
    host: Host, shell: str, handler: dict[str, str], payload: str, root: Path, **variables: str
) -> "subprocess.CompletedProcess[bytes]":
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


def complaint_of_hook(host: Host, handler: dict[str, str], root: Path) -> str:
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
