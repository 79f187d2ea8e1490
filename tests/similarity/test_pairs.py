import random
from collections import Counter

import pytest

from mdmem.similarity.pairs import MOST_PAIRS_PER_MEMORY, likely_pairs
from tests.similarity.bare_memory import memory

STORE = [
    memory("redis", "Use Redis for sessions"),
    memory("no-redis", "Do not use Redis for sessions"),
    memory("tabs", "Use tabs"),
    memory("spaces", "Use spaces"),
    memory("logs", "日志保留三十天。"),
    memory("logs-again", "日志保存 30 天"),
    memory("reviews", "The reviews service listens on port 8007."),
    memory("loyalty", "The loyalty service listens on port 8008."),
]
EXPECTED = [
    ("logs", "logs-again", "duplicate"),
    ("no-redis", "redis", "conflict"),
    ("spaces", "tabs", "conflict"),
]


def summary(pairs):
    return [(pair.first.id, pair.second.id, pair.likeness.relation) for pair in pairs]


@pytest.mark.parametrize("seed", range(3))
def test_duplicates_and_conflicts_come_in_one_order_and_parallel_facts_never(seed):
    assert summary(likely_pairs(random.Random(seed).sample(STORE, len(STORE)))) == EXPECTED


def test_involving_keeps_the_pairs_with_a_named_side():
    assert summary(likely_pairs(STORE, involving=["team:redis"])) == [EXPECTED[1]]
    assert likely_pairs(STORE, involving=[]) == []


def test_a_conflict_is_found_among_many_lookalikes():
    texts = [f"The svc_{n} service listens on port {8000 + n}." for n in range(1000)]
    crowd = [memory(f"m{n}", text) for n, text in enumerate(texts)]
    moved = memory("moved", "The svc_700 service listens on port 80.")
    assert summary(likely_pairs([*crowd, moved, *STORE[:6]])) == [
        EXPECTED[0],
        ("m700", "moved", "conflict"),
        *EXPECTED[1:],
    ]


@pytest.mark.parametrize("template", ["Use pnpm.", "The gateway timeout is {} seconds."])
def test_a_store_of_one_template_gives_few_pairs_per_memory(template):
    pairs = likely_pairs([memory(f"m{n}", template.format(n)) for n in range(1000)])
    appearances = Counter(side.id for pair in pairs for side in (pair.first, pair.second))
    assert len(appearances) > 900
    assert max(appearances.values()) <= MOST_PAIRS_PER_MEMORY


def test_a_heading_longer_than_its_rule_does_not_hide_a_conflict():
    filed = memory("filed", "Storefront project › Coding style guide: Use tabs")
    assert summary(likely_pairs([filed, STORE[3]])) == [("filed", "spaces", "conflict")]


def test_long_notes_that_open_alike_are_paired_by_all_of_their_text():
    opening = " ".join(f"Shelf {n} holds crates." for n in range(100))
    rests = [" ".join(f"Van v{at}x{n} leaves at dawn." for n in range(60)) for at in range(20)]
    notes = [memory(f"note-{at:02}", f"{opening} {rest}") for at, rest in enumerate(rests[1:], 1)]
    notes += [
        memory("a-brief", f"{opening} {rests[0]} Links expire after 30 minutes."),
        memory("z-lasting", f"{opening} {rests[0]} Links expire after 60 minutes."),
        memory("z-copy", notes[0].text),
        memory("z-swapped", f"{rests[2]} {opening}"),
    ]
    assert summary(likely_pairs(notes)) == [
        ("a-brief", "z-lasting", "conflict"),
        ("note-01", "z-copy", "duplicate"),
        ("note-02", "z-swapped", "duplicate"),
    ]
