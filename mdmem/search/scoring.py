"""The formulas. Relevance is BM25 (Lucene's variant); priors nudge it and never outvote it."""

import math
from collections.abc import Mapping
from functools import lru_cache

from mdmem.files.dates import DAY
from mdmem.files.memory import Memory
from mdmem.files.settings import Settings

# Memories are short: a repeated word says little more, and length says little at all.
K1 = 0.6
B = 0.5

_MOST_REPEATS = 255


def rarity(frequency: int, documents: int) -> float:
    """Inverse document frequency. It stays positive even for a word that every memory has."""
    return math.log(1 + (documents - frequency + 0.5) / (frequency + 0.5))


def posting_codes(counts: Mapping[str, int], length: int) -> list[tuple[str, int]]:
    """Each posting packs all that `Saturation` needs into one number."""
    base = length << 8
    if length <= _MOST_REPEATS:
        return [(term, base | count) for term, count in counts.items()]
    return [(term, posting_code(count, length)) for term, count in counts.items()]


def posting_code(count: int, length: int) -> int:
    return min(length, 0xFFFFFF) << 8 | min(count, _MOST_REPEATS)


class Saturation(dict[int, float]):
    """BM25's weight for each posting code. Few codes are distinct, so each is worked out once."""

    def __init__(self, average_length: float) -> None:
        self._average_length = average_length

    def __missing__(self, code: int) -> float:
        length, count = divmod(code, 256)
        damping = K1 * (1 - B + B * length / self._average_length)
        weight = self[code] = count * (K1 + 1) / (count + damping)
        return weight


saturation = lru_cache(maxsize=4)(Saturation)


def fading(seconds: float, half_life_days: float) -> float:
    return math.pow(0.5, max(seconds, 0) / DAY / half_life_days)


def priors(
    memory: Memory, settings: Settings, *, importance: float, age: float, use: float
) -> dict[str, float]:
    """The factors on a memory's relevance. `age` is in seconds and `use` runs from 0 to 1."""
    lasts = memory.pinned or memory.layer == "long"
    faded = 0 if lasts else 1 - fading(age, settings.ranking_half_life_days)
    return {
        "importance": 1 + settings.ranking_importance * (2 * importance - 1),
        "confidence": 1 - settings.ranking_confidence * (1 - memory.confidence),
        "human": 1 - settings.ranking_human * memory.machine_written,
        "recency": 1 - settings.ranking_recency * faded,
        "use": 1 + settings.ranking_use * use,
    }
