"""Fits the weights that decide between a note in full, a pointer and nothing.

python -m tests.benchmarks.fit_gate FOLDER... [--other-work FILE] [--semantic] [--write]

Each FOLDER is laid out as for tests.benchmarks.recall or tests.benchmarks.conversations.
FILE has JSON lines with the `text` of prompts from other projects.
The table is for each store with the weights fitted on the others.
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy

from mdmem.recall import gate_weights, prompt_recall
from mdmem.recall.gate import Features, Gate
from mdmem.recall.subject import Subject
from mdmem.search.embeddings import Embedder
from tests.benchmarks.conversations import labelled_projects
from tests.benchmarks.recall import copied_store, labelled_stores, use_scratch_home
from tests.benchmarks.report import print_table
from tests.benchmarks.retrieval import read_lines

# Commit subjects are many and easy, and what else may be given for them is not all labelled.
KIND_WEIGHTS = {
    "request": 1,
    "commit": 0.3,
    "unrelated": 3,
    "chatter": 1,
    "other work": 0.06,
    "turn": 1,
}
SMALL_STORES = [3] * 8 + [12] * 3  # sampled from each store, so that its size does not matter
PENALTY = 0.3
MOST_POINTERS = 3


class Case(NamedTuple):
    store: str
    is_whole_store: bool
    prompt: dict
    gate: Gate
    rows: list  # for each note that counts: its features, whether it is needed, and a weight


def cases_of(name, files, prompts, embedder, *, is_whole_store):
    with copied_store(files) as store, store.session() as collection:
        for prompt in prompts:
            text, needed = prompt["text"], prompt.get("needed", ())
            subject = Subject(text)
            meaning = embedder and embedder.meaning(
                text, collection.settings, collection.indexes, True
            )
            hits = prompt_recall.considered(collection, text, meaning) if subject.words else []
            gate = Gate(subject, collection.indexes, hits, meaning)
            rows = [
                (gate.features(hit), hit.id in needed, KIND_WEIGHTS[prompt["kind"]])
                for hit in hits
                if gate.is_note(hit) and gate.support(hit) and hit.id not in prompt.get("fine", ())
            ]
            # An English model leaves Chinese prompts to the keyword weights.
            yield Case(name, is_whole_store, prompt, gate, rows if meaning or not embedder else [])


def turns_of(conversations):
    """Each prompt, with what is needed before the next one."""
    for events in (each["events"] for each in conversations):
        right = {id for event in events for id in (*event["needed"], *event["fine"])}
        starts = [at for at, event in enumerate(events) if event["kind"] == "prompt"]
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            needed = {id for event in events[start:end] for id in event["needed"]}
            text = events[start]["text"]
            yield {"kind": "turn", "text": text, "needed": needed, "fine": right - needed}


def all_cases(folders, other_work, embedder):
    for folder in folders:
        for name, files, conversations in labelled_projects(folder):
            turns = turns_of(conversations)
            yield from cases_of(name, files, turns, embedder, is_whole_store=True)
    with_prompts = [folder for folder in folders if (folder / "chatter.jsonl").exists()]
    for name, files, prompts in labelled_stores(with_prompts):
        chance = random.Random(name)
        prompts = [prompt for prompt in prompts if prompt["kind"] in KIND_WEIGHTS]
        prompts += chance.sample(other_work, min(40, len(other_work)))
        yield from cases_of(name, files, prompts, embedder, is_whole_store=True)
        for size in SMALL_STORES:
            sample = chance.sample(files, min(size, len(files)))
            ids = {file.stem for file in sample}
            asked = [prompt for prompt in prompts if ids.intersection(prompt.get("needed", ()))]
            for kind in ("unrelated", "chatter", "other work"):
                others = [prompt for prompt in prompts if prompt["kind"] == kind]
                asked += chance.sample(others, min(3, len(others)))
            yield from cases_of(name, sample, asked, embedder, is_whole_store=False)


def fit(cases):
    """Logistic regression with a ridge penalty, by Newton's method."""
    features, needed, importance = zip(*(row for case in cases for row in case.rows), strict=True)
    matrix = numpy.array([(1, *each) for each in features], float)
    needed, importance = numpy.array(needed), numpy.array(importance)
    weights = numpy.zeros(1 + len(Features._fields))
    penalty = numpy.diag([0] + [PENALTY] * len(Features._fields))
    for _ in range(12):
        likely = 1 / (1 + numpy.exp(-matrix @ weights))
        slope = matrix.T @ (importance * (needed - likely)) - penalty @ weights
        curvature = (matrix.T * (importance * likely * (1 - likely))) @ matrix + penalty
        weights += numpy.linalg.solve(curvature, slope)
    return tuple(round(float(weight), 2) for weight in weights)


def tally(cases, weights):
    counts = Counter()
    for case in cases:
        verdicts = prompt_recall.in_order(case.gate.verdicts(weights if case.rows else None))
        full = {each.hit.id for each in verdicts if not each.is_pointer}
        named = full.union([each.hit.id for each in verdicts if each.is_pointer][:MOST_POINTERS])
        kind, needed = case.prompt["kind"], set(case.prompt.get("needed", ()))
        acceptable = needed.union(case.prompt.get("fine", ()))
        counts[kind] += 1
        counts[f"{kind} reached"] += bool(named & needed)
        counts[f"{kind} in full"] += bool(full & needed)
        counts[f"{kind} given"] += len(full)
        counts[f"{kind} precision"] += len(full & acceptable)
        counts[f"{kind} quiet"] += not named if kind == "chatter" else full <= acceptable
    return counts


def print_held_out(cases):
    tallies, small = {}, Counter()
    for name in dict.fromkeys(case.store for case in cases):
        weights = fit([case for case in cases if case.store != name])
        own = [case for case in cases if case.store == name]
        tallies[name] = tally([case for case in own if case.is_whole_store], weights)
        small += tally([case for case in own if not case.is_whole_store], weights)
    tallies |= {"All": sum(tallies.values(), Counter()), "Samples of 3 and 12": small}
    figures = ["request reached", "request in full", "request precision", "commit in full"]
    figures += ["commit precision", "unrelated quiet", "chatter quiet", "turn precision"]

    def share(counts, figure):
        kind = figure.split()[0]
        whole = counts[f"{kind} given" if "precision" in figure else kind]
        return f"{counts[figure] / (whole or 1):.2f}"

    rows = [[name, *(share(each, figure) for figure in figures)] for name, each in tallies.items()]
    print_table(["Left out", *figures], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--other-work", type=Path)
    parser.add_argument("--semantic", action="store_true", help="fit the weights for embeddings")
    parser.add_argument("--write", action="store_true", help="save them in gate_weights.py")
    args = parser.parse_args()
    turns = read_lines(args.other_work) if args.other_work else []
    other_work = [{"kind": "other work", "text": t["text"]} for t in turns if not t.get("chatter")]
    cases = list(all_cases(args.folders, other_work, Embedder(None) if args.semantic else None))
    print_held_out(cases)
    name = "SEMANTIC" if args.semantic else "KEYWORD"
    line = f"{name} = {fit(cases)}"
    print(line)
    if args.write:
        path = Path(gate_weights.__file__)
        path.write_text(re.sub(f"{name} = .*", line, path.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as tempfile.tempdir:
        use_scratch_home()
        main()
