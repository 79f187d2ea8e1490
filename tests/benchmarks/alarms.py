"""Replays a repository's commits through `diff`, runs `verify` at the end, and scores the alarms.

    python -m tests.benchmarks.alarms REPOSITORY START END [SOURCE...] [--dir STORE] [--only NAME]

The notes are a store that the repository has, or sources as in `stores.sources`: '**/AGENTS.md'
docs/solutions. Each first-parent commit is judged against the notes as they were just before it.
The work is done in a clone. Each alarm is printed as a line of JSON, whose `true` comes from
labels/alarms.jsonl. Where that is null, read the alarm and add its label there.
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

LABELS = Path(__file__).parent / "labels/alarms.jsonl"


def git(*arguments, input=""):
    command = ["git", "-c", "core.quotePath=false", *arguments]
    done = subprocess.run(command, input=input, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def stand_in_for_absent_files(end):
    """A copy of a repository may leave out its largest files. They are read as empty."""
    [empty] = git("hash-object", "-w", "--stdin")
    for line in git("rev-list", "--objects", "--missing=print", end):
        if line.startswith("?"):
            git("update-ref", f"refs/replace/{line[1:]}", empty)


def verdict(alarm):
    """A true label has a name that is stale. A false one has all the names that were read."""
    names = {each["name"] for each in alarm["evidence"]}
    for label in map(json.loads, LABELS.read_text(encoding="utf-8").splitlines()):
        if all(label[key] == alarm[key] for key in ("command", "commit", "memory")):
            is_covered = names & {*label["names"]} if label["true"] else names <= {*label["names"]}
            return label["true"] if is_covered else None
    return None


def judged(command, commit, memory, evidence):
    alarm = {"command": command, "commit": commit[:9], "memory": memory.id, "evidence": evidence}
    alarm["true"] = verdict(alarm)
    print(json.dumps(alarm, ensure_ascii=False), flush=True)
    return alarm["true"]


def share(verdicts):
    return f"{verdicts.count(True)} true of {len(verdicts)}, {verdicts.count(None)} with no label"


def replay_diff(store, commits, notes):
    counts, verdicts = [], []
    globs = [f":(glob){each}{inside}" for each in notes for inside in ("", "/**")]
    for commit in commits:
        git("checkout", "-qf", "--detach", commit)
        options = ("--name-only", "--no-renames", "--diff-filter=d")  # a deleted note stays so
        if edited := git("diff", *options, "HEAD^", "HEAD", "--", *globs):
            git("--literal-pathspecs", "restore", "--source=HEAD^", "-SW", "--", *edited)
        alarms = store.diff("HEAD^").endangered
        counts.append(len(alarms))
        verdicts += (judged("diff", commit, a.memory, a.to_json()["causes"]) for a in alarms)
    top = statistics.quantiles(counts, n=10, method="inclusive")[-1]
    print(
        f"diff: {share(verdicts)}, in {len(counts)} commits; median "
        f"{statistics.median(counts):g}, 90th percentile {top:g}, most {max(counts)}",
        file=sys.stderr,
    )


def replay_verify(store, commit):
    git("checkout", "-qf", "--detach", commit)
    stale, notes = store.verify()
    verdicts = [judged("verify", commit, each.memory, each.to_json()["missing"]) for each in stale]
    checked = len(store.list()) + len(store.sources())
    print(f"verify: {share(verdicts)}, in {checked} memories", *notes, sep="\n", file=sys.stderr)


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
            stand_in_for_absent_files(args.end)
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
