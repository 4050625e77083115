"""Reads a trace in JSON as a table."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from llmsim._base.errors import InputError
from llmsim._readers.rows import Row, column_name
from llmsim._readers.text import MOST_FILE_BYTES
from llmsim._readers.trace_columns import BLOCKS, CACHED

_SAMPLE_RECORDS = 2000
_MOST_KEYS = 256
_MOST_DEPTH = 4
_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_OPTIONAL = frozenset({*CACHED, *BLOCKS})


def has_content(line: str) -> bool:
    """False for an empty line, a comment and a code fence."""
    return not (line.isspace() or line.startswith(("#", "//", "```")))


def json_table(
    name: str, lines: Iterable[str], listed: bool
) -> tuple[tuple[str, ...], Iterator[Row]]:
    """An object on each line or, if `listed`, one list of them. The first ones name the columns."""
    values = _listed(name, lines) if listed else _lined(lines)
    records = ((number, _record(name, number, value)) for number, value in values)
    sample = list(islice(records, _SAMPLE_RECORDS))
    if not sample:
        raise InputError(f"{name}: has no requests")
    keys = {column_name(_HUMP.sub("_", key)): key for _, record in sample for key in record}
    if len(keys) > _MOST_KEYS:
        raise InputError(f"{name}: has over {_MOST_KEYS} keys; keep those of times and tokens")
    return tuple(keys), _rows(name, list(keys.values()), chain(sample, records))


def _rows(
    name: str, keys: list[str], records: Iterable[tuple[int, dict[str, object]]]
) -> Iterator[Row]:
    late = _OPTIONAL.difference(keys)
    for line, record in records:
        if not late.isdisjoint(record):
            key = min(late.intersection(record))
            raise InputError(f"{name}:{line}: {key}: comes too late; give the first request one")
        yield line, tuple(["" if (cell := record.get(key)) is None else str(cell) for key in keys])


def _lined(lines: Iterable[str]) -> Iterator[tuple[int, object]]:
    return ((number, _parsed(line)) for number, line in enumerate(lines, 1) if has_content(line))


def _listed(name: str, lines: Iterable[str]) -> Iterator[tuple[int, object]]:
    held, size = [], 0
    for line in filter(has_content, lines):
        held.append(line)
        if (size := size + len(line)) > MOST_FILE_BYTES:
            raise InputError(f"{name}: is too large for one JSON list; put an object on each line")
    if not isinstance(values := _parsed("".join(held)), list):
        raise InputError(f"{name}: is not a whole JSON list")
    return enumerate(values, 1)


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _record(name: str, number: int, value: object) -> dict[str, object]:
    if not isinstance(value, dict):
        raise InputError(f"{name}:{number}: is not a whole JSON object; a trace has one a line")
    return _flat(value, _MOST_DEPTH)


def _flat(record: dict[str, object], depth: int) -> dict[str, object]:
    """With the keys of inner objects, such as an API's `usage`. An outer key comes first."""
    for key in [key for key, value in record.items() if type(value) is dict]:
        inner = record.pop(key)
        if depth and isinstance(inner, dict):
            record = _flat(inner, depth - 1) | record
    return record
