"""The `cluster expect` command."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from llmsim._base.keywords import (
    Arguments,
)
from llmsim._commands.asking import ask, command
from llmsim._commands.question import encode_keywords
from llmsim._commands.result import Result, Rows
from llmsim._schema import cluster as records
from llmsim._schema import keywords as signatures
from llmsim._views import charts
from llmsim._workflows.cluster import report

if TYPE_CHECKING:
    import altair

    from llmsim._views.blocks import Block


class Expectations(records.Expectations, Result):
    _row_kind = records.Expectation

    def _report(self) -> Iterable[Block]:
        return report.expectations_report(self)

    def _rows(self) -> Rows:
        return map(vars, self.rows)

    def _chart(self) -> altair.TopLevelMixin:
        return charts.expectations_chart(self)


@command(signatures.expect)
def expect(arguments: Arguments) -> Expectations:
    result: Expectations = ask(
        "cluster expect", encode_keywords(arguments.core), arguments.settings()
    ).result
    return result
