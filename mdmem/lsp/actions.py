"""Code actions: the remedies of `review` in a memory, and a new memory from source code."""

import re
from collections.abc import Iterator
from contextlib import suppress

from lsprotocol import types

from mdmem.changes import steps, validation
from mdmem.checks.check import review_text
from mdmem.checks.subject import ReviewItem
from mdmem.checks.table import CHECKS
from mdmem.checks.verify import with_new_names
from mdmem.code import source
from mdmem.code.lookup import cached_references
from mdmem.files import globs
from mdmem.files.editing import compose
from mdmem.files.errors import MdmemError
from mdmem.lsp import edits
from mdmem.lsp.documents import line_range
from mdmem.lsp.workspace import Opened
from mdmem.state import chains
from mdmem.state.remedies import Remedy

OPEN, APPLY = "mdmem.open", "mdmem.apply"
# These move a file to or from a private folder, which is not left to the editor.
_WRITTEN_BY_SERVER = ("forget", "promote")
_MOST_NAMES = 3


def in_memory(at: Opened, place: types.Range, *, is_asked: bool) -> Iterator[types.CodeAction]:
    """For the findings on these lines. If someone asked, also for the rest of the memory."""
    for item in review_text(at.state, at.document.path, at.document.text):
        faults = [f for f in item.faults if place.start.line < f.place.line <= place.end.line + 1]
        for fault in faults:
            if fault.replacement:
                typed = types.TextEdit(at.document.range_in_line(*fault.place), fault.replacement)
                edit = edits.workspace_edit(at, edits.text_edit(at.document, typed))
                yield _fix(f"Change to {fault.replacement}", edit)
        if item.kind == "broken" and all(fault.code != "credential" for fault in faults):
            continue  # its only remedy is for a credential
        for title, remedy in remedies(at, item) if faults or is_asked else ():
            if any(step.action in _WRITTEN_BY_SERVER for step in remedy):
                command = types.Command(title, APPLY, arguments=[at.document.uri, title])
                yield types.CodeAction(title, types.CodeActionKind.QuickFix, command=command)
            else:
                with suppress(MdmemError):  # such as a header that is too broken to edit
                    yield _fix(title, _as_edit(at, remedy))


def _fix(title: str, edit: types.WorkspaceEdit) -> types.CodeAction:
    return types.CodeAction(title, types.CodeActionKind.QuickFix, edit=edit)


def _as_edit(at: Opened, remedy: Remedy) -> types.WorkspaceEdit:
    return edits.planned(at, lambda plan: steps.take_all(plan, remedy))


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


def new_memory(at: Opened, place: types.Range) -> Iterator[types.CodeAction]:
    """A team memory with the file under `paths`, and the selection's names to start its text."""
    document, locations = at.document, at.state.locations
    path = globs.within_project(str(document.path), locations.project)
    if not (path and edits.editor_can(at, "create")):
        return
    selected = document.text[document.offset(place.start) : document.offset(place.end)].strip()
    names = sorted(source.definitions(path, selected), key=selected.find)[:_MOST_NAMES]
    if not names and re.fullmatch(r"[^\n`]{1,80}", selected):
        names = [selected]
    text = ", ".join(f"`{name}`" for name in names)
    content = compose(text, {"paths": [path], "created": at.state.today})
    file = locations.team / f"{validation.name_for(f'{document.path.stem} {text}')}.md"
    new = at.workspace.document(file, b"")
    filled = edits.text_edit(new, types.TextEdit(line_range(), content))
    end = {"uri": new.uri, "line": content.count("\n") - 1}
    title = f"Start a memory about this {'selection' if selected else 'file'}"
    yield types.CodeAction(
        title,
        edit=edits.workspace_edit(at, types.CreateFile(new.uri), filled),
        command=types.Command(title, OPEN, arguments=[[end]]),
    )
