"""Recall, through the commands that `install` wrote, and on payloads that the real hosts sent."""

import json
import time

import pytest

from mdmem.hook.delivery import claimed_output
from mdmem.hook.payloads import event_in
from mdmem.hook.responding import respond
from mdmem.watch.fault_log import recent_faults
from tests.hook.chat import HOSTS, InstalledChat
from tests.live import shop
from tests.support import DATA

RELATED = "which test runner do the unit tests use, Vitest or Jest?"


@pytest.mark.parametrize("host", HOSTS)
def test_a_memory_is_given_when_it_matters_once_and_again_after_compaction(project, host):
    project.write("vitest", "Unit tests run on Vitest, not Jest.")
    project.write("refunds", "退款接口必须带幂等键。")
    project.write("auth", "Sessions are signed with rotating keys.", paths="[src/auth/]")
    project.write("releases", "Releases are cut on Tuesdays.", pinned="true")
    project.run("install", host)
    project.run("watch", "start")
    project.commit()
    chat = InstalledChat(project, host)

    opening = chat.open()
    if host == "gemini":  # which gets it with the first prompt
        opening = chat.say("hello")
    assert "[releases]" in opening.context
    assert not chat.say("thanks, that looks great!")
    assert "[vitest]" in chat.say(RELATED).context
    assert not chat.say(RELATED)
    assert "[refunds]" in chat.say("退款接口的幂等键怎么传？").context
    assert "[auth]" in chat.edit("src/auth/keys.py").context
    assert not chat.edit("src/auth/keys.py")
    chat.compact()
    assert "[vitest]" in chat.say(RELATED).context
    assert not chat.send("SessionEnd", reason="other")

    assert project.status() == ""
    assert not [fault for fault in recent_faults(str(project.folder)) if "bug" in fault]


@pytest.mark.parametrize("file", sorted(DATA.glob("payloads/*.jsonl")), ids=lambda file: file.stem)
def test_a_recorded_run_is_given_what_the_real_host_was(project, store, monkeypatch, file):
    """`python -m tests.live --record` writes these, from runs that passed."""
    shop.stock(project)
    lines = file.read_text("utf-8").replace("/project", project.root.as_posix()).splitlines()
    calls, given = list(map(json.loads, lines)), []
    for call in calls:
        monkeypatch.setenv("COPILOT_CLI", call["variables"].get("COPILOT_CLI", ""))
        installed_for, output = call["arguments"][2], ""
        if event := event_in(call["payload"], installed_for):
            answer = respond(store, event, time.time() + 60, entry=str(call["arguments"]))
            output = claimed_output(event["host"], call["payload"], answer)
        given.append(shop.delivered(output))

    gave = [call["gave"] for call in calls]
    if any("--user" in call["arguments"] for call in calls):  # two hooks raced for each event
        given, gave = list(filter(None, given)), list(filter(None, gave))
    assert given == gave and any(given)
    assert recent_faults(str(project.folder)) == []
