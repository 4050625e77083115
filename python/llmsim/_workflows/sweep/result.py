"""The rows of a sweep, as a result and as a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from llmsim._base.csv import csv_text
from llmsim._base.errors import InputError
from llmsim._base.files import check_destination, write_file
from llmsim._base.keywords import PathLike
from llmsim._workflows.sweep.cell import Answer, point_columns
from llmsim._workflows.sweep.grid import Grid

if TYPE_CHECKING:
    import pandas

# These hold a missing value, so a column's type does not depend on whether a cell failed.
_DTYPES: dict[object, str] = {int: "Int64", bool: "boolean", float: "float", float | None: "float"}


@dataclass(frozen=True)
class Sweep:
    """The answers to a grid of questions."""

    command: str
    cells: int
    failed: int
    """Cells whose row has an `error` and no figures."""
    resumed: int = field(compare=False)
    """Cells that were taken from the journal of an interrupted run."""
    varied: tuple[str, ...]
    """The columns of the keywords and fields that have several values."""
    rows: tuple[dict[str, Any], ...] = field(repr=False, hash=False)
    """In the grid's order: what the cell was given, the keys of a point, and `error`."""

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows. What a failed cell lacks is missing."""
        import pandas

        kinds = point_columns(self.command) | {"error": str}
        dtypes = {column: _DTYPES.get(kind, "string") for column, kind in kinds.items()}
        return pandas.DataFrame(list(self.rows)).astype(dtypes)

    def _repr_html_(self) -> str:
        from llmsim._views.blocks import to_html
        from llmsim._workflows.sweep.report import sweep_report

        return to_html(sweep_report(self), "")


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
