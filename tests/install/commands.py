"""Runs `install`, `uninstall` and `doctor` in this process, which keeps tables of cases quick."""

import io
import json
from contextlib import chdir, redirect_stderr, redirect_stdout

from mdmem.cli.main import main


def run(project, *arguments, status=0):
    """What the command prints as JSON, or with status 1 and no output, its error."""
    with (
        chdir(project.root),
        redirect_stdout(io.StringIO()) as output,
        redirect_stderr(io.StringIO()) as errors,
    ):
        returned = main([*map(str, arguments), "--json"])
    assert status in (None, returned), errors.getvalue()
    return json.loads(output.getvalue()) if output.getvalue() else errors.getvalue()


def install(project, *hosts):
    return [run(project, "install", host, "--dir", project.folder) for host in hosts][-1]


def uninstall(project, *hosts):
    return [run(project, "uninstall", host) for host in hosts][-1]


def doctor(project, *arguments):
    return run(project, "doctor", *arguments, status=None)
