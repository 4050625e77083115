"""A study's charts, one by one or as one figure."""

from collections.abc import Callable

import altair as alt

from llmsim import _study_charts as charts
from llmsim._charts import chart_style
from llmsim._errors import InputError
from llmsim._study import Study
from llmsim._study_searches import Headline, find_headline

_Chart = alt.LayerChart | alt.VConcatChart
_OF_A_HEADLINE: dict[str, Callable[[Headline], _Chart]] = {
    "frontiers": charts.frontiers_chart,
    "tp": charts.tp_chart,
    "assumptions": charts.assumptions_chart,
    "map": charts.map_chart,
}


def study_figure(
    study: Study, kind: str | None, progress: Callable[[float], object] | None
) -> alt.TopLevelMixin:
    """The chart of one kind or, with none, the four of a headline if the study has one."""
    if kind not in (None, "rows", *_OF_A_HEADLINE):
        raise InputError(f"kind: {kind!r} must be one of rows, {', '.join(_OF_A_HEADLINE)}")
    headline = None if kind == "rows" else find_headline(study)
    if headline is None:
        if kind not in (None, "rows"):
            raise InputError(f"kind: {kind!r} needs a row that compares two serving scenarios")
        return _styled(charts.rows_chart(study))
    if kind is not None:
        return _styled(_OF_A_HEADLINE[kind](headline))
    panels = []
    for draw in _OF_A_HEADLINE.values():
        panels.append(draw(headline))
        if progress is not None:
            progress(len(panels) / len(_OF_A_HEADLINE))
    title = alt.Title(study.title, anchor="start", fontSize=18, offset=16)
    figure = alt.ConcatChart(concat=panels, columns=2, spacing=40, title=title)
    return _styled(figure.resolve_scale(color="independent"))


def _styled(chart: _Chart | alt.ConcatChart) -> alt.TopLevelMixin:
    chart.config = chart_style()
    return chart
