"""What users stored in format 1 must open whole in every later version. Never edit that data."""

import json
import os
import shutil

import pytest

from tests.support import DATA

FROZEN = DATA / "format-1"
EXPECTED = json.loads((FROZEN / "expected.json").read_bytes())


@pytest.fixture(autouse=True)
def thawed(project, monkeypatch):
    shutil.copytree(FROZEN / "team", project.folder, dirs_exist_ok=True)
    shutil.copytree(FROZEN / "private", project.root / ".git" / "mdmem")
    shutil.copytree(FROZEN / "user", os.environ["MDMEM_HOME"])
    monkeypatch.setenv("MDMEM_NOW", "2026-12-25T12:00:00+00:00")


def assert_whole(store, expected):
    found = store.details(f"{expected['scope']}:{expected['id']}").to_json()
    assert {key: found[key] for key in expected} == expected


def test_every_memory_opens_with_its_keys_and_use(store):
    assert len(store.list(all=True)) == len(EXPECTED["memories"])
    for expected in EXPECTED["memories"]:
        assert_whole(store, expected)
    assert store.warnings() == []
    assert (store.settings.cleanup_short_days, store.settings.capture_mode) == (30, "private")


def test_the_trash_restores(store):
    assert len(store.forgotten()) == len(EXPECTED["trash"])
    for expected in EXPECTED["trash"]:
        store.restore(expected["id"])
        assert_whole(store, expected)


def test_the_ledger_still_knows_when_each_file_was_first_seen(store):
    assert [each.memory.id for each in store.gc()] == EXPECTED["lapsed"]
