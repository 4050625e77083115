"""Reads when each row of a profile starts, from its hour, its day or both."""

import math
import re
from collections.abc import Sequence

from llmsim._base.errors import InputError
from llmsim._readers.clock import DAY, HOUR, clock_seconds
from llmsim._readers.dates import Dates
from llmsim._readers.time_units import SPREADSHEET_DAYS, unix_unit

Labels = Sequence[tuple[int, str]]
"""A column's cells, each with its line."""

_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_NAMED_HOURS = {"midnight": "0", "noon": "12"}
_RANGE = re.compile(r"\s*(?:[-\u2013\u2014]|\bto\b)\s*")
_NUMBER = re.compile(r"\d{1,20}(\.\d+)?")
_ROUNDING_S = 5  # Of a day to four decimals.
_YEAR = re.compile(r"\d{4}|\d[/.]\d\d?[/.]\d")


def time_of_day(cell: str) -> float | None:
    """The seconds since midnight of `14:00`, `2pm`, `noon` or the start of `2-3pm`."""
    ends = [_NAMED_HOURS.get(end, end) for end in _RANGE.split(cell.lower()[:64])]
    times = [time for end in ends if (time := clock_seconds(end)) is not None]
    if len(times) != len(ends) or len(ends) > 2:
        return None
    if ends[-1].endswith("m") and not ends[0].endswith("m"):
        return (times[1] - (times[1] - times[0]) % (DAY / 2)) % DAY
    return times[0]


def has_date(cell: str) -> bool:
    """Whether a cell is a Unix time, or holds a date."""
    if _NUMBER.fullmatch(cell):
        return unix_unit(float(cell)) is not None
    return bool(_YEAR.search(cell))


def is_moment(cell: str) -> bool:
    """Whether a cell is plainly a time or a date, whatever its column is called."""
    clock = not _NUMBER.fullmatch(cell) and time_of_day(cell) is not None
    return clock or bool(":" in cell and _YEAR.search(cell))


def row_starts(name: str, column: str, labels: Labels, unit_s: float = HOUR) -> list[float]:
    """In seconds. A bare number counts `unit_s`, but for 0900 and Unix and spreadsheet times."""
    cells = [cell for _, cell in labels]
    if all(map(_NUMBER.fullmatch, cells)):
        values = list(map(float, cells))
        if unit := unix_unit(min(values)):
            return [value * unit.seconds for value in values]
        if unit_s == HOUR and _are_days(values):
            return [round(value * DAY / 60) * 60 for value in values]
        if (
            unit_s == HOUR
            and max(values) >= 100
            and all(v % 100 in (0, 15, 30, 45) for v in values)
        ):
            return [value // 100 * HOUR + value % 100 * 60 for value in values]
        return [value * unit_s for value in values]
    dates = Dates(name) if _YEAR.search(cells[0]) else None
    starts = []
    for line, cell in labels:
        try:
            if dates:
                dates.add(cell if ":" in cell else f"{cell} 00:00", line)
            else:
                starts.append(_time_of_week(cell))
        except ValueError as error:
            raise InputError(f"{name}:{line}: {column}: {cell[:40]!r} {error}") from None
    return list(dates.seconds()) if dates else starts


def _are_days(values: Sequence[float]) -> bool:
    """A spreadsheet that has lost a column's format shows 06:00 as 0.25, and a date as 46103."""
    if SPREADSHEET_DAYS[0] <= min(values) and max(values) < SPREADSHEET_DAYS[1]:
        return any(value % 1 for value in values)

    def whole_minutes(unit_s: float) -> bool:
        return all(abs(math.remainder(value * unit_s, 60)) < _ROUNDING_S for value in values)

    return max(values) <= 1 and whole_minutes(DAY) and not whole_minutes(HOUR)


def _time_of_week(cell: str) -> float:
    day, _, rest = cell.partition(" ")
    weekday = _WEEKDAYS.index(day[:3].lower()) if day[:3].lower() in _WEEKDAYS else None
    if (start := time_of_day(cell if weekday is None else rest or "0")) is None:
        raise ValueError("must be a time such as 14, 14:00, 2pm, Monday or 2024-05-31 14:00")
    return start + DAY * (weekday or 0)
