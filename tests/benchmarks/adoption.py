"""The README's adoption in clones of repositories: python -m tests.benchmarks.adoption PATH...

A word is lost if a file that the move changed had it, and no such file or memory has it now.
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from mdmem import Store
from tests.benchmarks.report import print_table
from tests.support import Project


def words(text):
    return set(re.findall(r"\w+", text))


def measure(repository):
    with TemporaryDirectory() as scratch:
        os.environ |= dict.fromkeys(("HOME", "MDMEM_HOME", "CLAUDE_CONFIG_DIR"), f"{scratch}/home")
        clone = Project(Path(scratch, "clone"))
        subprocess.run(["git", "clone", "-q", "--shared", repository, clone.root], check=True)
        with Store.init(clone.folder) as store:
            imported = store.import_notes(clone.root, move=True)
            sources = store.sources()
        changed = [Path(each.place) for each in imported.moved]
        old = (clone.git("show", f"HEAD:{each.relative_to(clone.root)}") for each in changed)
        files = [*clone.folder.rglob("*.md"), *filter(Path.exists, changed)]
        kept = words(" ".join(f"{each} {each.read_text(encoding='utf-8')}" for each in files))
        return [
            Path(repository).name,
            len({each.origin for each in sources}),
            len(sources),
            len(imported.created),
            sum(each.is_deleted for each in imported.moved),
            len(words(" ".join(old)) - kept),
        ]


if __name__ == "__main__":
    columns = ["repository", "source files", "sections", "memories", "notes moved", "words lost"]
    print_table(columns, list(map(measure, sys.argv[1:])))
