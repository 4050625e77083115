"""Rows as CSV, in which a user's text stays text."""

import csv
import io
import json
from collections.abc import Iterable, Mapping

# A spreadsheet runs a cell that starts with one of these.
_FORMULA_SIGNS = ("=", "+", "-", "@")


def csv_text(rows: Iterable[Mapping[str, object]], header: Iterable[str] | None = None) -> str:
    """The rows under `header` or, without one, under the first row's keys."""
    records = list(rows)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, header or records[0]))
    writer.writerows(map(_cell, record.values()) for record in records)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, dict | bool):
        return json.dumps(value)
    if isinstance(value, tuple):
        value = "; ".join(value)
    if not isinstance(value, str):
        return value
    text = value.replace("\r", "\n")  # The writer quotes only the line ending that it writes.
    return f"'{text}" if text.lstrip().startswith(_FORMULA_SIGNS) else text
