"""Reads the column of a trace that says when requests arrive: numbers, times of day or dates."""

import re
from array import array

from llmsim._base.errors import InputError
from llmsim._readers.clock import clock_seconds, over_midnight
from llmsim._readers.dates import Dates
from llmsim._readers.numbers import Numbers
from llmsim._readers.time_units import SECONDS, UNITS, Unit

_MOST_SECONDS = 1e11

_WITH_UNIT = re.compile(r"(.*\d)\s*([^\W\d_]+)")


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
        self._dates = Dates(name)

    def add(self, cell: str, line: int) -> None:
        """Raises ValueError with what is wrong with the cell."""
        if not self.kind:
            clock = "times of day" if clock_seconds(cell) is not None else "dates"
            self.kind = clock if ":" in cell else "numbers"
        if self.kind == "dates":
            self._dates.add(cell, line)
        else:
            self.values.append(self._elapsed(cell))

    def pass_over(self, cell: str) -> None:
        """For a row that is left out, whose gap still delays those after it."""
        if self._gaps:
            self._elapsed(cell)

    def seconds(self, unit: Unit = SECONDS) -> "array[float]":
        """The time of each cell, from any origin. `unit` is that of bare numbers."""
        if self.kind == "dates":
            return self._dates.seconds()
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
