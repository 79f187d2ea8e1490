"""Follows docs/guide.md from top to bottom, and compares what it shows with what is printed."""

import json
import os
import re
import subprocess
import sys

from tests.support import REPOSITORY, Project, posix_only

GUIDE = REPOSITORY / "docs/guide.md"
BLOCK = re.compile(r"^```(?:console|chat)\n(.*?)^```", re.DOTALL | re.MULTILINE)
STEP = re.compile(r"^(\$|You:|Agent runs:) (.*)\n", re.MULTILINE)
PAST_PROMPTS = ["No, we use pnpm in this repo, not npm.", "No, we use pnpm in this repo, not npm!"]


def write_past_conversations(home, root):
    folder = home / ".claude/projects" / re.sub(r"\W|_", "-", str(root))
    folder.mkdir(parents=True)
    for number, prompt in enumerate(PAST_PROMPTS):
        record = {
            "type": "user",
            "sessionId": f"past-{number}",
            "cwd": str(root),
            "timestamp": f"2026-12-1{number}T10:00:00Z",
            "message": {"role": "user", "content": prompt},
        }
        (folder / f"past-{number}.jsonl").write_text(json.dumps(record) + "\n")


def hook(project, event, **fields):
    payload = {"hook_event_name": event, "session_id": "guide", "cwd": str(project.root), **fields}
    return json.loads(project.run("hook", input=json.dumps(payload)).stdout or "{}")


def perform(project, who, text):
    """What a step shows: a command's output, mdmem's notice, or its reason to hold a call."""
    if who == "You:":
        return hook(project, "UserPromptSubmit", prompt=text).get("systemMessage", "")
    if who == "Agent runs:":
        answer = hook(project, "PreToolUse", tool_name="Bash", tool_input={"command": text})
        return answer.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")
    command = ["bash", "-c", f"exec 2>&1; {text}"]
    done = subprocess.run(command, cwd=project.root, capture_output=True, encoding="utf-8")
    return done.stdout.replace(f"{project.root}/", "…/").expandtabs(2)


def comparable(output):
    """Without what differs between runs: the random ends of ids, and hashes."""
    output = re.sub(r"\b[0-9a-f]{7,9}\b", "HASH", output)
    return re.sub(r"(?<=\w)-[a-z0-9]{4}(?![\w-])", "-XXXX", output).strip()


@posix_only("the guide's commands are for a POSIX shell")
def test_the_guide_shows_what_its_steps_print(tmp_path, monkeypatch):
    project = Project(tmp_path / "shop")
    project.root.mkdir()
    write_past_conversations(tmp_path, project.root)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / ".claude"))
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    monkeypatch.setenv("MDMEM_NOW", "2026-12-21T09:00:00")
    blocks = BLOCK.findall(GUIDE.read_text(encoding="utf-8"))

    assert blocks
    for block in blocks:
        _, *parts = STEP.split(block)
        for who, text, shown in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            assert comparable(perform(project, who, text)) == comparable(shown), text
