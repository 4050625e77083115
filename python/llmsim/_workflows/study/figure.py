"""A study's charts, one by one or as one figure."""

from collections.abc import Callable
from functools import partial

import altair as alt

from llmsim._base.errors import InputError
from llmsim._schema.studies import Study
from llmsim._views.charts.parts import chart_style
from llmsim._workflows.study import claim_charts, headline_charts
from llmsim._workflows.study.searches import Headline, find_headline

_Chart = alt.LayerChart | alt.VConcatChart | alt.ConcatChart
_OF_A_HEADLINE: dict[str, Callable[[Headline], _Chart]] = {
    "frontiers": headline_charts.frontiers_chart,
    "tp": headline_charts.tp_chart,
    "assumptions": headline_charts.assumptions_chart,
    "map": headline_charts.map_chart,
}
_NEEDS = {
    "rows": "a row",
    "ladder": "a ladder",
    "distance": "a rung with both a projected and a measured ratio",
    "constants": "a ladder, and a projection with a sweep",
    "tables": "tables",
} | dict.fromkeys(_OF_A_HEADLINE, "a row that compares two serving scenarios")


def claim_drawers(study: Study) -> dict[str, Callable[[], _Chart]]:
    """By kind, what draws each chart of the ladder and the tables that the study has."""
    swept = any(
        each.sweep and each.path.startswith("engine.roofline.") for each in study.assumptions
    )
    offers: dict[str, tuple[object, Callable[[Study], _Chart]]] = {
        "ladder": (study.ladder, claim_charts.ladder_chart),
        "constants": (study.ladder and swept, claim_charts.constants_chart),
        "distance": (any(row.distance for row in study.rows), claim_charts.distance_chart),
        "tables": (any(row.table for row in study.rows), claim_charts.tables_chart),
    }
    return {kind: partial(draw, study) for kind, (has, draw) in offers.items() if has}


def study_figure(
    study: Study, kind: str | None, progress: Callable[[float], object] | None
) -> alt.TopLevelMixin:
    """The chart of one kind or, with none, all that apply."""
    if kind is not None and kind not in _NEEDS:
        raise InputError(f"kind: {kind!r} must be one of {', '.join(_NEEDS)}")
    drawers = claim_drawers(study)
    if kind in (None, *_OF_A_HEADLINE) and (headline := find_headline(study)):
        drawers |= {name: partial(draw, headline) for name, draw in _OF_A_HEADLINE.items()}
    if kind == "rows" or not (kind or drawers):
        return _styled(claim_charts.rows_chart(study))
    if kind is not None:
        if kind not in drawers:
            raise InputError(f"kind: {kind!r} needs {_NEEDS[kind]}")
        return _styled(drawers[kind]())
    panels = []
    for draw in drawers.values():
        panels.append(draw())
        if progress is not None:
            progress(len(panels) / len(drawers))
    if len(panels) == 1:
        return _styled(panels[0])
    title = alt.Title(study.title, anchor="start", fontSize=18, offset=16)
    figure = alt.ConcatChart(concat=panels, columns=2, spacing=40, title=title)
    return _styled(figure.resolve_scale(color="independent"))


def _styled(chart: _Chart) -> alt.TopLevelMixin:
    chart.config = chart_style()
    return chart
