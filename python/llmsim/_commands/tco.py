"""The `tco` command."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from llmsim._base.keywords import (
    Arguments,
)
from llmsim._commands.asking import command
from llmsim._commands.question import read_question
from llmsim._commands.result import Result, Rows
from llmsim._schema import keywords as signatures
from llmsim._schema import money as records
from llmsim._views import charts, reports

if TYPE_CHECKING:
    import altair

    from llmsim._views.blocks import Block


class Tco(records.Tco, Result):
    def _report(self) -> Iterable[Block]:
        return reports.tco_report(self)

    def _rows(self) -> Rows:
        for line, usd in self.lines.items():
            yield {
                "system": self.system,
                "owner": self.owner,
                "line": line,
                "usd_per_gpu_hour": usd,
                "working": self.working[line],
                "price_estimated": self.price_estimated,
            }

    def _chart(self) -> altair.TopLevelMixin:
        return charts.tco_chart(self)


@command(signatures.tco)
def tco(arguments: Arguments) -> Tco:
    question = read_question(arguments)
    result: Tco = question.ask().result
    question.save()
    return result
