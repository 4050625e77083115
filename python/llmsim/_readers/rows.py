"""Finds the header of delimited text or of a data frame, and gives the rows one at a time."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import chain, islice, product
from typing import TYPE_CHECKING, TypeAlias

from llmsim._base.errors import InputError

if TYPE_CHECKING:
    import pandas

Row: TypeAlias = tuple[int, tuple[str, ...]]
"""A line's number in its file, and its cells."""

_MOST_COLUMNS = 4096
_MOST_TITLE_LINES = 20
_OPENING_LINES = 10 * _MOST_TITLE_LINES  # Empty lines are no title lines.

_TOTALS = r"(grand |sub-? ?)?totals?|sum|summe|gesamt|all|overall|combined|average"
_TOTAL = re.compile(rf"\W*({_TOTALS})\W*", re.IGNORECASE)
_SUMMARY = re.compile(
    rf"\b({_TOTALS}|avg|mean|median|max(imum)?|min(imum)?|peak|std|count|p\d\d)\b", re.IGNORECASE
)


def text_rows(
    name: str, text: Iterable[str], header_words: Set[str]
) -> tuple[tuple[str, ...], str, Iterator[Row]]:
    """The columns, the delimiter, and the rows that are not empty.

    The header is the line near the top that has the most of `header_words`.
    """
    lines = ("\n" if line.startswith("```") else line for line in text)
    opening = list(islice(lines, _OPENING_LINES))
    skipped, delimiter, _ = find_header(opening, header_words)
    rows = _records(name, chain(opening[skipped:], lines), delimiter, first_line=skipped + 1)
    line, header = next(rows, (0, ()))
    if not header:
        raise InputError(f"{name}: is empty; a table needs a header and rows")
    return column_names(f"{name}:{line}", header), delimiter, rows


def frame_rows(name: str, frame: "pandas.DataFrame") -> tuple[tuple[str, ...], Iterator[Row]]:
    """The columns, a named index among them, and the rows, numbered from 1."""
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    values = frame.astype(object).where(frame.notna(), "").itertuples(index=False, name=None)
    rows = ((number, tuple(map(_frame_cell, row))) for number, row in enumerate(values, 1))
    return column_names(name, map(str, frame.columns)), rows


def _frame_cell(value: object) -> str:
    # pandas turns a column of whole numbers into floats when one of them is missing.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def find_header(lines: Sequence[str], header_words: Set[str]) -> tuple[int, str, set[str]]:
    """The lines to skip and the delimiter that show the most known names, and the names shown."""
    filled = (number for number, line in enumerate(lines[:_OPENING_LINES]) if line.strip())
    choices = (
        (n, mark, set(map(column_name, lines[n].replace('"', "").split(mark, _MOST_COLUMNS))))
        for n, mark in product(islice(filled, _MOST_TITLE_LINES), ",;\t")
    )
    return max(choices, key=lambda choice: len(header_words & choice[2]), default=(0, ",", set()))


def column_name(header: str) -> str:
    """A header in lower case, with `_` between its words."""
    return re.sub(r"[\s-]+", "_", header.strip().lower())


def column_names(origin: str, headers: Iterable[str]) -> tuple[str, ...]:
    """As `column_name`, of a whole header, in which none may repeat."""
    columns = tuple(map(column_name, headers))
    if len(trimmed(columns)) > _MOST_COLUMNS:
        raise InputError(f"{origin}: has over {_MOST_COLUMNS:,} columns")
    seen = set()
    for column in filter(None, columns):
        if column in seen:
            raise InputError(f"{origin}: the column {column!r} appears twice; keep one")
        seen.add(column)
    return columns


def _records(name: str, lines: Iterable[str], delimiter: str, first_line: int) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = first_line
    try:
        for cells in reader:
            if any(row := tuple(map(str.strip, cells))):
                yield line, row
            line = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(f"{name}:{line}: is not valid CSV ({error}); check its quotes") from None


def trimmed(cells: tuple[str, ...], kept: int = 0) -> tuple[str, ...]:
    """Without empty cells after the first `kept`. Exports often end lines with a delimiter."""
    end = len(cells)
    while end > kept and not cells[end - 1]:
        end -= 1
    return cells[:end]


def fitted(origin: str, cells: tuple[str, ...], width: int) -> tuple[str, ...]:
    """A cell for each column."""
    if any(cells[width:]):
        raise InputError(
            f"{origin}: the row has more cells than the header has columns; "
            "quote a number that holds a comma"
        )
    return (cells + ("",) * width)[:width]


def is_total(cell: str) -> bool:
    """Whether a cell is no more than a word such as `Total`."""
    return bool(_TOTAL.fullmatch(cell))


def is_summary(cell: str) -> bool:
    """Whether a cell that should hold a time labels a summary, as `Daily peak` does."""
    return not cell[:1].isdigit() and bool(_SUMMARY.search(cell))
