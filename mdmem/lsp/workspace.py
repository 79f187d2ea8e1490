"""The editor's open files, their positions, and the store that each belongs to."""

import os
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.workspace import PositionCodec

from mdmem.checks.check import draft_of
from mdmem.files.agent_files import is_instruction_file, is_markdown
from mdmem.files.discovery import find_store
from mdmem.files.errors import InvalidInputError, NoStoreError
from mdmem.files.memory import SCOPES, Memory
from mdmem.files.paths import path_of
from mdmem.files.reading import read_bytes
from mdmem.state.store_state import StoreState
from mdmem.store import Store
from mdmem.text.lines import lines_of


class Document:
    """pygls's own documents also end lines at form feeds and U+2028, which no editor does."""

    def __init__(
        self, uri: str, path: Path, text: str, codec: PositionCodec, version: int | None = None
    ) -> None:
        self.uri, self.path, self.text, self.version = uri, path, text, version
        self._codec = codec

    @cached_property
    def lines(self) -> list[str]:
        """With their ends. As in an editor, an empty line follows the last line end."""
        *lines, last = lines_of(self.text + ".")
        return [*lines, last[:-1]]

    @cached_property
    def starts(self) -> list[int]:
        return list(accumulate(map(len, self.lines), initial=0))

    def offset(self, position: types.Position) -> int:
        if position.line >= len(self.lines):
            return len(self.text)
        widths = map(self._codec.client_num_units, self.lines[position.line].rstrip("\r\n"))
        return self.starts[position.line] + bisect_right([*accumulate(widths)], position.character)

    def position(self, offset: int) -> types.Position:
        line = min(bisect_right(self.starts, offset), len(self.lines)) - 1
        before = self.text[self.starts[line] : offset]
        return types.Position(line, self._codec.client_num_units(before))

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def range_in_line(self, number: int, span: tuple[int, int]) -> types.Range:
        """As a finding gives it: the line from 1, and characters from 0."""
        start = self.starts[min(number, len(self.lines)) - 1]
        start += number == 1 and self.text.startswith("\ufeff")  # findings do not count the mark
        return self.range(start + span[0], start + span[1])

    def edits_to(self, text: str) -> list[types.TextEdit]:
        """Only the lines that differ, so that the cursor and marks stay where they are."""
        mark = "\ufeff" * self.text.startswith("\ufeff")
        old, new = lines_of(self.text), lines_of(mark + text)
        return [
            types.TextEdit(self.range(self.starts[start], self.starts[end]), "".join(new[a:b]))
            for kind, start, end, a, b in SequenceMatcher(None, old, new).get_opcodes()
            if kind != "equal"
        ]


def line_range(line: int = 0) -> types.Range:
    return types.Range(types.Position(line, 0), types.Position(line, 0))


class Project:
    """A store, with what the server remembers about it."""

    def __init__(self, folder: str) -> None:
        self.store = Store(folder, watch=True)
        self.version = 0  # grows when its files change, but not with a dry run
        self.moves: list[tuple[Memory, Memory]] = []  # renames that the editor may make or undo
        self.about: dict[Path, list[Memory]] = {}  # by source file, at this version
        self._memories: list[Memory] | None = None
        self._changes = -1

    @contextmanager
    def session(self) -> Iterator[StoreState]:
        with self.store.session(waits_for_git=False) as state:
            if self._changes != state.indexes.changes:
                self.version, self.about, self._memories = self.version + 1, {}, None
            self._changes = state.indexes.changes
            try:
                yield state
            finally:
                self._changes = state.indexes.changes

    @property
    def memories(self) -> list[Memory]:
        """Retired ones too: telling them all apart would slow the first keystroke after a save."""
        if self._memories is None:
            self._memories = self.store.list(all=True)
        return self._memories

    def holds(self, path: Path) -> bool:
        return any(path.is_relative_to(self.store.locations.folder(scope)) for scope in SCOPES)


class Opened(NamedTuple):
    """What a request is about."""

    workspace: "Workspace"
    project: Project
    state: StoreState
    document: Document
    memory: Memory | None  # as the unsaved text reads; None in any other file

    @property
    def saved(self) -> list[Memory]:
        """The memories in the file on disk. An instruction file has one for each section."""
        path = self.document.path
        if self.memory:
            return list(filter(None, [self.state.indexes.get(self.memory.scope, self.memory.id)]))
        may_be_source = is_markdown(path.name) or is_instruction_file(path.as_posix())
        return [each for each in self.state.sources() if each.path == path] if may_be_source else []


class Workspace:
    def __init__(self, server: LanguageServer, given: str | None) -> None:
        self._server, self._given = server, given
        self.projects: dict[str, Project] = {}

    def close(self) -> None:
        for project in self.projects.values():
            project.store.close()

    def documents(self) -> list[Document]:
        """Those that the editor has open, with their unsaved text."""
        uris = [each.uri for each in self._server.workspace.text_documents.values()]
        return list(filter(None, map(self._open_document, uris)))

    def _open_document(self, uri: str) -> Document | None:
        workspace = self._server.workspace
        held = workspace.get_text_document(uri)
        if held.version is None or not (typed := path_of(uri)):  # only an open one has a version
            return None
        path = Path(os.path.realpath(os.path.dirname(typed)), os.path.basename(typed))
        return Document(held.uri, path, held.source, workspace.position_codec, held.version)

    def document(self, path: Path, saved: bytes | None = None) -> Document:
        """As the editor has it, or else as it is saved."""
        if opened := next((each for each in self.documents() if each.path == path), None):
            return opened
        text = (read_bytes(path) if saved is None else saved).decode("utf-8-sig", "replace")
        return Document(self.uri_of(path), path, text, self._server.workspace.position_codec)

    def uri_of(self, path: Path) -> str:
        """Through the same links as the editor's folder, or it would open the file twice."""
        for root in self._roots():
            if path.is_relative_to(real := os.path.realpath(root)):
                return Path(root, path.relative_to(real)).as_uri()
        return path.as_uri()

    def location(self, path: Path, line: int = 0) -> types.Location:
        return types.Location(self.uri_of(path), line_range(line))

    @property
    def edit_support(self) -> types.WorkspaceEditClientCapabilities:
        offers = self._server.client_capabilities.workspace
        return (offers and offers.workspace_edit) or types.WorkspaceEditClientCapabilities()

    def _roots(self) -> list[str]:
        workspace = self._server.workspace
        uris = [each.uri for each in workspace.folders.values()] or [workspace.root_uri or ""]
        return list(filter(None, map(path_of, uris)))

    def _project_above(self, folder: str) -> Project | None:
        with suppress(NoStoreError):
            found = find_store(self._given, folder)
            if found not in self.projects:
                self.projects[found] = Project(found)
            return self.projects[found]
        return None

    def all_projects(self) -> list[Project]:
        """Those of the open files and folders."""
        folders = [*(str(each.path.parent) for each in self.documents()), *self._roots()]
        return list(filter(None, dict.fromkeys(map(self._project_above, dict.fromkeys(folders)))))

    def project_of(self, path: Path) -> Project | None:
        """The nearest store above a file. A private memory may lie outside its project."""
        nearest = self._project_above(str(path.parent))
        if path.suffix == ".md" and not (nearest and nearest.holds(path)):
            nearest = next((each for each in self.all_projects() if each.holds(path)), nearest)
        is_own = nearest and (
            nearest.holds(path) or path.is_relative_to(nearest.store.locations.root)
        )
        return nearest if is_own else None

    @contextmanager
    def opened(self, uri: str) -> Iterator[Opened | None]:
        """None for a file that is closed, or belongs to no store."""
        document = self._open_document(uri)
        if not (document and (project := self.project_of(document.path))):
            yield None
            return
        with project.session() as state:
            yield Opened(self, project, state, document, memory_in(state, document))


def memory_in(state: StoreState, document: Document) -> Memory | None:
    with suppress(InvalidInputError):
        return draft_of(state, document.path, document.text)
    return None
