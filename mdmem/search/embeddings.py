"""Optional embeddings, fused with the keyword score. Needs the extra `semantic`.

Every search imports this module, so numpy and fastembed are imported where they are used.
"""

from __future__ import annotations

import os
import re
import threading
import time
import warnings
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mdmem.files.memory import Memory
from mdmem.files.settings import Settings
from mdmem.search.cache import Packed, from_json, pack, to_json
from mdmem.search.document import searchable_fields
from mdmem.search.indexes import Indexes
from mdmem.search.scope_index import ProgressCallback, ScopeIndex
from mdmem.text.lines import one_line
from mdmem.text.scripts import is_cjk

# fastembed's own entry for this model points at a re-export that is less widely mirrored.
_REPOSITORIES = {
    "all-MiniLM-L6-v2": "Xenova/all-MiniLM-L6-v2",
    "sentence-transformers/all-MiniLM-L6-v2": "Xenova/all-MiniLM-L6-v2",
}
UNRELATED_BELOW = 0.2  # cosine similarity
_NEAREST = 200
_FEW_TEXTS = 2  # at most this many are embedded while a hook waits
_RETRY_SECONDS = 300
_BATCH = 16
_LONGEST_TEXT = 800  # the title and the opening say what a note is about


class Embedder:
    """A Store's embeddings, under whichever model the settings name."""

    def __init__(self, progress: ProgressCallback | None) -> None:
        self._progress = progress
        self._model = Model("", progress)
        self._worker = threading.Thread()

    @property
    def is_preparing(self) -> bool:
        return self._worker.is_alive()

    def meaning(
        self,
        query: str,
        settings: Settings,
        indexes: Indexes,
        wanted: bool | None = None,
        *,
        wait: bool = True,
    ) -> Meaning | None:
        """None means that keywords decide alone. `wanted` overrides the user's setting.

        Without `wait`, the model is used only if `prepare` has made it ready.
        """
        if not query or not (settings.semantic_enabled if wanted is None else wanted):
            return None
        if wait and self.is_preparing:
            self._worker.join()
        model = self._named(settings.semantic_model)
        if not wait and (self.is_preparing or not model.is_ready(indexes)):
            return None
        model.load()
        if not (settings.semantic_weight and model.understands(query)):
            return None
        return Meaning(model, query, min(settings.semantic_weight, 0.99))

    def prepare(self, settings: Settings, indexes: Indexes) -> None:
        """In the background, loads the model or else embeds new memories, if they are turned on."""
        if not settings.semantic_enabled or self.is_preparing:
            return
        model = self._named(settings.semantic_model)
        if model.is_ready(indexes):
            return
        missing = model.missing(indexes)

        def work() -> None:
            model.load()
            for vectors, texts in missing.items():
                vectors.add(texts, None)

        # A daemon, so that stopping the watcher does not wait for a download.
        self._worker = threading.Thread(target=work, daemon=True)
        self._worker.start()

    def take_notices(self) -> list[str]:
        notices, self._model.notices = self._model.notices, []
        return notices

    def _named(self, name: str) -> Model:
        if self._model.name != name:
            self._model = Model(name, self._progress)
        return self._model


class Meaning:
    """Scores memories for one query."""

    def __init__(self, model: Model, query: str, weight: float) -> None:
        self._model = model
        self._vector = model.embed([query])[0]
        self._weight = weight

    def points(
        self, scope_indexes: Sequence[ScopeIndex], best_keyword_points: float
    ) -> list[dict[int, float]]:
        """Scaled so that the nearest memory gets the embeddings' share beside the best keywords."""
        nearest = [self._model.vectors(each).nearest(self._vector) for each in scope_indexes]
        best = max([0.5, *(max(each.values(), default=0) for each in nearest)])
        share = self._weight / (1 - self._weight) * (best_keyword_points or 1)
        scale = share / (best - UNRELATED_BELOW)
        return [
            {slot: (cosine - UNRELATED_BELOW) * scale for slot, cosine in each.items()}
            for each in nearest
        ]

    def cosine(self, memory: Memory, indexes: Indexes) -> float:
        return self._model.vectors(indexes.store_of(memory)).cosine(self._vector, memory.id)


class Model:
    """It is loaded once. If it cannot be, that is said once and searches go by keyword."""

    def __init__(self, name: str, progress: ProgressCallback | None) -> None:
        self.name = name
        self.progress = progress
        self.notices: list[str] = []
        self._vectors: dict[ScopeIndex, Vectors] = {}
        self._loaded: Any = None
        self._was_tried = False

    def load(self) -> None:
        if self._was_tried:
            return
        self._was_tried = True
        try:
            self._loaded = _load(_REPOSITORIES.get(self.name, self.name))
            # A model with no Chinese in its vocabulary gives any two such words the same vector.
            first, second = self.embed(["缓锁", "删库"])
            self._knows_chinese, self.width = float(first @ second) < 0.999, len(first)
        except ImportError:
            self._give_up("fastembed is missing. Install mdmem with the extra `semantic`")
        except Exception as error:  # the hub, the download and the runtime each have their own
            cause = one_line(str(error), 160)
            self._give_up(f"the model {self.name} could not be loaded ({cause})")

    def understands(self, query: str) -> bool:
        letters = [char for char in query[:2000] if char.isalpha()]
        if self._loaded is None or not letters:
            return False
        # A Chinese character says about as much as three Latin letters.
        return self._knows_chinese or 4 * sum(map(is_cjk, letters)) <= len(letters)

    def is_ready(self, indexes: Indexes) -> bool:
        """Whether a query would be answered at once."""
        return self._was_tried and sum(map(len, self.missing(indexes).values())) <= _FEW_TEXTS

    def missing(self, indexes: Indexes) -> dict[Vectors, dict[str, str]]:
        scopes = indexes.searched if self._loaded else ()
        return {vectors: vectors.missing() for vectors in map(self.vectors, scopes)}

    def embed(self, texts: Sequence[str]) -> Any:
        import numpy

        matrix = numpy.array(list(self._loaded.embed([text[:2000] for text in texts])), "float32")
        return matrix / numpy.linalg.norm(matrix, axis=1, keepdims=True)

    def vectors(self, scope_index: ScopeIndex) -> Vectors:
        if scope_index not in self._vectors:
            self._vectors[scope_index] = Vectors(scope_index, self)
        return self._vectors[scope_index]

    def _give_up(self, cause: str) -> None:
        self._loaded = None
        self.notices.append(f"Searching by keyword only: {cause}.")


class Vectors:
    """One scope's embeddings under one model, cached by the text that they were made from."""

    def __init__(self, scope_index: ScopeIndex, model: Model) -> None:
        import numpy

        self._scope_index = scope_index
        self._model = model
        self._cache_name = "vectors-" + re.sub(r"[^\w.-]", "_", model.name)[-100:]
        # With the width, since the same name may come to stand for another model.
        self._fingerprint = zlib.crc32(f"{model.name} {model.width}".encode())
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
        from mdmem.files.parsing import revision_of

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

    def add(self, texts: dict[str, str], progress: ProgressCallback | None) -> None:
        """It does not touch the index, so another thread may run it."""
        # Texts of like length together: a batch costs as much as its longest.
        missing = sorted(texts, key=lambda key: (len(texts[key]), key))
        for start in range(0, len(missing), _BATCH):
            keys = missing[start : start + _BATCH]
            rows = self._model.embed([texts[key] for key in keys])
            self._by_text.update(zip(keys, rows, strict=True))
            self._is_unsaved = True
            if progress and len(missing) > _BATCH:
                progress("Embedding", start + len(keys), len(missing))

    def cosine(self, vector: Any, id: str) -> float:
        return round(float(self._current_matrix()[self._scope_index.index.slots[id]] @ vector), 4)

    def nearest(self, vector: Any) -> dict[int, float]:
        """Cosine similarity by slot. Rounded, so that the order of sums cannot break a tie."""
        cosines = (self._current_matrix() @ vector).round(4)
        floor = cosines[cosines.argsort()[-_NEAREST:][0]]
        (slots,) = ((cosines >= floor) & (cosines > UNRELATED_BELOW)).nonzero()
        return dict(zip(slots.tolist(), cosines[slots].tolist(), strict=True))

    def _current_matrix(self) -> Any:
        import numpy

        self.add(self.missing(), self._model.progress)
        if self._matrix is None:
            self._by_text = {key: self._by_text[key] for _, key in self._embedded.values()}
            slots = self._scope_index.index.slots
            self._matrix = numpy.zeros((max(slots.values()) + 1, self._model.width), "float32")
            for id, (_, key) in self._embedded.items():
                self._matrix[slots[id]] = self._by_text[key]
        if self._is_unsaved:
            self._is_unsaved = False
            self._scope_index.save_cache(self._cache_name, self._fingerprint, self._to_bytes)
        return self._matrix

    def _text(self, id: str) -> str:
        fields = searchable_fields(self._scope_index.index.memory(id))
        return "\n".join(fields).strip()[:_LONGEST_TEXT]

    def _to_bytes(self) -> bytes:
        rows = b"".join(row.tobytes() for row in self._by_text.values())
        return pack([to_json(list(self._by_text)), rows])


def _load(repository: str) -> Any:
    import platformdirs
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType
    from loguru import logger

    logger.disable("fastembed")
    known = {model["model"].lower() for model in TextEmbedding.list_supported_models()}
    if repository.lower() not in known:
        source = ModelSource(hf=repository)
        # The dimension is only recorded, and is not known before the model has run.
        TextEmbedding.add_custom_model(repository, PoolingType.MEAN, True, source, dim=0)
    folder = os.environ.get("FASTEMBED_CACHE_PATH") or platformdirs.user_cache_dir("mdmem", False)
    # A failing download is retried for many seconds, which not every search should wait for.
    failure = Path(folder, f"failed-{zlib.crc32(repository.encode()):08x}")
    has_just_failed = failure.exists() and time.time() - failure.stat().st_mtime < _RETRY_SECONDS
    try:
        with warnings.catch_warnings(action="ignore"):
            return TextEmbedding(repository, cache_dir=folder, local_files_only=has_just_failed)
    except ValueError:
        if not has_just_failed:
            failure.touch()
        raise
