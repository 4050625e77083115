"""Reads a column of dates with times. Whether 01/02 is in January may show only at its end."""

import re
from array import array
from datetime import datetime
from functools import lru_cache
from operator import add

from llmsim._base.errors import InputError

_EPOCH = datetime(1970, 1, 1)
_MINUTES = re.compile(r"([^:]*):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?")
# What stands before and after the minutes and seconds: a day, an hour, its half and a zone.
_HOUR = re.compile(
    r"(.{1,40}?)(?:,?\s+|T)([01]?\d|2[0-3]):\s*(?:([AP])M)?\s*(?:Z|UTC|GMT)?([-+]\d\d:?(?:\d\d)?)?",
    re.IGNORECASE,
)
_SHORT_DAY = re.compile(r"(\d\d)\W\d\d?\W(\d\d?)")
_NO_DATE = "is not a date with a time, such as 2024-05-31 14:05:09.25"

_Readings = tuple[float | None, ...]
"""A Unix time if the month comes first, and if the day does. None where it cannot."""


class Dates:
    """pandas reads each day once, since a million cells would take it a minute."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._past_hour = array("d")
        self._hour_of_row = array("i")
        self._places: dict[str, int] = {}
        self._hours: list[_Readings] = [(0, 0)]  # ISO 8601 needs none.
        self._days: dict[str, int] = {}  # Each with its first line.

    def add(self, cell: str, line: int) -> None:
        """Raises ValueError if the cell is no date."""
        if cell[:4].isdecimal():
            try:
                moment = datetime.fromisoformat(cell)
            except ValueError:
                pass
            else:
                seconds = moment.timestamp() if moment.tzinfo else (moment - _EPOCH).total_seconds()
                self._past_hour.append(seconds)
                self._hour_of_row.append(0)
                return
        if not (parts := _MINUTES.match(cell)):
            raise ValueError(_NO_DATE)
        before, minute, second = parts.groups("0")
        hour = f"{before}:{cell[parts.end() :]}"
        self._hour_of_row.append(self._places.get(hour) or self._place(hour, line))
        self._past_hour.append(60 * int(minute) + float(second.replace(",", ".")))

    def seconds(self) -> "array[float]":
        """The order of day and month need be known only if it changes the gaps."""
        readings = [order for order in zip(*self._hours, strict=True) if None not in order]
        first = self._hour_of_row[0]
        used = 0 if 0 in self._hour_of_row else 1
        gaps = {tuple(hour - each[first] for hour in each[used:]) for each in readings}
        # In 24-06-08 and 24-06-19, the years would change, and the day of the month stay.
        short = [parts for day in self._days if (parts := _SHORT_DAY.fullmatch(day))]
        year_first = len({each[1] for each in short}) == 1 < len({each[2] for each in short})
        if len(gaps) != 1 or year_first:
            day, line = self._days.popitem()
            raise InputError(
                f"{self._name}:{line}: the dates, such as {day!r}, do not show whether the day or "
                f"the {'year' if year_first else 'month'} comes first; write them as 2024-05-31"
            )
        hours = map(readings[0].__getitem__, self._hour_of_row)
        return array("d", map(add, hours, self._past_hour))

    def _place(self, text: str, line: int) -> int:
        if not (parts := _HOUR.fullmatch(text)):
            raise ValueError(_NO_DATE)
        day, hour, half, zone = parts.groups("")
        past = 3600 * (int(hour) % 12 + 12 * (half in "Pp") if half else int(hour))
        self._hours.append(tuple(None if s is None else s + past for s in _midnight(day, zone)))
        self._days.setdefault(day, line)
        return self._places.setdefault(text, len(self._hours) - 1)


@lru_cache(maxsize=1024)
def _midnight(day: str, zone: str) -> _Readings:
    """pandas swaps or makes up what does not fit, so a reading must spell the day's own numbers."""
    import pandas

    words = " ".join(re.findall(r"\w+", day))
    numbers = [int(number) for number in re.findall(r"\d+", day)]
    found: dict[bool, float] = {}
    for dayfirst in (False, True):
        date = pandas.to_datetime(
            f"{words} 00:00 {zone.rstrip(':')}", format="mixed", dayfirst=dayfirst, errors="coerce"
        )
        if pandas.isna(date) or date.year < 1000:
            continue
        y, m, d = date.year, date.month, date.day
        named = f"{date:%b}".lower() in day.lower()
        for year in (y, y % 100):
            if numbers == [y, m, d] or (named and numbers in ([d, year], [y, d])):
                return (date.timestamp(),) * 2
            if numbers == ([d, m, year] if dayfirst else [m, d, year]):
                found[dayfirst] = date.timestamp()
    if not found:
        raise ValueError(_NO_DATE)
    return found.get(False), found.get(True)
