"""When each host last opened a conversation here: the only sign that it really runs its hooks."""

from contextlib import suppress

from mdmem.files.locations import Locations, private_folder

_FOLDER = "hosts"


def record_run(locations: Locations, host: str) -> None:
    with suppress(OSError):
        (private_folder(locations, _FOLDER) / host).touch(mode=0o600)


def last_run(locations: Locations, host: str) -> float | None:
    with suppress(OSError):
        return (locations.private / _FOLDER / host).lstat().st_mtime
    return None
