"""JSON and CSV as benchmarks write them, with the line of each part kept for messages."""

import csv
import io
import json
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from llmsim._errors import InputError

_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")
_NUMBER = re.compile(r"\d[\d.,]*")
_THOUSANDS = re.compile(r"\d{1,3}(,\d{3})+(\.\d*)?")


@dataclass(frozen=True)
class Record:
    """A JSON object or a CSV row. A null or empty value counts as missing."""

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

    def number(self, key: str) -> float:
        """A finite number, 0 or more, which may be written as text."""
        if not self.has(key):
            raise self.error(f"{self.prefix}{key} is missing")
        text = str(self.values[key])
        try:
            value = float(text.replace(",", "") if _THOUSANDS.fullmatch(text) else text)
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
    decoder = json.JSONDecoder()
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


def csv_blocks(path: Path, text: str, delimiter: str) -> list[list[Record]]:
    """The rows of each table. A blank line and then a row with no number start the next one."""
    blocks: list[list[Record]] = []
    header: list[str] = []
    after_blank = False
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if delimiter == ";":  # Saved by a spreadsheet that writes 12,5 for 12.5.
                cells = [c.replace(",", ".") if _NUMBER.fullmatch(c) else c for c in cells]
            if not any(cells):
                after_blank = True
                continue
            if not header or (after_blank and not any(map(_NUMBER.fullmatch, cells))):
                header = cells
                blocks.append([])
            elif len(cells) != len(header):
                raise csv.Error(f"it has {len(cells)} cells under {len(header)} columns")
            else:
                values = dict(zip(header, cells, strict=True))
                blocks[-1].append(Record(path, reader.line_num, values))
            after_blank = False
    except csv.Error as error:
        raise InputError(
            f"{path}:{reader.line_num}: the row is broken or cut short: {error}"
        ) from None
    if not any(blocks):
        raise InputError(f"{path}:{reader.line_num}: the table ends before its first row")
    return [block for block in blocks if block]
