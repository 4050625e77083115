"""The chart of predicted against measured."""

from collections.abc import Sequence
from typing import Any

import altair as alt

from llmsim._schema.cases import Forecast, Prediction, Validation
from llmsim._views.cases import compared
from llmsim._views.charts.parts import chart_style
from llmsim._views.reports.validation import MOST_LISTED_FIGURES, by_metric, method


def parity_chart(result: Validation) -> alt.ConcatChart:
    """Predicted against measured on log axes, in a panel for each metric."""
    groups = by_metric(compared(result.predictions))
    chart = alt.ConcatChart(
        concat=[
            _panel(label, f"panel{n}", pairs) for n, (label, pairs) in enumerate(groups.items())
        ],
        columns=3,
        title=alt.Title("Predicted against measured", subtitle=method(result), anchor="start"),
        config=chart_style(),
    )
    # Rows given by name are not checked against the schema one by one, which would take seconds.
    chart["datasets"] = {
        f"panel{n}": [_chart_row(*pair) for pair in pairs]
        for n, pairs in enumerate(groups.values())
    }
    return chart


def _chart_row(row: Prediction, forecast: Forecast) -> dict[str, Any]:
    labels = {"case": row.case_id, "system": row.system, "model": row.model or ""}
    return labels | {"measured": forecast.measured, "predicted": forecast.predicted}


def _panel(
    label: str, dataset: str, pairs: Sequence[tuple[Prediction, Forecast]]
) -> alt.LayerChart:
    values = [value for _, each in pairs for value in (each.measured or 1, each.predicted)]
    ends = [min(values) / 1.5, max(values) * 1.5]
    scale = alt.Scale(type="log", domain=ends, nice=False)
    x = alt.X("measured:Q", title="Measured", scale=scale).axis(tickCount=5)
    y = alt.Y("predicted:Q", title="Predicted", scale=scale).axis(tickCount=5)
    equal = alt.InlineData(values=[{"measured": end, "predicted": end} for end in ends])
    line = alt.Chart(equal).mark_line(color="#888888", strokeWidth=1).encode(x=x, y=y)
    size, opacity = (50, 0.9) if len(pairs) <= MOST_LISTED_FIGURES else (12, 0.5)
    figures = [alt.Tooltip(f"{key}:Q", format=",.4r") for key in ("measured", "predicted")]
    marks = alt.Chart(alt.NamedData(dataset)).mark_circle(size=size, opacity=opacity)
    colour = alt.Color("system:N", title="System")
    marks = marks.encode(
        x=x, y=y, color=colour, tooltip=["case:N", "system:N", "model:N", *figures]
    )
    return alt.LayerChart(layer=[line, marks], title=label, width=280, height=280)
