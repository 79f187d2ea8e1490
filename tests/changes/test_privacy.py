import pytest

from mdmem import InvalidInputError, Step
from tests.support import Project


@pytest.fixture
def secret(project, store):
    project.write("rule", "Deploys are manual.")
    return store.add("Dana is leaving in March.", scope="local").id


def published(project):
    return "".join(path.read_text() for path in project.folder.rglob("*.md"))


def overwritten(store, new):
    store.overwrite("rule", store.read_file("rule"), new.encode())


@pytest.mark.parametrize(
    "write",
    [
        lambda store, id: store.set("rule", supersedes=id),
        lambda store, id: store.set("rule", superseded_by=f"local:{id}"),
        lambda store, id: store.set("rule", distinct_from=[id]),
        lambda store, id: store.update("rule", keys={"distinct_from+": [id]}),
        lambda store, id: store.update("rule", text=f"See [[{id}]]."),
        lambda store, id: store.add(f"See [[{id}|this]]."),
        lambda store, id: store.update("rule", text=f"详见{id}。"),
        lambda store, id: store.set("rule", related=id),
        lambda store, id: store.add("Other words.", distinct_from=id),
        lambda store, id: store.add(f"See [[local:{id}]].", replace="rule"),
        lambda store, id: overwritten(store, f"---\nsupersedes: [{id}]\n---\nText."),
        lambda store, id: store.promote(store.add(f"See [[{id}]].", scope="local").id),
    ],
)
def test_no_write_puts_a_private_id_in_a_team_file(project, store, secret, write):
    with pytest.raises(InvalidInputError, match="private"):
        write(store, secret)

    assert published(project) == "Deploys are manual.\n"


def test_promote_leaves_private_ids_behind_and_says_so(project, store, secret):
    note = store.add("Ask before a deploy.", scope="local", distinct_from=[secret, "rule"])

    (result,) = store.apply([Step("promote", note.memory)])

    assert secret not in published(project)
    assert result.memory.extra["distinct_from"] == ["rule"]
    assert "distinct_from" in result.notes[0]


def test_notes_that_link_to_each_other_can_be_promoted_together(store, secret):
    note = store.add(f"See [[{secret}]].", scope="local")

    store.apply([Step("promote", note.memory), Step("promote", store.get(secret))])

    assert store.details(note.id).links[0].memory.address == f"team:{secret}"


def test_a_memory_that_a_private_one_retired_is_not_shared_as_true(store, secret):
    store.add("Dana is staying.", supersedes=secret)

    with pytest.raises(InvalidInputError, match="Share its successor"):
        store.promote(secret)


def test_one_private_predecessor_keeps_the_successor_private(store, secret):
    assert store.add("A robot deploys.", supersedes=["rule", secret]).memory.scope == "local"


@pytest.fixture
def elsewhere(tmp_path):
    with Project.create(tmp_path / "other").open() as other:
        yield other


@pytest.mark.parametrize(
    "retire",
    [
        lambda store, old: store.add("Indent with tabs.", scope="team", supersedes=old),
        lambda store, old: store.add("Indent with tabs.", scope="local", supersedes=old),
        lambda store, old: store.supersede(old, store.add("Indent with tabs.").id),
        lambda store, old: store.set(old, superseded_by=store.add("Indent with tabs.").id),
    ],
)
def test_a_project_overrides_a_user_memory_for_itself_alone(project, store, elsewhere, retire):
    mine = store.add("Four spaces, always.", scope="user")
    before = mine.path.read_bytes()

    retire(store, mine.id)

    assert [hit.memory.text for hit in store.search("four spaces")] == ["Indent with tabs."]
    assert [each.text for each in store.details(mine.id).successors] == ["Indent with tabs."]
    assert [memory.id for memory in elsewhere.list()] == [mine.id]
    assert (store.review(["broken-link"]), store.check(), elsewhere.review()) == ([], [], [])
    assert mine.path.read_bytes() == before and mine.id not in published(project)


def test_a_user_memory_overrides_a_team_one_without_a_broken_link_elsewhere(
    store, elsewhere, secret
):
    store.add("A robot deploys.", scope="user", supersedes="rule")

    assert not store.is_live(store.get("rule"))
    assert elsewhere.review() == []


def test_an_override_whose_successor_is_gone_is_ended_by_review(store):
    mine = store.add("Four spaces, always.", scope="user")
    store.forget(store.add("Indent with tabs.", scope="team", supersedes=mine.id).id)

    store.apply(store.review()[0].remedy)

    assert [memory.id for memory in store.list(all=True)] == [mine.id]


def test_settling_a_duplicate_of_the_same_name_leaves_the_user_memory(project, store, elsewhere):
    mine = store.add("Unit tests run on Vitest.", scope="user")
    project.write(mine.id, "Unit tests run on Vitest.")

    store.apply(store.review()[0].remedy)

    assert [memory.scope for memory in store.list()] == ["team"]
    assert (len(elsewhere.list()), store.review()) == (1, [])


def test_one_project_cannot_tell_that_a_user_memory_is_unused(store):
    store.fixed_time = "2026-01-01"
    store.add("Answer briefly.", scope="user", layer="short")
    store.fixed_time = "2027-01-01"

    assert (store.gc(), store.review()) == ([], [])


@pytest.mark.parametrize("action", ["set", "confirm", "promote", "forget"])
def test_a_shared_memory_is_never_changed(project, action):
    path = project.write("root-rule", "Deploys are manual.", source="agent")
    package = Project.create(project.root / "api", git=False)

    with package.open() as store:
        with pytest.raises(InvalidInputError, match="read-only"):
            store.apply([Step(action, store.get("root-rule"), {"pinned": True})])
        assert (store.review(), store.check(), store.list()) == ([], [], [])
    assert path.read_text() == "---\nsource: agent\n---\n\nDeploys are manual.\n"


@pytest.mark.parametrize(
    "text", ["The demo password is Hunter2swordfish9", "演示环境的密码是Hunter2swordfish9"]
)
@pytest.mark.parametrize("scope", ["team", "local"])
def test_an_allowed_credential_passes_check_and_is_not_in_the_name(store, text, scope):
    added = store.add(text, scope=scope, allow_credentials=True)
    if scope == "local":
        store.promote(added.id, allow_credentials=True)

    assert "hunter" not in added.id and "sword" not in added.id
    assert (store.check(), store.review()) == ([], [])


def test_so_does_one_that_an_update_brings_and_only_then_is_the_file_marked(store, secret):
    assert store.update("rule", text="No secret.", allow_credentials=True).extra == {}

    store.update("rule", text="The password is Hunter2swordfish9", allow_credentials=True)

    assert store.check() == []


def test_editing_a_user_file_cannot_retire_it_for_the_other_projects(store, secret):
    mine = store.add("Four spaces, always.", scope="user")

    with pytest.raises(InvalidInputError, match="only this one has rule"):
        store.overwrite(mine.id, mine.path.read_bytes(), b"---\nsuperseded_by: rule\n---\nText.")


def test_a_private_successor_retires_the_namesake_that_was_meant(project, store, secret):
    project.write(secret, "The team's own words.")

    store.add("Something else.", scope="local", supersedes=f"team:{secret}")

    assert [store.is_live(store.get(f"{scope}:{secret}")) for scope in ("team", "local")] == [
        False,
        True,
    ]


def test_a_name_that_is_also_a_word_is_private_only_as_a_link(store):
    store.move(store.add("Mine.", scope="local").id, "fast-path")
    index = store.add("- [Speed](fast-path.md)", scope="local")

    assert store.add("Keep the fast-path free of locks.").memory.scope == "team"
    with pytest.raises(InvalidInputError, match="private memory fast-path"):
        store.promote(index.id)


def test_mending_a_link_does_not_vouch_for_a_credential_beside_it(project, store):
    project.write("m", "See [[gone]]. The password is Hunter2swordfish9")

    store.apply(store.review(["dead-link"])[0].dismissal)

    assert [finding.code for finding in store.check()] == ["credential"]


def test_a_link_in_a_header_cannot_name_a_private_memory(project, store):
    project.write("rule", "Deploys are manual.")
    store.move(store.add("Dana is leaving.", scope="local").id, "dana")

    with pytest.raises(InvalidInputError, match="private memory dana"):
        store.set("rule", description="Until [[dana]] goes")

    assert "dana" not in published(project)


@pytest.mark.parametrize(
    "mark", ["private: true", "Private: Yes", "private: 是", "metadata:\n  private: true"]
)
def test_the_key_private_counts_however_it_is_typed(project, store, mark):
    path = store.add("The offsite is in Porto.", scope="local").path
    path.write_text(f"---\n{mark}\n---\n\nThe offsite is in Porto.\n", encoding="utf-8")

    with pytest.raises(InvalidInputError, match=r"marked private.*mdmem (set|edit)"):
        store.promote(path.stem)

    assert store.list(scope="team") == []
