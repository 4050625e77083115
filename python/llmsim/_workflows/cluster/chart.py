"""The chart of clusters' scores, axes and profiles over time."""

from typing import Any

import altair as alt

from llmsim._base.wording import printable
from llmsim._views.charts.parts import chart_style
from llmsim._workflows.cluster.records import History

_SCORE = "score"


def trend_chart(history: History) -> alt.ConcatChart:
    """A panel for the score, and one for each part that is tested for regressions."""
    rows = _chart_rows(history)
    card = history.records[0].scorecard
    parts = [_SCORE, *(part.name for part in card.axes + card.profiles)]
    panels = [
        _panel(part, own) for part in parts if (own := [r for r in rows if r["part"] == part])
    ]
    subtitle = "; a ring marks the start of a regression" if history.regressions else ""
    return alt.ConcatChart(
        concat=panels,
        columns=2,
        title=alt.Title(
            "Cluster history", subtitle=f"A healthy cluster shows 100{subtitle}", anchor="start"
        ),
        config=chart_style(),
    )


def _panel(part: str, rows: list[dict[str, Any]]) -> alt.LayerChart:
    values = [100, *(row["value"] for row in rows)]
    y = alt.Y("value:Q", title="Score" if part == _SCORE else "Measured over expected (%)")
    x = alt.X("date:T", title=None).scale(type="utc", padding=12)
    base = alt.Chart(alt.InlineData(values=rows)).encode(
        x=x.axis(format="%Y-%m-%d", tickCount=4, labelOverlap=True),
        y=y.scale(domain=[max(0, min(values) - 5), max(values) + 2]),
    )
    named = base.encode(color=alt.Color("name:N", title="Cluster").legend(labelLimit=320))
    tooltip = [
        alt.Tooltip("name:N", title="Cluster"),
        alt.Tooltip("day:N", title="Date"),
        alt.Tooltip("value:Q", title=part, format=".1f"),
    ]
    layers = [
        named.mark_line(strokeWidth=1.5, opacity=0.6),
        named.mark_point(filled=True, size=35, opacity=1).encode(tooltip=tooltip),
        base.mark_point(size=220, color="black", opacity=1).transform_filter(alt.datum.fell),
    ]
    return alt.LayerChart(layer=layers, title=part, width=380, height=200)


def _chart_rows(history: History) -> list[dict[str, Any]]:
    falls = {
        (f.provider, f.cluster, f.system, f.gpus, f.part, f.since) for f in history.regressions
    }
    rows = []
    for record in history.records:
        card = record.scorecard
        series = (record.provider, record.cluster, card.system, card.gpus)
        name = printable(f"{record.provider} / {record.cluster} ({card.gpus} x {card.system})")
        values = {_SCORE: card.score} | {
            part.name: 100 * part.ratio
            for part in card.axes + card.profiles
            if part.ratio is not None and part.name != "stability"
        }
        rows += [
            {"name": name, "date": record.date, "day": record.date, "part": part, "value": value}
            | {"fell": (*series, part, record.date) in falls}
            for part, value in values.items()
        ]
    return rows
