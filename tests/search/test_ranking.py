import math

import pytest

from mdmem import InvalidInputError
from mdmem.search import scoring
from tests.support import posix_only, read_cases


def found(store, query, **options):
    return [hit.id for hit in store.search(query, **options)]


@pytest.mark.parametrize("case", read_cases("search-cases.jsonl"), ids=lambda case: case["id"])
def test_the_right_memory_wins_outright(project, store, case):
    for number, text in enumerate(case["others"]):
        project.write(f"other-{number}", text)
    if case["first"]:
        project.write("winner", case["first"])

    hits = store.search(case["query"])

    assert [hit.id for hit in hits[:1]] == ["winner"] * bool(case["first"])
    assert all(hit.score < hits[0].score for hit in hits[1:])


@pytest.mark.parametrize("field", ["title", "body"])
@posix_only("bm25s needs numpy, which Wine 8 cannot load")
def test_the_formula_for_one_field_agrees_with_bm25s(field, monkeypatch):
    import bm25s

    monkeypatch.setattr(scoring, "LEAD_WEIGHT", 1)
    corpus = [["cart", "cart", "tax"], ["cart"], ["tax", "rate", "by", "region"], ["region"]]
    title_k1 = scoring.K1 / scoring.TITLE_WEIGHT
    k1, b = (title_k1, scoring.TITLE_B) if field == "title" else (scoring.K1, scoring.BODY_B)
    reference = bm25s.BM25(k1=k1, b=b, method="lucene")
    reference.index(corpus, show_progress=False)
    weights = scoring.Saturation(9 / 4, 9 / 4)

    codes = [scoring.posting_codes(**{"title": [], "body": [], field: each}) for each in corpus]
    own = [scoring.rarity(2, 4) * weights[each.get("cart", 0)] for each in codes]

    # Lucene leaves out the constant k1 + 1.
    assert own == pytest.approx(list(reference.get_scores(["cart"]) * (title_k1 + 1)), rel=1e-5)


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ({"importance": 0.6}, {"importance": 0.5}),
        ({"confidence": 0.9}, {"confidence": 0.8}),
        ({"source": "user"}, {"source": "agent", "confidence": 0.9, "layer": "long"}),
        ({"layer": "short", "created": "2026-03-02"}, {"layer": "short", "created": "2026-03-01"}),
        ({"layer": "short", "created": "2020-03-02"}, {"layer": "short", "created": "2020-03-01"}),
        ({"created": "2026-03-02"}, {"created": "2026-03-01"}),
    ],
)
def test_of_equal_matches_the_better_memory_wins(project, store, better, worse):
    store.fixed_time = "2026-03-10"
    for number in range(80):
        project.write(f"a{number}", "Invoices are rounded half up.", **worse)
    project.write("z", "Invoices are rounded half up.", **better)

    assert found(store, "invoice rounding")[0] == "z"


def test_in_a_store_of_look_alikes_the_tail_is_by_id_and_filters_reach_past_it(project, store):
    for number in range(300):
        project.write(f"m{number:03}", f"Service svc{number} has a port.", tags=f"t{number // 299}")

    assert found(store, "port of svc250", limit=3) == ["m250", "m000", "m001"]
    assert found(store, "port of svc250", tags=["t1"]) == ["m299"]
    assert store.context("which port for svc78 in a.py?").memories[0].id == "m078"


def test_priors_do_not_outvote_relevance(project, store):
    project.write(
        "stale",
        "Refunds go through the ledger queue.",
        source="agent",
        importance=0,
        created="2020-01-01",
    )
    project.write("shiny", "Emails go through the mail queue.", importance=1, pinned=True)

    assert found(store, "refund queue") == ["stale", "shiny"]


def test_only_short_unpinned_memories_fade_and_the_half_life_is_a_setting(project, store):
    store.fixed_time = "2026-03-08"
    project.write_file(".memory/config.toml", "[ranking]\nrecency = 0.2\nhalf_life_days = 7\n")
    project.write("long", "cart", created="2020-01-01")
    project.write("pinned", "cart", created="2020-01-01", layer="short", pinned=True)
    project.write("short", "cart", created="2026-03-01", layer="short")

    recency = {hit.id: hit.factors["recency"] for hit in store.search("cart")}

    assert recency == pytest.approx({"long": 1, "pinned": 1, "short": 0.9})


def test_the_explanation_reproduces_the_score(project):
    project.write("m", "Never edit an applied database migration.", importance=0.8, source="agent")

    (hit,) = project.json("search", "applied db migartion", "--explain")

    explain = hit["explain"]
    points = sum(match["points"] for match in explain["matches"])
    assert hit["score"] == pytest.approx(points * math.prod(explain["factors"].values()))
    assert {match["how"] for match in explain["matches"]} == {"exact", "synonym", "typo", "phrase"}
    assert hit["repairs"] == {"migartion": "migration"}


@pytest.mark.parametrize("key", ["tags", "keywords", "paths", "title", "description"])
def test_header_text_is_searched(project, store, key):
    project.write("m", "Run it twice.", **{key: "flakiness"})

    assert found(store, "flakiness") == ["m"]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("db", "The database is Postgres."),
        ("数据库", "The database is Postgres."),
        ("database", "数据库只允许内网访问"),
        ("pull request", "Each PR needs a changelog entry."),
        ("PR", "Each pull request needs a changelog entry."),
        ("config", "Configuration is read once."),
        ("depoly", "Deploying takes five minutes."),
        ("webhoks", "A webhook is idempotent."),
        ("oauth", "Sign-in uses OAuth2."),
        ("3.12", "We run 3.12.1."),
        ("US", "Sales tax applies in the US."),
        ("to be", "To be or not to be"),
        ("凭证", "憑證每週輪換"),
        ("憑證", "凭证每周轮换"),
        ("缓存", "快取一小時後失效"),
        ("ключами", "Ключи лежат в хранилище."),
        ("κλειδιών", "Τα κλειδιά αλλάζουν."),
        ("कुंजियों", "कुंजी हर हफ़्ते बदलती है"),
        ("ฐานข้อมูล", "ราคาเก็บในฐานข้อมูลหลัก"),
        ("authentification", "L'authentification passe par le proxy."),
        ("quand faut-il les supprimer", "Ne supprimez jamais un compte."),
        ("2345", "TS2345 means a wrong argument."),
    ],
)
def test_other_ways_to_say_it_match(project, store, query, text):
    project.write("m", text)
    project.write("other", "Prices are integers in cents.")

    assert found(store, query) == ["m"]


def test_a_name_with_a_leading_dot_beats_the_bare_word(project, store):
    project.write("bare", "Each env has process.env set.")
    project.write("dotted", "Secrets for local runs are kept in `config/.env`, out of git.")

    assert found(store, ".env") == ["dotted", "bare"]


@pytest.mark.parametrize("key", ["title", "description"])
def test_a_word_in_the_title_beats_mentions_in_a_body(project, store, key):
    filler = "The weather is mild. " * 60
    project.write("a", f"{filler} Webhooks retry, and webhooks are signed.", **{key: "Billing"})
    project.write("z", filler, **{key: "Webhooks"})

    assert found(store, "webhook") == ["z", "a"]


def test_an_index_ranks_below_the_note_that_it_links_to(project, store):
    project.write("MEMORY", "- [Webhook retries](hooks.md)\n- [Fonts](fonts.md)")
    project.write("hooks", "Key each charge by its event. " * 30, description="Webhook retries")

    assert found(store, "webhook retries") == ["hooks", "MEMORY"]


def test_the_command_leads_with_the_title_and_does_not_repeat_a_short_memory(project):
    project.write("long", "Key each webhook by its event.", description="Stripe retries")
    project.write("short", "A webhook is signed.")

    output = project.run("search", "webhook").stdout

    assert "\n  Stripe retries\n  Key each webhook by its event.\n" in output
    assert output.count("A webhook is signed.") == 1


def test_the_word_itself_beats_its_synonym(project, store):
    project.write("a", "The database is backed up nightly.")
    project.write("z", "The db is backed up nightly.")

    assert found(store, "db") == ["z", "a"]


def test_a_typo_is_repaired_to_the_commoner_word(project, store):
    project.write("both", "Edits made offline are sent once online.")
    project.write("one", "Maps work offline.")

    assert {hit.matches[0].found for hit in store.search("ofline")} == {"offline"}


def test_a_notes_own_name_counts_but_a_generated_one_does_not(project, store):
    project.write("release-checklist", "Bump the number, then tag it.")
    store.add("Jobs use Kafka.", replace=store.add("Jobs use Redis.").id)

    assert (found(store, "checklist"), found(store, "redis")) == (["release-checklist"], [])


def test_only_a_word_that_is_being_typed_is_completed_from_its_first_letters(project, store):
    project.write("m", "Unit tests run on Vitest.")

    assert (found(store, "vit"), found(store, "vit", unfinished=True)) == ([], ["m"])
    assert found(store, "vit cart", unfinished=True) == []


def test_a_team_extends_the_vocabulary(project, store):
    project.write("m", "Nightjar runs at midnight.")
    assert found(store, "对账任务") == []

    project.write_file(".memory/config.toml", '[search]\nsynonyms = [["Nightjar", "对账任务"]]\n')

    assert found(store, "对账任务") == ["m"]


def test_rewordings_are_fused(project):
    project.write("both", "A wombat is a marsupial.")
    project.write("one", "A wombat digs all night.")
    project.write("other", "A marsupial has a pouch.")

    assert project.found("wombat", "--or", "marsupial")[0] == "both"
    assert len(project.found("wombat", "--or", "marsupial")) == 3


def test_a_hit_in_a_long_note_shows_its_best_passage(project, store):
    filler = "\n\n".join(f"Paragraph {number} is about the weather." for number in range(200))
    project.write("notes", f"# Notes\n\n{filler}\n\n## Releases\n\nTag only from main.\n\n{filler}")

    assert store.search("release tag")[0].passage == "… ## Releases\n\nTag only from main. …"


@pytest.mark.parametrize(
    "filters",
    [
        {"tags": ["API", "v2"]},
        {"type": "gotcha"},
        {"layer": "L2"},
        {"source": "agent"},
        {"since": "7d"},
        {"since": "2026-03-05"},
        {"path": "src/api/cart.py"},
        {"path": "src"},
        {"pinned": True},
    ],
)
def test_a_filter_finds_its_memory_behind_better_matches(project, store, filters):
    store.fixed_time = "2026-03-10"
    for number in range(150):
        project.write(f"m{number}", "cart", tags="api", created="2026-01-01")
    keys = {"tags": "api, v2", "type": "gotcha", "source": "agent:x", "created": "2026-03-05"}
    project.write(
        "wanted", "The cart has many other words.", paths="src/api/*.py", pinned=True, **keys
    )

    assert found(store, "cart", **filters) == ["wanted"]
    assert [memory.id for memory in store.list(**filters)] == ["wanted"]


def test_an_oversized_query_is_refused(store):
    with pytest.raises(InvalidInputError, match="100,000 characters"):
        store.search("word " * 30_000)


def test_a_chinese_query_finds_an_english_note_before_chance_characters(project, store):
    project.write("english", "Pin it.", description="Sandbox isolation for plugins")
    project.write("chance", "沙发旁边的箱子隔天再离开。", description="办公室搬家")
    project.write("other", "缓存一天后过期。", description="缓存")

    assert found(store, "沙箱隔离")[0] == "english"


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("0x80070005", "80070005"),
        ("80070005", "0x80070005"),
        ("(HRESULT:0x8007000E)", "8007000e"),
        ("0xc0000005", "C0000005"),
        ("0XDEADBEEFu", "deadbeef"),
        ("错误0x8007000E", "8007000E"),
        ("ERR_0x8007_0005", "80070005"),
        ("0x0000007B", "0x7b"),
        ("0o755", "755"),
    ],
)
def test_a_number_is_found_with_or_without_the_prefix_of_its_base(project, store, written, asked):
    project.write("wanted", f"The installer stops with {written} on Windows.")
    project.write("other", "The installer stops with 0x80070002 on Windows.")

    assert store.search(asked)[0].id == "wanted"


def test_a_tag_filter_takes_tags_in_the_text_and_nested_tags(project, store):
    project.write("inline", "Invoices are monthly. #Billing")
    project.write("chinese", "发票每月开。#billing/发票，别忘了")
    project.write("nested", "---\ntags: [billing/invoices]\n---\nInvoices are PDFs.")
    project.write("longer", "---\ntags: [billings, old/billing]\n---\nInvoices. #billing-old")
    project.write("no-tag", "# billing\nInvoices: `x #billing`, [a](#billing), b.md#billing, #12")

    def tagged(tag):
        return sorted(memory.id for memory in store.list(tags=[tag]))

    assert tagged("billing") == tagged("#billing") == ["chinese", "inline", "nested"]
    assert (tagged("billing/invoices"), tagged("billing/发票")) == (["nested"], ["chinese"])
    assert tagged("12") == []
    assert {hit.id for hit in store.search("monthly PDFs", tags=["billing"])} == {
        "inline",
        "nested",
    }
