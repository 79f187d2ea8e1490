"""Many writers, readers and a branch-switching git on one store. Each role runs as a process."""

import json
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

from mdmem import Store
from tests.support import REPOSITORY, Project

ENDING = "and that is the whole of it."
WRITERS = 8


def write(project, name, count):
    """Prints what the store must hold: every call that returned is an acknowledged write."""
    rng = random.Random(name)
    mine, last = {}, None
    for step in range(int(count)):
        action = rng.choice(["add", "add", "set", "share", "forget"]) if mine else "add"
        with project.open() as store:
            if action == "add":
                scope = rng.choice(["team", "local"])
                mine[store.add(f"Crowd {name} step {step} {ENDING}", scope=scope).id] = 0.5
            elif action == "set":
                id = rng.choice(list(mine))
                mine[id] = store.set(id, importance=rng.randint(0, 100) / 100).importance
            elif action == "share":
                last = store.set("shared", **{name: step}).extra[name]
            else:
                del mine[store.forget(rng.choice(list(mine))).id]
    print(json.dumps({"mine": mine, "last": last}))


def read(project, watch):
    reads = 0
    with project.open(watch=watch == "watch") as store:
        while not reads or not (project.root / ".git" / "enough").exists():
            memories = [*store.list(), *(hit.memory for hit in store.search("crowd whole"))]
            assert all(m.text.endswith(ENDING) and not m.problems for m in memories), memories
            reads += 1
    print(reads)


def read_by_command(project):
    reads = 0
    while not reads or not (project.root / ".git" / "enough").exists():
        done = project.run("search", "crowd", "--json")
        assert not done.stderr, done.stderr
        assert all(hit["text"].endswith(ENDING) for hit in json.loads(done.stdout))
        reads += 1
    print(reads)


def switch(project):
    switches = 0
    while not switches or not (project.root / ".git" / "enough").exists():
        for branch in ("topic", "main"):
            project.git("switch", "-q", branch)
            switches += 1
    print(switches)


def run_crowd(project, writes):
    for branch in ("main", "topic"):
        project.git("checkout", "-qB", branch)
        for number in range(20):
            project.write(f"tracked/{number}", f"Crowd on {branch} {ENDING}", tags=branch)
        project.write(f"{branch}/only", f"Crowd only here {ENDING}")
        project.commit()
    project.write("shared", f"Crowd shared {ENDING}")
    project.run("watch", "start")

    def start(*arguments):
        command = [sys.executable, "-m", __name__, project.root, *map(str, arguments)]
        return subprocess.Popen(command, cwd=REPOSITORY, stdout=subprocess.PIPE)

    names = [f"writer{number}" for number in range(WRITERS)]
    others = [
        start("read", "watch"),
        start("read", "stats"),
        start("read_by_command"),
        start("switch"),
    ]
    try:
        writers = [start("write", name, writes // WRITERS) for name in names]
        reports = [writer.communicate()[0] for writer in writers]
    finally:
        (project.root / ".git" / "enough").touch()
        counts = [other.communicate()[0] for other in others]
        project.run("watch", "stop")
    assert [process.returncode for process in [*writers, *others]] == [0] * (WRITERS + 4)

    acknowledged = dict(zip(names, map(json.loads, reports), strict=True))
    store = Store(project.folder)
    held = {m.id: m.importance for m in store.list() if m.id.startswith("crowd-writer")}
    assert held == {id: n for each in acknowledged.values() for id, n in each["mine"].items()}
    shared = {name: each["last"] for name, each in acknowledged.items() if each["last"]}
    assert store.get("shared").extra == shared
    return Counter(writes=writes, reads=sum(map(int, counts[:3])), switches=int(counts[3]))


if __name__ == "__main__":
    root, role, *arguments = sys.argv[1:]
    globals()[role](Project(Path(root)), *arguments)
