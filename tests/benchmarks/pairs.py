"""Quality of duplicate and conflict detection: python -m tests.benchmarks.pairs [FOLDER...]

With folders of real memories, it counts the alarms that they raise, and lists them to be judged.
"""

import os
import shutil
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from mdmem import Store
from mdmem.similarity.likeness import compare_texts
from mdmem.similarity.pairs import likely_pairs
from mdmem.text.folding import fold
from tests.benchmarks.report import print_table
from tests.support import DATA, read_cases

VERDICTS = ["merged", "duplicate", "conflict", "similar", "unrelated"]


def measure_pairs(name, label):
    verdicts = Counter(
        _verdict(case["a"], case["b"]) for case in read_cases(name) if case["relation"] == label
    )
    return [f"{name}: {label}", *(verdicts[verdict] for verdict in VERDICTS)]


def _verdict(first, second):
    if fold(first) == fold(second):
        return "merged"
    likeness = compare_texts(first, second)
    return likeness.relation if likeness else "unrelated"


def measure_alarms(folder):
    """Those of `check`, and those that `add` would give if each memory were the last one added."""
    with TemporaryDirectory() as scratch:
        os.environ["MDMEM_HOME"] = f"{scratch}/home"
        shutil.copytree(folder, f"{scratch}/.memory", ignore=shutil.ignore_patterns(".*"))
        with Store(f"{scratch}/.memory") as store, store.session():
            memories = store.list()
            checked = {(a.id, b.id): likeness for a, b, likeness in likely_pairs(memories)}
            added = {
                tuple(sorted([memory.id, each.memory.id])): each
                for memory in memories
                for each in store.similar(memory.text)
                if each.relation != "similar" and each.memory.id != memory.id
            }
    for ids, alarm in (added | checked).items():
        print(alarm.relation, *ids, f"({alarm.reason})", file=sys.stderr)
    return [Path(folder).parent.name, len(memories), len(checked), len(added)]


if __name__ == "__main__" and sys.argv[1:]:
    print_table(["store", "memories", "check", "add"], list(map(measure_alarms, sys.argv[1:])))
elif __name__ == "__main__":
    names = sorted(path.name for path in DATA.glob("pairs*.jsonl"))
    labels = ["same", "conflict", "distinct"]
    print_table(
        ["pairs", *VERDICTS], [measure_pairs(name, each) for name in names for each in labels]
    )
