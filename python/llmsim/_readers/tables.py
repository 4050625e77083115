"""Reads tables, as spreadsheets, scripts and pandas write them."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice, repeat, zip_longest
from typing import IO, TYPE_CHECKING

from llmsim._base.errors import InputError
from llmsim._readers.numbers import marks_in, plain_number, readings
from llmsim._readers.rows import Row, frame_rows, text_rows, trimmed

if TYPE_CHECKING:
    import pandas

MOST_ROWS = 1_000_000
_SURVEYED_ROWS = 1000  # At a time.
_MOST_VALUES = 128  # More than there are ways to write nothing, in any letter case.
# Every kind of table has at least one of these, and tables of cases have two.
_HEADER_WORDS = frozenset(
    {"case_id", "system", "isl", "osl", "m", "n", "k", "op", "bytes"}
    | {"phase", "kv_len", "experts", "top_k", "seq_len", "global_batch", "requests_per_s"}
)
_TEXT_COLUMNS = frozenset(
    {"case_id", "model", "system", "engine", "engine_version", "framework_version", "source"}
)
_NOT_MEASURED = frozenset({"nan", "na", "n/a", "#n/a", "null", "-"})


@dataclass(frozen=True)
class CaseTable:
    """Cases as text. An empty cell is a missing value."""

    name: str
    """For messages."""
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    notes: tuple[str, ...] = ()
    """Shown as warnings."""
    hints: dict[str, str] = field(default_factory=dict, hash=False)
    """By column, values guessed from the file, for where neither a cell nor a flag gives one."""


@dataclass(frozen=True)
class TableStream:
    """A table whose rows are still to be read, once."""

    name: str
    columns: tuple[str, ...]
    rows: Iterator[Row]
    values: Mapping[str, Set[str]]
    """By column, all its distinct cells, or enough of them to tell whether it says anything."""
    notes: tuple[str, ...] = ()
    hints: dict[str, str] = field(default_factory=dict)

    def take(self, count: int | None = None) -> CaseTable:
        """The next rows, or all that are left."""
        rows = tuple(islice(self.rows, count))
        return CaseTable(self.name, self.columns, rows, self.notes, self.hints)


def streamed(table: CaseTable) -> TableStream:
    """A table that is held already."""
    values = dict(_distinct(table.columns, table.rows))
    return TableStream(
        table.name, table.columns, iter(table.rows), values, table.notes, table.hints
    )


def frame_table(name: str, frame: "pandas.DataFrame") -> CaseTable:
    """A data frame's rows, numbered from 1. A named index counts as columns."""
    columns, rows = frame_rows(name, frame)
    return CaseTable(name, columns, tuple(chain.from_iterable(_batches(name, rows))))


def parse_table(name: str, text: str, header_words: Set[str] = frozenset()) -> CaseTable:
    """The table in text whose cells are set apart by commas, semicolons or tabs."""
    return stream_table(name, io.StringIO(text), header_words).take()


def stream_table(name: str, text: IO[str], header_words: Set[str]) -> TableStream:
    """As `parse_table`, in two passes, since the last row may show what 1.024 is in the first."""

    def from_the_top() -> tuple[tuple[str, ...], str, Iterator[Row]]:
        text.seek(0)
        return text_rows(name, text, _HEADER_WORDS | header_words)

    columns, delimiter, rows = from_the_top()
    survey = _Survey(columns, delimiter)
    for batch in _batches(name, rows):
        survey.add(batch)

    @lru_cache(maxsize=4096)
    def plain(column: str, cell: str) -> str:
        if column.startswith("measured_") and cell.lower() in _NOT_MEASURED:
            return ""
        if cell == "NA" and column != "case_id":  # As R writes an empty cell.
            return ""
        return cell if column in _TEXT_COLUMNS else plain_number(cell, survey.marks)

    rows = (
        (line, tuple(map(plain, chain(columns, repeat("")), trimmed(cells, len(columns)))))
        for line, cells in from_the_top()[2]
    )
    values = {key: {plain(key, cell) for cell in cells} for key, cells in survey.values.items()}
    return TableStream(name, columns, rows, values, tuple(survey.notes(name)))


class _Survey:
    """What only all the rows of a table can tell."""

    def __init__(self, columns: tuple[str, ...], delimiter: str) -> None:
        self.values: dict[str, set[str]] = {}
        self.marks: set[str] = set()
        self._columns = columns
        self._delimiter = delimiter
        self._short_rows = self._first_short = 0
        self._doubtful: tuple[int, str] | None = None

    def add(self, rows: Sequence[Row]) -> None:
        named = len(trimmed(self._columns))
        if short := [line for line, cells in rows if len(cells) < named]:
            self._first_short = self._first_short or short[0]
            self._short_rows += len(short)
        for column, cells in _distinct(self._columns, rows):
            if len(kept := self.values.setdefault(column, set())) < _MOST_VALUES:
                kept.update(islice(cells - kept, _MOST_VALUES))
            if column not in _TEXT_COLUMNS:
                self.marks |= marks_in(cells)
        # Those who write semicolons often mean a thousand by 1.000, and no other cell may tell.
        if self._delimiter == ";" and not (self.marks or self._doubtful):
            pointed = (
                (line, cell)
                for line, cells in rows
                for column, cell in zip(self._columns, cells, strict=False)
                if "." in cell and column not in _TEXT_COLUMNS and readings(cell)
            )
            self._doubtful = next(pointed, None)

    def notes(self, name: str) -> Iterator[str]:
        if self._short_rows:
            others = f", as do {self._short_rows - 1:,} more" if self._short_rows > 1 else ""
            yield (
                f"{name}:{self._first_short}: the row has fewer cells than the header has "
                f"columns{others}; the missing cells are taken as empty"
            )
        if self._doubtful and not self.marks:
            yield (
                "{}:{}: {} is read with a decimal point; if it means thousands, leave the point out"
            ).format(name, *self._doubtful)


def _distinct(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[tuple[str, set[str]]]:
    down = zip_longest(*(cells for _, cells in rows), fillvalue="")
    return zip(chain(columns, repeat("")), map(set, down), strict=False)


def _batches(name: str, rows: Iterator[Row]) -> Iterator[list[Row]]:
    count = 0
    while batch := list(islice(rows, _SURVEYED_ROWS)):
        if (count := count + len(batch)) > MOST_ROWS:
            raise InputError(f"{name}: has over {MOST_ROWS:,} rows; split it")
        yield batch
