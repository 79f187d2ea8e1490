"""kill -9 of a writer and of the watcher, at random moments. The writer runs as a process."""

import itertools
import random
import re
import shutil
import subprocess
import sys
import time

from mdmem.watch import client
from tests.support import MDMEM, REPOSITORY, Project, is_free

VERSIONS = [f"{word} " * 5000 + "end." for word in ("alpha", "omega")]


def write_for_ever(project, round):
    with project.open() as store:
        store.set("big", importance=0.5)
        print("ready", flush=True)
        for step in itertools.count():
            store.update("big", text=VERSIONS[step % 2])
            added = store.add(f"Round {round} step {step} end.", scope="local")
            print(added.id, flush=True)
            store.promote(added.id)
            store.forget(added.id)
            store.restore(added.id)


def run_kills(project, rounds):
    rng = random.Random(rounds)
    project.write("big", VERSIONS[0])
    project.commit()
    acknowledged = set()
    for round in range(rounds):
        if round % 4 == 0:
            shutil.rmtree(project.folder / ".state", ignore_errors=True)
        watcher = subprocess.Popen([*MDMEM, "watch"], cwd=project.root, stdout=subprocess.DEVNULL)
        command = [sys.executable, "-m", __name__, project.root, str(round)]
        with watcher, subprocess.Popen(command, cwd=REPOSITORY, stdout=subprocess.PIPE) as writer:
            try:
                assert writer.stdout.readline().strip() == b"ready"
                for victim in rng.sample([watcher, writer], 2):
                    time.sleep(rng.uniform(0, 0.15))
                    assert victim.poll() is None
                    victim.kill()
            finally:
                watcher.kill()
                writer.kill()
            acknowledged.update(writer.stdout.read().decode().split())
        _assert_sound(project, acknowledged)
    return len(acknowledged)


def _assert_sound(project, acknowledged):
    locks = [*project.root.rglob("lock"), client.runtime_file(str(project.folder), ".lock")]
    assert all(map(is_free, locks))
    for line in project.status().splitlines():
        assert re.fullmatch(r".. \.memory/(big|round-[\w-]+)\.md", line), line
    assert project.json("search", "alpha omega", "-n", "1")[0]["text"] in VERSIONS
    with project.open() as store:
        memories = [*store.list(), *store.forgotten()]
    assert all(memory.text.endswith(" end.") and not memory.problems for memory in memories)
    assert acknowledged <= {memory.id for memory in memories}


if __name__ == "__main__":
    write_for_ever(Project(sys.argv[1]), sys.argv[2])
