"""The file that a host, a shell or an editor means by a path or a URI.

Every hook imports this, so it imports next to nothing.
"""

import os

_IS_WINDOWS = os.name == "nt"
_LONGEST_PATH = 4096


def local_path(typed: str, cwd: str = "") -> str:
    """Absolute, and spelled as the disk has it. Links are not followed."""
    path = os.path.expanduser(windows_path(typed) if _IS_WINDOWS else typed)
    path = os.path.abspath(os.path.join(cwd, path))
    return _as_on_disk(path, cwd) if len(path) < _LONGEST_PATH else path


def path_of(uri: str, *, windows: bool = _IS_WINDOWS) -> str | None:
    """None if it is no file's URI. VS Code writes a drive as `/c%3A/`."""
    import re
    from urllib.parse import unquote

    if not (parts := re.match("file:(?://([^/]*))?([^?#]*)", uri)):
        return None
    host, path = parts[1] or "", unquote(parts[2], errors="surrogateescape")
    is_local = host in ("", "localhost")
    if "\0" in path or not (is_local or windows):
        return None
    if not windows:
        return path
    return windows_path(path if is_local else f"//{unquote(host)}{path}")


def relative_path(path: str | os.PathLike[str], start: str | os.PathLike[str] = ".") -> str:
    """With forward slashes. Whole if it is on another drive, to which no relative path leads."""
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:
        return os.fspath(path)


def windows_path(typed: str) -> str:
    r"""Git Bash writes /c/src, Cursor /c:/src, and programs in Rust \\?\C:\src."""
    path = typed.replace("/", "\\")
    if path.startswith("\\\\?\\"):
        return "\\" + path[7:] if path[4:8].upper() == "UNC\\" else path[4:]
    drive, _, rest = path.removeprefix("\\cygdrive")[1:].partition("\\")
    letter = drive.removesuffix(":")
    if typed.startswith("/") and len(letter) == 1 and letter.isascii() and letter.isalpha():
        return f"{drive[0]}:\\{rest}"
    return path


def _as_on_disk(path: str, known: str) -> str:
    """Windows and macOS open src/cart.py as SRC/Cart.py too, but globs and git do not match it."""
    names = []
    while path != known and os.path.dirname(path) != path:
        path, name = os.path.split(path)
        names.append(name)
    path = path[:1].upper() + path[1:] if path[1:2] == ":" else path
    for name in reversed(names):
        if os.path.lexists(os.path.join(path, name.swapcase())):
            name = _listed_name(path, name)
        path = os.path.join(path, name)
    return path


def _listed_name(folder: str, name: str) -> str:
    try:
        listed = os.listdir(folder)
    except OSError:
        return name
    if name in listed or not os.path.lexists(os.path.join(folder, name)):
        return name
    from mdmem.text.scripts import composed

    return next((each for each in listed if composed(each).lower() == composed(name).lower()), name)
