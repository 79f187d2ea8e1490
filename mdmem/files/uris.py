"""The paths that editors and MCP clients mean by their file URIs."""

import os
import re
from urllib.parse import unquote


def path_of(uri: str, *, windows: bool = os.name == "nt") -> str | None:
    """None if it is no file's URI. VS Code writes a drive as `/c%3A/`."""
    if not (parts := re.match("file:(?://([^/]*))?([^?#]*)", uri)):
        return None
    host, path = parts[1] or "", unquote(parts[2], errors="surrogateescape")
    is_local = host in ("", "localhost")
    if "\0" in path or not (is_local or windows):
        return None
    if not windows:
        return path
    path = re.sub("^/(?=[A-Za-z]:)", "", path) if is_local else f"//{unquote(host)}{path}"
    return path.replace("/", "\\")
