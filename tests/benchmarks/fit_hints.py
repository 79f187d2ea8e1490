"""Fits the weights of the patterns that earn a hint.

python -m tests.benchmarks.fit_hints FOLDER... [--write]

Each FOLDER is laid out as for tests.benchmarks.capture. The table is for each owner's repositories
with the weights and the threshold fitted on the others.
"""

import argparse
import re
from pathlib import Path

import numpy

from mdmem.capture import hints
from mdmem.capture.hints import WEIGHED, evidence
from tests.benchmarks.capture import PARTS, real_prompts, shares
from tests.benchmarks.report import print_table

HINTED_SHARE = 0.105  # of all prompts; it leaves room under 12% for people who correct more
CLEAR_WEIGHT = 3  # a statement that should last beyond doubt counts this many times
NAMES = list(WEIGHED)


def strengths(rows):
    return numpy.array([[row["strengths"].get(name, 0) for name in NAMES] for row in rows])


def fitted(rows):
    """Weights by ridge logistic regression, and the threshold that hints at HINTED_SHARE."""
    weighed = [row for row in rows if not row["is_explicit"]]
    inputs = numpy.c_[strengths(weighed), numpy.ones(len(weighed))]
    wanted = numpy.array([row["durable"] for row in weighed])
    counts = numpy.array([CLEAR_WEIGHT if PARTS["clear"](row) else 1 for row in weighed])
    penalty, weights = numpy.diag([1] * len(NAMES) + [0]), numpy.zeros(len(NAMES) + 1)
    for _ in range(12):  # Newton's method
        chance = 1 / (1 + numpy.exp(-inputs @ weights))
        curvature = (inputs.T * counts * chance * (1 - chance)) @ inputs + penalty
        slope = inputs.T @ (counts * (chance - wanted)) + penalty @ weights
        weights -= numpy.linalg.solve(curvature, slope)
    weights = weights[:-1].round(1)
    return weights, round(float(numpy.quantile(scores(rows, weights), 1 - HINTED_SHARE)), 2)


def scores(rows, weights):
    return strengths(rows) @ weights + [1000 * row["is_explicit"] for row in rows]


def write(weights, threshold):
    lines = [f"THRESHOLD = {threshold}", "WEIGHTS = {"]
    lines += [f'    "{name}": {weight},' for name, weight in zip(NAMES, weights, strict=True)]
    file = Path(hints.__file__)
    source = file.read_text(encoding="utf-8")
    file.write_text(re.sub(r"THRESHOLD = [^}]*", "\n".join([*lines, ""]), source), encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    rows = [row for folder in arguments.folders for row in real_prompts(folder)]
    for row in rows:
        row["is_explicit"], row["strengths"] = evidence(row["text"])
        row["owner"] = row["repo"].partition("/")[0]
    for owner in {row["owner"] for row in rows}:
        weights, threshold = fitted([row for row in rows if row["owner"] != owner])
        own = [row for row in rows if row["owner"] == owner]
        for row, score in zip(own, scores(own, weights), strict=True):
            row["hinted"] = score >= threshold
    table = [
        [language, *shares([row for row in rows if row["lang"] == language], "hinted")]
        for language in sorted({row["lang"] for row in rows})
    ]
    print_table(["language", *PARTS], table)
    if arguments.write:
        write(*fitted(rows))


if __name__ == "__main__":
    main()
