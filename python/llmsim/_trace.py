"""Reads traces of requests in one pass: Azure's, Mooncake's, BurstGPT's, and plain tables."""

import json
import os
import warnings
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, Union

from llmsim._arrivals import Arrivals
from llmsim._errors import InputError
from llmsim._keywords import PathLike
from llmsim._tables import (
    Numbers,
    Row,
    column_name,
    open_text,
    read_lines,
    stream_frame,
    stream_table,
)
from llmsim._wording import counted

if TYPE_CHECKING:
    import pandas

TraceSource: TypeAlias = Union[PathLike, "pandas.DataFrame"]

MOST_BYTES = 4 * 10**9
MOST_REQUESTS = 50_000_000
_MOST_TOKENS = 1 << 26
_SAMPLE_ROWS = 2000
_LINES_BETWEEN_REPORTS = 1 << 15

# Each name of the column of times, with its units in a second if it says.
_TIMES: dict[str, float | None] = {
    **dict.fromkeys(("arrival_s", "time_s", "timestamp_s"), 1),
    **dict.fromkeys(("arrival_ms", "time_ms", "timestamp_ms"), 1000),
    **dict.fromkeys(("arrival", "arrival_time", "arrived_at", "timestamp", "time")),
}
_INPUTS = (
    *("input_tokens", "contexttokens", "context_tokens", "request_tokens", "input_length"),
    *("prompt_tokens", "isl"),
)
_OUTPUTS = (
    *("output_tokens", "generatedtokens", "generated_tokens", "response_tokens", "output_length"),
    *("completion_tokens", "osl"),
)
_BLOCKS = "hash_ids"
_KNOWN = frozenset({*_TIMES, *_INPUTS, *_OUTPUTS, _BLOCKS})


@dataclass
class Trace:
    """Requests in the order of their rows, as the columns that the core reads."""

    name: str
    arrival_s: "array[float]" = field(default_factory=lambda: array("d"))
    input_tokens: "array[int]" = field(default_factory=lambda: array("i"))
    output_tokens: "array[int]" = field(default_factory=lambda: array("i"))
    block_counts: "array[int]" = field(default_factory=lambda: array("i"))
    """How many of `blocks` each request has. Empty if the trace has no such column."""
    blocks: "array[int]" = field(default_factory=lambda: array("Q"))
    block_tokens: int = 512


def read_trace(source: TraceSource, progress: Callable[[float], object] | None = None) -> Trace:
    """The trace in a file or a data frame. Its content says which format it has."""
    if not isinstance(source, str | os.PathLike):
        if not hasattr(source, "itertuples"):
            raise InputError(f"trace: must be a path or a data frame, not {type(source).__name__}")
        return _requests("the data frame", *stream_frame("the data frame", source), Numbers(","))
    path = Path(source)
    name = str(path)
    with open_text(path) as text:
        size = os.fstat(text.fileno()).st_size
        if size > MOST_BYTES:
            raise InputError(f"{name}: is over {MOST_BYTES / 1e9:g} GB; replay a part of it")
        lines = read_lines(name, text)
        if progress and size:
            done = partial(os.lseek, text.fileno(), 0, os.SEEK_CUR)
            lines = _reporting(lines, lambda: progress(min(1, done() / size)))
        opening = list(islice(lines, 20))
        first = next((line.strip() for line in opening if _has_content(line)), "")
        if first == "[" or first.replace(" ", "").startswith("[{"):
            raise InputError(f"{name}: is one JSON list; a trace has an object on each line")
        if first.startswith("{"):
            return _requests(name, *_json_table(name, chain(opening, lines)), Numbers(","))
        columns, delimiter, rows = stream_table(name, chain(opening, lines), _KNOWN)
        return _requests(name, columns, rows, Numbers(delimiter))


def _has_content(line: str) -> bool:
    return not (line.isspace() or line.startswith(("#", "//", "```")))


def _reporting(lines: Iterator[str], report: Callable[[], object]) -> Iterator[str]:
    for number, line in enumerate(lines):
        if number % _LINES_BETWEEN_REPORTS == 0:
            report()
        yield line


def _json_table(name: str, lines: Iterable[str]) -> tuple[tuple[str, ...], Iterator[Row]]:
    """JSON Lines as a table, whose columns are the known keys of the first line, and `hash_ids`."""
    records = ((n, _record(name, n, line)) for n, line in enumerate(lines, 1) if _has_content(line))
    first = next(records)
    keys = {_BLOCKS: _BLOCKS} | {column_name(k): k for k in first[1] if column_name(k) in _KNOWN}
    rows = (
        (line, tuple(["" if (cell := record.get(k)) is None else str(cell) for k in keys.values()]))
        for line, record in chain([first], records)
    )
    return tuple(keys), rows


def _record(name: str, number: int, line: str) -> dict[str, object]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise InputError(f"{name}:{number}: is not a whole JSON object; a trace has one a line")
    return record


def _place(name: str, columns: Sequence[str], aliases: Iterable[str]) -> int:
    """The column under the first of its names that the table has."""
    for alias in aliases:
        if alias in columns:
            return columns.index(alias)
    usual, *others = aliases
    raise InputError(f"{name}: a trace needs a column {usual} (or {', '.join(others)})")


def _requests(name: str, columns: Sequence[str], rows: Iterator[Row], numbers: Numbers) -> Trace:
    places = [_place(name, columns, aliases) for aliases in (_TIMES, _INPUTS, _OUTPUTS)]
    when, given, made = places
    ids = columns.index(_BLOCKS) if _BLOCKS in columns else None
    mooncake = (columns[when], columns[given]) == ("timestamp", "input_length")
    marks_failures = columns[made] == "response_tokens"  # As BurstGPT does.
    arrivals = Arrivals(name, numbers, 1000 if mooncake else _TIMES[columns[when]])
    trace = Trace(name)
    failures = 0
    for line, cells in _primed(numbers, places, rows):
        if len(cells) != len(columns):
            cells = _fitted(f"{name}:{line}", cells, len(columns))
        try:
            output = _tokens(cells[at := made], numbers, least=0 if marks_failures else 1)
            if output == 0:
                failures += 1
                continue
            trace.output_tokens.append(output)
            trace.input_tokens.append(_tokens(cells[at := given], numbers, least=1))
            arrivals.add(cells[at := when], line)
            if ids is not None:
                _add_blocks(trace, cells[at := ids])
        except ValueError as error:
            problem = f"{cells[at][:40]!r} {error}" if cells[at] else "is missing"
            raise InputError(f"{name}:{line}: {columns[at]}: {problem}") from None
        if len(trace.output_tokens) > MOST_REQUESTS:
            raise InputError(f"{name}: has over {MOST_REQUESTS:,} requests; replay a part of it")
    if failures:
        skipped = f"skipped {counted(failures, 'failed request')}, with 0 response tokens"
        warnings.warn(f"{name}: {skipped}", stacklevel=4)
    if not trace.output_tokens:
        raise InputError(f"{name}: has no requests")
    trace.arrival_s = arrivals.seconds()
    return trace


def _primed(numbers: Numbers, places: Sequence[int], rows: Iterator[Row]) -> Iterator[Row]:
    """The same rows, once `numbers` has learnt what the first of them can tell."""
    sample = list(islice(rows, _SAMPLE_ROWS))
    for _, cells in sample:
        for place in places:
            if place < len(cells):
                numbers.learn(cells[place], whole=place != places[0])
    return chain(sample, rows)


def _fitted(origin: str, cells: tuple[str, ...], width: int) -> tuple[str, ...]:
    if any(cells[width:]):
        raise InputError(
            f"{origin}: the row has more cells than the header has columns; "
            "quote a number that holds a comma"
        )
    return (cells + ("",) * width)[:width]


def _tokens(cell: str, numbers: Numbers, least: int) -> int:
    count = int(cell) if cell.isdecimal() and len(cell) < 20 else numbers.read(cell, whole=True)
    if not least <= count <= _MOST_TOKENS or count % 1:
        raise ValueError(f"must be a whole number from {least} to {_MOST_TOKENS:,}")
    return int(count)


def _add_blocks(trace: Trace, cell: str) -> None:
    try:
        # An id may be a signed hash. NumPy writes a list without commas.
        ids = [int(word) % 2**64 for word in cell.strip("[]").replace(",", " ").split()]
    except ValueError:
        raise ValueError("must be a list of whole numbers") from None
    if (len(ids) - 1) * trace.block_tokens >= trace.input_tokens[-1]:
        raise ValueError(f"has more than one id for each {trace.block_tokens} input tokens")
    trace.blocks.extend(ids)
    trace.block_counts.append(len(ids))
