"""A note as the file that it would become: given a scope, named and checked, but not yet saved."""

from typing import Any, NamedTuple

from mdmem.agents.exchange.known import FINGERPRINT, fingerprint
from mdmem.agents.exchange.notes import Note, Skipped, Source
from mdmem.files import globs
from mdmem.files.editing import compose, with_keys
from mdmem.files.errors import InvalidInputError
from mdmem.files.memory import Memory
from mdmem.files.names import new_name
from mdmem.files.parsing import parse_memory
from mdmem.files.scanning import is_inside
from mdmem.lifecycle import validation
from mdmem.lifecycle.collection import Collection
from mdmem.lifecycle.secrets import find_credentials


class Draft(NamedTuple):
    place: str
    note: Note
    values: dict[str, Any]
    data: bytes
    memory: Memory

    def skipped(self, reason: str, *, is_fault: bool = True) -> Skipped:
        return Skipped(self.place, self.note.line, reason, is_fault)


def drafted(
    collection: Collection, source: Source, note: Note, scope: str | None, allow_credentials: bool
) -> Draft | Skipped:
    try:
        draft = _draft(collection, source, note, scope or _default_scope(source, note))
    except InvalidInputError as error:
        return Skipped(source.place, note.line, str(error))
    return draft if allow_credentials else _credential_in(draft) or draft


def _default_scope(source: Source, note: Note) -> str:
    if source.is_shared and note.scope in (None, "team"):
        return "team"
    # A cloned repository must not plant memories in the user's other projects.
    return "user" if note.scope == "user" and not source.is_in_repository else "local"


def _draft(collection: Collection, source: Source, note: Note, scope: str) -> Draft:
    folder = collection.locations.folder(scope)
    # The fact makes a better name than the heading, which its neighbours share.
    id = note.id or new_name(note.body if note.body.lstrip("*")[:1].isalpha() else note.text)
    if note.id and not is_inside(folder / f"{id}.md", folder):
        raise InvalidInputError(f"{id} leads out of the store, through a link. Remove the link.")
    if note.data is None:
        values = _values(collection, note, scope)
        data = validation.encoded(compose(validation.checked_text(note.text), values))
    else:
        is_newly_shared = scope == "team" != note.scope
        values, data = {}, _portable(collection, note.data) if is_newly_shared else note.data
    memory = parse_memory(data, id=id, scope=scope, folder=str(folder))
    return Draft(source.place, note, values, data, memory)


def _values(collection: Collection, note: Note, scope: str) -> dict[str, Any]:
    values = validation.checked_keys(note.keys, collection.locations.project, scope)
    values.setdefault("created", collection.today)
    if note.id is None:
        values[FINGERPRINT] = fingerprint(note.text, values.get("paths") or [])
    return values


def _portable(collection: Collection, data: bytes) -> bytes:
    """A private memory may name this machine's paths. A team file may not."""
    paths = parse_memory(data, id="", scope="", folder="").paths
    if not any(map(globs.is_absolute, paths)):
        return data
    changes = validation.checked_keys({"paths": paths}, collection.locations.project, "team")
    return validation.encoded(with_keys(data.decode("utf-8-sig", "replace"), changes))


def _credential_in(draft: Draft) -> Skipped | None:
    found = find_credentials(draft.data.decode(errors="replace"))
    if not found:
        return None
    in_body = find_credentials(draft.note.body)
    line = draft.note.line + (in_body[0].line - 1 if in_body else 0)
    reason = (
        f"this holds {(in_body or found)[0].kind}. Say where the secret is kept instead. "
        "If it is no secret, pass --allow-credentials."
    )
    return Skipped(draft.place, line, reason, is_fault=False)
