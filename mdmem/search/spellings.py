"""The words that memories really use, for repairing typos and completing prefixes."""

from array import array
from bisect import bisect_left
from collections import Counter
from functools import cached_property

from mdmem.search.cache import Packed, pack
from mdmem.search.postings import from_json, to_json


class Spellings:
    def __init__(self, saved: Packed | None = None) -> None:
        self._counts: Counter[str] = Counter()
        if saved:
            self._counts.update(dict(zip(from_json(saved[0]), saved[1].cast("I"), strict=True)))

    def __contains__(self, word: str) -> bool:
        return word in self._counts

    def add(self, words: set[str]) -> None:
        known = len(self._counts)
        self._counts.update(words)
        if len(self._counts) != known:
            self._forget_orders()

    def remove(self, words: set[str]) -> None:
        for word in words:
            self._counts[word] -= 1
            if not self._counts[word]:
                del self._counts[word]
                self._forget_orders()

    def starting_with(self, prefix: str) -> list[str]:
        words = self._alphabetical
        return words[bisect_left(words, prefix) : bisect_left(words, prefix + "\U0010ffff")]

    def near(self, word: str, edits: int) -> list[str]:
        """Words within so many edits. Swapping two neighbours is one edit."""
        from rapidfuzz import process  # slow to import, and only unknown words need it
        from rapidfuzz.distance import OSA

        words = self._by_length
        shortest = bisect_left(words, len(word) - edits, key=len)
        longest = bisect_left(words, len(word) + edits + 1, key=len)
        matches = process.extract(
            word, words[shortest:longest], scorer=OSA.distance, score_cutoff=edits, limit=None
        )
        return [match[0] for match in matches]

    def to_bytes(self) -> bytes:
        counts = array("I", map(self._counts.__getitem__, self._alphabetical))
        return pack([to_json(self._alphabetical), counts.tobytes()])

    @cached_property
    def _alphabetical(self) -> list[str]:
        return sorted(self._counts)

    @cached_property
    def _by_length(self) -> list[str]:
        return sorted(self._counts, key=len)

    def _forget_orders(self) -> None:
        self.__dict__.pop("_alphabetical", None)
        self.__dict__.pop("_by_length", None)
