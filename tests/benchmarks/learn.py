"""Quality of `learn`: python -m tests.benchmarks.learn FOLDER [REPOSITORY] [--show]

The folder holds real prompts in turns.jsonl: {text, repo, conversation, durable, unsure}. Or it is
a clone, with all branches, of a REPOSITORY in labels/learn.json. That file gives a
commit of the branch entire/checkpoints/v1, and the ids of the items that are `worth` keeping or
`not`, all model-labelled. Either is laid out as Claude Code's transcripts in a scratch home folder.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

from mdmem import Store
from tests.benchmarks.prompts import checkpoints
from tests.benchmarks.report import print_table

FIRST, FIRST_LABELLED = 15, 20
_HOST_VARIABLES = ("CLAUDE", "CODEX_", "GEMINI_", "COPILOT_", "XDG_", "MDMEM_")


def learned(write, limit):
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        for name in [name for name in os.environ if name.startswith(_HOST_VARIABLES)]:
            del os.environ[name]
        os.environ.update(HOME=str(home), USERPROFILE=str(home))
        project = home / "project"
        folder = home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(project))
        folder.mkdir(parents=True)
        subprocess.run(["git", "init", "-q", project], check=True)
        write(folder, str(project))
        with Store.init(project / ".memory") as store:
            return store.learn(limit)


def write_prompts(rows, folder, cwd):
    for row in rows:
        with (folder / f"{row['conversation']}.jsonl").open("a", encoding="utf-8") as file:
            for role, text in (("user", row["text"]), ("assistant", "Done.")):
                record = {"type": role, "cwd": cwd, "message": {"role": role, "content": text}}
                print(json.dumps(record), file=file)


def write_transcripts(clone, commit, folder, cwd):
    moved = b'"cwd":' + json.dumps(cwd).encode()
    for session, recorded in checkpoints(clone, commit, "full.jsonl"):
        content = re.sub(rb'"cwd": ?"[^"]*"', lambda _: moved, recorded)
        (folder / f"{session}.jsonl").write_bytes(content)


def is_quoted(row, lessons):
    """Whether an item's own text opens with words of this prompt."""
    prompt = _letters(row["text"])
    return any(_letters(lesson.text)[:30] in prompt for lesson in lessons)


def _letters(text):
    return re.sub(r"[\W\d_]", "", text)


def show(lessons):
    for lesson in lessons:
        print(f"{lesson.id} {lesson.kind} x{lesson.count}: {' '.join(lesson.text.split())}")


def measure_prompts(file, is_shown):
    projects = defaultdict(list)
    for row in map(json.loads, file.read_bytes().splitlines()):
        projects[row["repo"]].append(row)
    table = []
    for name, rows in projects.items():
        lessons = learned(partial(write_prompts, rows), FIRST).lessons
        show(lessons if is_shown else [])
        lasting = [row for row in rows if row["durable"]]
        clear = [row for row in lasting if not row.get("unsure")]
        found = sum(is_quoted(row, lessons) for row in clear)
        good = sum(any(is_quoted(row, [lesson]) for row in lasting) for lesson in lessons)
        table.append([name, len(rows), len(clear), found, len(lessons), good])
    table.append(["All", *map(sum, list(zip(*table, strict=True))[1:])])
    headings = ["Project", "Prompts", "Clear", f"In the first {FIRST}", "Items", "Lasting items"]
    print_table(headings, table)


def measure_transcripts(clone, name, is_shown):
    """Items without a label are printed, to be read."""
    labels = json.loads((Path(__file__).parent / "labels/learn.json").read_bytes())[name]
    found = learned(partial(write_transcripts, clone, labels["transcripts"]), FIRST_LABELLED)
    new = [each for each in found.lessons if each.id not in labels["worth"] + labels["not"]]
    show(found.lessons if is_shown else new)
    worth = sum(each.id in labels["worth"] for each in found.lessons)
    row = [name, found.conversations, len(found.lessons), worth, len(new)]
    print_table(["Project", "Conversations", "Items", "Worth keeping", "Unlabelled"], [row])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("repository", nargs="?", help="owner/name")
    parser.add_argument("--show", action="store_true", help="print the items")
    options = parser.parse_args()
    if options.repository:
        measure_transcripts(options.folder, options.repository, options.show)
    else:
        measure_prompts(options.folder / "turns.jsonl", options.show)


if __name__ == "__main__":
    main()
