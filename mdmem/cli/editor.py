"""Editing a copy of a file in the user's editor."""

import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mdmem.files.errors import MdmemError


@contextmanager
def edited_copy(name: str, old: bytes) -> Iterator[bytes]:
    """What the user made of it in their editor. If that cannot be saved, their file is kept."""
    copy = Path(tempfile.mkdtemp(prefix="mdmem-"), name)
    copy.write_bytes(old)
    try:
        _run_editor(copy)
        yield copy.read_bytes()
    except MdmemError as error:
        if copy.read_bytes() != old:
            raise MdmemError(f"{error} Your version is kept in {copy}") from None
        shutil.rmtree(copy.parent)
        raise
    shutil.rmtree(copy.parent)


def _run_editor(path: Path) -> None:
    default = "notepad" if os.name == "nt" else "vi"
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or default
    # Ctrl-C is the editor's to handle. A handler, unlike SIG_IGN, is not passed on to it.
    usual_handler = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        if os.name == "nt":
            # Not in the project, where the shell would look for the program first.
            status = subprocess.call(f'{editor} "{path}"', shell=True, cwd=path.parent)
        else:
            status = subprocess.call([*shlex.split(editor), path])
    except (OSError, ValueError):
        raise MdmemError(f"The editor {editor!r} did not start. Set $EDITOR to yours.") from None
    finally:
        signal.signal(signal.SIGINT, usual_handler)
    if status:
        raise MdmemError(f"The editor exited with status {status}, so nothing was saved.")
