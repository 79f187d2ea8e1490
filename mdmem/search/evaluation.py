"""Replaying a team's own queries against the ids that they should find."""

import json
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from mdmem.files.errors import InvalidInputError, UnknownIdError
from mdmem.files.memory import Memory
from mdmem.files.reading import read_text
from mdmem.search.indexes import Indexes
from mdmem.search.ranking import Hit

_EXAMPLE = '{"query": "which test runner?", "expect": ["tests-run-on-vitest-k3f9"]}'


class Case(NamedTuple):
    line: int
    query: str
    expected: dict[str, Memory | None]  # None where no memory has the id any more


class Miss(NamedTuple):
    line: int
    query: str
    missing: list[str]
    unknown: list[str]  # those of the missing ids that name no one memory
    found: list[str]


class Evaluation(NamedTuple):
    queries: int
    limit: int
    recall: float
    mrr: float
    misses: list[Miss]

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"misses": [miss._asdict() for miss in self.misses]}


def read_cases(path: Path, indexes: Indexes) -> list[Case]:
    cases = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            try:
                query, ids = _query_and_ids(json.loads(line))
            except (ValueError, RecursionError):
                raise InvalidInputError(
                    f"{path}:{number}: write each line like {_EXAMPLE}"
                ) from None
            cases.append(Case(number, query, {id: _known(id, indexes) for id in ids}))
    if not cases:
        raise InvalidInputError(f"{path} has no queries. Write each line like {_EXAMPLE}")
    return cases


def evaluate(cases: list[Case], search: Callable[[str], list[Hit]], limit: int) -> Evaluation:
    recalls, reciprocal_ranks, misses = [], [], []
    for line, query, expected in cases:
        found = [hit.memory for hit in search(query)]
        ranks = [found.index(memory) + 1 for memory in expected.values() if memory in found]
        recalls.append(len(ranks) / len(expected))
        reciprocal_ranks.append(1 / min(ranks) if ranks else 0)
        if missing := [id for id, memory in expected.items() if memory not in found]:
            unknown = [id for id in missing if expected[id] is None]
            misses.append(Miss(line, query, missing, unknown, [memory.id for memory in found]))
    return Evaluation(len(cases), limit, fmean(recalls), fmean(reciprocal_ranks), misses)


def _query_and_ids(record: Any) -> tuple[str, list[str]]:
    match record:
        case {"query": str(query), "expect": str(id)} | {"query": str(query), "expected": str(id)}:
            return query, [id]
        case {"query": str(query), "expect": [*ids]} | {"query": str(query), "expected": [*ids]}:
            if ids and all(isinstance(id, str) for id in ids):
                return query, ids
    raise ValueError


def _known(id: str, indexes: Indexes) -> Memory | None:
    try:
        return indexes.find(id)
    except UnknownIdError:
        return None
