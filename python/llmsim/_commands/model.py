"""The `model` command."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from llmsim._base.errors import InputError
from llmsim._base.files import check_destination, write_file
from llmsim._base.keywords import (
    Arguments,
)
from llmsim._commands.asking import command
from llmsim._commands.question import read_question
from llmsim._commands.result import Result, Rows
from llmsim._schema import keywords as signatures
from llmsim._schema import model as records
from llmsim._views import charts, reports

if TYPE_CHECKING:
    import altair

    from llmsim._views.blocks import Block


class ModelSummary(records.ModelSummary, Result):
    def _report(self) -> Iterable[Block]:
        return reports.model_report(self)

    def _rows(self) -> Rows:
        return [vars(self) | {"precision": vars(self.precision)}]

    def _chart(self) -> altair.TopLevelMixin:
        return charts.model_chart(self)


@command(signatures.model)
def model(arguments: Arguments) -> ModelSummary:
    question, save_model = read_question(arguments), arguments.own["save_model"]
    model_file = None if save_model is None else check_destination(save_model, "--save-model")
    if model_file is not None and model_file.suffix.lower() == ".json":
        raise InputError(f"--save-model: '{model_file}' would hold YAML; end its name in .yaml")
    reply = question.ask()
    for path, _ in question.given_settings:
        if not path.startswith(("model.", "scenario.")):
            raise InputError(f"--set {path}: only paths that start with model. change a model")
    if model_file is not None:
        write_file(model_file, reply.text.encode(), "--save-model")
    question.save()
    result: ModelSummary = reply.result
    return result
