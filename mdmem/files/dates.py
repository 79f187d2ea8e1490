"""The clock, and dates and periods as people type them."""

import os
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from mdmem.files.errors import InvalidInputError

DAY = 86400.0
_UNIT_DAYS = {"h": 1 / 24, "d": 1, "": 1, "w": 7, "m": 30, "y": 365}


def clock(fixed: str | None = None) -> datetime:
    """Now, unless `fixed` or $MDMEM_NOW gives a time."""
    fixed = os.environ.get("MDMEM_NOW") if fixed is None else fixed
    if not fixed:
        return datetime.now().astimezone()
    try:
        return moment(fixed)
    except ValueError:
        raise InvalidInputError(
            f"MDMEM_NOW is {fixed!r}, which is no ISO time. Write it like 2026-03-14T09:00:00Z."
        ) from None


def moment(iso: str) -> datetime:
    """A time with no zone counts as UTC, so that teammates rank alike."""
    parsed = datetime.fromisoformat(iso)
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)


def iso_date(typed: str) -> str:
    """A day, or a day and a time, in ISO form. Raises ValueError where it would have to guess."""
    with suppress(ValueError):
        return date.fromisoformat(typed).isoformat()
    with suppress(ValueError):
        return datetime.fromisoformat(typed).isoformat()
    readings = _possible_dates(re.sub("[年月]", "-", unicodedata.normalize("NFKC", typed)))
    if len(readings) != 1:
        fault = "could mean more than one day" if readings else "is not a date"
        raise ValueError(f"{fault}. Write it as year-month-day, like 2026-03-14")
    reading = readings.pop()
    return reading.isoformat() if ":" in typed else reading.date().isoformat()


def _possible_dates(typed: str) -> set[datetime]:
    """Parses twice, with other defaults and day order. An ambiguous text gives two dates."""
    from dateutil import parser

    if len(typed) > 60 or not re.search(r"\d{4}", typed):
        return set()
    typed = re.sub("[日号]", " ", typed)
    day_first = not re.match(r"\d{4}", typed)
    try:
        readings = {
            parser.parse(typed, default=datetime(2000, 1, 1), tzinfos=_offset_only),
            parser.parse(
                typed, default=datetime(2000, 3, 2), tzinfos=_offset_only, dayfirst=day_first
            ),
        }
    except (ValueError, OverflowError, ArithmeticError):
        return set()
    return readings


def _offset_only(name: str | None, offset: int | None) -> int | None:
    """Zone names such as CST mean different things in different places, so only offsets count."""
    return offset


def period(typed: str) -> timedelta | None:
    """12h, 7d, 2w, 3m (months) or 1y. A bare number is days."""
    match = re.fullmatch(r"(\d{1,4}) ?([hdwmy]?)", typed.strip().lower())
    if match is None:
        return None
    return timedelta(days=int(match[1]) * _UNIT_DAYS[match[2]])


def expiry(ttl: str, now: datetime) -> str:
    length = period(ttl)
    if not length or length.days > 36500:
        raise InvalidInputError(f"ttl {ttl!r} is not a period. Write it like 12h, 7d, 2w or 3m.")
    return (now + length).isoformat(timespec="seconds")


def since(typed: str, now: datetime) -> datetime:
    """The moment that a date, or a period back from now, names."""
    try:
        length = period(typed)
        return moment(iso_date(typed)) if length is None else now - length
    except (ValueError, OverflowError):
        raise InvalidInputError(
            f"since {typed!r} is neither a date nor a period. Write it like 2026-03-14 or 7d."
        ) from None
