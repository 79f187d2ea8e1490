"""The one scorer: how well a document answers a query, as parts that add up."""

from typing import NamedTuple

from mdmem.search.document import Document
from mdmem.search.query import Form, Query
from mdmem.search.scoring import Saturation, posting_code

NEIGHBOUR_WEIGHT = 0.2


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
        concepts = self._query.concepts
        found = [
            Match(concepts[place].word, form.spelling, form.how, points, form.terms)
            for place, (points, form) in sorted(best.items())
        ]
        if len(best) > 1:
            for first, second in self._query.neighbours:
                if first in best and second in best:
                    (points, form), (next_points, next_form) = best[first], best[second]
                    if f" {form.terms[-1]} {next_form.terms[0]} " in document.sequence:
                        phrase = f"{concepts[first].word} {concepts[second].word}"
                        bonus = NEIGHBOUR_WEIGHT * (points + next_points)
                        found.append(Match(phrase, phrase, "phrase", bonus))
        return found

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
