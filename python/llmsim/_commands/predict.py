"""The `predict` command."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from llmsim._base.errors import InputError, warn
from llmsim._base.keywords import (
    Arguments,
)
from llmsim._base.wording import counted
from llmsim._commands.asking import ask, command
from llmsim._commands.question import encode_keywords
from llmsim._commands.result import Result, Rows
from llmsim._readers.cases import read_cases
from llmsim._schema import cases as records
from llmsim._schema import keywords as signatures
from llmsim._schema.cases import Prediction
from llmsim._views import charts, reports
from llmsim._views.cases import failure

if TYPE_CHECKING:
    import altair

    from llmsim._views.blocks import Block

_PARTS = ("predicted", "low", "high")
_UNMODELLED_FLAG = re.compile("the flag .* is not modelled", re.DOTALL)


class Predictions(records.Predictions, Result):
    def _report(self) -> Iterable[Block]:
        return reports.predictions_report(self)

    def _rows(self) -> Rows:
        empty = dict.fromkeys(self._columns())
        for row in self.predictions:
            figures = {
                f"{part}_{forecast.metric}": getattr(forecast, part)
                for forecast in row.forecasts
                for part in _PARTS
            }
            yield (
                empty
                | figures
                | {key: getattr(row, key) for key in ("case_id", "error", "caveats")}
            )

    def _chart(self) -> altair.TopLevelMixin:
        return charts.predictions_chart(self)

    def _columns(self) -> list[str]:
        return ["case_id", *self._figures(), "error", "caveats"]

    def _figures(self) -> Iterable[str]:
        return [f"{part}_{metric}" for metric in self.metrics for part in _PARTS]


@command(signatures.predict)
def predict(arguments: Arguments) -> Predictions:
    keywords, settings = encode_keywords(arguments.core), arguments.settings()
    parts = [
        ask("predict", keywords, settings, arguments.own["progress"], tables=[table]).result
        for table in read_cases([arguments.own["cases"]], keywords)
    ]
    predictions = tuple(row for part in parts for row in part.predictions)
    # A setting can be checked only against a row's own system and model.
    if predictions and all((row.error or "").startswith("--set ") for row in predictions):
        raise InputError(predictions[0].error)
    warn_of_rows(predictions)
    return Predictions(tuple(dict.fromkeys(m for part in parts for m in part.metrics)), predictions)


def warn_of_rows(predictions: Sequence[Prediction]) -> None:
    """Tell the command's caller of each flag that is not modelled, and of rows with no answer."""
    caveats = Counter(caveat for row in predictions for caveat in dict.fromkeys(row.caveats))
    for caveat, count in caveats.items():
        if _UNMODELLED_FLAG.fullmatch(caveat):
            warn(f"{caveat}, which affects {counted(count, 'row')}")
    if failed := [row for row in predictions if row.error]:
        warn(
            f"no answer for {len(failed):,} of {counted(len(predictions), 'row')}; "
            f"the first is {failure(failed[0])}"
        )
