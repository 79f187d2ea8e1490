"""One line of the doctor's report."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from mdmem.files.errors import MdmemError


class Check(NamedTuple):
    area: str
    status: Literal["ok", "note", "warning", "broken"]
    message: str  # unless all is well, it ends with the remedy
    path: str | None = None
    line: int | None = None


def guarded(area: str, checks: Iterator[Check]) -> Iterator[Check]:
    """An area that cannot be examined is reported, and the others go on."""
    try:
        yield from checks
    except (MdmemError, OSError) as error:
        yield Check(area, "broken", str(error))
