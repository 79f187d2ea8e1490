"""How to point each real host at the scripted model, send it a prompt, and word its tool calls."""

import json
import os
import platform
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.live.model import Request, Step
from tests.live.shop import delivered
from tests.support import DATA

_PLATFORM = "linux-arm64" if platform.machine() == "aarch64" else "linux-x64"
# It stands where the hosts look for mdmem, and keeps what each hook was sent and what it printed.
_RECORDER = """#!/bin/sh
if [ "$1" != hook ]; then exec {python} -m mdmem "$@"; fi
call={folder}/$(date +%s%N)
echo "$@" > "$call.arguments"
env > "$call.environment"
cat > "$call.input"
{python} -m mdmem "$@" < "$call.input" | tee "$call.output"
"""


@dataclass
class Turn:
    requests: list[Request]
    shown: str  # to the user

    @property
    def sent(self):
        """The main agent's last request, which holds the conversation so far."""
        return [request for request in self.requests if not request.is_subagent][-1].text

    @property
    def offered(self):
        """All of the first request, with the tools that it lists."""
        return json.dumps(self.requests[0].body)

    @property
    def sent_to_subagent(self):
        return [request for request in self.requests if request.is_subagent][-1].text


class Program:
    name = package = file = ""
    resume = ()

    def __init__(self, project, model):
        self.project, self.model, self.home = project, model, Path.home()
        self.calls = project.root.parent / "hook-calls"
        self.calls.mkdir()
        self.bin = project.root.parent / "bin"
        recorder = _RECORDER.format(python=shlex.quote(sys.executable), folder=self.calls)
        self.write(self.bin / "mdmem", recorder).chmod(0o755)
        self.variables = self.configure()

    def say(self, prompt, *steps, resume=False, subagent=None, cwd=None, flags=None):
        self.model.expect(prompt, steps, subagent)
        flags = self.approvals if flags is None else flags
        shown = self.run(
            *self.arguments(prompt, [*flags, *(self.resume if resume else ())]), cwd=cwd
        )
        return Turn(self.model.requests, shown)

    def run(self, *arguments, cwd=None):
        cwd = str(cwd or self.project.root)
        path = f"{self.bin}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            [self.modules() / self.file, *arguments],
            cwd=cwd,
            env={**os.environ, **self.variables, "PATH": path, "PWD": cwd},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=300,
        )
        assert done.returncode == 0, done.stdout
        return done.stdout

    def record(self, name):
        """Keeps the hooks' input for tests/end_to_end/test_hosts.py, with no path of this run."""
        lines = []
        for sent in sorted(self.calls.glob("*.input")):
            payload = json.loads(sent.read_bytes())
            for key in {"transcript_path", "transcriptPath"}.intersection(payload):
                payload[key] = "/home/user/transcript.jsonl"
            variables = sent.with_suffix(".environment").read_text().splitlines()
            call = {
                "version": self.version(),
                "arguments": sent.with_suffix(".arguments").read_text().split(),
                "variables": {"COPILOT_CLI": "1"} if "COPILOT_CLI=1" in variables else {},
                "payload": payload,
                "gave": delivered(sent.with_suffix(".output").read_text()),
            }
            line = json.dumps(call, ensure_ascii=False).replace(self.path(""), "/project")
            lines.append(re.sub(r"/tmp/[\w./-]*", "/scratch", line) + "\n")
        (DATA / "payloads").mkdir(exist_ok=True)
        (DATA / "payloads" / f"{self.name}-{name}.jsonl").write_text("".join(lines), "utf-8")

    @staticmethod
    def modules():
        return Path(os.environ["LIVE_HOSTS"]) / "node_modules"

    @classmethod
    def version(cls):
        return json.loads((cls.modules() / cls.package / "package.json").read_bytes())["version"]

    def write(self, file, content):
        path = self.home / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def path(self, file):
        return str(self.project.root / file)


class Claude(Program):
    name, package = "claude", "@anthropic-ai/claude-code"
    file = f"{package}-{_PLATFORM}/claude"
    approvals, resume = ("--allowedTools=Read,Edit,Write,Bash,Agent,mcp__mdmem",), ("-c",)

    def configure(self):
        self.write(".claude.json", {"projects": {self.path(""): {"hasTrustDialogAccepted": True}}})
        return {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "ENABLE_TOOL_SEARCH": "true",  # as it is against Anthropic's own API
        }

    def arguments(self, prompt, flags):
        return [*flags, "--output-format=stream-json", "--verbose", "-p", prompt]

    def read(self, file):
        return Step(tool="Read", arguments={"file_path": self.path(file)})

    def shell(self, command):
        return Step(tool="Bash", arguments={"command": command})

    def create(self, file):
        return Step(tool="Write", arguments={"file_path": self.path(file), "content": "new"})

    def mcp(self, tool, prefix="mcp__mdmem__", **arguments):
        return Step(tool=prefix + tool, arguments=arguments)

    def delegate(self, task):
        arguments = {"description": "Look", "prompt": task, "subagent_type": "general-purpose"}
        return [Step(tool="Agent", arguments=arguments)]

    def compact(self):
        self.say("/compact", resume=True)


class Codex(Program):
    name, package = "codex", "@openai/codex"
    file = f"{package}/bin/codex.js"
    approvals, resume = ("--sandbox", "workspace-write"), ("resume", "--last")

    def configure(self):
        settings = f"""\
model_provider = "scripted"
check_for_update_on_startup = false
model_auto_compact_token_limit = 100000

[analytics]
enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "{self.model.url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[projects."{self.project.root}"]
trust_level = "trusted"
"""
        self.write(".codex/config.toml", settings)
        return {"SCRIPTED_KEY": "dummy"}

    def arguments(self, prompt, flags):
        return ["exec", "--dangerously-bypass-hook-trust", *flags, prompt]

    def _script(self, tool, argument):
        return Step(tool="exec", arguments=f"text(await tools.{tool}({json.dumps(argument)}))")

    def read(self, file):
        return self.shell(f"sed -n 1,40p {file}")

    def shell(self, command):
        return self._script("exec_command", {"cmd": command})

    def create(self, file):
        return self._script(
            "apply_patch", f"*** Begin Patch\n*** Add File: {file}\n+\n*** End Patch"
        )

    def mcp(self, tool, **arguments):
        return self._script(f"mcp__mdmem__{tool}", arguments)

    def delegate(self, task):
        arguments = {"task_name": "look", "message": task, "fork_turns": "none"}
        spawn = Step(tool="spawn_agent", namespace="collaboration", arguments=arguments)
        return [spawn, Step(tool="wait_agent", namespace="collaboration")]

    def compact(self):
        self.say("carry on", Step(tokens=200_000), resume=True)


class Gemini(Program):
    name, package = "gemini", "@google/gemini-cli"
    file = f"{package}/bundle/gemini.js"
    approvals, resume = ("--approval-mode=yolo",), ("-r", "latest")

    def configure(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        self.write(".gemini/settings.json", settings)
        self.write(".gemini/trustedFolders.json", {self.path(""): "TRUST_FOLDER"})
        return {
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }

    def arguments(self, prompt, flags):
        return [*flags, "-p", prompt]

    def read(self, file):
        return Step(tool="read_file", arguments={"file_path": self.path(file)})

    def shell(self, command):
        return Step(tool="run_shell_command", arguments={"command": command})

    def create(self, file):
        return Step(tool="write_file", arguments={"file_path": self.path(file), "content": "new"})

    def mcp(self, tool, **arguments):
        return Step(tool=f"mcp_mdmem_{tool}", arguments=arguments)

    def delegate(self, task):
        return [Step(tool="invoke_agent", arguments={"agent_name": "generalist", "prompt": task})]

    def compact(self):
        """It compresses before the second request, whose small input then shows that it did."""
        long = self.shell("seq 3000")
        long.tokens = 700_000
        self.say("carry on", self.shell("seq 3000"), long, resume=True)


class Copilot(Program):
    name, package = "copilot", "@github/copilot"
    file = f"{package}-{_PLATFORM}/copilot"
    approvals, resume = ("--allow-all",), ("--continue",)

    def configure(self):
        self.write(".copilot/config.json", {"trustedFolders": [self.path("")]})
        return {
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_MODEL": "scripted",
            "COPILOT_OFFLINE": "true",
        }

    def arguments(self, prompt, flags):
        return [*flags, "-p", prompt]

    def read(self, file):
        return Step(tool="view", arguments={"path": self.path(file)})

    def shell(self, command):
        return Step(tool="bash", arguments={"command": command, "description": "Run"})

    def create(self, file):
        return Step(tool="create", arguments={"path": self.path(file), "file_text": "new"})

    def mcp(self, tool, **arguments):
        return Step(tool=f"mdmem-{tool}", arguments=arguments)

    def delegate(self, task):
        arguments = {"name": "look", "description": "Look", "prompt": task, "agent_type": "task"}
        return [Step(tool="task", arguments=arguments)]

    def compact(self):
        self.say("/compact", resume=True)


class OpenCode(Program):
    name, package = "opencode", "opencode-ai"
    file = f"opencode-{_PLATFORM}/bin/opencode"
    approvals, resume = (), ("--continue",)

    def configure(self):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": "dummy"},
            "models": {"model": {"limit": {"context": 100_000, "output": 1000}}},
        }
        settings = {"provider": {"scripted": provider}, "model": "scripted/model"}
        self.write(".config/opencode/opencode.json", {**settings, "autoupdate": False})
        # With a plugin it fetches a package of types at each start, and retries for a minute.
        return {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}

    def arguments(self, prompt, flags):
        return ["run", *flags, prompt]

    def read(self, file):
        return Step(tool="read", arguments={"filePath": self.path(file)})

    def shell(self, command):
        return Step(tool="bash", arguments={"command": command, "description": "Run"})

    def create(self, file):
        return Step(tool="write", arguments={"filePath": self.path(file), "content": "new"})

    def mcp(self, tool, **arguments):
        return Step(tool=f"mdmem_{tool}", arguments=arguments)

    def delegate(self, task):
        arguments = {"description": "Look", "prompt": task, "subagent_type": "general"}
        return [Step(tool="task", arguments=arguments)]

    def compact(self):
        self.say("carry on", Step(tokens=200_000), resume=True)


PROGRAMS = {each.name: each for each in (Claude, Codex, Gemini, Copilot, OpenCode)}
