"""Replays a repository's commits through `diff`, runs `verify` at the end, and prints each alarm.

    python -m tests.benchmarks.alarms REPOSITORY START END [SOURCE...] [--dir STORE] [--only NAME]

The notes are a store that the repository has, or sources as in `stores.sources`: '**/AGENTS.md'
docs/solutions. Each first-parent commit is judged against the notes as they were just before it.
The work is done in a clone. An alarm is a line of JSON, to be read and labelled.
"""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from mdmem import Store


def git(*arguments, input=""):
    command = ["git", "-c", "core.quotePath=false", *arguments]
    done = subprocess.run(command, input=input, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def stand_in_for_absent_files(commits):
    """A copy of a repository may leave out its largest files. They are read as empty."""
    [empty] = git("hash-object", "-w", "--stdin")
    for line in git("rev-list", "--objects", "--missing=print", "--no-walk", *commits):
        if line.startswith("?"):
            git("update-ref", f"refs/replace/{line[1:]}", empty)


def show(command, commit, memory, evidence):
    alarm = {"command": command, "commit": commit[:9], "memory": memory.id, "evidence": evidence}
    print(json.dumps(alarm, ensure_ascii=False), flush=True)


def replay_diff(store, commits, notes):
    counts = []
    globs = [f":(glob){each}{inside}" for each in notes for inside in ("", "/**")]
    for commit in commits:
        git("checkout", "-qf", "--detach", commit)
        options = ("--name-only", "--no-renames", "--diff-filter=d")  # a deleted note stays so
        if edited := git("diff", *options, "HEAD^", "HEAD", "--", *globs):
            git("--literal-pathspecs", "restore", "--source=HEAD^", "-SW", "--", *edited)
        alarms = store.diff("HEAD^").endangered
        counts.append(len(alarms))
        for each in alarms:
            show("diff", commit, each.memory, each.to_json()["causes"])
    top = statistics.quantiles(counts, n=10, method="inclusive")[-1]
    print(
        f"diff: {sum(counts)} alarms in {len(counts)} commits; median "
        f"{statistics.median(counts):g}, 90th percentile {top:g}, most {max(counts)}",
        file=sys.stderr,
    )


def replay_verify(store, commit):
    git("checkout", "-qf", "--detach", commit)
    stale, notes = store.verify()
    for each in stale:
        show("verify", commit, each.memory, each.to_json()["missing"])
    checked = len(store.list()) + len(store.sources())
    print(f"verify: {len(stale)} alarms in {checked} memories", *notes, sep="\n", file=sys.stderr)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("repository", "start", "end"):
        parser.add_argument(name)
    parser.add_argument("sources", nargs="*")
    parser.add_argument("--dir", help="a store that the repository has")
    parser.add_argument("--only", choices=("diff", "verify"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MDMEM_HOME"] = f"{scratch}/home"
        git("clone", "-qn", "--shared", args.repository, f"{scratch}/clone")
        with contextlib.chdir(f"{scratch}/clone"):
            commits = git("rev-list", "--first-parent", "--reverse", f"{args.start}..{args.end}")
            stand_in_for_absent_files([args.start, *commits])
            git("checkout", "-qf", "--detach", args.start)
            folder = Path(args.dir or ".memory").resolve()
            folder.mkdir(exist_ok=True)
            (folder / "config.toml").write_text(f"[stores]\nsources = {json.dumps(args.sources)}\n")
            with Store(folder) as store:
                if args.only != "verify":
                    replay_diff(store, commits, [*args.sources, *filter(None, [args.dir])])
                if args.only != "diff":
                    replay_verify(store, commits[-1])


if __name__ == "__main__":
    main()
