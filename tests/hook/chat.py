"""A conversation as each host reports it: payloads for the hook, and a transcript on disk."""

import json
import os
import subprocess
import sysconfig
import time

from mdmem.hook.delivery import claimed_output
from mdmem.hook.payloads import event_in
from mdmem.hook.responding import respond
from tests.support import IS_WINDOWS

HOSTS = ("claude", "codex", "gemini")
SETTINGS = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
}
_GEMINI_NAMES = {
    "UserPromptSubmit": "BeforeAgent",
    "PostToolUse": "AfterTool",
    "Stop": "AfterAgent",
    "PreCompact": "PreCompress",
}


class Output(dict):
    @property
    def context(self):
        return self.get("hookSpecificOutput", {}).get("additionalContext", "")

    @property
    def reason(self):
        """Why the call is held."""
        return self.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")

    @property
    def message(self):
        return self.get("systemMessage", "")


def checked(output, event):
    """Fails on anything that some host would refuse, or that would steer the agent."""
    assert set(output) <= {"hookSpecificOutput", "systemMessage"}
    if event == "PreToolUse" and output:
        assert output["hookSpecificOutput"]["permissionDecision"] == "deny"
    elif "hookSpecificOutput" in output:
        takes_context = ("SessionStart", "SubagentStart", "UserPromptSubmit", "BeforeAgent")
        assert event in takes_context or "Tool" in event
        assert set(output["hookSpecificOutput"]) == {"hookEventName", "additionalContext"}
        assert output["hookSpecificOutput"]["hookEventName"] == event
    output = Output(output)
    assert len(output.context) <= 10_000 and len(output.message) <= 10_000
    return output


class Chat:
    """Goes through all of the hook but its process."""

    def __init__(self, project, host="claude", session="first", transcript=True, store=None):
        """`store` stays open between events, as the watcher's does."""
        self._store = store
        self.project, self.host, self.session = project, host, session
        self.transcript = (
            project.root.parent / f"{abs(hash(session))}.jsonl" if transcript else None
        )
        self._prompt = ""
        if host != "claude":
            meta = {"type": "session_meta", "payload": {"id": session, "cwd": str(project.root)}}
            self._record(meta if host == "codex" else {"sessionId": session})

    def payload(self, event, **fields):
        return {
            "session_id": self.session,
            "transcript_path": self.transcript and str(self.transcript),
            "cwd": str(self.project.root),
            "hook_event_name": _GEMINI_NAMES.get(event, event) if self.host == "gemini" else event,
            **fields,
        }

    def send(self, event, **fields):
        payload = self.payload(event, **fields)
        return checked(self.deliver(payload), payload["hook_event_name"])

    def deliver(self, payload):
        return self.claim(payload, self.answer(payload))

    def claim(self, payload, answer):
        return Output(json.loads(claimed_output(self.host, payload, answer) or "{}"))

    def answer(self, payload, seconds=60):
        event = event_in(payload, self.host)
        if not event:
            return {}
        return respond(self._store or self.project.open(), event, time.time() + seconds)

    def open(self, source="startup"):
        return self.send("SessionStart", source=source)

    def say(self, prompt, **fields):
        self._prompt = prompt
        output = self.send("UserPromptSubmit", prompt=prompt, **fields)
        self.write("user", prompt)
        return output

    def reply(self, text):
        self.write("assistant", text)
        if self.host == "gemini":
            return self.send("Stop", prompt=self._prompt, prompt_response=text)
        return self.send("Stop", last_assistant_message=text, stop_hook_active=False)

    def edit(self, file):
        path = str(self.project.root / file)
        patch = f"*** Begin Patch\n*** Update File: {file}\n*** End Patch"
        name, arguments = {
            "claude": ("Edit", {"file_path": path}),
            "codex": ("apply_patch", {"command": patch}),
            "gemini": ("replace", {"file_path": path}),
        }[self.host]
        return self.send("PostToolUse", tool_name=name, tool_input=arguments, tool_response={})

    def read(self, file):
        """As Claude Code reports it, like `run`."""
        return self.send("PostToolUse", tool_name="Read", tool_input={"file_path": file})

    def run(self, command, error=None):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        if error:
            return self.send("PostToolUseFailure", **call, error=error)
        return self.send("PostToolUse", **call, tool_response={"stdout": "", "stderr": ""})

    def about_to_run(self, command, **fields):
        return self.send("PreToolUse", tool_name="Bash", tool_input={"command": command}, **fields)

    def about_to_write(self, file):
        return self.send("PreToolUse", tool_name="Write", tool_input={"file_path": str(file)})

    def compact(self):
        # Gemini's "auto" only asks whether to compress.
        self.send("PreCompact", trigger="manual" if self.host == "gemini" else "auto")
        return Output() if self.host == "gemini" else self.open("compact")

    def write(self, role, text):
        if self.host == "claude":
            message = {"role": role, "content": text}
            self._record({"type": role, "message": message, "sessionId": self.session})
        elif self.host == "codex":
            content = [{"type": "input_text" if role == "user" else "output_text", "text": text}]
            message = {"type": "message", "role": role, "content": content}
            self._record({"type": "response_item", "payload": message})
        else:
            self._record({"type": "user" if role == "user" else "gemini", "content": text})

    def _record(self, record):
        if self.transcript:
            with self.transcript.open("a", encoding="utf-8") as file:
                file.write(json.dumps(record) + "\n")


class InstalledChat(Chat):
    """Runs the commands in the settings that `mdmem install` wrote, as the host would."""

    def deliver(self, payload):
        settings = json.loads((self.project.root / SETTINGS[self.host]).read_text("utf-8"))
        [group] = settings["hooks"][payload["hook_event_name"]]
        assert "matcher" not in group or payload["tool_name"] in group["matcher"].split("|")
        [hook] = group["hooks"]
        path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
        done = subprocess.run(
            # Wine has neither of the shells that hosts use.
            f"mdmem hook --host {self.host}" if IS_WINDOWS else hook["command"],
            shell=True,
            cwd=self.project.root,
            env={**os.environ, "PATH": path},
            input=json.dumps(payload, ensure_ascii=False),
            capture_output=True,
            encoding="utf-8",
            timeout=60,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout or "{}")


def files_of(project):
    """Every memory file of the team and local scopes, and the ledger of use."""
    private = project.root / ".git" / "mdmem"
    paths = [*project.folder.glob("*.md"), *private.glob("memories/*.md")]
    uses = [(m.id, project.open().details(m.address).uses) for m in project.open().list()]
    return {path: path.read_bytes() for path in paths}, uses
