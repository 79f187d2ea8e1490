import pytest

AS_TYPED = "\ufeff---\r\n# Ask ops first\r\nowner: ops\r\nlayer: L2\r\n---\r\nJobs use Redis.\r\n"


def files(project):
    return {path.name: path.read_bytes() for path in project.folder.glob("*.md")}


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("update", {"id": "team:queue", "text": "Jobs use Kafka.", "keys": {"tags": "a，b"}}),
        ("batch", {"name": "confirm", "each": [{"id": "team:queue"}]}),
        ("batch", {"name": "forget", "each": [{"id": "team:queue"}]}),
        ("supersede", {"old": "team:queue", "new": "team:plain"}),
        ("add", {"text": "Jobs use Kafka."}),
        ("add", {"text": "Jobs use Kafka.", "supersedes": "team:queue"}),
        ("add", {"text": "Jobs use Redis.", "keys": {"pinned": True}}),
        ("add", {"text": "Jobs use Kafka.", "original": "team:queue", "supersedes": "team:queue"}),
    ],
)
def test_undo_brings_back_every_byte(api, project, name, fields):
    project.write_file(".memory/queue.md", AS_TYPED)
    project.write("plain", "Jobs use Postgres.")
    before = files(project)
    ticket = api.post(name, **fields)["undo"]
    assert files(project) != before
    api.post("undo", ticket=ticket)
    assert files(project) == before
    api.post("undo", 400, ticket=ticket)


def test_undo_never_overwrites_a_later_edit_of_either_file(api, project):
    project.write("old", "Jobs use Redis.")
    project.write("new", "Jobs use Postgres.")
    ticket = api.post("supersede", old="team:old", new="team:new")["undo"]
    project.write("new", "Edited by hand since.")
    before = files(project)
    assert api.post("undo", 409, ticket=ticket)["kind"] == "changed"
    assert files(project) == before


def test_the_address_of_a_deleted_file_never_names_another_memory(api, project):
    longer = project.write("queue-limits", "The queue holds 500 jobs.")
    api.act("forget", 404, id="team:queue")
    assert longer.exists()


def test_a_credential_is_saved_only_with_consent(api, store):
    text = "The key is " + "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"
    refusal = api.post("add", 422, text=text)
    assert refusal["kind"] == "credential"
    assert "--allow" not in refusal["message"]
    assert store.list() == []
    api.post("add", text=text, allow_credentials=True)
    assert [memory.text for memory in store.list()] == [text]


def test_keys_cannot_pass_for_options(api, project):
    path = project.write("queue", "Jobs use Redis.")
    api.post("add", 400, text="Other.", keys={"replace": "queue"})
    assert path.read_text() == "Jobs use Redis.\n"


@pytest.mark.parametrize(
    ("kind", "proposal", "keys"),
    [
        ("conflict", "dismissal", {}),
        ("broken-link", "remedy", {"supersedes": "[gone]"}),
        ("stale-path", "remedy", {"paths": '["it\'s gone/a && b.py"]'}),
    ],
)
def test_a_proposed_edit_settles_its_item_and_can_be_undone(api, project, kind, proposal, keys):
    def items():
        return [item for item in api.get("review")["items"] if item["kind"] == kind]

    project.write_file("app.py", "")
    project.write("the limit", "Uploads are limited to 10 MB.", **keys)
    project.write("rival", "Uploads are limited to 50 MB.")
    project.commit()
    [item] = items()
    ticket = api.post("batch", name="set", each=item[proposal])["undo"]
    assert items() == []
    api.post("batch", 409, name="set", each=item[proposal], proposal=kind)
    api.post("undo", ticket=ticket)
    assert project.status() == ""


def test_a_proposal_to_drop_a_path_is_refused_once_its_file_is_back(api, project, store):
    project.write_file("app.py", "")
    project.write("cart", "The cart rounds down.", paths="[app.py, cart.py]")
    [item] = api.get("review")["items"]
    project.write_file("cart.py", "")
    api.post("batch", 409, name="set", each=item["remedy"], proposal="stale-path")
    assert store.get("cart").paths == ["app.py", "cart.py"]


@pytest.mark.parametrize("kept", ["b.py", "a, b.py"])
def test_a_proposal_keeps_the_other_items_of_a_list(api, project, store, kept):
    for name in ("app.py", kept):
        project.write_file(name, "")
    keys = {"paths": f'[app.py, gone.py, "{kept}"]', "distinct_from": "[other]"}
    project.write("ten", "Uploads are limited to 10 MB.", created="2026-01-01", **keys)
    project.write("fifty", "Uploads are limited to 50 MB.", created="2026-02-01")
    project.write("other", "Jobs use Redis.")
    for kind, proposal in (("stale-path", "remedy"), ("conflict", "dismissal")):
        items = {item["kind"]: item for item in api.get("review")["items"]}
        api.post("batch", name="set", each=items[kind][proposal])
    assert store.get("ten").paths == ["app.py", kept]
    assert store.get("ten").extra["distinct_from"] == ["other", "fifty"]


def test_undo_of_forgetting_says_that_the_memory_has_left_the_trash(api, project, store):
    project.write("queue", "Jobs use Redis.")
    ticket = api.act("forget", id="team:queue")["undo"]
    store.restore("queue")
    assert api.post("undo", 404, ticket=ticket)["kind"] == "missing"


def test_undo_takes_back_the_override_of_a_user_memory(api, project, store):
    old = store.add("Indent with tabs.", scope="user").memory
    project.write("spaces", "Indent with spaces.")
    ticket = api.post("supersede", old=old.address, new="team:spaces")["undo"]
    assert not store.is_live(old)
    api.post("undo", ticket=ticket)
    assert sorted(memory.text for memory in store.list(all=True)) == [
        "Indent with spaces.",
        "Indent with tabs.",
    ]


def test_undo_of_forgetting_leaves_a_newer_memory_of_that_name(api, project):
    project.write("queue", "Jobs use Redis.")
    ticket = api.act("forget", id="team:queue")["undo"]
    path = project.write("queue", "Jobs use Kafka.")
    assert "free name" in api.post("undo", 409, ticket=ticket)["message"]
    assert path.read_text() == "Jobs use Kafka.\n"


@pytest.mark.parametrize("name", ["confirm", "forget", "promote", "update", "overwrite"])
def test_a_file_that_changed_since_it_was_shown_is_refused(api, store, name):
    memory = store.add("Jobs use Redis.", scope="local").memory
    edited = store.update(memory.id, text="Jobs use Kafka.")
    send = api.post if name in ("update", "overwrite") else api.act
    send(name, 409, id=memory.address, revision=memory.revision, text="A", content="A")
    assert store.list() == [edited]


def test_text_edits_keep_the_bom_and_line_ends(api, project):
    path = project.write_file(".memory/queue.md", AS_TYPED)
    file = api.get("file", id="team:queue")
    typed = file["content"].replace("\r\n", "\n").replace("Redis", "Kafka")
    api.post("overwrite", id="team:queue", revision=file["revision"], content=typed)
    assert path.read_bytes().decode() == AS_TYPED.replace("Redis", "Kafka")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("UTF-16", "登录 café"), ("GB18030", "登录失败"), ("Windows-1252", "Café noir")],
)
def test_a_file_in_another_encoding_is_saved_only_with_its_letters(api, project, encoding, text):
    path = project.write_file(".memory/note.md", text.encode(encoding))
    unchosen = api.get("file", id="team:note")
    note = {"id": "team:note", "revision": unchosen["revision"]}

    refusal = api.post("overwrite", 400, **note, content=unchosen["content"])
    assert "Choose the encoding" in refusal["message"]
    assert path.read_bytes() == text.encode(encoding)

    api.post(
        "overwrite", **note, content=api.get("file", id="team:note", encoding=encoding)["content"]
    )
    assert path.read_bytes() == text.encode()
    api.get("file", 400, id="team:note", encoding="rot13")


def test_a_text_edit_with_a_credential_reaches_the_team_only_when_allowed(api, store):
    memory = store.add("A fact.").memory
    content = "The key is " + "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"
    edit = {"id": memory.address, "revision": memory.revision, "content": content}

    assert api.post("overwrite", 422, **edit)["kind"] == "credential"
    answer = api.post("overwrite", **edit, allow_credentials=True)
    assert "Line 1 holds a GitHub token" in answer["notes"][0]


def test_an_edit_follows_only_a_file_that_can_be_told_from_the_others(api, project, store):
    path = project.write("queue", "Jobs use Redis.")
    file = api.get("file", id="team:queue")

    def moved():
        return api.post("moved", id="team:queue", **file)["address"]

    path.unlink()
    assert moved() is None
    project.write("jobs", "Jobs use Redis.", tags="[ops]")
    assert moved() == "team:jobs"
    project.write("twin", "Jobs use Redis.", tags="[ci]")
    assert moved() is None

    store.forget("twin")
    project.write("queue", "Jobs use Redis.")
    store.forget("queue")
    assert moved() is None


def test_a_button_passes_over_the_pages_own_changes_and_no_others(api, project, store):
    project.write("queue", "Jobs use Redis.")
    shown = {"id": "team:queue", "revision": store.get("queue").revision}
    api.act("set", **shown, keys={"pinned": True})
    api.post("undo", ticket=api.act("confirm", **shown)["undo"])
    api.act("set", **shown, keys={"tags+": ["ops"]})
    api.post("update", 409, **shown, text="An editor may be another tab's.")
    store.update("queue", text="Jobs use Kafka.")
    api.act("forget", 409, **shown)


def test_a_refused_edit_of_a_deleted_file_leaves_no_memory(api, store):
    api.post("recreate", 400, scope="team", content="A fact.", keys={"importance": "very"})
    assert store.list() == []


@pytest.mark.parametrize(
    "fields",
    [
        {"name": "undo", "each": [{"id": "team:queue"}]},
        {"name": "forget", "each": []},
        {"name": "restore", "each": ["team:queue"]},
        {"name": "set", "each": [{"id": "team:queue", "keys": {"importance": "very"}}]},
    ],
)
def test_a_malformed_batch_changes_nothing(api, project, fields):
    project.write("queue", "Jobs use Redis.")
    before = files(project)
    api.post("batch", 400, **fields)
    assert files(project) == before
