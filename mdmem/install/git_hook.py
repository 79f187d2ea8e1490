"""Adds `mdmem check` to git's pre-commit hook, and takes exactly that out again.

The lines go right under a shell script's first, where no `exit` or `exec` can skip them. Any other
hook is set aside whole, and a small script runs it after the check.
"""

import os
import re
import shlex
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from mdmem.code.git import Git, GitError
from mdmem.files.errors import InvalidInputError
from mdmem.files.locations import Locations
from mdmem.files.scanning import is_inside
from mdmem.files.writing import explained, write_atomically

_HOOK = "pre-commit"
_ASIDE = ".before-mdmem"
_SHELL = re.compile(rb"#![^\n]*[/ ](?:a|ba|da|k|z)?sh(?:\s|$)")
_OWN = b"#!/bin/sh\n# Made by `mdmem install git`.\n"
_OWN_WITH_FOLDER = b"#!/bin/sh\n# Made, with its folder, by `mdmem install git`.\n"
_WRAPPER = f"""#!/bin/sh
# Made by `mdmem install git`. `mdmem uninstall git` puts the earlier hook back.
earlier="$(cd "$(dirname "$0")" && pwd -P){_ASIDE}/{_HOOK}"
if [ -x "$earlier" ]; then exec "$earlier" "$@"; fi
""".encode()


def install(locations: Locations, *, dry_run: bool) -> list[str]:
    """Says what it changed. Doing it again changes nothing."""
    hook, is_sourced = _find_hook(locations)
    with explained(f"change {hook}"):
        script = _script(hook, is_sourced)
        if script is not None and _without_block(script, locations) != script:
            return []
        done = []
        if script is None and os.path.lexists(hook):
            script = _WRAPPER
            done.append(f"Moved the earlier hook to {_aside(hook)}, where it still runs")
            _refuse_second_aside(hook)
            if not dry_run:
                _set_aside(hook)
        elif script is None:
            script = _OWN if hook.parent.exists() else _OWN_WITH_FOLDER
        if not dry_run:
            _save(hook, _with_block(script, locations))
    idle = "" if shutil.which("mdmem") else ", which skips it until mdmem is on your PATH"
    return [*done, f"Added `mdmem check` to {hook}{idle}"]


def uninstall(locations: Locations, *, dry_run: bool) -> list[str]:
    hook, is_sourced = _find_hook(locations)
    with explained(f"change {hook}"):
        script = _script(hook, is_sourced)
        if script is None or (rest := _without_block(script, locations)) == script:
            return []
        is_restored = rest == _WRAPPER and os.path.lexists(_aside(hook))
        if is_restored and not dry_run:
            _put_back(hook)
        elif not dry_run:
            _save_or_delete(hook, rest)
    restored = ["Put the earlier hook back"] if is_restored else []
    return [f"Removed `mdmem check` from {hook}", *restored]


def is_installed(locations: Locations) -> bool:
    with suppress(GitError, InvalidInputError, OSError):
        script = _script(*_find_hook(locations))
        return script is not None and _without_block(script, locations) != script
    return False


def _find_hook(locations: Locations) -> tuple[Path, bool]:
    """The file, and whether husky hands it to a shell, so that it need not be executable."""
    git = Git.of(locations)
    root = git.checkout.root
    folder = Path(os.path.abspath(root / git.line("rev-parse", "--git-path", "hooks")))
    # Husky 9 rewrites .husky/_ on every install, and runs the user's scripts one folder up.
    is_husky = folder.name == "_" and (folder.parent.name == ".husky" or (folder / "h").is_file())
    folder = folder.parent if is_husky else folder
    is_cloned = folder.is_relative_to(root) and not folder.is_relative_to(git.checkout.common_dir)
    if is_cloned and not is_inside(folder, root):
        raise InvalidInputError(f"{folder} is a link out of the project. Change core.hooksPath.")
    if folder.exists() and not folder.is_dir():
        raise InvalidInputError(f"Hooks are off, as {folder} is no folder. Change core.hooksPath.")
    return folder.resolve() / _HOOK, is_husky


def _script(hook: Path, is_sourced: bool) -> bytes | None:
    """The hook's bytes, if it is a shell script that git runs and that can be edited in place."""
    if hook.is_symlink() or not hook.is_file():
        return None
    data = hook.read_bytes()
    is_shell = _SHELL.match(data) if data.startswith(b"#!") else b"\0" not in data
    return data if is_sourced or (is_shell and os.access(hook, os.X_OK)) else None


def _block(locations: Locations) -> bytes:
    """Hooks are shared by branches, worktrees and even repositories, not all with this store."""
    store = shlex.quote(f"./{Git.of(locations).relative(locations.team)}")
    name = ascii(store).strip("'\"")
    return os.fsencode(
        f"# mdmem: begin {name}\n"
        f"if [ -d {store} ] && command -v mdmem >/dev/null 2>&1; then\n"
        f"  mdmem check --staged --quiet --dir {store} || exit 1\n"
        "fi\n"
        "# mdmem: end"
    )


def _with_block(script: bytes, locations: Locations) -> bytes:
    if not script.startswith(b"#!"):
        return _block(locations) + b"\n" + script
    first, newline, rest = script.partition(b"\n")
    return first + b"\n" + _block(locations) + newline + rest


def _without_block(script: bytes, locations: Locations) -> bytes:
    """Found by its marks, so that a flag added by hand does not orphan it."""
    block = re.escape(_block(locations).partition(b"\n")[0]) + rb"\r?\n.*?# mdmem: end\r?"
    return re.sub(rb"\A%b\n?|\n%b" % (block, block), b"", script, count=1, flags=re.DOTALL)


def _save(hook: Path, script: bytes) -> None:
    mode = stat.S_IMODE(hook.stat().st_mode) if hook.exists() else 0o755
    hook.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(hook, script, draft=hook.with_name(f".{_HOOK}.draft"), mode=mode)
    hook.chmod(mode)


def _save_or_delete(hook: Path, script: bytes) -> None:
    if script not in (_OWN, _OWN_WITH_FOLDER, _WRAPPER):
        _save(hook, script)
        return
    hook.unlink()
    if script == _OWN_WITH_FOLDER:
        with suppress(OSError):
            hook.parent.rmdir()


def _aside(hook: Path) -> Path:
    """In a twin of its folder, since a hook may go by its own name or by relative paths."""
    return hook.parent.with_name(hook.parent.name + _ASIDE) / _HOOK


def _refuse_second_aside(hook: Path) -> None:
    if os.path.lexists(folder := _aside(hook).parent):
        raise InvalidInputError(
            f"{folder} is in the way. Move it, or delete it if it is not needed."
        )


def _set_aside(hook: Path) -> None:
    aside = _aside(hook)
    aside.parent.mkdir()
    for neighbour in hook.parent.iterdir():
        if neighbour != hook and neighbour.suffix != ".sample":
            with suppress(OSError):
                aside.with_name(neighbour.name).symlink_to(Path("..", *neighbour.parts[-2:]))
    hook.rename(aside)


def _put_back(hook: Path) -> None:
    aside = _aside(hook)
    aside.replace(hook)
    for link in filter(Path.is_symlink, list(aside.parent.iterdir())):
        link.unlink()
    with suppress(OSError):
        aside.parent.rmdir()
