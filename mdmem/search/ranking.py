"""From a query to ordered hits: a quick shortlist from the postings, then the full score."""

import heapq
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple

from mdmem.files.memory import Memory
from mdmem.search.document import INDEX, Document
from mdmem.search.embeddings import Meaning
from mdmem.search.index import Index
from mdmem.search.indexes import Indexes
from mdmem.search.passages import best_passage
from mdmem.search.query import Form, Query
from mdmem.search.scoring import Saturation, saturation, with_counts

SHORTLIST = 30
MOST_TIES = 1000  # equal matches that are scored in full, so that their priors can order them
SUCCESSOR_WEIGHT = 0.9  # found only through the words of what it replaced
INDEX_WEIGHT = 0.5  # a list of links repeats the titles of better answers
# Each bonus is a share of the points of the words concerned.
OPENING_BONUS = 0.2  # a fact names its subject first
PHRASE_BONUS = 0.15
OPENING_TERMS = 4
COVERAGE_EXPONENT = 0.3

Scores = dict[int, float]  # by slot


class Match(NamedTuple):
    word: str  # as asked
    found: str  # as a memory spells it
    how: str  # exact, typo, prefix, synonym, phrase or meaning
    points: float
    terms: tuple[str, ...] = ()


class Hit(NamedTuple):
    """score = the sum of the matches' points, times each factor."""

    memory: Memory
    score: float
    matches: list[Match]
    factors: dict[str, float]
    predecessor: str | None = None  # the superseded memory whose words matched

    @property
    def id(self) -> str:
        return self.memory.id

    @property
    def relevance(self) -> float:
        return sum(match.points for match in self.matches)

    @property
    def passage(self) -> str:
        """The whole of a short text, or the part of a long one that matches best."""
        return best_passage(self.memory.text, self.term_points)

    @property
    def term_points(self) -> dict[str, float]:
        return {term: match.points for match in self.matches for term in match.terms}

    def to_json(self, *, explain: bool = False) -> dict[str, Any]:
        found: dict[str, Any] = {
            "score": self.score,
            "passage": self.passage,
            "predecessor": self.predecessor,
        }
        found["repairs"] = {m.word: m.found for m in self.matches if m.how == "typo"}
        if explain:
            matches = [match._asdict() for match in self.matches]
            found["explain"] = {
                "matches": matches,
                "relevance": self.relevance,
                "factors": self.factors,
            }
        return self.memory.to_json() | found


def rank(
    query: Query,
    indexes: Indexes,
    *,
    limit: int,
    current_version: Callable[[Memory], Memory | None],
    factors: Callable[[Memory], dict[str, float]],
    meaning: Meaning | None = None,
) -> list[Hit]:
    """`current_version` gives what to show for a match: itself, its successor, or nothing."""
    scope_indexes = [each for each in indexes.searched if each.index.slots]
    searched = [each.index for each in scope_indexes]
    if not searched:
        return []
    bodies = sum(index.bodies for index in searched) or 1
    weights = saturation(
        sum(index.title_terms for index in searched) / len(indexes),
        sum(index.body_terms for index in searched) / bodies,
    )
    estimates = [_estimates(query, index, weights) for index in searched]
    by_meaning: list[Scores] = [{} for _ in searched]
    if meaning:
        best = max(max(scores.values(), default=0) for scores in estimates)
        by_meaning = meaning.points(scope_indexes, best)
        for scores, extra in zip(estimates, by_meaning, strict=True):
            for slot, points in extra.items():
                scores[slot] = scores.get(slot, 0) + points

    lists_of_links = [index.postings.get(INDEX)[::2] for index in searched]
    hits: dict[str, Hit] = {}
    for batch in _best_first(estimates, searched, max(SHORTLIST, limit + limit // 2)):
        scorers = [
            Scorer(query, weights, index, [slot for at, slot in batch if at == place])
            for place, index in enumerate(searched)
        ]
        for place, slot in batch:
            document, scorer = searched[place].document(slot), scorers[place]
            if shown := current_version(document.memory):
                matches = scorer.matches(slot)
                if slot in by_meaning[place]:
                    matches.append(Match("", "", "meaning", by_meaning[place][slot]))
                if matches:
                    # Embeddings are there for the memories that share few of the query's words.
                    coverage = {"coverage": 1.0 if meaning else scorer.coverage(matches)}
                    if slot in lists_of_links[place]:
                        coverage["index"] = INDEX_WEIGHT
                    _keep_best(hits, _hit(document, shown, matches, coverage | factors(shown)))
        if len(hits) >= max(limit, SHORTLIST // 2):
            break
    return _ordered(list(hits.values()), indexes)[:limit]


def _hit(document: Document, shown: Memory, matches: list[Match], factors: dict[str, float]) -> Hit:
    predecessor = None if shown is document.memory else document.memory.id
    if predecessor:
        factors["successor"] = SUCCESSOR_WEIGHT
    score = sum([match.points for match in matches]) * math.prod(factors.values())
    return Hit(shown, score, matches, factors, predecessor)


def _keep_best(hits: dict[str, Hit], hit: Hit) -> None:
    key = hit.memory.address
    rival = hits.get(key)
    if rival is None or (hit.score, hit.predecessor or "") > (rival.score, rival.predecessor or ""):
        hits[key] = hit


def _ordered(hits: list[Hit], indexes: Indexes) -> list[Hit]:
    """Of equal scores the nearer store's memory comes first, then the newer, then by id."""

    def order(hit: Hit) -> tuple[float, int, float, str]:
        return -hit.score, indexes.distance(hit.memory), -hit.memory.timestamp, hit.memory.address

    return sorted(hits, key=order)


def _estimates(query: Query, index: Index, weights: Saturation) -> Scores:
    """Plain BM25 over every form. This loop is where a search in a large store spends its time."""
    scores: Scores = {}
    score_of = scores.get
    for concept in query.concepts:
        for terms, points, _, _ in concept.forms:
            entries = iter(
                index.postings.get(terms[0]) if len(terms) == 1 else _with_all(terms, index)
            )
            for slot, code in zip(entries, entries):  # noqa: B905
                scores[slot] = score_of(slot, 0.0) + points * weights[code]
    return scores


def _with_all(terms: Sequence[str], index: Index) -> list[int]:
    rarest, *others = sorted(map(index.postings.get, terms), key=len)
    codes = dict(zip(rarest[::2], rarest[1::2], strict=True))
    shared = set(codes).intersection(*(entries[::2] for entries in others)) if codes else ()
    return [number for slot in shared for number in (slot, codes[slot])]


def _best_first(
    estimates: list[Scores], searched: list[Index], size: int
) -> Iterator[list[tuple[int, int]]]:
    """Ever larger batches of (index, slot). Ties go by id, since slots depend on history."""
    values = [value for scores in estimates for value in scores.values()]
    ceiling = math.inf
    while values:
        best = heapq.nlargest(size, values)
        floor = best[-1]
        batch = [
            (value, place, slot)
            for place, scores in enumerate(estimates)
            for slot, value in scores.items()
            if value >= floor and value < ceiling
        ]
        # In a store of look-alikes, thousands tie. Far below the best, priors cannot lift them.
        step = size + (MOST_TIES if floor > best[0] / 2 else 0)
        if len(batch) > step:
            batch.sort(key=lambda each: (-each[0], each[1], searched[each[1]].id_at(each[2])))
        for start in range(0, len(batch), step):
            yield [(place, slot) for _, place, slot in batch[start : start + step]]
        if size >= len(values):
            return
        ceiling, size = floor, size * 4


class Scorer:
    """The full score of some documents of one index, as parts that `--explain` can show."""

    def __init__(
        self, query: Query, saturation: Saturation, index: Index, slots: Collection[int]
    ) -> None:
        self._query = query
        self._saturation = saturation
        self._index = index
        self._held: dict[int, list[tuple[int, Form, int]]] = {slot: [] for slot in slots}
        for place, concept in enumerate(query.concepts):
            for form in concept.forms:
                for slot, code in index.postings.codes(form.terms[0], slots):
                    self._held[slot].append((place, form, code))

    def matches(self, slot: int) -> list[Match]:
        document = self._index.document(slot)
        best = self._best_forms(document, self._held[slot])
        concepts = self._query.concepts
        opening = document.title.split(" ", OPENING_TERMS + 1)[:-1]
        found = []
        for place, (points, form) in best.items():
            concept = concepts[place]
            bonus = 1 + OPENING_BONUS * (form.terms[0] in opening)
            found.append(Match(concept.word, form.spelling, form.how, points * bonus, form.terms))
        if len(best) > 1:
            for first, second in self._query.neighbours:
                if first in best and second in best:
                    (points, form), (next_points, next_form) = best[first], best[second]
                    pair = f" {form.terms[-1]} {next_form.terms[0]} "
                    if pair in document.title or pair in document.body:
                        phrase = f"{concepts[first].word} {concepts[second].word}"
                        bonus = PHRASE_BONUS * (points + next_points)
                        found.append(Match(phrase, phrase, "phrase", bonus))
        return found

    def coverage(self, matches: list[Match]) -> float:
        """A factor that favours many of the query's words over one rare one."""
        matched = sum([bool(match.terms) for match in matches])
        exponent = COVERAGE_EXPONENT * (1 - self._query.long_share)  # it would favour the longest
        return math.pow(max(matched, 1) / max(len(self._query.concepts), 1), exponent)

    def _best_forms(
        self, document: Document, held: list[tuple[int, Form, int]]
    ) -> dict[int, tuple[float, Form]]:
        best: dict[int, tuple[float, Form]] = {}
        for place, form, code in held:
            weight = self._saturation[code]
            if len(form.terms) > 1:
                phrase = f" {' '.join(form.terms)} "
                counts = document.title.count(phrase), document.body.count(phrase)
                weight = self._saturation[with_counts(code, *counts)]
            scored = (form.points * weight, form)
            if weight and (place not in best or scored > best[place]):
                best[place] = scored
        return best
