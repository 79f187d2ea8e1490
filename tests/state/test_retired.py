"""A memory that says it no longer holds is not given as current."""

import pytest

from mdmem.files.parsing import parse_memory

TITLE = "# 7. Queue jobs in Redis\n\n"
REST = "\n\n## Context\n\nJobs need a queue.\n"

RETIRED = [
    ("---\nstatus: deprecated\n---\nUse Redis.", "deprecated"),
    ("---\nStatus: Archived.\n---\nUse Redis.", "archived"),
    ('---\nstatus: "superseded by ADR-0123"\n---\nUse Redis.', "superseded"),
    ("---\ntype: todo\nstatus: rejected\n---\nUse Redis.", "rejected"),
    ("---\nstatus: 已废弃\n---\n用 Redis。", "deprecated"),
    ("---\narchived: true\n---\nUse Redis.", "archived"),
    ("---\nDeprecated: yes\n---\nUse Redis.", "deprecated"),
    ("---\nname: q\nmetadata:\n  status: superseded\n---\nUse Redis.", "superseded"),
    ("---\nname: q\nmetadata:\n  archived: true\n---\nUse Redis.", "archived"),
    ("Use Redis.\n\nStatus: obsolete", "deprecated"),
    ("Queue\n=====\n\nStatus\n------\n\nRejected\n\nContext\n-------\n\nJobs.", "rejected"),
    (f"## ADR-7: Queue\n\n**Status:** Superseded by ADR-12{REST}", "superseded"),
    ("# Queue\n\n# Status\n\nDeprecated\n\n# Context\n\nJobs.", "deprecated"),
    *(
        (TITLE + status + REST, word)
        for word, statuses in {
            "superseded": [
                "Date: 2024-01-01\n\n## Status\n\nSuperseded by [12. Use SQS](0012-use-sqs.md)",
                "## Status\n\nAccepted\n\nSuperceded by [12. Use SQS](0012-use-sqs.md)",
                "## Status\n\n~~Accepted~~\n\nSuperseded",
                "## Status: Superseded",
                "## Status\n\nThis ADR has been superseded by ADR-12.",
                "> **Superseded** by [ADR-12](12.md).\n\n## Status\n\nAccepted",
                "> [!WARNING]\n> This decision is superseded by [ADR-12](12.md).",
                "**Status** — Superseded by ADR-12",
                "状态：已替换",
                "- status: accepted\n- superseded by: [0012 Use SQS](0012-use-sqs.md)",
                "##\u00a0Status\n\nSuperseded\u00a0by\u00a0ADR-12",
                "## Status\n\n2024-05-01 superseded by ADR-12",
                "## Status\n\n- [ ] Accepted\n- [x] Superseded",
                "* Status: superseded by [ADR-0012](0012.md)\n* Deciders: all",
                "- **Status**: **Superseded by ADR 0012** (2024-05-01)",
                "**Status:** ~~Accepted~~ — **superseded by\n[ADR-12](12.md)**",
                "Status: Accepted, later superseded by ADR-12",
                "**Date:** 2024-01-01 · **Status:** superseded by ADR-12 · **By:** all",
                "| | |\n|---|---|\n| Date | 2024 |\n| **Status** | Superseded |",
                "## Metadata\n\n| Field | Value |\n|---|---|\n| Status | Replaced by ADR-12 |",
                "| Date | Status |\n|---|---|\n| 2024 | Superseded |",
                "- 状态：已被 ADR 0010 和 ADR 0012 取代（2024-05-01）",
                "## 状态\n\n已被 [ADR-12](0012.md) 替代",
            ],
            "deprecated": [
                "**Status:** ⚠️ Deprecated (2024-05-01)",
                "Status: Outdated",
                "状态：已失效",
                "__Status__: `deprecated`",
                "**Status:**\nDeprecated",
                "> **⚠️ 文档状态**：已废弃（迁移完成）",
            ],
            "rejected": ["- status: rejected", "状态：已否决。"],
        }.items()
        for status in statuses
    ),
]

LIVE = [
    "---\nstatus: accepted\narchived: false\ndeprecated: [old_api]\n---\nUse Redis.",
    "---\nstatus: partially superseded by ADR-12\n---\nUse Redis.",
    "The v1 API is deprecated, and its status page is archived.",
    "Status: rejected means that the card was declined.",
    "A declined card comes back as:\n\nStatus: rejected",
    "The webhook sends\nstatus: rejected\nfor a declined card.",
    "Set this:\n\n```\nStatus: Deprecated\n```",
    "## v1\n\nStatus: deprecated\n\n## v2\n\nUse this one.",
    "# v1\n\nStatus: deprecated\n\n# v2\n\nStatus: current",
    "# APIs\n\n- v1\n- Status: deprecated\n- v2\n- Status: current",
    "# Log\n\n## D-1\n\n### Status\n\nSuperseded\n\n## D-2\n\nUse SQS.",
    "# Log\n\n## D-1\n\n- **状态**：已废弃\n\n## D-2\n\n用 SQS。",
    *(
        TITLE + status + REST
        for status in (
            "## Status\n\nAccepted\n\nSupersedes [3. Use cron](0003-use-cron.md)",
            "## Status\n\nAccepted. Cron was rejected.",
            "## Status\n\nPartly superseded",
            "> Partially superseded by [ADR-12](12.md).",
            "> Superseded by [ADR-12](12.md) in part.",
            "The cron job was\nsuperseded by [this queue](queue.md).",
            "- status: accepted\n- superseded by: -",
            "| Status | Accepted |\n| Superseded by | N/A |",
            "- superseded by: ADR-12, in part",
            "## Status\n\nProposed | Accepted | Deprecated | Superseded by ADR-XXX",
            "## Status\n\n- [x] Accepted\n- [ ] Superseded",
            "**Status:** Superseded in part by ADR-12",
            "**Status:** Superseded (partially) by ADR-12",
            "**Status:** ~~Rejected~~ Accepted",
            "**Status:** Deprecated APIs are being removed",
            "**Status:** Accepted\n\n## Options\n\n### Cron\n\n**Status:** Rejected",
            "| Status | Superseded by |\n|---|---|\n| Accepted | - |",
            "| Name | Status |\n|---|---|\n| v1 | Deprecated |\n| v2 | Current |",
            "- 状态：已被 ADR 0017 补充",
            "- 状态：部分被 ADR 0017 取代",
            "- 状态：已接受（取代 ADR 0003）",
            "- 状态：已取代 ADR 0003",
        )
    ),
]


def parsed(content):
    return parse_memory(content.encode(), id="queue", scope="team", folder="")


@pytest.mark.parametrize(("content", "word"), RETIRED)
def test_a_status_retires_the_note(content, word):
    assert (parsed(content).retirement, parsed(content).problems) == (word, [])


@pytest.mark.parametrize("content", LIVE)
def test_a_mention_or_the_status_of_a_part_does_not(content):
    assert parsed(content).retirement == ""


def test_a_retired_memory_is_left_out_wherever_an_expired_one_is(project):
    project.write("header", "Queue jobs in Redis.", status="deprecated", pinned=True)
    project.write("record", f"{TITLE}## Status\n\nSuperseded by ADR-0012{REST}", paths="gone/**")
    project.write("live", "Queue jobs in SQS.", pinned=True)
    store = project.open()

    assert [hit.id for hit in store.search("queue jobs")] == ["live"]
    assert [memory.id for memory in store.list()] == ["live"]
    assert len(store.list(all=True)) == len(store.search("queue jobs", all=True)) == 3
    assert "Redis" not in store.context().text + store.context("queue jobs in redis").text
    assert store.review() == []
    stats = store.stats()
    assert [stats[key] for key in ("live", "superseded", "archived")] == [1, 1, 1]
    assert "marked as deprecated" in project.run("show", "header").stdout
    assert project.json("gc") == []  # a status deletes nothing
    project.run("export", "--block", "AGENTS.md")
    assert "Redis" not in (project.root / "AGENTS.md").read_text()


@pytest.fixture
def forked(project):
    """As after a merge in which one side's mark was kept."""
    project.write("old", "Jobs go to Redis.", superseded_by="sqs", created="2024-01-01")
    project.write("sqs", "Background work runs on SQS.", supersedes="old", created="2024-02-01")
    project.write("table", "We poll a Postgres table.", supersedes="old", created="2024-03-01")
    return project


def test_two_successors_of_one_memory_conflict(forked):
    assert "both supersede old" in forked.run("check", "--strict", status=1).stdout
    assert "table also replaces old" in forked.open().context("background work on SQS").text


@pytest.mark.parametrize("choice", ["command", "dismiss"])
def test_either_choice_of_review_settles_a_fork(forked, choice):
    (item,) = forked.open().review()
    assert (item.kind, item.memory.id, item.other.id) == ("conflict", "sqs", "table")
    forked.run(*getattr(item, choice).split()[1:])
    assert forked.open().review() == []


def test_a_fork_stays_one_when_a_side_is_superseded_again(forked):
    forked.write("kafka", "Events flow through Kafka.", supersedes="sqs", created="2024-04-01")
    (item,) = forked.open().review()
    assert {item.memory.id, item.other.id} == {"table", "kafka"}


def test_a_summary_that_quotes_a_status_stays_live():
    assert parsed("---\ntype: summary\n---\n**Status:** Rejected").retirement == ""


def test_a_second_header_still_retires_its_memory():
    memory = parsed("---\ntitle: Queue\n---\n---\nstatus: archived\n---\nUse Redis.")
    assert (memory.retirement, memory.problems[0].code) == ("archived", "misplaced-key")


def test_an_expiry_that_cannot_be_read_is_pointed_out_to_the_agent(project):
    project.write("freeze", "Merges are frozen.", expires="03/04/2026", pinned=True)
    assert "its expiry date cannot be read" in project.open().context().text


@pytest.mark.parametrize("way", ["add", "set"])
def test_a_teammates_rename_revives_nothing_that_you_superseded(project, store, way):
    path = project.write("jobs", "Jobs are queued in Redis.")
    replaced = ["jobs"] if way == "add" else []
    own = store.add("Jobs are queued in SQS.", scope="local", supersedes=replaced).id
    if way == "set":
        store.set(own, supersedes=["team:jobs"])

    path.rename(path.with_name("queue.md"))

    assert [each.id for each in store.list()] == [own]
    assert "broken-link" not in [item.kind for item in store.review()]
    assert (store.promote(own).supersedes, store.get(own).extra) == (["queue"], {})
