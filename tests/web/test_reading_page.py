"""How memories read, on a desktop and on a phone, in a real browser."""

import re

from playwright.sync_api import expect

from tests.web.browser import press, toast

PHONE = 375
SMALL_CONTROLS = """() => [...document.querySelectorAll("button, nav a, .menu, summary, .select")]
    .filter((node) => node.checkVisibility())
    .filter((node) => Math.min(node.offsetWidth, node.offsetHeight) < 44)
    .map((node) => node.outerHTML)"""


def test_a_title_leads_and_names_keep_their_punctuation(project, site, visit):
    text = "Leave __init__.py and **/dist/** out of the **bundle**."
    project.write("bundle", text, description="What the bundle holds")
    visit("memories")
    page = visit(address=f"{site.address}/no/such/view")
    shown = "Leave __init__.py and **/dist/** out of the bundle."
    expect(page.locator(".row .snippet")).to_have_text(["What the bundle holds", shown])
    expect(page.locator(".detail .title")).to_have_text("What the bundle holds")
    expect(page.locator(".detail .prose")).to_have_text(shown)


def test_links_backlinks_and_history_lead_from_memory_to_memory(project, visit):
    project.write("first-name", "Retries back off.")
    project.commit("Note the retries")
    project.git("mv", ".memory/first-name.md", ".memory/retries.md")
    project.write("queue", "Jobs use Redis; see [[retries]] and [[nothing]].", pinned="true")
    project.commit("Rename the note")
    page = visit()
    expect(page.locator(".prose .dead-link")).to_have_text("nothing")
    page.locator(".prose").get_by_role("link", name="retries").click()
    expect(page.get_by_role("region", name="Linked from")).to_contain_text("Jobs use Redis")
    history = page.get_by_role("region", name="History").locator(".line")
    expect(history).to_contain_text(["Rename the note", "Note the retries"])

    page.keyboard.type("gr")
    press(page, "Make it plain text")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert "see [[retries]] and nothing." in (project.folder / "queue.md").read_text()


def test_a_memory_whose_file_was_renamed_warns_and_review_rewrites_it(project, store, visit):
    project.write_file("src/cart.py", "def total(items):\n    return sum(items)\n")
    project.write("cart", "Totals are rounded in src/cart.py.")
    project.commit()
    project.git("mv", "src/cart.py", "src/basket.py")
    project.commit()
    page = visit()
    expect(page.locator(".detail .notice")).to_contain_text("May be outdated: src/cart.py")
    expect(page.get_by_role("region", name="Code that it names")).to_contain_text("src/basket.py")

    page.keyboard.type("gr")
    press(page, "Use the new names")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert store.get("cart").text == "Totals are rounded in src/basket.py."
    page.keyboard.press("u")
    expect(page.get_by_role("region", name="About code that is gone")).to_be_visible()


def test_a_shared_memory_says_where_it_is_from_and_cannot_be_changed(project, tmp_path, visit):
    company = tmp_path / "company"
    company.mkdir()
    (company / "licences.md").write_text("Dependencies need a permissive licence.\n")
    home = project.open().locations.user
    home.mkdir(parents=True, exist_ok=True)
    (home / "config.toml").write_text(f"[stores]\ninclude = ['{company}']\n")
    page = visit()
    page.get_by_role("searchbox").fill("licence")
    expect(page.locator(".row")).to_contain_text("shared: company")
    expect(page.locator(".detail .notice")).to_contain_text("from company, and is read-only")
    expect(page.locator(".toolbar").get_by_role("button")).to_have_count(0)
    expect(page.get_by_label("Select licences")).to_be_disabled()


def test_review_cards_show_what_a_decision_needs(project, store, visit, monkeypatch):
    project.write_file("api/app.py", "")
    limit = "Uploads are limited to {} MB.".format
    project.write("a-new", limit(50), created="2026-02-01", paths="[api/]", expires="2099-01-01")
    project.write("b-old", limit(10), created="2026-01-01")
    project.write("summary", "Worked on the map.", type="summary")
    project.write("done", "Rotate the key.", type="todo", status="done")
    store.refresh()
    monkeypatch.setenv("MDMEM_NOW", "2090-01-01")
    page = visit("review")

    conflict = page.get_by_role("region", name="Likely conflicts")
    expect(conflict.locator(".reason")).to_contain_text(re.compile("10.*50"))
    expect(conflict.get_by_role("article")).to_contain_text(["10 MB", "50 MB"])
    expect(conflict).to_contain_text(re.compile("About.*api/.*Expires Jan 1, 2099"))
    idle = page.get_by_role("region", name="Long unused")
    for id in ("summary", "done"):
        first_button = idle.get_by_role("article", name=id).get_by_role("button").first
        expect(first_button).to_have_text("Forget")
    press(page, "Forget these 2")
    expect(toast(page)).to_contain_text("Moved 2 memories to the trash.")


def test_keeping_one_duplicate_carries_over_the_keys_of_the_other(project, store, visit):
    project.write("plain", "Install packages with pnpm.")
    project.write("rich", "Install the packages with pnpm.", pinned="true", tags="[tools]")
    project.commit()
    page = visit("review")
    page.get_by_role("article", name="plain").get_by_role("button", name="Keep this one").click()
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert [(m.id, m.pinned, m.tags) for m in store.list()] == [("plain", True, ["tools"])]
    press(page, "Undo")
    expect(toast(page)).to_contain_text("Undone")
    assert project.status() == ""


def test_a_phone_shows_the_filters_scores_and_tables_and_goes_back(project, visit):
    name = "useVeryLongIdentifierForTheReaderViewportSettingsAndMore"
    table = f"| 说明 | 名称 |\n|--|--|\n| 登录失败时返回的状态 | `{name}` |"
    project.write("hook", f"Call {name}.\n\n{table}", tags="[reader, viewport]")
    page = visit(width=PHONE)
    for tag in ("reader", "viewport"):
        page.get_by_label("Tag", exact=True).select_option(tag)
    for control in ("Remove the tag filter reader", "Remove the tag filter viewport", "Clear"):
        expect(page.get_by_role("button", name=control)).to_be_in_viewport(ratio=1)
    page.get_by_role("searchbox").fill(name)
    expect(page.locator(".row mark").first).to_be_visible()
    assert page.evaluate(SMALL_CONTROLS) == []

    page.locator(".row").click()
    page.get_by_text("Why this result").click()
    score = page.locator(".why tfoot .figure").bounding_box()
    assert score["x"] + score["width"] <= PHONE
    assert page.locator(".prose td").first.bounding_box()["width"] > 80
    assert page.evaluate(SMALL_CONTROLS) == []
    entries = page.evaluate("history.length")
    press(page, "Back")
    expect(page.locator(".row")).to_be_visible()
    assert page.evaluate("history.length") == entries
    page.go_forward()
    expect(page.locator(".detail")).to_be_visible()


def test_a_phone_labels_each_of_fourteen_months(project, visit):
    for month in range(14):
        project.write(
            f"m{month}", "A note.", created=f"{2020 + month // 12}-{month % 12 + 1:02}-01"
        )
    page = visit("overview", width=PHONE)
    expect(page.locator(".timeline .month:visible")).to_have_count(14)
    expect(page.locator(".timeline text:visible")).to_have_count(14)
    assert page.evaluate("document.querySelector('main').scrollWidth") <= PHONE


def test_private_notes_that_cannot_be_read_are_not_shown_as_none(project, store, visit):
    store.add("A private note.", scope="local")
    (project.root / ".git").rename(project.root / "moved.git")
    project.write_file(".git", "gitdir: ../gone/.git/worktrees/project\n")
    page = visit()
    expect(page.get_by_role("alert")).to_contain_text("The local memories cannot be read")


def test_back_returns_to_the_place_in_a_note_that_opened_by_itself(project, visit):
    project.write("guide", "A step of the deploy.\n\n" * 60 + "See [the queue](queue.md).")
    project.write("queue", "Jobs use Redis.")
    page = visit()
    page.get_by_role("searchbox").fill("deploy")
    expect(page.locator(".detail mark").first).to_be_visible()
    link = page.locator(".prose").get_by_role("link", name="the queue")
    link.click()
    expect(page.locator(".detail .prose")).to_have_text("Jobs use Redis.")
    expect(page.get_by_role("searchbox")).to_have_value("deploy")
    page.go_back()
    expect(link).to_be_in_viewport()


def test_sources_are_listed_read_only_with_their_file_and_line(project, visit):
    project.write_file("AGENTS.md", "# Tests\n\nRun Vitest.\n\n# Deploys\n\nShip from main.\n")
    project.write_file("docs/adr/0001-queue.md", "# Use Redis\n\nJobs wait there.\n")
    project.write_file(".memory/config.toml", '[stores]\nsources = ["AGENTS.md", "docs/adr"]\n')
    project.commit()
    page = visit()
    page.get_by_label("Scope").select_option("shared")
    places = ["AGENTS.md:1", "AGENTS.md:5", "docs/adr/0001-queue.md:1"]
    expect(page.locator(".row .badge")).to_have_text(places)
    page.locator(".row", has_text="Deploys").click()
    expect(page.locator(".detail .notice")).to_contain_text("AGENTS.md, line 5")
    expect(page.locator(".detail .toolbar button:visible")).to_have_count(0)
    expect(page.get_by_label("Select AGENTS.md#deploys")).to_be_disabled()


def test_a_key_that_the_server_lists_is_shown_with_the_others(project, visit):
    project.write("bundle", "Leave tests out of the bundle.")
    page = visit("memories")

    def with_another_key(route):
        overview = route.fetch().json()
        overview["keys"].append({"name": "revision", "kind": "text", "meaning": "", "choices": []})
        route.fulfill(json=overview)

    page.route("**/api/overview*", with_another_key)
    page.reload()

    expect(page.locator(".detail dt", has_text="Revision")).to_have_count(1)
    expect(page.locator(".detail dt", has_text="Source")).to_have_count(1)
