"""Existing memories that say the same as a text, or something close to it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from mdmem.files.memory import SHARED, Memory
from mdmem.files.parsing import parse_memory
from mdmem.files.shell import command
from mdmem.search.filters import checked_scope
from mdmem.search.index import Index
from mdmem.search.ranking import Hit
from mdmem.search.words import tokens
from mdmem.similarity.changes_of_mind import changes_in
from mdmem.similarity.likeness import compare
from mdmem.similarity.vocabulary import rivals_of
from mdmem.state import chains, queries
from mdmem.state.store_state import StoreState
from mdmem.text.folding import fold

MOST_NEIGHBOURS = 5
_LONGEST_COMPARED = 4000
_RAREST_WORDS = 8


class Neighbour(NamedTuple):
    memory: Memory
    relation: str  # conflict, duplicate or similar
    reason: str
    command: str  # lets the new memory take this one's place

    def to_json(self) -> dict[str, Any]:
        return self.memory.to_json() | {key: getattr(self, key) for key in self._fields[1:]}


def same_fact(state: StoreState, text: str, scope: str) -> Memory | None:
    """The live memory of this scope that says exactly this. A finished todo does not count."""
    folded = fold(text)
    same = [
        memory
        for memory in _holding_words_of(folded, state.indexes.scopes[checked_scope(scope)].index)
        if fold(memory.text) == folded and state.is_live(memory) and not memory.is_done_todo
    ]
    return min(same, key=lambda memory: memory.id, default=None)


def _holding_words_of(folded: str, index: Index) -> Iterator[Memory]:
    """The memories that hold the rarest words of the folded text.

    Pairs of Chinese characters are not used, since a comma that folding drops may split one.
    """
    words = {token.term for token in tokens(folded) if token.kind in ("word", "character")}
    rarest = sorted(map(index.postings.get, words), key=len)[:_RAREST_WORDS]
    slots = set(index.slots.values()).intersection(*(entries[::2] for entries in rarest))
    return (index.document(slot).memory for slot in slots)


def nearby(state: StoreState, memory: Memory) -> list[Hit]:
    # "We switched to pnpm" has no word in common with "Use npm".
    new = [unit.term for change in changes_in(memory.text) for unit in change.new]
    rivals = " ".join(rival for term in new for rival in rivals_of(term))
    query = queries.planned(state, [f"{memory.text[:_LONGEST_COMPARED]} {rivals}".strip()])
    hits = queries.search(state, query, 20, {})
    return [hit for hit in hits if hit.memory.address != memory.address and not hit.predecessor]


def similar(memory: Memory, hits: Sequence[Hit]) -> list[Neighbour]:
    """Likely conflicts and duplicates first. Another store's memories cannot be superseded."""
    own = (hit.memory for hit in hits if hit.memory.scope != SHARED)
    compared = [(compare(memory, other), other) for other in own]
    alike = [(likeness, other) for likeness, other in compared if likeness]
    alike.sort(key=lambda pair: (pair[0].relation == "similar", -pair[0].score))
    return [
        Neighbour(other, likeness.relation, likeness.reason, superseding_command(other, memory))
        for likeness, other in alike[:MOST_NEIGHBOURS]
    ]


def of_draft(state: StoreState, text: str) -> list[Neighbour]:
    draft = parse_memory(b"", id="ID", scope="team", folder="")._replace(text=text)
    return similar(draft, nearby(state, draft))


def superseding_command(old: Memory, new: Memory) -> str:
    text = new.text
    scope = ["--scope", new.scope] if new.scope != old.scope else []
    if len(text) <= 200 and text.isprintable() and not text.startswith("-"):
        return command("add", text, "--supersedes", old.address, *scope)
    return chains.superseding_step(old, new).command
