"""The hook's time for a prompt and for shell calls: `python -m tests.benchmarks.hooks STORE`.

It runs whole processes against a watcher, on a copy of the store, each in a new conversation.
Names after the store, such as `prompt`, choose among the payloads.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time

import psutil

from mdmem.watch.fault_log import recent_faults
from tests.support import IS_WINDOWS, MDMEM, Project

if not IS_WINDOWS:  # which does not count the CPU time of children
    import resource

ROUNDS = 30
MEGABYTE = "".join(f"compiled module {number:06} in a moment\n" for number in range(30_000))
FAILURE = "TypeError: Cannot read properties of undefined (reading 'length')"


def shell(event, command, **result):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    return {"hook_event_name": event, **call, **result}


def passing(command, output):
    return shell("PostToolUse", command, tool_response={"stdout": output, "interrupted": False})


PAYLOADS = {
    "prompt": {
        "hook_event_name": "UserPromptSubmit",
        "prompt": "The reader loses its scroll position after a sync. Find out why.",
    },
    "opening": {"hook_event_name": "SessionStart", "source": "startup"},
    # None of these three is held on the measured store.
    "before a look": shell("PreToolUse", "git status"),
    "before a build": shell("PreToolUse", "cargo build 2>&1 | tail -5"),
    "before a write": {
        "hook_event_name": "PreToolUse",
        "tool_name": "Edit",
        "tool_input": {"file_path": "src/cart/total.ts"},
    },
    "git status": passing("git status", "nothing to commit"),
    "passes, short": passing("pnpm build", "compiled"),
    "fails, short": shell("PostToolUseFailure", "pnpm build", error=FAILURE),
    "passes, 1 MB": passing("pnpm build", MEGABYTE),
    "fails, 1 MB": shell("PostToolUseFailure", "pnpm build", error=MEGABYTE + FAILURE),
}


def measure(project, names):
    watcher = psutil.Process(project.json("watch", "status")["pid"])

    def clocks():
        hooks = [0] if IS_WINDOWS else resource.getrusage(resource.RUSAGE_CHILDREN)[:2]
        return time.perf_counter(), sum(hooks), sum(watcher.cpu_times()[:2])

    spent = {name: [] for name in ("bare Python", *names)}
    for round in range(1 + ROUNDS):
        for name in spent:
            command = [*MDMEM, "hook"] if name in PAYLOADS else [sys.executable, "-c", "pass"]
            ids = {"session_id": f"{name} {round}", "cwd": str(project.root)}
            sent = json.dumps(PAYLOADS.get(name, {}) | ids).encode()
            before = clocks()
            subprocess.run(command, input=sent, capture_output=True, check=True)
            spent[name].append([end - start for start, end in zip(before, clocks(), strict=True)])
    means = {
        name: [statistics.mean(each) * 1000 for each in zip(*rounds, strict=True)]
        for name, (_warm_up, *rounds) in spent.items()
    }
    bare_wall, bare_cpu, _ = means["bare Python"]
    for name, (wall, hook, served) in means.items():
        slowest = max(each[0] for each in spent[name][1:]) * 1000
        line = f"{name:14} wall {wall:4.0f} ms, {wall / bare_wall:.1f}x, slowest {slowest:4.0f} ms"
        if bare_cpu:
            ratio = (hook + served) / bare_cpu
            line += f"; CPU: hook {hook:3.0f} ms, watcher {served:3.0f} ms, {ratio:.1f}x"
        print(line)
    answered = project.json("watch", "status")["requests"]
    print(f"The watcher got {answered} of {(1 + ROUNDS) * len(names)} calls.")
    print("Faults:", recent_faults(str(project.folder)) or "none")


def main(store, *names):
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(MDMEM_HOME=f"{folder}/home", MDMEM_RUNTIME_DIR=f"{folder}/run")
        project = Project.create(f"{folder}/project")
        shutil.copytree(store, project.folder, dirs_exist_ok=True)
        project.run("watch", "start")
        try:
            measure(project, names or PAYLOADS)
        finally:
            project.run("watch", "stop")


if __name__ == "__main__":
    main(*sys.argv[1:])
