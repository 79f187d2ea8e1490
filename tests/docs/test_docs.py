import inspect
import re
import shlex
import subprocess
import sys

import pytest

from mdmem import Store
from mdmem.files.keys import KEYS, TYPES
from tests.docs.reference import PAGES
from tests.support import REPOSITORY

README = REPOSITORY / "README.md"
DOCS = REPOSITORY / "docs"


def block(page, language):
    return re.search(f"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)[1]


@pytest.mark.parametrize("name", PAGES)
def test_the_reference_is_current(name):
    written = (DOCS / name).read_text(encoding="utf-8")

    assert written == PAGES[name](), "run: python -m tests.docs.reference"


def test_the_readmes_walk_through_prints_and_writes_what_it_shows(project):
    project.folder.rmdir()
    clock = {"MDMEM_NOW": "2026-12-25T09:00:00"}
    for line in block(README, "console").splitlines():
        if line.startswith("$ mdmem "):
            printed = project.run(*shlex.split(line)[2:], env=clock).stdout
        else:
            assert re.sub(r"-\w{4}\]$", "", line) in printed

    (saved,) = project.folder.glob("unit-tests-*.md")
    assert saved.read_text(encoding="utf-8") == block(README, "markdown")


def test_the_python_example_runs(project):
    script = [sys.executable, "-c", block(DOCS / "python-api.md", "python")]

    done = subprocess.run(script, cwd=project.root, capture_output=True, text=True, check=True)

    assert done.stdout.count("Unit tests run on Vitest") == 2


@pytest.mark.parametrize("page", [README, *sorted(DOCS.glob("*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)

    for file, heading in re.findall(r"\]\((?!https?:)([^)#]+)#?([^)]*)\)", prose):
        assert (page.parent / file).exists()
        if heading:
            content = (page.parent / file).read_text(encoding="utf-8").lower()
            assert f"# {heading.replace('-', ' ')}\n" in content.replace("-", " ")


def test_the_samples_are_sound_and_show_every_key_and_type(project):
    samples = REPOSITORY / "sample_memories"
    for path in samples.rglob("*.md"):
        project.write_file(f".memory/{path.relative_to(samples)}", path.read_bytes())
    content = "".join(path.read_text(encoding="utf-8") for path in samples.rglob("*.md"))

    memories = Store(project.folder).list(all=True)

    assert [memory.id for memory in memories if memory.problems] == []
    assert {memory.type for memory in memories} >= set(TYPES)
    assert [key for key in KEYS if f"\n{key}:" not in content] == []


def test_the_architecture_names_only_files_that_exist():
    named = re.findall(r"`(\w+/\w[\w/]*\.py|\w+/)`", (DOCS / "architecture.md").read_text("utf-8"))

    assert named and [name for name in named if not (REPOSITORY / "mdmem" / name).exists()] == []


def test_the_documented_methods_take_the_documented_arguments():
    table = (DOCS / "python-api.md").read_text("utf-8").partition("| Method |")[2]

    for name, listed in re.findall(r"`(\w+)\(([^`]*)\)`", table):
        if name != "to_json":
            documented = set(re.findall(r"(?:^|, )\**(\w+)", listed))
            assert documented <= inspect.signature(getattr(Store, name)).parameters.keys(), name
