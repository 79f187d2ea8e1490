"""One scope's embeddings under one model, cached by the text that they were made from."""

import re
import zlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy

from mdmem.files.parsing import revision_of
from mdmem.search.cache import Packed, from_json, pack, to_json
from mdmem.search.document import searchable_fields
from mdmem.search.scope_index import ProgressCallback, ScopeIndex

_BATCH = 16
_LONGEST_TEXT = 800  # the title and the opening say what a note is about

Embed = Callable[[Sequence[str]], Any]


class Vectors:
    def __init__(self, scope_index: ScopeIndex, model: str) -> None:
        self._scope_index = scope_index
        self._cache_name = "vectors-" + re.sub(r"[^\w.-]", "_", model)[-100:]
        self._fingerprint = zlib.crc32(model.encode())
        self._by_text: dict[str, Any] = {}
        self._embedded: dict[str, tuple[int, str]] = {}  # id: the file's signature, the text's key
        self._matrix: Any = None  # a row for each slot
        self._listed_changes = -1
        self._is_unsaved = False
        if saved := scope_index.load_cache(self._cache_name, self._fingerprint):
            keys = from_json(Packed(saved)[0])
            rows = numpy.frombuffer(Packed(saved)[1], "float32").reshape(len(keys), -1)
            self._by_text = dict(zip(keys, rows, strict=True))

    def missing(self) -> dict[str, str]:
        """The texts that have no vector yet, by key."""
        if self._listed_changes != self._scope_index.changes:
            index, embedded = self._scope_index.index, {}
            for id, signature in index.signatures.items():
                known = self._embedded.get(id)
                if known is None or known[0] != signature or not signature:
                    known = (signature, revision_of(self._text(id).encode(errors="replace")))
                embedded[id] = known
            self._embedded, self._listed_changes = embedded, self._scope_index.changes
            self._matrix = None
        keys = self._embedded.items() if self._matrix is None else ()
        return {key: self._text(id) for id, (_, key) in keys if key not in self._by_text}

    def add(self, texts: dict[str, str], embed: Embed, progress: ProgressCallback | None) -> None:
        """It does not touch the index, so another thread may run it."""
        # Texts of like length together: a batch costs as much as its longest.
        missing = sorted(texts, key=lambda key: (len(texts[key]), key))
        for start in range(0, len(missing), _BATCH):
            keys = missing[start : start + _BATCH]
            self._by_text.update(zip(keys, embed([texts[key] for key in keys]), strict=True))
            self._is_unsaved = True
            if progress and len(missing) > _BATCH:
                progress("Embedding", start + len(keys), len(missing))

    def refresh(self, embed: Embed, width: int, progress: ProgressCallback | None) -> None:
        if self._matrix is not None and self._listed_changes == self._scope_index.changes:
            return
        # The same name may now stand for another model.
        self._by_text = {key: row for key, row in self._by_text.items() if len(row) == width}
        self.add(self.missing(), embed, progress)
        self._by_text = {key: self._by_text[key] for _, key in self._embedded.values()}
        slots = self._scope_index.index.slots
        self._matrix = numpy.zeros((max(slots.values()) + 1, width), "float32")
        for id, (_, key) in self._embedded.items():
            self._matrix[slots[id]] = self._by_text[key]
        if self._is_unsaved:
            self._is_unsaved = False
            self._scope_index.save_cache(self._cache_name, self._fingerprint, self._to_bytes)

    def cosine(self, vector: Any, id: str) -> float:
        return round(float(self._matrix[self._scope_index.index.slots[id]] @ vector), 4)

    def nearest(self, vector: Any, count: int, above: float) -> dict[int, float]:
        """Cosine similarity by slot. Rounded, so that the order of sums cannot break a tie."""
        cosines = (self._matrix @ vector).round(4)
        floor = numpy.sort(cosines)[-count:][0]
        slots = numpy.flatnonzero((cosines >= floor) & (cosines > above))
        return dict(zip(slots.tolist(), cosines[slots].tolist(), strict=True))

    def _text(self, id: str) -> str:
        fields = searchable_fields(self._scope_index.index.memory(id))
        return "\n".join(fields).strip()[:_LONGEST_TEXT]

    def _to_bytes(self) -> bytes:
        rows = numpy.stack(list(self._by_text.values()))
        return pack([to_json(list(self._by_text)), rows.tobytes()])
