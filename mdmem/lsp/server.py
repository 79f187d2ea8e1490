"""The language server's requests, over stdio. Each is answered from the Store."""

import asyncio
import logging
import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

import mdmem
from mdmem.checks.check import review_text
from mdmem.code.definitions import find_definitions
from mdmem.files.errors import FileChangedError, MdmemError
from mdmem.files.memory import Memory
from mdmem.files.paths import path_of
from mdmem.files.reading import read_bytes
from mdmem.lsp import completion, edits, navigation
from mdmem.lsp.diagnostics import Diagnostics
from mdmem.lsp.workspace import Opened, Workspace, line_range
from mdmem.recall.file_recall import about_files
from mdmem.store import Store
from mdmem.text.lines import one_line

T = TypeVar("T")
_MOST_LENSES = 2
_MOST_SYMBOLS = 50
_CLOSING_SECONDS = 1


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts, since pygls applies partial changes by lines that are not an editor's.
        super().__init__("mdmem", mdmem.__version__, types.TextDocumentSyncKind.Full)
        self._workers = ThreadPoolExecutor()  # asyncio would wait for its own before it ends

    def serve(self, given: str | None) -> NoReturn:
        """Ends the process, so that no thread which waits for git or a watch outlasts `exit`."""
        self.files = Workspace(self, given and os.path.abspath(os.path.expanduser(given)))
        self.diagnostics = Diagnostics(self, self.files)
        logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_fault)
        try:
            # pygls closes the stream that it writes to.
            with open(sys.stdout.fileno(), "wb", closefd=False) as output:
                self.start_io(stdout=output)
        finally:
            self.diagnostics.close()
        # Closing saves each store's index cache, which the next start can do without.
        closing = threading.Thread(target=self.files.close)
        closing.start()
        closing.join(_CLOSING_SECONDS)
        os._exit(0)

    async def in_thread(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.wrap_future(self._workers.submit(work, *arguments))

    def answer(self, uri: str, question: Callable[[Opened], T]) -> T | None:
        """None for a file that belongs to no store."""
        try:
            with self.files.opened(uri) as at:
                return question(at) if at else None
        except MdmemError as error:
            message = _plain(str(error))
            raise JsonRpcException(message, types.LSPErrorCodes.RequestFailed.value) from None

    def tell(self, notice: str) -> None:
        self.window_show_message(types.ShowMessageParams(types.MessageType.Info, _plain(notice)))

    def show(self, uri: str, line: int = 0) -> None:
        """An editor that cannot open a file for a server is told where it is."""

        def answered(reply: Future[types.ShowDocumentResult]) -> None:
            if not reply.cancelled() and reply.exception():
                self.tell(f"The memory is in {path_of(uri)}")

        shown = types.ShowDocumentParams(uri, False, True, line_range(line))
        self.window_show_document(shown).add_done_callback(answered)

    def at_cursor(self, params: Any, question: Callable[[Opened, Memory, int], T]) -> T | None:
        """None outside a memory."""
        return self.answer(
            params.text_document.uri,
            lambda at: (
                question(at, at.memory, at.document.offset(params.position)) if at.memory else None
            ),
        )


def _plain(notice: str) -> str:
    """VS Code makes links in its notices, and one may quote a file's name."""
    return notice.replace("](", "] (")


def _is_fault(record: logging.LogRecord) -> bool:
    """Not a refusal, which the editor shows, nor the cancelling of a request that is answered."""
    is_refusal = record.exc_info and isinstance(record.exc_info[1], JsonRpcException)
    return record.levelno >= logging.ERROR and not is_refusal


server = Server()


@server.feature(types.INITIALIZED)
async def initialized(_: types.InitializedParams) -> None:
    await server.diagnostics.follow_changes()


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def changed(params: Any) -> None:
    server.diagnostics.schedule(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(["[", "/", " "]))
def complete(params: types.CompletionParams) -> types.CompletionList | None:
    items = server.at_cursor(params, completion.completions)
    return types.CompletionList(is_incomplete=True, items=items) if items else None


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(params: types.HoverParams) -> types.Hover | None:
    text = server.answer(
        params.text_document.uri,
        lambda at: navigation.hover(at, at.document.offset(params.position)),
    )
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text)) if text else None


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
async def definition(params: types.DefinitionParams) -> list[types.Location] | None:
    if link := server.at_cursor(params, lambda at, _, cursor: navigation.link_at(at, cursor)):
        return [server.files.location(link.memory.path)]
    locations = server.answer(params.text_document.uri, lambda at: at.state.locations)
    if not (locations and (code := server.at_cursor(params, navigation.code_at))):
        return None
    if code.kind == "identifier":
        name, holders = code.moved_to or code.name, [code.path] if code.path else []
        places = await server.in_thread(find_definitions, locations, name, holders)
    else:
        file = locations.root / (code.moved_to or code.path)
        places = [(file, 0)] if os.path.isfile(file) else []
    return [server.files.location(*place) for place in places] or None


@server.feature(types.TEXT_DOCUMENT_REFERENCES)
def references(params: types.ReferenceParams) -> list[types.Location] | None:
    return server.at_cursor(params, navigation.references)


@server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def prepare_rename(params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder | None:
    def prepared(at: Opened, memory: Memory, cursor: int) -> types.PrepareRenamePlaceholder:
        start, end, meant = navigation.link_at(at, cursor) or (cursor, cursor, memory)
        place = at.document.range(min(start, cursor), max(end, cursor))
        return types.PrepareRenamePlaceholder(place, meant.id)

    return server.at_cursor(params, prepared)


@server.feature(types.TEXT_DOCUMENT_RENAME)
def rename(params: types.RenameParams) -> types.WorkspaceEdit | None:
    def renamed(at: Opened, memory: Memory, cursor: int) -> types.WorkspaceEdit:
        link = navigation.link_at(at, cursor)
        return edits.rename(at, link.memory if link else memory, params.new_name)

    return server.at_cursor(params, renamed)


@server.feature(types.WORKSPACE_SYMBOL)
def symbols(params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    found: dict[Path, Memory] = {}
    for store in (project.store for project in server.files.all_projects()):
        if params.query.strip():
            hits = store.search(params.query, _MOST_SYMBOLS, unfinished=True, semantic=False)
            found |= {hit.memory.path: hit.memory for hit in hits}
        else:
            found |= {memory.path: memory for memory in store.list()[:_MOST_SYMBOLS]}
    return [
        types.SymbolInformation(
            location=server.files.location(path),
            name=_title(memory, 120),
            kind=types.SymbolKind.File,
            container_name=memory.address,
        )
        for path, memory in found.items()
    ]


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION)
async def code_actions(params: types.CodeActionParams) -> list[types.CodeAction] | None:
    """Editors also ask at each move of the cursor, to show a light bulb."""
    uri, place = params.text_document.uri, params.range
    is_asked = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic

    def offered(at: Opened) -> list[types.CodeAction]:
        if not at.memory:
            return list(edits.action_for_new_memory(at, place)) if is_asked else []
        is_wanted = is_asked or params.context.diagnostics
        return list(edits.actions_in_memory(at, place, is_asked=is_asked)) if is_wanted else []

    found = server.answer(uri, offered) or []
    if is_asked and (about := await _memories_about(uri)):  # Helix shows no lenses
        command = _opening("Open a memory about this file", about)
        found.append(types.CodeAction(command.title, command=command))
    kinds = tuple(params.context.only or [""])  # a kind includes all that start with it
    return [each for each in found if (each.kind or "").startswith(kinds)] or None


@server.feature(types.TEXT_DOCUMENT_CODE_LENS)
async def code_lenses(params: types.CodeLensParams) -> list[types.CodeLens] | None:
    about = await _memories_about(params.text_document.uri)
    commands = [_opening(_title(memory, 60), [memory]) for memory in about[:_MOST_LENSES]]
    if len(about) > _MOST_LENSES:
        commands.append(_opening(f"all {len(about)} memories", about))
    return [types.CodeLens(line_range(), command) for command in commands] or None


async def _memories_about(uri: str) -> list[Memory]:
    """In a thread with a Store of its own, since git tells apart the files that share a name."""

    def looked_up(folder: Path, path: Path) -> list[Memory]:
        with Store(folder) as store, store.session() as state:
            state.include_stores_above([str(path)])
            found = (each.memory for each in about_files(state, [str(path)], ""))
            return list(filter(state.is_live, found))

    at = server.answer(uri, lambda at: at)
    if not at or at.project.holds(at.document.path):
        return []
    known, path = at.project.about, at.document.path
    if path not in known:
        known[path] = await server.in_thread(looked_up, at.state.locations.team, path)
    return known[path]


def _title(memory: Memory, at_most: int) -> str:
    return one_line(memory.title, at_most) or memory.id


def _opening(title: str, memories: Sequence[Memory]) -> types.Command:
    choices = [
        {"uri": server.files.uri_of(each.path), "title": f"{_title(each, 100)} ({each.id})"}
        for each in memories
    ]
    return types.Command(title, edits.OPEN, arguments=[choices])


@server.command(edits.OPEN)
async def open_memory(ls: Server, choices: list[dict[str, Any]]) -> None:
    """Asks which, if there are several. On Python 3.14 pygls fails if `choices` comes first."""
    if len(choices) > 1:
        items = [types.MessageActionItem(each["title"]) for each in choices]
        question = types.ShowMessageRequestParams(types.MessageType.Info, "Open a memory", items)
        chosen = await ls.window_show_message_request_async(question)
        choices = [each for each in choices if chosen and each["title"] == chosen.title]
    for choice in choices[:1]:
        ls.show(choice["uri"], choice.get("line", 0))


@server.command(edits.APPLY)
def apply_remedy(uri: str, title: str) -> None:
    def applied(at: Opened) -> None:
        path, typed = at.document.path, at.document.text
        if not at.saved or read_bytes(path).decode("utf-8-sig", "replace") != typed:
            raise FileChangedError("This memory has unsaved changes. Save it, then try again.")
        items = review_text(at.state, path, typed)
        remedies = dict(each for item in items for each in edits.remedies(at, item))
        if title not in remedies:
            raise FileChangedError("The memory has changed since, so nothing was done.")
        steps = [step._replace(memory=at.saved[0]) for step in remedies[title]]
        for step, memory, *_ in at.project.store.apply(steps):
            if step.action == "promote":
                server.show(at.workspace.uri_of(memory.path))
            else:
                server.tell("Moved to the trash. `mdmem restore` brings it back.")

    server.answer(uri, applied)
