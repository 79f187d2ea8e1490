"""Each kind of private content, sent to the team through every way in."""

import json
import re
from contextlib import suppress
from pathlib import PureWindowsPath

import pytest

from mdmem import MdmemError
from mdmem.changes.privacy import why_private, without_own_home
from mdmem.cli.main import main
from mdmem.mcp import arguments, tools
from mdmem.web.app import create_app
from tests.hook.chat import Chat
from tests.support import IS_WINDOWS
from tests.web.conftest import TOKEN

PRIVATE_ID = "dana-leaves-in-march-ax6f"
# Each text, and the part of it that is private.
KINDS = {
    "credential": ("Staging deploys use {}.", "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"),
    "random value": ("Staging takes {} at the gate.", "xK9mQ2vL7pRw"),
    "punctuated value": ("Staging takes root:{} at the gate.", "p9(Kx2~mQ7?vB"),
    "login": ("Log in to staging with admin / {}", "k3j9x0q2m8zp"),
    "span": ("Staging <private>{}</private> is reset nightly.", "belongs to Zanele and"),
    "home path": ("Staging dumps are in {}/dumps.", "/Users/zanele"),
    "Windows home path": ("Staging dumps are in {}\\dumps.", "C:\\Users\\zanele"),
    "private id": ("Staging has a new owner, see {}.", PRIVATE_ID),
}
HARMLESS = "Staging broke in commit 3f9a2c1d7e5b."


def command(project, *words):
    with suppress(SystemExit):
        main([*map(str, words), "--dir", str(project.folder)])


def tool(store, name, **given):
    with store.session():
        return getattr(tools, name)(store, getattr(arguments, name.title()).read(given))


def page(store, name, /, **fields):
    client = create_app(store, TOKEN).test_client()
    headers = {"Authorization": f"Bearer {TOKEN}"}
    return client.post(f"/api/{name}", json=fields, headers=headers)


def private_note(store, text, header=""):
    path = store.locations.folder("local") / "note.md"
    path.write_text(f"{header}{text}\n", encoding="utf-8")
    return "local:note"


def by_import(project, store, text):
    project.write_file("notes.md", f"{text}\n")
    project.commit()
    command(project, "import", project.root / "notes.md", "--scope", "team")


def by_records(project, store, text):
    path = project.write_file("notes.jsonl", json.dumps({"text": text}))
    command(project, "import", path, "--scope", "team")


def by_restore(project, store, text):
    project.write("typed", text)
    store.forget("typed")
    command(project, "restore", "typed")
    assert store.get("typed").text == text


def by_undo(project, store, text):
    project.write("typed", text)
    client, headers = create_app(store, TOKEN).test_client(), {"Authorization": f"Bearer {TOKEN}"}
    edit = {"id": "team:typed", "text": "Mended."}
    ticket = client.post("/api/update", json=edit, headers=headers).json["undo"]
    client.post("/api/undo", json={"ticket": ticket}, headers=headers)


def by_page_file(project, store, text):
    page(store, "overwrite", id="team:old", revision=store.get("old").revision, content=text)


def by_hook_in_team_mode(project, store, text):
    project.write_file(".memory/config.toml", '[capture]\nmode = "team"\n')
    Chat(project).say(f"Remember: {text}")


WAYS = {
    "add": lambda project, store, text: command(project, "add", text),
    "add --replace": lambda project, store, text: command(project, "add", text, "--replace", "old"),
    "set": lambda project, store, text: command(project, "set", "old", f"description={text}"),
    "hook": lambda project, store, text: Chat(project).say(f"Remember for the team: {text}"),
    "hook in team mode": by_hook_in_team_mode,
    "MCP remember": lambda project, store, text: tool(
        store, "remember", text=text, basis="user_said", scope="team"
    ),
    "MCP update": lambda project, store, text: tool(
        store, "update", id="old", text=text, basis="user_said"
    ),
    "MCP share": lambda project, store, text: tool(
        store, "update", id=private_note(store, text), basis="user_said", scope="team"
    ),
    "page add": lambda project, store, text: page(store, "add", text=text, scope="team"),
    "page edit": lambda project, store, text: page(store, "update", id="team:old", text=text),
    "page file": by_page_file,
    "page undo": by_undo,
    "import": by_import,
    "import records": by_records,
    "promote": lambda project, store, text: command(project, "promote", private_note(store, text)),
    "restore": by_restore,
}


@pytest.fixture(autouse=True)
def memories(project, store):
    project.write("old", "Builds run nightly.")
    made = store.add("Dana leaves in March.", scope="local")
    store.move(made.memory.address, PRIVATE_ID)


def letters(text):
    return re.sub(r"[\W_]", "", text.lower())


def team_has(project, words):
    """In any file's name or content, however it is punctuated. The index cache counts too."""
    files = [path for path in project.folder.rglob("*") if path.is_file()]
    texts = (f"{path.name}\n{path.read_bytes().decode(errors='replace')}" for path in files)
    return any(letters(words) in letters(text) for text in texts)


@pytest.mark.parametrize("way", WAYS)
def test_each_way_in_takes_what_is_not_private(project, store, way):
    WAYS[way](project, store, HARMLESS)

    assert any(HARMLESS in path.read_text("utf-8") for path in project.folder.glob("*.md"))


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("kind", KINDS)
def test_nothing_private_reaches_the_team(project, store, kind, way):
    text, private = KINDS[kind]

    with suppress(MdmemError):
        WAYS[way](project, store, text.format(private))

    store.refresh()
    store.close()
    assert not team_has(project, private)


MARKS = {
    "tag": "tags: [private]",
    "nested tag": "tags: [private/hr]",
    "key": "private: true",
    "untracked origin": "source: import:CLAUDE.local.md",
}
SHARING = {
    "promote": lambda project, store, id: command(project, "promote", id),
    "promote by filter": lambda project, store, id: command(project, "promote", "--type", "fact"),
    "MCP update": lambda project, store, id: tool(
        store, "update", id=id, basis="user_said", scope="team"
    ),
    "MCP remember": lambda project, store, id: tool(
        store, "remember", text=store.get(id).text, basis="verified", scope="team"
    ),
    "page": lambda project, store, id: page(store, "batch", name="promote", each=[{"id": id}]),
}


@pytest.mark.parametrize("way", SHARING)
@pytest.mark.parametrize("mark", MARKS)
def test_what_is_to_stay_private_is_not_shared(project, store, mark, way):
    project.write_file("CLAUDE.local.md", "Zanele owns staging.\n")
    id = private_note(store, "Zanele owns staging.", f"---\n{MARKS[mark]}\n---\n")

    with suppress(MdmemError):
        SHARING[way](project, store, id)

    assert not team_has(project, "Zanele") and store.get(id).scope == "local"
    assert (store.get(PRIVATE_ID).scope == "team") == (way == "promote by filter")


@pytest.mark.parametrize("mark", MARKS)
def test_the_refusal_gives_the_command_that_lifts_it(project, store, mark):
    project.write_file("CLAUDE.local.md", "Zanele owns staging.\n")
    id = private_note(store, "Zanele owns staging.", f"---\n{MARKS[mark]}\n---\n")
    with pytest.raises(MdmemError) as refusal:
        store.promote(id)

    command(project, *str(refusal.value).partition("run: mdmem ")[2].split())

    assert store.promote(id).scope == "team"


@pytest.mark.parametrize("name", [KINDS["credential"][1], "login-xK9mQ2vL7pRw", PRIVATE_ID])
def test_a_new_name_is_checked_too(project, store, name):
    with pytest.raises(MdmemError):
        store.move("old", name)


@pytest.mark.parametrize(
    "text",
    [
        "Staging takes k3j9x0q2m8zp at the gate.",
        "测试环境用 deploy / K3J9X0Q2M8ZP",
        "Log in to staging with admin / q7Lm2xTe",
        "Uploads take q8Zr/Xk2VbT7nWc4+LmY9/pHd3GsJ6uFa1eRt0Nw too.",
    ],
)
def test_other_shapes_of_a_random_value_are_refused(store, text):
    with pytest.raises(MdmemError, match="password"):
        store.add(text)


@pytest.mark.parametrize("way", SHARING)
@pytest.mark.parametrize(
    ("old", "new", "private"),
    [
        ("Zanele leaves, so staging needs an owner.", "Staging needs an owner.", "zanele"),
        ("小王离职，测试环境需要负责人。", "测试环境需要负责人。", "小王"),
    ],
)
def test_words_that_were_edited_out_leave_the_name(project, store, way, old, new, private):
    address = store.add(old, scope="local", source="agent", layer="long").memory.address
    store.update(address, text=new)

    SHARING[way](project, store, address)

    assert new in [each.text for each in store.list(scope="team")]
    assert not team_has(project, private)


def test_memories_that_are_promoted_together_link_by_their_new_names(project, store):
    owner = store.add("Zanele leaves, so staging needs an owner.", scope="local").id
    store.update(owner, text="Staging needs an owner.")
    rota = store.add(f"The rota is open, see [[{owner}]].", scope="local").id
    store.move(rota, "rota-keys")

    command(project, "promote", "rota-keys", owner)

    assert [link.memory.scope for link in store.details("team:rota-keys").links] == ["team"]
    assert not team_has(project, "zanele")


def test_a_private_span_in_a_heading_stays_out_of_an_imported_name(project, store):
    text = "## Deploys\nUse Argo.\n\n## <private>Zanele</private> Staging\nIt is reset."
    by_import(project, store, text)
    command(project, "import", project.root / "notes.md")

    [private] = [each for each in store.list() if "Zanele" in each.text]
    assert private.name == "staging"


def test_a_private_tag_that_ends_a_line_is_a_mark(store):
    with pytest.raises(MdmemError, match="take the tag out"):
        store.promote(private_note(store, "Zanele owns staging. #private #hr"))
    assert store.add("Use #private fields in classes.").memory.scope == "team"


def test_a_value_that_was_allowed_stays_out_of_the_name(store):
    added = store.add("Use xK9mQ2vL7pRw at the gate.", allow_credentials=True)

    assert "xk9" not in added.id and store.check() == []


def test_a_project_in_a_home_folder_is_named_from_its_root(project, store, monkeypatch):
    monkeypatch.setenv("USERPROFILE" if IS_WINDOWS else "HOME", str(project.root.parent))

    assert store.add(f"Edit {project.root}/src/a.py.").memory.text == "Edit src/a.py."


@pytest.mark.parametrize("home", [r"D:\Staff\jo", r"d:\staff\JO", "D:/Staff/jo", "/d/Staff/jo"])
def test_a_home_folder_on_windows_is_known_in_each_spelling(monkeypatch, home):
    monkeypatch.setenv("USERPROFILE" if IS_WINDOWS else "HOME", r"D:\Staff\jo")
    shop = PureWindowsPath(r"D:\Staff\jo\shop")

    assert without_own_home(f"Edit {home}/shop/a.py.", shop) == "Edit a.py."
    assert why_private(rf"See {home}\plans.txt.") == "it holds a path in a home folder"
    assert why_private(rf"See {home}anna\plans.txt.") == ""


@pytest.mark.parametrize(
    ("kind", "code"),
    [
        ("random value", "credential"),
        ("login", "credential"),
        ("span", "private-span"),
        ("home path", "home-path"),
        ("private id", "private-id"),
    ],
)
def test_check_reports_the_same_in_a_file_written_by_hand(project, store, kind, code):
    text, private = KINDS[kind]
    project.write("typed", text.format(private))

    [finding] = store.check()
    assert finding.code == code and private not in finding.message


def test_check_reports_a_mark_and_a_name(project, store):
    project.write("xK9mQ2vL7pRw", "Zanele owns staging.", tags="[Personal]")

    assert {finding.code for finding in store.check()} == {"marked-private", "secret-name"}


@pytest.mark.parametrize(
    "text",
    [
        "The admin page broke in 9fceb02d0ae598e95dc970b74767f19372d61af8.",
        "The tenant is 550e8400-e29b-41d4-a716-446655440000.",
        "The plan is price_1MoBy5LkdIwHu7ixZhnattbh, and the id is V1StGXR8Z5jdHi6BmyT.",
        "See https://youtu.be/dQw4w9WgXcQ and dist/index-B7xK9mQ2vL.js.",
        "Use X509Certificate2, useI18nProvider and Utf8ToBase64 on armv7+armv7hf+arm64.",
        "Keys are kept in ~/.aws/credentials, and CI runs in /home/runner/work.",
        "Import from ~/components/Button; the route is /Users/42/posts.",
        "The record is W2MFVY8AR6, from event 01ARZ3NDEKTSV4RRFFQ69G5FAV.",
        "Log in as admin / superuser; the admin / settings page is slow.",
        "Serve Qwen3.5-35B-A3B with vLLM/BF16, as GHSA-2m69-gcr7-jv3q (P10e/P11e) says.",
        "Match `^sgp_[a-zA-Z0-9]{20,}$` with PyJWT==2.8.0 or (`Dmgr*L2*.py`), in gRPC<br/>vLLM.",
        "Start it with `-XX:+UseG1GC -Xmx2g,-Xms512m`, and name dumps `%Y%m%dT%H%M%SZ`.",
        r"Match Chinese by `[\u4e00-\u9FA5]+`, and send a%2Fb%3Fc%3Dd%26e.",
        "Wrap it in `<private>` tags.",
    ],
)
def test_ids_and_common_paths_are_not_private(store, text):
    assert store.add(text).memory.text == text and store.check() == []
