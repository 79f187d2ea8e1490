"""Past conversations for tests, written in the shape of the one recorded from Claude Code."""

import json
import uuid
from pathlib import Path

from tests.live.transcripts import slug

LONG_AGO, LATER = "2020-01-01T09:00:00.000Z", "2099-01-01T09:00:00.000Z"


def reply(text):
    return [("assistant", [{"type": "text", "text": text}])]


def call(tool, arguments, output, failed):
    id = f"toolu_{uuid.uuid4().hex}"
    use = {"type": "tool_use", "id": id, "name": tool, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}
    return [("assistant", [use]), ("user", [result])]


def fails(command, error):
    return call("Bash", {"command": command}, f"Exit code 1\n{error}", True)


def passes(command, output="ok"):
    return call("Bash", {"command": command}, output, False)


def edits(file):
    return call("Edit", {"file_path": file}, "Updated.", False)


def converse(cwd, *steps, time=LONG_AGO):
    """A string is a prompt."""
    session = str(uuid.uuid4())
    path = Path.home() / ".claude/projects" / slug(cwd) / f"{session}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    about = {"cwd": str(cwd), "sessionId": session, "timestamp": time}
    with path.open("w", encoding="utf-8") as file:
        for step in steps:
            for role, content in [("user", step)] if isinstance(step, str) else step:
                message = {"role": role, "content": content}
                record = {"type": role, "message": message, "uuid": str(uuid.uuid4()), **about}
                print(json.dumps(record), file=file)
    return path


def texts(store, **options):
    return [lesson.text for lesson in store.learn(**options).lessons]
