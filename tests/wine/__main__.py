"""Runs the tests as Windows programs, under Wine. See docs/contributing.md."""

import argparse
import io
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
PYTHON = "3.14"
PROGRAMS = {
    "wine": "Debian's wine and wine64",
    "x86_64-w64-mingw32-ld": "Debian's binutils-mingw-w64-x86-64",
    "micromamba": "micromamba",
}
# pip reads markers for the system that it runs on, so what only Windows needs is named here.
PACKAGES = ["pywin32", "colorama", "tzdata", "pytest", "hypothesis", "psutil", "playwright"]
SITE = """import _frozen_importlib_external as imports, _winapi, os
del _winapi.CopyFile2
# Wine takes TEMP from its registry, and the stand-in for git needs every path to be on Z:.
if scratch := os.environ.pop("WINE_SCRATCH", ""):
    os.environ.update(TEMP=scratch, TMP=scratch)
# `import` asks for the same stats again and again, which is a quarter of a command's time here.
if "PYTHONPATH" not in os.environ:  # where a test may change modules
    stats = {}
    imports._path_stat = lambda path: stats.get(path) or stats.setdefault(path, os.stat(path))
"""
SHORT_CUT = "\nrun = __import__('git_stand_in').shortened(run)\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--folder", type=Path, default=REPOSITORY / "build/wine")
    parser.add_argument("--python", action="store_true", help="run python.exe, and not pytest")
    options, arguments = parser.parse_known_args()
    for program, package in PROGRAMS.items():
        if not shutil.which(program):
            sys.exit(f"There is no {program} on PATH. Install {package}.")
    folder = options.folder.resolve()
    # Outside the repository, since some tests need a folder that is in none.
    with tempfile.TemporaryDirectory(prefix="mdmem-wine-") as scratch:
        wine = Wine(folder, Path(scratch))
        if not (folder / "ready").exists():
            build(wine, folder)
        link_source(folder)
        python = folder / "venv/Scripts/python.exe"
        if options.python:  # PYTHONPATH turns off SITE's cache, which would flatter a benchmark
            return wine.run(python, *arguments, PYTHONPATH=on_windows(REPOSITORY))
        # The tests write their files as UTF-8. The processes that they start keep the code page.
        return wine.run(python, "-X", "utf8", "-m", "pytest", "-p", "no:cacheprovider", *arguments)


class Wine:
    def __init__(self, folder, scratch):
        (folder / "home").mkdir(parents=True, exist_ok=True)
        self._environment = {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "HOME": str(folder / "home"),
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            # With winedevice.exe, each `stat` waits for that process to describe the drive.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe,winedevice.exe=",
            "WINEPATH": f"{on_windows(folder / 'venv/Scripts')};{on_windows(folder / 'git')}",
            "WINE_SCRATCH": on_windows(scratch),
        }

    def run(self, *command, **variables):
        """Through pipes: Windows's Python cannot start on a Linux file."""
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as relay:
            streams = {"input": b"", "stdout": relay.stdin, "stderr": relay.stdin}
            options = {"cwd": REPOSITORY, "env": self._environment | variables}
            try:
                return subprocess.run(["wine", *map(str, command)], **options, **streams).returncode
            finally:
                # A process whose parent ended while starting it waits for ever, and holds the pipe.
                subprocess.run(["wineserver", "--kill"], env=self._environment)

    def run_quietly(self, *command):
        nowhere = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run(["wine", *command], env=self._environment, check=True, **nowhere)


def build(wine, folder):
    python, packages = folder / "python", folder / "venv/Lib/site-packages"
    if not (python / "python.exe").exists():
        channel = ["--platform", "win-64", "-c", "conda-forge"]
        run("micromamba", "create", "-qy", "-p", python, *channel, f"python={PYTHON}", "pip")
    wine.run_quietly("winecfg", "-v", "win10")
    fill_gaps_of_wine(folder)
    if wine.run(python / "python.exe", "-m", "venv", "--without-pip", on_windows(folder / "venv")):
        sys.exit("Windows's Python does not run under this Wine.")
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    platform = ["--platform", "win_amd64", "--python-version", PYTHON, "--only-binary", ":all:"]
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-compile", "--target", packages]
    run(*pip, *platform, *project["dependencies"], *PACKAGES)
    # Here and not in SITE, which would import it into every process.
    source = (module := python / "Lib/subprocess.py").read_text()
    module.unlink()  # it is a hard link to micromamba's cache
    module.write_text(source + SHORT_CUT)
    (folder / "ready").touch()


def fill_gaps_of_wine(folder):
    """Wine 8 has no VariantToString, CopyFile2 or ProcessPrng."""
    (folder / "python/DLLs/_wmi.pyd").unlink(missing_ok=True)
    (folder / "python/Lib/sitecustomize.py").write_text(SITE)
    exports, code = folder / "random.def", folder / "random.o"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    library = folder / "prefix/drive_c/windows/system32/bcryptprimitives.dll"
    run("x86_64-w64-mingw32-as", os.devnull, "-o", code)
    run("x86_64-w64-mingw32-ld", "--shared", "--entry", "0", code, exports, "-o", library)


def link_source(folder):
    """An editable install of this checkout, and the stand-in for git."""
    scripts = folder / "venv/Scripts"
    (folder / "venv/Lib/site-packages/mdmem.pth").write_text(on_windows(REPOSITORY))
    mdmem = "from mdmem.cli.main import run\nrun()\n"
    git = "from git_stand_in import main\nmain()\n"
    shutil.copy2(Path(__file__).with_name("git.py"), folder / "python/Lib/git_stand_in.py")
    programs = {
        scripts / "mdmem": (f'"{on_windows(scripts)}\\python.exe"', mdmem),
        folder / "git/git": (f'"{on_windows(folder)}\\python\\python.exe" -I -S', git),
    }
    # As pip makes a program: its launcher, the interpreter's line, and a zip file.
    launcher = (folder / "python/Lib/site-packages/pip/_vendor/distlib/t64.exe").read_bytes()
    for path, (interpreter, source) in programs.items():
        with zipfile.ZipFile(archive := io.BytesIO(), "w") as zipped:
            zipped.writestr(zipfile.ZipInfo("__main__.py"), source)
        program = launcher + f"#!{interpreter}\n".encode() + archive.getvalue()
        path.parent.mkdir(exist_ok=True)
        path.with_suffix(".exe").write_bytes(program)


def on_windows(path):
    return "Z:" + str(path).replace("/", "\\")


def run(*command):
    subprocess.run(list(map(str, command)), check=True)


if __name__ == "__main__":
    sys.exit(main())
