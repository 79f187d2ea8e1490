import pytest

from mdmem.web.app import LARGEST_REQUEST
from tests.web.conftest import TOKEN


def calls(client):
    rules = [rule for rule in client.application.url_map.iter_rules() if "/api/" in rule.rule]
    assert len(rules) > 10
    return [("POST" if "POST" in rule.methods else "GET", rule.rule) for rule in rules]


@pytest.mark.parametrize("authorization", ["", "Bearer", "Bearer wrong", "Bearer é"])
def test_no_call_answers_without_the_token(client, authorization):
    for method, path in calls(client):
        headers = {"Authorization": authorization}
        assert client.open(path, method=method, headers=headers).status_code == 401, path


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.com"},
        {"Host": "localhost.example.com"},
        {"Origin": "http://example.com"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
    ],
)
def test_other_hosts_and_origins_are_refused_even_with_the_token(client, store, headers):
    assert client.get("/", headers=headers).status_code == 403
    assert client.post("/api/add", json={"text": "A fact."}, headers=headers).status_code == 403
    assert store.list() == []


@pytest.mark.parametrize("address", ["/", "/review", "/?token=", "/?token=wrong", "/?token=é"])
def test_an_address_without_the_token_is_refused_with_advice(client, address):
    with client.get(address, headers={"Authorization": ""}) as response:
        assert response.status_code == 401
        assert "Open the address that <code>mdmem web</code> printed" in response.text


def test_the_printed_address_gives_a_page_that_holds_nothing_from_the_store(client, project):
    project.write("queue", "Jobs are queued in Postgres.")
    with client.get(f"/?token={TOKEN}", headers={"Authorization": ""}) as response:
        assert response.status_code == 200
        assert "Postgres" not in response.text
        assert "Set-Cookie" not in response.headers
        assert response.headers["Referrer-Policy"] == "no-referrer"
        policy = response.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_no_get_changes_a_memory_or_counts_as_use(client, project, store):
    project.write("queue", "Jobs are queued in Postgres.")
    project.commit()
    for method, path in calls(client):
        response = client.get(path, query_string={"id": "team:queue", "q": "jobs"})
        assert response.status_code == (200 if method == "GET" else 405), path
    assert project.status() == ""
    assert store.details("queue").uses == 0


@pytest.mark.parametrize("id", ["../outside", "team:../outside", "team:sub/../../outside.md"])
def test_ids_cannot_reach_outside_the_store(api, project, id):
    outside = project.write_file("outside.md", "Not a memory.\n")
    api.get("memory", 404, id=id)
    api.post("update", 404, id=id, text="Overwritten.")
    for name in ("forget", "restore", "promote"):
        api.act(name, 404, id=id)
    assert outside.read_text() == "Not a memory.\n"


def test_static_paths_cannot_reach_outside_their_folder(client):
    assert client.get("/static/../app.py").status_code == 404


def test_an_oversized_request_is_refused(api, store):
    api.post("add", 413, text="x" * LARGEST_REQUEST)
    assert store.list() == []


@pytest.mark.parametrize(
    "body",
    ["[]", "{", "{}", '{"text": 3}', '{"text": "a", "keys": []}', '{"text": "a", "scope": "x"}'],
)
def test_a_malformed_request_gets_a_message(client, body):
    response = client.post("/api/add", data=body, content_type="application/json")
    assert response.status_code == 400
    assert response.json["message"]
