"""Whether a hit is given in full, as a pointer, or not at all.

Search scores cannot decide this, because they grow with the prompt and with the store.
Evidence is counted in rare words instead: a word that one memory has is worth 1, and common ones
less, whatever the store's size.

A one-liner is given if it shares enough of them. A longer note shares some with any prompt, so a
logistic regression also weighs where they are, and how far the note leads the other hits.
tests/benchmarks/fit_gate.py fits its weights.

Either gets only a pointer if it shares just one word that others have too.

The weights suit a request that states a task. Most turns of a conversation only discuss one, so
where the agent has the whole contents, more is asked of what comes in full, and a near miss gets a
pointer if it opens on the prompt's words.
"""

import math
from collections.abc import Mapping, Sequence
from operator import mul
from typing import NamedTuple

from mdmem.recall import gate_weights
from mdmem.recall.subject import KIND_WORTH, Subject
from mdmem.search.document import is_one_liner
from mdmem.search.embeddings import Meaning
from mdmem.search.indexes import Indexes
from mdmem.search.ranking import Hit
from mdmem.search.scoring import rarity
from mdmem.search.words import terms
from mdmem.text.scripts import has_chinese

MATCH_WORTH = {"exact": 1.0, "typo": 0.7, "prefix": 0.5, "synonym": 0.7}

# How likely a note must be to be needed.
IN_FULL = 0.31
IN_FULL_BESIDE_BEST = 0.45
POINTER = 0.01
DOUBTFUL = 0.05
POINTER_BESIDE_CONTENTS = 0.1  # the agent has seen every name already
POINTER_FOR_ONE_WORD = 0.12
MOST_IN_FULL = 2  # for a paste or a long turn
CLEAR_SHARE = 0.7  # of the prompt, in the title: such a note is given however many others are
ODDS_BESIDE_CONTENTS = 0.28  # for a note whose title has little of the prompt
PASSAGE_SHARE = 0.45  # of the prompt, in one paragraph of the best hit: the contents do not show it
CLEAR_LEAD = 1.0  # of a one-liner that shares little of a turn; see Features
START_WORTH = 0.7  # that a near miss must share in its first words, to get a pointer
SMALL_STORE = 20  # below this every word looks rare, and the contents are read at a glance
CLOSE_COSINE = 0.4
FEW_HOLDERS = 2  # a word that more of the hits have names an area of the project, and no one fact

# What a one-liner must share.
NEEDED = 0.84  # with a one-word prompt, in a store of one
PROMPT_EXPONENT = 0.1  # more words, and more memories, meet by chance more often
STORE_EXPONENT = 0.06
ENOUGH_SHARE = 0.34  # or it accounts for this much of the prompt
TRAILING_SHARE = 0.45  # of the best score among those that are given
TAG_WORTH = 1.3
PHRASE_WORTH = 0.4
CHANCE_COSINE = 0.28
COSINE_WORTH = 8.0  # for each unit above that

_RIVALS = 9
_NEAR_MISSES, _START_TERMS = 3, 8
_LARGEST_FITTED_STORE = 500
_PASSAGE = 400  # characters of a document's terms: about a paragraph
_MOST_MENTIONS = 20


class Features(NamedTuple):
    """What the regression knows about a note. None depends on the language."""

    lead: float  # over the other hits' mean score, in rare words
    contrast: float  # the same as a ratio, from 0 to 1
    of_best: float  # its score as a share of the best
    is_best: float
    passage_share: float  # of the prompt, in its best paragraph
    opening_share: float  # of the prompt, in its title and first paragraph
    prompt_size: float
    is_one_word: float  # the prompt's subject is a single word
    unknown_share: float  # of the subject, in no memory at all: a sign of other work
    store_size: float
    cosine: float  # 0 without embeddings


class Verdict(NamedTuple):
    hit: Hit
    likelihood: float
    is_pointer: bool

    def as_pointer(self) -> "Verdict":
        """For a hit that passed only by a weak sign. A standing rule costs most if it is missed."""
        if self.is_pointer or self.hit.memory.is_standing_rule:
            return self._replace(is_pointer=True)
        return Verdict(self.hit, min(self.likelihood, DOUBTFUL), True)


class Gate:
    """Judges the hits of one prompt, which come the best first."""

    def __init__(
        self,
        subject: Subject,
        indexes: Indexes,
        hits: Sequence[Hit],
        meaning: Meaning | None,
        *,
        is_listed: bool = False,
    ) -> None:
        self._is_listed = is_listed
        self._subject = subject
        self._indexes = indexes
        self._hits = hits
        self._meaning = meaning
        self._scale = math.log(len(indexes) + 100)
        self._rarities: dict[str, float] = {}
        self._size = sum(subject.size(t) * self._rarity(t.term) for t in subject.tokens.values())
        named = [subject.tokens[word] for word in sorted(subject.words)]
        named_size = sum(map(subject.size, named))
        self._is_one_word = named_size < 1.5
        unknown = [token for token in named if not indexes.frequency(token.term)]
        self._unknown_share = sum(map(subject.size, unknown)) / (named_size + 0.3)

    def verdicts(self, weights: Sequence[float] | None = None) -> list[Verdict]:
        """For the hits that are given. `weights` replaces the fitted ones."""
        weights = weights or (gate_weights.SEMANTIC if self._meaning else gate_weights.KEYWORD)
        found: list[Verdict] = []
        for hit in self._hits:
            if self.is_note(hit):
                verdict = self._note_verdict(hit, weights)
            else:
                verdict = self._one_liner_verdict(hit, found)
            if verdict and not verdict.is_pointer and self._shares_one_common_word(hit):
                is_best = hit is self._hits[0]
                verdict = verdict._replace(is_pointer=True) if is_best else verdict.as_pointer()
            if not verdict and (self._is_across_languages(hit) or self._opens_on_prompt(hit)):
                verdict = Verdict(hit, POINTER_BESIDE_CONTENTS, True)
            if verdict:
                found.append(verdict)
        return found

    def _one_liner_verdict(self, hit: Hit, better: Sequence[Verdict]) -> Verdict | None:
        best = next((each.hit for each in better if not each.is_pointer), hit)
        if hit.score < TRAILING_SHARE * best.score or not self._shares_enough(hit):
            return None
        verdict = Verdict(hit, 1.0, False)
        if not self._is_listed or self._title_share(hit) >= ENOUGH_SHARE:
            return verdict
        # A long turn has two words in common with many one-liners.
        if len(better) >= MOST_IN_FULL:
            return verdict.as_pointer()
        is_clear = hit.memory.is_standing_rule or self.features(hit).lead >= CLEAR_LEAD
        return verdict._replace(is_pointer=not is_clear)

    def _opens_on_prompt(self, hit: Hit) -> bool:
        """A memory names its subject first. A turn that only discusses it shares little else."""
        is_small = len(self._indexes) < SMALL_STORE
        if is_small or not self._is_listed or hit not in self._hits[:_NEAR_MISSES]:
            return False
        start = f" {' '.join(self._fields(hit)[0].split()[:_START_TERMS])} "
        worth = sum(worth for key, worth in self._shared(hit).items() if key in start)
        return worth > START_WORTH and self.support(hit) > 0

    def _shares_one_common_word(self, hit: Hit) -> bool:
        words = self._subject_terms(hit)
        if len(words) != 1 or self.support(hit) > 1:
            return False
        return sum(words <= self._subject_terms(other) for other in self._hits) > FEW_HOLDERS

    def _is_across_languages(self, hit: Hit) -> bool:
        """Most of a Chinese prompt cannot match an English note, so a little evidence is much."""
        if hit is not self._hits[0] or self._subject.is_chinese == has_chinese(hit.memory.title):
            return False
        ways = [m.how for m in hit.matches if m.terms and self._subject.is_specific(m.word)]
        return "exact" in ways or len(ways) > 1  # one translated word has too many senses

    def is_note(self, hit: Hit) -> bool:
        # A successor's own text does not hold the words that matched.
        return not (is_one_liner(hit.memory) or hit.predecessor)

    def support(self, hit: Hit) -> int:
        """How many of the subject's words the memory has. A close meaning counts as two."""
        return len(self._subject_terms(hit)) + (2 if self._cosine(hit) >= CLOSE_COSINE else 0)

    def _subject_terms(self, hit: Hit) -> set[tuple[str, ...]]:
        subject = self._subject
        return {
            match.terms
            for match in hit.matches
            if match.terms and match.terms[0] not in subject.everyday and subject.names(match.word)
        }

    def features(self, hit: Hit) -> Features:
        title, body = self._fields(hit)
        shared = self._shared(hit)
        rivals = [other.score for other in self._hits if other is not hit][:_RIVALS]
        mean = sum(rivals) / _RIVALS
        opening = title + body[:_PASSAGE]
        return Features(
            lead=math.asinh((hit.score - mean) / rarity(1, len(self._indexes))),
            contrast=hit.score / (hit.score + mean),
            of_best=hit.score / self._hits[0].score,
            is_best=hit.score == self._hits[0].score,
            passage_share=self._share(_in_best_passage(shared, body)),
            opening_share=self._share(sum(shared[key] for key in shared if key in opening)),
            prompt_size=math.log(self._size + 0.3),
            is_one_word=self._is_one_word,
            unknown_share=self._unknown_share,
            store_size=math.log(min(len(self._indexes), _LARGEST_FITTED_STORE)),
            cosine=self._cosine(hit),
        )

    def _note_verdict(self, hit: Hit, weights: Sequence[float]) -> Verdict | None:
        support = self.support(hit)
        if not support or hit.score <= 0:
            return None
        features = self.features(hit)
        odds = math.exp(sum(map(mul, weights, (1.0, *features))))
        title_share = self._title_share(hit)
        if self._is_listed and title_share < ENOUGH_SHARE and features.cosine < CLOSE_COSINE:
            odds *= ODDS_BESIDE_CONTENTS
        has_passage = features.is_best and support > 1 and features.passage_share >= PASSAGE_SHARE
        likelihood = max(odds / (1 + odds), POINTER_BESIDE_CONTENTS if has_passage else 0)
        is_clear = support > 1 and features.of_best > 0.9 and title_share >= CLEAR_SHARE
        if is_clear or likelihood >= (IN_FULL if features.is_best else IN_FULL_BESIDE_BEST):
            return Verdict(hit, likelihood, False)
        is_pointer = likelihood >= (POINTER if support > 1 else POINTER_FOR_ONE_WORD)
        return Verdict(hit, likelihood, True) if is_pointer else None

    def _title_share(self, hit: Hit) -> float:
        title = self._fields(hit)[0]
        return self._share(sum(worth for key, worth in self._shared(hit).items() if key in title))

    def _shares_enough(self, hit: Hit) -> bool:
        if not self.support(hit):
            return False
        memory, subject = hit.memory, self._subject
        labels = terms(" ".join([*memory.tags, *memory.keywords]))
        evidence = COSINE_WORTH * max(self._cosine(hit) - CHANCE_COSINE, 0)
        for key, worth in self._shared(hit).items():
            evidence += worth * (TAG_WORTH if key.split()[0] in labels else 1)
        phrases = [m.word for m in hit.matches if m.how == "phrase" and m.word.isascii()]
        evidence += PHRASE_WORTH * sum(any(map(subject.is_specific, p.split())) for p in phrases)

        crowding = math.pow(len(self._indexes), STORE_EXPONENT)
        needed = NEEDED * crowding * math.pow(self._size + 0.1, PROMPT_EXPONENT)
        # A pasted page has some words in common with every memory.
        needed += math.sqrt(max(self._size - 15, 0)) / 3
        is_specific = any(subject.is_specific(match.word) for match in hit.matches if match.terms)
        return evidence >= needed or (
            is_specific and evidence >= ENOUGH_SHARE * crowding * self._size
        )

    def _shared(self, hit: Hit) -> dict[str, float]:
        """What each match is worth, by its terms as a document spaces them."""
        shared: dict[str, float] = {}
        for word, _, how, _, matched in hit.matches:
            if matched:
                token = self._subject.tokens.get(word)  # none for a synonym's several words
                worth = self._subject.worth(token) if token else KIND_WORTH["pair"]
                worth *= MATCH_WORTH[how] * max(map(self._rarity, matched))
                key = f" {' '.join(matched)} "
                shared[key] = max(worth, shared.get(key, 0))
        return shared

    def _fields(self, hit: Hit) -> tuple[str, str]:
        index = self._indexes.store_of(hit.memory).index
        document = index.document(index.slots[hit.id])
        return document.title, document.body

    def _share(self, evidence: float) -> float:
        return min(evidence / (self._size + 0.3), 1)

    def _cosine(self, hit: Hit) -> float:
        return self._meaning.cosine(hit.memory, self._indexes) if self._meaning else 0.0

    def _rarity(self, term: str) -> float:
        if term not in self._rarities:
            self._rarities[term] = 1 - math.log(self._indexes.frequency(term) or 1) / self._scale
        return self._rarities[term]


def _in_best_passage(shared: Mapping[str, float], body: str) -> float:
    """Words that are pages apart in a long note are no evidence together."""
    edges = []  # where each word enters the passage that ends there, and where it leaves
    for key in shared:
        place = body.find(key)
        for _ in range(_MOST_MENTIONS):
            if place < 0:
                break
            edges += [(place, 1, key), (place + _PASSAGE, -1, key)]
            place = body.find(key, place + 1)
    counts = dict.fromkeys(shared, 0)
    best = held = 0.0
    for _, step, key in sorted(edges):
        counts[key] += step
        if step < 0:
            held -= shared[key] if counts[key] == 0 else 0
        elif counts[key] == 1:
            held += shared[key]
            best = max(best, held)
    return best
