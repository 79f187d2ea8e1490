"""How long an editor waits for the real language server, in a real store and in copies of it.

python -m tests.benchmarks.lsp MEMORIES [--copies 1 10] [--files 30]

MEMORIES is a folder of notes. Each copy gets names of its own, so every note of a larger store has
that many duplicates to be compared with. A git that takes two seconds to start stands first on the
server's PATH, so a keystroke that waited for it would show in the slowest time. Not for Windows.
"""

import argparse
import os
import random
import re
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import psutil

from tests.benchmarks.report import print_table
from tests.lsp.client import Editor
from tests.support import Project


def arrange(scratch, memories, copies):
    project = Project.create(scratch / "project")
    for file in memories.glob("*.md"):
        text = file.read_text(encoding="utf-8")
        for suffix in ("", *(f"-v{number}" for number in range(2, copies + 1))):
            own = re.sub(r"(?m)(\[\[[\w-]+|^name: [\w-]+)", rf"\1{suffix}", text)
            project.write_file(f".memory/{file.stem}{suffix}.md", own)
    with project.open() as store:
        store.refresh()  # as on any day but the first
    (scratch / "git").write_text(f"#!/bin/sh\nsleep 2\nexec '{shutil.which('git')}' \"$@\"\n")
    (scratch / "git").chmod(0o755)
    return project


def measure(editor, files):
    """Milliseconds from sending a change to having the answer: waited, and of the server's CPU."""
    times, server = defaultdict(list), psutil.Process(editor.process.pid)

    def timed(name, job):
        used, start = sum(server.cpu_times()[:2]), time.perf_counter()
        answer = job()
        waited = time.perf_counter() - start
        times[name].append((1000 * waited, 1000 * (sum(server.cpu_times()[:2]) - used)))
        return answer

    for path, other in zip(files, reversed(files), strict=True):
        saved = editor.text(path)
        editor.diagnostics(editor.type(path))
        for typed in (" S", " Se", " See [[nowhere]]"):
            timed("diagnostics", lambda: editor.diagnostics(editor.type(path, saved + typed)))  # noqa: B023
        for name, marked in [
            *(("link completion", f"{saved}[[{other.stem[:count]}‸") for count in (0, 3, 8)),
            ("header completion", saved.replace("---\n", "---\nim‸\n", 1)),
            ("header completion", saved.replace("---\n", "---\ntype: ‸\n", 1)),
        ]:
            if "‸" in marked:
                assert timed(name, lambda: editor.complete(path, marked))  # noqa: B023
                editor.diagnostics(path)
        editor.close(path)
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memories", type=Path)
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--files", type=int, default=30)
    args = parser.parse_args()
    names = sorted(each.name for each in args.memories.glob("*.md"))
    chosen, rows = random.Random(0).sample(names, args.files), []
    for copies in args.copies:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(MDMEM_HOME=f"{scratch}/home", MDMEM_RUNTIME_DIR=f"{scratch}/run")
            project = arrange(Path(scratch), args.memories, copies)
            slow = os.environ | {"PATH": f"{scratch}:{os.environ['PATH']}"}
            editor = Editor(project.root, env=slow)
            try:
                times = measure(editor, [project.folder / name for name in chosen])
            finally:
                editor.stop()
        for name, pairs in times.items():
            waited, used = zip(*pairs, strict=True)
            figures = statistics.median(waited), max(waited), statistics.mean(used)
            rows.append([f"{len(names) * copies:,}", name, *(f"{each:.0f}" for each in figures)])
    print_table(["memories", "", "median ms", "slowest ms", "mean CPU ms"], rows)


if __name__ == "__main__":
    main()
