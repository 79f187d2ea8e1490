import pytest

from mdmem import FileChangedError, InvalidInputError, UnknownIdError


@pytest.fixture
def deploys(project):
    project.write("deploy", "Deploy on Tuesdays.")
    return project.write("deploy-prod", "Production needs a second reviewer.")


@pytest.mark.parametrize("typed", ["deploy", "team:deploy", "deploy.md"])
@pytest.mark.parametrize(
    "change",
    [
        lambda store, id: store.forget(id),
        lambda store, id: store.update(id, text="Overwritten."),
        lambda store, id: store.add("Overwritten.", replace=id),
        lambda store, id: store.add("A successor.", supersedes=[id]),
        lambda store, id: store.get(id),
    ],
)
def test_a_forgotten_id_is_no_prefix_of_another(store, deploys, change, typed):
    before = deploys.read_bytes()
    store.forget("deploy")

    with pytest.raises(UnknownIdError, match="in the trash"):
        change(store, typed)

    assert deploys.read_bytes() == before
    assert store.get("deploy-").id == "deploy-prod"


def test_nor_is_the_id_of_a_file_that_was_renamed_or_deleted(project, store, deploys):
    store.move("deploy", "ship")
    with pytest.raises(UnknownIdError, match="renamed or deleted"):
        store.forget("deploy")

    project.write("shipping", "By sea.")
    (project.folder / "ship.md").unlink()
    with pytest.raises(UnknownIdError, match="renamed or deleted"):
        store.forget("team:ship")


def test_restoring_twice_does_not_bring_back_another(store, deploys):
    store.forget("deploy")
    store.forget("deploy-prod")
    store.restore("deploy")

    with pytest.raises(UnknownIdError, match="not in the trash"):
        store.restore("team:deploy")


def test_every_version_is_listed_and_each_can_be_restored(project, store):
    for text in ("First.", "Second.", "Third."):
        project.write("x", text)
        store.forget("x")
    third, second, first = store.trash()

    assert [each.memory.text for each in (third, second, first)] == ["Third.", "Second.", "First."]
    assert first.forgotten_at <= third.forgotten_at
    assert store.restore("x", version=first.version).text == "First."
    assert store.restore("x", free_name=True).id == "x-2"
    assert store.restore("x", new_id="old/x").text == "Second."
    assert store.trash() == []


@pytest.mark.parametrize("new_id", ["../out", "/tmp/out", ".hidden", "a\nb", "README", "a:b"])
def test_a_restored_file_stays_a_memory_of_its_store(project, store, new_id):
    project.write("x", "Text.")
    store.forget("x")

    with pytest.raises(InvalidInputError, match="cannot be an id"):
        store.restore("x", new_id=new_id)
    assert len(store.trash()) == 1


@pytest.mark.parametrize("action", ["confirm", "forget"])
def test_a_text_that_nobody_saw_is_neither_confirmed_nor_forgotten(project, store, action):
    project.write("m", "Seen.", source="agent")
    revision = store.get("m").revision
    unseen = project.write("m", "Unseen.", source="agent").read_bytes()

    with pytest.raises(FileChangedError):
        getattr(store, action)("m", revision=revision)
    assert store.read_file("m") == unseen
