from concurrent.futures import ThreadPoolExecutor

import pytest

from mdmem.web.app import create_app
from tests.support import Project


def ids(answer):
    return [row["id"] for row in answer["rows"]]


@pytest.mark.parametrize("query", ["", "deploy"])
@pytest.mark.parametrize(
    "chosen",
    [
        {"type": "gotcha"},
        {"layer": "short"},
        {"tag": ["ci", "发布"]},
        {"source": "agent"},
        {"pinned": 1},
        {"since": "2026-01-01"},
    ],
)
def test_each_filter_narrows_both_list_and_search(api, project, query, chosen):
    keys = {"type": "gotcha", "tags": "[ci, 发布]", "source": "agent:x", "pinned": "true"}
    project.write("wanted", "Deploy after the tests.", created="2026-02-01", **keys)
    project.write("other", "Deploy from main.", tags="[ci]", created="2020-01-01")
    assert ids(api.get("memories", q=query, **chosen)) == ["wanted"]
    assert ids(api.get("memories", q=query, scope="local")) == []


def test_a_long_list_comes_a_page_at_a_time(api, project):
    for number in range(5):
        project.write(f"note-{number}", f"Note {number}.")
    page = api.get("memories", limit=2)
    assert (len(page["rows"]), page["total"], page["more"]) == (2, 5, True)
    assert api.get("memories", limit=5)["more"] is False


def test_retired_memories_are_listed_on_request_and_linked_to_their_successor(api, project):
    project.write("old", "Jobs are queued in Redis.")
    project.write("new", "Jobs are queued in Postgres.", supersedes="[old]")
    assert ids(api.get("memories")) == ["new"]
    rows = api.get("memories", retired=1)["rows"]
    assert {row["id"]: row["retired"] for row in rows} == {"old": True, "new": False}
    assert [row["id"] for row in api.get("memory", id="team:new")["predecessors"]] == ["old"]


def test_the_review_state_follows_git(api, project):
    project.write("queue", "Jobs are queued in Postgres.")
    assert api.get("in-git", id="team:queue")["state"] == "uncommitted"
    project.commit()
    assert api.get("in-git", id="team:queue")["state"] == "merged"


def test_the_review_queue_does_not_take_turns_with_searches(api, project, store):
    project.write("guess", "The tile cache may be cold on Mondays.", confidence=0.3)
    with ThreadPoolExecutor() as pool, store.session():
        assert pool.submit(api.get, "review").result(20)["counts"] == {"guess": 1}


def test_a_few_long_notes_also_get_a_first_part_of_the_queue(api, project):
    project.write("guess", "The tile cache may be cold.", confidence=0.3, created="2026-01-01")
    assert api.get("review", first=1)["unchecked"] == 0
    project.write("log", "A line of the log.\n" * 15_000, created="2020-01-01")
    first = api.get("review", first=1)
    assert (first["unchecked"], first["counts"]) == (1, {"guess": 1})


def test_the_preview_is_the_block_that_an_agent_gets_and_is_no_use(api, project, store):
    project.write("queue", "Jobs are queued in Postgres.")
    preview = api.post("preview", prompt="where are jobs queued?")
    assert store.details("queue").uses == 0
    assert "Postgres" in preview["text"]
    assert preview["text"] == store.context("where are jobs queued?").text


def test_the_preview_takes_a_path_with_a_space_whose_file_does_not_exist(api, project):
    project.write("guide", "The guide is in English.", paths='["docs/read me.md"]')
    assert "English" in api.post("preview", paths="docs/read me.md")["text"]


def test_rows_titles_and_cards_show_a_link_to_a_note_by_its_words(api, project):
    project.write("guess", "See [the queue](queue.md).", confidence=0.3)
    [row] = api.get("memories")["rows"]
    [card] = api.get("review")["items"][0]["memories"]
    assert "".join(text for text, *_ in row["snippet"]).strip() == row["title"] == "See the queue."
    assert card["html"] == "<p>See the queue.</p>\n"


def test_a_snippet_does_not_repeat_the_title(api, project):
    project.write("queue", "# The queue\n\nJobs use Redis.")
    [row] = api.get("memories")["rows"]
    assert "".join(text for text, *_ in row["snippet"]).strip() == "Jobs use Redis."
    assert row["title_line"][0][0] == "The queue"


@pytest.mark.parametrize("address", ["/memory", "/a/b", "/api"])
def test_an_unknown_address_gives_a_browser_the_page_and_a_program_an_error(client, address):
    assert (client.get(address).status_code, client.post(address).json["kind"]) == (404, "failed")
    with client.get(address, headers={"Accept": "text/html,*/*;q=0.8"}) as response:
        assert (response.status_code, response.mimetype) == (404, "text/html")


def test_the_preview_says_what_was_left_out_and_why(api, project):
    project.write("clash", "<<<<<<< HEAD\nRedis\n=======\nPostgres\n>>>>>>> b", pinned="true")
    [omitted] = api.post("preview", prompt="")["omitted"]
    assert (omitted["address"], omitted["reason"]) == ("team:clash", "holds git conflict markers")


def test_files_that_cannot_be_read_break_no_view(api, project):
    project.write_file(".memory/latin.md", "Caf\xe9".encode("latin-1"))
    project.write("header", "A fact.", confidence="high")
    broken = api.get("review")["broken"]
    assert sorted(each["id"] for each in broken) == ["header", "latin"]
    assert api.get("overview")["with_problems"] == 2
    for row in api.get("memories")["rows"]:
        assert api.get("memory", id=row["address"])["problems"]


def test_a_link_or_an_oversized_file_is_not_offered_as_text(api, project):
    outside = project.write_file("outside.txt", "Not a memory.")
    (project.folder / "link.md").symlink_to(outside)
    project.write_file(".memory/large.md", "A line.\n" * 300_000)
    for id in ("link", "large"):
        assert "Not a memory" not in api.get("file", 400, id=f"team:{id}")["message"]


def test_a_memory_outside_git_has_no_history(tmp_path):
    project = Project.create(tmp_path / "plain", git=False)
    project.write("queue", "Jobs are queued in app.py.")
    with project.open() as store:
        client = create_app(store, "token").test_client()
        answer = client.get("/api/in-git?id=team:queue", headers={"Authorization": "Bearer token"})
    assert answer.json == {"state": None, "references": [], "warning": None, "history": []}
