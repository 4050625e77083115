"""Writes a result to standard output."""

import csv
import io
import json
import sys
from collections.abc import Iterable, Mapping
from contextlib import redirect_stdout
from typing import Any

from llmsim.cli.command import Command

FORMATS = ("table", "json", "csv")

# A spreadsheet runs a cell that starts with one of these.
_FORMULA_SIGNS = ("=", "+", "-", "@")


def write_result(command: Command, result: object, output_format: str) -> None:
    """Write `result` in one of FORMATS."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Not every terminal has arrows and boxes. A CSV is read by programs, and must lose nothing.
        sys.stdout.reconfigure(
            encoding="utf-8" if output_format == "csv" else None, errors="replace"
        )
    if output_format == "json":
        print(json.dumps(result, default=vars, indent=2, allow_nan=False))
    elif output_format == "csv":
        _write_csv(command.rows(result), command.columns(result) if command.columns else None)
    else:
        from llmsim.cli.terminal import render

        document = command.document(result) if command.document else ""
        sys.stdout.write(document)
        sys.stdout.flush()
        with redirect_stdout(sys.stderr if document else sys.stdout):
            sys.stdout.write(render(command.report(result)))


def _write_csv(rows: Iterable[Mapping[str, Any]], header: Iterable[str] | None) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    records = list(rows)
    writer.writerow(header or records[0])
    writer.writerows(map(_cell, record.values()) for record in records)


def _cell(value: object) -> object:
    if isinstance(value, dict | bool):
        return json.dumps(value)
    if isinstance(value, tuple):
        value = "; ".join(value)
    if not isinstance(value, str):
        return value
    text = value.replace("\r", "\n")  # The writer quotes only the line ending that it writes.
    return f"'{text}" if text.lstrip().startswith(_FORMULA_SIGNS) else text
