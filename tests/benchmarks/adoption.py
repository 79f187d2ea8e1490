"""What an import makes of real repositories: python -m tests.benchmarks.adoption REPOSITORY...

Nothing is written to them. Whether a memory stands alone takes a reader, so a sample is printed.
"""

import os
import random
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from mdmem import Store
from mdmem.similarity.pairs import likely_pairs
from mdmem.state.provenance import origin_of
from tests.benchmarks.report import print_table

SAMPLE = 40
SEED = 17


def measure(repository):
    with TemporaryDirectory() as scratch:
        os.environ["MDMEM_HOME"] = f"{scratch}/home"
        clone = Path(scratch, "clone")
        subprocess.run(["git", "clone", "-q", "--shared", repository, clone], check=True)
        with Store.init(clone / ".memory") as store:
            memories = sorted(store.import_notes(clone).created, key=lambda memory: memory.text)
    files = {Path(origin_of(memory)).stem for memory in memories}
    names = {memory.name for memory in memories}
    links = [link for memory in memories for link in memory.links if link in files]
    for memory in random.Random(SEED).sample(memories, min(SAMPLE, len(memories))):
        title = memory.title if memory.has_title else ""
        print(f"* {title[:120]} | {' '.join(memory.text.split())[:300]}", file=sys.stderr)
    kept = f"{sum(link in names for link in links)} of {len(links)}"
    alarms = len(likely_pairs(memories))
    return [Path(repository).name, len(memories), len(names & files), kept, alarms]


if __name__ == "__main__":
    columns = ["repository", "memories", "kept their names", "links that hold", "alarms"]
    print_table(columns, list(map(measure, sys.argv[1:])))
