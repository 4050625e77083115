"""The `compare` command."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from llmsim._base.errors import warn
from llmsim._base.keywords import Arguments
from llmsim._commands.asking import InfeasibleError, ask, command
from llmsim._commands.question import encode_keywords, hub_ids_in, read_scenario
from llmsim._commands.result import Result, Rows
from llmsim._readers.hub import fetch_config
from llmsim._schema import keywords as signatures
from llmsim._schema import studies as records
from llmsim._schema.point import Point
from llmsim._views import charts, reports
from llmsim._views.side import rests_on_estimate, shortfall

if TYPE_CHECKING:
    import altair

    from llmsim._views.blocks import Block


class Comparison(records.Comparison, Result):
    _pictured = True

    def _report(self) -> Iterable[Block]:
        return reports.compare_report(self)

    def _rows(self) -> Rows:
        common = {"ratio": self.ratio, "per": self.per, "price_estimated": rests_on_estimate(self)}
        for cause, factor in self.factors.items():
            yield {"cause": cause, "factor": factor, "share": self.shares.get(cause)} | common

    def _chart(self) -> altair.TopLevelMixin:
        return charts.waterfall_chart(self)

    def _figures(self) -> Iterable[str]:
        return ["share"]


@command(signatures.compare)
def compare(arguments: Arguments) -> Comparison:
    keywords, settings = encode_keywords(arguments.core), arguments.settings()
    if isinstance(order := keywords.get("order"), str):
        keywords["order"] = [order]
    for name in ("a", "b"):
        file = read_scenario({"scenario": keywords.get(name, "")}, settings)
        for key, hub_id in hub_ids_in(file).items():
            keywords[f"{name}_{key}"] = fetch_config(hub_id, f"{keywords[name]}: {key}")
    result: Comparison = ask("compare", keywords, settings, arguments.own["progress"]).result
    failed = [
        replace(
            side.infeasible,
            reason=f"in {side.scenario}, {shortfall(side)}",
            fix=f"{side.infeasible.fix.rstrip('.')} (here, a flag is a key of the scenario)",
        )
        for side in (result.a, result.b)
        if side.infeasible
    ]
    if failed:
        raise InfeasibleError(*failed)
    projects = any(side.point and side.point.projected for side in (result.a, result.b))
    if not projects and any(path.startswith("engine.roofline.") for path, _ in settings):
        key = "engine" if isinstance(result.a.point, Point) else "framework"
        warn(
            "--set engine.roofline changes nothing, since neither side is a projection; "
            f"add --set scenario.{key}=roofline"
        )
    return result
