"""The MCP prompt, from the real server."""

import pytest
from mcp import types

from tests.learn.past import converse
from tests.mcp.test_server import talk


@pytest.mark.parametrize("name", ["claude-code", "opencode"])
def test_conversations_are_read_only_when_the_user_asks(project, name):
    converse(project.root, "Never edit old migrations.")

    async def conversation(client, call):
        text = (await client.get_prompt("learn")).messages[0].content.text
        assert ("old migrations" in text) == (name != "opencode") and "`mdmem learn" in text
        await call("remember", text="Old migrations are never edited.", basis="user_said")
        assert "migrations" not in (await client.get_prompt("learn")).messages[0].content.text

    talk(conversation, project.root, client_info=types.Implementation(name=name, version="1"))
