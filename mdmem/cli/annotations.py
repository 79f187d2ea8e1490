"""Annotations for GitHub Actions, which puts each on its line of a pull request."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mdmem.cli.terminal import safe_line

_MOST_SHOWN = 10  # of each severity, for one step


class Annotation(NamedTuple):
    severity: str
    path: str  # from the repository's root
    line: int
    title: str
    message: str


def commands(annotations: Sequence[Annotation]) -> Iterator[str]:
    """The lines to print. GitHub silently drops the surplus, so a notice counts it."""
    for severity, path, line, title, message in annotations:
        properties = f"file={_property(path)},line={line},title={_property(title)}"
        yield f"::{severity} {properties}::{_escaped(message)}"
    counts = Counter(each.severity for each in annotations)
    if hidden := sum(max(count - _MOST_SHOWN, 0) for count in counts.values()):
        yield f"::notice title=mdmem::GitHub shows ten of a kind. The log has {hidden} more."


def _property(text: str) -> str:
    return _escaped(text).replace(":", "%3A").replace(",", "%2C")


def _escaped(text: str) -> str:
    return safe_line(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
