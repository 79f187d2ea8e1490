"""What the store holds already, so that importing again adds nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from mdmem.changes import trash
from mdmem.exchange.notes import Note, Outcome
from mdmem.files.memory import Memory
from mdmem.files.outline import BULLET
from mdmem.state.provenance import Receipt, file_key_of, words_digest
from mdmem.state.store_state import StoreState

# A private copy does not keep a fact from the team, nor one project's from all projects.
_COUNTED_FOR = {"team": ["team"], "local": ["local", "team", "user"], "user": ["user", "team"]}
_AFTER_CONTEXT = re.compile(r" › |[:：]")
_LINK_TARGET = r"\]\([^()\s:]*\)"  # an import rewrites it
_LONGEST_CONTEXT = 1000


class Known:
    """The memories and the trash. A memory counts for what it says, and what it said at first."""

    def __init__(self, state: StoreState) -> None:
        self._by_id: dict[tuple[str, str], Outcome] = {}
        self._by_name: defaultdict[tuple[str, str], list[Outcome]] = defaultdict(list)
        self._by_file: defaultdict[tuple[str, str], list[Outcome]] = defaultdict(list)
        self._by_words: dict[tuple[str, str], Outcome] = {}
        self._by_line: dict[tuple[str, str], dict[str, Outcome]] = {}
        self._taken: set[tuple[str, str]] = set()
        self._by_revision = {memory.revision: memory for memory in state.indexes.memories()}
        outcomes = [Outcome("forgotten", memory) for memory in trash.forgotten(state)]
        for outcome in outcomes + [Outcome("known", each) for each in state.indexes.memories()]:
            memory = outcome.memory
            self._by_name[memory.scope, memory.name].append(outcome)
            self._by_file[memory.scope, file_key_of(memory)].append(outcome)
            self.add(outcome)

    def add(self, outcome: Outcome) -> None:
        memory = outcome.memory
        self._by_id[memory.scope, memory.id] = outcome
        if outcome.action != "forgotten":
            self._taken.add((memory.scope, memory.id.casefold()))
        receipt = Receipt.of(memory)
        for words in (words_digest(memory.text, memory.paths), *(receipt or ())[:1]):
            self._by_words[memory.scope, words] = outcome

    def is_taken(self, scope: str, id: str) -> bool:
        """Also by a name that differs only in case, which some disks cannot keep beside it."""
        return (scope, id.casefold()) in self._taken

    def saying(self, scope: str, texts: Sequence[str], paths: Sequence[str]) -> Outcome | None:
        """A memory with the same words, about the same files or about all."""
        pairs = dict.fromkeys((text, each) for text in texts for each in (tuple(paths), ()))
        digests = [words_digest(*pair) for pair in pairs]
        keys = [(counted, digest) for counted in _COUNTED_FOR[scope] for digest in digests]
        found = (self._by_words[key] for key in keys if key in self._by_words)
        return min(found, key=lambda outcome: outcome.action == "forgotten", default=None)

    def from_file(self, scope: str, file_key: str) -> list[Outcome]:
        """What earlier imports made of the file, the trash last."""
        found = (o for each in _COUNTED_FOR[scope] for o in self._by_file.get((each, file_key), ()))
        return sorted(found, key=lambda outcome: outcome.action == "forgotten")

    def holding(self, scope: str, file_key: str, note: Note) -> list[Outcome | None]:
        """For each line but headings, the memory of the file that has it, however that was cut."""
        if (scope, file_key) not in self._by_line:
            earlier = reversed(self.from_file(scope, file_key))
            lines = {line: each for each in earlier for line in _readings(each.memory.text)}
            self._by_line[scope, file_key] = lines
        own = (_letters(line) for line in note.body.split("\n") if not re.match("#{1,6} ", line))
        found = [self._by_line[scope, file_key].get(line) for line in own if line]
        # The same lines say something else under another heading.
        said = " ".join({each.memory.text for each in found if each})
        return found if _words(note.text) <= _words(said) else [*found, None]

    def exported_as(self, note: Note) -> Memory | None:
        """The memory whose very file a record was made from, whatever id it now gives."""
        return self._by_revision.get(str(note.record.get("revision"))) if note.record else None

    def named(self, draft: Memory, *, in_any_scope: bool) -> Outcome | None:
        """What has its id; or, moved or promoted before this import, its name and words."""
        for scope in _COUNTED_FOR[draft.scope] if in_any_scope else [draft.scope]:
            if found := self._by_id.get((scope, draft.id)):
                return found
        keys = [(scope, draft.name) for scope in _COUNTED_FOR[draft.scope]]
        namesakes = (outcome for key in keys for outcome in self._by_name.get(key, []))
        return next((each for each in namesakes if each.memory.text == draft.text), None)


def _readings(text: str) -> Iterator[str]:
    """An item's first line runs headings, the introduction of its list and its words together."""
    first, *others = text.split("\n")
    cuts = [0, *(cut.end() for cut in _AFTER_CONTEXT.finditer(first[:_LONGEST_CONTEXT]))]
    return map(_letters, [*_AFTER_CONTEXT.split(first), *(first[cut:] for cut in cuts), *others])


def _letters(line: str) -> str:
    bullet = BULLET.match(line)
    return re.sub(rf"{_LINK_TARGET}|[\W_]", "", line[bullet.end() if bullet else 0 :])


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", re.sub(_LINK_TARGET, " ", text)))
