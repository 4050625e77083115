"""The `train` command."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from llmsim._base.errors import InputError
from llmsim._base.keywords import (
    Arguments,
)
from llmsim._commands.asking import command
from llmsim._commands.origins import graph_input
from llmsim._commands.question import read_question
from llmsim._commands.result import Result, Rows
from llmsim._commands.scaling import scaling_points
from llmsim._schema import keywords as signatures
from llmsim._schema import training as records
from llmsim._views import charts, reports
from llmsim._views.points import training_row

if TYPE_CHECKING:
    import altair
    import pandas

    from llmsim._views.blocks import Block


class Training(records.Training, Result):
    _row_kind = records.TrainingPoint

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each point, with its parts and its memory. A missing figure is NaN."""
        return Result.to_pandas(replace(self, scaling_points=None))

    def scaling(self) -> pandas.DataFrame:
        """As `to_pandas()`, for the best layout on an eighth to eight times the GPUs.

        Each count is searched with the layout free and the same global batch. One at which nothing
        works has no row.
        """
        return Result.to_pandas(replace(self, scaling_points=self._scaled()))

    def _scaled(self) -> tuple[records.TrainingPoint, ...]:
        if not hasattr(self, "_origin"):
            raise InputError(
                "scaling: a graph's edits hold for one layout, and so for no other GPU count"
            )
        return self.scaling_points or scaling_points(*self._origin, self.best)

    def _report(self) -> Iterable[Block]:
        return reports.training_report(self)

    def _rows(self) -> Rows:
        return (training_row(p, self.price_estimated) for p in self.scaling_points or self.points)

    def _chart(self) -> altair.TopLevelMixin:
        return charts.scaling_chart(self, self._scaled())


@command(signatures.train)
def train(arguments: Arguments) -> Training:
    graph = graph_input(arguments, "scaling", "plot", "save_scenario")
    question = read_question(arguments)
    scaling, progress = arguments.own["scaling"], arguments.own["progress"]
    # With `scaling`, the searches for it are most of the work.
    result: Training = question.ask(None if scaling else progress, **graph).result
    if graph:
        return result
    question.save()
    origin = (question.keywords, question.settings)
    if scaling:
        result = replace(result, scaling_points=scaling_points(*origin, result.best, progress))
    object.__setattr__(result, "_origin", origin)
    return result
