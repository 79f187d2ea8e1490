"""Real conversations, replayed through Claude Code's hooks in this process, as a Markdown table.

python -m tests.benchmarks.conversations FOLDER [--events]

FOLDER, which is not part of this project, has a subfolder for each project, with memories/ and
conversations.jsonl, as build_conversations writes them.
A line is `{id, events}`. An event has a `kind` (prompt, read, edit, command or error), a `text`,
the ids that are `needed` from then on, and those that are `fine` to give as well.
"""

import argparse
import re
import shutil
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

from mdmem.recall import block
from tests.benchmarks.recall import use_scratch_home
from tests.benchmarks.report import print_table
from tests.benchmarks.retrieval import read_lines
from tests.hook.chat import Chat
from tests.support import Project


def labelled_projects(folder):
    """Each project's name, its files and its conversations."""
    for path in sorted(folder.glob("*/conversations.jsonl")):
        yield path.parent.name, sorted(path.with_name("memories").rglob("*.md")), read_lines(path)


def sent(chat, hook, **fields):
    """The text that the agent gets."""
    output = chat.deliver(chat.payload(hook, **fields)).get("hookSpecificOutput", {})
    return output.get("permissionDecisionReason") or output.get("additionalContext", "")


def answers(chat, event):
    """The text of a hold, and the text that comes with the prompt or the result."""
    kind, text = event["kind"], event["text"]
    if kind == "prompt":
        return "", sent(chat, "UserPromptSubmit", prompt=text)
    if kind in ("read", "edit"):
        call = {"tool_name": kind.title(), "tool_input": {"file_path": text}}
    else:
        call = {"tool_name": "Bash", "tool_input": {"command": event.get("command", text)}}
    held = "" if kind == "read" else sent(chat, "PreToolUse", **call)
    if kind == "error":
        return held, sent(chat, "PostToolUseFailure", **call, error=text)
    result = {"stdout": event.get("output", "")}
    return held, sent(chat, "PostToolUse", **call, tool_response=result)


def tiers(text):
    """The ids that a block lists, points at, and gives in full."""
    listed, pointed, full = set(), set(), set()
    for section in re.split("^(?=## )", text, flags=re.MULTILINE):
        if section.startswith(block.CONTENTS_START):
            listed.update(re.findall(r"\[([^][]+)\]", section))
        else:
            tier = pointed if section.startswith(block.POINTER_HEADING) else full
            tier.update(re.findall(r"^- .* \[([^][]+)\]$", section, re.MULTILINE))
    return listed, pointed, full


def replay(chat, events, counts, *, prints_events):
    """Adds the conversation to `counts`, which has a list of numbers for each figure."""
    listed, pointed, full = tiers(sent(chat, "SessionStart", source="startup"))
    right = {id for event in events for id in (*event["needed"], *event["fine"])}
    texts, holds = [], 0
    for event in events:
        held, after = answers(chat, event)
        texts += [held, after]
        holds += bool(held)
        early = full | tiers(held)[2]
        _, new_pointed, new_full = tiers(f"{held}\n{after}")
        counts["Precision in full"] += [id in right for id in new_full - full]
        counts["Precision of pointers"] += [id in right for id in new_pointed - pointed]
        pointed, full = pointed | new_pointed, full | new_full
        for id in event["needed"]:
            counts["Known"].append(id in listed | pointed | full)
            counts["Brought"].append(id in pointed | full)
            if event["kind"] in ("command", "edit"):
                counts["Before the call"].append(id in early)
        missed = set(event["needed"]) - pointed - full
        if prints_events and (new_full or new_pointed or missed):
            print(f"{event['kind']}{' (held)' * bool(held)}: {event['text'][:150]!r}")
            for label, ids in (("full", new_full), ("pointer", new_pointed), ("missed", missed)):
                for id in sorted(ids):
                    print(f"    {label} {id}{'' if id in right else ' (wrong)'}")
    counts["Later characters"].append(sum(map(len, texts)))
    counts["Calls held"].append(holds)


def measure(files, conversations, *, prints_events=False):
    project = Project.create(Path(tempfile.mkdtemp(), "project"))
    for file in files:
        shutil.copyfile(file, project.folder / file.name)
    project.write_file(".memory/config.toml", '[capture]\nmode = "off"\n')
    for event in (event for each in conversations for event in each["events"]):
        if event["kind"] in ("read", "edit"):
            project.write_file(event["text"], "")
    project.commit()
    counts = defaultdict(list)
    with project.open() as store:
        for each in conversations:
            chat = Chat(project, session=each["id"], transcript=False, store=store)
            replay(chat, each["events"], counts, prints_events=prints_events)
    return counts


def figure(name, numbers):
    if name == "Later characters":
        return f"{statistics.quantiles(numbers, n=10, method='inclusive')[-1]:,.0f}"
    return f"{statistics.fmean(numbers):.2f} of {len(numbers)}" if numbers else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--events", action="store_true", help="print what each event brought")
    args = parser.parse_args()
    results = {
        name: measure(files, conversations, prints_events=args.events)
        for name, files, conversations in labelled_projects(args.folder)
    }
    names = sorted({name for counts in results.values() for name in counts})
    results["All"] = {name: [n for each in results.values() for n in each[name]] for name in names}
    rows = [[name, *(figure(name, each[name]) for each in results.values())] for name in names]
    print_table(["", *results], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as tempfile.tempdir:
        use_scratch_home()
        main()
