"""The formulas. Relevance is BM25F over title and body; priors only adjust it a little."""

import math
from collections import Counter
from functools import lru_cache

from mdmem.files.dates import DAY
from mdmem.files.memory import Memory
from mdmem.files.settings import Settings

K1 = 3.0
BODY_B = 0.95
# A note says what it is about before it goes into detail.
LEAD_TERMS = 80
LEAD_WEIGHT = 3
# A short memory is all title. For it these come to plain BM25 with k1 0.6 and b 0.5.
TITLE_WEIGHT = 5.0
TITLE_B = 0.5

# A posting's code, from its lowest bit: the term's count in the title (3 bits) and in the body
# (6), then the length of the title (9) and of the body (14). Each stops at its largest value.
IN_TITLE = 7
_MOST_IN_BODY = 63


def rarity(frequency: int, documents: int) -> float:
    """Inverse document frequency. It stays positive even for a word that every memory has."""
    return math.log(1 + (documents - frequency + 0.5) / (frequency + 0.5))


def posting_codes(title: list[str], body: list[str]) -> dict[str, int]:
    """For each term, all that `Saturation` needs, packed into one number."""
    lengths = min(len(title), 0x1FF) << 9 | min(len(body), 0x3FFF) << 18
    codes = dict.fromkeys(title, lengths | 1)
    if len(codes) < len(title):
        codes = {term: lengths | min(count, IN_TITLE) for term, count in Counter(title).items()}
    if body:
        for term, count in Counter(body + body[:LEAD_TERMS] * (LEAD_WEIGHT - 1)).items():
            codes[term] = codes.get(term, lengths) | min(count, _MOST_IN_BODY) << 3
    return codes


def with_counts(code: int, in_title: int, in_body: int) -> int:
    """The code of another term in the same document."""
    return code & ~0x1FF | min(in_title, IN_TITLE) | min(in_body, _MOST_IN_BODY) << 3


class Saturation(dict[int, float]):
    """BM25F's weight for each posting code. Few codes are distinct, so each is worked out once."""

    def __init__(self, average_title: float, average_body: float) -> None:
        self._per_title_term = TITLE_B / (average_title or 1)
        self._per_body_term = BODY_B / (average_body or 1)

    def __missing__(self, code: int) -> float:
        in_title = (code & IN_TITLE) / (1 - TITLE_B + (code >> 9 & 0x1FF) * self._per_title_term)
        in_body = (code >> 3 & _MOST_IN_BODY) / (1 - BODY_B + (code >> 18) * self._per_body_term)
        count = TITLE_WEIGHT * in_title + in_body
        # Scaled so that one mention in a title of average length weighs 1.
        weight = self[code] = count / (count + K1) * (1 + K1 / TITLE_WEIGHT)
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
