"""Random sequences of changes through Store, MCP and the web routes lose and leak nothing.

Each text and each new name holds a word of its own, by which it is followed from file to file.
"""

import itertools
import os
import re
import shutil
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from mdmem import MdmemError
from mdmem.mcp import arguments, tools
from mdmem.web.app import create_app
from tests.support import Project

SCOPES = ("team", "local", "user")
ROUTES = st.sampled_from(["store", "mcp", "web"])
PICKS = st.integers(0, 50)
WORD = re.compile(r"word\d+x")
SUCCEEDED = Counter()


class Sequences(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        os.environ["MDMEM_HOME"] = str(self.folder / "user")
        self.project = Project.create(self.folder / "project")
        self.store = self.project.open()
        self.client = create_app(self.project.open(), "token").test_client()
        self.words = (f"word{number}x" for number in itertools.count())
        self.texts, self.private, self.tickets = set(), set(), []

    def teardown(self):
        shutil.rmtree(self.folder)

    def pick(self, number):
        memories = sorted(self.store.list(all=True), key=lambda memory: memory.text)
        return memories[number % len(memories)]

    def has_memories(self):
        return bool(self.store.list(all=True))

    def attempt(self, name, route, store, mcp=None, web=None):
        """Whether the change was made. A refusal is fine; any other error fails the test."""
        route = route if {"store": store, "mcp": mcp, "web": web}[route] else "store"
        with suppress(MdmemError):
            if route == "web":
                path, fields = web
                if path in ("promote", "forget", "restore"):
                    path, fields = "batch", {"name": path, "each": [fields]}
                headers = {"Authorization": "Bearer token"}
                reply = self.client.post(f"/api/{path}", json=fields, headers=headers)
                assert reply.status_code < 500, reply.text
                if reply.status_code != 200:
                    return False
                self.tickets += filter(None, [reply.json.get("undo")])
            elif route == "mcp":
                tool, given = mcp
                getattr(tools, tool)(self.store, getattr(arguments, tool.title()).read(given))
            else:
                store()
            SUCCEEDED[name] += 1
            return True
        return False

    @initialize()
    def one_of_each_scope(self):
        for scope in SCOPES:
            self.add("store", scope, None, None)

    @precondition(has_memories)
    @rule(
        route=ROUTES,
        scope=st.sampled_from([None, *SCOPES]),
        old=st.none() | PICKS,
        link=st.none() | PICKS,
    )
    def add(self, route, scope, old, link):
        word = next(self.words)
        text = word if link is None else f"{word}, as in [[{self.pick(link).id}]]"
        outdated = [] if old is None else [self.pick(old)]
        fields = {"text": text, "scope": scope, "supersedes": [each.address for each in outdated]}
        mcp = "remember", fields | {"basis": "user_said"}
        if self.attempt("add", route, lambda: self.store.add(**fields), mcp, ("add", fields)):
            self.texts.add(word)
            if (scope or next((each.scope for each in outdated), "team")) != "team":
                self.private.add(word)

    @precondition(has_memories)
    @rule(
        route=ROUTES,
        one=PICKS,
        other=PICKS,
        key=st.sampled_from(["tags", "supersedes", "superseded_by", "distinct_from"]),
    )
    def set(self, route, one, other, key):
        address, keys = (
            self.pick(one).address,
            {key: ["ops" if key == "tags" else self.pick(other).id]},
        )
        mcp = ("update", {"id": address, "basis": "user_said", **keys}) if key == "tags" else None
        web = "update", {"id": address, "keys": keys}
        self.attempt("set", route, lambda: self.store.set(address, **keys), mcp, web)

    @precondition(has_memories)
    @rule(route=ROUTES, one=PICKS, other=PICKS, merge=st.booleans())
    def supersede(self, route, one, other, merge):
        old, new = self.pick(one).address, self.pick(other).address
        change = self.store.merge if merge else self.store.supersede
        web = "supersede", {"old": old, "new": new, "merge": merge}
        self.attempt("supersede", route, lambda: change(old, new), web=web)

    @precondition(has_memories)
    @rule(route=ROUTES, one=PICKS)
    def promote(self, route, one):
        memory = self.pick(one)
        web = "promote", {"id": memory.address}
        if self.attempt("promote", route, lambda: self.store.promote(memory.address), web=web):
            self.private -= {*WORD.findall(memory.text)[:1], *WORD.findall(memory.id)}

    @precondition(has_memories)
    @rule(one=PICKS, folder=st.sampled_from(["", "ops/"]))
    def move(self, one, folder):
        memory, word = self.pick(one), next(self.words)
        is_moved = self.attempt(
            "move", "store", lambda: self.store.move(memory.address, folder + word)
        )
        if is_moved and memory.scope != "team":
            self.private.add(word)

    @precondition(has_memories)
    @rule(route=ROUTES, one=PICKS)
    def forget(self, route, one):
        call = "forget", {"id": self.pick(one).address}
        self.attempt("forget", route, lambda: self.store.forget(**call[1]), call, call)

    @precondition(lambda self: self.store.trash())
    @rule(route=ROUTES, one=PICKS, free_name=st.booleans())
    def restore(self, route, one, free_name):
        trash = self.store.trash()
        entry = trash[one % len(trash)]
        fields = {"id": entry.memory.address, "version": entry.version, "free_name": free_name}
        self.attempt(
            "restore", route, lambda: self.store.restore(**fields), web=("restore", fields)
        )

    @precondition(lambda self: self.tickets)
    @rule(one=PICKS)
    def undo(self, one):
        self.attempt(
            "undo", "web", None, web=("undo", {"ticket": self.tickets[~(one % len(self.tickets))]})
        )

    @rule(scope=st.sampled_from(["team", "all"]))
    def export(self, scope):
        records = self.store.export([scope])
        kept = self.store.list(all=True, scope="team" if scope == "team" else None)
        assert sorted(record["text"] for record in records) == sorted(each.text for each in kept)
        assert scope == "all" or self.private.isdisjoint(WORD.findall(str(records)))
        SUCCEEDED["export"] += 1

    @invariant()
    def no_text_is_lost(self):
        store = self.project.open()
        memories = [*store.list(all=True), *store.forgotten()]
        assert self.texts <= {word for each in memories for word in WORD.findall(each.text)[:1]}

    @invariant()
    def nothing_private_is_in_the_teams_folder(self):
        for path in self.project.folder.rglob("*"):
            content = path.read_bytes().decode(errors="replace") if path.is_file() else ""
            assert self.private.isdisjoint(WORD.findall(f"{path} {content}")), path


def test_no_sequence_of_changes_loses_a_text_or_shares_a_private_one(monkeypatch):
    monkeypatch.setenv("MDMEM_HOME", os.environ["MDMEM_HOME"])  # restores it afterwards
    examples = settings.default.max_examples // 4

    run_state_machine_as_test(
        Sequences, settings=settings(max_examples=examples, stateful_step_count=25)
    )

    changes = {"add", "set", "supersede", "promote", "move", "forget", "restore", "undo", "export"}
    assert set(SUCCEEDED) == changes
