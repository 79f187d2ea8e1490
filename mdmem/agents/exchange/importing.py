"""Taking in notes from elsewhere. An import only ever adds files."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from mdmem.agents.exchange import readers
from mdmem.agents.exchange.drafts import Draft, drafted
from mdmem.agents.exchange.known import Known, Outcome
from mdmem.agents.exchange.notes import Note, Skipped, Source
from mdmem.agents.exchange.sources import read_sources
from mdmem.files.errors import FileChangedError, InvalidInputError
from mdmem.files.memory import SCOPES, Memory
from mdmem.files.writing import Writer, writing
from mdmem.lifecycle import adding
from mdmem.lifecycle.collection import Collection
from mdmem.search.filters import checked_scope

MOST_NOTES = 100_000
_WORTH_A_BAR = 200

T = TypeVar("T")


class Imported(NamedTuple):
    outcomes: list[Outcome]
    skipped: list[Skipped]

    @property
    def created(self) -> list[Memory]:
        return [memory for action, memory in self.outcomes if action == "created"]

    @property
    def counts(self) -> Counter[str]:
        return Counter(action for action, _ in self.outcomes)

    def to_json(self) -> list[dict[str, Any]]:
        return [memory.to_json() | {"action": action} for action, memory in self.outcomes]


def import_notes(
    collection: Collection,
    path: Path,
    *,
    scope: str | None = None,
    dry_run: bool = False,
    allow_credentials: bool = False,
) -> Imported:
    """All is read and checked before the first write, so input past a limit changes nothing."""
    scope = scope and checked_scope(scope)
    drafts = [
        note
        if isinstance(note, Skipped)
        else drafted(collection, source, note, scope, allow_credentials)
        for source, note in _counting(collection, "Checking", _notes(collection, path))
    ]
    scopes = {draft.memory.scope for draft in drafts if isinstance(draft, Draft)}
    with ExitStack() as locks:
        writers = {}
        for each in [] if dry_run else sorted(scopes, key=SCOPES.index):
            writers[each] = locks.enter_context(writing(collection.locations, each))
            collection.refresh_scope(each)  # another import may have just finished
        known = Known(collection)
        results = [
            _take(collection, draft, known, writers) if isinstance(draft, Draft) else draft
            for draft in _counting(collection, "Importing", drafts)
        ]
    collection.record_arrivals()
    return Imported(
        [result for result in results if isinstance(result, Outcome)],
        [result for result in results if isinstance(result, Skipped)],
    )


def _notes(collection: Collection, path: Path) -> list[tuple[Source, Note | Skipped]]:
    notes: list[tuple[Source, Note | Skipped]] = []
    for source in read_sources(path, collection.locations):
        if isinstance(source, Skipped):
            notes.append((Source(source.place, "", ""), source))
            continue
        for note in readers.read(source):
            notes.append((source, note))
            if len(notes) > MOST_NOTES:
                raise InvalidInputError(f"{path} holds over {MOST_NOTES:,} notes. Split it.")
    return notes


def _counting(collection: Collection, label: str, items: list[T]) -> Iterator[T]:
    for done, item in enumerate(items, 1):
        yield item
        if collection.progress and len(items) > _WORTH_A_BAR:
            collection.progress(label, done, len(items))


def _take(
    collection: Collection, draft: Draft, known: Known, writers: dict[str, Writer]
) -> Outcome | Skipped:
    """With no writers, this is a dry run."""
    if recognised := _recognised(draft, known):
        return recognised
    memory = draft.memory
    try:
        if writers:
            memory = _save(collection, writers[memory.scope], draft)
    except InvalidInputError as error:
        return draft.skipped(str(error))
    except (FileChangedError, FileExistsError, NotADirectoryError):
        return draft.skipped(f"a file is in the way of {memory.id}. Give it another id.")
    known.add(Outcome("known", memory))
    return Outcome("created", memory)


def _recognised(draft: Draft, known: Known) -> Outcome | Skipped | None:
    if draft.note.id is None:
        return known.saying(draft.memory)
    found = known.named(draft.memory)
    if found and found.memory.text != draft.memory.text:
        if found.action == "forgotten":
            return None
        reason = (
            f"{found.memory.id} is in the store with other text, which stays. "
            "To have both, give this one another id."
        )
        return draft.skipped(reason, is_fault=False)
    return found


def _save(collection: Collection, writer: Writer, draft: Draft) -> Memory:
    memory = draft.memory
    if draft.note.data is None:
        return adding.create(collection, writer, memory.scope, memory.text, draft.values, memory.id)
    writer.create(memory.id, draft.data)
    collection.reread(memory.scope, memory.id)
    return memory
