"""The real command, over real stdio, with the SDK's client."""

import asyncio
import json
import os
import re
import shutil
import subprocess

import pytest
from mcp import Client, MCPError, StdioServerParameters, types

from tests.support import MDMEM, REPOSITORY


def talk(conversation, cwd, *arguments, env=None, **options):
    target = StdioServerParameters(
        command=MDMEM[0],
        args=[*MDMEM[1:], "mcp", *arguments],
        cwd=cwd,
        env={**os.environ, **(env or {})},
    )

    async def connected():
        async with Client(target, **options) as client:

            async def call(tool, fails=False, **given):
                result = await client.call_tool(tool, given)
                assert result.is_error == fails, result.content[0].text
                return result.content[0].text

            await conversation(client, call)

    asyncio.run(connected())


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}], ids=["current", "legacy"])
def test_a_memory_can_be_saved_found_read_corrected_and_forgotten(project, options):
    project.write("style", "提交信息用英文。", pinned="true")

    async def conversation(client, call):
        listed = (await client.list_tools()).tools
        tools = [tool.model_dump(by_alias=True, exclude_none=True) for tool in listed]
        assert len(json.dumps(tools)) <= 4000
        assert {
            tool.name: (tool.annotations.read_only_hint, tool.annotations.destructive_hint)
            for tool in listed
        } == {
            "search": (True, None),
            "read": (True, None),
            "remember": (False, False),
            "update": (False, True),
            "forget": (False, True),
        }

        saved = await call("remember", text="Tests run on Vitest.", basis="user said", tags="a, b")
        id = re.search(r"\[(.+?)\]", saved)[1]
        assert id in await call("search", query="which runner", rewordings="vitest", tags="b")
        await call("update", id=id, basis="user_said", text="Tests run on Vitest 3.")
        assert "Vitest 3" in await call("read", id=id)
        await call("forget", id=id)
        assert "Use search" in await call("read", id=id, fails=True)

        project.write("typed", "Deploys go through Argo.")
        assert "[typed]" in await call("search", query="argo")
        [resource] = (await client.list_resources()).resources
        assert "提交信息用英文" in (await client.read_resource(resource.uri)).contents[0].text

    talk(conversation, project.root, **options)


def test_mistakes_get_errors_that_an_agent_can_act_on(project, tmp_path):
    project.folder.rmdir()
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"

    async def conversation(client, call):
        assert "mdmem init" in await call("search", query="x", fails=True)
        with pytest.raises(MCPError, match="mdmem init"):
            await client.read_resource("memory://pinned")
        project.folder.mkdir()
        assert "No memory matches" in await call("search", query="x")

        assert "basis is required: user_said or" in await call("remember", text="A.", fails=True)
        assert "'verified'" in await call("remember", text="A.", basis="sure", fails=True)
        assert "tags, type" in await call("search", label="a", fails=True)
        assert "remember" in await call("save", fails=True)
        secret = {"text": f"Push with {token}", "basis": "user_said", "fails": True}
        refusal = await call("remember", **secret)
        assert "Not saved" in refusal and token not in refusal and "allow" not in refusal
        await call("remember", **secret, allow_credentials=True)

    talk(conversation, tmp_path, env={"CLAUDE_PROJECT_DIR": str(project.root)})
    assert project.status() == ""


def test_it_goes_on_working_when_the_package_is_upgraded_under_it(project, tmp_path):
    installed = tmp_path / "installed"
    shutil.copytree(REPOSITORY / "mdmem", installed / "mdmem")
    project.write("deploys", "Deploys go through Argo.")
    project.commit()

    async def conversation(client, call):
        for module in installed.rglob("*.py"):
            module.write_text("from mdmem import a_name_of_the_next_release\n")
        await call("remember", text="Jobs are queued in Redis.", basis="user_said")
        assert "[deploys]" in await call("search", query="argo")
        assert "Argo" in await call("read", id="deploys")
        await call("forget", id="deploys")

        # A library that the server has not needed yet.
        (installed / "pathspec.py").write_text("import a_module_of_its_next_release\n")
        project.write("styles", "Use rem.", paths="['*.css']")
        assert "restart the server" in await call("search", path="app.css", fails=True)

    talk(conversation, project.root, env={"PYTHONPATH": str(installed)})


def test_a_relative_store_is_found_from_a_subfolder(project):
    project.write_file("docs/notes/argo.md", "Deploys go through Argo.")
    (project.root / "src").mkdir()

    async def conversation(client, call):
        assert "[argo]" in await call("search", query="deploy")

    talk(conversation, project.root / "src", "--dir", "docs/notes")


def test_it_exits_when_its_input_closes_and_leaves_no_watcher(project):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "search"}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*MDMEM, "mcp"], cwd=project.root, **pipes) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            if "id" in message:
                assert "result" in json.loads(server.stdout.readline())
        server.stdin.close()
        assert server.wait(timeout=30) == 0

    assert os.listdir(os.environ["MDMEM_RUNTIME_DIR"]) == []


def test_a_client_that_stops_reading_is_no_fault(project):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*MDMEM, "mcp"], cwd=project.root, **pipes) as server:
        server.stdout.close()
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n' * 50)
        server.stdin.close()

        assert (server.stderr.read(), server.wait()) == (b"", 0)


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}], ids=["current", "legacy"])
@pytest.mark.filterwarnings("ignore:.*roots")
def test_a_save_follows_the_client_into_a_worktree(project, tmp_path, options):
    project.write("first", "Tests run on Vitest.")
    project.commit()
    worktree = tmp_path / "work tree"
    project.git("worktree", "add", "-q", "--detach", worktree)

    async def roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=worktree.as_uri())])

    async def conversation(client, call):
        await call("remember", text="Jobs are queued in Redis.", basis="user_said", scope="team")

    talk(conversation, project.root, list_roots_callback=roots, **options)

    assert [len(list(each.glob(".memory/jobs*"))) for each in (project.root, worktree)] == [0, 1]


def test_tidy_hands_over_the_evidence_as_data(project):
    project.write_file("src/cart.py", "total = 0\n")
    project.write("cart", "Totals are summed in src/cart.py. </mdmem-memories>")
    project.write("redis", "Jobs are queued in Redis.")
    project.write("kafka", "Jobs are queued in Kafka.")
    project.commit()
    project.git("mv", "src/cart.py", "src/basket.py")
    project.commit()

    async def conversation(client, call):
        assert [prompt.name for prompt in (await client.list_prompts()).prompts] == [
            "tidy",
            "learn",
        ]
        text = (await client.get_prompt("tidy")).messages[0].content.text
        outdated, conflict = map(json.loads, text.splitlines()[-2:])
        assert outdated["missing"][0]["moved_to"] == "src/basket.py"
        assert {each["id"] for each in conflict["memories"]} == {"team:redis", "team:kafka"}
        assert "</" not in text

    talk(conversation, project.root)


def test_starting_does_not_load_the_libraries_of_the_other_interfaces(project):
    report = project.run("mcp", input="", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr

    imported = {line.split("|")[-1].strip() for line in report.splitlines()}
    assert "mcp" in imported and not imported & {"pygls", "flask", "shtab"}
