"""Figures, filters and Preview, and that they stay current, in a real browser."""

import re

from playwright.sync_api import expect

from tests.hook.chat import Chat
from tests.web.browser import freeze, pass_time, press, toast


def test_every_figure_opens_exactly_its_memories(project, store, visit, monkeypatch):
    monkeypatch.setenv("MDMEM_NOW", "2026-06-15")
    project.write("one", "One.", created="2026-03-01", source="PR #1", tags="[ci]", pinned="true")
    project.write("twelve", "Twelve.", created="2026-04-02", source="PR #12", tags="[CI]")
    project.write(
        "ancient", "Ancient.", created="2020-01-01", supersedes="[old]", source="import:a"
    )
    project.write("future", "Future.", created="2062-03-01", importance="very")
    project.write("undated", "Undated.", source="import:notes/b.md")
    project.write("old", "Old.", created="2026-03-05")
    project.write("lapsed", "Lapsed.", expires="2021-01-01")
    project.write("shelved", "Shelved.", status="archived")
    store.record_use("twelve")
    figures = {
        "Superseded 1": ["Old"],
        "Expired 1": ["Lapsed"],
        "Archived 1": ["Shelved"],
        "Broken 1": ["Future"],
        "Pinned 1": ["One"],
        "Never used 4": ["One", "Future", "Ancient", "Undated"],
        "Mar 2026: 1 memory": ["One"],
        "1 written earlier": ["Ancient"],
        "1 dated in the future": ["Future"],
        "1 with no date": ["Undated"],
        "PR #1 1": ["One"],
        "import 2": ["Ancient", "Undated"],
        "ci 2": ["One", "Twelve"],
    }
    page = visit("overview")
    expect(page.locator(".timeline li").last).to_contain_text("Apr")
    for name, texts in figures.items():
        page.get_by_role("main").get_by_role("link", name=re.compile(f"^{name}$", re.I)).click()
        expect(page.locator(".row .summary")).to_have_text([f"{text}." for text in texts])
        page.go_back()


def test_a_search_with_retired_finds_an_expired_memory(project, visit):
    project.write("freeze", "The release freeze holds.", expires="2021-01-01")
    project.write("other", "Jobs use Redis.")
    page = visit()
    press(page, "With retired")
    page.get_by_role("searchbox").fill("freeze")
    expect(page.locator(".row:has(mark)")).to_contain_text("retired")


def test_a_reload_keeps_a_long_list_and_its_open_row(project, visit):
    for number in range(81):
        project.write(f"n{number:02}", f"Note {number}.")
    page = visit()
    press(page, "Show more")
    page.locator(".row").nth(80).click()
    page.reload()
    expect(page.locator(".row")).to_have_count(81)
    expect(page.locator(".row").nth(80)).to_have_attribute("aria-current", "true")
    expect(page.locator(".row").nth(80)).to_be_in_viewport()


def test_preview_says_why_a_match_is_withheld_and_survives_a_reload(project, visit):
    project.write("freeze", "Kubernetes deploys are frozen.", expires="2021-01-01")
    token = "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"
    project.write("secret", f"The Grafana dashboard login is {token}.")
    page = visit("preview")
    prompts = {"are kubernetes deploys frozen?": "Expired", "grafana dashboard login": "token"}
    for prompt, reason in prompts.items():
        page.get_by_label("Prompt").fill(prompt)
        expect(page.get_by_role("region", name="Left out")).to_contain_text(reason)
        expect(page.get_by_role("region", name="The block")).to_contain_text("is withheld")
    page.reload()
    expect(page.get_by_label("Prompt")).to_have_value("grafana dashboard login")
    assert "grafana" not in page.url


def test_preview_takes_paths_with_spaces_and_shows_all_that_is_left_out(project, visit):
    project.write_file("docs/read me.md", "")
    for id, path in (("cart", "cart.py"), ("app", "app.ts"), ("guide", "docs/read me.md")):
        project.write(id, f"A rule for the {id}.", paths=f'["{path}"]')
    for number in range(51):
        project.write(f"old{number}", f"Rule {number}.", paths="[old.py]", expires="2021-01-01")
    page = visit("preview")
    page.get_by_label("Files").fill("cart.py app.ts, docs/read me.md")
    expect(page.get_by_role("region", name="Included").get_by_role("link")).to_have_count(3)
    page.get_by_label("Files").fill("old.py")
    press(page, "Show all 51")
    expect(page.get_by_role("region", name="Left out").get_by_role("link")).to_have_count(51)


def test_preview_shows_pointers_the_save_hint_and_what_a_command_brings(project, visit):
    for number in range(12):  # more than a host takes
        text = f"Topic{number} has its own rule. " * 40
        project.write(f"rule{number}", text, title=f"Rule {number}", paths="[src/]")
    project.write("seed", "Empty the database first.", triggers='["make seed"]')
    page = visit("preview")
    page.get_by_label("Files").fill("src/cart.py")
    expect(page.get_by_role("region", name="Pointed to in one line")).to_contain_text("Rule")
    page.get_by_label("Files").fill("")
    page.get_by_label("A command").fill("make seed")
    expect(page.get_by_role("region", name="Included")).to_contain_text("Empty the database")
    page.get_by_label("Prompt").fill("no, don't edit it by hand, we have a script for that")
    expect(page.get_by_role("region", name="Hint to save")).to_contain_text("remember")


def test_preview_gives_what_the_hook_gives(project, visit):
    project.write("seed", "Empty the database first.", triggers='["make seed"]')
    project.write("pay", "Amounts are in cents.", paths="[src/]")
    project.write_file("src/cart.py", "")
    prompt, command = "tidy src/cart.py", "cat notes.txt\nmake seed"
    page = visit("preview")
    for label, text, given in (
        ("Prompt", prompt, Chat(project).say(prompt).context),
        ("A command", command, Chat(project).run(command).context),
    ):
        assert given
        page.get_by_label(label).fill(text)
        expect(page.get_by_role("region", name="The block")).to_contain_text(given)
        page.get_by_label(label).fill("")


def test_recent_shows_what_a_hook_gave_and_why(project, visit):
    project.write("runner", "Unit tests run on Vitest.")
    Chat(project).say("do the unit tests run on vitest?")
    page = visit("recent")
    expect(page.locator(".brief .note")).to_contain_text(re.compile("vitest", re.I))
    page.locator(".brief").click()
    expect(page.locator(".detail .prose")).to_have_text("Unit tests run on Vitest.")


def test_recent_shows_what_was_given_and_what_became_of_it(project, store, visit):
    for id in ("backend/deploy", "edited", "renamed"):
        project.write(id, f"The {id} rule holds.", triggers='["make ship"]')
    project.write("frontend/deploy", "Purge the CDN.")
    assert Chat(project).about_to_run("make ship").reason
    store.forget("backend/deploy")
    store.update("edited", text="Nothing holds.")
    store.move("renamed", "other")

    page = visit("recent")
    expect(page.locator(".given")).to_contain_text(re.compile("Claude Code.*held a call"))
    fates = {"backend/deploy": "forgotten", "edited": "changed", "renamed": "renamed"}
    for id, fate in fates.items():
        row = page.locator(".brief", has_text=f"The {id} rule holds.")
        expect(row).to_contain_text(f"{fate} since")
    page.keyboard.type("go")
    expect(page.get_by_role("region", name="Never used")).to_contain_text("Purge the CDN.")


def test_recent_folds_openings_and_reaches_an_earlier_prompt(project, store, visit):
    project.write("runner", "Unit tests run on Vitest.")
    project.write("pin", "Never push on Fridays.", pinned="true")
    for minute in range(51):
        store.fixed_time = f"2026-06-15T09:{minute:02}:00Z"
        chat = Chat(project, session=f"s{minute}", transcript=False, store=store)
        chat.open() if minute else chat.say("do the unit tests run on vitest?")
    page = visit("recent")
    expect(page.get_by_text("opened a conversation with 1 memory")).to_have_count(50)
    expect(page.locator(".brief:visible")).to_have_count(0)
    press(page, "Show more")
    expect(page.locator(".brief:visible", has_text="Vitest")).to_have_count(1)


def test_the_preview_of_the_opening_has_the_contents(project, visit):
    project.write("push", "Never push without asking.", type="convention")
    project.write("queue", "Jobs use Redis.")
    page = visit("preview")
    expect(page.get_by_role("region", name="The block")).to_contain_text("## Contents")
    listed = page.get_by_role("region", name="Listed in the contents").get_by_role("link")
    expect(listed).to_contain_text(["Never push", "Jobs use Redis"])


def test_a_time_filter_reads_modified_and_counts_the_undated(project, visit, monkeypatch):
    monkeypatch.setenv("MDMEM_NOW", "2026-06-15")
    project.write("edited", "Edited.", created="2020-01-01", modified="2026-06-14T10:00:00Z")
    project.write("old", "Old.", created="2020-01-01")
    project.write("undated", "Undated.")
    page = visit()
    page.get_by_label("Time").select_option("7d")
    expect(page.locator(".row .summary")).to_have_text(["Edited."])
    expect(page.locator(".list .notice")).to_contain_text("leaves out 1 memory with no date")


def test_arrows_open_the_tag_menu_and_add_no_filter(project, visit):
    project.write("queue", "Jobs use Redis.", tags="[ci, ops]")
    page = visit()
    page.get_by_label("Tag", exact=True).focus()
    page.keyboard.press("ArrowDown")
    expect(page.locator("select:open")).to_have_count(1)
    assert "tag=" not in page.url
    page.keyboard.press("Escape")


def test_commits_use_and_settings_show_without_a_change_to_any_memory(project, store, visit):
    project.write("queue", "Jobs use Redis.")
    page = visit()
    facts = page.locator(".facts")
    expect(facts).to_contain_text("Not committed")
    project.commit()
    store.record_use("queue")
    pass_time(page, 3)
    expect(facts).to_contain_text(re.compile("Merged.*1 time"))

    page.keyboard.type("gp")
    expect(page.locator(".budget")).to_be_visible()
    project.write_file(".memory/config.toml", "[context]\nbudget = 345\n")
    pass_time(page, 3)
    expect(page.locator(".budget")).to_contain_text("of 2,345 tokens")  # with the contents


def test_a_path_whose_file_came_back_is_not_removed(project, store, visit):
    project.write_file("app.py", "")
    project.write("cart", "The cart rounds down.", paths="[cart.py]")
    project.commit()
    page = visit("review")
    expect(page.get_by_role("button", name="Remove these paths")).to_be_visible()
    freeze(page)
    project.write_file("cart.py", "")
    press(page, "Remove these paths")
    expect(toast(page)).to_contain_text("The project's files have changed")
    assert store.get("cart").paths == ["cart.py"]
