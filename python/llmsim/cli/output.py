"""Writes a result to standard output."""

import io
import json
import sys
from contextlib import redirect_stdout
from typing import Any

FORMATS = ("table", "json", "csv")


def write_result(result: Any, output_format: str) -> None:
    """Write `result` in one of FORMATS."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Not every terminal has arrows and boxes. A CSV is read by programs, and must lose nothing.
        sys.stdout.reconfigure(
            encoding="utf-8" if output_format == "csv" else None, errors="replace"
        )
    if output_format == "json":
        print(json.dumps(result, default=vars, indent=2, allow_nan=False))
    elif output_format == "csv":
        from llmsim._base.csv import csv_text

        sys.stdout.write(csv_text(result._rows(), result._columns()))
    else:
        from llmsim.cli.terminal import render

        document = result._document()
        sys.stdout.write(document)
        sys.stdout.flush()
        with redirect_stdout(sys.stderr if document else sys.stdout):
            sys.stdout.write(render(result._report()))
