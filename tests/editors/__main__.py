"""Drives real editors with the lines that docs/editors.md gives. See the end of that page."""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from tests.editors import helix, neovim, shop, vscode

EDITORS = {"neovim": neovim, "helix": helix, "vscode": vscode}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("editors", nargs="*", metavar="EDITOR", help=", ".join(EDITORS))
    parser.add_argument("--picture", type=Path, help="save a picture of VS Code here")
    parser.add_argument("--vsix", type=Path, help="use this package, and build none")
    args = parser.parse_args()
    if unknown := set(args.editors) - set(EDITORS):
        parser.error(f"there is no editor {min(unknown)}")
    with tempfile.TemporaryDirectory(prefix="mdmem-editors-") as scratch:
        if not args.vsix and "vscode" in (args.editors or EDITORS):
            args.vsix = vscode.package(Path(scratch))  # with the user's own settings for npm
        for name in args.editors or EDITORS:
            home = Path(scratch, name)
            isolate(home)
            EDITORS[name].drive(shop.create(home / "shop"), home, args)
            print(f"{name}: passed")


def isolate(home):
    """From here on, processes get a new home folder, and this checkout's mdmem."""
    home.mkdir()
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    assert shutil.which("mdmem", path=path), "install mdmem in this Python first"
    kept = {name: os.environ[name] for name in ("HELIX_RUNTIME",) if name in os.environ}
    os.environ.clear()
    os.environ.update(kept, PATH=path, HOME=str(home), LANG="C.UTF-8", TERM="xterm-256color")
    os.environ.update(MDMEM_RUNTIME_DIR=str(home / "run"), GIT_CONFIG_NOSYSTEM="1")
    (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")


if __name__ == "__main__":
    main()
