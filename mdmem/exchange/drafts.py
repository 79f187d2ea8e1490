"""A note as the file that it would become: given a scope and a name, and checked."""

import os
import posixpath
from pathlib import Path
from typing import Any, NamedTuple

from mdmem.changes import validation
from mdmem.exchange import places, readers
from mdmem.exchange.notes import Note, Skipped, Source
from mdmem.exchange.outline import relinked
from mdmem.files import globs
from mdmem.files.editing import compose, with_keys
from mdmem.files.errors import InvalidInputError
from mdmem.files.memory import Memory
from mdmem.files.parsing import parse_memory
from mdmem.files.scanning import is_inside
from mdmem.state import provenance
from mdmem.state.provenance import Receipt
from mdmem.state.store_state import StoreState
from mdmem.text.credentials import find_credentials


class Draft(NamedTuple):
    source: Source
    note: Note
    values: dict[str, Any]
    data: bytes
    memory: Memory
    receipt: Receipt
    refusal: Skipped | None = None  # why it may not be written

    def skipped(self, reason: str, *, is_fault: bool = True) -> Skipped:
        return Skipped(self.source.place, self.note.line, reason, is_fault)


def drafted(
    state: StoreState, source: Source, note: Note, scope: str | None, allow_credentials: bool
) -> Draft | Skipped:
    try:
        draft = _draft(state, source, note, scope or default_scope(source, note.scope))
    except InvalidInputError as error:
        return Skipped(source.place, note.line, str(error))
    if not allow_credentials:
        return draft._replace(refusal=_credential_in(draft))
    waiver = validation.credential_waiver(draft.memory.scope, draft.data.decode(errors="replace"))
    if waiver and note.data is not None and not draft.memory.problems:
        return draft._replace(data=validation.encoded(with_keys(_content(draft.data), waiver)))
    return draft


def default_scope(source: Source, exported_from: str | None = None) -> str:
    if source.is_shared and exported_from in (None, "team"):
        return "team"
    # A cloned repository must not plant memories in the user's other projects.
    return "user" if exported_from == "user" and not source.is_in_repository else "local"


def folder_digest(source: Source) -> str:
    """Tells apart files of one name outside the project, and gives away no path."""
    if source.is_in_project or source.path is None:
        return ""
    return provenance.digest(str(source.path.parent))


def fresh_name(note: Note) -> str:
    # The fact makes a better name than the heading, which its neighbours share.
    return validation.name_for(note.body if note.body.lstrip("*")[:1].isalpha() else note.text)


def _draft(state: StoreState, source: Source, note: Note, scope: str) -> Draft:
    folder = state.locations.folder(scope)
    id = note.id or note.name or fresh_name(note)
    if (note.id or note.name) and not is_inside(folder / f"{id}.md", folder):
        raise InvalidInputError(f"{id} leads out of the store, through a link. Remove the link.")
    values: dict[str, Any] = {}
    if note.data is None:
        values = validation.checked_keys(note.keys, state.locations.project, scope)
        values["created"] = values.get("created") or state.today
        text = _relinked(state, source, note, id) if scope == "team" else note.text
        data = validation.encoded(compose(validation.checked_text(text), values))
    else:
        data = _portable(state, note.data) if scope == "team" != note.scope else note.data
    memory = parse_memory(data, id=id, scope=scope, folder=str(folder))
    words = provenance.words_digest(memory.text, memory.paths)
    receipt = Receipt(words, provenance.keys_digest(memory), folder_digest(source))
    return Draft(source, note, values, data, memory, receipt)


def _relinked(state: StoreState, source: Source, note: Note, id: str) -> str:
    """Relative links start from the file that holds them, which is now in another folder."""
    locations = state.locations
    if source.path is None or not source.is_in_project or note.record is not None:
        return note.text
    old_folder = source.path.parent
    has_siblings = source.role in ("note", "file") and (note.name or readers.is_index(source))

    def new_target(target: str) -> str | None:
        is_sibling = has_siblings and places.is_markdown(target) and not target.startswith("../")
        path = os.path.normpath(old_folder / target)
        if is_sibling or target.startswith("/") or not path.startswith(str(locations.root)):
            return None
        name = places.name_among_notes(Path(path).as_posix())
        if name and source.role == "instructions" and places.is_markdown(name):
            path = str(locations.team / name)  # that note is imported too, and keeps its name
        relative = os.path.relpath(path, locations.team / posixpath.dirname(id))
        return relative.replace(os.sep, "/") + ("/" if target.endswith("/") else "")

    return relinked(note.text, new_target)


def _portable(state: StoreState, data: bytes) -> bytes:
    """A private memory may name this machine's paths. A team file may not."""
    paths = parse_memory(data, id="", scope="", folder="").paths
    if not any(map(globs.is_absolute, paths)):
        return data
    changes = validation.checked_keys({"paths": paths}, state.locations.project, "team")
    return validation.encoded(with_keys(_content(data), changes))


def _content(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace")


def _credential_in(draft: Draft) -> Skipped | None:
    found = find_credentials(_content(draft.data))
    if not found:
        return None
    in_body = find_credentials(draft.note.body)
    line = draft.note.line + (in_body[0].line - 1 if in_body else 0)
    reason = (
        f"this holds {(in_body or found)[0].kind}. Say where the secret is kept instead. "
        "If it is no secret, pass --allow-credentials."
    )
    return Skipped(draft.source.place, line, reason, is_fault=False)
