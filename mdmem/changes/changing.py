"""Changes to an existing memory. Each reads the file under the lock and alters only its part."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from mdmem.changes import key_edits, privacy, validation
from mdmem.files.editing import with_keys, with_text
from mdmem.files.errors import InvalidInputError
from mdmem.files.keys import READERS, with_defaults
from mdmem.files.memory import Memory
from mdmem.files.parsing import reparsed, revision_of
from mdmem.files.reading import read_bytes
from mdmem.files.writing import Writer, changed_meanwhile, explained, writing
from mdmem.state.store_state import StoreState
from mdmem.text.credentials import find_credentials

CONFIRMED_CONFIDENCE = 0.9
_BOM = "\ufeff"
_NOT_EDITABLE = ("encoding", "too-large", "symlink", "unreadable")


def update(
    state: StoreState,
    memory: Memory,
    *,
    text: str | None = None,
    keys: Mapping[str, Any] | None = None,
    revision: str | None = None,
    allow_credentials: bool = False,
    dry_run: bool = False,
) -> Memory:
    """With a revision, fails if the file has changed since that revision was read.

    A key that ends in + adds items to its list, and one that ends in - removes some.
    """
    privacy.refuse_shared(memory)
    edits = key_edits.checked(keys or {}, state.locations.project, memory.scope)
    text = None if text is None else validation.checked_text(text)
    written = f"{text or ''}\n{keys_as_text(key_edits.written(edits))}"
    if not allow_credentials:
        validation.refuse_credentials(written)
    waiver = validation.credential_waiver(memory.scope, written) if allow_credentials else {}
    overrides: list[tuple[Memory, Memory]] = []

    def changes(fresh: Memory) -> dict[str, Any]:
        values = key_edits.applied(edits, fresh)
        # One that was there before is not what the caller allowed, and goes on failing `check`.
        if waiver and not find_credentials(f"{fresh.text}\n{fresh.described}"):
            values |= waiver
        return privacy.checked_marks(state, fresh, values, overrides)

    with locked(state, memory, dry_run=dry_run) as writer:
        updated = rewrite(state, writer, memory, changes, text=text, revision=revision)
    for old, new in [] if dry_run else overrides:
        privacy.override(state, old, new)
    return updated


def confirm(
    state: StoreState, memory: Memory, *, revision: str | None = None, dry_run: bool = False
) -> Memory:
    def changes(fresh: Memory) -> dict[str, Any]:
        keys = confirmation(state, fresh)
        if (fresh.confirmed or "").startswith(state.today):
            # The code may have changed since this morning, and a commit must show who looked.
            keys["confirmed"] = state.now.isoformat(timespec="seconds")
        return keys

    with locked(state, memory, dry_run=dry_run) as writer:
        return rewrite(state, writer, memory, changes, revision=revision)


def locked(
    state: StoreState, memory: Memory, *, dry_run: bool = False
) -> AbstractContextManager[Writer | None]:
    """The writer for the memory's scope. A dry run gets none."""
    privacy.refuse_shared(memory)
    if dry_run:
        return nullcontext()
    return writing(state.locations, memory.scope, state.lock_seconds)


def confirmation(state: StoreState, memory: Memory) -> dict[str, Any]:
    keys = {
        "layer": "long",
        "confidence": max(memory.confidence, CONFIRMED_CONFIDENCE),
        "confirmed": state.today,
    }
    return differing(memory, keys)


def differing(memory: Memory, keys: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if getattr(memory, key, None) != value}


def keys_as_text(values: Mapping[str, Any]) -> str:
    return "\n".join(f"{key}: {value}" for key, value in values.items() if value)


def rewrite(
    state: StoreState,
    writer: Writer | None,
    memory: Memory,
    keys_for: Callable[[Memory], Mapping[str, Any]],
    *,
    text: str | None = None,
    revision: str | None = None,
) -> Memory:
    """`keys_for` is given the memory as it is on disk now, so that no other change is lost.

    With no writer, this is a dry run.
    """
    old = editable_bytes(memory, revision)
    before = reparsed(old, memory)
    new = edited(old, before, keys_for(before), text)
    after = reparsed(new, memory)
    privacy.refuse_private_ids(state, after, before)
    if writer:
        if new != old:
            writer.replace(memory.id, old, new)
        state.reread(memory.scope, memory.id)
    return after


def edited(old: bytes, before: Memory, keys: Mapping[str, Any], text: str | None = None) -> bytes:
    """The file with these keys and this text, and every other byte as it was."""
    content = old.decode()
    bom = _BOM if content.startswith(_BOM) else ""
    try:
        content = with_keys(content.removeprefix(_BOM), keys)
        content = content if text is None else with_text(content, text)
    except ValueError as error:
        raise InvalidInputError(f"{before.path} was not changed: {error}.") from None
    new = validation.encoded(bom + content)
    _verify(before, reparsed(new, before), keys, text)
    return new


def overwrite(state: StoreState, memory: Memory, old: bytes, new: bytes) -> Memory:
    """Saves a whole file as a person edited it. Only a private id in a team file is refused."""
    privacy.refuse_shared(memory)
    after = reparsed(new, memory)
    privacy.refuse_private_ids(state, after, reparsed(old, memory))
    with writing(state.locations, memory.scope) as writer:
        writer.replace(memory.id, old, new)
    state.reread(memory.scope, memory.id)
    return after


def file_bytes(memory: Memory) -> bytes:
    try:
        return read_bytes(memory.path)
    except OSError as error:
        raise InvalidInputError(
            f"{memory.path} was not opened: {error.strerror}. Open it yourself."
        ) from None


def editable_bytes(memory: Memory, revision: str | None = None) -> bytes:
    privacy.refuse_shared(memory)
    _refuse_unreadable(memory)
    with explained(f"read {memory.id}"):
        try:
            data = read_bytes(memory.path)
        except FileNotFoundError:
            raise changed_meanwhile(memory.path) from None
    if revision not in (None, revision_of(data)):
        raise changed_meanwhile(memory.path)
    _refuse_unreadable(reparsed(data, memory))
    return data


def _refuse_unreadable(memory: Memory) -> None:
    for problem in memory.problems:
        if problem.code in _NOT_EDITABLE:
            raise InvalidInputError(f"{memory.path} was not changed: {problem.message}.")


def _verify(before: Memory, after: Memory, keys: Mapping[str, Any], text: str | None) -> None:
    """In a header odd enough to defeat the edit, nothing is written."""
    follow_source = ("confidence", "layer") if "source" in keys else ()
    wanted = {key: getattr(before, key) for key in READERS if key not in (*keys, *follow_source)}
    wanted |= {key: value for key, value in keys.items() if key in READERS and value is not None}
    # A key that is also under `metadata:` would outlast its removal.
    absent = with_defaults({"source": after.source})
    wanted |= {key: absent[key] for key, value in keys.items() if key in READERS and value is None}
    if text is None:
        wanted["text"] = before.text
    if wrong := differing(after, wanted):
        cause = after.problems[0].message if after.problems else "its header is too unusual"
        raise InvalidInputError(
            f"{before.path} was not changed, since {next(iter(wrong))} would come out wrong: "
            f"{cause}. Use `mdmem edit`."
        )
