"""Private copies of the few files that removal alone would not restore.

Nothing in an installed file tells whether `"mcpServers": {}`, or the empty file, was there before.
"""

from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from mdmem.agents.hosts.site import Site
from mdmem.files.folders import is_behind_link, private_folder
from mdmem.files.scanning import read_bytes
from mdmem.files.writing import write_atomically

_FOLDER = "originals"


def keep(site: Site, file: Path, content: str | None) -> None:
    """None drops the copy. If this fails, `uninstall` merely tidies a little too much."""
    copy = _copy(site, file)
    with suppress(OSError):
        if content is not None:
            draft = private_folder(site.locations, _FOLDER) / ".draft"
            write_atomically(copy, content.encode(), draft=draft)
        elif not is_behind_link(copy, site.locations):
            copy.unlink(missing_ok=True)


def kept(site: Site, file: Path) -> str | None:
    copy = _copy(site, file)
    with suppress(OSError, UnicodeError):
        return None if is_behind_link(copy, site.locations) else read_bytes(copy).decode()
    return None


def _copy(site: Site, file: Path) -> Path:
    name = quote(file.relative_to(site.root).as_posix(), safe="")
    return site.locations.private / _FOLDER / f"{name}.before"
