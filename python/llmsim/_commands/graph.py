"""The function `cost_graph`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

from llmsim import _core
from llmsim._base.errors import InputError
from llmsim._base.keywords import Arguments, as_flag, encode_settings
from llmsim._commands.asking import command
from llmsim._commands.estimate import Estimate, estimate
from llmsim._commands.origins import LOADS, with_point
from llmsim._commands.question import encode_keywords, read_question, read_scenario
from llmsim._commands.result import Result, Rows
from llmsim._commands.train import Training, train
from llmsim._schema import cost_graph as generated
from llmsim._schema import graph as records
from llmsim._schema import keywords as signatures
from llmsim._views import charts, reports

if TYPE_CHECKING:
    import altair

    from llmsim._views.blocks import Block


class GraphTiming(records.GraphTiming, Result):
    def _report(self) -> Iterable[Block]:
        return reports.timing_report(self)

    def _rows(self) -> Rows:
        return map(vars, self.operators)

    def _chart(self) -> altair.TopLevelMixin:
        return charts.timing_chart(self)


class CostGraph(generated.CostGraph):
    __doc__ = generated.CostGraph.__doc__
    __module__ = "llmsim"

    def __init__(self, core: Any, asked: Arguments) -> None:
        super().__init__(core)
        self._asked = asked

    def time(self, batch: records.StepBatch | None = None) -> GraphTiming:
        return cast(GraphTiming, super().time(batch))

    time.__doc__ = generated.CostGraph.time.__doc__

    def estimate(self, **keywords: Any) -> Estimate:
        """`estimate` with this graph, and with its keywords wherever `keywords` gives none."""
        return estimate(**self._keywords("estimate", keywords))

    def train(self, **keywords: Any) -> Training:
        """`train` with this graph, and with its keywords wherever `keywords` gives none."""
        return train(**self._keywords("train", keywords))

    def _keywords(self, name: str, changes: dict[str, Any]) -> dict[str, Any]:
        asked = self._asked
        if name != asked.command:
            raise InputError(f"graph: it was built with {asked.command}'s keywords; call that")
        unloaded = dict.fromkeys(LOADS) if changes.keys() & LOADS else {}
        settings = [*asked.settings(), *encode_settings(changes.get("set"))]
        own = {"set": list(map("=".join, settings)), "graph": self}
        return asked.core | unloaded | changes | own


@command(signatures.cost_graph)
def cost_graph(arguments: Arguments) -> CostGraph:
    arguments = with_point(arguments._replace(command="estimate"))
    trains = read_scenario(encode_keywords(arguments.core), arguments.settings()).trains
    name = "train" if trains else "estimate"
    options = {each["key"]: each for each in _core.schema(name)["commands"][0]["options"]}
    for key, value in arguments.core.items():
        if value is not None and key not in options:
            raise InputError(
                f"{as_flag(key)}: is no keyword of {name}; cost_graph takes estimate's, or with "
                "global_batch train's"
            )
    asked = Arguments(
        name,
        {key: value for key, value in arguments.core.items() if key in options},
        arguments.own | {"save_scenario": None},
        [key for key, each in options.items() if each["required"]],
    )
    return CostGraph(read_question(asked._replace(command="cost_graph")).ask().result, asked)
