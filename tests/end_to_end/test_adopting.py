"""The README's path from a CLAUDE.md and 400 agent notes to a pull request."""

import re
import shlex
from pathlib import Path

from mdmem.exchange.inputs import importable
from mdmem.files.project_file import with_block
from tests.exchange.test_inputs import topic
from tests.support import Project

README = Path(__file__).parents[2] / "README.md"
NOTES = 400
CLAUDE = """\
# Shop

## Git

- Never push to main.

## Payments

- Refunds go through the ledger service.
- 发票按月生成。
"""


def readme_commands():
    section = README.read_text(encoding="utf-8").partition("## Adopt what you have")[2]
    script = re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1]
    return [shlex.split(step, comments=True) for step in re.split(r"\n|&&", script.strip())]


def test_the_readme_leads_to_a_pull_request_that_can_be_merged(tmp_path):
    project = Project(tmp_path / "shop")
    project.write_file("CLAUDE.md", CLAUDE)
    for n in range(NOTES):
        text = f"Widget{n} broke on shelf{n} when gear{n} slipped. See [[fix-{(n + 1) % NOTES}]]."
        project.write_file(f".claude/memory/fix-{n}.md", topic(f"fix-{n}", text))
    project.git("init", "-q")
    project.commit()

    for program, *arguments in readme_commands():
        {"git": project.git, "mdmem": project.run}[program](*arguments)

    assert project.status() == ""
    assert not list(project.root.glob(".claude/memory/*"))
    left = (project.root / "CLAUDE.md").read_text(encoding="utf-8")
    assert with_block(left, "instructions", None) == CLAUDE
    with project.open() as store:
        assert store.stats()["total"] == NOTES
        assert (store.get("fix-7").title, store.get("fix-7").links) == ("About fix-7", ["fix-8"])
        assert [hit.id for hit in store.search("refunds ledger")] == ["CLAUDE.md#payments"]
        assert "ledger service" not in store.context("how do refunds reach the ledger?").text
        assert (store.check(), store.review(), importable(store.locations, store.list())) == (
            [],
            [],
            {},
        )
