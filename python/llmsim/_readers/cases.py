"""Turns the files and data frames that `predict`, `validate` and `calibrate` take into tables."""

import os
import sys
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, cast

from llmsim import _core
from llmsim._base.errors import InputError
from llmsim._base.keywords import PathLike
from llmsim._readers.case_columns import HEADER_WORDS, with_known_columns
from llmsim._readers.tables import CaseTable, frame_table, parse_table, read_text

if TYPE_CHECKING:
    import pandas

Cases: TypeAlias = "PathLike | pandas.DataFrame"
"""A table of cases, or the result file of a benchmark tool."""


def as_list(sources: "Cases | Iterable[Cases]") -> "list[Cases]":
    """One source or several, as several."""
    several = isinstance(sources, Iterable) and not isinstance(sources, str | bytes)
    if several and not _is_frame(sources):
        return list(cast("Iterable[Cases]", sources))
    return [cast("Cases", sources)]


def read_cases(sources: "Iterable[Cases]", flags: Mapping[str, object]) -> list[CaseTable]:
    """The tables in the sources, with a warning to the command's caller for each note."""
    tables = [_settled(table, flags) for source in sources for table in _tables_in(source)]
    for note in dict.fromkeys(note for table in tables for note in table.notes):
        warnings.warn(note, stacklevel=3)
    return tables


def _is_frame(source: object) -> bool:
    # Whoever made a frame has imported pandas; nobody else should wait for it.
    return "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame)


def _tables_in(source: "Cases") -> list[CaseTable]:
    if not isinstance(source, str | os.PathLike):
        if not _is_frame(source):
            raise InputError(
                f"a table is a path or a pandas DataFrame, not {type(source).__name__}"
            )
        return [with_known_columns(frame_table("data frame", source))]
    from llmsim._readers.results import read_results

    path = Path(source)
    text = read_text(path)
    if (results := read_results(path, text)) is not None:
        return results
    return [with_known_columns(parse_table(str(path), text, HEADER_WORDS))]


def _settled(table: CaseTable, flags: Mapping[str, object]) -> CaseTable:
    """The table with its hints filled in, once it is known to name a system and a model."""
    serving = "tpot_ms" in _core.metrics_of(table.name, table.columns)
    for column, hint in table.hints.items():
        if ("dp" if column == "workers" else column) not in flags:
            table = _filled(table, column, hint)
        # An engine among the hints is only assumed, and a column of the table beats a flag.
        elif column not in ("engine", *table.columns) and flags.get(column) not in (None, "", hint):
            note = f"{table.name}: says {column} {hint}, but the flag's {flags[column]} is used"
            table = replace(table, notes=(*table.notes, note))
    needed = ("model", "system") if serving else ("system",)
    if missing := [key for key in needed if key not in flags and not _has_values(table, key)]:
        advice = " ".join(f"--{key} {key.upper()}" for key in missing)
        known = "".join(
            f" ({note})" for note in table.notes if "model" in missing and "model" in note
        )
        raise InputError(f"{table.name}: names no {' and no '.join(missing)}; add {advice}{known}")
    return table


def _filled(table: CaseTable, column: str, value: str) -> CaseTable:
    columns = table.columns if column in table.columns else (*table.columns, column)

    def fill(cells: tuple[str, ...]) -> tuple[str, ...]:
        row = dict(zip(table.columns, cells, strict=False))
        return tuple(row.get(key) or (value if key == column else "") for key in columns)

    return replace(table, columns=columns, rows=tuple((n, fill(cells)) for n, cells in table.rows))


def _has_values(table: CaseTable, column: str) -> bool:
    if column not in table.columns:
        return False
    index = table.columns.index(column)
    return not table.rows or any(any(cells[index : index + 1]) for _, cells in table.rows)
