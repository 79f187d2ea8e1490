"""The watcher process: holds a store's index and answers requests, one at a time."""

import json
import os
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Protocol

import filelock

from mdmem.files.errors import MdmemError
from mdmem.watch import client

if sys.platform == "win32":
    from mdmem.watch.pipes import Listener
    from mdmem.watch.pipes import Pipe as Connection
else:
    Listener = socket.socket
    Connection = socket.socket

_IDLE_CHECK_SECONDS = 2.0
_WARM_UP_PAUSE_SECONDS = 0.001


class Service(Protocol):
    """What the watcher serves. It is handed in, since the interfaces are a higher layer."""

    def answer(self, request: dict[str, Any]) -> Any: ...
    def warm_up(self) -> bool: ...
    def catch_up(self) -> None: ...
    def status(self) -> dict[str, Any]: ...
    def idle_seconds(self) -> float: ...


class AlreadyWatchedError(MdmemError):
    """Another watcher holds this store."""


def prepare_runtime_folder() -> None:
    folder = client.runtime_folder()
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        cause = "" if client.is_owner_only(folder) else "it is not yours alone"
    except OSError as error:
        cause = str(error.strerror)
    if cause:
        raise MdmemError(
            f"The watcher cannot keep its socket in {folder}: {cause}. Commands work without it. "
            "Set MDMEM_RUNTIME_DIR to a short folder that only you can read."
        )


@contextmanager
def sole_watcher(store: str) -> Iterator[None]:
    """The lock is outside the store, so it outlives a checkout that deletes the folder."""
    prepare_runtime_folder()
    lock = filelock.FileLock(client.runtime_file(store, ".lock"))
    try:
        # Not at once: someone may be trying the lock just to see whether a watcher runs.
        lock.acquire(timeout=0.2, poll_interval=0.01)
    except filelock.Timeout:
        raise AlreadyWatchedError(f"{store} has a watcher. `mdmem watch stop` ends it.") from None
    pid_file = Path(client.runtime_file(store, ".pid"))
    try:
        pid_file.write_text(str(os.getpid()), encoding="utf-8")
        yield
    finally:
        with suppress(OSError):  # Windows refuses while someone reads it
            pid_file.unlink()
        lock.release()


def _listener_at(address: str) -> Listener:
    if sys.platform == "win32":
        return Listener(address)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(address)
    os.chmod(address, 0o600)
    listener.listen(64)
    return listener


class Server:
    def __init__(self, store: str, service: Service, *, background: bool) -> None:
        self._store = store
        self._service = service
        self._background = background
        self._address = client.runtime_file(store, ".sock")
        self._build = client.build()
        self._last_request = time.monotonic()
        self._is_outdated = False

    def run(self, on_ready: Callable[[], None]) -> None:
        with self._listening() as listener:
            inode = os.stat(self._address).st_ino
            on_ready()
            usual = min(_IDLE_CHECK_SECONDS, self._service.idle_seconds())
            is_warming = True
            while not self._is_finished(inode):
                listener.settimeout(_WARM_UP_PAUSE_SECONDS if is_warming else usual)
                try:
                    connection, _ = listener.accept()
                except TimeoutError:
                    if not (is_warming := self._service.warm_up()):
                        self._service.catch_up()
                    continue
                except ConnectionAbortedError:  # the client has given up
                    continue
                with closing(connection), suppress(OSError, ValueError, RecursionError):
                    self._serve(connection)

    @contextmanager
    def _listening(self) -> Iterator[Listener]:
        try:
            Path(self._address).unlink(missing_ok=True)
            listener = _listener_at(self._address)
        except OSError as error:
            raise MdmemError(
                f"The watcher cannot listen at {self._address}: {error}. Commands work "
                "without it. Set MDMEM_RUNTIME_DIR to a short folder that only you can read."
            ) from None
        inode = os.stat(self._address).st_ino
        with closing(listener):
            try:
                yield listener
            finally:
                if self._owns_socket(inode):
                    with suppress(OSError):
                        os.unlink(self._address)

    def _owns_socket(self, inode: int) -> bool:
        with suppress(OSError):
            return os.stat(self._address).st_ino == inode
        return False

    def _is_finished(self, inode: int) -> bool:
        """It also ends if its socket was deleted, as cleaners of /tmp do."""
        if not self._owns_socket(inode) or not os.path.isdir(os.path.dirname(self._store)):
            return True
        is_idle = time.monotonic() - self._last_request > self._service.idle_seconds()
        return self._background and (is_idle or self._is_outdated)

    def _serve(self, connection: Connection) -> None:
        deadline = time.monotonic() + client.PATIENCE_SECONDS
        reply = self._reply(
            json.loads(client.receive(connection, deadline, client.LARGEST_REQUEST))
        )
        connection.settimeout(2)
        connection.sendall(json.dumps(reply).encode())

    def _reply(self, envelope: Any) -> Any:
        request = envelope.get("request") if isinstance(envelope, dict) else None
        if not isinstance(request, dict):
            return None
        if request.get("command") == "status":
            own = {"pid": os.getpid(), "build": self._build, "background": self._background}
            return own | self._service.status()
        if envelope.get("build") != self._build:
            self._is_outdated = True
            return None
        if envelope.get("scope_folders") != client.scope_folders(self._store):
            return None
        self._last_request = time.monotonic()
        return self._service.answer(request)
