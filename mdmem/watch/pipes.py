"""Windows's named pipes, with the few methods of a socket that the watcher and its client use.

Any user can list the pipes, and take over a name once its watcher has died. So the file that stands
in for the socket holds the pipe's name and a secret, which the watcher sends first. Nobody else can
open its pipe to learn it, and a client sends nothing until it has come.
"""

from __future__ import annotations

import os
import sys
import time

TYPE_CHECKING = False
assert sys.platform == "win32" or not TYPE_CHECKING  # mypy reads on only for Windows
if sys.platform == "win32":
    import _winapi

_PREFIX = "\\\\.\\pipe\\mdmem-"
_NO_IMPERSONATION = 0x100000  # SECURITY_SQOS_PRESENT, at the anonymous level
_REJECT_REMOTE_CLIENTS = 0x8
_BUFFER = 1 << 16


class Pipe:
    """A pipe cannot be half closed, so a line end, which JSON never needs, ends each message."""

    def __init__(self, handle: int) -> None:
        self._handle = handle
        self._seconds = 1.0
        self._is_at_end = False

    def settimeout(self, seconds: float) -> None:
        self._seconds = seconds

    def sendall(self, message: bytes) -> None:
        self._finished(_winapi.WriteFile(self._handle, message + b"\n", overlapped=True)[0])

    def recv(self, size: int) -> bytes:
        if self._is_at_end:
            self._is_at_end = False
            return b""
        chunk = self._finished(_winapi.ReadFile(self._handle, size, overlapped=True)[0])
        self._is_at_end = chunk.endswith(b"\n")
        return chunk

    def close(self) -> None:
        _winapi.CloseHandle(self._handle)

    def _finished(self, call: _winapi.Overlapped) -> bytes:
        if not _has_ended(call, self._seconds):
            call.cancel()
            call.GetOverlappedResult(True)
            raise TimeoutError
        call.GetOverlappedResult(True)
        return call.getbuffer() or b""


def connect(address: str, deadline: float) -> Pipe:
    with open(address, "rb") as file:
        name, secret = file.read().split()
    pipe = Pipe(_opened(_PREFIX + name.decode(), deadline))
    try:
        pipe.settimeout(deadline - time.monotonic())
        if pipe.recv(_BUFFER) != secret + b"\n" or pipe.recv(_BUFFER):
            raise ConnectionRefusedError("the pipe is not the watcher's")
    except OSError:
        pipe.close()
        raise
    return pipe


def _opened(name: str, deadline: float) -> int:
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    flags = _winapi.FILE_FLAG_OVERLAPPED | _NO_IMPERSONATION
    while True:
        try:
            return _winapi.CreateFile(name, access, 0, 0, _winapi.OPEN_EXISTING, flags, 0)
        except OSError as error:
            if error.winerror != _winapi.ERROR_PIPE_BUSY or time.monotonic() > deadline:
                raise
        time.sleep(0.002)


class Listener:
    """An instance of the pipe is always open, so that its name is never free."""

    def __init__(self, address: str) -> None:
        name, self._secret = os.urandom(16).hex(), os.urandom(16).hex().encode()
        self._name = _PREFIX + name
        self._seconds = 1.0
        self._listen(_winapi.FILE_FLAG_FIRST_PIPE_INSTANCE)
        with open(address, "xb") as file:
            file.write(b"%s %s" % (name.encode(), self._secret))

    def settimeout(self, seconds: float) -> None:
        self._seconds = seconds

    def accept(self) -> tuple[Pipe, None]:
        if self._connecting and not _has_ended(self._connecting, self._seconds):
            raise TimeoutError
        pipe = Pipe(self._handle)
        self._listen()
        try:
            pipe.sendall(self._secret)
        except OSError:
            pipe.close()
            raise ConnectionAbortedError from None
        return pipe, None

    def close(self) -> None:
        _winapi.CloseHandle(self._handle)

    def _listen(self, flags: int = 0) -> None:
        import win32pipe
        import win32security as security

        token = security.OpenProcessToken(_winapi.GetCurrentProcess(), security.TOKEN_QUERY)
        user = security.GetTokenInformation(token, security.TokenUser)[0]
        owner_only = security.SECURITY_ATTRIBUTES()
        owner_only.bInheritHandle = False
        owner_only.SECURITY_DESCRIPTOR = (
            security.ConvertStringSecurityDescriptorToSecurityDescriptor(
                f"D:P(A;;FA;;;{security.ConvertSidToStringSid(user)})", security.SDDL_REVISION_1
            )
        )
        flags |= _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED
        limits = (_winapi.PIPE_UNLIMITED_INSTANCES, _BUFFER, _BUFFER, 0)
        self._handle: int = win32pipe.CreateNamedPipe(
            self._name, flags, _REJECT_REMOTE_CLIENTS, *limits, owner_only
        ).Detach()
        self._connecting: _winapi.Overlapped | None
        try:
            self._connecting = _winapi.ConnectNamedPipe(self._handle, overlapped=True)
        except BrokenPipeError:
            self._connecting = None  # a client has come and gone already


def _has_ended(call: _winapi.Overlapped, seconds: float) -> bool:
    """Windows may wake a tick early, and callers tell a silent watcher by the time that passed."""
    deadline = time.monotonic() + seconds
    while _winapi.WaitForSingleObject(call.event, max(int(seconds * 1000), 1)):
        if (seconds := deadline - time.monotonic()) < 0:
            return False
    return True
