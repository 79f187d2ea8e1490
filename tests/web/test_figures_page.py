"""Figures, filters and Preview, and that they stay current, in a real browser."""

import re

from playwright.sync_api import expect

from tests.hook.chat import Chat
from tests.web.browser import freeze, pass_time, press, toast


def test_every_figure_opens_exactly_its_memories(project, store, visit, monkeypatch):
    monkeypatch.setenv("MDMEM_NOW", "2026-06-15")
    project.write("one", "One.", created="2026-03-01", source="PR #1", tags="[ci]", pinned="true")
    project.write("twelve", "Twelve.", created="2026-04-02", source="PR #12", tags="[CI]")
    project.write("ancient", "Ancient.", created="2020-01-01", supersedes="[old]")
    project.write("future", "Future.", created="2062-03-01", importance="very")
    project.write("undated", "Undated.")
    project.write("old", "Old.", created="2026-03-05")
    project.write("lapsed", "Lapsed.", expires="2021-01-01")
    store.record_use("twelve")
    figures = {
        "Superseded 1": ["Old"],
        "Expired 1": ["Lapsed"],
        "Broken 1": ["Future"],
        "Pinned 1": ["One"],
        "Never used 4": ["One", "Future", "Ancient", "Undated"],
        "Mar 2026: 1 memory": ["One"],
        "1 written earlier": ["Ancient"],
        "1 dated in the future": ["Future"],
        "1 with no date": ["Undated"],
        "PR #1 1": ["One"],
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
    for number in range(8):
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
    expect(page.locator(".budget")).to_contain_text("of 345 tokens")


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
