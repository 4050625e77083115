"""The rows of a sweep, as a result and as a file."""

from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

from llmsim._base.csv import csv_text
from llmsim._base.errors import InputError
from llmsim._base.files import check_destination, write_file
from llmsim._base.keywords import PathLike
from llmsim._commands.result import Result, Rows
from llmsim._views.blocks import Block
from llmsim._workflows.sweep import report
from llmsim._workflows.sweep.cell import Answer, point_columns
from llmsim._workflows.sweep.grid import Grid

if TYPE_CHECKING:
    import altair
    import pandas

# These hold a missing value, so a column's type does not depend on whether a cell failed.
_DTYPES: dict[object, str] = {int: "Int64", bool: "boolean", float: "float", float | None: "float"}


class Sweep(report.Sweep, Result):
    def to_pandas(self) -> "pandas.DataFrame":
        """The rows. What a failed cell lacks is missing."""
        import pandas

        kinds = point_columns(self.command) | {"error": str}
        dtypes = {column: _DTYPES.get(kind, "string") for column, kind in kinds.items()}
        return pandas.DataFrame(list(self.rows)).astype(dtypes)

    def _report(self) -> "Iterable[Block]":
        return report.sweep_report(self)

    def _rows(self) -> Rows:
        return self.rows

    def _chart(self) -> "altair.TopLevelMixin":
        return report.sweep_chart(self)


def assemble(grid: Grid, answers: Mapping[int, Answer], resumed: int) -> Sweep:
    """The result, from every cell's answer by its place in the grid."""
    figures = point_columns(grid.command)
    given = [f"given_{key}" if key in figures else key for key in grid.axes]
    columns = [*given, *figures, "error"]
    rows = []
    for index, labels in enumerate(product(*grid.labels())):
        answer = answers[index]
        if isinstance(answer, str):
            tails = [[*(None for _ in figures), answer]]
        else:
            tails = [[*point, None] for point in answer]
        rows += [dict(zip(columns, (*labels, *tail), strict=True)) for tail in tails]
    return Sweep(
        command=grid.command,
        cells=len(grid),
        failed=sum(isinstance(answer, str) for answer in answers.values()),
        resumed=resumed,
        varied=tuple(key for key, axis in zip(given, grid.axes.values(), strict=True) if axis[1:]),
        rows=tuple(rows),
    )


def check_output(destination: PathLike) -> Path:
    """The path, once it is known that rows can be written there."""
    path = check_destination(destination, "--output")
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"--output: '{path}' must end in .csv or .parquet")
    if path.suffix.lower() == ".parquet" and find_spec("pyarrow") is None:
        raise InputError(
            "--output: Parquet needs pyarrow; install the extra: pip install 'llmsim[parquet]'"
        )
    return path


def write_output(result: Sweep, path: Path) -> None:
    """Write the rows in the format that the suffix names."""
    if path.suffix.lower() == ".parquet":
        write_file(path, result.to_pandas().to_parquet(index=False), "--output")
    else:
        write_file(path, csv_text(result.rows).encode(errors="replace"), "--output")
