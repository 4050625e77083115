"""The `predict` command."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from llmsim._base.errors import InputError, warn
from llmsim._base.keywords import (
    Arguments,
    Progress,
)
from llmsim._base.wording import counted
from llmsim._commands.asking import ask, command, part_of
from llmsim._commands.question import encode_keywords
from llmsim._commands.result import Result, Rows
from llmsim._readers.cases import case_batches
from llmsim._readers.tables import CaseTable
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
    parts = list(in_batches(arguments, arguments.own["progress"]))
    metrics = dict.fromkeys(metric for part in parts for metric in part.metrics)
    return Predictions(tuple(metrics), tuple(row for part in parts for row in part.predictions))


def in_batches(arguments: Arguments, progress: Progress | None = None) -> Iterator[Predictions]:
    """The answers as they come. To tell its progress, it must first hold the table's text."""
    keywords, settings = encode_keywords(arguments.core), arguments.settings()
    tables: Iterable[CaseTable] = case_batches(arguments.own["cases"], keywords)
    count = len(tables := list(tables)) if progress else 0
    tally = Tally()
    for done, table in enumerate(tables):
        told = progress and part_of(progress, done / count, (done + 1) / count)
        part: Predictions = ask("predict", keywords, settings, told, tables=[table]).result
        # A setting can be checked only against a row's own system and model.
        errors = [row.error or "" for row in part.predictions]
        if not done and errors and all(error.startswith("--set ") for error in errors):
            raise InputError(errors[0])
        tally.add(part.predictions)
        yield part
    tally.warn()


class Tally:
    """Counts the rows with no answer, and those with each flag that is not modelled."""

    def __init__(self, predictions: Sequence[Prediction] = ()) -> None:
        self.rows = self.failed = 0
        self.first = ""
        self.unmodelled: Counter[str] = Counter()
        self.add(predictions)

    def add(self, predictions: Sequence[Prediction]) -> None:
        for row in predictions:
            self.rows += 1
            self.unmodelled.update(filter(_UNMODELLED_FLAG.fullmatch, dict.fromkeys(row.caveats)))
            if row.error:
                self.failed += 1
                self.first = self.first or failure(row)

    def warn(self) -> None:
        for caveat, count in self.unmodelled.items():
            warn(f"{caveat}, which affects {counted(count, 'row')}")
        if self.failed:
            rows = counted(self.rows, "row")
            warn(f"no answer for {self.failed:,} of {rows}; the first is {self.first}")
