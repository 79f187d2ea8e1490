"""Quality of `learn`: python -m tests.benchmarks.learn FOLDER [--show N]

The folder holds real prompts in turns.jsonl: {text, repo, conversation, durable, unsure}. Or it
holds one project's transcripts from Claude Code, whose first items are printed for reading.
Either is laid out in a scratch home folder.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from mdmem import Store
from tests.benchmarks.report import print_table

FIRST = 15
_HOST_VARIABLES = ("CLAUDE", "CODEX_", "GEMINI_", "COPILOT_", "XDG_", "MDMEM_")


def learned(write_transcripts, limit):
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        for name in [name for name in os.environ if name.startswith(_HOST_VARIABLES)]:
            del os.environ[name]
        os.environ.update(HOME=str(home), USERPROFILE=str(home))
        project = home / "project"
        folder = home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(project))
        folder.mkdir(parents=True)
        subprocess.run(["git", "init", "-q", project], check=True)
        write_transcripts(folder, str(project))
        with Store.init(project / ".memory") as store:
            return store.learn(limit).lessons


def write_prompts(rows, folder, cwd):
    for row in rows:
        with (folder / f"{row['conversation']}.jsonl").open("a", encoding="utf-8") as file:
            for role, text in (("user", row["text"]), ("assistant", "Done.")):
                record = {"type": role, "cwd": cwd, "message": {"role": role, "content": text}}
                print(json.dumps(record), file=file)


def copy_transcripts(source, folder, cwd):
    for path in source.glob("*.jsonl"):
        moved = b'"cwd":' + json.dumps(cwd).encode()
        content = re.sub(rb'"cwd": ?"[^"]*"', lambda _, moved=moved: moved, path.read_bytes())
        (folder / path.name).write_bytes(content)


def is_quoted(row, lessons):
    """Whether an item's own text opens with words of this prompt."""
    prompt = _letters(row["text"])
    return any(_letters(lesson.text)[:30] in prompt for lesson in lessons)


def _letters(text):
    return re.sub(r"[\W\d_]", "", text)


def show(lessons):
    for place, lesson in enumerate(lessons, 1):
        print(f"{place}. {lesson.kind} x{lesson.count}: {' '.join(lesson.text.split())}")


def measure(file, shown):
    projects = defaultdict(list)
    for row in map(json.loads, file.read_bytes().splitlines()):
        projects[row["repo"]].append(row)
    table = []
    for name, rows in projects.items():
        lessons = learned(lambda *place, rows=rows: write_prompts(rows, *place), FIRST)
        show(lessons[:shown])
        lasting = [row for row in rows if row["durable"]]
        clear = [row for row in lasting if not row.get("unsure")]
        found = sum(is_quoted(row, lessons) for row in clear)
        good = sum(any(is_quoted(row, [lesson]) for row in lasting) for lesson in lessons)
        table.append([name, len(rows), len(clear), found, len(lessons), good])
    table.append(["All", *map(sum, list(zip(*table, strict=True))[1:])])
    headings = ["Project", "Prompts", "Clear", f"In the first {FIRST}", "Items", "Lasting items"]
    print_table(headings, table)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", type=int, default=0, help="print so many items")
    options = parser.parse_args()
    if (options.folder / "turns.jsonl").exists():
        measure(options.folder / "turns.jsonl", options.show)
    else:
        show(learned(lambda *place: copy_transcripts(options.folder, *place), options.show or 20))


if __name__ == "__main__":
    main()
