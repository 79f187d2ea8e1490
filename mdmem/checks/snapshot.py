"""The team's store alone, as it is on disk, in the index or in a commit.

Private memories, the usage ledger and the user's settings play no part, so every teammate and CI
get the same answer.
"""

from collections.abc import Mapping

from mdmem.code.git import LINK, Git, GitFile
from mdmem.files import scanning
from mdmem.files.memory import Memory
from mdmem.files.parsing import revision_of
from mdmem.files.reading import LARGEST_FILE, read_or_empty
from mdmem.files.scanning import IGNORE_FILE, ignored_by, is_template
from mdmem.files.settings import CONFIG, NO_HOME, load_settings
from mdmem.search.indexes import Indexes
from mdmem.search.scope_index import ScopeIndex
from mdmem.state.store_state import StoreState
from mdmem.state.usage import Ledger


class _TeamIndexes(Indexes):
    def __init__(self, scope_index: ScopeIndex) -> None:
        self.scopes = {"team": scope_index}
        self.all = [scope_index.index]


class Snapshot(StoreState):
    """Not for writing or searching. The files on disk or, with `entries`, what git holds."""

    def __init__(self, whole: StoreState, entries: Mapping[str, GitFile] | None = None) -> None:
        self.locations, self.now, self.progress = whole.locations, whole.now, None
        self.whole = whole
        self.ledger = Ledger(self.locations)  # never read, so it stays empty
        self._held: dict[str, bytes] | None = None
        self.indexes = _TeamIndexes(whole.indexes.scopes["team"])
        if entries is not None:
            self._take_from_git(entries)
        held = None if self._held is None else self._bytes(CONFIG)
        self.settings = load_settings(NO_HOME, self.locations.team, held)

    @classmethod
    def of(cls, whole: StoreState, *, staged: bool = False) -> "Snapshot":
        if not staged:
            return whole if isinstance(whole, cls) else cls(whole)
        git = Git.of(whole.locations)
        return cls(whole, git.staged(git.relative(whole.locations.team)))

    @property
    def is_on_disk(self) -> bool:
        return self._held is None

    def content(self, name: str, folder: str = "") -> str:
        """A whole file, of the team's folder unless one is given. Empty if it cannot be read."""
        return self._bytes(name, folder).decode("utf-8-sig", errors="replace")

    def _bytes(self, name: str, folder: str = "") -> bytes:
        if self._held is not None:
            return self._held.get(name, b"")
        return read_or_empty(f"{folder or self.locations.team}/{name}")

    def _take_from_git(self, entries: Mapping[str, GitFile]) -> None:
        """Starts from a copy of the index, never saved, and parses only the files that differ."""
        git = Git.of(self.locations)
        folder = git.relative(self.locations.team)
        named = {path.removeprefix(folder): entry for path, entry in entries.items()}
        links = {name for name, entry in named.items() if entry.mode == LINK}
        objects = {
            name: entry.object
            for name, entry in named.items()
            if name not in links
            and (name in (CONFIG, IGNORE_FILE) or scanning.is_memory_file(name))
        }
        contents = git.contents(objects.values(), LARGEST_FILE)
        self._held = {name: contents[each] for name, each in objects.items() if each in contents}

        scope_index = ScopeIndex(self.locations, "team", None)
        self.indexes, index = _TeamIndexes(scope_index), scope_index.index
        index.is_searched = False
        is_ignored = ignored_by(self._bytes(IGNORE_FILE))
        notes = (name for name in objects if name.endswith(".md"))
        ids = {name[:-3] for name in notes if not is_template(name, self._bytes(name))}
        ids = {id for id in ids if not is_ignored(id)}
        for id in index.slots.keys() - ids:
            index.drop(id)
        for id in ids:
            data, known = self._held.get(f"{id}.md"), index.get(id)
            if data is None or known is None or known.revision != revision_of(data):
                index.put(scanning.parsed(data, id, "team", index.folder), scanning.UNSETTLED)
        # Only the disk can say whether a link leads out of the store.
        for name in links:
            for id in scanning.signatures_at(index.folder, name):
                if not is_ignored(id) and (read := scanning.read_memory(index.folder, "team", id)):
                    index.put(*read)


def shown_path(state: StoreState, name: str) -> str:
    """A file of the store, from the repository's root, or from the project's without git."""
    locations = state.locations
    return (locations.team / name).relative_to(locations.root).as_posix()


def file_name(memory: Memory) -> str:
    return memory.id if memory.id.endswith("/") else f"{memory.id}.md"
