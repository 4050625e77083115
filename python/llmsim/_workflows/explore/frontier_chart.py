"""The frontier's chart, with the verdict's level and a ring around the chosen point."""

from functools import lru_cache
from typing import Any

import altair as alt

from llmsim._schema.point import Frontier, Point
from llmsim._views.charts.frontier import Curves, chart_row, point_tips
from llmsim._views.charts.parts import chart_of, chart_style
from llmsim._views.measures import measure_for
from llmsim._views.page import ROWS
from llmsim._workflows.explore.components import Drawing, spec_of

_INK = "#1c2430"


def frontier_drawing(frontier: Frontier, chosen: Point, tips: bool) -> Drawing:
    """Each row has its point's place, as `n`. A moving slider need not wait for the `tips`."""
    measure = measure_for(frontier.per)
    curves = Curves.of(frontier.points, frontier.osl, measure)
    rows: list[dict[str, Any]] = [
        chart_row(point, measure) | {"n": n, "tips": point_tips(point) if tips else None}
        for n, point in enumerate(frontier.points)
    ]
    signals = {"level": frontier.verdict_tok_s_per_user, "chosen": frontier.points.index(chosen)}
    reach = {
        "x_end": max(row[curves.x] for row in rows),
        "y_end": max(row[f"high_{measure.key}"] or row[measure.key] for row in rows),
    }
    return Drawing(_spec(curves), rows, signals, reach)


@lru_cache(maxsize=64)  # Altair takes longer than the search.
def _spec(curves: Curves) -> str:
    layers = curves.layers(alt.NamedData(ROWS), "tips:N")
    # A layer's scales and legends are those of all. The clear outline makes a point easy to hit.
    marks = layers[-1]
    marks.encoding.x = marks.encoding.x.scale(domain=[0, alt.ExprRef("x_end")], nice=False)
    marks.encoding.y = marks.encoding.y.scale(domain=[0, alt.ExprRef("y_end")], nice=False)
    marks = marks.mark_point(
        filled=True, size=45, opacity=0.9, cursor="pointer", stroke="transparent", strokeWidth=6
    )
    ring = (
        alt.Chart(alt.NamedData(ROWS))
        .transform_filter("datum.n === chosen")
        .mark_point(size=260, color=_INK, strokeWidth=2, opacity=1)
        .encode(x=f"{curves.x}:Q", y=f"{curves.measure.key}:Q")
    )
    level = chart_of([{}]).transform_calculate(x="level").transform_filter("level > 0")
    level = level.encode(x="x:Q")
    words = alt.ExprRef("'verdict at ' + level + ' or more'")
    rule = [
        level.mark_rule(strokeDash=[4, 4], opacity=0.5),
        level.mark_text(align="left", dx=5, y=8, text=words, opacity=0.7),
    ]
    style = chart_style()
    style.aria = False  # A label for each point is slow, and the verdict says what they show.
    style.legend = alt.LegendConfig(
        orient="top-right", symbolOpacity=1, fillColor="white", padding=8
    )
    chart = alt.LayerChart(
        layer=[*layers[:-1], *rule, ring, marks],
        params=[alt.VariableParameter(name) for name in ("level", "chosen", "x_end", "y_end")],
        width="container",
        height=440,
        autosize=alt.AutoSizeParams(type="fit", contains="padding"),
        config=style,
    )
    return spec_of(chart)
