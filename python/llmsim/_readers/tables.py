"""Reads tables, as spreadsheets, scripts and pandas write them."""

import codecs
import csv
import importlib
import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain, islice, starmap
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from llmsim._base.errors import InputError

if TYPE_CHECKING:
    import pandas

Row: TypeAlias = tuple[int, tuple[str, ...]]
"""A line's number in its file, and its cells."""

MOST_FILE_BYTES = 256 << 20
MOST_ROWS = 1_000_000
_MOST_COLUMNS = 4096
_DELIMITERS = ",;\t"
_MOST_TITLE_LINES = 20
_OPENING_LINES = 10 * _MOST_TITLE_LINES  # Empty lines are no title lines.
_LONGEST_LINE = 1 << 22
_OPENING_BYTES = 1 << 16
# Every kind of table has at least one of these, and tables of cases have two.
_HEADER_WORDS = frozenset(
    {"case_id", "system", "isl", "osl", "m", "n", "k", "op", "bytes"}
    | {"phase", "kv_len", "experts", "top_k", "seq_len", "global_batch", "requests_per_s"}
)
_TEXT_COLUMNS = frozenset(
    {"case_id", "model", "system", "engine", "engine_version", "framework_version", "source"}
)

# By its first bytes, the module that unpacks a file.
_PACKINGS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ\0": "lzma"}
_OTHER_FILES = {
    b"\x28\xb5\x2f\xfd": "is packed with zstd; unpack it with zstd -d, or use gzip, bzip2 or xz",
    b"PAR1": "is a Parquet file; save it as CSV",
}

_TOTALS = r"(grand |sub-? ?)?totals?|sum|summe|gesamt|all|overall|combined|average"
_TOTAL = re.compile(rf"\W*({_TOTALS})\W*", re.IGNORECASE)
_SUMMARY = re.compile(
    rf"\b({_TOTALS}|avg|mean|median|max(imum)?|min(imum)?|peak|std|count|p\d\d)\b", re.IGNORECASE
)

_NOT_MEASURED = frozenset({"nan", "na", "n/a", "#n/a", "null", "-"})

_EXPONENT = r"([eE][-+]?\d+)?"
_WITH_POINT = re.compile(rf"[-+]?(\d+|[1-9]\d{{0,2}}([,\s]\d{{3}})+)(\.\d+)?{_EXPONENT}")
_WITH_COMMA = re.compile(rf"[-+]?(\d+|[1-9]\d{{0,2}}([.\s]\d{{3}})+)(,\d+)?{_EXPONENT}")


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


class Numbers:
    """Reads the numbers of one table, cell by cell, and learns its decimal mark from them."""

    def __init__(self, delimiter: str) -> None:
        self.mark = ""
        self._delimiter = delimiter

    def learn(self, cell: str, whole: bool) -> None:
        """Take the mark from a cell that shows it, as 1,024 does among whole numbers."""
        readings = {} if self.mark else _readings(cell)
        if whole and not (self._delimiter == "," and "." in cell):
            readings = {mark: value for mark, value in readings.items() if value.is_integer()}
        if len(readings) == 1:
            (self.mark,) = readings

    def read(self, cell: str, whole: bool) -> float:
        """The cell's value. Raises ValueError with what is wrong with it."""
        self.learn(cell, whole)
        readings = _readings(cell)
        if self.mark in readings:
            return readings[self.mark]
        if not readings:
            raise ValueError("is not a number")
        if self.mark:
            raise ValueError(f"does not fit the decimal mark {self.mark!r} of the other cells")
        usual = ("." in cell and self._delimiter != ";") or (whole and self._delimiter == ",")
        if not usual and len(set(readings.values())) > 1:
            raise ValueError("may be a fraction or thousands; leave thousands separators out")
        return next(iter(readings.values()))


def _readings(cell: str) -> dict[str, float]:
    """A cell's value under each decimal mark that it allows."""
    readings = {}
    if _WITH_POINT.fullmatch(cell):
        readings["."] = float(_without_groups(cell, "."))
    if _WITH_COMMA.fullmatch(cell):
        readings[","] = float(_without_groups(cell, ","))
    return readings


def _without_groups(cell: str, mark: str) -> str:
    return re.sub(r"[,\s]" if mark == "." else r"[.\s]", "", cell).replace(",", ".")


def is_total(cell: str) -> bool:
    """Whether a cell is no more than a word such as `Total`."""
    return bool(_TOTAL.fullmatch(cell))


def is_summary(cell: str) -> bool:
    """Whether a cell that should hold a time labels a summary, as `Daily peak` does."""
    return not cell[:1].isdigit() and bool(_SUMMARY.search(cell))


def read_text(path: Path) -> str:
    """A file in UTF-8, UTF-16 or Windows-1252, packed or not, with `\\n` for every line ending."""
    with _open(path) as file:
        content = bytearray()
        while piece := file.read(1 << 20):  # In pieces, since a pipe has no size to ask for.
            content += piece
            if max(len(content), os.fstat(file.fileno()).st_size) > MOST_FILE_BYTES:
                raise InputError(f"{path}: is over {MOST_FILE_BYTES >> 20} MiB; split it")
    text = content.decode(_encoding(path, content, complete=True), errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def open_text(path: Path) -> Iterator[io.TextIOWrapper]:
    """As `read_text`, for a file too large to hold. Its opening decides its encoding."""
    with _open(path) as file:
        encoding = _encoding(path, file.peek(), complete=False)
        with io.TextIOWrapper(file, encoding, errors="replace") as text:
            yield text


def read_lines(name: str, text: io.TextIOWrapper) -> Iterator[str]:
    """The lines of a file, of which none may fill the memory."""
    while line := text.readline(_LONGEST_LINE):
        if len(line) == _LONGEST_LINE:
            raise InputError(f"{name}: has a line of over {_LONGEST_LINE:,} characters")
        yield line


@contextmanager
def _open(path: Path) -> Iterator["io.BufferedReader[io.FileIO]"]:
    try:
        file = io.BufferedReader(io.FileIO(path), _OPENING_BYTES)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot be read: {getattr(error, 'strerror', error)}") from None
    with file:
        try:
            start = file.peek()
            if packing := next((m for mark, m in _PACKINGS.items() if start.startswith(mark)), ""):
                with _unpacked(path, file, packing) as unpacked:
                    yield unpacked
            else:
                yield file
        except OSError as error:
            raise InputError(f"{path}: cannot be read: {error.strerror or error}") from None


@contextmanager
def _unpacked(
    path: Path, file: io.BufferedIOBase, packing: str
) -> Iterator["io.BufferedReader[io.FileIO]"]:
    import lzma
    import zlib

    try:
        with io.BufferedReader(
            importlib.import_module(packing).open(file), _OPENING_BYTES
        ) as inner:
            yield inner
    except (EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{path}: cannot be unpacked: {error}") from None


def _encoding(path: Path, content: bytes | bytearray, complete: bool) -> str:
    for mark, problem in _OTHER_FILES.items():
        if content.startswith(mark):
            raise InputError(f"{path}: {problem}")
    for encoding in _encodings(content):
        with suppress(UnicodeDecodeError):
            if "\0" not in codecs.getincrementaldecoder(encoding)().decode(content, complete):
                return encoding
    raise InputError(f"{path}: is not a text file; unpack an archive, and save a workbook as CSV")


def _encodings(content: bytes | bytearray) -> tuple[str, ...]:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return ("utf-16",)
    # With no byte-order mark, UTF-16 shows in the zero half of each ASCII character.
    even, odd = content[0:16:2], content[1:16:2]
    if all(even) and not any(odd):
        return ("utf-16-le", "utf-8")
    if all(odd) and not any(even):
        return ("utf-16-be", "utf-8")
    return ("utf-8-sig", "cp1252")


def parse_table(name: str, text: str, header_words: Set[str] = frozenset()) -> CaseTable:
    """The table in text whose cells are set apart by commas, semicolons or tabs."""
    columns, delimiter, body = stream_table(name, io.StringIO(text), _HEADER_WORDS | header_words)
    rows = _held(name, body)
    # Exports often end every line with a delimiter, or the header alone.
    named = len(_without_empty_end(columns, 0))
    rows = [(line, _without_empty_end(cells, len(columns))) for line, cells in rows]
    notes = []
    if short := [line for line, cells in rows if len(cells) < named]:
        others = f", as do {len(short) - 1:,} more" if len(short) > 1 else ""
        notes.append(
            f"{name}:{short[0]}: the row has fewer cells than the header has columns{others}; "
            "the missing cells are taken as empty"
        )
    if delimiter == ";":
        notes += _doubtful_point(name, columns, rows)
    return CaseTable(name, columns, _with_plain_numbers(columns, rows), tuple(notes))


def parse_stacked_tables(name: str, text: str, header_words: Set[str]) -> list[CaseTable]:
    """Tables one below another, as a tool exports them. Each header has one of `header_words`."""
    columns, _, body = stream_table(name, io.StringIO(text), header_words)
    rows = _held(name, body)
    plain = _plain_numbers({cell for _, cells in rows for cell in cells})
    stack: list[tuple[tuple[str, ...], list[Row]]] = [(_without_empty_end(columns, 0), [])]
    for line, cells in rows:
        if header_words & set(map(column_name, cells)):
            stack.append((_columns(f"{name}:{line}", _without_empty_end(cells, 0)), []))
        else:
            columns, below = stack[-1]
            kept = _without_empty_end(cells, len(columns))
            below.append((line, tuple(plain.get(cell, cell) for cell in kept)))
    return [CaseTable(name, columns, tuple(below)) for columns, below in stack]


def likely_header(text: str, header_words: Set[str]) -> set[str]:
    """The columns that `stream_table` would find. Any text has some, table or not."""
    opening = text[:_OPENING_BYTES].split("\n")[:_OPENING_LINES]
    skipped, delimiter = _find_header(opening, header_words)
    return _names_in(opening[skipped], delimiter)


def stream_table(
    name: str, text: Iterable[str], header_words: Set[str]
) -> tuple[tuple[str, ...], str, Iterator[Row]]:
    """The columns, the delimiter, and the rows that are not empty, each read when it is asked for.

    The header is the line near the top that has the most of `header_words`.
    """
    lines = ("\n" if line.startswith("```") else line for line in text)
    opening = list(islice(lines, _OPENING_LINES))
    skipped, delimiter = _find_header(opening, header_words)
    rows = _records(name, chain(opening[skipped:], lines), delimiter, first_line=skipped + 1)
    line, header = next(rows, (0, ()))
    if not header:
        raise InputError(f"{name}: is empty; a table needs a header and rows")
    return _columns(f"{name}:{line}", header), delimiter, rows


def frame_table(name: str, frame: "pandas.DataFrame") -> CaseTable:
    """A data frame's rows, numbered from 1. A named index counts as columns."""
    columns, rows = stream_frame(name, frame)
    return CaseTable(name, columns, tuple(_held(name, rows)))


def _held(name: str, rows: Iterator[Row]) -> list[Row]:
    held = list(islice(rows, MOST_ROWS + 1))
    if len(held) > MOST_ROWS:
        raise InputError(f"{name}: has over {MOST_ROWS:,} rows; split it")
    return held


def stream_frame(name: str, frame: "pandas.DataFrame") -> tuple[tuple[str, ...], Iterator[Row]]:
    """The columns and rows of `frame_table`, each row made when it is asked for."""
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    values = frame.astype(object).where(frame.notna(), "").itertuples(index=False, name=None)
    rows = ((number, tuple(map(_frame_cell, row))) for number, row in enumerate(values, 1))
    return _columns(name, map(str, frame.columns)), rows


def _frame_cell(value: object) -> str:
    # pandas turns a column of whole numbers into floats when one of them is missing.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def column_name(header: str) -> str:
    """A header in lower case, with `_` between its words."""
    return re.sub(r"[\s-]+", "_", header.strip().lower())


def _columns(origin: str, headers: Iterable[str]) -> tuple[str, ...]:
    columns = tuple(map(column_name, headers))
    if len(_without_empty_end(columns, 0)) > _MOST_COLUMNS:
        raise InputError(f"{origin}: has over {_MOST_COLUMNS:,} columns")
    seen = set()
    for column in filter(None, columns):
        if column in seen:
            raise InputError(f"{origin}: the column {column!r} appears twice; keep one")
        seen.add(column)
    return columns


def _find_header(lines: Sequence[str], header_words: Set[str]) -> tuple[int, str]:
    """The lines to skip, and the delimiter: those that show the most columns of known names."""

    def known_columns(choice: tuple[int, str]) -> int:
        return len(header_words & _names_in(lines[choice[0]], choice[1]))

    filled = (number for number, line in enumerate(lines) if line.strip())
    choices = [
        (n, delimiter) for n in islice(filled, _MOST_TITLE_LINES) for delimiter in _DELIMITERS
    ]
    return max(choices, key=known_columns, default=(0, ","))


def _names_in(line: str, delimiter: str) -> set[str]:
    return set(map(column_name, line.replace('"', "").split(delimiter, _MOST_COLUMNS)))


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


def _without_empty_end(cells: tuple[str, ...], kept: int) -> tuple[str, ...]:
    end = len(cells)
    while end > kept and not cells[end - 1]:
        end -= 1
    return cells[:end]


def _doubtful_point(name: str, columns: Sequence[str], rows: Sequence[Row]) -> list[str]:
    """Those who write semicolons often mean a thousand by 1.000, and no other cell may tell."""
    numbers = [
        (line, cell)
        for line, row in rows
        for column, cell in zip(columns, row, strict=False)
        if column not in _TEXT_COLUMNS
        and (_WITH_POINT.fullmatch(cell) or _WITH_COMMA.fullmatch(cell))
    ]
    if not all(_WITH_POINT.fullmatch(cell) and _WITH_COMMA.fullmatch(cell) for _, cell in numbers):
        return []
    advice = "is read with a decimal point; if it means thousands, leave the point out"
    return [f"{name}:{line}: {cell} {advice}" for line, cell in numbers if "." in cell][:1]


def _with_plain_numbers(columns: Sequence[str], rows: Sequence[Row]) -> tuple[Row, ...]:
    """The rows with numbers as the core reads them, and with marks of a missing value emptied."""
    words = {index for index, column in enumerate(columns) if column in _TEXT_COLUMNS}
    measured = {index for index, column in enumerate(columns) if column.startswith("measured_")}
    plain = _plain_numbers(
        {cell for _, row in rows for n, cell in enumerate(row) if n not in words}
    )

    def rewritten(index: int, cell: str) -> str:
        if index in measured and cell.lower() in _NOT_MEASURED:
            return ""
        # As R writes an empty cell.
        if cell == "NA" and columns[index : index + 1] != ("case_id",):
            return ""
        return cell if index in words else plain.get(cell, cell)

    return tuple((line, tuple(starmap(rewritten, enumerate(row)))) for line, row in rows)


def _plain_numbers(cells: set[str]) -> dict[str, str]:
    """Reads 12,5 and 2,097,152. Only a file's other cells can tell whether 1,024 is a fraction."""
    pointed = set(filter(_WITH_POINT.fullmatch, cells))
    commaed = set(filter(_WITH_COMMA.fullmatch, cells))
    only_pointed, only_commaed = pointed - commaed, commaed - pointed
    by_point = only_pointed if only_commaed else pointed if only_pointed else set()
    by_comma = only_commaed if only_pointed else commaed if only_commaed else set()
    plain = {cell: "".join(cell.split()) for cell in pointed & commaed}
    plain |= {cell: _without_groups(cell, ".") for cell in by_point}
    return plain | {cell: _without_groups(cell, ",") for cell in by_comma}
