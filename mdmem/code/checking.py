"""Finds memories' references in the repository, and which of them are gone."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from mdmem.code import cache, claims, mentions, source
from mdmem.code.comparison import CodeChange, Tree, is_memory, last_removal
from mdmem.code.file_names import Resolver
from mdmem.code.git import Git, GitError
from mdmem.code.history import History
from mdmem.code.project_files import walk
from mdmem.code.references import Reference, is_about
from mdmem.code.source import Removal
from mdmem.code.versions import Versions, first_seen, text_fingerprint
from mdmem.files.locations import Locations
from mdmem.files.memory import Memory
from mdmem.files.scanning import signature_at
from mdmem.search.scope_index import ProgressCallback

_MOST_FILES_WITHOUT_GIT = 20_000
_WITHOUT_GIT = (
    "Without git's history, only names that an earlier `mdmem verify` found can be seen to be gone."
)


class CheckedReferences(NamedTuple):
    references: dict[str, list[Reference]]  # by address
    notes: list[str]  # what could not be checked


def check_references(
    locations: Locations,
    memories: Sequence[Memory],
    progress: ProgressCallback | None = None,
    *,
    is_whole_store: bool = False,
    deadline: float | None = None,
) -> CheckedReferences:
    """Also brings the hooks' cache up to date. Past the `deadline`, raises TimeoutError."""
    memories = [memory for memory in memories if is_about(memory, locations)]
    head, records = cache.head_signature(locations), cache.Records(locations)
    change, work, notes = None, None, []
    try:
        git = Git.of(locations, deadline).offline()
        base = git.commit("HEAD") or git.empty_tree()
        change = CodeChange(git, base, _store_folder(locations), progress=progress)
        saves = [(path, signature_at(locations.root / path)) for path in change.paths]
        work = zlib.crc32(ascii((base, saves)).encode())
    except GitError as error:
        notes.append(f"{error} {_WITHOUT_GIT}")
    found = {
        memory.address: record
        for memory in memories
        if change and (record := records.get(memory))
        if (record.revision, record.head, record.work) == (memory.revision, head, work)
    }
    if outdated := [memory for memory in memories if memory.address not in found]:
        checker = _Checker(locations, outdated, records, change, progress)
        references = checker.references(is_whole_store and not found)
        cache.save_json(locations, "facts", checker.facts)
        notes += sorted(checker.notes)
        for memory in outdated:
            own = references[memory.address]
            found[memory.address] = cache.Record(
                memory.revision, head, None if notes else work, own, checker.signatures(own)
            )
        records.save([(each, found[each.address]) for each in memories], only=is_whole_store)
    return CheckedReferences(
        {address: record.references for address, record in found.items()}, notes
    )


def _store_folder(locations: Locations) -> str:
    return f"{locations.team.relative_to(locations.root).as_posix()}/"


class _Checker:
    """`change` is the uncommitted work, and None without git."""

    def __init__(
        self,
        locations: Locations,
        memories: Sequence[Memory],
        records: cache.Records,
        change: CodeChange | None,
        progress: ProgressCallback | None,
    ) -> None:
        self._locations, self._memories, self._records = locations, memories, records
        self._store = _store_folder(locations)
        self.facts = cache.load_facts(locations)
        self.notes: set[str] = set()
        self._signatures: dict[str, int] = {}
        self._history: History | None = None
        try:
            if change:
                self._read_history(change, progress)
        except GitError as error:
            self.notes.add(f"{error} {_WITHOUT_GIT}")
        if not self._history:
            files = islice(walk(locations.root), _MOST_FILES_WITHOUT_GIT)
            paths = (path for path in files if not is_memory(path, self._store))
            self._tree = Tree(locations.root, paths, progress)
            self._resolver = Resolver(locations, self._tree.paths)

    def _read_history(self, change: CodeChange, progress: ProgressCallback | None) -> None:
        history = History(change.git, self.facts, progress)
        removals = [*change.removed_files(), *history.removed_files()]
        outside = [each for each in removals if not is_memory(each.path, self._store)]
        self._resolver = Resolver(self._locations, change.tree.paths, outside, change.git.ignored)
        self._versions = Versions(history, self._locations, self._memories, self.facts)
        self._change, self._tree, self._history = change, change.tree, history
        self.notes = history.notes

    def signatures(self, references: list[Reference]) -> dict[str, int]:
        return {each.path: self._signature(each.path) for each in references}

    def _signature(self, path: str) -> int:
        """Taken before the file is read, so that a save in between is noticed later."""
        if path not in self._signatures:
            self._signatures[path] = signature_at(f"{self._locations.root}/{path}")
        return self._signatures[path]

    def references(self, is_whole_store: bool) -> dict[str, list[Reference]]:
        found, named = {}, {}
        for memory in self._memories:
            is_later = partial(self._removed_after_writing, memory)
            found[memory.address], named[memory.address] = self._resolver.named_by(memory, is_later)
        wanted = set().union(*named.values())
        holders = self._holders(wanted, is_whole_store)
        absent = wanted - holders.keys() - self._tree.file_words()
        if absent and not all(map(self._signature, self._tree.code_files())):
            self.notes.add("Identifiers were not checked, as this is a sparse checkout.")
            absent = set()
        removals = self._removals(
            {a: absent & names.keys() for a, names in named.items()}, is_whole_store
        )
        for memory in self._memories:
            own = found[memory.address]
            for name, need in named[memory.address].items():
                # An ordinary word counts as an identifier only once its definition is removed.
                if name in holders and (need < source.DEFINED or mentions.is_code_shaped(name)):
                    own.append(Reference(name, "identifier", holders[name]))
                elif name in removals and (last := removals[name]).evidence >= need:
                    is_history = not self._removed_after_writing(memory, name, last)
                    gone = True, last.commit, last.moved_to, is_history
                    own.append(Reference(name, "identifier", last.path, *gone))
            if not self._history:
                own += self._seen_before(memory, own, absent)
        return found

    def _seen_before(
        self, memory: Memory, found: list[Reference], absent: set[str]
    ) -> Iterator[Reference]:
        """Without git, the references that the last run found and that are now gone."""
        record, names = self._records.get(memory), {each.name for each in found}
        is_same = text_fingerprint(memory) in self.facts["texts"].get(memory.address, ())
        first_seen(memory, self.facts)
        for each in record.references if record and is_same else ():
            is_gone = (
                each.name in absent if each.kind == "identifier" else not self._signature(each.path)
            )
            if is_gone and each.name not in names and each.name in memory.readable_text:
                yield each._replace(is_gone=True)

    def _holders(self, names: set[str], is_whole_store: bool) -> dict[str, str]:
        """Unchanged files are read only for names that are new, or whose holder has changed."""
        if not names:
            return {}
        files = self._tree.code_files()
        before, now = self.facts["signatures"], {path: self._signature(path) for path in files}
        unchanged = {path for path in files if before.get(path) == now[path]}
        known = {
            name: holder
            for name, holder in self.facts["holders"].items()
            if (name in names or not is_whole_store) and (holder is None or holder in unchanged)
        }
        new = names - known.keys()
        unheld = new | {name for name, holder in known.items() if holder is None}
        changed = [path for path in files if path not in unchanged]
        found = source.find_holders(unheld, self._tree.contents(changed))
        others = [path for path in files if path in unchanged]
        found |= source.find_holders(new - found.keys(), self._tree.contents(others))
        known |= dict.fromkeys(new) | found
        self.facts.update(signatures=now, holders=known)
        return {name: holder for name, holder in known.items() if holder}

    def _removals(self, absent: dict[str, set[str]], is_whole_store: bool) -> dict[str, Removal]:
        """The last removal of each name that the code no longer holds."""
        names = set().union(*absent.values())
        if not self._history or not names:
            return {}
        found, sought = defaultdict(list), source.Names(names)
        for path, old, new in self._change.edits():
            for name, removal in source.removed_names(path, old, new, sought).items():
                found[name].append(removal)
        written = self._versions.written
        wanted = {(name, written(m, name)) for m in self._memories for name in absent[m.address]}
        past = self._history.removed_identifiers(wanted, self._store, only=is_whole_store)
        return {name: last_removal(both) for name in names if (both := found[name] + past[name])}

    def _removed_after_writing(self, memory: Memory, name: str, removal: Removal) -> bool:
        is_contradicted = claims.is_contradicted(memory, name, removal)
        return is_contradicted and self._versions.is_after_writing(memory, name, removal)
