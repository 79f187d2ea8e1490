"""One line of the doctor's report."""

from typing import Literal, NamedTuple


class Check(NamedTuple):
    area: str
    status: Literal["ok", "note", "warning", "broken"]
    message: str  # unless all is well, it ends with the remedy
    path: str | None = None
    line: int | None = None
