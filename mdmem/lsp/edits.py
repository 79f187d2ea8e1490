"""A plan's changes as a workspace edit, which the editor applies and can undo."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import cast

from lsprotocol import types

from mdmem.changes import move
from mdmem.changes.plan import Change, Plan, commit
from mdmem.files.errors import InvalidInputError
from mdmem.files.memory import Memory
from mdmem.files.shell import command
from mdmem.files.writing import Edit, explained
from mdmem.lsp.documents import Document
from mdmem.lsp.workspace import Opened, memory_in


def planned(at: Opened, operation: Callable[[Plan], object]) -> types.WorkspaceEdit:
    """The operation sees the editor's unsaved text in place of the files. No file is written."""

    def on_unsaved_text(plan: Plan) -> None:
        for document in at.workspace.documents():
            saved, typed = plan.peek(document.path), document.text.encode(errors="replace")
            if typed != saved and (memory := memory_in(at.state, document)):
                # As if it were saved already: the plan judges only what the operation adds.
                plan.include(Change(Edit(document.path, typed, typed), memory, memory))
        operation(plan)

    texts: dict[Path, types.TextDocumentEdit] = {}
    renames = []
    for edit, *_ in commit(at.state, on_unsaved_text, dry_run=True).changes:
        document = at.workspace.document(edit.path, edit.old or b"")
        if edit.moved_to:
            with explained(f"make {edit.moved_to.parent}"):
                edit.moved_to.parent.mkdir(parents=True, exist_ok=True)  # Helix does not
            renames.append(types.RenameFile(document.uri, at.workspace.uri_of(edit.moved_to)))
        elif found := document.edits_to((edit.new or b"").decode("utf-8-sig", "replace")):
            texts[edit.path] = text_edit(document, *found)
    return workspace_edit(at, *texts.values(), *renames)


def editor_can(at: Opened, operation: str) -> bool:
    """Whether a workspace edit may "create" or "rename" a file."""
    return operation in (at.workspace.edit_support.resource_operations or ())


def workspace_edit(
    at: Opened, *changes: types.TextDocumentEdit | types.CreateFile | types.RenameFile
) -> types.WorkspaceEdit:
    """In the form that the editor takes. Neovim declares only its operations on files."""
    support = at.workspace.edit_support
    if support.document_changes or support.resource_operations:
        return types.WorkspaceEdit(document_changes=changes)
    texts = (each for each in changes if isinstance(each, types.TextDocumentEdit))
    by_uri = {each.text_document.uri: each.edits for each in texts}
    return types.WorkspaceEdit(changes=cast("dict[str, Sequence[types.TextEdit]]", by_uri))


def text_edit(document: Document, *edits: types.TextEdit) -> types.TextDocumentEdit:
    version = types.OptionalVersionedTextDocumentIdentifier(document.uri, document.version)
    return types.TextDocumentEdit(version, edits)


def rename(at: Opened, memory: Memory, new: str) -> types.WorkspaceEdit:
    def operation(plan: Plan) -> None:
        current = at.state.indexes.get(memory.scope, memory.id) or memory
        at.project.moves.append((current, move.move(plan, current, new).memory))

    if not editor_can(at, "rename"):
        instead = command("mv", memory.address, new)
        raise InvalidInputError(f"This editor cannot rename a file. Save, then run: {instead}")
    if not memory.path.exists():
        raise InvalidInputError(f"{memory.id} has no file yet. Save it, then rename it.")
    return planned(at, operation)


def follow_moves(at: Opened) -> None:
    """Once the editor has made a rename, or undone it, the memory's use goes with it."""
    state, moves = at.state, at.project.moves
    for number, (old, new) in enumerate(moves):
        if state.exists(new.address) and not state.exists(old.address):
            state.ledger.record_move(old, new.address, state.exists, state.now.timestamp())
            moves[number] = new, old
