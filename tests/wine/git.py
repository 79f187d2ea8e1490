"""git.exe for Wine: hands its arguments to Linux's git, which works on the same files.

Wine can start a Linux program, but cannot give it a pipe, so its streams go through files.
Every path is on Z:, which is Linux's root.
"""

import os
import sys


def on_linux(text):
    """Also for a path after `--option=`."""
    option, equals, value = text.rpartition("=")
    if value.lower() == "nul":
        return f"{option}{equals}/dev/null"
    if value[:3].lower() in ("z:\\", "z:/"):
        return option + equals + value[2:].replace("\\", "/")
    return "file://" + text[10:] if text.lower().startswith("file:///z:") else text


def quoted(word):
    return "'" + word.replace("'", "'\\''") + "'"


def run(arguments, folder, environment, given):
    """Git's exit status, output and errors."""
    job = os.path.join(os.environ["TEMP"], os.urandom(8).hex())
    names = (name for name in environment if name.startswith(("HOME", "GIT_", "LC_")))
    variables = ["PATH=/usr/bin:/bin", *(f"{name}={environment[name]}" for name in names)]
    words = ["-i", *variables, "git", *arguments]
    files = quoted(on_linux(job))
    script = (
        f"export PATH=/usr/bin:/bin; cd {quoted(on_linux(os.path.abspath(folder)))} && "
        f"env {' '.join(quoted(on_linux(str(word))) for word in words)} "
        f"<{files}.in >{files}.1 2>{files}.2; echo $? >{files}.status"
    )
    for suffix, content in (("in", given), ("sh", os.fsencode(script))):
        with open(f"{job}.{suffix}", "wb") as file:
            file.write(content)
    # Not CreateProcess, which leaks a handle for each Linux program, until Wine can open no file.
    import ctypes

    command = (ctypes.c_char_p * 3)(b"/bin/sh", os.fsencode(f"{on_linux(job)}.sh"), None)
    ctypes.windll.ntdll["__wine_unix_spawnvp"](command, True)
    results = []
    for suffix in ("status", "1", "2", "in", "sh"):
        with open(f"{job}.{suffix}", "rb") as file:
            results.append(file.read())
        os.unlink(f"{job}.{suffix}")
    return int(results[0]), results[1], results[2]


def shortened(real_run):
    """For `subprocess.run`. Starting git.exe takes Wine 20 times as long as git's own work."""

    def run_git_here(command, **options):
        is_git = isinstance(command, list) and os.path.basename(command[0]) in ("git", "git.exe")
        if not (is_git and options.get("capture_output")) or options.get("timeout") == 0:
            return real_run(command, **options)
        if len(" ".join(map(str, command))) > 32_767:
            raise OSError(None, "The filename or extension is too long", None, 206)  # as Windows
        given, environment = options.get("input") or b"", options.get("env") or os.environ
        given = given.encode() if isinstance(given, str) else given
        status, *outputs = run(command[1:], options.get("cwd") or ".", environment, given)
        if options.get("encoding") or options.get("text"):
            outputs = [output.decode() for output in outputs]
        done = sys.modules["subprocess"].CompletedProcess(command, status, *outputs)
        if options.get("check"):
            done.check_returncode()
        return done

    return run_git_here


def main():
    given = sys.stdin.buffer.read() if sys.stdin and not sys.stdin.isatty() else b""
    status, *outputs = run(sys.argv[1:], ".", os.environ, given)
    for stream, output in zip((sys.stdout, sys.stderr), outputs, strict=True):
        stream.buffer.write(output)
        stream.flush()
    os._exit(status)
