"""Quality of capture: python -m tests.benchmarks.capture [FOLDER...]

Each folder holds real prompts in turns.jsonl: {text, lang, repo, conversation, durable, unsure}.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

from mdmem.capture.findings import findings
from mdmem.capture.hints import HintPacing, save_hint
from mdmem.capture.transcripts import Turn
from mdmem.text.credentials import find_credentials
from tests.benchmarks.report import print_table
from tests.support import DATA, read_cases

PARTS = {
    "clear": lambda row: row["durable"] and not row.get("unsure"),
    "lasting": lambda row: row["durable"],
    "all": lambda row: True,
}


def saves(turns):
    return [each for each in findings(turns) if not (each.refusal or find_credentials(each.text))]


def measure_written(name):
    """Precision, recall by saves, and recall by saves or hints.

    A save is right if it has the expected layer, and keeps the expected words.
    """
    right = hinted = made = expected = 0
    for case in read_cases(name):
        turns = [Turn(turn["role"], turn["text"]) for turn in case["turns"]]
        found = saves(turns)
        layers = {"short" if each.kind in ("decision", "todo") else "long" for each in found}
        text = " ".join(each.text for each in found).casefold()
        keeps_words = all(words.casefold() in text for words in case["contains"])
        right += layers == {case["expect"]} and keeps_words
        made += bool(found)
        if case["expect"] != "none":
            expected += 1
            hinted += not found and any(save_hint(t.text) for t in turns if t.role == "user")
    return right / made, right / expected, (right + hinted) / expected


def measure_real(rows):
    pacing = defaultdict(HintPacing)
    for row in rows:
        row["saves"] = saves([Turn("user", row["text"])])
        is_wanted = not row["saves"] and bool(save_hint(row["text"]))
        is_given = pacing[row["conversation"]].allows_prompt_hint(is_wanted=is_wanted)
        row["noticed"], row["paced"] = row["saves"] or is_wanted, row["saves"] or is_given
    wrong = [each.kind for row in rows if not row["durable"] for each in row["saves"]]
    shared = wrong.count("request")
    return [*shares(rows, "noticed"), *shares(rows, "paced"), len(wrong), shared]


def shares(rows, key):
    for is_in_part in PARTS.values():
        part = [bool(row[key]) for row in rows if is_in_part(row)]
        yield f"{sum(part)}/{len(part)} ({sum(part) / max(1, len(part)):.1%})"


def real_prompts(folder):
    lines = (folder / "turns.jsonl").read_text(encoding="utf-8").rstrip().split("\n")
    return list(map(json.loads, lines))


def real_rows(folder):
    rows = real_prompts(folder)
    for language in sorted({row["lang"] for row in rows}):
        yield [folder.name, language, *measure_real([r for r in rows if r["lang"] == language])]


if __name__ == "__main__":
    real = [row for folder in sys.argv[1:] for row in real_rows(Path(folder))]
    paced = [f"{part}, paced" for part in PARTS]
    print_table(["prompts", "language", *PARTS, *paced, "wrong saves", "to the team"], real)
    names = sorted(path.name for path in DATA.glob("capture*.jsonl"))
    written = [[name, *(f"{each:.1%}" for each in measure_written(name))] for name in names]
    print_table(["cases", "precision", "saved", "saved or hinted"], written)
