"""A host is one module, which is found by its name."""

import json
import shutil
import subprocess
import sys

import pytest

from mdmem.hosts import all_hosts, host_names
from tests.support import REPOSITORY

NEW_HOST = """
from mdmem.hosts.base.host import Host
from mdmem.hosts.base.records import Entry


class Acme(Host):
    title = "Acme"
    events = {"Hello": "opening"}

    def output(self, payload, context, notice):
        return [{"say": context}]

    def read_record(self, record):
        return Entry("user", record["acme"]) if "acme" in record else None

    def user_folder(self):
        return "~/.acme"

    def settings(self, target):
        from mdmem.hosts.settings.hook_entries import Hooks, only_command

        fields = {"command": only_command(self.name, target)}
        return [Hooks("acme.json", self.events, self.matchers, fields)]


HOST = Acme()
"""


def test_one_new_file_adds_a_host_to_every_command(project, tmp_path, monkeypatch):
    package = shutil.copytree(REPOSITORY / "mdmem", tmp_path / "copy/mdmem")
    (package / "hosts/acme.py").write_text(NEW_HOST)
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    project.write("releases", "Releases are cut on Tuesdays.", pinned="true")
    transcript = project.write_file("chat", '{"acme": "Remember: prices are in cents."}\n')

    project.run("install", "acme")
    project.run("watch", "start")
    said = project.run("hook", "--host", "acme", input='{"hook_event_name": "Hello"}').stdout

    assert "mdmem hook --host acme" in (project.root / "acme.json").read_text()
    assert "[releases]" in json.loads(said)["say"]
    assert "Acme last opened" in project.run("doctor", status=None).stdout
    assert "in cents" in project.run("capture", transcript, "--dry-run").stdout


@pytest.mark.parametrize(
    "host", [host for host in all_hosts() if host.events], ids=lambda host: host.name
)
def test_a_hook_imports_only_its_own_host(host):
    script = "import sys; from mdmem.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, "hook", "--host", host.name],
        input=json.dumps({"hook_event_name": next(iter(host.events))}),
        capture_output=True,
        text=True,
    )

    loaded = {name.removeprefix("mdmem.hosts.") for name in done.stdout.split()}
    assert loaded & {*host_names(), "settings"} == {host.name}
