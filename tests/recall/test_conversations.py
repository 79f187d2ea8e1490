"""Prompts as they come in real conversations."""

import re

import pytest

from tests.hook.chat import Chat
from tests.recall.support import ids, long_note, pointed

FACTS = {
    "cents": "Invoice totals are kept in cents.",
    "queue": "Background jobs run on Redis streams.",
    "fonts": "Receipts embed the Noto fonts.",
    "zones": "Timestamps are stored in UTC.",
}


@pytest.fixture(autouse=True)
def facts(project):
    for id, text in FACTS.items():
        project.write(id, text)


@pytest.mark.parametrize("prompt", ["commit", "merged", "ok, commit and merge it", "提交"])
def test_a_step_of_the_workflow_has_no_subject(project, store, prompt):
    project.write("db", "The session must commit before rows are merged.")
    project.write("db-zh", "事务提交之后才能读到新行。")

    assert store.context(prompt).text == ""


def test_a_step_of_the_workflow_brings_the_rules_about_it(project, store):
    project.write("db", "The session must commit before the task starts.")
    project.write("rule", "Commit subjects are imperative.", type="convention")

    assert ids(store.context("commit")) == ["rule"]
    assert "db" in ids(store.context("when does the session commit?"))


@pytest.mark.parametrize(
    "prompt", ["looks right, please create a PR for it", "好的，帮我开一个 PR"]
)
def test_a_duty_about_a_step_comes_when_the_prompt_asks_for_that_step(project, store, prompt):
    project.write("gate", "CI: PR creation requires a green build.")
    project.write("past", "The cart was rewritten in one PR.")
    project.write("other", "Totals must be rounded once; we learned that in the PR for the cart.")
    chat = Chat(project, store=store)
    chat.open()

    assert re.findall(r"\(fact\).*\[(\w+)\]", chat.say(prompt).context) == ["gate"]
    assert ids(store.context(command="gh pr create --fill")) == ["gate"]


@pytest.mark.parametrize(
    ("prompt", "is_asked"),
    [
        ("why does merge sort fail here?", False),
        ("合并这两个函数", False),
        ("fix the totals and merge it into develop", True),
        ("修好金额，然后合并", True),
    ],
)
def test_a_steps_word_in_another_sense_does_not_use_up_its_hold(project, store, prompt, is_asked):
    why = "The owner reads every change first, and answers within a day. " * 20
    project.write("rule", f"Never merge without asking. {why}", title="Reviews", type="convention")
    chat = Chat(project, store=store)
    chat.open()

    assert ("(convention)" in chat.say(prompt).context) == is_asked
    assert bool(chat.about_to_run("git merge topic")) != is_asked


def test_a_step_that_is_past_brings_no_rule(project, store):
    project.write("rule", "Merge with a squash.", type="convention")

    assert store.context("merged").text == ""
    assert ids(store.context("merge it")) == ["rule"]


def test_beside_the_contents_a_near_miss_that_opens_on_the_prompt_is_a_pointer(project, store):
    for number in range(20):
        project.write(f"db{number}", f"Service{number} owns t{number}.")
    project.write("opens", "Ollama shows as free in the cost table.")
    project.write("late", "The cost table lists tokens, cents, dates, plans, and seats for Gemma.")
    chat = Chat(project, store=store)
    chat.open()

    text = chat.say(
        "Google launched gemma and llama.cpp has a release, support both next to ollama models, "
        "and weigh feasibility, licences, hardware and packaging"
    ).context

    assert "[opens]" in text and "[late]" not in text and "(fact)" not in text


def test_beside_the_contents_two_chance_words_give_only_a_pointer(project, store):
    for number, word in enumerate(["cursor", "audit", "parser", "schema", "session"] * 2):
        project.write(f"m{number}", f"Service{number} has a {word} in table t{number}.")
    project.write("chance", "Weekly copies are compared by a cursor audit.")
    turn = "go deep on the session files, the cursor schema and the parser, then audit accuracy"
    chat = Chat(project, store=store)
    chat.open()

    text = chat.say(turn).context

    assert "[chance]" in text and "(fact)" not in text
    assert "chance" in ids(store.context(turn))


def test_one_word_that_many_memories_have_gives_only_pointers_and_fewer_once_listed(project, store):
    for id, text in enumerate(["caches rows", "is keyboard driven", "has no footer", "lazy loads"]):
        project.write(f"grid{id}", f"The grid {text}.")
    chat = Chat(project)
    chat.open()

    context = store.context("the grid?")

    assert (len(context.memories), len(context.pointers)) == (0, 3)
    assert chat.say("the grid?").context.count("[grid") == 1
    assert ids(store.context("the grid footer"))[0] == "grid2"


def test_a_paste_gives_its_best_two_in_full(store):
    plan = "The plan: " + " Then consider what follows from that. " * 8 + " ".join(FACTS.values())

    context = store.context(plan)

    assert (len(context.memories), len(context.pointers)) == (2, 2)


def test_the_first_hit_across_languages_gets_a_pointer(project, store):
    project.write("pad", "A trackpad flick locks paging for one second.")
    project.write("wheel", "A trackpad reports phases, unlike a wheel.")

    context = store.context(
        "我觉得现在 trackpad 的灵敏度太高，轻轻一碰就跳走，体验相当糟糕，请调整"
    )

    assert (ids(context), len(context.pointers)) == ([], 1)


def test_one_translated_word_gets_no_pointer(project, store):
    project.write("vendor", "Never edit the vendored parser by hand.")

    assert store.context("把侧边栏的头像修改成圆形，并且加上阴影").text == ""


def test_beside_the_contents_a_note_needs_its_title_or_a_wide_lead(project, store):
    long_note(project, "esm", "Dropping the protobuf package", "We did the following for it.")
    long_note(project, "figma", "Figma saves nothing by itself", "Press save after each screen.")
    chat = Chat(project, store=store)
    chat.open()

    assert "(fact)" not in chat.say("Implement the following:").context
    assert "[figma]" in chat.say("now the mockups in figma").context


def test_beside_the_contents_a_paragraph_on_the_prompt_still_gets_a_pointer(project, store):
    for number in range(70):
        project.write(f"db{number}", f"Service{number} owns table t{number}.")
    talk = "We met and talked about several things that day. " * 20
    project.write("march", f"# March incident\n\n{talk}\n\nThe refund webhook retries five times.")
    chat = Chat(project, store=store)
    chat.open()

    assert "[march]" in chat.say("how often does the refund webhook retry?").context


def test_beside_the_contents_a_long_turn_gives_two_one_liners(project, store):
    for id, use in enumerate(["signs tokens", "is in the profile", "is hex", "is never logged"]):
        project.write(f"key{id}", f"The wallet public key {use}.")
    turn = "sharing by wallet public key feels awkward, would an email lookup leak who has accounts"
    chat, other = Chat(project, store=store), Chat(project, session="b", store=store)
    chat.open(), other.open()

    assert chat.say(turn).context.count("[key") == 2
    assert other.say("the wallet public key").context.count("[key") == 4


def test_a_file_points_at_a_short_memory_that_names_its_class(project, store):
    project.write_file("src/cart-totals.ts", "")
    project.write("tree", "The layout: src/cart-totals.ts adds up the lines.")
    project.write("class", "Discounts are applied twice if you call `CartTotals` after checkout.")

    context = store.context(path="src/cart-totals.ts")

    assert (ids(context), pointed(context)) == (["tree"], ["class"])


def test_a_files_name_points_at_the_note_with_that_title(project, store):
    project.write("pdf", "Pages are measured twice.", title="Rendering an invoice as PDF")

    assert pointed(store.context(path="src/invoice_pdf.test.ts")) == ["pdf"]
    assert pointed(store.context(path="plans/2026-02-speed-up-invoice-pdf-rendering.md")) == ["pdf"]
    assert store.context(path="src/invoice_list.ts").text == ""


def test_a_file_of_one_word_points_at_what_opens_on_that_word(project, store):
    project.write("opens", "Telemetry model: opt-out, and on by default.")
    project.write("late", "The settings page has a switch for telemetry.")

    assert pointed(store.context(path="src/telemetry.ts")) == ["opens"]
    assert store.context(path="docs/telemetry.md").text == ""


@pytest.mark.parametrize(
    ("rule", "keys", "path", "is_held"),
    [
        ("Migrations must be reversible.", {}, "db/migrations/007_carts.sql", True),
        ("SQLite migration pattern: always add an index.", {}, "db/migrate.ts", True),
        ("Frontend colours: never inline them.", {}, "frontend/src/Cart.tsx", True),
        ("Frontend colours: never inline them.", {}, "api/cart.py", False),
        ("Frontend colours are blue.", {}, "frontend/src/Cart.tsx", False),
        ("Do not reference internal tickets.", {}, "references/cart.md", False),
        ("Image windows must not shrink.", {}, "src/ImageScrollView.swift", False),
        ("Migrations must be reversible.", {"paths": "api/"}, "db/migrations/007.sql", False),
    ],
)
def test_a_firm_rule_that_opens_on_a_folder_or_file_holds_a_write_there(
    project, store, rule, keys, path, is_held
):
    project.write("rule", rule, type="convention", **keys)

    assert bool(Chat(project, store=store).about_to_write(path)) == is_held


def test_a_memory_named_like_the_file_comes_in_full_if_the_request_is_on_it(project, store):
    project.write("pdf", "Pages are measured twice, for the margins.", title="The invoice as PDF")
    chat = Chat(project, store=store)
    chat.open()
    assert "(fact)" not in chat.say("the margins look wrong on my phone in landscape").context

    assert "(fact)" in chat.read("src/invoice_pdf.ts").context


def test_reading_an_instruction_file_does_not_bring_what_came_from_it(project, store):
    project.write_file("CLAUDE.md", "")
    project.write("moved", "Shop, CLAUDE.md: the app is a storefront.")

    assert store.context(path="CLAUDE.md").text == ""


def test_summaries_never_push_a_rule_out(project, store):
    prompt = "fix the refund webhook signature retries"
    project.write("rule", "Verify the refund webhook signature first.", type="convention")
    for number in range(30):
        project.write(f"s{number}", f"Asked: {prompt}, round{number}.", type="summary")

    given = ids(store.context(prompt))

    assert given[0] == "rule" and len(given) <= 2
    assert ids(store.context(prompt, limit=1)) == ["rule"]


@pytest.mark.parametrize(
    "correction",
    ["I told you, never push without asking me!", "From now on don't push until I give permission"],
)
def test_the_hint_names_a_rule_that_is_repeated(project, store, correction):
    project.write("no-push", "Never push without the user's permission.", type="feedback")
    chat = Chat(project)
    chat.say("push")  # it has been given already

    for hint in (store.context(correction).save_hint, chat.say(correction).context):
        assert "repeating the memory [no-push]" in hint and "`triggers`" in hint


def test_the_hint_for_a_new_rule_names_no_memory(store):
    hint = store.context("From now on always indent with tabs").save_hint

    assert "`remember`" in hint and "repeating" not in hint
