"""The one scorer: how well a document answers a query, as parts that a person can add up."""

import math
from typing import NamedTuple

from mdmem.search.document import Document
from mdmem.search.query import Form, Query
from mdmem.search.scoring import Saturation, posting_code

# Each is a share of the points of the words concerned.
OPENING_BONUS = 0.2  # a fact names its subject first
PHRASE_BONUS = 0.15
IDIOM_BONUS = 0.15  # a word with the same little word beside it: "by date", "log in"
OPENING_TERMS = 4
COVERAGE_EXPONENT = 0.3


class Match(NamedTuple):
    word: str  # as asked
    found: str  # as a memory spells it
    how: str  # exact, typo, prefix, synonym, phrase or meaning
    points: float
    terms: tuple[str, ...] = ()


class Scorer:
    def __init__(self, query: Query, saturation: Saturation) -> None:
        self._query = query
        self._saturation = saturation
        self._forms: dict[str, list[tuple[int, Form]]] = {}
        for place, concept in enumerate(query.concepts):
            for form in concept.forms:
                self._forms.setdefault(form.terms[0], []).append((place, form))

    def matches(self, document: Document) -> list[Match]:
        best = self._best_forms(document)
        concepts, text = self._query.concepts, document.folded_text
        opening = document.sequence.split(" ", OPENING_TERMS + 1)[:-1]
        found = []
        for place in sorted(best):
            (points, form), concept = best[place], concepts[place]
            bonus = 1 + OPENING_BONUS * (form.terms[0] in opening)
            for idiom in concept.idioms:
                bonus += IDIOM_BONUS * (idiom in text)
            found.append(Match(concept.word, form.spelling, form.how, points * bonus, form.terms))
        if len(best) > 1:
            for first, second in self._query.neighbours:
                if first in best and second in best:
                    (points, form), (next_points, next_form) = best[first], best[second]
                    if f" {form.terms[-1]} {next_form.terms[0]} " in document.sequence:
                        phrase = f"{concepts[first].word} {concepts[second].word}"
                        bonus = PHRASE_BONUS * (points + next_points)
                        found.append(Match(phrase, phrase, "phrase", bonus))
        return found

    def coverage(self, matches: list[Match]) -> float:
        """A factor that favours many of the query's words over one rare one."""
        matched = sum([bool(match.terms) for match in matches])
        return math.pow(max(matched, 1) / max(len(self._query.concepts), 1), COVERAGE_EXPONENT)

    def _best_forms(self, document: Document) -> dict[int, tuple[float, Form]]:
        counts = document.counts
        best: dict[int, tuple[float, Form]] = {}
        for term in self._forms.keys() & counts.keys():
            for place, form in self._forms[term]:
                count = counts[term]
                if len(form.terms) > 1:
                    count = document.sequence.count(f" {' '.join(form.terms)} ")
                if count:
                    weight = self._saturation[posting_code(count, document.length)]
                    scored = (form.points * weight, form)
                    if place not in best or scored > best[place]:
                        best[place] = scored
        return best
