"""Lays out the conversations that labels/ names, for tests.benchmarks.conversations.

python -m tests.benchmarks.build_conversations LABELS CLONE FOLDER

LABELS is a file of labels/, and CLONE a clone of its `repository` with all branches. The file has:

transcripts    a commit of the branch entire/checkpoints/v1
store          a `commit` and the `path` of a folder of notes or of one file. With `read_in`, the
               file is outside the repository, and is taken as the agent read it in that transcript
conversations  by transcript: the ids that are `needed` from each event on, and the `fine` ones

A single file is split by the first release's importer, so that later changes move no label.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

from mdmem.hosts.base.prompts import human_words
from tests.benchmarks.prompts import git

IMPORTER = "55619fb"
MOST_EVENTS, LONGEST_TEXT, LONGEST_OUTPUT = 60, 3000, 600
HOSTS_OWN = r"/(?:clear|model|compact|exit|login|mcp)\b|Tool loaded"
FILE_TOOLS = {"Read": "read", "Edit": "edit", "MultiEdit": "edit", "Write": "edit"}


def records_of(clone, commit, transcript):
    lines = git(clone, "show", f"{commit}:{transcript}/full.jsonl").splitlines()
    return [each for each in map(json.loads, lines) if not each.get("isSidechain")]


def parts_of(record):
    content = record.get("message", {}).get("content", [])
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def text_of(content):
    return content if isinstance(content, str) else "\n".join(p.get("text", "") for p in content)


def calls_and_prompts(records):
    """Each tool call with its result, and each prompt as it was typed."""
    results = {p["tool_use_id"]: p for r in records for p in parts_of(r) if "tool_use_id" in p}
    for record in records:
        for part in parts_of(record):
            if part["type"] == "tool_use":
                yield part, results.get(part["id"], {})
        if record.get("type") == "user" and not record.get("isMeta"):
            text = text_of(parts_of(record))
            slash = re.findall(r"<command-(?:name|args)>(.*?)</command-", text, re.DOTALL)
            if prompt := " ".join(slash).strip() or human_words(text):
                yield {"name": "prompt", "input": prompt}, {}


def events_of(records, notes):
    """Less repeated calls, other tools, files outside the project, and the store's own notes."""
    root = next(record["cwd"] for record in records if "cwd" in record)
    seen = set()

    def relative(text):
        return text.replace(f"{root}/", "").replace(root, ".")[:LONGEST_TEXT]

    for call, result in calls_and_prompts(records):
        name, given, event = call["name"], call["input"], None
        if name == "prompt" and not re.match(HOSTS_OWN, given):
            yield {"kind": "prompt", "text": relative(given)}
        elif name in FILE_TOOLS:
            path = relative(given.get("file_path", "/"))
            if not path.startswith(("/", notes)):
                event = {"kind": FILE_TOOLS[name], "text": path}
        elif name == "Bash":
            command, output = (
                relative(given["command"]),
                relative(text_of(result.get("content", ""))),
            )
            event = {"kind": "command", "text": command, "output": output[:LONGEST_OUTPUT]}
            if result.get("is_error") and output.startswith("Exit code"):
                event = {"kind": "error", "text": output, "command": command}
        if event and (key := (event["kind"], event["text"])) not in seen:
            seen.add(key)
            yield event


def notes_of(clone, labels):
    """The text of each, by its id."""
    store = labels["store"]
    if "read_in" in store:
        records = records_of(clone, labels["transcripts"], store["read_in"])
        read = next(
            text_of(result["content"])
            for call, result in calls_and_prompts(records)
            if call["name"] == "Read" and call["input"]["file_path"].endswith(store["path"])
        )
        return split("\n".join(re.findall(r"^ *\d+[→\t](.*)", read, re.MULTILINE)))
    paths = git(clone, "ls-tree", "-r", "--name-only", store["commit"], store["path"]).decode()
    texts = {
        Path(path).stem: git(clone, "show", f"{store['commit']}:{path}").decode()
        for path in paths.splitlines()
        if path.endswith(".md") and Path(path).stem != "README"
    }
    return split(*texts.values()) if store["path"].endswith(".md") else texts


def split(text):
    with tempfile.TemporaryDirectory() as scratch:
        archive = git(Path(__file__).parents[2], "archive", IMPORTER, "mdmem")
        subprocess.run(["tar", "-xC", scratch], input=archive, check=True)
        Path(scratch, "CLAUDE.md").write_text(text, "utf-8")
        Path(scratch, ".memory").mkdir()
        command = [sys.executable, "-m", "mdmem", "import", "CLAUDE.md", "--scope", "team"]
        subprocess.run(
            command,
            cwd=scratch,
            env={**os.environ, "MDMEM_HOME": f"{scratch}/home"},
            capture_output=True,
        )
        files = Path(scratch, ".memory").glob("*.md")
        # The last part of a name is random.
        named = sorted((file.stem.rpartition("-")[0], file.read_text("utf-8")) for file in files)
    notes = {}
    for name, note in sorted(named, key=lambda pair: pair[1].rpartition("\n---\n")[2]):
        while name in notes:
            name += "-more"
        notes[name] = note
    return notes


def build(labels, clone, folder):
    (folder / "memories").mkdir(parents=True)
    notes = notes_of(clone, labels)
    for id, text in notes.items():
        (folder / "memories" / f"{id}.md").write_text(text, "utf-8")
    lines = []
    for transcript, own in labels["conversations"].items():
        records = records_of(clone, labels["transcripts"], transcript)
        events = list(islice(events_of(records, labels["store"]["path"]), MOST_EVENTS))
        for number, event in enumerate(events):
            event["needed"] = own["needed"].get(str(number), [])
            event["fine"] = [] if number else own["fine"]
            if unknown := {*event["needed"], *event["fine"]} - notes.keys():
                sys.exit(f"{transcript}: the store has no {', '.join(sorted(unknown))}")
        lines.append(json.dumps({"id": transcript.replace("/", "-"), "events": events}) + "\n")
    (folder / "conversations.jsonl").write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("labels", "clone", "folder"):
        parser.add_argument(argument, type=Path)
    args = parser.parse_args()
    build(json.loads(args.labels.read_bytes()), args.clone, args.folder / args.labels.stem)
