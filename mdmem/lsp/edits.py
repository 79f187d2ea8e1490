"""Rename and code actions, as workspace edits that the editor applies and can undo."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import cast

from lsprotocol import types

from mdmem.changes import move, steps, validation
from mdmem.changes.plan import Change, Plan, commit
from mdmem.checks.check import review_text
from mdmem.checks.subject import ReviewItem
from mdmem.checks.table import CHECKS
from mdmem.checks.verify import with_new_names
from mdmem.code import source
from mdmem.code.lookup import cached_references
from mdmem.files import globs
from mdmem.files.editing import compose
from mdmem.files.errors import InvalidInputError, MdmemError
from mdmem.files.memory import Memory
from mdmem.files.shell import command
from mdmem.files.writing import Edit, explained
from mdmem.lsp.workspace import Document, Opened, line_range, memory_in
from mdmem.state import chains
from mdmem.state.remedies import Remedy

OPEN, APPLY = "mdmem.open", "mdmem.apply"
# These move a file to or from a private folder, which is not left to the editor.
_WRITTEN_BY_SERVER = ("forget", "promote")
_MOST_NAMES = 3


def _planned(at: Opened, operation: Callable[[Plan], object]) -> types.WorkspaceEdit:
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
            texts[edit.path] = _text_edit(document, *found)
    return _workspace_edit(at, *texts.values(), *renames)


def _editor_can(at: Opened, operation: str) -> bool:
    """Whether a workspace edit may "create" or "rename" a file."""
    return operation in (at.workspace.edit_support.resource_operations or ())


def _workspace_edit(
    at: Opened, *changes: types.TextDocumentEdit | types.CreateFile | types.RenameFile
) -> types.WorkspaceEdit:
    """In the form that the editor takes. Neovim declares only its operations on files."""
    support = at.workspace.edit_support
    if support.document_changes or support.resource_operations:
        return types.WorkspaceEdit(document_changes=changes)
    texts = (each for each in changes if isinstance(each, types.TextDocumentEdit))
    by_uri = {each.text_document.uri: each.edits for each in texts}
    return types.WorkspaceEdit(changes=cast("dict[str, Sequence[types.TextEdit]]", by_uri))


def _text_edit(document: Document, *edits: types.TextEdit) -> types.TextDocumentEdit:
    version = types.OptionalVersionedTextDocumentIdentifier(document.uri, document.version)
    return types.TextDocumentEdit(version, edits)


def rename(at: Opened, memory: Memory, new: str) -> types.WorkspaceEdit:
    def operation(plan: Plan) -> None:
        current = at.state.indexes.get(memory.scope, memory.id) or memory
        at.project.moves.append((current, move.move(plan, current, new).memory))

    if not _editor_can(at, "rename"):
        instead = command("mv", memory.address, new)
        raise InvalidInputError(f"This editor cannot rename a file. Save, then run: {instead}")
    if not memory.path.exists():
        raise InvalidInputError(f"{memory.id} has no file yet. Save it, then rename it.")
    return _planned(at, operation)


def follow_moves(at: Opened) -> None:
    """Once the editor has made a rename, or undone it, the memory's use goes with it."""
    state, moves = at.state, at.project.moves
    for number, (old, new) in enumerate(moves):
        if state.exists(new.address) and not state.exists(old.address):
            state.ledger.record_move(old, new.address, state.exists, state.now.timestamp())
            moves[number] = new, old


def actions_in_memory(
    at: Opened, place: types.Range, *, is_asked: bool
) -> Iterator[types.CodeAction]:
    """For the findings on these lines. If someone asked, also for the rest of the memory."""
    for item in review_text(at.state, at.document.path, at.document.text):
        faults = [f for f in item.faults if place.start.line < f.place.line <= place.end.line + 1]
        for fault in faults:
            if fault.replacement:
                typed = types.TextEdit(at.document.range_in_line(*fault.place), fault.replacement)
                edit = _workspace_edit(at, _text_edit(at.document, typed))
                yield _fix(f"Change to {fault.replacement}", edit)
        if item.kind == "broken" and all(fault.code != "credential" for fault in faults):
            continue  # its only remedy is for a credential
        for title, remedy in remedies(at, item) if faults or is_asked else ():
            if any(step.action in _WRITTEN_BY_SERVER for step in remedy):
                apply = types.Command(title, APPLY, arguments=[at.document.uri, title])
                yield types.CodeAction(title, types.CodeActionKind.QuickFix, command=apply)
            else:
                with suppress(MdmemError):  # such as a header that is too broken to edit
                    yield _fix(title, _planned(at, partial(steps.take_all, steps=remedy)))


def _fix(title: str, edit: types.WorkspaceEdit) -> types.CodeAction:
    return types.CodeAction(title, types.CodeActionKind.QuickFix, edit=edit)


def remedies(at: Opened, item: ReviewItem) -> Iterator[tuple[str, Remedy]]:
    """Each with its title. Editing by hand is left out, since that is what the person is doing."""
    check, remedy = CHECKS[item.kind], item.remedy
    action = remedy[0].action if remedy else "edit"
    if check.is_pair and item.other:
        old, new = item.memory, item.other
        yield f"Supersede {old.id} with {new.id}", remedy
        yield f"Supersede {new.id} with {old.id}", [chains.superseding_step(new, old)]
    elif action == "verify":
        known = cached_references(at.state.locations, at.saved)[0].get(item.memory.address, [])
        yield _title(action, check.remedies[action].purpose), [with_new_names(item.memory, known)]
    elif action != "edit":
        yield _title(action, check.remedies[action].purpose), remedy
    if item.dismissal:
        yield _title(item.dismissal[0].action, check.dismissal.purpose), item.dismissal


def _title(action: str, purpose: str) -> str:
    """From the words that `review` puts beside a command: "to keep both", "if it still holds"."""
    if action == "set" or purpose.startswith("to "):
        return purpose.partition(" ")[2].capitalize()
    return f"{action.capitalize()}, {purpose}"


def action_for_new_memory(at: Opened, place: types.Range) -> Iterator[types.CodeAction]:
    """A team memory with the file under `paths`, and the selection's names to start its text."""
    document, locations = at.document, at.state.locations
    path = globs.within_project(str(document.path), locations.project)
    if not (path and _editor_can(at, "create")):
        return
    selected = document.text[document.offset(place.start) : document.offset(place.end)].strip()
    names = sorted(source.definitions(path, selected), key=selected.find)[:_MOST_NAMES]
    if not names and re.fullmatch(r"[^\n`]{1,80}", selected):
        names = [selected]
    text = ", ".join(f"`{name}`" for name in names)
    content = compose(text, {"paths": [path], "created": at.state.today})
    file = locations.team / f"{validation.name_for(f'{document.path.stem} {text}')}.md"
    new = at.workspace.document(file, b"")
    filled = _text_edit(new, types.TextEdit(line_range(), content))
    end = {"uri": new.uri, "line": content.count("\n") - 1}
    title = f"Start a memory about this {'selection' if selected else 'file'}"
    yield types.CodeAction(
        title,
        edit=_workspace_edit(at, types.CreateFile(new.uri), filled),
        command=types.Command(title, OPEN, arguments=[[end]]),
    )
