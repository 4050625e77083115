"""Reads the column of a trace that says when requests arrive: numbers, or dates with times."""

import re
from array import array
from contextlib import suppress
from datetime import datetime

from llmsim._errors import InputError
from llmsim._tables import Numbers

_EPOCH = datetime(1970, 1, 1)
_MOST_SECONDS = 1e11
_SPREADSHEET_DAYS = (43_831, 51_136)  # 2020 to 2040, as a spreadsheet counts days.

_MOMENT = re.compile(
    r"(.+?)(?:,?\s+|T)(\d\d?):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?\s*(?:([AP])M)?"
    r"\s*(?:Z|UTC|GMT)?(?:([-+])(\d\d):?(\d\d)?)?",
    re.IGNORECASE,
)
_CLEAR_DAYS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_DAY_ORDERS = (("%m %d %Y", "%m %d %y"), ("%d %m %Y", "%d %m %y"))


class Arrivals:
    """Collects the cells of one column, and gives them in seconds once it has seen them all."""

    def __init__(self, name: str, numbers: Numbers, per_second: float | None) -> None:
        """With no `per_second`, numbers are seconds, or a Unix time in any usual unit."""
        self._name = name
        self._numbers = numbers
        self._per_second = per_second
        self._values = array("d")
        self._dated: bool | None = None
        # Whether 01/02 is in January shows only at the end, so such days are added to their rows
        # then. Each has its place and its first line here.
        self._days = {"": (0, 0)}
        self._day_of_row = array("i")

    def add(self, cell: str, line: int) -> None:
        """Raises ValueError with what is wrong with the cell."""
        if self._dated is None:
            self._dated = ":" in cell
        if self._dated:
            self._values.append(self._moment(cell, line))
            return
        try:
            plain = self._numbers.mark == "." or cell.isdecimal()
            value = float(cell) if plain else self._numbers.read(cell, whole=False)
        except ValueError:
            value = self._numbers.read(cell, whole=False)
        if not abs(value) < _MOST_SECONDS * (self._per_second or 1e9):
            raise ValueError("is not a finite time, within 3,000 years")
        self._values.append(value)

    def seconds(self) -> "array[float]":
        """The time of each cell, from any origin."""
        if self._dated:
            starts = self._day_starts()
            pairs = zip(self._values, self._day_of_row, strict=True)
            return array("d", (value + starts[day] for value, day in pairs))
        per_second = self._per_second or self._unit()
        return array("d", (value / per_second for value in self._values))

    def _unit(self) -> float:
        first, last = min(self._values), max(self._values)
        if _SPREADSHEET_DAYS[0] < first < last < min(first + 31, _SPREADSHEET_DAYS[1]):
            raise InputError(
                f"{self._name}: times such as {first} may be a spreadsheet's days; format them "
                "as dates, or name the column arrival_s if they are seconds"
            )
        return next((unit for unit in (1, 1e3, 1e6) if last / unit < _MOST_SECONDS), 1e9)

    def _moment(self, cell: str, line: int) -> float:
        try:
            moment = datetime.fromisoformat(cell)
        except ValueError:
            return self._spelled_moment(cell, line)
        self._day_of_row.append(0)
        return moment.timestamp() if moment.tzinfo else (moment - _EPOCH).total_seconds()

    def _spelled_moment(self, cell: str, line: int) -> float:
        parts = _MOMENT.fullmatch(cell)
        if not parts or int(parts[2]) > 23 or not (parts[1] in self._days or _is_day(parts[1])):
            raise ValueError("is not a date with a time, such as 2024-05-31 14:05:09.25")
        day, hour, minute, second, half, sign, zone_hours, zone_minutes = parts.groups("")
        self._day_of_row.append(self._days.setdefault(day, (len(self._days), line))[0])
        hours = int(hour) % 12 + 12 * (half in "Pp") if half else int(hour)
        ahead = (-1 if sign == "-" else 1) * (60 * int(zone_hours or 0) + int(zone_minutes or 0))
        return 60 * (60 * hours + int(minute) - ahead) + float(second.replace(",", ".") or 0)

    def _day_starts(self) -> list[float]:
        """By place. The order of day and month need be known only if it changes the gaps."""
        days = list(self._days)[1:]
        readings = []
        for order in _DAY_ORDERS:
            starts = [start for day in days if (start := _start_of(day, order)) is not None]
            if len(starts) == len(days):
                readings.append(starts)
        origin = 0 in self._day_of_row  # Some rows have their whole date already.
        gaps = {tuple(s - (0 if origin else starts[0]) for s in starts) for starts in readings}
        if len(gaps) != 1:
            raise InputError(
                f"{self._name}:{self._days[days[-1]][1]}: the dates, such as {days[-1]!r}, do not "
                "show whether the day or the month comes first; write them as 2024-05-31"
            )
        return [0, *readings[0]]


def _is_day(day: str) -> bool:
    return any(_start_of(day, order) is not None for order in _DAY_ORDERS)


def _start_of(day: str, order: tuple[str, ...]) -> float | None:
    words = " ".join(re.findall(r"\w+", day))
    for form in (*_CLEAR_DAYS, *order):
        with suppress(ValueError):
            return (datetime.strptime(words, form) - _EPOCH).total_seconds()
    return None
