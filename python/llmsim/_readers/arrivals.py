"""Reads the column of a trace that says when requests arrive: numbers, times of day or dates."""

import re
from array import array
from contextlib import suppress
from datetime import datetime

from llmsim._base.errors import InputError
from llmsim._readers.clock import clock_seconds, over_midnight
from llmsim._readers.tables import Numbers
from llmsim._readers.time_units import SECONDS, UNITS, Unit

_EPOCH = datetime(1970, 1, 1)
_MOST_SECONDS = 1e11

_WITH_UNIT = re.compile(r"(.*\d)\s*([^\W\d_]+)")
_MOMENT = re.compile(
    r"(.+?)(?:,?\s+|T)(\d\d?):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?\s*(?:([AP])M)?"
    r"\s*(?:Z|UTC|GMT)?(?:([-+])(\d\d):?(\d\d)?)?",
    re.IGNORECASE,
)
_CLEAR_DAYS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_DAY_ORDERS = (("%m %d %Y", "%m %d %y"), ("%d %m %Y", "%d %m %y"))


class Arrivals:
    """Collects the cells of one column, and gives them in seconds once it has seen them all."""

    def __init__(self, name: str, numbers: Numbers, unit: Unit | None, gaps: bool = False) -> None:
        """`unit` is that of bare numbers, if it is known. `gaps` count from the row before."""
        self.values = array("d")
        self.kind = ""
        """How the first cell is written: `dates`, `times of day` or `numbers`."""
        self.has_units = False
        """Numbers have their own unit, as in `0.5s`."""
        self._name = name
        self._numbers = numbers
        self._unit = unit
        self._gaps = gaps
        self._sum = 0.0
        self._has_bare = False
        # Whether 01/02 is in January shows only at the end, so such days are added to their rows
        # then. Each has its place and its first line here.
        self._days = {"": (0, 0)}
        self._day_of_row = array("i")

    def add(self, cell: str, line: int) -> None:
        """Raises ValueError with what is wrong with the cell."""
        if not self.kind:
            clock = "times of day" if clock_seconds(cell) is not None else "dates"
            self.kind = clock if ":" in cell else "numbers"
        if self.kind == "dates":
            self.values.append(self._moment(cell, line))
        else:
            self.values.append(self._elapsed(cell))

    def pass_over(self, cell: str) -> None:
        """For a row that is left out, whose gap still delays those after it."""
        if self._gaps:
            self._elapsed(cell)

    def seconds(self, unit: Unit = SECONDS) -> "array[float]":
        """The time of each cell, from any origin. `unit` is that of bare numbers."""
        if self.kind == "dates":
            starts = self._day_starts()
            pairs = zip(self.values, self._day_of_row, strict=True)
            return array("d", (value + starts[day] for value, day in pairs))
        if self.kind == "times of day":
            if (times := self.values if self._gaps else over_midnight(self.values)) is None:
                raise InputError(
                    f"{self._name}: the times of day do not show where one day ends; write them "
                    "with dates, as in 2024-05-31 14:05:09"
                )
            return array("d", times)
        if max(map(abs, self.values)) * unit.seconds >= _MOST_SECONDS:
            raise InputError(
                f"{self._name}: as {unit.name}, the times pass 3,000 years; give --time-unit"
            )
        return array("d", (value * unit.seconds for value in self.values))

    def _elapsed(self, cell: str) -> float:
        if self.kind == "times of day":
            if ":" not in cell or (value := clock_seconds(cell)) is None:
                raise ValueError("is not a time of day, such as 14:05:09.25")
        else:
            value = self._number(cell) if cell or not self._gaps or self.values else 0
        if not self._gaps:
            return value
        if value < 0:
            raise ValueError("must not be negative")
        self._sum += value
        return self._sum

    def _number(self, cell: str) -> float:
        unit = None
        parts = _WITH_UNIT.fullmatch(cell) if cell[-1:].isalpha() and len(cell) < 64 else None
        if parts and (unit := UNITS.get(parts[2].lower())):
            cell = parts[1]
        try:
            plain = self._numbers.mark == "." or cell.isdecimal()
            value = float(cell) if plain else self._numbers.read(cell, whole=False)
        except ValueError:
            value = self._numbers.read(cell, whole=False)
        if not abs(value) < _MOST_SECONDS * 1e9:
            raise ValueError("is not a finite time, within 3,000 years")
        if unit:
            self.has_units = True
            value *= unit.seconds / (self._unit or SECONDS).seconds
        elif value:
            self._has_bare = True
        if self.has_units and self._has_bare and not self._unit:
            raise ValueError("mixes times with and without a unit; give --time-unit")
        return value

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
