"""The chart of how far each input moves the cost of a token."""

import altair as alt

from llmsim._base import wording
from llmsim._schema.money import Sensitivity
from llmsim._views.charts.parts import chart_style
from llmsim._views.reports.sensitivity import ends, moves


def tornado_chart(result: Sensitivity) -> alt.LayerChart:
    """For each input, two bars from the cost as it is to the cost with the input moved."""
    point = result.point
    base = point.usd_per_m_output_tokens

    def spelled(cost: float | None) -> str:
        return wording.flagged(wording.dollars(cost), point.price_estimated) or "infeasible"

    rows = [
        {
            "input": swing.input,
            "move": move,
            "base": base,
            "cost": base if cost is None else cost,
            "tip": spelled(cost),
            "label": f"infeasible if {move}" if cost is None else "",
        }
        for swing in result.swings
        for move, cost in zip(moves(result), ends(swing), strict=True)
    ]
    chart = alt.Chart(alt.InlineData(values=rows))
    axis = wording.flagged("Dollars per million output tokens", point.price_estimated)
    placed = chart.encode(
        x=alt.X("cost:Q", title=axis).scale(zero=False).axis(tickCount=8),
        y=alt.Y("input:N", title=None, sort=[swing.input for swing in result.swings]),
        yOffset=alt.YOffset("move:N", sort=list(moves(result))),
    )
    bars = placed.mark_bar().encode(
        x2="base:Q",
        color=alt.Color("move:N", title=None, sort=list(moves(result))),
        tooltip=[
            alt.Tooltip("input:N", title="Input"),
            alt.Tooltip("move:N", title="Change"),
            alt.Tooltip("tip:N", title="$/M output tokens"),
        ],
    )
    labels = placed.mark_text(align="left", dx=4, fontSize=10).encode(text="label:N")
    title = alt.Title(
        f"What moves the cost of {result.model} on {point.system}",
        subtitle=f"{wording.lengths(result.isl, result.osl)}; the line is {spelled(base)}",
        anchor="start",
    )
    return alt.LayerChart(
        layer=[bars, labels, chart.mark_rule().encode(x="base:Q")],
        title=title,
        width=520,
        height=26 * max(1, len(result.swings)),
        config=chart_style(),
    )
