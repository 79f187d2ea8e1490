"""The small project that the live hosts work in, and that their recorded payloads replay on."""

import re

# By id: the text, and the header.
MEMORIES = {
    "releases": ("Releases are cut on Tuesdays.", {"pinned": "true"}),
    "flaky": ("Quarantine the flaky upload check.", {"type": "todo"}),
    "vitest": ("Unit tests run on Vitest, not Jest.", {}),
    "refunds": ("退款接口必须带幂等键。", {}),
    "sessions": ("Sessions are signed with rotating keys.", {"paths": "[src/auth/]"}),
    "cents": ("Money in src/billing/invoice.py is counted in whole cents.", {}),
    "seeding": ("`sh seed.sh` wipes the local database first.", {}),
    "tunnel": ("`ECONNREFUSED 127.0.0.1:5433` means that the SSH tunnel is down.", {}),
    "push": ("Never push without permission.", {"type": "feedback"}),
    "schema": ("表结构只能追加，不能修改。", {"type": "convention", "paths": "[db/]"}),
}
RELATED = "which test runner do the unit tests use, Vitest or Jest?"
RELATED_IN_CHINESE = "退款接口的幂等键怎么传？"
CHATTER = "yes go ahead, thanks"
RULE = "Remember for the team: invoices are numbered per tenant."
CORRECTION = "No, don't edit the changelog by hand, we have a script for that."
NOTICE = "Saved for the team"
HINT = "should hold later"
PAUSE = "This is a pause"
_CONTENTS = re.compile(r"## Contents.*?(?=## (?!Contents)|/mdmem-memories)", re.DOTALL)


def stock(project):
    for id, (text, header) in MEMORIES.items():
        project.write(id, text, **header)
    project.write_file("src/auth/keys.py", "KEYS = []\n")
    project.write_file("src/billing/invoice.py", "TOTAL = 0\n")
    project.write_file("seed.sh", "echo seeded\n")
    project.write_file("sync.sh", "echo 'Error: connect ECONNREFUSED 127.0.0.1:5433' >&2\nexit 1\n")
    project.commit()


def counts(text):
    """How often each memory is in the text, outside the contents."""
    text = _CONTENTS.sub("", text)
    return {id: text.count(f"[{id}]") for id in MEMORIES if f"[{id}]" in text}


def listed(text):
    """The memories in the contents."""
    return {id for id in MEMORIES if f"[{id}]" in "".join(_CONTENTS.findall(text))}


def delivered(output):
    """What a hook's output holds: memories, a notice of a save, a hint, a hold."""
    return [*counts(output), *(each for each in (NOTICE, HINT, PAUSE) if each in output)]
