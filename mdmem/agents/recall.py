"""Whether a hit is relevant enough to interrupt an agent with."""

from mdmem.agents.packing import Candidate, Omitted
from mdmem.lifecycle import finding
from mdmem.lifecycle.collection import Collection


def relevant_to(collection: Collection, prompt: str) -> tuple[list[Candidate], list[Omitted]]:
    query = finding.planned(collection, [prompt[:20000]])
    hits = finding.search(collection, query, 15, {})
    return [
        Candidate(h.memory, h.term_points)
        for h in hits
        if len(h.matches) > 1 or len(query.concepts) + len(query.unknown) < 3
    ], []
