"""Runs the recipes of docs/pull-requests.md with the real tools, against a local stand-in API."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml

from tests.support import REPOSITORY, Project, require

BOT = {"user": {"login": "github-actions[bot]"}, "author": {"id": 1}}
PERSON = {"user": {"login": "ann"}, "author": {"id": 2}}
PAGE = 2  # comments, so that few are needed for a second page


def recipe(start):
    page = (REPOSITORY / "docs/pull-requests.md").read_text(encoding="utf-8")
    return re.search(f"```yaml\n({start}.*?)```", page, re.DOTALL)[1]


@pytest.fixture(autouse=True)
def tools(monkeypatch):
    require(os.name == "posix", "the recipes are for a POSIX shell")
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith(("GH_", "CI", "LEFTHOOK")):
            monkeypatch.delenv(name)


def need(*programs):
    for program in programs:
        require(shutil.which(program), f"{program} is not installed")


class Comments(BaseHTTPRequestHandler):
    """GitHub's comments and GitLab's notes, for request 7 of one project."""

    LIST = r"/(repos/us/shop/issues/7/comments|projects/5/merge_requests/7/notes)"
    ONE = r"/(?:repos/us/shop/issues/comments|projects/5/merge_requests/7/notes)/(\d+)"

    def answer(self):
        url, comments = urlsplit(self.path), self.server.comments
        listed, one = re.fullmatch(self.LIST, url.path), re.fullmatch(self.ONE, url.path)
        if "secret" not in f"{self.headers['Authorization']}{self.headers['PRIVATE-TOKEN']}":
            return self.send(401, {})
        if url.path == "/user":
            return self.send(200, BOT["author"])
        if listed and self.command == "GET":
            page = int(parse_qs(url.query).get("page", [1])[0])
            rows = [{"id": id, **each} for id, each in comments.items()]
            more = f'<{url._replace(query=f"page={page + 1}").geturl()}>; rel="next"'
            return self.send(200, rows[(page - 1) * PAGE :][:PAGE], rows[page * PAGE :] and more)
        if one and self.command == "DELETE":
            return self.send(200, comments.pop(int(one[1])))
        data = self.rfile.read(int(self.headers["Content-Length"])).decode()
        body = json.loads(data)["body"] if data[0] == "{" else parse_qs(data)["body"][0]
        if listed and self.command == "POST":
            comments[next(self.server.ids)] = BOT | {"body": body}
        elif one and self.command == ("PUT" if "notes" in url.path else "PATCH"):
            comments[int(one[1])]["body"] = body
        else:
            return self.send(404, {})
        return self.send(200, {})

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer  # noqa: N815

    def send(self, status, value, link=None):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        if link:
            self.send_header("Link", link)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def api():
    with HTTPServer(("127.0.0.1", 0), Comments) as server:
        server.comments, server.ids = {}, count(100)
        server.url = f"http://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def bash(script, folder, environment):
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def github_job(folder, api):
    need("gh")
    environment = {
        "RUNNER_TEMP": str(folder.parent),
        "GITHUB_STEP_SUMMARY": str(folder.parent / "summary"),
        "GITHUB_REPOSITORY": "us/shop",
        "GITHUB_BASE_REF": "main",
        "GH_TOKEN": "secret",
        "NUMBER": "7",
        # For this host gh speaks plain HTTP, so the stand-in can take its requests as a proxy.
        "GH_HOST": "github.localhost",
        "HTTP_PROXY": api.url,
        "HTTPS_PROXY": api.url,
        "GH_NO_UPDATE_NOTIFIER": "1",
        "GH_TELEMETRY": "false",
    }
    steps = yaml.safe_load(recipe("name: Memory"))["jobs"]["memory"]["steps"]
    scripts = [step["run"] for step in steps if "run" in step and "install" not in step["run"]]
    return "".join(bash(script, folder, environment) for script in scripts)


def gitlab_job(folder, api):
    need("curl", "jq")
    environment = {
        "CI_API_V4_URL": api.url,
        "CI_MERGE_REQUEST_PROJECT_ID": "5",
        "CI_MERGE_REQUEST_IID": "7",
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
        "GITLAB_TOKEN": "secret",
    }
    script = yaml.safe_load(recipe("memory:"))["memory"]["script"]
    return bash("\n".join(script), folder, environment)


@pytest.mark.parametrize("job", [github_job, gitlab_job])
def test_a_job_keeps_one_comment_of_its_own_while_it_has_something_to_say(project, api, job):
    project.write_file("jobs.py", "MAX_RETRIES = 3\n")
    project.write("retries", "MAX_RETRIES is 3 (重试 $(touch ran) & more).", paths="jobs.py")
    project.commit()
    project.git("clone", "-q", ".", "../runner")
    runner = Project(project.root.with_name("runner"))
    runner.git("checkout", "-q", "--detach")
    others = {
        1: PERSON | {"body": "<!-- mdmem diff .memory -->\nI pasted this."},
        2: BOT | {"body": "<!-- mdmem diff web/.memory -->\nAnother store's."},
        3: BOT | {"body": "Coverage is 90%."},
    }
    api.comments.update({id: dict(each) for id, each in others.items()})

    def push(code):
        runner.write_file("jobs.py", code)
        runner.commit()
        log = job(runner.root, api)
        assert others.items() <= api.comments.items() and runner.status() == ""
        return log, {id: each["body"] for id, each in api.comments.items() if id not in others}

    assert push("MAX_RETRIES = 3\nother = 1\n")[1] == {}
    log, own = push("MAX_RETRIES = 5\n")
    assert "MAX_RETRIES is 3 (重试 $(touch ran) & more)." in own[100] and "RETRIES = 5" in log
    _, own = push("MAX_RETRIES = 7\n")
    assert list(own) == [100] and "MAX_RETRIES = 7" in own[100]
    assert push("MAX_RETRIES = 3\n")[1] == {}


def pre_commit_config():
    """Its environment would be built from the network, so the installed mdmem stands in."""
    config = yaml.safe_load(recipe("repos:"))
    hook = config["repos"][0]["hooks"][0]
    hook["language"] = "system"
    del hook["additional_dependencies"]
    return yaml.safe_dump(config)


@pytest.mark.parametrize(
    ("tool", "file", "config"),
    [
        ("pre-commit", ".pre-commit-config.yaml", pre_commit_config()),
        ("lefthook", "lefthook.yml", recipe("pre-commit:")),
    ],
    ids=["pre-commit", "lefthook"],
)
def test_a_hook_manager_refuses_a_broken_memory(project, tool, file, config):
    need(tool)
    project.write_file(file, config)
    project.write("sound", "Prices are in cents.")
    bash(f"{tool} install", project.root, {})
    project.commit()
    project.write("broken", "Prices are in euros.", supersedes="nothing")

    with pytest.raises(AssertionError, match="dangling-id"):
        project.commit()
    assert project.git("rev-list", "--count", "HEAD") == "1\n"
