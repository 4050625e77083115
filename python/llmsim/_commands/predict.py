"""The `predict` command."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from llmsim import _core
from llmsim._base.errors import InputError
from llmsim._base.keywords import (
    Count,
    PathLike,
    Settings,
    encode_keywords,
    encode_settings,
    with_ignored_keys,
)
from llmsim._base.wording import counted
from llmsim._readers.cases import Cases, read_cases

if TYPE_CHECKING:
    import pandas

_PARTS = ("predicted", "low", "high")
_UNMODELLED_FLAG = re.compile("the flag .* is not modelled", re.DOTALL)


@dataclass(frozen=True)
class Forecast:
    """One predicted figure, in the unit that its metric ends with."""

    metric: str
    """`us` for a kernel; `ttft_ms`, `tpot_ms` or `output_tok_s_per_gpu` for serving; `step_s`,
    `tok_s_per_gpu` or `peak_memory_gib` for training."""
    predicted: float
    low: float
    """With `high`, the 80% interval."""
    high: float
    measured: float | None


@dataclass(frozen=True)
class Prediction:
    """The answer to one row of a table."""

    case_id: str
    """The row's own, or else its file and line."""
    table: str
    """Its kind: `serving`, `training`, `gemm`, `attention`, `moe`, `collective` or `copy`."""
    system: str | None
    model: str | None
    engine: str | None
    mode: str | None
    """The serving mode, dense or MoE training, or which kernel of its table it is."""
    forecasts: tuple[Forecast, ...]
    """Those that are defined for the row; none after an error."""
    caveats: tuple[str, ...]
    """Why the intervals are wider, and what had to be assumed."""
    error: str | None
    """Why the row has no answer."""


@dataclass(frozen=True)
class Predictions:
    """The answers to a table."""

    metrics: tuple[str, ...]
    """Those that its kind of table predicts."""
    predictions: tuple[Prediction, ...] = field(repr=False)
    """One for each row, in order."""

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each case, with the columns of the command's CSV. A missing figure is NaN."""
        import pandas

        frame = pandas.DataFrame(list(prediction_rows(self)), columns=prediction_columns(self))
        return frame.astype(dict.fromkeys(_figure_columns(self), float))


def prediction_columns(result: Predictions) -> list[str]:
    """The header of the CSV."""
    return ["case_id", *_figure_columns(result), "error", "caveats"]


def _figure_columns(result: Predictions) -> list[str]:
    return [f"{part}_{metric}" for metric in result.metrics for part in _PARTS]


def prediction_rows(result: Predictions) -> Iterator[dict[str, Any]]:
    """The rows of the CSV."""
    empty = dict.fromkeys(prediction_columns(result))
    for row in result.predictions:
        figures = {
            f"{part}_{forecast.metric}": getattr(forecast, part)
            for forecast in row.forecasts
            for part in _PARTS
        }
        yield empty | figures | {"case_id": row.case_id, "error": row.error, "caveats": row.caveats}


def predict(
    cases: Cases,
    *,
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
    progress: Callable[[float], object] | None = None,
) -> Predictions:
    """Predict each row of a table of serving, training or kernels, with its 80% interval.

    A row that fails gets its `error`, the rest go on, and one warning counts the failures. Each
    keyword is the flag of the same name, which `llmsim predict --help` describes.

    Args:
        cases: A CSV file, a benchmark tool's result file or a pandas DataFrame.
        model: With the keywords up to `dp`, the value of cells that are empty or absent.
        engine: With `as_of`, overrides each row's engine and date.
        set: Changes to any field, as in `{"gpu.hbm_bandwidth": "9.6 TB/s"}`.
        progress: Told the share of the work that is done. If it raises, the work stops.

    Raises:
        InputError: An argument, or the table as a whole, cannot be used.
    """
    set = with_ignored_keys(set, ignore_key)
    keywords = encode_keywords(locals(), "cases", "progress")
    settings = encode_settings(set)
    tables = read_cases([cases], keywords)
    metrics = [metric for table in tables for metric in _core.metrics_of(table.name, table.columns)]
    predictions = wrap_predictions(
        row for table in tables for row in _core.predict(table, keywords, settings, progress)
    )
    # A setting can be checked only against a row's own system and model.
    if predictions and all((row.error or "").startswith("--set ") for row in predictions):
        raise InputError(predictions[0].error)
    warn_of_rows(predictions)
    return Predictions(tuple(dict.fromkeys(metrics)), predictions)


def wrap_predictions(rows: Iterable[dict[str, Any]]) -> tuple[Prediction, ...]:
    """The core's predictions as results."""

    def wrap(row: dict[str, Any]) -> Prediction:
        row["forecasts"] = tuple(Forecast(**forecast) for forecast in row["forecasts"])
        row["caveats"] = tuple(row["caveats"])
        return Prediction(**row)

    return tuple(map(wrap, rows))


def warn_of_rows(predictions: Sequence[Prediction]) -> None:
    """Tell the command's caller of each flag that is not modelled, and of rows with no answer."""
    caveats = Counter(caveat for row in predictions for caveat in dict.fromkeys(row.caveats))
    for caveat, count in caveats.items():
        if _UNMODELLED_FLAG.fullmatch(caveat):
            warnings.warn(f"{caveat}, which affects {counted(count, 'row')}", stacklevel=3)
    if failed := [row for row in predictions if row.error]:
        warnings.warn(
            f"no answer for {len(failed):,} of {counted(len(predictions), 'row')}; "
            f"the first is {failure(failed[0])}",
            stacklevel=3,
        )


def failure(row: Prediction) -> str:
    """A row's error, after its id unless the error starts with that."""
    error = row.error or ""
    return error if error.startswith(f"{row.case_id}:") else f"{row.case_id}: {error}"
