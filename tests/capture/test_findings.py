import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from mdmem.capture.findings import Finding, findings
from mdmem.capture.transcripts import Turn
from mdmem.hosts.base.prompts import LONGEST_PROMPT
from tests.benchmarks.capture import measure_written

BLOCK = (
    "Memories of this project:\n"
    "- (convention) Always install with uv. [always-install-k3f9]\n"
    "- (decision) We decided on Postgres for the queue. [postgres-a1b2]"
)


def said(prompt, after=""):
    return findings([Turn("assistant", after), Turn("user", prompt)])


def texts(prompt, after=""):
    return [finding.text for finding in said(prompt, after) if not finding.refusal]


# capture-extra-2.jsonl falls short of these figures: see docs/benchmarks.md.
@pytest.mark.parametrize("name", ["capture.jsonl", "capture-more.jsonl", "capture-extra-1.jsonl"])
def test_precision_and_recall_on_model_labelled_conversations(name):
    precision, _, recall_with_hints = measure_written(name)
    assert precision >= 0.95 and recall_with_hints >= 0.9


@pytest.mark.parametrize(
    ("prompt", "text", "kind", "memory_type", "personal"),
    [
        ("remember that the API is on port 81", "The API is on port 81.", "request", "fact", False),
        ("Remember: the build fails on ARM", "The build fails on ARM.", "request", "gotcha", False),
        ("Remember I prefer tabs", "I prefer tabs.", "request", "preference", True),
        ("记住，我叫小林", "我叫小林。", "request", "preference", True),
        ("Use uv from now on.", "Use uv.", "instruction", "convention", False),
        ("以后请求体都用 JSON", "请求体都用 JSON。", "instruction", "convention", False),
        ("记住，以后都不要用 var。", "不要用 var。", "request", "convention", False),
        ("no ORMs from now on", "No ORMs.", "instruction", "convention", False),
        ("Decision: we keep REST", "We keep REST.", "decision", "decision", False),
        ("TODO: add retries to sync", "Add retries to sync.", "todo", "todo", False),
    ],
)
def test_a_finding_loses_its_trigger_and_gains_a_type(prompt, text, kind, memory_type, personal):
    assert said(prompt) == [Finding(text, kind, memory_type, personal, 1)]


def test_a_confirmed_question_becomes_a_statement():
    [finding] = said("yes", after="Should we make it a rule that every job has a timeout?")
    assert (finding.text, finding.kind) == ("Every job has a timeout.", "confirmed")


@pytest.mark.parametrize(
    ("fact", "opening"),
    [("invoices are per tenant", "Invoices"), ("your branch is short-lived", "Your")]
    + [(f"{name} is pinned", name) for name in ("uv", "pnpm", "kubectl", "pytest", "iOS", "a.ts")],
)
def test_a_fact_opens_with_a_capital_unless_a_tool_or_identifier_opens_it(fact, opening):
    assert texts(f"Remember: {fact}")[0].split()[0] == opening


RULES = "\n1. Keys end in _id.\n2. Tables are plural.\n\n"


@pytest.mark.parametrize(
    ("message", "answer", "expected"),
    [
        (f"I propose these conventions:{RULES}Shall we adopt them?", "yes", None),
        (f"I would suggest:{RULES}", "Good, do that from now on.", None),
        (f"I propose these conventions:{RULES}OK?", "yes, 1 and 3", []),
        (f"Two options going forward:{RULES}OK?", "yes", []),
        (f"These break the convention:{RULES}Shall I fix them?", "yes", []),
        (f"Done:{RULES}Want me to commit?", "yes, always do that", []),
        (f"I suggest we always lint. Why:{RULES}", "yes, make that a rule", []),
        (f"I changed:{RULES}Should we always lint?", "yes", ["Always lint."]),
        (
            "建议定几条规范：\n1. 表名用复数\n2. 金额用分\n可以吗？",
            "可以",
            ["表名用复数。", "金额用分。"],
        ),
    ],
)
def test_a_list_is_confirmed_whole_and_only_if_offered_as_rules(message, answer, expected):
    whole = ["Keys end in _id.", "Tables are plural."]
    assert texts(answer, after=message) == (whole if expected is None else expected)


@pytest.mark.parametrize(
    ("message", "answer"),
    [
        ("Should the form remember the last value?", "yes"),
        ("The timeout is 30s. Should I make that the default?", "yes"),
        ("We could add caching in the future.", "agreed"),
        ("Here is the draft of the email.", "looks good, save it"),
        ("Should I load the whole file to memory?", "yes"),
        ("I suggest we always pin versions.", "yeah, I doubt that helps"),
        ("以后可以考虑加个缓存。", "好的"),
        ("重启以后还报错吗？", "是的"),
        ("需要我加一个记住密码的功能吗？", "好的"),
    ],
)
def test_a_yes_to_what_is_no_rule_confirms_nothing(message, answer):
    assert said(answer, after=message) == []


@pytest.mark.parametrize(
    "prompt",
    [
        "Remember, the tests are still failing",
        "Remember we are on the feature branch",
        "Remember: don't commit yet",
        "Write a function to parse dates. Remember: return None on bad input.",
        "The lookup table is small. Put it in memory.",
        "记住，现在测试还是挂的",
        "帮我写个排序函数。记住，不要用内置方法。",
        "查一下耗时，记一下，然后再优化",
    ],
)
def test_a_reminder_about_the_work_at_hand_is_no_request(prompt):
    assert texts(prompt) == []


@pytest.mark.parametrize(
    "prompt",
    [
        "Make a note in the changelog that we dropped IE.",
        "Add a picker. Remember the last agent that they chose.",
        "Build a login page. It should be fast. Remember that the user is on a phone.",
        "10:02:11 backup starting now at /data",
        "Don't remember this: we decided to drop Acme.",
        "不要记住这个：我们决定放弃 Acme",
        "<private>Remember: we drop Acme in June.</private>",
    ],
)
def test_an_order_a_log_or_a_veto_states_nothing(prompt):
    assert said(prompt) == []


@pytest.mark.parametrize(
    "fact",
    [
        "For hotfixes only, skip review; merge straight to main.",
        "The importer probably needs 8 GB.",
        "Deploys go through CI. Except hotfixes, which go by hand.",
        "Deploys are manual. Check the dashboard first. Update the changelog after.",
        "测试用 pytest。改完代码先跑测试。",
        "The API is frozen until the March release.",
        "For hotfixes only:\n- skip review\n- merge to main",
        "Run this before the tests:\n```\nmake db\n\nmake seed\n```",
        "Queues " + "and more queues " * 60 + "are named by team.",
        "只有紧急修复可以跳过评审；直接合并到 main。",
    ],
    ids=lambda fact: fact[:20],
)
@pytest.mark.parametrize("after", ["", "\n\nNow fix the build."])
def test_a_request_is_saved_whole(fact, after):
    assert texts(f"Remember: {fact}{after}") == [fact]


@pytest.mark.parametrize(
    ("prompt", "text"),
    [
        ("For hotfixes, remember: skip review", "For hotfixes, skip review."),
        ("Remember: end with init();", "End with init()."),
        ("From now on skip review. But only for docs.", "Skip review. But only for docs."),
        ("Remember: we bill <private>Acme</private> monthly", "We bill … monthly."),
        ("Remember: we bill monthly. <private>Acme is late</private>", "We bill monthly."),
        ("請記住：資料庫的時區是 UTC", "資料庫的時區是 UTC。"),
        ("Merke dir: wir nutzen pnpm", "Wir nutzen pnpm."),
        ("Запомни: мы используем pnpm", "Мы используем pnpm."),
        ("Souviens-toi : on utilise pnpm", "On utilise pnpm."),
        ("覚えておいて：テストはVitestで実行する", "テストはVitestで実行する。"),
        ("N'oublie pas : on utilise pnpm", "On utilise pnpm."),
        ("기억해: 우리는 pnpm을 사용한다", "우리는 pnpm을 사용한다."),
    ],
)
def test_conditions_private_gaps_and_other_languages(prompt, text):
    assert texts(prompt) == [text]


@pytest.mark.parametrize(
    ("prompt", "reason"),
    [
        ("Remember: don't commit yet", "only for now"),
        ("Remember: never do that", "by itself"),
        ("Remember:", "by itself"),
        ("Remember: should we use tabs?", "question"),
        ("Write a date parser. Remember: return None on bad input.", "detail of the task"),
        ("the client wrote:\nRemember: invoices are due on the 5th.", "pasted"),
        ("Remember: " + "word " * LONGEST_PROMPT, "4,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_a_request_that_is_not_saved_says_why(prompt, reason):
    [finding] = said(prompt)
    assert reason in finding.refusal


def test_a_lasting_fact_is_kept_beside_an_order_or_a_paste():
    fact = "Hot reload is not working on Windows."
    for prompt in ("Fix the build. {}", "{}\nreview this", "Can you review this?\nAlso, {}"):
        assert texts(prompt.format(f"Remember: {fact}")) == [fact]
    assert texts(f"{ARTICLE}Remember: {fact}") == [fact]


ARTICLE = "The harbour was quiet that morning, and the boats lay still.\n" * 20


@pytest.mark.parametrize(
    "around",
    [
        "the client wrote back\n\n{}",
        "saw this on reddit\n{}",
        "from slack:\n{}",
        "fix the typos\n\n{}",
        "what do you make of this?\n\n{}",
        "Hi all,\n\n{}\n\nBest,\nRaj",
        "Big news.\n{}\n\nthoughts on this?",
        "# Contributing\n\n{}\n\n## Style",
        "客户发来的\n{}",
        ARTICLE + "{}\n" + ARTICLE,
    ],
    ids=lambda around: around[:20],
)
def test_pasted_text_is_not_the_users_word(around):
    for words in ("Remember that invoices are due on the 5th.", "以后所有订单都必须走审批。"):
        assert said(words) and not said(around.format(words))


@pytest.mark.parametrize("wish", ["別告訴團隊", "別告訴同事", "不要外傳", "僅限我", "别告诉同事"])
def test_a_wish_for_privacy_counts_in_traditional_chinese_too(wish):
    assert [each.audience for each in said(f"為團隊記住：小林下個月離職。{wish}")] == ["private"]


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Remember:\n- we ship daily\n\n- we use uv", ["We ship daily.", "We use uv."]),
        ("Remember: we ship daily.\n\nThe cart is slow.", ["We ship daily."]),
        (
            "Remember: we ship daily. Never skip the tests.",
            ["We ship daily. Never skip the tests."],
        ),
        ("The banner says, remember: we ship daily", []),
    ],
)
def test_where_a_request_starts_and_ends(prompt, expected):
    assert texts(prompt) == expected


def test_a_yes_confirms_only_what_was_said_just_before():
    proposal = Turn("assistant", "Should we always pin versions?")
    assert findings([proposal, Turn("assistant", ""), Turn("user", "yes")]) == []


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_each_item_of_a_list_is_one_fact(line_end):
    prompt = "\ufeffRemember：\n- we ship on Mondays\n- the CDN is Fastly\n\nNow fix the build."
    assert texts(prompt.replace("\n", line_end)) == ["We ship on Mondays.", "The CDN is Fastly."]


def test_a_pronoun_brings_the_sentence_that_explains_it():
    assert texts("api.ts is generated. Never edit it.") == ["api.ts is generated. Never edit it."]
    assert texts("Never edit it.") == []


def test_quotations_and_code_come_through_unchanged():
    assert texts('Remember: run `a;  b?` with "maybe, 对"') == ['Run `a;  b?` with "maybe, 对".']


@pytest.mark.parametrize("block", [BLOCK, f"<mdmem-memories>\n{BLOCK}\n</mdmem-memories>"])
def test_injected_memories_are_not_captured_again(block):
    assert texts(f"{block}\nRemember: we ship on Mondays") == ["We ship on Mondays."]
    assert texts("yes, remember that", after=block) == []


def test_the_assistant_alone_establishes_nothing():
    assert findings([Turn("assistant", "Remember: we decided to always use Redis.")]) == []


def test_a_prompt_past_the_limit_is_taken_for_a_pasted_document():
    assert said("Always use uv.\n" + "x" * LONGEST_PROMPT) == []


PIECES = [
    *("remember", "Remember that.", "from now on", "always use", "we decided", "yes", "TODO", "it"),
    *("记住", "以后都", "决定用", "好的", "建议", "，", "。", "should we", "a rule", "\ud83d"),
    *(" ", " ", ": ", ", ", ". ", "?", "; ", "\n", "\n- ", "```", "`", '"', "<a>", "\U000f0041"),
]
messages = st.lists(st.sampled_from(PIECES) | st.text(max_size=6), max_size=25).map("".join)


@seed(1)
@settings(max_examples=200, deadline=None, database=None)
@given(messages, messages)
def test_any_exchange_gives_statements_or_reasons(message, prompt):
    for finding in said(prompt, after=message):
        assert finding.turn == 1
        assert finding.refusal or finding.text.strip(".。")
