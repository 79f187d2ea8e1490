"""Optional embeddings, fused with the keyword score. Needs the extra `semantic`."""

from __future__ import annotations

import os
import threading
import time
import warnings
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mdmem.search.scope_index import ProgressCallback, ScopeIndex
from mdmem.text.lines import one_line
from mdmem.text.scripts import is_cjk

if TYPE_CHECKING:
    from mdmem.files.memory import Memory
    from mdmem.files.settings import Settings
    from mdmem.search.indexes import Indexes
    from mdmem.search.vectors import Vectors

# fastembed's own entry for this model points at a re-export that is less widely mirrored.
_REPOSITORIES = {
    "all-MiniLM-L6-v2": "Xenova/all-MiniLM-L6-v2",
    "sentence-transformers/all-MiniLM-L6-v2": "Xenova/all-MiniLM-L6-v2",
}
UNRELATED_BELOW = 0.2  # cosine similarity
_NEAREST = 200
_FEW_TEXTS = 2  # at most this many are embedded while a hook waits
_RETRY_SECONDS = 300


class Embedder:
    """A Store's embeddings, under whichever model the settings name."""

    def __init__(self, progress: ProgressCallback | None) -> None:
        self._progress = progress
        self._embeddings: Embeddings | None = None
        self._worker: threading.Thread | None = None

    @property
    def is_preparing(self) -> bool:
        return self._worker is not None and self._worker.is_alive()

    def meaning(
        self,
        query: str,
        settings: Settings,
        indexes: Indexes,
        wanted: bool | None = None,
        *,
        wait: bool = True,
    ) -> QueryMeaning | None:
        """None means that keywords decide alone. `wanted` overrides the user's setting.

        Without `wait`, the model is used only if `prepare` has made it ready.
        """
        if not query or not (settings.semantic_enabled if wanted is None else wanted):
            return None
        if self._worker and wait:
            self._worker.join()
        embeddings = self._named(settings.semantic_model)
        if not wait and (self.is_preparing or not embeddings.is_ready(indexes)):
            return None
        return embeddings.meaning(query, settings.semantic_weight)

    def prepare(self, settings: Settings, indexes: Indexes) -> None:
        """Loads the model and embeds new memories in the background, if the user wants that."""
        if settings.semantic_enabled and not self.is_preparing:
            embeddings = self._named(settings.semantic_model)
            if not embeddings.is_ready(indexes):
                # A daemon, so that stopping the watcher does not wait for a download.
                self._worker = threading.Thread(
                    target=embeddings.pending_work(indexes), daemon=True
                )
                self._worker.start()

    def take_notices(self) -> list[str]:
        return self._embeddings.take_notices() if self._embeddings else []

    def _named(self, name: str) -> Embeddings:
        if not self._embeddings or self._embeddings.name != name:
            self._embeddings = Embeddings(name, self._progress)
        return self._embeddings


class Embeddings:
    """A model, loaded once. If it cannot be, that is said once and searches go by keyword."""

    def __init__(self, name: str, progress: ProgressCallback | None) -> None:
        self.name = name
        self._progress = progress
        self._notices: list[str] = []
        self._vectors: dict[ScopeIndex, Vectors] = {}
        self._model: Any = None
        self._was_tried = False

    def load(self) -> None:
        if self._was_tried:
            return
        self._was_tried = True
        try:
            self._model = _load(_REPOSITORIES.get(self.name, self.name))
            # A model with no Chinese in its vocabulary gives any two such words the same vector.
            first, second = self.embed(["缓锁", "删库"])
            self._knows_chinese, self._width = float(first @ second) < 0.999, len(first)
        except ImportError:
            self._give_up("fastembed is missing. Install mdmem with the extra `semantic`")
        except Exception as error:  # the hub, the download and the runtime each have their own
            cause = one_line(str(error), 160)
            self._give_up(f"the model {self.name} could not be loaded ({cause})")

    def is_ready(self, indexes: Indexes) -> bool:
        """Whether a query would be answered at once."""
        return self._was_tried and sum(map(len, self._missing(indexes).values())) <= _FEW_TEXTS

    def pending_work(self, indexes: Indexes) -> Callable[[], None]:
        """The next slow step, for another thread: loading the model, or else embedding."""
        missing = self._missing(indexes)

        def work() -> None:
            self.load()
            for vectors, texts in missing.items():
                vectors.add(texts, self.embed, None)

        return work

    def take_notices(self) -> list[str]:
        notices, self._notices = self._notices, []
        return notices

    def meaning(self, query: str, weight: float) -> QueryMeaning | None:
        self.load()
        letters = [char for char in query[:2000] if char.isalpha()]
        if self._model is None or not letters or not weight:
            return None
        # A Chinese character says about as much as three Latin letters.
        if not self._knows_chinese and 4 * sum(map(is_cjk, letters)) > len(letters):
            return None
        return QueryMeaning(self, self.embed([query])[0], min(weight, 0.99))

    def embed(self, texts: Sequence[str]) -> Any:
        import numpy

        matrix = numpy.array(list(self._model.embed([text[:2000] for text in texts])), "float32")
        return matrix / numpy.linalg.norm(matrix, axis=1, keepdims=True)

    def vectors(self, scope_index: ScopeIndex) -> Vectors:
        vectors = self._cached(scope_index)
        vectors.refresh(self.embed, self._width, self._progress)
        return vectors

    def _cached(self, scope_index: ScopeIndex) -> Vectors:
        from mdmem.search.vectors import Vectors

        if scope_index not in self._vectors:
            self._vectors[scope_index] = Vectors(scope_index, self.name)
        return self._vectors[scope_index]

    def _missing(self, indexes: Indexes) -> dict[Vectors, dict[str, str]]:
        scopes = indexes.searched if self._model else ()
        return {vectors: vectors.missing() for vectors in map(self._cached, scopes)}

    def _give_up(self, cause: str) -> None:
        self._model = None
        self._notices.append(f"Searching by keyword only: {cause}.")


class QueryMeaning:
    # No NamedTuple: with postponed annotations, defining one costs every search 3 ms.
    def __init__(self, embeddings: Embeddings, vector: Any, weight: float) -> None:
        self.embeddings = embeddings
        self.vector = vector
        self.weight = weight

    def points(
        self, scope_indexes: Sequence[ScopeIndex], best_keyword_points: float
    ) -> list[dict[int, float]]:
        """Scaled so that the nearest memory gets the embeddings' share beside the best keywords."""
        nearest = [
            self.embeddings.vectors(scope_index).nearest(self.vector, _NEAREST, UNRELATED_BELOW)
            for scope_index in scope_indexes
        ]
        best = max([0.5, *(max(each.values(), default=0) for each in nearest)])
        share = self.weight / (1 - self.weight) * (best_keyword_points or 1)
        scale = share / (best - UNRELATED_BELOW)
        return [
            {slot: (cosine - UNRELATED_BELOW) * scale for slot, cosine in each.items()}
            for each in nearest
        ]

    def cosine(self, memory: Memory, indexes: Indexes) -> float:
        return self.embeddings.vectors(indexes.store_of(memory)).cosine(self.vector, memory.id)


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
