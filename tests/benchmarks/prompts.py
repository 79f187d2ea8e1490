"""Lays out public prompts with our labels: python -m tests.benchmarks.prompts CLONES OUT

CLONES holds a clone, with all branches, of each repository in labels/prompts.json, named
OWNER+NAME. That file gives a commit, and the ids of the prompts that state something `clear`ly
lasting or `unsure`, all model-labelled. OUT/tuned and OUT/held-out each get a turns.jsonl.
"""

import argparse
import hashlib
import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path

from mdmem.hosts.base.prompts import human_words

ENOUGH = 300  # prompts of a project; whole conversations are drawn until there are so many
LONGEST = 1500  # characters; longer prompts are mostly pasted
LARGEST = 4 * 2**20  # of a file, so that a clone without large files gives the same
_SPECSTORY_TURN = r"(?ms)^_\*\*User[^\n]*\*\*_\n(.*?)(?=^---\s+_\*\*|^_\*\*|\Z)"
_NOT_TYPED = ("<", "#", "@agent", "Base directory for this skill", "Implement the following plan")


def git(clone, *arguments):
    return subprocess.check_output(["git", "-C", clone, *arguments])


def files(clone, commit):
    """The paths, smallest file first."""
    listed = git(clone, "ls-tree", "-rlz", commit).decode().split("\0")[:-1]
    sizes = {path: size for *_, size, path in (line.split(None, 4) for line in listed)}
    small = [path for path, size in sizes.items() if size.isdigit() and int(size) < LARGEST]
    return sorted(small, key=lambda path: int(sizes[path]))


def checkpoints(clone, commit, name):
    """That file of each conversation. A checkpoint holds all so far, so the largest is taken."""
    largest = {}
    for path in files(clone, commit):
        if path.endswith(f"/{name}"):
            about = git(clone, "show", f"{commit}:{path.removesuffix(name)}metadata.json")
            largest[json.loads(about)["session_id"]] = path
    for session, path in largest.items():
        yield session, git(clone, "show", f"{commit}:{path}")


def conversations(clone, commit):
    for session, content in checkpoints(clone, commit, "prompt.txt"):
        yield session, content.decode(errors="replace").split("\n\n---\n\n")
    for path in files(clone, commit):
        if re.fullmatch(r"\.specstory/history/[^.].*\.md", path):
            text = git(clone, "show", f"{commit}:{path}").decode(errors="replace")
            yield path, re.findall(_SPECSTORY_TURN, text.replace("\r\n", "\n"))


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:6]


def drawn(clone, commit):
    """Each prompt with its conversation. SpecStory saves a renamed conversation twice."""
    found, openings = [], set()
    by_chance = sorted(conversations(clone, commit), key=lambda each: digest(each[0]))
    for name, turns in by_chance:
        typed = [each for each in map(human_words, turns) if 0 < len(each) <= LONGEST]
        typed = [each for each in dict.fromkeys(typed) if not each.startswith(_NOT_TYPED)]
        if len(found) < ENOUGH and tuple(typed[:2]) not in openings:
            openings.add(tuple(typed[:2]))
            found += [(digest(name), text) for text in typed[: ENOUGH // 5]]
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    lines = defaultdict(list)
    projects = json.loads((Path(__file__).parent / "labels/prompts.json").read_bytes())
    for name, labels in projects.items():
        clear, unsure = labels["clear"].split(), labels["unsure"].split()
        for conversation, text in drawn(options.clones / name.replace("/", "+"), labels["commit"]):
            row = {"text": text, "repo": name, "lang": labels["lang"], "conversation": conversation}
            row |= {"durable": digest(text) in clear + unsure, "unsure": digest(text) in unsure}
            lines[labels["use"]].append(json.dumps(row) + "\n")
    for use, rows in lines.items():
        (options.out / use).mkdir(parents=True, exist_ok=True)
        (options.out / use / "turns.jsonl").write_text("".join(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
