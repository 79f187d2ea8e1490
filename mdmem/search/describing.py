"""What a memory is about: its most distinctive words, and the existing tags that would fit it."""

from collections import Counter
from collections.abc import Sequence

from mdmem.files.memory import Memory
from mdmem.search.document import TAG
from mdmem.search.indexes import Indexes
from mdmem.search.ranking import Hit
from mdmem.search.words import tokens


def distinctive_words(memory: Memory, indexes: Indexes, limit: int = 6) -> list[str]:
    """By TF-IDF. Chinese words are taken as pairs of characters that do not overlap."""
    found = [t for t in tokens(memory.text) if t.kind in ("word", "pair") and len(t.word) > 1]
    counts = Counter(token.term for token in found)
    spellings = {token.term: token for token in reversed(found)}
    weights = {term: count * indexes.rarity(term) for term, count in counts.items()}
    for term, token in spellings.items():
        # A pair that no other memory has is more often the join of two words than a word.
        if token.kind == "pair" and indexes.frequency(term) == 1 == counts[term]:
            weights[term] /= 2
    chosen: list[str] = []
    characters: set[str] = set()
    for term in sorted(counts, key=lambda term: -weights[term]):
        if spellings[term].kind == "pair":
            if characters & set(term):
                continue
            characters.update(term)
        chosen.append(spellings[term].word)
        if len(chosen) == limit:
            break
    return chosen


def fitting_tags(memory: Memory, neighbours: Sequence[Hit], indexes: Indexes) -> list[str]:
    """Existing tags that the text names, then those that its closest neighbours agree on."""
    words = dict.fromkeys(form for token in tokens(memory.text[:2000]) for form in token[:2])
    named = [word for word in words if len(word) > 1 and indexes.frequency(TAG + word)]
    close = [hit for hit in neighbours[:5] if hit.score >= neighbours[0].score / 2]
    votes = Counter(tag for hit in close if len(hit.matches) > 1 for tag in hit.memory.tags)
    agreed = [tag for tag, count in votes.most_common() if count > len(close) / 2]
    fitting = {tag.casefold(): tag for tag in [*named, *agreed]}
    own = set(map(str.casefold, memory.tags))
    return [tag for folded, tag in fitting.items() if folded not in own][:3]
