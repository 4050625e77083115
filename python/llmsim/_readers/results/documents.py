"""JSON and CSV as benchmarks write them, with the line of each part kept for messages."""

import io
import json
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from llmsim._base.errors import InputError
from llmsim._readers.numbers import marks_in, plain_number
from llmsim._readers.rows import column_name, column_names, find_header, text_rows, trimmed
from llmsim._readers.text import PIECE

_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")
_HEADER_WORDS = frozenset({"metric", "config_name"})


class UnusableError(Exception):
    """Why a run, or a test of one, cannot be compared with a prediction."""


@dataclass(frozen=True)
class Record:
    """A JSON object or a CSV row. Keys are in lower case. A null or empty value is missing."""

    path: Path
    line: int
    values: Mapping[str, object]
    prefix: str = ""
    """The keys that lead here from the outermost object, each ended by a dot."""

    def error(self, message: str) -> InputError:
        """An error that names the file and the line."""
        return InputError(f"{self.path}:{self.line}: {message}")

    def has(self, key: str) -> bool:
        """Whether the key has a value."""
        return self.values.get(key) not in (None, "")

    def child(self, *keys: str) -> "Record":
        """The object under these keys in turn, or an empty one."""
        value: object = self.values
        for key in keys:
            value = value.get(key) if isinstance(value, Mapping) else None
        prefix = self.prefix + "".join(f"{key}." for key in keys)
        return Record(self.path, self.line, value if isinstance(value, Mapping) else {}, prefix)

    def first_child(self, *places: str) -> "Record":
        """The first object that is not empty, of the places where releases put it, as in `a.b`."""
        found = [self.child(*place.split(".")) for place in places]
        return next((each for each in found if each.values), found[0])

    def children(self, key: str) -> list["Record"]:
        """The objects in the list under this key."""
        items = self.values.get(key)
        return [
            Record(self.path, self.line, item, f"{self.prefix}{key}.{index}.")
            for index, item in enumerate(items if isinstance(items, list) else [])
            if isinstance(item, Mapping)
        ]

    def text(self, key: str) -> str:
        """A text or a list of texts, on one line; empty for anything else."""
        value = self.values.get(key)
        items = value if isinstance(value, list) else [value]
        return " ".join(", ".join(item for item in items if isinstance(item, str)).split())

    def flag(self, key: str) -> bool:
        """Whether a switch is on. Some tools write theirs as text."""
        return str(self.values.get(key)).strip().lower() in ("true", "1", "on", "yes")

    def number(self, key: str) -> float:
        """A finite number, 0 or more, which may be written as text."""
        if not self.has(key):
            raise self.error(f"{self.prefix}{key} is missing")
        text = str(self.values[key])
        try:
            value = float(text)
        except ValueError:
            value = -1
        if not 0 <= value <= sys.maxsize:
            raise self.error(f"{self.prefix}{key}: {text[:40]!r} must be a number, 0 or more")
        return value

    def optional(self, key: str) -> float | None:
        """A number, or None if it is missing or 0, which tools write for what they did not time."""
        return (self.number(key) or None) if self.has(key) else None

    def count(self, key: str) -> int | None:
        """As `optional`, rounded."""
        return round(self.optional(key) or 0) or None

    def rate(self, key: str) -> float | None:
        """As `optional`, and None also for an infinite rate."""
        infinite = str(self.values.get(key)).lower() in ("inf", "infinity")
        return None if infinite else self.optional(key)


def json_records(path: Path, text: str) -> list[Record]:
    """The objects of a file that holds one, several in a row, or a list of them."""
    decoder = json.JSONDecoder(object_hook=_with_plain_keys)
    records = []
    start, end, line = 0, 0, 1
    while (gap := _BETWEEN_OBJECTS.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            fault = f"{error.msg.removesuffix(' at').lower()} at column {error.colno}"
            raise InputError(
                f"{path}:{error.lineno}: the JSON is broken or cut short: {fault}"
            ) from None
        except (ValueError, RecursionError):
            raise InputError(f"{path}:{line}: the JSON is too deep, or a number too long") from None
        records.append(Record(path, line, value if isinstance(value, dict) else {}))
    return records


def _with_plain_keys(values: dict[str, object]) -> dict[str, object]:
    """A key that is plain already wins over another spelling, such as a user's own metadata."""
    plain = {key.strip().lower(): value for key, value in values.items()}
    return plain | {key: values[key] for key in plain if key in values}


def is_csv_export(text: str) -> bool:
    """Whether the text opens as a table of metrics or a sweep's report, and not one of cases."""
    *_, columns = find_header(text[:PIECE].split("\n"), _HEADER_WORDS)
    of_metrics = "metric" in columns and bool(columns & {"avg", "value"})
    return (of_metrics or "config_name" in columns) and not columns & {"osl", "system"}


def csv_blocks(path: Path, text: str) -> list[list[Record]]:
    """The rows of each of an export's tables, which stand one below another."""
    header, _, body = text_rows(str(path), io.StringIO(text), _HEADER_WORDS)
    columns, rows = trimmed(header), list(body)
    marks = marks_in({cell for _, cells in rows for cell in cells})
    blocks: list[list[Record]] = [[]]
    for line, cells in rows:
        if _HEADER_WORDS & set(map(column_name, cells)):
            columns = column_names(f"{path}:{line}", trimmed(cells))
            blocks.append([])
        elif len(cells := trimmed(cells, len(columns))) == len(columns):
            values = (plain_number(cell, marks) for cell in cells)
            blocks[-1].append(Record(path, line, dict(zip(columns, values, strict=True))))
        else:
            raise InputError(
                f"{path}:{line}: the row is broken or cut short: "
                f"it has {len(cells)} cells under {len(columns)} columns"
            )
    if not any(blocks):
        last = text.rstrip().count("\n") + 1
        raise InputError(f"{path}:{last}: the table ends before its first row")
    return [block for block in blocks if block]
