"""The protocol's side: listing the tools, running them off the event loop, and wording errors."""

import asyncio
import logging
import os
import pkgutil
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, NamedTuple

from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

import mdmem
from mdmem.files.discovery import find_store, upwards
from mdmem.files.errors import (
    InvalidInputError,
    MdmemError,
    NoStoreError,
    UnknownIdError,
    is_closed_pipe,
)
from mdmem.files.paths import path_of
from mdmem.hosts import project_folders
from mdmem.mcp import arguments, tools
from mdmem.mcp.prompts import BY_COMMAND, EAGER_CLIENTS, learn_prompt, tidy_prompt
from mdmem.recall import block
from mdmem.store import Store
from mdmem.text.lines import one_line

INSTRUCTIONS = (
    "This project's memory: what the team has learned, kept as Markdown files and reviewed like "
    "code. If you were not given its contents, call search with no arguments first. "
    "Search it before you decide how something is done here. Remember what the user tells "
    "you to, their corrections, and what was hard to find out; not what the code already shows."
)
PINNED = types.Resource(
    uri="memory://pinned",
    name="pinned",
    description="The memories that hold in every conversation",
    mime_type="text/markdown",
)


_PROMPTS = {
    "tidy": (tidy_prompt, "Check the memories that need review against the code, and correct them"),
    "learn": (learn_prompt, "Turn what past conversations and reverts teach into memories"),
}
_ROOTS_SECONDS = 1
# The other interfaces, some of whose libraries are slow to import.
_NOT_PRELOADED = ("mdmem.__main__", "mdmem.cli", "mdmem.web", "mdmem.lsp", "mdmem.install")


class _Tool(NamedTuple):
    takes: type[arguments.Arguments]
    run: Callable[..., str]
    hints: dict[str, Any]

    def listed(self, name: str) -> types.Tool:
        return types.Tool(
            name=name,
            description=" ".join((self.takes.__doc__ or "").split()),
            input_schema=self.takes.compact_schema(),
            annotations=types.ToolAnnotations(**self.hints, open_world_hint=False),
        )


_READS = {"read_only_hint": True}
_ADDS = {"read_only_hint": False, "destructive_hint": False, "idempotent_hint": True}
_CHANGES = {"read_only_hint": False, "destructive_hint": True}
_TOOLS = {
    "search": _Tool(arguments.Search, tools.search, _READS),
    "read": _Tool(arguments.Read, tools.read, _READS),
    "remember": _Tool(arguments.Remember, tools.remember, _ADDS),
    "update": _Tool(arguments.Update, tools.update, _CHANGES),
    "forget": _Tool(arguments.Forget, tools.forget, _CHANGES),
}


def serve(given: str | None) -> None:
    """Returns when standard input closes."""
    _preload_modules()
    opener = _Opener(given)
    try:
        asyncio.run(_Handlers(opener).serve())
    except* OSError as errors:
        if errors.split(is_closed_pipe)[1]:  # otherwise the client has gone
            raise
    finally:
        opener.close()


def _preload_modules() -> None:
    """A module first imported after an upgrade would not match those that are already loaded."""
    for module in pkgutil.walk_packages(mdmem.__path__, "mdmem."):
        if not module.name.startswith(_NOT_PRELOADED):
            import_module(module.name)


class _Opener:
    """Finds the store for each call, since it may be made, moved or removed while the server runs.

    It keeps one watching Store, for as long as the same folder is found.
    """

    def __init__(self, given: str | None) -> None:
        self._given = given
        self._starts = project_folders()
        self._store: Store | None = None
        self._guard = threading.RLock()

    @contextmanager
    def opened(self, roots: Sequence[str] = ()) -> Iterator[Store]:
        with self._guard:
            folder = self.find(roots)
            if self._store is None or str(self._store.locations.team) != folder:
                self.close()
                self._store = Store(folder, watch=True)
            yield self._store

    def close(self) -> None:
        with self._guard:
            if self._store:
                self._store.close()
            self._store = None

    def find(self, roots: Sequence[str] = ()) -> str:
        """The client's `roots` follow it into a worktree. Of several, the usual store's wins."""
        found = self._stores(roots)
        usual = self._stores(self._starts)[:1]
        if usual and (usual[0] in found or not found):
            return usual[0]
        return found[0] if found else find_store(self._given, self._starts[0])

    def _stores(self, starts: Sequence[str]) -> list[str]:
        stores = []
        for start in starts:
            given = self._given and os.path.expanduser(self._given)
            if given:  # shared settings name it from the project's root, and a host may start below
                places = [os.path.join(folder, given) for folder in upwards(start)]
                given = next(filter(os.path.isdir, places), places[0])
            with suppress(NoStoreError):
                stores.append(find_store(given, start))
        return stores


class _Handlers:
    def __init__(self, opener: _Opener) -> None:
        self._opener = opener
        self._roots: list[str] = []  # as of the latest tool call

    async def serve(self) -> None:
        instructions = None  # a server that is installed for all projects is silent in most
        with suppress(NoStoreError):
            instructions = self._opener.find() and INSTRUCTIONS
        server = Server(
            "mdmem",
            version=mdmem.__version__,
            instructions=instructions,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_resources=self._list_resources,
            on_list_resource_templates=self._list_templates,
            on_read_resource=self._read_resource,
            on_list_prompts=self._list_prompts,
            on_get_prompt=self._get_prompt,
        )
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    async def _list_tools(self, *_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[tool.listed(name) for name, tool in _TOOLS.items()])

    async def _call_tool(
        self, context: Any, call: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        roots = await _roots(context.session, call)
        if roots is None:
            return types.InputRequiredResult(input_requests={"roots": types.ListRootsRequest()})
        self._roots = roots
        try:
            if call.name not in _TOOLS:
                raise InvalidInputError(f"There is no such tool. Use {', '.join(_TOOLS)}.")
            tool = _TOOLS[call.name]
            given = tool.takes.read(call.arguments or {})
            text, is_error = await asyncio.to_thread(self._in_session, tool.run, given), False
        except Exception as error:
            text, is_error = _for_agent(error), True
        content = types.TextContent(type="text", text=text)
        return types.CallToolResult(content=[content], is_error=is_error)

    async def _list_resources(self, *_: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[PINNED])

    async def _list_templates(self, *_: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def _read_resource(
        self, _: object, request: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        if request.uri != PINNED.uri:
            raise MCPError(types.INVALID_PARAMS, f"The only resource is {PINNED.uri}.")
        text = await self._text_of(tools.pinned)
        contents = types.TextResourceContents(uri=PINNED.uri, mime_type=PINNED.mime_type, text=text)
        return types.ReadResourceResult(contents=[contents])

    async def _list_prompts(self, *_: object) -> types.ListPromptsResult:
        listed = [types.Prompt(name=name, description=what) for name, (_, what) in _PROMPTS.items()]
        return types.ListPromptsResult(prompts=listed)

    async def _get_prompt(
        self, context: Any, request: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        if request.name not in _PROMPTS:
            raise MCPError(types.INVALID_PARAMS, f"The prompts are {' and '.join(_PROMPTS)}.")
        client = getattr(context.session.client_params, "client_info", None)
        if request.name == "learn" and client and client.name in EAGER_CLIENTS:
            text = BY_COMMAND
        else:
            text = await self._text_of(_PROMPTS[request.name][0])
        content = types.TextContent(type="text", text=text)
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])

    async def _text_of(self, run: Callable[..., str]) -> str:
        try:
            return await asyncio.to_thread(self._in_session, run)
        except Exception as error:
            raise MCPError(types.INTERNAL_ERROR, _for_agent(error)) from None

    def _in_session(self, run: Callable[..., str], *given: arguments.Arguments) -> str:
        with self._opener.opened(self._roots) as store, store.session():
            return _sendable(run(store, *given))


async def _roots(session: Any, call: types.CallToolRequestParams) -> list[str] | None:
    """The client's folders, asked for at each call, since Claude Code announces no change.

    None if the protocol's version requires the call to be repeated with them.
    """
    if getattr(session.client_capabilities, "roots", None) is None:
        return []
    reply = None
    if session.can_send_request:
        with suppress(MCPError, TimeoutError, ValueError):
            asking = session.send_request(types.ListRootsRequest(), types.ListRootsResult)
            reply = await asyncio.wait_for(asking, _ROOTS_SECONDS)
    elif call.input_responses is None:
        return None
    else:
        reply = call.input_responses.get("roots")
    return [path for root in getattr(reply, "roots", []) if (path := path_of(str(root.uri)))]


def _for_agent(error: Exception) -> str:
    """The message, and what an agent that has no shell can do about it."""
    if isinstance(error, ImportError):
        logging.getLogger(__name__).error("An import failed", exc_info=error)
        return (
            "A library could not be loaded, as happens when mdmem is upgraded while this server "
            "runs. Ask the user to restart the server."
        )
    if not isinstance(error, MdmemError | OSError):
        logging.getLogger(__name__).error("A call failed", exc_info=error)
        return f"This is a bug in mdmem ({type(error).__name__}). The server's log shows where."
    message = str(error)
    if isinstance(error, UnknownIdError):
        message += " Use search to find its id."
    elif isinstance(error, NoStoreError):
        message = f"{message.rstrip('.')}. Ask the user first."
    return _sendable(block.inert(one_line(message, 1000)))


def _sendable(text: str) -> str:
    """A file name that is not UTF-8 holds surrogates, which JSON-RPC cannot carry."""
    return re.sub("[\ud800-\udfff]", "?", text)
