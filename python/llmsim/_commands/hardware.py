"""The `hardware` command."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from llmsim import _core
from llmsim._base.keywords import (
    Arguments,
    Keywords,
)
from llmsim._commands.asking import ask, command
from llmsim._commands.question import read_question
from llmsim._commands.result import Result, Rows
from llmsim._schema import hardware as records
from llmsim._schema import keywords as signatures
from llmsim._views import charts, reports

if TYPE_CHECKING:
    import altair

    from llmsim._views.blocks import Block


class Hardware(records.Hardware, Result):
    _row_kind = records.HardwareRow

    def _report(self) -> Iterable[Block]:
        return reports.hardware_report(self)

    def _rows(self) -> Rows:
        return (
            vars(row) | {"baseline_price_estimated": self.baseline_price_estimated}
            for row in self.rows
        )

    def _chart(self) -> altair.TopLevelMixin:
        return charts.hardware_chart(self)


@command(signatures.hardware)
def hardware(arguments: Arguments) -> Hardware:
    if isinstance(system := arguments.core["system"], Iterable) and not isinstance(system, str):
        arguments.core["system"] = list(system) or None
    question = read_question(arguments)
    defaults: Keywords = {}
    if "system" not in question.keywords:
        defaults = {"system": _core.system_names(), "baseline": "h100-sxm"}
    # A training scenario's precision is another thing.
    if question.keywords.keys() & {"seq_len", "global_batch"}:
        defaults["precision"] = "bf16"
    result: Hardware = ask("hardware", defaults | question.given, question.given_settings).result
    question.save()
    return result
