"""These use the real model, which is downloaded once into pytest's cache."""

import importlib.util
import json
import os
from pathlib import Path

import pytest

from mdmem.files.settings import Settings
from mdmem.search.embeddings import Model
from tests.hook.chat import Chat
from tests.support import require, wait_until

PARAPHRASE = "which animal is forbidden at work?"


@pytest.fixture(autouse=True)
def memories(project):
    project.write("dogs", "Puppies may not come to the office.")
    project.write("cents", "Prices are integers in cents.")
    project.write("refund", "退款原路退回")


@pytest.fixture(scope="module")
def model(request):
    require(importlib.util.find_spec("fastembed"), "fastembed is not installed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FASTEMBED_CACHE_PATH", str(request.config.cache.mkdir("models")))
        patch.setenv("HF_HOME", str(request.config.cache.mkdir("hub")))
        model = Model(Settings().semantic_model, None)
        model.load()
        require(not model.notices, "".join(model.notices))
        yield


def users_settings(content):
    home = Path(os.environ["MDMEM_HOME"])
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text(f"[semantic]\n{content}\n")


def test_embeddings_find_a_paraphrase_and_follow_edits(project, store, model):
    assert store.search(PARAPHRASE) == []
    assert store.search(PARAPHRASE, semantic=True)[0].id == "dogs"

    project.write("dogs", "Invoices are sent monthly.")
    project.write("cats", "Kittens are banned from the building.")

    assert [hit.id for hit in store.search(PARAPHRASE, semantic=True)] == ["cats"]


def test_an_english_model_leaves_chinese_queries_to_the_keywords(store, model):
    assert store.search("怎么退款", semantic=True) == store.search("怎么退款")


def test_the_watcher_gives_the_same_answer_from_the_users_setting(project, model):
    users_settings("enabled = true")
    alone = project.json("search", PARAPHRASE)
    project.run("watch", "start")
    wait_until(lambda: not project.json("watch", "status")["loading"])

    assert project.json("search", PARAPHRASE) == alone
    assert alone[0]["id"] == "dogs"
    assert project.json("watch", "status")["requests"] == 1
    assert project.found(PARAPHRASE, "--no-semantic") == []


def test_context_uses_embeddings_but_not_for_chatter(store, model):
    assert store.context(PARAPHRASE).text == ""
    assert "Puppies" in store.context(PARAPHRASE, semantic=True).text
    assert store.context("yes, go ahead", semantic=True).text == ""


def test_a_hook_goes_by_keyword_until_the_model_is_ready(project, store, model):
    users_settings("enabled = true")
    for number in range(5):
        project.write(f"m{number}", f"Shelf {number} holds screws.")

    assert "Puppies" not in Chat(project, session="early").say(PARAPHRASE).context
    assert not list(project.folder.glob(".state/vectors-*"))
    assert not Chat(project, session="open store", store=store).say(PARAPHRASE)

    wait_until(lambda: not store.prepare_embeddings())

    assert "Puppies" in Chat(project, session="late", store=store).say(PARAPHRASE).context


def test_the_watcher_holds_the_model_for_hooks(project, model):
    users_settings("enabled = true")
    project.run("watch", "start")
    wait_until(lambda: not project.json("watch", "status")["loading"])

    event = {"hook_event_name": "UserPromptSubmit", "cwd": str(project.root), "prompt": PARAPHRASE}
    # On a busy machine a hook gives up on the watcher, and goes by keyword.
    payloads = (json.dumps(event | {"session_id": f"s{number}"}) for number in range(5))
    outputs = (project.run("hook", "--host", "claude", input=each).stdout for each in payloads)

    assert any("Puppies" in output for output in outputs)


def test_each_model_has_its_own_vectors_made_with_progress(project, model):
    for number in range(70):
        project.write(f"m{number}", f"Shelf {number} holds screws.")

    def embedded_with(name):
        users_settings(f'enabled = true\nmodel = "{name}"')
        steps = []
        with project.open(progress=lambda *step: steps.append(step)) as store:
            assert store.search(PARAPHRASE)[0].id == "dogs"
        return steps[-1:]

    assert embedded_with("all-MiniLM-L6-v2") == [("Embedding", 73, 73)]
    assert embedded_with("Xenova/all-MiniLM-L6-v2") == [("Embedding", 73, 73)]
    assert embedded_with("all-MiniLM-L6-v2") == []


def test_a_missing_model_is_named_once_and_keywords_still_work(project, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    users_settings('enabled = true\nmodel = "nobody/no-such-model"')

    done = project.run("search", "cents")

    assert "Prices" in done.stdout
    assert done.stderr.count("Searching by keyword only") == 1


def test_a_repository_cannot_turn_embeddings_on(project):
    project.write_file(".memory/config.toml", "[semantic]\nenabled = true\n")

    done = project.run("search", PARAPHRASE)

    assert done.stdout == ""
    assert "semantic.enabled is ignored in a repository" in done.stderr
