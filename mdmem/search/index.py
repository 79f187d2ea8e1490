"""The inverted index of one scope, updated one memory at a time."""

from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from mdmem.files.memory import Memory, name_of
from mdmem.search.cache import Packed, from_json, pack, to_json
from mdmem.search.document import Document

_MOST_DECODED = 20_000
_MOST_LOOKED_UP = 10_000
_ENDINGS = ("", "s", "ed", "ing")


class Index:
    """Each memory has a numbered slot. Slots depend on history, so no result may depend on them."""

    def __init__(self, scope: str, folder: str, saved: memoryview | None = None) -> None:
        self.scope = scope
        self.folder = folder
        self.is_searched = True  # if False, only facets are indexed, which is far quicker
        sections = Packed(saved) if saved else None
        self.postings = Postings(Packed(sections[0]) if sections else None)
        self.spellings = Spellings(Packed(sections[1]) if sections else None)
        self._ids = from_json(sections[2]) if sections else []  # by slot; "" where one is free
        self._saved_records = Packed(sections[3] if sections else pack([]))
        self._records: dict[int, bytes] = {}
        self._decoded: dict[int, Document] = {}
        self._named: dict[str, list[str]] | None = None
        self.slots = dict(zip(self._ids, range(len(self._ids)), strict=True))
        self._free = [slot for slot, id in enumerate(self._ids) if not id]
        numbers = sections[4].cast("q") if sections else [0, 0, 0]
        self.title_terms, self.body_terms, self.bodies, *signatures = numbers
        self.signatures = dict(zip(self._ids, signatures, strict=True))
        self.slots.pop("", None)
        self.signatures.pop("", None)

    def __len__(self) -> int:
        return len(self.slots)

    def put(self, memory: Memory, signature: int) -> None:
        self.signatures[memory.id] = signature
        document, codes, spellings = self._analysed(memory)
        record = document.to_record()
        slot = self.slots.get(memory.id)
        if slot is not None and record == self._record(slot):
            return
        # Add before removing, so that words in both texts do not force a new sort.
        self.spellings.add(spellings)
        if slot is None:
            slot = self._new_slot(memory.id)
        else:
            self._unindex(slot)
        self._records[slot] = record
        self._count(document, 1)
        self.postings.add(slot, codes.items())
        self.postings.add(slot, [(facet, 0) for facet in document.facets()])

    def drop(self, id: str) -> None:
        if id in self.slots:
            slot = self.slots[id]
            self._unindex(slot)
            del self.slots[id], self.signatures[id]
            self._ids[slot], self._records[slot], self._named = "", b"", None
            self._free.append(slot)

    def document(self, slot: int) -> Document:
        document = self._decoded.get(slot)
        if document is None:
            if len(self._decoded) >= _MOST_DECODED:
                self._decoded.clear()
            record = bytes(self._record(slot))
            document = Document.from_record(record, self._ids[slot], self.scope, self.folder)
            self._decoded[slot] = document
        return document

    def id_at(self, slot: int) -> str:
        return self._ids[slot]

    def get(self, id: str) -> Memory | None:
        return self.memory(id) if id in self.slots else None

    def memory(self, id: str) -> Memory:
        return self.document(self.slots[id]).memory

    def ids_named(self, name: str) -> list[str]:
        """The ids of the files with this name, in whichever subfolder."""
        if self._named is None:
            self._named = {}
            for id in self.slots:
                if "/" in id:
                    self._named.setdefault(name_of(id), []).append(id)
        nested = sorted(self._named.get(name, ()))
        return [name, *nested] if name in self.slots else nested

    def having(self, term: str) -> list[Memory]:
        return [self.document(slot).memory for slot in self.postings.get(term)[::2]]

    def to_bytes(self) -> bytes:
        numbers = [self.title_terms, self.body_terms, self.bodies]
        numbers += [self.signatures.get(id, 0) for id in self._ids]
        return pack(
            [
                self.postings.to_bytes(),
                self.spellings.to_bytes(),
                to_json(self._ids),
                pack([self._record(slot) for slot in range(len(self._ids))]),
                array("q", numbers).tobytes(),
            ]
        )

    def _analysed(self, memory: Memory) -> tuple[Document, dict[str, int], set[str]]:
        return Document.of(memory) if self.is_searched else (Document(memory, "", ""), {}, set())

    def _record(self, slot: int) -> bytes | memoryview:
        return self._records[slot] if slot in self._records else self._saved_records[slot]

    def _new_slot(self, id: str) -> int:
        if not self._free:
            self._free.append(len(self._ids))
            self._ids.append("")
        slot = self.slots[id] = self._free.pop()
        self._ids[slot], self._named = id, None
        return slot

    def _count(self, document: Document, sign: int) -> None:
        self.title_terms += sign * (document.title.count(" ") - 1)
        if document.body:
            self.body_terms += sign * document.body_length
            self.bodies += sign

    def _unindex(self, slot: int) -> None:
        document, codes, spellings = self._analysed(self.document(slot).memory)
        self.postings.remove(slot, [*codes, *document.facets()])
        self.spellings.remove(spellings)
        self._count(document, -1)
        del self._decoded[slot]


class Postings:
    """For each term, the documents that hold it: slots and posting codes in turn, by slot.

    Lists and terms are decoded from the cache only when they are needed.
    """

    def __init__(self, saved: Packed | None = None) -> None:
        self._saved_terms = Packed(saved[0] if saved else pack([]))  # encoded and sorted
        self._saved_lists = Packed(saved[1] if saved else pack([]))
        self._looked_up: dict[str, Sequence[int]] = {}  # a query asks for a term many times
        self._changed: dict[str, array[int]] = {}

    def get(self, term: str) -> Sequence[int]:
        changed = self._changed.get(term)
        if changed is not None:
            return changed
        found = self._looked_up.get(term)
        if found is None:
            if len(self._looked_up) >= _MOST_LOOKED_UP:
                self._looked_up.clear()
            saved = self._saved(term)
            found = self._looked_up[term] = saved.cast("I") if saved else ()
        return found

    def codes(self, term: str, slots: Iterable[int]) -> Iterator[tuple[int, int]]:
        """The slot and code of each of these documents that holds the term."""
        entries = self.get(term)
        holders = entries[::2]
        for slot in slots if holders else ():
            place = bisect_right(holders, slot) - 1
            if holders[place] == slot:
                yield slot, entries[2 * place + 1]

    def add(self, slot: int, codes: Iterable[tuple[str, int]]) -> None:
        changed = self._changed
        for term, code in codes:
            entries = changed.get(term)
            if entries is None:
                entries = self._changeable(term)
            if entries and entries[-2] > slot:
                place = _place(entries, slot)
                entries[place:place] = array("I", (slot, code))
            else:
                entries.append(slot)
                entries.append(code)

    def remove(self, slot: int, terms: Iterable[str]) -> None:
        for term in terms:
            entries = self._changed.get(term) or self._changeable(term)
            place = _place(entries, slot)
            del entries[place : place + 2]

    def to_bytes(self) -> bytes:
        lists: dict[bytes, bytes | memoryview] = {
            bytes(self._saved_terms[place]): self._saved_lists[place]
            for place in range(len(self._saved_terms))
        }
        lists.update((_encoded(term), entries.tobytes()) for term, entries in self._changed.items())
        terms = sorted(term for term, entries in lists.items() if entries)
        return pack([pack(terms), pack([lists[term] for term in terms])])

    def _saved(self, term: str) -> memoryview | None:
        terms, wanted = self._saved_terms, _encoded(term)
        place = bisect_left(terms, wanted, key=bytes)
        return self._saved_lists[place] if place < len(terms) and terms[place] == wanted else None

    def _changeable(self, term: str) -> "array[int]":
        entries = self._changed[term] = array("I")
        if saved := self._saved(term):
            entries.frombytes(saved)
        return entries


def _encoded(term: str) -> bytes:
    return term.encode(errors="surrogatepass")


def _place(entries: Sequence[int], slot: int) -> int:
    return 2 * bisect_left(range(0, len(entries), 2), slot, key=entries.__getitem__)


class Spellings:
    """The words as memories spell them, for repairing typos and completing prefixes."""

    def __init__(self, saved: Packed | None = None) -> None:
        self._saved = saved
        self._is_as_saved = True

    def __contains__(self, word: str) -> bool:
        words = self._alphabetical
        place = bisect_left(words, word)
        return words[place : place + 1] == [word]

    def add(self, words: set[str]) -> None:
        known = len(self._counts)
        self._counts.update(words)
        if len(self._counts) != known:
            self._clear_sorted_lists()

    def remove(self, words: set[str]) -> None:
        for word in words:
            self._counts[word] -= 1
            if not self._counts[word]:
                del self._counts[word]
                self._clear_sorted_lists()

    def starting_with(self, prefix: str) -> list[str]:
        words = self._alphabetical
        return words[bisect_left(words, prefix) : bisect_left(words, prefix + "\U0010ffff")]

    def near(self, word: str, edits: int) -> list[str]:
        """Words within so many edits. Swapping two neighbours is one edit."""
        words = self._by_length
        shortest = bisect_left(words, len(word) - edits, key=len)
        longest = bisect_left(words, len(word) + edits + 1, key=len)
        return _within(edits, word, words[shortest:longest])

    def near_inflection(self, word: str) -> list[str]:
        """Words one edit from another form of this one: depoly finds deploying."""
        bases = {word.removesuffix(ending) for ending in _ENDINGS}
        forms = {base + ending for base in bases if len(base) >= 5 for ending in _ENDINGS} - {word}
        alike = self.starting_with(word[0])
        return [found for form in forms for found in _within(1, form, alike)]

    def to_bytes(self) -> bytes:
        counts = array("I", map(self._counts.__getitem__, self._alphabetical))
        return pack([" ".join(self._alphabetical).encode(), counts.tobytes()])

    @cached_property
    def _alphabetical(self) -> list[str]:
        return self._saved_words() if self._is_as_saved else sorted(self._counts)

    @cached_property
    def _by_length(self) -> list[str]:
        return sorted(self._alphabetical, key=len)

    @cached_property
    def _counts(self) -> Counter[str]:
        """How many memories use each word. Only a change needs that."""
        counts = self._saved[1].cast("I") if self._saved else ()
        return Counter(dict(zip(self._saved_words(), counts, strict=True)))

    def _saved_words(self) -> list[str]:
        return str(self._saved[0], "utf-8").split() if self._saved else []

    def _clear_sorted_lists(self) -> None:
        self._is_as_saved = False
        self.__dict__.pop("_alphabetical", None)
        self.__dict__.pop("_by_length", None)


def _within(edits: int, word: str, words: list[str]) -> list[str]:
    from rapidfuzz import process  # slow to import, and only unknown words need it
    from rapidfuzz.distance import OSA

    matches = process.extract(word, words, scorer=OSA.distance, score_cutoff=edits, limit=None)
    return [match[0] for match in matches]
