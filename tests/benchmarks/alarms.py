"""Replays a repository's commits through `diff`, runs `verify` at the end, and prints each alarm.

    python -m tests.benchmarks.alarms REPOSITORY START END NOTES... [--store FOLDER] [--only NAME]

NOTES are the project's Markdown files, as globs from its root in which * also matches a slash:
'docs/solutions/*' '*AGENTS.md'. Instruction files are cut at their headings; any other file is one
memory. In a clone, the first-parent history is rebuilt with a store that follows the notes, and
each commit is judged against the notes as they were just before it.

Each alarm is a line of JSON, to be read and labelled. Counts go to stderr.
"""

import argparse
import contextlib
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

from mdmem import Store

INSTRUCTIONS = ("*AGENTS.md", "*CLAUDE.md", "*GEMINI.md", "*.claude/rules/*")
CHANGE = re.compile(r"^:\d+ (\d+) \w+ (\w+) \w\t(.*)", re.MULTILINE)
FENCE_OR_HEADING = re.compile(r"^```[\s\S]*?^```|^#{1,3} (.*)", re.MULTILINE)


def git(*arguments, input=b""):
    return subprocess.run(["git", *arguments], input=input, capture_output=True, check=True).stdout


def matches(path, globs):
    return any(fnmatchcase(path, glob) for glob in globs)


def memories_in(path, text):
    """Their texts, by file name. A nested instruction file is about its own folder."""
    name = re.sub(r"[^\w/-]", "", path.removesuffix(".md"))
    if not matches(path, INSTRUCTIONS):
        return {f"{name}.md": text}
    folder = os.path.dirname(path)
    header = f"---\npaths: [{folder}/]\n---\n\n" if folder[:1] not in ("", ".") else ""
    headings = [match for match in FENCE_OR_HEADING.finditer(text) if match[1]]
    found = {}
    for heading, after in zip(headings, [*headings[1:], None], strict=False):
        section = text[heading.start() : after.start() if after else None].strip()
        if "\n" in section:
            file = f"{name}/" + "-".join(re.findall(r"\w+", heading[1].lower()))[:60]
            while f"{file}.md" in found:
                file += "-again"
            found[f"{file}.md"] = f"{header}{section}\n"
    return found


def first_parents(end, globs):
    """From the first commit with notes: each one's id, dates and changed files."""
    log = ("-c", "core.quotePath=false", "log", "--first-parent", "--reverse")
    first = git(*log, "--format=%H", end, "--", *globs).split()[0].decode()
    options = ("--format=%x00%H %at %ct", "--raw", "--no-renames", "--no-abbrev")
    entries = git(*log, *options, end, "--not", f"{first}^@").decode().split("\0")[1:]
    rows = [(*entry.split()[:3], CHANGE.findall(entry)) for entry in entries]
    tree = git("-c", "core.quotePath=false", "ls-tree", "-r", first).decode()
    rows[0][3][:] = re.findall(r"(\d+) \w+ (\w+)\t(.*)", tree)
    return rows


def absent(blobs):
    """The id of a deleted file, and any large files that a copy of a repository leaves out."""
    found = git("cat-file", "--batch-check", input="\n".join(blobs).encode())
    return set(re.findall(r"(\w+) missing", found.decode()))


def rebuild(end, globs, store):
    """Each commit becomes one for its code and one for its notes. Gives the former, by real id."""
    commits, memories, stream = [], {}, []
    rows = first_parents(end, globs)
    gone = absent({blob for *_, changes in rows for _, blob, _ in changes})
    for commit, authored, committed, changes in rows:
        commits.append(commit)
        people = f"author R <r> {authored} +0000\ncommitter R <r> {committed} +0000"
        opening = f"commit refs/heads/replay\n%s{people}\ndata 40\n{commit}\n"
        stream.append(opening % f"mark :{len(commits)}\n")
        if len(commits) == 1:
            stream.append(f"from {commit}\nM 644 inline {store}/config.toml\ndata 0\n")
        stream += [f"D {path}\n" for _, blob, path in changes if blob in gone]
        stream += [f"M {mode} {blob} {path}\n" for mode, blob, path in changes if blob not in gone]
        notes = [c for c in changes if c[2].endswith(".md") and matches(c[2], globs)]
        stream += [opening % ""] if notes else []
        for mode, blob, path in notes:
            stream += [f"D {store}/{name}\n" for name in memories.pop(path, ())]
            if mode.startswith("100"):
                memories[path] = memories_in(path, git("cat-file", "blob", blob).decode())
            for name, text in memories.get(path, {}).items():
                stream.append(f"M 644 inline {store}/{name}\ndata {len(text.encode())}\n{text}\n")
    git("fast-import", "--quiet", "--export-marks=.git/marks", input="".join(stream).encode())
    marks = dict(line.split() for line in Path(".git/marks").read_text().splitlines())
    return {commit: marks[f":{number}"] for number, commit in enumerate(commits, 1)}


def show(command, commit, memory, evidence):
    alarm = {"command": command, "commit": commit[:9], "memory": memory.id, "evidence": evidence}
    print(json.dumps(alarm, ensure_ascii=False), flush=True)


def replay_diff(store, rebuilt):
    counts = []
    for commit, own in rebuilt.items():
        git("checkout", "-qf", "--detach", own)
        alarms = store.diff(f"{own}^").endangered
        counts.append(len(alarms))
        for each in alarms:
            show("diff", commit, each.memory, each.to_json()["causes"])
    top = statistics.quantiles(counts, n=10, method="inclusive")[-1]
    print(
        f"diff: {sum(counts)} alarms in {len(counts)} commits; median "
        f"{statistics.median(counts):g}, 90th percentile {top:g}, most {max(counts)}",
        file=sys.stderr,
    )


def replay_verify(store, end, real):
    git("checkout", "-qf", "replay")
    stale = store.verify().stale
    for memory, missing in stale:
        found = [
            each.to_json() | {"commit": real.get(each.commit, each.commit)} for each in missing
        ]
        show("verify", end, memory, found)
    print(f"verify: {len(stale)} alarms in {len(store.list())} memories", file=sys.stderr)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("repository", "start", "end"):
        parser.add_argument(name)
    parser.add_argument("notes", nargs="+")
    parser.add_argument("--store", default=".memory", help="its folder, from the root")
    parser.add_argument("--only", choices=("diff", "verify"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MDMEM_HOME"] = f"{scratch}/home"
        git("clone", "-qn", "--shared", args.repository, f"{scratch}/clone")
        with contextlib.chdir(f"{scratch}/clone"):
            rebuilt = rebuild(args.end, args.notes, args.store)
            span = git("rev-list", "--first-parent", "--reverse", f"{args.start}..{args.end}")
            git("checkout", "-qf", rebuilt[span.decode().split()[0]])
            with Store(Path(args.store).resolve()) as store:
                if args.only != "verify":
                    replay_diff(store, {id: rebuilt[id] for id in span.decode().split()})
                if args.only != "diff":
                    replay_verify(store, args.end, {own: id for id, own in rebuilt.items()})


if __name__ == "__main__":
    main()
