"""Reads an hourly profile of load."""

import warnings
from pathlib import Path

from llmsim._errors import InputError
from llmsim._keywords import PathLike
from llmsim._tables import parse_table, read_text

_COLUMN = "requests_per_s"
_GREATEST_RATE = 1e9


def read_profile(path: PathLike) -> list[str]:
    """The rate of each hour, from a table with a row for each."""
    table = parse_table(str(Path(path)), read_text(Path(path)))
    if _COLUMN not in table.columns or not table.rows:
        raise InputError(f"{table.name}: needs a column {_COLUMN}, and a row for each hour")
    index = table.columns.index(_COLUMN)
    rates = []
    for line, cells in table.rows:
        if len(cells) > len(table.columns):
            raise InputError(
                f"{table.name}:{line}: the row has more cells than the header has columns; "
                "quote a number that holds a comma"
            )
        cell = cells[index] if index < len(cells) else ""
        if (rate := _rate(cell)) is None:
            raise InputError(
                f"{table.name}:{line}: {_COLUMN}: {cell!r} must be a number from 0 to "
                f"{_GREATEST_RATE:,.0f}"
            )
        rates.append(repr(rate))
    for note in table.notes:
        warnings.warn(note, stacklevel=3)
    return rates


def _rate(cell: str) -> float | None:
    try:
        rate = float(cell)
    except ValueError:
        return None
    return rate if 0 <= rate <= _GREATEST_RATE else None
