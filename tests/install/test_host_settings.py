import errno
import itertools
import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from mdmem.hosts import host_names
from mdmem.hosts.settings import json_text
from mdmem.hosts.settings.hook_entries import handlers
from tests.install.commands import doctor, install, run, uninstall
from tests.support import DATA, Project, posix_only

HOSTS = host_names()
THEIRS = {"hooks": [{"type": "command", "command": "echo 完成"}]}
LIVED_IN = {
    ".claude/settings.json": json.dumps(
        {"z": "é", "hooks": {"Stop": [THEIRS]}, "a": []}, indent=4, ensure_ascii=False
    ),
    ".mcp.json": '{"mcpServers": {"db": {"command": "db"}}}',
    ".codex/config.toml": '# 注释\r\nmodel = "x"  # why\r\n\r\n[mcp_servers.db]\r\ncommand = "db"',
    ".gemini/settings.json": '\ufeff{\r\n\t// 主题\r\n\t"theme": "dark" // mine\r\n}\r\n',
    ".cursor/mcp.json": '{\n  "mcpServers": {\n    "db": {}\n  }\n}\n',
    ".vscode/mcp.json": '{\n  "servers": {\n    "db": {}, // ours\n  },\n}\n',
    ".cursor/hooks.json": '{"version": 1, "hooks": {"sessionEnd": [{"command": "./audit.sh"}]}}',
    ".github/workflows/ci.yml": "on: push\n",
    "opencode.jsonc": '{\n  // 模型\n  "model": "x"\n}\n',
    "AGENTS.md": "# 规则\r\n\r\nBe brief.",
    "CLAUDE.md": "# Rules\n",
}
EMPTY = {
    ".claude/settings.json": '{\n  "hooks": {\n    "Stop": []\n  }\n}\n',
    ".mcp.json": '{ "mcpServers": { } }',
    ".codex/config.toml": "",
    ".gemini/settings.json": "{}\n",
    ".cursor/hooks.json": '{"version": 1}',
    "opencode.json": '{"$schema": "https://opencode.ai/config.json"}',
    ".vscode/mcp.json": "// Nothing yet",
    "AGENTS.md": "",
}


@pytest.fixture(autouse=True)
def no_program(monkeypatch):
    """With no mdmem on PATH, `doctor` starts no hook."""
    monkeypatch.setenv("PATH", os.path.dirname(shutil.which("git")))


def is_installed(project, host):
    return any(check["area"] == host for check in doctor(project))


def first_file(project, host):
    return read(project, install(project, host)["changes"][0]["path"])


def read(project, file):
    return (project.root / file).read_bytes().decode()


@pytest.mark.parametrize("files", [{}, LIVED_IN, EMPTY], ids=["bare", "lived-in", "empty"])
@pytest.mark.parametrize("hosts", [*([host] for host in HOSTS), list(HOSTS)], ids="+".join)
def test_install_is_repeatable_and_uninstall_restores_every_byte(project, hosts, files):
    for name, content in files.items():
        project.write_file(name, content)
    project.commit()
    before = sorted(os.listdir(project.root))

    changes = [change for host in hosts for change in install(project, host)["changes"]]

    last_actions = {change["path"]: change["action"] for change in changes}
    paths = [path for path, action in last_actions.items() if action != "delete"]
    assert paths and not any(str(project.root) in read(project, path) for path in paths)
    assert set(hosts) <= {check["area"] for check in doctor(project)}
    for host in hosts:
        assert install(project, host)["changes"] == []
    uninstall(project, *hosts)
    assert project.status() == ""
    assert sorted(os.listdir(project.root)) == before


def test_what_was_there_keeps_its_place_and_layout(project):
    for name, content in LIVED_IN.items():
        project.write_file(name, content)

    install(project, *HOSTS)

    claude = read(project, ".claude/settings.json")
    assert claude == json.dumps(json.loads(claude), indent=4, ensure_ascii=False)
    assert list(json.loads(claude)) == ["z", "hooks", "a", "permissions"]
    assert json.loads(claude)["hooks"]["Stop"][0] == THEIRS
    assert list(tomllib.loads(read(project, ".codex/config.toml"))["mcp_servers"]) == [
        "db",
        "mdmem",
    ]
    gemini = read(project, ".gemini/settings.json")
    assert '"dark", // mine\r\n\t"hooks"' in gemini and "\n" not in gemini.replace("\r\n", "")
    assert json_text.loads(gemini)["hooks"]["BeforeAgent"][0]["hooks"][0]["timeout"] == 10_000
    assert list(json_text.loads(read(project, ".vscode/mcp.json"))["servers"]) == ["db", "mdmem"]


def test_what_was_added_since_survives_uninstall(project):
    install(project, "claude", "codex")
    settings = json.loads(read(project, ".claude/settings.json"))
    settings["hooks"]["Stop"][0]["hooks"] += THEIRS["hooks"]
    project.write_file(".claude/settings.json", json.dumps(settings))
    later = '# About the next one\n[mcp_servers.db]\ncommand = "db"\n'
    own = read(project, ".codex/config.toml") + '[mcp_servers.mdmem.env]\nA = "b"\n'
    project.write_file(".codex/config.toml", f"{own}\n{later}")

    uninstall(project, "claude", "codex")

    assert json.loads(read(project, ".claude/settings.json")) == {"hooks": {"Stop": [THEIRS]}}
    assert read(project, ".codex/config.toml") == later


def test_commands_of_the_users_own_are_neither_doubled_nor_removed(project):
    own = {"hooks": [{"type": "command", "command": "uv run mdmem hook --host claude"}]}
    server = '{"mcpServers": {"mdmem": {"command": "uv", "args": ["run", "mdmem", "mcp"]}}}'
    project.write_file(".claude/settings.json", json.dumps({"hooks": {"Stop": [own]}}))
    project.write_file(".mcp.json", server)
    project.commit()

    warnings = install(project, "claude")["warnings"]

    assert json.loads(read(project, ".claude/settings.json"))["hooks"]["Stop"] == [own]
    assert sum("uv run mdmem" in warning for warning in warnings) == 2
    uninstall(project, "claude")
    assert project.status() == ""


@pytest.mark.parametrize(
    ("host", "file", "content", "snippet"),
    [
        ("claude", ".mcp.json", '{\n"mcpServers": oops}', '"command": "mdmem"'),
        ("claude", ".claude/settings.json", '{"hooks": {"Stop": 1}}', "mdmem hook --host claude"),
        ("gemini", ".gemini/settings.json", "[]", "BeforeAgent"),
        ("codex", ".codex/config.toml", "mcp_servers = {db = {}}", "[mcp_servers.mdmem]"),
        ("cursor", "AGENTS.md", "<!-- mdmem:instructions end -->", "## Project memory"),
    ],
)
def test_a_file_that_cannot_be_edited_stops_everything(project, host, file, content, snippet):
    project.write_file(file, content)
    project.commit()

    refusal = run(project, "install", host, status=1)

    assert file in refusal and snippet in refusal
    assert project.status() == ""


def test_huge_settings_are_refused_with_the_limit(project):
    project.write_file(".mcp.json", json.dumps({"numbers": [1] * 200_000}))

    assert "over 200,000 characters" in run(
        project, "install", "claude", "--dir", project.folder, status=1
    )


@pytest.mark.parametrize("command", ["install", "uninstall"])
@pytest.mark.parametrize("failing", [1, 2, 3])
def test_a_failed_write_undoes_the_earlier_ones(project, monkeypatch, command, failing):
    for name in ("CLAUDE.md", ".mcp.json", ".claude/settings.json"):
        project.write_file(name, LIVED_IN[name])
    if command == "uninstall":
        install(project, "claude")
    before, calls, replace = files_under(project.root), itertools.count(1), os.replace

    def replace_or_fail(*paths):
        if next(calls) == failing:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        replace(*paths)

    monkeypatch.setattr(os, "replace", replace_or_fail)

    assert "No space left" in run(project, command, "claude", status=1)
    assert files_under(project.root) == before


def test_a_file_that_is_saved_during_install_is_kept_and_undoes_the_rest(project, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: project.write_file("CLAUDE.md", "Typed meanwhile"))

    run(project, "install", "claude", status=1)

    assert files_under(project.root) == {".memory": False, "CLAUDE.md": b"Typed meanwhile"}


def killed(project, function, *arguments):
    """Runs mdmem until it first calls this function of `os`."""
    script = (
        f"import os, sys; os.{function} = lambda *_: os._exit(9)\n"
        "from mdmem.cli.main import main; main(sys.argv[1:])"
    )
    done = subprocess.run([sys.executable, "-c", script, *arguments], cwd=project.root)
    assert done.returncode == 9


def test_a_killed_install_leaves_no_draft_for_git_to_show(project):
    killed(project, "replace", "install", "claude")
    assert project.status() == ""

    install(project, "claude")
    assert list(project.root.rglob("*draft*")) == []


def test_the_draft_of_a_killed_user_install_goes_with_the_next(project):
    killed(project, "replace", "install", "codex", "--user")
    assert list(Path.home().rglob("*draft*"))

    run(project, "install", "codex", "--user")
    assert list(Path.home().rglob("*draft*")) == []


def test_a_settings_folder_that_links_out_is_not_written_to(project, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (project.root / ".claude").symlink_to(outside)

    assert "leads out" in run(project, "install", "claude", "--dir", project.folder, status=1)
    assert os.listdir(outside) == []


@pytest.mark.parametrize("linked", [False, True])
def test_a_shared_block_stays_until_its_last_reader_goes(project, linked):
    project.write_file("AGENTS.md", "Be brief.\n")
    if linked:
        (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    project.commit()
    install(project, "codex", "claude", "cursor")

    uninstall(project, "codex", "cursor")
    assert read(project, "AGENTS.md").count("rg -i WORD .memory/") == 1

    uninstall(project, "claude")
    assert project.status() == ""


@pytest.mark.parametrize("linked", [False, True])
def test_claude_alone_leaves_the_agents_file_as_it_is(project, linked):
    project.write_file("AGENTS.md", "Be brief.\n")
    if linked:
        (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    project.commit()

    install(project, "claude")
    assert read(project, "AGENTS.md") == "Be brief.\n"
    assert "rg -i WORD .memory/" in read(project, ".claude/rules/mdmem.md")

    uninstall(project, "claude")
    assert (project.status(), (project.root / ".claude").exists()) == ("", False)


@pytest.mark.parametrize("hosts", [("claude", "codex"), ("codex", "claude")])
def test_claude_reads_the_block_once_whichever_host_came_first(project, hosts):
    project.write_file("AGENTS.md", "Be brief.\n")
    project.commit()

    install(project, *hosts)
    assert read(project, "AGENTS.md").count("rg -i WORD .memory/") == 1
    assert not (project.root / ".claude/rules").exists()

    uninstall(project, *hosts)
    assert project.status() == ""


def test_a_block_in_the_claude_file_is_not_doubled_once_that_imports_the_agents_file(project):
    install(project, "claude")
    project.write_file("AGENTS.md", "Be brief.\n")
    project.write_file("CLAUDE.md", "@AGENTS.md\n\n" + read(project, "CLAUDE.md"))

    assert install(project, "claude")["changes"] == []


def test_a_new_claude_file_never_hides_the_agents_file(project):
    project.write_file("AGENTS.md", "Be brief.\n")
    install(project, "claude")
    project.write_file("CLAUDE.md", read(project, "CLAUDE.md") + "\nMy own rule.\n")

    uninstall(project, "claude")

    assert {"@AGENTS.md", "My own rule."} <= set(read(project, "CLAUDE.md").splitlines())


def test_gemini_is_taught_in_the_file_that_its_settings_name(project):
    project.write_file(".gemini/settings.json", '{"context": {"fileName": ["AGENTS.md"]}}')

    install(project, "gemini")

    assert "source: agent" in read(project, "AGENTS.md")
    assert not (project.root / "GEMINI.md").exists()


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot", "cursor"])
def test_hooks_are_silent_for_a_teammate_without_mdmem(project, host):
    settings = first_file(project, host)
    [command] = {handler.command for handler in handlers(settings)}

    done = subprocess.run(["/bin/sh", "-c", command], env={"PATH": "/none"}, capture_output=True)

    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_installing_for_a_moved_store_updates_the_commands(project):
    install(project, "codex", "claude")
    project.folder = project.folder.rename(project.root / "团队 notes")

    install(project, "codex", "claude")

    arguments = ["mcp", "--dir", "团队 notes"]
    assert json.loads(read(project, ".mcp.json"))["mcpServers"]["mdmem"]["args"] == arguments
    codex = tomllib.loads(read(project, ".codex/config.toml"))
    assert codex["mcp_servers"]["mdmem"]["args"] == arguments
    assert all(
        "团队 notes" in each.command for each in handlers(read(project, ".codex/hooks.json"))
    )


def test_a_store_name_that_a_shell_would_expand_is_refused(project):
    project.folder = project.folder.rename(project.root / "$HOME")

    assert "Rename" in run(project, "install", "claude", "--dir", project.folder, status=1)


def files_under(folder):
    return {
        path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
        if ".git" not in path.parts and "mdmem" not in path.relative_to(folder).parts[:1]
    }


def put_earlier_install(project):
    """What the first release wrote for all of its hosts."""
    for name, content in json.loads((DATA / "payloads/first-install.json").read_bytes()).items():
        project.write_file(name, content)


EARLIER_HOSTS = ("claude", "codex", "gemini", "cursor", "vscode")


def test_an_earlier_install_is_upgraded_to_what_a_new_one_has(project, tmp_path):
    def settings(name):
        text = read(project, name)
        return tomllib.loads(text) if name.endswith("toml") else json.loads(text)

    install(project, *EARLIER_HOSTS)
    names = [name for name in files_under(project.root) if name.endswith(("json", "toml"))]
    fresh = list(map(settings, names))
    uninstall(project, *EARLIER_HOSTS)
    put_earlier_install(project)

    install(project, *EARLIER_HOSTS)

    assert list(map(settings, names)) == fresh
    assert all(install(project, host)["changes"] == [] for host in EARLIER_HOSTS)


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_an_earlier_install_is_removed_whole(project, is_upgraded):
    put_earlier_install(project)
    if is_upgraded:
        install(project, *EARLIER_HOSTS)

    uninstall(project, *EARLIER_HOSTS)

    assert list(files_under(project.root)) == [".memory"]


@pytest.mark.parametrize("ending", ["", "\r\n", "\r\n\r\n# later\r\n[tui]\r\n"])
def test_an_upgrade_keeps_the_line_ends_of_a_toml_file(project, ending):
    table = '[mcp_servers.mdmem]\r\ncommand = "mdmem"\r\nargs = ["mcp"]'
    project.write_file(".codex/config.toml", f'model = "x"\r\n\r\n{table}{ending}')

    install(project, "codex")

    upgraded = (project.root / ".codex/config.toml").read_bytes().decode()
    assert upgraded.endswith(f'{table}\r\nomit_tools_from = ["deferred"]{ending}')


def test_an_empty_folder_that_was_there_stays(project, monkeypatch):
    folders = [project.root / ".codex", Path.home() / "codex-home"]
    for folder in folders:
        folder.mkdir()
    monkeypatch.setenv("CODEX_HOME", str(folders[1]))

    install(project, "codex")
    for_user("install", "codex")
    uninstall(project, "codex")
    for_user("uninstall", "codex")

    assert list(map(os.listdir, folders)) == [[], []]


@posix_only("its data folder is the real user's, whatever the environment says")
def test_a_user_install_leaves_an_empty_home_empty(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("MDMEM_HOME")

    for action in ("install", "uninstall"):
        for host in HOSTS:
            for_user(action, host)

    assert os.listdir(tmp_path) == []


def test_an_upgrade_keeps_what_the_user_changed(project):
    install(project, "claude")
    for file, old, new in (
        (".mcp.json", '"alwaysLoad": true', '"alwaysLoad": false'),
        (".claude/settings.json", '"timeout": 10', '"timeout": 4'),
    ):
        project.write_file(file, read(project, file).replace(old, new))

    assert install(project, "claude")["changes"] == []


def test_an_entry_that_is_written_anew_keeps_the_users_values(project):
    entry = {"command": "mdmem", "args": ["mcp", "--dir", "old"], "env": {"A": "b"}}
    project.write_file(".mcp.json", json.dumps({"mcpServers": {"mdmem": entry}}))

    install(project, "claude")

    written = json.loads(read(project, ".mcp.json"))["mcpServers"]["mdmem"]
    assert (written["args"], written["env"], written["alwaysLoad"]) == (["mcp"], {"A": "b"}, True)


def test_only_the_reading_tools_are_approved_and_earlier_approvals_stay(project):
    allowed = '{"permissions": {"allow": ["Bash(ls)", "mcp__mdmem__search"]}}'
    project.write_file(".claude/settings.json", allowed)
    assert not is_installed(project, "claude")

    install(project, "claude")

    settings = json.loads(read(project, ".claude/settings.json"))
    assert settings["permissions"] == {
        "allow": ["Bash(ls)", "mcp__mdmem__search", "mcp__mdmem__read"]
    }
    uninstall(project, "claude")
    assert read(project, ".claude/settings.json") == allowed


@pytest.mark.parametrize(("leaves", "stays"), [("claude", "copilot"), ("copilot", "claude")])
def test_a_shared_server_entry_stays_until_its_last_host_goes(project, leaves, stays):
    install(project, stays)
    assert not is_installed(project, leaves)
    install(project, leaves)

    uninstall(project, leaves)

    assert not is_installed(project, leaves)
    assert "MCP server" not in str(install(project, stays)["changes"])
    uninstall(project, stays)
    assert project.status() == ""


def test_a_plugin_file_of_the_users_own_is_left_alone(project):
    project.write_file(".opencode/plugins/mdmem.js", "// My own mdmem plugin\n")
    project.commit()

    assert "a file of your own" in str(install(project, "opencode")["warnings"])
    uninstall(project, "opencode")
    assert project.status() == ""


def test_opencode_gets_no_agents_file_that_would_hide_the_claude_file(project):
    project.write_file("CLAUDE.md", "# Rules\n")

    install(project, "opencode")

    assert "source: agent" in read(project, "CLAUDE.md")
    assert not (project.root / "AGENTS.md").exists()


def test_codex_waits_for_the_server_but_does_not_require_it(project):
    project.write_file(".codex/config.toml", '#:schema x\n[tui]\ntheme = "dark"\n')

    install(project, "codex")

    text = read(project, ".codex/config.toml")
    assert text.startswith("#:schema") and tomllib.loads(text)["mcp_optional_startup_grace_ms"]
    assert "required" not in text


@pytest.mark.parametrize(
    ("host", "fields"), [("codex", ["commandWindows"]), ("copilot", ["powershell", "windows"])]
)
def test_windows_has_a_command_of_its_own(project, host, fields):
    settings = first_file(project, host)

    for handler in handlers(settings):
        for field in fields:
            assert f"{{ mdmem hook --host {host} }}" in handler.fields[field]
            assert "&&" not in handler.fields[field], "Windows PowerShell 5 cannot parse it"


def test_install_warns_of_settings_that_git_ignores(project):
    project.write_file(".gitignore", "/.claude/\n")

    assert "git add -f .claude/settings.json" in str(install(project, "claude")["warnings"])

    project.git("add", "-f", ".claude/settings.json")
    assert "ignore" not in str(install(project, "claude")["warnings"])


def for_user(command, host):
    return run(Project(Path.home()), command, host, "--user")


@pytest.mark.parametrize("is_lived_in", [False, True])
@pytest.mark.parametrize("host", HOSTS)
def test_a_user_install_is_repeatable_and_undone_exactly(project, host, is_lived_in):
    home = Project(Path.home())
    own = {
        ".claude/settings.json": '{"permissions": {"allow": []}, "model": "x"}',
        ".copilot/mcp-config.json": '{"mcpServers": {}}',
        ".config/opencode/opencode.json": "{}",
    }
    for name, content in (LIVED_IN | own if is_lived_in else {}).items():
        home.write_file(name, content)
    before = files_under(home.root)

    assert for_user("install", host)["changes"]
    assert for_user("install", host)["changes"] == []
    assert project.status() == ""

    for_user("uninstall", host)
    assert files_under(home.root) == before


def test_a_user_install_follows_the_hosts_variable_and_links_to_dotfiles(tmp_path, monkeypatch):
    dotfile = Project(tmp_path).write_file("dotfiles/codex.toml", 'model = "x"\n')
    link = tmp_path / "codex-home/config.toml"
    link.parent.mkdir()
    link.symlink_to(dotfile)
    monkeypatch.setenv("CODEX_HOME", str(link.parent))

    for_user("install", "codex")
    assert link.is_symlink() and "[mcp_servers.mdmem]" in dotfile.read_text()

    for_user("uninstall", "codex")
    assert os.listdir(link.parent) == ["config.toml"] and link.read_text() == 'model = "x"\n'
