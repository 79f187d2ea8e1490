"""git.exe for Wine: hands its arguments to Linux's git, which works on the same files.

Wine can start a Linux program, but cannot wait for it or give it a pipe, so both go through files.
Every path is on Z:, which is Linux's root.
"""

import _winapi
import os
import sys
import time


def on_linux(text):
    """Also for a path after `--option=`."""
    option, equals, value = text.rpartition("=")
    if value.lower() == "nul":
        return f"{option}{equals}/dev/null"
    if value[:3].lower() in ("z:\\", "z:/"):
        return option + equals + value[2:].replace("\\", "/")
    return text


def quoted(word):
    return "'" + word.replace("'", "'\\''") + "'"


def main():
    job = os.path.join(os.environ["TEMP"], os.urandom(8).hex())
    names = (name for name in os.environ if name == "HOME" or name.startswith("GIT_"))
    words = [*(f"{name}={os.environ[name]}" for name in names), "git", *sys.argv[1:]]
    folder, files = quoted(on_linux(os.getcwd())), quoted(on_linux(job))
    script = (
        f"export PATH=/usr/bin:/bin; cd {folder} && "
        f"env {' '.join(quoted(on_linux(word)) for word in words)} "
        f"<{files}.in >{files}.1 2>{files}.2; echo $? >{files}.tmp; mv {files}.tmp {files}.status"
    )
    with open(f"{job}.in", "wb") as file:
        file.write(sys.stdin.buffer.read() if sys.stdin and not sys.stdin.isatty() else b"")
    with open(f"{job}.sh", "wb") as file:
        file.write(os.fsencode(script))
    line = f'sh "{on_linux(job)}.sh"'
    _winapi.CreateProcess("Z:\\bin\\sh", line, None, None, False, 0, None, None, None)
    deadline = time.monotonic() + 120
    while not os.path.exists(f"{job}.status") and time.monotonic() < deadline:
        time.sleep(0.005)
    for suffix, stream in (("1", sys.stdout), ("2", sys.stderr)):
        with open(f"{job}.{suffix}", "rb") as file:
            stream.buffer.write(file.read())
            stream.flush()
    with open(f"{job}.status", "rb") as file:
        status = int(file.read())
    for suffix in ("in", "sh", "1", "2", "status"):
        os.unlink(f"{job}.{suffix}")
    os._exit(status)
