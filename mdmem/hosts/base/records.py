"""Reading the JSON that hosts write."""

import os


def tail(path: str, size: int) -> bytes:
    """The last bytes of a regular file, or none."""
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                file.seek(max(os.path.getsize(path) - size, 0))
                return file.read(size)
    except OSError:
        pass
    return b""
