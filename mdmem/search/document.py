"""What the index keeps of one memory."""

import json
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from mdmem.files.memory import Memory, Problem, name_of
from mdmem.search.words import terms_and_spellings

# Facets are indexed like terms, so that "all pinned memories" is one lookup. No word starts with !.
PINNED = "!pinned"
GUESS = "!guess"
OPEN_TODO = "!todo"
SUMMARY = "!summary"
HAS_PATHS = "!paths"
HAS_PROBLEMS = "!problems"
TAG = "!tag:"

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def link_facet(key: str, id: str) -> str:
    """Held by each memory that names this file, in whichever subfolder, under this key."""
    return f"!{key}:{name_of(id)}"


def searchable_text(memory: Memory) -> str:
    if not memory.text and memory.problems:
        return f"{memory.id} {memory.described}"  # the name is all there is to find it by
    described = memory.described if memory.extra else ""
    labels = [*memory.keywords, *memory.tags, *memory.paths]
    return "\n".join([memory.text, described, *labels, _title(memory)])


def _title(memory: Memory) -> str:
    """The name of a note such as release-checklist.md may be the only title that it has.

    mdmem's own names, in dated files, are left out: they keep words that an edit removed.
    """
    if memory.created:
        return ""
    words = memory.name.replace("-", " ").replace("_", " ").split()
    is_title = all(map(str.isalpha, words)) and (len(words) > 1 or len(memory.text) > 500)
    return " ".join(words) if is_title else ""


class Document:
    def __init__(self, memory: Memory, sequence: str) -> None:
        self.memory = memory
        self.sequence = sequence  # the terms in order, with a space on each side of each

    @classmethod
    def of(cls, memory: Memory) -> tuple["Document", set[str]]:
        """The document, and the words that typos may be repaired to."""
        terms, spellings = terms_and_spellings(searchable_text(memory))
        document = cls(memory, f" {' '.join(terms)} ")
        document.counts, document.length = Counter(terms), len(terms)
        return document, spellings

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.sequence.split())

    @cached_property
    def length(self) -> int:
        return self.counts.total()

    @cached_property
    def folded_text(self) -> str:
        return self.memory.text.casefold()

    def facets(self) -> set[str]:
        return set(_facets(self.memory))

    def to_record(self) -> bytes:
        return _encode([self.sequence, *self.memory[3:]]).encode(errors="surrogatepass")

    @classmethod
    def from_record(cls, record: bytes, id: str, scope: str, folder: str) -> "Document":
        sequence, *fields = json.loads(record.decode(errors="surrogatepass"))
        memory = Memory(id, scope, folder, *fields)
        if memory.problems:
            memory = memory._replace(problems=[Problem(*found) for found in memory.problems])
        return cls(memory, sequence)


def _facets(memory: Memory) -> Iterator[str]:
    if memory.pinned:
        yield PINNED
    if memory.is_guess:
        yield GUESS
    if memory.is_open_todo:
        yield OPEN_TODO
    if memory.type == "summary":
        yield SUMMARY
    if memory.paths:
        yield HAS_PATHS
    if memory.problems:
        yield HAS_PROBLEMS
    for tag in memory.tags:
        yield TAG + tag.casefold()
    for reference in memory.supersedes:
        yield link_facet("supersedes", reference)
    for reference in memory.superseded_by:
        yield link_facet("superseded_by", reference)
