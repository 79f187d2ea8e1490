"""Asking the watcher: one JSON request and one JSON reply over an owner-only socket or pipe.

Every prompt pays for this module's imports, so it uses `_socket`: `socket` costs eight times more.
"""

from __future__ import annotations

import os
import stat
import sys
import time
import zlib

import mdmem
from mdmem.files.discovery import user_id
from mdmem.text import fast_json

if sys.platform == "win32":
    from mdmem.watch.pipes import Pipe as Connection
    from mdmem.watch.pipes import connect
else:
    import _socket
    from _socket import socket as Connection  # noqa: N812

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PATIENCE_SECONDS = 0.5
LARGEST_REQUEST = 4 * 1024 * 1024


def runtime_folder() -> str:
    """Not $TMPDIR: a hook and a shell must agree on it, and socket paths must be short."""
    if named := os.environ.get("MDMEM_RUNTIME_DIR"):
        return named
    if os.name == "nt":
        local = os.environ.get("LOCALAPPDATA") or os.path.expanduser(r"~\AppData\Local")
        return os.path.join(local, "Temp", "mdmem")
    return f"/tmp/mdmem-{user_id()}"


def runtime_file(store: str, suffix: str) -> str:
    name = os.fsencode(store)
    return os.path.join(runtime_folder(), f"{zlib.crc32(name):08x}{zlib.adler32(name):08x}{suffix}")


def is_owner_only(folder: str) -> bool:
    status = os.lstat(folder)
    # Windows has no such bits. There, the folder inherits the protection of the user's profile.
    is_closed = os.name == "nt" or not status.st_mode & 0o077
    return stat.S_ISDIR(status.st_mode) and status.st_uid == user_id() and is_closed


def build() -> str:
    """The version, and when it was installed: two installs from git may share a version."""
    return f"{mdmem.__version__}+{os.stat(mdmem.__file__).st_mtime_ns}"


def scope_folders(store: str) -> list[str]:
    """A watcher may answer only if it sees the same three scopes as the one who asks."""
    if home := os.environ.get("MDMEM_HOME"):
        return [store, os.path.abspath(os.path.expanduser(home))]
    return [store, os.environ.get("XDG_DATA_HOME", ""), os.path.expanduser("~")]


def request_for(command: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """The clock goes along, since the watcher was started in another environment."""
    return {"command": command, "arguments": arguments, "now": os.environ.get("MDMEM_NOW", "")}


def ask(store: str, request: dict[str, Any], seconds: float = PATIENCE_SECONDS) -> Any:
    """The watcher's reply, or None if there is no watcher that can give one in time."""
    envelope = {"build": build(), "scope_folders": scope_folders(store), "request": request}
    try:
        if not is_owner_only(runtime_folder()):
            return None
        deadline = time.monotonic() + seconds
        connection = send(store, fast_json.dumps(envelope).encode(), deadline)
        try:
            return fast_json.loads(receive(connection, deadline).decode())
        finally:
            connection.close()
    except (OSError, ValueError):
        return None


def send(store: str, message: bytes, deadline: float) -> Connection:
    """Returns the connection, for the reply."""
    address = runtime_file(store, ".sock")
    if sys.platform == "win32":
        connection = connect(address, deadline)
    else:
        connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(max(deadline - time.monotonic(), 0.001))
        if sys.platform == "win32":
            connection.sendall(message)
        else:
            connection.connect(address)
            connection.sendall(message)
            connection.shutdown(_socket.SHUT_WR)
    except OSError:
        connection.close()
        raise
    return connection


def receive(connection: Connection, deadline: float, at_most: float = float("inf")) -> bytes:
    received = bytearray()
    while len(received) <= at_most:
        connection.settimeout(max(deadline - time.monotonic(), 0.001))
        if not (chunk := connection.recv(1 << 20)):
            return bytes(received)
        received += chunk
    raise ValueError("the request is too large")
