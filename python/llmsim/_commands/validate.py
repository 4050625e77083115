"""The `validate` command."""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from llmsim import _core
from llmsim._base.errors import InputError
from llmsim._base.files import make_folder
from llmsim._base.keywords import (
    Count,
    PathLike,
    Settings,
    as_text,
    encode_keywords,
    encode_settings,
    with_ignored_keys,
)
from llmsim._commands.predict import Forecast, Prediction, failure, warn_of_rows, wrap_predictions
from llmsim._readers.cases import Cases, as_list, read_cases
from llmsim._readers.tables import CaseTable
from llmsim._views.charts.saving import check_chart_file, draw_and_save, render_svg

if TYPE_CHECKING:
    import altair
    import pandas


@dataclass(frozen=True)
class ErrorSummary:
    """The errors of one metric over some rows, as shares of the measured value: 0.1 is 10%."""

    table: str
    metric: str
    by: str
    """`all`, `system`, `model`, `engine` or `mode`."""
    group: str | None
    """The system, model, engine or mode; None for `all`."""
    cases: int
    median: float
    mean: float
    p90: float
    bias: float
    """The median signed error; above 0 when predictions run high."""
    coverage: float
    """The share of rows inside their 80% interval."""


def wrap_errors(errors: Iterable[dict[str, Any]]) -> tuple[ErrorSummary, ...]:
    """The core's summaries. Their count is `cases`, since `rows` is a list in every result."""
    return tuple(ErrorSummary(cases=each.pop("rows"), **each) for each in errors)


@dataclass(frozen=True)
class Validation:
    """Predictions beside their measurements."""

    cases: int
    """Rows of all the tables."""
    answered: int
    leave_out: str | None
    """What was kept out of the fit that predicted it."""
    device: str | None
    """The GPU that `gpu=True` measured."""
    errors: tuple[ErrorSummary, ...] = field(repr=False)
    predictions: tuple[Prediction, ...] = field(repr=False)

    def to_pandas(self, *, cases: bool = False) -> "pandas.DataFrame":
        """A row for each of `errors` or, with `cases`, for each figure that was measured."""
        import pandas

        if not cases:
            columns = [key.name for key in fields(ErrorSummary)]
            return pandas.DataFrame(map(vars, self.errors), columns=columns)
        labels = ["case_id", "table", "system", "model", "engine", "mode"]
        rows = (vars(row) | vars(forecast) for row, forecast in compared(self.predictions))
        return pandas.DataFrame(rows, columns=labels + [key.name for key in fields(Forecast)])

    def plot(self, path: PathLike | None = None) -> "altair.ConcatChart":
        """The Altair chart of predicted against measured, with a panel for each metric.

        With a path that ends in `.svg`, `.png` or `.html`, it is also saved there.
        """
        from llmsim._views.reports.validation import parity_chart

        return draw_and_save(lambda: parity_chart(self), path)

    def _repr_html_(self) -> str:
        from llmsim._views.blocks import to_html
        from llmsim._views.reports.validation import validation_report

        return to_html(validation_report(self), chart_svg=render_svg(self.plot()))


def compared(predictions: Sequence[Prediction]) -> list[tuple[Prediction, Forecast]]:
    """Each figure that was both predicted and measured, after its row."""
    return [(row, each) for row in predictions for each in row.forecasts if each.measured]


def validate(
    files: "Cases | Iterable[Cases]" = (),
    *,
    leave_out: str | None = None,
    gpu: bool = False,
    model: PathLike | None = None,
    system: PathLike | None = None,
    weights: str | None = None,
    kv_cache: str | None = None,
    tp: Count | None = None,
    pp: Count | None = None,
    ep: Count | None = None,
    attention_dp: Count | None = None,
    dp: Count | None = None,
    engine: PathLike | None = None,
    as_of: str | None = None,
    set: Settings | None = None,
    ignore_key: str | Iterable[str] | None = None,
    threads: Count | None = None,
    plot: PathLike | None = None,
    output: PathLike | None = None,
    progress: Callable[[float], object] | None = None,
) -> Validation:
    """Compare predictions with measurements, from files or from this machine's GPU.

    The keywords that are not described here are those of `predict`.

    Args:
        files: CSV files, benchmark tools' result files or pandas DataFrames; one or several.
        leave_out: `"layout"`, `"model"` or `"system"`: predict each by a new fit without its rows.
        gpu: Run the CUDA microbenchmarks here, and validate their tables.
        plot: A file for the chart, ending in `.svg`, `.png` or `.html`.
        output: With `gpu`, a folder in which to keep the tables, for `calibrate`.

    Raises:
        InputError: An argument or a file cannot be used, no row has a measurement, or `gpu` finds
            no GPU.
    """
    set = with_ignored_keys(set, ignore_key)
    keywords = encode_keywords(locals(), "files", "gpu", "plot", "output", "progress")
    settings, sources, device = encode_settings(set), as_list(files), None
    if not (sources or gpu):
        raise InputError("validate needs FILE or --gpu")
    if output is not None and not gpu:
        raise InputError(
            "--output: keeps the tables that --gpu measures; add --gpu or leave it out"
        )
    if plot is not None:
        check_chart_file(plot)
    tables = read_cases(sources, keywords)
    if gpu:
        from llmsim._readers.microbench import run_microbench

        # A table with no rows has the flags checked before the minute of measuring, not after.
        _core.predict(CaseTable("--gpu", ("op", "bytes"), ()), keywords, settings, None)
        with ExitStack() as cleanup:
            folder = _folder_for_tables(output, cleanup)
            run = run_microbench(folder, None if system is None else as_text(system))
            keywords["system"], device = run.system, run.device
            tables += read_cases(run.tables, keywords)

    answer = _core.validate(tables, keywords, settings, progress)
    predictions = wrap_predictions(answer["predictions"])
    require_comparison(predictions)
    warn_of_rows(predictions)
    answered = sum(row.error is None for row in predictions)
    errors = wrap_errors(answer["errors"])
    result = Validation(len(predictions), answered, leave_out, device, errors, predictions)
    if plot is not None:
        result.plot(plot)
    return result


def require_comparison(predictions: Sequence[Prediction]) -> None:
    """Refuse rows of which none could be set beside a measurement, such as rows that do not fit."""
    if not compared(predictions):
        why = next((f"; {failure(row)}" for row in predictions if row.error), "")
        raise InputError(f"no measured figure could be predicted{why}")


def _folder_for_tables(output: PathLike | None, cleanup: ExitStack) -> Path:
    if output is None:
        return Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="llmsim-")))
    return make_folder(output, "--output")
