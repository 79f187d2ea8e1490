"""Reading a file within a size limit, as bytes or as UTF-8."""

import os
import stat
from pathlib import Path

from mdmem.files.errors import InvalidInputError

MIB = 1024 * 1024
LARGEST_FILE = MIB
# Not blocking, in case the file was just replaced by a pipe.
_READ_FLAGS = sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """A file of the store. Raises OSError for a link, and for a file past the size limit."""
    return read_with_status(os.fspath(path))[0]


def read_or_empty(path: str | os.PathLike[str]) -> bytes:
    try:
        return read_bytes(path)
    except OSError:
        return b""


def read_with_status(path: str) -> tuple[bytes, os.stat_result]:
    if not hasattr(os, "O_NOFOLLOW") and os.path.islink(path):
        raise OSError(0, "it is a link")
    with open(os.open(path, _READ_FLAGS), "rb", buffering=0) as file:
        status = os.fstat(file.fileno())
        if status.st_size > LARGEST_FILE or not stat.S_ISREG(status.st_mode):
            raise OSError(0, "it is over 1 MiB", path)
        return file.readall(), status


def read_text(path: Path, at_most: int = 16 * MIB) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(at_most + 1)
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    return decoded(data, str(path), at_most)


def decoded(data: bytes, name: str, at_most: int) -> str:
    if len(data) > at_most:
        raise InvalidInputError(f"{name} is over {at_most // MIB} MiB. Split it.")
    return exact_text(data, name).removeprefix("\ufeff").replace("\r\n", "\n")


def exact_text(data: bytes, name: str) -> str:
    """With its BOM and line ends."""
    try:
        return data.decode()
    except UnicodeError:
        raise InvalidInputError(
            f"{name} is not UTF-8. Save it again with the encoding UTF-8."
        ) from None
