"""Writes a result to standard output."""

import io
import json
import sys
from contextlib import redirect_stdout

from llmsim.cli.command import Command

FORMATS = ("table", "json", "csv")


def write_result(command: Command, result: object, output_format: str) -> None:
    """Write `result` in one of FORMATS."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Not every terminal has arrows and boxes. A CSV is read by programs, and must lose nothing.
        sys.stdout.reconfigure(
            encoding="utf-8" if output_format == "csv" else None, errors="replace"
        )
    if output_format == "json":
        print(json.dumps(result, default=_json_object, indent=2, allow_nan=False))
    elif output_format == "csv":
        from llmsim._base.csv import csv_text

        header = command.columns(result) if command.columns else None
        sys.stdout.write(csv_text(command.rows(result), header))
    else:
        from llmsim.cli.terminal import render

        document = command.document(result) if command.document else ""
        sys.stdout.write(document)
        sys.stdout.flush()
        with redirect_stdout(sys.stderr if document else sys.stdout):
            sys.stdout.write(render(command.report(result)))


def _json_object(result: object) -> dict[str, object]:
    return {key: value for key, value in vars(result).items() if not key.startswith("_")}
