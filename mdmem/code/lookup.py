"""Quick answers about the code for hooks, from the cache. Git is imported only when needed."""

import math
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from mdmem.code import cache
from mdmem.code.references import Reference, is_about, missing_among, text_of
from mdmem.files.errors import MdmemError
from mdmem.files.locations import Locations
from mdmem.files.memory import Memory
from mdmem.files.scanning import signature_at
from mdmem.search.indexes import Indexes
from mdmem.search.scope_index import ProgressCallback
from mdmem.search.words import terms
from mdmem.text.scripts import composed

_SMALL_INDEX = 40_000  # bytes of git's index: about 400 files
_SMALL_STORE = 200
_LARGE_STORE = 2000
_LONGEST_WAIT = 1.5  # seconds
_LONGEST_SHOW = 5
_LONGEST_QUESTION = 1  # seconds, for one answer from git
_ASK_AGAIN = 5  # seconds after git gave none
_MOST_NAMED = 2


def missing_references(
    locations: Locations, indexes: Indexes, memories: Sequence[Memory], until: float | None = None
) -> dict[str, list[Reference]]:
    """By address, for those of the memories that have any.

    Cached references are compared with their files' stats. When the cache is behind, a small
    repository is checked at once, and a large one in the background. So is one whose git is too
    slow for `until`, the time when the caller stops waiting.
    """
    chosen = [memory for memory in memories if memory.is_claim and is_about(memory, locations)]
    if not chosen:
        return {}
    found, behind = cached_references(locations, chosen)
    if behind and locations.checkout:
        # The rest of the time is for the answer: a memory with no warning is better than none.
        seconds = _LONGEST_WAIT if until is None else min(_LONGEST_WAIT, (until - time.time()) / 2)
        found |= _catch_up(locations, indexes, behind, seconds)
    missing = {memory.address: missing_among(found.get(memory.address, ())) for memory in chosen}
    return {address: references for address, references in missing.items() if references}


def references_to_show(
    locations: Locations, indexes: Indexes, memory: Memory, progress: ProgressCallback | None
) -> list[Reference]:
    """All of a memory's references. In a huge repository, only those that are found in time."""
    found, behind = cached_references(locations, [memory])
    known = found.get(memory.address, [])
    if not (behind or missing_among(known) or _is_small_repository(locations)):
        return known
    if (fresh := _check_within(_LONGEST_SHOW, locations, [memory], progress)) is None:
        cache.renew_in_background(locations, len(indexes))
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
        changed = {path for path in before if signature_at(f"{root}/{path}") != before[path]}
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
    """The reference, now that its file has changed. None if only git can say."""
    path = locations.root / reference.path
    if reference.kind != "identifier":
        if os.path.lexists(path) == existed:
            return reference
        return reference._replace(is_gone=True) if existed else None
    from mdmem.code import source

    is_held = source.find_holders({reference.name}, [(reference.path, source.read_file(path))])
    return reference if bool(is_held) != reference.is_gone else None


def _catch_up(
    locations: Locations, indexes: Indexes, behind: list[Memory], seconds: float
) -> dict[str, list[Reference]]:
    if cache.was_started_lately(locations, len(indexes)):
        return {}
    is_small_store, found = len(indexes) <= _SMALL_STORE, None
    if len(indexes) <= _LARGE_STORE and _is_small_repository(locations):
        # Taking the whole store now saves each of the next hooks from running git.
        others = indexes.memories() if is_small_store else ()
        memories = {memory.address: memory for memory in (*others, *behind)}
        found = _check_within(seconds, locations, list(memories.values()), None)
    if found is None or not is_small_store:
        cache.renew_in_background(locations, len(indexes))
    return found or {}


def _check_within(
    seconds: float, locations: Locations, memories: list[Memory], progress: ProgressCallback | None
) -> dict[str, list[Reference]] | None:
    from mdmem.code.checking import check_references

    deadline = time.monotonic() + seconds

    def stop_when_late(label: str, done: int, total: int) -> None:
        is_late = time.monotonic() > deadline
        if progress:
            progress(label, total if is_late else done, total)
        if is_late and done < total:
            raise TimeoutError

    with suppress(OSError, MdmemError):  # TimeoutError is an OSError
        return check_references(locations, memories, stop_when_late, deadline=deadline).references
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
    return _those_naming(locations, candidates, file.relative_to(locations.root).as_posix())


def memories_naming_identifier(locations: Locations, indexes: Indexes, name: str) -> list[Memory]:
    """Those that use it as a name in code, not as a word of prose. The most devoted to it first."""
    from mdmem.code.mentions import is_identifier_in

    def names_it(memory: Memory) -> bool:
        text = text_of(memory, locations)
        lines = "\n".join(line for line in text.split("\n") if name in line)
        return is_identifier_in(lines, name) and is_identifier_in(text, name)  # the quicker first

    found = [m for m in _holding(indexes, name) if is_about(m, locations) and names_it(m)]
    return sorted(
        found, key=lambda m: (name not in m.title, len(m.text) / (m.text.count(name) + 1))
    )


def _holding(indexes: Indexes, name: str) -> Iterator[Memory]:
    """The index narrows the store to the memories with the name's rarest word."""
    words = [term for term in terms(name) if "." not in term]
    for memory in indexes.having(min(words, key=indexes.frequency)) if words else ():
        if name in composed(f"{memory.text}\n{memory.described}"):
            yield memory


def _those_naming(locations: Locations, memories: list[Memory], path: str) -> list[Memory]:
    """Git is asked for other files of that name only if a memory gives less than the full path."""
    from mdmem.code.file_names import FileNames, roots_of

    alone, among_namesakes = FileNames([path]), None
    found = []
    for memory in memories:
        roots = roots_of(memory, locations)
        spellings = [s for s in alone.spellings_in(text_of(memory, locations)) if alone.fitting(s)]
        if path.removeprefix(roots[0]) in spellings:
            found.append(memory)
        elif spellings:
            among_namesakes = among_namesakes or FileNames([path, *_namesakes(locations, path)])
            if any(among_namesakes.meant(each, roots, {}) == path for each in spellings):
                found.append(memory)
    return found


def _namesakes(locations: Locations, path: str) -> list[str]:
    from mdmem.code.git import Git

    name = path.rpartition("/")[2]
    with suppress(MdmemError, TimeoutError):
        glob = ":(glob)**/" + re.sub(r"([*?\[\\])", r"\\\1", name)
        git = Git.of(locations, time.monotonic() + _LONGEST_QUESTION)
        return os.fsdecode(git.run("ls-files", "-z", "--", glob, globs=True)).split("\0")[:-1]
    from mdmem.code.project_files import walk

    return [each for each in islice(walk(locations.root), 5000) if each.rpartition("/")[2] == name]


def is_merged(locations: Locations, branch: str) -> bool:
    """Git's answer is kept until a ref changes. True without git."""
    if not locations.checkout:
        return True
    refs = ("packed-refs", "FETCH_HEAD", "refs/heads", "reftable", f"refs/heads/{branch}")
    signatures = [signature_at(f"{locations.checkout.common_dir}/{name}") for name in refs]
    state = hash((cache.head_signature(locations), *signatures))
    known = cache.load_json(locations, "branches")
    asked_in, answer, until = known.get(branch, (None, False, 0))
    if asked_in != state or time.time() > until:
        from mdmem.code.branches import is_branch_merged
        from mdmem.code.git import Git

        try:
            git = Git.of(locations, time.monotonic() + _LONGEST_QUESTION)
            answer, until = is_branch_merged(git, branch), math.inf
        except (TimeoutError, MdmemError) as error:
            # The last answer stands in, just long enough that one hook does not wait twice.
            answer, until = answer or isinstance(error, MdmemError), time.time() + _ASK_AGAIN
        cache.save_json(locations, "branches", known | {branch: (state, answer, until)})
    return bool(answer)
