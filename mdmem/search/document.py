"""What the index keeps of one memory."""

import json
from collections.abc import Iterator
from functools import lru_cache

from mdmem.files.memory import Memory, Problem, name_of
from mdmem.files.names import original_id
from mdmem.search.scoring import posting_codes
from mdmem.search.words import terms_and_spellings
from mdmem.text.markdown import heading_of, linked_notes
from mdmem.text.scripts import composed
from mdmem.text.sentences import states_duty

# Facets are indexed like terms, so that "all pinned memories" is one lookup. No word starts with !.
PINNED = "!pinned"
LEADING = "!leading"  # a standing rule, a duty, or more important than most
GUESS = "!guess"
OPEN_TODO = "!todo"
SUMMARY = "!summary"
HAS_PATHS = "!paths"
HAS_TRIGGERS = "!triggers"
INDEX = "!index"
HAS_PROBLEMS = "!problems"
NAMED_LIKE_COPY = "!copy"
TAG = "!tag:"
OVERRULES = "!overrules:"  # before the checksum of a team memory's text

LONGEST_ONE_LINER = 500
_SUFFIX_LENGTH = 4

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


@lru_cache(maxsize=4096)
def link_name(reference: str) -> str:
    """What all spellings of a memory's name share: without scope, folder, case or _ for -."""
    name = name_of(reference).rpartition(":")[2]
    return composed(name).casefold().replace("_", "-").replace(" ", "-")


def link_facet(key: str, id: str) -> str:
    """Held by each memory that names this file, in whichever subfolder, under this key."""
    return f"!{key}:{link_name(id)}"


def is_one_liner(memory: Memory) -> bool:
    """Whether the memory is short and has no title, so that all its words go in the title field."""
    return len(memory.text) <= LONGEST_ONE_LINER and not memory.has_title


def searchable_fields(memory: Memory) -> tuple[str, str]:
    """The text of the title field and of the body field."""
    if not memory.text and memory.problems:
        return f"{memory.id} {memory.described}", ""  # the name is all there is to find it by
    described = memory.described if memory.extra else ""
    labels = [*memory.keywords, *memory.tags, *memory.triggers]
    text = memory.visible_text
    if is_one_liner(memory):
        return "\n".join([text, described, *labels, *memory.paths, _own_name(memory)]), ""
    heading = heading_of(text)
    titles = dict.fromkeys([memory.title, str(memory.extra.get("description") or ""), heading])
    for title in titles:
        described = described.replace(title, "", 1)
    body = "\n".join([text, described, *memory.paths])
    return "\n".join([*titles, *labels, _own_name(memory)]), body


def _own_name(memory: Memory) -> str:
    """The name of a note such as release-checklist.md may be the only title that it has.

    mdmem's own names, in dated files, are left out: they keep words that an edit removed.
    """
    words = memory.name.replace("-", " ").replace("_", " ").split()
    if memory.created and words and len(words[-1]) == _SUFFIX_LENGTH:
        return ""
    if is_one_liner(memory) and (memory.created or len(words) < 2 or not "".join(words).isalpha()):
        return ""
    return " ".join(words) if not memory.name.isdigit() else ""


class Document:
    def __init__(self, memory: Memory, title: str, body: str) -> None:
        self.memory = memory
        # Each field's terms in order, with a space on each side of each.
        self.title = title
        self.body = body

    @classmethod
    def of(cls, memory: Memory) -> tuple["Document", dict[str, int], set[str]]:
        """The document, its terms' posting codes, and the words that typos may be repaired to."""
        title_text, body_text = searchable_fields(memory)
        title, spellings = terms_and_spellings(title_text)
        body: list[str] = []
        if body_text:
            body, more_spellings = terms_and_spellings(body_text)
            spellings |= more_spellings
        document = cls(memory, f" {' '.join(title)} ", f" {' '.join(body)} " if body else "")
        return document, posting_codes(title, body), spellings

    @property
    def body_length(self) -> int:
        return max(self.body.count(" ") - 1, 0)

    def facets(self) -> set[str]:
        return set(_facets(self.memory))

    def to_record(self) -> bytes:
        return _encode([self.title, self.body, *self.memory[3:]]).encode(errors="surrogatepass")

    @classmethod
    def from_record(cls, record: bytes, id: str, scope: str, folder: str) -> "Document":
        title, body, *fields = json.loads(record.decode(errors="surrogatepass"))
        memory = Memory(id, scope, folder, *fields)
        if memory.problems:
            memory = memory._replace(problems=[Problem(*found) for found in memory.problems])
        return cls(memory, title, body)


def _facets(memory: Memory) -> Iterator[str]:
    if memory.pinned:
        yield PINNED
    if memory.is_standing_rule or memory.importance > 0.5 or states_duty(memory.title):
        yield LEADING
    if memory.is_guess:
        yield GUESS
    if memory.is_open_todo:
        yield OPEN_TODO
    if memory.type == "summary":
        yield SUMMARY
    if memory.paths:
        yield HAS_PATHS
    if memory.triggers:
        yield HAS_TRIGGERS
    if memory.is_index:
        yield INDEX
    for name in (*memory.links, *linked_notes(memory.text).values()):
        yield link_facet("links", name)
    for name in memory.aliases:
        yield link_facet("alias", name)
    for id in memory.former_ids.values():
        yield from (link_facet(key, id) for key in ("links", "supersedes", "superseded_by"))
    for checksum in memory.overruled.values():
        yield OVERRULES + checksum
    if original_id(memory.id):
        yield NAMED_LIKE_COPY
    if isinstance(own_name := memory.extra.get("name"), str):
        yield link_facet("name", own_name)
    if memory.problems:
        yield HAS_PROBLEMS
    for tag in memory.tags:
        yield TAG + tag.casefold()
    for reference in memory.supersedes:
        yield link_facet("supersedes", reference)
    for reference in memory.superseded_by:
        yield link_facet("superseded_by", reference)
