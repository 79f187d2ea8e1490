import random
import subprocess
import sys

import pytest

from mdmem.similarity.likeness import compare, compare_texts
from mdmem.text.folding import fold
from tests.similarity.bare_memory import memory
from tests.support import read_cases

SETS = ["pairs.jsonl", "pairs-more.jsonl"]


def labelled(name, label):
    return [(row["a"], row["b"]) for row in read_cases(name) if row["relation"] == label]


def relation(a, b):
    likeness = compare_texts(a, b)
    return likeness and likeness.relation


def share(pairs, *relations):
    return sum(relation(*pair) in relations for pair in pairs) / len(pairs)


@pytest.mark.parametrize("name", SETS)
def test_no_conflicting_or_distinct_pair_is_merged(name):
    pairs = labelled(name, "conflict") + labelled(name, "distinct")
    assert [(a, b) for a, b in pairs if fold(a) == fold(b)] == []


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize(("label", "right"), [("same", "duplicate"), ("conflict", "conflict")])
def test_restatements_and_conflicts_are_reported_and_mostly_named_rightly(name, label, right):
    pairs = labelled(name, label)
    assert share(pairs, "duplicate", "conflict", "similar") >= 0.95
    assert share(pairs, right) >= 0.7


@pytest.mark.parametrize("name", SETS)
def test_parallel_facts_are_seldom_warned_about(name):
    assert share(labelled(name, "distinct"), "duplicate", "conflict") <= 0.05


@pytest.mark.parametrize("label", ["same", "conflict", "distinct"])
def test_the_relation_is_the_same_either_way_round(label):
    pairs = [pair for name in SETS for pair in labelled(name, label)]
    assert [(a, b) for a, b in pairs if relation(a, b) != relation(b, a)] == []


@pytest.mark.parametrize(
    ("a", "b", "reason"),
    [
        ("Use Redis for sessions", "Do not use Redis for sessions", "one is negated"),
        ("Use tabs", "Use spaces", "tabs against spaces"),
        ("Unit tests run on Jest", "Unit tests run on Vitest, not Jest", "one is negated"),
        ("Links expire after 30 minutes", "Links expire after 60 minutes", "30 against 60"),
        ("Source maps are enabled", "Source maps are disabled", "enabled against disabled"),
        ("The gateway calls the ledger", "The ledger calls the gateway", "the order is swapped"),
        ("默认快递是顺丰。", "默认快递是中通。", "顺丰 against 中通"),
    ],
)
def test_a_conflict_comes_with_its_reason(a, b, reason):
    likeness = compare_texts(a, b)
    assert (likeness.relation, likeness.reason) == ("conflict", reason)


def test_a_reason_never_quotes_a_password():
    a, b = (f"The db password is {word}{number}" for word, number in [("Otter", 71), ("Heron", 58)])
    assert compare_texts(a, b).reason == "they differ"


def test_the_same_source_and_a_shared_tag_count_towards_similar():
    a = memory("a", "Webhook handlers verify the signature header", tags=["payments"])
    b = memory("b", "Webhook handlers answer quickly and queue retries", tags=["Payments"])
    assert compare(a, b).relation == "similar"
    assert compare(a, b._replace(source="agent")) is None
    assert compare(a, b._replace(tags=["queue"])) is None


@pytest.mark.parametrize(("a", "b"), [("Use tabs", "Use Docker"), ("", ""), ("...", "the")])
def test_unrelated_or_empty_texts_are_not_alike(a, b):
    assert compare_texts(a, b) is None


def test_long_notes_are_judged_by_the_sentences_that_differ():
    note = " ".join(f"Shelf {number} holds crates." for number in range(45_000))
    a, b = (f"{note} Links expire after {minutes} minutes." for minutes in (30, 60))
    assert compare_texts(a, b).reason == "30 against 60"
    assert relation(a, note) == "duplicate"


def test_any_jumble_of_words_gets_an_answer():
    words = "use not no don't 30 60 ² minutes tabs spaces -v , . : = is for before after the cache"
    words = [*words.split(), "不", "用", "十", "两天", "缓存", "。", "_", "é", "🙂", "9" * 5000]
    rng = random.Random(1)
    for _ in range(3000):
        a = rng.choices(words, k=rng.randint(1, 7))
        b = [rng.choice(words) if rng.random() < 0.3 else word for word in a]
        likeness = compare_texts(" ".join(a), " ".join(b))
        assert likeness is None or (0 <= likeness.score <= 1 and likeness.reason)


def test_unrelated_texts_are_dismissed_without_loading_rapidfuzz():
    script = (
        "import sys; from mdmem.similarity.likeness import compare_texts;"
        "compare_texts('Deploy on Tuesdays', 'Prices are cents'); print('rapidfuzz' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("App › Release: Bump the build number.", "App › Release: Tag the commit.", None),
        ("Stack › Backend: Python", "Stack › Backend: Postgres", None),
        ("Release steps: Bump the build number.", "Release steps: Tag the commit.", None),
        ("后端 › 规范：先写测试。", "后端 › 规范：少用继承。", None),
        ("Web › Tests: Mock the clock.", "API › Tests: Never mock the clock.", None),
        ("Web › Tests: Mock the clock.", "Web › Tests: Never mock the clock.", "conflict"),
        ("Web › Unit tests: Mock the clock.", "Never mock the clock.", "conflict"),
        ("Web › Unit tests: Mock the clock.", "Mock the clock.", "duplicate"),
        ("Code Style: Use pnpm, not npm or yarn.", "Use yarn, not pnpm.", "conflict"),
        ("Code Style: Background work runs on Celery.", "Background work runs on RQ.", "conflict"),
        ("Staging: The database is on port 5433.", "The database is on port 5432.", None),
        ("Rejected: Use GraphQL for the API.", "Use GraphQL for the API.", "conflict"),
        ("Don'ts: Secrets must never be committed.", "Never commit secrets.", "duplicate"),
        ("禁止：生产环境不要直接改数据库。", "生产环境不要直接改数据库。", "duplicate"),
        ("Code Style: Sort the imports.", "Sort the imports.", "duplicate"),
        ("注意事项：日志保留三十天。", "日志保留三十天。", "duplicate"),
        ("Git › Never: Push to main.", "Push to main.", "conflict"),
        ("Don't: Push to main.", "Never push to main.", "duplicate"),
        ("Don'ts: Never push to main.", "Never push to main.", "duplicate"),
        ("Things to avoid: Mock the clock.", "Do: Mock the clock.", "conflict"),
        ("Don't: Push to main.", "Don't: Mock the clock.", None),
        ("Don't: Use Redis.", "Don't: Use Jest.", None),
        ("禁止：直接推送主分支。", "不要直接推送主分支。", "duplicate"),
        ("Cache › TTL: 5 minutes", "Cache › TTL: 10 minutes", "conflict"),
        ("App › Flow › 1. Setup: Install it.", "App › Flow › 2. Daily loop: Pull first.", None),
        ("Fixes › 3. Get (`get`): Lists tasks.", "Fixes › 4. Set (`set`): Marks one done.", None),
        ("Sync › Bug 4703: Paths broke.", "Sync › Bug 4639: The scope was too narrow.", None),
        ("# Phase 1 plan\n\nShip the cart.", "# Phase 2 plan\n\nShip the cart.", None),
        ("App › Links: They last 30 days.", "App › Link rules: They last 60 days.", "conflict"),
        ("Mail provider: Postmark", "Mail provider: SendGrid", "conflict"),
    ],
)
def test_a_heading_neither_makes_a_clash_nor_hides_one(a, b, expected):
    for found in (relation(a, b), relation(b, a)):
        assert (None if found == "similar" else found) == expected


def test_a_change_of_mind_is_paired_with_what_it_outdates():
    changes, others = (labelled("pairs-changes.jsonl", each) for each in ("conflict", "distinct"))
    assert share(changes, "conflict", "similar") == 1
    assert share(changes, "conflict") >= 0.9
    assert share(others, "conflict") <= 0.05


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The API uses Node 18", "We upgraded to Node 22"),
        ("Use npm", "We switched from npm to pnpm"),
        ("Use npm", "We switched to pnpm"),
        ("单元测试用 Jest。", "改用 Vitest 了。"),
    ],
)
def test_adding_a_change_of_mind_offers_the_old_memory(store, old, new):
    outdated = store.add(old).memory
    store.add("Prices are in cents.")
    assert [each.memory for each in store.similar(new)] == [outdated]
    [offered] = store.add(new).neighbours
    assert (offered.relation, outdated.address in offered.command) == ("conflict", True)


def test_another_thing_with_another_value_is_no_conflict():
    assert relation("Probes report depth in feet", "Probes report speed in knots") == "similar"


@pytest.mark.parametrize(
    ("rule", "change", "is_conflict"),
    [
        ("Never use moment", "We dropped moment", False),
        ("Avoid lodash", "We removed lodash", False),
        ("Don't use moment.", "moment was removed.", False),
        ("Never remove lodash", "We removed lodash", True),
        ("Use moment", "We dropped moment", True),
    ],
)
def test_giving_up_what_is_banned_is_no_conflict(rule, change, is_conflict):
    assert {relation(rule, change) == "conflict", relation(change, rule) == "conflict"} == {
        is_conflict
    }


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Links expire after 1 hour", "Links expire after 60 minutes"),
        ("Never use npm", "Use pnpm"),
        ("We switched to pnpm", "Use pnpm"),
        ("We dropped Jest", "Jest was removed"),
        ("Prefer uv over pip", "Use uv"),
    ],
)
def test_two_ways_to_say_one_thing_are_no_conflict(a, b):
    assert "conflict" not in (relation(a, b), relation(b, a))


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("生產環境開啟慢查詢日誌。", "生產環境關閉慢查詢日誌。", "conflict"),
        ("測試從 Jest 換成了 Vitest。", "單元測試用 Jest。", "conflict"),
        ("日誌必須保留三十天。", "日志必须保存 30 天", "duplicate"),
    ],
)
def test_traditional_chinese_is_judged_as_simplified_is(a, b, expected):
    assert relation(a, b) == expected
