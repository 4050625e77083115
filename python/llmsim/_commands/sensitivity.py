"""The `sensitivity` command."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import fields
from typing import TYPE_CHECKING

from llmsim._base.keywords import (
    Arguments,
)
from llmsim._commands.asking import command
from llmsim._commands.origins import note_origin
from llmsim._commands.question import read_question
from llmsim._commands.result import Result, Rows
from llmsim._schema import keywords as signatures
from llmsim._schema import money as records
from llmsim._views import charts, reports

if TYPE_CHECKING:
    import altair

    from llmsim._views.blocks import Block


class Sensitivity(records.Sensitivity, Result):
    _row_kind = records.Swing
    _pictured = True

    def _report(self) -> Iterable[Block]:
        return reports.sensitivity_report(self)

    def _rows(self) -> Rows:
        return map(vars, self.swings)

    def _chart(self) -> altair.TopLevelMixin:
        return charts.tornado_chart(self)

    def _columns(self) -> list[str]:
        return [key.name for key in fields(records.Swing)]


@command(signatures.sensitivity)
def sensitivity(arguments: Arguments) -> Sensitivity:
    question = read_question(arguments)
    reply = question.ask(arguments.own["progress"])
    result: Sensitivity = reply.result
    note_origin([result.point, *(tie.point for tie in result.ties)], question, reply)
    question.save()
    return result
