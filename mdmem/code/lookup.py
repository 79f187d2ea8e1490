"""What a hook asks about the code. It waits only where the answer is known to be quick."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from mdmem.code import background, cache
from mdmem.code.references import Reference, is_about, missing_among
from mdmem.files.errors import MdmemError
from mdmem.files.locations import Locations
from mdmem.files.memory import Memory
from mdmem.search.indexes import Indexes
from mdmem.search.scope_index import ProgressCallback
from mdmem.search.words import terms
from mdmem.text.scripts import composed

_SMALL_INDEX = 40_000  # bytes of git's index: about 400 files
_SMALL_STORE = 200
_LARGE_STORE = 2000
_LONGEST_WAIT = 1.5  # seconds
_LONGEST_SHOW = 5
_MOST_NAMED = 2


def missing_references(
    locations: Locations, indexes: Indexes, memories: Sequence[Memory]
) -> dict[str, list[Reference]]:
    """By address, for those of the memories that have any.

    Cached references are compared with their files' stats. When the cache is behind, a small
    repository is surveyed at once, and a large one in the background.
    """
    chosen = [memory for memory in memories if memory.is_claim and is_about(memory, locations)]
    if not chosen:
        return {}
    found, behind = cached_references(locations, chosen)
    if behind and locations.checkout:
        found |= _catch_up(locations, indexes, behind)
    missing = {memory.address: missing_among(found.get(memory.address, ())) for memory in chosen}
    return {address: references for address, references in missing.items() if references}


def references_to_show(
    locations: Locations, indexes: Indexes, memory: Memory, progress: ProgressCallback | None
) -> list[Reference]:
    """All of a memory's references. In a huge repository, those that are known in good time."""
    found, behind = cached_references(locations, [memory])
    known = found.get(memory.address, [])
    if not (behind or missing_among(known) or _is_small_repository(locations)):
        return known
    if (fresh := _survey_within(_LONGEST_SHOW, locations, [memory], progress)) is None:
        background.start_survey(locations, len(indexes))
        return known
    return fresh.get(memory.address, [])


def outdated_warning(references: Sequence[Reference]) -> str:
    missing = missing_among(references)
    more = f", and {len(missing) - _MOST_NAMED} more" if len(missing) > _MOST_NAMED else ""
    return f"may be outdated: {', '.join(each.sentence for each in missing[:_MOST_NAMED])}{more}"


def cached_references(
    locations: Locations, memories: list[Memory]
) -> tuple[dict[str, list[Reference]], list[Memory]]:
    """References by address, and the memories for which the cache is behind."""
    records, head, root = cache.Records(locations), cache.head_signature(locations), locations.root
    found, behind = {}, []
    for memory in memories:
        record = records.get(memory)
        if record is None or record.revision != memory.revision:
            behind.append(memory)
            continue
        before = record.signatures
        changed = {path for path in before if cache.signature_at(f"{root}/{path}") != before[path]}
        checked = [
            _after_change(locations, each, existed=bool(before[each.path]))
            if each.path in changed
            else each
            for each in record.references
        ]
        found[memory.address] = list(filter(None, checked))
        if record.head != head or checked != record.references:
            behind.append(memory)
    return found, behind


def _after_change(locations: Locations, reference: Reference, *, existed: bool) -> Reference | None:
    """The reference, now that its file has changed. None if only a survey can say."""
    path = locations.root / reference.path
    if reference.kind != "identifier":
        if os.path.lexists(path) == existed:
            return reference
        return reference._replace(is_gone=True) if existed else None
    from mdmem.code import source

    code = source.code_of(reference.path, source.read_file(path))
    return reference if (reference.name in source.names_in(code)) != reference.is_gone else None


def _catch_up(
    locations: Locations, indexes: Indexes, behind: list[Memory]
) -> dict[str, list[Reference]]:
    if background.was_started_lately(locations, len(indexes)):
        return {}
    is_small_store, found = len(indexes) <= _SMALL_STORE, None
    if len(indexes) <= _LARGE_STORE and _is_small_repository(locations):
        # Taking the whole store now spares the next hooks a survey each.
        others = indexes.memories() if is_small_store else ()
        memories = {memory.address: memory for memory in (*others, *behind)}
        found = _survey_within(_LONGEST_WAIT, locations, list(memories.values()), None)
    if found is None or not is_small_store:
        background.start_survey(locations, len(indexes))
    return found or {}


def _survey_within(
    seconds: float, locations: Locations, memories: list[Memory], progress: ProgressCallback | None
) -> dict[str, list[Reference]] | None:
    from mdmem.code.survey import survey

    deadline = time.monotonic() + seconds

    def stop_when_late(label: str, done: int, total: int) -> None:
        is_late = time.monotonic() > deadline
        if progress:
            progress(label, total if is_late else done, total)
        if is_late and done < total:
            raise TimeoutError

    with suppress(OSError, MdmemError):  # TimeoutError is an OSError
        return survey(locations, memories, stop_when_late, deadline=deadline).references
    return None


def _is_small_repository(locations: Locations) -> bool:
    with suppress(OSError):
        if locations.checkout:
            return (locations.checkout.git_dir / "index").stat().st_size <= _SMALL_INDEX
    return True


def memories_naming(locations: Locations, indexes: Indexes, path: str) -> list[Memory]:
    """Those whose text names the file. The path is absolute, or from the repository's root."""
    file = locations.root / path
    if not file.is_relative_to(locations.root):
        file = type(file)(os.path.realpath(file))
    if not file.is_relative_to(locations.root):
        return []
    candidates = [m for m in _holding(indexes, composed(file.name)) if is_about(m, locations)]
    if not candidates:
        return []
    from mdmem.code.naming import those_naming

    return those_naming(locations, candidates, file.relative_to(locations.root).as_posix())


def _holding(indexes: Indexes, name: str) -> Iterator[Memory]:
    """The index narrows the store to the memories with the name's rarest word."""
    words = [term for term in terms(name) if "." not in term]
    for memory in indexes.having(min(words, key=indexes.frequency)) if words else ():
        if name in composed(f"{memory.text}\n{memory.described}"):
            yield memory
