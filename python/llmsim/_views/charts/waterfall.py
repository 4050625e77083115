"""The chart of a comparison's steps from one scenario to the other."""

import altair as alt

from llmsim._base import wording
from llmsim._schema.studies import Comparison, Side
from llmsim._views.charts.parts import chart_style
from llmsim._views.reports.compare import amount, verdict
from llmsim._views.side import compared_unit, placed, rests_on_estimate

_COLOURS = {"side": "#666666", "gain": "#4c78a8", "loss": "#e45756"}


def waterfall_chart(result: Comparison) -> alt.LayerChart:
    """A bar for each step, on a log scale, so that equal factors are equally long."""
    unit = compared_unit(result)

    def side_row(name: str, side: Side) -> dict[str, object]:
        return {
            "step": f"{name}: {side.title}",
            "kind": "side",
            "before": side.throughput,
            "after": side.throughput,
            "label": f"{amount(side, result)} {unit}",
            "amount": amount(side, result),
            "layout": placed(side.point) if side.point else "",
        }

    rows = [side_row("A", result.a)]
    level = result.a.throughput or 0
    for cause, factor in result.software_factors.items():
        before, level = level, level * factor
        rows.append(
            {
                "step": cause.replace("_", " "),
                "kind": "gain" if factor >= 1 else "loss",
                "before": before,
                "after": level,
                "label": wording.times(factor),
                "amount": wording.figure(level),
                "layout": wording.SOFTWARE_CAUSES[cause],
            }
        )
    for step in () if result.software_factors else result.waterfall:
        rows.append(
            {
                "step": " + ".join(step.causes).replace("_", " "),
                "kind": "gain" if step.factor >= 1 else "loss",
                "before": rows[-1]["after"],
                "after": step.throughput,
                "label": wording.times(step.factor),
                "amount": amount(step, result),
                "layout": placed(step.point),
            }
        )
    rows.append(side_row("B", result.b))

    axis = wording.flagged(f"{unit}, on a log scale", rests_on_estimate(result))
    base = alt.Chart(alt.InlineData(values=rows)).encode(
        x=alt.X("after:Q", title=axis)
        .scale(type="log", nice=False, padding=20)
        .axis(labelSeparation=8),
        y=alt.Y("step:N", title=None, sort=None).axis(labelLimit=320),
        tooltip=[
            alt.Tooltip("step:N", title="Step"),
            alt.Tooltip("amount:N", title=unit),
            alt.Tooltip("layout:N", title="Best layout"),
        ],
    )
    colour = alt.Color("kind:N").scale(domain=list(_COLOURS), range=list(_COLOURS.values()))
    bars = base.mark_bar(height=16).encode(x2="before:Q", color=colour.legend(None))
    ends = base.mark_tick(color="#333333", thickness=2, size=22, opacity=1)
    labels = (
        base.transform_calculate(after="max(datum.before, datum.after)")
        .transform_calculate(text="datum.label + ',  ' + datum.layout")
        .mark_text(align="left", dx=6, fontSize=10)
        .encode(text="text:N")
    )
    title = alt.Title(
        verdict(result),
        subtitle="Each step is a Shapley factor, so the order does not matter"
        if result.software_factors
        else "Each step takes a cause from B and searches again; the order matters",
        anchor="start",
    )
    return alt.LayerChart(
        layer=[bars, ends, labels],
        title=title,
        width=520,
        height=30 * len(rows),
        config=chart_style(),
    )
